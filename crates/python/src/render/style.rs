//! Learns how a project writes its tests.

use std::path::Path;

use lacuna_ir::{Habit, Parent, SourceFile};
use lacuna_language::profile::manifests_above;
use lacuna_language::render::{Format, MAX_SAMPLED_TESTS, is_blank, most_frequent, nearest_tests};
use lacuna_language::writer::Files;
use toml::Value;

use crate::profile::libraries::{PYTEST, PYTEST_ASYNCIO};
use crate::project::Settings;

/// The line length of Ruff and Black.
const USUAL_WIDTH: usize = 88;

#[derive(Clone)]
pub struct Style {
    /// Tests are methods of `TestCase` classes, and not functions.
    pub is_unittest: bool,
    /// A class is named `TestCart`, and not `CartTest`.
    pub has_class_prefix: bool,
    pub test_prefix: String,
    pub coroutines: Coroutines,
    pub quote: char,
    pub width: usize,
    pub format: Format,
}

/// How a test runs a coroutine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coroutines {
    /// The runner awaits a test that is a coroutine.
    Awaited,
    /// The runner awaits a coroutine test only if it has the pytest mark of this name.
    Marked(&'static str),
    /// The test calls `asyncio.run`.
    Run,
}

impl Style {
    pub fn of(files: &dyn Files, source: &SourceFile, path: &Path) -> Style {
        let own = files.source(path).map(|file| &**file).filter(|file| !is_blank(file));
        let mut models = nearest_tests(files, source, path);
        models.truncate(MAX_SAMPLED_TESTS);
        models.splice(0..0, own);
        let profile = files.profile(source);
        let settings = Settings::read(files.layout(), &profile.root);
        let by_habit =
            own.and_then(uses_test_cases).or_else(|| most_frequent(models.iter().filter_map(|it| uses_test_cases(it))));
        let is_unittest = by_habit.unwrap_or(!profile.has(PYTEST));
        let coroutines = match () {
            () if is_unittest || settings.pytest_option("asyncio_mode") == ["auto"] => Coroutines::Awaited,
            () if profile.has(PYTEST_ASYNCIO) => Coroutines::Marked("asyncio"),
            () if models.iter().any(|model| model.text.contains("pytest.mark.anyio")) => Coroutines::Marked("anyio"),
            () => Coroutines::Run,
        };
        let prefixes = settings.pytest_option("python_functions").iter().map(|it| it.trim_end_matches(['*', '_']));
        let prefixes: Vec<_> = prefixes.filter(|prefix| prefix.chars().all(char::is_alphabetic)).collect();
        let classes =
            models.iter().flat_map(|model| &model.facts.code.types).filter(|class| class.name.contains("Test"));
        let has_class_prefix = most_frequent(classes.map(|class| class.name.starts_with("Test"))).unwrap_or(true);
        models.push(source);
        let format = Format::of(files, path, &models, "    ");
        let count = |quote: char| models.iter().map(|model| model.text.matches(quote).count()).sum::<usize>();
        let is_single = setting(files, path, &["format", "quote-style"]).map(|style| style.as_str() == Some("single"));
        let width = setting(files, path, &["line-length"]).and_then(|width| usize::try_from(width.as_integer()?).ok());
        Style {
            is_unittest,
            has_class_prefix,
            test_prefix: prefixes
                .first()
                .filter(|_| !is_unittest && !prefixes.contains(&"test"))
                .unwrap_or(&"test")
                .to_string(),
            coroutines,
            quote: if is_single.unwrap_or_else(|| count('\'') > count('"')) { '\'' } else { '"' },
            width: width.or(format.width).unwrap_or(USUAL_WIDTH),
            format,
        }
    }

    pub fn habits(&self) -> Vec<Habit> {
        let own = [
            ("tests", if self.is_unittest { "methods of TestCase" } else { "functions" }.into()),
            ("quotes", if self.quote == '"' { "double" } else { "single" }.into()),
            ("line length", self.width.to_string()),
        ];
        own.into_iter().chain(self.format.habits()).collect()
    }
}

/// Whether most tests of a file are in `TestCase` classes. `None` if it has no tests.
fn uses_test_cases(file: &SourceFile) -> Option<bool> {
    let code = &file.facts.code;
    let is_case = |parent: Parent| {
        let mut bases = parent.as_type().into_iter().flat_map(|class| &code[class].supertypes);
        bases.any(|base| base.last_name().is_some_and(|name| name.ends_with("Case")))
    };
    most_frequent(code.functions.iter().filter(|it| it.name.starts_with("test")).map(|test| is_case(test.parent)))
}

/// A setting of Ruff or Black, from the nearest file that has it.
fn setting(files: &dyn Files, path: &Path, keys: &[&str]) -> Option<Value> {
    manifests_above(files.layout(), path).into_iter().filter(|it| it.0.extension() == Some("toml".as_ref())).find_map(
        |(_, text)| {
            let whole = Value::Table(text.parse().ok()?);
            let tools = ["ruff", "black"].into_iter().filter_map(|tool| whole.get("tool")?.get(tool));
            tools.chain([&whole]).find_map(|tool| keys.iter().try_fold(tool, |value, key| value.get(key))).cloned()
        },
    )
}
