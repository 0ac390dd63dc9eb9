//! The values that a probe observed. A probe is a temporary test that runs a call and prints the outcome as ASCII-only
//! JSON.

use serde::Deserialize;

/// The start of a probe's output. A probe fails its test with this marker, its number, a colon and its [`ProbeResult`],
/// because every runner reports failure messages.
pub const PROBE_MARKER: &str = "lacuna-probe:";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProbeResult {
    /// The call returned these values. An error result, as in Go, is not among them.
    Gives(Vec<ObservedValue>),
    /// The call returned an error with this message.
    Fails(CodePoints),
    Throws {
        class: CodePoints,
        message: CodePoints,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ObservedValue {
    /// A value that is too large, too deeply nested, or impossible to write as a literal.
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
    /// An enum constant, by name.
    Constant(CodePoints),
    List(Vec<ObservedValue>),
    /// A plain object, which an object literal would equal.
    Record(Vec<(CodePoints, ObservedValue)>),
    /// An instance of a class or a struct, with its fields.
    Object(Vec<(CodePoints, ObservedValue)>),
}

/// A string that a probe printed as a list of code points. `None` if it contains half of a surrogate pair.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Vec<u32>")]
pub struct CodePoints(pub Option<String>);

impl From<Vec<u32>> for CodePoints {
    fn from(points: Vec<u32>) -> Self {
        CodePoints(points.into_iter().map(char::from_u32).collect())
    }
}

impl ProbeResult {
    /// Finds the result of probe number `probe` in the output of a failed test.
    pub fn find(message: &str, probe: usize) -> Option<ProbeResult> {
        let marker = format!("{PROBE_MARKER}{probe}:");
        let mut parts = message.split(&marker).skip(1);
        parts.find_map(|json| serde_json::Deserializer::from_str(json).into_iter().next()?.ok())
    }
}

impl ObservedValue {
    /// Whether any string in this value, at any depth, satisfies `predicate`.
    pub fn has_text(&self, predicate: &dyn Fn(&str) -> bool) -> bool {
        match self {
            ObservedValue::Text(CodePoints(text)) => text.as_deref().is_some_and(predicate),
            ObservedValue::List(items) => items.iter().any(|item| item.has_text(predicate)),
            ObservedValue::Record(fields) | ObservedValue::Object(fields) => {
                fields.iter().any(|field| field.1.has_text(predicate))
            }
            _ => false,
        }
    }
}
