//! The house style of a test file: its own, or else that of the nearest test and of the source.

use std::path::Path;

use super::extension;
use super::runner::{Runner, depends_on, imports, packages};
use crate::lang::profile::manifests_above;
use crate::lang::render::{quoted, unicode_escape};
use crate::lang::writer::Files;
use crate::model::{Node, SourceFile};

pub struct Style {
    pub runner: Runner,
    /// `it` and `expect` need no import.
    pub has_globals: bool,
    /// `it` or `test`.
    pub test_function: &'static str,
    pub has_suites: bool,
    pub has_types: bool,
    pub uses_require: bool,
    pub ending: Ending,
    pub semicolon: &'static str,
    quote: char,
}

/// What follows a module's name in a relative import.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    None,
    /// That of the compiled file: `.js` for `.ts`.
    Compiled,
    Source,
}

impl Style {
    /// `model` is the test file itself, or else the nearest one.
    pub fn of(files: &dyn Files, source: &SourceFile, path: &Path, model: Option<&SourceFile>, runner: Runner) -> Self {
        let model = model.filter(|model| runner.runs(model));
        let samples = || model.into_iter().chain([source]);
        let packages = packages(files, &source.path);
        let has = |name| packages.iter().any(|package| depends_on(package, name));
        let has_types = extension(path).contains("ts");
        let is_module =
            extension(path).starts_with('m') || packages.first().is_some_and(|package| package["type"] == "module");
        let needs_endings = match has_types {
            true => manifests_above(files.layout(), path)
                .iter()
                .find(|(path, _)| path.ends_with("tsconfig.json"))
                .is_some_and(|(_, text)| {
                    ["\"nodenext\"", "\"node16\""].iter().any(|setting| text.to_lowercase().contains(setting))
                }),
            false => true,
        };
        let has_require = |file: &SourceFile| file.text.contains("require(") || file.text.contains("module.exports");
        Style {
            runner,
            has_globals: match model {
                Some(model) => !imports(model, runner.module()),
                None => runner == Runner::Jest && (!has_types || has("@types/jest")),
            },
            test_function: if model.is_some_and(|model| calls(model, "test") && !calls(model, "it")) {
                "test"
            } else {
                "it"
            },
            has_suites: model.is_none_or(|model| calls(model, "describe")),
            has_types,
            uses_require: !has_types
                && !is_module
                && runner == Runner::Jest
                && samples().take(1).all(|file| file.facts.code.imports.is_empty() && has_require(file)),
            ending: samples().find_map(ending_of).unwrap_or(if is_module && needs_endings {
                Ending::Compiled
            } else {
                Ending::None
            }),
            semicolon: if samples().find_map(|file| has_semicolons(&file.text)).unwrap_or(true) { ";" } else { "" },
            quote: samples().find_map(quote_of).unwrap_or('\''),
        }
    }

    /// A string literal. As formatters do, it takes the other quote where that saves an escape.
    pub fn text(&self, text: &str) -> String {
        let other = if self.quote == '"' { '\'' } else { '"' };
        let quote = if text.matches(self.quote).count() > text.matches(other).count() { other } else { self.quote };
        quoted(text, quote, unicode_escape)
    }
}

/// Whether a file uses a function that it does not declare.
pub fn calls(file: &SourceFile, function: &str) -> bool {
    file.facts.code.nodes.iter().any(|node| matches!(node, Node::Name { name, .. } if name == function))
}

fn ending_of(file: &SourceFile) -> Option<Ending> {
    let mut relative = file.facts.code.imports.iter().filter(|import| import.from.starts_with('.'));
    relative.find_map(|import| match extension(Path::new(import.from.as_str())) {
        "js" | "mjs" | "cjs" | "jsx" => Some(Ending::Compiled),
        "ts" | "mts" | "cts" | "tsx" => Some(Ending::Source),
        "json" | "css" | "scss" | "svg" | "vue" => None,
        _ => Some(Ending::None),
    })
}

fn has_semicolons(text: &str) -> Option<bool> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.starts_with(['/', '*', '@']));
    let is_statement = |line: &&str| {
        ["import ", "return ", "throw ", "const ", "expect(", "})"].iter().any(|start| line.starts_with(start))
    };
    let ended = lines().filter(is_statement).filter(|line| !line.ends_with(['{', '(', '[', ',', '=', '>']));
    let (with, without): (Vec<_>, Vec<_>) = ended.partition(|line| line.ends_with(';'));
    (with.len() != without.len()).then_some(with.len() > without.len())
}

fn quote_of(file: &SourceFile) -> Option<char> {
    let starts = file.facts.spans.nodes.iter().filter_map(|&span| file.slice(span).chars().next());
    let (single, double): (Vec<_>, Vec<_>) =
        starts.filter(|first| "'\"".contains(*first)).partition(|&quote| quote == '\'');
    let of_import = || file.text.split_once(" from ")?.1.chars().next().filter(|first| "'\"".contains(*first));
    if single.len() == double.len() { of_import() } else { Some(if single.len() > double.len() { '\'' } else { '"' }) }
}
