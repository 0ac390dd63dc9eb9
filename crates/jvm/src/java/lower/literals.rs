//! Parses the values of literals.

use std::iter::Peekable;
use std::str::Chars;

use itertools::Itertools;
use lacuna_ir::Literal;

/// The value of a literal, or `None` if the syntax is not a well-formed literal.
pub fn literal(kind: &str, text: &str) -> Option<Literal> {
    match kind {
        "null_literal" => Some(Literal::Null),
        "true" | "false" => Some(Literal::Bool(kind == "true")),
        "decimal_integer_literal" => integer(text, 10),
        "hex_integer_literal" => integer(text.get(2..)?, 16),
        "octal_integer_literal" => integer(text, 8),
        "binary_integer_literal" => integer(text.get(2..)?, 2),
        "decimal_floating_point_literal" => float(text, |digits| digits.parse().ok()),
        "hex_floating_point_literal" => float(text.get(2..)?, hex_float),
        "character_literal" => unescape(text.strip_prefix('\'')?.strip_suffix('\'')?).chars().next().map(Literal::Char),
        "string_literal" => Some(Literal::Text(string(text)?.into())),
        _ => None,
    }
}

fn integer(text: &str, radix: u32) -> Option<Literal> {
    let long = text.ends_with(['l', 'L']);
    let digits = text.trim_end_matches(['l', 'L']).replace('_', "");
    // The grammar takes some octal numbers for decimal ones.
    let radix = if radix == 10 && digits.len() > 1 && digits.starts_with('0') { 8 } else { radix };
    let bits = u64::from_str_radix(&digits, radix).ok()?;
    Some(match (radix, i64::try_from(bits)) {
        (10, Ok(value)) => Literal::Int { value, long },
        (10, Err(_)) => Literal::Float { value: bits as f64, single: false },
        // A hexadecimal, octal or binary literal is a bit pattern in two's complement.
        _ if long => Literal::Int { value: bits as i64, long },
        _ => Literal::int((bits as i32).into()),
    })
}

fn float(text: &str, parse: fn(&str) -> Option<f64>) -> Option<Literal> {
    let value = parse(&text.trim_end_matches(['f', 'F', 'd', 'D']).replace('_', ""))?;
    Some(Literal::Float { value, single: text.ends_with(['f', 'F']) })
}

fn hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.chars().chain(fraction.chars());
    let value = digits.try_fold(0.0, |value, digit| Some(value * 16.0 + f64::from(digit.to_digit(16)?)))?;
    Some(value / 16_f64.powi(fraction.len() as i32) * f64::from(exponent.parse::<i32>().ok()?).exp2())
}

fn string(text: &str) -> Option<String> {
    match text.strip_prefix("\"\"\"") {
        Some(block) => Some(unescape(&strip_indent(block.strip_suffix("\"\"\"")?)?)),
        None => Some(unescape(text.strip_prefix('"')?.strip_suffix('"')?)),
    }
}

/// Strips a text block as Java does: its first line, the common indentation, and trailing white space.
fn strip_indent(block: &str) -> Option<String> {
    let block = block.replace("\r\n", "\n").replace('\r', "\n");
    let lines = block.split_once('\n')?.1.split('\n').collect_vec();
    let counted = lines.iter().filter(|line| !line.trim().is_empty()).chain(lines.last());
    let indent = counted.map(|line| line.chars().take_while(|character| character.is_whitespace()).count()).min()?;
    Some(lines.iter().map(|line| line.trim_end().chars().skip(indent).collect::<String>()).join("\n"))
}

pub fn unescape(text: &str) -> String {
    if !text.contains('\\') {
        return text.to_owned();
    }
    // Escapes produce UTF-16 units, and two units may form one character.
    let mut units = Vec::with_capacity(text.len());
    let mut rest = text.chars().peekable();
    while let Some(character) = rest.next() {
        match character {
            '\\' => units.extend(escape(&mut rest)),
            _ => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
        }
    }
    String::from_utf16_lossy(&units)
}

/// Reads the escape after a backslash. Returns `None` for a line continuation.
fn escape(rest: &mut Peekable<Chars>) -> Option<u16> {
    let number = |rest: &mut Peekable<Chars>, first: u32, radix: u32, more_digits: usize| {
        let digits = std::iter::from_fn(|| rest.next_if(|digit| digit.is_digit(radix))?.to_digit(radix));
        digits.take(more_digits).fold(first, |value, digit| value * radix + digit)
    };
    let unit = match rest.next()? {
        '\n' => return None,
        'b' => 0x08,
        'f' => 0x0c,
        'n' => '\n'.into(),
        'r' => '\r'.into(),
        's' => ' '.into(),
        't' => '\t'.into(),
        'u' => {
            while rest.next_if_eq(&'u').is_some() {}
            number(rest, 0, 16, 4)
        }
        first @ '0'..='7' => number(rest, first.to_digit(8)?, 8, if first <= '3' { 2 } else { 1 }),
        other => other.into(),
    };
    u16::try_from(unit).ok()
}
