//! Converts between the engine's byte offsets and the client's line and column positions.

use lacuna_ir::text::{self, LineIndex, Span, Unit};
use tower_lsp::lsp_types::{Position, Range};

const BOM: char = '\u{feff}';

/// Strips a byte order mark. The engine never sees one, but the few clients that keep it in a buffer count it as a
/// character.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

pub struct Positions<'a> {
    lines: LineIndex<'a>,
    bom_bytes: u32,
    unit: Unit,
}

impl<'a> Positions<'a> {
    /// Indexes `text`, which must be the client's version, including any byte order mark.
    pub fn new(text: &'a str, unit: Unit) -> Self {
        Positions { lines: LineIndex::new(text), bom_bytes: (text.len() - without_bom(text).len()) as u32, unit }
    }

    pub fn position(&self, offset: u32) -> Position {
        let position = self.lines.position(offset + self.bom_bytes, self.unit);
        Position::new(position.line, position.column)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn offset(&self, position: Position) -> u32 {
        let position = text::Position { line: position.line, column: position.character };
        self.lines.offset(position, self.unit).saturating_sub(self.bom_bytes)
    }

    pub fn point(&self, position: Position) -> Span {
        self.span(Range::new(position, position))
    }

    pub fn span(&self, range: Range) -> Span {
        let start = self.offset(range.start);
        let end = self.offset(range.end);
        Span { start: start.min(end), end: start.max(end) }
    }
}
