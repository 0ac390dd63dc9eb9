//! The slop rules, which run on test code and report tests that check too little, are unreliable or never run.
//!
//! A module without a page beside it, such as `shapes`, is no rule but a helper of some.

mod accessor_only;
mod ambient;
mod conditional_assertion;
pub mod contained_tests;
mod copy_paste;
mod dependencies;
mod duplicate_test;
mod existence_only;
mod fakes;
mod focused_test;
mod happy_path_only;
mod implementation_mirroring;
mod incomplete_assertion;
mod mock_abuse;
mod never_run;
mod no_assertion;
mod no_production_code;
mod nondeterminism;
mod over_mocked;
mod shapes;
mod shared_state;
mod skipped_test;
mod sleep;
mod sound_guards;
mod swallowed_failure;
mod switches;
mod tautology;
mod undefined_variable;
mod unfinished_test;
mod vague_name;
mod written_values;

use super::Rule;

/// All slop rules, in alphabetical order.
pub const RULES: &[Rule] = &[
    accessor_only::RULE,
    conditional_assertion::RULE,
    copy_paste::RULE,
    duplicate_test::RULE,
    existence_only::RULE,
    focused_test::RULE,
    happy_path_only::RULE,
    implementation_mirroring::RULE,
    incomplete_assertion::RULE,
    mock_abuse::RULE,
    never_run::RULE,
    no_assertion::RULE,
    no_production_code::RULE,
    nondeterminism::RULE,
    over_mocked::RULE,
    shared_state::RULE,
    skipped_test::RULE,
    sleep::RULE,
    swallowed_failure::RULE,
    tautology::RULE,
    undefined_variable::RULE,
    unfinished_test::RULE,
    vague_name::RULE,
];
