//! Tests that run code and check nothing, shown in the tests.

mod existence_only;
mod no_assertion;
mod tautology;

use super::Rule;

pub const RULES: &[Rule] = &[existence_only::RULE, no_assertion::RULE, tautology::RULE];
