//! Keeps only the tests that compile, pass twice, and fail under a fault that they were written for.

pub mod environment;
pub mod generate;
pub mod outdated;
pub mod record;
pub mod strengthen;
pub mod trial;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Certainty, Pending};
use lacuna_ir::text::Span;
use lacuna_ir::{LeftOut, MutantEdit, TestId, Verdict};
use lacuna_language::toolchain::Run;

use crate::runner::{Stopped, TestRun};
use crate::session::RunSession;
use crate::session::blame::blamed_lines;
use crate::session::suite::gist;
use crate::verify::trial::{Draft, Kind, try_out};

/// How many faults one test is tried with.
const MAX_FAULTS: usize = 4;

/// A new test, on its way to being proven.
struct Candidate {
    plan: usize,
    test: TestId,
    /// Positions in [`Faults::all`]: those that it has yet to be tried with.
    untried: Vec<usize>,
    has_faults: bool,
    is_proven: bool,
}

struct Faults {
    all: Vec<MutantEdit>,
    /// For each, the candidates that reach it. None if that is not known.
    reached_by: Vec<Option<BTreeSet<usize>>>,
    /// How many may share a run. It is halved when one breaks down for no reason that names a fault.
    room: usize,
}

/// The plans have no drafts. If the time runs out among the faults, those that are proven by then are kept.
pub fn verify(session: &mut RunSession, plans: Vec<Pending>, left: &mut Vec<LeftOut>) -> Result<Vec<Pending>> {
    let plans = plans.iter().flat_map(Pending::split).collect();
    let plans = passing(session, plans, "Running the new tests", left)?;
    let plans = passing(session, plans, "Running the new tests again", left)?;

    let draft = Draft::of(session, plans.clone())?;
    let (mut candidates, mut faults) = prepare(session, &plans, &draft)?;
    let is_cut_short = match put_in_faults(session, &draft, &mut candidates, &mut faults) {
        Err(error) if Stopped::is_out_of_time(&error) => true,
        done => done.map(|()| false)?,
    };
    let (count, mut kept) = (plans.len(), Vec::new());
    for (position, plan) in plans.into_iter().enumerate() {
        match candidates.iter().find(|candidate| candidate.plan == position && !candidate.is_proven) {
            None => kept.push(plan),
            Some(it) if !it.has_faults => left.extend(plan.left_out("no fault could be put in to try its test")),
            Some(it) if is_cut_short && !it.untried.is_empty() => left.extend(plan.left_out("the time ran out")),
            Some(_) => left.extend(plan.left_out("its test did not fail under the fault that it was written for")),
        }
    }
    // Fewer tests make another text, with other imports.
    if kept.len() < count && !is_cut_short {
        match passing(session, kept.clone(), "Running the tests that are kept", left) {
            Err(error) if Stopped::is_out_of_time(&error) => {}
            confirmed => kept = confirmed?,
        }
    }
    Ok(kept)
}

/// Those whose tests compile and pass.
pub fn passing(
    session: &mut RunSession,
    plans: Vec<Pending>,
    purpose: &str,
    left: &mut Vec<LeftOut>,
) -> Result<Vec<Pending>> {
    let mut kept = Vec::new();
    for (tried, plan) in try_out(session, &plans, Kind::Tests, purpose)?.into_iter().zip(plans) {
        let objection =
            tried.map(|results| results.into_iter().find(|it| it.verdict != Verdict::Passed || it.was_retried));
        match objection {
            Ok(None) => kept.push(plan),
            Ok(Some(result)) if result.is_red() => {
                left.extend(plan.left_out(&format!("its test fails: {}", gist(&result.message))))
            }
            Ok(Some(_)) => left.extend(plan.left_out("its test was skipped, or passed only on a retry")),
            Err(reason) => left.extend(plan.left_out(&reason)),
        }
    }
    Ok(kept)
}

fn prepare(session: &RunSession, plans: &[Pending], draft: &Draft) -> Result<(Vec<Candidate>, Faults)> {
    let (mut all, mut candidates) = (Vec::<MutantEdit>::new(), Vec::new());
    for (plan, test) in &draft.tests {
        let of_sites: Vec<_> =
            plans[*plan].row_sites.iter().dedup().map(|site| session.now.faults_at(site)).try_collect()?;
        // Each site's best fault comes before any site's second.
        let ranked = of_sites.into_iter().flat_map(|faults| faults.into_iter().enumerate()).sorted_by_key(|it| it.0);
        let mut number = |fault: MutantEdit| {
            all.iter().position(|known| *known == fault).unwrap_or_else(|| {
                all.push(fault);
                all.len() - 1
            })
        };
        let untried = ranked.map(|(_, fault)| number(fault)).unique().take(MAX_FAULTS).collect_vec();
        candidates.push(Candidate {
            plan: *plan,
            test: test.clone(),
            has_faults: !untried.is_empty(),
            untried,
            is_proven: false,
        });
    }
    let places = all.iter().map(|fault| (fault.path.as_path(), fault.span)).collect_vec();
    let among_candidates = |tests: Vec<TestId>| {
        let is_in = |own: &TestId, test: &TestId| own.path == test.path && own.extent.contains(test.name_span);
        candidates.iter().positions(|candidate| tests.iter().any(|test| is_in(&candidate.test, test))).collect()
    };
    let reaching = draft.after.tests_reaching(&places, Certainty::Likely)?;
    let reached_by = reaching.into_iter().map(|tests| tests.map(among_candidates)).collect();
    Ok((candidates, Faults { all, reached_by, room: usize::MAX }))
}

