//! The values that a probe observed. A probe is a temporary test that runs a call and prints the outcome as ASCII-only
//! JSON.

use serde::Deserialize;

/// The start of a probe's output. A probe fails its test with this marker, its number, a colon and its [`Observation`],
/// because every runner reports failure messages.
pub const PROBE_MARKER: &str = "lacuna-probe:";

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Observation {
    pub outcome: ProbeResult,
    /// The variables that the probe watched, as the call has left them.
    pub watched: Vec<ObservedValue>,
}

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

pub type ObservedFields = Vec<(CodePoints, ObservedValue)>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ObservedValue {
    /// A value that is too large, too deeply nested, impossible to write, or not the same in every run.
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
    /// A library's value such as a date, by the string that it can be parsed from.
    Printed(CodePoints),
    List(Vec<ObservedValue>),
    Tuple(Vec<ObservedValue>),
    Set(Vec<ObservedValue>),
    Map(Vec<(ObservedValue, ObservedValue)>),
    /// An optional, with one element or none.
    Optional(Vec<ObservedValue>),
    /// A plain object, which an object literal would equal.
    Record(ObservedFields),
    /// An instance of the class or struct of this name, with its fields.
    Object(CodePoints, ObservedFields),
    /// The very object in the watched variable at this position.
    Same(usize),
    /// A mock, with the method and the list of arguments of each call that it has received.
    Mock(ObservedFields),
}

/// A string that a probe printed as a list of code points. `None` if it contains half of a surrogate pair, or must not
/// be used.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Vec<u32>")]
pub struct CodePoints(pub Option<String>);

impl From<Vec<u32>> for CodePoints {
    fn from(points: Vec<u32>) -> Self {
        CodePoints(points.into_iter().map(char::from_u32).collect())
    }
}

impl CodePoints {
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }
}

impl Observation {
    /// Finds what probe number `probe` has observed in the output of a failed test.
    pub fn find(message: &str, probe: usize) -> Option<Observation> {
        let marker = format!("{PROBE_MARKER}{probe}:");
        let mut parts = message.split(&marker).skip(1);
        parts.find_map(|json| serde_json::Deserializer::from_str(json).into_iter().next()?.ok())
    }

    /// Makes each value opaque for which `is_unusable` holds. An error's message counts as a string.
    pub fn hide(&mut self, is_unusable: &dyn Fn(&ObservedValue) -> bool) {
        match &mut self.outcome {
            ProbeResult::Gives(values) => values.iter_mut().for_each(|value| value.hide(is_unusable)),
            ProbeResult::Fails(message) | ProbeResult::Throws { message, .. } => {
                message.0.take_if(|text| is_unusable(&ObservedValue::Text(CodePoints(Some(text.clone())))));
            }
        }
        self.watched.iter_mut().for_each(|value| value.hide(is_unusable));
    }

    /// What this run and another of the same probe agree on. `None` if they did not even end alike.
    pub fn agreed_with(&self, other: &Observation) -> Option<Observation> {
        let agreed = |ours: &CodePoints, theirs: &CodePoints| CodePoints(ours.0.clone().filter(|_| ours == theirs));
        let outcome = match (&self.outcome, &other.outcome) {
            (ProbeResult::Gives(ours), ProbeResult::Gives(theirs)) => ProbeResult::Gives(agreed_items(ours, theirs)?),
            (ProbeResult::Fails(ours), ProbeResult::Fails(theirs)) => ProbeResult::Fails(agreed(ours, theirs)),
            (ProbeResult::Throws { class, message }, ProbeResult::Throws { class: their_class, message: theirs })
                if class == their_class =>
            {
                ProbeResult::Throws { class: class.clone(), message: agreed(message, theirs) }
            }
            _ => return None,
        };
        let watched = agreed_items(&self.watched, &other.watched)?;
        let is_mock = |value: &ObservedValue| matches!(value, ObservedValue::Mock(_));
        let has_same_calls = self.watched.iter().zip(&watched).all(|(ours, agreed)| is_mock(ours) == is_mock(agreed));
        has_same_calls.then_some(Observation { outcome, watched })
    }
}

