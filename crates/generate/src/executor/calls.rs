//! Finds out what a call runs: a function or a method of the workspace, a function value, a mock or a library.

use lacuna_ir::{FuncId, FuncKey, Function, Modifiers, Node, NodeId, NodeKey, Parent, Sym, Visibility, sym};
use lacuna_language::library::{Family, Operation};
use lacuna_language::rules::{MemberLookup, MissingArguments};
use lacuna_semantic::resolve::{Callee, Space, Symbol, same_signature, takes};

use super::{Data, Exit, Flow, PathExecutor, Value};

impl PathExecutor<'_> {
    pub(super) fn call(&mut self, node: NodeKey, callee: NodeKey, args: &[NodeId]) -> Flow {
        let target = self.resolver.callee(node);
        match (self.node(callee), &target) {
            (Node::Instantiate { generic, .. }, _) => self.call(node, node.to(*generic), args),
            _ if self.observes_usage()
                && let Some(result) = self.call_mocked_import(node, callee, args) =>
            {
                result
            }
            _ if self.meets_module_mock(callee) => self.unknown_call(node, args),
            (Node::This | Node::Super, _) => self.chain(node, callee, args),
            _ if let Some(path) = self.library_function_in(callee) => self.call_library(node, path, args),
            (_, Callee::Construct { .. }) if self.semantics.calls.constructs_by_call => self.create(node, args),
            (_, Callee::Convert(ty)) => {
                let value = self.arguments(node, args)?.pop().unwrap_or_default();
                Ok(self.converted(value, ty))
            }
            (Node::Member { object, name }, _) if self.is_handler_call(node.to(*object), *name) => {
                self.handle_promise(node, node.to(*object), *name, args)
            }
            (Node::Member { object, .. }, _)
                if self.is_static(node.to(*object)) && self.is_logging(node, &Value::default(), &target) =>
            {
                self.log(node, args)
            }
            // The method of a base class that a mixin returns is not known.
            (Node::Member { object, .. }, Callee::Unknown)
                if self.semantics.typing.erased && *self.node(node.to(*object)) == Node::Super =>
            {
                self.unknown_call(node, args)
            }
            (Node::Member { object, .. }, Callee::Library(_)) if *self.node(node.to(*object)) == Node::Super => {
                self.unknown_call(node, args)
            }
            (Node::Member { object, name }, _) if !self.is_static(node.to(*object)) => {
                let receiver = self.evaluate(node.to(*object))?;
                self.note_optional_access(callee, &receiver);
                if self.skips_absent(callee, node.to(*object), &receiver) {
                    return Ok(self.nothing().constant());
                }
                if self.is_logging(node, &receiver, &target) {
                    return self.log(node, args);
                }
                self.call_method(node, receiver, *name, &target, args)
            }
            (_, Callee::Functions { candidates, .. }) if !self.is_held_in_local(callee) => {
                let &[function] = &candidates[..] else { return self.unknown_call(node, args) };
                if self.resolver.is_extension(function) {
                    return match self.node(callee) {
                        Node::Name { .. } if self.has_extensions(node) => {
                            self.enter(node, function, Some(self.this()), None, args)
                        }
                        _ => self.unknown_call(node, args),
                    };
                }
                let is_static = self.resolver[function].modifiers.contains(Modifiers::STATIC);
                match self.resolver.owner(function).filter(|_| !is_static && !self.semantics.calls.binds_this_at_call) {
                    Some(owner) => {
                        self.call_method(node, self.instance_of(owner), self.resolver[function].name, &target, args)
                    }
                    // `Base.method(self)` passes its receiver as an argument.
                    None if self.semantics.calls.passes_receiver_first
                        && !is_static
                        && self.resolver.owner(function).is_some() =>
                    {
                        self.unknown_call(node, args)
                    }
                    None => self.enter(
                        node,
                        function,
                        None,
                        Some(self.frame.clone()).filter(|_| self.is_nested(function)),
                        args,
                    ),
                }
            }
            (_, Callee::Library(_) | Callee::Unknown) if let Some((receiver, name)) = self.implied_receiver(callee) => {
                match receiver.data.is_mock() {
                    true => self.call_method(node, receiver, name, &target, args),
                    false => self.call_library_method(node, receiver, name, &target, args),
                }
            }
            (_, Callee::Library(_) | Callee::Unknown) if let Some(result) = self.enum_function(node, args) => result,
            (_, Callee::Library(path)) if self.is_static(callee) => self.call_library(node, *path, args),
            _ => {
                let function = self.evaluate(callee)?;
                self.call_value(node, callee, &function, None, args)
            }
        }
    }

    /// The library function that a global variable always holds, as in `var timeNow = time.Now`.
    fn library_function_in(&self, callee: NodeKey) -> Option<Sym> {
        let Some(Symbol::Var(var)) = self.resolver.symbol(callee).filter(|_| self.behaviour.methods_by_path) else {
            return None;
        };
        let value = self.resolver.fixed_value(var).filter(|&value| self.is_global(var) && self.is_static(value))?;
        if let Some(Symbol::Library(path)) = self.resolver.symbol(value) { Some(path) } else { None }
    }

    fn is_nested(&self, function: FuncKey) -> bool {
        matches!(self.resolver[function].parent, Parent::Function(outer) if outer != FuncId::TOP_LEVEL)
    }

    fn is_held_in_local(&self, callee: NodeKey) -> bool {
        matches!(self.resolver.symbol(callee), Some(Symbol::Var(var)) if !self.is_global(var))
    }

    pub(super) fn arguments(&mut self, call: NodeKey, args: &[NodeId]) -> Flow<Vec<Value>> {
        let values = self.all(call, args)?;
        let values =
            values.ok_or_else(|| Exit::Lost(format!("the arguments of {} are not known", self.quote(call))))?;
        Ok(if let [Value { data: Data::Tuple(several), .. }] = &values[..] { several.to_vec() } else { values })
    }

    /// Evaluates the arguments of a call that cannot be followed, and records a doubt.
    pub(super) fn unknown_call(&mut self, node: NodeKey, args: &[NodeId]) -> Flow {
        let operands = self.all(node, args)?.unwrap_or_default();
        self.hand_to_library(node, None, &operands)?;
        Ok(self.may_fail(node))
    }

    fn call_method(&mut self, node: NodeKey, receiver: Value, name: Sym, target: &Callee, args: &[NodeId]) -> Flow {
        if !matches!(target, Callee::Functions { .. })
            && let Some(result) = self.client_member(node, &receiver, name, args)
        {
            return result;
        }
        if let Callee::Functions { candidates, .. } = target
            && let [extension] = candidates[..]
            && self.resolver.is_extension(extension)
        {
            return self.enter(node, extension, Some(receiver), None, args);
        }
        if receiver.data.exchange_part() == Some(super::routes::RESPONSE) {
            return self.on_response(node, receiver, name, args);
        }
        if receiver.data.is_mock() && !matches!(target, Callee::Functions { .. }) && self.is_known_extension(node, name)
        {
            return self.call_library_method(node, receiver, name, target, args);
        }
        if receiver.data.is_mock() && self.is_scenario() && self.is_unknown_extension(node, name) {
            return self.unknown_call(node, args);
        }
        if receiver.data.is_mock() && !["equals", "hashCode", "toString"].contains(&name.as_str()) {
            return self.call_mock(node, &receiver, name, args);
        }
        let object = receiver.data.object().cloned();
        let declared = match target {
            Callee::Functions { candidates, .. } if candidates.len() == 1 => Some(candidates[0]),
            Callee::Functions { .. } if self.semantics.objects.member_lookup != MemberLookup::ByName => {
                return self.unknown_call(node, args);
            }
            _ => match object
                .as_ref()
                .and_then(|object| self.resolver.declared_member(object.ty?, name, Space::Callable))
            {
                Some(Symbol::Function(found))
                    if self.semantics.calls.missing_arguments == MissingArguments::Undefined
                        || self.resolver[found].params.len() == args.len()
                        || !self.semantics.overloads && takes(self.resolver.program, found, args.len()) =>
                {
                    Some(found)
                }
                _ => None,
            },
        };
        let is_field = !self.resolver.semantics(node.file).overloads;
        if let Some(held) = object.as_ref().and_then(|object| object.field(name))
            && (is_field || matches!(held.data, Data::Stub(_)))
        {
            return self.call_value(node, node, &held, Some(receiver), args);
        }
        match (&receiver.data, declared) {
            (Data::Stub(_) | Data::Closure(..) | Data::Reference(..), _)
                if self.behaviour.functional_interfaces
                    && declared.is_none_or(|it| self.resolver[it].body.is_none()) =>
            {
                self.call_value(node, node, &receiver, None, args)
            }
            (Data::Null | Data::Undefined, None) if self.has_extensions(node) => {
                self.call_library_method(node, receiver, name, target, args)
            }
            (Data::Null | Data::Undefined, _) if !self.semantics.objects.allows_null_receiver => {
                self.fail(node, &receiver)
            }
            (Data::Unknown | Data::Opaque(Family::Other) | Data::Foreign(_), Some(_)) => self.unknown_call(node, args),
            (_, Some(declared)) => {
                let is_exact = matches!(target, Callee::Functions { receiver: None, .. });
                let function = if is_exact { declared } else { self.dispatch(declared, &receiver) };
                if receiver.data.is_absent() && self.resolver[function].body.is_none() {
                    return self.fail(node, &receiver);
                }
                let owner = self.resolver.owner(function);
                match object.as_ref().zip(owner).and_then(|(object, owner)| self.embedded(object, owner)) {
                    Some(inner) => self.call_method(node, inner, name, target, args),
                    None => {
                        self.enter(node, function, Some(receiver), object.and_then(|object| object.scope.clone()), args)
                    }
                }
            }
            (_, None) => self.call_library_method(node, receiver, name, target, args),
        }
    }

    /// The function that runs when `declared` is called on this receiver.
    pub(super) fn dispatch(&self, declared: FuncKey, receiver: &Value) -> FuncKey {
        let Function { name, visibility, body, .. } = self.resolver[declared];
        let is_replaceable = (body.is_none() || self.resolver.semantics(declared.file).overriding)
            && !self.resolver.is_extension(declared);
        let own = receiver.data.object().and_then(|object| object.ty);
        let Some(own) = own.filter(|_| {
            is_replaceable && (visibility != Visibility::Private || !self.semantics.objects.enforces_visibility)
        }) else {
            return declared;
        };
        let replaces = |other: &FuncKey| {
            let function = &self.resolver[*other];
            function.name == name
                && function.kind == self.resolver[declared].kind
                && (function.body.is_some() || function.modifiers.contains(Modifiers::SYNTHETIC))
                && same_signature(self.resolver.program, declared, *other)
        };
        self.resolver
            .ancestors(own)
            .find_map(|ty| self.resolver.methods(ty).iter().copied().find(replaces))
            .unwrap_or(declared)
    }

    pub(super) fn call_value(
        &mut self,
        node: NodeKey,
        callee: NodeKey,
        function: &Value,
        this: Option<Value>,
        args: &[NodeId],
    ) -> Flow {
        match &function.data {
            Data::Closure(key, scope) => {
                let this = this.filter(|_| {
                    self.semantics.calls.binds_this_at_call && scope.as_ref().is_none_or(|scope| scope.this.is_none())
                });
                self.enter(node, *key, this, scope.clone(), args)
            }
            Data::Stub(_) | Data::Reference(..) => {
                let args = self.all(node, args)?.unwrap_or_default();
                self.call_back(node, function, args)
            }
            // The only field of a function's mock has the name under which its calls are recorded.
            Data::Object(mock)
                if mock.is_mock
                    && self.behaviour.collaborators.mocks_functions
                    && let [(name, _)] = mock.entries()[..] =>
            {
                self.call_mock(node, function, name, args)
            }
            Data::Object(mock) if mock.is_mock && self.observes_usage() => {
                self.call_mock(node, function, sym(super::untyped_stubs::ITSELF), args)
            }
            data if let Some(kind) = data.exchange_part() => self.on_exchange_part(node, kind, sym("()"), args),
            _ if self.skips_absent(node, callee, function) => Ok(Data::Undefined.constant()),
            Data::Null | Data::Undefined => self.fail(node, function),
            _ => self.unknown_call(node, args),
        }
    }

    /// Calls a callback on behalf of the library call at `node`.
    pub(super) fn call_back(&mut self, node: NodeKey, function: &Value, mut args: Vec<Value>) -> Flow {
        match &function.data {
            Data::Stub(result) => Ok((**result).clone()),
            Data::Identity => Ok(args.pop().unwrap_or_default()),
            Data::Closure(key, scope)
                if !self.resolver[*key].modifiers.intersects(Modifiers::ASYNC | Modifiers::GENERATOR) =>
            {
                self.invoke(*key, None, scope.clone(), args)
            }
            Data::Closure(..) if self.joins_promises(node) => self.call_awaited(node, function, args),
            Data::Reference(reference, Some(mock))
                if mock.data.is_mock()
                    && self.is_scenario()
                    && let Some(name) = self.node(*reference).last_name() =>
            {
                self.call_stub(*reference, mock, name, &[], args)
            }
            Data::Reference(reference, bound) => match self.resolver.callee(*reference) {
                Callee::Construct { ty, constructors } => {
                    let mut fitting = constructors.iter().filter(|&&it| self.resolver[it].params.len() == args.len());
                    match (fitting.next(), fitting.next()) {
                        (Some(&only), None) => self.instantiate(ty, Some(only), Some(self.this()), args),
                        (None, _) if args.is_empty() => self.instantiate(ty, None, Some(self.this()), args),
                        _ => Ok(self.may_fail(node)),
                    }
                }
                Callee::Unknown | Callee::Library(_)
                    if let ([holder], None) = (&args[..], bound)
                        && let Some(name) = self.referenced_property(*reference, holder) =>
                {
                    self.member(holder, name, *reference)
                }
                Callee::Library(path) if self.operation_of(path).is_some_and(|found| found.1 == Operation::Error) => {
                    Ok(Data::error(path, None).computed())
                }
                Callee::Functions { candidates, .. } if let Some(method) = self.referenced(&candidates, &args) => {
                    let takes_receiver = args.len() > self.resolver[method].params.len();
                    let this = bound.as_deref().cloned().or_else(|| takes_receiver.then(|| args.remove(0)));
                    match &this {
                        Some(this) if this.data.object().is_none() || this.data.is_mock() => Ok(self.may_fail(node)),
                        Some(own) => self.invoke(self.dispatch(method, own), this, None, args),
                        None => self.invoke(method, None, None, args),
                    }
                }
                Callee::Library(path)
                    if let Some(result) = self.apply_reference(node, path, bound.as_deref(), &args) =>
                {
                    result
                }
                Callee::Library(path) if bound.is_none() && self.is_harmless(path, &args) => {
                    Ok(Data::Opaque(Family::Harmless).computed())
                }
                _ => Ok(self.may_fail(node)),
            },
            Data::Opaque(Family::Harmless) => Ok(function.clone()),
            _ => Ok(self.may_fail(node)),
        }
    }

    /// The overload that a method reference selects for these arguments, if only one can take them.
    fn referenced(&self, candidates: &[FuncKey], args: &[Value]) -> Option<FuncKey> {
        let may_take = |&method: &FuncKey| {
            let params = &self.resolver[method].params;
            let fits = |(&param, arg): (_, &Value)| {
                self.is_instance(arg, &self.resolver.var_ty(method.to(param))) != Some(false)
            };
            params.len() + 1 == args.len() || params.len() == args.len() && params.iter().zip(args).all(fits)
        };
        let mut fitting = candidates.iter().copied().filter(|method| candidates.len() == 1 || may_take(method));
        fitting.next().filter(|_| fitting.next().is_none())
    }
}
