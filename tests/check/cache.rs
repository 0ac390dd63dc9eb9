//! The cache saves work, and whatever state it is in, never changes a result.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Outcome, TempProject, lacuna_in};

const TEST: &str = "import { fee } from './fee';\nit('charges a fee', () => { fee(1); });\n";

fn project() -> TempProject {
    let source = "export const fee = (n: number) => n * 2;\nexport const tax = (n: number) => n / 5;\n";
    TempProject::with_files([("fee.ts", source), ("fee.test.ts", TEST)])
}

/// Runs `check` with the given cache folder, and returns the codes of the findings.
fn check(project: &TempProject, cache: &Path, flags: &[&str]) -> Vec<String> {
    let mut command = lacuna_in(&project.path(""), &["check", "--format", "json"]);
    let outcome = Outcome::of(command.args(flags).env("LACUNA_CACHE_DIR", cache));
    assert_eq!(outcome.stderr, "");
    outcome.findings().into_iter().map(|(_, _, code)| code).collect()
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(cache.join("entries")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| !path.ends_with("swept")).collect()
}

const FINDINGS: [&str; 2] = ["no-assertion", "untested-method"];
/// Flags that bypass the cached result, so that the run uses only the cached files.
const ANOTHER_QUESTION: [&str; 2] = ["--fail-on", "error"];

#[test]
fn a_second_run_writes_no_facts_again() {
    let project = project();
    let cache = tempfile::tempdir().unwrap();
    assert_eq!(check(&project, cache.path(), &[]), FINDINGS);
    let written = |entry: &PathBuf| fs::metadata(entry).unwrap().modified().unwrap();
    let before: Vec<_> = entries(cache.path()).into_iter().map(|entry| (written(&entry), entry)).collect();
    assert_eq!(before.len(), 4, "two files, their analysis and one answer");

    assert_eq!(check(&project, cache.path(), &[]), FINDINGS);
    assert_eq!(check(&project, cache.path(), &ANOTHER_QUESTION), FINDINGS);
    assert!(before.iter().all(|(time, entry)| written(entry) == *time));
}

#[test]
fn a_change_that_keeps_a_files_size_and_time_is_seen() {
    let project = project();
    let cache = tempfile::tempdir().unwrap();
    check(&project, cache.path(), &[]);
    let time = fs::metadata(project.path("fee.test.ts")).unwrap().modified().unwrap();
    project.write("fee.test.ts", TEST.replace("it(", "fn("));
    fs::File::options().write(true).open(project.path("fee.test.ts")).unwrap().set_modified(time).unwrap();
    assert_eq!(check(&project, cache.path(), &[]), ["undefined-variable", "untested-method"]);

    project.write("lacuna.toml", "[rules]\nundefined-variable = \"off\"\n");
    assert_eq!(check(&project, cache.path(), &[]), ["untested-method"]);
}

#[test]
fn damaged_entries_are_made_again() {
    let project = project();
    let cache = tempfile::tempdir().unwrap();
    check(&project, cache.path(), &[]);
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.truncate(bytes.len() / 2), Vec::clear, |bytes| *bytes.last_mut().unwrap() ^= 1];
    for damage in damages {
        let whole: Vec<_> = entries(cache.path()).into_iter().map(|entry| (fs::read(&entry).unwrap(), entry)).collect();
        for (mut bytes, entry) in whole.clone() {
            damage(&mut bytes);
            fs::write(entry, bytes).unwrap();
        }
        assert_eq!(check(&project, cache.path(), &[]), FINDINGS);
        assert!(whole.iter().all(|(bytes, entry)| fs::read(entry).unwrap() == *bytes));
    }
}

#[test]
fn the_entries_of_another_build_are_not_used() {
    let project = project();
    let cache = tempfile::tempdir().unwrap();
    check(&project, cache.path(), &[]);
    let before: Vec<_> = entries(cache.path()).into_iter().map(|entry| (fs::read(&entry).unwrap(), entry)).collect();

    // A copy of the binary has another timestamp, so it counts as another build. `cp` makes the copy, so that no thread
    // of this process holds it open when it is run.
    let other = cache.path().join("other");
    assert!(std::process::Command::new("cp").arg(env!("CARGO_BIN_EXE_lacuna")).arg(&other).status().unwrap().success());
    let mut command = std::process::Command::new(other);
    command.args(["check", "--format", "json"]).current_dir(project.path("")).env("LACUNA_CACHE_DIR", cache.path());
    assert_eq!(Outcome::of(&mut command).findings().len(), FINDINGS.len());
    assert!(before.iter().all(|(bytes, entry)| fs::read(entry).unwrap() != *bytes));
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    let project = project();
    assert_eq!(check(&project, &project.path("fee.ts"), &[]), FINDINGS);
}

#[test]
fn processes_share_it() {
    let project = project();
    let cache = tempfile::tempdir().unwrap();
    std::thread::scope(|threads| {
        for flags in [&[][..], &ANOTHER_QUESTION, &[], &ANOTHER_QUESTION] {
            threads.spawn(|| assert_eq!(check(&project, cache.path(), flags), FINDINGS));
        }
    });
}

#[test]
fn no_cache_leaves_no_trace() {
    let project = project();
    let cache = tempfile::tempdir().unwrap();
    assert_eq!(check(&project, cache.path(), &["--no-cache"]), FINDINGS);
    assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
}
