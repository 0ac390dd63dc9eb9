//! Generates tests when the user picks a code action, has the editor insert them, and shows them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use dashmap::DashMap;
use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Finding, GenerationRequest, LeftOut, Offer, Target, TestKind};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::request::ApplyWorkspaceEdit;
use tower_lsp::lsp_types::{ApplyWorkspaceEditParams, MessageType, Position, Url, WorkspaceEdit};

use super::edits::{self, EditError, FollowUp, Plan};
use super::session::Session;
use super::view::{Buffer, View};
use super::worker::Event;

/// The command that writes tests through `workspace/applyEdit`, and shows them.
pub const GENERATE: &str = "lacuna.generate";
/// The command that runs after a resolved action's edit. It shows the test, or says why there is none.
pub const SHOW_TEST: &str = "lacuna.showTest";

/// Which tests to write. This is the argument of [`GENERATE`] and [`SHOW_TEST`], and the `data` of a code action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GenerateArguments {
    pub uri: Url,
    pub position: Position,
    /// The kinds of test to write. Empty means the kinds that "all tests" includes.
    #[serde(default)]
    pub kinds: Vec<String>,
    /// The name of the function or type to write tests for, among those around the position. `None` means the
    /// innermost.
    pub symbol: Option<String>,
    /// The [`fingerprint`] of the text that the position refers to. The request is refused if the text has changed
    /// since. With `None`, that is not checked.
    pub fingerprint: Option<String>,
}

// Implemented by hand, since `Position` does not implement `Hash`.
impl Hash for GenerateArguments {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.uri, self.position.line, &self.kinds).hash(hasher);
    }
}

pub fn fingerprint(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

/// A result whose error is a message for the user.
type Outcome<T> = std::result::Result<T, String>;

/// Remembers the outcome of resolving each action until the action's command is run.
#[derive(Default)]
pub struct Generator {
    outcomes: DashMap<GenerateArguments, Outcome<FollowUp>>,
}

impl Generator {
    /// Computes an action's edit. This has no visible effect, since a client may resolve an action just to preview it.
    pub async fn resolve(&self, session: &Session, order: GenerateArguments) -> Result<Option<WorkspaceEdit>> {
        let plan = plan(session, &order).await?;
        let edit = plan.as_ref().ok().map(|plan| plan.edit.clone());
        // Actions that were resolved for an earlier text of the file will never be run.
        self.outcomes.retain(|earlier, _| earlier.uri != order.uri || earlier.fingerprint == order.fingerprint);
        self.outcomes.insert(order, plan.map(|plan| plan.follow_up));
        Ok(edit)
    }

    pub fn show_resolved(&self, session: &Session, order: &GenerateArguments) -> Result<()> {
        match self.outcomes.remove(order) {
            Some((_, Ok(follow_up))) => show(session, follow_up),
            Some((_, Err(reason))) => session.editor.show_message(MessageType::WARNING, reason),
            None => return Err(Error::invalid_params("the action must be resolved before its command is run")),
        }
        Ok(())
    }
}

pub async fn generate(session: &Session, order: GenerateArguments) -> Result<()> {
    match plan(session, &order).await? {
        Ok(plan) => apply(session, plan),
        Err(reason) => session.editor.show_message(MessageType::WARNING, reason),
    }
    Ok(())
}

/// Asks the editor to apply the edit, and then shows the tests.
pub fn apply(session: &Session, Plan { edit, follow_up }: Plan) {
    let editor = session.editor.clone();
    if !editor.capabilities.creates_files
        && let Err(reason) = make_folders(&follow_up).and_then(|()| make_files(&follow_up))
    {
        return editor.show_message(MessageType::WARNING, reason);
    }
    let later = session.clone();
    let params = ApplyWorkspaceEditParams { label: Some("Generate tests".into()), edit };
    session.editor.request::<ApplyWorkspaceEdit>(params, move |answer| {
        let reason = match answer {
            Ok(answer) if answer.applied => return show(&later, follow_up),
            Ok(answer) => answer.failure_reason.unwrap_or_else(|| "it gave no reason".into()),
            Err(error) => error.message.into(),
        };
        editor.show_message(MessageType::WARNING, format!("The editor did not insert the tests: {reason}"));
    });
}

async fn plan(session: &Session, order: &GenerateArguments) -> Result<Outcome<Plan>> {
    let kinds = kinds(order)?;
    let mut reloaded = Vec::new();
    loop {
        let order = order.clone();
        let kinds = kinds.clone();
        match session.query(move |view| try_plan(view, &order, kinds)).await? {
            Ok(plan) => return Ok(Ok(plan)),
            Err(EditError::Refusal(reason)) => return Ok(Err(reason)),
            Err(EditError::Outdated(path)) if reloaded.contains(&path) => {
                let path = path.display();
                return Ok(Err(format!("No test was written: {path} is ignored, skipped, or still changing.")));
            }
            Err(EditError::Outdated(path)) => {
                reloaded.push(path.clone());
                session.send(Event::Reload(path));
            }
        }
    }
}

pub fn kinds(order: &GenerateArguments) -> Result<Vec<TestKind>> {
    if order.kinds.is_empty() {
        return Ok(TestKind::DEFAULT.into());
    }
    let named = |name: &String| {
        let kind = TestKind::ALL.into_iter().find(|kind| kind.name() == name);
        let known = TestKind::ALL.map(TestKind::name).join(", ");
        kind.ok_or_else(|| Error::invalid_params(format!("`{name}` is no kind of test; there are {known}")))
    };
    order.kinds.iter().map(named).collect()
}

/// The tests that can be generated at a position: those for the enclosing functions and types, and on a line with a
/// `happy-path-only` finding, the error tests for the function that the finding names.
pub fn offers(view: &View, buffer: &Buffer, at: Span) -> anyhow::Result<Vec<Offer>> {
    let mut offers = view.snapshot.offers(&buffer.path, at)?;
    let positions = view.positions(&buffer.text);
    let lines = positions.position(at.start).line..=positions.position(at.end).line;
    for finding in view.findings(buffer) {
        let Some(target @ Target { path, symbol: Some(name) }) = &finding.unchecked else { continue };
        if lines.contains(&positions.position(finding.span.start).line) {
            let fits = |offer: &Offer| offer.target == *target && offer.kinds.contains(&TestKind::Error);
            let offer = view.snapshot.offers(path, *name)?.into_iter().find(fits);
            offers.extend(offer.map(|offer| Offer { kinds: vec![TestKind::Error], ..offer }));
        }
    }
    Ok(offers)
}

fn try_plan(view: &View, order: &GenerateArguments, kinds: Vec<TestKind>) -> std::result::Result<Plan, EditError> {
    let request = request(view, order, kinds).map_err(EditError::refusal)?;
    let generate =
        |drafts| view.snapshot.generate(&GenerationRequest { drafts, ..request.clone() }).map_err(EditError::refusal);
    // Beside finished scenarios, a draft would only turn the suite red. It is written if there is nothing else.
    let finished = request.kinds.contains(&TestKind::Scenario).then(|| generate(false)).transpose()?;
    let generated = match finished {
        Some(finished) if !finished.edits.is_empty() => finished,
        _ => generate(true)?,
    };
    let reason = || match generated.left_out.is_empty().then(|| gap_at(view, order)).flatten() {
        Some(gap) => explain_gap(gap),
        None => explain(&generated.left_out, false),
    };
    edits::plan(view, &generated.edits, &order.uri)?.ok_or_else(|| EditError::refusal(reason()))
}

/// Converts a command's arguments to a request for the engine, or explains why that is not possible.
pub fn request(view: &View, order: &GenerateArguments, kinds: Vec<TestKind>) -> Outcome<GenerationRequest> {
    let buffer = view.buffer(&order.uri).filter(|buffer| view.is_analysed(buffer));
    let buffer = buffer.ok_or("the file is not open, or not part of the workspace")?;
    if order.fingerprint.as_ref().is_some_and(|listed| *listed != fingerprint(&buffer.text)) {
        return Err("the file has changed since the action was offered. Ask for it again".into());
    }
    if !view.is_indexed {
        return Err("the workspace is still being indexed. Try again in a moment".into());
    }
    if kinds.iter().all(|kind| kind.is_for_module()) {
        return Ok(GenerationRequest {
            targets: vec![Target { path: buffer.path.clone(), symbol: None }],
            kinds,
            drafts: false,
        });
    }
    let at = view.positions(&buffer.text).point(order.position);
    let offers = offers(view, buffer, at).map_err(|error| error.to_string())?;
    let offer = offers.into_iter().find(|offer| order.symbol.as_ref().is_none_or(|symbol| *symbol == offer.symbol));
    // Nothing is offered for a function that a test cannot call, but the planner can say why that is.
    let of_gap = || gap_at(view, order).map(|gap| Target { path: buffer.path.clone(), symbol: Some(gap.span) });
    let target = offer.map(|offer| offer.target).or_else(of_gap).ok_or_else(|| explain(&[], false))?;
    Ok(GenerationRequest { targets: vec![target], kinds, drafts: true })
}

/// The gap that starts at the order's position, if the order asks for tests that are meant to close it.
fn gap_at<'v>(view: &'v View, order: &GenerateArguments) -> Option<&'v Finding> {
    let buffer = view.buffer(&order.uri).filter(|_| order.kinds.len() != 1)?;
    let at = view.positions(&buffer.text).point(order.position);
    view.findings(buffer)
        .iter()
        .find(|finding| finding.span.start == at.start && lacuna_analysis::rules::is_gap(finding.code))
}

