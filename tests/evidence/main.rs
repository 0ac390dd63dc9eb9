//! What `check` makes of the reports that real tools wrote.

#[path = "../support/mod.rs"]
pub mod support;

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use support::{Sandbox, texts};

const JAVA: &str = "src/main/java/com/example/tariff/Tariff.java";
const JAVA_TEST: &str = "src/test/java/com/example/tariff/TariffTest.java";
const JACOCO: &str = "target/site/jacoco/jacoco.xml";

/// A project, a report on it, and where its tool puts that.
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

/// In a folder of the sandbox.
fn project_in(folder: &str, name: &str) -> Sandbox {
    let root = fixture("projects").join(name);
    let files = texts(&root, ignore::Walk::new(&root)).into_iter();
    let sandbox = Sandbox::with_files(files.map(|(path, text)| (format!("{folder}{path}"), text)));
    sandbox.write(".gitignore", "target/\ncoverage/\nreports/\n*.out\n");
    sandbox
}

fn report(name: &str) -> String {
    fs::read_to_string(fixture("reports").join(name)).unwrap()
}

fn measured(project: &str, name: &str, place: &str) -> Sandbox {
    let sandbox = project_in("", project);
    sandbox.write(place, report(name));
    sandbox
}

/// Writes a file later than any report.
fn edit(sandbox: &Sandbox, path: &str, change: impl Fn(String) -> String) {
    sandbox.write(path, change(fs::read_to_string(sandbox.path(path)).unwrap_or_default()));
    let file = File::options().write(true).open(sandbox.path(path)).unwrap();
    file.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
}

/// The line and the message of each finding with a code.
fn found(sandbox: &Sandbox, code: &str) -> Vec<(u64, String)> {
    let all = sandbox.lacuna(&["check", "--format", "json"]).json();
    let own = all["findings"].as_array().unwrap().iter().filter(|finding| finding["code"] == code);
    own.map(|finding| (finding["line"].as_u64().unwrap(), finding["message"].as_str().unwrap().into())).collect()
}

fn untested(sandbox: &Sandbox) -> Vec<String> {
    let name = |message: &str| message.split('`').nth(1).unwrap().rsplit('.').next().unwrap().to_lowercase();
    found(sandbox, "untested-method").iter().map(|(_, message)| name(message)).collect()
}

fn assert_adds_findings(sandbox: &Sandbox, what: &str) {
    assert_eq!(untested(sandbox), ["rebate", "postage", "ticket"], "{what}");
    let branches = found(sandbox, "uncovered-branch");
    assert!(
        matches!(&branches[..], [(_, only)] if only.starts_with("`isMember` was never true")),
        "{what}: {branches:?}"
    );
}

fn assert_is_static(sandbox: &Sandbox, what: &str) {
    assert_eq!(untested(sandbox), ["postage", "ticket"], "{what}");
    assert_eq!([found(sandbox, "uncovered-branch"), found(sandbox, "survived-mutant")], [[], []], "{what}");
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
        let sandbox = project_in("services/shop/", project);
        sandbox.write(format!("services/shop/{place}"), format!("\u{feff}{}", report(name).replace('\n', "\r\n")));
        sandbox.write("web/package.json", "{}");
        sandbox.write("web/src/tariff.ts", "export const unit = 'g';\n");
        assert_adds_findings(&sandbox, name);
    }
}

#[test]
fn any_change_to_the_module_leaves_static_analysis_and_one_elsewhere_does_not() {
    let changes = [JAVA, JAVA_TEST, "src/main/java/com/example/tariff/Unit.java"];
    for path in changes {
        let sandbox = measured("maven", "jacoco.xml", JACOCO);
        sandbox.write("target/pit-reports/mutations.xml", report("pit.xml"));
        edit(&sandbox, "tools/pom.xml", |_| "<project/>".into());
        edit(&sandbox, "tools/src/main/java/Tool.java", |_| "class Tool {}".into());
        assert_adds_findings(&sandbox, path);
        edit(&sandbox, path, |text| format!("// Changed.\n{text}"));
        assert_is_static(&sandbox, path);
    }
}

