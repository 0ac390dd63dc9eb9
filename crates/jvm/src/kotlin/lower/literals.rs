//! Parses the values of literals.

use lacuna_ir::Literal;

use crate::java::unescape;

/// The value of a literal, or `None` if the syntax is not a well-formed literal. Strings are not read here, because
/// they may be templates.
pub fn literal(kind: &str, text: &str) -> Option<Literal> {
    match kind {
        "null_literal" => Some(Literal::Null),
        "boolean_literal" => Some(Literal::Bool(text == "true")),
        "integer_literal" | "hex_literal" | "bin_literal" | "long_literal" | "unsigned_literal" => integer(text),
        "real_literal" => {
            let value = text.trim_end_matches(['f', 'F']).replace('_', "").parse().ok()?;
            Some(Literal::Float { value, single: text.ends_with(['f', 'F']) })
        }
        "character_literal" => unescape(text.strip_prefix('\'')?.strip_suffix('\'')?).chars().next().map(Literal::Char),
        _ => None,
    }
}

fn integer(text: &str) -> Option<Literal> {
    let digits = text.trim_end_matches(['u', 'U', 'L']).replace('_', "");
    let value = match digits.get(..2) {
        Some("0x" | "0X") => u64::from_str_radix(&digits[2..], 16),
        Some("0b" | "0B") => u64::from_str_radix(&digits[2..], 2),
        _ => digits.parse(),
    };
    let value = value.ok()?;
    Some(match i64::try_from(value) {
        Ok(value) => Literal::Int { value, long: text.ends_with('L') || i32::try_from(value).is_err() },
        Err(_) => Literal::Float { value: value as f64, single: false },
    })
}

/// The value of a part of a string between its interpolations.
pub fn text(content: &str, is_raw: bool) -> Literal {
    Literal::Text(if is_raw { content.replace("\r\n", "\n") } else { unescape(content) }.into())
}
