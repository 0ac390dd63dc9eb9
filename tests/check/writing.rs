//! Writing loses no data: with concurrent runs, as another user, and under the system's resource limits.

use std::fs;
use std::process::{Command, Stdio};

use crate::support::{Outcome, TempProject, lacuna_in};

fn rejecting(name: &str) -> String {
    format!("func {name}(n int) error {{\n\tif n < 1 {{\n\t\treturn errors.New(\"low\")\n\t}}\n\treturn nil\n}}\n")
}

fn go_project(names: &[&str]) -> TempProject {
    let functions: String = names.iter().map(|name| rejecting(name)).collect();
    let source = format!("package p\n\nimport \"errors\"\n\n{functions}");
    TempProject::with_files([("go.mod", "module example.com/p\n"), ("limits.go", &source)])
}

#[cfg(unix)]
fn under_limit(project: &TempProject, limit: &str, arguments: &str) -> Outcome {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit} && exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_lacuna")]);
    Outcome::of(shell.current_dir(project.path("")).env("LACUNA_CACHE_DIR", project.path(".cache")))
}

#[cfg(unix)]
#[test]
fn runs_that_write_to_one_file_at_once_all_keep_their_tests() {
    let names = ["Age", "Weight", "Height", "Depth", "Width", "Count"];
    let project = go_project(&names);
    let start = |name| lacuna_in(&project.path(""), &["generate", name]).stdout(Stdio::null()).spawn();
    for run in names.map(start) {
        assert!(run.unwrap().wait().unwrap().success());
    }
    let tests = fs::read_to_string(project.path("limits_test.go")).unwrap();
    assert!(names.iter().all(|name| tests.contains(&format!("func Test{name}"))), "{tests}");
}

#[cfg(unix)]
#[test]
fn audits_that_save_at_once_all_keep_their_line() {
    let project = go_project(&["Age"]);
    let start = |()| lacuna_in(&project.path(""), &["audit", "--save"]).stdout(Stdio::null()).spawn();
    for run in [(); 6].map(start) {
        assert!(run.unwrap().wait().unwrap().success());
    }
    assert_eq!(project.files()[".lacuna/history.jsonl"].lines().count(), 6);
}

/// Only root can change a file's owner. For any other user, this checks that the files stay theirs.
#[cfg(unix)]
#[test]
fn a_test_file_keeps_its_owner_and_new_ones_take_that_of_their_folder() {
    use std::os::unix::fs::{MetadataExt, chown};

    let project = go_project(&["Age"]);
    project.write("limits_test.go", "package p\n");
    project.write("sizes.go", format!("package p\n\nimport \"errors\"\n\n{}", rejecting("Size")));
    let owner = |path: &str| fs::metadata(project.path(path)).map(|it| (it.uid(), it.gid())).unwrap();
    if owner("").0 == 0 {
        chown(project.path(""), Some(4001), Some(4002)).unwrap();
        chown(project.path("limits_test.go"), Some(4003), Some(4004)).unwrap();
    }
    let of_test = owner("limits_test.go");
    assert!(project.lacuna(&["generate", "."]).stdout.contains("in 2 files"));
    assert_eq!(project.lacuna(&["audit", "--save"]).status, Some(0));
    assert_eq!(owner("limits_test.go"), of_test);
    assert_eq!(["sizes_test.go", ".lacuna", ".lacuna/history.jsonl"].map(owner), [owner(""); 3]);
}

#[cfg(unix)]
#[test]
fn more_files_are_written_than_may_be_open() {
    let project = go_project(&["Age"]);
    for number in 0..99 {
        project.write(format!("p{number}/a.go"), format!("package p\n\nimport \"errors\"\n\n{}", rejecting("Age")));
    }
    let outcome = under_limit(&project, "-n 80", "generate .");
    assert!(outcome.stdout.contains("in 100 files"), "{outcome:#?}");
}

#[cfg(unix)]
#[test]
fn a_save_that_meets_the_size_limit_changes_nothing() {
    let project = go_project(&["Age"]);
    project.lacuna(&["audit", "--save"]);
    let history = "\n".repeat(1000) + &project.files()[".lacuna/history.jsonl"];
    project.write(".lacuna/history.jsonl", &history);
    assert_eq!(under_limit(&project, "-f 1", "audit --save").status, Some(2));
    assert_eq!(project.files()[".lacuna/history.jsonl"], history);
    assert_eq!(fs::read_dir(project.path(".lacuna")).unwrap().count(), 1);
}
