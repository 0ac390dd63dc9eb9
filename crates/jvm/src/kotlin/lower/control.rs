//! Lowers `if`, `when`, `try`, loops and jumps.

use lacuna_ir::text::Span;
use lacuna_ir::{BinaryOp, FunctionKind, Jump, Mark, Node, NodeId, Origin, Sym, Var, sym};
use lacuna_language::syntax::Syntax;

use super::operators::{Piece, is_place, pieces_of};
use super::statements::LastValueUse;
use super::types::{first_type, written_type};
use super::{Lowerer, after, declared, identifier, parts};

/// What the labels of a `when` are tested against.
#[derive(Clone, Copy)]
enum Subject<'p, 't> {
    /// The labels test the subject of the `Match`, or there is no subject.
    Implied,
    /// Each label reads this variable or member again, because a `Match` has no label for a range or for `!is`.
    Repeated(&'p [Piece<'t>]),
}

/// The `in` or `!is` test of a `when` label, which a `Match` with a subject cannot express. `None` for any other label.
fn special_test(label: Syntax<'_>) -> Option<Syntax<'_>> {
    label.child("range_test").or(label.child("type_test").filter(|test| test.child("!").is_some()))
}

impl<'t> Lowerer<'t> {
    pub(super) fn conditional(&mut self, syntax: Syntax<'t>, branch: impl Fn(&mut Self, Syntax<'t>) -> NodeId) -> Node {
        let condition = self.required(syntax.field("condition"), syntax);
        let then = match syntax.field("consequence") {
            Some(written) => branch(self, written),
            None => self.add(Node::Block(Box::default()), syntax),
        };
        Node::If { condition, then, otherwise: syntax.field("alternative").map(|written| branch(self, written)) }
    }

    pub(super) fn when(&mut self, syntax: Syntax<'t>, tail: LastValueUse) -> Node {
        let entries = || syntax.children().filter(|child| child.kind() == "when_entry");
        let header = syntax.child("when_subject");
        let pieces = header.and_then(|header| parts(header).last()).map(pieces_of);
        let variable = header.and_then(|header| header.child("variable_declaration"));
        let has_special = entries().flat_map(Syntax::children).any(|label| special_test(label).is_some());
        let repeated = pieces.as_deref().filter(|pieces| has_special && variable.is_none() && is_place(pieces));
        let was_in_when = std::mem::replace(&mut self.is_in_when, true);
        let node = self.scoped(|this| {
            let subject = pieces.as_deref().filter(|_| repeated.is_none()).map(|pieces| this.operation(pieces));
            if let Some((variable, value)) = variable.zip(subject) {
                this.pattern(variable, Var { origin: Origin::Narrowed(value), ..Var::default() });
            }
            let against = repeated.map_or(Subject::Implied, Subject::Repeated);
            Node::Match { subject, arms: entries().map(|entry| this.arm(entry, against, tail)).collect() }
        });
        self.is_in_when = was_in_when;
        node
    }

    fn arm(&mut self, entry: Syntax<'t>, subject: Subject<'_, 't>, tail: LastValueUse) -> NodeId {
        let mut labels = Vec::new();
        for part in entry.tokens() {
            match part.kind() {
                "else" => labels.push(self.add(Node::Default, part)),
                "when_condition" => labels.push(self.label(part, subject)),
                "guard_condition" if let Some(label) = labels.pop() => {
                    let condition = self.required(parts(part).next(), part);
                    let span = self.builder.span(label).cover(part.span());
                    labels.push(self.builder.add(Node::Guarded { label, condition }, span));
                }
                _ => {}
            }
        }
        let body = self.block(entry.child("control_structure_body").unwrap_or(entry), tail);
        self.add(Node::Arm { labels: labels.into(), body }, entry)
    }

    fn label(&mut self, label: Syntax<'t>, subject: Subject<'_, 't>) -> NodeId {
        let Some(test) = parts(label).next() else { return self.missing(label.span()) };
        let operand = parts(test).last().unwrap_or(test);
        let class = |this: &mut Self| this.add(Node::Type(Box::new(first_type(test))), test);
        let condition = match (test.kind(), subject) {
            ("range_test", Subject::Implied) => {
                let range = self.expression(operand);
                let callee = self.add(Node::Member { object: range, name: sym("contains") }, test);
                return self.add(Node::Other(Box::new([callee])), test);
            }
            ("type_test", Subject::Implied) if test.child("!").is_some() => {
                return self.add(Node::Other([].into()), test);
            }
            ("type_test", Subject::Implied) => return class(self),
            (_, Subject::Implied) => return self.expression(test),
            ("range_test", Subject::Repeated(value)) => {
                self.membership(value, &pieces_of(operand), test.span(), test.span())
            }
            ("type_test", Subject::Repeated(value)) => {
                let node = Node::Is { value: self.operation(value), class: class(self) };
                self.add(node, test)
            }
            (_, Subject::Repeated(value)) => {
                let left = self.operation(value);
                let right = self.expression(test);
                return self.add(Node::Binary { op: BinaryOp::Equal, left, right }, test);
            }
        };
        if test.child("!").is_some() { self.not(condition) } else { condition }
    }

    pub(super) fn attempt(&mut self, syntax: Syntax<'t>, tail: LastValueUse) -> Node {
        let statements = self.scoped(|this| this.statements(syntax, tail));
        let brace = |kind| syntax.child(kind).unwrap_or(syntax).span();
        let body = self.builder.add(Node::Block(statements.into()), brace("{").cover(brace("}")));
        let handlers = syntax.children().filter_map(|handler| match handler.kind() {
            "catch_block" => Some(self.scoped(|this| {
                let (name, span) = declared(handler);
                let var = Var { name, ty: written_type(handler), ..Var::default() };
                let var = Some(this.builder.declare_bound(var, span.name));
                let body = this.block(handler, tail);
                this.add(Node::Catch { var, body }, handler)
            })),
            "finally_block" => Some(self.block(handler, LastValueUse::Dropped)),
            _ => None,
        });
        Node::Try { body, handlers: handlers.collect() }
    }

    pub(super) fn repetition(&mut self, syntax: Syntax<'t>) -> Node {
        let written = syntax.child("control_structure_body");
        let body = |this: &mut Self| {
            let statements = written.map(|body| this.statements(body, LastValueUse::Dropped)).unwrap_or_default();
            this.add(Node::Block(statements.into()), written.unwrap_or(syntax))
        };
        let was_in_when = std::mem::replace(&mut self.is_in_when, false);
        let node = self.scoped(|this| match syntax.kind() {
            "for_statement" => {
                let over = this.required(after(syntax, "in"), syntax);
                if let Some(pattern) = syntax.children().find(|child| child.kind().ends_with("variable_declaration")) {
                    this.pattern(pattern, Var { origin: Origin::Element(over), ..Var::default() });
                }
                Node::Each { over, body: body(this) }
            }
            "while_statement" => {
                let condition = Some(this.required(after(syntax, "("), syntax));
                Node::Loop { condition, step: None, body: body(this) }
            }
            // In a `do … while`, the condition sees the body's variables, so the body is lowered first.
            _ => {
                let body = body(this);
                Node::Loop { condition: Some(this.required(after(syntax, "("), syntax)), step: None, body }
            }
        });
        self.is_in_when = was_in_when;
        node
    }

    /// Adds the node of a jump, and marks it if it is a `return` without a label that leaves more than its lambda.
    pub(super) fn add_jump(&mut self, jump: Node, syntax: Syntax<'t>) -> NodeId {
        let is_unlabelled = matches!(jump, Node::Other(_)) && syntax.text().split_whitespace().next() == Some("return");
        let node = self.add(jump, syntax);
        self.builder.mark(node, is_unlabelled.then_some(Mark::UnlabelledReturn))
    }

    pub(super) fn jump(&mut self, syntax: Syntax<'t>) -> Node {
        let value = parts(syntax).find(|part| part.kind() != "label");
        match syntax.tokens().next().map_or("", Syntax::kind) {
            "throw" => Node::Throw(self.required(value, syntax)),
            "continue" => Node::Jump(Jump::Continue),
            "break" if !self.is_in_when => Node::Jump(Jump::Break),
            "return" | "return@" => {
                let value = value.map(|value| self.expression(value));
                if self.leaves_innermost(syntax.child("label").map(identifier)) {
                    return Node::Return(value);
                }
                let jump =
                    self.builder.add(Node::Jump(Jump::Labelled), Span { start: syntax.span().end, ..syntax.span() });
                Node::Other(value.into_iter().chain([jump]).collect())
            }
            _ => Node::Jump(Jump::Labelled),
        }
    }

    /// Whether a `return` leaves the innermost function. In a lambda it leaves the enclosing function instead, unless
    /// its label names the lambda.
    fn leaves_innermost(&mut self, label: Option<Sym>) -> bool {
        let Some(&(function, own_label)) = self.frames.last() else { return true };
        match label {
            Some(label) => label == own_label,
            None => self.builder.function(function).kind != FunctionKind::Lambda || own_label == "fun",
        }
    }
}
