//! The measurements of coverage and mutation tools, in a form that does not depend on the report's format.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::Add;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use serde::Serialize;

use crate::text::{Position, Span};

/// One report file that a tool wrote.
#[derive(Debug, Hash)]
pub struct Report {
    pub path: PathBuf,
    /// The folder of the build that produced the report.
    pub home: PathBuf,
    pub written: SystemTime,
    /// The state of the workspace's source files at the time the report was read.
    pub sources: Arc<Stamps>,
    pub removals: Removals,
    /// Lacuna produced the report itself, by running all tests.
    pub is_own: bool,
    /// Why the report could not be read. The measurement is then empty.
    pub problem: Option<String>,
    pub measurement: Measurement,
}

/// What was removed from the workspace between the time a report was written and the time it was read.
#[derive(Debug, Default, Hash)]
pub struct Removals {
    /// The removed source and test files that git was tracking.
    pub files: Vec<PathBuf>,
    /// The folders from which something was removed, which may have been a test or only a temporary file.
    pub folders: Vec<PathBuf>,
}

pub type Stamps = BTreeMap<PathBuf, Stamp>;

/// The modification time and content hash of a file, used to tell whether a report is out of date.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Stamp {
    pub modified: SystemTime,
    pub digest: u64,
}

impl Stamp {
    pub fn digest(text: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(text.as_bytes())
    }
}

#[derive(Debug, Default, Hash)]
pub struct Measurement {
    pub tool: &'static str,
    pub is_mutation: bool,
    pub files: Vec<FileReport>,
    /// The folders to which the names in `files` may be relative.
    pub source_folders: Vec<String>,
    /// The classes or files of the tests that ran. Empty if that is not known.
    pub tests: Vec<String>,
    /// How many tests ran in each class, where the build says so.
    pub test_counts: BTreeMap<String, usize>,
    /// The kill rate, in per cent, below which the project fails its build.
    pub threshold: Option<u32>,
    pub quirks: ToolQuirks,
}

/// The peculiarities of a coverage tool that affect how its counts must be read.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct ToolQuirks {
    /// A line whose call throws counts as not run.
    pub misses_throws: bool,
    /// Loading a module runs the lines that declare its functions, and a module that is not loaded may not be listed.
    pub measures_scripts: bool,
    /// A file's counts come only from the tests in the file's own folder, as in Go without `-coverpkg`.
    pub sees_own_folder_only: bool,
    /// A line that opens a block counts as not run if the block did not run.
    pub misses_block_heads: bool,
}

#[derive(Debug, Default, Hash)]
pub struct FileReport {
    /// The source file as the report names it: a path, or a package and a file name, separated by `/`.
    pub name: String,
    /// The counts of each line, keyed by the zero-based line number.
    pub lines: BTreeMap<u32, LineCount>,
    /// The statement coverage, if the tool counts statements instead of lines.
    pub statements: Option<Share>,
    /// The start of each statement and branch that never ran, with columns in UTF-16 units.
    pub idle: Vec<Position>,
    pub functions: Vec<FunctionCount>,
    pub mutants: Vec<Mutant>,
}

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
pub struct LineCount {
    pub ran: bool,
    pub branches: Share,
}

/// How many items are covered, out of a total.
#[derive(Clone, Copy, Debug, Default, Hash, PartialEq, Serialize)]
pub struct Share {
    pub covered: u32,
    pub total: u32,
}

impl Share {
    pub fn of(is_covered: bool) -> Share {
        Share { covered: is_covered.into(), total: 1 }
    }

    pub fn missed(self) -> u32 {
        self.total - self.covered
    }

    /// The covered percentage, or `None` if there is nothing to cover.
    pub fn percent(self) -> Option<f64> {
        (self.total > 0).then(|| 100.0 * f64::from(self.covered) / f64::from(self.total))
    }
}

impl Add for Share {
    type Output = Share;

    fn add(self, other: Share) -> Share {
        Share { covered: self.covered.saturating_add(other.covered), total: self.total.saturating_add(other.total) }
    }
}

impl Sum for Share {
    fn sum<I: Iterator<Item = Share>>(shares: I) -> Share {
        shares.fold(Share::default(), Add::add)
    }
}

#[derive(Debug, Hash)]
pub struct FunctionCount {
    /// The function's name, or an empty string if the tool does not report one.
    pub name: String,
    /// The line of the function's signature or of its first statement.
    pub line: u32,
    pub ran: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct Mutant {
    pub line: u32,
    /// The mutated range with columns in UTF-16 units, if the tool reports more than the line.
    pub range: Option<(Position, Position)>,
    pub kind: MutationKind,
    pub change: MutantChange,
    pub status: MutantStatus,
}

#[derive(Clone, Debug, Hash)]
pub enum MutantChange {
    /// The code that replaced the mutated range.
    Replacement(String),
    /// The tool's own description of the change.
    Described(String),
}

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub enum MutationKind {
    Boundary,
    Condition,
    Arithmetic,
    Result,
    Call,
    Other,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub enum MutantStatus {
    Killed,
    Survived,
    /// No test runs the changed code.
    Uncovered,
    /// The mutant did not build, crashed the runner or timed out.
    Inconclusive,
}

/// The coverage of one file, according to the reports that are up to date.
#[derive(Debug)]
pub struct FileCoverage {
    pub tool: &'static str,
    /// The counts of each line, keyed by the zero-based line number.
    pub by_line: BTreeMap<u32, LineCount>,
    /// The line coverage, or the statement coverage if the tool counts statements.
    pub lines: Share,
    pub counts_statements: bool,
    pub branches: Share,
}

/// A surviving mutant: a change to the code that made no test fail.
#[derive(Debug)]
pub struct Survivor {
    pub span: Span,
    pub symbol: String,
    /// A description of the change, such as "`a >= 10` was changed to `a > 10`".
    pub change: String,
    /// The test that would kill the mutant, such as "a test with `a` at exactly `10`".
    pub needs: String,
}
