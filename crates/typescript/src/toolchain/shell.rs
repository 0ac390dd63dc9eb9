//! Splits a package script into commands and words. Each word keeps its original spelling, so that the shell still
//! expands its variables and globs when the command is joined again.

use std::mem::take;

use itertools::Itertools;

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// The word as it is written in the script, with its quotes.
    pub source: String,
    /// The word without its quotes.
    pub value: String,
}

/// One command of a list such as `a && b; c`, with its pipes and redirections.
#[derive(Clone, Debug)]
pub struct ShellCommand {
    pub words: Vec<Word>,
    /// What joins the command to the next one: `&&`, `;` or `&`.
    pub separator: &'static str,
}

impl Word {
    /// Creates a word that is quoted so that the shell passes it on unchanged.
    pub fn literal(value: impl Into<String>) -> Word {
        let value = value.into();
        let is_safe = !value.is_empty() && value.chars().all(|it| it.is_alphanumeric() || "-_./:=,@+".contains(it));
        let source = if is_safe {
            value.clone()
        } else if cfg!(windows) {
            format!("\"{}\"", value.replace('"', "\"\""))
        } else {
            format!("'{}'", value.replace('\'', r"'\''"))
        };
        Word { source, value }
    }

    fn parse(source: String) -> Word {
        let unquoted = shlex::split(&source).and_then(|parts| parts.into_iter().exactly_one().ok());
        Word { value: unquoted.unwrap_or_else(|| source.clone()), source }
    }

    /// Whether the word sets a variable, as in `TZ=UTC`.
    pub fn is_assignment(&self) -> bool {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        self.source.split_once('=').is_some_and(|(name, _)| is_name(name))
    }

    /// Whether a command's arguments end here, at a pipe, a redirection or `||`.
    pub fn is_operator(&self) -> bool {
        self.source.trim_start_matches(['1', '2', '&']).starts_with(['|', '>', '<'])
    }
}

impl ShellCommand {
    pub fn new(words: Vec<Word>) -> ShellCommand {
        ShellCommand { words, separator: "&&" }
    }

    /// The command's program, which is its first word that sets no variable.
    pub fn program(&self) -> &str {
        self.words.iter().find(|word| !word.is_assignment()).map_or("", |word| &word.value)
    }

    pub fn has(&self, value: &str) -> bool {
        self.words.iter().any(|word| word.value == value)
    }
}

pub fn literals(text: &str) -> Vec<Word> {
    text.split_whitespace().map(Word::literal).collect()
}

/// Splits a script into commands. Text in quotes or parentheses stays in one word.
pub fn parse(script: &str) -> Vec<ShellCommand> {
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut word = String::new();
    let mut closers = Vec::new();
    let mut letters = script.chars().chain([';']).peekable();
    while let Some(letter) = letters.next() {
        let is_redirection = letter == '&' && (word.ends_with('>') || letters.peek() == Some(&'>'));
        let ends_word = closers.is_empty() && !is_redirection && (letter.is_whitespace() || ";&".contains(letter));
        if !ends_word {
            word.push(letter);
            match (closers.last().copied(), letter) {
                (Some(closer), _) if closer == letter => closers.truncate(closers.len() - 1),
                (Some('\''), _) => {}
                (_, '\\') => word.extend(letters.next()),
                (Some('"'), _) => {}
                (_, '\'' | '"' | '`') => closers.push(letter),
                (_, '(') => closers.push(')'),
                _ => {}
            }
            continue;
        }
        if !word.is_empty() {
            words.push(Word::parse(take(&mut word)));
        }
        let separator = match letter {
            '&' if letters.next_if_eq(&'&').is_some() => "&&",
            '&' => "&",
            ';' | '\n' if letters.peek().is_some() => ";",
            ';' => "&&",
            _ => continue,
        };
        if !words.is_empty() {
            commands.push(ShellCommand { words: take(&mut words), separator });
        }
    }
    commands
}

pub fn join(commands: &[ShellCommand]) -> String {
    let mut parts = Vec::new();
    for command in commands {
        parts.extend(command.words.iter().map(|word| word.source.as_str()));
        parts.push(command.separator);
    }
    parts.pop();
    parts.join(" ")
}
