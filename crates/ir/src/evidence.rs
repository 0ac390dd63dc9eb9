//! The evidence that a test reaches a function, and the links for navigating between tests and source.

use std::path::PathBuf;

use crate::text::Span;

/// A place to navigate to: the name of a function or a test, or the start of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landmark {
    pub path: PathBuf,
    pub span: Span,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestedFunction {
    pub function: Landmark,
    /// Whether test code reaches the function. This is true with an empty `tests` if the function is reached, but the
    /// call path cannot be traced back to any single test.
    pub is_reached: bool,
    /// The tests that reach the function, those with the shortest call path first.
    pub tests: Vec<ReachingTest>,
}

impl TestedFunction {
    /// A one-sentence summary, which refers to the function as `name`.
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
    /// Whether the call path starts in a hook or in top-level code, and not in the test's body.
    pub through_set_up: bool,
    /// The named functions on the shortest call path from the test, ending with the reached function. Overloads that
    /// call each other count as one.
    pub calls: Vec<String>,
}

/// Where "go to test or source" leads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counterparts {
    /// The places to go to, best first.
    pub destinations: Vec<Landmark>,
    /// A message for the user, when there is no destination or only an approximate one.
    pub remark: Option<String>,
}
