//! One build in a scratch copy: files are laid over it, its tools are run, and each run is noted.
//!
//! The user's unchanged code runs as it would in a terminal. The first overlay moves the build into the sandbox, and it
//! never comes back: from then on the copy may hold a compiled mutant, or whatever a generated test has written.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::Snapshot;
use lacuna_engine::workspace::{self, reports};
use lacuna_ir::{Report, Stamp, TestId, TestResult, Verdict};
use lacuna_language::toolchain::{OfflineWork, Results, Run};
use serde::Serialize;

use super::confined::Confined;
use super::process::{self, Ending, Finished, Place};
use super::secrets::Secrets;
use super::{Build, Control, Scratch};

/// How many lines of a failed command's output are shown.
const SHOWN_LINES: usize = 30;
const SHOWN_SECRET_FILES: usize = 10;

/// Texts that replace or add files in the scratch copy, by their paths in the work tree.
pub type Overlay = BTreeMap<PathBuf, Arc<str>>;

pub struct ScratchBuild<'b> {
    pub build: &'b Build,
    pub control: Control,
    /// How long one command may take. Callers shorten it once they know how long a run should take.
    pub time_limit: Duration,
    pub steps: Vec<Step>,
    /// How many more test runs the current work expects, from which progress messages estimate the time that is left.
    pub runs_left: usize,
    /// The time that each test run has taken.
    run_times: Vec<Duration>,
    /// Words such as `NAME=value` that are put before every command, and not shown in its [`Step`].
    pub variables: Vec<String>,
    // Fields drop in order, so the sandbox ends before the copy is deleted.
    confined: Option<Confined>,
    /// Whether a test has run with the network, so that its runner has been downloaded.
    has_run_tests: bool,
    scratch: Scratch,
    secrets: OnceCell<Secrets>,
    laid: BTreeMap<PathBuf, LaidFile>,
}

struct LaidFile {
    /// The text that the file has in the copy now, or `None` if the file has been removed.
    text: Option<Arc<str>>,
    contents_before: Option<Vec<u8>>,
}

/// One command that was run.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub purpose: String,
    pub command: Vec<String>,
    pub seconds: f64,
    pub outcome: &'static str,
    pub sandboxed: bool,
}

pub struct TestRun {
    pub finished: Finished,
    pub tests: Vec<TestResult>,
    /// The errors that belong to no test, such as a test file that failed to load.
    pub errors: Vec<String>,
}

impl<'b> ScratchBuild<'b> {
    /// Copies the work tree, and then writes the snapshot's texts over it, so that an editor's unsaved changes are
    /// included.
    pub fn open(snapshot: &Snapshot, build: &'b Build, control: &Control) -> Result<Self> {
        let scratch = Scratch::of(&build.root, build.toolchain.uses_installed_packages(), control)?;
        for file in snapshot.files().filter(|file| file.path.starts_with(&build.root) && file.skipped.is_none()) {
            if workspace::read(&scratch.inside(&file.path))?.is_none_or(|copy| copy.text != file.text) {
                scratch.put(&file.path, Some(file.text.as_bytes()))?;
            }
        }
        let (time_limit, control) = (build.time_limit, control.clone());
        let scratch_build = ScratchBuild {
            build,
            control,
            time_limit,
            steps: Vec::new(),
            runs_left: 0,
            run_times: Vec::new(),
            variables: Vec::new(),
            confined: None,
            has_run_tests: false,
            scratch,
            secrets: OnceCell::new(),
            laid: BTreeMap::new(),
        };
        scratch_build.put_support_files()?;
        Ok(scratch_build)
    }

    fn put_support_files(&self) -> Result<()> {
        let files = self.build.toolchain.support_files();
        files.iter().try_for_each(|(path, text)| self.scratch.put(path, Some(text.as_bytes())))
    }

    /// Moves the build into the sandbox. The sandbox has no network, so the dependencies of the `planned` work are
    /// downloaded first. Returns false if the user has switched the sandbox off.
    pub fn confine(&mut self, planned: OfflineWork) -> Result<bool> {
        if self.confined.is_some() {
            return Ok(true);
        }
        let Some(mechanism) = self.control.confinement.mechanism()? else { return Ok(false) };
        let time_limit = std::mem::replace(&mut self.time_limit, self.build.time_limit);
        // The support files are written again, since a test run clears the output folders in which some of them lie.
        self.put_support_files()?;
        // A failed download is ignored, since everything may be cached already. If something is missing, the run that
        // needs it says so.
        for command in self.build.toolchain.downloads(OfflineWork { first_tests: !self.has_run_tests, ..planned }) {
            self.execute("Downloading dependencies", command)?;
        }
        self.time_limit = time_limit;
        self.confined = Some(Confined::start(mechanism, self.build, &self.scratch, &self.secrets().files)?);
        if let Some(note) = self.hidden_files_note() {
            self.control.tell(note);
        }
        Ok(true)
    }

