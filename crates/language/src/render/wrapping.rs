//! Breaks statements that are too long for their line, at their brackets, much as formatters do.

use std::ops::Range;

use itertools::Itertools;

use crate::syntax::CommentSyntax;

/// How a language breaks a line that is too long.
#[derive(Clone, Copy)]
pub struct Wrapping {
    pub width: usize,
    /// Selects one of two styles. With `Some`, a closing bracket gets a line of its own, and this text, such as a
    /// comma, follows the last item. With `None`, the bracket stays on the last item's line, and the items are indented
    /// by two levels.
    pub trailing: Option<&'static str>,
}

/// The width in columns that is assumed for a tab.
pub const TAB_WIDTH: usize = 4;

impl Wrapping {
    /// Breaks the long lines of `code`, which is indented with tabs that are each `level` columns wide.
    pub fn apply(self, code: &str, level: usize, comments: &CommentSyntax) -> String {
        let mut wrapped = String::new();
        for line in code.lines() {
            let statement = line.trim_start_matches('\t');
            if comments.starts_comment(statement) {
                wrapped += &format!("{line}\n");
            } else {
                self.add(&mut wrapped, line.len() - statement.len(), statement, level);
            }
        }
        wrapped
    }

    fn add(self, out: &mut String, depth: usize, line: &str, level: usize) {
        let room = self.width.saturating_sub(depth * level);
        // A line that starts with a regular expression or an annotation is left whole.
        let may_break = line.chars().count() > room && !line.ends_with('{') && !line.starts_with(['/', '@']);
        match may_break.then(|| self.pieces(line, room)).flatten() {
            Some(pieces) => pieces.iter().for_each(|(deeper, piece)| self.add(out, depth + deeper, piece, level)),
            None => *out += &format!("{}{line}\n", "\t".repeat(depth)),
        }
    }

    /// Splits a line into shorter lines, each with its extra indentation in levels. `room` is the number of columns
    /// available. Returns `None` if the line has no non-empty brackets to break at.
    fn pieces(self, line: &str, room: usize) -> Option<Vec<(usize, String)>> {
        let groups = groups(line, 0..line.len());
        let longest = groups.iter().filter(|group| !group.is_empty()).max_by_key(|group| group.len())?.clone();
        Some(match self.trailing {
            Some(trailing) => Self::split_as_block(line, longest, trailing, room),
            None => Self::split_as_continuation(line, &groups, longest, room),
        })
    }

    /// Breaks a line before a `.` of a call chain, or else inside `group`, and indents the continuation by two levels.
    /// `groups` are the ranges inside the line's outermost brackets, and `group` is the longest of them.
    fn split_as_continuation(
        line: &str,
        groups: &[Range<usize>],
        group: Range<usize>,
        room: usize,
    ) -> Vec<(usize, String)> {
        let links = || groups.iter().map(|group| group.end + 1).filter(|&end| line[end..].starts_with('.'));
        let link = links().rfind(|&end| end <= room).or(links().next());
        let (head, rest) = line.split_at(link.unwrap_or(group.start));
        let mut lines = vec![rest.to_owned()];
        if head.len() == group.start && rest.chars().count() + 2 * TAB_WIDTH > room {
            let items = items(line, group);
            let starts = items.iter().map(|item| item.start).chain([line.len()]);
            lines = starts.tuple_windows().map(|(start, end)| line[start..end].trim().to_owned()).collect();
        }
        [(0, head.to_owned())].into_iter().chain(lines.into_iter().map(|line| (2, line))).collect()
    }

