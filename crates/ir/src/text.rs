//! Byte ranges, edits, and the only conversions between offsets and line/column positions.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A half-open range of bytes in one file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether the spans overlap or are adjacent, so that a cursor at the end of a name is still on the name.
    pub fn touches(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// The smallest span that contains both spans.
    pub fn cover(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// The unit in which columns are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    Utf16,
    Char,
}

impl Unit {
    fn width(self, character: char) -> usize {
        match self {
            Unit::Utf8 => character.len_utf8(),
            Unit::Utf16 => character.len_utf16(),
            Unit::Char => 1,
        }
    }
}

/// A line and a column, both from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Line starts of a text. Lines end at LF, CRLF or a lone CR, as in LSP.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let starts = std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect();
        Self { text, starts }
    }

    pub fn position(&self, offset: u32, unit: Unit) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let column: usize = self.text[self.starts[line]..offset].chars().map(|c| unit.width(c)).sum();
        Position { line: line as u32, column: column as u32 }
    }

    /// The byte offset of a position. A position past the end of its line, or of the text, is clamped.
    pub fn offset(&self, position: Position, unit: Unit) -> u32 {
        let line = self.line(position.line);
        line.start + column_offset(self.text[line.range()].chars(), position.column, unit) as u32
    }

    /// A line without its line break.
    pub fn line(&self, line: u32) -> Span {
        let start_of = |line: usize| self.starts.get(line).copied().unwrap_or(self.text.len());
        let start = start_of(line as usize);
        Span::new(start, start + self.text[start..start_of(line as usize + 1)].trim_end_matches(['\r', '\n']).len())
    }
}

/// The byte offset of a column within one line. A column inside a character means that character's start.
pub fn column_offset(line: impl Iterator<Item = char>, column: u32, unit: Unit) -> usize {
    let mut used = 0;
    line.take_while(|&character| {
        used += unit.width(character);
        used <= column as usize && !matches!(character, '\r' | '\n')
    })
    .map(char::len_utf8)
    .sum()
}

/// Text to insert at an offset. Test generation makes no other kind of edit, so it cannot lose what a user wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Insertion {
    pub at: u32,
    pub text: String,
}

/// Applies insertions that are sorted by offset.
pub fn insert_all(text: &str, insertions: &[Insertion]) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for insertion in insertions {
        result += &text[copied..insertion.at as usize];
        result += &insertion.text;
        copied = insertion.at as usize;
    }
    result + &text[copied..]
}

/// An edit that replaces a span of text. Quick fixes are made of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

impl Replacement {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Replacement { span, text: text.into() }
    }

    pub fn insertion(at: u32, text: impl Into<String>) -> Self {
        Replacement::new(Span { start: at, end: at }, text)
    }
}

/// Returns the span `part` of `text` with the replacements applied. A replacement is skipped if it does not lie within
/// `part`, or starts inside an earlier replacement.
pub fn replace_within(text: &str, part: Span, mut replacements: Vec<Replacement>) -> String {
    replacements.sort_by_key(|replacement| replacement.span);
    let mut result = String::new();
    let mut copied = part.start;
    for Replacement { span, text: new } in replacements {
        if span.start >= copied && span.end <= part.end {
            result += &text[copied as usize..span.start as usize];
            result += &new;
            copied = span.end;
        }
    }
    result + &text[copied as usize..part.end as usize]
}

/// The length in bytes of the common prefix of two texts, and of the common suffix of what remains.
pub fn common_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    (start, old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count())
}

/// Formats code for a message: in backticks, on one line, and truncated if it is long.
pub fn excerpt(code: &str) -> String {
    const MAX_CHARS: usize = 48;
    let text = itertools::join(code.split_whitespace(), " ");
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_the_unit_that_was_asked_for() {
        let index = LineIndex::new("a\r\né😀x");
        for (unit, column) in [(Unit::Utf8, 6), (Unit::Utf16, 3), (Unit::Char, 2)] {
            assert_eq!(index.position(9, unit), Position { line: 1, column });
            assert_eq!(index.offset(Position { line: 1, column }, unit), 9);
        }
    }

    #[test]
    fn a_lone_cr_ends_a_line_and_a_form_feed_does_not() {
        let index = LineIndex::new("a\rb\u{c}c\u{2028}d");
        assert_eq!(index.position(8, Unit::Char), Position { line: 1, column: 4 });
    }

    #[test]
    fn positions_past_an_end_are_clamped() {
        let index = LineIndex::new("ab\r\ncd");
        assert_eq!(index.offset(Position { line: 0, column: 9 }, Unit::Utf16), 2);
        assert_eq!(index.offset(Position { line: 7, column: 0 }, Unit::Utf16), 6);
    }

    #[test]
    fn insertions_at_one_offset_keep_their_order() {
        let insertions = [(1, "x"), (1, "y"), (2, "z")].map(|(at, text)| Insertion { at, text: text.into() });
        assert_eq!(insert_all("ab", &insertions), "axybz");
    }
}