    /// The secrets in the work tree's untracked files, found on first use.
    pub fn secrets(&self) -> &Secrets {
        self.secrets.get_or_init(|| Secrets::find(&self.scratch))
    }

    /// A message that names the files which the sandbox hides, since a build that misses one does not say why. `None`
    /// outside the sandbox, or if no file is hidden.
    pub fn hidden_files_note(&self) -> Option<String> {
        let files = &self.confined.as_ref().map(|_| self.secrets())?.files;
        let names = files.iter().map(|path| path.strip_prefix(&self.build.root).unwrap_or(path).display().to_string());
        let shown = names.sorted().take(SHOWN_SECRET_FILES).join(", ");
        let more = if files.len() > SHOWN_SECRET_FILES { " and more" } else { "" };
        (!files.is_empty()).then(|| format!("The sandbox hides untracked files that may hold secrets: {shown}{more}"))
    }

    /// Restores the files that the previous overlay changed, and writes the files of `overlay`. An overlay that is not
    /// empty first moves the build into the sandbox.
    pub fn lay(&mut self, overlay: &Overlay) -> Result<()> {
        if !overlay.is_empty() {
            self.confine(OfflineWork::default())?;
        }
        let is_outdated =
            |path: &PathBuf, file: &mut LaidFile| file.text.is_none() || overlay.get(path) != file.text.as_ref();
        for (path, file) in self.laid.extract_if(.., is_outdated) {
            self.scratch.put(&path, file.contents_before.as_deref())?;
        }
        for (path, text) in overlay {
            if !self.laid.contains_key(path) {
                self.replace(path, Some(text.clone()))?;
            }
        }
        Ok(())
    }

    /// Takes a file out of the copy until the next overlay.
    pub fn remove(&mut self, path: &Path) -> Result<()> {
        self.replace(path, None)
    }

    fn replace(&mut self, path: &Path, text: Option<Arc<str>>) -> Result<()> {
        let contents_before = match self.laid.remove(path) {
            Some(earlier) => earlier.contents_before,
            None => fs::read(self.scratch.inside(path)).ok(),
        };
        self.scratch.put(path, text.as_deref().map(str::as_bytes))?;
        self.laid.insert(path.into(), LaidFile { text, contents_before });
        Ok(())
    }

    /// Runs a command in the copy of the build's folder. Paths of the work tree in the command are rewritten to the
    /// copy, and paths of the copy in the output are rewritten back. `purpose` is shown as progress.
    pub fn execute(&mut self, purpose: &str, command: Vec<String>) -> Result<Finished> {
        self.control.tell(match self.time_left() {
            Some(time) => format!("{purpose} (about {} s left)", time.as_secs().max(1)),
            None => purpose.into(),
        });
        let redirected = command.iter().map(|word| self.scratch.redirect(word));
        let in_copy = self.variables.iter().cloned().chain(redirected).collect_vec();
        let folder = self.scratch.inside(&self.build.folder);
        // The first command in the sandbox gets the full time limit. It may have to start a build daemon, which the
        // commands outside the sandbox found already running.
        let is_warm = self.confined.is_none() || self.steps.iter().any(|step| step.sandboxed);
        let time_limit = if is_warm { self.time_limit } else { self.build.time_limit };
        let place = self.confined.as_mut().map_or(Place::Host { input: "" }, Place::Sandbox);
        let finished = process::run(&in_copy, &folder, place, time_limit, &self.control)?;
        Ok(self.note(purpose, command, self.confined.is_some(), finished))
    }

    /// Like [`ScratchBuild::execute`], for a compiler. It gets the full time limit, since the shorter one is measured by
    /// the tests, which may take far less time than a type check.
    pub fn compile(&mut self, purpose: &str, command: Vec<String>) -> Result<Finished> {
        let time_limit = std::mem::replace(&mut self.time_limit, self.build.time_limit);
        let finished = self.execute(purpose, command);
        self.time_limit = time_limit;
        finished
    }

    /// Runs a program that the user has named, outside the sandbox and with `input` on its standard input. `folder` is
    /// in a separate scratch copy, and not in this build's.
    pub fn execute_in(&mut self, folder: &Path, purpose: &str, command: Vec<String>, input: &str) -> Result<Finished> {
        self.control.tell(purpose);
        let finished = process::run(&command, folder, Place::Host { input }, self.time_limit, &self.control)?;
        Ok(self.note(purpose, command, false, finished))
    }

