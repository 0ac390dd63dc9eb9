//! Splits a Gradle script, in Groovy or Kotlin, into statements and the blocks around them. Nothing is evaluated.

use std::sync::LazyLock;

use regex::Regex;

/// Matches a comment, a string literal, or any one character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|."#)
        .expect("a valid pattern")
});

#[derive(Debug)]
pub struct Statement {
    /// The head of each block around the statement, such as `dependencies`, outermost first.
    pub blocks: Vec<String>,
    /// The statement's text without comments. The head of a block is a statement too.
    pub text: String,
}

pub fn statements(script: &str) -> Vec<Statement> {
    let mut found = Vec::new();
    // `blocks` holds the head of each open block, with the number of parentheses that were open where it began.
    let (mut blocks, mut text, mut parentheses) = (Vec::<(String, u32)>::new(), String::new(), 0);
    let script = script.replace('\r', "\n");
    for token in TOKEN.find_iter(&script).map(|token| token.as_str()).chain([";"]) {
        let goes_on = token == "\n" && (parentheses > 0 || text.trim_end().ends_with(','));
        match token {
            "{" | "}" | ";" | "\n" if !goes_on => {
                let statement = std::mem::take(&mut text).trim().to_owned();
                if !statement.is_empty() {
                    let around = blocks.iter().map(|block| block.0.clone()).collect();
                    found.push(Statement { blocks: around, text: statement.clone() });
                }
                match token {
                    "{" => blocks.push((statement, std::mem::take(&mut parentheses))),
                    "}" => parentheses = blocks.pop().map_or(0, |block| block.1),
                    _ => {}
                }
            }
            _ if token.starts_with("//") || token.starts_with("/*") => {}
            _ => {
                parentheses = match token {
                    "(" | "[" => parentheses + 1,
                    ")" | "]" => parentheses.saturating_sub(1),
                    _ => parentheses,
                };
                text += token;
            }
        }
    }
    found
}

impl Statement {
    /// The name that the statement starts with, which Kotlin may put in quotes.
    pub fn verb(&self) -> &str {
        verb(&self.text)
    }

    pub fn is_in(&self, block: &str) -> bool {
        self.blocks.iter().any(|head| verb(head) == block)
    }

    /// The statement's string literals, without their quotes.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        texts(&self.text)
    }
}

pub fn verb(code: &str) -> &str {
    code.trim_start_matches(['"', '`']).split(|next: char| !next.is_alphanumeric()).next().unwrap_or_default()
}

pub fn texts(code: &str) -> impl Iterator<Item = &str> {
    let literals = TOKEN.find_iter(code).map(|token| token.as_str()).filter(|token| token.starts_with(['"', '\'']));
    literals.map(|literal| literal.trim_matches(['"', '\'']))
}
