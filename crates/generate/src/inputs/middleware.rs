//! Completes the calls of middleware and of handlers, where types are erased.
//!
//! ```text
//! const allow = (role) => (req, res, next) => …     allow('admin')(req, res, next)
//! const list: RequestHandler = (req, res) => …      list(req, res, () => undefined)
//! ```

use lacuna_ir::text::Span;
use lacuna_ir::{FuncKey, Literal, Node, PlanType, Term};
use lacuna_semantic::resolve::Arguments;

use super::{BuildResult, InputBuilder, Recipe, Signature, Slot};
use crate::executor::ITSELF;
use crate::names::Names;

/// The slot whose parts are the arguments of a returned middleware.
const MIDDLEWARE_CALL: Slot = Slot::CALL.part(1 << 19);
/// How many arguments a framework passes to a handler: the request, the response, and the function that goes on.
const HANDLER_ARGUMENTS: usize = 3;

/// The middleware that a function returns with its last statement.
pub fn returned_middleware(names: Names, function: FuncKey) -> Option<FuncKey> {
    let code = names.resolver.code(function.file);
    let Node::Return(Some(value)) = code[*code.statements(function.id).last()?] else { return None };
    let Node::Function(inner) = code[value] else { return None };
    let params = &code[inner].params;
    let takes_request = ["req", "request"].contains(&code[*params.first()?].name.trim_start_matches('_'));
    // A declared result type decides what a call has to pass.
    let has_own_types = code[function.id].returns.is_none()
        || params.len() == HANDLER_ARGUMENTS && params.iter().all(|&param| code[param].ty.is_some());
    (names.semantics().typing.erased && takes_request && has_own_types).then_some(function.to(inner))
}

impl InputBuilder<'_> {
    /// Adds the call of the middleware that the function under test returns, or the arguments that its type requires.
    pub(super) fn with_middleware_call(
        &mut self,
        signature: &Signature,
        (mut term, recipe): (Term, Recipe),
    ) -> BuildResult<(Term, Recipe)> {
        if let Some(middleware) = signature.returned {
            let (args, recipes) = self.arguments(MIDDLEWARE_CALL, middleware, &Arguments::default())?;
            return Ok((term.method(ITSELF, args), Recipe::Applied(Box::new(recipe), recipes)));
        }
        if let Term::Call { args, .. } | Term::Method { args, .. } = &mut term
            && args.len() + 1 == HANDLER_ARGUMENTS
            && self.is_declared_as_handler(signature.function)
        {
            let results = vec![(PlanType::Unnamed, Term::untyped(Literal::Undefined))];
            args.push(Term::Lambda { ty: PlanType::Unnamed, params: Vec::new(), results });
        }
        Ok((term, recipe))
    }

    /// Whether the variable or field that holds a function has the framework's type for handlers.
    fn is_declared_as_handler(&self, function: FuncKey) -> bool {
        let program = self.resolver.program;
        let spans = program.spans(function.file)[function.id];
        if !self.shapes_by_usage() || spans.name.end > spans.whole.end {
            return false;
        }
        let after_name = program.source(function.file).slice(Span { start: spans.name.end, end: spans.whole.end });
        let ty = after_name.strip_prefix(':').and_then(|rest| rest.split(['<', '=']).next());
        ty.is_some_and(|ty| ty.trim_end().ends_with("Handler"))
    }
}
