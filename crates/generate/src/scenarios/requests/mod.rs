//! Turns the call of a handler that annotations declare into a request, so that its test also covers the route, the
//! binding of the arguments, the status and the JSON of the response.
//!
//! ```text
//! controller.rename(7, new Rename("Grace"))    PUT /members/7 with {"name": "Grace"}
//! returns ResponseEntity.ok(view)              200, and the body's `name` is "Grace"
//! ```
//!
//! Wherever the framework might do something that is not modelled, the test calls the handler directly instead.

mod json;
mod route;

use itertools::Itertools;
use lacuna_ir::scenario::{Access, Check, Expected, ExpectedValue};
use lacuna_ir::{Harness, HttpRequest, Literal, PlanType, Sym, Term};
use lacuna_language::serving::RequestPart;
pub use route::Route;

use self::json::{JsonReader, JsonWriter};
use crate::executor::{Reader, Trace, Value, status_of};
use crate::inputs::{ScenarioValues, Slot};
use crate::layered::url;
use crate::limits::is_valid;
use crate::names::Names;

/// What replaces the call and the check of its result.
pub struct Exchange {
    pub act: Term,
    pub check: Check,
    /// The inputs without the objects of the body. The handler gets copies of those, which a test cannot name.
    pub values: ScenarioValues,
}

impl Route {
    /// The request with the arguments of `call`, and the response for the handler's `result`.
    pub fn exchange(
        &self,
        names: Names,
        (trace, reader): (&Trace, &mut Reader),
        values: &ScenarioValues,
        call: &Term,
        result: Option<&Value>,
    ) -> Option<Exchange> {
        let Term::Method { receiver, .. } = call else { return None };
        let mut writer = JsonWriter { names, trace, objects: Vec::new() };
        let (mut variables, mut query, mut headers, mut body) = (Vec::new(), Vec::new(), Vec::new(), None);
        for (position, param) in self.params.iter().enumerate() {
            let value = trace.inputs.get(&Slot::argument(position))?;
            if !param.declarations.iter().all(|&declared| is_valid(names.resolver, declared, &value.data)) {
                return None;
            }
            if value.data.is_absent() && param.may_be_missing {
                continue;
            }
            let written = writer.json(value, &names.resolver.var_ty(param.declarations[0]))?;
            match param.part {
                RequestPart::Body if !matches!(written, Term::Literal { .. }) => body = Some(written),
                RequestPart::Body => return None,
                RequestPart::Path => variables.push((param.name.clone(), plain_text(&written)?)),
                RequestPart::Query => query.push((param.name.clone(), plain_text(&written)?)),
                RequestPart::Header => headers.push((param.name.clone(), plain_text(&written)?)),
            }
        }
        let (url, fits) = url(&self.pattern, &variables);
        // A framework may take what follows a dot for the type of the response.
        if !fits || variables.iter().any(|variable| variable.1.contains(['.', '/'])) {
            return None;
        }

        let response = result.and_then(|result| result.data.structure()).filter(|it| it.0.name == self.response_class);
        let (status, content) = match response {
            Some((class, _)) => {
                let [status, content] = [0, 1].map(|at| result?.data.structure_member(class.checked[at]));
                (status_of(status?)?, content)
            }
            None if self.returns_response => return None,
            None => (self.status, result),
        };
        let mut members = vec![("status", ExpectedValue::Equal(Term::untyped(Literal::int(status.into()))))];
        if let Some(content) = content.filter(|content| !content.data.is_absent()) {
            members.push(("body", JsonReader { names, reader, open: Vec::new() }.expected(content)?));
        }
        let members = members.into_iter().map(|(name, value)| (Access::Field(name.into()), untyped(value)));
        let response = ExpectedValue::Object { class: None, members: members.collect_vec(), is_complete: false };

        let mut values = values.clone();
        values.terms.retain(|slot, _| !writer.objects.contains(slot));
        let server = (**receiver).clone();
        let request =
            HttpRequest { harness: Harness::Controller, server, method: self.method, url, query, headers, body };
        Some(Exchange { act: Term::Request(Box::new(request)), check: Check::Returns(vec![untyped(response)]), values })
    }

    /// The fields of the body's objects that hold no input yet. A valid request has them all. The answers of
    /// stubs that end up in the response get their first plain fields, so that there is something to check.
    pub fn unset_fields(&self, names: Names, trace: &Trace, results: &[Value]) -> Vec<(Slot, Sym)> {
        let bodies = self.params.iter().positions(|param| param.part == RequestPart::Body);
        let mut unset = Vec::new();
        for body in bodies.filter_map(|position| trace.inputs.get(&Slot::argument(position))) {
            json::collect_unset(names, body, 0, &mut unset);
        }
        results.iter().for_each(|result| json::collect_unset_in_response(names, result, 0, &mut unset));
        unset
    }
}

fn untyped(value: ExpectedValue) -> Expected {
    Expected { ty: PlanType::Unnamed, value }
}

/// A value as the text of a parameter. An empty string would count as missing, and a comma as a separator.
fn plain_text(value: &Term) -> Option<String> {
    let Term::Literal { value, .. } = value else { return None };
    match value {
        Literal::Text(text) if !text.is_empty() && text.is_ascii() && !text.contains(',') => Some(text.to_string()),
        Literal::Int { value, .. } => Some(value.to_string()),
        Literal::Float { value, .. } => Some(value.to_string()),
        Literal::Bool(value) => Some(value.to_string()),
        _ => None,
    }
}
