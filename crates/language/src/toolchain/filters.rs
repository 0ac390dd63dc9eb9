//! The settings with which a project tells its runner to leave tests out.

use std::sync::LazyLock;

use lacuna_ir::SourceFile;
use regex::Regex;

use crate::Layout;
use crate::profile::manifests_above;

/// Patterns for settings that filter tests, in a build file, a runner's configuration or a command.
const SETTINGS: [&str; 6] = [
    // Surefire and Failsafe
    r"<(excludes|includes|excludesFile|includesFile|excludedGroups|groups|suiteXmlFiles)>|-D(excludedG|g)roups",
    // Gradle
    r"\b(ex|in)clude(Tags|Categories|Groups|Engines|TestsMatching)\b|\b(ex|in)clude\W+\*",
    // Jest
    r"\b(testPathIgnorePatterns|modulePathIgnorePatterns|testMatch|testRegex|roots|rootDir|projects)\b",
    // Vitest, Mocha and Playwright
    r#"\b(exclude|include|dir|ignore|spec|grep|testDir|testIgnore)["']?\s*:"#,
    r"--(exclude|ignore|grep|fgrep|project|dir|testNamePattern|testPathPatterns?|test-(name|skip)-pattern)\b",
    // Go
    r"(^|\s)-(skip|run)[= ]",
];

/// Matches a condition in a test file by which the runner may skip a test.
const CONDITIONS: &str = r"\b(skipIf|runIf)\b|\bskip\s*:|\bdescribe\.skip\b";

static SETTING: LazyLock<Regex> = LazyLock::new(|| Regex::new(&SETTINGS.join("|")).expect("a valid pattern"));
static CONDITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(CONDITIONS).expect("a valid pattern"));

/// Whether the project has a setting that may explain why `command`, which runs the whole suite, does not run a test in
/// `file`. The setting may be in a manifest, in the command or in the file itself.
pub fn may_leave_out(layout: &Layout, command: &[String], file: &SourceFile) -> bool {
    let is_for_runner = |name: &str| !["lock", "tsconfig", "jsconfig", "biome"].iter().any(|it| name.contains(it));
    let has_setting = manifests_above(layout, &file.path).into_iter().any(|(path, text)| {
        is_for_runner(&path.file_name().unwrap_or_default().to_string_lossy()) && SETTING.is_match(text)
    });
    let has_condition = file.facts.code.build_constraint.is_some() || CONDITION.is_match(&file.text);
    has_setting || has_condition || SETTING.is_match(&command.join(" "))
}
