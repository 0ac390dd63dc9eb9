//! The commands that run the project's code. Each runs on its own thread, shows progress and can be cancelled.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use lacuna_ir::{SourceFile, TestFileEdit, TestId, TestKind, Verdict};
use lacuna_run::runner::{Control, Stopped};
use lacuna_run::sandbox::Confinement;
use lacuna_run::{Covered, FinishedDrafts, RunOptions, RunOutcome};
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::request::ApplyWorkspaceEdit;
use tower_lsp::lsp_types::{ApplyWorkspaceEditParams, MessageType, Position, ProgressToken, Url};

use super::edits::{self, EditError};
use super::generation::{self, GenerateArguments};
use super::session::Session;
use super::view::View;
use super::worker::Event;
use super::{coverage, fixes, test_results, uris};
use crate::commands::wording::count;

pub const RECORD: &str = "lacuna.record";
pub const VERIFY: &str = "lacuna.verify";
pub const STRENGTHEN: &str = "lacuna.strengthen";
pub const FINISH_DRAFT: &str = "lacuna.finishDraft";
pub const FINISH_DRAFTS: &str = "lacuna.finishDrafts";
pub const RUN_TEST: &str = "lacuna.runTest";
pub const RUN_COVERAGE: &str = "lacuna.runCoverage";
/// The command that cancels all runs, for a client whose progress bars have no cancel button.
pub const CANCEL: &str = "lacuna.cancel";

/// How long the server waits at exit for child processes to stop and scratch copies to be deleted.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(20);
/// How many lines of a failed test's message are shown.
const LINES_SHOWN: usize = 6;

/// The argument of the commands that act on one test.
#[derive(Serialize, Deserialize)]
pub struct Place {
    pub uri: Url,
    pub position: Position,
    /// The test's name, by which it is found if given. A lens sends the name because its position may be out of date
    /// until the editor requests the lenses again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// The argument of [`RUN_COVERAGE`]: a file or a folder.
#[derive(Deserialize)]
pub struct Extent {
    pub uri: Url,
}

/// The runs in progress, by their progress tokens.
#[derive(Default)]
pub struct Runs {
    active: Mutex<HashMap<ProgressToken, Control>>,
    ended: Condvar,
    count: AtomicUsize,
    is_sandbox_off: AtomicBool,
}

/// Keeps a run listed as active until this guard is dropped, even by a panic.
struct ActiveRunGuard(Arc<Runs>, ProgressToken);

impl Drop for ActiveRunGuard {
    fn drop(&mut self) {
        self.0.active().remove(&self.1);
        self.0.ended.notify_all();
    }
}

impl Runs {
    /// Reads the editor's setting `sandbox`. Only `false` switches the sandbox off.
    pub fn configure(&self, settings: &serde_json::Value) {
        self.is_sandbox_off.store(settings["sandbox"] == false, Ordering::Relaxed);
    }

    pub fn generate(
        self: &Arc<Self>,
        session: &Session,
        order: GenerateArguments,
        kinds: Vec<TestKind>,
        verifies: bool,
    ) {
        let title = if verifies { "Verifying new tests" } else { "Recording values" };
        self.start(session, title, "No test was written", move |session, view, control| {
            let request = generation::request(view, &order, kinds).map_err(|reason| anyhow!(reason))?;
            let RunOutcome { generated, coverage, .. } = lacuna_run::generate(
                &view.snapshot,
                &request,
                RunOptions { records: true, verifies, is_quick: true },
                control,
            )?;
            if generated.edits.is_empty() {
                bail!(generation::explain(&generated.left_out, true));
            }
            apply(session, view, &generated.edits, &order.uri)?;
            let kept = count(generated.edits.iter().map(|edit| edit.tests.len()).sum(), "test");
            let dropped = (!generated.left_out.is_empty())
                .then(|| format!("Left out {}", generation::explain(&generated.left_out, true)));
            let reminder = request.kinds.contains(&TestKind::Snapshot).then(|| "Save the snapshot's file too.".into());
            let sentences = itertools::chain!(
                [format!("Kept {kept}.")],
                reminder,
                coverage.iter().map(ToString::to_string),
                dropped
            );
            session.editor.show_message(MessageType::INFO, sentences.format(" ").to_string());
            Ok(())
        });
    }

