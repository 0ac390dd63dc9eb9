//! When a coverage report counts: not once it is stale, and not for what a run of only some tests left out.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use crate::git::{branched, commit, git};
use crate::support::TempProject;
use crate::{NONE, UNTESTED, check};

const TAX_TEST: &str = "import { tax } from '../tax'\nit('takes a fifth', () => { expect(tax(5)).toBe(1) })\n";
const TAX_RAN: &str = "SF:tax.ts\nFN:1,tax\nFNDA:1,tax\nDA:1,1\nend_of_record\n";
const TAX_GAP: [&str; 1] = ["tax.ts:1 untested-method"];

/// Sleeps long enough for the next write to get a later timestamp, since file systems keep coarse times.
fn let_the_clock_tick() {
    sleep(Duration::from_millis(30));
}

fn measured_tax() -> TempProject {
    let project = branched(&[("tax.ts", UNTESTED), ("test/tax.test.ts", TAX_TEST), (".gitignore", "coverage")]);
    project.write("coverage/lcov.info", TAX_RAN);
    assert_eq!(check(&project, &[]), NONE);
    let_the_clock_tick();
    project
}

#[test]
fn a_report_does_not_hide_a_deleted_test() {
    let project = measured_tax();
    fs::remove_dir_all(project.path("test")).unwrap();
    // Adding a file hides the deletion from the folder's timestamp.
    project.write("notes.txt", "");
    assert_eq!(check(&project, &[]), TAX_GAP);
    assert_eq!(check(&project, &["--base", "main"]), TAX_GAP);
    assert_eq!(project.lacuna(&["audit", "--format", "json"]).json()["measure"], "reach");
    git(&project, "add --all");
    assert_eq!(check(&project, &[]), TAX_GAP);
    commit(&project);
    assert_eq!(check(&project, &[]), TAX_GAP);

    project.write("coverage/lcov.info", TAX_RAN);
    assert_eq!(check(&project, &[]), NONE, "a report from after the deletion counts");
}

#[test]
fn a_deleted_test_is_noticed_without_git() {
    let project = measured_tax();
    fs::remove_dir_all(project.path(".git")).unwrap();
    fs::remove_file(project.path("test/tax.test.ts")).unwrap();
    assert_eq!(check(&project, &[]), TAX_GAP);
}

#[test]
fn temporary_files_do_not_make_a_report_stale() {
    let project = measured_tax();
    project.write("test/editor.swp", "");
    fs::remove_file(project.path("test/editor.swp")).unwrap();
    assert_eq!(project.lacuna(&["audit", "--format", "json"]).json()["measure"], "coverage");
}

#[test]
fn odd_lcov_is_read() {
    let unmapped = TAX_RAN.replace("end_of", "BRDA:undefined,0,0,1\nend_of");
    for report in [TAX_RAN.replace('\n', "\r"), unmapped] {
        let project = TempProject::with_files([("tax.ts", UNTESTED), ("lcov.info", &report)]);
        assert_eq!(check(&project, &[]), NONE, "{report:?}");
    }
}

const FEE: &str = "export function fee(kind: string) {
  if (kind === 'member') {
    return rebate()
  }
  return 490
}
function rebate() {
  return Math.max(1, 2)
}
export function first() {
  return Math.max(3, 4)
}
export function second() {
  return Math.max(5, 6)
}
";
const FEE_GAPS: [&str; 2] = ["fee.ts:2 uncovered-branch", "fee.ts:7 untested-method"];

/// The gaps in `fee` and `rebate` when tests have these bodies, and the report shows that only guests paid.
fn gaps_of_fee(bodies: &[&str]) -> Vec<String> {
    let test = |(number, body)| format!("it('charges {number}', () => {{ {body} }})\n");
    let tests: String = bodies.iter().enumerate().map(test).collect();
    let tests = format!("import {{ fee, first, second }} from './fee'\nimport {{ load }} from 'fixtures'\n{tests}");
    let report = "SF:fee.ts\nDA:2,1\nDA:3,0\nDA:5,1\nDA:8,0\nDA:11,1\nDA:14,1\nend_of_record\n";
    let project = TempProject::with_files([("fee.ts", FEE), ("fee.test.ts", &tests), ("lcov.info", report)]);
    let mut found = check(&project, &["fee.ts"]);
    found.retain(|finding| finding.ends_with("uncovered-branch") || finding.ends_with("untested-method"));
    found
}

