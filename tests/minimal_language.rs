//! Checks a language that has only the required parts. The registry is set once for each process, so these tests have a
//! binary of their own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lacuna_engine::{Change, Engine, Snapshot};
use lacuna_ir::text::{Span, replace_within};
use lacuna_ir::{Finding, GenerationRequest, Target, TestKind};
use lacuna_language::Language;
use lacuna_language::syntax::{CommentSyntax, Parser};

/// Go's front end and semantics, with a comment marker that no other language has and that Go's grammar accepts.
static MINIMAL: Language = Language {
    name: "Minimal",
    comments: &CommentSyntax { line: "//#", block: None, after_licence: &[] },
    writer: None,
    toolchain: None,
    ..lacuna_go::GO
};
static LANGUAGES: [&Language; 1] = [&MINIMAL];

const SOURCE_PATH: &str = "/shop/price.go";
const SOURCE: &str = "package shop

func Discount(quantity int) int {
	if quantity > 10 {
		return 5
	}
	return 0
}
";
const TEST: &str = r#"package shop

import "testing"

func TestDiscount(t *testing.T) {
	if Discount(1) != 0 {
		t.Fatal("a small order has a discount")
	}
}
"#;

fn workspace(source: &str) -> Snapshot {
    lacuna_language::register(&LANGUAGES);
    let file = |path: &str, text: &str| {
        let file = lacuna_language::parse(&mut Parser::default(), Path::new(path), text.into());
        Change::Source(Arc::new(file.expect("a source file")))
    };
    Engine::default().apply(vec![
        Change::Roots(vec!["/shop".into()]),
        Change::Manifest { path: "/shop/go.mod".into(), text: "module example.com/shop\n".into() },
        file(SOURCE_PATH, source),
        file("/shop/price_test.go", TEST),
    ])
}

fn findings(snapshot: &Snapshot) -> Vec<Finding> {
    snapshot.findings(Path::new(SOURCE_PATH)).expect("findings")
}

#[test]
fn a_finding_is_silenced_with_the_comment_marker_of_its_language() {
    let snapshot = workspace(SOURCE);
    let finding = findings(&snapshot).into_iter().next().expect("the limit is not tested");
    let mut fixes = snapshot.fixes(Path::new(SOURCE_PATH), &finding).expect("fixes");
    assert_eq!(fixes.len(), 1);

    let silenced = replace_within(SOURCE, Span::new(0, SOURCE.len()), fixes.remove(0).edits);
    assert!(silenced.contains(&format!("//# lacuna: ignore {}\n", finding.code)), "{silenced}");
    assert!(findings(&workspace(&silenced)).iter().all(|other| other.code != finding.code));
}

#[test]
fn generating_without_a_writer_gives_the_reason() {
    let targets = vec![Target { path: SOURCE_PATH.into(), symbol: None }];
    let request = GenerationRequest { targets, kinds: TestKind::ALL.into(), drafts: true };
    let generated = workspace(SOURCE).generate(&request).expect("a result");
    let reasons: Vec<_> = generated.left_out.iter().map(|left_out| left_out.reason.message.as_str()).collect();
    assert!(generated.edits.is_empty());
    assert!(reasons.contains(&"Lacuna cannot write Minimal tests"), "{reasons:?}");
}

#[test]
fn running_without_a_toolchain_gives_the_reason() {
    let builds = lacuna_run::runner::builds(&workspace(SOURCE), [PathBuf::from(SOURCE_PATH)]);
    let [Err(unrunnable)] = &builds[..] else { panic!("expected one build that cannot be run") };
    assert_eq!(unrunnable.reason, "Lacuna cannot build or run Minimal tests");
}
