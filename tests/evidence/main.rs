//! How `check` interprets reports that real coverage and mutation tools wrote.

#[path = "../support/mod.rs"]
pub mod support;

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use support::{TempProject, texts};

const JAVA: &str = "src/main/java/com/example/tariff/Tariff.java";
const JAVA_TEST: &str = "src/test/java/com/example/tariff/TariffTest.java";
const JACOCO: &str = "target/site/jacoco/jacoco.xml";

/// Each row is a project, a report on it, and the path where the tool writes that report.
const COVERAGE: [(&str, &str, &str); 9] = [
    ("maven", "jacoco.xml", JACOCO),
    ("kotlin", "kover.xml", "target/site/kover/report.xml"),
    ("jest", "jest.info", "coverage/lcov.info"),
    ("jest", "jest.json", "coverage/coverage-final.json"),
    ("vitest", "vitest.info", "coverage/lcov.info"),
    ("vitest", "vitest.json", "coverage/raw/default/coverage-final.json"),
    ("jest", "jest.xml", "coverage/cobertura-coverage.xml"),
    ("go", "go.out", "coverage.out"),
    ("go", "go.xml", "coverage.xml"),
];

fn fixture(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/evidence").join(path)
}

/// Copies the fixture project `name` into a folder of a temporary project.
fn project_in(folder: &str, name: &str) -> TempProject {
    let root = fixture("projects").join(name);
    let files = texts(&root, ignore::Walk::new(&root)).into_iter();
    let workspace = TempProject::with_files(files.map(|(path, text)| (format!("{folder}{path}"), text)));
    workspace.write(".gitignore", "target/\ncoverage/\nreports/\n*.out\n");
    workspace
}

fn report(name: &str) -> String {
    fs::read_to_string(fixture("reports").join(name)).unwrap()
}

fn measured(project: &str, name: &str, place: &str) -> TempProject {
    let workspace = project_in("", project);
    workspace.write(place, report(name));
    workspace
}

/// Edits a file, and dates it later than any report.
fn edit(workspace: &TempProject, path: &str, change: impl Fn(String) -> String) {
    workspace.write(path, change(fs::read_to_string(workspace.path(path)).unwrap_or_default()));
    let file = File::options().write(true).open(workspace.path(path)).unwrap();
    file.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
}

/// The line and the message of each finding with a code.
fn found(workspace: &TempProject, code: &str) -> Vec<(u64, String)> {
    let all = workspace.lacuna(&["check", "--format", "json"]).json();
    let own = all["findings"].as_array().unwrap().iter().filter(|finding| finding["code"] == code);
    own.map(|finding| (finding["line"].as_u64().unwrap(), finding["message"].as_str().unwrap().into())).collect()
}

fn untested(workspace: &TempProject) -> Vec<String> {
    let name = |message: &str| message.split('`').nth(1).unwrap().rsplit('.').next().unwrap().to_lowercase();
    found(workspace, "untested-method").iter().map(|(_, message)| name(message)).collect()
}

fn assert_adds_findings(workspace: &TempProject, what: &str) {
    assert_eq!(untested(workspace), ["rebate", "postage", "ticket"], "{what}");
    let branches = found(workspace, "uncovered-branch");
    assert!(
        matches!(&branches[..], [(_, only)] if only.starts_with("`isMember` was never true")),
        "{what}: {branches:?}"
    );
}

fn assert_is_static(workspace: &TempProject, what: &str) {
    assert_eq!(untested(workspace), ["postage", "ticket"], "{what}");
    assert_eq!([found(workspace, "uncovered-branch"), found(workspace, "survived-mutant")], [[], []], "{what}");
}

#[test]
fn each_tool_shows_the_branch_and_the_function_that_never_ran() {
    for (project, name, place) in COVERAGE {
        assert_is_static(&project_in("", project), project);
        assert_adds_findings(&measured(project, name, place), name);
    }
}

