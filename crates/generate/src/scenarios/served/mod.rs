//! Plans the scenarios that send a request and check the response, where bodies are plain objects.
//!
//! ```text
//! router.post('/orders', (req, res) => …)      POST /orders with { sku: 'A-1' } answers 201 with the order
//! @Get(':id') find(@Param('id') id: string)    GET /orders/7 answers 404 if the service finds nothing
//! ```

mod request;
mod response;

use std::rc::Rc;

use lacuna_ir::{Expectation, FuncKey, Row, Term, TestKind, TestPlan, TestSite};
use lacuna_semantic::index::Declared;

use self::request::Outgoing;
use self::response::Response;
use super::attempt::Subject;
use super::checks::Ending;
use super::expected::Observer;
use super::planned_test::PlannedTest;
use super::recording::Recorder;
use super::requests::Exchange;
use super::{Scenarios, assembly, naming, paths};
use crate::executor::PathRun;
use crate::inputs::{ScenarioValues, Signature};
use crate::names::Names;
use crate::plan_set::PlanSet;
use crate::routes::{AnnotatedRoute, InlineRoute, ServedRoute};

/// The request and the check of its response that replace the call `act`, and whether that check pins a computed value.
/// `None` if the subject has no route, or if a request cannot carry its inputs.
pub fn exchange(
    subject: &Subject,
    run: &mut PathRun,
    values: &ScenarioValues,
    act: &Term,
    ending: &Ending,
) -> Option<(Exchange, bool)> {
    let (outgoing, response) = match subject.signature.route.as_deref()? {
        ServedRoute::Inline(route) => (Outgoing::for_inline(route, &run.trace, act)?, Response::sent(&run.trace)?),
        ServedRoute::Annotated(route) => {
            (Outgoing::for_annotated(route, &run.trace, act)?, Response::of(route, ending)?)
        }
    };
    // The handler gets copies of the request's objects, which a test cannot name.
    let mut values = values.clone();
    values.terms.retain(|slot, _| !outgoing.objects.contains(slot));
    let mut observer = Observer {
        names: subject.names,
        trace: &run.trace,
        reader: &mut run.reader,
        values: &values,
        is_pinned: false,
        open: Vec::new(),
        result: None,
        wants_changes: false,
    };
    let check = response.check(&mut observer)?;
    let is_pinned = observer.is_pinned;
    Some((Exchange { act: Term::Request(Box::new(outgoing.request)), check, values }, is_pinned))
}

impl Scenarios<'_> {
    /// The route to which the scenarios of a controller's method send requests, unless a test does so already.
    pub(super) fn annotated_route(&self, handler: FuncKey) -> Option<Rc<ServedRoute>> {
        let route = AnnotatedRoute::of(self.names, self.index, handler).filter(|route| !route.is_requested)?;
        Some(Rc::new(ServedRoute::Annotated(route)))
    }

    /// Adds the scenarios of the inline routes that `function` registers and that no test requests. `site` is that of
    /// the function, or `None` for a file's top level. Returns whether any of the routes has a test now.
    pub fn plan_inline_routes(&self, function: FuncKey, site: Option<&TestSite>, plan_set: &mut PlanSet) -> bool {
        let program = self.names.resolver.program;
        let mut has_tests = false;
        for route in InlineRoute::all_in(self.names, function) {
            let mut endpoints = self.index.endpoints(program, function.file).into_iter();
            let is_it = |declared| matches!(declared, Declared::Call { call, .. } if call == route.call);
            if endpoints.any(|endpoint| is_it(endpoint.declared) && endpoint.is_requested) {
                has_tests = true;
                continue;
            }
            let own_site = TestSite {
                path: program.source(function.file).path.clone(),
                kind: TestKind::Scenario,
                symbol: format!("{} {}", route.method, route.pattern),
                span: program.spans(function.file)[route.call.id],
            };
            for plan in self.plans_of(route, site.unwrap_or(&own_site), plan_set).unwrap_or_default() {
                has_tests = true;
                if !plan.scenario().is_some_and(|scenario| self.existing.holds_scenario(scenario)) {
                    plan_set.add_plan(site.unwrap_or(&own_site), plan, None);
                }
            }
        }
        has_tests
    }

    fn plans_of(&self, route: InlineRoute, site: &TestSite, plan_set: &mut PlanSet) -> Option<Vec<TestPlan>> {
        let Names { resolver, file } = self.names;
        let writer = resolver.program.language(file).test_writer().ok()?;
        let profile = resolver.program.profile(file);
        if resolver.code(file).has_syntax_error
            || writer.missing_request_library(&profile, route.server.harness).is_some()
        {
            return None;
        }
        let handler = route.handler;
        let signature = Signature::of_route(self.names, route).ok()?;
        self.catalog.mocked_modules.get_or_init(|| self.mocked_modules(&signature));
        self.catalog.set_up.replace(None);
        let recorder = self.recordings.map(Recorder::new);
        let subject = Subject {
            aim: None,
            recorder: recorder.as_ref(),
            route: None,
            body: handler.to(resolver[handler].body?),
            names: self.names,
            catalog: &self.catalog,
            signature: &signature,
            mocking: writer.mocking(&profile),
            samples: Rc::default(),
        };
        let paths = paths::of(&subject);
        let plan = |test: PlannedTest, label: String| {
            let scenario = assembly::scenario(self.names, test, None);
            TestPlan {
                kind: TestKind::Scenario,
                subject: signature.subject.clone(),
                topic: String::new(),
                call: scenario.act.clone(),
                columns: Vec::new(),
                rows: vec![Row { label, cells: Vec::new(), expects: Expectation::Scenario(Box::new(scenario)) }],
            }
        };
        for probe in recorder.iter().flat_map(|recorder| recorder.missing.take()) {
            plan_set.add_probe(site, plan(probe, "probe".into()));
        }
        // Tests of the rejections alone would make the route look tested.
        let found = Some(paths).filter(|paths| paths.obstacle.is_none())?.found;
        let labels = naming::behaviours(self.names, handler, &found);
        Some(found.into_iter().zip(labels).filter_map(|(path, label)| Some(plan(path.test, label?))).collect())
    }
}
