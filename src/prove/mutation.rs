//! Mutation: by the project's own tool, or else by a sample of Lacuna's faults.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::bench::Bench;
use super::scope::Scope;
use super::suite::Suite;
use crate::engine::{Certainty, Snapshot};
use crate::lang::toolchain::{Mutated, Mutator, Run};
use crate::model::*;
use crate::runner::{Overlay, Stopped, TestRun};
use crate::text::{LineIndex, Unit};

const OWN_TOOL: &str = "Lacuna";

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
pub struct Kills {
    pub tool: &'static str,
    pub killed: u32,
    pub survived: u32,
    pub uncovered: u32,
    /// They do not count either way.
    pub inconclusive: u32,
    /// In per cent.
    pub kill_rate: Option<f64>,
}

pub struct Mutation {
    /// The project's own.
    pub threshold: Option<u32>,
    /// The error says why there is no figure.
    pub kills: Result<Kills, String>,
    /// Lacuna's own, and the tests that they were tried with.
    tried: Option<(Vec<(Fault, Fate)>, Snapshot)>,
}

impl Mutation {
    /// The bench learns the mutants. `suite` is green.
    pub fn run(bench: &mut Bench, scope: &Scope, suite: &Suite, most: usize) -> Result<Mutation> {
        match project_mutator(bench, scope) {
            Some(mutator) => by_tool(bench, scope, mutator),
            None => {
                let all: Vec<_> = scope.files().map(|path| bench.now.faults(path)).flatten_ok().try_collect()?;
                let all = all.into_iter().filter(|fault| scope.holds(&fault.path, fault.span)).collect();
                by_faults(
                    bench,
                    scope,
                    suite,
                    sample(all, most).into_iter().map(|it| (it, Fate::Uncovered)).collect(),
                    None,
                )
            }
        }
    }

    /// After tests were added. Of Lacuna's own faults, only those that live are tried, with only the new tests.
    pub fn again(&self, bench: &mut Bench, scope: &Scope, suite: &Suite) -> Result<Mutation> {
        match &self.tried {
            Some((faults, earlier)) => by_faults(bench, scope, suite, faults.clone(), Some(earlier)),
            None => Mutation::run(bench, scope, suite, 0),
        }
    }
}

fn project_mutator(bench: &Bench, scope: &Scope) -> Option<Mutator> {
    let files = scope.files().filter_map(|path| bench.now.file(path)).collect_vec();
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
    bench.build.toolchain.mutator((!scope.is_whole).then_some(&mutated.collect_vec()))
}

fn by_tool(bench: &mut Bench, scope: &Scope, Mutator { name, command, threshold }: Mutator) -> Result<Mutation> {
    bench.expect_any_run();
    bench.lay(&Overlay::new())?;
    let now = bench.now.clone();
    let (finished, mut reports) = bench.lab.measure(&now, |lab| lab.execute(&format!("Running {name}"), command))?;
    reports.retain(|report| report.measurement.is_mutation);
    let threshold = threshold.or(reports.iter().find_map(|report| report.measurement.threshold));
    if reports.is_empty() {
        let cause = finished.complaint().map(|complaint| format!(":\n{complaint}")).unwrap_or_default();
        return Ok(Mutation { threshold, kills: Err(format!("{name} made no report{cause}")), tried: None });
    }
    bench.learn(reports, true);
    Ok(Mutation { threshold, kills: count(&bench.now, scope, name)?, tried: None })
}

fn by_faults(
    bench: &mut Bench,
    scope: &Scope,
    suite: &Suite,
    mut faults: Vec<(Fault, Fate)>,
    earlier: Option<&Snapshot>,
) -> Result<Mutation> {
    bench.expect_runs_like(suite.run.finished.time);
    let places = faults.iter().map(|(fault, _)| (fault.path.as_path(), fault.span)).collect_vec();
    let (reaching, total) = (bench.now.tests_reaching(&places, Certainty::Possibly)?, faults.len());
    let is_new = |test: &TestId| {
        earlier.is_none_or(|it| it.tests_in(&test.path).is_ok_and(|old| old.iter().all(|old| old.name != test.name)))
    };
    let mut trial = FaultTrial { suite, sound: Vec::new() };
    for (position, tests) in reaching.into_iter().enumerate() {
        let (fault, fate) = &mut faults[position];
        let has_run = line_has_run(&bench.now, fault)?;
        if matches!(fate, Fate::Killed | Fate::Inconclusive) || has_run == Some(false) {
            continue;
        }
        let ran = |test: &TestId| suite.run.tests.iter().any(|result| bench.build.toolchain.is_beside(result, test));
        let tests = tests.unwrap_or_default().into_iter().filter(|test| ran(test) && is_new(test)).collect_vec();
        // Coverage may know of a way there that the index does not.
        if tests.is_empty() && (has_run.is_none() || earlier.is_some()) {
            continue;
        }
        match trial.fate(bench, fault, tests, &format!("Trying fault {} of {total}", position + 1)) {
            Ok(tried) => *fate = tried,
            // Those that were tried are a sample too. A later round must keep all, to be compared.
            Err(error) if Stopped::is_out_of_time(&error) && earlier.is_none() => {
                faults.truncate(position);
                break;
            }
            Err(error) => return Err(error),
        }
    }
    let report = bench.lab.own_report(&bench.now, measurement(&bench.now, &faults));
    bench.learn(vec![report], true);
    Ok(Mutation {
        threshold: None,
        kills: count(&bench.now, scope, OWN_TOOL)?,
        tried: Some((faults, bench.now.clone())),
    })
}

