//! `lacuna.toml`. Ignore comments and settings that change one rule have cases under `tests/cases/settings`.

use crate::support::TempProject;
use crate::{EMPTY_TEST, NONE, UNTESTED, check, refusal};

fn severities(project: &TempProject) -> Vec<String> {
    let report = project.lacuna(&["check", "--format", "json"]).json();
    let line = |it: &serde_json::Value| format!("{} {} {}", it["path"], it["code"], it["severity"]).replace('"', "");
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_file_of_the_first_release_is_read_however_it_was_saved() {
    let text = include_str!("first-release.toml");
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16] {
        let project = TempProject::with_files([
            ("legacy/a.ts", UNTESTED),
            ("src/b.old.ts", UNTESTED),
            ("src/keep.old.ts", UNTESTED),
            ("qa/web/checks/c.ts", "it('adds the tax', () => {})\nit('adds up', () => { expect(1).toBe(1) })\n"),
            ("src/qa/web/checks/d.ts", UNTESTED),
        ]);
        project.write("lacuna.toml", bytes);
        let expected = [
            "qa/web/checks/c.ts no-assertion hint",
            "src/keep.old.ts untested-method error",
            "src/qa/web/checks/d.ts untested-method error",
        ];
        assert_eq!(severities(&project), expected);
    }
}

#[test]
fn a_level_decides_the_exit_status() {
    let project = TempProject::with_files([("a.test.ts", EMPTY_TEST)]);
    assert_eq!(project.lacuna(&["check"]).status, Some(1));
    project.write("lacuna.toml", "rules.no-assertion = 'info'");
    assert_eq!(project.lacuna(&["check"]).status, Some(0));
}

#[test]
fn a_sub_folder_overrides_only_what_it_says() {
    let project = TempProject::with_files([
        ("lacuna.toml", "exclude = ['old*']\n[rules]\nuntested-method = 'error'\nno-assertion = 'off'\n"),
        ("web/lacuna.toml", "exclude = ['./b.ts', '!old.ts']\n[rules]\nno-assertion = 'hint'\n"),
        ("a.test.ts", EMPTY_TEST),
        ("b.ts", UNTESTED),
        ("old.ts", UNTESTED),
        ("web/a.test.ts", EMPTY_TEST),
        ("web/b.ts", UNTESTED),
        ("web/old.ts", UNTESTED),
        ("web/older.ts", UNTESTED),
    ]);
    let expected =
        ["b.ts untested-method error", "web/a.test.ts no-assertion hint", "web/old.ts untested-method error"];
    assert_eq!(severities(&project), expected);
    assert_eq!(check(&project, &["web/a.test.ts"]), ["web/a.test.ts:2 no-assertion"]);
}

#[test]
fn excluded_files_still_carry_calls_and_get_no_tests() {
    let guarded =
        "import { tax } from '../tax'\nexport function sum(n: number) { if (n > 9) throw Error(); return tax(n) }";
    let project = TempProject::with_files([
        ("package.json", r#"{"devDependencies": {"vitest": "^3"}}"#),
        ("lacuna.toml", "exclude = ['old']"),
        ("tax.ts", UNTESTED),
        ("old/sum.ts", guarded),
        ("old/sum.test.ts", "import { sum } from './sum'\nit('sums', () => { sum(1) })"),
        ("old/lacuna.toml", "not even TOML"),
    ]);
    assert_eq!(check(&project, &[]), NONE);
    assert_eq!(project.lacuna(&["check"]).stdout, "Checked 1 file: no findings.\n");
    let before = project.files();
    assert_eq!(project.lacuna(&["generate", "."]).status, Some(0));
    assert_eq!(project.files(), before);
}

#[test]
fn a_fault_names_the_file_the_line_and_the_mend() {
    let faults = [
        ("\nexcludes = []", "2:1: There is no setting `excludes`. Did you mean `exclude`?"),
        ("test_roots = []", "1:1: There is no setting `test_roots`. Did you mean `test-roots`?"),
        ("[rule]", "1:2: There is no setting `rule`. Did you mean `rules`?"),
        ("[rules]\nno_assert = 'off'", "2:1: There is no rule `no_assert`. Did you mean `no-assertion`?"),
        ("[rules]\ntautology = 'warn'", "2:13: There is no value `warn`. Did you mean `warning`?"),
        ("[rules]\ntautology = 'deny'", "2:13: There is no value `deny`. Use one of `off`, `hint`, `info`,"),
        ("[rules]\ntautology = false", "2:13: `tautology` takes one of `\"off\"`, `\"hint\"`"),
        ("[rules]\nexclude = []", "2:1: `exclude` does not belong under `[rules]`. Move it above the first table."),
        ("tautology = 'off'", "1:1: `tautology` belongs under `[rules]`."),
        ("rules = ['tautology']", "1:9: `rules` takes a table."),
        ("[thresholds]\ncopypaste = 3", "2:1: There is no threshold `copypaste`. Did you mean `copy-paste`?"),
        ("[thresholds]\ncopy-paste = 1", "2:14: `copy-paste` takes a whole number from 2 up."),
        ("[thresholds]\ncopy-paste = -4", "2:14: `copy-paste` takes a whole number from 2 up."),
        ("[thresholds]\ncopy-paste = '4'", "2:14: `copy-paste` takes a whole number from 2 up."),
        ("exclude = 'old'", "1:11: `exclude` takes a list of quoted texts"),
        ("exclude = [\n'a',\n3]", "3:1: `exclude` takes a list of quoted texts"),
        ("exclude = ['src\\old']", "1:12: This pattern cannot be used: write `/` between folders"),
        ("exclude = ['src/[a']", "1:12: This pattern cannot be used: "),
        ("test-roots = ['../qa']", "1:15: This pattern cannot be used: settings hold only for the folder"),
        ("assertions = ['same()']", "1:15: Write a name such as `same`"),
        ("[rules]\ntautology = off", "2:13: This is not valid TOML: "),
        ("[rules]\n[rules]", "2:2: This is not valid TOML: duplicate key"),
    ];
    let project = TempProject::with_files([("tax.ts", UNTESTED)]);
    for (text, expected) in faults {
        project.write("web/lacuna.toml", text);
        let said = refusal(&project, &["check"]);
        assert!(said.starts_with(&format!("error: web/lacuna.toml:{expected}")), "{text}\n{said}");
        assert_eq!(said.lines().count(), 1, "{said}");
    }
}

#[test]
fn all_faults_are_told_at_once_and_stop_generation_too() {
    let project = TempProject::with_files([("tax.ts", UNTESTED), ("lacuna.toml", "rulez = 1\nexclude = 1\n")]);
    let said = refusal(&project, &["generate", "."]);
    let places: Vec<_> = said.lines().map(|line| line.split(": ").nth(1).unwrap()).collect();
    assert_eq!(places, ["lacuna.toml:1:1", "lacuna.toml:2:11"]);
}
