//! The `check` and `generate` commands, run as a user runs them, mostly on copies of `tests/samples`.

mod support;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use support::{Outcome, TempProject, lacuna_in};

fn sample(language: &str) -> TempProject {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(language);
    let is_source = |entry: &ignore::DirEntry| entry.file_name() != "node_modules" && entry.file_name() != "target";
    TempProject::with_files(support::texts(&root, ignore::WalkBuilder::new(&root).filter_entry(is_source).build()))
}

/// Each finding as `path:line code`, from a run in `folder`.
fn check_in(folder: &Path, paths: &[&str]) -> Vec<String> {
    let outcome = Outcome::of(lacuna_in(folder, &["check", "--format", "json"]).args(paths));
    outcome.findings().into_iter().map(|(path, line, code)| format!("{path}:{line} {code}")).collect()
}

fn check(project: &TempProject, paths: &[&str]) -> Vec<String> {
    check_in(&project.path(""), paths)
}

/// The report of a `generate` that must succeed.
fn generate(project: &TempProject, arguments: &[&str]) -> Value {
    let outcome = project.lacuna(&[&["generate", "--format", "json"], arguments].concat());
    assert_eq!(outcome.status, Some(0), "{outcome:#?}");
    outcome.json()
}

/// The distinct values that the tests in a report of `generate` have for a field, sorted.
fn of_tests<'a>(report: &'a Value, field: &str) -> Vec<&'a str> {
    let tests = report["files"].as_array().unwrap().iter().flat_map(|file| file["tests"].as_array().unwrap());
    let values: std::collections::BTreeSet<_> = tests.map(|test| test[field].as_str().unwrap()).collect();
    values.into_iter().collect()
}

#[track_caller]
fn assert_refused(project: &TempProject, arguments: &[&str], message: &str) {
    let before = project.files();
    let outcome = project.lacuna(arguments);
    assert!(outcome.stderr.contains(message), "no `{message}` in {outcome:#?}");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(2), ""));
    assert_eq!(project.files(), before);
}

mod samples {
    use super::*;

    #[test]
    fn go() {
        let expected = [
            "delivery.go:20 untested-method",
            "rates.go:38 untested-method",
            "rates.go:46 untested-method",
            "rates_test.go:11 no-assertion",
            "rates_test.go:17 tautology",
            "rates_test.go:22 existence-only",
        ];
        assert_eq!(check(&sample("go"), &[]), expected);
    }

    #[test]
    fn java() {
        let expected = [
            "src/main/java/com/example/shipping/Courier.java:5 untested-method",
            "src/main/java/com/example/shipping/Rates.java:16 untested-method",
            "src/main/java/com/example/shipping/Rates.java:24 untested-method",
            "src/test/java/com/example/shipping/RatesTest.java:17 no-assertion",
            "src/test/java/com/example/shipping/RatesTest.java:24 tautology",
            "src/test/java/com/example/shipping/RatesTest.java:28 existence-only",
        ];
        assert_eq!(check(&sample("java"), &[]), expected);
    }

    #[test]
    fn typescript() {
        let expected = [
            "src/delivery.ts:8 untested-method",
            "src/rates.test.ts:9 no-assertion",
            "src/rates.test.ts:15 tautology",
            "src/rates.test.ts:18 existence-only",
            "src/rates.ts:25 untested-method",
            "src/rates.ts:33 untested-method",
        ];
        assert_eq!(check(&sample("typescript"), &[]), expected);
    }

    #[test]
    fn generate_closes_every_gap_in_one_call() {
        for language in ["go", "java", "typescript"] {
            let project = sample(language);
            let report = generate(&project, &["."]);
            assert_eq!(of_tests(&report, "kind"), ["boundary", "enum", "scenario", "subtype"], "{language}");
            let left = check(&project, &[]);
            assert!(left.len() == 3 && !left.concat().contains("untested"), "{left:#?}");
            assert_eq!(project.lacuna(&["generate", "."]).stdout, "No tests to write.\n", "{language}");
        }
    }
}

mod check {
    use super::*;

