//! Plans the request that the framework rejects before the handler runs, because one field of its body breaks a constraint.
//!
//! ```text
//! POST /members with {"name": "", "age": 34}    400, and `members.save` is not called
//! ```

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::scenario::{Check, ExpectedValue};
use lacuna_ir::{Origin, Term, VarKey};
use lacuna_language::serving::RequestPart;

use super::annotated::advice;
use super::{Route, json, response_check};
use crate::layered::serving;
use crate::limits::invalid_literal;
use crate::names::Names;
use crate::scenarios::paths::Path;

impl Route {
    /// The request of the path `valid` with one invalid field, and the words for its behaviour.
    pub fn invalid_request(&self, names: Names, valid: &Path) -> Option<(Path, String)> {
        let Route::Annotated(route) = self else { return None };
        let resolver = names.resolver;
        let errors = &serving(names).errors;
        let param = route.params.iter().find(|param| param.part == RequestPart::Body && param.is_validated)?;
        if !route.kit.has_validator || route.neighbours.contains(&errors.handler_mark) {
            return None;
        }
        // The test would pass, but show a status that the application never sends.
        if advice(names).any(|text| text.contains("UNPROCESSABLE") || text.contains("unprocessable")) {
            return None;
        }
        let mut test = valid.test.clone();
        let Term::Request(request) = &mut test.act else { return None };
        let Term::Record { fields: entries, .. } = request.body.as_mut()? else { return None };
        let fields = json::fields(resolver, resolver.var_ty(param.declarations[0]).declaration()?);
        let (name, fault) = entries.iter_mut().find_map(|(name, term)| {
            let field = *fields.iter().find(|&&field| resolver[field].name == *name)?;
            let Term::Literal { value, .. } = term else { return None };
            let (invalid, fault) = invalid_literal(resolver, field, value).filter(|_| is_checked(names, field))?;
            *value = invalid;
            Some((*name, fault))
        })?;

        let verified =
            test.checks.iter().filter_map(|it| if let Check::Called(call, _) = it { Some(call) } else { None });
        let skipped = verified.chain(test.stubs.iter().map(|stub| &stub.0)).next().cloned().map(|mut call| {
            call.args.iter_mut().for_each(|arg| arg.expected.value = ExpectedValue::Anything);
            Check::NotCalled(call)
        });
        test.checks = [response_check(400, None)].into_iter().chain(skipped).collect_vec();
        test.stubs.truncate(test.wiring_stubs);
        test.is_pinned = false;
        let label = format!("responds with bad request when {} {fault}", name.to_snake_case().replace('_', " "));
        Some((Path { test, new_points: Vec::new(), points: Vec::new(), succeeds: false, was_guessed: false }, label))
    }
}

/// Whether the validator sees a field's constraints. Where a constructor's parameter declares a property, an annotation
/// belongs to the parameter unless it names another target.
fn is_checked(names: Names, field: VarKey) -> bool {
    let resolver = names.resolver;
    let is_parameter =
        matches!(resolver[field].origin, Origin::Var(_)) && resolver.semantics(field.file).extensions.is_some();
    let has_target =
        |&node| ["@field:", "@get:"].iter().any(|it| resolver.program.text(field.to(node)).starts_with(it));
    !is_parameter || resolver[field].annotations.iter().all(has_target)
}
