//! Turns the placeholders of new drafts into tab stops.
//!
//! A snippet is interactive only in the active editor, and clients re-indent its lines. So the tests are inserted as
//! plain text, and once they are shown, a second edit replaces each placeholder with a snippet of the same text.

use std::sync::LazyLock;

use lacuna_ir::DRAFT_MARKER;
use lacuna_ir::text::{Insertion, Span};
use regex::Regex;
use serde_json::{Value, json};
use tower_lsp::lsp_types::request::{ApplyWorkspaceEdit, Request};
use tower_lsp::lsp_types::{ApplyWorkspaceEditResponse, Range, Url};

use super::positions::{Positions, without_bom};
use super::session::Session;
use super::view::View;

/// The protocol 3.18 capability `workspace.workspaceEdit.snippetEditSupport`. lsp-types would drop it, so `transport`
/// copies it into the experimental capabilities.
pub const CAPABILITY: &str = "snippetEditSupport";

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let marker = regex::escape(DRAFT_MARKER);
    Regex::new(&format!(r#""{marker}(?:[^"\\]|\\.)*"|'{marker}(?:[^'\\]|\\.)*'"#)).expect("a valid pattern")
});

/// A draft's placeholder: a string literal, including its quotes.
#[derive(Clone)]
pub struct Placeholder {
    range: Range,
    text: String,
}

/// The `workspace/applyEdit` request with snippet edits, which lsp-types cannot represent.
enum ApplySnippets {}

impl Request for ApplySnippets {
    type Params = Value;
    type Result = ApplyWorkspaceEditResponse;
    const METHOD: &str = ApplyWorkspaceEdit::METHOD;
}

/// The placeholders in `insertions`. `after` indexes the text with the insertions applied.
pub fn placeholders(insertions: &[Insertion], after: &Positions) -> Vec<Placeholder> {
    let mut found = Vec::new();
    let mut added = 0;
    for Insertion { at, text } in insertions {
        let start = *at as usize + added;
        found.extend(PLACEHOLDER.find_iter(text).map(|literal| Placeholder {
            range: after.range(Span::new(start + literal.start(), start + literal.end())),
            text: literal.as_str().into(),
        }));
        added += text.len();
    }
    found
}

/// Turns the placeholders into tab stops. This is optional, so a file that has changed meanwhile is left alone.
pub async fn activate(session: Session, uri: Url, placeholders: Vec<Placeholder>) {
    if let Ok(Some(params)) = session.query(move |view| snippets(view, &uri, &placeholders)).await {
        session.editor.request::<ApplySnippets>(params, drop);
    }
}

fn snippets(view: &View, uri: &Url, placeholders: &[Placeholder]) -> Option<Value> {
    let buffer = view.buffer(uri)?;
    let positions = view.positions(&buffer.text);
    let snippet = |(Placeholder { range, text }, number): (&Placeholder, u32)| {
        let escaped = text.replace('\\', r"\\").replace('$', r"\$").replace('}', r"\}");
        let edit =
            json!({ "range": range, "snippet": { "kind": "snippet", "value": format!("${{{number}:{escaped}}}") } });
        (without_bom(&buffer.text).get(positions.span(*range).range()) == Some(text)).then_some(edit)
    };
    let edits: Vec<_> = placeholders.iter().zip(1..).map(snippet).collect::<Option<_>>()?;
    let change = json!({ "textDocument": { "uri": buffer.uri, "version": buffer.version }, "edits": edits });
    Some(json!({ "label": "Fill in the drafts", "edit": { "documentChanges": [change] } }))
}
