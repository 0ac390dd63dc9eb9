//! From a picked action to a test on the user's screen.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use dashmap::DashMap;
use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{GenerationRequest, LeftOut, Offer, Target, TestKind};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::request::ApplyWorkspaceEdit;
use tower_lsp::lsp_types::{ApplyWorkspaceEditParams, MessageType, Position, Url, WorkspaceEdit};

use super::edits::{self, Aftermath, Obstacle, Plan};
use super::session::Session;
use super::tab_stops;
use super::view::{Buffer, View};
use super::worker::Event;

/// Writes tests through `workspace/applyEdit`, and shows them.
pub const GENERATE: &str = "lacuna.generate";
/// Follows the edit of a resolved action: shows the test, or says why there is none.
pub const SHOW_TEST: &str = "lacuna.showTest";

/// Which tests to write: the argument of both commands, and an action's data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub uri: Url,
    pub position: Position,
    /// The kinds that "all tests" includes, if empty.
    #[serde(default)]
    pub kinds: Vec<String>,
    /// Which of the functions and types around the position is meant, if not the innermost.
    pub symbol: Option<String>,
    /// Of the text for which the position holds.
    pub fingerprint: Option<String>,
}

// By hand, as `Position` has no hash.
impl Hash for Order {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.uri, self.position.line, &self.kinds).hash(hasher);
    }
}

