//! What a user may have meant.

use itertools::Itertools;

/// A longer list is not worth reading in a message.
const MAX_LISTED: usize = 8;

/// Says that there is no such `thing`, and names the nearest right spelling.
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
