//! Generated tests as a workspace edit that can only add text, and only to the text that they were planned for.

use std::fmt::Display;
use std::path::PathBuf;

use tower_lsp::lsp_types::*;

use super::positions::without_bom;
use super::uris;
use super::view::View;
use crate::model::TestFileEdit;
use crate::text::{Span, insert_all};
use crate::workspace;

pub struct Plan {
    pub edit: WorkspaceEdit,
    pub aftermath: Aftermath,
}

/// What is needed once the edit has been applied.
#[derive(Clone)]
pub struct Aftermath {
    /// Where the first new test is.
    pub uri: Url,
    pub position: Position,
    /// For a client that cannot be taken there.
    pub summary: String,
    pub new_files: Vec<PathBuf>,
}

pub enum Obstacle {
    /// The snapshot does not have this file as it is now.
    Outdated(PathBuf),
    /// What to tell the user.
    Refusal(String),
}

impl Obstacle {
    pub fn refusal(reason: impl Display) -> Self {
        Obstacle::Refusal(format!("No test was written: {reason}."))
    }
}

/// None if there are no edits. Files that are not open are spelled like `source`.
pub fn plan(view: &View, edits: &[TestFileEdit], source: &Url) -> Result<Option<Plan>, Obstacle> {
    let files = edits.iter().map(|edit| TestFile::find(view, edit, source)).collect::<Result<Vec<_>, _>>()?;
    let Some(first) = files.first() else { return Ok(None) };

    let edit = if view.abilities.takes_versioned_edits {
        let operations = files.iter().flat_map(|file| file.operations(view)).collect();
        WorkspaceEdit { document_changes: Some(DocumentChanges::Operations(operations)), ..Default::default() }
    } else {
        WorkspaceEdit::new(files.iter().map(|file| (file.uri.clone(), file.insertions(view))).collect())
    };

    let body = without_bom(first.text);
    let after = first.text[..first.text.len() - body.len()].to_owned() + &insert_all(body, &first.edit.insertions);
    let count = first.edit.tests.len();
    let aftermath = Aftermath {
        uri: first.uri.clone(),
        position: view.positions(&after).position(first.edit.reveal),
        summary: format!("Added {count} test{} to {}.", if count == 1 { "" } else { "s" }, first.edit.path.display()),
        new_files: edits.iter().filter(|edit| edit.before.is_none()).map(|edit| edit.path.clone()).collect(),
    };
    Ok(Some(Plan { edit, aftermath }))
}

/// A file to be edited, as the client knows it.
struct TestFile<'a> {
    edit: &'a TestFileEdit,
    uri: Url,
    /// None unless it is open.
    version: Option<i32>,
    text: &'a str,
}

impl<'a> TestFile<'a> {
    /// Looks at the disk again, as the watcher may be behind.
    fn find(view: &'a View, edit: &'a TestFileEdit, source: &Url) -> Result<Self, Obstacle> {
        let (before, name) = (edit.before.as_deref(), edit.path.display());
        let outdated = || Obstacle::Outdated(edit.path.clone());
        if let Some(buffer) = view.buffer_at(&edit.path) {
            let file = TestFile { edit, uri: buffer.uri.clone(), version: Some(buffer.version), text: &buffer.text };
            return if before == Some(without_bom(file.text)) { Ok(file) } else { Err(outdated()) };
        }
        let on_disk = workspace::read(&edit.path);
        let on_disk = on_disk.map_err(|error| Obstacle::refusal(format!("{name} cannot be read: {error}")))?;
        if on_disk.as_ref().map(|contents| &*contents.text) != before {
            return Err(outdated());
        }
        let uri =
            uris::spell_like(&edit.path, source).ok_or_else(|| Obstacle::refusal(format!("{name} has no URI")))?;
        Ok(TestFile { edit, uri, version: None, text: before.unwrap_or_default() })
    }

    fn operations(&self, view: &View) -> impl Iterator<Item = DocumentChangeOperation> + use<> {
        // Without `ignoreIfExists`, Neovim would empty a file that has appeared since we looked.
        let options = Some(CreateFileOptions { overwrite: None, ignore_if_exists: Some(true) });
        let create = (self.edit.before.is_none() && view.abilities.creates_files)
            .then(|| ResourceOp::Create(CreateFile { uri: self.uri.clone(), options, annotation_id: None }));
        let insert = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri: self.uri.clone(), version: self.version },
            edits: self.insertions(view).into_iter().map(OneOf::Left).collect(),
        };
        create.map(DocumentChangeOperation::Op).into_iter().chain([DocumentChangeOperation::Edit(insert)])
    }

    /// One edit for each place, because clients differ on the order of several at the same one.
    fn insertions(&self, view: &View) -> Vec<TextEdit> {
        let positions = view.positions(self.text);
        let places = self.edit.insertions.chunk_by(|one, next| one.at == next.at);
        let edits = places.map(|place| {
            let range = positions.range(Span { start: place[0].at, end: place[0].at });
            TextEdit::new(range, place.iter().map(|insertion| insertion.text.as_str()).collect())
        });
        edits.collect()
    }
}
