//! Matches the regular expressions of the code under test, and makes example strings for them. Only printable ASCII is
//! used, on which the languages' dialects agree.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use regex::bytes::{NoExpand, Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};
use rustc_hash::FxHashMap;

/// The greatest length of an example.
const MAX_LENGTH: usize = 512;
const EXAMPLES: usize = 20;

/// A cache of compiled regular expressions, and of their examples.
#[derive(Default)]
pub struct Patterns {
    compiled: RefCell<FxHashMap<String, Option<Rc<Regex>>>>,
    examples: RefCell<FxHashMap<String, Rc<[String]>>>,
}

impl Patterns {
    /// Whether the expression `source` matches `text`. Returns `None` if its syntax is not supported.
    pub fn is_match(&self, source: &str, text: &str) -> Option<bool> {
        Some(self.compiled(source)?.is_match(text.as_bytes()))
    }

    /// Replaces each match. Returns `None` if the syntax is not supported, or if the expression matches an empty string.
    pub fn replace_all(&self, source: &str, text: &str, replacement: &str) -> Option<String> {
        let pattern = self.compiled(source)?;
        let has_empty_match = pattern.find_iter(text.as_bytes()).any(|found| found.is_empty());
        let replaced = pattern.replace_all(text.as_bytes(), NoExpand(replacement.as_bytes()));
        String::from_utf8(replaced.into_owned()).ok().filter(|_| !has_empty_match)
    }

    /// Several short strings that match, which differ as far as the expression allows.
    pub fn examples(&self, source: &str) -> Rc<[String]> {
        let all = || (0..EXAMPLES).filter_map(|start| example_from(source, 0, start)).unique().collect();
        self.examples.borrow_mut().entry(source.into()).or_insert_with(all).clone()
    }

    fn compiled(&self, source: &str) -> Option<Rc<Regex>> {
        let compile = || RegexBuilder::new(source).unicode(false).build().ok().map(Rc::new);
        self.compiled.borrow_mut().entry(source.into()).or_insert_with(compile).clone()
    }
}

/// A simple string that matches, as close to `length` as the expression's repetitions allow.
pub fn example(source: &str, length: usize) -> Option<String> {
    example_from(source, length, 0)
}

/// An example whose first letter or digit is the one at `start` in its class.
fn example_from(source: &str, length: usize, start: usize) -> Option<String> {
    let tree = ParserBuilder::new().unicode(false).utf8(false).build().parse(source).ok()?;
    let mut text = Vec::new();
    let mut spare = length.saturating_sub(tree.properties().minimum_len()?);
    spell(&tree, start, &mut spare, &mut text)?;
    String::from_utf8(text).ok()
}

/// Appends a match of `tree` to `text`. `spare` is how many characters may be written beyond the minimum.
fn spell(tree: &Hir, start: usize, spare: &mut usize, text: &mut Vec<u8>) -> Option<()> {
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.extend_from_slice(&literal.0),
        HirKind::Class(class) => {
            let class = match class {
                Class::Bytes(bytes) => bytes.clone(),
                Class::Unicode(letters) => letters.to_byte_class()?,
            };
            let has = |letter: &u8| class.ranges().iter().any(|range| (range.start()..=range.end()).contains(letter));
            // Successive characters count up, so that an example reads `abc` or `123`.
            let runs = [b'a'..=b'z', b'1'..=b'9', b'A'..=b'Z'];
            let next = text.last().map(|last| last + 1).filter(|next| runs.iter().any(|run| run.contains(next)));
            let usual = || runs.clone().into_iter().flatten().filter(has);
            let first = usual().nth(start).or(usual().next()).or((b' '..=b'~').find(has));
            text.push(next.filter(has).or(first)?);
        }
        HirKind::Capture(group) => spell(&group.sub, start, spare, text)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| spell(part, start, spare, text))?,
        HirKind::Alternation(options) => {
            spell(options.iter().min_by_key(|option| option.properties().minimum_len())?, start, spare, text)?;
        }
        HirKind::Repetition(repetition) => {
            let least = repetition.min as usize;
            let each = repetition.sub.properties().minimum_len()?.max(1);
            let more = (*spare / each).min(repetition.max.map_or(usize::MAX, |most| most as usize - least));
            *spare -= more * each;
            (0..(least + more).min(MAX_LENGTH + 1)).try_for_each(|_| spell(&repetition.sub, start, spare, text))?;
        }
    }
    (text.len() <= MAX_LENGTH).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_matches_and_grows_to_a_length() {
        assert_eq!(example(r"^[A-Z]{2}-\d+$", 0).as_deref(), Some("AB-1"));
        assert_eq!(example(r"^[A-Z]{2}-\d+$", 6).as_deref(), Some("AB-123"));
        assert_eq!(example("(north|up)[b-d]{1,2}", 9).as_deref(), Some("upbc"));
    }

    #[test]
    fn examples_differ() {
        assert_eq!(Patterns::default().examples("[A-Z]{2}[0-9]")[..3], ["AB1", "BC2", "CD3"]);
    }

    #[test]
    fn a_look_ahead_is_not_understood() {
        assert_eq!(example("(?=a).", 0), None);
        assert_eq!(Patterns::default().is_match("(?=a).", "a"), None);
    }
}
