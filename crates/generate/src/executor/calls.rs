//! Executes calls of the workspace's own functions, methods and constructors.

use std::rc::Rc;

use lacuna_ir::{FuncId, FuncKey, Function, Modifiers, Node, NodeId, NodeKey, Parent, Sym, TypeRef, Visibility, sym};
use lacuna_language::library::{Family, Operation};
use lacuna_language::rules::{MemberLookup, MissingArguments};
use lacuna_semantic::resolve::{Callee, Space, Symbol, Ty, same_signature};

use super::{Data, Exit, Flow, Frame, Object, PathExecutor, Source, Value};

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
        self.all(node, args)?;
        Ok(self.may_fail(node))
    }

    fn call_method(&mut self, node: NodeKey, receiver: Value, name: Sym, target: &Callee, args: &[NodeId]) -> Flow {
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
                        || self.resolver[found].params.len() == args.len() =>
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
            (Data::Null, None) if self.has_extensions(node) => {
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
        let Some(own) = own.filter(|_| is_replaceable && visibility != Visibility::Private) else { return declared };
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

    fn enter(
        &mut self,
        node: NodeKey,
        function: FuncKey,
        this: Option<Value>,
        scope: Option<Rc<Frame>>,
        args: &[NodeId],
    ) -> Flow {
        let code = self.resolver.code(node.file);
        let modifiers = self.resolver[function].modifiers;
        if modifiers & (Modifiers::ASYNC | Modifiers::GENERATOR) == Modifiers::ASYNC
            && self.observes_usage()
            && self.waiting_at(node) != super::promises::Waiting::No
        {
            let values = self.arguments_for(node, Some(function), args)?;
            return self.promised(node, |executor| executor.invoke(function, this, scope, values));
        }
        let is_waited_for = match code.parent(node.id).map(|parent| &code[parent]) {
            Some(Node::Await(_)) => true,
            Some(Node::Return(_)) => code[code.owner(node.id)].modifiers.contains(Modifiers::ASYNC),
            _ => false,
        };
        if modifiers.contains(Modifiers::GENERATOR) || (modifiers.contains(Modifiers::ASYNC) && !is_waited_for) {
            return self.unknown_call(node, args);
        }
        if this.is_none()
            && let Some(strings) = self.generated_strings(function)
        {
            return Ok(strings);
        }
        let values = self.arguments_for(node, Some(function), args)?;
        self.invoke(function, this, scope, values)
    }

    fn arguments_for(&mut self, call: NodeKey, function: Option<FuncKey>, args: &[NodeId]) -> Flow<Vec<Value>> {
        match function {
            Some(function) if self.has_extensions(call) => self.match_arguments(call, function, args),
            Some(function) => self.arguments(call, args).map(|values| self.pack_variadic(function, values)),
            None => self.arguments(call, args).map(|_| Vec::new()),
        }
    }

    /// Gathers the arguments of a variadic parameter into one list, unless the call already passes an array for it.
    pub(super) fn pack_variadic(&self, function: FuncKey, mut args: Vec<Value>) -> Vec<Value> {
        let params = &self.resolver[function].params;
        let is_variadic =
            params.last().is_some_and(|&last| self.resolver[function.to(last)].modifiers.contains(Modifiers::VARIADIC));
        let is_array = self.resolver.semantics(function.file).overloads
            && args.len() == params.len()
            && args.last().is_some_and(|last| last.data.family().is_none_or(|family| family == Family::List));
        if is_variadic && !is_array && args.len() + 1 >= params.len() {
            let rest = args.split_off(params.len() - 1);
            args.push(Data::list(rest).computed());
        }
        args
    }

    /// Executes a function and its deferred calls. `this` is the receiver, `outer` is the frame that a closure
    /// captured, and `args` has at most one value for each parameter.
    pub(super) fn invoke(
        &mut self,
        function: FuncKey,
        this: Option<Value>,
        outer: Option<Rc<Frame>>,
        args: Vec<Value>,
    ) -> Flow {
        let declared = &self.resolver[function];
        if declared.body.is_none() {
            return Ok(self
                .generated_getter_result(function, this)
                .unwrap_or_else(|| self.doubt(format!("what `{}` does is not known", declared.name))));
        }
        let mut decorators =
            declared.annotations.iter().flat_map(|&it| self.resolver.library_annotations(function.to(it)));
        if let Some(path) = decorators.find(|path| (self.behaviour.collaborators.wraps_function)(path)) {
            self.doubt(format!("what the decorator `{path}` does is not known"));
        }
        let frame = Frame { this: this.clone(), outer, ..Frame::default() };
        if let Some((receiver, this)) = declared.receiver.zip(this) {
            let value = match (&self.resolver[function.to(receiver)].ty, this.data.object()) {
                _ if self.resolver.is_extension(function) => this,
                (Some(TypeRef::Pointer(_)), Some(object)) => Data::Pointer(object.clone()).from(this.source),
                (_, Some(object)) => Data::Object(object.clone()).from(this.source).copied(),
                (Some(TypeRef::Pointer(_)), None) if !this.data.is_absent() => Value::default(),
                _ => this,
            };
            frame.vars.borrow_mut().insert(function.to(receiver), value);
        }
        self.within(frame, |executor| {
            executor.bind(function, args)?;
            let result = executor.run_body(function);
            executor.run_deferred(function, result)
        })
    }

    /// The result of a getter that has no body because a record or Lombok generates it.
    fn generated_getter_result(&mut self, function: FuncKey, this: Option<Value>) -> Option<Value> {
        let Function { name, modifiers, params, .. } = &self.resolver[function];
        let owner =
            self.resolver.owner(function).filter(|_| modifiers.contains(Modifiers::SYNTHETIC) && params.is_empty())?;
        let spellings = [Some(name.as_str()), name.strip_prefix("get"), name.strip_prefix("is")];
        let mut fields = self.resolver[owner].fields.iter().map(|&field| self.resolver[owner.to(field)].name);
        let field = fields.find(|field| spellings.iter().flatten().any(|name| name.eq_ignore_ascii_case(field)))?;
        let this = this?;
        let value = self.field(this.data.object()?, field)?;
        self.note_read(this.data.object()?, field, &value);
        Some(value)
    }

    pub(super) fn bind(&mut self, function: FuncKey, args: Vec<Value>) -> Flow<()> {
        self.note_entry(function, &args)?;
        let mut args = args.into_iter();
        for param in self.resolver[function].params.iter().map(|&param| function.to(param)) {
            let value = self.part_for(param, args.next().unwrap_or(Data::Undefined.constant()))?;
            // Destructuring reads the argument at once, even if no part of it is used.
            if value.data.is_absent()
                && self.semantics.calls.destructures_by_iteration
                && self.resolver[param].name.is_empty()
            {
                self.note_branch_input(&value, Vec::new());
                return Err(Exit::Fail("a parameter would be destructured from nothing".into()));
            }
            self.frame.vars.borrow_mut().insert(param, value);
        }
        Ok(())
    }

    pub(super) fn run_body(&mut self, function: FuncKey) -> Flow {
        match self.resolver[function].body.map(|body| self.evaluate(function.to(body))) {
            Some(Err(Exit::Return(value))) => Ok(value),
            Some(Err(Exit::ReturnFrom(left, value))) if left == function => Ok(value),
            Some(Err(Exit::Jump(_) | Exit::Yield(_))) => Err(Exit::Lost("it jumps to a label".into())),
            Some(Err(exit)) => Err(exit),
            _ => Ok(Data::Undefined.constant()),
        }
    }

    /// Executes `this(…)` or `super(…)` in a constructor.
    fn chain(&mut self, node: NodeKey, callee: NodeKey, args: &[NodeId]) -> Flow {
        let running = node.to(self.resolver.code(node.file).owner(node.id));
        let Some(ty) = self.resolver.owner(running) else { return self.unknown_call(node, args) };
        let this = self.this();
        let mut target = self.resolver.callee(node);
        // A constructor does not delegate to itself.
        if let Callee::Functions { candidates, .. } = &mut target {
            candidates.retain(|&candidate| candidate != running);
        }
        match target {
            Callee::Functions { candidates, .. } if candidates.len() < 2 => {
                let constructor = candidates.first().copied();
                let values = self.arguments_for(node, constructor, args)?;
                if *self.node(callee) == Node::This {
                    return self.construct(ty, constructor, &this, values).map(|()| this);
                }
                self.construct_base(ty, constructor, &this, values)?;
            }
            _ if args.is_empty() => {}
            _ if self.has_configured_base(ty) => self.configure_base(node, args)?,
            Callee::Library(path) => {
                let base = self.call_library(node, path, args)?;
                if let (Data::Error { .. }, Some(object)) = (&base.data, this.data.object()) {
                    object.set(sym(Object::BASE_ERROR), base);
                }
            }
            _ => drop(self.unknown_call(node, args)?),
        }
        self.initialize(ty, &this).map(|()| this)
    }

    pub(super) fn create(&mut self, node: NodeKey, args: &[NodeId]) -> Flow {
        match self.resolver.callee(node) {
            Callee::Construct { ty, constructors } if constructors.len() < 2 => {
                let is_error = self
                    .resolver
                    .foreign_supertypes(ty)
                    .iter()
                    .any(|base| self.library.function(base) == Some(Operation::Error));
                let constructor = constructors.first().copied();
                let values = self.as_message(is_error, |this| this.arguments_for(node, constructor, args))?;
                self.instantiate(ty, constructor, Some(self.this()), values)
            }
            Callee::Construct { ty, .. } => {
                self.unknown_call(node, args)?;
                let object = Data::record(Some(ty), []);
                object.object().inspect(|object| object.is_open.set(true));
                Ok(object.computed())
            }
            Callee::Library(path) => match self.call_library(node, path, args)? {
                Value { data: Data::Unknown, .. } => Ok(Data::Opaque(Family::Other).computed()),
                made => Ok(made),
            },
            _ => match (self.resolver.ty(node), args) {
                (Ty::List(element), &[length]) => {
                    let length = self.evaluate(node.to(length))?;
                    self.filled(node, &element, &length).map(|list| list.from(Source::Computed(length.source.slot())))
                }
                _ => self.unknown_call(node, args),
            },
        }
    }
}
