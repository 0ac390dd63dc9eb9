//! Writes planned tests into the scratch copy and runs them together. A test that does not compile is dropped, and the
//! others run again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use itertools::Itertools;
use lacuna_engine::{Pending, Snapshot};
use lacuna_ir::text::{Insertion, Span, insert_all};
use lacuna_ir::{Generated, TestFileEdit, TestId, TestResult};
use lacuna_language::toolchain::Run;

use crate::runner::{Ending, Overlay};
use crate::session::blame::blamed_lines;
use crate::session::suite::headline;
use crate::session::{RunSession, edited};

/// When a build fails and its output blames no test, the set of tests is split in two and each half is run again. This
/// is the most splits that are made.
const MAX_HALVINGS: usize = 12;

/// The results of a plan's tests, or why they could not be run.
pub type PlanOutcome = Result<Vec<TestResult>, String>;

/// A set of plans, written out as test files.
pub struct WrittenPlans {
    pub files: Overlay,
    pub after: Snapshot,
    /// Each new test, with the position of its plan.
    pub tests: Vec<(usize, TestId)>,
    pub generated: Generated,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Real tests, which must pass the type check too.
    Tests,
    /// Probes that record a value. They need the language's helper code beside them.
    Probes,
}

impl WrittenPlans {
    pub fn of(session: &RunSession, plans: Vec<Pending>) -> Result<WrittenPlans> {
        let generated = session.now.write(plans)?;
        let files = edited(&generated.edits);
        let after = session.with(&files);
        let tests = generated.edits.iter().map(|edit| new_tests(&after, edit)).flatten_ok().try_collect()?;
        Ok(WrittenPlans { files, after, tests, generated })
    }

    pub fn ids(&self) -> Vec<TestId> {
        self.tests.iter().map(|(_, test)| test.clone()).collect()
    }

    /// The plans whose tests the compiler's output complains about, each with the first complaint.
    fn blamed(&self, session: &RunSession, output: &str) -> BTreeMap<usize, String> {
        let mut blamed = BTreeMap::new();
        for (path, text) in &self.files {
            for (line, error) in blamed_lines(output, &session.build.folder, path, text) {
                let own = || self.tests.iter().filter(|(_, test)| test.path == *path);
                // An error in the set-up or the imports is one in all the file's new tests.
                let is_shared = own().all(|(_, test)| !test.extent.touches(line)) && self.is_inserted(path, line);
                own()
                    .filter(|(_, test)| is_shared || test.extent.touches(line))
                    .for_each(|(plan, _)| _ = blamed.entry(*plan).or_insert(format!("it does not compile: {error}")));
            }
        }
        blamed
    }

    /// Whether a compiler's output complains about any line that the new tests added.
    fn is_named_in(&self, session: &RunSession, output: &str) -> bool {
        self.generated.edits.iter().any(|edit| {
            let lines = blamed_lines(output, &session.build.folder, &edit.path, &self.files[&edit.path]);
            lines.iter().any(|(line, _)| self.is_inserted(&edit.path, *line))
        })
    }

    /// The test files, with each new test guarded so that its crash does not end the run of the others.
    fn guarded_files(&self) -> Overlay {
        let guarded = |(path, text): (&PathBuf, &Arc<str>)| {
            let probing = self.after.language(path).and_then(|language| language.probing());
            let guard = |(_, test): &(usize, TestId)| {
                let (offset, code) = (probing?.crash_guard)(&text[test.extent.range()])?;
                Some(Insertion { at: test.extent.start + offset as u32, text: code })
            };
            let own = self.tests.iter().filter(|(_, test)| test.path == *path);
            let guards = own.filter_map(guard).sorted_by_key(|insertion| insertion.at).collect_vec();
            (path.clone(), insert_all(text, &guards).into())
        };
        self.files.iter().map(guarded).collect()
    }

    fn is_inserted(&self, path: &Path, line: Span) -> bool {
        self.generated.edits.iter().filter(|edit| edit.path == path).flat_map(inserted).any(|span| span.touches(line))
    }
}