impl ObservedValue {
    fn hide(&mut self, is_unusable: &dyn Fn(&ObservedValue) -> bool) {
        match self {
            _ if is_unusable(self) => *self = ObservedValue::Opaque,
            ObservedValue::List(items)
            | ObservedValue::Tuple(items)
            | ObservedValue::Set(items)
            | ObservedValue::Optional(items) => {
                items.iter_mut().for_each(|item| item.hide(is_unusable));
            }
            ObservedValue::Map(entries) => {
                entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|part| part.hide(is_unusable));
            }
            ObservedValue::Record(fields) | ObservedValue::Object(_, fields) | ObservedValue::Mock(fields) => {
                fields.iter_mut().for_each(|field| field.1.hide(is_unusable));
            }
            _ => {}
        }
    }

    /// This value, with each part opaque in which `other` differs.
    fn agreed_with(&self, other: &ObservedValue) -> ObservedValue {
        use ObservedValue::{List, Map, Mock, Object, Optional, Record, Set, Tuple};
        let agreed = match (self, other) {
            _ if self == other => Some(self.clone()),
            (List(ours), List(theirs)) => agreed_items(ours, theirs).map(List),
            (Tuple(ours), Tuple(theirs)) => agreed_items(ours, theirs).map(Tuple),
            (Set(ours), Set(theirs)) => agreed_items(ours, theirs).map(Set),
            (Optional(ours), Optional(theirs)) => agreed_items(ours, theirs).map(Optional),
            (Map(ours), Map(theirs)) => agreed_entries(ours, theirs).map(Map),
            (Record(ours), Record(theirs)) => agreed_entries(ours, theirs).map(Record),
            (Mock(ours), Mock(theirs)) => agreed_entries(ours, theirs).map(Mock),
            (Object(class, ours), Object(their_class, theirs)) if class == their_class => {
                agreed_entries(ours, theirs).map(|fields| Object(class.clone(), fields))
            }
            _ => None,
        };
        agreed.unwrap_or(ObservedValue::Opaque)
    }
}

fn agreed_items(ours: &[ObservedValue], theirs: &[ObservedValue]) -> Option<Vec<ObservedValue>> {
    (ours.len() == theirs.len()).then(|| ours.iter().zip(theirs).map(|(our, their)| our.agreed_with(their)).collect())
}

fn agreed_entries<K: Clone + PartialEq>(
    ours: &[(K, ObservedValue)],
    theirs: &[(K, ObservedValue)],
) -> Option<Vec<(K, ObservedValue)>> {
    let agreed = |(our, their): (&(K, ObservedValue), &(K, ObservedValue))| {
        (our.0 == their.0).then(|| (our.0.clone(), our.1.agreed_with(&their.1)))
    };
    (ours.len() == theirs.len()).then(|| ours.iter().zip(theirs).map(agreed).collect())?
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gives(value: &str) -> Observation {
        let message = format!(r#"failed: lacuna-probe:3:{{"outcome":{{"gives":[{value}]}},"watched":[]}} at line 7"#);
        Observation::find(&message, 3).unwrap()
    }

    #[test]
    fn two_runs_keep_the_fields_that_repeat() {
        let order = |id: &str| gives(&format!(r#"{{"object":[[79],[[[105],{id}],[[110],{{"int":"2"}}]]]}}"#));

        let agreed = order(r#"{"int":"41"}"#).agreed_with(&order(r#"{"int":"97"}"#));

        assert_eq!(agreed, Some(order(r#""opaque""#)));
    }

    #[test]
    fn runs_that_end_differently_agree_on_nothing() {
        let failed = Observation { outcome: ProbeResult::Fails(CodePoints(None)), watched: Vec::new() };

        assert_eq!(gives(r#""null""#).agreed_with(&failed), None);
    }
}
