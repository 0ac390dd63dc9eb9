//! What a probe saw when it ran a call. Each language's probe prints this as JSON, in ASCII alone.

use serde::Deserialize;

/// A probe fails its test with this, its number, a colon and its [`ProbeResult`]. Every runner reports such a message.
pub const PROBE_MARKER: &str = "lacuna-probe:";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProbeResult {
    /// Without the error result.
    Gives(Vec<ObservedValue>),
    /// An error that was returned.
    Fails(CodePoints),
    Throws {
        class: CodePoints,
        message: CodePoints,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ObservedValue {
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
    Text(CodePoints),
    /// An enum's, by its name.
    Constant(CodePoints),
    List(Vec<ObservedValue>),
    /// An object literal would equal it.
    Record(Vec<(CodePoints, ObservedValue)>),
    /// An instance of a class or a struct, by its fields.
    Object(Vec<(CodePoints, ObservedValue)>),
}

/// A text, which is printed as a list of code points. None if one is half a surrogate pair.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Vec<u32>")]
pub struct CodePoints(pub Option<String>);

impl From<Vec<u32>> for CodePoints {
    fn from(points: Vec<u32>) -> Self {
        CodePoints(points.into_iter().map(char::from_u32).collect())
    }
}

impl ProbeResult {
    /// From what a failed probe printed.
    pub fn find(message: &str, probe: usize) -> Option<ProbeResult> {
        let mut parts = message.split(&format!("{PROBE_MARKER}{probe}:")).skip(1).collect::<Vec<_>>().into_iter();
        parts.find_map(|json| serde_json::Deserializer::from_str(json).into_iter().next()?.ok())
    }
}

impl ObservedValue {
    /// Whether a text anywhere in it is such.
    pub fn has_text(&self, is_such: &dyn Fn(&str) -> bool) -> bool {
        match self {
            ObservedValue::Text(CodePoints(text)) => text.as_deref().is_some_and(is_such),
            ObservedValue::List(items) => items.iter().any(|item| item.has_text(is_such)),
            ObservedValue::Record(fields) | ObservedValue::Object(fields) => {
                fields.iter().any(|field| field.1.has_text(is_such))
            }
            _ => false,
        }
    }
}
