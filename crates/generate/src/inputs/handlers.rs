//! Builds the arguments of a handler, and calls the handler, the middleware or the option that a function returns.
//!
//! ```text
//! func (h *Handler) Get(c *gin.Context)         h.Get(c)
//! func Auth(next http.Handler) http.Handler     Auth(next).ServeHTTP(rec, req)
//! func WithPort(port int) func(*Server)         WithPort(8080)(server)
//! ```

use std::rc::Rc;

use lacuna_ir::{FuncKey, PrimitiveKind, Sym, Term, TypeKind, sym};
use lacuna_language::behaviour::{NEXT_HANDLER, Sample};
use lacuna_language::library::Family;
use lacuna_semantic::resolve::Ty;

use super::{BuildResult, BuiltValue, InputBuilder, Optionality, Recipe, Signature, Slot};
use crate::executor::{Data, ForeignOrigin};
use crate::names::{Names, results_in};

/// The arguments of returned functions get the positions from this one on.
const MAX_OWN_ARGUMENTS: usize = 10;
const MAX_HANDLER_ARGUMENTS: usize = 4;
/// A middleware's factory returns the middleware, which returns the handler.
const MAX_FURTHER_CALLS: usize = 2;

/// A call of a function that the function under test returns.
struct FurtherCall {
    /// The method through which the function is called, or empty if it is called directly.
    method: &'static str,
    params: Vec<Ty>,
}

impl Signature {
    /// If the function returns another, such as a handler or an option, the signature of calling that in turn.
    pub fn through_handler(mut self, names: Names) -> Signature {
        let (calls, mut results) = further_calls(names, self.function);
        if !calls.is_empty() {
            self.subject.returns_error = results.pop_if(|last| is_error(last)).is_some();
            self.subject.results = results.iter().map(|ty| names.ty_or_unnamed(ty)).collect();
            self.results = results;
        }
        self
    }
}

/// The calls that a test makes in turn, each on the function that the one before has returned, and the results of the last.
fn further_calls(names: Names, function: FuncKey) -> (Vec<FurtherCall>, Vec<Ty>) {
    let mut calls = Vec::new();
    let mut results = results_in(&names.resolver.result(function));
    while let [returned] = &results[..]
        && calls.len() < MAX_FURTHER_CALLS
        && let Some((call, next)) = call_of(names, returned)
    {
        calls.push(call);
        results = next;
    }
    (calls, results)
}

/// How a test calls a function of the type `ty`, and the types of the results.
fn call_of(names: Names, ty: &Ty) -> Option<(FurtherCall, Vec<Ty>)> {
    let resolver = names.resolver;
    match sample_of(names, ty) {
        Some(Sample::Handler(method, params, returns_error)) => {
            let results = returns_error.then(|| resolver.primitive(names.file, PrimitiveKind::Error));
            let params = params.iter().map(|path| library_type(path)).collect();
            return Some((FurtherCall { method, params }, Vec::from_iter(results)));
        }
        Some(Sample::Middleware(handler)) => {
            let handler = vec![library_type(handler)];
            return Some((FurtherCall { method: "", params: handler.clone() }, handler));
        }
        _ => {}
    }
    let is_defined = ty.declaration().is_some_and(|class| resolver[class].kind == TypeKind::Defined);
    let Ty::Signature(params, result) = (if is_defined { resolver.underlying_of(ty) } else { ty.clone() }) else {
        return None;
    };
    // A function's type does not say whether its last parameter is variadic.
    let is_callable = names.semantics().objects.struct_literals && !matches!(params.last(), Some(Ty::List(_)));
    is_callable.then(|| (FurtherCall { method: "", params: params.to_vec() }, results_in(&result)))
}

fn is_error(ty: &Ty) -> bool {
    ty.kind() == Some(PrimitiveKind::Error)
}

fn sample_of(names: Names, ty: &Ty) -> Option<Sample> {
    match ty {
        Ty::Foreign(path, _) => (names.behaviour().sample)(path),
        Ty::Pointer(target) if let Ty::Foreign(path, _) = &**target => (names.behaviour().sample)(&format!("*{path}")),
        _ => None,
    }
}

/// The library's type at this path. The path of a pointer type starts with `*`.
fn library_type(path: &str) -> Ty {
    let ty = Ty::Foreign(sym(path.trim_start_matches('*')), Default::default());
    if path.starts_with('*') { Ty::Pointer(Rc::new(ty)) } else { ty }
}

impl InputBuilder<'_> {
    /// Whether the value being built is itself an argument, or the receiver, of a scenario's call.
    pub(super) fn is_argument_of_scenario(&self) -> bool {
        let is_argument = |slot| (0..MAX_OWN_ARGUMENTS + MAX_HANDLER_ARGUMENTS).any(|at| Slot::CALL.part(at) == slot);
        self.catalog.is_for_scenarios
            && matches!(self.open[..], [(slot, _)] if is_argument(slot) || slot == Slot::RECEIVER)
    }

    /// The part of a handler's exchange that has this kind. The writer knows how to create one of the type `ty`.
    pub(super) fn exchange_part(&self, ty: &Ty, kind: &'static str) -> BuildResult {
        let part = Data::foreign(Family::Other, ForeignOrigin::Exchange(kind));
        Ok(BuiltValue::exact(Term::Mock { ty: self.names.ty(ty)?, members: Vec::new() }, Recipe::Known(part)))
    }

    /// Adds the calls of the functions that the function under test returns.
    pub(super) fn with_handler_call(
        &mut self,
        signature: &Signature,
        (mut term, mut recipe): (Term, Recipe),
    ) -> BuildResult<(Term, Recipe)> {
        let mut slots = (MAX_OWN_ARGUMENTS..).map(|position| Slot::CALL.part(position));
        for FurtherCall { method, params } in &further_calls(self.names, signature.function).0 {
            let argument = |(ty, slot)| {
                let is_handler = matches!(sample_of(self.names, ty), Some(Sample::Handler(..)));
                let name = if is_handler { sym(NEXT_HANDLER) } else { Sym::default() };
                self.named_value(name, slot, ty, Optionality::Present)?.given()
            };
            let (args, recipes) = params.iter().zip(&mut slots).map(argument).collect::<BuildResult<_>>()?;
            term = term.method(method, args);
            recipe = Recipe::Applied(Box::new(recipe), None, recipes);
        }
        Ok((term, recipe))
    }
}