#[test]
fn a_report_is_found_in_a_monorepo_and_is_not_taken_for_a_namesake() {
    for (project, name, place) in COVERAGE {
        let workspace = project_in("services/shop/", project);
        workspace.write(format!("services/shop/{place}"), format!("\u{feff}{}", report(name).replace('\n', "\r\n")));
        workspace.write("web/package.json", "{}");
        workspace.write("web/src/tariff.ts", "export const unit = 'g';\n");
        assert_adds_findings(&workspace, name);
    }
}

#[test]
fn any_change_to_the_module_leaves_static_analysis_and_one_elsewhere_does_not() {
    let changes = [JAVA, JAVA_TEST, "src/main/java/com/example/tariff/Unit.java"];
    for path in changes {
        let workspace = measured("maven", "jacoco.xml", JACOCO);
        workspace.write("target/pit-reports/mutations.xml", report("pit.xml"));
        edit(&workspace, "tools/pom.xml", |_| "<project/>".into());
        edit(&workspace, "tools/src/main/java/Tool.java", |_| "class Tool {}".into());
        assert_adds_findings(&workspace, path);
        edit(&workspace, path, |text| format!("// Changed.\n{text}"));
        assert_is_static(&workspace, path);
    }
}

#[test]
fn what_a_report_shows_as_run_is_not_untested_until_the_report_is_stale() {
    let workspace = project_in("", "maven");
    workspace.write(JAVA_TEST, "package com.example.tariff;\nclass TariffTest {}\n");
    assert_eq!(untested(&workspace), ["discount", "total", "rebate", "postage", "ticket", "quotefor"]);
    workspace.write(JACOCO, report("jacoco.xml"));
    assert_eq!(untested(&workspace), ["rebate", "postage", "ticket"]);
    edit(&workspace, JAVA, |text| "\n".repeat(9) + &text);
    assert_eq!(untested(&workspace), ["discount", "total", "rebate", "postage", "ticket", "quotefor"]);
}

#[test]
fn a_run_of_one_test_class_adds_nothing() {
    let other_class = |call: &str| {
        format!(
            "package com.example.tariff;\nimport static org.junit.jupiter.api.Assertions.assertEquals;\n\
             class MemberTest {{ @org.junit.jupiter.api.Test void paysLess() {{ assertEquals(900, new Tariff().{call}); }} }}\n"
        )
    };
    // The second test class always calls a function that did not run, so the run was partial.
    let workspace = project_in("", "maven");
    workspace.write("src/test/java/com/example/tariff/MemberTest.java", other_class("rebate(1000)"));
    workspace.write(JACOCO, report("jacoco.xml"));
    assert_is_static(&workspace, "by its call");

    // Here only the missing result file shows that the second test class did not run.
    workspace.write("src/test/java/com/example/tariff/MemberTest.java", other_class("total(1000, true)"));
    workspace.write("target/surefire-reports/TEST-com.example.tariff.TariffTest.xml", "<testsuite/>");
    workspace.write(JACOCO, report("jacoco.xml"));
    assert_is_static(&workspace, "by its results");
}

#[test]
fn go_does_not_count_the_tests_of_other_packages() {
    let workspace = project_in("", "go");
    workspace.write(
        "shop/shop_test.go",
        "package shop\n\nimport (\n\t\"testing\"\n\n\t\"example.com/tariff\"\n)\n\n\
         func TestMembersPayLess(t *testing.T) {\n\tif tariff.Total(1000, true) != 900 {\n\t\tt.Fail()\n\t}\n}\n",
    );
    workspace.write("coverage.out", report("go.out"));
    assert_is_static(&workspace, "another package");
}

#[test]
fn a_mutant_that_survived_is_shown_with_the_test_that_it_needs() {
    let pit = found(&measured("maven", "pit.xml", "target/pit-reports/mutations.xml"), "survived-mutant");
    let needs = "and no test failed. Add a test with `quantity` at exactly `10`.";
    assert_eq!(pit[0], (7, format!("`quantity >= 10` was changed (changed conditional boundary), {needs}")));
    assert!(pit.len() == 2 && pit[1].1.starts_with("`grams * 2` was changed"), "{pit:?}");

    let stryker = found(&measured("vitest", "stryker.json", "reports/mutation/mutation.json"), "survived-mutant");
    assert_eq!(stryker.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [7, 14, 39, 39, 39]);
    assert_eq!(stryker[0].1, format!("`quantity >= 10` was changed to `quantity > 10`, {needs}"));
    assert!(stryker[1].1.ends_with("checks the result when `isMember` is true."), "{stryker:?}");
}

