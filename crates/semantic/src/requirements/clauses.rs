//! Splits a line of text into Given, When and Then clauses.

use std::sync::LazyLock;

use lacuna_ir::Clause;
use regex::Regex;

const KEYWORDS: [&str; 5] = ["Given", "When", "Then", "And", "But"];

/// Matches the start of the next clause within a line. A lowercase `when` or `then` counts only after punctuation.
static NEXT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:[,;.]\s+(?<a>(?i:when|then))|[,;]?\s+(?<b>When|Then|WHEN|THEN|AND))[\s:]").expect("valid")
});

pub fn keyword(word: &str) -> Option<&'static str> {
    KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word.trim_end_matches([':', ','])))
}

/// The clauses of a line. The result is empty unless the line starts with a keyword.
pub fn of(text: &str) -> Vec<Clause> {
    let mut clauses = Vec::new();
    let mut rest = text;
    while let Some((word, tail)) = rest.split_once(' ')
        && let Some(keyword) = keyword(word)
    {
        let is_quoted = |end: usize| ['"', '`'].iter().any(|&quote| tail[..end].matches(quote).count() % 2 == 1);
        let bounds =
            |found: regex::Captures| Some((found.get(0)?.start(), found.name("a").or(found.name("b"))?.start()));
        let next = NEXT.captures_iter(tail).filter_map(bounds).find(|&(end, _)| !is_quoted(end));
        let (end, start) = next.unwrap_or((tail.len(), tail.len()));
        clauses.push(Clause {
            keyword,
            text: tail[..end].trim_start_matches([':', ' ']).trim_end_matches([',', ';']).into(),
        });
        rest = &tail[start..];
    }
    clauses
}
