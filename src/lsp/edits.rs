//! Converts generated tests to a workspace edit. The edit only inserts text, and is made only if each file still has
//! the text that the tests were planned for.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::LazyLock;

use lacuna_engine::workspace;
use lacuna_ir::text::{Insertion, Span, insert_all};
use lacuna_ir::{DRAFT_MARKER, TestFileEdit};
use regex::Regex;
use tower_lsp::lsp_types::{
    CreateFile, CreateFileOptions, DocumentChangeOperation, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, ResourceOp, TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};

use super::positions::without_bom;
use super::uris;
use super::view::View;

/// A draft's placeholder: a string literal, with its quotes.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let marker = regex::escape(DRAFT_MARKER);
    Regex::new(&format!(r#""{marker}(?:[^"\\]|\\.)*"|'{marker}(?:[^'\\]|\\.)*'"#)).expect("a valid pattern")
});

pub struct Plan {
    pub edit: WorkspaceEdit,
    pub follow_up: FollowUp,
}

/// What to do after the edit has been applied.
#[derive(Clone)]
pub struct FollowUp {
    /// The file that holds the first new test.
    pub uri: Url,
    /// The placeholder of the first new draft, so that typing replaces it. Otherwise the start of the first new test.
    pub selection: Range,
    /// The message for a client that cannot open the file.
    pub summary: String,
    pub new_files: Vec<PathBuf>,
}

/// Why no edit could be made.
pub enum EditError {
    /// The file has changed since the snapshot was taken. Reloading it may help.
    Outdated(PathBuf),
    /// No test can be written. This holds the message for the user.
    Refusal(String),
}

impl EditError {
    pub fn refusal(reason: impl Display) -> Self {
        EditError::Refusal(format!("No test was written: {reason}."))
    }
}

/// Builds the workspace edit, or returns `None` if there are no edits. `source` is the URI of the document in which the
/// user asked for tests, from which the URIs of files that are not open are derived.
pub fn plan(view: &View, edits: &[TestFileEdit], source: &Url) -> Result<Option<Plan>, EditError> {
    let files = edits.iter().map(|edit| TestFile::find(view, edit, source)).collect::<Result<Vec<_>, _>>()?;
    let Some(first) = files.first() else { return Ok(None) };

    let edit = if view.capabilities.takes_versioned_edits {
        let operations = files.iter().flat_map(|file| file.operations(view)).collect();
        WorkspaceEdit { document_changes: Some(DocumentChanges::Operations(operations)), ..Default::default() }
    } else {
        WorkspaceEdit::new(files.iter().map(|file| (file.uri.clone(), file.insertions(view))).collect())
    };

    let body = without_bom(first.text);
    let after = first.text[..first.text.len() - body.len()].to_owned() + &insert_all(body, &first.edit.insertions);
    let (count, reveal) = (first.edit.tests.len(), first.edit.reveal);
    let after = view.positions(&after);
    let follow_up = FollowUp {
        uri: first.uri.clone(),
        selection: after
            .range(first_placeholder(&first.edit.insertions).unwrap_or(Span { start: reveal, end: reveal })),
        summary: format!("Added {count} test{} to {}.", if count == 1 { "" } else { "s" }, first.edit.path.display()),
        new_files: edits.iter().filter(|edit| edit.before.is_none()).map(|edit| edit.path.clone()).collect(),
    };
    Ok(Some(Plan { edit, follow_up }))
}

/// The place of the first placeholder in `insertions`, once they are applied.
fn first_placeholder(insertions: &[Insertion]) -> Option<Span> {
    let mut added = 0;
    insertions.iter().find_map(|Insertion { at, text }| {
        let start = *at as usize + added;
        added += text.len();
        PLACEHOLDER.find(text).map(|literal| Span::new(start + literal.start(), start + literal.end()))
    })
}

/// A file to be edited, as the client knows it.
struct TestFile<'a> {
    edit: &'a TestFileEdit,
    uri: Url,
    /// The document's version, or `None` if the file is not open.
    version: Option<i32>,
    text: &'a str,
}

