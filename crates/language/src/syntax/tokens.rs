//! A rough tokenizer for what a syntax tree cannot show: comments, and code that has not been parsed yet. Comment
//! markers come from the language. Strings are quoted with `"`, `'`, `"""` or a backtick.

use super::CommentSyntax;

const TEXT_BLOCK: &str = "\"\"\"";

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub start: usize,
    /// A word, a quoted literal, a comment without its line's end, or one character of punctuation.
    pub text: &'t str,
    pub is_comment: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_in_word)
    }
}

/// A text's tokens without its comments, with random access and matched brackets.
pub struct Tokens<'t> {
    pub text: &'t str,
    pub all: Vec<Token<'t>>,
    /// For each token, the index of the bracket that closes it. `None` unless the token is an opening bracket that is
    /// closed.
    partners: Vec<Option<usize>>,
}

impl<'t> Tokens<'t> {
    pub fn of(text: &'t str, comments: &'t CommentSyntax) -> Self {
        let all: Vec<_> = tokens(text, comments).filter(|token| !token.is_comment).collect();
        let mut partners = vec![None; all.len()];
        let mut open = Vec::new();
        for (index, token) in all.iter().enumerate() {
            if matches!(token.text, "(" | "[" | "{") {
                open.push(index);
            } else if matches!(token.text, ")" | "]" | "}")
                && let Some(opener) = open.pop()
            {
                partners[opener] = Some(index);
            }
        }
        Tokens { text, all, partners }
    }

    /// The text of the token at an index, or an empty string beyond the last token.
    pub fn at(&self, index: usize) -> &'t str {
        self.all.get(index).map_or("", |token| token.text)
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.all.get(index).is_some_and(Token::is_word)
    }

    /// The index of the token after the bracket that closes the one at index `opener`. `None` if that token is not an
    /// opening bracket, or is never closed.
    pub fn after_group(&self, opener: usize) -> Option<usize> {
        Some((*self.partners.get(opener)?)? + 1)
    }
}

pub fn tokens<'t>(text: &'t str, comments: &'t CommentSyntax) -> impl Iterator<Item = Token<'t>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let start = text.len() - rest.len();
        let comment_length = comments.comment_length(rest);
        let length = match rest.chars().next()? {
            _ if comment_length.is_some() => comment_length,
            '`' => rest.match_indices('`').nth(1).map(|(closing, _)| closing + 1),
            '"' if rest.starts_with(TEXT_BLOCK) => text_block_length(rest),
            quote @ ('"' | '\'') => quoted_length(rest, quote),
            first if is_in_word(first) => rest.find(|next| !is_in_word(next)),
            other => Some(other.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        Some(Token { start, text: token, is_comment: comment_length.is_some() })
    })
}

/// The length of the quoted literal at the start of `text`. An unclosed literal ends with its line.
pub fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (_, '\\') => _ = characters.next(),
            (at, character) if character == quote || character == '\n' => return Some(at + 1),
            _ => {}
        }
    }
}

fn text_block_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices().skip(TEXT_BLOCK.len());
    loop {
        match characters.next()? {
            (_, '\\') => _ = characters.next(),
            (at, _) if text[at..].starts_with(TEXT_BLOCK) => return Some(at + TEXT_BLOCK.len()),
            _ => {}
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}
