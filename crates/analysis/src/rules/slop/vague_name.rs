//! Reports a test whose name does not say what it checks, such as `test1` or `it works`.

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::Severity;
use lacuna_semantic::test_model::TestCase;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "vague-name", severity: Severity::Hint, page: include_str!("vague_name.md"), check };

/// Words that say nothing about a test. A name is vague only if it contains one of them.
const EMPTY_WORDS: &[&str] =
    &["test", "tests", "testing", "work", "works", "working", "stuff", "something", "asdf", "pass", "passes"];
/// Words that add no meaning beside one of [`EMPTY_WORDS`]. On its own, each could name the thing under test.
const FILLERS: &[&str] = &[
    "a",
    "b",
    "c",
    "it",
    "this",
    "that",
    "my",
    "the",
    "is",
    "does",
    "do",
    "should",
    "some",
    "another",
    "just",
    "as",
    "expected",
    "correctly",
    "properly",
    "fine",
    "ok",
    "well",
    "case",
    "scenario",
    "unit",
    "method",
    "one",
    "two",
    "three",
    "foo",
    "bar",
    "dummy",
    "thing",
    "things",
];

fn check(context: &Context) -> Vec<Report> {
    let report = |test: &TestCase| {
        context.at_name(
            test,
            format!("`{}` does not say what the test shows. Name the behaviour and its case.", test.name),
        )
    };
    context.live_tests().filter(|test| is_vague(context, test)).map(report).collect()
}

fn is_vague(context: &Context, test: &TestCase) -> bool {
    // A name with characters other than ASCII letters, digits and separators contains data or is computed, so it is not
    // judged.
    if !test.name.chars().all(|sign| sign.is_ascii_alphanumeric() || " _-#".contains(sign)) {
        return false;
    }
    let name = test.name.to_snake_case();
    let runs = name.chars().chunk_by(|sign| (sign.is_ascii_digit(), *sign == '_'));
    let words = runs.into_iter().map(|(_, run)| run.collect::<String>()).filter(|word| word != "_").collect_vec();
    let is_counter = |word: &str| word.len() <= 2 && word.starts_with(|sign: char| sign.is_ascii_digit());
    let is_numbered_case =
        matches!(&words[..], [kind, number] if ["case", "scenario"].contains(&&**kind) && is_counter(number));
    // `testWork` is a fair name for a test of `work()`.
    let names_its_subject = || {
        let called = context.nodes_of(test.body).filter_map(|node| context.production_callee(node));
        called.map(|function| context.resolver[function].name.to_lowercase()).any(|subject| words.contains(&subject))
    };
    (is_numbered_case || words.iter().any(|word| EMPTY_WORDS.contains(&&**word)))
        && words.iter().all(|word| EMPTY_WORDS.contains(&&**word) || FILLERS.contains(&&**word) || is_counter(word))
        && !names_its_subject()
}
