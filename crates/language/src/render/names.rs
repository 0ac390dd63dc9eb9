//! Picks identifiers and test titles that do not clash with existing ones.

use rustc_hash::FxHashSet;

/// The names that are taken in one scope.
#[derive(Clone, Debug, Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn of<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        Names(names.into_iter().map(|name| name.as_ref().to_owned()).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Reserves a name. Returns false if the name was already taken.
    pub fn take(&mut self, name: &str) -> bool {
        self.0.insert(name.into())
    }

    pub fn release(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Reserves a test title, and appends a number such as `(2)` if the title is already taken.
    pub fn fresh_title(&mut self, title: &str) -> String {
        let numbered = (2..).map(|number| format!("{title} ({number})"));
        [title.to_owned()].into_iter().chain(numbered).find(|title| self.take(title)).unwrap_or_default()
    }

    /// Reserves and returns the first of `choices` that is free. If all are taken, a number is appended to the last.
    /// Choices that are empty or start with a digit are skipped, and `value` is used if that leaves none.
    pub fn fresh(&mut self, choices: &[&str]) -> String {
        let usable = choices.iter().filter(|name| name.starts_with(|first: char| !first.is_numeric()));
        let last = usable.clone().next_back().unwrap_or(&"value");
        let separator = if last.ends_with(char::is_numeric) { "_" } else { "" };
        let numbered = (2..).map(|number| format!("{last}{separator}{number}"));
        usable.map(|&name| name.to_owned()).chain(numbered).find(|name| self.take(name)).unwrap_or_default()
    }
}

/// Rewrites a phrase as words that can be part of an identifier: `qty -1.5` becomes `qty minus 1 point 5`.
pub fn identifier_words(phrase: &str) -> String {
    let letters: Vec<char> = format!(" {phrase} ").chars().collect();
    let word = |around: &[char]| match *around {
        [' ', '-', next] if next.is_ascii_digit() => "minus ".into(),
        [last, '.', next] if last.is_ascii_digit() && next.is_ascii_digit() => " point ".into(),
        [_, letter, _] if letter.is_alphabetic() || letter.is_ascii_digit() => letter.to_string(),
        _ => " ".to_owned(),
    };
    letters.windows(3).map(word).collect()
}
