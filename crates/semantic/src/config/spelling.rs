//! Suggests the right spelling for an unknown name.

use itertools::Itertools;

/// The largest number of valid names that a message lists.
const MAX_LISTED: usize = 8;

/// The message for an unknown name, such as "There is no rule `slep`. Did you mean `sleep`?".
pub fn unknown<'a>(thing: &str, written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = known.into_iter().collect_vec();
    let plain = |word: &str| word.to_lowercase().replace(['-', '_', ' '], "");
    let likeness = |word: &str| strsim::jaro_winkler(&plain(written), &plain(word));
    let advice = match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 0.75 => format!(" Did you mean `{nearest}`?"),
        Some(nearest) if known.len() > MAX_LISTED => format!(" The nearest is `{nearest}`."),
        Some(_) => format!(" Use one of `{}`.", known.iter().join("`, `")),
        None => String::new(),
    };
    format!("There is no {thing} `{}`.{advice}", written.escape_debug())
}
