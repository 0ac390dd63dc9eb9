//! Lowers the forms that can be either a type or a value: `a.b`, `*a`, `a[b]` and `a(b)`. The grammar guesses without
//! knowing scopes, so its guess is ignored and the choice is made again from what the names are bound to.

use lacuna_ir::text::Span;
use lacuna_ir::{Binding, Node, NodeId, UnaryOp, sym};
use lacuna_language::syntax::Syntax;

use super::{Lowerer, listed, parsed_children, without_parentheses};

pub enum Form<'t> {
    Name,
    Selector(Syntax<'t>, Syntax<'t>),
    Star(Syntax<'t>),
    Subscript(Syntax<'t>, Vec<Syntax<'t>>),
}

impl<'t> Form<'t> {
    pub fn of(syntax: Syntax<'t>) -> Option<Self> {
        let field = |name| syntax.field(name);
        Some(match syntax.kind() {
            "identifier" | "type_identifier" | "package_identifier" | "nil" | "true" | "false" | "iota" => Form::Name,
            "selector_expression" => Form::Selector(field("operand")?, field("field")?),
            "qualified_type" => Form::Selector(field("package")?, field("name")?),
            "pointer_type" => Form::Star(parsed_children(syntax).next()?),
            "unary_expression" if field("operator")?.kind() == "*" => Form::Star(field("operand")?),
            "index_expression" => Form::Subscript(field("operand")?, vec![field("index")?]),
            "generic_type" => Form::Subscript(field("type")?, listed(syntax, "type_arguments")),
            "type_instantiation_expression" => {
                Form::Subscript(field("type")?, parsed_children(syntax).skip(1).collect())
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Type,
    Value,
    Unknown,
}

impl<'t> Lowerer<'t> {
    pub(super) fn form_as_value(&mut self, form: Form<'t>, syntax: Syntax<'t>) -> NodeId {
        let node = match form {
            Form::Name => return self.name(syntax),
            Form::Selector(object, name) => Node::Member { object: self.expression(object), name: name.sym() },
            Form::Star(operand) => Node::Unary { op: UnaryOp::Dereference, operand: self.expression(operand) },
            Form::Subscript(object, args) => return self.subscript(object, args, syntax.span()),
        };
        self.add(node, syntax)
    }

    fn subscript(&mut self, object: Syntax<'t>, args: Vec<Syntax<'t>>, span: Span) -> NodeId {
        let lowered = self.expression(object);
        let is_generic = matches!(
            self.builder.node(lowered),
            Node::Name { binding: Some(Binding::Function(_) | Binding::Type(_)), .. }
        );
        let node = match args[..] {
            [index] if !is_generic && self.reading(index) != Reading::Type => {
                Node::Index { object: lowered, index: self.expression(index) }
            }
            _ => Node::Instantiate { generic: lowered, args: self.types(args) },
        };
        self.builder.add(node, span)
    }

    pub(super) fn call(&mut self, syntax: Syntax<'t>) -> NodeId {
        let Some(function) = syntax.field("function") else { return self.missing(syntax) };
        let args = listed(syntax, "arguments");
        let Some(brackets) = syntax.field("type_arguments") else { return self.apply(function, &args, syntax.span()) };
        let callee =
            self.subscript(function, parsed_children(brackets).collect(), function.span().cover(brackets.span()));
        let args = self.expressions(&args).into();
        self.add(Node::Call { callee, args }, syntax)
    }

    pub(super) fn conversion(&mut self, syntax: Syntax<'t>) -> NodeId {
        let Some((ty, operand)) = syntax.field("type").zip(syntax.field("operand")) else {
            return self.missing(syntax);
        };
        self.apply(ty, &[operand], syntax.span())
    }

    /// Lowers `function(args)`, which is a call, a conversion or a panic.
    fn apply(&mut self, function: Syntax<'t>, args: &[Syntax<'t>], span: Span) -> NodeId {
        // Without parentheses, the star of `*f(x)` applies to the result.
        if let ("pointer_type", Some(inner)) = (function.kind(), parsed_children(function).next()) {
            let operand = self.apply(inner, args, Span { start: inner.span().start, ..span });
            return self.builder.add(Node::Unary { op: UnaryOp::Dereference, operand }, span);
        }
        let node = match (function.text(), args) {
            ("panic", &[value]) if self.is_unbound("panic") => Node::Throw(self.expression(value)),
            (name @ ("new" | "make"), &[first, ref rest @ ..])
                if self.is_unbound(name) && self.reading(first) != Reading::Value =>
            {
                let callee = self.expression(function);
                let ty = self.type_node(first);
                Node::Call { callee, args: std::iter::once(ty).chain(self.expressions(rest)).collect() }
            }
            (_, &[value]) if self.is_unnamed_type(function) => {
                Node::Cast { ty: Box::new(self.ty(function)), value: self.expression(value) }
            }
            _ => Node::Call { callee: self.expression(function), args: self.expressions(args).into() },
        };
        self.builder.add(node, span)
    }

    /// Whether the syntax is a type literal such as `[]byte`. `(*T)` counts as a type unless `T` is known to be a
    /// value, because pointers to functions are rare.
    fn is_unnamed_type(&self, syntax: Syntax<'t>) -> bool {
        let syntax = without_parentheses(syntax);
        match Form::of(syntax) {
            Some(Form::Star(target)) => self.reading(target) != Reading::Value,
            Some(_) => false,
            None => syntax.kind().ends_with("_type"),
        }
    }

    fn reading(&self, syntax: Syntax<'t>) -> Reading {
        let syntax = without_parentheses(syntax);
        match Form::of(syntax) {
            Some(Form::Name) => match (self.builder.lookup(syntax.sym()), syntax.text()) {
                (Some(Binding::Type(_)), _) | (None, "any" | "error") => Reading::Type,
                (Some(_), _) | (None, "nil" | "true" | "false" | "iota") => Reading::Value,
                (None, name) if self.is_basic_type(name) => Reading::Type,
                (None, _) => Reading::Unknown,
            },
            Some(Form::Selector(package, _)) => match Form::of(package) {
                Some(Form::Name) if self.is_unbound(package.text()) => Reading::Unknown,
                _ => Reading::Value,
            },
            Some(Form::Star(target)) => self.reading(target),
            Some(Form::Subscript(generic, args)) => match self.reading(generic) {
                Reading::Unknown if args.iter().any(|&arg| self.reading(arg) == Reading::Value) => Reading::Value,
                reading => reading,
            },
            None if syntax.kind().ends_with("_type") => Reading::Type,
            None => Reading::Value,
        }
    }

    pub(super) fn is_unbound(&self, name: &str) -> bool {
        self.builder.lookup(sym(name)).is_none()
    }

    /// Whether a name is a predeclared type other than an interface, and is not shadowed.
    pub(super) fn is_basic_type(&self, name: &str) -> bool {
        let is_basic = match name.find(|character: char| character.is_ascii_digit()).map(|at| name.split_at(at)) {
            None => matches!(name, "bool" | "string" | "int" | "uint" | "uintptr" | "byte" | "rune"),
            Some(sized) => matches!(
                sized,
                ("int" | "uint", "8" | "16" | "32" | "64") | ("float", "32" | "64") | ("complex", "64" | "128")
            ),
        };
        is_basic && self.is_unbound(name)
    }
}
