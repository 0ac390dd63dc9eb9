//! Pieces of code that the languages spell alike.

use itertools::Itertools;
use lacuna_ir::{Literal, Term};
use serde_json::Value;

/// Renders a string or character literal. `control` escapes an invisible character that has no short escape.
pub fn quoted(text: &str, quote: char, control: fn(char) -> String) -> String {
    let mut literal = String::from(quote);
    for letter in text.chars() {
        match letter {
            '\n' => literal += "\\n",
            '\r' => literal += "\\r",
            '\t' => literal += "\\t",
            _ if letter == quote || letter == '\\' => literal.extend(['\\', letter]),
            _ if is_invisible(letter) => literal += &control(letter),
            _ => literal.push(letter),
        }
    }
    literal.push(quote);
    literal
}

pub fn unicode_escape(letter: char) -> String {
    format!("\\u{:04x}", letter as u32)
}

pub fn comma_separated<T>(
    items: impl IntoIterator<Item = T>,
    spell: impl FnMut(T) -> Result<String, String>,
) -> Result<String, String> {
    items.into_iter().map(spell).process_results(|mut parts| parts.join(", "))
}

/// Whether a character must be escaped to be seen in source code. Each such character fits into one UTF-16 unit.
pub(super) fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || letter.is_whitespace() && letter != ' '
        || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(letter, '\u{feff}' | '\u{fffd}'..='\u{ffff}')
}

/// A string of `length` times the letter `a`, or `None` if that is too many letters for a reader to count.
pub fn short_text(length: usize) -> Option<String> {
    (length <= 4).then(|| "a".repeat(length))
}

/// Renders a float with a decimal point or an exponent, so that it is not read as an integer.
pub fn decimal(value: f64) -> Result<String, String> {
    if value.is_finite() { Ok(format!("{value:?}")) } else { super::unwritable("a number that is not finite") }
}

/// Expresses a duration as a count of the largest unit that divides it. `names` spells hours, minutes, seconds,
/// milliseconds and nanoseconds.
pub fn whole_units(nanoseconds: i64, names: [&str; 5]) -> (i64, &str) {
    let sizes = [3_600_000_000_000, 60_000_000_000, 1_000_000_000, 1_000_000];
    let unit = sizes.into_iter().zip(names).find(|(size, _)| nanoseconds % size == 0);
    unit.map_or((nanoseconds, names[4]), |(size, name)| (nanoseconds / size, name))
}

/// Indents every line by one level.
pub fn indented(code: &str) -> String {
    code.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("\t{line}\n") }).collect()
}

/// Renders `head {`, the indented body, and `}` followed by `tail`, as whole lines.
pub fn block(head: &str, body: &str, tail: &str) -> String {
    format!("{head} {{\n{}}}{tail}\n", indented(body))
}

/// Splits a duration that is one nanosecond away from a whole millisecond into that round value and an offset of -1 or
/// 1. Any other duration is returned with an offset of 0.
pub fn round_duration(nanoseconds: i64) -> (i64, i64) {
    let step = [-1, 1].into_iter().find(|step| nanoseconds > 1 && nanoseconds.saturating_sub(*step) % 1_000_000 == 0);
    (nanoseconds - step.unwrap_or(0), step.unwrap_or(0))
}

/// Renders a term as the JSON body of a request.
pub fn json(term: &Term) -> String {
    match term {
        Term::Literal { value: Literal::Text(text), .. } => Value::from(&**text).to_string(),
        Term::Literal { value: Literal::Int { value, .. }, .. } => value.to_string(),
        Term::Literal { value: Literal::Float { value, .. }, .. } => value.to_string(),
        Term::Literal { value: Literal::Bool(value), .. } => value.to_string(),
        Term::List { items, .. } => format!("[{}]", items.iter().map(json).join(",")),
        Term::Record { fields, .. } => {
            format!(
                "{{{}}}",
                fields.iter().map(|(name, value)| format!("{}:{}", Value::from(name.as_str()), json(value))).join(",")
            )
        }
        _ => "null".into(),
    }
}
