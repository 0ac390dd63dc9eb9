//! `check --base`, in real git repositories.

use std::fs;

use crate::git::{branched, commit, git};
use crate::support::TempProject;
use crate::{EMPTY_TEST, NONE, UNTESTED, check, refusal};

const TAX_TEST: &str = "import { tax } from './tax'\nit('takes a fifth', () => { expect(tax(5)).toBe(1) })\n";

#[track_caller]
fn new_findings(project: &TempProject) -> Vec<String> {
    check(project, &["--base", "main"])
}

#[test]
fn only_what_the_branch_brought_is_reported_and_nothing_is_touched() {
    let project = branched(&[("tax.ts", UNTESTED), ("a.test.ts", EMPTY_TEST)]);
    let clean = project.lacuna(&["check", "--base", "main"]);
    assert_eq!(clean.stdout, "Checked 2 files: no findings. Left out 2 findings that the base has too.\n");
    assert_eq!(clean.status, Some(0));

    project.write("a.test.ts", format!("it('rounds down', () => {{}})\n{EMPTY_TEST}"));
    commit(&project);
    project.write("tax.ts", format!("export function tip(net: number) {{ return net / 9 }}\n\n{UNTESTED}"));
    project.write("untracked.ts", UNTESTED);
    let before = project.files();
    let expected = ["a.test.ts:1 no-assertion", "tax.ts:1 untested-method", "untracked.ts:1 untested-method"];
    assert_eq!(new_findings(&project), expected);
    assert_eq!(check(&project, &["--base", "main", "untracked.ts"]), ["untracked.ts:1 untested-method"]);
    assert_eq!(project.files(), before);
}

#[test]
fn production_code_can_be_left_out() {
    let project = branched(&[("a.test.ts", EMPTY_TEST), ("tax.ts", UNTESTED)]);
    assert_eq!(check(&project, &[]).len(), 2);
    assert_eq!(check(&project, &["--tests-only"]), ["a.test.ts:2 no-assertion"]);
    assert_eq!(check(&project, &["--tests-only", "--base", "main"]), NONE);
}

#[test]
fn deleting_a_test_shows_the_gap_in_a_file_that_did_not_change() {
    let project = branched(&[("tax.ts", UNTESTED), ("tax.test.ts", TAX_TEST)]);
    fs::remove_file(project.path("tax.test.ts")).unwrap();
    assert_eq!(new_findings(&project), ["tax.ts:1 untested-method"]);
}

#[test]
fn closing_one_gap_of_a_function_does_not_excuse_opening_another() {
    let days = "export function days(speed: 'slow' | 'fast') {\nswitch (speed) {\ncase 'slow': return 5\ncase 'fast': return 1\n} }";
    let test = "import { days } from './days'\nit('takes a while', () => { expect(days('slow')).toBe(5) })";
    let project = branched(&[("days.ts", days), ("days.test.ts", test)]);
    project.write("days.test.ts", test.replace("slow", "fast"));
    assert_eq!(new_findings(&project), ["days.ts:3 untested-enum-case"]);
}

#[test]
fn moving_renaming_and_reformatting_bring_nothing() {
    let class = "export class Cart { total(net: number) { return net * 2 } }\n";
    let both = format!("{UNTESTED}export function tip(net: number) {{ return net / 9 }}\n");
    let project = branched(&[("a.test.ts", EMPTY_TEST), ("cart.ts", class), ("fees.ts", &both)]);
    git(&project, "rm a.test.ts cart.ts");
    project.write("spec/é b.test.ts", format!("\n\n{}", EMPTY_TEST.replace('\'', "\"").replace('\n', ";\r\n")));
    project.write("basket.ts", class.replace("Cart", "Basket"));
    project.write("fees.ts", both.replace(UNTESTED, ""));
    project.write("tax.ts", UNTESTED.replace("net: number", "net: number, rate = 1"));
    assert_eq!(check(&project, &[]).len(), 4);
    assert_eq!(new_findings(&project), NONE);
    assert_eq!(check(&project, &["--base", "main", "tax.ts"]), NONE);
}

#[test]
fn of_two_equal_findings_the_new_one_is_reported() {
    let test = |first: &str| format!("it('adds up', () => {{\n{first}const a = 1\nexpect(1).toBe(1)\n}})\n");
    let project = branched(&[("a.test.ts", &test(""))]);
    project.write("a.test.ts", test("expect(1).toBe(1)\n"));
    assert_eq!(new_findings(&project), ["a.test.ts:2 tautology"]);
}

#[test]
fn the_base_is_where_the_branch_left_and_the_settings_are_todays() {
    let project = branched(&[("tax.ts", UNTESTED), ("lacuna.toml", "rules.untested-method = 'off'")]);
    git(&project, "checkout main");
    project.write("tax.test.ts", TAX_TEST);
    commit(&project);
    git(&project, "checkout work");
    project.write("lacuna.toml", "");
    assert_eq!(check(&project, &[]), ["tax.ts:1 untested-method"]);
    assert_eq!(new_findings(&project), NONE);
}

#[test]
fn a_base_that_cannot_be_found_is_an_error() {
    let project = branched(&[("tax.ts", UNTESTED)]);
    assert!(refusal(&project, &["check", "--base", "mian"]).contains("cannot find the revision `mian`"));
    git(&project, "checkout --orphan apart");
    project.write("other.ts", "");
    git(&project, "commit --no-verify --message apart");
    assert!(refusal(&project, &["check", "--base", "main"]).contains("`main` and HEAD have no merge base"));
    fs::remove_dir_all(project.path(".git")).unwrap();
    assert!(refusal(&project, &["check", "--base", "main"]).contains("--base needs a git repository"));
}

#[test]
fn a_namesake_of_an_old_finding_is_new() {
    let namesake = "export function tax(items: string[]) { return items.length * 3 }\n";
    let project = branched(&[("tax.ts", UNTESTED), ("cart.ts", "export class Cart { total() { return 2 * rate() } }")]);
    project.write("tax.test.ts", TAX_TEST);
    project.write("copy.ts", UNTESTED);
    assert_eq!(new_findings(&project), ["copy.ts:1 untested-method"], "the old one got its test");

    git(&project, "clean --force");
    git(&project, "rm tax.ts cart.ts");
    project.write("items.ts", namesake);
    project.write("score.ts", "export class Score { total(all: number[]) { return all.length + bonus } }");
    assert_eq!(new_findings(&project), ["items.ts:1 untested-method", "score.ts:1 untested-method"]);
}

#[test]
fn a_function_that_is_rewritten_while_its_file_is_renamed_is_old() {
    let file = format!("{UNTESTED}export function tip(net: number) {{ return net / 9 }}\n");
    let project = branched(&[("tax.ts", &file)]);
    git(&project, "mv tax.ts fees.ts");
    project.write("fees.ts", file.replace("net / 5", "Math.round(0.2 * net)"));
    assert_eq!(new_findings(&project), NONE);
}
