//! `lacuna affected`, in real git repositories. `tests/e2e/affected.test.js` runs what it selects.

mod code;
#[path = "../support/git.rs"]
mod git;
mod indirect;
#[path = "../support/mod.rs"]
pub mod support;
mod tasks;
mod widening;

use serde_json::Value;
use support::TempProject;

const NONE: [&str; 0] = [];

#[track_caller]
fn report(project: &TempProject) -> Value {
    project.lacuna(&["affected", "--base", "main", "--format", "json"]).json()
}

/// The name of each selected test, or of its file if the whole file runs, in the report's order.
#[track_caller]
fn selected(project: &TempProject) -> Vec<String> {
    let name =
        |test: &Value| test["name"].as_str().or(test["path"].as_str().unwrap().rsplit('/').next()).unwrap().into();
    report(project)["tests"].as_array().unwrap().iter().map(name).collect()
}

#[track_caller]
fn replace(project: &TempProject, path: &str, old: &str, new: &str) {
    let text = std::fs::read_to_string(project.path(path)).unwrap();
    assert!(text.contains(old), "no `{old}` in {path}");
    project.write(path, text.replacen(old, new, 1));
}

/// Makes one edit, returns the sorted names of the selected tests, and undoes the edit.
#[track_caller]
fn after(project: &TempProject, path: &str, old: &str, new: &str) -> Vec<String> {
    replace(project, path, old, new);
    let mut tests = selected(project);
    tests.sort();
    git::git(project, "checkout .");
    tests
}

fn shop() -> TempProject {
    git::branched(&[
        ("go.mod", "module shop\n\ngo 1.21\n"),
        ("README.md", "# Shop\n"),
        (
            "price/price.go",
            "package price\n\nconst rate = 5\n\n// Tax is a fifth.\nfunc Tax(net int) int { return net / rate }\n\n\
             func Gross(net int) int { return net + Tax(net) }\n\nfunc Tip(net int) int { return net / 10 }\n\n\
             func Unused(net int) int { return net - 1 }\n",
        ),
        (
            "price/price_test.go",
            "package price\n\nimport \"testing\"\n\nfunc TestGross(t *testing.T) { check(t, Gross(5), 6) }\n\n\
             func TestTax(t *testing.T) { check(t, Tax(5), 1) }\n\n\
             func TestTip(t *testing.T) { tips(t) }\n\n\
             func tips(t *testing.T) { t.Run(\"ten\", func(t *testing.T) { check(t, Tip(10), 1) }) }\n\n\
             func check(t *testing.T, got, want int) {\n\tif got != want {\n\t\tt.Fail()\n\t}\n}\n",
        ),
        ("label/label.go", "package label\n\nfunc Label(name string) string { return name + \"!\" }\n"),
        (
            "label/label_test.go",
            "package label\n\nimport \"testing\"\n\nfunc TestLabel(t *testing.T) { Label(\"a\") }\n",
        ),
    ])
}

#[test]
fn the_nearest_test_comes_first_and_each_has_its_reason() {
    let project = shop();
    replace(&project, "price/price.go", "net / rate", "net * rate");
    replace(&project, "price/price.go", "net - 1", "net - 2");
    let before = project.files();
    let text = project.lacuna(&["affected", "--base", "main"]).stdout;
    let expected = "price/price_test.go:7 TestTax: calls `Tax`\n\
                    price/price_test.go:5 TestGross: reaches `Tax` through `Gross`\n\
                    price/price.go:12 No test reaches the changed `Unused`.\n\
                    Selected 2 of 4 tests for 1 changed file.\n\
                    go test '-run=^(TestGross|TestTax)$' ./price\n";
    assert_eq!(text, expected);
    assert_eq!(project.files()["price/price.go"], before["price/price.go"]);
}

#[test]
fn committed_staged_unstaged_and_untracked_changes_all_count() {
    let project = shop();
    assert_eq!(selected(&project), NONE);
    replace(&project, "price/price.go", "net / 10", "net / 9");
    git::commit(&project);
    replace(&project, "price/price.go", "net + Tax", "net - Tax");
    git::git(&project, "add .");
    replace(&project, "label/label.go", "!", "?");
    project.write("label/né w_test.go", "package label\n\nimport \"testing\"\n\nfunc TestNew(t *testing.T) {}\n");
    assert_eq!(selected(&project), ["né w_test.go", "TestLabel", "TestGross", "TestTip"]);
}

#[test]
fn a_base_that_cannot_be_found_is_an_error() {
    for base in ["--base=mian", "--base=--output=written"] {
        let outcome = shop().lacuna(&["affected", base]);
        assert!(outcome.status == Some(2) && outcome.stderr.contains("cannot find the revision"), "{outcome:#?}");
    }
}
