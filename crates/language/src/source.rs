//! Parses and lowers one file's text into a [`SourceFile`].

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use lacuna_ir::text::Span;
use lacuna_ir::{Builder, FileFacts, MAX_FILE_BYTES, SourceFile};

use super::{Language, language_of};
use crate::syntax::Parser;

/// Parses and lowers a file, or returns `None` if it is in no known language. Lowering recurses, so the calling thread
/// needs a large stack.
pub fn parse(parser: &mut Parser, path: &Path, text: Arc<str>) -> Option<SourceFile> {
    let id = language_of(path)?;
    let language = Language::get(id);
    let grammar = language.grammar(path)?;
    let facts = if text.len() > MAX_FILE_BYTES {
        Err(format!("larger than {} MiB", MAX_FILE_BYTES >> 20))
    } else if text.contains('\0') && text.matches('\0').count() * 100 > text.len() {
        Err("a binary file".to_owned())
    } else {
        let lower = || {
            let tree = parser.parse(grammar, language.mask, &text)?;
            let mut facts = (language.lower)(&tree);
            facts.code.has_syntax_error = tree.has_error;
            facts.spans.comments = tree.comments;
            Ok(facts)
        };
        catch_unwind(AssertUnwindSafe(lower)).unwrap_or_else(|_| Err("Lacuna failed on it; please report this".into()))
    };
    match facts {
        Ok(facts) => Some(SourceFile { path: path.into(), language: id, text, is_utf8: true, facts, skipped: None }),
        Err(reason) => skipped(path, reason),
    }
}

/// Creates an empty source file that records why the file is not analysed.
pub fn skipped(path: &Path, reason: String) -> Option<SourceFile> {
    let facts: FileFacts = Builder::new(false, Span::default()).finish(Vec::new());
    let language = language_of(path)?;
    Some(SourceFile { path: path.into(), language, text: "".into(), is_utf8: true, facts, skipped: Some(reason) })
}