struct FaultTrial<'s> {
    suite: &'s Suite,
    /// Selections that have passed by themselves, with no fault.
    sound: Vec<Vec<TestId>>,
}

impl FaultTrial<'_> {
    /// With no tests given, the whole suite runs.
    fn fate(&mut self, bench: &mut Bench, fault: &Fault, tests: Vec<TestId>, purpose: &str) -> Result<Fate> {
        let run = Run { tests: (!tests.is_empty()).then_some(&tests), ..Run::default() };
        bench.lay(&bench.broken(&[fault]))?;
        let fate = judge(&bench.lab.test(purpose, run)?, self.suite);
        if fate != Fate::Killed || tests.is_empty() || self.sound.contains(&tests) {
            return Ok(fate);
        }
        // A test may need what an earlier one has set up, and then fails whatever the fault.
        bench.lay(&Overlay::new())?;
        if judge(&bench.lab.test("Running those tests without the fault", run)?, self.suite) != Fate::Survived {
            return self.fate(bench, fault, Vec::new(), purpose);
        }
        self.sound.push(tests);
        Ok(fate)
    }
}

/// Only a failing test is a kill.
fn judge(run: &TestRun, suite: &Suite) -> Fate {
    let mut telling = run.red().filter(|test| suite.vouches_for(test)).peekable();
    let is_doubtful = telling.peek().is_some() || run.breakdown().is_some() || run.tests.is_empty();
    match telling.any(|test| test.verdict == Verdict::Failed) {
        true => Fate::Killed,
        false if is_doubtful => Fate::Inconclusive,
        false => Fate::Survived,
    }
}

/// Evenly spread, and in an order of which each start is so too.
fn sample(all: Vec<Fault>, most: usize) -> Vec<Fault> {
    let count = most.min(all.len());
    let order = (0..count).sorted_by_key(|position| position.reverse_bits());
    order.map(|position| all[position * all.len() / count].clone()).collect()
}

fn line_has_run(snapshot: &Snapshot, fault: &Fault) -> Result<Option<bool>> {
    let Some((file, coverage)) = snapshot.file(&fault.path).zip(snapshot.coverage(&fault.path)?) else {
        return Ok(None);
    };
    let line = LineIndex::new(&file.text).position(fault.span.start, Unit::Utf8).line;
    Ok(coverage.by_line.get(&line).map(|count| count.ran))
}

fn measurement(snapshot: &Snapshot, faults: &[(Fault, Fate)]) -> Measurement {
    let file = |(path, faults): (&Path, Vec<&(Fault, Fate)>)| {
        let lines = LineIndex::new(&snapshot.file(path)?.text);
        let mutant = |(fault, fate): &(Fault, Fate)| {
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

fn count(snapshot: &Snapshot, scope: &Scope, tool: &'static str) -> Result<Result<Kills, String>> {
    let mut fates = Vec::new();
    for file in scope.files().filter_map(|path| snapshot.file(path)) {
        let lines = LineIndex::new(&file.text);
        let own = snapshot.mutants(&file.path)?.into_iter().filter(|it| scope.holds(&file.path, lines.line(it.line)));
        fates.extend(own.map(|mutant| mutant.fate));
    }
    let [killed, survived, uncovered, inconclusive] =
        [Fate::Killed, Fate::Survived, Fate::Uncovered, Fate::Inconclusive]
            .map(|wanted| fates.iter().filter(|&&fate| fate == wanted).count() as u32);
    let kill_rate = Share { covered: killed, total: killed + survived + uncovered }.percent();
    Ok(match (kill_rate, inconclusive) {
        (None, 0) => Err("there is nothing to mutate".into()),
        (None, _) => {
            Err(format!("all {inconclusive} mutants were inconclusive: they did not build, or ran out of time"))
        }
        _ => Ok(Kills { tool, killed, survived, uncovered, inconclusive, kill_rate }),
    })
}
