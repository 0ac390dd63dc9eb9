//! Which findings the role `test-writer` may see.

/// Those that quote nothing but the test, and say nothing of what the code under test does. A new rule is hidden until
/// it is listed here. `implementation-mirroring` would confirm a guess at a formula, and `happy-path-only` tells that a
/// function can fail.
const ABOUT_THE_TEST_ALONE: [&str; 17] = [
    "copy-paste",
    "existence-only",
    "focused-test",
    "incomplete-assertion",
    "mock-abuse",
    "never-run",
    "no-assertion",
    "nondeterminism",
    "over-mocked",
    "shared-state",
    "skipped-test",
    "sleep",
    "swallowed-failure",
    "tautology",
    "undefined-variable",
    "unfinished-test",
    "vague-name",
];

pub fn keeps_secrets(code: &str) -> bool {
    ABOUT_THE_TEST_ALONE.contains(&code)
}
