//! Lowers statements and blocks.

use itertools::Itertools;

use super::calls::callable_position;
use super::{
    Jump, Lowerer, Mark, Node, NodeId, Syntax, TypeRef, Var, bare, first_part, is_class_name, last_name, parts,
};

impl<'t> Lowerer<'t> {
    pub(super) fn statements(&mut self, block: Syntax<'t>, out: &mut Vec<NodeId>) {
        for statement in block.children() {
            self.statement(statement, block, out);
            self.leftover_errors(statement, out);
        }
    }

    pub(super) fn block(&mut self, block: Option<Syntax<'t>>, whole: Syntax<'t>) -> NodeId {
        self.block_after(None, block, whole)
    }

    /// A block that starts with the statement `first`.
    fn block_after(&mut self, first: Option<NodeId>, block: Option<Syntax<'t>>, whole: Syntax<'t>) -> NodeId {
        let mut statements = Vec::from_iter(first);
        block.into_iter().for_each(|block| self.statements(block, &mut statements));
        self.add(Node::Block(statements.into()), block.unwrap_or(whole))
    }

    pub(super) fn statement(&mut self, syntax: Syntax<'t>, block: Syntax<'t>, out: &mut Vec<NodeId>) {
        let node = match syntax.kind() {
            _ if is_empty(syntax) => return,
            "expression_statement" => {
                for part in parts(syntax) {
                    match part.kind() {
                        "assignment" => self.assignment(part, out),
                        _ => out.push(self.expression(part)),
                    }
                }
                return;
            }
            "function_definition" | "class_definition" | "decorated_definition" => {
                return out.extend(self.definition(syntax, block));
            }
            "import_statement" => return self.import(syntax),
            "import_from_statement" => return self.import_from(syntax),
            "type_alias_statement" => return self.alias_statement(syntax),
            "global_statement" | "nonlocal_statement" => return self.outer_names(syntax),
            "for_statement" | "while_statement" => return self.loop_statement(syntax, out),
            "with_statement" => {
                let items = syntax.child("with_clause").into_iter().flat_map(parts).filter_map(first_part);
                return self.with_items(&items.collect_vec(), syntax, out);
            }
            "delete_statement" => return self.delete(syntax, out),
            "ERROR" => return self.recover(syntax, out),
            "if_statement" => {
                return out.push(self.if_chain(syntax, &syntax.fields("alternative").collect_vec(), syntax));
            }
            "raise_statement" => return out.push(self.raise(syntax)),
            "try_statement" => self.try_statement(syntax),
            "match_statement" => self.match_statement(syntax),
            "return_statement" => Node::Return(first_part(syntax).map(|value| self.expression(value))),
            "assert_statement" => {
                let condition = self.required(first_part(syntax), syntax);
                Node::Assert { condition, message: parts(syntax).nth(1).map(|message| self.expression(message)) }
            }
            "break_statement" => Node::Jump(Jump::Break),
            "continue_statement" => Node::Jump(Jump::Continue),
            _ => Node::Other(parts(syntax).map(|part| self.expression(part)).collect()),
        };
        out.push(self.add(node, syntax));
    }

    /// A name that a function assigns to after `global` belongs to the module, even if that never assigns to it.
    fn outer_names(&mut self, statement: Syntax<'t>) {
        for name in parts(statement) {
            self.scope().outer_names.insert(name.sym());
            let module = &self.scopes[0];
            if statement.kind() == "global_statement"
                && !module.names.contains_key(&name.sym())
                && !self.imported.contains(&name.sym())
            {
                let var = Var { name: name.sym(), ..Var::default() };
                let binding = super::Binding::Var(self.builder.declare_in(module.owner, var, name.span()));
                self.scopes[0].names.insert(name.sym(), binding);
                self.builder.bind_outside(self.builder.depth(), name.sym(), binding);
            }
        }
    }

