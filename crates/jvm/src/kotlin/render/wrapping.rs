//! Breaks long lines so that ktlint accepts them, in its official style or in IntelliJ's.

use std::ops::Range;

use itertools::Itertools;
use lacuna_ir::SourceFile;

/// What may stand between a statement's two sides.
const OPERATORS: [&str; 4] = [" = ", " returns ", " throws ", " shouldBe "];

/// The quotes around a raw string.
const RAW: &str = "\"\"\"";

#[derive(Clone, Copy)]
pub struct Wrapping {
    /// The longest line, and the width of one level of indentation, in columns.
    pub width: usize,
    pub level: usize,
    pub has_trailing_commas: bool,
    /// An expression that spans lines starts on a line of its own, as in ktlint's official style.
    pub starts_on_new_line: bool,
}

impl Wrapping {
    /// Learns the style from the code in `models`.
    pub fn of(models: &[&SourceFile], width: usize, level: usize) -> Wrapping {
        let lines = || models.iter().flat_map(|file| file.text.lines().map(str::trim).tuple_windows::<(_, _)>());
        let last_items = lines().filter(|(_, next)| next.starts_with(')')).map(|(line, _)| line).collect_vec();
        let values = lines().map(|(line, _)| line).filter(|line| line.starts_with("val ")).collect_vec();
        let count = |lines: &[&str], ends: &[char]| lines.iter().filter(|line| line.ends_with(ends)).count();
        Wrapping {
            width,
            level,
            has_trailing_commas: count(&last_items, &[',']) * 2 > last_items.len(),
            starts_on_new_line: count(&values, &['=']) > 2 * count(&values, &['(', '{']),
        }
    }

    /// Breaks the long lines of `code`, which is indented with tabs and goes `depth` levels deep into its file.
    pub fn apply(self, code: &str, depth: usize) -> String {
        let wrapped = code.lines().flat_map(|line| {
            let statement = line.trim_start_matches('\t');
            let own = line.len() - statement.len();
            shifted(self.lines(statement, depth + own), own)
        });
        wrapped.map(|line| line + "\n").collect()
    }

    /// The lines for one statement or argument at `depth`, with their indentation relative to it.
    fn lines(self, line: &str, depth: usize) -> Vec<String> {
        let fits = line.chars().count() + depth * self.level <= self.width;
        if fits || line.ends_with('{') || line.starts_with(['/', '@']) {
            return vec![line.into()];
        }
        let groups = groups(line);
        let Some(longest) = groups.iter().filter(|group| !group.is_empty()).max_by_key(|group| group.len()) else {
            return self.after_operator(line, depth).unwrap_or(vec![line.into()]);
        };
        let starts_too_late = line[..longest.start].chars().count() + depth * self.level > self.width;
        let is_on_right = operator_end(line).is_some_and(|end| end <= longest.start);
        if is_on_right
            && (self.starts_on_new_line || starts_too_late)
            && let Some(lines) = self.after_operator(line, depth)
        {
            return lines;
        }
        let links = groups.iter().map(|group| group.end + 1).filter(|&end| line[end..].starts_with('.')).collect_vec();
        if links.len() > 1 && line.starts_with("assertThat") {
            return self.chain(line, &links, depth);
        }
        let is_lambda = line[..longest.start].ends_with('{');
        let inside = match is_lambda {
            true => self.lines(line[longest.clone()].trim(), depth + 1),
            false => self.arguments(&line[longest.clone()], depth + 1),
        };
        let rest = self.lines(&line[longest.end..], depth);
        [vec![line[..longest.start].into()], shifted(inside, 1), rest].concat()
    }

    fn after_operator(self, line: &str, depth: usize) -> Option<Vec<String>> {
        let (left, right) = line.split_at(operator_end(line)?);
        let left = self.lines(left.trim_end(), depth);
        Some([left, shifted(self.lines(right, depth + 1), 1)].concat())
    }