    /// The time that the expected runs will take if they are like the earlier ones, or until the deadline if that is less.
    fn time_left(&self) -> Option<Duration> {
        let typical = self.run_times.iter().copied().sorted().nth(self.run_times.len() / 2);
        let expected = typical.filter(|_| self.runs_left > 0).map(|time| time * self.runs_left as u32)?;
        Some(self.control.time_left().map_or(expected, |left| left.min(expected)))
    }

    fn note(&mut self, purpose: &str, command: Vec<String>, sandboxed: bool, mut finished: Finished) -> Finished {
        finished.output = self.translate(&finished.output);
        let outcome = match finished.ending {
            Ending::Succeeded => "succeeded",
            Ending::Failed => "failed",
            Ending::TimedOut => "timed out",
            Ending::Missing(_) => "not installed",
        };
        let seconds = finished.time.as_millis() as f64 / 1000.0;
        tracing::debug!(command = process::shown(&command), outcome, seconds, sandboxed, "{purpose}");
        tracing::debug!("the command's output:\n{}", finished.output);
        self.steps.push(Step { purpose: purpose.into(), command, seconds, outcome, sandboxed });
        finished
    }

    pub fn test(&mut self, purpose: &str, run: Run) -> Result<TestRun> {
        let toolchain = &self.build.toolchain;
        for path in self.result_files().into_iter().chain(toolchain.leftovers()) {
            self.scratch.put(&self.scratch.outside(&path), None)?;
        }
        let finished = self.execute(purpose, toolchain.test(run))?;
        self.run_times.push(finished.time);
        self.runs_left = self.runs_left.saturating_sub(1);
        let read = |path: &PathBuf| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned());
        let texts = match toolchain.result_files().is_empty() {
            true => vec![finished.output.clone()],
            false => self.result_files().iter().filter_map(read).collect(),
        };
        let mut run = TestRun { finished, tests: Vec::new(), errors: Vec::new() };
        for Results { tests, errors } in texts.iter().filter_map(|text| toolchain.read_results(text)) {
            run.tests.extend(tests.into_iter().map(|test| TestResult {
                unit: self.unit(test.unit),
                message: self.translate(&test.message),
                ..test
            }));
            run.errors.extend(errors.iter().map(|error| self.translate(error)));
        }
        let missing_tool = run.red().find_map(|failure| toolchain.missing_tool(failure));
        if let Some(tool) = missing_tool {
            run.finished.ending = Ending::Missing(tool.into());
        }
        self.has_run_tests |= !run.tests.is_empty();
        // Maven and Gradle are told to go on after a failed test, so their exit status does not show the failure.
        if let Some(step) =
            self.steps.last_mut().filter(|step| step.outcome == "succeeded" && run.red().next().is_some())
        {
            step.outcome = "failed";
        }
        Ok(run)
    }

    /// Runs `work`, and reads the reports that it wrote. They are marked as fresh for `now`, the snapshot of the copy.
    pub fn measure<T>(
        &mut self,
        now: &Snapshot,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<Report>)> {
        // The modules of a Maven reactor may lie beside its folder.
        let modules = self.build.toolchain.result_files();
        let folders = modules.iter().map(|(folder, _)| folder.as_path()).chain([self.build.folder.as_path()]);
        let homes = reports::homes(folders, now.paths().filter(|it| it.starts_with(&self.build.folder)));
        let homes = homes.iter().map(|home| self.scratch.inside(home)).collect();
        for old in reports::find(&homes) {
            self.scratch.put(&self.scratch.outside(&old.path), None)?;
        }
        let done = work(self)?;
        let read = |found: &reports::FoundReport| {
            let Report { path, home, problem, mut measurement, .. } = found.read(&Arc::default());
            for file in &mut measurement.files {
                file.name = self.translate(&file.name);
            }
            // Lacuna's own runs ask Go for the coverage of all packages, so the counts include the tests of other
            // folders.
            measurement.quirks.sees_own_folder_only = false;
            let (path, home) = (self.scratch.outside(&path), self.scratch.outside(&home));
            Report { path, home, problem, ..self.own_report(now, measurement) }
        };
        Ok((done, reports::find(&homes).iter().map(read).collect()))
    }

    /// Wraps a measurement in a report that counts as fresh and complete for `now`.
    pub fn own_report(&self, now: &Snapshot, measurement: lacuna_ir::Measurement) -> Report {
        let written = SystemTime::now();
        let stamp = |text: &str| Stamp { modified: written, digest: Stamp::digest(text) };
        let sources = Arc::new(now.files().map(|file| (file.path.clone(), stamp(&file.text))).collect());
        let home = self.build.folder.clone();
        Report {
            path: home.clone(),
            home,
            written,
            sources,
            removals: Default::default(),
            is_own: true,
            problem: None,
            measurement,
        }
    }

    /// Whether a text holds a path of this machine or this run, which a test would not see again elsewhere.
    pub fn is_named_in(&self, text: &str) -> bool {
        let folders = [Some(self.build.root.clone()), Some(self.scratch.holder_path().into()), std::env::home_dir()];
        let folders = folders.into_iter().flatten().filter(|folder| folder.parent().is_some());
        let kept_variables = ["PATH", "JAVA_HOME"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
        folders
            .chain(kept_variables)
            .any(|path| !path.as_os_str().is_empty() && text.contains(&*path.to_string_lossy()))
    }

    /// The text files of the copy whose names match a pattern, by their paths in the work tree.
    pub fn files_matching(&self, folder: &Path, pattern: &str) -> Vec<(PathBuf, String)> {
        let found = reports::matching(&self.scratch.inside(folder), pattern).into_iter();
        found.filter_map(|path| Some((self.scratch.outside(&path), fs::read_to_string(&path).ok()?))).collect()
    }

    /// Undoes what a run has written to a file. `None` removes the file.
    pub fn restore(&self, path: &Path, text: Option<&str>) -> Result<()> {
        self.scratch.put(path, text.map(str::as_bytes))
    }

    fn result_files(&self) -> Vec<PathBuf> {
        let places = self.build.toolchain.result_files().into_iter();
        places.flat_map(|(folder, pattern)| reports::matching(&self.scratch.inside(&folder), pattern)).collect()
    }

    /// If a result's unit is a file's absolute path, makes it relative to the build's folder.
    fn unit(&self, unit: String) -> String {
        let relative = Path::new(&unit).strip_prefix(self.scratch.inside(&self.build.folder));
        relative.map(|path| path.to_string_lossy().replace('\\', "/")).unwrap_or(unit)
    }

    /// A tool's text without colour codes, and with the work tree's paths in place of the copy's.
    fn translate(&self, text: &str) -> String {
        let text = anstream::adapter::strip_str(text).to_string();
        let [copy, original] = [&self.scratch.root, &self.scratch.original].map(|path| path.to_string_lossy());
        text.replace(&*copy, &original).replace(&copy.replace('\\', "/"), &original)
    }
}

