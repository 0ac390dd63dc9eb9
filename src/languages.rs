//! The language registry. No other part of Lacuna depends on a language's crate.

use lacuna_language::Language;

/// All supported languages. A platform is identified by its first language in this list, so Java must come before
/// Kotlin.
static LANGUAGES: [&Language; 5] =
    [&lacuna_go::GO, &lacuna_jvm::JAVA, &lacuna_typescript::TYPESCRIPT, &lacuna_jvm::KOTLIN, &lacuna_python::PYTHON];

/// Makes the languages known to the other crates. Tests that use those crates directly call it first.
pub fn register_languages() {
    lacuna_language::register(&LANGUAGES);
}
