//! Between the engine's offsets and the client's positions.

use lacuna_ir::text::{self, LineIndex, Span, Unit};
use tower_lsp::lsp_types::{Position, Range};

const BOM: char = '\u{feff}';

/// The engine never sees a byte order mark. The few clients that keep one in a buffer count it as a character.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

pub struct Positions<'a> {
    lines: LineIndex<'a>,
    bom_bytes: u32,
    unit: Unit,
}

impl<'a> Positions<'a> {
    /// `text` is as the client has it.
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
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span { start: start.min(end), end: start.max(end) }
    }
}