impl TestRun {
    pub fn red(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(|test| test.is_red())
    }

    /// The worst verdict among a test's parameterized rows, or None if the test did not run.
    pub fn verdict_of(&self, build: &Build, test: &TestId) -> Option<Verdict> {
        self.results_of(build, test).map(|result| result.verdict).max()
    }

    pub fn results_of(&self, build: &Build, test: &TestId) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(move |result| build.toolchain.is_of(result, test))
    }

    /// The part of the output in which to look for compiler errors.
    pub fn complaints(&self) -> String {
        if self.errors.is_empty() { self.finished.output.clone() } else { self.errors.join("\n") }
    }

    /// What kept the run from finishing its tests, such as a compile error or a time-out. Returns `None` if the run
    /// finished, even if tests failed.
    pub fn breakdown(&self) -> Option<String> {
        match &self.finished.ending {
            _ if !self.errors.is_empty() => Some(excerpt(&self.errors.join("\n"))),
            Ending::Failed if !self.tests.is_empty() => None,
            _ => self.finished.complaint(),
        }
    }
}

impl Finished {
    /// Describes why the command failed, or returns None if it succeeded.
    pub fn complaint(&self) -> Option<String> {
        match &self.ending {
            Ending::Succeeded => None,
            Ending::Failed => Some(excerpt(&self.output)),
            Ending::TimedOut => Some(format!("it was stopped after {} s", self.time.as_secs())),
            Ending::Missing(program) => Some(format!("`{program}` is not installed")),
        }
    }
}

/// Shortens a command's output to `SHOWN_LINES` lines, starting at the first that mentions an error. If none does, the
/// last lines are taken.
fn excerpt(output: &str) -> String {
    let lines = output.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect_vec();
    let first = lines.iter().position(|line| {
        ["ERROR", "error", "Error:", "FAIL", "e: file", ".go:"].iter().any(|word| line.contains(word))
    });
    let start = first.unwrap_or(lines.len().saturating_sub(SHOWN_LINES));
    lines[start..].iter().take(SHOWN_LINES).join("\n")
}
