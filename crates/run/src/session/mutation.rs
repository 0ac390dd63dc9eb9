//! Mutation: by the project's own tool, or else by a sample of Lacuna's faults.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Certainty, Snapshot};
use lacuna_ir::text::{LineIndex, Unit};
use lacuna_ir::{
    FileReport, Measurement, Mutant, MutantChange, MutantEdit, MutantStatus, Parent, Share, TestId, Verdict,
};
use lacuna_language::toolchain::{Mutated, Mutator, OfflineWork, Run};
use serde::Serialize;

use crate::runner::{Overlay, Stopped, TestRun};
use crate::session::RunSession;
use crate::session::exclusions::Exclusions;
use crate::session::scope::Scope;
use crate::session::suite::Suite;

const OWN_TOOL: &str = "Lacuna";
/// With fewer mutants, each one moves a kill rate by more than ten points.
const MIN_SAMPLE: u32 = 10;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize, clap::ValueEnum, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// No mutation
    Light,
    /// 60% of mutants must be killed
    #[default]
    Standard,
    /// 70% of more mutants must be killed
    Thorough,
}

impl Tier {
    pub fn kill_rate(self) -> Option<u32> {
        [None, Some(60), Some(70)][self as usize]
    }

    /// How many of its own Lacuna puts into one build.
    pub fn faults(self) -> usize {
        [0, 30, 100][self as usize]
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MutationScore {
    pub tool: &'static str,
    pub killed: u32,
    pub survived: u32,
    pub uncovered: u32,
    /// They do not count either way.
    pub inconclusive: u32,
    /// The mutants that were not in the sample, or for which the time ran out.
    pub untried: u32,
    /// In per cent. None if the sample is too small for a rate to mean anything.
    pub kill_rate: Option<f64>,
}

impl MutationScore {
    /// The mutants that the kill rate is a share of.
    pub fn counted(&self) -> u32 {
        self.killed + self.survived + self.uncovered
    }

    /// For example "a sample of 30 of 212 mutants", or "all 12 mutants".
    pub fn sample(&self) -> String {
        match self.inconclusive + self.untried {
            0 => format!("all {} mutants", self.counted()),
            others => format!("a sample of {} of {} mutants", self.counted(), self.counted() + others),
        }
    }
}

pub struct Mutation {
    /// The project's own.
    pub threshold: Option<u32>,
    /// The error says why there is no figure.
    pub kills: Result<MutationScore, String>,
    /// Lacuna's own, and the tests that they were tried with.
    tried: Option<(Sample, Snapshot)>,
}

#[derive(Clone)]
struct Sample {
    faults: Vec<(MutantEdit, MutantStatus)>,
    /// How many faults it was drawn from.
    population: usize,
}

impl Mutation {
    /// The bench learns the mutants. `suite` is green, and [`enter_sandbox`] has been called.
    pub fn run(session: &mut RunSession, scope: &Scope, suite: &Suite, most: usize) -> Result<Mutation> {
        if let Some(mutator) = project_mutator(session, scope) {
            return by_tool(session, scope, mutator);
        }
        let mut all: Vec<_> = scope.files().map(|path| session.now.faults(path)).flatten_ok().try_collect()?;
        all.retain(|fault| scope.holds(&fault.path, fault.span));
        let population = all.len();
        let faults = sample(all, most).into_iter().map(|fault| (fault, MutantStatus::Uncovered)).collect();
        by_faults(session, scope, suite, Sample { faults, population }, None)
    }

    /// After tests were added. Of Lacuna's own faults, only those that live are tried, with only the new tests.
    pub fn again(&self, session: &mut RunSession, scope: &Scope, suite: &Suite) -> Result<Mutation> {
        match &self.tried {
            Some((sample, earlier)) => by_faults(session, scope, suite, sample.clone(), Some(earlier)),
            None => Mutation::run(session, scope, suite, 0),
        }
    }
}

/// Moves the bench into the sandbox after the suite has run outside, and notes the tests that do not pass there.
pub fn enter_sandbox(session: &mut RunSession, outside: &Suite, tier: Tier) -> Result<()> {
    let mutation_tool = tier != Tier::Light && session.build.toolchain.mutator(None).is_some();
    session.exclusions = Exclusions::find(session, outside, OfflineWork { mutation_tool, ..OfflineWork::default() })?;
    Ok(())
}

fn project_mutator(session: &RunSession, scope: &Scope) -> Option<Mutator> {
    let files = scope.files().filter_map(|path| session.now.file(path)).collect_vec();
    let facades =
        files.iter().map(|it| format!("{}Kt", it.path.file_stem().unwrap_or_default().display())).collect_vec();
    let mutated = files.iter().zip(&facades).map(|(file, facade)| {
        let code = &file.facts.code;
        let types = code.types.iter().filter(|ty| ty.parent == Parent::TOP_LEVEL).map(|ty| ty.name.as_str());
        let has_functions = code.functions.iter().any(|it| it.is_written() && it.parent == Parent::TOP_LEVEL);
        let facade = has_functions.then(|| code.facade.map_or(facade.as_str(), |name| name.as_str()));
        Mutated {
            path: &file.path,
            package: code.package.map(|name| name.as_str()),
            types: types.chain(facade).collect(),
        }
    });
    session.build.toolchain.mutator((!scope.is_whole).then_some(&mutated.collect_vec()))
}

fn by_tool(session: &mut RunSession, scope: &Scope, Mutator { name, command, threshold }: Mutator) -> Result<Mutation> {
    session.expect_any_run();
    session.scratch_build.confine(OfflineWork { mutation_tool: true, ..OfflineWork::default() })?;
    session.exclusions.clone().remove_from(session)?;
    let now = session.now.clone();
    let (finished, mut reports) = session
        .scratch_build
        .measure(&now, |scratch_build| scratch_build.execute(&format!("Running {name}"), command))?;
    reports.retain(|report| report.measurement.is_mutation);
    let threshold = threshold.or(reports.iter().find_map(|report| report.measurement.threshold));
    if reports.is_empty() {
        let cause = finished.complaint().map(|complaint| format!(":\n{complaint}")).unwrap_or_default();
        return Ok(Mutation { threshold, kills: Err(format!("{name} made no report{cause}")), tried: None });
    }
    for file in reports.iter_mut().flat_map(|report| &mut report.measurement.files) {
        doubt_what_excluded_tests_reach(session, scope, file)?;
    }
    session.learn(reports, true);
    Ok(Mutation { threshold, kills: count(&session.now, scope, name, 0)?, tried: None })
}

/// A mutant that lives is inconclusive if a test that could not run might have killed it.
fn doubt_what_excluded_tests_reach(session: &RunSession, scope: &Scope, report: &mut FileReport) -> Result<()> {
    if session.exclusions.tests.is_empty() {
        return Ok(());
    }
    let Some(file) = scope.files().find(|path| path.ends_with(&report.name)).and_then(|path| session.now.file(path))
    else {
        return Ok(());
    };
    let lines = LineIndex::new(&file.text);
    let places = report.mutants.iter().map(|mutant| (file.path.as_path(), lines.line(mutant.line))).collect_vec();
    let is_reached = session.exclusions.reach(session, &places)?;
    for (mutant, is_reached) in report.mutants.iter_mut().zip(is_reached) {
        if is_reached && mutant.fate != MutantStatus::Killed {
            mutant.fate = MutantStatus::Inconclusive;
        }
    }
    Ok(())
}

fn by_faults(
    session: &mut RunSession,
    scope: &Scope,
    suite: &Suite,
    Sample { mut faults, population }: Sample,
    earlier: Option<&Snapshot>,
) -> Result<Mutation> {
    session.expect_runs_like(suite.run.finished.time);
    let places = faults.iter().map(|(fault, _)| (fault.path.as_path(), fault.span)).collect_vec();
    let (reaching, total) = (session.now.tests_reaching(&places, Certainty::Possibly)?, faults.len());
    let is_new = |test: &TestId| {
        earlier.is_none_or(|it| it.tests_in(&test.path).is_ok_and(|old| old.iter().all(|old| old.name != test.name)))
    };
    let mut trial = FaultTrial { suite, sound: Vec::new() };
    for (position, tests) in reaching.into_iter().enumerate() {
        let (fault, fate) = &mut faults[position];
        let has_run = line_has_run(&session.now, fault)?;
        if matches!(fate, MutantStatus::Killed | MutantStatus::Inconclusive) || has_run == Some(false) {
            continue;
        }
        let ran = |test: &TestId| suite.run.tests.iter().any(|result| session.build.toolchain.is_beside(result, test));
        let (excluded, mut tests): (Vec<_>, Vec<_>) =
            tests.unwrap_or_default().into_iter().partition(|test| session.exclusions.contains(test));
        tests.retain(|test| ran(test) && is_new(test));
        if tests.is_empty() && !excluded.is_empty() {
            *fate = MutantStatus::Inconclusive;
            continue;
        }
        // Coverage may know of a way there that the index does not.
        if tests.is_empty() && (has_run.is_none() || earlier.is_some()) {
            continue;
        }
        match trial.fate(session, fault, tests, &format!("Trying fault {} of {total}", position + 1)) {
            Ok(MutantStatus::Survived) if !excluded.is_empty() => *fate = MutantStatus::Inconclusive,
            Ok(tried) => *fate = tried,
            // Those that were tried are a sample too. A later round must keep all, to be compared.
            Err(error) if Stopped::is_out_of_time(&error) && earlier.is_none() => {
                faults.truncate(position);
                break;
            }
            Err(error) => return Err(error),
        }
    }
    let report = session.scratch_build.own_report(&session.now, measurement(&session.now, &faults));
    session.learn(vec![report], true);
    Ok(Mutation {
        threshold: None,
        kills: count(&session.now, scope, OWN_TOOL, population - faults.len())?,
        tried: Some((Sample { faults, population }, session.now.clone())),
    })
}

struct FaultTrial<'s> {
    suite: &'s Suite,
    /// Selections that have passed by themselves, with no fault.
    sound: Vec<Vec<TestId>>,
}

impl FaultTrial<'_> {
    /// With no tests given, the whole suite runs.
    fn fate(
        &mut self,
        session: &mut RunSession,
        fault: &MutantEdit,
        tests: Vec<TestId>,
        purpose: &str,
    ) -> Result<MutantStatus> {
        let run = Run { tests: (!tests.is_empty()).then_some(&tests), ..Run::default() };
        session.lay(&session.broken(&[fault]))?;
        let fate = self.run(session, purpose, run)?;
        if fate != MutantStatus::Killed || tests.is_empty() || self.sound.contains(&tests) {
            return Ok(fate);
        }
        // A test may need what an earlier one has set up, and then fails whatever the fault.
        session.lay(&Overlay::new())?;
        if self.run(session, "Running those tests without the fault", run)? != MutantStatus::Survived {
            return self.fate(session, fault, Vec::new(), purpose);
        }
        self.sound.push(tests);
        Ok(fate)
    }

