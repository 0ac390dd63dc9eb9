//! Executes a scenario's calls on mocks. The answer to a call is an input like any argument, and is built when the code
//! asks for it.

use std::rc::Rc;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::{FuncKey, Modifiers, Node, NodeId, NodeKey, Parent, PrimitiveKind, Sym, sym};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_semantic::resolve::{Arguments, Callee, Ty, simple_name};

use super::callbacks::RunCallback;
use super::errors::is_any_error;
use super::promises::Waiting;
use super::trace::Point;
use super::value::ForeignOrigin;
use super::{Data, Exit, Flow, PathExecutor, Usage, Value};
use crate::inputs::{Addition, Choice, Recipe, Request, Slot};
use crate::library_calls::LibraryCall;
use crate::names::results_in;
use crate::verbs::Verb;

/// Builds the answers of stubs.
pub trait Answers {
    /// The recipe for the answer in `call.answer`. `None` means that the mock returns its argument `call.echo`.
    fn answer(&self, call: &StubbedCall) -> Result<Option<Recipe>, String>;

    /// The slot of the mock that replaces the import which `name` refers to, if there is one.
    fn mocked_import(&self, name: NodeKey) -> Option<(Slot, Sym)>;

    /// The recipe for an input that is neither an argument nor an answer.
    fn input(&self, request: &Request) -> Result<Recipe, String>;

    /// The position of the option that the search has chosen for a slot, or else 0. An empty option stands for no value.
    fn select(&self, slot: Slot, name: Sym, options: &[&str]) -> usize;

    /// Whether the test is going to be run, to learn what the executor cannot.
    fn is_recording(&self) -> bool;

    /// The client libraries to follow, if the scenario is a contract test.
    fn http_clients(&self) -> Option<&'static lacuna_language::http_clients::HttpClients>;

    /// The exact type of the input in a slot, if it is known.
    fn type_in(&self, slot: Slot) -> Option<Ty>;
}

#[derive(Clone)]
pub struct StubbedCall {
    pub mock: Slot,
    pub method: Rc<MockedMethod>,
    pub args: Vec<Value>,
    /// The slot of the answer. Calls that a stub cannot tell apart have the same.
    pub answer: Slot,
    /// What the code around the call needs the result to be, where types are erased.
    pub usage: Option<Usage>,
    /// The mock returns itself.
    pub is_fluent: bool,
    /// The code calls a method of the promise, so there has to be one even if it has no value.
    pub needs_promise: bool,
    /// The code uses the result.
    pub is_used: bool,
    /// The position of the argument that the method probably returns.
    pub echo: Option<usize>,
    /// The function under test made the call, and not the code that builds its inputs.
    pub is_by_subject: bool,
    pub callback: Option<RunCallback>,
    /// The variable that the code declares for the result, whose name says what the result means.
    pub variable: Option<Sym>,
    /// Copies of the structs that the arguments pointed to when the call was made.
    targets: Vec<Value>,
    /// What the call returned. It is unknown if the call failed.
    result: Value,
}

impl StubbedCall {
    /// Whether the code has since set a field of a struct that an argument points to.
    pub fn has_changed_targets(&self) -> bool {
        let is_kept = |(now, then): (Value, &Value)| now.data.is_copy(&then.data) && then.data.is_copy(&now.data);
        !copied_targets(&self.args).into_iter().zip(&self.targets).all(is_kept)
    }
}

fn copied_targets(args: &[Value]) -> Vec<Value> {
    let target = |arg: &Value| if let Data::Pointer(object) = &arg.data { Some(object.clone()) } else { None };
    args.iter().filter_map(target).map(|object| Data::Object(object).computed().copied()).collect()
}

/// What is known about a mock's method at one call.
pub struct MockedMethod {
    pub name: Sym,
    /// One for each argument of the call.
    pub params: Vec<Parameter>,
    /// The type of the result, after awaiting.
    pub result: Ty,
    pub throws: Vec<Ty>,
    pub is_async: bool,
    pub is_overloaded: bool,
    pub is_property: bool,
}

