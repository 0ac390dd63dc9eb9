//! Quick fixes. The README in `tests/quick-fixes` says how its projects are used.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::client::{capabilities, marks, range};
use crate::project::{PACKAGE, Project};
use crate::support::texts;

const MENDABLE: [&str; 5] = ["copy-paste", "focused-test", "incomplete-assertion", "never-run", "swallowed-failure"];
const FOCUSED: &str =
    "import { expect, it } from 'vitest'\nit.only('adds up', () => { expect(Math.abs(-1)).toBe(1) })\n";

/// A file that is open in the editor.
struct Document<'a> {
    project: &'a mut Project,
    uri: String,
    text: String,
    version: i32,
}

impl<'a> Document<'a> {
    fn open(project: &'a mut Project, file: &str, text: &str) -> Self {
        let uri = project.uri(file);
        project.client.open(&uri, text);
        Document { project, uri, text: text.into(), version: 1 }
    }

    fn findings(&mut self) -> Vec<Value> {
        serde_json::from_value(self.project.client.pull(&self.uri)).unwrap()
    }

    fn actions(&mut self, range: &Value, context: Value) -> Vec<Value> {
        let params = json!({ "textDocument": { "uri": self.uri }, "range": range, "context": context });
        serde_json::from_value(self.project.client.result("textDocument/codeAction", params)).unwrap()
    }

    fn fixes_of(&mut self, finding: &Value) -> Vec<Value> {
        let actions = self.actions(&finding["range"], json!({ "diagnostics": [] }));
        actions.into_iter().filter(|action| action["diagnostics"][0]["code"] == finding["code"]).collect()
    }

    fn apply(&mut self, action: &Value) {
        let change = &action["edit"]["documentChanges"][0];
        assert_eq!(change["textDocument"], json!({ "uri": self.uri, "version": self.version }));
        for edit in change["edits"].as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|side| self.offset(&edit["range"][side]));
            self.text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        self.version += 1;
        assert!(self.version < 50, "fixes go on for ever:\n{}", self.text);
        let document = json!({ "uri": self.uri, "version": self.version });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": self.text }] });
        self.project.client.notify("textDocument/didChange", params);
    }

    /// Converts a position, with its column in UTF-16, to a byte offset.
    fn offset(&self, position: &Value) -> usize {
        let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = self.text.split_inclusive('\n').take(line).map(str::len).sum();
        let before: Vec<_> = self.text[start..].encode_utf16().take(column).collect();
        start + String::from_utf16(&before).unwrap().len()
    }

    fn mend_all(&mut self) {
        let is_repair = |action: &Value| action["isPreferred"] == true;
        while let Some(mend) = self.findings().iter().find_map(|it| self.fixes_of(it).into_iter().find(is_repair)) {
            self.apply(&mend);
        }
    }
}

impl Drop for Document<'_> {
    fn drop(&mut self) {
        self.project.client.close(&self.uri);
    }
}

fn folder(language: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/quick-fixes").join(language)
}

/// The project, and the texts of its source files.
fn sample(language: &str) -> (Project, BTreeMap<String, String>) {
    let mut files = texts(&folder(language), ignore::Walk::new(folder(language)));
    let project = Project::of(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
    files.retain(|path, _| {
        [".java", ".kt", ".ts", ".js", ".go", ".py"].iter().any(|extension| path.ends_with(extension))
    });
    (project, files)
}

fn as_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

fn assert_mends(language: &str) {
    let (mut project, files) = sample(language);
    for (file, text) in &files {
        let mut document = Document::open(&mut project, file, text);
        document.mend_all();
        let fixed = folder(language).join(format!("{file}.fixed"));
        if std::env::var_os("UPDATE").is_some() && document.text != *text {
            std::fs::write(&fixed, &document.text).unwrap();
        }
        let expected = std::fs::read_to_string(fixed).unwrap_or(text.clone());
        assert!(document.text == expected, "{file} became\n{}", document.text);

        let left = document.findings().into_iter().filter(|it| MENDABLE.contains(&it["code"].as_str().unwrap()));
        let left: Vec<_> = left.map(|it| it["range"]["start"]["line"].as_u64().unwrap() as usize).collect();
        let unsure = expected.lines().enumerate().filter(|(_, line)| line.ends_with("// no fix"));
        assert_eq!(left, unsure.map(|(number, _)| number).collect::<Vec<_>>(), "the findings left in {file}");
        drop(document);

        let mut document = Document::open(&mut project, file, &as_on_windows(text));
        document.mend_all();
        assert_eq!(document.text, as_on_windows(&expected));
    }
}

#[test]
fn java_tests_are_mended() {
    assert_mends("java");
}

#[test]
fn kotlin_tests_are_mended() {
    assert_mends("kotlin");
}

#[test]
fn typescript_tests_are_mended() {
    assert_mends("typescript");
}

#[test]
fn go_tests_are_mended() {
    assert_mends("go");
}

#[test]
fn python_tests_are_mended() {
    assert_mends("python");
}

#[test]
fn fix_all_makes_every_repair_but_folds_no_copies() {
    for language in ["java", "kotlin", "typescript", "go", "python"] {
        let (mut project, files) = sample(language);
        for (file, text) in &files {
            let mut document = Document::open(&mut project, file, &as_on_windows(text));
            let copies =
                |document: &mut Document| document.findings().iter().filter(|it| it["code"] == "copy-paste").count();
            let copies_before = copies(&mut document);
            let start = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 0, "character": 0 } });
            for action in document.actions(&start, json!({ "diagnostics": [], "only": ["source.fixAll"] })) {
                assert_eq!(action["kind"], "source.fixAll.lacuna");
                document.apply(&action);
            }
            for finding in document.findings().iter().filter(|it| it["code"] != "copy-paste") {
                assert!(document.fixes_of(finding).iter().all(|it| it["isPreferred"] != true), "{file}: {finding}");
            }
            assert!(copies(&mut document) >= copies_before, "{file}");
        }
    }
}