    fn run(&self, session: &mut RunSession, purpose: &str, run: Run) -> Result<MutantStatus> {
        let mut finished = session.scratch_build.test(purpose, run)?;
        session.exclusions.excuse(&mut finished);
        Ok(judge(&finished, self.suite))
    }
}

/// Only a failing test is a kill.
fn judge(run: &TestRun, suite: &Suite) -> MutantStatus {
    let mut telling = run.red().filter(|test| suite.vouches_for(test)).peekable();
    let is_doubtful = telling.peek().is_some() || run.breakdown().is_some() || run.tests.is_empty();
    match telling.any(|test| test.verdict == Verdict::Failed) {
        true => MutantStatus::Killed,
        false if is_doubtful => MutantStatus::Inconclusive,
        false => MutantStatus::Survived,
    }
}

/// Evenly spread, and in an order of which each start is so too.
fn sample(all: Vec<MutantEdit>, most: usize) -> Vec<MutantEdit> {
    let count = most.min(all.len());
    let order = (0..count).sorted_by_key(|position| position.reverse_bits());
    order.map(|position| all[position * all.len() / count].clone()).collect()
}

fn line_has_run(snapshot: &Snapshot, fault: &MutantEdit) -> Result<Option<bool>> {
    let Some((file, coverage)) = snapshot.file(&fault.path).zip(snapshot.coverage(&fault.path)?) else {
        return Ok(None);
    };
    let line = LineIndex::new(&file.text).position(fault.span.start, Unit::Utf8).line;
    Ok(coverage.by_line.get(&line).map(|count| count.ran))
}