#[test]
fn nothing_is_raised_that_a_test_outside_the_run_may_cover() {
    assert_eq!(gaps_of_fee(&["fee('guest')", "fee('member')"]), NONE);
    assert_eq!(gaps_of_fee(&["for (const kind of ['guest', 'member']) fee(kind)"]), NONE);
    assert_eq!(gaps_of_fee(&["fee('guest')", "fee(load())"]), NONE);
    assert_eq!(gaps_of_fee(&["fee('guest'); first()", "fee(load())"]), NONE);
}

#[test]
fn a_gap_is_raised_if_no_test_could_close_it_or_all_are_known_to_have_run() {
    assert_eq!(gaps_of_fee(&["fee('guest')", "fee('child')"]), FEE_GAPS);
    assert_eq!(gaps_of_fee(&["fee(load())"]), FEE_GAPS);
    assert_eq!(gaps_of_fee(&["fee(load())", "fee(load(2))", "first()", "second()"]), FEE_GAPS);
}

#[test]
fn the_results_of_a_build_tell_whether_all_tests_of_a_class_ran() {
    let source = "package p;\npublic class Fee {\n  public static int of(boolean member) {\n    if (member) {\n      \
                  return 0;\n    }\n    return 490;\n  }\n}\n";
    let test =
        |name| format!("@org.junit.jupiter.api.Test void {name}() {{ Fee.of(Boolean.getBoolean(\"{name}\")); }}");
    let tests = format!("package p;\nclass FeeTest {{ {} {} }}\n", test("guest"), test("child"));
    let report = r#"<report><package name="p"><sourcefile name="Fee.java">
        <line nr="4" ci="2" mb="1" cb="1"/><line nr="5" ci="0"/><line nr="7" ci="2"/></sourcefile></package></report>"#;
    for (count, expected) in [(1, &[][..]), (2, &["src/main/java/p/Fee.java:4 uncovered-branch"])] {
        let project = TempProject::with_files([
            ("pom.xml", "<project/>"),
            ("src/main/java/p/Fee.java", source),
            ("src/test/java/p/FeeTest.java", &tests),
            (
                "target/surefire-reports/TEST-p.FeeTest.xml",
                &format!(r#"<testsuite name="p.FeeTest" tests="{count}"/>"#),
            ),
            ("target/site/jacoco/jacoco.xml", report),
        ]);
        assert_eq!(check(&project, &["src/main"]), expected, "{count} ran");
    }
}

#[test]
fn cobertura_names_start_at_any_of_its_sources() {
    let report = r#"<coverage><sources><source>/ci/job/lib</source><source>/ci/job/app</source></sources>
        <packages><package name="."><classes><class name="tax" filename="tax.ts"><methods/>
        <lines><line number="2" hits="3"/></lines></class></classes></package></packages></coverage>"#;
    let source = "export function tax(net: number) {\n  return net / 5\n}\n";
    let project = TempProject::with_files([("app/tax.ts", source), ("old/tax.ts", source), ("coverage.xml", report)]);
    assert_eq!(check(&project, &[]), ["old/tax.ts:1 untested-method"]);
}

#[test]
fn a_report_of_coverage_py_is_named_after_that_tool() {
    let report = r#"<coverage><!-- Generated by coverage.py: https://coverage.readthedocs.io -->
        <packages><package name="."><classes><class name="tax.py" filename="tax.py"><methods/>
        <lines><line number="1" hits="1"/><line number="2" hits="1"/>
        <line number="5" hits="1"/><line number="6" hits="0"/></lines></class></classes></package></packages></coverage>"#;
    let test = "from tax import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n";
    let project = TempProject::with_files([
        ("tax.py", "def tax(net):\n    return net / 5\n\n\ndef rebate(net):\n    return net / 10\n"),
        ("test_tax.py", test),
        ("coverage.xml", report),
    ]);
    let output = project.lacuna(&["check"]).stdout;
    assert!(output.contains("by coverage.py's report"), "{output}");
}