impl<'a> TestFile<'a> {
    /// Checks that a file still has the text that the edit was made for. A closed file is read again, since the watcher
    /// may lag behind the disk.
    fn find(view: &'a View, edit: &'a TestFileEdit, source: &Url) -> Result<Self, EditError> {
        let before = edit.before.as_deref();
        let name = edit.path.display();
        let outdated = || EditError::Outdated(edit.path.clone());
        if let Some(buffer) = view.buffer_at(&edit.path) {
            let file = TestFile { edit, uri: buffer.uri.clone(), version: Some(buffer.version), text: &buffer.text };
            return if before == Some(without_bom(file.text)) { Ok(file) } else { Err(outdated()) };
        }
        let on_disk = workspace::read(&edit.path);
        let on_disk = on_disk.map_err(|error| EditError::refusal(format!("{name} cannot be read: {error}")))?;
        if on_disk.as_ref().map(|contents| &*contents.text) != before {
            return Err(outdated());
        }
        let uri =
            uris::spell_like(&edit.path, source).ok_or_else(|| EditError::refusal(format!("{name} has no URI")))?;
        Ok(TestFile { edit, uri, version: None, text: before.unwrap_or_default() })
    }

    fn operations(&self, view: &View) -> impl Iterator<Item = DocumentChangeOperation> + use<> {
        // Without `ignoreIfExists`, Neovim would empty a file that has appeared since we looked.
        let options = Some(CreateFileOptions { overwrite: None, ignore_if_exists: Some(true) });
        let create = (self.edit.before.is_none() && view.capabilities.creates_files)
            .then(|| ResourceOp::Create(CreateFile { uri: self.uri.clone(), options, annotation_id: None }));
        let insert = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri: self.uri.clone(), version: self.version },
            edits: self.insertions(view).into_iter().map(OneOf::Left).collect(),
        };
        create.map(DocumentChangeOperation::Op).into_iter().chain([DocumentChangeOperation::Edit(insert)])
    }

    fn insertions(&self, view: &View) -> Vec<TextEdit> {
        let mut insertions = merged(self.edit.insertions.clone());
        if let Some(last) = insertions.last_mut() {
            avoid_blank_last_line(without_bom(self.text), last, view.capabilities.adds_final_newline);
        }
        let positions = view.positions(self.text);
        let edit = |Insertion { at, text }| TextEdit::new(positions.range(Span { start: at, end: at }), text);
        merged(insertions).into_iter().map(edit).collect()
    }
}

/// Joins insertions at the same offset, because clients disagree about the order in which to apply them.
fn merged(insertions: Vec<Insertion>) -> Vec<Insertion> {
    let join = |place: &[Insertion]| Insertion { at: place[0].at, text: place.iter().map(|it| &*it.text).collect() };
    insertions.chunk_by(|one, next| one.at == next.at).map(join).collect()
}

/// Rewrites an insertion at the end of a file so that it adds no blank line in Neovim.
///
/// Neovim's buffers have an implicit final line break, so it treats one at the end of an edit as an extra line.
/// Inserting before the file's own final line break has the same result in every client.
fn avoid_blank_last_line(text: &str, insertion: &mut Insertion, client_adds_final_newline: bool) {
    let line_break = if insertion.text.ends_with("\r\n") { "\r\n" } else { "\n" };
    let Some(lines) = insertion.text.strip_suffix(line_break).filter(|_| insertion.at as usize == text.len()) else {
        return;
    };
    match text.strip_suffix(line_break).filter(|rest| !rest.ends_with('\r')) {
        Some(rest) => *insertion = Insertion { at: rest.len() as u32, text: format!("{line_break}{lines}") },
        None if client_adds_final_newline => insertion.text.truncate(lines.len()),
        None => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn appended(text: &str, addition: &str, client_adds_final_newline: bool) -> (u32, String) {
        let mut insertion = Insertion { at: text.len() as u32, text: addition.into() };
        avoid_blank_last_line(text, &mut insertion, client_adds_final_newline);
        (insertion.at, insertion.text)
    }

    #[test]
    fn lines_are_appended_before_the_final_line_break() {
        assert_eq!(appended("a\n", "b\n", false), (1, "\nb".into()));
        assert_eq!(appended("a\r\n", "b\r\n", false), (1, "\r\nb".into()));
        assert_eq!(appended("a\r\n", "b\n", false), (3, "b\n".into()));
    }

    #[test]
    fn a_new_file_is_sent_its_final_line_break_unless_the_client_adds_one() {
        assert_eq!(appended("", "b\n", false), (0, "b\n".into()));
        assert_eq!(appended("", "b\n", true), (0, "b".into()));
    }
}
