//! Unusual input: files over the limits are skipped by name, cycles terminate, and odd encodings read like clean files.

use std::path::Path;
use std::process::Command;

use itertools::Itertools;

use crate::support::{Outcome, TempProject, texts};
use crate::{UNTESTED, check};

/// The limit on address space, most of which is taken by thread stacks that are never touched.
const MEMORY_CAP_KIB: u32 = 3 << 20;

#[cfg(target_os = "linux")]
fn check_under_memory_cap(project: &TempProject) -> Outcome {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -v {MEMORY_CAP_KIB} && exec \"$@\""), "sh", env!("CARGO_BIN_EXE_lacuna")]);
    command.args(["check", "--no-cache", "--format", "json"]).env("RAYON_NUM_THREADS", "2");
    Outcome::of(command.current_dir(project.path("")))
}

#[test]
#[cfg(target_os = "linux")]
fn what_is_beyond_the_limits_is_refused_and_the_rest_goes_on() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(20_000), close.repeat(20_000));
    let project = TempProject::with_files([
        ("tax.ts", UNTESTED.to_owned()),
        ("deep.ts", format!("const a = {};", nested("[", "]"))),
        ("deep.go", format!("package p\nvar a = {}\n", nested("(", ")"))),
        ("Deep.java", format!("class Deep {{ int a = {}; }}", nested("f(", ")"))),
        ("line.ts", format!("const a = 1{};", "+1".repeat(100_000))),
    ]);
    project.write(
        "video.ts",
        (0..1 << 16).map(|n: u32| if n.is_multiple_of(5) { 0 } else { (n * 31) as u8 }).collect_vec(),
    );
    std::fs::File::create(project.path("huge.ts")).unwrap().set_len(8 << 30).unwrap();

    let outcome = check_under_memory_cap(&project);
    let skipped = outcome.json()["skipped"].as_array().unwrap().clone();
    let line = |file: &serde_json::Value| format!("{} {}", file["path"], file["reason"]).replace('"', "");
    let too_deep = |name: &str| format!("{name} nested deeper than 2000 levels");
    let expected = [
        too_deep("Deep.java"),
        too_deep("deep.go"),
        too_deep("deep.ts"),
        "huge.ts larger than 4 MiB".into(),
        too_deep("line.ts"),
        "video.ts a binary file".into(),
    ];
    assert_eq!(skipped.iter().map(line).collect_vec(), expected);
    assert_eq!(outcome.findings(), [("tax.ts".into(), 1, "untested-method".into())]);
}

#[test]
#[cfg(target_os = "linux")]
fn what_is_just_within_the_limits_is_analysed() {
    let body = format!("{}n{}", "f(\n".repeat(900), ")".repeat(900));
    let wide = (0..20_000).join(",");
    let project = TempProject::with_files([
        ("deep.ts", format!("export function f(n: number): number {{ return {body} }}")),
        ("line.ts", format!("export const table = [{wide}]; {UNTESTED}")),
    ]);
    let outcome = check_under_memory_cap(&project);
    // A file that is one long line counts as generated.
    assert_eq!(outcome.findings(), [("deep.ts".into(), 1, "untested-method".into())]);
    assert_eq!(outcome.json()["skipped"], serde_json::json!([]));
}

#[test]
#[cfg(unix)]
fn cycles_end() {
    let project = TempProject::with_files([
        (
            "a.ts",
            "export * from './b'; import { B, two } from './b'; export class A extends B {}\nexport const one = two;",
        ),
        (
            "b.ts",
            "export * from './a'; import { A, one } from './a'; export class B extends A {}\nexport const two = one;",
        ),
        ("c.ts", "import { one } from './b'; type T = U; type U = T;\nexport const big = (n: T) => n > one;"),
        (
            "c.test.ts",
            "import { A, nowhere } from './a'; it('runs in circles', () => expect(new A().go(nowhere)).toBe(1));",
        ),
        ("tsconfig.json", r#"{"extends": "./tsconfig.json"}"#),
        (
            "Loop.java",
            "class Loop extends Pool { static final int A = Pool.B;\nint f(int n) { return n > A ? g() : 0; } }",
        ),
        ("Pool.java", "class Pool extends Loop { static final int B = Loop.A; }"),
        (
            "loop.go",
            "package p\ntype A struct{ B }\ntype B struct{ *A }\nconst x, y = y, x\nfunc F(a A) int { return a.n + x }",
        ),
    ]);
    std::os::unix::fs::symlink(".", project.path("here")).unwrap();
    std::os::unix::fs::symlink("self.ts", project.path("self.ts")).unwrap();
    assert_eq!(
        check(&project, &[]),
        ["Loop.java:2 untested-method", "c.ts:2 untested-method", "loop.go:5 untested-method"]
    );
    assert_eq!(project.lacuna(&["generate", ".", "--drafts", "--dry-run"]).status, Some(0));
}

#[test]
fn files_as_people_save_them_give_the_findings_of_clean_ones() {
    type Saving = fn(&str, &str) -> Vec<u8>;
    let savings: [(&str, Saving); 6] = [
        ("a byte order mark", |_, text| format!("\u{feff}{text}").into()),
        ("CRLF", |_, text| text.replace('\n', "\r\n").into()),
        ("tabs", |_, text| text.replace("  ", "\t").into()),
        ("no final newline", |_, text| text.trim_end().into()),
        ("UTF-16", |_, text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("Latin-1 in a comment", |path, text| match path.rsplit('.').next() {
            Some("go" | "java" | "ts") => [text.as_bytes(), b"// caf\xe9\n"].concat(),
            _ => text.into(),
        }),
    ];
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
    let files = texts(&root, ignore::Walk::new(&root));
    let clean = check(&TempProject::with_files(&files), &[]);
    assert!(clean.len() > 12, "{clean:?}");
    for (name, save) in savings {
        let project = TempProject::with_files(files.iter().map(|(path, text)| (path, save(path, text))));
        assert_eq!(check(&project, &[]), clean, "with {name}");
    }
}

#[test]
fn names_may_be_in_any_script_and_a_tsconfig_may_have_comments() {
    let tsconfig = "{ // paths\n \"compilerOptions\": { /* here */ \"paths\": { \"@/*\": [\"./größe/*\",], }, }, }";
    let project = TempProject::with_files([
        ("tsconfig.json", tsconfig),
        ("größe/税.ts", "export const größe = (n: number) => n * 2;\nexport const 税 = (n: number) => n / 5;"),
        ("other/größe.ts", "export const größe = (n: number) => n * 3;"),
        ("größe/税.test.ts", "import { größe } from '@/税';\nit('doubles the size', () => expect(größe(1)).toBe(2));"),
    ]);
    assert_eq!(check(&project, &[]), ["größe/税.ts:2 untested-method", "other/größe.ts:1 untested-method"]);
}
