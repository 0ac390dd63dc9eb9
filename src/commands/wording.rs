//! Formatting that the commands' reports share.

use std::borrow::Cow;

use lacuna_ir::text::{LineIndex, Unit};
use serde::Serialize;

pub const NOT_A_SOURCE_FILE: &str = "not a source file in a language that Lacuna reads";

/// A file that was not analysed.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Skipped {
    pub fn line(&self) -> String {
        format!("Skipped {}: {}\n", self.path, self.reason)
    }
}

/// The line and column of an offset. Both count from 1, and the column counts characters.
pub fn line_and_column(lines: &LineIndex, offset: u32) -> (u32, u32) {
    let position = lines.position(offset, Unit::Char);
    (position.line + 1, position.column + 1)
}

/// A number with its noun, as in "1 file" and "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Makes a name from the user's code safe to print: on one line, and with no control character that a terminal would
/// obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    let escape = |it: char| if it.is_control() { it.escape_default().collect() } else { it.to_string() };
    if text.contains(char::is_control) { text.chars().map(escape).collect::<String>().into() } else { text.into() }
}

pub fn escape_markdown(text: &str) -> String {
    let escape = |character: char| match character {
        '<' => "&lt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => format!("\\{character}"),
        _ => character.to_string(),
    };
    printable(text).chars().map(escape).collect()
}