    const UNTESTED: &str = "export function half(n: number) { return n / 2; }\n";

    #[test]
    fn json_columns_count_characters_whatever_the_file_starts_or_ends_lines_with() {
        let source = format!("\u{feff}// one\r\n/* é😀 */\t{}", UNTESTED.trim_end());
        let project = sample("typescript");
        project.write("src/half.ts", source);
        let mut report = project.lacuna(&["check", "--format", "json", "src/half.ts"]).json();
        assert!(report["findings"][0]["message"].take().as_str().unwrap().contains("`half`"));
        let finding = json!({
            "code": "untested-method", "severity": "info", "path": "src/half.ts", "symbol": "half", "message": null,
            "line": 2, "column": 26, "endLine": 2, "endColumn": 30,
        });
        assert_eq!(report, json!({ "findings": [finding], "skipped": [] }));
        assert!(project.lacuna(&["check", "src/half.ts"]).stdout.contains("--> src/half.ts:2:26\n"));
    }

    #[test]
    fn text_shows_the_source_and_ends_with_a_summary() {
        let Outcome { stdout, stderr, .. } = sample("go").lacuna(&["check"]);
        let excerpt = "  --> rates_test.go:11:6
   |
11 | func TestQuoteHandlesHeavyParcels(t *testing.T) {
   |      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
";
        assert!(stdout.contains("\nwarning[no-assertion]: ") && stdout.contains(excerpt), "{stdout}");
        assert!(stdout.ends_with("\nChecked 3 files: 6 findings (2 warnings, 4 info).\n"), "{stdout}");
        assert!(!stdout.contains('\u{1b}'), "colour in a pipe");
        assert_eq!(stderr, "");
    }

    #[test]
    fn the_status_is_1_from_the_level_to_fail_on() {
        let project = sample("go");
        let status = |arguments: &[&str]| project.lacuna(&[&["check"], arguments].concat()).status;
        assert_eq!(status(&[]), Some(1));
        assert_eq!(status(&["--fail-on", "error"]), Some(0));
        assert_eq!(status(&["rates.go"]), Some(0));
        assert_eq!(status(&["rates.go", "--fail-on", "info"]), Some(1));
    }

    #[test]
    fn a_path_narrows_the_report_and_not_the_index() {
        let project = sample("typescript");
        let in_rates = ["src/rates.ts:25 untested-method", "src/rates.ts:33 untested-method"];
        assert_eq!(check(&project, &["src/rates.ts"]), in_rates);
        assert_eq!(check(&project, &["src/../src/rates.ts", "./src/rates.ts"]), in_rates);
        assert_eq!(check(&project, &["src/rates.ts", "src/"]), check(&project, &[]));
    }

    #[test]
    fn the_git_root_is_indexed_from_a_folder_below_it() {
        let found = check_in(&sample("java").path("src/main/java/com/example/shipping"), &[]);
        assert_eq!(
            found,
            ["Courier.java:5 untested-method", "Rates.java:16 untested-method", "Rates.java:24 untested-method"]
        );
    }

    #[test]
    fn a_path_elsewhere_is_checked_in_its_own_project_with_or_without_git() {
        let here = sample("go");
        let there = sample("java");
        let folder = "src/main/java/com/example/shipping";
        let file = there.path(folder).join("Rates.java");
        let shown = format!("../{}/{folder}/Rates.java", there.path("").file_name().unwrap().display());
        let expected = [16, 24].map(|line| format!("{shown}:{line} untested-method"));
        assert_eq!(check(&here, &[file.to_str().unwrap()]), expected);
        fs::remove_dir(there.path(".git")).unwrap();
        assert_eq!(check(&here, &[&shown]), expected);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_to_a_folder_gives_the_findings_of_that_folder_once() {
        let project = sample("typescript");
        let expected = check(&project, &[]);
        assert_eq!(expected.len(), 6);
        std::os::unix::fs::symlink("src", project.path("link")).unwrap();
        assert_eq!(check(&project, &["link/"]), expected);
        assert_eq!(check(&project, &["link/rates.ts", "."]), expected);
    }

    #[test]
    fn what_git_ignores_is_checked_only_when_it_is_named() {
        let project = sample("typescript");
        let before = check(&project, &[]);
        project.write(".gitignore", "scratch/\n");
        project.write("scratch/half.ts", UNTESTED);
        assert_eq!(check(&project, &[]), before);
        assert_eq!(check(&project, &["scratch/half.ts"]), ["scratch/half.ts:1 untested-method"]);
        assert_eq!(check(&project, &["scratch"]), ["scratch/half.ts:1 untested-method"]);
    }

    #[test]
    fn a_file_that_cannot_be_analysed_is_named_and_the_rest_goes_on() {
        let project = sample("typescript");
        project.write("src/bundle.ts", " ".repeat((4 << 20) + 1));
        let outcome = project.lacuna(&["check", "--format", "json", "src", "tsconfig.json"]);
        let skipped = json!([
            { "path": "src/bundle.ts", "reason": "larger than 4 MiB" },
            { "path": "tsconfig.json", "reason": "not a source file in a language that Lacuna reads" },
        ]);
        assert_eq!(outcome.json()["skipped"], skipped);
        assert_eq!(outcome.findings().len(), 6);
        assert!(project.lacuna(&["check"]).stdout.contains("\nSkipped src/bundle.ts: larger than 4 MiB\n"));
    }

    #[test]
    fn a_closed_pipe_changes_neither_the_status_nor_stderr() {
        let project = sample("go");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(lacuna_in(&project.path(""), &["check"]).stdout(writer));
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(1), ""));
    }

