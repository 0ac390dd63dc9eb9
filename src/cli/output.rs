//! What the commands' reports share.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::Serialize;

use crate::text::{LineIndex, Unit};

pub const NOT_A_SOURCE_FILE: &str = "not a source file in a language that Lacuna reads";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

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

/// Both count from 1, and the column counts characters.
pub fn line_and_column(lines: &LineIndex, offset: u32) -> (u32, u32) {
    let position = lines.position(offset, Unit::Char);
    (position.line + 1, position.column + 1)
}

/// As in "1 file" and "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn json(report: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(report)? + "\n")
}

/// A reader that has gone away, as `head` does, is no error.
pub fn print(mut stream: impl Write, text: &str) -> Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot print the result"),
    }
}

/// True on a terminal, unless `NO_COLOR` or the like says otherwise.
pub fn stdout_takes_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}