    /// Puts each call of a chain on its own line. `links` are the offsets of their dots.
    fn chain(self, line: &str, links: &[usize], depth: usize) -> Vec<String> {
        let mut lines = self.lines(&line[..links[0]], depth);
        for (position, (start, end)) in links.iter().copied().chain([line.len()]).tuple_windows().enumerate() {
            let follows_bracket = position == 0 && lines.len() > 1;
            match lines.last_mut().filter(|_| follows_bracket) {
                Some(bracket) => *bracket += &line[start..end],
                None => lines.extend(shifted(self.lines(&line[start..end], depth + 1), 1)),
            }
        }
        lines
    }

    fn arguments(self, list: &str, depth: usize) -> Vec<String> {
        let commas = outermost(list).filter(|&(_, letter)| letter == ',').map(|(at, _)| at + 1);
        let ends = [0].into_iter().chain(commas).chain([list.len()]);
        let mut items = ends.tuple_windows().map(|(start, end)| list[start..end].trim().to_owned()).collect_vec();
        if let Some(last) = items.last_mut().filter(|_| self.has_trailing_commas) {
            last.push(',');
        }
        items.iter().flat_map(|item| self.lines(item, depth)).collect()
    }
}

fn shifted(lines: Vec<String>, levels: usize) -> Vec<String> {
    lines.into_iter().map(|line| if line.is_empty() { line } else { "\t".repeat(levels) + &line }).collect()
}

/// The characters of a line that are outside all brackets and literals, with the outermost brackets themselves. A
/// bracket that closes what an earlier line has opened is skipped.
fn outermost(line: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quote = None;
    let mut is_escaped = false;
    let mut depth = 0;
    let mut raw_end = 0;
    line.char_indices().filter(move |&(at, letter)| {
        let is_type_bracket = !line[..at].ends_with([' ', '-']);
        match (quote, letter) {
            _ if at < raw_end => {}
            (None, '"') if let Some(rest) = line[at..].strip_prefix(RAW) => {
                raw_end = rest.find(RAW).map_or(line.len(), |length| at + length + 2 * RAW.len());
            }
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = (open != letter).then_some(open),
            (None, '"' | '\'' | '`') => quote = Some(letter),
            (None, '(' | '[' | '{' | '<') if letter != '<' || is_type_bracket => {
                depth += 1;
                return depth == 1;
            }
            (None, ')' | ']' | '}' | '>') if letter != '>' || is_type_bracket => {
                let closes_outermost = depth == 1;
                depth = i32::max(depth - 1, 0);
                return closes_outermost;
            }
            _ => return depth == 0,
        }
        false
    })
}

/// The range inside each outermost pair of parentheses or braces.
fn groups(line: &str) -> Vec<Range<usize>> {
    let brackets = outermost(line).filter(|&(_, letter)| "(){}".contains(letter));
    brackets.tuples().map(|(open, close)| open.0 + 1..close.0).collect()
}

pub fn is_assignment(statement: &str) -> bool {
    outermost(statement).any(|(at, _)| statement[at..].starts_with(" = "))
}

/// The offset at which the right side of an assignment or an infix call starts.
fn operator_end(line: &str) -> Option<usize> {
    outermost(line).find_map(|(at, _)| Some(at + OPERATORS.iter().find(|it| line[at..].starts_with(**it))?.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const STUB: &str = "every { rates.of(1) } returns Rate(\"a, (b\", mapOf<A, B>())\n";

    fn wrapped(line: &str, is_official: bool) -> String {
        Wrapping { width: 36, level: 4, has_trailing_commas: is_official, starts_on_new_line: is_official }
            .apply(line, 0)
    }

    #[test]
    fn arguments_break_outside_literals_and_type_arguments() {
        assert_eq!(wrapped(STUB, false), "every { rates.of(1) } returns Rate(\n\t\"a, (b\",\n\tmapOf<A, B>()\n)\n");
    }

    #[test]
    fn the_official_style_breaks_after_the_operator_and_puts_no_comma_in_a_lambda() {
        assert_eq!(wrapped(STUB, true), "every { rates.of(1) } returns\n\tRate(\"a, (b\", mapOf<A, B>())\n");
        assert_eq!(
            wrapped("verify { rates.store(firstOfAllRates, 2500) }\n", true),
            "verify {\n\trates.store(\n\t\tfirstOfAllRates,\n\t\t2500,\n\t)\n}\n"
        );
    }
}
