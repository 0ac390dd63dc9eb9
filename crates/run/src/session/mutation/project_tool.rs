//! Mutation by the project's own tool: PIT or Stryker.

use anyhow::Result;
use itertools::Itertools;
use lacuna_ir::text::LineIndex;
use lacuna_ir::{FileReport, MutantStatus, Parent};
use lacuna_language::toolchain::{FileToMutate, MutationTool};

use super::{Mutation, score};
use crate::session::RunSession;
use crate::session::scope::Scope;

/// The command that mutates the scope, or None if the project has no mutation tool.
pub fn mutator(session: &RunSession, scope: &Scope) -> Option<MutationTool> {
    let files = scope.files().filter_map(|path| session.now.file(path)).collect_vec();
    // Kotlin compiles top-level functions into a class that is named after their file, and the tool selects by class.
    let facades =
        files.iter().map(|it| format!("{}Kt", it.path.file_stem().unwrap_or_default().display())).collect_vec();
    let mutated = files.iter().zip(&facades).map(|(file, facade)| {
        let code = &file.facts.code;
        let types = code.types.iter().filter(|ty| ty.parent == Parent::TOP_LEVEL).map(|ty| ty.name.as_str());
        let has_functions = code.functions.iter().any(|it| it.is_written() && it.parent == Parent::TOP_LEVEL);
        let facade = has_functions.then(|| code.facade.map_or(facade.as_str(), |name| name.as_str()));
        FileToMutate {
            path: &file.path,
            package: code.package.map(|name| name.as_str()),
            types: types.chain(facade).collect(),
        }
    });
    session.build.toolchain.mutator((!scope.is_whole).then_some(&mutated.collect_vec()))
}

/// Runs the tool, and hands its report to the session.
pub fn run(
    session: &mut RunSession,
    scope: &Scope,
    MutationTool { name, command, threshold }: MutationTool,
) -> Result<Mutation> {
    session.expect_any_run();
    session.exclusions.clone().remove_from(session)?;
    let now = session.now.clone();
    let (finished, mut reports) = session
        .scratch_build
        .measure(&now, |scratch_build| scratch_build.execute(&format!("Running {name}"), command))?;
    reports.retain(|report| report.measurement.is_mutation);
    let threshold = threshold.or(reports.iter().find_map(|report| report.measurement.threshold));
    if reports.is_empty() {
        let cause = finished.complaint().map(|complaint| format!(":\n{complaint}")).unwrap_or_default();
        return Ok(Mutation { threshold, score: Err(format!("{name} made no report{cause}")), sample: None });
    }
    for file in reports.iter_mut().flat_map(|report| &mut report.measurement.files) {
        doubt_what_excluded_tests_reach(session, scope, file)?;
    }
    session.learn(reports, true);
    Ok(Mutation { threshold, score: score::count(&session.now, scope, name, 0)?, sample: None })
}

/// Marks each mutant in `report` that was not killed as inconclusive if an excluded test reaches it, since that test
/// might have killed it.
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
        if is_reached && mutant.status != MutantStatus::Killed {
            mutant.status = MutantStatus::Inconclusive;
        }
    }
    Ok(())
}
