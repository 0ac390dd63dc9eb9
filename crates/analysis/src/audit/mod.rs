//! Ranks a workspace's test debt, for `lacuna audit`.
//!
//! [`classes`] measures how well each class is tested, [`risk`] weighs the classes, [`weak_tests`] lists the tests that
//! protect little, [`advice`] suggests a command for each class, and [`techniques`] further kinds of test.
//! `docs/audit.md` gives the formulas.

mod advice;
mod classes;
mod risk;
mod specification;
mod techniques;
mod weak_tests;

use std::path::{Path, PathBuf};

use classes::Status;
pub use classes::{Class, Measure};
use itertools::Itertools;
use lacuna_ir::{FileId, Role};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::Program;
use rayon::prelude::*;
use risk::Risks;
pub use risk::{Activity, riskiest_files};
use serde::{Deserialize, Serialize};
pub use specification::Document;
use specification::Requirements;
use techniques::Recommendation;
use weak_tests::{Flaw, TestFileAudit, WeakTest};

/// What to audit, and the inputs that come from outside the program.
pub struct AuditRequest<'a> {
    /// The files and folders to report on.
    pub paths: &'a [PathBuf],
    pub activity: &'a Activity,
    pub documents: &'a [Document],
    /// The number of classes to suggest a command for. Finding commands takes most of the audit's time.
    pub commands: usize,
    /// Formats a path for display to the user.
    pub show: &'a (dyn Fn(&Path) -> String + Sync),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    #[serde(flatten)]
    pub summary: Summary,
    /// The classes, with the riskiest first.
    pub classes: Vec<Class>,
    pub techniques: Vec<Recommendation>,
    pub weak_tests: Vec<WeakTest>,
    pub requirements: Requirements,
}

/// The part of an audit that is stored in the history file. Later releases must still be able to read these fields.
#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    pub score: u32,
    pub measure: Measure,
    pub percent: ScoreParts,
    pub totals: Totals,
}

/// The three parts of the score, in percent.
#[derive(Clone, Serialize, Deserialize)]
pub struct ScoreParts {
    /// The share of production lines that are tested.
    pub tested: u32,
    /// The share of tests that are not weak.
    pub sound: u32,
    /// The share of tested functions that have no gap.
    pub thorough: u32,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub classes: usize,
    pub untested: usize,
    pub under_tested: usize,
    pub partly_tested: usize,
    pub well_tested: usize,
    pub tests: usize,
    pub ineffective: usize,
    pub skipped: usize,
    pub slop: usize,
    pub estimated_tests: usize,
}

/// Audits the requested paths. Returns `None` if they hold no production code to test.
pub fn audit(program: &Program, index: &Index, request: &AuditRequest) -> Option<Audit> {
    let is_asked = |&file: &FileId| request.paths.iter().any(|path| program.source(file).path.starts_with(path));
    let files = || program.file_ids().filter(|&file| !program.settings(file).is_excluded);
    let sources = files().filter(|&file| program.role(file) == Role::Production).filter(is_asked).collect_vec();
    let risks = Risks::new(program, index, request.activity);
    let of_file = |&file: &FileId| classes::of(program, index, file, &risks, request);
    let mut classes: Vec<_> = sources.par_iter().flat_map_iter(of_file).collect();
    classes.sort_by(|a, b| b.risk.total_cmp(&a.risk));
    advice::add_commands(program, index, &mut classes, request.commands);

    // If the paths hold no tests, use the tests of the modules that the sources belong to.
    let tests = files().filter(|&file| program.role(file).is_test_code());
    let (mut tests, others): (Vec<_>, Vec<_>) = tests.partition(is_asked);
    if tests.iter().all(|&file| index.suite(file).tests.is_empty()) {
        let modules = sources.iter().map(|&file| program.module_root(file)).unique().collect_vec();
        tests.extend(others.into_iter().filter(|&file| modules.contains(&program.module_root(file))));
    }
    let judged: Vec<_> = tests.par_iter().map(|&file| weak_tests::of(program, index, file, request)).collect();

    let summary = Summary::of(&classes, &judged)?;
    let weak_tests = judged.into_iter().flat_map(|file| file.findings).sorted_by_key(|it| it.flaw).collect();
    let techniques = techniques::of(program, index, &sources, request);
    Some(Audit { summary, classes, techniques, weak_tests, requirements: specification::of(program, index, request) })
}

impl Summary {
    fn of(classes: &[Class], tests: &[TestFileAudit]) -> Option<Summary> {
        let with_status = |status| classes.iter().filter(|class| class.status == status).count();
        let with_flaw = |flaw| tests.iter().flat_map(|file| &file.flaws).filter(|&&it| it == Some(flaw)).count();
        let totals = Totals {
            classes: classes.len(),
            untested: with_status(Status::Untested),
            under_tested: with_status(Status::UnderTested),
            partly_tested: with_status(Status::PartlyTested),
            well_tested: with_status(Status::WellTested),
            tests: tests.iter().map(|file| file.flaws.len()).sum(),
            ineffective: with_flaw(Flaw::Ineffective),
            skipped: with_flaw(Flaw::Skipped),
            slop: with_flaw(Flaw::Slop),
            estimated_tests: classes.iter().map(|class| class.estimated_tests).sum(),
        };
        let sum = |value: fn(&Class) -> f64| classes.iter().map(value).sum::<f64>();
        let tested = share_of(sum(|class| class.share * class.lines as f64), sum(|class| class.lines as f64));
        let lost = (totals.ineffective + totals.skipped) as f64 + totals.slop as f64 / 2.0;
        let sound = share_of(totals.tests as f64 - lost, totals.tests as f64);
        let thorough = share_of(sum(|it| it.thorough_functions as f64), sum(|it| it.tested_functions as f64));
        let score = health(tested, sound, thorough);
        let measure =
            classes.iter().map(|class| class.measure).reduce(|a, b| if a == b { a } else { Measure::Mixed })?;
        let percent = ScoreParts { tested: percent(tested), sound: percent(sound), thorough: percent(thorough) };
        Some(Summary { score: self::percent(score), measure, percent, totals })
    }
}

/// Combines the three parts of the score. The arguments and the result range from 0 to 1.
fn health(tested: f64, sound: f64, thorough: f64) -> f64 {
    tested * (0.7 * sound + 0.3 * thorough)
}

fn share_of(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 1.0 } else { part / whole }
}

/// Converts a share from 0 to 1 to percent. It rounds down, so that 100 means everything and rounding never lifts a
/// figure over a threshold.
fn percent(share: f64) -> u32 {
    (100.0 * share + 1e-9) as u32
}
