//! Verifies new tests: keeps only those that compile, pass twice, and kill a mutant of the code that they were written
//! for.
//!
//! For example, a boundary test for `quantity >= 10` is kept only if it fails once that comparison is negated.

pub mod outdated;
pub mod trial;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Certainty, Pending};
use lacuna_ir::text::Span;
use lacuna_ir::{LeftOut, MutantEdit, Obstacle, TestId, TestKind, Verdict};
use lacuna_language::schemata::Effect;
use lacuna_language::toolchain::Run;

use crate::runner::{Stopped, TestRun};
use crate::session::RunSession;
use crate::session::blame::blamed_lines;
use crate::session::mutation::schemata::{self, Tests, Trial, TrialOutcome};
use crate::session::suite::headline;
use crate::verify::trial::{Kind, WrittenPlans, run_plans};

/// How many mutants one test is run against in builds of their own. If it kills none of them, the test is dropped.
const MAX_OWN_BUILDS: usize = 4;

/// A new test that has passed, and has yet to kill a mutant.
struct Candidate {
    plan: usize,
    test: TestId,
    /// The mutants that the test has not been run against, as positions in [`Mutants::all`].
    untried: Vec<usize>,
    /// The test has run with a mutant, or may yet.
    has_mutants: bool,
    is_proven: bool,
}

struct Mutants {
    all: Vec<MutantEdit>,
    /// For each mutant, the indexes of the candidates that reach it, or `None` if that is not known.
    reached_by: Vec<Option<BTreeSet<usize>>>,
    /// How many mutants may share a run. This is halved when a run yields no test result and its output does not show
    /// which mutant broke the build.
    batch_limit: usize,
}

/// Returns the plans whose tests are verified, and adds the others to `left` with the reason. `plans` must hold no
/// drafts. If time runs out, the plans verified so far are returned. With `keeps_untried`, a test that passes is kept if
/// its code has no mutant at all.
pub fn verify(
    session: &mut RunSession,
    plans: Vec<Pending>,
    keeps_untried: bool,
    left: &mut Vec<LeftOut>,
) -> Result<Vec<Pending>> {
    let plans = plans.iter().flat_map(Pending::split).collect();
    let plans = passing(session, plans, "", left)?;

    let written_plans = WrittenPlans::of(session, plans.clone())?;
    let (mut candidates, mut mutants) = prepare(session, &plans, &written_plans)?;
    let tried = run_switched(session, &written_plans, &mut candidates, &mutants)
        .and_then(|()| run_against_mutants(session, &written_plans, &mut candidates, &mut mutants));
    let is_cut_short = match tried {
        Err(error) if Stopped::is_out_of_time(&error) => true,
        done => done.map(|()| false)?,
    };
    let mut kept = Vec::new();
    for (position, plan) in plans.into_iter().enumerate() {
        match candidates.iter().find(|candidate| candidate.plan == position && !candidate.is_proven) {
            None => kept.push(plan),
            Some(it) if !it.has_mutants && keeps_untried => kept.push(plan),
            Some(it) if !it.has_mutants => {
                left.extend(plan.left_out(Obstacle::NotVerified.because("no fault could be put in to try its test")))
            }
            Some(it) if is_cut_short && !it.untried.is_empty() => {
                left.extend(plan.left_out(Obstacle::NotVerified.because("the time ran out")))
            }
            Some(_) => left.extend(plan.left_out(
                Obstacle::NotVerified.because("its test did not fail under the fault that it was written for"),
            )),
        }
    }
    // The second run comes last, since without the dropped tests the files have other imports.
    if !is_cut_short {
        match passing(session, kept.clone(), " again", left) {
            Err(error) if Stopped::is_out_of_time(&error) => {}
            confirmed => kept = confirmed?,
        }
    }
    Ok(kept)
}

/// Runs the plans' tests, and returns the plans that compile and pass. The others go to `left` with the reason.
/// `suffix` ends the progress message.
pub fn passing(
    session: &mut RunSession,
    plans: Vec<Pending>,
    suffix: &str,
    left: &mut Vec<LeftOut>,
) -> Result<Vec<Pending>> {
    let mut kept = Vec::new();
    let purpose = &format!("Running {} new tests{suffix}", plans.len());
    for (tried, plan) in run_plans(session, &plans, Kind::Tests, purpose)?.into_iter().zip(plans) {
        let rejection =
            tried.map(|results| results.into_iter().find(|it| it.verdict != Verdict::Passed || it.was_retried));
        match rejection {
            Ok(None) => kept.push(plan),
            Ok(Some(result)) if result.is_red() => left.extend(
                plan.left_out(Obstacle::NotVerified.because(format!("its test fails: {}", headline(&result.message)))),
            ),
            Ok(Some(_)) => left.extend(
                plan.left_out(Obstacle::NotVerified.because("its test was skipped, or passed only on a retry")),
            ),
            Err(reason) => left.extend(plan.left_out(Obstacle::NotVerified.because(reason))),
        }
    }
    Ok(kept)
}

