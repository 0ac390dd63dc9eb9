//! Whether a test that another program wrote earns its place: it passes, has no slop, and adds coverage or a kill.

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

/// How many living mutants one test is tried with.
const MAX_FAULTS: usize = 8;

/// New test code, and the tests in it.
pub struct Offer {
    pub files: Overlay,
    after: Snapshot,
    pub tests: Vec<TestId>,
}

impl Offer {
    pub fn of(improvement: &BuildImprovement, files: Overlay) -> Result<Offer> {
        let after = improvement.session.with(&files);
        let tests =
            files.keys().map(|path| added_tests(&improvement.session.now, &after, path)).flatten_ok().try_collect()?;
        Ok(Offer { files, after, tests })
    }
}

/// What the round's earlier tests have added already.
#[derive(Default)]
pub struct Gained {
    /// By file and line, with the number of its branches that were taken.
    lines: Vec<(PathBuf, u32, u32)>,
    kills: Vec<MutantEdit>,
}

/// None if it earns its place.
pub fn objection(
    improvement: &mut BuildImprovement,
    offer: &Offer,
    test: &TestId,
    gained: &mut Gained,
) -> Result<Option<String>> {
    if let Some(slop) = offer.after.findings(&test.path)?.into_iter().find(|finding| test.extent.touches(finding.span))
    {
        return Ok(Some(format!("{}: {}", slop.code, slop.message)));
    }
    let (session, only) = (&mut improvement.session, std::slice::from_ref(test));
    session.lay(&offer.files)?;
    let measures_coverage = session.build.toolchain.coverage_tool().is_ok();
    let alone = Run { tests: Some(only), is_exact: true, measures_coverage, ..Run::default() };
    let purpose = format!("Running the fixer's {}", test.name);
    let (run, reports) =
        session.scratch_build.measure(&offer.after, |scratch_build| scratch_build.test(&purpose, alone))?;
    match (run.verdict_of(session.build, test), run.red().next()) {
        (Some(Verdict::Passed), _) => {}
        (Some(_), Some(red)) => return Ok(Some(format!("it fails:\n{}", red.message))),
        _ => return Ok(Some(format!("it did not run:\n{}", run.breakdown().unwrap_or_default()))),
    }

    let measured = offer.after.with(vec![Change::Reports(reports.into_iter().map(Into::into).collect())]);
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
    for fault in
        living_faults(improvement, offer, test)?.into_iter().filter(|it| !gained.kills.contains(it)).collect_vec()
    {
        let session = &mut improvement.session;
        session.lay(&offer.files.clone().into_iter().chain(session.broken(&[&fault])).collect())?;
        // All of the suite, as the kill must be this test's alone.
        let run = session.scratch_build.test("Trying a fault with the fixer's test", Run::default())?;
        let is_old =
            |result: &&TestResult| improvement.suite.has(&result.title()) && improvement.suite.vouches_for(result);
        if run.verdict_of(session.build, test) == Some(Verdict::Failed) && run.red().find(is_old).is_none() {
            gained.kills.push(fault);
            return Ok(None);
        }
    }
    Ok(Some("it adds neither coverage nor a kill".into()))
}

/// Lacuna's faults that a test reaches, on lines where no mutation run has killed all.
fn living_faults(improvement: &BuildImprovement, offer: &Offer, test: &TestId) -> Result<Vec<MutantEdit>> {
    let (now, mut ranked) = (&improvement.session.now, Vec::new());
    for file in improvement.scope.files().filter_map(|path| now.file(path)) {
        let (lines, mutants) = (LineIndex::new(&file.text), now.mutants(&file.path)?);
        for fault in now.faults(&file.path)? {
            let line = lines.position(fault.span.start, Unit::Utf8).line;
            let like =
                mutants.iter().filter(|it| it.line == line && it.kind == fault.kind).map(|it| it.fate).collect_vec();
            if like.is_empty()
                || like.iter().any(|fate| matches!(fate, MutantStatus::Survived | MutantStatus::Uncovered))
            {
                ranked.push((like.is_empty(), fault));
            }
        }
    }
    let faults = ranked.into_iter().sorted_by_key(|it| it.0).map(|it| it.1).collect_vec();
    let places = faults.iter().map(|fault| (fault.path.as_path(), fault.span)).collect_vec();
    let reaching = offer.after.tests_reaching(&places, Certainty::Likely)?;
    let is_own = |other: &TestId| other.path == test.path && test.extent.contains(other.name_span);
    let reached = faults.iter().zip(reaching).filter(|(_, tests)| tests.iter().flatten().any(is_own));
    Ok(reached.map(|(fault, _)| fault.clone()).take(MAX_FAULTS).collect())
}