pub struct Parameter {
    /// The name, which is empty in a library's method unless the call gives it.
    pub name: Sym,
    pub ty: Ty,
    /// The call passes the argument by name.
    pub is_named: bool,
}

impl PathExecutor<'_> {
    /// Executes the call `node` of a mock's method. `written` holds the expressions of the arguments, and is empty for
    /// a method reference.
    pub(super) fn call_stub(
        &mut self,
        node: NodeKey,
        mock: &Value,
        name: Sym,
        written: &[NodeId],
        args: Vec<Value>,
    ) -> Flow {
        let object = mock.data.object();
        let (Some(answers), Some(slot)) = (self.answers, object.and_then(|object| object.input.get())) else {
            return Ok(self.may_fail(node));
        };
        let mocked = object.map(|object| object.mocked.clone()).unwrap_or_default();
        let mut method = self.mocked_method(node, &mocked, name, written, &args);
        self.complete_by_context(node, &mut method);
        let method = Rc::new(method);
        let work = self.transaction_work(&method, &args);
        let callback = work.or_else(|| self.callback_of(&method, &args));
        let usage = self.usage_at(node).filter(|_| self.observes_usage());
        for (position, (param, arg)) in method.params.iter().zip(&args).enumerate() {
            self.unbox(node, &param.ty, arg)?;
            self.note_wanted_type(arg, &param.ty);
            if callback != Some(position)
                && !self.only_keeps_functions(node, &method)
                && matches!(arg.data, Data::Closure(function, _) if !self.is_self_contained(function))
            {
                self.lasting_doubt(format!("a mock would not run the function that {} passes to it", self.quote(node)));
            }
        }
        let args: Vec<_> =
            if self.semantics.objects.copies_structs { args.iter().map(Value::copied).collect() } else { args };
        let ends_response = self.ends_response(node, &method);
        let is_used = method.result.kind() != Some(PrimitiveKind::Void)
            && self.is_result_used(node)
            && work.is_none()
            && !ends_response;
        let alike = self.trace.calls.iter().filter(|earlier| earlier.mock == slot && earlier.method.name == name);
        let twin = alike.clone().find(|earlier| match self.observes_usage() {
            // Such a mock answers its calls in turn, so only a repeated question needs the same answer.
            true => {
                earlier.usage != Some(Usage::Mock)
                    && !earlier.args.is_empty()
                    && Data::list(earlier.args.clone()).is_same(&Data::list(args.clone()))
            }
            false => !self.are_told_apart(&earlier.args, &args),
        });
        let answer = twin.map_or_else(
            || slot.addition(&Addition::Stub { name, is_call: true }).part(alike.clone().count()),
            |twin| twin.answer,
        );
        let repeated = twin.filter(|twin| twin.is_used && !matches!(twin.result.data, Data::Unknown));
        let repeated = repeated.filter(|twin| twin.echo.is_none()).map(|twin| twin.result.clone());
        let echo = echoed(&method, &args);
        let is_fluent = self.is_fluent(node, slot, &method);
        let needs_promise = self.has_handler(node);
        let is_by_subject = self.in_subject;
        let call = StubbedCall {
            mock: slot,
            method,
            targets: copied_targets(&args),
            args,
            answer,
            is_used,
            echo,
            is_by_subject,
            callback: None,
            variable: self.variable_for(node),
            usage,
            is_fluent,
            needs_promise,
            result: Value::default(),
        };
        let position = self.trace.calls.len();
        self.trace.calls.push(call.clone());
        self.trace.last_node = Some(node);
        if is_fluent || work.is_some() {
            answers.answer(&call).map_err(Exit::Fail)?;
            let Some(work) = work else { return Ok(mock.clone()) };
            self.trace.calls[position].callback = Some(RunCallback { position: work, args: vec![slot] });
            return self.promised(node, |this| this.call_awaited(node, &call.args[work], vec![mock.clone()]));
        }
        let is_promise = call.method.is_async && self.observes_usage();
        if self.may_handle_failure(node, &call) {
            self.offer_failures(&call);
        }
        let result = match repeated {
            Some(_) if callback.is_some() => self.may_fail(node),
            Some(result) => result,
            None => match answers.answer(&call).map_err(Exit::Fail)? {
                Some(recipe)
                    if !matches!(recipe, Recipe::Failing(_) | Recipe::Throwing(_))
                        && let Some(callback) = callback =>
                {
                    self.run_callback(node, position, callback)?
                }
                Some(recipe) if is_promise => self.promised(node, |this| this.execute_answer(node, &recipe))?,
                Some(recipe) => self.execute_answer(node, &recipe)?,
                None => echo.map(|position| call.args[position].clone()).unwrap_or_default(),
            },
        };
        self.trace.calls[position].result = result.clone();
        if ends_response {
            return Ok(Value::default());
        }
        if is_promise {
            // A promise that the code keeps or passes on is not its value.
            let is_kept = self.waiting_at(node) == Waiting::No;
            return self.promised(node, |_| Ok(if is_kept { Value::default() } else { result }));
        }
        Ok(result)
    }

    fn variable_for(&self, call: NodeKey) -> Option<Sym> {
        let code = self.resolver.code(call.file);
        let user = code.ancestors(call.id).find(|&outer| outer != call.id && !matches!(code[outer], Node::Await(_)))?;
        if let Node::Let { vars, .. } = &code[user] { vars.first().map(|&var| code[var].name) } else { None }
    }

    fn execute_answer(&mut self, node: NodeKey, recipe: &Recipe) -> Flow {
        let in_subject = std::mem::replace(&mut self.in_subject, false);
        let (Recipe::Failing(built) | Recipe::Throwing(built)) = recipe else {
            return self.finish_answer(recipe, in_subject);
        };
        let error = self.finish_answer(built, in_subject)?;
        if !self.is_cache_lookup(node) {
            self.note_point(Point::Failed(node));
        }
        if matches!(recipe, Recipe::Throwing(_)) { Err(Exit::Throw(error)) } else { Ok(error) }
    }

    /// Whether a call asks a cache for a value. Its error is a miss, and no failure.
    fn is_cache_lookup(&self, call: NodeKey) -> bool {
        let code = self.resolver.code(call.file);
        let name =
            |node: Option<NodeId>| node.and_then(|node| code[node].last_name()).unwrap_or_default().to_lowercase();
        self.behaviour.error_style == ErrorStyle::ReturnedValue
            && name(code.receiver(call.id)).contains("cache")
            && name(code.callee(call.id)).starts_with("get")
    }

    pub(super) fn finish_answer(&mut self, recipe: &Recipe, in_subject: bool) -> Flow {
        let built = self.execute_recipe(recipe, false);
        self.in_subject = in_subject;
        self.trace.seal_inputs();
        match built {
            Ok(Value { data: Data::Stub(result), .. }) => Ok((*result).clone()),
            Err(Exit::Throw(_)) => {
                Err(Exit::Fail("what builds a stub's answer rejects the values that were tried".into()))
            }
            other => other,
        }
    }

    /// Tells the search how else the call may end: with each error that the code handles, or without an echo.
    fn offer_failures(&mut self, call: &StubbedCall) {
        let collaborators = self.behaviour.collaborators;
        let general = Ty::Foreign(sym(collaborators.general_error), Default::default());
        let may_throw = |ty: &Ty| match ty {
            _ if call.method.throws.contains(ty) => true,
            Ty::Foreign(path, _) => (collaborators.is_unchecked)(path),
            Ty::Instance(own, _) => {
                self.resolver.foreign_supertypes(*own).iter().any(|base| (collaborators.is_unchecked)(base))
            }
            _ => false,
        };
        let errors: Vec<_> = match self.behaviour.error_style {
            ErrorStyle::ReturnedValue => {
                let last = results_in(&call.method.result).pop();
                Vec::from_iter(last.filter(|last| call.is_used && last.kind() == Some(PrimitiveKind::Error)))
            }
            ErrorStyle::Exception => {
                let caught = self.trace.catching.iter().rev();
                caught
                    .filter_map(|ty| if is_any_error(ty) { Some(&general) } else { may_throw(ty).then_some(ty) })
                    .cloned()
                    .collect()
            }
        };
        let tries: Vec<_> =
            errors.into_iter().map(Choice::Fails).chain(call.echo.map(|_| Choice::Present(None))).collect();
        // A getter of a mocked argument, such as a request's header, does not fail in real use.
        let is_getter = call.method.name.starts_with("get") && call.method.throws.is_empty();
        let is_of_library = self.trace.object(call.mock).is_some_and(|mock| mock.mocked.declaration().is_none());
        let cannot_fail = is_getter && is_of_library && (call.mock.is_argument() || call.args.is_empty());
        let cannot_fail = cannot_fail && !self.observes_usage();
        if !tries.is_empty() && call.is_by_subject && !cannot_fail {
            self.push_branch_input(call.answer, tries, false);
        }
    }

    pub(super) fn is_result_used(&self, call: NodeKey) -> bool {
        let code = self.resolver.code(call.file);
        if code.assignment_to(call.id).is_some() {
            return false;
        }
        if self.is_value_of_block(call) {
            return true;
        }
        let user = code.ancestors(call.id).find(|&outer| outer != call.id && !matches!(code[outer], Node::Await(_)));
        !matches!(user.map(|user| &code[user]), Some(Node::Block(_) | Node::Later { .. }))
            && !user.is_some_and(|user| self.resolver.program.text(call.to(user)).starts_with("void "))
    }

    fn mocked_method(&self, node: NodeKey, mocked: &Ty, name: Sym, written: &[NodeId], args: &[Value]) -> MockedMethod {
        let resolver = self.resolver;
        let code = resolver.code(node.file);
        let parameter = |(position, arg): (usize, &Value)| {
            let written = written.get(position).filter(|_| written.len() == args.len());
            let own = arg.data.object().and_then(|object| object.ty).map(Ty::instance).unwrap_or_default();
            let ty = written.map(|&arg| resolver.ty(node.to(code.unnamed(arg)))).filter(is_concrete).unwrap_or(own);
            let key = written
                .and_then(|&arg| if let Node::Entry { key, .. } = code[arg] { code[key].as_text() } else { None });
            Parameter { name: key.map(Sym::from).unwrap_or_default(), ty, is_named: key.is_some() }
        };
        let params = args.iter().enumerate().map(parameter).collect();
        let mut method = MockedMethod {
            name,
            params,
            result: Ty::Unknown,
            throws: Vec::new(),
            is_async: false,
            is_overloaded: true,
            is_property: self.is_declared_property(node, mocked, name),
        };
        let declared = match resolver.callee(node) {
            Callee::Functions { candidates, .. } => candidates,
            _ => mocked.declaration().map(|ty| resolver.members_named(ty, name)).unwrap_or_default(),
        };
        match declared[..] {
            _ if method.is_property => method.result = resolver.member_ty(mocked, name),
            _ if self.behaviour.collaborators.mocks_functions
                && let Ty::Signature(types, result) = self.plain_type(mocked) =>
            {
                method.params.iter_mut().zip(types.iter()).for_each(|(param, ty)| param.ty = ty.clone());
                method.result = if *result == Ty::Unknown { self.no_result(node) } else { (*result).clone() };
            }
            [function] if lacuna_semantic::resolve::takes(resolver.program, function, args.len()) => {
                self.describe_declared(&mut method, node, function, mocked, written);
            }
            _ => {
                let known =
                    self.library_result(node, mocked, &method, args).or(Some(resolver.ty(node)).filter(is_concrete));
                method.result = known.or_else(|| self.implied_type(node)).unwrap_or_else(|| resolver.ty(node));
            }
        }
        if let Ty::Foreign(path, inner) = &method.result
            && simple_name(*path) == "Promise"
        {
            (method.result, method.is_async) = (inner.first().cloned().unwrap_or_default(), true);
        }
        method
    }

    /// The result type of a method that returns nothing. Go has no name for it.
    fn no_result(&self, node: NodeKey) -> Ty {
        static VOID: lacuna_ir::Primitive = lacuna_ir::Primitive { name: "void", kind: PrimitiveKind::Void };
        match self.resolver.primitive(node.file, PrimitiveKind::Void) {
            Ty::Unknown => Ty::Primitive(&VOID),
            own => own,
        }
    }

    /// Fills in what the declaration of a workspace method says.
    fn describe_declared(
        &self,
        method: &mut MockedMethod,
        node: NodeKey,
        function: FuncKey,
        mocked: &Ty,
        written: &[NodeId],
    ) {
        let resolver = self.resolver;
        let declared = &resolver[function];
        let types = match mocked {
            Ty::Instance(ty, args) => Arguments::of(&resolver[*ty].type_params, args),
            _ => Arguments::default(),
        };
        let positions: Vec<_> = match written.len() == method.params.len() {
            true => resolver.parameters_for(function, node.file, written).collect(),
            false => (0..method.params.len()).map(Some).collect(),
        };
        for (param, position) in method.params.iter_mut().zip(positions) {
            let Some(var) = position.and_then(|position| declared.params.get(position)).map(|&id| function.to(id))
            else {
                continue;
            };
            param.name = if param.is_named { param.name } else { resolver[var].name };
            let ty = types.apply(&resolver.var_ty(var));
            let is_any = ty.kind() == Some(PrimitiveKind::Any) && param.ty != Ty::Unknown;
            if is_concrete(&ty) && !is_any && !resolver[var].modifiers.contains(Modifiers::VARIADIC) {
                param.ty = ty;
            }
        }
        let at_call =
            Some(resolver.ty(node)).filter(|ty| matches!(resolver[node], Node::Call { .. }) && is_concrete(ty));
        // The type at the call is only a bound if the receiver's type is defined as a generic interface.
        let at_call = at_call.filter(|_| !(self.semantics.objects.struct_literals && declared.type_params.is_empty()));
        method.result = at_call.unwrap_or_else(|| types.apply(&resolver.result(function)));
        let is_unknown = matches!(&method.result, Ty::Unknown) || self.semantics.typing.erased;
        if declared.returns.is_none() && is_unknown && !(self.semantics.typing.erased && self.may_return(function)) {
            method.result = self.no_result(node);
        }
        let scope = function.to(Parent::Function(function.id));
        method.throws = declared.throws.iter().map(|thrown| resolver.written(scope, thrown)).collect();
        method.is_async = declared.modifiers.intersects(Modifiers::ASYNC | Modifiers::SUSPENDS);
        method.is_overloaded = mocked.declaration().is_none_or(|ty| {
            resolver.members_named(ty, method.name).len() > 1
                || self.library_result(node, mocked, method, &[]).is_some()
        });
    }

    /// Whether a function without a declared result type may return a value. One that only throws is yet to be written.
    fn may_return(&self, function: FuncKey) -> bool {
        let code = self.resolver.code(function.file);
        let Some(body) = code[function.id].body else { return true };
        code.descendants(body).any(|node| matches!(code[node], Node::Return(Some(_)) | Node::Yield(_)))
            || code.statements(function.id).iter().all(|&statement| matches!(code[statement], Node::Throw(_)))
    }

    /// The result type of a method that the mocked type has from a library.
    fn library_result(&self, node: NodeKey, mocked: &Ty, method: &MockedMethod, args: &[Value]) -> Option<Ty> {
        let own = std::slice::from_ref(mocked).into();
        let lineage = mocked.declaration().map_or(own, |ty| self.resolver.lineage(ty));
        let classes = args.iter().map(|arg| match &arg.data {
            Data::Foreign(class) if let ForeignOrigin::Class(ty) = &class.origin => ty.clone(),
            _ => Ty::Unknown,
        });
        let call = LibraryCall {
            receiver: mocked,
            owner: mocked,
            params: method.params.iter().zip(args).map(|(param, arg)| own_type(&param.ty, arg)).collect(),
            classes: classes.collect(),
            wanted: self.wanted_type(node).unwrap_or_default(),
        };
        lineage.iter().find_map(|base| {
            let Ty::Foreign(path, _) = base else { return None };
            let returns = (self.behaviour.collaborators.result)(simple_name(*path), &method.name, method.params.len())?;
            Some(LibraryCall { owner: base, ..call.clone() }.result(self.resolver, self.goal.at.file, returns))
        })
    }
}

