//! What shapes the report of `lacuna check`, and `lacuna explain`, run as a user runs them.

mod base;
mod cache;
mod formats;
#[path = "../support/git.rs"]
mod git;
mod odd_files;
mod pages;
mod reports;
mod settings;
#[path = "../support/mod.rs"]
pub mod support;
mod tracked;
mod writing;

use support::Sandbox;

/// Each finding as `path:line code`.
#[track_caller]
fn check(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let outcome = sandbox.lacuna(&[&["check", "--format", "json"], arguments].concat());
    outcome.findings().into_iter().map(|(path, line, code)| format!("{path}:{line} {code}")).collect()
}

/// What a command that must not be able to do its job says.
#[track_caller]
fn refusal(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let outcome = sandbox.lacuna(arguments);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(2), ""), "{outcome:#?}");
    outcome.stderr
}

const NONE: [&str; 0] = [];

/// It has `untested-method` on line 1.
const UNTESTED: &str = "export function tax(net: number) { return net / 5 }\n";
/// It has `no-assertion` on line 2.
const EMPTY_TEST: &str = "import { it } from 'vitest'\nit('adds the tax', () => {})\n";
