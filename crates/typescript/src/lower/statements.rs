//! Lowers statements and control flow.

use super::{Jump, Lowerer, Node, NodeId, Nodes, Origin, Span, Syntax, Var, first_part, parts};

impl<'t> Lowerer<'t> {
    pub(super) fn statements(&mut self, mut list: impl Iterator<Item = Syntax<'t>> + Clone, out: &mut Vec<NodeId>) {
        while let Some(statement) = list.next() {
            if !is_overload(statement, list.clone()) {
                self.statement(statement, out);
            }
            self.leftover_errors(statement, out);
        }
    }

    /// Lowers a statement. An import produces no node, and `let a, b` produces several.
    pub(super) fn statement(&mut self, syntax: Syntax<'t>, out: &mut Vec<NodeId>) {
        match syntax.kind() {
            "empty_statement" | "hash_bang_line" | "debugger_statement" => {}
            "ERROR" => self.recover(syntax, out),
            "import_statement" => self.import(syntax),
            "export_statement" => self.export(syntax, out),
            "ambient_declaration" => self.ambient_declaration(syntax, out),
            "expression_statement" if let Some(namespace) = syntax.child("internal_module") => {
                self.declaration(namespace, out);
            }
            _ if self.declaration(syntax, out) => {}
            _ => self.outside_members(|this| this.code(syntax, out)),
        }
    }

    fn code(&mut self, syntax: Syntax<'t>, out: &mut Vec<NodeId>) {
        let node = match syntax.kind() {
            "lexical_declaration" | "variable_declaration" => return self.variables(syntax, out),
            "expression_statement" => return out.extend(first_part(syntax).map(|inner| self.effect(inner))),
            "statement_block" => return out.push(self.block(syntax)),
            "labeled_statement" => return self.statements(syntax.fields("body"), out),
            "for_statement" => return out.push(self.in_scope(|this| this.counting_loop(syntax))),
            "import_alias" if let Some(name) = first_part(syntax) => {
                return out.push(self.declarator("const", name, None, parts(syntax).nth(1), syntax));
            }
            "return_statement" => Node::Return(first_part(syntax).map(|value| self.expression(value))),
            "throw_statement" => Node::Throw(self.required(first_part(syntax), syntax)),
            "if_statement" => Node::If {
                condition: self.operand(syntax, "condition"),
                then: self.body(syntax.field("consequence"), syntax),
                otherwise: syntax.field("alternative").map(|clause| self.body(first_part(clause), clause)),
            },
            "while_statement" | "do_statement" => Node::Loop {
                condition: Some(self.operand(syntax, "condition")),
                step: None,
                body: self.body(syntax.field("body"), syntax),
            },
            "for_in_statement" => self.each(syntax),
            "switch_statement" => {
                let subject = Some(self.operand(syntax, "value"));
                let arms = syntax.field("body").map(|body| self.in_scope(|this| this.arms(body)));
                Node::Match { subject, arms: arms.unwrap_or_default() }
            }
            "try_statement" => self.attempt(syntax),
            "break_statement" | "continue_statement" if syntax.field("label").is_some() => Node::Jump(Jump::Labelled),
            "break_statement" => Node::Jump(Jump::Break),
            "continue_statement" => Node::Jump(Jump::Continue),
            "with_statement" => {
                Node::Other([self.operand(syntax, "object"), self.body(syntax.field("body"), syntax)].into())
            }
            _ => return out.push(self.expression(syntax)),
        };
        out.push(self.add(node, syntax));
    }

    /// Lowers an expression statement. The grammar also reads `using a = b` as one.
    fn effect(&mut self, syntax: Syntax<'t>) -> NodeId {
        let inner = first_part(syntax).filter(|_| syntax.kind() == "await_expression").unwrap_or(syntax);
        match inner.child("using").and_then(|_| inner.field("left")) {
            Some(name) => self.declarator("using", name, None, inner.field("right"), syntax),
            None => self.expression(syntax),
        }
    }

    pub(super) fn block(&mut self, block: Syntax<'t>) -> NodeId {
        let mut statements = Vec::new();
        self.in_scope(|this| this.statements(block.children(), &mut statements));
        self.add(Node::Block(statements.into()), block)
    }

    /// Lowers the body of a branch or a loop to a single statement.
    fn body(&mut self, body: Option<Syntax<'t>>, holder: Syntax<'t>) -> NodeId {
        let mut statements = Vec::new();
        self.statements(body.into_iter(), &mut statements);
        self.as_one(statements, body.unwrap_or(holder))
    }

    fn as_one(&mut self, statements: Vec<NodeId>, syntax: Syntax<'t>) -> NodeId {
        match statements[..] {
            [only] => only,
            _ => self.add(Node::Block(statements.into()), syntax),
        }
    }

    fn counting_loop(&mut self, syntax: Syntax<'t>) -> NodeId {
        let mut statements = Vec::new();
        self.statements(syntax.fields("initializer").filter(|part| part.is_named()), &mut statements);
        let condition = syntax.fields("condition").find(|part| part.is_named() && part.kind() != "empty_statement");
        let node = Node::Loop {
            condition: condition.map(|condition| self.expression(condition)),
            step: syntax.field("increment").map(|step| self.expression(step)),
            body: self.body(syntax.field("body"), syntax),
        };
        statements.push(self.add(node, syntax));
        self.as_one(statements, syntax)
    }