#[test]
fn what_a_report_shows_as_run_is_not_untested_until_the_report_is_stale() {
    let sandbox = project_in("", "maven");
    sandbox.write(JAVA_TEST, "package com.example.tariff;\nclass TariffTest {}\n");
    assert_eq!(untested(&sandbox), ["discount", "total", "rebate", "postage", "ticket", "quotefor"]);
    sandbox.write(JACOCO, report("jacoco.xml"));
    assert_eq!(untested(&sandbox), ["rebate", "postage", "ticket"]);
    edit(&sandbox, JAVA, |text| "\n".repeat(9) + &text);
    assert_eq!(untested(&sandbox), ["discount", "total", "rebate", "postage", "ticket", "quotefor"]);
}

#[test]
fn a_run_of_one_test_class_adds_nothing() {
    let other_class = |call: &str| {
        format!(
            "package com.example.tariff;\nimport static org.junit.jupiter.api.Assertions.assertEquals;\n\
             class MemberTest {{ @org.junit.jupiter.api.Test void paysLess() {{ assertEquals(900, new Tariff().{call}); }} }}\n"
        )
    };
    // It always calls what did not run.
    let sandbox = project_in("", "maven");
    sandbox.write("src/test/java/com/example/tariff/MemberTest.java", other_class("rebate(1000)"));
    sandbox.write(JACOCO, report("jacoco.xml"));
    assert_is_static(&sandbox, "by its call");

    // Only the missing file of its results tells.
    sandbox.write("src/test/java/com/example/tariff/MemberTest.java", other_class("total(1000, true)"));
    sandbox.write("target/surefire-reports/TEST-com.example.tariff.TariffTest.xml", "<testsuite/>");
    sandbox.write(JACOCO, report("jacoco.xml"));
    assert_is_static(&sandbox, "by its results");
}

#[test]
fn go_does_not_count_the_tests_of_other_packages() {
    let sandbox = project_in("", "go");
    sandbox.write(
        "shop/shop_test.go",
        "package shop\n\nimport (\n\t\"testing\"\n\n\t\"example.com/tariff\"\n)\n\n\
         func TestMembersPayLess(t *testing.T) {\n\tif tariff.Total(1000, true) != 900 {\n\t\tt.Fail()\n\t}\n}\n",
    );
    sandbox.write("coverage.out", report("go.out"));
    assert_is_static(&sandbox, "another package");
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
    let sandbox = measured("maven", "jacoco.xml", JACOCO);
    sandbox.write("target/pit-reports/mutations.xml", report("pit.xml"));
    let diff = |kind| sandbox.lacuna(&["generate", ".", "--kind", kind, "--drafts", "--dry-run"]).stdout;
    assert!(diff("branch").contains("tariff.total(1, true)"), "{}", diff("branch"));
    assert!(diff("mutant").contains("tariff.discount(10)"), "{}", diff("mutant"));
    assert!(diff("mutant").contains("tariff.quoteFor("), "{}", diff("mutant"));
    assert!(diff("basic").contains("tariff.rebate("), "{}", diff("basic"));
}

#[test]
fn a_report_that_is_cut_short_is_named_and_changes_nothing() {
    for (project, name, place) in COVERAGE {
        let (sandbox, whole) = (project_in("", project), report(name));
        sandbox.write(place, &whole[..whole.len() / 2]);
        assert_is_static(&sandbox, name);
        assert_eq!(sandbox.lacuna(&["check", "--format", "json"]).json()["skipped"][0]["path"], place);
    }
}

/// JaCoCo counts nothing after its last probe before a throw.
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
    let sandbox = Sandbox::with_files(files);
    sandbox.write(JACOCO, report);
    assert_eq!(untested(&sandbox), ["idle"]);
    assert_eq!(found(&sandbox, "uncovered-branch"), []);
}
