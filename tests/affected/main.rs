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
use support::Sandbox;

const NONE: [&str; 0] = [];

#[track_caller]
fn report(sandbox: &Sandbox) -> Value {
    sandbox.lacuna(&["affected", "--base", "main", "--format", "json"]).json()
}

/// Each test's name, or the file's where all of it runs, in the report's order.
#[track_caller]
fn selected(sandbox: &Sandbox) -> Vec<String> {
    let name =
        |test: &Value| test["name"].as_str().or(test["path"].as_str().unwrap().rsplit('/').next()).unwrap().into();
    report(sandbox)["tests"].as_array().unwrap().iter().map(name).collect()
}

#[track_caller]
fn replace(sandbox: &Sandbox, path: &str, old: &str, new: &str) {
    let text = std::fs::read_to_string(sandbox.path(path)).unwrap();
    assert!(text.contains(old), "no `{old}` in {path}");
    sandbox.write(path, text.replacen(old, new, 1));
}

/// What one edit selects, sorted. The edit is then taken back.
#[track_caller]
fn after(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> Vec<String> {
    replace(sandbox, path, old, new);
    let mut tests = selected(sandbox);
    tests.sort();
    git::git(sandbox, "checkout .");
    tests
}

fn shop() -> Sandbox {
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
    let sandbox = shop();
    replace(&sandbox, "price/price.go", "net / rate", "net * rate");
    replace(&sandbox, "price/price.go", "net - 1", "net - 2");
    let before = sandbox.files();
    let text = sandbox.lacuna(&["affected", "--base", "main"]).stdout;
    let expected = "price/price_test.go:7 TestTax: calls `Tax`\n\
                    price/price_test.go:5 TestGross: reaches `Tax` through `Gross`\n\
                    price/price.go:12 No test reaches the changed `Unused`.\n\
                    Selected 2 of 4 tests for 1 changed file.\n\
                    go test '-run=^(TestGross|TestTax)$' ./price\n";
    assert_eq!(text, expected);
    assert_eq!(sandbox.files()["price/price.go"], before["price/price.go"]);
}

#[test]
fn committed_staged_unstaged_and_untracked_changes_all_count() {
    let sandbox = shop();
    assert_eq!(selected(&sandbox), NONE);
    replace(&sandbox, "price/price.go", "net / 10", "net / 9");
    git::commit(&sandbox);
    replace(&sandbox, "price/price.go", "net + Tax", "net - Tax");
    git::git(&sandbox, "add .");
    replace(&sandbox, "label/label.go", "!", "?");
    sandbox.write("label/né w_test.go", "package label\n\nimport \"testing\"\n\nfunc TestNew(t *testing.T) {}\n");
    assert_eq!(selected(&sandbox), ["né w_test.go", "TestLabel", "TestGross", "TestTip"]);
}

#[test]
fn a_base_that_cannot_be_found_is_an_error() {
    for base in ["--base=mian", "--base=--output=written"] {
        let outcome = shop().lacuna(&["affected", base]);
        assert!(outcome.status == Some(2) && outcome.stderr.contains("cannot find the revision"), "{outcome:#?}");
    }
}
