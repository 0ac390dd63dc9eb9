//! Reports a group of tests in one file that differ only in their literals.

use itertools::Itertools;
use lacuna_ir::Severity;
use lacuna_semantic::test_model::TestCase;
use rustc_hash::FxHashSet;

use super::duplicate_test::duplicates;
use super::shapes::{TestShapes, Token};
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "copy-paste", severity: Severity::Info, page: include_str!("copy_paste.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let least = context.settings.thresholds.copy_paste;
    if context.suite.tests.len() < least {
        return Vec::new();
    }
    let shapes = TestShapes::new(context);
    let repeated: FxHashSet<_> = duplicates(context).into_iter().map(|(test, _)| test.body).collect();
    let tests = context.leaf_tests().filter(|test| !repeated.contains(&test.body));
    let shaped = tests.map(|test| (shapes.of(test), test)).filter(|(shape, _)| shape.contains(&Token::Literal));
    let report = |tests: Vec<&TestCase>| {
        let first = tests.iter().min_by_key(|test| context.spans[test.body].whole.start)?;
        let message =
            format!("{} tests differ only in their literals. Fold them into one table of cases.", tests.len());
        Some(context.at_name(first, message))
    };
    shaped.into_group_map().into_values().filter(|tests| tests.len() >= least).filter_map(report).collect()
}
