//! Plans scenarios: for each path through a function, a finished test with a fixture, stubs, a call and checks.
//!
//! ```text
//! set_up      reads the test file's own fixture            service, with the mock `members`
//! paths       searches for inputs that take each path      findById(7) finds a member, or none
//!   attempt     executes one set of inputs                 returns a view, and has called `save`
//!   checks      derives stubs and checks from that         verify(members).save(member)
//!   expected    follows where each value came from         view.name() is the argument "Grace"
//! naming      says what the function does on each path     saves the member
//! assembly    declares and names the variables
//! ```

mod assembly;
mod attempt;
mod checks;
mod expected;
mod naming;
mod paths;
mod set_up;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use lacuna_ir::scenario::{Check, Failure};
use lacuna_ir::{
    Expectation, FuncKey, NodeKey, Obstacle, PlanType, Reason, Row, Term, TestKind, TestPlan, TestSite, TypeKey,
    Visibility,
};
use lacuna_semantic::index::Index;
use rustc_hash::FxHashMap;
pub use set_up::{SetUp, Supplied};

use self::attempt::Subject;
use self::paths::{Path, Paths};
use crate::executor::Point;
use crate::existing::Existing;
use crate::inputs::{Catalog, Shared, Signature};
use crate::names::Names;
use crate::plan_set::PlanSet;

/// Plans the scenarios of one source file.
pub struct Scenarios<'a> {
    names: Names<'a>,
    index: &'a Index,
    existing: &'a Existing<'a>,
    catalog: Catalog,
    set_ups: RefCell<FxHashMap<TypeKey, Option<Rc<SetUp>>>>,
}

/// Which of a function's scenarios are wanted.
pub struct Wanted<'w> {
    /// `Scenario`, or the narrower kind that the user asked for.
    pub kind: TestKind,
    /// No test runs the function, or the user named it.
    pub is_untested: bool,
    /// The places whose cases the existing tests are known to miss.
    pub gaps: &'w [NodeKey],
    /// The places whose cases have got tests of another kind.
    pub served: &'w [NodeKey],
}

impl<'a> Scenarios<'a> {
    pub fn new(names: Names<'a>, index: &'a Index, existing: &'a Existing<'a>, shared: &Arc<Shared>) -> Self {
        Scenarios { names, index, existing, catalog: Catalog::for_scenarios(shared), set_ups: RefCell::default() }
    }

    /// Whether the function belongs to a class that is tested with mocks. All its tests are scenarios, so that they share
    /// one fixture.
    pub fn has_fixture(&self, function: FuncKey) -> bool {
        let resolver = self.names.resolver;
        let is_collaborator = |ty: TypeKey| lacuna_semantic::layers::is_collaborator(resolver, ty);
        let is_static = resolver[function].modifiers.contains(lacuna_ir::Modifiers::STATIC);
        resolver.owner(function).filter(|_| !is_static).is_some_and(|class| {
            let fields = resolver.ancestors(class).flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
            let mut fields = fields.filter(|&field| !resolver[field].modifiers.contains(lacuna_ir::Modifiers::STATIC));
            fields.any(|field| {
                resolver.var_ty(field).declaration().is_some_and(is_collaborator)
                    || self.names.is_marked(field, self.names.behaviour().collaborators.injection_marks)
            })
        })
    }

