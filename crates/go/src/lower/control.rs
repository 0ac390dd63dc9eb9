//! Lowers `if`, `for`, `switch` and `select`.

use lacuna_ir::{Binding, Node, NodeId, Nodes, Origin, Sym, Var, Visibility};
use lacuna_language::syntax::Syntax;

use super::{Lowerer, is_blank, listed, parsed_children};

impl<'t> Lowerer<'t> {
    /// Lowers an `if`, `for` or `switch` in a scope of its own, with `lower` building its node. If `header` has an
    /// initialiser, as in `if x := f(); x > 0`, the result is a block with the initialiser and then the statement.
    fn after_initializer(
        &mut self,
        statement: Syntax<'t>,
        header: Syntax<'t>,
        lower: impl FnOnce(&mut Self) -> Node,
    ) -> NodeId {
        self.scoped(|this| {
            let mut statements = Vec::new();
            if let Some(initializer) = header.field("initializer") {
                this.statement(initializer, &mut statements);
            }
            let node = lower(this);
            let lowered = this.add(node, statement);
            if statements.is_empty() {
                return lowered;
            }
            statements.push(lowered);
            this.add(Node::Block(statements.into()), statement)
        })
    }

    pub(super) fn if_statement(&mut self, syntax: Syntax<'t>) -> NodeId {
        self.after_initializer(syntax, syntax, |this| Node::If {
            condition: this.expression_in(syntax, "condition"),
            then: this.block_in(syntax, "consequence"),
            otherwise: syntax.field("alternative").map(|alternative| this.single_statement(alternative)),
        })
    }

    pub(super) fn for_statement(&mut self, syntax: Syntax<'t>) -> NodeId {
        let header = parsed_children(syntax).find(|part| part.field_name() != "body");
        self.after_initializer(syntax, header.unwrap_or(syntax), |this| {
            let (condition, step) = match header {
                Some(clause) if clause.kind() == "range_clause" => return this.range(syntax, clause),
                Some(clause) if clause.kind() == "for_clause" => (clause.field("condition"), clause.field("update")),
                condition => (condition, None),
            };
            Node::Loop {
                condition: condition.map(|condition| this.expression(condition)),
                step: step.map(|step| this.single_statement(step)),
                body: this.block_in(syntax, "body"),
            }
        })
    }

    fn range(&mut self, statement: Syntax<'t>, clause: Syntax<'t>) -> Node {
        let over = self.expression_in(clause, "right");
        let mut assignments = Vec::new();
        for (place, origin) in listed(clause, "left").into_iter().zip([Origin::Key(over), Origin::Element(over)]) {
            let var = Var { origin, visibility: Visibility::Private, ..Var::default() };
            if clause.child(":=").is_some() {
                self.variable(place, clause, var);
            } else if !is_blank(place) {
                // `for k = range m` is lowered to a nameless loop variable that is assigned to `k` in each iteration.
                let binding = Some(Binding::Var(self.builder.declare(var, place.span())));
                let target = self.expression(place);
                let value = self.add(Node::Name { name: Sym::default(), binding }, place);
                assignments.push(self.add(Node::Assign { target, op: None, value }, place));
            }
        }
        Node::Each { over, body: self.block(statement.field("body"), statement, assignments) }
    }

    pub(super) fn switch(&mut self, syntax: Syntax<'t>) -> NodeId {
        self.after_initializer(syntax, syntax, |this| {
            let subject = syntax.field("value").map(|subject| this.expression(subject));
            let alias = listed(syntax, "alias").first().copied().zip(subject);
            let arms = cases(syntax).map(|case| this.scoped(|this| this.arm(case, alias))).collect();
            Node::Match { subject, arms }
        })
    }

    /// Lowers one case of a switch. For `switch v := x.(type)`, `alias` holds the name `v` and the lowered `x`. It is
    /// `None` if the switch declares no such variable.
    fn arm(&mut self, case: Syntax<'t>, alias: Option<(Syntax<'t>, NodeId)>) -> NodeId {
        let labels: Nodes = match case.kind() {
            "default_case" => Box::new([self.add(Node::Default, case.child("default").unwrap_or(case))]),
            "type_case" => {
                parsed_children(case).filter(|part| part.field_name() == "type").map(|ty| self.type_label(ty)).collect()
            }
            _ => self.expressions(&listed(case, "value")).into(),
        };
        if let Some((name, subject)) = alias {
            let ty = match labels[..] {
                [only] if let Node::Type(ty) = self.builder.node(only) => Some((**ty).clone()),
                _ => None,
            };
            self.variable(name, name, Var { ty, origin: Origin::Narrowed(subject), ..Var::default() });
        }
        let mut statements = Vec::new();
        self.case_body(case, &mut statements);
        let body = self.add(Node::Block(statements.into()), case.child("statement_list").unwrap_or(case));
        self.add(Node::Arm { labels, body }, case)
    }

    fn type_label(&mut self, label: Syntax<'t>) -> NodeId {
        if label.text() == "nil" { self.name(label) } else { self.type_node(label) }
    }

    pub(super) fn select(&mut self, syntax: Syntax<'t>) -> NodeId {
        let blocks = cases(syntax).map(|case| {
            let mut statements = Vec::new();
            self.scoped(|this| {
                case.fields("communication").for_each(|communication| this.statement(communication, &mut statements));
                this.case_body(case, &mut statements);
            });
            self.add(Node::Block(statements.into()), case)
        });
        let blocks = blocks.collect();
        self.add(Node::Other(blocks), syntax)
    }

    /// Lowers the statements of a case. A final `break` only ends the case, and gets no node.
    fn case_body(&mut self, case: Syntax<'t>, out: &mut Vec<NodeId>) {
        let mut statements = case.child("statement_list").into_iter().flat_map(Syntax::children).peekable();
        while let Some(statement) = statements.next() {
            if statements.peek().is_some() || statement.text() != "break" {
                self.statement(statement, out);
            }
        }
    }
}

fn cases<'t>(statement: Syntax<'t>) -> impl Iterator<Item = Syntax<'t>> {
    statement.children().filter(|child| child.kind().ends_with("_case"))
}
