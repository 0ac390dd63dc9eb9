//! Plans scenarios: for each path through a function, a finished test with a fixture, stubs, a call and checks.
//!
//! ```text
//! set_up      reads the test file's own fixture            service, with the mock `members`
//! paths       picks the paths that get a test
//!   search      finds inputs that take each path           findById(7) finds a member, or none
//!   attempt     executes one set of inputs                 returns a view, and has called `save`
//!   checks      derives stubs and checks from that         verify(members).save(member)
//!   expected    follows where each value came from         view.name() is the argument "Grace"
//!   recording   fills in what only a run can tell          the slug is "a-short-text"
//! techniques  turns the main path into another kind of test  a contract, a published message or a snapshot
//! naming      says what the function does on each path     saves the member
//! assembly    declares and names the variables
//! ```

mod ambient;
mod assembly;
mod attempt;
mod changes;
mod checks;
mod contrast;
mod data_classes;
mod equality;
mod error_fields;
mod exchange;
mod expected;
mod fallbacks;
mod fills;
mod interfaces;
mod naming;
mod paging;
mod paths;
mod planned_test;
mod recording;
mod repairs;
mod repetition;
mod requests;
mod search;
mod served;
mod set_up;
mod suite_set_up;
mod techniques;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use lacuna_ir::scenario::{Check, Failure};
use lacuna_ir::{
    Expectation, FuncKey, Literal, Modifiers, Node, NodeKey, Obstacle, PlanType, Reason, Row, Term, TestKind, TestPlan,
    TestSite, TypeKey, Visibility,
};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::Resolver;
pub use recording::{Recording, Recordings, recording_key};
pub use requests::instance_fields;
use rustc_hash::FxHashMap;
pub use set_up::{SetUp, Supplied};
pub use techniques::{TECHNIQUES, builds_large_object, suits};

use self::attempt::Subject;
use self::paths::{Path, Paths};
use self::planned_test::PlannedTest;
use self::recording::Recorder;
use self::requests::Route;
use crate::executor::{Point, Subscription};
use crate::existing::Existing;
use crate::inputs::{Catalog, Shared, Signature};
use crate::mocked_imports::MockedModules;
use crate::names::Names;
use crate::plan_set::PlanSet;

/// Plans the scenarios of one source file.
pub struct Scenarios<'a> {
    names: Names<'a>,
    index: &'a Index,
    existing: &'a Existing<'a>,
    catalog: Catalog,
    /// What runs have shown, if the tests are being recorded.
    recordings: Option<&'a Recordings>,
    set_ups: RefCell<FxHashMap<TypeKey, Option<Rc<SetUp>>>>,
}

/// Which of a function's scenarios are wanted.
pub struct Wanted<'w> {
    /// `Scenario`, or the narrower kind that the user asked for.
    pub kind: TestKind,
    /// The places whose cases the existing tests are known to miss.
    pub gaps: &'w [NodeKey],
    /// The places whose cases have got tests of another kind.
    pub served: &'w [NodeKey],
}

/// What the scenarios of a file cover, whether they are new or the test file has them already.
#[derive(Default)]
pub struct Covered {
    points: Vec<Point>,
    /// The points of the scenarios that are wanted. A report has shown that a branch lacks a test, whatever seems to exist.
    wanted: Vec<Point>,
    /// The statements at which a scenario throws or returns an error.
    pub failures: Vec<NodeKey>,
    /// Each statement at which a scenario fails, paired with each literal argument of that scenario's call.
    pub rejected: Vec<(NodeKey, Literal)>,
}

impl Covered {
    fn add_failing(&mut self, test: &PlannedTest) {
        let mut literals = Vec::new();
        test.act.clone().each_part_mut(&mut |part| {
            if let Term::Literal { value, .. } = part {
                literals.push(value.clone());
            }
        });
        self.failures.extend(&test.failures);
        self.rejected.extend(test.failures.iter().copied().cartesian_product(literals));
    }

    pub fn enters(&self, resolver: &Resolver, function: FuncKey) -> bool {
        resolver[function].body.is_some_and(|body| self.points.contains(&Point::Entered(function.to(body))))
    }

