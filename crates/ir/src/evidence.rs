//! What stands behind "a test reaches this", and the ways between tests and the code that they test.

use std::path::PathBuf;

use crate::text::Span;

/// The name of a function or a test, or the start of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landmark {
    pub path: PathBuf,
    pub span: Span,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestedFunction {
    pub function: Landmark,
    /// It may hold although no single test can be named.
    pub is_reached: bool,
    /// Nearest first.
    pub tests: Vec<ReachingTest>,
}

impl TestedFunction {
    /// One sentence, in which the function is called `name`.
    pub fn summary(&self, name: &str) -> String {
        match self.tests.len() {
            0 if self.is_reached => format!("Test code reaches {name}, but no single test can be named."),
            0 => format!("No test reaches {name}."),
            1 => format!("1 test reaches {name}."),
            count => format!("{count} tests reach {name}."),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReachingTest {
    pub test: Landmark,
    /// The path starts in a hook or in top-level code, and not in the test's body.
    pub through_set_up: bool,
    /// The named functions on the shortest path after the test. The last is the one that is reached.
    /// Overloads that call each other count as one.
    pub calls: Vec<String>,
}

/// Where "go to test or source" leads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counterparts {
    /// The best first.
    pub destinations: Vec<Landmark>,
    /// What the user should be told, when there is nowhere to go or only a second best.
    pub remark: Option<String>,
}
