//! Detects the conventions of a Go test file from its own text, or else from the nearest test files.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::{Habit, SourceFile, is_at_least};
use lacuna_language::render::{Format, MAX_SAMPLED_TESTS, most_frequent, nearest_tests};
use lacuna_language::writer::Files;

use super::linters;
use crate::profile::libraries::{RAPID, TESTIFY};

/// The Go release that introduced fuzz tests.
pub const FUZZING: [u32; 2] = [1, 18];
/// The Go release that introduced generics and `any`.
const GENERICS: [u32; 2] = [1, 18];
/// The Go release that introduced `t.Setenv`.
const SETENV: [u32; 2] = [1, 17];
/// The Go release that gave each iteration of a loop its own variable.
const LOOP_VARIABLES: [u32; 2] = [1, 22];

const SUITE: &str = "github.com/stretchr/testify/suite";
const ASSERT: &str = "github.com/stretchr/testify/assert";
const REQUIRE: &str = "github.com/stretchr/testify/require";

pub struct Style {
    pub testify: Option<Testify>,
    pub has_rapid: bool,
    pub has_fuzzing: bool,
    pub has_any: bool,
    pub has_setenv: bool,
    /// The separator between the parts of a test's name: `_`, or nothing.
    pub separator: &'static str,
    /// Whether every test starts with `t.Parallel()`.
    pub is_parallel: bool,
    /// Whether subtests start with it too. Before Go 1.22 they would share the variable of their loop.
    pub has_parallel_subtests: bool,
    /// Whether a linter requires blank lines between statements.
    pub is_spaced: bool,
    pub format: Format,
}

/// The testify packages to use. Only packages that tests already import are used, directly or through `suite`,
/// because a module that vendors its dependencies has no others in its `vendor` folder.
#[derive(Clone, Copy)]
pub struct Testify {
    /// The package for checking errors, after which a test cannot continue.
    pub error_package: &'static str,
    /// The package for comparing results.
    pub result_package: &'static str,
    pub has_error_is: bool,
}

impl Style {
    pub fn of(files: &dyn Files, source: &SourceFile, path: &Path) -> Self {
        let profile = files.profile(source);
        let mut models = nearest_tests(files, source, path);
        models.retain(|file| test_names(file).next().is_some());
        match models.iter().find(|file| file.path == path) {
            Some(&own) => models = vec![own],
            None => models.truncate(MAX_SAMPLED_TESTS),
        }
        let names = models.iter().flat_map(|file| test_names(file)).collect_vec();
        // A module that requires testify is going to use it in its first tests.
        let starts_with_testify = models.is_empty() && profile.has(TESTIFY.name);
        let imports = |package| {
            starts_with_testify
                || models
                    .iter()
                    .flat_map(|file| &file.facts.code.imports)
                    .any(|it| it.from == package || it.from == SUITE)
        };
        let version = profile.library(TESTIFY.name).and_then(|testify| testify.version.as_deref());
        let testify = Testify {
            error_package: if imports(REQUIRE) { REQUIRE } else { ASSERT },
            result_package: if imports(ASSERT) { ASSERT } else { REQUIRE },
            has_error_is: version.and_then(|version| is_at_least(version, &[1, 7])) != Some(false),
        };
        let is_parallel =
            |file: &&SourceFile| file.text.matches("\n\tt.Parallel()").count() == test_names(file).count();
        let linters = linters::enabled(files, path);
        let requires_parallel = linters.contains(&"paralleltest");
        Style {
            testify: (starts_with_testify
                || most_frequent(models.iter().map(|file| TESTIFY.is_imported_by(file) || file.text.contains(SUITE)))
                    == Some(true))
            .then_some(testify),
            has_rapid: profile.has(RAPID.name),
            has_fuzzing: !profile.is_older_than(&FUZZING),
            has_setenv: !profile.is_older_than(&SETENV),
            has_any: profile.language_version.is_some() && !profile.is_older_than(&GENERICS),
            separator: if most_frequent(names.iter().map(|name| name.contains('_'))) == Some(true) { "_" } else { "" },
            is_parallel: requires_parallel || !models.is_empty() && models.iter().all(is_parallel),
            has_parallel_subtests: requires_parallel && !profile.is_older_than(&LOOP_VARIABLES),
            is_spaced: ["nlreturn", "wsl", "wsl_v5"].iter().any(|linter| linters.contains(linter)),
            // gofmt allows no other indentation.
            format: Format { indent: "\t".into(), ..Format::of(files, path, &[source], "\t") },
        }
    }

    /// The code, with the blank lines that the project's linters require.
    pub fn spaced(&self, code: String) -> String {
        if self.is_spaced { linters::spaced(&code) } else { code }
    }

    pub fn habits(&self) -> Vec<Habit> {
        let own = [
            ("writes", if self.testify.is_some() { "testing with testify" } else { "testing" }.into()),
            (
                "test names",
                format!(
                    "TestAdd{}RejectsQty0{}",
                    self.separator,
                    if self.is_parallel { ", with t.Parallel()" } else { "" }
                ),
            ),
        ];
        own.into_iter().chain(self.format.habits()).collect()
    }
}

fn test_names(file: &SourceFile) -> impl Iterator<Item = &str> {
    let names = file.facts.code.globals.iter().map(|global| global.0.as_str());
    names.filter(|name| name.starts_with("Test") && *name != "TestMain")
}
