//! Reads `lacuna: ignore CODE` comments, and removes the findings that they silence.

use std::sync::LazyLock;

use lacuna_ir::text::{LineIndex, Span, Unit};
use lacuna_ir::{DeclSpan, FileFacts, Finding, FunctionKind, Node, NodeId, SourceFile};
use lacuna_language::Language;
use lacuna_language::syntax::CommentSyntax;
use regex::Regex;

static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"lacuna:[ \t]*ignore[ \t]+").expect("a valid pattern"));

/// The text of the comment that silences the rule `code`, including its line break.
pub fn comment(code: &str, syntax: &CommentSyntax) -> String {
    syntax.line_comment(&format!("lacuna: ignore {code}"))
}

/// Returns what follows `lacuna: ignore` on one line of a comment. The directive must start the line, or have a comment
/// marker of its own after another tool's directive, as in `// nolint // lacuna: ignore copy-paste`.
fn directive_arguments<'t>(line: &'t str, syntax: &CommentSyntax) -> Option<&'t str> {
    let directive = DIRECTIVE.find_iter(line).find(|directive| {
        let before = &line[..directive.start()];
        let starts_line = before.chars().all(|it| matches!(it, ' ' | '\t') || syntax.is_marker_character(it));
        starts_line || before.trim_end().strip_suffix(syntax.line).is_some_and(|it| it.ends_with(char::is_whitespace))
    })?;
    line[directive.end()..].split('\r').next()
}

/// Removes the findings that an ignore comment in the file covers.
pub fn remove_ignored(file: &SourceFile, findings: &mut Vec<Finding>) {
    if findings.is_empty() || !file.text.contains("lacuna:") {
        return;
    }
    let lines = LineIndex::new(&file.text);
    let syntax = Language::get(file.language).comments;
    for &comment in &file.facts.spans.comments {
        for arguments in file.slice(comment).lines().filter_map(|line| directive_arguments(line, syntax)) {
            let codes = codes(arguments);
            let scope = scope(file, &lines, comment);
            findings.retain(|it| !(codes.contains(&it.code) && (scope.start..=scope.end).contains(&it.span.start)));
        }
    }
}

/// Parses the rule codes after `ignore`. The first word that is not a code starts the free-text reason. An unknown word
/// followed by a comma is skipped, since it may be a code of a later release.
fn codes(text: &str) -> Vec<&'static str> {
    let mut codes = Vec::new();
    for word in text.split_inclusive([' ', '\t', ',']).map(str::trim).filter(|word| !word.is_empty()) {
        let name = word.split(|next: char| !next.is_alphanumeric() && next != '-').next().unwrap_or_default();
        codes.extend(super::find(name).map(|rule| rule.code));
        if !word.ends_with(',') && super::find(word).is_none() {
            break;
        }
    }
    codes
}

/// The range in which an ignore comment silences findings.
///
/// A comment after code covers its own line. Any other comment covers the next line of code, and the whole of a
/// declaration or simple statement that starts there. The body of a branch or loop is not covered.
fn scope(file: &SourceFile, lines: &LineIndex, comment: Span) -> Span {
    let FileFacts { code, spans } = &file.facts;
    let line_at = |offset: u32| lines.line(lines.position(offset, Unit::Utf8).line);
    let own_line = line_at(comment.start);
    if next_code(file, own_line.start) < comment.start {
        return own_line;
    }
    let line = line_at(next_code(file, comment.end));
    let is_on_line = |span: &Span| (line.start..=line.end).contains(&span.start);
    let declaration = |DeclSpan { name, whole }: DeclSpan, annotations: &[NodeId]| {
        let heads = annotations.iter().map(|&annotation| spans[annotation]).chain([name, whole]);
        heads.clone().any(|head| is_on_line(&head)).then(|| heads.fold(whole, Span::cover))
    };
    let functions = code.function_ids().filter(|&id| code[id].kind != FunctionKind::Initializer);
    let functions = functions.filter_map(|id| declaration(spans[id], &code[id].annotations));
    let types = code.type_ids().filter_map(|id| declaration(spans[id], &code[id].annotations));
    let variables = code.vars.iter().zip(&spans.vars).filter_map(|(var, &span)| declaration(span, &var.annotations));
    let statements = code.node_ids().filter(|&id| !is_compound(&code[id])).map(|id| spans[id]).filter(is_on_line);
    let whole = functions.chain(types).chain(variables).chain(statements).fold(line, Span::cover);
    // Cover the rest of the last line too: if that line starts inside a string, no comment can go above it.
    whole.cover(line_at(whole.end))
}

/// The first offset from `start` on that is neither white space nor in a comment.
fn next_code(file: &SourceFile, start: u32) -> u32 {
    let comments = &file.facts.spans.comments;
    let mut at = start;
    loop {
        at = (file.text.len() - file.text[at as usize..].trim_start().len()) as u32;
        match comments.get(comments.partition_point(|comment| comment.end <= at)) {
            Some(comment) if comment.start <= at => at = comment.end,
            _ => return at,
        }
    }
}

fn is_compound(node: &Node) -> bool {
    matches!(
        node,
        Node::Block(_)
            | Node::If { .. }
            | Node::Match { .. }
            | Node::Arm { .. }
            | Node::Loop { .. }
            | Node::Each { .. }
            | Node::Try { .. }
            | Node::Catch { .. }
    )
}
