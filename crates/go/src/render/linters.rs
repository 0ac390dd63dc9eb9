//! Reads which linters a project's golangci-lint configuration enables, and spaces code the way some of them require.

use std::path::Path;

use lacuna_language::profile::manifests_above;
use lacuna_language::writer::Files;

use crate::project::LINTER_CONFIGS;

/// The names in the `enable` lists of the nearest configuration above `path`.
pub fn enabled<'f>(files: &'f dyn Files, path: &Path) -> Vec<&'f str> {
    let mut configs = manifests_above(files.layout(), path).into_iter();
    let config = configs.find(|(config, _)| LINTER_CONFIGS.iter().any(|name| config.ends_with(name)));
    config.map(|(_, text)| enabled_in(text)).unwrap_or_default()
}

fn enabled_in(config: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let mut is_in_list = false;
    for line in config.lines().map(|line| line.split('#').next().unwrap_or_default().trim()) {
        match line.strip_prefix("- ") {
            Some(name) if is_in_list => names.push(name.trim_matches(['"', '\''])),
            None if !line.is_empty() => is_in_list = line == "enable:",
            _ => {}
        }
    }
    names
}

#[derive(Clone, Copy, PartialEq)]
enum Statement {
    Assignment,
    Call,
    /// The `if` that checks the error of the statement before it.
    ErrorCheck,
    /// Any other statement that starts with a keyword.
    Keyword,
}

/// Puts a blank line between statements of different kinds, and around each that starts with a keyword. That satisfies
/// `wsl` and `nlreturn`.
pub fn spaced(code: &str) -> String {
    let mut lines: Vec<&str> = Vec::new();
    // The last statement in each open block.
    let mut earlier: Vec<Option<Statement>> = Vec::new();
    let mut is_in_function = false;
    for line in code.lines() {
        let text = line.trim_start_matches('\t');
        let depth = line.len() - text.len();
        if !text.is_empty() {
            earlier.resize(depth + 1, None);
            is_in_function = if depth == 0 { text.starts_with("func ") } else { is_in_function };
        }
        if let Some(own) = statement(text).filter(|_| is_in_function && depth > 0) {
            let is_apart = match (earlier[depth].replace(own), own) {
                (None, _) | (Some(Statement::Assignment), Statement::ErrorCheck) => false,
                (Some(before), _) => before != own || matches!(own, Statement::Keyword | Statement::ErrorCheck),
            };
            let start = lines.iter().rposition(|line| !line.trim_start().starts_with("//")).map_or(0, |at| at + 1);
            if is_apart && start > 0 && !lines[start - 1].is_empty() {
                lines.insert(start, "");
            }
        }
        lines.push(line);
    }
    lines.iter().flat_map(|line| [*line, "\n"]).collect()
}

/// The kind of the statement that starts on a line. `None` for a line of a literal, a comment or the end of a block.
fn statement(line: &str) -> Option<Statement> {
    let head = line.split(['(', '{', '"', '`']).next().unwrap_or_default();
    match head.split(' ').next().unwrap_or_default() {
        _ if line.ends_with(',') || line.starts_with(['}', '{', '/']) => None,
        "if" if line == "if err != nil {" => Some(Statement::ErrorCheck),
        "defer" if line.ends_with(".Close()") => None,
        "defer" | "for" | "if" | "return" | "var" => Some(Statement::Keyword),
        _ if head.contains("= ") => Some(Statement::Assignment),
        first if first.ends_with(':') || head.contains(' ') => None,
        _ => line.contains('(').then_some(Statement::Call),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lists_that_enable_linters_count() {
        let config = "linters:\n  enable:\n    - wsl # spacing\n\n    - 'godot'\n  disable:\n    - nlreturn\n";
        assert_eq!(enabled_in(config), ["wsl", "godot"]);
    }

    #[test]
    fn statements_of_different_kinds_are_set_apart() {
        let code = "func a() int {\n\tt.Helper()\n\tb, err := c()\n\tif err != nil {\n\t\treturn 0\n\t}\n\t// d\n\treturn b\n}\n";
        let wanted = "func a() int {\n\tt.Helper()\n\n\tb, err := c()\n\tif err != nil {\n\t\treturn 0\n\t}\n\n\t// d\n\treturn b\n}\n";
        assert_eq!(spaced(code), wanted);
    }
}
