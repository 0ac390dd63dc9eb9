//! Lowers expressions that have no operators.

use lacuna_ir::text::Span;
use lacuna_ir::{BinaryOp, Binding, Modifiers, Node, NodeId, Nodes, Shape, Sym, VarId, sym};
use lacuna_language::syntax::Syntax;

use super::literals::{literal, text};
use super::operators::pieces_of;
use super::statements::LastValueUse;
use super::{Lowerer, identifier, parts};

impl<'t> Lowerer<'t> {
    pub(super) fn expression(&mut self, syntax: Syntax<'t>) -> NodeId {
        if syntax.kind().ends_with("_expression") { self.operation(&pieces_of(syntax)) } else { self.atom(syntax) }
    }

    pub(super) fn required(&mut self, expression: Option<Syntax<'t>>, holder: Syntax) -> NodeId {
        match expression {
            Some(expression) => self.expression(expression),
            None => self.missing(holder.span()),
        }
    }

    pub(super) fn atom(&mut self, syntax: Syntax<'t>) -> NodeId {
        let node = match syntax.kind() {
            "simple_identifier" | "interpolated_identifier" => return self.name(syntax),
            "parenthesized_expression" | "interpolated_expression" => {
                return self.required(parts(syntax).next(), syntax);
            }
            "callable_reference" => return self.reference(syntax),
            "lambda_literal" => return self.lambda(syntax, Sym::default(), None),
            "object_literal" => return self.object_literal(syntax, syntax.child("class_body"), syntax.span()),
            "anonymous_function" => Node::Function(self.function(syntax, Modifiers::empty())),
            "string_literal" => self.string(syntax),
            "this_expression" => self.this(syntax),
            "super_expression" => Node::Super,
            "if_expression" => self.conditional(syntax, Self::branch_value),
            "when_expression" => self.when(syntax, LastValueUse::Yields),
            "try_expression" => self.attempt(syntax, LastValueUse::Dropped),
            "jump_expression" => {
                let jump = self.jump(syntax);
                return self.add_jump(jump, syntax);
            }
            "assignment" => self.assignment(syntax),
            "spread_expression" => Node::Spread(self.required(parts(syntax).next(), syntax)),
            "collection_literal" => Node::Composite { shape: Shape::List, ty: None, items: self.expressions(syntax) },
            kind => match literal(kind, syntax.text()) {
                Some(literal) => Node::Literal(literal),
                None => Node::Other(self.expressions(syntax)),
            },
        };
        self.add(node, syntax)
    }

    fn expressions(&mut self, holder: Syntax<'t>) -> Nodes {
        parts(holder).map(|item| self.expression(item)).collect()
    }

    pub(super) fn name(&mut self, syntax: Syntax) -> NodeId {
        let name = identifier(syntax);
        let node = match (self.builder.lookup(name), self.backing_field) {
            _ if name.is_empty() => return self.missing(syntax.span()),
            _ if syntax.text() == "this" => Node::This,
            (None, Some(field)) if name == "field" => Node::Name { name: field, binding: None },
            (binding, _) => Node::Name { name, binding },
        };
        self.add(node, syntax)
    }

    pub(super) fn variable(&mut self, var: VarId, span: Span) -> NodeId {
        let name = self.builder.var(var).name;
        self.builder.add(Node::Name { name, binding: Some(Binding::Var(var)) }, span)
    }

    /// Lowers `this`. `this@label` is the receiver of a function or a lambda, or the instance of an outer class.
    fn this(&mut self, syntax: Syntax<'t>) -> Node {
        let Some(label) = syntax.child("type_identifier") else { return Node::This };
        match self.frames.iter().rev().find(|frame| frame.1 == identifier(label)).copied() {
            Some((function, _)) => match self.builder.function(function).receiver {
                Some(receiver) => Node::Name { name: sym("this"), binding: Some(Binding::Var(receiver)) },
                None => Node::Other(Box::default()),
            },
            None => Node::Member { object: self.name(label), name: sym("this") },
        }
    }

    fn string(&mut self, string: Syntax<'t>) -> Node {
        let is_raw = string.text().trim_start_matches('$').starts_with("\"\"\"");
        let mut items = Vec::new();
        let mut content = String::new();
        let mut start = string.span().start;
        for part in string.children() {
            match part.kind() {
                "string_content" => content.push_str(part.text()),
                "interpolated_identifier" | "interpolated_expression" => {
                    let before = Node::Literal(text(&std::mem::take(&mut content), is_raw));
                    items.push(self.builder.add(before, Span { start, end: part.span().start }));
                    items.push(self.atom(part));
                    start = part.span().end;
                }
                _ => {}
            }
        }
        // The grammar takes text that ends in an escaped dollar sign for a part of the closing quote.
        if !is_raw && let Some(open) = string.text().strip_suffix('"').filter(|open| open.ends_with("\\$")) {
            let tail = &open[(start - string.span().start) as usize..];
            let is_braced = string
                .children()
                .filter(|part| part.kind().starts_with("interpolated"))
                .last()
                .is_none_or(|part| part.kind() == "interpolated_expression");
            content = if is_braced { tail.split_once(['"', '}']).map_or("", |it| it.1) } else { tail }.into();
        }
        let last = Node::Literal(text(&content, is_raw));
        if items.is_empty() {
            return last;
        }
        items.push(self.builder.add(last, Span { start, ..string.span() }));
        Node::Template(items.into())
    }

    fn assignment(&mut self, syntax: Syntax<'t>) -> Node {
        let sign = syntax.tokens().find(|token| !token.is_named()).map_or("", Syntax::kind);
        let op = sign.strip_suffix('=').filter(|op| !op.is_empty()).map(BinaryOp::spelled);
        let target = self.required(parts(syntax).next(), syntax);
        Node::Assign { target, op, value: self.required(parts(syntax).nth(1), syntax) }
    }
}
