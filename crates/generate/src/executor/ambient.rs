//! Executes calls on a context that a library keeps for the current thread, such as Spring Security's. What the context
//! holds is an input of the test.
//!
//! ```text
//! SecurityContextHolder.getContext().getAuthentication()    a mock, which the test has put there
//! ```

use lacuna_ir::{NodeKey, sym};
use lacuna_language::library::Ambient;
use lacuna_semantic::resolve::Ty;

use super::{Data, Flow, ForeignOrigin, PathExecutor, Value};
use crate::inputs::{Addition, Request, Slot};

/// What an execution has done with a thread's context.
pub struct AmbientUse {
    pub context: &'static Ambient,
    /// The slot of what the test has to put into the context, if the code reads it before it sets it.
    pub input: Option<Slot>,
    pub current: Value,
    pub is_changed: bool,
}

impl PathExecutor<'_> {
    /// Executes the context's getter, or its setter if the call has an argument.
    pub(super) fn on_ambient(&mut self, node: NodeKey, context: &'static Ambient, operands: &[Value]) -> Flow {
        let is_the_context = matches!(&operands[0].data, Data::Foreign(own)
            if matches!(own.origin, ForeignOrigin::Call { path, .. } if path == context.lookup));
        if !is_the_context || !self.is_scenario() || !self.in_subject {
            return Ok(self.may_fail(node));
        }
        let input = self.trace.ambient.as_ref().and_then(|used| used.input);
        if let Some(value) = operands.get(1) {
            self.trace.ambient = Some(AmbientUse { context, input, current: value.clone(), is_changed: true });
            return Ok(Data::Undefined.constant());
        }
        if let Some(used) = &self.trace.ambient {
            return Ok(used.current.clone());
        }
        let slot = Slot::RECEIVER.addition(&Addition::Inject(sym(context.lookup)));
        let ty = Ty::Foreign(sym(context.content), Default::default());
        let current = self.input(&Request { is_optional: true, ..Request::present(slot, sym(context.name), &ty) })?;
        self.trace.ambient =
            Some(AmbientUse { context, input: Some(slot), current: current.clone(), is_changed: false });
        Ok(current)
    }
}
