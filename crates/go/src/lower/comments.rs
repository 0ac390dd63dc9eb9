//! Reads the comments that Go's tools interpret: build constraints, directives and the output of examples.

use itertools::Itertools;
use lacuna_ir::{FileIr, sym};
use lacuna_language::syntax::tokens;
use rustc_hash::FxHashSet;

use crate::COMMENTS;

/// Reads the build constraint and the mark of generated code, which count only before the package clause.
pub fn read_header(text: &str, code: &mut FileIr) {
    let comments = || tokens(text, &COMMENTS).take_while(|token| token.is_comment).map(|comment| comment.text);
    code.generated = comments().flat_map(str::lines).any(|line| {
        line.strip_prefix("// Code generated ").is_some_and(|rest| rest.trim_end().ends_with("DO NOT EDIT."))
    });
    code.build_constraint = comments().find_map(|comment| argument(comment, "//go:build")).map(sym).or_else(|| {
        let lines = comments().filter_map(|comment| argument(comment, "// +build"));
        Some(lines.map(modern_constraint).join(" && ")).filter(|joined| !joined.is_empty()).as_deref().map(sym)
    });
}

/// Converts a `+build` line, where a space means "or" and a comma "and", to `//go:build` syntax.
fn modern_constraint(line: &str) -> String {
    let expression = line.split_whitespace().join(" || ").replace(',', " && ");
    if expression.contains("||") { format!("({expression})") } else { expression }
}

fn argument<'t>(comment: &'t str, directive: &str) -> Option<&'t str> {
    comment.strip_prefix(directive).filter(|rest| rest.starts_with([' ', '\t'])).map(str::trim)
}

/// The names in `//export`, `//go:wasmexport` and `//go:linkname` directives, anywhere in the file.
pub fn linked_names(text: &str) -> FxHashSet<&str> {
    const DIRECTIVES: [&str; 3] = ["//export", "//go:linkname", "//go:wasmexport"];
    if !DIRECTIVES.iter().any(|directive| text.contains(directive)) {
        return FxHashSet::default();
    }
    let arguments =
        tokens(text, &COMMENTS).filter_map(|token| DIRECTIVES.iter().find_map(|name| argument(token.text, name)));
    arguments.filter_map(|argument| argument.split_whitespace().next()).collect()
}

/// Whether `go test` runs an example with this body. The body's last group of comments must start with `Output:`.
pub fn declares_output(body: &str) -> bool {
    let mut group = Vec::new();
    let mut previous_end = 0;
    for comment in tokens(body, &COMMENTS).filter(|token| token.is_comment) {
        let gap = &body[previous_end..comment.start];
        let line_before = body[..previous_end].rsplit('\n').next().unwrap_or_default();
        let follows_code = group.len() == 1 && !line_before.trim_start().starts_with('/');
        if !gap.trim().is_empty() || gap.matches('\n').count() > 1 || follows_code {
            group.clear();
        }
        group.push(comment.text[2..].trim());
        previous_end = comment.end();
    }
    let first = group.iter().find(|line| !line.is_empty()).map(|line| line.to_lowercase()).unwrap_or_default();
    first.strip_prefix("unordered ").unwrap_or(&first).starts_with("output:")
}
