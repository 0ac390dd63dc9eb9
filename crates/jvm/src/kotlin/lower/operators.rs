//! Lowers operators and suffixes. The grammar attaches some of them to the wrong operand, and reads `a + b<C>()` as a
//! call of `a + b`. An expression is therefore flattened into pieces, and split again by Kotlin's precedence.

use lacuna_ir::text::Span;
use lacuna_ir::{BinaryOp, Literal, Mark, Node, NodeId, TypeRef, UnaryOp, sym};
use lacuna_language::syntax::Syntax;

use super::types::type_ref;
use super::{Lowerer, identifier, parts};

#[derive(Clone, Copy)]
pub struct Piece<'t> {
    pub role: Role,
    pub syntax: Syntax<'t>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An operand without operators, or the type after `is` or `as`.
    Atom,
    Prefix,
    Suffix,
    /// A binary operator. A lower level binds less tightly.
    Infix {
        level: u8,
        is_negated: bool,
    },
}

const LEVELS: [&str; 11] = [
    "disjunction_expression",
    "conjunction_expression",
    "equality_expression",
    "comparison_expression",
    "check_expression",
    "elvis_expression",
    "infix_expression",
    "range_expression",
    "additive_expression",
    "multiplicative_expression",
    "as_expression",
];

pub fn flatten<'t>(syntax: Syntax<'t>, pieces: &mut Vec<Piece<'t>>) {
    let mut tokens = syntax.tokens().filter(|token| token.kind() != "ERROR");
    match (syntax.kind(), tokens.next()) {
        (
            "call_expression"
            | "navigation_expression"
            | "indexing_expression"
            | "postfix_expression"
            | "directly_assignable_expression",
            Some(first),
        ) => {
            flatten(first, pieces);
            pieces.extend(tokens.map(|syntax| Piece { role: Role::Suffix, syntax }));
        }
        ("prefix_expression", Some(first)) => {
            pieces.extend((!first.is_named()).then_some(Piece { role: Role::Prefix, syntax: first }));
            tokens.for_each(|operand| flatten(operand, pieces));
        }
        (kind, Some(left)) if let Some(level) = LEVELS.iter().position(|known| *known == kind) => {
            flatten(left, pieces);
            let is_negated = tokens.clone().next().is_some_and(|sign| sign.kind() == "!");
            let role = Role::Infix { level: level as u8, is_negated };
            pieces.extend(tokens.nth(is_negated.into()).map(|syntax| Piece { role, syntax }));
            tokens.for_each(|right| flatten(right, pieces));
        }
        _ => pieces.push(Piece { role: Role::Atom, syntax }),
    }
}

pub fn pieces_of(syntax: Syntax<'_>) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    flatten(syntax, &mut pieces);
    pieces
}

pub fn span_of(pieces: &[Piece]) -> Span {
    let ends = pieces.first().zip(pieces.last());
    ends.map(|(first, last)| first.syntax.span().cover(last.syntax.span())).unwrap_or_default()
}

/// Splits pieces at the operator that binds least tightly, into the left operand, the operator and the right operand.
fn split<'p, 't>(pieces: &'p [Piece<'t>]) -> Option<(&'p [Piece<'t>], Piece<'t>, &'p [Piece<'t>])> {
    let level = |at: usize| if let Role::Infix { level, .. } = pieces[at].role { Some((level, at)) } else { None };
    let (_, at) = (0..pieces.len()).rev().filter_map(level).min_by_key(|found| found.0)?;
    Some((&pieces[..at], pieces[at], &pieces[at + 1..]))
}

/// Whether the pieces are a name or a chain of members, which has the same value when it is read twice.
pub fn is_place(pieces: &[Piece]) -> bool {
    let is_step =
        |piece: &Piece| matches!(piece.syntax.kind(), "simple_identifier" | "this_expression" | "navigation_suffix");
    pieces.iter().all(|piece| is_step(piece) && matches!(piece.role, Role::Atom | Role::Suffix))
}

/// Whether the pieces end in a number, a character, or a name in capitals.
fn is_constant(pieces: &[Piece]) -> bool {
    pieces.last().is_some_and(|last| match last.syntax.kind() {
        "simple_identifier" | "navigation_suffix" => !last.syntax.text().contains(char::is_lowercase),
        kind => kind.ends_with("_literal") && !matches!(kind, "string_literal" | "lambda_literal" | "object_literal"),
    })
}

