//! Executes goroutines that the function waits for. Each runs to its end as soon as it is started, and a channel is a
//! queue without a limit. Whatever could make a real run differ from that gets a doubt, so that no test is flaky.
//!
//! ```text
//! g.Go(func() error { … }); g.Wait()     followed, if this call starts only one goroutine
//! go mailer.Send(to)                     a doubt, since the test may end before the call
//! ```

use std::rc::Rc;

use lacuna_ir::{Node, NodeId, NodeKey};
use lacuna_language::library::{Concurrency, Family};
use lacuna_semantic::resolve::Ty;

use super::{Data, Flow, List, PathExecutor, Value};

/// The calls by which a goroutine tells the function that it has ended.
const SIGNALS: [&str; 2] = ["Done", "close"];

#[derive(Default)]
pub struct Tasks {
    /// The places that have started a goroutine.
    started: Vec<NodeKey>,
    /// How many goroutines the running code is inside.
    depth: usize,
    /// A goroutine was started that nothing has waited for since.
    pub is_pending: bool,
    /// The calls on mocks that goroutines have made, by their positions in the trace.
    calls: Vec<usize>,
    /// The errors that the goroutines of a group have returned.
    errors: Vec<Value>,
    closed: Vec<Rc<List>>,
}

impl PathExecutor<'_> {
    /// Executes the `go` statement `node`.
    pub(super) fn start_goroutine(&mut self, node: NodeKey, call: NodeKey) -> Flow<()> {
        let code = self.resolver.code(node.file);
        let is_signal = |it: NodeId| code[it].last_name().is_some_and(|name| SIGNALS.contains(&name.as_str()));
        if code.deep_descendants(call.id).any(is_signal) {
            self.run_task(node, |this| this.evaluate(call))?;
        } else {
            self.may_be_flaky(node);
        }
        Ok(())
    }

    fn may_be_flaky(&mut self, node: NodeKey) -> Value {
        self.lasting_doubt(format!("{} runs concurrently, so a test of it would be flaky", self.quote(node)))
    }

    fn run_task(&mut self, node: NodeKey, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.trace.tasks.started.contains(&node) {
            return Ok(self.may_be_flaky(node));
        }
        self.trace.tasks.started.push(node);
        let first_call = self.trace.calls.len();
        self.trace.tasks.depth += 1;
        let result = work(self);
        self.trace.tasks.depth -= 1;
        self.trace.tasks.is_pending = true;
        // Two goroutines that call one method would do so in any order, and race in a hand-written stub.
        let method = |position: usize| (self.trace.calls[position].mock, self.trace.calls[position].method.name);
        let own = first_call..self.trace.calls.len();
        if own.clone().any(|new| self.trace.tasks.calls.iter().any(|&old| method(old) == method(new))) {
            self.may_be_flaky(node);
        }
        self.trace.tasks.calls.extend(own);
        result
    }

    pub(super) fn on_concurrency(&mut self, node: NodeKey, operation: Concurrency, operands: &[Value]) -> Flow {
        Ok(match (operation, operands) {
            _ if !self.is_scenario() => self.may_fail(node),
            (Concurrency::NewGroup, _) => {
                Data::Tuple([Family::Harmless, Family::Context].map(|it| Data::Opaque(it).computed()).into()).computed()
            }
            (Concurrency::Starts, [_, function]) => {
                let result = self.run_task(node, |this| this.call_back(node, function, Vec::new()))?;
                self.trace.tasks.errors.extend((!result.data.is_absent()).then_some(result));
                Data::Undefined.constant()
            }
            (Concurrency::Waits, _) => {
                self.trace.tasks.is_pending &= self.trace.tasks.depth > 0;
                match &self.trace.tasks.errors[..] {
                    [] => Data::Null.constant(),
                    [only] => only.clone(),
                    _ => self.may_be_flaky(node),
                }
            }
            (Concurrency::Closes, [Value { data: Data::List(channel), .. }]) => {
                self.trace.tasks.closed.push(channel.clone());
                Data::Undefined.constant()
            }
            _ => self.may_fail(node),
        })
    }

    pub(super) fn is_channel(&self, node: NodeKey) -> bool {
        self.is_scenario() && matches!(self.resolver.ty(node), Ty::Channel(_))
    }

    /// Executes `channel <- value`. Only a goroutine may send, since the function itself could block.
    pub(super) fn send(&mut self, node: NodeKey, channel: NodeKey, value: NodeKey) -> Flow<()> {
        let (channel, value) = (self.evaluate(channel)?, self.evaluate(value)?);
        match &channel.data {
            Data::List(queue) if self.trace.tasks.depth > 0 && queue.items.borrow().is_empty() => {
                queue.items.borrow_mut().push(value.copied());
            }
            _ => drop(self.may_be_flaky(node)),
        }
        Ok(())
    }

    /// Takes all values from a channel that has been closed, as a loop over it does.
    pub(super) fn drain(&mut self, node: NodeKey, channel: &Value) -> Vec<Value> {
        match &channel.data {
            Data::List(queue) if self.trace.tasks.closed.iter().any(|closed| Rc::ptr_eq(closed, queue)) => {
                self.trace.tasks.is_pending &= self.trace.tasks.depth > 0;
                queue.items.take()
            }
            _ => {
                self.may_be_flaky(node);
                Vec::new()
            }
        }
    }

    /// The channel and the value of a statement that sends one to the other.
    pub(super) fn as_send(&self, node: NodeKey) -> Option<(NodeKey, NodeKey)> {
        let Node::Other(parts) = self.node(node) else { return None };
        let &[channel, value] = &parts[..] else { return None };
        self.is_channel(node.to(channel)).then(|| (node.to(channel), node.to(value)))
    }
}