    /// Finishes the draft at a place, or with `in_whole_file` all drafts of its file.
    pub fn finish_drafts(self: &Arc<Self>, session: &Session, place: Place, in_whole_file: bool) {
        self.start(session, "Recording values", "No draft was finished", move |session, view, control| {
            let buffer = view.indexed_buffer(&place.uri).context("the file is not open, or not indexed yet")?;
            let here = tests_at(view, &place)?;
            let drafts = view.snapshot.drafts_in(&buffer.path)?.into_iter().map(|draft| draft.test);
            let tests = drafts.filter(|test| in_whole_file || here.contains(test)).collect_vec();
            let FinishedDrafts { files, finished, unfinished } =
                lacuna_run::finish_drafts(&view.snapshot, &tests, control)?;
            let reasons = unfinished.iter().map(|(test, reason)| format!("`{}`: {reason}", test.name)).join("; ");
            let text = files.get(&buffer.path).with_context(|| reasons.clone())?;
            let now = session.request_view().blocking_recv()?;
            let has_changed = |file: &SourceFile| now.snapshot.file(&file.path).is_none_or(|now| now.text != file.text);
            lacuna_run::ensure_current(&view.snapshot, &files, has_changed)?;
            let current = now.buffer(&place.uri).filter(|current| current.text == buffer.text);
            let current = current.with_context(|| format!("{} has changed meanwhile", buffer.path.display()))?;
            let left = if reasons.is_empty() { String::new() } else { format!(" Left {reasons}.") };
            let (editor, summary) =
                (session.editor.clone(), format!("Finished {}.{left}", count(finished.len(), "draft")));
            let params = ApplyWorkspaceEditParams {
                label: Some("Finish drafts".into()),
                edit: fixes::replacing(&now, current, text),
            };
            session.editor.request::<ApplyWorkspaceEdit>(params, move |answer| match answer {
                Ok(answer) if answer.applied => editor.show_message(MessageType::INFO, summary),
                _ => editor.show_message(MessageType::WARNING, "The editor did not fill in the values."),
            });
            Ok(())
        });
    }

    pub fn strengthen(self: &Arc<Self>, session: &Session, place: Place) {
        self.start(session, "Recording values", "The test was not changed", move |session, view, control| {
            let test = tests_at(view, &place)?.pop().context("there is no test here")?;
            apply(session, view, &[lacuna_run::strengthen(&view.snapshot, &test, control)?], &place.uri)
        });
    }

    pub fn run_test(self: &Arc<Self>, session: &Session, place: Place) {
        self.start(session, "Running a test", "The test was not run", move |session, view, control| {
            let test = tests_at(view, &place)?.into_iter().next().context("there is no test here")?;
            let results = lacuna_run::run_test(&view.snapshot, &test, control)?;
            if let Some(buffer) = view.buffer(&place.uri).filter(|_| view.capabilities.takes_test_results) {
                session.editor.notify::<test_results::Outcome>(test_results::outcome(view, buffer, &test, &results));
                return Ok(());
            }
            let name = test.name;
            let seconds: f64 = results.iter().map(|result| result.seconds).sum();
            match results.iter().max_by_key(|result| result.verdict) {
                Some(worst) if worst.is_red() => {
                    let message = worst.message.lines().map(str::trim).take(LINES_SHOWN).join("\n");
                    session.editor.show_message(MessageType::ERROR, format!("{name} failed: {message}"));
                }
                Some(best) if best.verdict == Verdict::Passed => {
                    session.editor.show_message(MessageType::INFO, format!("{name} passed in {seconds:.2} s."));
                }
                _ => session.editor.show_message(MessageType::WARNING, format!("{name} was skipped.")),
            }
            Ok(())
        });
    }

    /// Runs the suite of a folder, or of a file's module, and takes its coverage as a fresh report.
    pub fn run_coverage(self: &Arc<Self>, session: &Session, uri: Url) {
        self.start(
            session,
            "Running the tests with coverage",
            "No coverage was measured",
            move |session, view, control| {
                let place = uris::spelled_path(&uri).context("this is no file or folder")?;
                let place = if place.is_dir() { uris::real_folder(&place) } else { uris::real_file(&place) };
                let Covered { reports, files, summaries } = lacuna_run::cover(&view.snapshot, &place, control)?;
                session.send(Event::Measured(reports));
                if view.capabilities.takes_test_results {
                    session.editor.notify::<coverage::Outcome>(coverage::Outcome::of(files, &uri));
                }
                session.editor.show_message(MessageType::INFO, summaries.join(" "));
                Ok(())
            },
        );
    }

