//! Turns the call of a handler into a request, so that its test also covers the route, the binding of the arguments,
//! the status and the JSON of the response.
//!
//! ```text
//! controller.rename(7, new Rename("Grace"))    PUT /members/7 with {"name": "Grace"}
//! returns ResponseEntity.ok(view)              200, and the body's `name` is "Grace"
//! ```
//!
//! Wherever the framework might do something that is not modelled, the test calls an annotated handler directly instead.
//! A handler that is written inside its route's registration cannot be called, so that path gets no test.

mod annotated;
mod invalid;
mod json;
mod registered;
mod route;

pub(super) use json::collect_corrections;

use itertools::Itertools;
use lacuna_ir::scenario::{Access, Check, Expected, ExpectedValue};
use lacuna_ir::{FuncKey, HttpRequest, Literal, NodeKey, PlanType, Sym, Term};
use lacuna_semantic::index::Index;

pub use self::json::{JsonWriter, fields as instance_fields};
use self::registered::RegisteredRoute;
use self::route::AnnotatedRoute;
use super::checks::Ending;
use crate::executor::{PathRun, Trace, Value};
use crate::inputs::{Choice, ScenarioValues, Slot};
use crate::names::Names;

pub enum Route {
    Annotated(AnnotatedRoute),
    Registered(RegisteredRoute),
}

/// What replaces the call and the check of its result.
pub struct Exchange {
    pub act: Term,
    pub check: Check,
    /// The inputs without the objects of the body. The handler gets copies of those, which a test cannot name.
    pub values: ScenarioValues,
}

impl Route {
    /// The route that a function handles, or the routes that it registers. With `needs_json`, there is none unless a
    /// test can check the JSON of a response.
    pub fn all_of(names: Names, index: &Index, function: FuncKey, needs_json: bool) -> Vec<Route> {
        if let Some(route) = AnnotatedRoute::of(names, index, function) {
            return Vec::from_iter((route.kit.has_json || !needs_json).then_some(Route::Annotated(route)));
        }
        RegisteredRoute::all_in(names, index, function).into_iter().map(Route::Registered).collect()
    }

    /// An existing test sends a request to the route.
    pub fn is_requested(&self) -> bool {
        match self {
            Route::Annotated(route) => route.is_requested,
            Route::Registered(route) => route.is_requested,
        }
    }

    /// The body of the handler and the route's method and path, if the handler is written inside the registration.
    pub fn inner_handler(&self) -> Option<(NodeKey, String)> {
        let Route::Registered(route) = self else { return None };
        Some((route.body, format!("{} {}", route.method, route.pattern)))
    }

    /// The request that takes the path of `run`, and its response. `call` is the call of the function under test.
    pub fn exchange(
        &self,
        names: Names,
        run: &mut PathRun,
        values: &ScenarioValues,
        call: &Term,
        ending: &Ending,
    ) -> Option<Exchange> {
        match self {
            Route::Annotated(route) => route.exchange(names, run, values, call, ending),
            Route::Registered(route) => route.exchange(names, run, values, call, ending),
        }
    }

    /// The objects that the framework builds from the request's body.
    fn bodies<'t>(&self, trace: &'t Trace) -> Vec<&'t Value> {
        match self {
            Route::Annotated(route) => route.body_slot().and_then(|slot| trace.inputs.get(&slot)).into_iter().collect(),
            Route::Registered(_) => trace.routing.received.iter().map(|received| &received.0).collect(),
        }
    }

    /// The fields of the body's objects that hold no input yet. A valid request has them all. The answers of
    /// stubs that end up in the response get their first plain fields, so that there is something to check.
    pub fn unset_fields(&self, names: Names, trace: &Trace, results: &[Value]) -> Vec<(Slot, Sym)> {
        let mut unset = Vec::new();
        self.bodies(trace).into_iter().for_each(|body| json::collect_unset(names, body, 0, &mut unset));
        let sent = trace.routing.response.iter().flat_map(|response| &response.payload);
        results.iter().chain(sent).for_each(|result| json::collect_unset_in_response(names, result, 0, &mut unset));
        unset
    }

    /// The choices that replace the values in the body which its constraints reject.
    pub fn corrections(&self, names: Names, trace: &Trace) -> Vec<(Slot, Choice)> {
        let mut corrections = Vec::new();
        self.bodies(trace).into_iter().for_each(|body| json::collect_corrections(names, body, 0, &mut corrections));
        corrections
    }
}

impl Exchange {
    /// `copied` holds the slots of the objects that the request's body stands for.
    fn new(
        request: HttpRequest,
        status: u16,
        content: Option<(&str, ExpectedValue)>,
        values: &ScenarioValues,
        copied: &[Slot],
    ) -> Exchange {
        let mut values = values.clone();
        values.terms.retain(|slot, _| !copied.contains(slot));
        Exchange { act: Term::Request(Box::new(request)), check: response_check(status, content), values }
    }
}

/// The check of a response. `content` is one of the members that [`HttpRequest`] lists, with its name.
fn response_check(status: u16, content: Option<(&str, ExpectedValue)>) -> Check {
    let status = ("status", ExpectedValue::Equal(Term::untyped(Literal::int(status.into()))));
    let members = [status].into_iter().chain(content).map(|(name, value)| (Access::Field(name.into()), untyped(value)));
    let response = ExpectedValue::Object { class: None, members: members.collect_vec(), is_complete: false };
    Check::Returns(vec![untyped(response)])
}

fn untyped(value: ExpectedValue) -> Expected {
    Expected { ty: PlanType::Unnamed, value }
}

fn exact_text(text: &str) -> ExpectedValue {
    ExpectedValue::Equal(Term::untyped(Literal::Text(text.into())))
}
