//! Which command each selected test is given to.

use serde_json::{Value, json};

use crate::git::branched;
use crate::{replace, report};

/// The report for a change that one test of each file reaches. Each file is given with its build constraint.
fn report_for(files: &[(&str, &str)], settings: &str) -> Value {
    let test = |(position, &(name, constraint)): (usize, &(&str, &str))| {
        let header = if constraint.is_empty() { String::new() } else { format!("//go:build {constraint}\n\n") };
        let text =
            format!("{header}package p\n\nimport \"testing\"\n\nfunc Test{position}(t *testing.T) {{ One() }}\n");
        (name.to_owned(), text)
    };
    let tests: Vec<_> = files.iter().enumerate().map(test).collect();
    let mut all = vec![
        ("go.mod", "module p\n"),
        ("lacuna.toml", settings),
        ("p.go", "package p\n\nfunc One() int { return 1 }\n"),
    ];
    all.extend(tests.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    let project = branched(&all);
    replace(&project, "p.go", "return 1", "return 2");
    report(&project)
}

fn commands(report: &Value) -> Vec<String> {
    let line = |command: &Value| {
        let words = command["arguments"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
        words.collect::<Vec<_>>().join(" ")
    };
    report["commands"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn go_tests_are_run_with_the_fewest_tags_that_build_them() {
    let files = [
        ("a_test.go", "!short && go1.18"),
        ("b_test.go", "(db && e2e) || plan9"),
        ("c_test.go", "slow || (db && e2e)"),
        ("d_test.go", "race"),
    ];
    let expected = [
        "go test ./...",
        "go test -tags=db,e2e -run=^(Test1)$ .",
        "go test -race -run=^(Test3)$ .",
        "go test -tags=slow -run=^(Test2)$ .",
    ];
    assert_eq!(commands(&report_for(&files, "")), expected);
}

#[test]
fn the_tags_of_the_users_command_are_kept() {
    let report = report_for(&[("a_test.go", "e2e")], "[commands]\ntest = ['go', 'test', '-tags', 'sqlite']\n");
    assert_eq!(commands(&report), ["go test -tags sqlite -tags=sqlite,e2e -run=^(Test0)$ ."]);
}

#[test]
fn a_go_test_for_another_platform_is_named_and_not_run() {
    let report = report_for(&[("a_plan9_test.go", ""), ("b_test.go", "plan9 && e2e"), ("c_test.go", "ignore")], "");
    assert_eq!(report["otherPlatforms"], json!(["a_plan9_test.go", "b_test.go"]));
    assert_eq!(report["commands"], json!([]));
}
