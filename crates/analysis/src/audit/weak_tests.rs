//! Lists the tests that protect less than they seem to.

use lacuna_ir::text::{LineIndex, Unit};
use lacuna_ir::{FileId, Finding};
use lacuna_language::testing::Mode;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::Program;
use lacuna_semantic::test_model::TestCase;
use serde::Serialize;

use super::AuditRequest;
use crate::rules;

/// What is wrong with a test. The variants are ordered from worst to mildest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Flaw {
    /// The test passes whatever the code does.
    Ineffective,
    Skipped,
    Slop,
}

#[derive(Serialize)]
pub struct WeakTest {
    pub name: String,
    pub path: String,
    pub line: u32,
    pub flaw: Flaw,
    pub code: &'static str,
    message: String,
}

/// The audit of one test file.
pub struct TestFileAudit {
    /// The worst flaw of each test, or `None` for a sound test.
    pub flaws: Vec<Option<Flaw>>,
    pub findings: Vec<WeakTest>,
}

pub fn of(program: &Program, index: &Index, file: FileId, request: &AuditRequest) -> TestFileAudit {
    let source = program.source(file);
    let suite = index.suite(file);
    let mut findings = rules::check(program, index, file);
    findings.retain(|finding| finding.code != Finding::SKIPPED);
    findings.sort_by_key(|finding| (finding.span.start, finding.code));
    let flaw = |test: &TestCase| {
        let spans = &source.facts.spans;
        let extent = test.call.map_or(spans[test.body].whole, |call| spans[call]);
        // `happy-path-only` is about the whole file, and is merely shown at its first test.
        let is_own = |finding: &&Finding| extent.contains(finding.span) && finding.code != "happy-path-only";
        let own = findings.iter().filter(is_own).map(|finding| Flaw::of(finding.code));
        // The skip marker may be on an enclosing suite, outside the test's own span.
        own.chain(matches!(test.mode, Mode::Skipped | Mode::Todo).then_some(Flaw::Skipped)).min()
    };
    let flaws = suite.tests.iter().filter(|test| !test.is_group).map(flaw).collect();
    let path = (request.show)(&source.path);
    let lines = LineIndex::new(&source.text);
    let weak = |Finding { code, span, symbol, message, .. }| {
        let line = lines.position(span.start, Unit::Utf8).line + 1;
        WeakTest { name: symbol, path: path.clone(), line, flaw: Flaw::of(code), code, message }
    };
    TestFileAudit { flaws, findings: findings.into_iter().map(weak).collect() }
}

impl Flaw {
    fn of(code: &str) -> Flaw {
        match code {
            "conditional-assertion"
            | "incomplete-assertion"
            | "mock-abuse"
            | "never-run"
            | "no-assertion"
            | "no-production-code"
            | "swallowed-failure"
            | "tautology" => Flaw::Ineffective,
            "skipped-test" | "unfinished-test" => Flaw::Skipped,
            _ => Flaw::Slop,
        }
    }
}
