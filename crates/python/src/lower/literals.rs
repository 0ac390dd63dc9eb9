//! Lowers numbers, strings and the displays of collections.

use super::{Literal, Lowerer, Mark, Node, NodeId, Shape, Syntax, TypeRef, first_part, parts};

impl<'t> Lowerer<'t> {
    /// Lowers a string, or several that stand side by side.
    pub(super) fn strings(&mut self, syntax: Syntax<'t>) -> NodeId {
        if let Some(text) = content(syntax) {
            let text = self.text(&text, syntax);
            let is_bytes = pieces(syntax).any(|piece| prefix(piece).contains('b'));
            return if is_bytes { self.call_method(text, "encode", [], syntax) } else { text };
        }
        let mut nodes = Vec::new();
        for piece in pieces(syntax) {
            for part in parts(piece) {
                match part.kind() {
                    "string_content" => nodes.push(self.text(&decoded(part.text(), &prefix(piece)), part)),
                    "interpolation" => nodes.push(self.interpolation(part)),
                    _ => {}
                }
            }
        }
        self.add(Node::Template(nodes.into()), syntax)
    }

    fn interpolation(&mut self, syntax: Syntax<'t>) -> NodeId {
        let mut value = self.operand(syntax, "expression");
        if parts(syntax).count() > 1 || syntax.child("=").is_some() {
            let nested = syntax.field("format_specifier").into_iter().flat_map(parts).filter_map(first_part);
            let args: Vec<_> = [value].into_iter().chain(nested.map(|part| self.expression(part))).collect();
            value = self.call_built_in("format", args, syntax);
        }
        self.builder.mark(value, Mark::Interpolated)
    }

    pub(super) fn list(&mut self, syntax: Syntax<'t>) -> NodeId {
        let items = parts(syntax).map(|item| self.expression(item)).collect();
        self.add(Node::Composite { shape: Shape::List, ty: None, items }, syntax)
    }

    pub(super) fn tuple(&mut self, syntax: Syntax<'t>) -> NodeId {
        let list = self.list(syntax);
        self.builder.mark(list, Mark::Tuple)
    }

    pub(super) fn dictionary(&mut self, entries: impl Iterator<Item = Syntax<'t>>, syntax: Syntax<'t>) -> NodeId {
        let map = TypeRef::Map { key: Box::new(TypeRef::Unknown), value: Box::new(TypeRef::Unknown) };
        let ty = Some(self.add(Node::Type(Box::new(map)), syntax));
        let items = entries.map(|item| self.expression(item)).collect();
        self.add(Node::Composite { shape: Shape::Typed, ty, items }, syntax)
    }
}

/// The value of a literal other than a string with interpolations.
pub fn literal(syntax: Syntax) -> Option<Literal> {
    Some(match syntax.kind() {
        "none" => Literal::Null,
        "true" | "false" => Literal::Bool(syntax.kind() == "true"),
        "integer" | "float" => number(syntax.text())?,
        "unary_operator" if syntax.child("-").is_some() => negated(literal(syntax.field("argument")?)?)?,
        _ => Literal::Text(string(syntax)?.into()),
    })
}

pub fn negated(number: Literal) -> Option<Literal> {
    match number {
        Literal::Int { value, .. } => Some(Literal::int(value.checked_neg()?)),
        Literal::Float { value, single } => Some(Literal::Float { value: -value, single }),
        _ => None,
    }
}

/// `None` for an imaginary number, and for an integer beyond 64 bits.
fn number(text: &str) -> Option<Literal> {
    let digits = text.replace('_', "").to_ascii_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    match prefixed {
        Some((_, radix)) => i64::from_str_radix(&digits[2..], radix).ok().map(Literal::int),
        None if digits.contains(['.', 'e']) => digits.parse().ok().map(|value| Literal::Float { value, single: false }),
        None => digits.parse().ok().map(Literal::int),
    }
}

/// The value of a string without interpolations. `None` for bytes.
pub fn string(syntax: Syntax) -> Option<String> {
    content(syntax).filter(|_| pieces(syntax).all(|piece| !prefix(piece).contains('b')))
}

fn content(syntax: Syntax) -> Option<String> {
    let of_piece = |piece: Syntax| {
        let texts = parts(piece).filter(|part| part.kind() == "string_content");
        let text = texts.map(|part| decoded(part.text(), &prefix(piece))).collect::<String>();
        piece.child("interpolation").is_none().then_some(text)
    };
    matches!(syntax.kind(), "string" | "concatenated_string").then(|| pieces(syntax).map(of_piece).collect())?
}

fn pieces<'t>(syntax: Syntax<'t>) -> impl Iterator<Item = Syntax<'t>> {
    parts(syntax).chain([syntax]).filter(|piece| piece.kind() == "string")
}

fn prefix(string: Syntax) -> String {
    string.text().chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase()
}

/// Decodes the escapes of a string that has this prefix.
fn decoded(written: &str, prefix: &str) -> String {
    let mut written = written.replace("\r\n", "\n");
    if prefix.contains(['f', 't']) {
        written = written.replace("{{", "{").replace("}}", "}");
    }
    if prefix.contains('r') || !written.contains('\\') {
        return written;
    }
    let (mut text, mut rest) = (String::new(), written.as_str());
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        let (meant, length) = escape(after);
        text.extend(meant);
        rest = &after[length..];
    }
    text + rest
}

/// The character that the text after a backslash stands for, and how much of that text the escape takes.
fn escape(after: &str) -> (Option<char>, usize) {
    const SHORT: [(char, char); 10] = [
        ('n', '\n'),
        ('t', '\t'),
        ('r', '\r'),
        ('a', '\x07'),
        ('b', '\x08'),
        ('f', '\x0c'),
        ('v', '\x0b'),
        ('\\', '\\'),
        ('\'', '\''),
        ('"', '"'),
    ];
    let coded = |start: usize, end: usize, radix| {
        Some((Some(char::from_u32(u32::from_str_radix(after.get(start..end)?, radix).ok()?)?), end))
    };
    let known = match after.chars().next() {
        Some('\n') => Some((None, 1)),
        Some('x') => coded(1, 3, 16),
        Some('u') => coded(1, 5, 16),
        Some('U') => coded(1, 9, 16),
        Some('0'..='7') => coded(0, after.chars().take(3).take_while(|digit| digit.is_digit(8)).count(), 8),
        first => SHORT.iter().find(|short| Some(short.0) == first).map(|short| (Some(short.1), 1)),
    };
    known.unwrap_or((Some('\\'), 0))
}
