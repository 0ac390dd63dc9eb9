//! Lowers statements and local variables.

use lacuna_ir::{DeclSpan, Jump, Modifiers, Node, NodeId, Origin, TypeRef, Var, Visibility};
use lacuna_language::syntax::Syntax;

use super::declarations::type_kind;
use super::types::{single_or_combined, types_in, variable_type};
use super::{Lowerer, decl_span, declared_name};

impl<'t> Lowerer<'t> {
    pub(super) fn block(&mut self, block: Syntax<'t>) -> NodeId {
        let statements = self.scoped(|this| this.statements(block.children()));
        self.add(Node::Block(statements.into()), block)
    }

    pub(super) fn statements(&mut self, written: impl Iterator<Item = Syntax<'t>>) -> Vec<NodeId> {
        let mut statements = Vec::new();
        for statement in written {
            match statement.kind() {
                "local_variable_declaration" => {
                    for declarator in statement.fields("declarator") {
                        statements.push(self.local(statement, declarator, Modifiers::empty()));
                    }
                }
                _ => statements.push(self.statement(statement)),
            }
            self.unparsed_within(statement.span(), &mut statements);
        }
        statements
    }

    /// Lowers the statement in a field of `holder`. A lone `;` becomes an empty block.
    fn nested(&mut self, holder: Syntax<'t>, field: &str) -> NodeId {
        match holder.field(field) {
            Some(statement) => self.statement(statement),
            None => self.missing(holder),
        }
    }

    pub(super) fn statement(&mut self, syntax: Syntax<'t>) -> NodeId {
        let node = match syntax.kind() {
            "block" | "constructor_body" => return self.block(syntax),
            "expression_statement" => match syntax.child("switch_expression") {
                Some(switch) => return self.statement(switch),
                None => return self.inner_expression(syntax),
            },
            "for_statement" => return self.scoped(|this| this.counting_loop(syntax)),
            ";" => Node::Block(Box::default()),
            "local_variable_declaration" => Node::Block(self.statements(std::iter::once(syntax)).into()),
            "if_statement" => self.if_statement(syntax),
            "while_statement" | "do_statement" => self.conditional_loop(syntax),
            "enhanced_for_statement" => self.scoped(|this| this.each(syntax)),
            "switch_expression" => self.switch(syntax, false),
            "return_statement" => Node::Return(syntax.children().next().map(|_| self.inner_expression(syntax))),
            "throw_statement" => Node::Throw(self.inner_expression(syntax)),
            "yield_statement" => Node::Yield(self.inner_expression(syntax)),
            "break_statement" | "continue_statement" if syntax.child("identifier").is_some() => {
                Node::Jump(Jump::Labelled)
            }
            "break_statement" => Node::Jump(Jump::Break),
            "continue_statement" => Node::Jump(Jump::Continue),
            "assert_statement" => Node::Assert {
                condition: self.inner_expression(syntax),
                message: syntax.children().nth(1).map(|message| self.expression(message)),
            },
            "labeled_statement" => Node::Block(self.statements(syntax.children().skip(1)).into()),
            "synchronized_statement" => {
                let lock = self.inner_expression(syntax);
                let body = syntax.field("body").into_iter().flat_map(Syntax::children);
                Node::Block(std::iter::once(lock).chain(self.scoped(|this| this.statements(body))).collect())
            }
            "try_statement" | "try_with_resources_statement" => self.try_statement(syntax),
            "package_declaration" | "import_declaration" | "module_declaration" => return self.unparsed(syntax),
            kind if type_kind(kind).is_some() => Node::Class(self.type_declaration(syntax)),
            _ => return self.expression(syntax),
        };
        self.add(node, syntax)
    }

    /// Reads a variable without its initial value. The name is in `declarator`, and the type in `declaration`.
    pub(super) fn variable(&mut self, declaration: Syntax<'t>, declarator: Syntax<'t>) -> (Var, DeclSpan) {
        let prefix = self.prefix(declaration);
        let name = declarator.field("name");
        let var = Var {
            name: declared_name(name),
            visibility: prefix.visibility.unwrap_or(Visibility::Package),
            modifiers: prefix.modifiers,
            annotations: prefix.annotations,
            ty: variable_type(declaration, declarator),
            ..Var::default()
        };
        (var, decl_span(name, declaration))
    }

    fn local(&mut self, declaration: Syntax<'t>, declarator: Syntax<'t>, implied: Modifiers) -> NodeId {
        let (var, span) = self.variable(declaration, declarator);
        let value = declarator.field("value").map(|value| self.initial_value(value, var.ty.as_ref()));
        let origin = value.map_or(Origin::None, Origin::Value);
        let var = self.builder.declare_bound(Var { origin, modifiers: var.modifiers | implied, ..var }, span);
        self.add(Node::Let { vars: Box::new([var]), value }, declaration)
    }

