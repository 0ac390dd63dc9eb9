//! Lowers expressions, including composite literals.

use lacuna_ir::{BinaryOp, Literal, Mark, Node, NodeId, Nodes, Shape, TypeRef, UnaryOp, sym};
use lacuna_language::syntax::Syntax;

use super::ambiguous::Form;
use super::{Lowerer, literals, parsed_children, without_parentheses};

impl<'t> Lowerer<'t> {
    pub(super) fn expression_in(&mut self, parent: Syntax<'t>, field: &str) -> NodeId {
        self.required(parent.field(field), parent)
    }

    /// Lowers the operand of a keyword or an operator, for which the grammar has no field.
    pub(super) fn operand(&mut self, parent: Syntax<'t>) -> NodeId {
        self.required(parsed_children(parent).next(), parent)
    }

    fn required(&mut self, expression: Option<Syntax<'t>>, parent: Syntax<'t>) -> NodeId {
        match expression {
            Some(expression) => self.expression(expression),
            None => self.missing(parent),
        }
    }

    pub(super) fn expressions(&mut self, list: &[Syntax<'t>]) -> Vec<NodeId> {
        list.iter().map(|&item| self.expression(item)).collect()
    }

    pub(super) fn one_or_tuple(&mut self, values: Vec<NodeId>, parent: Syntax<'t>) -> NodeId {
        match values[..] {
            [] => self.missing(parent),
            [only] => only,
            [first, .., last] => {
                let span = self.builder.span(first).cover(self.builder.span(last));
                self.builder.add(Node::Tuple(values.into()), span)
            }
        }
    }

    /// Lowers an expression, even one that the grammar took for a type.
    pub(super) fn expression(&mut self, syntax: Syntax<'t>) -> NodeId {
        let syntax = without_parentheses(syntax);
        if let Some(form) = Form::of(syntax) {
            return self.form_as_value(form, syntax);
        }
        let operator = || syntax.field("operator").map_or("", Syntax::kind);
        let node = match syntax.kind() {
            "call_expression" => return self.call(syntax),
            "type_conversion_expression" => return self.conversion(syntax),
            "func_literal" => return self.function_literal(syntax, None),
            "expression_list" => {
                let values = parsed_children(syntax).map(|value| self.expression(value)).collect();
                return self.one_or_tuple(values, syntax);
            }
            "interpreted_string_literal" | "raw_string_literal" => {
                Node::Literal(Literal::Text(literals::text(syntax.text()).into()))
            }
            "int_literal" | "float_literal" | "imaginary_literal" => literal(literals::number(syntax.text())),
            "rune_literal" => literal(literals::rune(syntax.text())),
            "binary_expression" => Node::Binary {
                op: BinaryOp::spelled(operator()),
                left: self.expression_in(syntax, "left"),
                right: self.expression_in(syntax, "right"),
            },
            "unary_expression" => {
                Node::Unary { op: unary_operator(operator()), operand: self.expression_in(syntax, "operand") }
            }
            "slice_expression" => {
                let object = self.expression_in(syntax, "operand");
                let callee = self.add(Node::Member { object, name: sym("[:]") }, syntax);
                Node::Call {
                    callee,
                    args: parsed_children(syntax).skip(1).map(|bound| self.expression(bound)).collect(),
                }
            }
            "type_assertion_expression" => {
                Node::Cast { value: self.expression_in(syntax, "operand"), ty: Box::new(self.type_in(syntax, "type")) }
            }
            "variadic_argument" => Node::Spread(self.operand(syntax)),
            "composite_literal" => {
                let written = self.type_in(syntax, "type");
                let ty = syntax.field("type").map(|ty| self.add(Node::Type(Box::new(written.clone())), ty));
                let items = syntax.field("body").map(|body| self.items(body, &written)).unwrap_or_default();
                Node::Composite { shape: Shape::Typed, ty, items }
            }
            kind if kind.ends_with("_type") => return self.type_node(syntax),
            _ => Node::Other(parsed_children(syntax).map(|part| self.expression(part)).collect()),
        };
        let mark = match syntax.kind() {
            "type_assertion_expression" => Some(Mark::TypeAssertion),
            "slice_expression" if syntax.field("start").is_none() => Some(Mark::SliceFromStart),
            _ => None,
        };
        let node = self.add(node, syntax);
        self.builder.mark(node, mark)
    }

    /// Lowers an identifier. `nil`, `true`, `false` and `iota` are not keywords, so they can be shadowed.
    pub(super) fn name(&mut self, syntax: Syntax<'t>) -> NodeId {
        let constant = match (syntax.text(), self.iota) {
            ("nil", _) => Some((Literal::Null, syntax.span())),
            (name @ ("true" | "false"), _) => Some((Literal::Bool(name == "true"), syntax.span())),
            ("iota", Some((position, span))) => Some((Literal::int(position), span)),
            _ => None,
        };
        match constant {
            Some((value, span)) if self.is_unbound(syntax.text()) => self.builder.add(Node::Literal(value), span),
            _ => self.builder.name(syntax.sym(), syntax.span()),
        }
    }

    /// Lowers the items between the braces of a composite literal of type `ty`.
    fn items(&mut self, body: Syntax<'t>, ty: &TypeRef) -> Nodes {
        let unknown = &TypeRef::Unknown;
        let (key_type, value_type) = match ty {
            TypeRef::Pointer(target) => return self.items(body, target),
            TypeRef::Map { key, value } => (Some(&**key), &**value),
            TypeRef::List(element) | TypeRef::Array { element, .. } => (Some(unknown), &**element),
            _ => (None, unknown),
        };
        let items = parsed_children(body).map(|item| {
            let Some((key, value)) = item.field("key").zip(item.field("value")) else {
                return self.item(item, value_type);
            };
            let is_identifier = parsed_children(key).next().is_some_and(|key| key.kind() == "identifier");
            let key = match key_type {
                None if is_identifier => self.add(Node::Literal(Literal::Text(key.text().into())), key),
                _ => self.item(key, key_type.unwrap_or(unknown)),
            };
            let value = self.item(value, value_type);
            self.add(Node::Entry { key, value }, item)
        });
        items.collect()
    }

    fn item(&mut self, item: Syntax<'t>, ty: &TypeRef) -> NodeId {
        match without_parentheses(item) {
            body if body.kind() == "literal_value" => {
                let items = self.items(body, ty);
                self.add(Node::Composite { shape: Shape::Typed, ty: None, items }, body)
            }
            value => self.expression(value),
        }
    }
}

/// A literal node, or `Other` for a value that the IR cannot represent, such as an imaginary number.
fn literal(value: Option<Literal>) -> Node {
    value.map_or(Node::Other(Box::default()), Node::Literal)
}

fn unary_operator(spelling: &str) -> UnaryOp {
    match spelling {
        "!" => UnaryOp::Not,
        "-" => UnaryOp::Negate,
        "^" => UnaryOp::Complement,
        "&" => UnaryOp::AddressOf,
        "<-" => UnaryOp::Receive,
        _ => UnaryOp::Plus,
    }
}
