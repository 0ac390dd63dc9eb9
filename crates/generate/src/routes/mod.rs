//! The routes whose scenarios send a request with plain objects, in a language where types are erased.

mod annotated;
mod inline;

pub use annotated::{AnnotatedRoute, Binding};
pub use inline::{InlineRoute, Server};

pub enum ServedRoute {
    Inline(InlineRoute),
    Annotated(AnnotatedRoute),
}

/// The names of the parameters in a path such as `/orders/:id`.
pub fn parameters_of(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split('/').filter_map(|segment| segment.strip_prefix(':'))
}

/// Whether a path has only fixed segments and parameters that take any value.
fn is_plain_pattern(pattern: &str) -> bool {
    let is_plain = |segment: &str| match segment.strip_prefix(':') {
        Some(name) => name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'),
        None => segment.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)),
    };
    pattern.starts_with('/') && pattern.split('/').all(is_plain)
}
