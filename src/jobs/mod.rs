//! What the command line and the MCP server both do: each job reads the disk, asks the engine, and gives a report.

pub mod affected;
pub mod audit;
pub mod improve;
pub mod validate;

use std::borrow::Cow;

/// A name from the user's code on one line, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    let escape = |it: char| if it.is_control() { it.escape_default().collect() } else { it.to_string() };
    if text.contains(char::is_control) { text.chars().map(escape).collect::<String>().into() } else { text.into() }
}

fn escape_markdown(text: &str) -> String {
    let escape = |character: char| match character {
        '<' => "&lt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => format!("\\{character}"),
        _ => character.to_string(),
    };
    printable(text).chars().map(escape).collect()
}
