//! Executes functions that run later than they are written: those that a mock is given, and deferred calls.
//!
//! ```text
//! repo.Update(id, func(order *Order) error { … })     the mock calls the function with an order, and returns its error
//! defer func() { err = wrap(err) }()                  runs after the named results are set, and may change them
//! ```

use lacuna_ir::{FuncKey, Node, NodeKey, PrimitiveKind, Sym, VarKey};
use lacuna_semantic::resolve::Ty;

use super::stubs::MockedMethod;
use super::{Data, Exit, Flow, PathExecutor, StubbedCall, Value};
use crate::inputs::{Request, Slot};
use crate::names::results_in;

/// The argument of a mock's method that the mock calls.
#[derive(Clone)]
pub struct RunCallback {
    pub position: usize,
    /// The slots of the values that it is called with.
    pub args: Vec<Slot>,
}

impl PathExecutor<'_> {
    /// The position of the function that a mock can call, such that the method's result follows from the function's.
    pub(super) fn callback_of(&self, method: &MockedMethod, args: &[Value]) -> Option<usize> {
        let position = args.iter().position(|arg| matches!(arg.data, Data::Closure(..)))?;
        let Ty::Signature(_, result) = self.plain_type(&method.params.get(position)?.ty) else { return None };
        let own = results_in(&method.result);
        let is_error = matches!(&own[..], [only] if only.kind() == Some(PrimitiveKind::Error));
        let fits = own == results_in(&result) || is_error && results_in(&result).ends_with(&own);
        (fits && self.behaviour.collaborators.runs_callbacks).then_some(position)
    }

    /// Calls the argument at `position` of the call that `index` numbers in the trace, and returns the mock's result.
    pub(super) fn run_callback(&mut self, node: NodeKey, index: usize, position: usize) -> Flow {
        let StubbedCall { method, args, answer, .. } = self.trace.calls[index].clone();
        let Ty::Signature(params, _) = self.plain_type(&method.params[position].ty) else {
            return Ok(self.may_fail(node));
        };
        let slots: Vec<_> = (0..params.len()).map(|at| answer.part(usize::MAX - 1).part(at)).collect();
        let mut values = Vec::new();
        for (&slot, ty) in slots.iter().zip(params.iter()) {
            values.push(self.input(&Request::present(slot, Sym::default(), ty))?);
        }
        self.trace.calls[index].callback = Some(RunCallback { position, args: slots });
        let result = self.call_back(node, &args[position], values)?;
        Ok(match &result.data {
            Data::Tuple(several) if !matches!(method.result, Ty::Tuple(_)) => several[several.len() - 1].clone(),
            _ => result,
        })
    }

    /// Builds an input that the code turns out to need.
    pub(super) fn input(&mut self, request: &Request) -> Flow {
        let answers = self.answers.ok_or_else(|| Exit::Lost("it needs an input that was not built".into()))?;
        let recipe = answers.input(request).map_err(Exit::Fail)?;
        let in_subject = std::mem::replace(&mut self.in_subject, false);
        self.finish_answer(&recipe, in_subject)
    }

    /// The type that a defined type stands for. Any other type is returned as it is.
    pub(super) fn plain_type(&self, ty: &Ty) -> Ty {
        let is_defined =
            matches!(ty, Ty::Instance(class, _) if self.resolver[*class].kind == lacuna_ir::TypeKind::Defined);
        if is_defined { self.resolver.underlying_of(ty) } else { ty.clone() }
    }

    /// Runs the calls that `function` has deferred, once its body has ended with `result`. Returns its final result.
    pub(super) fn run_deferred(&mut self, function: FuncKey, result: Flow) -> Flow {
        let deferred = self.frame.deferred.take();
        if deferred.is_empty() || !matches!(result, Ok(_) | Err(Exit::Throw(_))) {
            return result;
        }
        let named = self.result_variables(function);
        if let Ok(value) = &result {
            let values = if let Data::Tuple(several) = &value.data { several.to_vec() } else { vec![value.clone()] };
            let values = values.into_iter().chain(std::iter::repeat_with(Value::default));
            self.frame.vars.borrow_mut().extend(named.iter().copied().zip(values));
        }
        for call in deferred.into_iter().rev() {
            let code = self.resolver.code(call.file);
            let is_literal = code.callee(call.id).is_some_and(|callee| matches!(code[callee], Node::Function(_)));
            // A deferred function literal may recover from a panic.
            if is_literal && result.is_err() {
                self.may_fail(call);
            }
            self.evaluate(call)?;
        }
        let result = result?;
        let mut values: Vec<_> = named.into_iter().map(|var| self.local(var)).collect();
        Ok(match values.len() {
            0 => result,
            1 => values.remove(0),
            _ => Data::Tuple(values.into()).computed(),
        })
    }

    /// A function's named results. Lowering declares them in a first statement, whose text lies before the body.
    fn result_variables(&self, function: FuncKey) -> Vec<VarKey> {
        let code = self.resolver.code(function.file);
        let spans = self.resolver.program.spans(function.file);
        match (code.statements(function.id).first(), code[function.id].body) {
            (Some(&first), Some(body))
                if spans[first].start < spans[body].start
                    && let Node::Let { vars, .. } = &code[first] =>
            {
                vars.iter().map(|&var| function.to(var)).collect()
            }
            _ => Vec::new(),
        }
    }
}
