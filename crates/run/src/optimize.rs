//! Finds what makes a suite slow or redundant, and measures what retiring its redundant tests would save.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use itertools::Itertools;
use lacuna_engine::Snapshot;
use lacuna_ir::text::{LineIndex, Span, Unit};
use lacuna_ir::{Finding, Role, Target, TestId, TestResult, Verdict};
use regex::Regex;
use serde::Serialize;

use crate::Show;
use crate::runner::{self, Build, Control, Overlay, Unrunnable};
use crate::session::RunSession;
use crate::session::suite::Suite;

const SLOWEST_LISTED: usize = 10;

/// A requirement's id, an issue's number, or a word that marks the test of a bug.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[A-Z]{2,}[-_]\d|[Rr][Ee][Qq][-_]?\d|#\d|(?i:bug|issue|regression)").expect("a valid pattern")
});

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Optimization {
    pub tests: usize,
    /// The sum of the tests' own times.
    pub seconds: f64,
    pub slowest: Vec<Advice>,
    pub tables: Vec<Advice>,
    pub containers: Vec<Advice>,
    pub retirements: Vec<Advice>,
    pub seconds_saved: f64,
    /// The builds that were not run, and the retirements that did not hold, each with the reason.
    pub remarks: Vec<String>,
    /// The test files as they would be without the retired tests.
    #[serde(skip)]
    pub files: Overlay,
}

#[derive(Serialize)]
pub struct Advice {
    pub path: String,
    pub line: u32,
    pub name: String,
    pub seconds: f64,
    pub message: String,
}

/// Runs the suite of each build that holds one of `targets`, and changes nothing.
pub fn optimize(snapshot: &Snapshot, targets: &[Target], control: &Control, show: Show) -> Result<Optimization> {
    let mut result = Optimization::default();
    for build in runner::builds(snapshot, targets.iter().map(|target| target.path.clone())) {
        match build {
            Ok(build) => result.add(snapshot, &build, control, show)?,
            Err(Unrunnable { folder, files, reason }) => {
                let has_tests = files.iter().any(|path| snapshot.role(path) == Some(Role::Test));
                result.remarks.extend(has_tests.then(|| format!("{} was not run: {reason}", show(&folder))));
            }
        }
    }
    if result.tests == 0 {
        bail!("no test was run. {}", result.remarks.join(". "));
    }
    result.slowest.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    result.slowest.truncate(SLOWEST_LISTED);
    Ok(result)
}

