//! Runs each `.txtar` file under `tests/cases` as one test. The README there gives the format.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;

use itertools::Itertools;
use libtest_mimic::{Arguments, Failed, Trial};
use regex::Regex;
use support::TempProject;

/// Findings that even a sound generated test can add to its file.
const NOT_THE_GENERATORS_FAULT: [&str; 2] = ["happy-path-only", "over-mocked"];

static FILE_HEADER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^-- (.+) --\r?\n$").unwrap());
static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[ \t]*(?://|#)@ *([a-z][a-z, -]*)(\r?\n?)$").unwrap());
static TEST_PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i)test|spec").unwrap());

/// A finding's path, line and code.
type Place = (String, u64, String);
type Files = BTreeMap<String, String>;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let paths = ignore::WalkBuilder::new(&root).standard_filters(false).build().map(|entry| entry.unwrap().into_path());
    let trials =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "txtar")).sorted().map(|path| {
            let name = path.strip_prefix(&root).unwrap().with_extension("").to_string_lossy().replace('\\', "/");
            Trial::test(name, move || Case::parse(&fs::read_to_string(path)?).run())
        });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

#[derive(Default)]
struct Case {
    header: String,
    /// The case's files, with the `//@` markers removed.
    files: Files,
    marked: BTreeSet<Place>,
}

impl Case {
    fn parse(archive: &str) -> Self {
        let mut case = Case::default();
        let mut current = None;
        let mut number = 0;
        for line in archive.split_inclusive('\n') {
            if let Some(header) = FILE_HEADER.captures(line) {
                let path = header[1].to_owned();
                assert!(case.files.insert(path.clone(), String::new()).is_none(), "the case has {path} twice");
                (current, number) = (Some(path), 0);
            } else if let Some(path) = &current {
                number += 1;
                if let Some(marker) = MARKER.captures(line) {
                    case.marked.extend(marker[1].split(',').map(|code| (path.clone(), number, code.trim().into())));
                }
                case.files.get_mut(path).unwrap().push_str(&MARKER.replace(line, "$2"));
            } else {
                case.header += line;
            }
        }
        case
    }

    /// The values of the header's lines that start with `key`.
    fn field(&self, key: &str) -> Vec<&str> {
        self.header.lines().filter_map(|line| line.strip_prefix(key)?.strip_prefix(": ")).collect()
    }

    fn run(&self) -> Result<(), Failed> {
        let generates = ["kills", "writes", "never writes"].iter().any(|key| !self.field(key).is_empty());
        if !generates && self.field("checks").is_empty() {
            return Err("the header has no `checks:`, `kills:`, `writes:` or `never writes:` line".into());
        }
        let project = TempProject::with_files(&self.files);
        let found = findings(&project)?;
        let mut problems = self.judge_findings(&found);
        if generates {
            problems.extend(self.judge_generation(&project, &found)?);
        }
        if problems.is_empty() { Ok(()) } else { Err(problems.join("\n").into()) }
    }

    fn judge_findings(&self, found: &[Place]) -> Vec<String> {
        let checked = self.field("checks").into_iter().flat_map(|codes| codes.split(',')).map(str::trim).collect_vec();
        let found: BTreeSet<_> = found.iter().filter(|place| checked.contains(&place.2.as_str())).cloned().collect();
        let missed = self.marked.difference(&found).map(|place| describe("missed", place, &self.files));
        let false_alarms = found.difference(&self.marked).map(|place| describe("false alarm", place, &self.files));
        missed.chain(false_alarms).collect()
    }

    fn judge_generation(&self, project: &TempProject, found_before: &[Place]) -> Result<Vec<String>, Failed> {
        let options = self.field("options").into_iter().flat_map(str::split_whitespace).collect_vec();
        let report = generate(project, &options)?;
        let after = project.files();
        let mut written = after.clone();
        written.retain(|path, text| self.files.get(path) != Some(text));

        let mut problems = self.judge_expectations(&written);
        problems.extend(self.judge_damage(&after, &written));
        let mut found = findings(project)?;
        found.retain(|place| place.2 != "unfinished-test" || !self.field("options").concat().contains("--drafts"));
        problems.extend(new_slop(found_before, &found, &written));
        generate(project, &options)?;
        if project.files() != after {
            problems.push("a second generate changed files again".into());
        }
        if !problems.is_empty() {
            problems.push(format!("\n{report}"));
            problems.extend(written.iter().map(|(path, text)| format!("-- {path} --\n{text}")));
        }
        Ok(problems)
    }