/// The type of an argument: its static type, or else the class whose factory created it.
fn own_type(declared: &Ty, arg: &Value) -> Ty {
    match &arg.data {
        _ if is_concrete(declared) => declared.clone(),
        Data::Foreign(made) if let ForeignOrigin::Call { path, is_new: false, .. } = &made.origin => {
            path.rsplit_once('.').map_or(Ty::Unknown, |(class, _)| Ty::Foreign(sym(class), Default::default()))
        }
        _ => Ty::Unknown,
    }
}

/// Whether a type is known, and free of type parameters.
fn is_concrete(ty: &Ty) -> bool {
    match ty {
        Ty::Unknown | Ty::Library(_) | Ty::Param(..) => false,
        Ty::Instance(_, parts) | Ty::Foreign(_, parts) => !parts.iter().any(|part| matches!(part, Ty::Param(..))),
        _ => true,
    }
}

impl PathExecutor<'_> {
    /// Whether a stub for one list of arguments certainly does not match the other.
    fn are_told_apart(&self, earlier: &[Value], later: &[Value]) -> bool {
        let differ = |(a, b): (&Value, &Value)| {
            let (a, b) = self.wrapped_id(a).zip(self.wrapped_id(b)).unwrap_or((a.clone(), b.clone()));
            let is_plain = |value: &Value| value.data.object().is_none_or(|object| object.is_variant());
            is_plain(&a) && is_plain(&b) && a.equals(&b) == Some(false)
        };
        earlier.len() != later.len() || earlier.iter().zip(later).any(differ)
    }

    /// The only field of an input such as `AccountId`, which a stub names by its variable and which cannot change.
    fn wrapped_id(&self, value: &Value) -> Option<Value> {
        let object = value.data.object().filter(|it| it.input.get().is_some() && !it.is_mock && !it.is_variant())?;
        let class = object.ty.filter(|_| !self.semantics.objects.copies_structs)?;
        let fields = self.resolver[class].fields.iter().map(|&field| &self.resolver[class.to(field)]);
        let only = fields.filter(|field| !field.modifiers.contains(Modifiers::STATIC)).exactly_one().ok()?;
        let has_setter = self.resolver.methods(class).iter().any(|&it| self.resolver[it].name.starts_with("set"));
        object.field(only.name).filter(|_| {
            !has_setter && self.resolver.ancestors(class).all(|ty| ty == class || self.resolver[ty].fields.is_empty())
        })
    }
}

fn echoed(method: &MockedMethod, args: &[Value]) -> Option<usize> {
    let name = method.name.to_snake_case();
    let stores = Verb::of(&method.name) == Verb::Store;
    let fits = |(param, arg): (&Parameter, &Value)| {
        let own = arg.data.object().filter(|object| !object.is_variant()).and_then(|object| object.ty);
        // An object literal has no class of its own.
        let is_literal =
            own.is_none() && arg.data.object().is_some_and(|object| !object.is_mock && !object.is_variant());
        (own.is_some() && (param.ty == method.result || own == method.result.declaration()))
            || (is_literal && param.ty == method.result && name.starts_with("save"))
    };
    method.params.iter().zip(args).position(fits).filter(|_| stores && !matches!(method.result, Ty::Tuple(_)))
}
