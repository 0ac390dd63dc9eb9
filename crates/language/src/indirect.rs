//! How code may depend on other code without naming it, as regular expressions over its source text.
//!
//! A match only ever selects more tests for a change, so a pattern that also matches a comment does little harm.

pub struct Indirect {
    /// Matches code that starts a process, which may be the project's own program.
    pub starts_process: &'static str,
    /// Matches a mention of the language's launcher or of the running program, such as `"go"` or `os.Executable()` in
    /// Go. If production code starts a process without such a mention, the process is assumed not to run the project's
    /// code.
    pub names_own_program: &'static str,
    /// Matches code that loads other code by a computed name, or loads all the code that it finds.
    pub loads_by_name: &'static str,
    /// Matches test code that examines or runs all the code that it finds, as an architecture test does.
    pub scans_code: &'static str,
    /// Matches code that lists the files of a folder.
    pub lists_folder: &'static str,
    /// Matches code that changes process-wide state, which outlasts the test.
    pub changes_process: &'static str,
    /// Two patterns: one for a test that drives the program through a browser, and one for a build file whose default
    /// test task runs such tests.
    pub drives_browser: Option<(&'static str, &'static str)>,
}