    /// Cancels the run with this token, or all runs if there is no token.
    pub fn cancel(&self, token: Option<&ProgressToken>) {
        self.active()
            .iter()
            .filter(|(own, _)| token.is_none_or(|token| token == *own))
            .for_each(|(_, run)| run.cancel());
    }

    /// Cancels all runs, and waits for them to clean up.
    pub fn end(&self) {
        self.cancel(None);
        drop(self.ended.wait_timeout_while(self.active(), TIME_TO_CLEAN_UP, |active| !active.is_empty()));
    }

    fn active(&self) -> MutexGuard<'_, HashMap<ProgressToken, Control>> {
        self.active.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts `work` on its own thread, with a view that includes every edit made before the command. `failure` is the
    /// start of the message that the user sees if the work fails.
    fn start(
        self: &Arc<Self>,
        session: &Session,
        title: &'static str,
        failure: &'static str,
        work: impl FnOnce(&Session, &View, &Control) -> Result<()> + Send + 'static,
    ) {
        self.end_on_signal();
        let token = ProgressToken::String(format!("lacuna/run/{}", self.count.fetch_add(1, Ordering::Relaxed)));
        let progress = session.editor.cancellable_progress(title, token.clone());
        let confinement = Confinement::off_if(self.is_sandbox_off.load(Ordering::Relaxed));
        let control = Control::new(confinement, move |step| progress.say(step));
        self.active().insert(token.clone(), control.clone());
        let entry = ActiveRunGuard(self.clone(), token);
        let view = session.request_view();
        let later = session.clone();
        let run = move || {
            let _entry = entry;
            let outcome = view.blocking_recv().map_err(Into::into).and_then(|view| work(&later, &view, &control));
            if let Some(error) = outcome.err().filter(|error| !error.is::<Stopped>()) {
                later.editor.show_message(MessageType::WARNING, format!("{failure}: {error:#}"));
            }
        };
        if let Err(error) = lacuna_engine::spawn("run", run) {
            session.editor.show_message(MessageType::WARNING, format!("{failure}: {error}"));
        }
    }

    /// Cleans up the runs on a termination signal, since an editor that quits may not wait for an orderly exit.
    fn end_on_signal(self: &Arc<Self>) {
        static INSTALLED: Once = Once::new();
        let runs = self.clone();
        let leave = move || {
            runs.end();
            std::process::exit(0);
        };
        INSTALLED.call_once(|| ctrlc::set_handler(leave).unwrap_or_else(|error| tracing::warn!("{error}")));
    }
}

/// The tests at a position, outermost first. If `place` has a name, the result is instead the nearest test of that
/// name.
fn tests_at(view: &View, place: &Place) -> Result<Vec<TestId>> {
    let buffer = view.indexed_buffer(&place.uri).context("the file is not open, or not indexed yet")?;
    let at = view.positions(&buffer.text).point(place.position);
    let (tests, is_here) =
        (view.snapshot.tests_in(&buffer.path)?, |test: &TestId| test.extent.cover(test.name_span).touches(at));
    let Some(name) = &place.name else {
        return Ok(tests.into_iter().filter(is_here).sorted_by_key(|test| test.extent.start).collect());
    };
    let namesakes = tests.into_iter().filter(|test| test.name == *name);
    Ok(namesakes.min_by_key(|test| test.name_span.start.abs_diff(at.start)).into_iter().collect())
}

/// Applies the edits of a run, unless the files have changed since `tested`, the view with which the tests ran.
fn apply(session: &Session, tested: &View, edits: &[TestFileEdit], source: &Url) -> Result<()> {
    let view = session.request_view().blocking_recv()?;
    let has_changed = |file: &SourceFile| view.snapshot.file(&file.path).is_none_or(|now| now.text != file.text);
    lacuna_run::ensure_current(&tested.snapshot, &lacuna_run::edited(edits), has_changed)?;
    match edits::plan(&view, edits, source) {
        Ok(plan) => plan.into_iter().for_each(|plan| generation::apply(session, plan)),
        Err(EditError::Outdated(path)) => bail!("{} has changed meanwhile", path.display()),
        Err(EditError::Refusal(message)) => session.editor.show_message(MessageType::WARNING, message),
    }
    Ok(())
}
