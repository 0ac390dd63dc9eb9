//! Plans the tests that apply a technique to a function's main path: [`contract`], [`broker`] and [`snapshot`].

mod broker;
mod contract;
mod snapshot;

use std::rc::Rc;

use lacuna_ir::{FuncKey, Obstacle, Reason, TestKind, TestPlan, TestSite};
use lacuna_language::writer::{TestWriter, Tool};
use lacuna_semantic::cases::deserves_test;
use lacuna_semantic::index::Index;

pub use snapshot::builds_large_object;

use super::attempt::Subject;
use super::checks::Ending;
use super::paths::{self, Paths};
use super::planned_test::PlannedTest;
use super::recording::Recorder;
use super::{Scenarios, is_entry, naming};
use crate::executor::PathRun;
use crate::mocked_imports::MockedModules;
use crate::names::Names;
use crate::plan_set::PlanSet;
use crate::targets::Chosen;

pub const TECHNIQUES: [TestKind; 3] = [TestKind::Contract, TestKind::Broker, TestKind::Snapshot];

pub enum Aim {
    Contract,
    /// The test publishes to this topic.
    Broker(String),
    Snapshot,
}

/// Whether a function looks like one for a technique, and has no such test. Nothing is planned.
pub fn suits(names: Names, index: &Index, function: FuncKey, kind: TestKind) -> bool {
    let (program, source) = (names.resolver.program, names.resolver.program.source(names.file));
    let Ok(writer) = program.language(names.file).test_writer() else { return false };
    let fits = match kind {
        TestKind::Contract => contract::sends_request(names, writer.http_clients(), function),
        TestKind::Broker => broker::is_listener(names, index, function),
        TestKind::Snapshot => snapshot::may_return_much(names, function),
        _ => false,
    };
    let has_test = || {
        let file =
            crate::placing::own_file(program, writer, source, kind).and_then(|path| program.file_id(&path.ok()?));
        file.is_some_and(|file| match kind {
            TestKind::Contract => {
                let start = contract::description_start(names, function);
                ['"', '\''].iter().any(|quote| program.source(file).text.contains(&format!("{quote}{start}")))
            }
            _ => index
                .suite(file)
                .tests
                .iter()
                .any(|test| is_named_for(names, &program.code(file)[test.body].name, function)),
        })
    };
    fits && is_entry(names, function) && deserves_test(names.resolver.code(function.file), function.id) && !has_test()
}

/// Whether a test's name holds that of a function, and no longer name from the function's file.
fn is_named_for(names: Names, test: &str, function: FuncKey) -> bool {
    let (code, test) = (names.resolver.code(function.file), test.to_lowercase());
    let held = code.function_ids().map(|id| code[id].name).filter(|name| test.contains(&name.to_lowercase()));
    held.max_by_key(|name| name.len()) == Some(code[function.id].name)
}

impl Scenarios<'_> {
    /// Adds one test of a technique for each chosen function that suits it, or else the reason.
    pub fn plan_technique(mut self, kind: TestKind, chosen: &Chosen, plan_set: &mut PlanSet) {
        let Names { resolver, file } = self.names;
        let Ok(writer) = resolver.program.language(file).test_writer() else { return };
        if kind == TestKind::Contract {
            (self.catalog.http_clients, self.catalog.is_recording, self.recordings) =
                (Some(writer.http_clients()), false, None);
            self.catalog.mocked_modules.get_or_init(MockedModules::default);
        }
        // No run is worth starting for a test that cannot be written.
        if kind == TestKind::Snapshot && self.require(writer, Tool::Snapshots).is_err() {
            (self.catalog.is_recording, self.recordings) = (false, None);
        }
        for &id in chosen.functions.iter().filter(|&&id| suits(self.names, self.index, file.at(id), kind)) {
            let (symbol, span) = (resolver.code(file).qualified_name(id), resolver.program.spans(file)[id].name);
            let site = TestSite { path: resolver.program.path(file).into(), kind, symbol, span };
            let planned = match kind {
                _ if resolver.code(file).has_syntax_error => {
                    Err(Obstacle::SyntaxError.because("its file has a syntax error"))
                }
                TestKind::Contract => self.contract_test(writer, file.at(id), &site, plan_set),
                TestKind::Broker => self.broker_test(writer, file.at(id), &site, plan_set),
                _ => self.snapshot_test(writer, file.at(id), &site, plan_set),
            };
            match planned {
                Ok(plan) => plan.into_iter().for_each(|plan| plan_set.add_plan(&site, plan, None)),
                // Most results are small, so only a function that the user has named gets that as a reason.
                Err(reason)
                    if kind == TestKind::Snapshot
                        && reason.obstacle == Obstacle::NothingToCheck
                        && !chosen.is_named(id) => {}
                Err(reason) => plan_set.leave_out(&site, reason, false),
            }
        }
    }

    fn require(&self, writer: &dyn TestWriter, tool: Tool) -> Result<(), Reason> {
        crate::names::require_tool(self.names.resolver.program, writer, self.names.file, tool)
    }

    /// The test of the function's main path. It has a technique only if the path allows what `aim` asks for.
    fn main_path(
        &self,
        function: FuncKey,
        aim: Option<&Aim>,
        site: &TestSite,
        plan_set: &mut PlanSet,
    ) -> Result<TestPlan, Reason> {
        let Names { resolver, file } = self.names;
        let signature = self.signature(function)?;
        self.catalog.mocked_modules.get_or_init(|| self.mocked_modules(&signature));
        let is_in_usual_file = matches!(aim, None | Some(Aim::Snapshot));
        let class = signature.receiver(self.names).filter(|_| is_in_usual_file);
        self.catalog.set_up.replace(class.and_then(|class| self.set_up(class, &signature)));
        let writer = resolver.program.language(file).test_writer().map_err(|it| Obstacle::Unwritable.because(it))?;
        let recorder = self.recordings.filter(|_| is_in_usual_file).map(Recorder::new);
        let subject = Subject {
            names: self.names,
            catalog: &self.catalog,
            signature: &signature,
            body: function.to(resolver[function].body.ok_or(Obstacle::NotCallable.because("it has no body"))?),
            mocking: writer.mocking(&resolver.program.profile(file)),
            samples: Rc::default(),
            route: None,
            aim,
            recorder: recorder.as_ref(),
        };
        let Paths { found, obstacle } = paths::of(&subject);
        for probe in recorder.iter().flat_map(|recorder| recorder.missing.take()) {
            plan_set.add_probe(site, subject.plan(site.kind, probe, "probe".into()));
        }
        let main = found.into_iter().find(|path| path.succeeds);
        let main = main.ok_or_else(|| {
            obstacle.unwrap_or(Obstacle::NoInputs.because("no inputs were found with which it succeeds"))
        })?;
        let label = naming::behaviours(self.names, function, std::slice::from_ref(&main)).pop().flatten();
        Ok(subject.plan(site.kind, main.test, label.unwrap_or("succeeds".into())))
    }
}

impl Subject<'_> {
    pub(super) fn apply_technique(&self, run: &PathRun, ending: &Ending, test: &mut PlannedTest) {
        let Ending::Returns(results) = ending else { return };
        test.technique = match self.aim {
            Some(Aim::Contract) => contract::technique(self.names, self.signature.function, run, test),
            Some(Aim::Broker(topic)) => self.publication(run, topic, test),
            Some(Aim::Snapshot) => self.snapshot(results),
            None => None,
        };
    }
}

fn has_technique(plan: &TestPlan) -> bool {
    plan.scenario().is_some_and(|scenario| scenario.technique.is_some())
}
