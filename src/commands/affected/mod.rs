//! `affected`: asks git what has changed, selects the tests that the change needs, and builds the report.

mod compile;
mod outcome;
mod resources;
mod runs;

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use lacuna_analysis::affected::{Access, Affected, Choice, ModuleSelectionCause, Reason};
use lacuna_engine::workspace;
use lacuna_ir::Landmark;
use lacuna_ir::text::LineIndex;
use lacuna_run::runner::Control;
use serde::Serialize;

use crate::commands::project::Project;
use crate::commands::wording::{count, line_and_column, printable};

/// How many functions of a call chain a reason names.
const STEPS_SHOWN: usize = 3;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    changed: Vec<String>,
    selected: usize,
    total: usize,
    /// The selected tests, with the likeliest to fail first.
    tests: Vec<Test>,
    /// The changed functions to which no test leads.
    unreached: Vec<Place>,
    empty_groups: Vec<String>,
    /// The selected test files that are built only for another platform, and so are in no command.
    other_platforms: Vec<String>,
    pub commands: Vec<runs::Command>,
}

#[derive(Serialize)]
struct Test {
    path: String,
    line: u32,
    /// The test's name, or None if the whole file is selected.
    name: Option<String>,
    count: usize,
    kind: &'static str,
    reason: String,
}

#[derive(Serialize)]
struct Place {
    path: String,
    line: u32,
    name: String,
}

/// Selects the tests for the changes since the git revision `base`. If `control` is given, the tests are run too.
pub fn select(project: &Project, base: &str, control: Option<&Control>) -> Result<Report> {
    let changed = workspace::changes_since(&project.roots[0], base, &project.snapshot)?;
    let affected = project.snapshot.affected(&changed, &resources::read(&project.roots[0]))?;
    let runs = runs::Runs { project, affected: &affected, changed: &changed, control };
    let runs::Commands { commands, other_platforms } = runs.commands()?;
    let Affected { choices, total, unreached, empty_groups, .. } = affected;
    let mut lines = HashMap::new();
    let mut place = |Landmark { path, span, name }: Landmark| {
        let (shown, text) = (project.show(&path), project.snapshot.file(&path).map_or("", |file| &file.text));
        let (line, _) = line_and_column(lines.entry(path).or_insert_with(|| LineIndex::new(text)), span.start);
        Place { path: shown, line, name }
    };
    let unreached = unreached.into_iter().map(&mut place).collect();
    let test = |Choice { is_whole_file, landmark, count, reason, .. }| {
        let (Place { path, line, name }, (kind, reason)) = (place(landmark), explain(project, &reason));
        Test { path, line, name: (!is_whole_file).then_some(name), count, kind, reason }
    };
    let tests = choices.into_iter().map(test).collect_vec();
    let changed = changed.iter().map(|change| project.show(&change.path)).collect();
    Ok(Report {
        changed,
        selected: tests.iter().map(|test| test.count).sum(),
        total,
        tests,
        unreached,
        empty_groups,
        other_platforms,
        commands,
    })
}

/// Why a test was selected: the `kind` for JSON, and a phrase for people.
fn explain(project: &Project, reason: &Reason) -> (&'static str, String) {
    let show = |path: &Path| project.show(path);
    let subject = |through_set_up: bool| if through_set_up { "its set-up " } else { "" };
    match reason {
        Reason::Changed => ("changed", "its file changed".into()),
        Reason::Calls { through_set_up, way, .. } => {
            let mut names = way.iter().map(|name| format!("`{name}`")).collect_vec();
            let (last, more) = (names.pop().unwrap_or_default(), if names.len() > STEPS_SHOWN { " → …" } else { "" });
            let phrase = match names.iter().take(STEPS_SHOWN).join(" → ") {
                through if through.is_empty() => format!("calls {last}"),
                through => format!("reaches {last} through {through}{more}"),
            };
            ("function", subject(*through_set_up).to_owned() + &phrase)
        }
        Reason::Runs { through_set_up, changed, .. } => {
            ("file", format!("{}depends on {}", subject(*through_set_up), show(changed)))
        }
        Reason::Indirect { access, changed } => {
            let how = match access {
                Access::StartsProcess => "starts a process, which may run",
                Access::LoadsByName => "loads code by a computed name, which may be",
                Access::ScansCode => "scans the code, including",
                Access::ReadsFile => "may read",
            };
            ("file", format!("{how} {}", show(changed)))
        }
        Reason::Module { cause, doubt } => {
            let (cause, all) = (show(cause), "which may affect the whole module");
            let phrase = match doubt {
                ModuleSelectionCause::BuildFile => format!("the build file {cause} changed, {all}"),
                ModuleSelectionCause::Resource => format!("the resource {cause} changed, {all}"),
                ModuleSelectionCause::Deleted => format!("{cause} was deleted or renamed, {all}"),
                ModuleSelectionCause::Unparsed => format!("{cause} changed and does not parse, {all}"),
                ModuleSelectionCause::NamedInResource => {
                    format!("{cause} changed, and a resource names a class that runs it")
                }
                ModuleSelectionCause::SharedState => format!("{cause} changes the state of the process, {all}"),
                ModuleSelectionCause::Unreferenced => {
                    format!("{cause} changed and no code names it, so it may be loaded in any way")
                }
            };
            ("module", phrase)
        }
        Reason::Skipped => ("module", "its file could not be analysed".into()),
        Reason::Triggered { group, cause } => ("group", format!("{} triggers the group `{group}`", show(cause))),
        Reason::Mandatory { group } => ("group", format!("the group `{group}` is mandatory")),
    }
}

impl Report {
    pub fn text(&self) -> String {
        let tests = self.tests.iter().map(|Test { path, line, name, count: all, reason, .. }| match name {
            Some(name) => format!("{path}:{line} {name}: {reason}"),
            None => format!("{path} ({}): {reason}", count(*all, "test")),
        });
        let unreached = self
            .unreached
            .iter()
            .map(|it| format!("{}:{} No test reaches the changed `{}`.", it.path, it.line, it.name));
        let groups = self
            .empty_groups
            .iter()
            .map(|name| format!("The group `{name}` should run, but no test file fits its patterns."));
        let elsewhere =
            self.other_platforms.iter().map(|path| format!("{path} is for another platform, and is not run."));
        let (total, changed) = (count(self.total, "test"), count(self.changed.len(), "changed file"));
        let summary = format!("Selected {} of {total} for {changed}.", self.selected);
        let lines = tests
            .chain(unreached)
            .chain(groups)
            .chain(elsewhere)
            .chain([summary])
            .map(|line| printable(&line).into_owned() + "\n");
        lines.chain(self.commands.iter().map(runs::Command::text)).collect()
    }
}