/// Several faults share a run where each test that is run reaches only its own, since a build takes seconds to start.
fn put_in_faults(
    session: &mut RunSession,
    draft: &Draft,
    candidates: &mut [Candidate],
    faults: &mut Faults,
) -> Result<()> {
    loop {
        let batch = faults.next_batch(candidates);
        let open = candidates.iter().filter(|candidate| !candidate.is_proven && !candidate.untried.is_empty()).count();
        if batch.is_empty() {
            return Ok(());
        }
        let broken = session.broken(&batch.iter().map(|(fault, _)| &faults.all[*fault]).collect_vec());
        session.lay(&draft.files.clone().into_iter().chain(broken.clone()).collect())?;
        let tests = batch.iter().flat_map(|(_, tests)| tests).map(|&test| candidates[test].test.clone()).collect_vec();
        let purpose =
            format!("Putting in faults: {} of {} tests are settled", candidates.len() - open, candidates.len());
        let run =
            session.scratch_build.test(&purpose, Run { tests: Some(&tests), is_exact: true, ..Run::default() })?;

        let verdicts = tests.iter().map(|test| run.verdict_of(session.build, test)).collect_vec();
        let unbuilt = blamed(session, &run, &batch.iter().map(|&(fault, _)| (fault, &faults.all[fault])).collect_vec());
        let has_progress = !unbuilt.is_empty() || verdicts.iter().any(Option::is_some);
        let pairs = batch.iter().flat_map(|(fault, tests)| tests.iter().map(move |&test| (*fault, test)));
        for ((fault, test), verdict) in pairs.zip(verdicts) {
            candidates[test].is_proven |= verdict == Some(Verdict::Failed);
            if verdict.is_some() || unbuilt.contains(&fault) || (!has_progress && batch.len() == 1) {
                candidates[test].untried.retain(|&other| other != fault);
            }
        }
        faults.room = if has_progress || batch.len() == 1 { faults.room.saturating_add(1) } else { batch.len() / 2 };
    }
}

/// The faults that broke the build: for each error the nearest in its file, since a fault may leave a variable unused.
fn blamed(session: &RunSession, run: &TestRun, faults: &[(usize, &MutantEdit)]) -> HashSet<usize> {
    let complaints = run.breakdown().map(|_| run.complaints()).unwrap_or_default();
    let mut blamed = HashSet::new();
    for file in faults.iter().map(|(_, fault)| &fault.path).unique().filter_map(|path| session.now.file(path)) {
        for (line, _) in blamed_lines(&complaints, &session.build.folder, &file.path, &file.text) {
            let own = faults.iter().filter(|(_, fault)| fault.path == file.path);
            let distance = |at: Span| if at.touches(line) { 0 } else { at.start.abs_diff(line.start) };
            blamed.extend(own.min_by_key(|(_, fault)| distance(fault.span)).map(|(number, _)| *number));
        }
    }
    blamed
}

impl Faults {
    /// Faults, each with the candidates to run for it.
    fn next_batch(&self, candidates: &[Candidate]) -> Vec<(usize, Vec<usize>)> {
        let mut batch: Vec<(usize, Vec<usize>)> = Vec::new();
        let open = || candidates.iter().enumerate().filter(|(_, candidate)| !candidate.is_proven);
        for fault in open().filter_map(|(_, candidate)| candidate.untried.first().copied()).unique() {
            let is_taken = |test: usize| batch.iter().any(|(_, tests)| tests.contains(&test));
            let own = open().filter(|(test, candidate)| candidate.untried.contains(&fault) && !is_taken(*test));
            let apart =
                own.map(|(test, _)| test).filter(|&test| batch.iter().all(|it| self.is_out_of_reach(it.0, test)));
            let tests = apart.collect_vec();
            let fits = |(other, theirs): &(usize, Vec<usize>)| {
                let [one, two] = [fault, *other].map(|it| &self.all[it]);
                !(one.path == two.path && one.span.touches(two.span))
                    && theirs.iter().all(|&it| self.is_out_of_reach(fault, it))
            };
            if !tests.is_empty() && batch.len() < self.room && batch.iter().all(fits) {
                batch.push((fault, tests));
            }
        }
        batch
    }

    fn is_out_of_reach(&self, fault: usize, test: usize) -> bool {
        self.reached_by[fault].as_ref().is_some_and(|tests| !tests.contains(&test))
    }
}
