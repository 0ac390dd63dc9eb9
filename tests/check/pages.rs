//! `lacuna explain`, and the examples on the rules' pages.

use regex::Regex;
use serde_json::Value;

use crate::refusal;
use crate::support::TempProject;

fn empty() -> TempProject {
    TempProject::with_files([("", ""); 0])
}

fn rules() -> Vec<Value> {
    empty().lacuna(&["explain", "--format", "json"]).json()["rules"].as_array().unwrap().clone()
}

/// Writes each code block of a section to the file that its first line names, and returns the findings.
fn add_example(project: &TempProject, section: &str) -> Vec<Value> {
    let block = Regex::new(r"(?s)```\w+\n(// ([^\n]+)\n.*?)```").unwrap();
    assert!(block.is_match(section), "no example in {section}");
    for file in block.captures_iter(section) {
        // JSON has no comments.
        let (_, json) = file[1].split_once('\n').unwrap();
        project.write(&file[2], if file[2].ends_with(".json") { json } else { &file[1] });
    }
    project.lacuna(&["check", "--format", "json"]).json()["findings"].as_array().unwrap().clone()
}

#[test]
fn each_bad_example_has_its_finding_and_each_good_one_has_none_at_all() {
    let mut problems = Vec::new();
    for rule in rules() {
        let (_, examples) = rule["page"].as_str().unwrap().split_once("\n### Bad\n").unwrap();
        let (bad, good) = examples.split_once("\n### Good\n").unwrap();
        let project = empty();
        if !add_example(&project, bad).iter().any(|finding| finding["code"] == rule["code"]) {
            problems.push(format!("the bad example of {} is not reported", rule["code"]));
        }
        let left = add_example(&project, good);
        problems.extend(left.iter().map(|finding| format!("the good example of {} has {finding}", rule["code"])));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn a_page_starts_with_its_code_and_level() {
    let page = empty().lacuna(&["explain", "no-assertion"]);
    assert_eq!(page.status, Some(0));
    assert!(page.stdout.starts_with("## no-assertion (warning by default)\n\nNothing in the test"), "{page:#?}");
}

#[test]
fn without_a_code_each_rule_has_a_line() {
    let list = empty().lacuna(&["explain"]).stdout;
    assert_eq!(list.lines().count(), rules().len());
    assert!(Regex::new(r"(?m)^untested-method +info +No test reaches").unwrap().is_match(&list), "{list}");
}

#[test]
fn an_unknown_code_is_refused_with_the_nearest() {
    let expected = "error: There is no rule `NoAssertions`. Did you mean `no-assertion`?\n";
    assert_eq!(refusal(&empty(), &["explain", "NoAssertions"]), expected);
}