fn explain_gap(gap: &Finding) -> String {
    format!("no call was found that leads to this part of `{}`. Test it through the code that uses it.", gap.symbol)
}

pub fn explain(left_out: &[LeftOut], was_recorded: bool) -> String {
    if left_out.is_empty() {
        return "there is no untested case here".into();
    }
    let reasons =
        left_out.iter().map(|left| format!("`{}`: {}", left.site.symbol, left.reason.message.trim_end_matches('.')));
    let next_steps = left_out.iter().map(|left| left.reason.obstacle.next_step(was_recorded));
    format!("{}. {}", reasons.unique().join("; "), next_steps.unique().join(" "))
}

fn show(session: &Session, follow_up: FollowUp) {
    let editor = &session.editor;
    if !editor.capabilities.keeps_new_files_unsaved
        && let Err(reason) = make_folders(&follow_up)
    {
        editor.show_message(MessageType::WARNING, reason);
    }
    editor.show(follow_up.uri, follow_up.selection, follow_up.summary);
}

/// Creates the folders of new files. Neovim only opens a buffer for a new file, and cannot save it if the folder is
/// missing.
fn make_folders(follow_up: &FollowUp) -> Outcome<()> {
    follow_up.new_files.iter().filter_map(|file| file.parent()).try_for_each(|folder| {
        fs::create_dir_all(folder).map_err(|error| format!("Cannot make the folder {}: {error}", folder.display()))
    })
}

/// Creates the new files empty, for a client that can only edit existing files.
fn make_files(follow_up: &FollowUp) -> Outcome<()> {
    follow_up.new_files.iter().try_for_each(|file| {
        fs::File::create_new(file).map(drop).map_err(|error| format!("Cannot make {}: {error}", file.display()))
    })
}
