//! Changes `lacuna.toml` for the user: turns a rule off, excludes a folder, or corrects a misspelt name.

use std::path::Path;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use lacuna_engine::workspace::{self, PendingWrite};
use lacuna_semantic::config::{FILE_NAME, Problem};
use serde::{Deserialize, Serialize};
use toml_edit::{Array, DocumentMut};
use tower_lsp::lsp_types::request::ApplyWorkspaceEdit;
use tower_lsp::lsp_types::{ApplyWorkspaceEditParams, CodeAction, CodeActionKind, CodeActionParams, MessageType, Url};

use super::positions::without_bom;
use super::session::Session;
use super::view::View;
use super::worker::Event;
use super::{fixes, uris};

/// The command that turns a rule off, or without one, excludes a file or a folder.
pub const TURN_OFF: &str = "lacuna.turnOff";

#[derive(Serialize, Deserialize)]
pub struct Change {
    /// A file or a folder. The settings at the top of its workspace are changed.
    pub uri: Url,
    pub rule: Option<String>,
}

/// Edits the settings in the editor if they are open there, and otherwise on the disk.
pub fn turn_off(session: &Session, view: &View, change: &Change) -> Result<()> {
    let path = workspace::located(&uris::spelled_path(&change.uri).context("that is no file")?)?;
    let roots = view.snapshot.roots();
    let root = roots.iter().filter(|root| path.starts_with(root)).max().context("that is not in the workspace")?;
    let file = root.join(FILE_NAME);
    if let Some(buffer) = view.buffer_at(&file) {
        let edit =
            fixes::replacing(view, buffer, &changed(without_bom(&buffer.text), change, path.strip_prefix(root)?)?);
        let editor = session.editor.clone();
        session.editor.request::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams { label: None, edit }, move |answer| {
            if !answer.is_ok_and(|answer| answer.applied) {
                editor.show_message(MessageType::WARNING, format!("The editor did not change {FILE_NAME}."));
            }
        });
        return Ok(());
    }
    let old = workspace::read(&file)?.map(|contents| contents.text);
    let new = changed(old.as_deref().unwrap_or_default(), change, path.strip_prefix(root)?)?;
    workspace::write_all(&[PendingWrite::replacing(&file, old.as_deref(), &new, roots)?])?;
    session.send(Event::Reload(file));
    session.editor.show_message(MessageType::INFO, format!("Saved in {FILE_NAME}."));
    Ok(())
}

/// The settings with the change made. `path` is the changed file or folder, from the folder of the settings.
fn changed(text: &str, change: &Change, path: &Path) -> Result<String> {
    let mut settings: DocumentMut = text.parse().with_context(|| format!("{FILE_NAME} does not parse"))?;
    match &change.rule {
        Some(rule) if lacuna_analysis::rules::find(rule).is_none() => bail!("there is no rule `{rule}`"),
        Some(rule) => {
            let rules = settings.entry("rules").or_insert_with(toml_edit::table);
            rules.as_table_like_mut().context("`rules` is no table")?;
            rules[rule] = toml_edit::value("off");
        }
        None if path.as_os_str().is_empty() => bail!("that would exclude the whole workspace"),
        None => {
            let escape = |letter: char| if r"\*?[]".contains(letter) { format!("\\{letter}") } else { letter.into() };
            let pattern =
                path.iter().map(|name| format!("/{}", name.to_string_lossy().chars().map(escape).join(""))).join("");
            let excluded = settings.entry("exclude").or_insert_with(|| toml_edit::value(Array::new()));
            let excluded = excluded.as_array_mut().context("`exclude` is no list")?;
            if excluded.iter().all(|known| known.as_str() != Some(&pattern)) {
                excluded.push(pattern);
            }
        }
    }
    let new = settings.to_string();
    Ok(if text.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new })
}

/// The quick fixes for the misspelt names in a range of a settings file.
pub fn spelling_fixes(view: &View, params: &CodeActionParams) -> Vec<CodeAction> {
    let Some(buffer) = view.buffer(&params.text_document.uri).filter(|_| view.capabilities.takes_actions) else {
        return Vec::new();
    };
    let text = without_bom(&buffer.text);
    let at = view.positions(&buffer.text).span(params.range);
    let files =
        view.snapshot.configuration().faulty_files().filter(|file| file.path == buffer.path && *file.text == *text);
    let fix = |Problem { span, message }: &Problem| {
        let (_, meant) = message.split_once("Did you mean `").filter(|_| span.touches(at))?;
        let (written, meant) = (message.split('`').nth(1)?, meant.split('`').next()?);
        let start = span.start as usize + text[span.range()].find(written)?;
        let corrected = [&text[..start], meant, &text[start + written.len()..]].concat();
        Some(CodeAction {
            title: format!("Change to `{meant}`"),
            kind: Some(CodeActionKind::QUICKFIX),
            edit: Some(fixes::replacing(view, buffer, &corrected)),
            is_preferred: Some(true),
            ..Default::default()
        })
    };
    files.flat_map(|file| &file.problems).filter_map(fix).collect()
}