/// Returns `files` with the helper code that their probes call. `after` is a snapshot that includes `files`.
pub fn with_probes(after: &Snapshot, files: &Overlay) -> Overlay {
    let mut all = files.clone();
    for (file, language) in files.keys().filter_map(|path| after.file(path).zip(after.language(path))) {
        let Some(probing) = language.probing() else { continue };
        let (path, code) = (probing.support)(&file.path, file.facts.code.package.unwrap_or_default().as_str());
        let text = files.get(&path).map_or(code.clone(), |own| format!("{own}{code}"));
        all.insert(path, text.into());
    }
    all
}

/// Runs the tests of all plans, and returns one outcome for each plan.
pub fn run_plans(session: &mut RunSession, plans: &[Pending], kind: Kind, purpose: &str) -> Result<Vec<PlanOutcome>> {
    let mut answers: Vec<Option<PlanOutcome>> = vec![None; plans.len()];
    let (mut sets, mut halvings) = (vec![(0..plans.len()).collect_vec()], 0);
    while let Some(set) = sets.pop().filter(|set| !set.is_empty()) {
        let written_plans = WrittenPlans::of(session, set.iter().map(|&plan| plans[plan].clone()).collect())?;
        let (settled, trouble) = attempt(session, &written_plans, set.len(), kind, purpose)?;
        let has_progress = !settled.is_empty();
        settled.into_iter().for_each(|(position, answer)| answers[set[position]] = Some(answer));
        let open = set.into_iter().filter(|&plan| answers[plan].is_none()).collect_vec();
        match trouble {
            _ if open.is_empty() => {}
            _ if has_progress => sets.push(open),
            Some(_) if open.len() > 1 && halvings < MAX_HALVINGS => {
                if halvings == 0 {
                    require_working_build(session)?;
                }
                halvings += 1;
                sets.extend(open.chunks(open.len().div_ceil(2)).map(Vec::from));
            }
            _ => {
                let reason = trouble.map_or("its runner did not pick it up".into(), |it| {
                    format!("it cannot be run: {}", headline(&it))
                });
                open.into_iter().for_each(|plan| answers[plan] = Some(Err(reason.clone())));
            }
        }
    }
    Ok(answers.into_iter().flatten().collect())
}

/// Fails if the build breaks even without the new tests, as when the sandbox lacks something that it needs.
fn require_working_build(session: &mut RunSession) -> Result<()> {
    let Some(command) = session.build.compile_command().ok().filter(|_| session.type_check_passes != Some(false))
    else {
        return Ok(());
    };
    session.lay(&Overlay::new())?;
    match session.scratch_build.compile("Building without the new tests", command)?.complaint() {
        Some(complaint) => bail!("the build fails even without the new tests:\n{complaint}"),
        None => Ok(()),
    }
}

