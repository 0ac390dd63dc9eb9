//! `improve --fixer`: hands the gaps to a program of the user's, such as a coding agent, and keeps its useful tests.
//!
//! The program works in a scratch copy of its own, from which only the text of test files is taken. So nothing else
//! that it changes can influence whether a test is kept.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use itertools::Itertools;
use lacuna_engine::{Snapshot, workspace};
use lacuna_ir::Role;

use crate::improve::BuildImprovement;
use crate::improve::acceptance::{FixerChanges, Gained, rejection};
use crate::improve::extract_additions::{extract_additions, without};
use crate::runner::{Ending, Overlay, Scratch};
use crate::session::gaps::Gaps;
use crate::session::suite::headline;

const MAX_ROUNDS: usize = 5;

const TASK: &str = "Add tests that close the gaps below. A test is kept only if it passes, has no slop, and adds coverage \
                    or kills a mutant. Any change to production code or to an existing test is thrown away.";

pub struct Fixer<'c> {
    command: &'c [String],
    scratch: Scratch,
    /// Why changes of the last round were rejected. The fixer program gets these messages in its next round.
    feedback: Vec<String>,
}

impl<'c> Fixer<'c> {
    pub fn open(improvement: &BuildImprovement, command: &'c [String]) -> Result<Self> {
        let (build, control) = (improvement.session.build, &improvement.session.scratch_build.control);
        let scratch = Scratch::of(&build.root, build.toolchain.uses_installed_packages(), control)?;
        Ok(Fixer { command, scratch, feedback: Vec::new() })
    }

