//! Runs every engine query on a project, and panics if a result breaks an invariant.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lacuna_engine::{Change, Engine, Snapshot};
use lacuna_ir::text::{Span, insert_all};
use lacuna_ir::{Finding, GenerationRequest, Role, Target, TestKind};
use lacuna_language::syntax::Parser;
use regex::Regex;

pub const ROOT: &str = "/project";

pub type Files = Vec<(PathBuf, String)>;

/// The source files and manifests of a case.
pub fn unpack(archive: &str) -> Files {
    lacuna::register_languages();
    static HEADER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^-- (.+) --\r?\n").unwrap());
    let paths = HEADER.captures_iter(archive).map(|name| Path::new(ROOT).join(&name[1]));
    let files = paths.zip(HEADER.split(archive).skip(1).map(str::to_owned));
    files
        .filter(|(path, _)| lacuna_language::language_of(path).is_some() || lacuna_language::is_manifest(path))
        .collect()
}

pub fn change((path, text): &(PathBuf, String)) -> Change {
    lacuna::register_languages();
    match lacuna_language::parse(&mut Parser::default(), path, text.as_str().into()) {
        Some(file) => Change::Source(file.into()),
        None => Change::Manifest { path: path.clone(), text: text.as_str().into() },
    }
}

pub fn open(files: &Files) -> Snapshot {
    Engine::default().apply(files.iter().map(change).chain([Change::Roots(vec![ROOT.into()])]).collect())
}

/// Checks that no query fails and that every returned span lies within its file. Returns all findings.
pub fn check_queries(snapshot: &Snapshot) -> Vec<Finding> {
    let mut all = Vec::new();
    for file in snapshot.files() {
        let (path, is_in_text) = (&file.path, |span: Span| file.text.get(span.range()).is_some());
        assert!(file.skipped.as_ref().is_none_or(|reason| !reason.contains("failed")), "lowering failed on {path:?}");
        for finding in snapshot.findings(path).expect("findings") {
            assert!(finding.code != Finding::SKIPPED && is_in_text(finding.span), "{finding:?} in {path:?}");
            let fixes = snapshot.fixes(path, &finding).expect("fixes");
            assert!(fixes.iter().flat_map(|fix| &fix.edits).all(|edit| is_in_text(edit.span)), "{fixes:?}");
            snapshot.offers(path, finding.span).expect("offers");
            all.push(finding);
        }
    }
    all
}

/// Checks that generating every kind of test adds no syntax error and edits the current text. Returns the number of
/// files written.
pub fn generate(snapshot: &Snapshot) -> usize {
    let sources = snapshot.files().filter(|file| snapshot.role(&file.path) == Some(Role::Production));
    let targets = sources.map(|file| Target { path: file.path.clone(), symbol: None }).collect();
    let request = GenerationRequest { targets, kinds: TestKind::ALL.into(), drafts: true };
    let edits = snapshot.generate(&request).expect("tests").edits;
    for edit in &edits {
        assert_eq!(edit.before, snapshot.file(&edit.path).map(|file| file.text.clone()), "{:?}", edit.path);
        let before = edit.before.as_deref().unwrap_or_default();
        let after = insert_all(before, &edit.insertions);
        let mut rest = after.chars();
        assert!(before.chars().all(|kept| rest.any(|letter| letter == kept)), "text was lost:\n{after}");
        let file =
            lacuna_language::parse(&mut Parser::default(), &edit.path, after.as_str().into()).expect("a source file");
        assert!(!file.facts.code.has_syntax_error, "a syntax error was added:\n{after}");
    }
    edits.len()
}
