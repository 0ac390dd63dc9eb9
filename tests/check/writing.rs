//! Writing loses nothing: beside other runs, as another user, and under the system's limits.

use std::fs;
use std::process::{Command, Stdio};

use crate::support::{Outcome, Sandbox, lacuna_in};

fn rejecting(name: &str) -> String {
    format!("func {name}(n int) error {{\n\tif n < 1 {{\n\t\treturn errors.New(\"low\")\n\t}}\n\treturn nil\n}}\n")
}

fn go_project(names: &[&str]) -> Sandbox {
    let functions: String = names.iter().map(|name| rejecting(name)).collect();
    let source = format!("package p\n\nimport \"errors\"\n\n{functions}");
    Sandbox::with_files([("go.mod", "module example.com/p\n"), ("limits.go", &source)])
}

#[cfg(unix)]
fn under_limit(sandbox: &Sandbox, limit: &str, arguments: &str) -> Outcome {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit} && exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_lacuna")]);
    Outcome::of(shell.current_dir(sandbox.path("")).env("LACUNA_CACHE_DIR", sandbox.path(".cache")))
}

#[cfg(unix)]
#[test]
fn runs_that_write_to_one_file_at_once_all_keep_their_tests() {
    let names = ["Age", "Weight", "Height", "Depth", "Width", "Count"];
    let sandbox = go_project(&names);
    let start = |name| lacuna_in(&sandbox.path(""), &["generate", name]).stdout(Stdio::null()).spawn();
    for run in names.map(start) {
        assert!(run.unwrap().wait().unwrap().success());
    }
    let tests = fs::read_to_string(sandbox.path("limits_test.go")).unwrap();
    assert!(names.iter().all(|name| tests.contains(&format!("func Test{name}"))), "{tests}");
}

#[cfg(unix)]
#[test]
fn audits_that_save_at_once_all_keep_their_line() {
    let sandbox = go_project(&["Age"]);
    let start = |()| lacuna_in(&sandbox.path(""), &["audit", "--save"]).stdout(Stdio::null()).spawn();
    for run in [(); 6].map(start) {
        assert!(run.unwrap().wait().unwrap().success());
    }
    assert_eq!(sandbox.files()[".lacuna/history.jsonl"].lines().count(), 6);
}

/// Only root can give a file away. Any other user checks that the owner stays their own.
#[cfg(unix)]
#[test]
fn a_test_file_keeps_its_owner_and_new_ones_take_that_of_their_folder() {
    use std::os::unix::fs::{MetadataExt, chown};

    let sandbox = go_project(&["Age"]);
    sandbox.write("limits_test.go", "package p\n");
    sandbox.write("sizes.go", format!("package p\n\nimport \"errors\"\n\n{}", rejecting("Size")));
    let owner = |path: &str| fs::metadata(sandbox.path(path)).map(|it| (it.uid(), it.gid())).unwrap();
    if owner("").0 == 0 {
        chown(sandbox.path(""), Some(4001), Some(4002)).unwrap();
        chown(sandbox.path("limits_test.go"), Some(4003), Some(4004)).unwrap();
    }
    let of_test = owner("limits_test.go");
    assert!(sandbox.lacuna(&["generate", "."]).stdout.contains("in 2 files"));
    assert_eq!(sandbox.lacuna(&["audit", "--save"]).status, Some(0));
    assert_eq!(owner("limits_test.go"), of_test);
    assert_eq!(["sizes_test.go", ".lacuna", ".lacuna/history.jsonl"].map(owner), [owner(""); 3]);
}

#[cfg(unix)]
#[test]
fn more_files_are_written_than_may_be_open() {
    let sandbox = go_project(&["Age"]);
    for number in 0..99 {
        sandbox.write(format!("p{number}/a.go"), format!("package p\n\nimport \"errors\"\n\n{}", rejecting("Age")));
    }
    let outcome = under_limit(&sandbox, "-n 80", "generate .");
    assert!(outcome.stdout.contains("in 100 files"), "{outcome:#?}");
}

#[cfg(unix)]
#[test]
fn a_save_that_meets_the_size_limit_changes_nothing() {
    let sandbox = go_project(&["Age"]);
    sandbox.lacuna(&["audit", "--save"]);
    let history = "\n".repeat(1000) + &sandbox.files()[".lacuna/history.jsonl"];
    sandbox.write(".lacuna/history.jsonl", &history);
    assert_eq!(under_limit(&sandbox, "-f 1", "audit --save").status, Some(2));
    assert_eq!(sandbox.files()[".lacuna/history.jsonl"], history);
    assert_eq!(fs::read_dir(sandbox.path(".lacuna")).unwrap().count(), 1);
}
