//! The statements that a test runs before an assertion.

use lacuna_ir::Term;

use super::Names;

/// One for each test.
#[derive(Clone, Default)]
pub struct SetUp {
    /// Those of the test's parameters and variables, and what they must not hide.
    pub names: Names,
    statements: String,
    /// The variables that nothing was done to, which later assertions use again.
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

    /// The variable that was declared for the same term.
    pub fn variable_for(&self, local: &Term) -> Option<String> {
        self.unchanged.iter().find(|known| known.0 == *local).map(|known| known.1.clone())
    }

    pub fn keep(&mut self, local: &Term, variable: &str) {
        self.unchanged.push((local.clone(), variable.into()));
    }

    /// From now on, an equal term is another object.
    pub fn forget(&mut self) {
        self.unchanged.clear();
    }

    /// The statements that were added since the last call.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.statements)
    }

    /// Whether the test has variables, or will have.
    pub fn is_needed(term: &Term) -> bool {
        let mut found =
            matches!(term, Term::Local { .. }) || matches!(term, Term::Mock { members, .. } if !members.is_empty());
        term.clone().each_part_mut(&mut |part| found |= SetUp::is_needed(part));
        found
    }
}
