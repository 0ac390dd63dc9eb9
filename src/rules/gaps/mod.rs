//! What tests miss, shown in production code.

mod untested_method;

use super::Rule;

pub const RULES: &[Rule] = &[untested_method::RULE];