    /// Whether the cases of this kind are covered at a comparison, a switch or a branch.
    pub fn has(&self, resolver: &Resolver, place: NodeKey, kind: TestKind) -> bool {
        let there = || self.points.iter().filter(|point| is_within(resolver, point.node(), &[place]));
        match kind {
            TestKind::Boundary => there().any(|point| matches!(point, Point::Limit(_))) && there().count() > 2,
            TestKind::Branch | TestKind::Mutant => there().any(|point| self.wanted.contains(point)),
            _ => there().count() > 1,
        }
    }
}

/// Whether a node is one of `places`, or lies inside one.
fn is_within(resolver: &Resolver, node: NodeKey, places: &[NodeKey]) -> bool {
    resolver.code(node.file).ancestors(node.id).chain([node.id]).any(|outer| places.contains(&node.to(outer)))
}

/// The expression that decided at a point: the subject of the switch for a label, and the last operand of `&&` or `||`.
fn deciding(resolver: &Resolver, node: NodeKey) -> NodeKey {
    let code = resolver.code(node.file);
    let mut around = code.ancestors(node.id).filter(|&outer| outer != node.id).map(|outer| &code[outer]);
    match (&code[node.id], around.next(), around.next()) {
        (_, Some(Node::Arm { labels, .. }), Some(&Node::Match { subject: Some(subject), .. }))
            if labels.contains(&node.id) =>
        {
            node.to(subject)
        }
        (&Node::Binary { op: lacuna_ir::BinaryOp::And | lacuna_ir::BinaryOp::Or, right, .. }, ..) => {
            deciding(resolver, node.to(right))
        }
        _ => node,
    }
}

impl<'a> Scenarios<'a> {
    pub fn new(
        names: Names<'a>,
        index: &'a Index,
        existing: &'a Existing<'a>,
        shared: &Arc<Shared>,
        recordings: Option<&'a Recordings>,
    ) -> Self {
        let catalog = Catalog::for_scenarios(shared, recordings.is_some());
        Scenarios { names, index, existing, catalog, recordings, set_ups: RefCell::default() }
    }

    pub fn is_recording(&self) -> bool {
        self.recordings.is_some()
    }

    /// Whether the function belongs to a class that is tested with mocks. All its tests are scenarios, so that they share
    /// one fixture.
    pub fn has_fixture(&self, function: FuncKey) -> bool {
        let resolver = self.names.resolver;
        let is_collaborator = |ty: TypeKey| lacuna_semantic::layers::is_collaborator(resolver, ty);
        // Where a mock is only a cast, a constructor's argument of a library's type is mocked unless it has a sample.
        let is_library_dependency = |field: lacuna_ir::VarKey| {
            let ty = resolver.var_ty(field).core();
            self.names.semantics().typing.erased
                && matches!(resolver[field].origin, lacuna_ir::Origin::Var(_))
                && matches!(&ty, lacuna_semantic::resolve::Ty::Foreign(path, _) if (self.names.behaviour().sample)(path).is_none())
                && resolver.shape(&ty).is_none()
        };
        let is_static = resolver[function].modifiers.contains(Modifiers::STATIC);
        resolver.owner(function).filter(|_| !is_static).is_some_and(|class| {
            let fields = resolver.ancestors(class).flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
            let mut fields = fields.filter(|&field| !resolver[field].modifiers.contains(Modifiers::STATIC));
            fields.any(|field| {
                resolver.var_ty(field).declaration().is_some_and(is_collaborator)
                    || is_library_dependency(field)
                    || self.names.is_marked(field, self.names.behaviour().collaborators.injection_marks)
            })
        })
    }

    /// Adds the wanted scenarios of a function to the plan set. The error says why its successful path has none.
    /// `is_untested` says that no test takes any of its paths.
    pub fn plan(
        &self,
        function: FuncKey,
        site: &TestSite,
        is_untested: bool,
        wanted: &Wanted,
        plan_set: &mut PlanSet,
        covered: &mut Covered,
    ) -> Result<(), Reason> {
        let routes = Route::all_of(self.names, self.index, function, wanted.kind != TestKind::Request);
        let mut plan = |route| self.plan_paths((function, route), site, is_untested, wanted, plan_set, covered);
        if routes.iter().all(|route| route.inner_handler().is_none()) {
            return plan(routes.first());
        }
        let open = routes.iter().filter(|route| !route.is_requested());
        open.map(|route| plan(Some(route))).reduce(Result::or).unwrap_or(Ok(()))
    }

