//! Executes promises. A promise is represented by its value, and a rejection by throwing, which is right only where the
//! code waits for the promise or hands it to a caller that does.
//!
//! ```text
//! return this.members.find(id)             the caller waits
//! await Promise.all([a(), b()])            each is waited for
//! this.mailer.send(mail).catch(handler)    the handler gets the error
//! ```

use lacuna_ir::{BinaryOp, Modifiers, Node, NodeId, NodeKey, Sym};
use lacuna_semantic::resolve::{Callee, Ty, simple_name};

use super::{Data, Exit, Flow, PathExecutor, Value};

const HANDLER_METHODS: [&str; 3] = ["then", "catch", "finally"];

/// The type of the value that a promise gives. Any other type is returned as it is.
pub fn settled(ty: &Ty) -> Ty {
    Ty::any_of(ty.members().iter().map(|member| match member {
        Ty::Foreign(path, args) if simple_name(*path) == "Promise" => args.first().cloned().unwrap_or_default(),
        _ => member.clone(),
    }))
}

/// What the code does with a promise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    /// The promise is awaited or given a handler, so its rejection is handled where it is written.
    Here,
    Returned,
    No,
}

impl PathExecutor<'_> {
    pub(super) fn waiting_at(&self, node: NodeKey) -> Waiting {
        let code = self.resolver.code(node.file);
        let Some(parent) = code.parent(node.id) else { return Waiting::No };
        match code[parent] {
            Node::Await(_) => Waiting::Here,
            Node::Return(_) => Waiting::Returned,
            Node::Member { name, .. } if HANDLER_METHODS.contains(&name.as_str()) => Waiting::Here,
            Node::Cast { .. } => self.waiting_at(node.to(parent)),
            Node::If { condition, .. } if condition != node.id => self.waiting_at(node.to(parent)),
            Node::Binary { op: BinaryOp::And | BinaryOp::Or | BinaryOp::Coalesce, right, .. } if right == node.id => {
                self.waiting_at(node.to(parent))
            }
            Node::Composite { .. } => match code.parent(parent).map(|call| node.to(call)) {
                Some(call) if self.is_joining(call) => self.waiting_at(call),
                _ => Waiting::No,
            },
            _ => Waiting::No,
        }
    }

    fn is_joining(&self, call: NodeKey) -> bool {
        matches!(self.node(call), Node::Call { .. })
            && matches!(self.resolver.callee(call), Callee::Library(path) if path == "Promise.all")
    }

    /// Evaluates the list in `Promise.all([…])`, all of whose calls are made even if one rejects. `None` for another list.
    pub(super) fn joined_promises(&mut self, list: NodeKey, items: &[NodeId]) -> Option<Flow> {
        let code = self.resolver.code(list.file);
        let has_spread = items.iter().any(|&item| matches!(code[item], Node::Spread(_)));
        if !self.observes_usage() || has_spread || !self.is_joining(list.to(code.parent(list.id)?)) {
            return None;
        }
        let (mut values, mut rejection) = (Vec::new(), None);
        for &item in items {
            match self.evaluate(list.to(item)) {
                Ok(value) => values.push(value),
                Err(Exit::Throw(error)) if self.trace.has_rejected => drop(rejection.get_or_insert(error)),
                Err(exit) => return Some(Err(exit)),
            }
        }
        Some(rejection.map_or_else(|| Ok(Data::list(values).computed()), |error| Err(Exit::Throw(error))))
    }

    /// Whether the function around `node` waits for a list of promises, such as the one that `node` maps to.
    pub(super) fn joins_promises(&self, node: NodeKey) -> bool {
        let code = self.resolver.code(node.file);
        let body = code[code.owner(node.id)].body;
        self.is_scenario()
            && body.into_iter().flat_map(|body| code.descendants(body)).any(|it| self.is_joining(node.to(it)))
    }

    /// Runs `work`, which creates the promise of the call `node`, and returns its value.
    pub(super) fn promised(&mut self, node: NodeKey, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.waiting_at(node) == Waiting::Here {
            return work(self).inspect_err(|_| self.trace.has_rejected = true);
        }
        self.trace.returns_promise |= self.waiting_at(node) == Waiting::Returned
            && node.to(self.resolver.code(node.file).owner(node.id)) == self.goal.function;
        // A `catch` around a promise that is not awaited does not see its rejection.
        let catching = std::mem::take(&mut self.trace.catching);
        let result = work(self);
        if matches!(result, Err(Exit::Throw(_))) {
            self.trace.has_rejected = true;
            let code = self.resolver.code(node.file);
            let is_in_try = code.ancestors(node.id).any(|outer| matches!(code[outer], Node::Try { .. }));
            if is_in_try || self.waiting_at(node) == Waiting::No {
                self.may_fail(node);
            }
        }
        self.trace.catching = catching;
        result
    }

    pub(super) fn has_handler(&self, promise: NodeKey) -> bool {
        let code = self.resolver.code(promise.file);
        code.parent(promise.id).is_some_and(
            |parent| matches!(code[parent], Node::Member { name, .. } if self.is_handler_call(promise, name)),
        )
    }

    /// Whether a method call gives a promise a handler.
    pub(super) fn is_handler_call(&self, receiver: NodeKey, name: Sym) -> bool {
        self.observes_usage()
            && HANDLER_METHODS.contains(&name.as_str())
            && matches!(self.node(receiver), Node::Call { .. })
    }

    /// Executes `promise.then(…)`, `promise.catch(…)` or `promise.finally(…)`.
    pub(super) fn handle_promise(&mut self, node: NodeKey, promise: NodeKey, name: Sym, args: &[NodeId]) -> Flow {
        let &[handler] = args else { return self.unknown_call(node, args) };
        let is_waited_for = self.waiting_at(node) != Waiting::No;
        // A handler that nothing waits for may run after the test has ended.
        if !is_waited_for && name != "catch" {
            return self.unknown_call(node, args);
        }
        let result = self.promised(node, |this| {
            let depth = this.trace.catching.len();
            this.trace.catching.extend((name == "catch" && is_waited_for).then_some(Ty::Unknown));
            let outcome = this.evaluate(promise);
            this.trace.catching.truncate(depth);
            let handler = this.evaluate(node.to(handler))?;
            match (name.as_str(), outcome) {
                ("then", Ok(value)) | ("catch", Err(Exit::Throw(value))) => {
                    this.call_awaited(node, &handler, vec![value])
                }
                ("finally", outcome @ (Ok(_) | Err(Exit::Throw(_)))) => {
                    this.call_awaited(node, &handler, Vec::new()).and(outcome)
                }
                (_, outcome) => outcome,
            }
        })?;
        Ok(if is_waited_for { result } else { Value::default() })
    }

    /// Calls a function whose result the caller waits for.
    pub(super) fn call_awaited(&mut self, node: NodeKey, function: &Value, args: Vec<Value>) -> Flow {
        match &function.data {
            Data::Closure(key, scope) if !self.resolver[*key].modifiers.contains(Modifiers::GENERATOR) => {
                self.invoke(*key, None, scope.clone(), args)
            }
            _ => self.call_back(node, function, args),
        }
    }
}
