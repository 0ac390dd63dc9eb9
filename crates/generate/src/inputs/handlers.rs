//! Builds the arguments of a handler, and calls the handler that a middleware or a factory returns.
//!
//! ```text
//! func (h *Handler) Get(c *gin.Context)         h.Get(c)
//! func Auth(next http.Handler) http.Handler     Auth(next).ServeHTTP(rec, req)
//! ```

use std::rc::Rc;

use lacuna_ir::{Sym, Term, sym};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::Family;
use lacuna_semantic::resolve::Ty;

use super::{BuildResult, BuiltValue, InputBuilder, Optionality, Recipe, Signature, Slot};
use crate::executor::{Data, ForeignOrigin};
use crate::names::Names;

/// The arguments of a returned handler get the positions from this one on.
const MAX_OWN_ARGUMENTS: usize = 10;
const MAX_HANDLER_ARGUMENTS: usize = 2;

impl Signature {
    /// If the function returns a handler, the signature of calling that handler in turn.
    pub fn through_handler(mut self, names: Names) -> Signature {
        if let ([Ty::Foreign(path, _)], false) = (&self.results[..], self.subject.returns_error)
            && let Some(handler @ Sample::Handler(_, _, returns_error)) = (names.behaviour().sample)(path)
        {
            self.results.clear();
            self.subject.results.clear();
            self.subject.returns_error = returns_error;
            self.handler = Some(handler);
        }
        self
    }
}

impl InputBuilder<'_> {
    /// Whether the value being built is itself an argument of a scenario's call.
    pub(super) fn is_argument_of_scenario(&self) -> bool {
        let is_argument = |slot| (0..MAX_OWN_ARGUMENTS + MAX_HANDLER_ARGUMENTS).any(|at| Slot::CALL.part(at) == slot);
        self.catalog.is_for_scenarios && matches!(self.open[..], [(slot, _)] if is_argument(slot))
    }

    /// The part of a handler's exchange that has this kind. The writer knows how to create one of the type `ty`.
    pub(super) fn exchange_part(&self, ty: &Ty, kind: &'static str) -> BuildResult {
        let part = Data::foreign(Family::Other, ForeignOrigin::Exchange(kind));
        Ok(BuiltValue::exact(Term::Mock { ty: self.names.ty(ty)?, members: Vec::new() }, Recipe::Known(part)))
    }

    /// Adds the call of the handler that the function under test returns, if it returns one.
    pub(super) fn with_handler_call(
        &mut self,
        signature: &Signature,
        (term, recipe): (Term, Recipe),
    ) -> BuildResult<(Term, Recipe)> {
        let Some(Sample::Handler(method, params, _)) = signature.handler else { return Ok((term, recipe)) };
        let argument = |(position, path): (usize, &&str)| {
            let ty = Ty::Foreign(sym(path.trim_start_matches('*')), Default::default());
            let ty = if path.starts_with('*') { Ty::Pointer(Rc::new(ty)) } else { ty };
            let slot = Slot::CALL.part(MAX_OWN_ARGUMENTS + position);
            self.named_value(Sym::default(), slot, &ty, Optionality::Present)?.given()
        };
        let (args, recipes) = params.iter().enumerate().map(argument).collect::<BuildResult<_>>()?;
        Ok((term.method(method, args), Recipe::Applied(Box::new(recipe), recipes)))
    }
}