#[test]
fn every_finding_can_be_ignored_by_adding_a_line() {
    for language in ["java", "typescript", "go"] {
        let (mut project, files) = sample(language);
        let mut ignored = 0;
        for (file, text) in &files {
            let mut document = Document::open(&mut project, file, &as_on_windows(text));
            while let Some(finding) = document.findings().pop() {
                let ignore = document.fixes_of(&finding).pop().unwrap();
                assert_eq!(ignore["title"], format!("Ignore `{}` here", finding["code"].as_str().unwrap()));
                document.apply(&ignore);
                ignored += 1;
            }
            let lines = document.text.split_inclusive("\r\n");
            let rest: String = lines.filter(|line| !line.trim_start().starts_with("// lacuna: ignore ")).collect();
            assert_eq!(rest, as_on_windows(text));
        }
        assert!(ignored > 5);
    }
}

#[test]
fn an_ignore_comment_goes_after_a_byte_order_mark_and_never_into_a_text() {
    let mut project = Project::of(&[PACKAGE]);
    let comment = "// lacuna: ignore untested-method\n";
    for (before, code) in [
        ("\u{feff}", "export function tax(n) { return n / 5 }"),
        ("", "`\n${0}`; export function tip(n) { return n / 9 }"),
    ] {
        let mut document = Document::open(&mut project, "tax.ts", &format!("{before}{code}"));
        let finding = document.findings().remove(0);
        let ignore = document.fixes_of(&finding).pop().unwrap();
        document.apply(&ignore);
        assert_eq!(document.findings(), [Value::Null; 0], "{}", document.text);
        assert_eq!(document.text, format!("{before}{comment}{code}"));
    }
}

#[test]
fn an_ignore_comment_leaves_another_tools_directive_next_to_its_line() {
    let mut project = Project::of(&[PACKAGE]);
    let code = "// eslint-disable-next-line\r\nexport function tax(n) { return n / 5 }\r\n";
    let mut document = Document::open(&mut project, "tax.ts", code);
    let finding = document.findings().remove(0);
    let ignore = document.fixes_of(&finding).pop().unwrap();
    document.apply(&ignore);
    assert_eq!(document.text, format!("// lacuna: ignore untested-method\r\n{code}"));
    assert!(document.findings().is_empty());
}

#[test]
fn the_mend_comes_first_from_anywhere_on_the_line_and_only_as_a_quick_fix() {
    let mut project = Project::of(&[PACKAGE]);
    let mut document = Document::open(&mut project, "a.test.ts", FOCUSED);
    let actions = document.actions(&range((1, 30), (1, 30)), json!({ "diagnostics": [], "only": ["quickfix"] }));
    let titles: Vec<_> = actions.iter().map(|action| &action["title"]).collect();
    assert_eq!(titles, ["Remove `.only`", "Ignore `focused-test` here"]);
    assert_eq!(marks(&actions[0]["diagnostics"]), ["focused-test@1"]);
    assert!(document.actions(&range((0, 0), (0, 0)), json!({ "diagnostics": [] })).is_empty());
    assert!(document.actions(&range((1, 3), (1, 3)), json!({ "diagnostics": [], "only": ["refactor"] })).is_empty());
}

#[test]
fn a_test_of_only_the_happy_path_offers_the_tests_of_the_errors() {
    let tax =
        "export function tax(net: number) {\n  if (net < 0) throw new RangeError('a debt')\n  return net / 5\n}\n";
    let test = "import { expect, it } from 'vitest'\nimport { tax } from './tax'\n\n\
                it('takes a fifth', () => {\n  expect(tax(5)).toBe(1)\n})\n";
    let mut project = Project::of(&[PACKAGE, ("tax.ts", tax), ("tax.test.ts", test)]);
    let mut document = Document::open(&mut project, "tax.test.ts", test);
    let action = document.actions(&range((3, 0), (3, 0)), json!({ "diagnostics": [] })).remove(0);
    assert_eq!([&action["title"], &action["kind"]], ["Generate error tests for `tax`", "quickfix"]);
    assert_eq!(marks(&action["diagnostics"]), ["happy-path-only@3"]);

    let resolved = document.project.client.result("codeAction/resolve", action);
    document.apply(&resolved);
    assert!(document.text.contains("tax(-1)).toThrow("), "{}", document.text);
    assert_eq!(document.findings(), [Value::Null; 0]);
}

#[test]
fn a_file_that_does_not_parse_gets_no_mend() {
    let mut project = Project::of(&[PACKAGE]);
    let mut document = Document::open(&mut project, "a.test.ts", &format!("{FOCUSED}const = ;\n"));
    let actions = document.actions(&range((1, 3), (1, 3)), json!({ "diagnostics": [] }));
    assert_eq!(
        actions.iter().map(|action| &action["title"]).collect::<Vec<_>>(),
        ["Ignore `focused-test` here", "Turn `focused-test` off in lacuna.toml"]
    );
}

#[test]
fn a_client_without_versioned_edits_gets_plain_changes() {
    let mut client_capabilities = capabilities();
    client_capabilities["workspace"]["workspaceEdit"] = json!({});
    let mut project = Project::for_client(&[PACKAGE], client_capabilities);
    let mut document = Document::open(&mut project, "a.test.ts", FOCUSED);
    let mend = document.actions(&range((1, 3), (1, 3)), json!({ "diagnostics": [] })).remove(0);
    assert_eq!(mend["edit"]["changes"][&document.uri], json!([{ "range": range((1, 2), (1, 7)), "newText": "" }]));
}