    #[test]
    fn wrong_arguments_are_refused() {
        let project = sample("go");
        assert_refused(&project, &["check", ".", "nowhere.go"], "error: no such file or folder: nowhere.go\n");
        assert_refused(&project, &["check", "--fail-on", "fatal"], "error, warning, info, hint");
        assert_refused(&project, &[], "Usage: lacuna");
    }
}

mod generate {
    use super::*;

    const GUARDED_METHODS: &str = "package shipping

type Van struct{}
type Bike struct{}

func (Van) Load(kilos int) int {
	if kilos > 900 {
		panic(\"too heavy\")
	}
	return kilos * 2
}

func (Bike) Load(kilos int) int {
	if kilos > 30 {
		panic(\"too heavy\")
	}
	return kilos * 3
}
";

    #[test]
    fn targets_and_kinds_choose_what_is_written() {
        let project = sample("go");
        for (arguments, symbols) in [
            (&["rates.go"][..], &["CratesFor", "TransitDays"][..]),
            (&["rates.go::TransitDays"], &["TransitDays"]),
            (&["HandoverProof", "CratesFor"], &["CratesFor", "HandoverProof"]),
            (&[".", "--kind", "enum,subtype"], &["HandoverProof", "TransitDays"]),
            (&["--kind", "boundary", "."], &["CratesFor"]),
        ] {
            let report = generate(&project, &[&["--dry-run"], arguments].concat());
            assert_eq!(of_tests(&report, "symbol"), symbols, "{arguments:?}");
        }
    }

    #[test]
    fn targets_that_overlap_give_each_test_once() {
        let project = sample("go");
        let overlapping = generate(&project, &["--dry-run", "CratesFor", ".", "rates.go"]);
        assert_eq!(of_tests(&overlapping, "symbol"), ["CratesFor", "HandoverProof", "TransitDays"]);
        assert_eq!(overlapping, generate(&project, &["--dry-run", "."]));
    }

    #[test]
    fn a_dry_run_writes_nothing_and_prints_the_diff_of_a_real_run() {
        let project = sample("go");
        let before = project.files();
        let dry = project.lacuna(&["generate", ".", "--dry-run"]);
        assert_eq!(project.files(), before);
        assert!(dry.stderr.starts_with("Would write "), "{dry:#?}");

        let real = project.lacuna(&["generate", "."]);
        assert_eq!(real.stdout, dry.stderr.replace("Would write", "Wrote"));
        assert!(real.stdout.contains("\n  delivery_test.go (new): "), "{real:#?}");
        let created = &project.files()["delivery_test.go"];
        let added: String = created.lines().flat_map(|line| ["+", line, "\n"]).collect();
        let lines = created.lines().count();
        let start =
            format!("--- /dev/null\n+++ b/delivery_test.go\n@@ -0,0 +1,{lines} @@\n{added}--- a/rates_test.go\n");
        assert!(dry.stdout.starts_with(&start), "{}", dry.stdout);
    }

    #[test]
    fn drafts_are_left_out_and_named_unless_asked_for() {
        let project = sample("typescript");
        let source = "export function fee(size: 'small' | 'large', cents: number): number {
  switch (size) {
    case 'small':
      return Math.sqrt(cents);
    case 'large':
      return Math.cbrt(cents);
  }
}
";
        project.write("src/fee.ts", source);
        let report = generate(&project, &["fee"]);
        assert_eq!(report["files"], json!([]));
        let first = &report["leftOut"][0];
        assert_eq!(json!([first["path"], first["line"], first["needsDraft"]]), json!(["src/fee.ts", 1, true]));
        assert_eq!(first["code"], "unknown-result");
        assert!(first["nextStep"].as_str().unwrap().contains("--record"));
        let text = project.lacuna(&["generate", "fee"]).stdout;
        assert!(text.contains("\n  src/fee.ts:3 fee: ") && text.contains("--drafts"), "{text}");

        let report = generate(&project, &["fee", "--drafts"]);
        assert_eq!(json!([report["files"][0]["tests"][0]["draft"], report["leftOut"]]), json!([true, []]));
    }

    #[test]
    fn a_test_file_keeps_its_byte_order_mark_and_line_ends() {
        let clean = sample("typescript");
        let windows = sample("typescript");
        let path = "src/rates.test.ts";
        let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        windows.write(path, as_on_windows(&clean.files()[path]));
        assert_eq!(of_tests(&generate(&clean, &["cratesFor"]), "kind"), ["boundary", "scenario"]);
        generate(&windows, &["cratesFor"]);
        assert_eq!(windows.files()[path], as_on_windows(&clean.files()[path]));
    }

    #[test]
    fn a_test_file_that_is_not_utf_8_is_declined() {
        let project = sample("typescript");
        let path = "src/rates.test.ts";
        let latin_1 = [project.files()[path].as_bytes(), b"// caf\xe9\n"].concat();
        project.write(path, &latin_1);
        assert_eq!(generate(&project, &["cratesFor"])["leftOut"][0]["reason"], "rates.test.ts is not UTF-8");
        assert_eq!(std::fs::read(project.path(path)).unwrap(), latin_1);
    }

    #[test]
    fn one_file_that_cannot_be_written_stops_all() {
        let project = sample("go");
        project.write(".gitignore", "rates_test.go\n");
        assert_refused(&project, &["generate", "."], "no tests were written, because of rates_test.go: it exists");
    }

    #[test]
    fn an_ambiguous_symbol_is_refused_with_spellings_that_work() {
        let project = sample("go");
        project.write("fleet.go", GUARDED_METHODS);
        let message = "`Load` is ambiguous; name one of these:\n  fleet.go::Van.Load\n  fleet.go::Bike.Load\n";
        assert_refused(&project, &["generate", "Load"], message);
        assert_refused(&project, &["generate", "fleet.go::Load"], message);
        assert_eq!(of_tests(&generate(&project, &["fleet.go::Bike.Load"]), "symbol"), ["Bike.Load"]);
    }

    #[test]
    fn a_target_that_names_no_production_code_is_refused() {
        let project = sample("go");
        for (target, message) in [
            ("nowhere.go", "no such file or folder: nowhere.go"),
            ("nowhere.go::CratesFor", "no such file or folder: nowhere.go"),
            ("rates.go::Nothing", "no function or type `Nothing` in rates.go"),
            ("Nothing", "no file or folder `Nothing`, and no function or type of that name"),
            ("rates.go::", "`rates.go::` is not a folder, a file, FILE::symbol or a symbol"),
            ("rates_test.go", "rates_test.go is test code"),
            ("go.mod", "go.mod is not a source file"),
        ] {
            assert_refused(&project, &["generate", ".", target], message);
        }
        assert_refused(&project, &["generate"], "<TARGET>");
    }
}

mod from_spec {
    use super::*;