#[test]
fn the_gaps_of_a_report_get_their_tests() {
    let workspace = measured("maven", "jacoco.xml", JACOCO);
    workspace.write("target/pit-reports/mutations.xml", report("pit.xml"));
    let diff = |kind| workspace.lacuna(&["generate", ".", "--kind", kind, "--drafts", "--dry-run"]).stdout;
    assert!(diff("branch").contains("tariff.total(1, true)"), "{}", diff("branch"));
    assert!(diff("mutant").contains("tariff.discount(10)"), "{}", diff("mutant"));
    assert!(diff("mutant").contains("tariff.quoteFor("), "{}", diff("mutant"));
    assert!(diff("basic").contains("tariff.rebate("), "{}", diff("basic"));
}

#[test]
fn a_report_that_is_cut_short_is_named_and_changes_nothing() {
    for (project, name, place) in COVERAGE {
        let (workspace, whole) = (project_in("", project), report(name));
        workspace.write(place, &whole[..whole.len() / 2]);
        assert_is_static(&workspace, name);
        assert_eq!(workspace.lacuna(&["check", "--format", "json"]).json()["skipped"][0]["path"], place);
    }
}

/// JaCoCo does not count the code between its last probe and a throw.
#[test]
fn code_that_ran_and_threw_is_not_called_uncovered() {
    let source = r#"package p;
public class A {
  public static int check(String s) {
    if (s.startsWith("x")) reject(s);
    return s.length();
  }
  static void reject(String s) { throw new IllegalArgumentException(s); }
  public static int safe(String s) {
    try { return parse(s); } catch (NumberFormatException e) { return -1; }
  }
  static int parse(String s) { return Integer.parseInt(s); }
  static int idle(String s) { return Integer.parseInt(s); }
  public static int either(String s) { return s == null ? idle(s) : 0; }
}"#;
    let test = r#"package p;
import org.junit.jupiter.api.Test;
import static org.junit.jupiter.api.Assertions.*;
class ATest {
  @Test void accepts() { assertEquals(1, A.check("a") + A.either("a")); }
  @Test void rejects() { assertThrows(IllegalArgumentException.class, () -> A.check("x")); }
  @Test void fallsBack() { assertEquals(-1, A.safe("x")); }
}"#;
    let ran = [("check", 4, 1), ("reject", 7, 1), ("safe", 9, 1), ("parse", 11, 0), ("idle", 12, 0), ("either", 13, 1)];
    let methods = ran.map(|(name, line, covered)| {
        let counter = format!(r#"<counter type="METHOD" missed="{}" covered="{covered}"/>"#, 1 - covered);
        format!(r#"<method name="{name}" line="{line}">{counter}</method>"#)
    });
    let lines = r#"<line nr="4" mi="2" ci="4" mb="1" cb="1"/><line nr="5" mi="0" ci="3"/><line nr="7" mi="0" ci="5"/>
        <line nr="9" mi="3" ci="3"/><line nr="11" mi="3" ci="0"/><line nr="12" mi="3" ci="0"/><line nr="13" mi="0" ci="3"/>"#;
    let report = format!(
        r#"<report name="a"><package name="p"><class name="p/A" sourcefilename="A.java">{}</class>
        <sourcefile name="A.java">{lines}</sourcefile></package></report>"#,
        methods.concat()
    );
    let files = [("pom.xml", "<project/>"), ("src/main/java/p/A.java", source), ("src/test/java/p/ATest.java", test)];
    let workspace = TempProject::with_files(files);
    workspace.write(JACOCO, report);
    assert_eq!(untested(&workspace), ["idle"]);
    assert_eq!(found(&workspace, "uncovered-branch"), []);
}
