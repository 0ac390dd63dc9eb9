//! Completes what is known about the call of a mock where types are erased, from the code around the call.

use lacuna_ir::{Binding, Modifiers, Node, NodeId, NodeKey, Origin, PrimitiveKind, TypeKey};
use lacuna_language::library::Family;
use lacuna_semantic::resolve::{Symbol, Ty};

use super::promises::{Waiting, settled};
use super::stubs::{MockedMethod, StubbedCall};
use super::{Data, Flow, PathExecutor, Usage, Value};
use crate::inputs::{Request, Slot};
use crate::mocked_imports::MockedModules;
use crate::names::Names;
use crate::rows::Rows;

/// The name of the method that stands for calling a mock itself.
pub const ITSELF: &str = "()";
/// The name of the method that stands for calling a mock with `new`.
const CONSTRUCTS: &str = "new";

impl PathExecutor<'_> {
    /// Fills in a method's result type, and whether it returns a promise, if its declaration does not say.
    pub(super) fn complete_by_context(&self, node: NodeKey, method: &mut MockedMethod) {
        if !self.observes_usage() {
            return;
        }
        if method.name == CONSTRUCTS {
            (method.result, method.is_async) = (Ty::Unknown, false);
            return;
        }
        if self.usage_at(node) == Some(Usage::Mock) && self.waiting_at(node) == Waiting::No && method.is_overloaded {
            // A library's query is both a promise and a builder.
            (method.result, method.is_async) = (Ty::Unknown, false);
            return;
        }
        let result = settled(&method.result);
        method.is_async |= result != method.result;
        method.result = result;
        let is_unknown = |ty: &Ty| {
            matches!(ty, Ty::Unknown | Ty::Library(_) | Ty::Param(..)) || ty.kind() == Some(PrimitiveKind::Any)
        };
        let function = node.to(self.resolver.code(node.file).owner(node.id));
        let promised = self.resolver.result(function);
        let is_in_async =
            self.resolver[function].modifiers.contains(Modifiers::ASYNC) || settled(&promised) != promised;
        if is_unknown(&method.result) {
            // A method such as `toDto` only converts a value.
            let may_be_async = is_in_async && !method.name.starts_with("to");
            method.is_async |=
                self.waiting_at(node) == Waiting::Here || (self.waiting_at(node) == Waiting::Returned && may_be_async);
            // A query builder's `getManyAndCount` returns the rows and their total.
            let total = || self.resolver.primitive(node.file, PrimitiveKind::Number);
            let page = method.name.ends_with("AndCount").then(|| Ty::Tuple([Ty::list(Ty::Unknown), total()].into()));
            let known = self.row_type(node, method).or(page).or_else(|| self.contextual_type(node));
            method.result = known.filter(|ty| !is_unknown(ty)).unwrap_or_default();
        }
    }

    /// The result type of a call such as `prisma.order.findMany(…)`.
    fn row_type(&self, call: NodeKey, method: &MockedMethod) -> Option<Ty> {
        let code = self.resolver.code(call.file);
        let Node::Member { name: table, .. } = code[code.receiver(call.id)?] else { return None };
        Rows::of(Names { resolver: self.resolver, file: call.file })?.result(table, &method.name)
    }

    /// Whether the call continues a chain on a mock that an earlier call has returned, as in `query.where(…).first()`.
    pub(super) fn is_fluent(&self, node: NodeKey, mock: Slot, method: &MockedMethod) -> bool {
        let returns_own_type = self.trace.object(mock).is_some_and(|object| object.mocked == method.result);
        if returns_own_type && matches!(method.result, Ty::Foreign(..)) && !self.observes_usage() {
            return self.is_result_used(node);
        }
        if !self.observes_usage() || method.result != Ty::Unknown || method.is_async {
            return false;
        }
        let collaborators = self.behaviour.collaborators;
        let name = method.name.as_str();
        let is_answer = self.trace.calls.iter().any(|call| call.answer.part(0) == mock);
        match self.usage_at(node) {
            Some(Usage::Mock) => is_answer || collaborators.fluent_methods.contains(&name) || self.is_on_response(node),
            None => is_answer && collaborators.builder_methods.contains(&name) && self.is_result_used(node),
            Some(_) => false,
        }
    }

    /// Whether a call is one of a chain that starts at a handler's response.
    fn is_on_response(&self, call: NodeKey) -> bool {
        let code = self.resolver.code(call.file);
        let root = std::iter::successors(Some(call.id), |&node| code.receiver(node)).last().unwrap_or(call.id);
        matches!(code[root], Node::Name { name, binding: Some(Binding::Var(var)) }
            if ["res", "response", "reply"].contains(&name.as_str()) && matches!(code[var].origin, Origin::Argument(1..)))
    }

    /// Whether a handler returns the result of sending its response, which nothing looks at.
    pub(super) fn ends_response(&self, node: NodeKey, method: &MockedMethod) -> bool {
        let code = self.resolver.code(node.file);
        self.behaviour.collaborators.sending_methods.contains(&method.name.as_str())
            && self.is_on_response(node)
            && self.user_of(node).is_some_and(|(user, _)| matches!(code[user], Node::Return(_)))
    }

    /// Whether an unknown library call may create or use the client of a remote service. That is so for a call that a
    /// constructor makes, one whose promise is passed on, and one on an object that outlives the function.
    pub(super) fn may_use_client(&self, call: NodeKey, receiver: Option<&Value>) -> bool {
        if !self.observes_usage() {
            return false;
        }
        let code = self.resolver.code(call.file);
        let function = call.to(code.owner(call.id));
        let result = self.resolver.result(function);
        let is_async = self.resolver[function].modifiers.contains(Modifiers::ASYNC) || settled(&result) != result;
        let is_promise =
            self.waiting_at(call) == Waiting::Here || self.waiting_at(call) == Waiting::Returned && is_async;
        let inner = |&node: &NodeId| {
            if let Node::Member { object, .. } = code[node] { Some(object) } else { code.receiver(node) }
        };
        let root = std::iter::successors(Some(call.id), inner).last().unwrap_or(call.id);
        let is_kept = match self.resolver.symbol(call.to(root)) {
            Some(Symbol::Library(path)) if self.behaviour.collaborators.built_in_objects.contains(&path.as_str()) => {
                return false;
            }
            Some(Symbol::Var(var)) => self.is_global(var),
            _ => code[root] == Node::This,
        };
        let is_unknown = receiver.is_some_and(|it| matches!(it.data, Data::Unknown | Data::Opaque(Family::Other)));
        !self.in_subject || is_promise || is_kept && is_unknown
    }

    /// Whether a class extends the result of a library's function that is known to need only its options.
    pub(super) fn has_configured_base(&self, class: TypeKey) -> bool {
        let program = self.resolver.program;
        let text = program.source(class.file).slice(program.spans(class.file)[class.id].whole);
        let bases = self.behaviour.collaborators.configured_bases;
        self.is_scenario() && bases.iter().any(|base| text.contains(&format!("extends {base}(")))
    }

    /// Executes `super(options)` for such a base, which rejects options that are missing.
    pub(super) fn configure_base(&mut self, node: NodeKey, args: &[NodeId]) -> Flow<()> {
        let is_set =
            |value: &Value| !matches!(value.data, Data::Unknown | Data::Undefined) && value.data.text() != Some("");
        for options in self.arguments(node, args)? {
            if !options.data.object().is_some_and(|object| object.entries().iter().all(|option| is_set(&option.1))) {
                self.may_fail(node);
            }
        }
        Ok(())
    }

    /// Whether a test that is no scenario would call a module which the scenarios of its file mock.
    pub(super) fn meets_module_mock(&self, callee: NodeKey) -> bool {
        if self.is_scenario()
            || self.is_replay
            || !self.in_subject
            || self.behaviour.collaborators.mocked_modules.is_empty()
        {
            return false;
        }
        let mut root = callee;
        while let Node::Member { object, .. } = *self.node(root) {
            root = root.to(object);
        }
        let names = Names { resolver: self.resolver, file: self.goal.function.file };
        let mut known = self.cache.mocked_modules.borrow_mut();
        known.entry(names.file).or_insert_with(|| MockedModules::of(names)).import_at(self.resolver, root).is_some()
    }

    /// Executes a call of a function that belongs to a mocked module. `None` for any other call.
    pub(super) fn call_mocked_import(&mut self, node: NodeKey, callee: NodeKey, args: &[NodeId]) -> Option<Flow> {
        let mut members = Vec::new();
        let mut root = callee;
        while let Node::Member { object, name } = *self.node(root) {
            members.push(name);
            root = root.to(object);
        }
        let (slot, name) = self.answers?.mocked_import(root)?;
        let mut call = || {
            let mut mock = match self.trace.inputs.get(&slot) {
                Some(known) => known.clone(),
                None => self.input(&Request::present(slot, name, &Ty::Unknown))?,
            };
            for &property in members.iter().skip(1).rev() {
                mock = self.read_stub(&mock, property, false)?;
                self.note_usage(&mock, Usage::Mock);
                if !mock.data.is_mock() {
                    return self.fail(node, &mock);
                }
            }
            self.call_mock(node, &mock, members.first().copied().unwrap_or(ITSELF.into()), args)
        };
        Some(call())
    }

    /// Executes `new this.model(…)`, where a field of the receiver holds a mocked class. `None` for any other `new`.
    pub(super) fn construct_mock(&mut self, node: NodeKey, args: &[NodeId]) -> Option<Flow> {
        let code = self.resolver.code(node.file);
        let class = code.callee(node.id).filter(|_| self.observes_usage())?;
        let Node::Member { object, name } = code[class] else { return None };
        let this = (code[object] == Node::This).then(|| self.this())?;
        let mock = this.data.object()?.field(name).filter(|field| field.data.is_mock())?;
        Some(self.call_mock(node, &mock, CONSTRUCTS.into(), args))
    }

    /// Whether a test of the call's failure is worth having. Where any call may throw, that is one which does work, and
    /// whose rejection the code waits for.
    pub(super) fn may_handle_failure(&self, node: NodeKey, call: &StubbedCall) -> bool {
        match call.method.is_async {
            _ if !self.observes_usage() => true,
            _ if self.is_on_response(node) || call.method.name == CONSTRUCTS => false,
            true => self.waiting_at(node) == Waiting::Here,
            false => {
                let code = self.resolver.code(node.file);
                call.usage != Some(Usage::Mock)
                    && code
                        .callee(node.id)
                        .and_then(|callee| code[callee].last_name())
                        .is_none_or(|name| name != "next")
                    && !["get", "log", "debug", "status", "json", "send"]
                        .iter()
                        .any(|it| call.method.name.starts_with(it))
            }
        }
    }

    /// Whether a method stores the functions that it is given, as a query builder and an event emitter do.
    pub(super) fn only_keeps_functions(&self, node: NodeKey, method: &MockedMethod) -> bool {
        let is_registration = ["on", "once", "addEventListener", "addListener", "where", "andWhere", "orWhere"]
            .contains(&method.name.as_str());
        self.observes_usage() && (is_registration || (self.usage_at(node) == Some(Usage::Mock) && !method.is_async))
    }

    /// The position of the function that a method such as `transaction` calls with the mock itself.
    pub(super) fn transaction_work(&self, method: &MockedMethod, args: &[Value]) -> Option<usize> {
        let is_transaction = self.behaviour.collaborators.transaction_methods.contains(&method.name.as_str());
        args.iter()
            .position(|arg| matches!(arg.data, Data::Closure(..)))
            .filter(|&position| is_transaction && position == 0)
    }
}
