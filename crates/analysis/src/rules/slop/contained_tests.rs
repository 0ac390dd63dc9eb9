//! Finds the tests whose whole body is the start of a longer test, for `lacuna optimize`. The longer test gives the same
//! inputs and makes the same checks, so it fails whenever the shorter one does.
//!
//! This is no rule, since a short test beside a long one is not wrong: its name says better what has failed.

use std::cmp::Reverse;

use itertools::Itertools;
use lacuna_ir::FileId;
use lacuna_ir::text::Span;
use lacuna_language::testing::Hook;
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};
use lacuna_semantic::test_model::{Assertion, Effect, TestCase};

use super::duplicate_test::{is_ordered, reads_test_names, surroundings, uses_lasting_object};
use crate::rules::Context;

/// The names of two tests. `longer` is itself the start of no other test.
pub struct Contained {
    pub test: Span,
    pub longer: Span,
}

/// The contained tests of a file, in no particular order.
pub fn all(program: &Program, index: &Index, file: FileId) -> Vec<Contained> {
    let resolver = Resolver::new(program);
    let evaluator = Evaluator::new(&resolver);
    let context = &Context::new(&evaluator, index, file);
    if reads_test_names(context) {
        return Vec::new();
    }
    let (code, spans) = (context.code, context.spans);
    let statements =
        |test: &TestCase| code.statements(test.body).iter().map(|&it| context.text(spans[it])).collect_vec();
    let independent = context.leaf_tests().filter(|it| !is_ordered(context, it) && !uses_lasting_object(context, it));
    let siblings = independent.into_group_map_by(|test| (code[test.body].parent, surroundings(context, test)));
    let mut found = Vec::new();
    for tests in siblings.into_values() {
        // In descending order a test comes right after those that start with it. Of equal ones the first in the file leads.
        let tests = tests.into_iter().map(|test| (statements(test), test));
        let mut longest: Option<(Vec<&str>, &TestCase)> = None;
        for (own, test) in tests.sorted_by_cached_key(|(own, test)| (Reverse(own.clone()), spans[test.body].whole)) {
            match &longest {
                Some((other, longer)) if other.starts_with(&own) => {
                    let names = Contained { test: test.name_span(code, spans), longer: longer.name_span(code, spans) };
                    found.extend((other.len() > own.len() && checks_on_the_spot(context, test)).then_some(names));
                }
                _ => longest = Some((own, test)),
            }
        }
    }
    found
}

/// Whether a test has checks, and none that waits for its end, as those of a mock or a hook do. Further statements could
/// satisfy such a check.
fn checks_on_the_spot(context: &Context, test: &TestCase) -> bool {
    let is_immediate = |assertion: &Assertion| {
        assertion.effect == Effect::Complete && context.code.owner(assertion.written_at()) == test.body
    };
    let assertions = context.assertions_of(test);
    !assertions.is_empty()
        && assertions.iter().all(is_immediate)
        && context.stubbings_around(test).next().is_none()
        && context.hooks(test, Hook::AfterEach).into_iter().all(|hook| context.assertions.of(hook).is_empty())
}
