//! Completes the calls of functions that return a function, and of handlers, where types are erased.
//!
//! ```text
//! const allow = (role) => (req, res, next) => …     allow('admin')(req, res, next)
//! const rights = (user) => ({ can: (act) => … })    rights(user).can('read')
//! const list: RequestHandler = (req, res) => …      list(req, res, () => undefined)
//! ```

use lacuna_ir::text::Span;
use lacuna_ir::{FuncKey, Literal, Node, PlanType, Sym, Term, TypeRef, sym};
use lacuna_semantic::resolve::Arguments;

use super::{BuildResult, InputBuilder, Recipe, Signature, Slot};
use crate::executor::ITSELF;
use crate::names::Names;

/// The slot whose parts are the arguments of a returned function.
const RETURNED_CALL: Slot = Slot::CALL.part(1 << 19);
/// How many arguments a framework passes to a handler: the request, the response, and the function that goes on.
const HANDLER_ARGUMENTS: usize = 3;

/// A function that the function under test returns with its last statement.
#[derive(Clone, Copy)]
pub struct Returned {
    pub function: FuncKey,
    /// The only property of the returned object, which holds the function. `None` if it is returned by itself.
    property: Option<Sym>,
    /// The function takes a request, and its result means nothing.
    pub is_middleware: bool,
}

impl Returned {
    pub fn by(names: Names, outer: FuncKey) -> Option<Returned> {
        let code = names.resolver.code(outer.file);
        let last = *code.statements(outer.id).last().filter(|_| names.semantics().typing.erased)?;
        let Node::Return(Some(value)) = code[last] else { return None };
        let (inner, property) = match &code[value] {
            Node::Composite { items, .. } if let [only] = items[..] => {
                let Node::Entry { key, value } = code[only] else { return None };
                (value, Some(sym(code[key].as_text()?)))
            }
            _ => (value, None),
        };
        let Node::Function(inner) = code[inner] else { return None };
        let params = &code[inner].params;
        let are_typed = params.iter().all(|&param| code[param].ty.is_some());
        let is_middleware = ["req", "request"].contains(&code[*params.first()?].name.trim_start_matches('_'));
        let function = outer.to(inner);
        // A declared result type decides what a call has to pass.
        let is_any = |ty: &TypeRef| matches!(ty, TypeRef::Named { path, .. } if path[..] == ["any"]);
        let is_undeclared = code[outer.id].returns.as_ref().is_none_or(|ty| is_any(ty) || *ty == TypeRef::Unknown);
        let is_callable = match is_middleware {
            true => is_undeclared || params.len() == HANDLER_ARGUMENTS && are_typed,
            // A decorator is called by the runtime, with a class or a descriptor.
            false => is_undeclared && are_typed && !["target", "object"].contains(&code[params[0]].name.as_str()),
        };
        is_callable.then_some(Returned { function, property, is_middleware })
    }
}

impl InputBuilder<'_> {
    /// Adds the call of the function that the function under test returns, or the arguments that its type requires.
    pub(super) fn with_returned_call(
        &mut self,
        signature: &Signature,
        (mut term, recipe): (Term, Recipe),
    ) -> BuildResult<(Term, Recipe)> {
        if let Some(Returned { function, property, .. }) = signature.returned {
            let (args, recipes) = self.arguments(RETURNED_CALL, function, &Arguments::default())?;
            let term = term.method(property.map_or(ITSELF, |name| name.as_str()), args);
            return Ok((term, Recipe::Applied(Box::new(recipe), property, recipes)));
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
