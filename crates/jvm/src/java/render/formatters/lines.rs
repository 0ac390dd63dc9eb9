//! Lays out the members of a test class line by line.

use super::syntax::{Statement, split};
use super::{Formatter, google, spring};

const TEXT_BLOCK: &str = "\"\"\"";

impl Formatter {
    /// Lays out members that are indented with tabs of `tab` columns, and that will get a margin of `margin` columns.
    pub fn apply(self, code: &str, margin: usize, tab: usize) -> String {
        let mut formatted = String::new();
        let mut lines = code.lines();
        // The indentation at which the anonymous class that is being moved to a line of its own ends.
        let mut class_end = None;
        while let Some(line) = lines.next() {
            let mut text = line.trim_start_matches('\t').to_owned();
            let own = &line[..line.len() - text.len()];
            let indent = &format!("{own}{}", if class_end.is_some() { "\t\t" } else { "" });
            if class_end == Some(own) {
                class_end = None;
            } else if self != Formatter::Spring && text.contains(" = new ") && text.ends_with("() {") {
                (text, class_end) = (text.replacen(" = ", " =\n\t\t", 1), Some(own));
            }
            let room = self.width().saturating_sub(margin + indent.len() * tab);
            if text.ends_with(TEXT_BLOCK) {
                let head =
                    if self == Formatter::Spring { text } else { text.replace(" = ", &format!(" =\n{indent}\t\t")) };
                formatted += &format!("{indent}{head}\n");
                for line in lines.by_ref() {
                    formatted += &format!("{line}\n");
                    if line.contains(TEXT_BLOCK) {
                        break;
                    }
                }
                continue;
            }
            // Both formatters join the lines of a statement before they break it anew.
            while !is_whole(&text)
                && let Some(next) = lines.next().map(str::trim_start)
            {
                text += if next.starts_with(['.', '}']) || text.ends_with(['(', '{']) { "" } else { " " };
                text += next;
            }
            let laid_out = match text.strip_suffix(';') {
                _ if text.starts_with('@') => self.annotation(&text, room, tab),
                _ if text.starts_with(['/', '}']) => text,
                Some(statement) if self == Formatter::Spring => spring::layout(&Statement::read(statement), room, tab),
                _ if text.chars().count() <= room => text,
                Some(statement) => google::layout(&Statement::read(statement), room, tab),
                None => self.heading(&text, room),
            };
            formatted.extend(
                laid_out.split('\n').map(|it| if it.is_empty() { "\n".into() } else { format!("{indent}{it}\n") }),
            );
        }
        formatted
    }

    /// Lays out an annotation, whose last argument may be an array.
    fn annotation(self, text: &str, room: usize, tab: usize) -> String {
        let Some((head, array)) = text.strip_suffix("})").and_then(|rest| rest.split_once('{')) else {
            return text.into();
        };
        let items = split(array, ',', 0).into_iter().map(str::trim_start).collect::<Vec<_>>();
        if self == Formatter::Spring {
            return filled(format!("{head}{{"), &items, room, tab) + " })";
        }
        let is_one_line = |margin: usize, line: &str| margin + line.chars().count() <= room;
        let (name, arguments) = head.split_once('(').unwrap_or((head, ""));
        let (earlier, key) = arguments
            .rsplit_once(", ")
            .map_or((String::new(), arguments), |(first, key)| (format!("\t\t{first},\n"), key));
        let one_per_line =
            |indent: &str| items.iter().map(|item| format!("\n{indent}\t{item}")).collect::<Vec<_>>().join(",");
        match arguments {
            "" if is_one_line(0, text) => text.into(),
            "" => format!("{head}{{{}\n}})", one_per_line("")),
            // An array that has a name always starts a line, unless it is the only argument.
            _ if earlier.is_empty() && is_one_line(0, text) => text.into(),
            _ if is_one_line(2 * tab, &format!("{key}{{{array}}})")) => {
                format!("{name}(\n{earlier}\t\t{key}{{{array}}})")
            }
            _ => format!("{name}(\n{earlier}\t\t{key}{{{}\n\t\t}})", one_per_line("\t\t")),
        }
    }

    /// Breaks a method's heading before `throws`, and for google-java-format also before a name that does not fit.
    fn heading(self, text: &str, room: usize) -> String {
        let broken = text.replacen(" throws ", "\n\t\tthrows ", 1);
        let is_too_long = broken.lines().next().is_some_and(|first| first.chars().count() > room);
        match broken.split_once("void ").filter(|_| is_too_long && self != Formatter::Spring) {
            Some((modifiers, rest)) => format!("{modifiers}void\n\t\t{}", rest.replace('\n', "\n\t\t")),
            None => broken,
        }
    }
}

/// Whether a line ends a statement, a heading or an annotation, or is a comment.
fn is_whole(text: &str) -> bool {
    match text.chars().next() {
        None | Some('/') => true,
        Some('@') => {
            !text.ends_with(['{', ',']) && (!text.contains("({") && !text.contains("= {") || text.ends_with("})"))
        }
        _ => text.ends_with([';', '{', '}']),
    }
}

/// Appends items to a line, and starts a continuation whenever the next one does not fit.
fn filled(mut text: String, items: &[&str], room: usize, tab: usize) -> String {
    let mut column = text.chars().count();
    for (position, item) in items.iter().enumerate() {
        let is_last = position + 1 == items.len();
        let width = item.chars().count() + if is_last { " })".len() } else { ",".len() };
        let (gap, start) = if column + 1 + width <= room { (" ", column + 1) } else { ("\n\t\t", 2 * tab) };
        text += &format!("{gap}{item}{}", if is_last { "" } else { "," });
        column = start + width;
    }
    text
}
