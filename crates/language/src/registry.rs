//! The languages that this program was built with.

use std::path::Path;
use std::sync::OnceLock;

use lacuna_ir::LanguageId;

use crate::Language;

/// The one manifest that all languages share.
pub const EDITORCONFIG: &str = ".editorconfig";

static REGISTERED: OnceLock<&[&Language]> = OnceLock::new();

/// Sets the languages, before any file is read. Only the first call in a process counts.
pub fn register(languages: &'static [&'static Language]) {
    REGISTERED.get_or_init(|| languages);
}

/// The registered languages. A [`LanguageId`] is an index into this list.
pub fn languages() -> &'static [&'static Language] {
    REGISTERED.get().expect("the program registers its languages when it starts")
}

pub fn language_of(path: &Path) -> Option<LanguageId> {
    languages().iter().position(|language| language.grammar(path).is_some()).map(|index| LanguageId(index as u8))
}

/// Whether a file is a build or tool configuration that some language reads.
pub fn is_manifest(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name == EDITORCONFIG || languages().iter().any(|language| (language.is_manifest)(name))
}
