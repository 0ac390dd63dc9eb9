//! Generates the tests that a project lacks. This crate decides what each test calls and expects, without running any
//! code and without knowing any language. A language's writer then turns the plans into source text.
//!
//! Most tests are [`scenarios`]: one for each path through a function, with a fixture, stubs and checks. The other kinds
//! vary one input of one call, and become the rows of a table:
//!
//! ```text
//! needs      lists what its tests miss        `age < 18` is never tested with 17
//! search     looks for inputs that get there
//!   inputs     builds a call from its types     new Registry().add("a", 17)
//!   executor   executes that call on the IR     throws IllegalArgumentException
//!   outcome    says what a test may expect      Rejects
//! plan_set   groups the rows into plans
//! placing    hands the plans to the writer
//! ```
//!
//! Each such kind has a planner that drives the search: [`boundary`], [`arms`], [`errors`], [`branches`],
//! [`property`] and [`basic`]. [`limits`] tests declared limits through the project's validator, [`layered`] tests
//! routes and repositories, [`module_tests`] writes architecture and page tests, [`providers`] verifies pacts, and [`from_spec`] drafts tests for a
//! document's requirements. A test whose result
//! cannot be known is a draft, which [`recorded`] can finish from a real run. [`mutants`] makes the small code changes
//! that show whether a test can fail.

mod arms;
mod basic;
mod boundary;
mod branches;
mod calendar;
mod entries;
mod errors;
mod executor;
mod existing;
mod explore;
mod fixtures;
mod from_spec;
mod inputs;
mod layered;
mod library_calls;
mod limits;
mod mocked_imports;
mod module_tests;
pub mod mutants;
mod names;
mod needs;
mod outcome;
mod patterns;
mod pending;
mod placing;
mod plan_set;
mod planner;
mod property;
mod providers;
pub mod recorded;
mod routes;
mod rows;
mod scenarios;
mod search;
mod side_effects;
mod targets;
mod verbs;
mod words;

use existing::Existing;
pub use from_spec::from_spec;
use inputs::Catalog;
use lacuna_ir::{FileId, FuncId, Generated, GenerationRequest, TestKind};
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};
use layered::Layered;
pub use module_tests::suits_module;
use names::Names;
use needs::Needs;
pub use pending::{Pending, Plans};
pub use placing::write;
use plan_set::PlanSet;
use planner::{Planned, Planner};
pub use providers::Pact;
use rayon::prelude::*;
pub use scenarios::{Recording, Recordings};
use scenarios::{Scenarios, TECHNIQUES};
pub use targets::{offers, suited_functions};

/// Plans the requested tests, and returns the edits that add them to test files. `pacts` are the pact files of the
/// workspace, which only contract tests need.
pub fn generate(program: &Program, index: &Index, request: &GenerationRequest, pacts: &[Pact]) -> Generated {
    let mut plans = plan(program, index, request, None);
    providers::plan(program, index, request, pacts, &mut plans);
    let mut generated = write(program, index, plans);
    module_tests::add(program, request, &mut generated);
    generated
}

/// Plans the requested tests, in parallel by source file, without writing them. With `recordings`, the scenarios use what
/// runs have shown, and ask for the runs that are missing.
pub fn plan(program: &Program, index: &Index, request: &GenerationRequest, recordings: Option<&Recordings>) -> Plans {
    let files = targets::by_file(program, &request.targets);
    let shared = std::sync::Arc::<inputs::Shared>::default();
    let plan = |(file, symbols): (FileId, Vec<_>)| {
        let catalog =
            if request.kinds.contains(&TestKind::Scenario) { Catalog::typical(&shared) } else { Catalog::new(&shared) };
        let resolver = Resolver::new(program);
        let evaluator = Evaluator::new(&resolver);
        let chosen = targets::chosen(&evaluator, file, &symbols);
        let existing = Existing::new(&resolver, index, file);
        let needs = Needs::new(&evaluator, index, &existing, &request.kinds);
        let names = Names { resolver: &resolver, file };
        let scenarios = Scenarios::new(names, index, &existing, &shared, recordings);
        let mut plan_set = Planner::new(names, &catalog, &existing, request).plan(&needs, &scenarios, &chosen);
        let sends_requests = [TestKind::Scenario, TestKind::Request].iter().any(|kind| request.kinds.contains(kind));
        if sends_requests && symbols.contains(&None) {
            scenarios.plan_inline_routes(file.at(FuncId::TOP_LEVEL), None, &mut plan_set);
        }
        for kind in TECHNIQUES.into_iter().filter(|kind| request.kinds.contains(kind)) {
            Scenarios::new(names, index, &existing, &shared, recordings).plan_technique(kind, &chosen, &mut plan_set);
        }
        Layered::new(names, index).plan(&shared, &request.kinds, &symbols, &mut plan_set);
        plan_set
    };
    let plan_sets: Vec<PlanSet> = files.into_par_iter().with_max_len(1).map(plan).collect();
    let mut plans = Plans::default();
    plan_sets.into_iter().for_each(|plan_set| plans.append(plan_set.finish()));
    side_effects::drop_destructive_tests(&Resolver::new(program), index, &mut plans);
    plans
}