    /// Runs the program for up to `MAX_ROUNDS` rounds, and returns the reason for stopping.
    pub fn run(mut self, improvement: &mut BuildImprovement) -> Result<&'static str> {
        for round in 1..=MAX_ROUNDS {
            let gaps = Gaps::of(&improvement.session.now, &improvement.scope, improvement.show)?;
            match () {
                _ if improvement.has_met_target() => return Ok("the coverage target is met"),
                _ if gaps.uncovered.is_empty() && gaps.survivors.is_empty() => return Ok("no gap is left"),
                _ => improvement.gain.fixer_rounds = round,
            }
            self.ask(improvement, &gaps, round)?;
            let files = self.collect(improvement)?;
            if files.is_empty() && self.feedback.is_empty() {
                return Ok("the fixer wrote nothing more");
            }
            let accepted = self.keep_accepted(improvement, files)?;
            if !accepted.is_empty() {
                self.feedback.extend(
                    improvement.adopt(&accepted)?.map(|trouble| format!("Its tests were thrown away: {trouble}")),
                );
            }
            let notes = self.feedback.iter().map(|note| format!("Fixer: {}", headline(note)));
            improvement.gain.notes = improvement.gain.notes.drain(..).chain(notes).unique().collect();
        }
        Ok("the fixer has had its 5 rounds")
    }

    /// Resets the fixer program's scratch copy to the tests kept so far, and runs the program once.
    fn ask(&mut self, improvement: &mut BuildImprovement, gaps: &Gaps, round: usize) -> Result<()> {
        let now = &improvement.session.now;
        for (path, _) in self.differences(now)? {
            self.scratch.put(&path, now.file(&path).map(|file| file.text.as_bytes()))?;
        }
        let root = &self.scratch.original;
        let gaps_here = Gaps::of(now, &improvement.scope, &|path| lacuna_language::toolchain::argument(path, root))?;
        let report = self.scratch.aside("gaps.json");
        fs::write(
            &report,
            serde_json::to_string_pretty(&serde_json::json!({ "gaps": gaps_here, "failures": self.feedback }))?,
        )?;
        let failures =
            self.feedback.drain(..).map(|failure| format!("\n## From your last round\n\n{failure}\n")).join("");
        let lists =
            gaps_here.sections().into_iter().filter(|(_, gaps)| !gaps.is_empty()).take(2).map(|(title, gaps)| {
                let line = |gap: &crate::Gap| format!("- {}:{} {}: {}\n", gap.path, gap.line, gap.code, gap.message);
                format!("\n## {title}\n\n{}", gaps.iter().map(line).join(""))
            });
        let input = format!("{TASK}\n{failures}{}", lists.format(""));

        let purpose =
            format!("Running the fixer, round {round}, on {} gaps", gaps.uncovered.len() + gaps.survivors.len());
        let variables = [format!("LACUNA_GAPS={}", report.display()), format!("LACUNA_ROUND={round}")];
        let command = variables.into_iter().chain(self.command.iter().cloned()).collect_vec();
        improvement.session.expect_any_run();
        let finished = improvement.session.scratch_build.execute_in(&self.scratch.root, &purpose, command, &input)?;
        if let Ending::Missing(program) = &finished.ending {
            bail!("the fixer `{program}` was not found");
        }
        improvement
            .gain
            .notes
            .extend(finished.complaint().map(|it| format!("The fixer failed in round {round}: {}", headline(&it))));
        Ok(())
    }

    /// The source files in which the fixer's scratch copy differs from `now`. Each comes with its text in the copy, or
    /// `None` if the fixer deleted it.
    fn differences(&self, now: &Snapshot) -> Result<Vec<(PathBuf, Option<String>)>> {
        let found = workspace::scan(&self.scratch.root).into_iter().map(|path| self.scratch.outside(&path));
        let known = now.files().map(|file| file.path.clone()).filter(|path| path.starts_with(&self.scratch.original));
        let mut differences = Vec::new();
        for path in found.chain(known).filter(|path| lacuna_language::language_of(path).is_some()).sorted().dedup() {
            let text = workspace::read(&self.scratch.inside(&path))?.map(|contents| contents.text);
            if text.as_ref() != now.file(&path).map(|file| &file.text) {
                differences.push((path, text.map(|text| text.to_string())));
            }
        }
        Ok(differences)
    }

    /// Returns the test files with the fixer's additions. Every other change is noted in the feedback and dropped.
    fn collect(&mut self, improvement: &BuildImprovement) -> Result<Overlay> {
        let now = &improvement.session.now;
        let changes = self.differences(now)?;
        let present = changes.iter().filter_map(|(path, text)| Some((path.clone(), text.as_deref()?.into())));
        let theirs = improvement.session.with(&present.collect());
        let mut files = Overlay::new();
        for (path, text) in changes {
            let is_test_code = |snapshot: &Snapshot| snapshot.role(&path).map(Role::is_test_code);
            let is_allowed = is_test_code(&theirs) == Some(true) && is_test_code(now) != Some(false);
            let (text, has_lost) = match (text.filter(|_| is_allowed), now.file(&path)) {
                (Some(text), Some(old)) if old.is_utf8 => {
                    let (text, has_lost) = extract_additions(old, &now.tests_in(&path)?, &text);
                    (Some(text).filter(|text| *text != *old.text), has_lost)
                }
                (Some(text), None) => (Some(text), false),
                _ => (None, true),
            };
            self.feedback
                .extend(has_lost.then(|| format!("A change to {} was thrown away.", (improvement.show)(&path))));
            files.extend(text.map(|text| (path, text.into())));
        }
        Ok(files)
    }

    /// Cuts the rejected tests out of `files`, and drops the files that are left with no accepted test.
    fn keep_accepted(&mut self, improvement: &mut BuildImprovement, files: Overlay) -> Result<Overlay> {
        let proposed = FixerChanges::of(improvement, files)?;
        let mut rejected = Vec::new();
        let mut gained = Gained::default();
        improvement.session.expect_runs_like(improvement.suite.run.finished.time);
        for test in &proposed.tests {
            if let Some(rejection) = rejection(improvement, &proposed, test, &mut gained)? {
                self.feedback.push(format!("`{}` was not kept: {rejection}", test.name));
                rejected.push(test);
            }
        }
        let has_accepted_test =
            |path: &Path| proposed.tests.iter().any(|test| test.path == path && !rejected.contains(&test));
        // A new file with no tests may be a helper that accepted tests need. An existing file is changed only for a
        // test.
        let is_helper = |path: &Path| {
            improvement.session.now.file(path).is_none() && proposed.tests.iter().all(|it| it.path != path)
        };
        let kept = proposed
            .files
            .iter()
            .filter(|(path, _)| has_accepted_test(path) || (is_helper(path) && rejected.len() < proposed.tests.len()));
        let trimmed = kept.map(|(path, text)| {
            let own = rejected.iter().copied().filter(|test| test.path == *path).collect_vec();
            (path.clone(), without(text, &own).into())
        });
        let files: Overlay = trimmed.collect();
        let check = improvement
            .session
            .build
            .compile_command()
            .ok()
            .filter(|_| improvement.session.type_check_passes == Some(true));
        if let Some(command) = check.filter(|_| !files.is_empty()) {
            improvement.session.lay(&files)?;
            if let Some(errors) =
                improvement.session.scratch_build.execute("Checking the fixer's types", command)?.complaint()
            {
                self.feedback.push(format!("Its tests do not compile:\n{errors}"));
                return Ok(Overlay::new());
            }
        }
        Ok(files)
    }
}
