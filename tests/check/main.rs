//! End-to-end tests of the options and settings of `lacuna check`, and of `lacuna explain`.

mod base;
mod cache;
mod fix;
mod formats;
#[path = "../support/git.rs"]
mod git;
mod odd_files;
mod pages;
mod reach;
mod reports;
mod settings;
#[path = "../support/mod.rs"]
pub mod support;
mod tracked;
mod writing;

use support::TempProject;

/// Each finding as `path:line code`.
#[track_caller]
fn check(project: &TempProject, arguments: &[&str]) -> Vec<String> {
    let outcome = project.lacuna(&[&["check", "--format", "json"], arguments].concat());
    outcome.findings().into_iter().map(|(path, line, code)| format!("{path}:{line} {code}")).collect()
}

/// Runs a command that must fail with exit code 2, and returns its error output.
#[track_caller]
fn refusal(project: &TempProject, arguments: &[&str]) -> String {
    let outcome = project.lacuna(arguments);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(2), ""), "{outcome:#?}");
    outcome.stderr
}

const NONE: [&str; 0] = [];

/// A source file with `untested-method` on line 1.
const UNTESTED: &str = "export function tax(net: number) { return net / 5 }\n";
/// A test file with `no-assertion` on line 2.
const EMPTY_TEST: &str = "import { it } from 'vitest'\nit('adds the tax', () => {})\n";