    /// Whether a function handles or registers a route to which a scenario can send a request, and no test does.
    pub fn has_open_route(&self, function: FuncKey) -> bool {
        Route::all_of(self.names, self.index, function, false).iter().any(|route| !route.is_requested())
            || self.annotated_route(function).is_some()
            || !crate::routes::InlineRoute::all_in(self.names, function).is_empty()
    }

    /// Whether such a route's handler is written inside the function, which may be tested although the handler is not.
    pub fn has_open_inner_route(&self, function: FuncKey) -> bool {
        self.names.resolver.is_extension(function) && self.has_open_route(function)
    }

    /// The signature of a function, with the result that a test gets once it has waited for it.
    fn signature(&self, function: FuncKey) -> Result<Signature, Reason> {
        let mut signature =
            Signature::of(self.names, function).map_err(|reason| Obstacle::NotCallable.because(reason))?;
        if let Some(Subscription { result, .. }) = Subscription::of(self.names.resolver, function) {
            signature.results = Vec::from_iter((self.names.describe(&result.core()) != "Void").then_some(result));
            signature.subject.results = signature.results.iter().map(|ty| self.names.ty_or_unnamed(ty)).collect();
        }
        Ok(signature.through_handler(self.names).awaited(self.names))
    }

    /// Plans the paths through a function, or through the handler of a route that it registers.
    fn plan_paths(
        &self,
        (function, route): (FuncKey, Option<&Route>),
        site: &TestSite,
        is_untested: bool,
        wanted: &Wanted,
        plan_set: &mut PlanSet,
        covered: &mut Covered,
    ) -> Result<(), Reason> {
        let Names { resolver, file } = self.names;
        if resolver.code(file).has_syntax_error {
            return Err(Obstacle::SyntaxError.because("its file has a syntax error"));
        }
        let writer =
            resolver.program.language(file).test_writer().map_err(|it| Obstacle::Unwritable.because(it.to_string()))?;
        if self.plan_inline_routes(function, Some(site).filter(|_| wanted.kind != TestKind::Request), plan_set) {
            return Ok(());
        }
        let mut signature = self.signature(function)?;
        self.catalog.mocked_modules.get_or_init(|| self.mocked_modules(&signature));
        let set_up = signature.receiver(self.names).and_then(|class| self.set_up(class, &signature));
        self.catalog.set_up.replace(set_up.clone());
        signature.route =
            self.annotated_route(function).filter(|_| set_up.is_none() && wanted.kind != TestKind::Interaction);
        let profile = resolver.program.profile(file);
        let mocking = writer.mocking(&profile);
        let body = function.to(resolver[function].body.ok_or(Obstacle::NotCallable.because("it has no body"))?);
        let (body, prefix) =
            route.and_then(Route::inner_handler).map_or((body, String::new()), |it| (it.0, it.1 + " "));
        let recorder = self.recordings.map(Recorder::new);
        let subject = Subject {
            recorder: recorder.as_ref(),
            aim: None,
            route,
            body,
            names: self.names,
            catalog: &self.catalog,
            signature: &signature,
            mocking,
            samples: Rc::default(),
        };
        let Paths { mut found, obstacle } = paths::of(&subject);
        let plan_of = |test: PlannedTest, label: String| subject.plan(wanted.kind, test, label);
        for probe in recorder.iter().flat_map(|recorder| recorder.missing.take()) {
            plan_set.add_probe(site, plan_of(probe, "probe".into()));
        }
        let mut behaviours = naming::behaviours(self.names, function, &found);
        let valid = route.zip(found.first().filter(|main| main.succeeds));
        if let Some((path, behaviour)) = valid.and_then(|(route, valid)| route.invalid_request(self.names, valid)) {
            found.push(path);
            behaviours.push(Some(behaviour));
        }
        let has_tests = !found.is_empty();
        let mut shown_helpers = rustc_hash::FxHashSet::default();
        for (position, (path, label)) in found.into_iter().zip(behaviours).enumerate() {
            let Some(label) = label else { continue };
            // The guards of a shared helper are tested through its first caller. One of them shows that another calls it.
            let helper =
                path.new_points.first().map(|point| resolver.code(file).enclosing_written_function(point.node().id));
            let is_known = |point: &Point| covered.wanted.contains(point);
            let is_repeated = !path.new_points.is_empty() && path.new_points.iter().all(is_known);
            if position > 0 && is_repeated && !shown_helpers.insert(helper) {
                continue;
            }
            covered.points.extend(&path.new_points);
            if !path.succeeds {
                covered.add_failing(&path.test);
            }
            let is_wanted = match (&path.test.act, route) {
                (Term::Request(_), Some(route)) if route.is_requested() => false,
                (Term::Request(_), _) if wanted.kind == TestKind::Request || !prefix.is_empty() => true,
                _ if wanted.kind == TestKind::Request => false,
                _ if wanted.kind == TestKind::Basic => position == 0 && is_untested,
                _ => self.is_wanted(function, &path, position == 0 && path.succeeds, is_untested, wanted),
            };
            if !is_wanted {
                continue;
            }
            covered.wanted.extend(&path.new_points);
            // The site of another path is the branch that leads to it, which is where `--verify` puts its mutants.
            let branch = path.new_points.first().filter(|_| position > 0).map(|point| point.node());
            let span = branch.map_or(site.span, |node| resolver.program.spans(file)[node.id]);
            let site = &TestSite { span, ..site.clone() };
            // A parameter that is left out of a request is an empty string to the search.
            let label =
                if prefix.is_empty() { label } else { prefix.clone() + &label.replace(" is empty", " is missing") };
            let plan = plan_of(path.test, label);
            let is_routed = route.is_some() && matches!(plan.call, Term::Request(_));
            if is_routed || plan.scenario().is_some_and(|scenario| !self.existing.holds_scenario(scenario)) {
                plan_set.add_plan(site, plan, None);
            }
        }
        match obstacle {
            Some(Reason { obstacle: Obstacle::NoInputs, .. })
                if self.has_fixture(function)
                    && let Some(library) = writer.missing_mock_library(&profile) =>
            {
                Err(Obstacle::MissingLibrary
                    .because(profile.explain_missing_library(format!("the module does not depend on {library}"))))
            }
            Some(reason) => Err(reason),
            None if has_tests => Ok(()),
            None => Err(Obstacle::NoInputs.because("no inputs were found with which it succeeds")),
        }
    }

