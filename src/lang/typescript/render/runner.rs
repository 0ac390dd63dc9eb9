//! Which runner a package's tests use, and which files it picks up.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::lang::profile::manifests_above;
use crate::lang::render::{file_stem, folder_of};
use crate::lang::writer::Files;
use crate::model::SourceFile;

const JEST_PACKAGES: [&str; 6] = ["jest", "ts-jest", "@jest/globals", "@types/jest", "react-scripts", "jest-expo"];
/// Modules that give a file another `test` or `expect`.
const OTHER_RUNNERS: [&str; 11] =
    ["node:test", "bun:test", "@playwright/test", "mocha", "chai", "ava", "tap", "tape", "uvu", "jasmine", "cypress"];

static PATTERN_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#"(?:"[^"\n]*"|'[^'\n]*')"#;
    let setting = format!(r#"\b(testRegex|testMatch|include|roots)["']?\s*:\s*({text}|\[(?:{text}|[\s,])*\])"#);
    Regex::new(&setting).expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Vitest,
    Jest,
}

impl Runner {
    /// Fails, with the reason, for a package that has neither.
    pub fn of(files: &dyn Files, source: &SourceFile, tests: &[&SourceFile]) -> Result<Self, String> {
        let imported = |test: &&SourceFile| {
            [Runner::Vitest, Runner::Jest].into_iter().find(|runner| imports(test, runner.module()))
        };
        let other = tests.first().and_then(|test| other_runner(test));
        let unsupported = |name| format!("the package's tests use {name}, and only Vitest and Jest are supported");
        if let Some(runner) = tests.first().and_then(imported) {
            return Ok(runner);
        }
        for package in packages(files, &source.path) {
            let script = package["scripts"]["test"].as_str().unwrap_or_default();
            let has_jest = package.get("jest").is_some() || JEST_PACKAGES.iter().any(|name| depends_on(&package, name));
            if script.contains("vitest") || depends_on(&package, "vitest") && !script.contains("jest") {
                return Ok(Runner::Vitest);
            } else if script.contains("jest") || has_jest && !script.contains("mocha") {
                return Ok(Runner::Jest);
            } else if let Some(name) =
                other.or(["mocha", "ava", "jasmine"].into_iter().find(|name| depends_on(&package, name)))
            {
                return Err(unsupported(name));
            }
        }
        let missing = || other.map_or("the package depends on neither Vitest nor Jest".into(), unsupported);
        tests.iter().find_map(imported).ok_or_else(missing)
    }

    /// What exports its `it` and `expect`.
    pub fn module(self) -> &'static str {
        match self {
            Runner::Vitest => "vitest",
            Runner::Jest => "@jest/globals",
        }
    }

    /// Whether a file holds unit tests that may be this runner's.
    pub fn runs(self, test: &SourceFile) -> bool {
        let rival = if self == Runner::Jest { Runner::Vitest } else { Runner::Jest };
        let is_unit_test = !["-d", ".cy", "e2e", "e2e-spec", "e2e.spec", "e2e.test"]
            .iter()
            .any(|end| file_stem(&test.path).ends_with(end));
        let has_tests = test.facts.code.has_syntax_error
            || ["it", "test", "describe"].iter().any(|name| super::style::calls(test, name));
        is_unit_test && has_tests && other_runner(test).is_none() && !imports(test, rival.module())
    }

    /// What the nearest configuration says of the names of test files, as far as it is literal.
    pub fn selection(self, files: &dyn Files, source: &Path) -> Selection {
        for (path, text) in manifests_above(files.layout(), source) {
            let settings = match (self, file_stem(path)) {
                (Runner::Jest, "package") => json(text).get("jest").map(Value::to_string),
                (Runner::Jest, "jest.config") | (Runner::Vitest, "vitest.config" | "vite.config") => {
                    Some(text.to_owned())
                }
                _ => None,
            };
            if let Some(settings) = settings {
                return Selection::read(folder_of(path), &settings);
            }
        }
        Selection::default()
    }
}

#[derive(Default)]
pub struct Selection {
    patterns: Vec<Regex>,
    roots: Vec<Regex>,
}

impl Selection {
    fn read(folder: &Path, settings: &str) -> Self {
        let mut selection = Selection::default();
        for setting in PATTERN_SETTING.captures_iter(settings) {
            for text in setting[2].split(['"', '\'']).skip(1).step_by(2) {
                let (list, pattern) = match &setting[1] {
                    "testRegex" => (&mut selection.patterns, text.replace("\\\\", "\\")),
                    "roots" => {
                        (&mut selection.roots, glob_pattern(folder, &format!("{}/**", text.trim_end_matches('/'))))
                    }
                    // Coverage has an `include` too.
                    "include" if !text.contains("test") && !text.contains("spec") => continue,
                    _ if text.starts_with('!') => continue,
                    _ => (&mut selection.patterns, glob_pattern(folder, text)),
                };
                list.extend(Regex::new(&pattern));
            }
        }
        selection
    }

    pub fn takes(&self, path: &Path) -> bool {
        let path = path.to_string_lossy().replace('\\', "/");
        [&self.patterns, &self.roots]
            .iter()
            .all(|list| list.is_empty() || list.iter().any(|pattern| pattern.is_match(&path)))
    }
}

/// A glob, with the extended groups such as `?(x)` that globset lacks, as a regular expression.
fn glob_pattern(folder: &Path, glob: &str) -> String {
    let mut pattern = format!("^{}/", regex::escape(&folder.to_string_lossy().replace('\\', "/")));
    let mut rest = glob.trim_start_matches("<rootDir>").trim_start_matches("./").trim_start_matches('/');
    let mut closers = Vec::new();
    while let Some(next) = rest.chars().next() {
        let (length, piece) = match next {
            '*' if rest.starts_with("**/") => (3, "(?:.*/)?".into()),
            '*' if rest.starts_with("**") => (2, ".*".into()),
            '?' | '*' | '+' | '@' if rest[1..].starts_with('(') => {
                closers.push(format!("){}", rest[..1].trim_matches('@')));
                (2, "(?:".into())
            }
            '(' | '{' => {
                closers.push(")".into());
                (1, "(?:".into())
            }
            ')' | '}' => (1, closers.pop().unwrap_or_default()),
            ',' | '|' if !closers.is_empty() => (1, "|".into()),
            '*' => (1, "[^/]*".into()),
            '?' => (1, "[^/]".into()),
            '[' | ']' | '-' => (1, next.to_string()),
            _ => (next.len_utf8(), regex::escape(&next.to_string())),
        };
        pattern += &piece;
        rest = &rest[length..];
    }
    pattern + "$"
}

fn json(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

/// The `package.json` files above a file, nearest first.
pub fn packages(files: &dyn Files, path: &Path) -> Vec<Value> {
    manifests_above(files.layout(), path)
        .iter()
        .filter(|(path, _)| path.ends_with("package.json"))
        .map(|(_, text)| json(text))
        .collect()
}

pub fn depends_on(package: &Value, name: &str) -> bool {
    ["dependencies", "devDependencies"].iter().any(|list| package[list].get(name).is_some())
}

pub fn imports(file: &SourceFile, module: &str) -> bool {
    file.facts.code.imports.iter().any(|import| import.from == module && !import.type_only)
}

fn other_runner(test: &SourceFile) -> Option<&'static str> {
    OTHER_RUNNERS.into_iter().find(|module| imports(test, module))
}
