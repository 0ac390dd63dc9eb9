//! Lowers numbers, strings, templates, regular expressions and property names.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

use lacuna_ir::Mark;

use super::{Label, Literal, Lowerer, Node, NodeId, Span, Sym, Syntax, first_part, sym};

/// The value of a literal, or of a template without substitutions.
pub fn literal(syntax: Syntax) -> Option<Literal> {
    Some(match syntax.kind() {
        "null" => Literal::Null,
        "undefined" => Literal::Undefined,
        "true" => Literal::Bool(true),
        "false" => Literal::Bool(false),
        "number" => number(syntax.text())?,
        _ => Literal::Text(string(syntax)?.into()),
    })
}

pub fn string(syntax: Syntax<'_>) -> Option<Cow<'_, str>> {
    let is_constant = match syntax.kind() {
        "string" => true,
        "template_string" => syntax.child("template_substitution").is_none(),
        _ => false,
    };
    is_constant.then(|| unescape(unquoted(syntax.text())))
}

pub fn unquoted(text: &str) -> &str {
    let Some((quote, rest)) = text.split_at_checked(1) else { return text };
    rest.strip_suffix(quote).unwrap_or(rest)
}

/// The name that a key spells, unless it has to be computed.
pub fn constant_key(key: Syntax) -> Option<Sym> {
    match key.kind() {
        "computed_property_name" => first_part(key).and_then(string).map(|name| sym(&name)),
        "string" => string(key).map(|name| sym(&name)),
        _ => Some(key.sym()),
    }
}

impl Label {
    pub(super) fn of_key(key: Syntax) -> Self {
        let computed = || match first_part(key).map(Syntax::text) {
            Some(symbol)
                if symbol.strip_prefix("Symbol.").is_some_and(|name| name.chars().all(char::is_alphabetic)) =>
            {
                sym(&format!("[{symbol}]"))
            }
            _ => sym("[computed]"),
        };
        Label { name: constant_key(key).unwrap_or_else(computed), span: key.span() }
    }
}

fn number(text: &str) -> Option<Literal> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let (text, long) = text.strip_suffix('n').map_or((text.as_str(), false), |digits| (digits, true));
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ if text.starts_with('0') && text.chars().all(|c| c.is_digit(8)) => (text, 8),
        _ => (text, 10),
    };
    if let Ok(value) = i64::from_str_radix(digits, radix) {
        return Some(Literal::Int { value, long });
    }
    let append = |value: f64, digit: char| Some(value * f64::from(radix) + f64::from(digit.to_digit(radix)?));
    let value = if radix == 10 { digits.parse().ok()? } else { digits.chars().try_fold(0.0, append)? };
    Some(Literal::Float { value, single: false })
}

/// Decodes escapes, and reads every line break as a line feed, as a template does.
fn unescape(raw: &str) -> Cow<'_, str> {
    if !raw.contains(['\\', '\r']) {
        return raw.into();
    }
    // Two escapes may spell one character, so they are collected as UTF-16.
    let mut units: Vec<u16> = Vec::with_capacity(raw.len());
    let raw = raw.replace("\r\n", "\n").replace('\r', "\n");
    let mut chars = raw.chars().peekable();
    while let Some(next) = chars.next() {
        let Some(point) = (if next == '\\' { escape(&mut chars) } else { Some(next.into()) }) else { continue };
        match char::from_u32(point) {
            Some(character) => units.extend(character.encode_utf16(&mut [0; 2]).iter()),
            None => units.push(u16::try_from(point).unwrap_or(0xFFFD)),
        }
    }
    String::from_utf16_lossy(&units).into()
}

/// The code point of the escape after a backslash, or `None` for a line continuation.
fn escape(chars: &mut Peekable<Chars>) -> Option<u32> {
    fn digits(chars: &mut Peekable<Chars>, radix: u32, most: usize, start: u32) -> u32 {
        let digits = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix));
        digits.take(most).fold(start, |value, digit| value.saturating_mul(radix).saturating_add(digit))
    }
    Some(match chars.next()? {
        '\n' | '\u{2028}' | '\u{2029}' => return None,
        'b' => 8,
        't' => 9,
        'n' => 10,
        'v' => 11,
        'f' => 12,
        'r' => 13,
        'x' => digits(chars, 16, 2, 0),
        'u' if chars.next_if_eq(&'{').is_some() => {
            let point = digits(chars, 16, usize::MAX, 0);
            chars.next_if_eq(&'}');
            point
        }
        'u' => digits(chars, 16, 4, 0),
        first @ '0'..='7' => digits(chars, 8, if first < '4' { 2 } else { 1 }, first.to_digit(8)?),
        other => other.into(),
    })
}

impl<'t> Lowerer<'t> {
    pub(super) fn template(&mut self, template: Syntax<'t>) -> NodeId {
        let mut items = Vec::new();
        let mut start = template.span().start + 1;
        for substitution in template.children().filter(|child| child.kind() == "template_substitution") {
            items.extend(self.template_text(template, Span { start, end: substitution.span().start }));
            let value = self.required(first_part(substitution), substitution);
            items.push(self.builder.mark(value, Mark::Interpolated));
            start = substitution.span().end;
        }
        items.extend(self.template_text(template, Span { start, end: template.span().end.saturating_sub(1) }));
        self.add(Node::Template(items.into()), template)
    }

    fn template_text(&mut self, template: Syntax, span: Span) -> Option<NodeId> {
        let offset = template.span().start;
        let within = Span { start: span.start - offset, end: span.end.saturating_sub(offset) };
        let raw = template.text().get(within.range()).filter(|raw| !raw.is_empty())?;
        Some(self.text(&unescape(raw), span))
    }

    pub(super) fn regex(&mut self, regex: Syntax<'t>) -> NodeId {
        let class = self.add(Node::Name { name: sym("RegExp"), binding: None }, regex);
        let args = ["pattern", "flags"].map(|field| match regex.field(field) {
            Some(part) => self.text(part.text(), part.span()),
            None => self.text("", regex.span()),
        });
        self.add(Node::New { class, args: args.into() }, regex)
    }
}
