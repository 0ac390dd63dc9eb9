//! Runs a suite with coverage, for an editor to show.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use lacuna_engine::Snapshot;
use lacuna_ir::{FileCoverage, Report, Role, Target};

use crate::runner::{self, Build, Control, Stopped};
use crate::session::RunSession;
use crate::session::scope::Scope;
use crate::session::suite::Suite;
use crate::validate::Coverage;

#[derive(Default)]
pub struct Covered {
    /// The reports of the runs. They are fresh for as long as the files keep the texts that ran.
    pub reports: Vec<Arc<Report>>,
    pub files: Vec<(PathBuf, FileCoverage)>,
    /// One sentence for each build.
    pub summaries: Vec<String>,
}

/// Runs the suites of the production code below a folder, or that of a file's module.
pub fn cover(snapshot: &Snapshot, place: &Path, control: &Control) -> Result<Covered> {
    let module = snapshot.profile(place).filter(|_| snapshot.file(place).is_some()).map(|profile| profile.root.clone());
    let is_wanted = |path: &PathBuf| match &module {
        Some(root) => snapshot.profile(path).is_some_and(|profile| profile.root == *root),
        None => path.starts_with(place),
    };
    let sources = snapshot.files().map(|file| file.path.clone());
    let sources = sources.filter(|path| snapshot.role(path) == Some(Role::Production) && !snapshot.is_excluded(path));
    let (builds, unrunnable): (Vec<_>, Vec<_>) =
        runner::builds(snapshot, sources.filter(is_wanted)).into_iter().partition_result();
    if builds.is_empty() {
        bail!(unrunnable.into_iter().next().map_or("there is no production code here".into(), |it| it.reason));
    }
    let (mut covered, mut failures) = (Covered::default(), Vec::new());
    for build in builds {
        match covered.add(snapshot, &build, control) {
            Err(error) if error.is::<Stopped>() => return Err(error),
            outcome => failures.extend(outcome.err()),
        }
    }
    if covered.files.is_empty() && !failures.is_empty() {
        return Err(failures.remove(0));
    }
    covered.summaries.extend(failures.iter().map(|error| format!("A build was left out: {error:#}")));
    Ok(covered)
}

impl Covered {
    fn add(&mut self, snapshot: &Snapshot, build: &Build, control: &Control) -> Result<()> {
        let tool = build.toolchain.coverage_tool().map_err(|missing| anyhow!(missing))?;
        let mut session = RunSession::open(snapshot, build, control)?;
        let suite = Suite::run(&mut session, None, true)?;
        suite.require_green()?;
        ensure!(!suite.run.tests.is_empty(), "no test ran");
        let targets = build.files.iter().map(|path| Target { path: path.clone(), symbol: None }).collect_vec();
        let total = Coverage::of(&session.now, &Scope::of(snapshot, &build.files, &targets))?;
        let total = total.with_context(|| format!("{tool} reported on no file"))?;
        self.summaries.push(format!("The tests cover {total}."));
        self.reports.extend(session.now.reports().iter().cloned());
        for path in &build.files {
            self.files.extend(session.now.coverage(path)?.map(|coverage| (path.clone(), coverage)));
        }
        Ok(())
    }
}