    fn each(&mut self, syntax: Syntax<'t>) -> Node {
        let over = self.operand(syntax, "right");
        let origin = if syntax.child("in").is_some() { Origin::Key(over) } else { Origin::Element(over) };
        let body = self.in_scope(|this| {
            let mut statements = Vec::new();
            match (syntax.field("kind"), syntax.field("left")) {
                (Some(keyword), Some(pattern)) => {
                    this.pattern(pattern, &this.declaring(keyword.kind(), origin, pattern));
                }
                (None, Some(place)) => {
                    let target = this.expression(place);
                    let value = this.add(Node::Other(Nodes::default()), place);
                    statements.push(this.add(Node::Assign { target, op: None, value }, place));
                }
                (_, None) => {}
            }
            statements.push(this.body(syntax.field("body"), syntax));
            this.as_one(statements, syntax)
        });
        Node::Each { over, body }
    }

    fn attempt(&mut self, syntax: Syntax<'t>) -> Node {
        let body = self.body(syntax.field("body"), syntax);
        let catch = syntax.field("handler").map(|clause| self.in_scope(|this| this.catch(clause)));
        let finally = syntax.field("finalizer").map(|clause| self.body(clause.field("body"), clause));
        Node::Try { body, handlers: catch.into_iter().chain(finally).collect() }
    }

    fn catch(&mut self, clause: Syntax<'t>) -> NodeId {
        let ty = clause.field("type").map(|ty| self.type_ref(ty));
        let var = clause.field("parameter").map(|name| self.whole_variable(name, Var { ty, ..Var::default() }, name));
        let body = self.body(clause.field("body"), clause);
        self.add(Node::Catch { var, body }, clause)
    }

    fn arms(&mut self, switch: Syntax<'t>) -> Nodes {
        let mut arms = Vec::new();
        let mut labels = Vec::new();
        let mut first_case = None;
        let mut cases = parts(switch).peekable();
        while let Some(case) = cases.next() {
            let start = *first_case.get_or_insert(case.span());
            labels.push(match case.field("value") {
                Some(value) => self.expression(value),
                None => self.add(Node::Default, case.tokens().next().unwrap_or(case)),
            });
            let is_last = cases.peek().is_none();
            if is_last || case.field("body").is_some() {
                let body = self.arm_body(case, is_last);
                let labels = std::mem::take(&mut labels).into();
                arms.push(self.builder.add(Node::Arm { labels, body }, start.cover(case.span())));
                first_case = None;
            }
        }
        arms.into()
    }

    fn arm_body(&mut self, case: Syntax<'t>, is_last: bool) -> NodeId {
        let written: Vec<_> = case.fields("body").filter(|statement| statement.kind() != "empty_statement").collect();
        let mut statements = Vec::new();
        let breaks = match written[..] {
            [block] if block.kind() == "statement_block" => {
                self.in_scope(|this| this.until_break(&block.children().collect::<Vec<_>>(), &mut statements))
            }
            _ => self.until_break(&written, &mut statements),
        };
        if !breaks && !is_last && !statements.last().is_some_and(|&last| self.always_jumps(last)) {
            let end = case.span().end;
            statements.push(self.builder.add(Node::Jump(Jump::FallThrough), Span { start: end, end }));
        }
        let span = written.iter().map(|statement| statement.span()).reduce(Span::cover).unwrap_or(case.span());
        self.builder.add(Node::Block(statements.into()), span)
    }

    /// Lowers a case's statements without their final `break`, and returns whether there was one.
    fn until_break(&mut self, written: &[Syntax<'t>], out: &mut Vec<NodeId>) -> bool {
        let breaks =
            written.last().is_some_and(|last| last.kind() == "break_statement" && last.field("label").is_none());
        self.statements(written[..written.len() - usize::from(breaks)].iter().copied(), out);
        breaks
    }

    fn always_jumps(&self, statement: NodeId) -> bool {
        match self.builder.node(statement) {
            Node::Return(_) | Node::Throw(_) | Node::Jump(_) => true,
            Node::Block(statements) => statements.last().is_some_and(|&last| self.always_jumps(last)),
            Node::If { then, otherwise: Some(otherwise), .. } => {
                self.always_jumps(*then) && self.always_jumps(*otherwise)
            }
            Node::Try { body, handlers } => {
                let escapes = |&handler: &NodeId| match *self.builder.node(handler) {
                    Node::Catch { body, .. } => self.always_jumps(body),
                    _ => true,
                };
                self.always_jumps(*body) && handlers.iter().all(escapes)
            }
            _ => false,
        }
    }
}

/// Whether a statement is a function's signature whose implementation is among those that follow.
fn is_overload<'t>(statement: Syntax<'t>, following: impl Iterator<Item = Syntax<'t>>) -> bool {
    let declared = |statement: Syntax<'t>| match statement.kind() {
        "export_statement" => statement.field("declaration").unwrap_or(statement),
        _ => statement,
    };
    let name = |function: Syntax<'t>| function.field("name").map(Syntax::text);
    let signature = declared(statement);
    signature.kind() == "function_signature"
        && following
            .map(declared)
            .take_while(|&next| name(next) == name(signature))
            .any(|next| next.field("body").is_some())
}
