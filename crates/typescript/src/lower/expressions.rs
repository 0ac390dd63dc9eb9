//! Lowers expressions other than calls and member access.

use lacuna_ir::Mark;

use super::literals::{constant_key, literal};
use super::{
    BinaryOp, Function, Label, Literal, Lowerer, Node, NodeId, Nodes, Shape, Syntax, UnaryOp, classes, first_part,
    parts, sym,
};

/// Unwraps the syntax that produces no IR node: parentheses, `!`, `satisfies` and `as const`.
pub fn bare(mut syntax: Syntax) -> Syntax {
    loop {
        let is_transparent = match syntax.kind() {
            "parenthesized_expression" | "non_null_expression" | "satisfies_expression" => true,
            "as_expression" => syntax.child("const").is_some(),
            _ => false,
        };
        match first_part(syntax) {
            Some(inner) if is_transparent => syntax = inner,
            _ => return syntax,
        }
    }
}

/// The detail of an operator that its node does not hold, such as the difference between `===` and `==`.
pub fn operator_mark(syntax: Syntax) -> Option<Mark> {
    let operator = match syntax.kind() {
        "binary_expression" | "unary_expression" => syntax.field("operator")?,
        "update_expression" => syntax.tokens().last()?,
        _ => return None,
    };
    match operator.kind() {
        "===" | "!==" => Some(Mark::StrictEquality),
        "in" => Some(Mark::KeyTest),
        "delete" => Some(Mark::Delete),
        "++" | "--" => Some(Mark::Postfix),
        _ => None,
    }
}

pub fn is_function(syntax: Syntax) -> bool {
    matches!(syntax.kind(), "arrow_function" | "function_expression" | "generator_function")
}

impl<'t> Lowerer<'t> {
    pub(super) fn expression(&mut self, syntax: Syntax<'t>) -> NodeId {
        self.named_value(syntax, None)
    }

    /// Lowers an expression, or adds a placeholder if broken code lacks it.
    pub(super) fn required(&mut self, syntax: Option<Syntax<'t>>, holder: Syntax<'t>) -> NodeId {
        match syntax {
            Some(syntax) => self.expression(syntax),
            None => self.add(Node::Unparsed(Box::default()), holder),
        }
    }

    pub(super) fn operand(&mut self, holder: Syntax<'t>, field: &str) -> NodeId {
        self.required(holder.field(field), holder)
    }

    pub(super) fn expressions(&mut self, list: Syntax<'t>) -> Nodes {
        list.children().map(|item| self.expression(item)).collect()
    }

    /// Lowers an expression. `label` names the variable or property that the expression initialises, if any. A function
    /// or a class takes that name as its own.
    pub(super) fn named_value(&mut self, syntax: Syntax<'t>, label: Option<Label>) -> NodeId {
        let syntax = bare(syntax);
        let node = match syntax.kind() {
            "identifier" | "shorthand_property_identifier_pattern" | "private_property_identifier"
                if !syntax.text().is_empty() =>
            {
                return self.builder.name(syntax.sym(), syntax.span());
            }
            "call_expression" | "member_expression" | "nested_identifier" | "subscript_expression" => {
                return self.chain(syntax);
            }
            "null" | "undefined" | "true" | "false" | "number" | "string" | "template_string" => {
                match literal(syntax) {
                    Some(literal) => Node::Literal(literal),
                    None if syntax.kind() == "template_string" => return self.template(syntax),
                    None => return self.unparsed(syntax),
                }
            }
            "regex" => return self.regex(syntax),
            "this" => Node::This,
            "super" => Node::Super,
            _ if is_function(syntax) => Node::Function(self.function_expression(syntax, label)),
            "class" => Node::Class(self.class_expression(syntax, label)),
            "array" | "array_pattern" => Node::Composite { shape: Shape::List, ty: None, items: self.items(syntax) },
            "object" | "object_pattern" => {
                let items = syntax.children().map(|property| self.property(property)).collect();
                Node::Composite { shape: Shape::Record, ty: None, items }
            }
            "spread_element" | "rest_pattern" => Node::Spread(self.required(first_part(syntax), syntax)),
            "new_expression" => self.construction(syntax),
            "instantiation_expression" => {
                let generic = self.required(first_part(syntax), syntax);
                return self.instantiated(generic, syntax);
            }
            "await_expression" | "unary_expression" => {
                let operand = self.required(first_part(syntax), syntax);
                prefixed(syntax, operand)
            }
            "binary_expression" => infixed(syntax, self.operand(syntax, "left"), self.operand(syntax, "right")),
            "ternary_expression" => Node::If {
                condition: self.operand(syntax, "condition"),
                then: self.operand(syntax, "consequence"),
                otherwise: Some(self.operand(syntax, "alternative")),
            },
            "assignment_expression" => return self.assignment(syntax),
            "augmented_assignment_expression" | "assignment_pattern" | "object_assignment_pattern" => {
                let operator = syntax.field("operator").and_then(|operator| operator.kind().strip_suffix('='));
                let target = self.operand(syntax, "left");
                let value = self.operand(syntax, "right");
                Node::Assign { target, op: operator.map(BinaryOp::spelled), value }
            }
            "update_expression" => {
                let op = if syntax.child("++").is_some() { BinaryOp::Add } else { BinaryOp::Subtract };
                let target = self.operand(syntax, "argument");
                Node::Assign { target, op: Some(op), value: self.add(Node::Literal(Literal::int(1)), syntax) }
            }
            "as_expression" | "type_assertion" => return self.cast(syntax, label),
            "meta_property" => {
                let (object, name) = syntax.text().split_once('.').unwrap_or_default();
                let object = self.add(Node::Name { name: sym(object.trim()), binding: None }, syntax);
                Node::Member { object, name: sym(name.trim()) }
            }
            "jsx_element" | "jsx_self_closing_element" => {
                let call = self.jsx(syntax);
                let call = self.add(call, syntax);
                return self.builder.mark(call, Some(Mark::Markup));
            }
            "sequence_expression" | "yield_expression" => Node::Other(self.expressions(syntax)),
            _ => return self.unparsed(syntax),
        };
        let node = self.add(node, syntax);
        self.builder.mark(node, operator_mark(syntax))
    }

