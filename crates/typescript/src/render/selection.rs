//! Which files a runner picks up.

use std::path::Path;
use std::sync::LazyLock;

use lacuna_language::profile::manifests_above;
use lacuna_language::render::{file_stem, folder_of};
use lacuna_language::writer::Files;
use oxc_resolver::PathUtil;
use regex::Regex;
use serde_json::Value;

use super::runner::{Runner, json};

static PATTERN_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#"(?:"[^"\n]*"|'[^'\n]*')"#;
    let setting = format!(r#"\b(testRegex|testMatch|include|roots|spec)["']?\s*:\s*({text}|\[(?:{text}|[\s,])*\])"#);
    Regex::new(&setting).expect("a valid pattern")
});

static ROOT_SETTING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\brootDir["']?\s*:\s*["']([^"'\n]*)["']"#).expect("a valid pattern"));

#[derive(Default)]
pub struct Selection {
    patterns: Vec<Regex>,
    roots: Vec<Regex>,
}

impl Selection {
    /// Reads the literal patterns for test files from the runner's nearest configuration.
    pub fn of(files: &dyn Files, runner: Runner, source: &Path) -> Self {
        let manifests = manifests_above(files.layout(), source);
        for &(path, text) in &manifests {
            let package = if path.ends_with("package.json") { json(text) } else { Value::Null };
            if let Some(selection) = Selection::of_named_configuration(files, runner, path, &package) {
                return selection;
            }
            let settings = match (runner, file_stem(path)) {
                (Runner::Jest, "package") => package.get("jest").map(Value::to_string),
                (Runner::Mocha, "package") => package.get("mocha").map(Value::to_string),
                (Runner::Jest, "jest.config") | (Runner::Vitest, "vitest.config" | "vite.config") => Some(text.into()),
                (Runner::Mocha, ".mocharc") => Some(text.into()),
                _ => None,
            };
            let mut selection = settings.as_ref().map(|it| Selection::read(folder_of(path), it)).unwrap_or_default();
            match (runner, package["scripts"]["test"].as_str()) {
                (Runner::Mocha | Runner::Node, Some(script)) => selection.add_arguments(folder_of(path), script),
                (Runner::Jest | Runner::Vitest, _) if settings.is_some() => return selection,
                _ => {}
            }
            if !selection.patterns.is_empty() {
                return selection;
            }
        }
        let package = manifests.iter().find(|(path, _)| path.ends_with("package.json"));
        let mut selection = Selection::default();
        if let (Runner::Mocha, Some((package, _))) = (runner, package) {
            let is_recursive = manifests.iter().any(|(_, text)| text.contains("recursive"));
            selection.add_arguments(folder_of(package), if is_recursive { "test/**/*" } else { "test/*" });
        }
        selection
    }

    /// Reads the configuration that a package's test script names, as in `jest --config test/jest.json`.
    fn of_named_configuration(files: &dyn Files, runner: Runner, manifest: &Path, package: &Value) -> Option<Self> {
        let script = package["scripts"]["test"].as_str().filter(|_| runner.is_like_jest())?;
        // A script that runs several suites names no single configuration.
        let mut words = script.split([' ', '=']).filter(|_| !script.contains("&&"));
        words.find(|word| ["--config", "-c"].contains(word))?;
        let path = folder_of(manifest).normalize_with(words.next()?.trim_matches(['"', '\'']));
        let (_, settings) = manifests_above(files.layout(), &path).into_iter().find(|(own, _)| *own == path)?;
        Some(Selection::read(folder_of(if runner == Runner::Jest { &path } else { manifest }), settings))
    }

    /// Adds the globs in a script, since Mocha and Node take the files to run as arguments.
    fn add_arguments(&mut self, folder: &Path, script: &str) {
        let words = script.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let globs = words.filter(|word| word.contains('*') && !word.starts_with('-'));
        self.patterns.extend(globs.flat_map(|glob| Regex::new(&glob_pattern(folder, glob))));
    }

    pub fn read(folder: &Path, settings: &str) -> Self {
        let mut selection = Selection::default();
        let root = ROOT_SETTING.captures(settings).map(|root| folder.normalize_with(&root[1]));
        let folder = root.as_deref().unwrap_or(folder);
        for setting in PATTERN_SETTING.captures_iter(settings) {
            for text in setting[2].split(['"', '\'']).skip(1).step_by(2) {
                let (list, pattern) = match &setting[1] {
                    "testRegex" => (&mut selection.patterns, text.replace("\\\\", "\\")),
                    "roots" => {
                        (&mut selection.roots, glob_pattern(folder, &format!("{}/**", text.trim_end_matches('/'))))
                    }
                    // The settings for coverage have an `include` too, so a pattern only counts if it mentions tests.
                    "include" if !text.contains("test") && !text.contains("spec") => continue,
                    _ if text.starts_with('!') => continue,
                    "spec" if !text.contains('*') => {
                        (&mut selection.patterns, glob_pattern(folder, &format!("{}/**", text.trim_end_matches('/'))))
                    }
                    _ => (&mut selection.patterns, glob_pattern(folder, text)),
                };
                list.extend(Regex::new(&pattern));
            }
        }
        if selection.roots.is_empty() && root.is_some() {
            selection.roots.extend(Regex::new(&glob_pattern(folder, "**")));
        }
        selection
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    pub fn takes(&self, path: &Path) -> bool {
        let path = path.to_string_lossy().replace('\\', "/");
        [&self.patterns, &self.roots]
            .iter()
            .all(|list| list.is_empty() || list.iter().any(|pattern| pattern.is_match(&path)))
    }
}

/// Converts a glob to a regular expression. Extended groups such as `?(x)` are supported, which globset lacks.
pub fn glob_pattern(folder: &Path, glob: &str) -> String {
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
