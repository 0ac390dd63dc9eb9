//! Breaks statements into lines where Prettier would, so that a project's formatter leaves new tests unchanged.
//!
//! The writer puts each simple statement on one line. This module parses such a line and follows Prettier's rules for
//! the few kinds of syntax that tests use: assignments, objects, arrays, calls, arrow functions and member chains.

mod calls;
mod document;

use itertools::Itertools;
use lacuna_language::syntax::{Parser, Syntax};

use self::document::Document;
use self::document::Document::{Hanging, IfBroken, Line, Sequence};
use crate::PLAIN;
use crate::mask::mask;

/// Prettier keeps a value beside a key that is shorter than the indentation plus this many columns.
const MIN_OVERLAP_FOR_BREAK: usize = 3;

#[derive(Clone, Copy)]
pub struct Printer {
    /// The columns that a whole line may take.
    pub width: usize,
    /// The columns of one level of indentation.
    pub level: usize,
    /// What follows the last argument of a call that is broken: a comma, or nothing.
    pub trailing: &'static str,
    /// What follows the last item of an object or an array that is broken: a comma, or nothing.
    pub trailing_in_literals: &'static str,
}

impl Printer {
    /// Formats `code`, which is indented with tabs and will get a further `margin` of columns.
    pub fn format(self, code: &str, margin: usize) -> String {
        let mut parser = Parser::default();
        let width = self.width.saturating_sub(margin);
        let mut format_line = |line: &str| {
            let statement = line.trim_start_matches('\t');
            let depth = line.len() - statement.len();
            let is_short = depth * self.level + statement.chars().count() <= width;
            // A list of several objects or lists is broken even if it fits.
            if is_short && !statement.contains("}, {") && !statement.contains("], [") {
                return None;
            }
            let document = self.line(&mut parser, statement)?;
            Some(document::print(&document, depth, self.level, width))
        };
        code.lines().map(|line| format_line(line).unwrap_or_else(|| line.into()) + "\n").collect()
    }

    /// The document for a line that is a whole statement, or a row of a table. `None` for any other line.
    fn line(self, parser: &mut Parser, line: &str) -> Option<Document> {
        let code = line.trim_end_matches([';', ',']);
        let is_row = line.ends_with(',');
        let source = if is_row { format!("({code})") } else { code.into() };
        let tree = parser.parse(&PLAIN, mask, &source).ok()?;
        let is_damaged = |node: Syntax| node.kind() == "ERROR" || node.text().is_empty();
        if tree.root().descendants().any(is_damaged) || code.ends_with('{') {
            return None;
        }
        let statement = parts(tree.root()).exactly_one().ok()?;
        let first = parts(statement).next()?;
        let document = match statement.kind() {
            "expression_statement" if is_row => self.expression(parts(first).next()?),
            "expression_statement" if first.kind() == "call_expression" => self.call(first, true).0,
            "expression_statement" => self.expression(first),
            "throw_statement" => Sequence(vec![Document::text("throw "), self.expression(first)]),
            "lexical_declaration" => {
                let value = first.field("value")?;
                self.assignment(source[..value.span().start as usize].trim_end(), value, false)
            }
            _ => return None,
        };
        Some(Sequence(vec![document, Document::text(&line[code.len()..])]))
    }

    fn expression(self, node: Syntax) -> Document {
        self.breakable(node).unwrap_or_else(|| Document::text(node.text()))
    }

    /// The document for an expression, or `None` if it has no place to break.
    fn breakable(self, node: Syntax) -> Option<Document> {
        let first = parts(node).next()?;
        Some(match node.kind() {
            "object" => self.list(["{", "}"], " ", parts(node).map(|entry| self.expression(entry)).collect(), false),
            "array" => {
                let is_compound = |item: Syntax| matches!(item.kind(), "object" | "array") && parts(item).count() > 1;
                let is_table = parts(node).count() > 1
                    && parts(node).all(is_compound)
                    && parts(node).map(Syntax::kind).all_equal();
                self.list(["[", "]"], "", parts(node).map(|item| self.expression(item)).collect(), is_table)
            }
            "pair" => {
                let is_short = first.text().len() < self.level + MIN_OVERLAP_FOR_BREAK;
                self.assignment(&format!("{}:", first.text()), node.field("value")?, is_short)
            }
            "assignment_expression" => self.assignment(&format!("{} =", first.text()), node.field("right")?, false),
            "call_expression" | "new_expression" => self.call(node, false).0,
            "arrow_function" => self.arrow(node, false)?,
            "await_expression"
            | "spread_element"
            | "as_expression"
            | "member_expression"
            | "parenthesized_expression" => {
                let (before, after) = around(node, first);
                Sequence(vec![Document::text(before), self.expression(first), after_cast(after)])
            }
            _ => return None,
        })
    }

