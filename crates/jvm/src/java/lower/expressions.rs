//! Lowers expressions.

use lacuna_ir::text::Span;
use lacuna_ir::{BinaryOp, Binding, DeclSpan, Literal, Mark, Node, NodeId, Nodes, Shape, TypeRef, UnaryOp};
use lacuna_language::syntax::Syntax;

use super::Lowerer;
use super::literals::literal;
use super::types::{field_type, first_type, is_type, single_or_combined, type_ref, with_dimensions};

impl<'t> Lowerer<'t> {
    pub(super) fn expression(&mut self, syntax: Syntax<'t>) -> NodeId {
        let node = match syntax.kind() {
            "identifier" | "type_identifier" => return self.name(syntax),
            "parenthesized_expression" => return self.inner_expression(syntax),
            "instanceof_expression" => return self.instance_test(syntax),
            "annotation" | "marker_annotation" => return self.annotation(syntax),
            "array_initializer" | "element_value_array_initializer" => return self.array(syntax, None, syntax.span()),
            "array_creation_expression" => return self.array_creation(syntax),
            "ERROR" => return self.unparsed(syntax),
            "this" => Node::This,
            "super" => Node::Super,
            "field_access" => self.member(syntax, syntax.field("field")),
            "scoped_identifier" | "scoped_type_identifier" => self.member(syntax, syntax.children().last()),
            "method_invocation" => self.call(syntax),
            "explicit_constructor_invocation" => self.constructor_call(syntax),
            "object_creation_expression" => self.object_creation(syntax),
            "method_reference" => {
                let name = syntax.tokens().last().map(Syntax::sym).unwrap_or_default();
                Node::MethodReference { object: self.inner_expression(syntax), name }
            }
            "array_access" => Node::Index {
                object: self.field_expression(syntax, "array"),
                index: self.field_expression(syntax, "index"),
            },
            "binary_expression" => self.binary(syntax),
            "unary_expression" => self.unary(syntax),
            "assignment_expression" => self.assignment(syntax),
            "update_expression" => return self.update(syntax),
            "ternary_expression" => self.conditional(syntax, Self::field_expression),
            "cast_expression" => {
                let ty = single_or_combined(TypeRef::Intersection, syntax.fields("type").map(type_ref).collect());
                Node::Cast { value: self.field_expression(syntax, "value"), ty: Box::new(ty) }
            }
            "lambda_expression" => Node::Function(self.lambda(syntax)),
            "switch_expression" => self.switch(syntax, true),
            "class_literal" => Node::Type(Box::new(first_type(syntax))),
            "element_value_pair" => self.annotation_entry(syntax),
            kind if is_type(kind) => Node::Type(Box::new(type_ref(syntax))),
            kind => match literal(kind, syntax.text()) {
                Some(literal) => Node::Literal(literal),
                None => Node::Other(self.expressions(syntax)),
            },
        };
        self.add(node, syntax)
    }

    fn expressions(&mut self, list: Syntax<'t>) -> Nodes {
        list.children().map(|item| self.expression(item)).collect()
    }

    pub(super) fn arguments(&mut self, holder: Syntax<'t>) -> Nodes {
        holder.field("arguments").map(|list| self.expressions(list)).unwrap_or_default()
    }

    pub(super) fn field_expression(&mut self, holder: Syntax<'t>, field: &str) -> NodeId {
        self.required(holder.field(field), holder)
    }

    /// Lowers the first child of `holder` that is not an `ERROR` node.
    pub(super) fn inner_expression(&mut self, holder: Syntax<'t>) -> NodeId {
        self.required(holder.children().find(|child| child.kind() != "ERROR"), holder)
    }

    fn required(&mut self, expression: Option<Syntax<'t>>, holder: Syntax) -> NodeId {
        match expression {
            Some(expression) => self.expression(expression),
            None => self.missing(holder),
        }
    }

    /// Lowers a variable's initial value, where `{…}` is an array of the variable's type.
    pub(super) fn initial_value(&mut self, value: Syntax<'t>, ty: Option<&TypeRef>) -> NodeId {
        match value.kind() {
            "array_initializer" => self.array(value, ty, value.span()),
            _ => self.expression(value),
        }
    }

    pub(super) fn type_node(&mut self, ty: TypeRef, span: Span) -> NodeId {
        self.builder.add(Node::Type(Box::new(ty)), span)
    }

    fn name(&mut self, identifier: Syntax) -> NodeId {
        let name = identifier.sym();
        if name.is_empty() {
            return self.missing(identifier);
        }
        let is_hidden = |var| self.local_classes.iter().any(|(first, fields)| var < *first && fields.contains(&name));
        let binding = self.builder.lookup(name).filter(|&found| !matches!(found, Binding::Var(var) if is_hidden(var)));
        self.add(Node::Name { name, binding }, identifier)
    }

    fn member(&mut self, access: Syntax<'t>, name: Option<Syntax>) -> Node {
        match name.map(Syntax::sym).unwrap_or_default() {
            name if name == "super" => Node::Super,
            name => Node::Member { object: self.receiver(access), name },
        }
    }

    /// Lowers the part of a member access before the last dot.
    fn receiver(&mut self, access: Syntax<'t>) -> NodeId {
        match access.child("super") {
            Some(keyword) => self.builder.add(Node::Super, Span { start: access.span().start, ..keyword.span() }),
            None => self.inner_expression(access),
        }
    }