fn prepare(session: &RunSession, plans: &[Pending], written_plans: &WrittenPlans) -> Result<(Vec<Candidate>, Mutants)> {
    let (mut all, mut candidates) = (Vec::<MutantEdit>::new(), Vec::new());
    for (plan, test) in &written_plans.tests {
        let of_sites: Vec<_> =
            plans[*plan].row_sites.iter().dedup().map(|site| session.now.mutants_at(site)).try_collect()?;
        // A test may serve several sites. Each site's best mutant comes before any site's second best.
        let ranked = of_sites.into_iter().flat_map(|mutants| mutants.into_iter().enumerate()).sorted_by_key(|it| it.0);
        let mut number = |mutant: MutantEdit| {
            all.iter().position(|known| *known == mutant).unwrap_or_else(|| {
                all.push(mutant);
                all.len() - 1
            })
        };
        let untried = ranked.map(|(_, mutant)| number(mutant)).unique().collect_vec();
        candidates.push(Candidate {
            plan: *plan,
            test: test.clone(),
            has_mutants: !untried.is_empty(),
            untried,
            is_proven: false,
        });
    }
    let places = all.iter().map(|mutant| (mutant.path.as_path(), mutant.span)).collect_vec();
    let among_candidates = |tests: Vec<TestId>| {
        let is_in = |own: &TestId, test: &TestId| own.path == test.path && own.extent.contains(test.name_span);
        candidates.iter().positions(|candidate| tests.iter().any(|test| is_in(&candidate.test, test))).collect()
    };
    let reaching = written_plans.after.tests_reaching(&places, Certainty::Likely)?;
    // A limit in an annotation lies in no function, and matters only to the tests that are written for it.
    let of_limit =
        |mutant: usize| candidates.iter().positions(|candidate| candidate.untried.contains(&mutant)).collect();
    let is_limit = |mutant: usize| {
        let mut own = candidates.iter().filter(|candidate| candidate.untried.contains(&mutant));
        own.all(|candidate| plans[candidate.plan].plan.kind == TestKind::Boundary)
    };
    let reached = |(mutant, tests): (usize, Option<Vec<TestId>>)| {
        tests.map(among_candidates).or_else(|| is_limit(mutant).then(|| of_limit(mutant)))
    };
    let reached_by = reaching.into_iter().enumerate().map(reached).collect();
    Ok((candidates, Mutants { all, reached_by, batch_limit: usize::MAX }))
}

/// Runs the candidates against all their mutants that can share one build. Each keeps the first of the others.
fn run_switched(
    session: &mut RunSession,
    written_plans: &WrittenPlans,
    candidates: &mut [Candidate],
    mutants: &Mutants,
) -> Result<()> {
    let by_mutant =
        candidates.iter().enumerate().flat_map(|(at, it)| it.untried.iter().map(move |&mutant| (mutant, at)));
    let by_mutant = by_mutant.into_group_map().into_iter().sorted().collect_vec();
    let trials = by_mutant.iter().map(|(mutant, own)| Trial {
        mutant: &mutants.all[*mutant],
        tests: own.iter().map(|&at| &candidates[at].test).collect(),
    });
    let tests = Tests { files: &written_plans.files, snapshot: &written_plans.after, stops_at_first_kill: false };
    let outcomes = schemata::run(session, &tests, &trials.collect_vec())?;
    let mut has_run = vec![false; candidates.len()];
    for ((mutant, own), outcome) in by_mutant.into_iter().zip(outcomes) {
        let effects = match outcome {
            TrialOutcome::Ran(effects) => effects,
            TrialOutcome::DoesNotCompile => vec![None; own.len()],
            TrialOutcome::NeedsOwnBuild => continue,
        };
        let is_settled = |effect: &Option<Effect>| !matches!(effect, Some(Effect::FailsAlone | Effect::Unknown));
        for (at, effect) in own.into_iter().zip(effects).filter(|(_, effect)| is_settled(effect)) {
            candidates[at].is_proven |= effect == Some(Effect::Killed);
            candidates[at].untried.retain(|&other| other != mutant);
            has_run[at] |= effect.is_some();
        }
    }
    for (candidate, has_run) in candidates.iter_mut().zip(has_run) {
        candidate.untried.truncate(MAX_OWN_BUILDS);
        candidate.has_mutants = has_run || !candidate.untried.is_empty();
    }
    Ok(())
}

