//! The rules for an architecture test, which say what parts of a module do not use each other.

use itertools::Itertools;

pub struct Architecture {
    /// The package or the folder, below the module's root, that holds all components.
    pub base: Vec<String>,
    /// One rule for each component that keeps away from another, and that breaches no rule today.
    pub rules: Vec<Rule>,
    pub is_acyclic: bool,
}

/// A component is a package or a folder with all that is below it. Its name is its path from the base, with slashes.
pub struct Rule {
    pub component: String,
    pub allowed: Vec<String>,
    pub forbidden: Vec<String>,
}

impl Architecture {
    /// The full name of a component, with `separator` between its steps.
    pub fn qualified(&self, component: &str, separator: &str) -> String {
        self.base.iter().map(String::as_str).chain(component.split('/')).join(separator)
    }
}

impl Rule {
    /// The rule as a sentence, from which its test is named.
    pub fn title(&self) -> String {
        match self.allowed.len() {
            0 => format!("{} uses no other component", self.component),
            1 | 2 => format!("{} uses only {}", self.component, self.allowed.join(" and ")),
            _ => format!("{} keeps to its dependencies", self.component),
        }
    }
}
