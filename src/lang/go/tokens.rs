//! A rough split of Go text into tokens, for what the tree cannot tell: comments, and code that has yet to parse.

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub start: usize,
    /// A word, a quoted literal, a comment without its line's end, or one character of punctuation.
    pub text: &'t str,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_in_word)
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let start = text.len() - rest.len();
        let through = |opener: usize, closer: &str| rest[opener..].find(closer).map(|at| opener + at + closer.len());
        let length = match rest.chars().next()? {
            '/' if rest.starts_with("//") => rest.find(['\r', '\n']),
            '/' if rest.starts_with("/*") => through(2, "*/"),
            '`' => through(1, "`"),
            quote @ ('"' | '\'') => quoted_length(rest, quote),
            first if is_in_word(first) => rest.find(|next| !is_in_word(next)),
            other => Some(other.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        Some(Token { start, text: token })
    })
}

/// The length of the literal at the start of `text`. One that is left open ends with its line.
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

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
