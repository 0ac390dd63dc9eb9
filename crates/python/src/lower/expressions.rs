//! Lowers names, operators and subscripts, and hands other expressions to their modules.

use itertools::Itertools;

use super::literals::literal;
use super::{
    BinaryOp, Literal, Lowerer, Mark, Modifiers, Node, NodeId, Parent, Sym, Syntax, UnaryOp, dotted, first_part, parts,
    sym,
};

impl<'t> Lowerer<'t> {
    pub(super) fn expression(&mut self, syntax: Syntax<'t>) -> NodeId {
        let node = match syntax.kind() {
            "identifier" => return self.identifier(syntax.sym(), syntax),
            "attribute" => return self.attribute(syntax),
            "call" => return self.call(syntax, None),
            "string" | "concatenated_string" => return self.strings(syntax),
            "none" | "true" | "false" | "integer" | "float" | "unary_operator" if let Some(value) = literal(syntax) => {
                Node::Literal(value)
            }
            "parenthesized_expression" | "parenthesized_list_splat" | "type" | "as_pattern_target" => {
                return self.required(first_part(syntax), syntax);
            }
            "list" | "list_pattern" => return self.list(syntax),
            "tuple" | "expression_list" | "pattern_list" | "tuple_pattern" => return self.tuple(syntax),
            "dictionary" => return self.dictionary(parts(syntax), syntax),
            "set" => {
                let items = self.list(syntax);
                return self.call_built_in("set", [items], syntax);
            }
            "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
                return self.comprehension(syntax);
            }
            "subscript" => return self.subscript(syntax),
            "comparison_operator" => return self.comparisons(syntax),
            "assignment" | "named_expression" => return self.assignment_expression(syntax),
            "yield" => return self.yield_expression(syntax),
            "ERROR" => return self.unparsed(syntax),
            "lambda" => Node::Function(self.lambda(syntax)),
            "pair" => Node::Entry { key: self.operand(syntax, "key"), value: self.operand(syntax, "value") },
            "keyword_argument" => {
                let name = syntax.field("name").unwrap_or(syntax);
                Node::Entry { key: self.text(name.text(), name), value: self.operand(syntax, "value") }
            }
            "list_splat" | "dictionary_splat" | "list_splat_pattern" => {
                Node::Spread(self.required(first_part(syntax), syntax))
            }
            "await" => Node::Await(self.required(first_part(syntax), syntax)),
            "not_operator" => Node::Unary { op: UnaryOp::Not, operand: self.operand(syntax, "argument") },
            "unary_operator" => {
                let op = match syntax.field("operator").map(Syntax::kind) {
                    Some("-") => UnaryOp::Negate,
                    Some("+") => UnaryOp::Plus,
                    _ => UnaryOp::Complement,
                };
                Node::Unary { op, operand: self.operand(syntax, "argument") }
            }
            "binary_operator" | "boolean_operator" => {
                let op = operator(syntax.field("operator").map_or("", Syntax::kind));
                Node::Binary { op, left: self.operand(syntax, "left"), right: self.operand(syntax, "right") }
            }
            "augmented_assignment" => {
                let op = operator(syntax.field("operator").map_or("", Syntax::kind).trim_end_matches('='));
                Node::Assign {
                    target: self.operand(syntax, "left"),
                    op: Some(op),
                    value: self.operand(syntax, "right"),
                }
            }
            "conditional_expression" if let Some((then, condition, otherwise)) = parts(syntax).collect_tuple() => {
                let (condition, then) = (self.expression(condition), self.expression(then));
                Node::If { condition, then, otherwise: Some(self.expression(otherwise)) }
            }
            _ => Node::Other(parts(syntax).map(|part| self.expression(part)).collect()),
        };
        self.add(node, syntax)
    }

    pub(super) fn operand(&mut self, syntax: Syntax<'t>, field: &str) -> NodeId {
        self.required(syntax.field(field), syntax)
    }

    /// Lowers a part of `whole` that only a syntax error can have left out.
    pub(super) fn required(&mut self, part: Option<Syntax<'t>>, whole: Syntax<'t>) -> NodeId {
        match part {
            Some(part) => self.expression(part),
            None => self.add(Node::Unparsed([].into()), whole),
        }
    }

    pub(super) fn identifier(&mut self, name: Sym, syntax: Syntax<'t>) -> NodeId {
        if self.is_receiver(name) {
            return self.add(Node::This, syntax);
        }
        // No node stands for the receiver of a method around the innermost class.
        let declarer =
            self.scopes.iter().rev().find(|scope| scope.receiver == Some(name) || scope.names.contains_key(&name));
        if declarer.is_some_and(|scope| !scope.names.contains_key(&name)) {
            return self.add(Node::Other([].into()), syntax);
        }
        // The body of a class sees its earlier members, and its methods do not.
        if self.scope().owner.as_type().is_some() && self.scope().names.contains_key(&name) {
            let object = self.add(Node::This, syntax);
            return self.add(Node::Member { object, name }, syntax);
        }
        self.builder.name(name, syntax.span())
    }

    /// Whether a name is the first parameter of the innermost method, and nothing in between hides it.
    pub(super) fn is_receiver(&self, name: Sym) -> bool {
        let mut functions = self.scopes.iter().rev().take_while(|scope| scope.owner.as_type().is_none());
        let declarer = functions.find(|scope| scope.receiver == Some(name) || scope.names.contains_key(&name));
        declarer.is_some_and(|scope| !scope.names.contains_key(&name))
    }

    fn attribute(&mut self, syntax: Syntax<'t>) -> NodeId {
        let Some((object, name)) = syntax.field("object").zip(syntax.field("attribute")) else {
            return self.unparsed(syntax);
        };
        if let Some(module) = self.imported_module(syntax) {
            return self.add(Node::Name { name: module, binding: None }, syntax);
        }
        let object = self.expression(object);
        self.add(Node::Member { object, name: name.sym() }, syntax)
    }

    /// The dotted name, if it is that of an `import a.b`.
    pub(super) fn imported_module(&self, syntax: Syntax<'t>) -> Option<Sym> {
        let root = std::iter::successors(Some(syntax), |inner| inner.field("object")).last()?;
        if root.kind() != "identifier" || !self.imported.contains(&root.sym()) {
            return None;
        }
        let is_hidden = self.scopes.iter().any(|scope| scope.names.contains_key(&root.sym()));
        Some(sym(&dotted(syntax)?.iter().join("."))).filter(|name| !is_hidden && self.imported.contains(name))
    }

    fn subscript(&mut self, syntax: Syntax<'t>) -> NodeId {
        let object = self.operand(syntax, "value");
        let index = match syntax.fields("subscript").exactly_one() {
            Ok(slice) if slice.kind() == "slice" && slice.tokens().filter(|it| it.kind() == ":").count() == 1 => {
                let bounds = parts(slice).map(|bound| self.expression(bound)).collect_vec();
                let call = self.call_method(object, "[:]", bounds, syntax);
                let has_only_end = slice.text().starts_with(':') && first_part(slice).is_some();
                return self.builder.mark(call, has_only_end.then_some(Mark::SliceFromStart));
            }
            Ok(only) => self.expression(only),
            Err(all) => {
                let items = all.map(|item| self.expression(item)).collect();
                self.add(Node::Other(items), syntax)
            }
        };
        self.add(Node::Index { object, index }, syntax)
    }

    /// Lowers `a < b < c` as `a < b and b < c`.
    fn comparisons(&mut self, syntax: Syntax<'t>) -> NodeId {
        let operators = syntax.fields("operators").map(Syntax::kind);
        let pairs = parts(syntax).tuple_windows().zip(operators).collect_vec();
        let all = pairs.into_iter().map(|((left, right), op)| self.comparison(left, op, right, syntax)).collect_vec();
        let joined =
            all.into_iter().reduce(|left, right| self.add(Node::Binary { op: BinaryOp::And, left, right }, syntax));
        joined.unwrap_or_else(|| self.unparsed(syntax))
    }

    fn comparison(&mut self, first: Syntax<'t>, op: &str, second: Syntax<'t>, whole: Syntax<'t>) -> NodeId {
        let (left, right) = (self.expression(first), self.expression(second));
        if let "in" | "not in" = op {
            let operand = self.call_method(right, "__contains__", [left], whole);
            return if op == "in" { operand } else { self.add(Node::Unary { op: UnaryOp::Not, operand }, whole) };
        }
        let node = self.builder.add(Node::Binary { op: operator(op), left, right }, first.span().cover(second.span()));
        // Nothing but `None` equals `None`, so that comparison is an ordinary one.
        let is_identity = op.starts_with("is") && *self.builder.node(right) != Node::Literal(Literal::Null);
        self.builder.mark(node, is_identity.then_some(Mark::StrictEquality))
    }

    fn yield_expression(&mut self, syntax: Syntax<'t>) -> NodeId {
        if let Parent::Function(function) = self.scope().owner {
            self.builder.function(function).modifiers |= Modifiers::GENERATOR;
        }
        let mut value = first_part(syntax).map(|value| self.expression(value));
        if syntax.child("from").is_some() {
            value = value.map(|values| self.add(Node::Spread(values), syntax));
        }
        let node = self.add(Node::Other(value.into_iter().collect()), syntax);
        self.builder.mark(node, Mark::Yield)
    }
}

fn operator(text: &str) -> BinaryOp {
    match text {
        "and" => BinaryOp::And,
        "or" => BinaryOp::Or,
        "is" => BinaryOp::Equal,
        "is not" => BinaryOp::NotEqual,
        "//" => BinaryOp::FloorDivide,
        _ => BinaryOp::spelled(text),
    }
}