    /// Checks the written files against the expectations in the header, and returns a message for each mismatch.
    fn judge_expectations(&self, written: &Files) -> Vec<String> {
        let gained = |path: &str, text: &str| {
            let occurrences = |files: &Files| files.get(path).map_or(0, |file| file.matches(text).count());
            occurrences(written) > occurrences(&self.files)
        };
        let mut problems = Vec::new();
        for fault in self.field("kills") {
            let parts = fault.splitn(3, " | ").collect_tuple();
            if !parts.is_some_and(|(path, old, _)| self.files.get(path).is_some_and(|text| text.contains(old))) {
                problems.push(format!("`kills: {fault}` names no text of the case"));
            }
        }
        if written.is_empty() && !self.field("kills").is_empty() {
            problems.push("wrote nothing".into());
        }
        for expectation in self.field("writes") {
            if !expectation.split_once(" | ").is_some_and(|(path, text)| gained(path, text)) {
                problems.push(format!("did not write {expectation}"));
            }
        }
        for (text, path) in self.field("never writes").into_iter().cartesian_product(written.keys()) {
            if gained(path, text) {
                problems.push(format!("wrote `{text}` in {path}"));
            }
        }
        problems
    }

    fn judge_damage(&self, after: &Files, written: &Files) -> Vec<String> {
        let lost = self.files.iter().filter(|(path, text)| !after.get(*path).is_some_and(|now| only_grew(text, now)));
        let not_tests = written.keys().filter(|path| !TEST_PATH.is_match(path));
        let mixed = written.iter().filter(|(_, text)| mixes_line_ends(text));
        itertools::chain!(
            lost.map(|(path, _)| format!("lost text in {path}")),
            not_tests.map(|path| format!("changed {path}, which is no test")),
            mixed.map(|(path, _)| format!("mixed line ends in {path}")),
        )
        .collect()
    }
}

/// Runs `check`. A skipped file fails the case, since it would otherwise look like a file without findings.
fn findings(project: &TempProject) -> Result<Vec<Place>, Failed> {
    let outcome = project.lacuna(&["check", "--format", "json", "."]);
    if !matches!(outcome.status, Some(0 | 1)) {
        return Err(format!("check exited with {:?}: {}", outcome.status, outcome.stderr).into());
    }
    match outcome.json()["skipped"].get(0) {
        Some(file) => Err(format!("check skipped {file}\n{}", outcome.stderr).into()),
        None => Ok(outcome.findings()),
    }
}

fn generate(project: &TempProject, options: &[&str]) -> Result<String, Failed> {
    let outcome = project.lacuna(&["generate", "."].into_iter().chain(options.iter().copied()).collect_vec());
    match outcome.status {
        Some(0) => Ok(outcome.stdout),
        status => Err(format!("generate exited with {status:?}: {}", outcome.stderr).into()),
    }
}

/// The findings that generation added. They are compared by their count in each file, since insertions move lines.
fn new_slop(before: &[Place], after: &[Place], written: &Files) -> Vec<String> {
    let is_new = |(path, _, code): &&Place| {
        let total = |places: &[Place]| places.iter().filter(|other| other.0 == *path && other.2 == *code).count();
        written.contains_key(path) && !NOT_THE_GENERATORS_FAULT.contains(&code.as_str()) && total(after) > total(before)
    };
    after.iter().filter(is_new).map(|place| describe("wrote slop:", place, written)).collect()
}

fn describe(problem: &str, (path, line, code): &Place, files: &Files) -> String {
    let source = files.get(path).and_then(|text| text.lines().nth(*line as usize - 1)).unwrap_or_default();
    format!("{problem} {code} at {path}:{line}: {}", source.trim())
}

/// Whether insertions alone lead from `before` to `after`.
fn only_grew(before: &str, after: &str) -> bool {
    let mut rest = after.chars();
    before.chars().all(|kept| rest.any(|character| character == kept))
}

fn mixes_line_ends(text: &str) -> bool {
    (1..text.matches('\n').count()).contains(&text.matches("\r\n").count())
}
