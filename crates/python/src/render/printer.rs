//! Breaks long lines in a way that Ruff and Black leave alone. Both keep a list on separate lines once a comma follows
//! its last item.

use std::ops::Range;

/// The columns of one level of indentation.
const LEVEL: usize = 4;

/// Breaks the long lines of code that is indented with tabs.
pub fn wrapped(code: &str, width: usize) -> String {
    let mut out = String::new();
    for line in code.lines() {
        let content = line.trim_start_matches('\t');
        add(&mut out, line.len() - content.len(), content, width);
    }
    out
}

fn add(out: &mut String, depth: usize, line: &str, width: usize) {
    let fits = |depth: usize, line: &str| depth * LEVEL + line.chars().count() <= width;
    let mut push = |depth: usize, line: &str| *out += &format!("{}{line}\n", "\t".repeat(depth));
    if fits(depth, line) || line.starts_with('#') {
        return push(depth, line);
    }
    if let Some(group) = closing_group(line) {
        push(depth, &line[..group.start]);
        let inside = &line[group.clone()];
        // A comma would turn a subscript into a tuple, and cannot follow a generator.
        let is_subscript = line[..group.start - 1]
            .ends_with(|last: char| last.is_alphanumeric() || "_)]".contains(last))
            && line[..group.start].ends_with('[');
        match is_subscript {
            true => add(out, depth + 1, inside, width),
            false => items(inside).into_iter().for_each(|item| add(out, depth + 1, &format!("{item},"), width)),
        }
        return *out += &format!("{}{}\n", "\t".repeat(depth), &line[group.end..]);
    }
    let assigned = outermost(line).find(|&(at, _)| line[at..].starts_with(" = ")).map(|(at, _)| at + 3);
    let start = line.starts_with("assert ").then_some("assert ".len()).or(assigned);
    let Some((head, value)) = start.map(|start| line.split_at(start)) else { return push(depth, line) };
    let operator =
        outermost(value).map(|(at, _)| at).find(|&at| [" == ", " is "].iter().any(|it| value[at..].starts_with(it)));
    let parts = match operator {
        _ if fits(depth + 1, value) => vec![value],
        Some(at) => vec![&value[..at], &value[at + 1..]],
        None => return push(depth, line),
    };
    push(depth, &format!("{head}("));
    parts.into_iter().for_each(|part| push(depth + 1, part));
    push(depth, ")");
}

/// The inside of the brackets that end a line, apart from a colon, a comma or an `as` after them.
fn closing_group(line: &str) -> Option<Range<usize>> {
    let is_bracket = |&(_, letter): &(usize, char)| "([{}])".contains(letter);
    let brackets: Vec<_> = outermost(line).filter(is_bracket).map(|(at, _)| at).collect();
    let [.., open, close] = brackets[..] else { return None };
    let rest = &line[close + 1..];
    (close > open + 1 && (matches!(rest, "" | ":" | ",") || rest.starts_with(" as "))).then_some(open + 1..close)
}

fn items(list: &str) -> Vec<&str> {
    let (mut items, mut start) = (Vec::new(), 0);
    // The commas between a lambda's parameters separate no items.
    let mut is_in_lambda = false;
    for (at, letter) in outermost(list) {
        is_in_lambda = letter != ':' && (is_in_lambda || list[at..].starts_with("lambda "));
        if letter == ',' && !is_in_lambda {
            items.push(list[start..at].trim());
            start = at + 1;
        }
    }
    items.extend(Some(list[start..].trim()).filter(|last| !last.is_empty()));
    items
}

/// The characters that are outside strings and brackets, and the outermost brackets themselves.
fn outermost(code: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    code.char_indices().filter(move |&(_, letter)| {
        match (quote, letter) {
            (Some(_), _) if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(own), _) => quote = Some(own).filter(|&own| own != letter),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(' | '[' | '{') => {
                depth += 1;
                return depth == 1;
            }
            (None, ')' | ']' | '}') => {
                depth -= 1;
                return depth == 0;
            }
            (None, _) => return depth == 0,
        }
        false
    })
}

#[cfg(test)]
mod tests {
    use super::wrapped;

    #[test]
    fn a_long_call_gets_a_line_for_each_argument() {
        let expected = "send(\n\t\"a, (b\",\n\tlambda x, y: 1,\n\t[1, 2],\n)\n";
        assert_eq!(wrapped("send(\"a, (b\", lambda x, y: 1, [1, 2])", 24), expected);
    }

    #[test]
    fn a_long_comparison_is_put_in_brackets() {
        assert_eq!(wrapped("assert name == \"a long text\"", 20), "assert (\n\tname\n\t== \"a long text\"\n)\n");
    }
}