    const SPEC: &str =
        "\u{feff}## CART-1: Totals\r\n\r\n- CART-1.1: Adds up\r\n  - Given `\\u` and */\r\n  - Then 2\r\n";

    fn with_spec(language: &str) -> TempProject {
        let build = r#"dependencies { testImplementation("org.junit.jupiter:junit-jupiter:5.14.4") }"#;
        let project = match language {
            "kotlin" => {
                TempProject::with_files([("build.gradle.kts", build), ("src/main/kotlin/Cart.kt", "class Cart\n")])
            }
            _ => sample(language),
        };
        project.write("cart.md", SPEC);
        project
    }

    #[test]
    fn each_call_drafts_only_what_no_test_names() {
        for language in ["go", "java", "kotlin", "typescript"] {
            let project = with_spec(language);
            let arguments = ["--from-spec", "cart.md"];
            let before = project.files();
            let planned = generate(&project, &["--from-spec", "cart.md", "--dry-run"]);
            assert_eq!(project.files(), before);
            let first = generate(&project, &arguments);
            assert_eq!((of_tests(&first, "symbol"), &first["files"]), (vec!["CART-1.1"], &planned["files"]));
            assert_eq!(generate(&project, &arguments)["files"], json!([]), "{language}");

            project.write("cart.md", format!("{SPEC}- CART-1.10: Rounds\r\n"));
            let later = generate(&project, &arguments);
            let path = first["files"][0]["path"].as_str().unwrap();
            assert_eq!((of_tests(&later, "symbol"), &later["files"][0]["path"]), (vec!["CART-1.10"], &json!(path)));
            assert_eq!(
                later["requirements"][0],
                json!({ "id": "CART-1.1", "title": "Adds up", "line": 3, "alreadyNamed": true })
            );
            assert!(project.files()[path].matches("CART-1: Totals").count() <= 1, "{language} has the group twice");
            let codes: Vec<_> = check(&project, &[path]).iter().map(|it| it.ends_with("unfinished-test")).collect();
            assert_eq!(codes, [true; 2], "{language}");
        }
    }