pub fn fingerprint(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

/// The error is what to tell the user.
type Outcome<T> = std::result::Result<T, String>;

/// Remembers what resolving an action came to, until its command is run.
#[derive(Default)]
pub struct Generator {
    outcomes: DashMap<Order, Outcome<Aftermath>>,
}

impl Generator {
    /// It changes nothing and tells the user nothing, since a client may resolve an action only to preview it.
    pub async fn resolve(&self, session: &Session, order: Order) -> Result<Option<WorkspaceEdit>> {
        let plan = plan(session, &order).await?;
        let edit = plan.as_ref().ok().map(|plan| plan.edit.clone());
        // Actions that were resolved for an earlier text of the file will never be run.
        self.outcomes.retain(|earlier, _| earlier.uri != order.uri || earlier.fingerprint == order.fingerprint);
        self.outcomes.insert(order, plan.map(|plan| plan.aftermath));
        Ok(edit)
    }

    pub fn conclude(&self, session: &Session, order: &Order) -> Result<()> {
        match self.outcomes.remove(order) {
            Some((_, Ok(aftermath))) => show(session, aftermath),
            Some((_, Err(reason))) => session.editor.tell(MessageType::WARNING, reason),
            None => return Err(Error::invalid_params("the action must be resolved before its command is run")),
        }
        Ok(())
    }
}

pub async fn generate(session: &Session, order: Order) -> Result<()> {
    match plan(session, &order).await? {
        Ok(plan) => apply(session, plan),
        Err(reason) => session.editor.tell(MessageType::WARNING, reason),
    }
    Ok(())
}

/// Has the editor make the edit, and shows the tests.
pub fn apply(session: &Session, Plan { edit, aftermath }: Plan) {
    let editor = session.editor.clone();
    if !editor.capabilities.creates_files
        && let Err(reason) = make_folders(&aftermath).and_then(|()| make_files(&aftermath))
    {
        return editor.tell(MessageType::WARNING, reason);
    }
    let later = session.clone();
    let params = ApplyWorkspaceEditParams { label: Some("Generate tests".into()), edit };
    session.editor.request::<ApplyWorkspaceEdit>(params, move |answer| {
        let reason = match answer {
            Ok(answer) if answer.applied => return show(&later, aftermath),
            Ok(answer) => answer.failure_reason.unwrap_or_else(|| "it gave no reason".into()),
            Err(error) => error.message.into(),
        };
        editor.tell(MessageType::WARNING, format!("The editor did not insert the tests: {reason}"));
    });
}

async fn plan(session: &Session, order: &Order) -> Result<Outcome<Plan>> {
    let kinds = kinds(order)?;
    let mut reloaded = Vec::new();
    loop {
        let (order, kinds) = (order.clone(), kinds.clone());
        match session.query(move |view| try_plan(view, &order, kinds)).await? {
            Ok(plan) => return Ok(Ok(plan)),
            Err(Obstacle::Refusal(reason)) => return Ok(Err(reason)),
            Err(Obstacle::Outdated(path)) if reloaded.contains(&path) => {
                let path = path.display();
                return Ok(Err(format!("No test was written: {path} is ignored, skipped, or still changing.")));
            }
            Err(Obstacle::Outdated(path)) => {
                reloaded.push(path.clone());
                session.send(Event::Reload(path));
            }
        }
    }
}

pub fn kinds(order: &Order) -> Result<Vec<TestKind>> {
    if order.kinds.is_empty() {
        return Ok(TestKind::ALL.into_iter().filter(|kind| kind.is_among_all()).collect());
    }
    let named = |name: &String| {
        let kind = TestKind::ALL.into_iter().find(|kind| kind.name() == name);
        let known = TestKind::ALL.map(TestKind::name).join(", ");
        kind.ok_or_else(|| Error::invalid_params(format!("`{name}` is no kind of test; there are {known}")))
    };
    order.kinds.iter().map(named).collect()
}

/// What can be generated from a place: in production code for what is around it, and on the line of a test that
/// leaves a function's errors untested for those.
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

fn try_plan(view: &View, order: &Order, kinds: Vec<TestKind>) -> std::result::Result<Plan, Obstacle> {
    let generated = view.snapshot.generate(&request(view, order, kinds).map_err(Obstacle::refusal)?);
    let generated = generated.map_err(Obstacle::refusal)?;
    edits::plan(view, &generated.edits, &order.uri)?.ok_or_else(|| Obstacle::refusal(explain(&generated.left_out)))
}

/// What an order asks of the engine, or why it cannot be met.
pub fn request(view: &View, order: &Order, kinds: Vec<TestKind>) -> Outcome<GenerationRequest> {
    let buffer = view.buffer(&order.uri).filter(|buffer| view.is_analysed(buffer));
    let buffer = buffer.ok_or("the file is not open, or not part of the workspace")?;
    if order.fingerprint.as_ref().is_some_and(|listed| *listed != fingerprint(&buffer.text)) {
        return Err("the file has changed since the action was offered. Ask for it again".into());
    }
    if !view.is_whole {
        return Err("the workspace is still being indexed. Try again in a moment".into());
    }
    let at = view.positions(&buffer.text).point(order.position);
    let offers = offers(view, buffer, at).map_err(|error| error.to_string())?;
    let offer = offers.into_iter().find(|offer| order.symbol.as_ref().is_none_or(|symbol| *symbol == offer.symbol));
    Ok(GenerationRequest { targets: vec![offer.ok_or_else(|| explain(&[]))?.target], kinds, drafts: true })
}

pub fn explain(left_out: &[LeftOut]) -> String {
    if left_out.is_empty() {
        return "there is no untested case here".into();
    }
    let reasons = left_out.iter().map(|left| format!("`{}`: {}", left.site.symbol, left.reason.trim_end_matches('.')));
    reasons.unique().join("; ")
}

fn show(session: &Session, aftermath: Aftermath) {
    let editor = &session.editor;
    if let Err(reason) = make_folders(&aftermath) {
        editor.tell(MessageType::WARNING, reason);
    }
    let Aftermath { uri, position, summary, placeholders, .. } = aftermath;
    if editor.capabilities.takes_snippets && !placeholders.is_empty() {
        editor.show_and(uri.clone(), position, summary, tab_stops::activate(session.clone(), uri, placeholders));
    } else {
        editor.show(uri, position, summary);
    }
}

/// Neovim makes only a buffer for a new file, and cannot save it where the folder is missing.
fn make_folders(aftermath: &Aftermath) -> Outcome<()> {
    aftermath.new_files.iter().filter_map(|file| file.parent()).try_for_each(|folder| {
        fs::create_dir_all(folder).map_err(|error| format!("Cannot make the folder {}: {error}", folder.display()))
    })
}

/// Empty ones, for a client that can only edit files that exist.
fn make_files(aftermath: &Aftermath) -> Outcome<()> {
    aftermath.new_files.iter().try_for_each(|file| {
        fs::File::create_new(file).map(drop).map_err(|error| format!("Cannot make {}: {error}", file.display()))
    })
}
