//! Lowers calls and decorators.
//!
//! Every way to expect an error becomes a call whose second argument is a lambda with the code that must fail:
//!
//! ```text
//! with raises(E): f(1)     raises(E, f, 1)     →     raises(E, lambda: f(1))
//! ```

use itertools::Itertools;

use super::{
    BinaryOp, Function, FunctionKind, Lowerer, Modifiers, Node, NodeId, Parent, Syntax, bare, first_part,
    is_class_name, last_name, parts,
};

/// The position of the callable among the arguments of a function that expects an error, or `None` for another function.
pub fn callable_position(call: Syntax) -> Option<usize> {
    match last_name(call) {
        _ if call.kind() != "call" => None,
        "raises" | "assertRaises" | "assert_raises" => Some(1),
        "assertRaisesRegex" | "assertRaisesMessage" | "assert_raises_regex" => Some(2),
        _ => None,
    }
}

pub fn arguments(call: Syntax) -> Vec<Syntax> {
    match call.field("arguments") {
        Some(only) if only.kind() == "generator_expression" => vec![only],
        list => list.into_iter().flat_map(parts).collect(),
    }
}

impl<'t> Lowerer<'t> {
    /// Lowers a call. `failing` is the lambda with the body of a `with` that expects an error.
    pub(super) fn call(&mut self, syntax: Syntax<'t>, mut failing: Option<NodeId>) -> NodeId {
        let Some(function) = syntax.field("function") else { return self.unparsed(syntax) };
        let mut written = arguments(syntax);
        match (function.text(), &written[..]) {
            ("super", _) => return self.add(Node::Super, syntax),
            ("dict", all) if !all.is_empty() && all.iter().all(|arg| arg.kind() == "keyword_argument") => {
                return self.dictionary(all.iter().copied(), syntax);
            }
            ("isinstance", &[value, classes]) => return self.type_test(value, bare(classes), syntax),
            ("cast" | "typing.cast" | "t.cast", &[ty, value]) if value.kind() != "keyword_argument" => {
                let (value, ty) = (self.expression(value), Box::new(self.type_ref(ty)));
                return self.add(Node::Cast { value, ty }, syntax);
            }
            ("getattr", &[object, name, ..])
                if self.is_receiver(object.sym())
                    && (name.kind() != "string" || parts(name).any(|part| part.kind() == "interpolation")) =>
            {
                let method = self.scopes.iter().rev().find(|scope| scope.receiver.is_some()).map(|scope| scope.owner);
                if let Some(Parent::Function(method)) = method {
                    self.builder.function(method).modifiers |= Modifiers::REFLECTIVE;
                }
            }
            _ => {}
        }
        let is_positional = |&at: &usize| written.get(at).is_some_and(|arg| arg.kind() != "keyword_argument");
        if let Some(position) = callable_position(syntax).filter(is_positional).filter(|_| failing.is_none()) {
            let rest = written.split_off(position);
            failing = Some(self.lambda_around(syntax, |this| vec![this.applied(rest[0], &rest[1..], None, syntax)]));
        }
        self.applied(function, &written, failing, syntax)
    }

    fn applied(
        &mut self,
        function: Syntax<'t>,
        args: &[Syntax<'t>],
        failing: Option<NodeId>,
        at: Syntax<'t>,
    ) -> NodeId {
        // The subscript of a class holds type arguments.
        let is_generic =
            |base: &Syntax| is_class_name(last_name(*base)) && last_name(*base).contains(char::is_lowercase);
        let function = function
            .field("value")
            .filter(|base| function.kind() == "subscript" && is_generic(base))
            .unwrap_or(function);
        let of_super = function.field("object").is_some_and(|it| it.kind() == "call" && last_name(it) == "super");
        let callee = match of_super && last_name(function) == "__init__" && self.is_in_constructor() {
            true => self.add(Node::Super, function),
            false => self.expression(function),
        };
        let mut args = args.iter().map(|&arg| self.expression(arg)).collect_vec();
        if let Some(lambda) = failing {
            args.insert(args.len().min(1), lambda);
        }
        let args = args.into();
        // Only the resolver knows what a name is, and it corrects a wrong guess.
        let is_class = is_class_name(last_name(function)) && function.kind() != "call"
            || *self.builder.node(callee) == Node::This && function.text() != "self";
        self.add(if is_class { Node::New { class: callee, args } } else { Node::Call { callee, args } }, at)
    }

    fn is_in_constructor(&mut self) -> bool {
        matches!(self.builder.parent(), Parent::Function(id) if self.builder.function(id).kind == FunctionKind::Constructor)
    }

    fn type_test(&mut self, value: Syntax<'t>, classes: Syntax<'t>, whole: Syntax<'t>) -> NodeId {
        let several = matches!(classes.kind(), "tuple" | "binary_operator");
        let tests = match several {
            true => parts(classes).map(|class| self.type_test(value, bare(class), whole)).collect_vec(),
            false => {
                let (value, class) = (self.expression(value), self.expression(classes));
                vec![self.add(Node::Is { value, class }, whole)]
            }
        };
        let any =
            tests.into_iter().reduce(|left, right| self.add(Node::Binary { op: BinaryOp::Or, left, right }, whole));
        any.unwrap_or_else(|| self.add(Node::Other([].into()), whole))
    }

    /// A lambda without parameters around statements, which go on declaring their names in the enclosing function.
    pub(super) fn lambda_around(&mut self, at: Syntax<'t>, lower: impl FnOnce(&mut Self) -> Vec<NodeId>) -> NodeId {
        let header = Function { kind: FunctionKind::Lambda, ..Function::default() };
        let id = self.builder.open_function(header, at.span().into());
        let statements = lower(self);
        self.builder.function(id).body = Some(self.add(Node::Block(statements.into()), at));
        self.builder.close();
        self.add(Node::Function(id), at)
    }

    /// Lowers a decorator, or an expression that says something about a declaration as one would.
    pub(super) fn annotation(&mut self, syntax: Syntax<'t>) -> NodeId {
        let written = if syntax.kind() == "decorator" { first_part(syntax).unwrap_or(syntax) } else { syntax };
        let node = match written.kind() {
            "call" => {
                let target = self.operand(written, "function");
                Node::Annotation {
                    target,
                    args: arguments(written).into_iter().map(|it| self.expression(it)).collect(),
                }
            }
            _ => Node::Annotation { target: self.expression(written), args: [].into() },
        };
        self.add(node, syntax)
    }
}
