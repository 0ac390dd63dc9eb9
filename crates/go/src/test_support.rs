//! Parsing for this crate's unit tests, which run without the program's registry.

use std::path::Path;
use std::sync::Arc;

use lacuna_ir::{FileIr, SourceFile};
use lacuna_language::syntax::Parser;
use lacuna_language::{Language, ir_dump, register};

static OWN: [&Language; 1] = [&crate::GO];

pub fn parse(parser: &mut Parser, path: &Path, text: Arc<str>) -> Option<SourceFile> {
    register(&OWN);
    lacuna_language::parse(parser, path, text)
}

pub fn lower(path: &str, text: &str) -> FileIr {
    register(&OWN);
    ir_dump::lower(path, text)
}