    /// Items between brackets, on one line or each on its own. `padding` stands inside the brackets on one line.
    fn list(self, [open, close]: [&str; 2], padding: &'static str, items: Vec<Document>, is_broken: bool) -> Document {
        let separator = Sequence(vec![Document::text(","), Line(" ")]);
        let items = Sequence(Itertools::intersperse(items.into_iter(), separator).collect());
        let inner = Document::indent(vec![
            Line(padding),
            items,
            IfBroken(if open == "(" { self.trailing } else { self.trailing_in_literals }),
        ]);
        let parts = vec![Document::text(open), inner, Line(padding), Document::text(close)];
        if is_broken { Document::broken(parts) } else { Document::group(parts) }
    }

    /// `target` ends with its `=` or its `:`.
    fn assignment(self, target: &str, value: Syntax, has_short_key: bool) -> Document {
        let awaited = if value.kind() == "await_expression" { parts(value).next().unwrap_or(value) } else { value };
        let document = self.expression(value);
        let placed = if has_short_key || matches!(value.kind(), "true" | "false" | "number" | "template_string") {
            Sequence(vec![Document::text(" "), document])
        } else if awaited.kind() == "string" || self.is_short_chain(awaited) {
            Document::group(vec![Document::indent(vec![Line(" "), document])])
        } else {
            Hanging(Box::new(document))
        };
        Document::group(vec![Document::text(target), placed])
    }

    /// With `is_hugged` the function is the last argument of a call, and its body is followed by the call's end.
    fn arrow(self, node: Syntax, is_hugged: bool) -> Option<Document> {
        let body = node.field("body")?;
        let head = Document::text(around(node, body).0.trim_end());
        if body.text().starts_with(['[', '{']) || body.text().starts_with("({") {
            return Some(Document::group(vec![head, Document::text(" "), self.expression(body)]));
        }
        let mut parts = vec![head, Document::indent(vec![Line(" "), self.expression(body)])];
        if is_hugged {
            parts.extend([IfBroken(self.trailing), Line("")]);
        }
        Some(Document::group(parts))
    }
}

/// The text that follows an expression. The type argument of `as Parameters<typeof f>[0]` may go on a line of its own.
fn after_cast(text: &str) -> Document {
    let Some((start, end)) = text.find("<typeof ").zip(text.rfind('>')) else { return Document::text(text) };
    let argument = Document::indent(vec![Line(""), Document::text(&text[start + 1..end])]);
    Document::group(vec![Document::text(&text[..=start]), argument, Line(""), Document::text(&text[end..])])
}

fn parts(node: Syntax) -> impl Iterator<Item = Syntax> + Clone {
    node.children().filter(|child| child.is_named())
}

/// The text of `node` before its part `inner`, and the text after it.
fn around<'t>(node: Syntax<'t>, inner: Syntax) -> (&'t str, &'t str) {
    let start = (inner.span().start - node.span().start) as usize;
    (&node.text()[..start], &node.text()[start + inner.text().len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn formatted(line: &str) -> String {
        Printer { width: 40, level: 2, trailing: ",", trailing_in_literals: "," }.format(line, 0)
    }

    #[test]
    fn a_last_object_opens_on_the_line_of_its_call() {
        assert_eq!(
            formatted("expect(save).toHaveBeenCalledWith(7, { name: 'Ada' });"),
            "expect(save).toHaveBeenCalledWith(7, {\n\tname: 'Ada',\n});\n"
        );
    }

    #[test]
    fn a_call_with_one_short_argument_moves_below_its_variable() {
        assert_eq!(
            formatted("const result = await service.findMember(7);"),
            "const result =\n\tawait service.findMember(7);\n"
        );
    }

    #[test]
    fn a_long_chain_has_one_call_on_each_line() {
        assert_eq!(
            formatted("settings.get.mockReturnValueOnce(1).mockReturnValueOnce(2);"),
            "settings.get\n\t.mockReturnValueOnce(1)\n\t.mockReturnValueOnce(2);\n"
        );
    }

    #[test]
    fn a_list_of_objects_is_broken_although_it_fits() {
        assert_eq!(formatted("f([{ a, b }, { c, d }]);"), "f([\n\t{ a, b },\n\t{ c, d },\n]);\n");
    }
}