    /// The modules that the file's scenarios mock. A mock holds for a whole test file, so none is added to a file whose
    /// tests run the real modules.
    fn mocked_modules(&self, signature: &Signature) -> MockedModules {
        let program = self.names.resolver.program;
        if self.names.behaviour().collaborators.mocked_modules.is_empty() {
            return MockedModules::default();
        }
        let text = self.test_file(signature).map_or("", |test| &program.source(test).text);
        if text.trim().is_empty() || text.contains(".mock(") {
            MockedModules::of(self.names)
        } else {
            MockedModules::default()
        }
    }

    /// The existing file in which the tests of a function belong.
    fn test_file(&self, signature: &Signature) -> Option<lacuna_ir::FileId> {
        let (program, file) = (self.names.resolver.program, self.names.file);
        let call = Term::Constant(signature.subject.name.clone());
        let subject = signature.subject.clone();
        let plan = TestPlan {
            kind: TestKind::Scenario,
            subject,
            topic: String::new(),
            call,
            columns: Vec::new(),
            rows: Vec::new(),
        };
        program.file_id(&program.language(file).test_writer().ok()?.place(program, program.source(file), &plan).ok()?)
    }

    /// How the test file of a class sets it up.
    fn set_up(&self, class: TypeKey, signature: &Signature) -> Option<Rc<SetUp>> {
        let Names { resolver, file } = self.names;
        let read = || {
            let program = resolver.program;
            let writer = program.language(file).test_writer().ok()?;
            let mocking = writer.mocking(&program.profile(file));
            SetUp::read(self.names, self.index, self.test_file(signature)?, class, mocking).map(Rc::new)
        };
        self.set_ups.borrow_mut().entry(class).or_insert_with(read).clone()
    }