    /// Adds the wanted scenarios of a function to the plan set. The error says why its successful path has none.
    pub fn plan(
        &self,
        function: FuncKey,
        site: &TestSite,
        wanted: &Wanted,
        plan_set: &mut PlanSet,
    ) -> Result<(), Reason> {
        let Names { resolver, file } = self.names;
        if resolver.code(file).has_syntax_error {
            return Err(Obstacle::SyntaxError.because("its file has a syntax error"));
        }
        let writer =
            resolver.program.language(file).test_writer().map_err(|it| Obstacle::Unwritable.because(it.to_string()))?;
        let signature = Signature::of(self.names, function).map_err(|reason| Obstacle::NotCallable.because(reason))?;
        let set_up = signature.receiver(self.names).and_then(|class| self.set_up(class, &signature));
        self.catalog.set_up.replace(set_up.clone());
        let profile = resolver.program.profile(file);
        let mocking = writer.mocking(&profile);
        let body = function.to(resolver[function].body.ok_or(Obstacle::NotCallable.because("it has no body"))?);
        let subject = Subject {
            body,
            names: self.names,
            catalog: &self.catalog,
            signature: &signature,
            mocking,
            samples: Rc::default(),
        };
        let Paths { found, obstacle } = paths::of(&subject);
        let behaviours = naming::behaviours(&found);
        let has_tests = !found.is_empty();
        for (position, (path, label)) in found.into_iter().zip(behaviours).enumerate() {
            if !self.is_wanted(function, &path, position == 0, wanted) {
                continue;
            }
            let subject =
                lacuna_ir::Subject { declares_exceptions: path.test.declares_exceptions, ..signature.subject.clone() };
            let scenario = assembly::scenario(path.test, set_up.as_deref());
            if self.existing.holds_scenario(&scenario) {
                continue;
            }
            let call = scenario.act.clone();
            let rows = vec![Row { label, cells: Vec::new(), expects: Expectation::Scenario(Box::new(scenario)) }];
            plan_set.add_plan(
                site,
                TestPlan { kind: wanted.kind, subject, topic: String::new(), call, columns: Vec::new(), rows },
                None,
            );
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

    /// How the test file of a class sets it up.
    fn set_up(&self, class: TypeKey, signature: &Signature) -> Option<Rc<SetUp>> {
        let Names { resolver, file } = self.names;
        let read = || {
            let program = resolver.program;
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
            let path = program.language(file).test_writer().ok()?.place(program, program.source(file), &plan).ok()?;
            SetUp::read(self.names, self.index, program.file_id(&path)?, class).map(Rc::new)
        };
        self.set_ups.borrow_mut().entry(class).or_insert_with(read).clone()
    }

    /// Whether neither an existing test nor a planned one is likely to take this path.
    fn is_wanted(&self, function: FuncKey, path: &Path, is_main: bool, wanted: &Wanted) -> bool {
        let verifies = path.test.checks.iter().any(|check| matches!(check, Check::Called(..)));
        if wanted.kind == TestKind::Interaction && !verifies {
            return false;
        }
        let failure = path
            .test
            .checks
            .iter()
            .find_map(|check| if let Check::Fails(failure) = check { Some(failure) } else { None });
        let code = self.names.resolver.code(function.file);
        let is_at = |places: &[NodeKey], point: &Point| {
            let node = point.node().id;
            code.ancestors(node).chain([node]).any(|node| places.contains(&function.to(node)))
        };
        let is_block = |node: &NodeKey| matches!(code[node.id], lacuna_ir::Node::Block(_));
        let mut decisions =
            path.new_points.iter().filter(|point| !matches!(point, Point::Entered(node) if is_block(node))).peekable();
        match failure {
            _ if !is_main && decisions.peek().is_some() && decisions.all(|point| is_at(wanted.served, point)) => false,
            _ if wanted.is_untested => true,
            _ if !is_main && path.new_points.iter().any(|point| is_at(wanted.gaps, point)) => true,
            Some(failure) => !self.existing.expects_error(function, &error_words(failure)),
            None => is_main && !self.existing.expects_success(function),
        }
    }
}

/// Whether a function gets scenarios of its own without being named. A helper is tested through its callers.
pub fn is_entry(names: Names, function: FuncKey) -> bool {
    let private = if names.semantics().overriding { Visibility::Private } else { Visibility::Package };
    names.resolver[function].visibility > private
}

/// The names and the message by which a test would recognize an error.
fn error_words(failure: &Failure) -> Vec<String> {
    let ty = if let Some(PlanType::Named { name, .. }) = &failure.ty { Some(name.last().to_string()) } else { None };
    let sentinel = if let Some(Term::Constant(name)) = &failure.cause { Some(name.last().to_string()) } else { None };
    itertools::chain!(ty, sentinel, failure.message.clone()).collect()
}