    /// Lowers an `if` or `elif` with the clauses that follow it.
    fn if_chain(&mut self, clause: Syntax<'t>, rest: &[Syntax<'t>], whole: Syntax<'t>) -> NodeId {
        if clause.kind() == "else_clause" {
            return self.block(clause.field("body"), clause);
        }
        let is_for_types = clause.field("condition").is_some_and(|it| last_name(it) == "TYPE_CHECKING");
        let condition = self.operand(clause, "condition");
        let outer = self.is_type_checking;
        self.is_type_checking |= is_for_types;
        let mut then = self.block(clause.field("consequence"), clause);
        self.is_type_checking = outer;
        if clause.field("condition").is_some_and(is_main_guard) {
            then = self.builder.mark(then, Mark::ScriptOnly);
        }
        let otherwise = rest.split_first().map(|(&next, rest)| self.if_chain(next, rest, whole));
        self.builder
            .add(Node::If { condition, then, otherwise }, super::Span { end: whole.span().end, ..clause.span() })
    }

    fn loop_statement(&mut self, syntax: Syntax<'t>, out: &mut Vec<NodeId>) {
        let node = match syntax.field("left") {
            Some(target) => {
                let over = self.operand(syntax, "right");
                let body = self.in_scope(|this| {
                    let first = this.loop_target(target, over);
                    this.block_after(first, syntax.field("body"), syntax)
                });
                Node::Each { over, body }
            }
            None => {
                let condition = Some(self.operand(syntax, "condition"));
                Node::Loop { condition, step: None, body: self.block(syntax.field("body"), syntax) }
            }
        };
        out.push(self.add(node, syntax));
        // The `else` of a loop runs unless a `break` has ended the loop, which no node can say.
        if let Some(clause) = syntax.field("alternative") {
            let block = self.block(clause.field("body"), clause);
            out.push(self.add(Node::Other([block].into()), clause));
        }
    }

    /// Lowers the items of a `with` and then its body, into the enclosing block.
    fn with_items(&mut self, items: &[Syntax<'t>], whole: Syntax<'t>, out: &mut Vec<NodeId>) {
        let Some((&item, rest)) = items.split_first() else {
            return whole.field("body").into_iter().for_each(|body| self.statements(body, out));
        };
        let item = bare(item);
        let (manager, target) = match item.kind() {
            "as_pattern" => (first_part(item).map_or(item, bare), item.field("alias")),
            _ => (item, None),
        };
        let expects_error = callable_position(manager).is_some();
        let value = if expects_error {
            let failing = self.lambda_around(whole.field("body").unwrap_or(whole), |this| {
                let mut statements = Vec::new();
                this.with_items(rest, whole, &mut statements);
                statements
            });
            let call = self.call(manager, Some(failing));
            // The call takes the span of the whole statement, so that it contains its lambda.
            self.builder.widen(call, whole.span());
            call
        } else {
            let value = self.expression(manager);
            self.builder.mark(value, whole.text().starts_with("async").then_some(Mark::AsyncContextManager));
            self.builder.mark(value, Mark::ContextManager)
        };
        let at = if expects_error { whole } else { item };
        out.extend(target.map_or(Some(value), |target| self.assign(target, None, Some(value), at)));
        if !expects_error {
            self.with_items(rest, whole, out);
        }
    }

    fn delete(&mut self, statement: Syntax<'t>, out: &mut Vec<NodeId>) {
        let targets = first_part(statement).filter(|list| list.kind() == "expression_list").unwrap_or(statement);
        for target in parts(targets).filter(|target| target.kind() != "identifier") {
            let place = self.expression(target);
            let node = self.add(Node::Other([place].into()), statement);
            out.push(self.builder.mark(node, Mark::Delete));
        }
    }

    fn raise(&mut self, statement: Syntax<'t>) -> NodeId {
        let error = match (first_part(statement), self.caught.last().copied()) {
            (Some(class), _)
                if matches!(class.kind(), "identifier" | "attribute") && is_class_name(last_name(class)) =>
            {
                let node = Node::New { class: self.expression(class), args: [].into() };
                self.add(node, class)
            }
            (Some(error), _) => self.expression(error),
            (None, Some(caught)) => self.read(caught, statement),
            (None, None) => self.add(Node::Other([].into()), statement),
        };
        let has_cause = statement.field("cause").is_some_and(|cause| cause.kind() != "none");
        let node = self.add(Node::Throw(error), statement);
        self.builder.mark(node, has_cause.then_some(Mark::WithCause))
    }

    fn try_statement(&mut self, syntax: Syntax<'t>) -> Node {
        let body = self.block(syntax.field("body"), syntax);
        let handler = |clause: Syntax<'t>| match clause.kind() {
            "except_clause" => self.in_scope(|this| this.except(clause)),
            kind => {
                let block = self.block(clause.child("block"), clause);
                self.builder.mark(block, (kind == "else_clause").then_some(Mark::OnSuccess))
            }
        };
        Node::Try {
            body,
            handlers: parts(syntax).filter(|part| part.kind().ends_with("_clause")).map(handler).collect(),
        }
    }

    fn except(&mut self, clause: Syntax<'t>) -> NodeId {
        let (classes, name) = match clause.field("value") {
            Some(value) if value.kind() == "as_pattern" => (first_part(value), value.field("alias")),
            value => (value, clause.field("alias")),
        };
        let ty = classes.map(bare).map(|classes| match classes.kind() {
            "tuple" => TypeRef::Union(parts(classes).map(|class| self.type_ref(class)).collect()),
            _ => self.type_ref(classes),
        });
        let var = Var { name: name.map(Syntax::sym).unwrap_or_default(), ty, ..Var::default() };
        let var = self.builder.declare_bound(var, name.unwrap_or(clause).span());
        self.caught.push(var);
        let body = self.block(clause.child("block"), clause);
        self.caught.pop();
        self.add(Node::Catch { var: Some(var), body }, clause)
    }
}

/// Whether a statement does nothing: `pass`, `...`, a docstring or a `__future__` import.
pub fn is_empty(statement: Syntax) -> bool {
    match statement.kind() {
        "pass_statement" | "future_import_statement" => true,
        "expression_statement" => parts(statement)
            .all(|part| part.kind() == "ellipsis" || part.kind() == "string" && part.child("interpolation").is_none()),
        _ => false,
    }
}

fn is_main_guard(condition: Syntax) -> bool {
    let has = |wanted: &str| parts(condition).any(|part| part.text().trim_matches(['"', '\'']) == wanted);
    condition.child("==").is_some() && has("__name__") && has("__main__")
}
