//! Pieces of code that the languages spell alike.

use itertools::Itertools;
use lacuna_ir::{Literal, Term};
use serde_json::Value;

/// A text or character literal. `control` escapes a character that has no short escape and must not appear as it is.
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

/// All of these fit into one UTF-16 unit.
pub(super) fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || letter.is_whitespace() && letter != ' '
        || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(letter, '\u{feff}' | '\u{fffd}'..='\u{ffff}')
}

/// A text of this length, if it is short enough for a reader to count its letters.
pub fn short_text(length: usize) -> Option<String> {
    (length <= 4).then(|| "a".repeat(length))
}

/// A number with a point or an exponent.
pub fn decimal(value: f64) -> Result<String, String> {
    if value.is_finite() { Ok(format!("{value:?}")) } else { super::unwritable("a number that is not finite") }
}

/// A duration as a count of the largest unit that divides it. The units are hours, minutes, seconds, milliseconds and
/// nanoseconds.
pub fn whole_units(nanoseconds: i64, names: [&str; 5]) -> (i64, &str) {
    let sizes = [3_600_000_000_000, 60_000_000_000, 1_000_000_000, 1_000_000];
    let unit = sizes.into_iter().zip(names).find(|(size, _)| nanoseconds % size == 0);
    unit.map_or((nanoseconds, names[4]), |(size, name)| (nanoseconds / size, name))
}

/// Whole lines, one level deeper.
pub fn indented(code: &str) -> String {
    code.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("\t{line}\n") }).collect()
}

/// `head {`, the body one level deeper, and `}` with `tail` after it, as whole lines.
pub fn block(head: &str, body: &str, tail: &str) -> String {
    format!("{head} {{\n{}}}{tail}\n", indented(body))
}

/// A duration that is next to a round limit as that limit and a step of -1 or 1 nanoseconds. For others the step is 0.
pub fn round_duration(nanoseconds: i64) -> (i64, i64) {
    let step = [-1, 1].into_iter().find(|step| nanoseconds > 1 && nanoseconds.saturating_sub(*step) % 1_000_000 == 0);
    (nanoseconds - step.unwrap_or(0), step.unwrap_or(0))
}

/// The body of a request.
pub fn json(term: &Term) -> String {
    match term {
        Term::Literal { value: Literal::Text(text), .. } => Value::from(&**text).to_string(),
        Term::Literal { value: Literal::Int { value, .. }, .. } => value.to_string(),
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
