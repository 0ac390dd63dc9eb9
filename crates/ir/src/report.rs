//! What coverage and mutation tools have measured, whatever their format.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::Add;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use serde::Serialize;

use crate::text::{Position, Span};

/// One file that a tool wrote.
#[derive(Debug, Hash)]
pub struct Report {
    pub path: PathBuf,
    /// The folder of the build that made it.
    pub home: PathBuf,
    pub written: SystemTime,
    /// The workspace's sources when it was read.
    pub sources: Arc<Stamps>,
    pub removals: Removals,
    /// Lacuna itself ran all the tests for it.
    pub is_own: bool,
    /// Why it could not be read. It then holds nothing.
    pub problem: Option<String>,
    pub measurement: Measurement,
}

/// What has left the workspace between the writing of a report and its reading.
#[derive(Debug, Default, Hash)]
pub struct Removals {
    /// The sources and tests that git knew.
    pub files: Vec<PathBuf>,
    /// The folders that lost something, which may have been a test or only a temporary file.
    pub folders: Vec<PathBuf>,
}

pub type Stamps = BTreeMap<PathBuf, Stamp>;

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
    /// The folders from which the names of `files` may start.
    pub source_folders: Vec<String>,
    /// The classes or files of the tests that ran. Empty if that is not known.
    pub tests: Vec<String>,
    /// How many tests ran in each class, where the build says so.
    pub test_counts: BTreeMap<String, usize>,
    /// The kill rate, in per cent, below which the project fails its build.
    pub threshold: Option<u32>,
    pub habits: ToolQuirks,
}

/// What must be known of a tool to read its counts rightly.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct ToolQuirks {
    /// A line whose call throws counts as not run.
    pub misses_throws: bool,
    /// Loading a module runs the lines that declare its functions, and a module that is not loaded may not be listed.
    pub measures_scripts: bool,
    /// A file's counts come only from the tests in its own folder.
    pub sees_own_folder_only: bool,
    /// A line that opens a block counts as not run if the block did not run.
    pub misses_block_heads: bool,
}

#[derive(Debug, Default, Hash)]
pub struct FileReport {
    /// A path, or a package and a file name, with `/`.
    pub name: String,
    /// By line, from 0.
    pub lines: BTreeMap<u32, LineCount>,
    /// Where the tool counts statements, and not lines.
    pub statements: Option<Share>,
    /// The starts of statements and branches that never ran, in UTF-16.
    pub idle: Vec<Position>,
    pub functions: Vec<FunctionCount>,
    pub mutants: Vec<Mutant>,
}

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
pub struct LineCount {
    pub ran: bool,
    pub branches: Share,
}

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

    /// None if there is nothing to cover.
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
    /// Empty if the tool has none.
    pub name: String,
    /// That of its head, or of its first statement.
    pub line: u32,
    pub ran: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct Mutant {
    pub line: u32,
    /// In UTF-16, if the tool knows more than the line.
    pub range: Option<(Position, Position)>,
    pub kind: MutationKind,
    pub change: MutantChange,
    pub fate: MutantStatus,
}

#[derive(Clone, Debug, Hash)]
pub enum MutantChange {
    /// The code that took the place of the range.
    Replacement(String),
    /// In the tool's words.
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
    /// It did not build, crashed the runner or ran out of time.
    Inconclusive,
}

/// What fresh reports say of one file.
#[derive(Debug)]
pub struct FileCoverage {
    pub tool: &'static str,
    /// By line, from 0.
    pub by_line: BTreeMap<u32, LineCount>,
    /// Statements, where the tool counts those.
    pub lines: Share,
    pub branches: Share,
}

/// A change to the code that failed no test.
#[derive(Debug)]
pub struct Survivor {
    pub span: Span,
    pub symbol: String,
    /// As in "`a >= 10` was changed to `a > 10`".
    pub change: String,
    /// As in "a test with `a` at exactly `10`".
    pub needs: String,
}