    /// Lowers an array's items, with `undefined` for each hole.
    fn items(&mut self, array: Syntax<'t>) -> Nodes {
        let mut items = Vec::new();
        let mut filled = false;
        for token in array.tokens() {
            if token.is_named() {
                items.push(self.expression(token));
                filled = true;
            } else if token.kind() == "," && !std::mem::take(&mut filled) {
                items.push(self.add(Node::Literal(Literal::Undefined), token));
            }
        }
        items.into()
    }

    fn property(&mut self, property: Syntax<'t>) -> NodeId {
        let (key, value) = match (property.kind(), property.field("key").or_else(|| property.field("name"))) {
            ("shorthand_property_identifier" | "shorthand_property_identifier_pattern", _) => {
                (self.text(property.text(), property.span()), self.builder.name(property.sym(), property.span()))
            }
            ("object_assignment_pattern", _) => {
                let name = property.field("left").unwrap_or(property);
                (self.text(name.text(), name.span()), self.expression(property))
            }
            ("method_definition", Some(key)) => {
                let header = Function { kind: classes::accessor_kind(property), ..Function::default() };
                let (key, function) = (self.key(key), self.function(property, Label::of_key(key), header));
                (key, self.add(Node::Function(function), property))
            }
            (_, Some(key)) => match property.field("value") {
                Some(value) => (self.key(key), self.named_value(value, Some(Label::of_key(key)))),
                None => return self.unparsed(property),
            },
            _ => return self.expression(property),
        };
        self.add(Node::Entry { key, value }, property)
    }

    fn key(&mut self, key: Syntax<'t>) -> NodeId {
        match constant_key(key) {
            Some(name) if key.kind() != "number" => self.text(&name, key.span()),
            Some(_) => self.expression(key),
            None => self.required(first_part(key), key),
        }
    }

    fn assignment(&mut self, syntax: Syntax<'t>) -> NodeId {
        let (Some(left), Some(right)) = (syntax.field("left"), syntax.field("right")) else {
            return self.unparsed(syntax);
        };
        if let Some(value) = self.commonjs_export(left, right) {
            return value;
        }
        let target = self.expression(left);
        let value = self.named_value(right, left.field("property").map(Label::of));
        self.add(Node::Assign { target, op: None, value }, syntax)
    }

    fn cast(&mut self, syntax: Syntax<'t>, label: Option<Label>) -> NodeId {
        let first = first_part(syntax);
        let second = parts(syntax).nth(1);
        let (value, ty) =
            if syntax.kind() == "type_assertion" { (second, first.and_then(first_part)) } else { (first, second) };
        let Some(value) = value else { return self.unparsed(syntax) };
        let value = self.named_value(value, label);
        let Some(ty) = ty.filter(|ty| ty.text() != "const") else { return value };
        let ty = Box::new(self.type_ref(ty));
        self.add(Node::Cast { value, ty }, syntax)
    }
}

/// Applies the operator of an `await` or unary expression to `operand`.
pub fn prefixed(syntax: Syntax, operand: NodeId) -> Node {
    let op = match syntax.tokens().next().map_or("", Syntax::kind) {
        "await" => return Node::Await(operand),
        "!" => UnaryOp::Not,
        "-" => UnaryOp::Negate,
        "+" => UnaryOp::Plus,
        "~" => UnaryOp::Complement,
        "typeof" => UnaryOp::TypeOf,
        _ => return Node::Other([operand].into()),
    };
    Node::Unary { op, operand }
}

/// Applies the operator of a binary expression to two operands.
pub fn infixed(syntax: Syntax, left: NodeId, right: NodeId) -> Node {
    match syntax.field("operator").map_or("", Syntax::kind) {
        "instanceof" => Node::Is { value: left, class: right },
        operator => Node::Binary { op: BinaryOp::spelled(operator), left, right },
    }
}
