//! The line ends, indentation and line length of a test file. The file's own text decides first, then `.editorconfig`,
//! then neighbouring files.

use std::cmp::Reverse;
use std::path::Path;

use ec4rs::property::{EndOfLine, IndentSize, IndentStyle, MaxLineLen};
use ec4rs::{ConfigParser, Properties, PropertiesSource};
use itertools::Itertools;
use lacuna_ir::{Habit, SourceFile};

use super::folder_of;
use crate::profile::manifests_above;
use crate::registry::EDITORCONFIG;
use crate::writer::Files;

#[derive(Clone)]
pub struct Format {
    pub line_end: &'static str,
    pub indent: String,
    /// The longest line that the configuration allows, or `None` if it sets no limit.
    pub width: Option<usize>,
    /// Whether a blank line precedes the closing brace of a class.
    pub pads_ends: bool,
}

impl Format {
    /// Detects the format of the file at `path`, which need not exist. `models` are the files to imitate, the best
    /// first, and `indent` is the language's default indentation.
    pub fn of(files: &dyn Files, path: &Path, models: &[&SourceFile], indent: &str) -> Self {
        let own = files.source(path).map_or("", |file| &file.text);
        let models = || models.iter().map(|model| &*model.text);
        let settings = editorconfig(files, path);
        let set_line_end = match settings.get() {
            Ok(EndOfLine::CrLf) => Some("\r\n"),
            Ok(EndOfLine::Lf) => Some("\n"),
            _ => None,
        };
        let set_indent = match (settings.get(), settings.get()) {
            (Ok(IndentStyle::Tabs), _) => Some("\t".into()),
            (Ok(IndentStyle::Spaces), Ok(IndentSize::Value(size @ 1..=16))) => Some(" ".repeat(size)),
            _ => None,
        };
        let usual_indent = || models().find_map(indent_of).unwrap_or(indent).into();
        Format {
            line_end: line_end_of(own).or(set_line_end).or_else(|| models().find_map(line_end_of)).unwrap_or("\n"),
            indent: indent_of(own).map(String::from).or(set_indent).unwrap_or_else(usual_indent),
            width: if let Ok(MaxLineLen::Value(width)) = settings.get() { Some(width) } else { None },
            pads_ends: [own].into_iter().chain(models()).find_map(pads_end).unwrap_or(false),
        }
    }

    pub fn habits(&self) -> [Habit; 2] {
        let indent = if self.indent == "\t" { "tabs".into() } else { format!("{} spaces", self.indent.len()) };
        [("indentation", indent), ("line ends", if self.line_end == "\n" { "LF" } else { "CRLF" }.into())]
    }
}

/// The `.editorconfig` settings for a path. As in editors, a malformed file applies up to its first error.
fn editorconfig(files: &dyn Files, path: &Path) -> Properties {
    let mut nearest_first = Vec::new();
    for (config, text) in manifests_above(files.layout(), path).into_iter().filter(|it| it.0.ends_with(EDITORCONFIG)) {
        let Ok(parser) = ConfigParser::new(text.as_bytes()) else { continue };
        let is_root = parser.is_root;
        nearest_first.push((path.strip_prefix(folder_of(config)).unwrap_or(path), parser));
        if is_root {
            break;
        }
    }
    let mut settings = Properties::new();
    for (relative, parser) in nearest_first.into_iter().rev() {
        parser.map_while(Result::ok).for_each(|section| drop(section.apply_to(&mut settings, relative)));
    }
    settings.use_fallbacks();
    settings
}

fn line_end_of(text: &str) -> Option<&'static str> {
    let all = text.matches('\n').count();
    (all > 0).then(|| if text.matches("\r\n").count() * 2 > all { "\r\n" } else { "\n" })
}

/// Whether a blank line precedes the final closing brace. `None` unless the text ends with a non-empty class.
fn pads_end(text: &str) -> Option<bool> {
    let inside = text.trim_end().strip_suffix("\n}")?;
    (!inside.trim_end().ends_with('{')).then(|| inside.trim_end_matches([' ', '\t', '\r']).ends_with('\n'))
}

pub fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The commonest step by which a line is indented after an opening brace, or in a language with `def` after a colon.
fn indent_of(text: &str) -> Option<&str> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let is_def = |line: &str| line.trim_start().trim_start_matches("async ").starts_with("def ");
    let opener = if text.lines().any(is_def) { ':' } else { '{' };
    let openings = lines.tuple_windows().filter(|(line, _)| line.trim_end().ends_with(opener));
    let steps = openings.filter_map(|(line, next)| margin(next).strip_prefix(margin(line)));
    let counts = steps.filter(|step| !step.is_empty()).counts();
    counts.into_iter().max_by_key(|&(step, count)| (count, Reverse(step))).map(|(step, _)| step)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_line_that_starts_with_def_makes_colons_open_blocks() {
        assert_eq!(super::indent_of("/** @typedef {string} Id */\nfunction f() {\n  g();\n}\n"), Some("  "));
        assert_eq!(super::indent_of("async def f():\n   g()\n"), Some("   "));
    }
}