/// Runs a set of `count` plans once. Returns the outcomes that this run decides, keyed by the plan's position, and the
/// build error or time-out, if any, that may have left the others undecided.
fn attempt(
    session: &mut RunSession,
    written_plans: &WrittenPlans,
    count: usize,
    kind: Kind,
    purpose: &str,
) -> Result<(BTreeMap<usize, PlanOutcome>, Option<String>)> {
    let refusals = |blamed: BTreeMap<usize, String>| blamed.into_iter().map(|(plan, why)| (plan, Err(why))).collect();
    let unwritten = (0..count).filter(|plan| written_plans.tests.iter().all(|test| test.0 != *plan)).collect_vec();
    if !unwritten.is_empty() {
        let reason = |plan| {
            written_plans.generated.declined.get(&plan).map_or("it was not recognised as a test", |it| it).into()
        };
        return Ok((refusals(unwritten.into_iter().map(|plan| (plan, reason(plan))).collect()), None));
    }
    session.lay(&if kind == Kind::Probes {
        with_probes(&written_plans.after, &written_plans.guarded_files())
    } else {
        written_plans.files.clone()
    })?;

    let type_check =
        session.build.compile_command().ok().zip(session.type_check_passes).filter(|_| kind == Kind::Tests);
    if let Some((command, passed_before)) = type_check {
        let checked = session.scratch_build.compile("Checking the new tests' types", command)?;
        let is_ours = |_: &String| passed_before || written_plans.is_named_in(session, &checked.output);
        if let Some(complaint) = checked.complaint().filter(is_ours) {
            // Errors that lie in no new test, as in the declarations of the test runner, would come with any of them.
            let blamed = match written_plans.is_named_in(session, &checked.output) {
                true => written_plans.blamed(session, &checked.output),
                false => (0..count)
                    .map(|plan| (plan, format!("it breaks the type check: {}", headline(&complaint))))
                    .collect(),
            };
            return Ok((refusals(blamed), Some(complaint)));
        }
    }

    let run = session
        .scratch_build
        .test(purpose, Run { tests: Some(&written_plans.ids()), is_exact: true, ..Run::default() })?;
    if let Ending::Missing(program) = &run.finished.ending {
        bail!("the tests cannot be run: `{program}` is not installed");
    }
    let mut settled = BTreeMap::new();
    for (plan, tests) in written_plans.tests.iter().into_group_map_by(|test| test.0) {
        let results =
            tests.iter().map(|(_, test)| run.results_of(session.build, test).cloned().collect_vec()).collect_vec();
        if results.iter().all(|rows| !rows.is_empty()) || results.iter().flatten().any(TestResult::is_red) {
            settled.insert(plan, Ok(results.concat()));
        }
    }
    let trouble = run.breakdown();
    if trouble.is_some() {
        written_plans
            .blamed(session, &run.complaints())
            .into_iter()
            .for_each(|(plan, why)| _ = settled.entry(plan).or_insert(Err(why)));
    }
    // A file that fails as it is loaded, and in no line of a test, would do so with any one of its tests.
    let fails_to_load = session.build.toolchain.runs_unchecked_code() && run.tests.is_empty() && settled.is_empty();
    if let Some(error) = run.errors.first().filter(|_| fails_to_load && written_plans.files.len() == 1) {
        settled.extend((0..count).map(|plan| (plan, Err(format!("its file cannot be loaded: {}", headline(error))))));
    }
    Ok((settled, trouble))
}

/// Finds the tests that an edit added, by their titles, in the snapshot `after` the edit. Returns each with the index
/// of its plan.
fn new_tests(after: &Snapshot, edit: &TestFileEdit) -> Result<Vec<(usize, TestId)>> {
    let mut found = after.tests_in(&edit.path)?;
    found.retain(|test| inserted(edit).any(|span| span.contains(test.name_span)));
    let text = after.file(&edit.path).map_or("", |file| &file.text);
    let mut tests = Vec::new();
    for written in &edit.tests {
        let name = written.name.replace(['%', '$'], "");
        let fit = |test: &TestId| {
            // The title of a table test ends with a placeholder for each row's label, which the written name lacks.
            let title = test.titles.last().map(|it| it.split(": $").next().unwrap_or_default().replace(['%', '$'], ""));
            let length = match &test.function {
                Some(function) if *function == written.name => usize::MAX,
                _ => title.filter(|title| !title.is_empty() && name.ends_with(title))?.len(),
            };
            let subject = written.symbol.rsplit('.').next().unwrap_or_default();
            let suite = test.titles.iter().nth_back(1).is_some_and(|suite| suite.ends_with(subject));
            Some((length, suite, text[test.extent.range()].contains(subject), std::cmp::Reverse(test.extent)))
        };
        let best = found.iter().enumerate().filter_map(|(position, test)| Some((fit(test)?, position))).max();
        tests.extend(best.map(|(_, position)| (written.plan, found.remove(position))));
    }
    Ok(tests)
}

/// The spans of an edit's insertions in the edited text.
fn inserted(edit: &TestFileEdit) -> impl Iterator<Item = Span> {
    edit.insertions.iter().scan(0, |added, insertion| {
        let start = insertion.at as usize + *added;
        *added += insertion.text.len();
        Some(Span::new(start, start + insertion.text.len()))
    })
}