    fn call(&mut self, call: Syntax<'t>) -> Node {
        let name = call.field("name").unwrap_or(call);
        let callee = match name.text() {
            // The mask makes the grammar parse some `this(…)` and `super(…)` calls as method calls, so they arrive
            // here.
            "this" => Node::This,
            "super" => return self.constructor_call(call),
            _ if call.field("object").is_some() => Node::Member { object: self.receiver(call), name: name.sym() },
            _ => Node::Name { name: name.sym(), binding: None },
        };
        let callee = self.builder.add(callee, Span { start: call.span().start, ..name.span() });
        Node::Call { callee, args: self.arguments(call) }
    }

    fn constructor_call(&mut self, call: Syntax<'t>) -> Node {
        let outer = call.field("object").map(|outer| self.expression(outer));
        let keyword = call.field("constructor").or(call.field("name")).unwrap_or(call);
        let callee = self.add(if keyword.text() == "this" { Node::This } else { Node::Super }, keyword);
        let node = Node::Call { callee, args: self.arguments(call) };
        self.after_outer_instance(outer, node, call)
    }

    fn after_outer_instance(&mut self, outer: Option<NodeId>, node: Node, syntax: Syntax) -> Node {
        match outer {
            Some(outer) => Node::Other(Box::new([outer, self.add(node, syntax)])),
            None => node,
        }
    }

    fn object_creation(&mut self, creation: Syntax<'t>) -> Node {
        let mut outer = creation.tokens().next().filter(|first| first.is_named()).map(|outer| self.expression(outer));
        let written = creation.field("type").unwrap_or(creation);
        let ty = type_ref(written);
        let args = self.arguments(creation);
        let class = if let Some(body) = creation.child("class_body") {
            self.anonymous_class(ty, body, DeclSpan { name: written.span(), whole: creation.span() })
        } else if let Some(object) = outer.take() {
            // In `outer.new Inner()` the class is a member of the outer instance's type.
            let span = self.builder.span(object).cover(written.span());
            self.builder.add(Node::Member { object, name: ty.last_name().unwrap_or_default() }, span)
        } else {
            self.type_node(ty, written.span())
        };
        self.after_outer_instance(outer, Node::New { class, args }, creation)
    }

    fn array_creation(&mut self, creation: Syntax<'t>) -> NodeId {
        let ty = with_dimensions(field_type(creation, "type"), creation);
        if let Some(items) = creation.field("value") {
            return self.array(items, Some(&ty), creation.span());
        }
        let class = self.type_node(ty, creation.field("type").unwrap_or(creation).span());
        let lengths = creation.children().filter(|child| child.kind() == "dimensions_expr");
        let args = lengths.map(|length| self.required(length.children().last(), length)).collect();
        self.add(Node::New { class, args }, creation)
    }

    fn array(&mut self, items: Syntax<'t>, ty: Option<&TypeRef>, span: Span) -> NodeId {
        let element = match ty {
            Some(TypeRef::List(element)) => Some(&**element),
            _ => None,
        };
        let ty = ty.map(|ty| self.type_node(ty.clone(), Span { end: items.span().start, ..span }));
        let items = items.children().map(|item| self.initial_value(item, element)).collect();
        self.builder.add(Node::Composite { shape: Shape::List, ty, items }, span)
    }

    fn binary(&mut self, syntax: Syntax<'t>) -> Node {
        let op = BinaryOp::spelled(operator(syntax));
        let left = self.field_expression(syntax, "left");
        let right = match op {
            BinaryOp::And | BinaryOp::Or => {
                self.assuming(left, op == BinaryOp::And, |this| this.field_expression(syntax, "right"))
            }
            _ => self.field_expression(syntax, "right"),
        };
        Node::Binary { op, left, right }
    }

    fn unary(&mut self, syntax: Syntax<'t>) -> Node {
        let op = match operator(syntax) {
            "!" => UnaryOp::Not,
            "-" => UnaryOp::Negate,
            "~" => UnaryOp::Complement,
            _ => UnaryOp::Plus,
        };
        Node::Unary { op, operand: self.field_expression(syntax, "operand") }
    }

    fn assignment(&mut self, syntax: Syntax<'t>) -> Node {
        let op = operator(syntax).strip_suffix('=').filter(|op| !op.is_empty()).map(BinaryOp::spelled);
        let target = self.field_expression(syntax, "left");
        Node::Assign { target, op, value: self.field_expression(syntax, "right") }
    }

    fn update(&mut self, syntax: Syntax<'t>) -> NodeId {
        let op = if syntax.child("++").is_some() { BinaryOp::Add } else { BinaryOp::Subtract };
        let target = self.inner_expression(syntax);
        let sign = syntax.tokens().find(|token| !token.is_named()).unwrap_or(syntax);
        let value = self.add(Node::Literal(Literal::int(1)), sign);
        let node = self.add(Node::Assign { target, op: Some(op), value }, syntax);
        let is_postfix = sign.span().end == syntax.span().end;
        self.builder.mark(node, is_postfix.then_some(Mark::Postfix))
    }

    /// Lowers an `if` or a `?:`. `branch` lowers each of its branches.
    pub(super) fn conditional(
        &mut self,
        syntax: Syntax<'t>,
        branch: fn(&mut Self, Syntax<'t>, &str) -> NodeId,
    ) -> Node {
        let condition = self.field_expression(syntax, "condition");
        let then = self.assuming(condition, true, |this| branch(this, syntax, "consequence"));
        let otherwise = syntax
            .field("alternative")
            .map(|_| self.assuming(condition, false, |this| branch(this, syntax, "alternative")));
        Node::If { condition, then, otherwise }
    }
}

fn operator(expression: Syntax) -> &'static str {
    expression.field("operator").map_or("", Syntax::kind)
}