    #[test]
    fn among_several_modules_the_target_or_the_documents_folder_chooses() {
        let files = ["a", "b"].map(|it| {
            [(format!("{it}/go.mod"), format!("module {it}\n")), (format!("{it}/x.go"), format!("package {it}\n"))]
        });
        let project = TempProject::with_files(files.concat());
        ["cart.md", "a/spec.md"].iter().for_each(|path| project.write(path, SPEC));
        assert_refused(&project, &["generate", "--from-spec", "cart.md"], "name one of these as the target:\n  a\n  b");
        let path =
            |arguments: &[&str]| generate(&project, &[arguments, &["--dry-run"]].concat())["files"][0]["path"].clone();
        assert_eq!(path(&["--from-spec", "cart.md", "b/x.go"]), "b/cart_requirements_test.go");
        assert_eq!(path(&["--from-spec", "a/spec.md"]), "a/cart_requirements_test.go");
    }

    #[test]
    fn a_document_that_gives_no_tests_is_refused() {
        let project = with_spec("go");
        project.write("prose.md", "# UTF-8 notes\n");
        project.write("twice.md", "- A-1: One\n- A-1: Two\n");
        assert_refused(&project, &["generate", "--from-spec", "gone.md"], "no such file or folder: gone.md");
        assert_refused(&project, &["generate", "--from-spec", "."], "is a folder");
        assert_refused(&project, &["generate", "--from-spec", "prose.md"], "prose.md: it has no requirements");
        assert_refused(
            &project,
            &["generate", "--from-spec", "twice.md"],
            "the id A-1 is used twice, on lines 1 and 2",
        );
        assert_refused(&project, &["generate", "--from-spec", "cart.md", "--kind", "null"], "cannot be used with");
    }
}
