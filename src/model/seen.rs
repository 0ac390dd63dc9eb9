//! What a probe saw when it ran a call. Each language's probe prints this as JSON, in ASCII alone.

use serde::Deserialize;

/// A probe fails its test with this, its number, a colon and its [`Sight`]. Every runner reports such a message.
pub const PROBE_MARKER: &str = "lacuna-probe:";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sight {
    /// Without the error result.
    Gives(Vec<Seen>),
    /// An error that was returned.
    Fails(Letters),
    Throws {
        class: Letters,
        message: Letters,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Seen {
    /// It is too large or too deep, or no literal could give it.
    Opaque,
    Null,
    Undefined,
    Bool(bool),
    Int(String),
    Big(String),
    Float(String),
    Decimal(String),
    Char(u32),
    Text(Letters),
    /// An enum's, by its name.
    Constant(Letters),
    List(Vec<Seen>),
    /// An object literal would equal it.
    Record(Vec<(Letters, Seen)>),
    /// An instance of a class or a struct, by its fields.
    Object(Vec<(Letters, Seen)>),
}

/// A text, which is printed as a list of code points. None if one is half a surrogate pair.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Vec<u32>")]
pub struct Letters(pub Option<String>);

impl From<Vec<u32>> for Letters {
    fn from(points: Vec<u32>) -> Self {
        Letters(points.into_iter().map(char::from_u32).collect())
    }
}

impl Sight {
    /// From what a failed probe printed.
    pub fn find(message: &str, probe: usize) -> Option<Sight> {
        let mut parts = message.split(&format!("{PROBE_MARKER}{probe}:")).skip(1).collect::<Vec<_>>().into_iter();
        parts.find_map(|json| serde_json::Deserializer::from_str(json).into_iter().next()?.ok())
    }
}

impl Seen {
    /// Whether a text anywhere in it is such.
    pub fn has_text(&self, is_such: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Seen::Text(Letters(text)) => text.as_deref().is_some_and(is_such),
            Seen::List(items) => items.iter().any(|item| item.has_text(is_such)),
            Seen::Record(fields) | Seen::Object(fields) => fields.iter().any(|field| field.1.has_text(is_such)),
            _ => false,
        }
    }
}
