//! Decides whether to keep a test that the user's fixer program wrote: it must pass, have no slop, and add coverage or
//! kill a mutant.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Certainty, Change, Snapshot};
use lacuna_ir::text::{LineIndex, Unit};
use lacuna_ir::{MutantEdit, MutantStatus, TestId, TestResult, Verdict};
use lacuna_language::toolchain::Run;

use crate::improve::BuildImprovement;
use crate::runner::Overlay;
use crate::session::added_tests;

/// How many surviving mutants one new test is run against.
const MAX_MUTANTS: usize = 8;

/// The test files as the fixer has changed them, and the tests that it added.
pub struct FixerChanges {
    pub files: Overlay,
    after: Snapshot,
    pub tests: Vec<TestId>,
}

impl FixerChanges {
    pub fn of(improvement: &BuildImprovement, files: Overlay) -> Result<FixerChanges> {
        let after = improvement.session.with(&files);
        let tests =
            files.keys().map(|path| added_tests(&improvement.session.now, &after, path)).flatten_ok().try_collect()?;
        Ok(FixerChanges { files, after, tests })
    }
}

/// What the tests accepted earlier in this round have added, so that a later test cannot claim the same gain.
#[derive(Default)]
pub struct Gained {
    /// Each newly covered line: its file, its number, and how many of its branches were taken.
    lines: Vec<(PathBuf, u32, u32)>,
    kills: Vec<MutantEdit>,
}

/// Runs one of the fixer's new tests, and returns why it is rejected, or `None` if it is kept. The coverage or kill
/// that a kept test adds is recorded in `gained`.
pub fn rejection(
    improvement: &mut BuildImprovement,
    proposed: &FixerChanges,
    test: &TestId,
    gained: &mut Gained,
) -> Result<Option<String>> {
    if let Some(slop) =
        proposed.after.findings(&test.path)?.into_iter().find(|finding| test.extent.touches(finding.span))
    {
        return Ok(Some(format!("{}: {}", slop.code, slop.message)));
    }
    let (session, only) = (&mut improvement.session, std::slice::from_ref(test));
    session.lay(&proposed.files)?;
    let measures_coverage = session.build.toolchain.coverage_tool().is_ok();
    let alone = Run { tests: Some(only), is_exact: true, measures_coverage, ..Run::default() };
    let purpose = format!("Running the fixer's {}", test.name);
    let (run, reports) =
        session.scratch_build.measure(&proposed.after, |scratch_build| scratch_build.test(&purpose, alone))?;
    match (run.verdict_of(session.build, test), run.red().next()) {
        (Some(Verdict::Passed), _) => {}
        (Some(_), Some(red)) => return Ok(Some(format!("it fails:\n{}", red.message))),
        _ => return Ok(Some(format!("it did not run:\n{}", run.breakdown().unwrap_or_default()))),
    }

    let measured = proposed.after.with(vec![Change::Reports(reports.into_iter().map(Into::into).collect())]);
    let known = gained.lines.len();
    for path in improvement.scope.files() {
        let before = session.now.coverage(path)?.map(|coverage| coverage.by_line).unwrap_or_default();
        for (line, count) in measured.coverage(path)?.into_iter().flat_map(|coverage| coverage.by_line) {
            let is_new = before.get(&line).is_none_or(|old| !old.ran || count.branches.covered > old.branches.covered);
            let entry = (path.to_owned(), line, count.branches.covered);
            if count.ran && is_new && !gained.lines.contains(&entry) {
                gained.lines.push(entry);
            }
        }
    }
    if gained.lines.len() > known {
        return Ok(None);
    }
    for mutant in surviving_mutants(improvement, proposed, test)?
        .into_iter()
        .filter(|it| !gained.kills.contains(it))
        .collect_vec()
    {
        let session = &mut improvement.session;
        session.lay(&proposed.files.clone().into_iter().chain(session.with_mutants(&[&mutant])).collect())?;
        // The whole suite runs, because a kill counts only if no old test kills the mutant too.
        let run = session.scratch_build.test("Trying a fault with the fixer's test", Run::default())?;
        let is_old =
            |result: &&TestResult| improvement.suite.has(&result.title()) && improvement.suite.passed_reliably(result);
        if run.verdict_of(session.build, test) == Some(Verdict::Failed) && run.red().find(is_old).is_none() {
            gained.kills.push(mutant);
            return Ok(None);
        }
    }
    Ok(Some("it adds neither coverage nor a kill".into()))
}

/// Lacuna's own mutants that `test` reaches and that may still be alive, at most `MAX_MUTANTS`. A mutant is left out if
/// a mutation run has tried its kind on its line, and none of those survived or was uncovered.
fn surviving_mutants(
    improvement: &BuildImprovement,
    proposed: &FixerChanges,
    test: &TestId,
) -> Result<Vec<MutantEdit>> {
    let (now, mut ranked) = (&improvement.session.now, Vec::new());
    for file in improvement.scope.files().filter_map(|path| now.file(path)) {
        let (lines, mutants) = (LineIndex::new(&file.text), now.mutants(&file.path)?);
        for mutant in now.candidate_mutants(&file.path)? {
            let line = lines.position(mutant.span.start, Unit::Utf8).line;
            let like =
                mutants.iter().filter(|it| it.line == line && it.kind == mutant.kind).map(|it| it.status).collect_vec();
            if like.is_empty()
                || like.iter().any(|status| matches!(status, MutantStatus::Survived | MutantStatus::Uncovered))
            {
                ranked.push((like.is_empty(), mutant));
            }
        }
    }
    let candidates = ranked.into_iter().sorted_by_key(|it| it.0).map(|it| it.1).collect_vec();
    let places = candidates.iter().map(|mutant| (mutant.path.as_path(), mutant.span)).collect_vec();
    let reaching = proposed.after.tests_reaching(&places, Certainty::Likely)?;
    let is_own = |other: &TestId| other.path == test.path && test.extent.contains(other.name_span);
    let reached = candidates.iter().zip(reaching).filter(|(_, tests)| tests.iter().flatten().any(is_own));
    Ok(reached.map(|(mutant, _)| mutant.clone()).take(MAX_MUTANTS).collect())
}
