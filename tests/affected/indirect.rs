//! Changes that affect a test in a way other than a call.

use crate::git::branched;
use crate::support::TempProject;
use crate::{NONE, after};

/// A JavaScript project with `src/greet.js`, a test that has nothing to do with it, and more files.
fn scripts(more: &[(&str, &str)]) -> TempProject {
    let files = [
        ("package.json", r#"{ "devDependencies": { "jest": "29" } }"#),
        ("src/greet.js", "export function greet() { return 'hi' }\n"),
        ("src/main.js", "import { greet } from './greet'\nconsole.log(greet())\n"),
        ("src/one.js", "export function one() { return 1 }\n"),
        ("src/one.test.js", "import { one } from './one'\nit('one', () => { one() })\n"),
    ];
    branched(&[&files, more].concat())
}

/// A Java project in which `Rate` calls `Base`, with a test that uses neither, and more files.
fn classes(more: &[(&str, &str)]) -> TempProject {
    let files = [
        ("pom.xml", "<project/>"),
        ("src/main/java/p/Base.java", "package p; class Base { static int cents() { return 1; } }"),
        ("src/main/java/p/Rate.java", "package p; public class Rate { public int get() { return Base.cents(); } }"),
        ("src/test/java/p/OtherTest.java", "package p; class OtherTest { @org.junit.jupiter.api.Test void runs() {} }"),
    ];
    branched(&[&files, more].concat())
}

fn after_base_changes(project: &TempProject) -> Vec<String> {
    after(project, "src/main/java/p/Base.java", "return 1", "return 2")
}

#[test]
fn a_test_that_starts_a_process_or_reads_or_loads_sources_is_selected() {
    for code in [
        "import { execSync } from 'node:child_process'\nit('it', () => { execSync('npm start') })",
        "it('it', () => { fs.readFileSync('src/greet.js') })",
        "it('it', () => { fs.readdirSync('src') })",
        "it('it', async () => { await import(process.env.PLUGIN) })",
    ] {
        assert_eq!(after(&scripts(&[("it.test.js", code)]), "src/greet.js", "hi", "ho"), ["it"], "for {code}");
    }
}

#[test]
fn production_code_that_starts_another_program_selects_nothing() {
    let project = scripts(&[
        ("src/git.js", "import { execSync } from 'child_process'\nexport function head() { execSync('git log') }"),
        ("src/git.test.js", "import { head } from './git'\nit('head', () => { head() })"),
    ]);
    assert_eq!(after(&project, "src/greet.js", "hi", "ho"), NONE);
}

#[test]
fn a_function_that_no_test_calls_selects_one_test_that_loads_its_script() {
    let tests = "import './greet'\nit('first', () => {})\nit('second', () => {})";
    assert_eq!(
        after(&scripts(&[("src/greet.test.js", tests)]), "src/greet.js", "return", "let a, a; return"),
        ["first"]
    );
}

#[test]
fn a_tools_settings_select_only_a_module_that_names_them() {
    let project = scripts(&[
        (".github/labels.json", "[1]"),
        (".vscode/tasks.json", "[1]"),
        ("it.test.js", "it('it', () => { fs.readdirSync('.github') })"),
    ]);
    assert_eq!(after(&project, ".github/labels.json", "1", "2"), ["it.test.js", "one.test.js"]);
    assert_eq!(after(&project, ".vscode/tasks.json", "1", "2"), NONE);
}

#[test]
fn a_fixture_selects_another_package_that_has_a_path_to_its_folder() {
    let project = branched(&[
        ("package.json", r#"{ "workspaces": ["*"] }"#),
        ("a/package.json", "{}"),
        ("a/data/x.json", "[1]"),
        ("a/a.test.js", "it('a', () => {})"),
        ("b/package.json", "{}"),
        ("b/b.test.js", "it('b', () => { read(join(__dirname, '..', 'a', 'data')) })"),
        ("c/package.json", "{}"),
        ("c/c.test.js", "it('c', () => { read('data') })"),
    ]);
    assert_eq!(after(&project, "a/data/x.json", "1", "2"), ["a.test.js", "b.test.js"]);
}

#[test]
fn a_document_that_go_embeds_by_a_pattern_or_a_folder_selects_the_module() {
    for (pattern, path) in [("*.md", "help.md"), ("*", "README.md"), ("all:docs", "docs/a/help.md")] {
        let source = format!("package p\n\nimport \"embed\"\n\n//go:embed {pattern}\nvar Files embed.FS\n");
        let test = "package p\n\nimport \"testing\"\n\nfunc TestIt(t *testing.T) {}\n";
        let project = branched(&[("go.mod", "module p\n"), ("p.go", &source), ("p_test.go", test), (path, "old")]);
        assert_eq!(after(&project, path, "old", "new"), ["p_test.go"], "for {pattern}");
    }
}

#[test]
fn go_selects_the_test_that_starts_a_process_and_those_that_meet_a_written_variable() {
    let project = branched(&[
        ("go.mod", "module p\n"),
        ("p.go", "package p\n\nvar rate = 1\n\nfunc Reset() { rate = 1 }\n\nfunc Rate() int { return rate + 0 }\n"),
        (
            "p_test.go",
            "package p\n\nimport \"testing\"\n\nfunc TestReset(t *testing.T) { Reset() }\n\n\
             func TestRate(t *testing.T) { Rate() }\n",
        ),
        (
            "e2e/e2e_test.go",
            "package e2e\n\nimport (\n\"os/exec\"\n\"testing\"\n)\n\nfunc TestPlain(t *testing.T) {}\n\n\
             func TestProgram(t *testing.T) { exec.Command(\"go\", \"run\", \"p/cmd\").Run() }\n",
        ),
    ]);
    assert_eq!(after(&project, "p.go", "+ 0", "+ 1"), ["TestProgram", "TestRate"]);
    assert_eq!(after(&project, "p.go", "{ rate = 1", "{ rate = 2"), ["TestProgram", "TestRate", "TestReset"]);
}

#[test]
fn what_a_class_named_in_a_resource_runs_selects_the_module() {
    assert_eq!(after_base_changes(&classes(&[])), NONE);
    let project = classes(&[("src/main/resources/META-INF/services/p.Source", "p.Rate\n")]);
    assert_eq!(after_base_changes(&project), ["OtherTest.java"]);
}

#[test]
fn a_test_that_scans_classes_is_selected() {
    let rules = "package p; import com.tngtech.archunit.junit.*;\n\
                 @AnalyzeClasses(packages = \"p\") class Rules { @ArchTest static final Object LAYERS = null; }";
    assert_eq!(after_base_changes(&classes(&[("src/test/java/p/Rules.java", rules)])), ["Rules.java"]);
}

#[test]
fn a_fragment_selects_the_tests_that_call_its_repository() {
    let project = classes(&[
        ("src/main/java/p/Sums.java", "package p; interface Sums { int sum(); }"),
        (
            "src/main/java/p/SumsImpl.java",
            "package p; class SumsImpl implements Sums { public int sum() { return Base.cents(); } }",
        ),
        (
            "src/main/java/p/Orders.java",
            "package p; interface Orders extends org.springframework.data.repository.Repository<Rate, Long>, Sums {}",
        ),
        (
            "src/test/java/p/OrdersTest.java",
            "package p; class OrdersTest { Orders orders; @org.junit.jupiter.api.Test void sums() { orders.sum(); } }",
        ),
    ]);
    assert_eq!(after_base_changes(&project), ["OrdersTest › sums"]);
}
