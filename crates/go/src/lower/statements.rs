//! Lowers blocks and simple statements. One statement may produce no node, or several.

use lacuna_ir::{BinaryOp, Jump, Literal, Node, NodeId};
use lacuna_language::syntax::Syntax;

use super::declarations::Spec;
use super::{Lowerer, listed, parsed_children};

impl<'t> Lowerer<'t> {
    pub(super) fn block_in(&mut self, parent: Syntax<'t>, field: &str) -> NodeId {
        self.block(parent.field(field), parent, Vec::new())
    }

    /// Lowers a block in a scope of its own. `out` holds statements to put at its start.
    pub(super) fn block(&mut self, block: Option<Syntax<'t>>, parent: Syntax<'t>, mut out: Vec<NodeId>) -> NodeId {
        if let Some(block) = block {
            self.scoped(|this| this.statements(block, &mut out));
        }
        self.add(Node::Block(out.into()), block.unwrap_or(parent))
    }

    pub(super) fn statements(&mut self, list: Syntax<'t>, out: &mut Vec<NodeId>) {
        list.children().for_each(|statement| self.statement(statement, out));
    }

    pub(super) fn statement(&mut self, syntax: Syntax<'t>, out: &mut Vec<NodeId>) {
        match syntax.kind() {
            "source_file" | "statement_list" | "labeled_statement" => self.statements(syntax, out),
            "label_name" | "empty_statement" => {}
            "ERROR" => self.error(syntax, out),
            "package_clause" => self.builder.code().package = parsed_children(syntax).next().map(Syntax::sym),
            "import_declaration" => self.imports(syntax),
            "type_declaration" => parsed_children(syntax).for_each(|spec| self.type_spec(spec)),
            "const_declaration" => self.constants(syntax, out),
            "var_declaration" => self.variables(syntax, out),
            "short_var_declaration" => self.spec(Spec::short(syntax, listed(syntax, "right")), out),
            "receive_statement" if syntax.child(":=").is_some() => {
                self.spec(Spec::short(syntax, syntax.fields("right").collect()), out);
            }
            _ => out.push(self.single_statement(syntax)),
        }
        self.errors_within(syntax, out);
    }

    pub(super) fn single_statement(&mut self, syntax: Syntax<'t>) -> NodeId {
        let node = match syntax.kind() {
            "expression_statement" => return self.operand(syntax),
            "receive_statement" if syntax.field("left").is_none() => return self.operand(syntax),
            "block" => return self.block(Some(syntax), syntax, Vec::new()),
            "if_statement" => return self.if_statement(syntax),
            "for_statement" => return self.breakable(syntax, Self::for_statement),
            "expression_switch_statement" | "type_switch_statement" => return self.breakable(syntax, Self::switch),
            "select_statement" => return self.breakable(syntax, Self::select),
            "function_declaration" | "method_declaration" => Node::Function(self.declared_function(syntax)),
            "assignment_statement" | "receive_statement" => {
                let operator = syntax.field("operator").and_then(|operator| operator.kind().strip_suffix('='));
                Node::Assign {
                    target: self.expression_in(syntax, "left"),
                    op: operator.filter(|operator| !operator.is_empty()).map(BinaryOp::spelled),
                    value: self.expression_in(syntax, "right"),
                }
            }
            kind @ ("inc_statement" | "dec_statement") => Node::Assign {
                target: self.operand(syntax),
                op: Some(if kind == "inc_statement" { BinaryOp::Add } else { BinaryOp::Subtract }),
                value: self.add(Node::Literal(Literal::int(1)), syntax.tokens().last().unwrap_or(syntax)),
            },
            "return_statement" => Node::Return(parsed_children(syntax).next().map(|values| self.expression(values))),
            kind @ ("go_statement" | "defer_statement") => {
                Node::Later { call: self.operand(syntax), is_concurrent: kind == "go_statement" }
            }
            "fallthrough_statement" => Node::Jump(Jump::FallThrough),
            "goto_statement" | "break_statement" | "continue_statement" => Node::Jump(self.jump(syntax)),
            _ => Node::Other(parsed_children(syntax).map(|part| self.expression(part)).collect()),
        };
        self.add(node, syntax)
    }

    fn jump(&self, syntax: Syntax<'t>) -> Jump {
        match (syntax.kind(), syntax.child("label_name")) {
            ("continue_statement", None) => Jump::Continue,
            // The IR has no loop or match for a `select`, so a `Break` in one would seem to leave the enclosing loop.
            ("break_statement", None) if !self.break_leaves_select => Jump::Break,
            _ => Jump::Labelled,
        }
    }

    fn breakable(&mut self, syntax: Syntax<'t>, lower: fn(&mut Self, Syntax<'t>) -> NodeId) -> NodeId {
        let outer = std::mem::replace(&mut self.break_leaves_select, syntax.kind() == "select_statement");
        let lowered = lower(self, syntax);
        self.break_leaves_select = outer;
        lowered
    }
}
