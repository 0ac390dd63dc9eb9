//! Executes the library calls that wrap and inspect errors, in a language where errors are returned.
//!
//! ```text
//! errors.Wrap(err, "charge")     an error with the message "charge: …", whose cause is `err`
//! errors.Is(err, ErrTaken)       false for a stub's usual error, so the search tries `ErrTaken` next
//! ```

use std::rc::Rc;

use lacuna_ir::{Node, NodeId, NodeKey, PrimitiveKind, Sym, UnaryOp, sym};
use lacuna_language::library::{ErrorOperation, Family};
use lacuna_semantic::resolve::{Ty, simple_name};

use super::value::ErrorDetails;
use super::{Data, Flow, ForeignOrigin, PathExecutor, Source, Value};
use crate::inputs::Choice;

impl PathExecutor<'_> {
    pub(super) fn on_errors(&mut self, node: NodeKey, path: Sym, operation: ErrorOperation, args: &[NodeId]) -> Flow {
        match (operation, args) {
            (ErrorOperation::Is, &[error, target]) => {
                let error = self.evaluate(node.to(error))?;
                let target = self.evaluate(node.to(target))?;
                Ok(Data::truth(self.is_caused_by(&error, &target)).constant())
            }
            (ErrorOperation::As, &[error, target]) => self.find_cause(node, node.to(error), node.to(target)),
            (ErrorOperation::Wraps(template), [_, ..]) => {
                let operands = self.printable_arguments(node, args)?;
                Ok(self.wrapped(path, template, &operands))
            }
            (ErrorOperation::Joins, _) => {
                let mut errors = self.arguments(node, args)?;
                errors.retain(|error| !error.data.is_absent());
                Ok(match &errors[..] {
                    [] => Data::Null.constant(),
                    _ if errors.iter().any(|error| matches!(error.data, Data::Unknown)) => Value::default(),
                    [_] => self.wrapped(path, "{first}", &errors),
                    _ => Data::error(path, None).computed(),
                })
            }
            _ => self.unknown_call(node, args),
        }
    }

    /// An error that wraps the first operand. Its message is `template`, filled in with the operands.
    fn wrapped(&mut self, path: Sym, template: &str, operands: &[Value]) -> Value {
        let (first, rest) = (&operands[0], &operands[1..]);
        let is_code = !template.ends_with("{first}");
        let first_text = match &first.data {
            Data::Null | Data::Unknown if !is_code => return first.clone(),
            Data::Int(code) if is_code => Some(code.to_string().into()),
            Data::Foreign(code) if is_code && let ForeignOrigin::Constant(name) = code.origin => {
                Some(simple_name(name).into())
            }
            _ => self.message_of(first),
        };
        let rest_text = match rest {
            [] if is_code => Data::Unknown,
            [] => Data::Text("".into()),
            [only] => only.data.clone(),
            _ => self.formatted(rest).data,
        };
        let message = first_text.zip(rest_text.text()).map(|(first, rest)| {
            let pieces: Vec<_> = template.split("{first}").map(|piece| piece.replace("{rest}", rest)).collect();
            pieces.join(&first).into()
        });
        let cause = (!is_code).then(|| first.clone());
        let sentinel = if let Data::Error { sentinel, .. } = first.data { sentinel } else { None };
        Data::Error { path, sentinel, details: Rc::new(ErrorDetails { message, cause, status: None }) }.computed()
    }

    /// The message of an error, if it is known. A workspace type's own method computes it.
    pub(super) fn message_of(&mut self, error: &Value) -> Option<Rc<str>> {
        match error.data.error_details() {
            Some(details) => details.message.clone(),
            None => self.text_from(error, "Error"),
        }
    }

    /// The string that an object's method without parameters returns, if it has that method and the result is certain.
    fn text_from(&mut self, value: &Value, method: &str) -> Option<Rc<str>> {
        let class = value.data.object().filter(|object| !object.is_mock)?.ty?;
        let &[method] = &self.resolver.members_named(class, sym(method))[..] else { return None };
        let receiver = method.to(self.resolver[method].receiver?);
        let needs_pointer = matches!(self.resolver.var_ty(receiver), Ty::Pointer(_));
        if self.resolver.owner(method) != Some(class) || needs_pointer && !matches!(value.data, Data::Pointer(_)) {
            return None;
        }
        let guessed = self.guessed;
        let result = self.as_message(true, |this| this.invoke(method, Some(value.clone()), None, Vec::new()));
        result.ok().filter(|_| self.guessed == guessed)?.data.text().map(Rc::from)
    }

    /// Evaluates the arguments of a call that prints them. A value whose type may print itself in its own way becomes
    /// that string, or unknown.
    pub(super) fn printable_arguments(&mut self, node: NodeKey, args: &[NodeId]) -> Flow<Vec<Value>> {
        let mut operands = self.arguments(node, args)?;
        let is_aligned = operands.len() == args.len();
        for (position, operand) in operands.iter_mut().enumerate() {
            let ty = if is_aligned { self.resolver.ty(node.to(args[position])) } else { Ty::Unknown };
            let is_plain = self.prints_plainly(&ty).unwrap_or_else(|| self.has_only_plain_types(operand));
            if operand.data.scalar().is_some() && !operand.data.is_absent() && !is_plain {
                operand.data = Data::Opaque(Family::Scalar);
            } else if !self.has_method(&ty, "Error")
                && let Some(text) = self.text_from(operand, "String")
            {
                operand.data = Data::Text(text);
            }
        }
        Ok(operands)
    }

    fn has_method(&self, ty: &Ty, name: &str) -> bool {
        ty.declaration().is_some_and(|class| !self.resolver.members_named(class, sym(name)).is_empty())
    }

    /// Whether a number or a string of this type prints as itself. `None` for a type that holds any value.
    fn prints_plainly(&self, ty: &Ty) -> Option<bool> {
        match ty.kind() {
            Some(kind) => (kind != PrimitiveKind::Any).then_some(true),
            None if matches!(ty, Ty::Foreign(..)) => Some(false),
            None => Some(!["String", "Error", "Format"].iter().any(|name| self.has_method(ty, name))),
        }
    }

    /// Whether a number or a string in an interface prints as itself. A value does not know its type, so this looks at
    /// the types of all expressions that have had that value.
    fn has_only_plain_types(&self, value: &Value) -> bool {
        let Some(scalar) = value.data.scalar() else { return false };
        let given =
            if let Source::Input(slot) = value.source { self.answers.and_then(|it| it.type_in(slot)) } else { None };
        let sightings = self.trace.scalars.iter().filter(|(_, seen)| *seen == scalar);
        let types = sightings.map(|&(node, _)| self.resolver.ty(node)).chain(given);
        let verdicts: Vec<_> =
            types.filter(|ty| *ty != Ty::Unknown).filter_map(|ty| self.prints_plainly(&ty)).collect();
        !verdicts.is_empty() && !verdicts.contains(&false)
    }

    /// Remembers which expression had a number or a string as its value, where values may print themselves.
    pub(super) fn note_scalar(&mut self, node: NodeKey, value: &Value) {
        if self.semantics.typing.exact_type_tests && self.is_scenario() && !value.data.is_absent() {
            self.trace.scalars.extend(value.data.scalar().map(|scalar| (node, scalar)));
        }
    }

    /// The error and its causes, outermost first, and whether that is all of them.
    fn chain_of(&self, error: &Value) -> (Vec<Value>, bool) {
        let chain: Vec<_> =
            std::iter::successors(Some(error.clone()), |error| error.data.error_details()?.cause.clone()).collect();
        let is_whole = chain.last().is_some_and(|last| match &last.data {
            Data::Null | Data::Foreign(_) => true,
            // The library may have wrapped something that was not recognized.
            Data::Error { details, .. } => details.message.is_some(),
            data => data.object().and_then(|object| object.ty).is_some_and(|class| {
                ["Unwrap", "Is", "As"].iter().all(|name| self.resolver.members_named(class, sym(name)).is_empty())
            }),
        });
        (chain, is_whole)
    }

    fn is_caused_by(&mut self, error: &Value, target: &Value) -> Option<bool> {
        let (chain, mut is_certain) = self.chain_of(error);
        for link in &chain {
            self.note_comparison(link, target);
            match self.are_equal(link, target) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => is_certain = false,
            }
        }
        is_certain.then_some(false)
    }

    /// Executes `errors.As(error, &variable)`.
    fn find_cause(&mut self, node: NodeKey, error: NodeKey, target: NodeKey) -> Flow {
        let error = self.evaluate(error)?;
        let &Node::Unary { op: UnaryOp::AddressOf, operand } = self.node(target) else {
            return Ok(self.may_fail(node));
        };
        let ty = self.resolver.ty(node.to(operand));
        let (chain, is_whole) = self.chain_of(&error);
        for link in chain {
            if ty.declaration().is_some() && matches!(link.data, Data::Error { .. }) {
                self.note_branch_input(&link, vec![Choice::Subtype(ty.clone(), None)]);
            }
            match self.is_instance(&link, &ty) {
                Some(true) => return self.assign(node.to(operand), link).map(|()| Data::Bool(true).constant()),
                Some(false) => {}
                None => return Ok(self.may_fail(node)),
            }
        }
        Ok(if is_whole { Data::Bool(false).constant() } else { self.may_fail(node) })
    }
}

/// The choice that makes an input equal to `other`, if that is a sentinel error or a struct in a global variable.
pub(super) fn named_value_choice(input: &Value, other: &Data) -> Option<Choice> {
    let constant = |var| Choice::Variant(lacuna_semantic::resolve::Variant::Constant(var));
    match (&input.data, other) {
        _ if !matches!(input.source, Source::Input(_)) => None,
        (Data::Error { .. }, Data::Error { sentinel, details, .. }) if details.cause.is_none() => {
            sentinel.map(constant)
        }
        (Data::Error { .. }, Data::Foreign(foreign)) if let ForeignOrigin::Constant(path) = foreign.origin => {
            Some(Choice::LibraryConstant(path))
        }
        (Data::Error { .. } | Data::Object(_), _) => {
            other.object().filter(|object| !object.is_variant())?.constant.get().map(constant)
        }
        _ => None,
    }
}
