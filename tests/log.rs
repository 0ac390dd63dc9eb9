//! `--verbose` and `LACUNA_LOG`.

pub mod support;

use support::{Outcome, TempProject, lacuna_in};

fn check(arguments: &[&str], filter: &str) -> Outcome {
    let project = TempProject::with_files([("till.ts", "export function double(n: number) { return n * 2; }")]);
    Outcome::of(lacuna_in(&project.path(""), &["check", "--no-cache"]).args(arguments).env("LACUNA_LOG", filter))
}

#[test]
fn verbose_adds_a_log_to_standard_error_and_leaves_the_output_alone() {
    let quiet = check(&[], "");
    let verbose = check(&["--verbose"], "");
    assert!(!quiet.stderr.contains("DEBUG"), "{quiet:?}");
    assert!(verbose.stderr.contains("analysing files=1"), "{verbose:?}");
    assert!(!verbose.stderr.contains("TRACE"), "{verbose:?}");
    assert_eq!(verbose.stdout, quiet.stdout);
}

#[test]
fn the_variable_sets_levels_by_crate() {
    assert!(check(&[], "lacuna::commands=trace").stderr.contains("role=Some(Production)"));
    assert!(!check(&[], "warn,lacuna_run=trace").stderr.contains("analysing"));
}

#[test]
fn a_wrong_level_is_an_error_that_names_the_variable() {
    let outcome = check(&[], "lacuna=loud");
    assert_eq!(outcome.status, Some(2));
    assert!(outcome.stderr.contains("LACUNA_LOG takes a level"), "{outcome:?}");
}
