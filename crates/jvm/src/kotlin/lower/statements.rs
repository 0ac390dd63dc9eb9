//! Lowers blocks and local variables, and decides what happens to a block's last value.

use lacuna_ir::{BinaryOp, Literal, Modifiers, Node, NodeId, Origin, Step, Var, VarId, sym};
use lacuna_language::syntax::Syntax;

use super::annotations::Prefix;
use super::types::written_type;
use super::{Lowerer, after, declared, parts};

/// What is done with the value of a block's last statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastValueUse {
    Dropped,
    Returns,
    Yields,
}

/// The statements of a block, or the single statement of a body without braces.
pub fn statements_of(body: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    let is_bare = body.kind() == "control_structure_body" && body.child("{").is_none();
    let list = if is_bare { Some(body) } else { body.child("statements") };
    list.into_iter().flat_map(parts).filter(|it| !matches!(it.kind(), "label" | "annotation"))
}

/// Whether each branch of an `if` is one expression, so that the `if` is a conditional expression.
fn is_conditional_expression(choice: Syntax) -> bool {
    let is_one = |field| choice.field(field).is_some_and(|branch| statements_of(branch).count() == 1);
    is_one("consequence") && is_one("alternative")
}

impl<'t> Lowerer<'t> {
    pub(super) fn block(&mut self, body: Syntax<'t>, tail: LastValueUse) -> NodeId {
        let statements = self.scoped(|this| this.statements(body, tail));
        self.add(Node::Block(statements.into()), body)
    }

    pub(super) fn statements(&mut self, body: Syntax<'t>, tail: LastValueUse) -> Vec<NodeId> {
        let mut written = statements_of(body).peekable();
        let mut lowered = Vec::new();
        while let Some(statement) = written.next() {
            self.statement(
                statement,
                if written.peek().is_none() { tail } else { LastValueUse::Dropped },
                &mut lowered,
            );
        }
        lowered
    }

    pub(super) fn statement(&mut self, syntax: Syntax<'t>, tail: LastValueUse, lowered: &mut Vec<NodeId>) {
        let node = match syntax.kind() {
            "property_declaration" | "destructuring_declaration" => return self.local(syntax, lowered),
            "function_declaration" => Node::Function(self.function(syntax, Modifiers::empty())),
            "class_declaration" | "object_declaration" | "type_alias" => Node::Class(self.class(syntax)),
            "for_statement" | "while_statement" | "do_while_statement" => self.repetition(syntax),
            "try_expression" => self.attempt(syntax, tail),
            "when_expression" if tail == LastValueUse::Dropped => self.when(syntax, tail),
            "if_expression" if tail == LastValueUse::Dropped || !is_conditional_expression(syntax) => {
                self.conditional(syntax, |this, branch| this.block(branch, tail))
            }
            _ => {
                let value = self.expression(syntax);
                match (self.builder.node(value), tail) {
                    (Node::Throw(_) | Node::Return(_) | Node::Jump(_) | Node::Assign { .. }, _)
                    | (_, LastValueUse::Dropped) => {
                        return lowered.push(value);
                    }
                    (_, LastValueUse::Returns) => {
                        return lowered.push(self.add_jump(Node::Return(Some(value)), syntax));
                    }
                    (_, LastValueUse::Yields) => Node::Yield(value),
                }
            }
        };
        lowered.push(self.add(node, syntax));
    }

    /// Lowers a branch of an `if` whose value is used.
    pub(super) fn branch_value(&mut self, branch: Syntax<'t>) -> NodeId {
        let mut statements = statements_of(branch);
        match (statements.next(), statements.next()) {
            (Some(only), None) if !only.kind().ends_with("_statement") && !only.kind().ends_with("_declaration") => {
                self.expression(only)
            }
            _ => self.block(branch, LastValueUse::Dropped),
        }
    }

    /// Lowers a local variable. `val a = b ?: return` becomes `val a = b` followed by a null check of `a`.
    fn local(&mut self, syntax: Syntax<'t>, lowered: &mut Vec<NodeId>) {
        let pattern = syntax.child("variable_declaration").or(syntax.child("multi_variable_declaration"));
        let Some(pattern) = pattern else { return };
        let exit = after(syntax, "=").filter(|value| value.kind() == "elvis_expression").and_then(|value| {
            let exit = parts(value).nth(1).filter(|exit| exit.kind() == "jump_expression")?;
            (pattern.kind() == "variable_declaration").then_some((parts(value).next()?, exit))
        });
        let value = match exit {
            Some((value, _)) => Some(self.expression(value)),
            None => self.initial_value(syntax),
        };
        // The jump is lowered first, because it cannot see the new variable, which may shadow another.
        let exit = exit.map(|(_, exit)| (self.expression(exit), exit));
        let is_final = syntax.child("binding_pattern_kind").is_none_or(|kind| kind.text() == "val");
        let template = Var {
            modifiers: if is_final && value.is_some() { Modifiers::FINAL } else { Modifiers::empty() },
            annotations: self.annotations(Prefix::of(syntax).annotations()),
            origin: value.map_or(Origin::None, Origin::Value),
            ..Var::default()
        };
        let vars = self.pattern(pattern, template);
        let checked = vars.first().copied().zip(exit);
        lowered.push(self.add(Node::Let { vars: vars.into(), value }, syntax));
        if let Some((var, (exit, written))) = checked {
            let left = self.variable(var, pattern.span());
            let right = self.add(Node::Literal(Literal::Null), written);
            let condition = self.add(Node::Binary { op: BinaryOp::Equal, left, right }, syntax);
            let then = self.add(Node::Block(Box::new([exit])), written);
            lowered.push(self.add(Node::If { condition, then, otherwise: None }, syntax));
        }
    }

    /// Declares one variable, or one for each component of its value.
    pub(super) fn pattern(&mut self, pattern: Syntax<'t>, template: Var) -> Vec<VarId> {
        let mut declare = |variable: Syntax, path: Box<[Step]>| {
            let (name, span) = declared(variable);
            self.builder.declare_bound(Var { name, ty: written_type(variable), path, ..template.clone() }, span)
        };
        if pattern.kind() != "multi_variable_declaration" {
            return vec![declare(pattern, Box::default())];
        }
        let component = |position: usize| Box::new([Step::Field(sym(&format!("component{position}")))]);
        parts(pattern).zip(1..).map(|(variable, position)| declare(variable, component(position))).collect()
    }
}
