//! The commands that jump from code to its tests, and back.

use anyhow::Result;
use itertools::Itertools;
use lacuna_ir::{Counterparts, TestedFunction};
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::request::ShowMessageRequest;
use tower_lsp::lsp_types::{MessageActionItem, MessageType, Position, Range, ShowMessageRequestParams, Url};

use super::editor::Editor;
use super::locations::{self, Destination};
use super::markup::Markup;
use super::view::View;

/// The command of a lens. It shows a function's only test, or lets the user pick one.
pub const GO_TO_TESTS: &str = "lacuna.goToTests";
/// The command that shows the best counterpart of a function, a test or a file.
pub const JUMP: &str = "lacuna.jump";

/// The most tests offered to pick from. Editors show the choices as buttons, or as a list that cannot be searched.
const MAX_CHOICES: usize = 10;

/// Where a jump starts. This is the argument of [`GO_TO_TESTS`] and [`JUMP`], and the `data` of a lens.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub uri: Url,
    pub position: Position,
    /// The function's name, with which a lens finds its function again after an edit has moved it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// `Some(false)` if the caller only wants the destinations, and will show them itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub show: Option<bool>,
}

/// The destinations of a command, and any message for the user.
pub struct Route {
    destinations: Vec<Destination>,
    remark: Option<String>,
    /// The prompt to show if the user must pick among several destinations.
    question: Option<String>,
}

pub type Finder = fn(&View, &Origin) -> Result<Route>;

/// The tests of the function that `origin` means: the nearest one called `symbol`, or without a symbol, the one whose
/// name is at the position.
pub fn tested_function(view: &View, origin: &Origin) -> Result<Option<TestedFunction>> {
    let Some(buffer) = view.indexed_buffer(&origin.uri) else { return Ok(None) };
    let at = view.positions(&buffer.text).point(origin.position);
    let functions = view.snapshot.functions(&buffer.path)?.into_iter().map(|(function, _)| function);
    let meant = functions.filter(|it| origin.symbol.as_ref().map_or(it.span.touches(at), |symbol| *symbol == it.name));
    match meant.min_by_key(|function| function.span.start.abs_diff(at.start)) {
        Some(function) => view.snapshot.tests_of(&buffer.path, function.span),
        None => Ok(None),
    }
}

pub fn to_tests(view: &View, origin: &Origin) -> Result<Route> {
    let Some(tested) = tested_function(view, origin)? else { return Ok(Route::nowhere(view, origin)) };
    let summary = tested.summary(&format!("`{}`", tested.function.name));
    let destinations = locations::of(view, tested.tests.iter().map(|it| &it.test), &origin.uri);
    Ok(match destinations.len() {
        0 => Route { destinations, remark: Some(summary), question: None },
        1 => Route { destinations, remark: None, question: None },
        2..=MAX_CHOICES => Route { destinations, remark: None, question: Some(summary) },
        _ => {
            let question = format!("{summary} These are the nearest {MAX_CHOICES}.");
            Route { destinations, remark: None, question: Some(question) }
        }
    })
}

pub fn to_counterpart(view: &View, origin: &Origin) -> Result<Route> {
    let Some(buffer) = view.indexed_buffer(&origin.uri) else { return Ok(Route::nowhere(view, origin)) };
    let at = view.positions(&buffer.text).point(origin.position);
    let Counterparts { destinations, remark } = view.snapshot.jump(&buffer.path, at)?;
    Ok(Route { destinations: locations::of(view, &destinations, &origin.uri), remark, question: None })
}

impl Route {
    fn nowhere(view: &View, origin: &Origin) -> Route {
        let remark = match view.indexed_buffer(&origin.uri) {
            Some(_) => "There is no function's name here.",
            None if view.is_indexed => "This file is not open, or not part of the workspace.",
            None => "The workspace is still being indexed. Try again in a moment.",
        };
        Route { destinations: Vec::new(), remark: Some(remark.into()), question: None }
    }

    /// Shows the destination to the user, unless the caller asked not to, and returns all destinations.
    pub fn follow(self, editor: &Editor, origin: &Origin) -> Vec<Destination> {
        if origin.show != Some(false) {
            self.remark.into_iter().for_each(|remark| editor.show_message(MessageType::INFO, remark));
            match self.question {
                Some(question) => pick(editor, question, &self.destinations),
                None => self.destinations.first().into_iter().for_each(|best| show(editor, best)),
            }
        }
        self.destinations
    }
}

fn pick(editor: &Editor, message: String, destinations: &[Destination]) {
    // The client answers with the title of the choice, so titles must be unique.
    let mut choices: Vec<(String, Destination)> = Vec::new();
    for destination in destinations.iter().take(MAX_CHOICES) {
        let mut title = Markup::Plain.link(destination);
        if choices.iter().map(|(known, _)| known).contains(&title) {
            title += &format!(" #{}", choices.len() + 1);
        }
        choices.push((title, destination.clone()));
    }
    let action = |(title, _): &(String, _)| MessageActionItem { title: title.clone(), properties: Default::default() };
    let actions = Some(choices.iter().map(action).collect());
    let later = editor.clone();
    let params = ShowMessageRequestParams { typ: MessageType::INFO, message, actions };
    editor.request::<ShowMessageRequest>(params, move |answer| {
        let picked = answer.ok().flatten().and_then(|picked| choices.iter().find(|(title, _)| *title == picked.title));
        picked.into_iter().for_each(|(_, destination)| show(&later, destination));
    });
}

fn show(editor: &Editor, destination: &Destination) {
    let start = destination.range.start;
    editor.show(destination.uri.clone(), Range::new(start, start), format!("See {}.", Markup::Plain.link(destination)));
}
