//! How code may depend on other code without naming it, as regular expressions over its source text.
//!
//! A match only ever selects more tests for a change, so a pattern that also matches a comment does little harm.

pub struct Indirect {
    /// Starts a process, which may be the project's own program.
    pub starts_process: &'static str,
    /// Names the language's launcher or the running program. Production code without this starts other programs.
    pub names_own_program: &'static str,
    /// Loads code by a computed name, or all the code that it finds.
    pub loads_by_name: &'static str,
    /// In a test: examines or runs all the code that it finds, as an architecture test does.
    pub scans_code: &'static str,
    pub lists_folder: &'static str,
    /// Changes something of the process that outlasts a test.
    pub changes_process: &'static str,
    /// A test that drives the program from outside, and a build file whose usual test task runs such tests.
    pub drives_browser: Option<(&'static str, &'static str)>,
}
