//! The path patterns and name patterns that settings may contain.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use toml::Spanned;

use super::Problem;

/// A set of files below a folder, described by `.gitignore` patterns.
#[derive(Debug)]
pub struct Paths(Gitignore);

impl Paths {
    /// Compiles patterns in which a bare name matches at any depth, as in `.gitignore`.
    pub fn anywhere(folder: &Path, patterns: &[Spanned<String>], problems: &mut Vec<Problem>) -> Self {
        Paths::new(folder, patterns, false, problems)
    }

    /// Compiles patterns that are all anchored at the folder.
    pub fn from_top(folder: &Path, patterns: &[Spanned<String>], problems: &mut Vec<Problem>) -> Self {
        Paths::new(folder, patterns, true, problems)
    }

    fn new(folder: &Path, patterns: &[Spanned<String>], is_anchored: bool, problems: &mut Vec<Problem>) -> Self {
        let mut builder = GitignoreBuilder::new(folder);
        builder.allow_unclosed_class(false);
        for pattern in patterns {
            let added = line(pattern.get_ref(), is_anchored)
                .and_then(|line| builder.add_line(None, &line).map(drop).map_err(|error| format!("{error}.")));
            if let Err(reason) = added {
                problems.push(Problem::new(pattern.span(), format!("This pattern cannot be used: {reason}")));
            }
        }
        Paths(builder.build().unwrap_or_else(|error| {
            problems.push(Problem::new(0..0, format!("The patterns cannot be used: {error}.")));
            Gitignore::empty()
        }))
    }

    /// Whether a file below the folder is in the set: `Some(false)` if a `!` pattern matches it, and `None` if no
    /// pattern does.
    pub fn holds(&self, file: &Path) -> Option<bool> {
        let found = self.0.matched_path_or_any_parents(file, false);
        (!found.is_none()).then(|| found.is_ignore())
    }
}

/// Converts a pattern to a `.gitignore` line. A pattern that could never match is an error, since it would otherwise
/// fail silently.
fn line(pattern: &str, is_anchored: bool) -> Result<String, String> {
    let pattern = pattern.trim();
    let (negation, path) = pattern.strip_prefix('!').map_or(("", pattern), |path| ("!", path));
    let separates = |rest: &str| !rest.starts_with(['[', ']', '{', '}', '?', '!', '#']);
    if path.is_empty() {
        Err("it is empty.".into())
    } else if path.split('\\').skip(1).any(separates) {
        Err("write `/` between folders, on Windows too.".into())
    } else if path.split('/').any(|part| part == "..") {
        Err("settings hold only for the folder of their file and below.".into())
    } else if matches!(path, "." | "./") {
        Ok(format!("{negation}*"))
    } else if is_anchored || path.starts_with("./") {
        Ok(format!("{negation}/{}", path.trim_start_matches("./").trim_start_matches('/')))
    } else {
        Ok(pattern.into())
    }
}

pub fn check_name(pattern: &Spanned<String>) -> Result<(), Problem> {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "_$*".contains(it));
    match pattern.get_ref().split('.').all(is_word) {
        true => Ok(()),
        false => Err(Problem::new(pattern.span(), "Write a name such as `same`, `Ledger.same` or `same*`.")),
    }
}

/// Whether a configured name matches `callee`: the dot-separated words of `pattern` must match the last words of
/// `callee`, so `Ledger.balances` matches `com.acme.Ledger.balances`.
pub fn names(pattern: &str, callee: &str) -> bool {
    let mut words = callee.rsplit(['.', '/']).map(|word| word.trim_end_matches("()"));
    pattern.rsplit('.').all(|wanted| words.next().is_some_and(|word| fits(wanted, word)))
}

/// Whether a word matches a pattern in which `*` stands for any characters.
fn fits(pattern: &str, word: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == word };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = word.strip_prefix(start).and_then(|word| word.strip_suffix(end));
    between.and_then(|word| middle.split('*').try_fold(word, |word, part| Some(word.split_once(part)?.1))).is_some()
}