    /// Whether neither an existing test nor a planned one is likely to take this path.
    fn is_wanted(&self, function: FuncKey, path: &Path, is_main: bool, is_untested: bool, wanted: &Wanted) -> bool {
        let resolver = self.names.resolver;
        let checks = &path.test.checks;
        if wanted.kind == TestKind::Interaction && !checks.iter().any(|check| matches!(check, Check::Called(..))) {
            return false;
        }
        let is_at = |places: &[NodeKey], point: &Point| is_within(resolver, point.node(), places);
        let is_block = |point: &&Point| matches!(resolver[point.node()], Node::Block(_));
        let decisions = path.new_points.iter().filter(|point| !is_block(point)).collect_vec();
        // Rows of another kind check a plain result, but not the objects and calls of the main path.
        let is_plain = !is_main
            || matches!(&checks[..], [Check::Returns(results)] if results.iter().all(|it| it.term().is_some()));
        // A row at a limit says little about a formula, which needs a typical value.
        let is_limit = |point: &&Point| matches!(resolver[point.node()], Node::Binary { op, .. } if op.is_ordering());
        let tests_formula = is_main && path.test.is_pinned && decisions.iter().all(is_limit);
        let is_served = is_plain
            && !tests_formula
            && !decisions.is_empty()
            && decisions.iter().all(|point| {
                is_within(resolver, deciding(resolver, point.node()), wanted.served) || is_at(wanted.served, point)
            });
        let failure =
            checks.iter().find_map(|check| if let Check::Fails(failure) = check { Some(failure) } else { None });
        match failure {
            _ if is_served => false,
            _ if is_untested => true,
            _ if path
                .new_points
                .iter()
                .any(|point| matches!(point, Point::Entered(at) if wanted.gaps.contains(at))) =>
            {
                true
            }
            _ if !is_main && path.new_points.iter().any(|point| is_at(wanted.gaps, point)) => true,
            // Where the tests miss the limits that can be judged, they probably miss the others too.
            _ if !is_main
                && decisions.iter().any(|point| compares_changed_parameter(resolver, point.node()))
                && wanted.gaps.iter().any(|gap| gap.to(resolver.code(gap.file).owner(gap.id)) == function) =>
            {
                true
            }
            Some(failure) => !self.existing.expects_error(function, &error_words(failure)),
            None => is_main && !self.existing.expects_success(function),
        }
    }
}

impl Subject<'_> {
    fn plan(&self, kind: TestKind, test: PlannedTest, label: String) -> TestPlan {
        let PlannedTest { is_async, declares_exceptions, .. } = test;
        let subject = lacuna_ir::Subject { is_async, declares_exceptions, ..self.signature.subject.clone() };
        let scenario = assembly::scenario(self.names, test, self.catalog.set_up.borrow().as_deref());
        let call = scenario.act.clone();
        let rows = vec![Row { label, cells: Vec::new(), expects: Expectation::Scenario(Box::new(scenario)) }];
        TestPlan { kind, subject, topic: String::new(), call, columns: Vec::new(), rows }
    }
}

/// Whether a function gets scenarios of its own without being named. A helper is tested through its callers.
pub fn is_entry(names: Names, function: FuncKey) -> bool {
    let private = if names.semantics().overriding { Visibility::Private } else { Visibility::Package };
    names.resolver[function].visibility > private
}

/// Whether a node is a comparison such as `size > 100`, whose parameter the function may have assigned to before. The
/// arguments of existing tests do not show whether they reach its limit.
fn compares_changed_parameter(resolver: &Resolver, node: NodeKey) -> bool {
    let code = resolver.code(node.file);
    let spans = resolver.program.spans(node.file);
    let Node::Binary { op, left, right } = code[node.id] else { return false };
    let is_changed = |&param: &lacuna_ir::VarId| {
        code.uses(param).any(|read| read == left || read == right)
            && code.assignments(param).any(|assignment| spans[assignment].start < spans[node.id].start)
    };
    op.is_ordering() && code[code.owner(node.id)].params.iter().any(is_changed)
}

/// The names and the message by which a test would recognize an error.
fn error_words(failure: &Failure) -> Vec<String> {
    let ty = if let Some(PlanType::Named { name, .. }) = &failure.ty { Some(name.last().to_string()) } else { None };
    let sentinel = if let Some(Term::Constant(name)) = &failure.cause { Some(name.last().to_string()) } else { None };
    itertools::chain!(ty, sentinel, failure.message.clone()).collect()
}
