//! Which files a script's runner picks up, as far as its arguments and its configuration say so literally.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lacuna_language::Layout;
use oxc_resolver::PathUtil;
use regex::Regex;

use super::invocation::Invocation;
use super::runners::TestRunner;
use crate::render::runner::json;
use crate::render::selection::{Selection, glob_pattern};

const EXTENSIONS: [&str; 10] = ["js", "ts", "mjs", "mts", "cjs", "cts", "json", "jsonc", "yml", "yaml"];

static EXCLUSIONS: LazyLock<Regex> = LazyLock::new(|| {
    let setting = r#"\b(testPathIgnorePatterns|exclude|ignore)["']?\s*:\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]"#;
    Regex::new(setting).expect("a valid pattern")
});

/// Vitest's settings for coverage, which have an `include` and an `exclude` of their own.
static COVERAGE_SETTINGS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bcoverage\s*:\s*\{(?:[^{}]|\{[^{}]*\})*\}").expect("a valid pattern"));

static USUAL_NAMES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"/__tests__/|[./](test|spec)\.[cm]?[jt]sx?$").expect("a valid pattern"));

pub struct TestFiles {
    configured: Selection,
    /// Whether the runner picks up only files with the usual names of tests.
    needs_usual_name: bool,
    /// Patterns of which a file must match one, if there are any.
    filters: Vec<Regex>,
    exclusions: Vec<Regex>,
}

impl TestFiles {
    pub fn of(layout: &Layout, invocation: &Invocation) -> TestFiles {
        let (folder, settings) =
            configuration(layout, invocation).unwrap_or((invocation.folder.clone(), String::new()));
        let settings = COVERAGE_SETTINGS.replace_all(&settings, "");
        let configured = Selection::read(&folder, &settings);
        let is_jest = invocation.runner == TestRunner::Jest;
        let searches_by_name = is_jest || invocation.runner == TestRunner::Vitest;

        // Jest reads a path argument as a regular expression, Vitest as a substring, and the others as a file or a
        // glob.
        let filter = |path: &str| match invocation.runner {
            TestRunner::Jest if !path.contains('*') || path.contains(".*") => path.trim_start_matches("./").to_owned(),
            TestRunner::Vitest | TestRunner::Playwright if !path.contains('*') => {
                regex::escape(path.trim_start_matches("./"))
            }
            _ => below(&invocation.folder, path),
        };
        let paths = invocation.paths.iter().map(|word| word.value.as_str());
        let mut filters: Vec<_> =
            paths.chain(invocation.values_of("--testPathPattern --testPathPatterns --dir")).map(filter).collect();
        let own_patterns = invocation.values_of("--testRegex").map(String::from);
        filters.extend(own_patterns.chain(invocation.values_of("--testMatch").map(|glob| below(&folder, glob))));
        if invocation.runner == TestRunner::Mocha && filters.is_empty() && !configured.has_patterns() {
            let is_recursive = invocation.has_option("--recursive") || settings.contains("recursive");
            filters.push(glob_pattern(&invocation.folder, if is_recursive { "test/**" } else { "test/*" }));
        }

        let exclusion = |text: &str| match is_jest {
            true => text.replace("<rootDir>", "").replace(r"\\", r"\"),
            false => below(&folder, text),
        };
        let lists = EXCLUSIONS.captures_iter(&settings).filter_map(|setting| setting.get(2));
        let listed = lists.flat_map(|list| list.as_str().split(['"', '\'']).skip(1).step_by(2));
        let exclusions = listed.chain(invocation.values_of("--testPathIgnorePatterns --exclude --ignore"));

        let has_patterns = configured.has_patterns() || invocation.has_option("--testRegex --testMatch");
        TestFiles {
            needs_usual_name: searches_by_name && !has_patterns,
            filters: filters.iter().flat_map(|pattern| Regex::new(pattern)).collect(),
            exclusions: exclusions.flat_map(|text| Regex::new(&exclusion(text))).collect(),
            // Mocha adds the files of its command line to those of its configuration.
            configured: if searches_by_name || invocation.paths.is_empty() { configured } else { Selection::default() },
        }
    }

    pub fn contains(&self, path: &Path) -> bool {
        let text = path.to_string_lossy().replace('\\', "/");
        self.configured.takes(path)
            && (!self.needs_usual_name || USUAL_NAMES.is_match(&text))
            && (self.filters.is_empty() || self.filters.iter().any(|filter| filter.is_match(&text)))
            && !self.exclusions.iter().any(|exclusion| exclusion.is_match(&text))
    }
}

/// A pattern for the paths that a glob matches, and for everything inside the folders that it matches.
fn below(folder: &Path, glob: &str) -> String {
    let pattern = glob_pattern(folder, glob.trim_end_matches('/'));
    format!("{}(?:/|$)", pattern.trim_end_matches('$'))
}

/// The folder and the text of the runner's configuration.
pub fn configuration(layout: &Layout, invocation: &Invocation) -> Option<(PathBuf, String)> {
    let read = |path: PathBuf| Some((path.parent()?.to_path_buf(), layout.manifests.get(&path)?.to_string()));
    let option = if invocation.runner == TestRunner::Mocha { "--config" } else { "--config -c" };
    if let Some(path) = invocation.values_of(option).next() {
        return read(invocation.folder.normalize_with(path));
    }
    let (stems, key): (&[&str], _) = match invocation.runner {
        TestRunner::Vitest => (&["vitest.config", "vite.config"], "vitest"),
        TestRunner::Jest => (&["jest.config"], "jest"),
        TestRunner::Mocha => (&[".mocharc"], "mocha"),
        TestRunner::Node | TestRunner::Playwright => return None,
    };
    let mut names = stems.iter().flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
    names.find_map(|name| read(invocation.folder.join(name))).or_else(|| {
        let (folder, package) = read(invocation.folder.join("package.json"))?;
        Some((folder, json(&package).get(key)?.to_string()))
    })
}
