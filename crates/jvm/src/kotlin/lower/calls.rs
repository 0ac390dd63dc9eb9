//! Lowers calls, member accesses and callable references.

use lacuna_ir::text::Span;
use lacuna_ir::{Literal, Mark, Node, NodeId, Sym, TypeRef, sym};
use lacuna_language::syntax::Syntax;

use super::operators::{Piece, Role, span_of};
use super::types::type_args;
use super::{Lowerer, identifier, parts};

/// The identifier in which a name or a chain of members ends.
fn last_name<'t>(pieces: &[Piece<'t>]) -> Option<Syntax<'t>> {
    let last = pieces.last()?.syntax;
    match last.kind() {
        "simple_identifier" => Some(last),
        "navigation_suffix" if last.child("::").is_none() => last.child("simple_identifier"),
        _ => None,
    }
}

impl<'t> Lowerer<'t> {
    /// Lowers a call. A capitalised name without a trailing lambda becomes a `New`, although it may resolve to a
    /// function.
    pub(super) fn call(&mut self, callee: &[Piece<'t>], suffix: Syntax<'t>, span: Span) -> NodeId {
        let lambda = suffix.child("annotated_lambda");
        let (callee, suffix) = match callee {
            [object] if object.syntax.kind() == "object_literal" && lambda.is_some() => {
                // After `by`, the grammar takes an object's body for a lambda.
                return self.object_literal(object.syntax, lambda.and_then(|it| it.child("lambda_literal")), span);
            }
            [inner @ .., Piece { role: Role::Suffix, syntax }]
                if syntax.kind() == "call_suffix"
                    && syntax.child("annotated_lambda").is_none()
                    && suffix.child("value_arguments").is_none() =>
            {
                (inner, *syntax)
            }
            _ => (callee, suffix),
        };
        let mut name = last_name(callee).map(identifier).unwrap_or_default();
        let mut target = match callee {
            [only] if only.syntax.kind() == "string_literal" => {
                name = sym("invoke");
                let object = self.atom(only.syntax);
                self.add(Node::Member { object, name }, only.syntax)
            }
            // In Kotest, `it("…")` is a function that declares a test, and not the lambda's parameter.
            [only] if name == "it" && suffix.text().trim_start_matches(['(', ' ', '\r', '\n']).starts_with('"') => {
                self.add(Node::Name { name, binding: None }, only.syntax)
            }
            _ => self.operation(callee),
        };
        let is_free = matches!(self.builder.node(target), Node::Name { binding: None, .. });
        if let Some(written) = suffix.child("type_arguments") {
            let node = Node::Instantiate { generic: target, args: type_args(suffix) };
            target = self.builder.add(node, span_of(callee).cover(written.span()));
        }
        let mut args = self.arguments(suffix);
        if let Some(literal) = lambda.and_then(|lambda| lambda.child("lambda_literal")) {
            let label = lambda.and_then(|lambda| lambda.child("label"));
            args.push(self.lambda(literal, name, label.map(|label| sym(label.text().trim_end_matches('@')))));
        }
        let throws = is_free && name == "error" && args.len() == 1 && !self.has_own_error;
        let node = match lambda.is_none() && name.starts_with(char::is_uppercase) && name != "TODO" {
            true => Node::New { class: target, args: args.into() },
            false => Node::Call { callee: target, args: args.into() },
        };
        let call = self.builder.add(node, span);
        if throws { self.builder.add(Node::Throw(call), span) } else { call }
    }

    pub(super) fn infix_call(&mut self, left: &[Piece<'t>], name: Sym, sign: Syntax, right: &[Piece<'t>]) -> NodeId {
        let object = self.operation(left);
        let callee = self.builder.add(Node::Member { object, name }, span_of(left).cover(sign.span()));
        let argument = match right {
            [only] if only.syntax.kind() == "lambda_literal" => self.lambda(only.syntax, name, None),
            _ => self.operation(right),
        };
        self.builder.add(Node::Call { callee, args: Box::new([argument]) }, span_of(left).cover(span_of(right)))
    }

    pub(super) fn arguments(&mut self, holder: Syntax<'t>) -> Vec<NodeId> {
        holder.child("value_arguments").into_iter().flat_map(parts).map(|argument| self.argument(argument)).collect()
    }

    fn argument(&mut self, argument: Syntax<'t>) -> NodeId {
        let name = argument.child("=").and(argument.child("simple_identifier"));
        let key = name.map(|name| self.add(Node::Literal(Literal::Text(identifier(name).as_str().into())), name));
        let mut value = self.required(parts(argument).last(), argument);
        if argument.child("*").is_some() {
            value = self.add(Node::Spread(value), argument);
        }
        key.map_or(value, |key| self.add(Node::Entry { key, value }, argument))
    }

    pub(super) fn navigation(&mut self, object: &[Piece<'t>], suffix: Syntax<'t>, span: Span) -> NodeId {
        let Some(name) = suffix.child("simple_identifier").map(identifier) else {
            let path: Option<Vec<_>> = (1..=object.len()).map(|end| last_name(&object[..end])).collect();
            return match path.filter(|path| suffix.child("class").is_some() && names_class(path)) {
                Some(path) => self.class_literal(&path, span),
                None if suffix.child("class").is_some() => {
                    let object = self.operation(object);
                    self.builder.add(Node::Member { object, name: sym("javaClass") }, span)
                }
                None => {
                    let mut operands = vec![self.operation(object)];
                    operands.extend(suffix.child("parenthesized_expression").map(|inner| self.atom(inner)));
                    self.builder.add(Node::Other(operands.into()), span)
                }
            };
        };
        let written_object = span_of(object);
        let object = self.operation(object);
        // `(a)?.b` and `a!!?.b` are read as plain accesses.
        let is_optional = suffix.text().trim_start().starts_with("?.") && self.builder.span(object) == written_object;
        let node = match self.builder.node(object) {
            Node::Type(_) if name == "java" => return object,
            _ if suffix.child("::").is_some() => Node::MethodReference { object, name },
            _ => Node::Member { object, name },
        };
        let node = self.builder.add(node, span);
        self.builder.mark(node, is_optional.then_some(Mark::OptionalAccess))
    }

    /// Lowers `::f`, `a::f` or `A::class`. A reference without an object gets `This` as its object.
    pub(super) fn reference(&mut self, syntax: Syntax<'t>) -> NodeId {
        let written = syntax.child("type_identifier");
        let name = syntax.child("simple_identifier");
        if name.is_none() && names_class(written.as_slice()) {
            return self.class_literal(written.as_slice(), syntax.span());
        }
        let object = match written {
            Some(object) => self.name(object),
            None => self.add(Node::This, syntax),
        };
        let node = match name {
            Some(name) => Node::MethodReference { object, name: identifier(name) },
            None => Node::Member { object, name: sym("javaClass") },
        };
        self.add(node, syntax)
    }

    fn class_literal(&mut self, path: &[Syntax], span: Span) -> NodeId {
        let ty = TypeRef::Named { path: path.iter().copied().map(identifier).collect(), args: Box::default() };
        self.builder.add(Node::Type(Box::new(ty)), span)
    }
}

fn names_class(path: &[Syntax]) -> bool {
    path.last().is_some_and(|name| name.text().starts_with(char::is_uppercase))
}