fn measurement(snapshot: &Snapshot, faults: &[(MutantEdit, MutantStatus)]) -> Measurement {
    let file = |(path, faults): (&Path, Vec<&(MutantEdit, MutantStatus)>)| {
        let lines = LineIndex::new(&snapshot.file(path)?.text);
        let mutant = |(fault, fate): &(MutantEdit, MutantStatus)| {
            let [start, end] = [fault.span.start, fault.span.end].map(|offset| lines.position(offset, Unit::Utf16));
            let change = MutantChange::Replacement(fault.replacement.clone());
            Mutant { line: start.line, range: Some((start, end)), kind: fault.kind, change, fate: *fate }
        };
        let mutants = faults.into_iter().map(mutant).collect();
        Some(FileReport { name: path.to_string_lossy().into(), mutants, ..FileReport::default() })
    };
    let files = faults.iter().into_group_map_by(|(fault, _)| fault.path.as_path()).into_iter().filter_map(file);
    Measurement { tool: OWN_TOOL, is_mutation: true, files: files.collect(), ..Measurement::default() }
}

fn count(
    snapshot: &Snapshot,
    scope: &Scope,
    tool: &'static str,
    untried: usize,
) -> Result<Result<MutationScore, String>> {
    let mut fates = Vec::new();
    for file in scope.files().filter_map(|path| snapshot.file(path)) {
        let lines = LineIndex::new(&file.text);
        let own = snapshot.mutants(&file.path)?.into_iter().filter(|it| scope.holds(&file.path, lines.line(it.line)));
        fates.extend(own.map(|mutant| mutant.fate));
    }
    let [killed, survived, uncovered, inconclusive] =
        [MutantStatus::Killed, MutantStatus::Survived, MutantStatus::Uncovered, MutantStatus::Inconclusive]
            .map(|wanted| fates.iter().filter(|&&fate| fate == wanted).count() as u32);
    let mut kills =
        MutationScore { tool, killed, survived, uncovered, inconclusive, untried: untried as u32, kill_rate: None };
    let counted = kills.counted();
    if counted >= MIN_SAMPLE || (untried == 0 && inconclusive <= counted) {
        kills.kill_rate = Share { covered: killed, total: counted }.percent();
    }
    Ok(match (counted, inconclusive, untried) {
        (0, 0, 0) => Err("there is nothing to mutate".into()),
        (0, 1.., _) => Err(format!(
            "all {inconclusive} mutants were inconclusive: they did not build, ran out of time, or need a test that was \
             left out"
        )),
        _ => Ok(kills),
    })
}