impl Optimization {
    fn add(&mut self, snapshot: &Snapshot, build: &Build, control: &Control, show: Show) -> Result<()> {
        let mut session = RunSession::open(snapshot, build, control)?;
        let suite = Suite::run(&mut session, None, false)?;
        suite.require_green()?;
        self.tests += suite.run.tests.len();
        let mut retired = Vec::new();
        let mut files = Overlay::new();
        let is_test_file =
            |path: &&std::path::Path| path.starts_with(&build.folder) && snapshot.role(path) == Some(Role::Test);
        for path in snapshot.paths().filter(is_test_file) {
            let Some(file) = snapshot.file(path) else { continue };
            let (tests, findings) = (snapshot.tests_in(path)?, snapshot.findings(path)?);
            let Some(any) = tests.first() else { continue };
            let results = suite
                .run
                .tests
                .iter()
                .filter(|result| tests.iter().any(|test| build.toolchain.is_beside(result, test)))
                .collect_vec();
            let results_of = |test: &TestId| -> Vec<&TestResult> {
                results.iter().copied().filter(|result| build.toolchain.is_of(result, test)).collect()
            };
            let lines = LineIndex::new(&file.text);
            let line = |span: Span| lines.position(span.start, Unit::Char).line + 1;
            let advice = |span: Span, name: &str, seconds, message| Advice {
                path: show(&any.path),
                line: line(span),
                name: name.into(),
                seconds,
                message,
            };
            let with_code = |code| findings.iter().filter(move |finding: &&Finding| finding.code == code);
            let sleeps = with_code("sleep").map(|it| it.span).chain(snapshot.sleeps(path)?).collect_vec();
            for test in TestId::outermost(tests.clone()) {
                let seconds = time(&results_of(&test));
                let own = sleeps.iter().filter(|&&sleep| test.extent.contains(sleep)).map(|&sleep| line(sleep));
                let sleeps = own.sorted().dedup().map(|line| format!("It sleeps in line {line}.")).join(" ");
                self.seconds += seconds;
                self.slowest.extend((seconds > 0.0).then(|| advice(test.name_span, &test.name, seconds, sleeps)));
            }
            self.tables.extend(with_code("copy-paste").map(|it| advice(it.span, &it.symbol, 0.0, it.message.clone())));
            for class in snapshot.idle_containers(path)? {
                let message = "It starts a container, and takes nothing from it.".into();
                self.containers.push(advice(class.span, &class.name, time(&results), message));
            }
            let passed = |name: Span| {
                let test = tests.iter().find(|test| test.name_span.touches(name))?;
                let own = results_of(test);
                (!own.is_empty() && own.iter().all(|result| result.verdict == Verdict::Passed)).then_some(test)
            };
            let copies = with_code("duplicate-test")
                .map(|it| (it.span, it.message.split_inclusive("`.").next().unwrap_or_default().into()));
            let starts = snapshot.contained_tests(path)?.into_iter().filter_map(|it| {
                Some((it.test, format!("`{}` starts with all the statements of this test.", passed(it.longer)?.name)))
            });
            let candidates = starts.chain(copies).filter(|_| !snapshot.configuration().is_mandatory(path));
            let mut cuts = Vec::new();
            for (name, message) in candidates.unique_by(|it| it.0).sorted() {
                let Some(test) = passed(name) else { continue };
                let whole = with_comments(&file.text, test.extent.cover(test.name_span));
                if let Some(whole) = whole.filter(|&whole| !REFERENCE.is_match(file.slice(whole))) {
                    retired.push(advice(test.name_span, &test.name, time(&results_of(test)), message));
                    cuts.push(whole);
                }
            }
            if !cuts.is_empty() {
                files.insert(PathBuf::from(path), without(&file.text, cuts).into());
            }
        }
        if files.is_empty() {
            return Ok(());
        }
        session.find_exclusions(&suite)?;
        session.kept = files.clone();
        let rest = Suite::run(&mut session, None, false)?;
        match rest.trouble().or_else(|| rest.lost_since(&suite)) {
            Some(trouble) => self
                .remarks
                .push(format!("No test is retired in {}, since without the candidates {trouble}", show(&build.folder))),
            None => {
                self.seconds_saved += retired.iter().map(|test| test.seconds).sum::<f64>();
                self.retirements.append(&mut retired);
                self.files.append(&mut files);
            }
        }
        Ok(())
    }
}

/// The time of some results, without those of subtests, which their parent's includes.
fn time(results: &[&TestResult]) -> f64 {
    let is_subtest = |inner: &TestResult| {
        inner.name.rsplit_once('/').is_some_and(|(outer, _)| results.iter().any(|result| result.name == outer))
    };
    results.iter().filter(|result| !is_subtest(result)).fold(0.0, |sum, result| sum + result.seconds)
}

/// The whole lines of a test, with the comments and the blank lines above it. `None` if it shares a line with other code.
fn with_comments(text: &str, test: Span) -> Option<Span> {
    let line_start = text[..test.start as usize].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[test.end as usize..].find('\n').map_or(text.len(), |at| test.end as usize + at + 1);
    let is_alone = text[line_start..test.start as usize].trim().is_empty()
        && matches!(text[test.end as usize..line_end].trim(), "" | ";");
    let is_comment = |line: &&str| ["//", "#", "/*", "*"].iter().any(|start| line.trim_start().starts_with(start));
    let mut above = text[..line_start].split_inclusive('\n').rev().peekable();
    let comments: usize = above.peeking_take_while(is_comment).map(str::len).sum();
    let blanks: usize = above.take_while(|line| line.trim().is_empty()).map(str::len).sum();
    is_alone.then(|| Span::new(line_start - comments - blanks, line_end))
}

fn without(text: &str, cuts: Vec<Span>) -> String {
    let mut rest = text.to_owned();
    cuts.into_iter().sorted().rev().for_each(|cut| rest.replace_range(cut.range(), ""));
    rest
}
