//! The worker's copy of an open document, which applies the client's edits and parses the result.

use std::path::PathBuf;
use std::sync::Arc;

use lacuna_engine::Change;
use lacuna_engine::workspace::{self, Contents, Root};
use lacuna_ir::text::{Unit, column_offset};
use lacuna_language::syntax::Parser;
use ropey::Rope;
use tower_lsp::lsp_types::{Diagnostic, Position, TextDocumentContentChangeEvent, TextDocumentItem, Url};

use super::positions::without_bom;
use super::view::Buffer;

pub struct Document {
    pub uri: Url,
    pub version: i32,
    /// The document's path as the engine knows it, with links to folders resolved.
    pub path: PathBuf,
    /// The root to load if the document is in none of the client's folders.
    pub own_root: Option<Root>,
    /// Whether the document is part of a workspace, and so known to the engine.
    pub is_analysed: bool,
    /// Whether the document has edits that the engine has not been given yet.
    pub is_pending: bool,
    /// The diagnostics that the client has, and the version that they are for.
    pub shown: Option<(i32, Vec<Diagnostic>)>,
    /// Whether the document had a syntax error when it was last parsed.
    has_syntax_error: bool,
    rope: Rope,
    /// The rope's text when it was last parsed.
    text: Arc<str>,
    parser: Parser,
}

impl Document {
    pub fn open(item: TextDocumentItem, path: PathBuf) -> Self {
        Document {
            uri: item.uri,
            version: item.version,
            own_root: Root::of_lone_file(&path),
            path,
            is_analysed: false,
            is_pending: true,
            shown: None,
            has_syntax_error: false,
            rope: Rope::from_str(&item.text),
            text: item.text.into(),
            parser: Parser::default(),
        }
    }

    pub fn edit(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>, unit: Unit) {
        for change in changes {
            let Some(range) = change.range else {
                self.rope = Rope::from_str(&change.text);
                continue;
            };
            let from = self.char_index(range.start, unit);
            let to = self.char_index(range.end, unit);
            self.rope.remove(from.min(to)..from.max(to));
            self.rope.insert(from.min(to), &change.text);
        }
        self.version = version;
        self.is_pending = true;
    }

    /// Parses the document if it has pending edits, and returns the changes for the engine.
    pub fn take_changes(&mut self) -> Vec<Change> {
        if !std::mem::take(&mut self.is_pending) {
            return Vec::new();
        }
        self.text = String::from(&self.rope).into();
        self.has_syntax_error = false;
        if !self.is_analysed {
            return Vec::new();
        }
        // A buffer always counts as UTF-8. The editor converts Lacuna's insertions to the file's encoding when it
        // saves.
        let contents = Contents { text: without_bom(&self.text).into(), is_utf8: true };
        let changes = workspace::interpret(&mut self.parser, &self.path, contents);
        self.has_syntax_error =
            changes.iter().any(|it| matches!(it, Change::Source(file) if file.facts.code.has_syntax_error));
        changes
    }

    pub fn buffer(&self) -> Buffer {
        Buffer::new(self.uri.clone(), self.version, self.path.clone(), self.text.clone(), self.has_syntax_error)
    }

    /// Converts a position to an index into the rope. A position past the end of a line or of the text is clamped.
    fn char_index(&self, position: Position, unit: Unit) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_chars() };
        let column = line.byte_to_char(column_offset(line.chars(), position.character, unit));
        self.rope.line_to_char(position.line as usize) + column
    }
}
