//! Guesses from its names whether a call of unknown code checks something.

use heck::ToSnakeCase;
use lacuna_ir::{Sym, sym};

/// Words in a function's name that suggest that it checks something.
const CHECKING_WORDS: &[&str] = &[
    "assert",
    "asserts",
    "assertion",
    "expect",
    "expects",
    "expectations",
    "verify",
    "check",
    "should",
    "must",
    "ensure",
    "require",
    "fail",
    "snapshot",
    "approve",
    "golden",
];

/// Words in the name of a module or an object that suggest that all its functions check something.
const CHECKER_WORDS: &[&str] = &[
    "assert",
    "asserts",
    "asserter",
    "assertion",
    "assertions",
    "expect",
    "expectations",
    "should",
    "verify",
    "verifier",
    "tester",
    "approvals",
];

/// Prefixes of functions that fail when they find nothing or time out, such as `getByText`.
const FAILING_QUERY_PREFIXES: &[&str] =
    &["get_by_", "get_all_by_", "find_by_", "find_all_by_", "wait_for", "wait_until", "until", "eventually"];

/// What one name suggests.
#[derive(Clone, Copy)]
pub struct NameHints {
    /// The name in snake case.
    pub name: Sym,
    pub is_named_like_check: bool,
    /// A module or an object of this name has assertions as its members.
    pub is_named_like_checker: bool,
    pub fails_if_not_found: bool,
}

impl NameHints {
    pub fn of(written: Sym) -> Self {
        let name = written.to_snake_case();
        let has_word = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
        NameHints {
            is_named_like_check: has_word(CHECKING_WORDS),
            is_named_like_checker: has_word(CHECKER_WORDS),
            fails_if_not_found: FAILING_QUERY_PREFIXES.iter().any(|start| name.starts_with(start)),
            name: sym(&name),
        }
    }
}