impl<'t> Lowerer<'t> {
    pub(super) fn operation(&mut self, pieces: &[Piece<'t>]) -> NodeId {
        let span = span_of(pieces);
        let node = match (split(pieces), pieces) {
            (Some((left, operator, right)), _) => return self.infix(left, operator, right, span),
            (_, [Piece { role: Role::Prefix, syntax }, operand @ ..]) => {
                let op = match syntax.kind() {
                    "!" => UnaryOp::Not,
                    "-" => UnaryOp::Negate,
                    "+" => UnaryOp::Plus,
                    _ => return self.update(operand, *syntax, span),
                };
                Node::Unary { op, operand: self.operation(operand) }
            }
            (_, [operand @ .., Piece { role: Role::Suffix, syntax }]) => match syntax.kind() {
                "call_suffix" => return self.call(operand, *syntax, span),
                "navigation_suffix" => return self.navigation(operand, *syntax, span),
                "indexing_suffix" => self.index(operand, *syntax),
                "++" | "--" => return self.update(operand, *syntax, span),
                "!!" => {
                    let value = self.operation(operand);
                    let is_literal = matches!(self.builder.node(value), Node::Literal(_));
                    return self.builder.mark(value, (!is_literal).then_some(Mark::AssertedNonNull));
                }
                _ => return self.operation(operand),
            },
            (_, [only]) => return self.atom(only.syntax),
            _ => Node::Other(pieces.iter().map(|piece| self.atom(piece.syntax)).collect()),
        };
        self.builder.add(node, span)
    }

    fn update(&mut self, target: &[Piece<'t>], sign: Syntax, span: Span) -> NodeId {
        let op = Some(if sign.kind() == "++" { BinaryOp::Add } else { BinaryOp::Subtract });
        let target = self.operation(target);
        let value = self.add(Node::Literal(Literal::int(1)), sign);
        let node = self.builder.add(Node::Assign { target, op, value }, span);
        let is_postfix = sign.span().end == span.end;
        self.builder.mark(node, is_postfix.then_some(Mark::Postfix))
    }

    fn index(&mut self, object: &[Piece<'t>], suffix: Syntax<'t>) -> Node {
        let object = self.operation(object);
        let index = match parts(suffix).map(|index| self.expression(index)).collect::<Vec<_>>() {
            only if only.len() == 1 => only[0],
            several => self.add(Node::Other(several.into()), suffix),
        };
        Node::Index { object, index }
    }

    fn infix(&mut self, left: &[Piece<'t>], operator: Piece<'t>, right: &[Piece<'t>], span: Span) -> NodeId {
        let sign = operator.syntax;
        let takes_lambda = right.first().is_some_and(|first| first.syntax.kind() == "lambda_literal");
        let op = match (sign.kind(), sign.text()) {
            ("in", _) => {
                let test = self.membership(left, right, sign.span(), span);
                return self.negated_if(operator, test);
            }
            ("is", _) => {
                let value = self.operation(left);
                let class = self.builder.add(Node::Type(Box::new(tested_type(right))), span_of(right));
                let test = self.builder.add(Node::Is { value, class }, span);
                return self.negated_if(operator, test);
            }
            ("as" | "as?", _) => {
                let node = Node::Cast { value: self.operation(left), ty: Box::new(tested_type(right)) };
                let cast = self.builder.add(node, span);
                return self.builder.mark(cast, (sign.kind() == "as?").then_some(Mark::SafeCast));
            }
            ("?:", _) => BinaryOp::Coalesce,
            ("..", _) => return self.infix_call(left, sym("rangeTo"), sign, right),
            ("..<", _) => return self.infix_call(left, sym("rangeUntil"), sign, right),
            ("-", _) if takes_lambda => return self.infix_call(left, sym("minus"), sign, right),
            (_, "shl") => BinaryOp::ShiftLeft,
            (_, "shr") => BinaryOp::ShiftRight,
            (_, "and") if is_constant(right) => BinaryOp::BitAnd,
            (_, "or") if is_constant(right) => BinaryOp::BitOr,
            ("simple_identifier", _) => return self.infix_call(left, identifier(sign), sign, right),
            (spelling, _) => BinaryOp::spelled(spelling),
        };
        let left = self.operation(left);
        let right = self.operation(right);
        let node = self.builder.add(Node::Binary { op, left, right }, span);
        self.builder.mark(node, matches!(sign.text(), "===" | "!==").then_some(Mark::StrictEquality))
    }

    fn negated_if(&mut self, operator: Piece, test: NodeId) -> NodeId {
        let is_negated = matches!(operator.role, Role::Infix { is_negated: true, .. });
        if is_negated { self.not(test) } else { test }
    }

    pub(super) fn not(&mut self, operand: NodeId) -> NodeId {
        self.builder.add(Node::Unary { op: UnaryOp::Not, operand }, self.builder.span(operand))
    }

    /// Lowers `value in container`, where `sign` is the span of the operator. A range with a constant end becomes two
    /// comparisons, so that each end is seen as a boundary that needs a test.
    pub(super) fn membership(
        &mut self,
        value: &[Piece<'t>],
        container: &[Piece<'t>],
        sign: Span,
        span: Span,
    ) -> NodeId {
        let range = split(container).filter(|(from, _, to)| is_place(value) && (is_constant(from) || is_constant(to)));
        let node = match range.map(|(from, operator, to)| (from, operator.syntax.text(), to)) {
            Some((from, operator @ (".." | "..<" | "until"), to)) => {
                let mut compare = |op, limit: &[Piece<'t>]| {
                    let left = self.operation(value);
                    let right = self.operation(limit);
                    self.builder.add(Node::Binary { op, left, right }, Span { start: span.start, ..span_of(limit) })
                };
                let left = compare(BinaryOp::GreaterOrEqual, from);
                let right = compare(if operator == ".." { BinaryOp::LessOrEqual } else { BinaryOp::Less }, to);
                Node::Binary { op: BinaryOp::And, left, right }
            }
            _ => {
                let value = self.operation(value);
                let object = self.operation(container);
                let callee = self.builder.add(Node::Member { object, name: sym("contains") }, sign);
                Node::Call { callee, args: Box::new([value]) }
            }
        };
        self.builder.add(node, span)
    }
}

/// The type after `is` or `as`. The grammar may read the rest of a dotted name as members of the whole expression.
fn tested_type(pieces: &[Piece]) -> TypeRef {
    let [first, rest @ ..] = pieces else { return TypeRef::Unknown };
    let names = rest.iter().filter_map(|piece| piece.syntax.child("simple_identifier")).map(identifier);
    match type_ref(first.syntax) {
        TypeRef::Named { path, args } => TypeRef::Named { path: path.into_iter().chain(names).collect(), args },
        other => other,
    }
}
