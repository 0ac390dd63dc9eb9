//! Aligns and breaks lines so that gofmt leaves them as they are.

use lacuna_language::render::indented;

/// A line that is longer than this has its composite literal broken into one line for each element.
const MAX_WIDTH: usize = 100;

/// Renders pairs as lines whose second parts start in one column.
pub fn aligned(pairs: &[(String, String)]) -> String {
    let width = pairs.iter().map(|(first, _)| first.chars().count()).max().unwrap_or_default();
    pairs.iter().map(|(first, second)| format!("{first:width$} {second}\n")).collect()
}

pub fn with_long_literals_broken(code: &str) -> String {
    code.lines().map(|line| broken(line) + "\n").collect()
}

fn broken(line: &str) -> String {
    let code = line.trim_start_matches('\t');
    let is_header = code.ends_with('{') || code.starts_with("//") || code.contains("func(");
    let Some((open, close)) = longest_literal(code).filter(|_| code.len() > MAX_WIDTH && !is_header) else {
        return line.to_owned();
    };
    let mut lines = String::new();
    let mut section = Vec::new();
    for element in split_outside_brackets(&code[open + 1..close], ',') {
        let element = broken(element.trim());
        match split_outside_brackets(&element, ':')[..] {
            [key, value] if !element.contains('\n') => section.push((format!("{key}:"), format!("{},", value.trim()))),
            // An element of several lines is not aligned with its neighbours.
            _ => lines += &format!("{}{element},\n", aligned(&std::mem::take(&mut section))),
        }
    }
    let whole = format!("{}\n{}{}", &code[..=open], indented(&(lines + &aligned(&section))), &code[close..]);
    let margin = &line[..line.len() - code.len()];
    format!("{margin}{}", whole.replace('\n', &format!("\n{margin}")))
}

/// The offset, the character and the bracket depth of each character outside string and rune literals. A bracket has
/// the depth of what is around it.
fn structure(code: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0_usize);
    code.char_indices().filter_map(move |(at, letter)| {
        match (quote, letter) {
            _ if is_escaped => is_escaped = false,
            (Some('"' | '\''), '\\') => is_escaped = true,
            (Some(open), _) if open == letter => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'' | '`') => quote = Some(letter),
            (None, '(' | '[' | '{') => {
                depth += 1;
                return Some((at, letter, depth - 1));
            }
            (None, ')' | ']' | '}') => {
                depth = depth.saturating_sub(1);
                return Some((at, letter, depth));
            }
            (None, _) => return Some((at, letter, depth)),
        }
        None
    })
}

/// The offsets of the braces around the longest composite literal that has elements.
fn longest_literal(code: &str) -> Option<(usize, usize)> {
    let mut open = Vec::new();
    let pairs = structure(code).filter_map(|(at, letter, _)| {
        open.extend((letter == '{').then_some(at));
        (letter == '}').then(|| Some((open.pop()?, at)))?
    });
    pairs.filter(|(open, close)| close - open > MAX_WIDTH / 4).max_by_key(|(open, close)| close - open)
}

fn split_outside_brackets(code: &str, separator: char) -> Vec<&str> {
    let ends = structure(code).filter(|&(_, letter, depth)| letter == separator && depth == 0).map(|(at, ..)| at);
    let mut start = 0;
    ends.chain([code.len()]).map(|end| &code[std::mem::replace(&mut start, end + 1)..end]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_literal_gets_one_aligned_line_for_each_field() {
        let long = "x".repeat(90);
        let code = with_long_literals_broken(&format!("want := View{{ID: 7, Title: \"{long}, {{\"}}"));
        assert_eq!(code, format!("want := View{{\n\tID:    7,\n\tTitle: \"{long}, {{\",\n}}\n"));
    }
}
