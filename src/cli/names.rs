//! Parses arguments into enums of the inner crates, which do not depend on clap.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Accepts the name of one of `values`. The help and the completions list the names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    values: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().copied().map(name))
        .try_map(move |given| values.iter().copied().find(|&value| name(value) == given).ok_or("unknown name"))
}
