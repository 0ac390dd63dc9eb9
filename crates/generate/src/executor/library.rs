//! Executes library calls, using the operations in the language's library table.

use itertools::Itertools;
use lacuna_ir::{Node, NodeId, NodeKey, Sym};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::library::{Exchange, Family, Operation, Scope, Sequence};
use lacuna_semantic::eval::{Evaluator, Value as Folded};
use lacuna_semantic::resolve::{Callee, Symbol, Ty, alternatives, simple_name};

use super::operators::address_of;
use super::{Data, Flow, ForeignOrigin, PathExecutor, Value};
use crate::names::Names;
use crate::rows::Rows;

/// A newly allocated list that is longer than this has unknown elements.
const MAX_FILLED: i128 = 4096;
/// Allocating a list that is longer than this may run out of memory.
const MAX_ALLOCATED: i128 = 1 << 24;

impl PathExecutor<'_> {
    pub(super) fn library_constant(&mut self, node: NodeKey) -> Value {
        let find = || {
            let path = if let Some(Symbol::Library(path)) = self.resolver.symbol(node) { path } else { return None };
            Some(match (self.operation_of(path), Evaluator::new(self.resolver).constant(node).plain()) {
                (Some((_, Operation::Exchange(Exchange::Constant(text)))), _) => Data::Text(text.into()),
                (Some((_, Operation::Digits(digits))), _) => decimal(digits)?,
                (Some((_, Operation::Truth(value))), _) => Data::Bool(value),
                (Some((_, Operation::DurationOf(nanoseconds))), _) => Data::Int(nanoseconds.into()),
                (_, Folded::Int(whole)) => Data::Int(*whole),
                (_, Folded::Float(real)) => Data::Float(*real),
                (_, Folded::Text(text)) => Data::Text(text.clone()),
                (Some((_, Operation::AlwaysReturns(_) | Operation::Parses(_))), _)
                    if self.semantics.modules.open_globals =>
                {
                    Data::Opaque(Family::Harmless)
                }
                (Some(_), _) if self.semantics.modules.open_globals => Data::Opaque(Family::Other),
                _ if self.semantics.modules.open_globals && self.is_declared(node) => Data::Opaque(Family::Other),
                _ => return None,
            })
        };
        let known = self.cache.constants.borrow_mut().entry(node).or_insert_with(find).clone();
        match known {
            None | Some(Data::Opaque(Family::Other))
                if self.is_scenario()
                    && (known.is_some() || !self.semantics.modules.open_globals)
                    && let Some(Symbol::Library(path)) = self.resolver.symbol(node) =>
            {
                let names = Names { resolver: self.resolver, file: node.file };
                match Rows::of(names).and_then(|rows| rows.constant(path)) {
                    Some(value) => Data::Text(value.as_str().into()).constant(),
                    None => Data::foreign(Family::Other, ForeignOrigin::Constant(path)).constant(),
                }
            }
            Some(data) => data.constant(),
            // A global may not exist where the tests run.
            None if self.semantics.modules.open_globals => self.may_fail(node),
            None => Data::Opaque(Family::Other).computed(),
        }
    }

    /// Whether a dotted name starts with an import or a type of the workspace, and not with a global.
    fn is_declared(&self, node: NodeKey) -> bool {
        match *self.node(node) {
            Node::Member { object, .. } => self.is_declared(node.to(object)),
            Node::Name { name, binding } => binding.is_some() || self.resolver.import_of(node.file, name).is_some(),
            _ => false,
        }
    }

    /// Whether a method reference such as `String::trim` can be applied to these operands without failing.
    pub(super) fn is_harmless(&self, path: Sym, operands: &[Value]) -> bool {
        let method = || self.library.method(operands.first()?.data.family()?, simple_name(path));
        let operation = self.operation_of(path).map(|found| found.1).or_else(method);
        operands.iter().all(|operand| operand.data.family().is_some())
            && operation.is_some_and(|operation| {
                !matches!(operation, Operation::Parses(_) | Operation::Unwraps | Operation::Push | Operation::Stores)
            })
    }

    pub(super) fn operation_of(&self, path: Sym) -> Option<(Sym, Operation)> {
        alternatives(path).into_iter().find_map(|path| Some((path, self.library.function(&path)?)))
    }

    pub(super) fn call_library(&mut self, node: NodeKey, path: Sym, args: &[NodeId]) -> Flow {
        match self.operation_of(path) {
            _ if let Some(result) = self.client_function(node, path, args) => result,
            Some((_, Operation::Error)) => self.new_error(node, path, args),
            Some((_, Operation::ConvertsToClass(rules))) => self.convert_to_class(node, rules, args),
            Some((path, Operation::Exchange(operation))) => self.on_exchange(node, path, operation, false, args),
            Some((_, Operation::Prints(print))) => {
                self.printable_arguments(node, args).map(|operands| self.print(node, print, &operands))
            }
            Some((_, Operation::OnErrors(operation))) => self.on_errors(node, path, operation, args),
            Some((_, Operation::Format)) if self.behaviour.error_style == ErrorStyle::ReturnedValue => {
                self.printable_arguments(node, args).map(|operands| self.formatted(&operands))
            }
            Some((_, operation @ (Operation::Make | Operation::PointerToZero))) => self.allocate(node, operation, args),
            Some((_, operation)) if self.names_operands(node, operation, args) => self.unknown_call(node, args),
            Some((path, operation)) => {
                let operands = self.arguments(node, args)?;
                self.apply_function(node, path, operation, &operands)
            }
            None => self.unknown_library_call(node, path, None, args),
        }
    }

    pub(super) fn call_library_method(
        &mut self,
        node: NodeKey,
        receiver: Value,
        name: Sym,
        target: &Callee,
        args: &[NodeId],
    ) -> Flow {
        if let Some(kind) = receiver.data.exchange_part() {
            return self.on_exchange_part(node, kind, name, args);
        }
        // A pointer has the methods of the value that it points to.
        let receiver = if let Data::Cell(inner) = &receiver.data { (**inner).clone() } else { receiver };
        let receiver = if name == "contains" { receiver } else { super::scopes::listed(receiver) };
        if receiver.data.structure().is_some() && !self.is_known_extension(node, name) {
            let args = self.arguments(node, args)?;
            return self.on_structure(node, &receiver, name, args);
        }
        let family =
            receiver.data.family().or_else(|| (name == "[:]" && receiver.data.is_absent()).then_some(Family::List));
        // An extension function may accept a null receiver.
        let has_extensions = self.has_extensions(node);
        let family = family.or((has_extensions && receiver.data.is_absent()).then_some(Family::Other));
        let by_path = || match target {
            Callee::Library(path) if self.behaviour.methods_by_path && !receiver.data.is_absent() => {
                Some(self.operation_of(*path)?.1)
            }
            _ => None,
        };
        let Some(operation) = by_path().or_else(|| self.library.method(family?, &name)) else {
            if receiver.data.is_absent() {
                return self.fail(node, &receiver);
            }
            let path = if let Callee::Library(path) = target { *path } else { name };
            return self.unknown_library_call(node, path, Some(&receiver), args);
        };
        if let Operation::Exchange(operation) = operation {
            return self.on_exchange(node, name, operation, false, args);
        }
        if self.names_operands(node, operation, args) {
            return self.unknown_call(node, args);
        }
        let code = self.resolver.code(node.file);
        // The arguments that the language passes to a delegate have no expressions.
        let args = if operation == Operation::Scope(Scope::DeferredValue) { &[] } else { args };
        let takes_names = operation == Operation::Sequence(Sequence::Join);
        let args = args.iter().map(|&arg| if takes_names { code.unnamed(arg) } else { arg }).collect_vec();
        let operands = [vec![receiver], self.arguments(node, &args)?].concat();
        self.apply(node, operation, &operands)
    }

    /// Whether a call passes operands by name to an operation, which knows them only by position.
    fn names_operands(&self, node: NodeKey, operation: Operation, args: &[NodeId]) -> bool {
        !self.has_extensions(node)
            && !matches!(operation, Operation::Returns(_) | Operation::AlwaysReturns(_))
            && args.iter().any(|&arg| matches!(self.node(node.to(arg)), Node::Entry { .. }))
    }

    fn allocate(&mut self, node: NodeKey, operation: Operation, args: &[NodeId]) -> Flow {
        let ty = self.resolver.ty(node);
        if operation == Operation::PointerToZero {
            return Ok(address_of(self.zero(&ty.core(), 0)));
        }
        let sizes = self.arguments(node, args.get(1..).unwrap_or_default())?;
        let mut made = Data::Opaque(Family::Other);
        let plain = if ty.declaration().is_some() { self.resolver.underlying_of(&ty) } else { ty };
        for size in sizes.iter().rev() {
            made = self.filled(
                node,
                &if let Ty::List(element) = &plain { (**element).clone() } else { Ty::Unknown },
                size,
            )?;
        }
        Ok(match plain {
            Ty::List(_) => made,
            Ty::Channel(_) if self.is_scenario() => Data::list(Vec::new()),
            Ty::Map(..) => Data::table(Vec::new(), false, false),
            _ => Data::Opaque(Family::Other),
        }
        .computed())
    }

    /// A new list of `length` elements, each the zero value of the type `element`.
    pub(super) fn filled(&mut self, node: NodeKey, element: &Ty, length: &Value) -> Flow<Data> {
        Ok(match length.data {
            Data::Int(..0) => return self.fail(node, length),
            Data::Int(count @ ..=MAX_FILLED) => Data::list((0..count).map(|_| self.zero(element, 0)).collect()),
            Data::Int(..=MAX_ALLOCATED) => Data::Opaque(Family::List),
            _ => {
                self.may_fail(node);
                Data::Opaque(Family::List)
            }
        })
    }

    /// Fails or records a doubt if an operand that must not be null is or may be null. Also records a doubt if the call
    /// may run a lambda that the executor does not follow.
    pub(super) fn check_operands(&mut self, node: NodeKey, operation: Operation, operands: &[Value]) -> Flow<()> {
        let needed = match operation {
            _ if self.semantics.collections.null_is_empty => 0,
            Operation::Keys | Operation::Values | Operation::Entries | Operation::Returns(Family::List) => 1,
            _ if self.semantics.operators.coerces_operands => 0,
            Operation::AlwaysReturns(_)
            | Operation::Format
            | Operation::Equals
            | Operation::Push
            | Operation::Requires(_)
            | Operation::RequiresPresent(_)
            | Operation::RequiresFilled(_)
            | Operation::Assembles(..)
            | Operation::WithOperands(..)
            | Operation::FirstPresent
            | Operation::ToText
            | Operation::Truth(_)
            | Operation::IsCode
            | Operation::Wraps => 0,
            Operation::Passes { .. } | Operation::Scope(_) | Operation::AbsentOr(_) => 0,
            Operation::Same
            | Operation::InAmbient(_)
            | Operation::Stores
            | Operation::Lookup
            | Operation::Removes
            | Operation::OrElse
            | Operation::EqualsIgnoringCase
            | Operation::Sequence(_)
            | Operation::Visits(_) => 1,
            _ => operands.len(),
        };
        for operand in operands.iter().take(needed) {
            match operand.data {
                Data::Null | Data::Undefined => return self.fail(node, operand),
                Data::Unknown => drop(self.use_unknown(node)),
                _ => {}
            }
        }
        // A lambda that only fills a list is assumed not to fail.
        let runs_unseen =
            matches!(operation, Operation::Returns(_) | Operation::AlwaysReturns(_) | Operation::ReturnsNullable)
                && operation != Operation::Returns(Family::List);
        let may_matter = |operand: &Value| match operand.data {
            Data::Closure(function, _) => !(self.is_scenario() && self.is_self_contained(function)),
            _ => false,
        };
        if runs_unseen && operands.iter().any(may_matter) {
            self.may_fail(node);
        }
        Ok(())
    }
}

pub fn decimal(digits: &str) -> Option<Data> {
    Some(Data::Decimal(digits.parse().ok()?, digits.into()))
}
