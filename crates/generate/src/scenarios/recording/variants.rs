//! Chooses other values for the inputs that went into code which the executor cannot follow. Only a run can tell whether
//! one of them gets further, or takes another branch.

use itertools::Itertools;

use crate::executor::{Data, Trace};
use crate::inputs::{Choice, Slot};
use crate::scenarios::attempt::Subject;

/// How many inputs are varied, starting with the last that was used.
const MAX_INPUTS: usize = 2;
const MAX_LITERALS: usize = 3;
const MAX_LITERAL_LENGTH: usize = 24;

/// Strings in the forms that libraries commonly parse, and two that few accept. The last is a key in Base64.
const STRINGS: [&str; 10] = [
    "",
    "not valid!",
    "42",
    "2020-03-14",
    "2020-03-14T09:30:00Z",
    "https://example.com/docs?page=2",
    "ada@example.com",
    "11111111-1111-4111-8111-111111111111",
    r#"{"name":"Ada"}"#,
    "YS1rZXktdGhhdC1pcy1vbmx5LWZvci10ZXN0cy1hbmQtbG9uZy1lbm91Z2gtZm9yLWFueS1hbGdvcml0aG0tMDEy",
];

impl Subject<'_> {
    pub(super) fn variants(&self, trace: &Trace) -> Vec<(Slot, Choice)> {
        let code = self.names.resolver.code(self.body.file);
        let literals = code.deep_descendants(self.body.id).filter_map(|node| code[node].as_text());
        let literals = literals.filter(|text| text.len() <= MAX_LITERAL_LENGTH && !text.contains(' '));
        let literals = literals.map(|text| text.to_string()).take(MAX_LITERALS).collect_vec();
        let choices = |slot: Slot| {
            let choices = match &trace.inputs.get(&slot)?.data {
                Data::Text(_) => {
                    let texts = STRINGS.into_iter().chain(literals.iter().map(String::as_str)).unique();
                    texts.map(|text| Choice::Text(text.into())).collect()
                }
                Data::Int(_) | Data::Float(_) | Data::Decimal(..) => [0, -1, 1, 1000].map(Choice::Integer).to_vec(),
                Data::List(_) => [0, 3].map(Choice::Length).to_vec(),
                _ => return None,
            };
            Some(choices.into_iter().map(move |choice| (slot, choice)))
        };
        // Where no input is known to have gone into such code, an argument is the likeliest cause.
        let params = self.names.resolver[self.signature.function].params.len();
        let arguments = (0..params).map(Slot::argument).filter(|_| trace.unknowns.inputs.is_empty());
        let suspects = trace.unknowns.inputs.iter().rev().copied().chain(arguments);
        let varied = suspects.unique().filter_map(choices).take(MAX_INPUTS);
        self.counterparts(trace).into_iter().chain(varied.flatten()).collect()
    }
}
