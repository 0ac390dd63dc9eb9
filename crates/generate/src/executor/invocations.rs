//! Enters the function or the constructor that a call has selected: binds its arguments and runs its body.

use std::rc::Rc;

use lacuna_ir::{FuncKey, Function, Modifiers, Node, NodeId, NodeKey, TypeRef, sym};
use lacuna_language::library::{Family, Operation};
use lacuna_semantic::resolve::{Callee, Ty};

use super::{Data, Exit, Flow, Frame, Object, PathExecutor, Source, Value};

impl PathExecutor<'_> {
    pub(super) fn enter(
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
            Some(function) if self.resolver.semantics(call.file).calls.named_arguments => {
                self.match_arguments(call, function, args)
            }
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
            let decorator = if path.is_empty() { "its decorator".into() } else { format!("the decorator `{path}`") };
            self.doubt(format!("what {decorator} does is not known"));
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
            let mut result = executor.run_body(function);
            if declared.modifiers.contains(Modifiers::GENERATOR)
                && executor.semantics.collections.generators_are_sequences
            {
                result =
                    result.map(|_| Data::sequence(executor.frame.yielded.take(), super::value::ITERABLE).computed());
            }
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
            if self.observes_usage() {
                self.note_wanted_type(&value, &self.resolver.var_ty(param));
            }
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
    pub(super) fn chain(&mut self, node: NodeKey, callee: NodeKey, args: &[NodeId]) -> Flow {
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
        if let Some(instance) = self.construct_mock(node, args) {
            return instance;
        }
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
