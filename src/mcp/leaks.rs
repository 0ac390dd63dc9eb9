//! Decides which findings the role `test-writer` may see without learning about the implementation.

/// The rules whose findings quote only the test and reveal nothing about the code under test. A new rule is hidden
/// until it is listed here. `implementation-mirroring` is left out because it would confirm a guessed formula,
/// `happy-path-only` because it reveals that a function can fail, and `accessor-only` that one has no logic.
const ABOUT_THE_TEST_ALONE: &[&str] = &[
    "conditional-assertion",
    "copy-paste",
    "duplicate-test",
    "existence-only",
    "focused-test",
    "incomplete-assertion",
    "mock-abuse",
    "never-run",
    "no-assertion",
    "no-production-code",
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

pub fn hides_implementation(code: &str) -> bool {
    ABOUT_THE_TEST_ALONE.contains(&code)
}