/// Runs the candidates against their remaining mutants. A build takes seconds to start, so several mutants share a run as long as
/// each test in the run reaches only the mutant that it is meant to kill.
fn run_against_mutants(
    session: &mut RunSession,
    written_plans: &WrittenPlans,
    candidates: &mut [Candidate],
    mutants: &mut Mutants,
) -> Result<()> {
    loop {
        let batch = mutants.next_batch(candidates);
        let open = candidates.iter().filter(|candidate| !candidate.is_proven && !candidate.untried.is_empty()).count();
        if batch.is_empty() {
            return Ok(());
        }
        session.scratch_build.runs_left += 1;
        let broken = session.with_mutants(&batch.iter().map(|(mutant, _)| &mutants.all[*mutant]).collect_vec());
        session.lay(&written_plans.files.clone().into_iter().chain(broken.clone()).collect())?;
        let tests = batch.iter().flat_map(|(_, tests)| tests).map(|&test| candidates[test].test.clone()).collect_vec();
        let purpose =
            format!("Putting in faults: {} of {} tests are settled", candidates.len() - open, candidates.len());
        let run =
            session.scratch_build.test(&purpose, Run { tests: Some(&tests), is_exact: true, ..Run::default() })?;

        let verdicts = tests.iter().map(|test| run.verdict_of(session.build, test)).collect_vec();
        let unbuilt =
            blamed(session, &run, &batch.iter().map(|&(mutant, _)| (mutant, &mutants.all[mutant])).collect_vec());
        let has_progress = !unbuilt.is_empty() || verdicts.iter().any(Option::is_some);
        let pairs = batch.iter().flat_map(|(mutant, tests)| tests.iter().map(move |&test| (*mutant, test)));
        for ((mutant, test), verdict) in pairs.zip(verdicts) {
            candidates[test].is_proven |= verdict == Some(Verdict::Failed);
            if verdict.is_some() || unbuilt.contains(&mutant) || (!has_progress && batch.len() == 1) {
                candidates[test].untried.retain(|&other| other != mutant);
            }
        }
        mutants.batch_limit =
            if has_progress || batch.len() == 1 { mutants.batch_limit.saturating_add(1) } else { batch.len() / 2 };
    }
}

/// The numbers of the mutants that broke the build, out of the numbered `mutants` of the run. Each error blames the
/// nearest mutant in its file, since a mutant may leave a variable unused on another line.
fn blamed(session: &RunSession, run: &TestRun, mutants: &[(usize, &MutantEdit)]) -> HashSet<usize> {
    let complaints = run.breakdown().map(|_| run.complaints()).unwrap_or_default();
    let mut blamed = HashSet::new();
    for file in mutants.iter().map(|(_, mutant)| &mutant.path).unique().filter_map(|path| session.now.file(path)) {
        for (line, _) in blamed_lines(&complaints, &session.build.folder, &file.path, &file.text) {
            let own = mutants.iter().filter(|(_, mutant)| mutant.path == file.path);
            let distance = |at: Span| if at.touches(line) { 0 } else { at.start.abs_diff(line.start) };
            blamed.extend(own.min_by_key(|(_, mutant)| distance(mutant.span)).map(|(number, _)| *number));
        }
    }
    blamed
}

impl Mutants {
    /// Picks mutants that can share a run. Returns each mutant's index, with the indexes of the candidates to run
    /// against it.
    fn next_batch(&self, candidates: &[Candidate]) -> Vec<(usize, Vec<usize>)> {
        let mut batch: Vec<(usize, Vec<usize>)> = Vec::new();
        let open = || candidates.iter().enumerate().filter(|(_, candidate)| !candidate.is_proven);
        for mutant in open().filter_map(|(_, candidate)| candidate.untried.first().copied()).unique() {
            let is_taken = |test: usize| batch.iter().any(|(_, tests)| tests.contains(&test));
            let own = open().filter(|(test, candidate)| candidate.untried.contains(&mutant) && !is_taken(*test));
            let apart =
                own.map(|(test, _)| test).filter(|&test| batch.iter().all(|it| self.is_out_of_reach(it.0, test)));
            let tests = apart.collect_vec();
            let fits = |(other, theirs): &(usize, Vec<usize>)| {
                let [one, two] = [mutant, *other].map(|it| &self.all[it]);
                !(one.path == two.path && one.span.touches(two.span))
                    && theirs.iter().all(|&it| self.is_out_of_reach(mutant, it))
            };
            if !tests.is_empty() && batch.len() < self.batch_limit && batch.iter().all(fits) {
                batch.push((mutant, tests));
            }
        }
        batch
    }

    fn is_out_of_reach(&self, mutant: usize, test: usize) -> bool {
        self.reached_by[mutant].as_ref().is_some_and(|tests| !tests.contains(&test))
    }
}
