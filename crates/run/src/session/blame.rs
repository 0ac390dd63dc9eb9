//! Finds the lines of a file that a compiler's output complains about.

use std::path::Path;

use lacuna_ir::text::{LineIndex, Span};
use lacuna_language::toolchain::argument;
use regex::Regex;

/// The lines of the file at `path` that errors in a compiler's `output` name, each with the error's message. `text` is
/// the file's text, and `folder` is where the compiler ran.
///
/// Compilers write a position as `a.go:3:1`, `a.ts(3,1)`, `A.java:[3,1]` or `A.kt: (3, 1)`.
pub fn blamed_lines<'o>(output: &'o str, folder: &Path, path: &Path, text: &str) -> Vec<(Span, &'o str)> {
    let name = regex::escape(&argument(path, folder)).replace('/', r"[/\\]");
    let top = regex::escape(&folder.to_string_lossy());
    let Ok(place) = Regex::new(&format!(r"(?:^|\s|\./|{top}[/\\]){name}(?::\[?|:? ?\()(\d+)")) else {
        return Vec::new();
    };
    let lines = LineIndex::new(text);
    let is_warning = |line: &str| line.starts_with("w: ") || line.contains("WARN") || line.contains("warning");
    let blamed = |error: &'o str| {
        let found = place.captures(error)?;
        let line = lines.line(found[1].parse::<u32>().ok()?.checked_sub(1)?);
        let reason = error[found.get(0)?.end()..].trim_start_matches(|it: char| !it.is_alphabetic());
        Some((line, reason.trim_end()))
    };
    output.lines().filter(|line| !is_warning(line)).filter_map(blamed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compiler_is_understood_and_namesakes_and_warnings_are_not_blamed() {
        let output = "./a/t.x:2:7: undefined: Go\n\
                      a/t.x(2,1): error TS2322: no\n\
                      [ERROR] /p/a/t.x:[2,9] cannot find symbol\n\
                      e: file:///p/a/t.x:2:5 Unresolved\n\
                      [WARNING] /p/a/t.x:[1,1] deprecated\n\
                      b/a/t.x:1:1: another file";
        let blamed = blamed_lines(output, Path::new("/p"), Path::new("/p/a/t.x"), "one\ntwo\n");
        let reasons = ["undefined: Go", "error TS2322: no", "cannot find symbol", "Unresolved"];
        assert_eq!(blamed, reasons.map(|reason| (Span::new(4, 7), reason)));
    }
}
