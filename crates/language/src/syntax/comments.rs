//! How a language marks its comments.

/// The comment markers of a language. Shared code reads and writes comments only through this table.
pub struct CommentSyntax {
    /// The marker of a comment that runs to the end of its line, such as `//` or `#`.
    pub line: &'static str,
    /// The markers of block comments, if the language has them.
    pub block: Option<BlockComment>,
    /// The prefixes of line comments that may directly follow a licence header without being part of it, such as Go's
    /// `//go:build`.
    pub after_licence: &'static [&'static str],
}

/// The markers of a comment that may span several lines.
#[derive(Clone, Copy)]
pub struct BlockComment {
    /// The opening marker, such as `/*`.
    pub open: &'static str,
    /// The closing marker, such as `*/`.
    pub close: &'static str,
    /// The opening marker of a documentation comment, such as `/**`.
    pub open_documentation: &'static str,
}

impl CommentSyntax {
    /// Formats one line of text as a comment, with its line end.
    pub fn line_comment(&self, text: &str) -> String {
        format!("{} {text}\n", self.line)
    }

    /// Returns what follows the opening marker, or `None` if `text` does not start with a comment.
    pub fn strip_opening_marker<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.strip_prefix(self.line).or_else(|| text.strip_prefix(self.block?.open))
    }

    /// Removes the closing marker from the end of a block comment. Other text is returned unchanged.
    pub fn strip_closing_marker<'t>(&self, text: &'t str) -> &'t str {
        self.block.map_or(text, |block| text.trim_end_matches(block.close))
    }

    pub fn starts_comment(&self, text: &str) -> bool {
        self.strip_opening_marker(text).is_some()
    }

    pub fn starts_documentation_block(&self, text: &str) -> bool {
        self.block.is_some_and(|block| text.starts_with(block.open_documentation))
    }

    /// Whether a character is part of an opening marker. Such characters also decorate the lines of a block comment.
    pub fn is_marker_character(&self, character: char) -> bool {
        self.line.contains(character) || self.block.is_some_and(|block| block.open.contains(character))
    }

    /// Returns the length of the comment at the start of `text`, without its line end, or `None` if no comment starts
    /// there. A block comment that is never closed takes the rest of the text.
    pub(super) fn comment_length(&self, text: &str) -> Option<usize> {
        // The tokenizer asks this at every token, and the first byte nearly always settles it.
        let starts_with = |marker: &str| text.bytes().next() == marker.bytes().next() && text.starts_with(marker);
        if starts_with(self.line) {
            return Some(text.find(['\r', '\n']).unwrap_or(text.len()));
        }
        let BlockComment { open, close, .. } = self.block.filter(|block| starts_with(block.open))?;
        Some(text[open.len()..].find(close).map_or(text.len(), |inside| open.len() + inside + close.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::licence_header;
    use crate::syntax::tokens;

    const HASH: CommentSyntax = CommentSyntax { line: "#", block: None, after_licence: &[] };

    #[test]
    fn the_tokenizer_takes_its_markers_from_the_language() {
        let found: Vec<_> = tokens("a // b # c\nd", &HASH).map(|token| (token.text, token.is_comment)).collect();
        assert_eq!(found, [("a", false), ("/", false), ("/", false), ("b", false), ("# c", true), ("d", false)]);
    }

    #[test]
    fn a_licence_header_may_use_any_line_marker() {
        assert_eq!(licence_header("# Copyright A\n# MIT\n\nimport os\n", &HASH), "# Copyright A\n# MIT\n\n");
        assert_eq!(licence_header("// Copyright A\n", &HASH), "");
    }
}
