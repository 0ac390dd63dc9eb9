//! Recognizes requirement ids in a document.

use std::sync::LazyLock;

use regex::Regex;

/// The pattern of an id: uppercase words followed by numbers, as in `REQ-12`, `PRICE-REQ-1.3`, `FR_2a` and `US-01-AC2`.
const ID: &str =
    r"[A-Z][A-Z0-9]*(?:(?:[-_.][A-Z0-9]+)*?[-_]|[A-Z]|(?:[-_.][A-Z0-9]+)*?[-_][A-Z]+)[0-9]+(?:[-.][0-9]+)*[a-z]?";

/// The prefixes of standards such as `ISO-8601`, which look like ids and may start a sentence or heading.
const STANDARDS: &str = "AES BASE CVE CWE ECMA ES HTML HTTP IEC IEEE IP IPV ISO JSR MD OAUTH RFC RSA SHA TLS UTF WCAG";

static LEADING: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"(?:[0-9][0-9.]*\s+)?(?:(?i:requirement|req\.?|user story|story|rule|id)\s*:?\s+)?[^\w\s]*\s*";
    Regex::new(&format!(r"^{before}(?<id>{ID})(?<close>[\])`]*)(?<gap>\s*[:–—|]\s*|\s+-+\s+|\.(?:\s+|$)|\s+|$)"))
        .expect("valid")
});
static TRAILING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"\s*[(\[]`?(?<id>{ID})`?[)\]]:?$")).expect("valid"));
static WHOLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("^{ID}$")).expect("valid"));

/// An id with the text beside it.
pub struct Labelled<'t> {
    pub id: &'t str,
    pub rest: &'t str,
    /// Whether punctuation or a capital letter separates the id from the text, so that the id is a label and not the
    /// subject of a sentence.
    pub is_set_off: bool,
}

pub fn is_id(text: &str) -> bool {
    WHOLE.is_match(text)
        && !STANDARDS.split(' ').any(|name| text.split(|it: char| !it.is_alphabetic()).next() == Some(name))
}

/// Finds an id at the start of a text, as in `REQ-12: Bulk discount`.
pub fn leading(text: &str) -> Option<Labelled<'_>> {
    let found = LEADING.captures(text)?;
    let id = found.name("id")?.as_str();
    let rest = &text[found.get(0)?.end()..];
    let is_set_off =
        !found["gap"].trim().is_empty() || !rest.starts_with(char::is_lowercase) || found["close"].contains(']');
    is_id(id).then_some(Labelled { id, rest, is_set_off })
}

/// Finds an id in brackets at the end of a text, as in `Bulk discount (PRICE-REQ-1.3)`.
pub fn trailing(text: &str) -> Option<Labelled<'_>> {
    let found = TRAILING.captures(text)?;
    let id = found.name("id")?.as_str();
    is_id(id).then_some(Labelled { id, rest: &text[..found.get(0)?.start()], is_set_off: true })
}

/// Splits an id into its words and its numbers, such as `PRICE-REQ-` and `1.3`.
pub fn split(id: &str) -> (&str, &str) {
    let without_letter = id.trim_end_matches(|it: char| it.is_ascii_lowercase());
    let words = without_letter.trim_end_matches(|it: char| it.is_ascii_digit() || "-.".contains(it));
    // The digit of `S3-1` belongs to its word.
    let numbers = &id[words.len()..];
    let start = numbers.find('-').filter(|_| !words.ends_with('_')).map_or(0, |dash| dash + 1);
    id.split_at(words.len() + start)
}

/// The id one level up: `PRICE-REQ-1` for `PRICE-REQ-1.3`, and `PRICE-REQ` for `PRICE-REQ-1`.
pub fn parent(id: &str) -> &str {
    let (words, numbers) = split(id);
    numbers.rfind(['.', '-']).map_or(words.trim_end_matches(['-', '_']), |end| &id[..words.len() + end])
}

/// Normalizes an id, so that all its spellings in tests are equal. Two ids with the same key cannot be told apart.
pub fn key(words: &str, numbers: &str) -> String {
    let words: String = words.chars().filter(char::is_ascii_alphanumeric).collect();
    format!("{} {}", words.to_ascii_lowercase(), numbers.replace(['_', '-'], "."))
}

pub fn key_of(id: &str) -> String {
    let (words, numbers) = split(id);
    key(words, numbers)
}