    fn if_statement(&mut self, syntax: Syntax<'t>) -> Node {
        let node = self.conditional(syntax, Self::nested);
        if let Node::If { condition, then, otherwise } = node
            && !self.pattern_vars.is_empty()
        {
            if !self.may_complete(then) {
                self.assume(condition, false);
            } else if otherwise.is_some_and(|otherwise| !self.may_complete(otherwise)) {
                self.assume(condition, true);
            }
        }
        node
    }

    fn conditional_loop(&mut self, syntax: Syntax<'t>) -> Node {
        let condition = self.field_expression(syntax, "condition");
        let body = match syntax.kind() {
            "do_statement" => self.nested(syntax, "body"),
            _ => self.assuming(condition, true, |this| this.nested(syntax, "body")),
        };
        self.assume(condition, false);
        Node::Loop { condition: Some(condition), step: None, body }
    }

    fn counting_loop(&mut self, syntax: Syntax<'t>) -> NodeId {
        let mut statements = self.statements(syntax.fields("init"));
        let condition = syntax.field("condition").map(|condition| self.expression(condition));
        if let Some(condition) = condition {
            self.assume(condition, true);
        }
        let steps = self.statements(syntax.fields("update"));
        let step = match *steps {
            [first, .., last] => {
                let span = self.builder.span(first).cover(self.builder.span(last));
                Some(self.builder.add(Node::Block(steps.into()), span))
            }
            _ => steps.first().copied(),
        };
        let body = self.nested(syntax, "body");
        let repeat = self.add(Node::Loop { condition, step, body }, syntax);
        if statements.is_empty() {
            return repeat;
        }
        statements.push(repeat);
        self.add(Node::Block(statements.into()), syntax)
    }

    fn each(&mut self, syntax: Syntax<'t>) -> Node {
        let over = self.field_expression(syntax, "value");
        let (var, span) = self.variable(syntax, syntax);
        self.builder.declare_bound(Var { origin: Origin::Element(over), ..var }, span.name);
        Node::Each { over, body: self.nested(syntax, "body") }
    }

    fn try_statement(&mut self, syntax: Syntax<'t>) -> Node {
        let body = self.scoped(|this| {
            let resources = syntax.field("resources");
            let block = syntax.field("body");
            let mut statements: Vec<_> =
                resources.into_iter().flat_map(Syntax::children).map(|resource| this.resource(resource)).collect();
            statements.extend(this.statements(block.into_iter().flat_map(Syntax::children)));
            let span = block.unwrap_or(syntax).span();
            this.builder.add(Node::Block(statements.into()), resources.map_or(span, |first| first.span().cover(span)))
        });
        let handlers = syntax.children().filter_map(|clause| match clause.kind() {
            "catch_clause" => Some(self.scoped(|this| this.catch(clause))),
            "finally_clause" => Some(self.block(clause.child("block")?)),
            _ => None,
        });
        Node::Try { body, handlers: handlers.collect() }
    }

    fn resource(&mut self, resource: Syntax<'t>) -> NodeId {
        match resource.field("name") {
            Some(_) => self.local(resource, resource, Modifiers::RESOURCE | Modifiers::FINAL),
            None => self.inner_expression(resource),
        }
    }

    fn catch(&mut self, clause: Syntax<'t>) -> NodeId {
        let var = clause.child("catch_formal_parameter").map(|param| {
            let (var, span) = self.variable(param, param);
            let ty = single_or_combined(TypeRef::Union, types_in(param.child("catch_type")));
            self.builder.declare_bound(Var { ty: Some(ty), ..var }, span)
        });
        let body = self.nested(clause, "body");
        self.add(Node::Catch { var, body }, clause)
    }

    /// Whether control may reach the next statement. Every loop and switch is assumed to complete.
    pub(super) fn may_complete(&self, statement: NodeId) -> bool {
        match self.builder.node(statement) {
            Node::Return(_) | Node::Throw(_) | Node::Jump(_) | Node::Yield(_) => false,
            Node::Block(statements) => statements.last().is_none_or(|&last| self.may_complete(last)),
            &Node::If { then, otherwise: Some(otherwise), .. } => {
                self.may_complete(then) || self.may_complete(otherwise)
            }
            Node::Try { body, handlers } => {
                let caught = handlers.iter().filter_map(|&handler| match *self.builder.node(handler) {
                    Node::Catch { body, .. } => Some(body),
                    _ => None,
                });
                caught.chain([*body]).any(|part| self.may_complete(part))
                    && handlers.last().is_none_or(|&finally| self.may_complete(finally))
            }
            _ => true,
        }
    }
}
