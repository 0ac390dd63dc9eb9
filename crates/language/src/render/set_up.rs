//! The statements that a test runs before an assertion.

use lacuna_ir::Term;

use super::Names;

/// The set-up statements and local variables of one test.
#[derive(Clone, Default)]
pub struct SetUp {
    /// The names of the test's parameters and variables, and the outer names that they must not shadow.
    pub names: Names,
    statements: String,
    /// The variables that no statement has changed, each with its initial term. Later assertions reuse them.
    unchanged: Vec<(Term, String)>,
}

impl SetUp {
    pub fn new(names: Names) -> Self {
        SetUp { names, ..SetUp::default() }
    }

    pub fn add(&mut self, statement: &str) {
        self.statements += statement;
        self.statements += "\n";
    }

    /// The unchanged variable that was declared for an equal term, if there is one.
    pub fn variable_for(&self, local: &Term) -> Option<String> {
        self.unchanged.iter().find(|known| known.0 == *local).map(|known| known.1.clone())
    }

    pub fn keep(&mut self, local: &Term, variable: &str) {
        self.unchanged.push((local.clone(), variable.into()));
    }

    /// Stops reusing the variables declared so far, so that an equal term creates a new object.
    pub fn forget(&mut self) {
        self.unchanged.clear();
    }

    /// Removes and returns the set-up statements that have been added since `take` was last called.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.statements)
    }

    /// Whether rendering a term declares a variable, because it holds a local or a mock with stubs.
    pub fn is_needed(term: &Term) -> bool {
        let mut found =
            matches!(term, Term::Local { .. }) || matches!(term, Term::Mock { members, .. } if !members.is_empty());
        term.clone().each_part_mut(&mut |part| found |= SetUp::is_needed(part));
        found
    }
}
