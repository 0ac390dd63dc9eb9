//! The machine-readable output formats of `check`.

use serde_json::json;

use crate::support::{Outcome, TempProject, lacuna_in};
use crate::{EMPTY_TEST, UNTESTED};

#[test]
fn sarif_has_rules_results_and_skipped_files() {
    let untested = format!("/* 😀 */ {UNTESTED}");
    let project =
        TempProject::with_files([("my app/[id].ts", &*untested), ("z.test.ts", EMPTY_TEST), ("zero.ts", "\0")]);
    let outcome = project.lacuna(&["check", "--format", "sarif"]);
    let log = outcome.json();
    assert_eq!((outcome.status, &log["version"]), (Some(1), &json!("2.1.0")));
    let run = &log["runs"][0];
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    let place = json!({
        "artifactLocation": { "uri": "my%20app/%5Bid%5D.ts", "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": 1, "startColumn": 25, "endLine": 1, "endColumn": 28 },
    });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], place);
    for (index, (code, level)) in [("untested-method", "note"), ("no-assertion", "warning")].into_iter().enumerate() {
        let result = &run["results"][index];
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!([&result["ruleId"], &rule["id"], &result["level"]], [code, code, level]);
        assert!(rule["help"]["markdown"].as_str().unwrap().contains("### Good"));
    }
    let skipped = &run["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(skipped["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "zero.ts");
}

#[test]
fn sarif_of_a_clean_project_has_an_empty_list() {
    let log = TempProject::with_files([("a.ts", "")]).lacuna(&["check", "--format", "sarif"]).json();
    assert_eq!(log["runs"][0]["results"], json!([]));
}

fn github(project: &TempProject, folder: &str) -> String {
    let mut command = lacuna_in(&project.path(folder), &["check", "--format", "github"]);
    Outcome::of(command.env("GITHUB_WORKSPACE", project.path(""))).stdout
}

#[test]
fn github_annotations_are_escaped_and_start_at_the_checkout() {
    let odd_name = "export class Tax { '5%\\n::stop'(net: number) { return net / 20 } }\n";
    let project = TempProject::with_files([("web/a,100%.ts", odd_name), ("web/b.test.ts", EMPTY_TEST)]);
    let report = github(&project, "web");
    let lines: Vec<_> = report.lines().collect();
    let expected = "::notice file=web/a%2C100%25.ts,line=1,endLine=1,col=20,endColumn=32,title=lacuna (untested-method)\
                    ::No test reaches `Tax.5%25%0A::stop`. Write a test that calls it.";
    assert_eq!(lines[0], expected);
    assert!(lines[1].starts_with("::warning file=web/b.test.ts,line=2,"), "{report}");
    assert_eq!(lines[2..], ["Checked 2 files: 2 findings (1 warning, 1 info)."]);
}

#[test]
fn a_cached_answer_follows_the_checkout() {
    let project = TempProject::with_files([("web/tax.ts", UNTESTED)]);
    let mut outside_ci = lacuna_in(&project.path("web"), &["check", "--format", "github"]);
    assert!(Outcome::of(outside_ci.env_remove("GITHUB_WORKSPACE")).stdout.contains("file=tax.ts"));
    assert!(github(&project, "web").contains("file=web/tax.ts"));
}

#[test]
fn a_name_cannot_put_a_link_into_sarif() {
    let source = r"export class Tax { '[a](b) \\[c](d)'(net: number) { return net / 20 } }";
    let log = TempProject::with_files([("tax.ts", source)]).lacuna(&["check", "--format", "sarif"]).json();
    let text = log["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"`Tax.\[a\](b) \\\[c\](d)`"), "{text}");
}
