//! Mutant schemata in Go. An environment variable says which mutant is on, and a test in each package starts that
//! package's test binary again for each mutant, so that nothing is compiled or linked twice.

use std::path::PathBuf;

use itertools::Itertools;
use lacuna_ir::{SourceFile, TestId};
use lacuna_language::schemata::{MutatedBody, Schedule, Schemata, read_message};

pub static SCHEMATA: Schemata = Schemata {
    branch,
    ends_with_else: false,
    stops_endless_loops: true,
    header: "",
    variables: &[],
    switches,
    driver_path: |test_file, _| test_file.with_file_name("lacuna_mutants_test.go"),
    driver,
    read: read_message,
};

/// The copy is a function literal, so that it has its own labels, and its `defer` sees its own named results.
fn branch(&MutatedBody { mutant, function, head, code, .. }: &MutatedBody) -> String {
    let call = match results_of(head) {
        "" => format!("func() {{\n{code}\n}}()\nreturn"),
        results => format!("return func() {results} {{\n{code}\n}}()"),
    };
    format!("if lacunaIsOn(\"{mutant}\", \"{function}\") {{\n{call}\n}}\n")
}

/// The results in the head of a function, such as `(int, error)` in `func (s *Shop) Stock(id string) (int, error)`.
fn results_of(head: &str) -> &str {
    let mut depth = 0;
    let mut group_ends = head.char_indices().filter_map(|(at, letter)| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        (letter == ')' && depth == 0).then(|| head[at + 1..].trim())
    });
    let after_first = group_ends.next().unwrap_or_default();
    // A first group that is followed by a name and another group is the receiver.
    let name = after_first.split('(').next().unwrap_or_default();
    let is_name = !name.is_empty() && name != "func" && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    let starts_with_group = head.trim_start_matches("func").trim_start().starts_with('(');
    if starts_with_group && is_name && name != after_first {
        group_ends.next().unwrap_or_default()
    } else {
        after_first
    }
}

fn package_clause(file: &SourceFile) -> Option<String> {
    Some(format!("package {}\n\n", file.facts.code.package?))
}

fn switches(file: &SourceFile) -> Option<(PathBuf, String)> {
    Some((file.path.with_file_name("lacuna_switches.go"), package_clause(file)? + include_str!("switches.go.txt")))
}

fn driver(schedule: &Schedule) -> Option<String> {
    // A method of a testify suite is a subtest of whichever function runs that suite.
    let pattern = |(test, _): &(&TestId, &SourceFile)| match &test.function {
        Some(function) => format!("^{function}$"),
        None => format!("Suite/^{}$", test.name.rsplit(['.', ' ']).next().unwrap_or_default()),
    };
    let literal = |line: String| format!("`{}`,\n", line.replace('`', ""));
    let text = include_str!("driver.go.txt")
        .replace("STOPS_AT_FIRST_KILL", &schedule.stops_at_first_kill.to_string())
        .replace("MUTANT_LINES", &schedule.mutant_lines().map(literal).join(""))
        .replace("TEST_LINES", &schedule.tests.iter().map(pattern).map(literal).join(""));
    Some(package_clause(schedule.tests.first()?.1)? + &text)
}

#[cfg(test)]
mod tests {
    use super::results_of;

    #[test]
    fn results_follow_the_parameters_of_functions_methods_and_literals() {
        assert_eq!(results_of("func Open(path string) "), "");
        assert_eq!(results_of("func First[T any](all []T, less func(a, b T) bool) T "), "T");
        assert_eq!(results_of("func (s *Shop) Stock(id string) (count int, err error) "), "(count int, err error)");
        assert_eq!(results_of("func (s Shop) Close() "), "");
        assert_eq!(results_of("func(c Context) error "), "error");
        assert_eq!(results_of("func(limit int) func(int) bool "), "func(int) bool");
    }
}
