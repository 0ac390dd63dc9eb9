//! Parses the values of number, rune and string literals, and the keys of struct tags.

use lacuna_ir::Literal;
use lacuna_language::syntax::quoted_length;

/// The value of a number literal, or `None` for an imaginary number.
pub fn number(spelling: &str) -> Option<Literal> {
    let plain = spelling.replace('_', "").to_ascii_lowercase();
    let float = |value| Literal::Float { value, single: false };
    let (radix, digits) = match plain.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ if plain.contains(['.', 'e']) => return plain.parse().ok().map(float),
        _ => (if plain.starts_with('0') { 8 } else { 10 }, plain.as_str()),
    };
    if let Some((mantissa, exponent)) = digits.split_once('p') {
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64;
        return Some(float(magnitude(&format!("{whole}{fraction}"), radix)? * exponent.exp2()));
    }
    match i64::from_str_radix(digits, radix) {
        Ok(value) => Some(Literal::int(value)),
        Err(_) if radix == 10 => digits.parse().ok().map(float),
        Err(_) => magnitude(digits, radix).map(float),
    }
}

fn magnitude(digits: &str, radix: u32) -> Option<f64> {
    digits.chars().try_fold(0.0, |sum, digit| Some(sum * f64::from(radix) + f64::from(digit.to_digit(radix)?)))
}

pub fn rune(spelling: &str) -> Option<Literal> {
    let inner = spelling.strip_prefix('\'')?;
    let character = match inner.strip_prefix('\\') {
        Some(escaped) => char::from_u32(escape(escaped)?.0),
        None => inner.chars().next(),
    };
    character.map(Literal::Char)
}

/// The value of a string literal. Bytes that are not UTF-8 become replacement characters.
pub fn text(spelling: &str) -> String {
    if spelling.starts_with('`') {
        return spelling.trim_matches('`').replace('\r', "");
    }
    let inner = spelling.strip_prefix('"').unwrap_or(spelling);
    let mut rest = inner.strip_suffix('"').unwrap_or(inner);
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((before, escaped)) = rest.split_once('\\') {
        bytes.extend(before.as_bytes());
        let (value, after) = escape(escaped).unwrap_or((u32::from('\\'), escaped));
        if escaped.starts_with(['u', 'U']) {
            let character = char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER);
            bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
        } else {
            bytes.push(value as u8);
        }
        rest = after;
    }
    bytes.extend(rest.as_bytes());
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The value of the escape that follows a backslash, and the text after it.
fn escape(text: &str) -> Option<(u32, &str)> {
    let digits = |start: usize, end: usize, radix| {
        Some((u32::from_str_radix(text.get(start..end)?, radix).ok()?, text.get(end..)?))
    };
    let value = match text.bytes().next()? {
        b'x' => return digits(1, 3, 16),
        b'u' => return digits(1, 5, 16),
        b'U' => return digits(1, 9, 16),
        b'0'..=b'7' => return digits(0, 3, 8),
        b'a' => 0x07,
        b'b' => 0x08,
        b'f' => 0x0c,
        b'v' => 0x0b,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        itself @ (b'\\' | b'\'' | b'"') => itself,
        _ => return None,
    };
    Some((value.into(), &text[1..]))
}

/// The `key:"value"` pairs of a struct tag. As in `reflect`, parsing stops at the first malformed pair.
pub fn tag_pairs(mut tag: &str) -> impl Iterator<Item = (&str, String)> {
    std::iter::from_fn(move || {
        let (key, rest) = tag.trim_start().split_once(':')?;
        if key.is_empty() || key.contains([' ', '"']) || !rest.starts_with('"') {
            return None;
        }
        let (value, after) = rest.split_at(quoted_length(rest, '"')?);
        tag = after;
        Some((key, text(value)))
    })
}