    /// Puts each item of `group`, and then the closing bracket, on a line of its own. `trailing` follows the last item.
    fn split_as_block(line: &str, mut group: Range<usize>, trailing: &str, room: usize) -> Vec<(usize, String)> {
        // An object that is the last argument opens on the line of its call.
        while let Some(last) = items(line, group.clone()).pop()
            && line[..group.start].ends_with('(')
            && line[last.clone()].starts_with(['{', '['])
            && last.start < room
            && let [inner] = &groups(line, last)[..]
            && !inner.is_empty()
        {
            group = inner.clone();
        }
        let mut head = line[..group.start].to_owned();
        let mut items = items(line, group.clone());
        if let [only] = &mut items[..]
            && line[only.clone()].starts_with("() => ")
        {
            head += "() =>";
            only.start += "() => ".len();
        }
        let last = items.len() - 1;
        let lines = items
            .into_iter()
            .enumerate()
            .map(|(position, item)| (1, format!("{}{}", &line[item], if position == last { trailing } else { "," })));
        [(0, head)].into_iter().chain(lines).chain([(0, line[group.end..].to_owned())]).collect()
    }
}

/// The characters in `part` of a line that are outside string literals, each with its offset and the depth of brackets
/// around it.
fn structure(line: &str, part: Range<usize>) -> impl Iterator<Item = (usize, char, i32)> {
    let mut quote = None;
    let mut is_escaped = false;
    let mut depth = 0;
    line[part.clone()].char_indices().filter_map(move |(at, letter)| {
        match (quote, letter) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = (open != letter).then_some(open),
            (None, '"' | '\'' | '`') => quote = Some(letter),
            (None, _) => {
                let is_arrow = letter == '>' && line[..part.start + at].ends_with(['=', '-']);
                depth -= i32::from(")]}>".contains(letter) && !is_arrow);
                let around = depth;
                depth += i32::from("([{<".contains(letter));
                return Some((part.start + at, letter, around));
            }
        }
        None
    })
}

/// The range inside each outermost pair of brackets.
fn groups(line: &str, part: Range<usize>) -> Vec<Range<usize>> {
    let brackets = structure(line, part).filter(|&(_, letter, depth)| depth == 0 && "([{)]}".contains(letter));
    brackets.tuples().map(|(open, close)| open.0 + 1..close.0).collect()
}

/// The ranges of the comma-separated items in a group, without commas and surrounding spaces.
fn items(line: &str, group: Range<usize>) -> Vec<Range<usize>> {
    let commas = structure(line, group.clone()).filter(|&(_, letter, depth)| depth == 0 && letter == ',');
    let ends = [group.start - 1].into_iter().chain(commas.map(|comma| comma.0)).chain([group.end]);
    let trimmed = |(before, end): (usize, usize)| {
        let start = end - line[before + 1..end].trim_start().len();
        start..start + line[start..end].trim_end().len()
    };
    ends.tuple_windows().map(trimmed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(line: &str, trailing: Option<&'static str>) -> String {
        Wrapping { width: 40, trailing }.apply(line, 2, &CommentSyntax { line: "#", block: None, after_licence: &[] })
    }

    #[test]
    fn a_thunk_and_an_object_open_on_the_line_of_their_call() {
        assert_eq!(
            wrapped("expect(() => ship({ town: 'a, (b', grams: 30001, zone: 1 })).toThrow();", Some(",")),
            "expect(() =>\n\tship({\n\t\ttown: 'a, (b',\n\t\tgrams: 30001,\n\t\tzone: 1,\n\t}),\n).toThrow();\n"
        );
    }

    #[test]
    fn continued_lines_break_before_a_link_or_else_between_arguments() {
        assert_eq!(
            wrapped("assertThat(rates.crates(1)).isEqualTo(Crate.SMALL);", None),
            "assertThat(rates.crates(1))\n\t\t.isEqualTo(Crate.SMALL);\n"
        );
        assert_eq!(
            wrapped("assertThrows(IllegalStateException.class, () -> new Box<A, B>().open());", None),
            "assertThrows(\n\t\tIllegalStateException.class,\n\t\t() -> new Box<A, B>().open());\n"
        );
    }

    #[test]
    fn what_has_no_place_to_break_stays() {
        let line = format!("'{}',\n", "a(b), ".repeat(10));
        assert_eq!(wrapped(&line, Some(",")), line);
    }
}
