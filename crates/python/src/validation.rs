//! The limits of pydantic's fields, and how a test asks a model about a value.

use lacuna_ir::{Profile, Rejection, Term};
use lacuna_language::validation::{
    Bound, Measure, Query, Question, Rule, Source, Validation, above, at_least, at_most, below, library_type,
};

pub static VALIDATION: Validation = Validation { bounds, schema: |_| None, tags: &[], rule, ask };

const LIMITS: &[Bound] = &[
    above(Source::Key("gt")),
    at_least(Measure::Number, Source::Key("ge")),
    below(Source::Key("lt")),
    at_most(Measure::Number, Source::Key("le")),
    at_least(Measure::Length, Source::Key("min_length")),
    at_most(Measure::Length, Source::Key("max_length")),
];

fn is_field(path: &str) -> bool {
    matches!(path, "pydantic.Field" | "pydantic.fields.Field" | "pydantic.StringConstraints")
}

fn bounds(path: &str) -> &'static [Bound] {
    if is_field(path) { LIMITS } else { &[] }
}

fn rule(path: &str) -> Option<Rule> {
    is_field(path).then_some(Rule::Harmless)
}

/// A model checks its fields as it is built, so the call is that of its constructor with one argument replaced.
fn ask(question: Question, _: &Profile) -> Result<Query, String> {
    let Question::Field { instance, values, .. } = question else { return Err("it is not a model's field".into()) };
    let Term::New { ty, mut args, .. } = instance? else { return Err("its model has no known constructor".into()) };
    for (name, value) in values.into_iter().take(1) {
        let argument = Term::Argument { name, value: Box::new(value) };
        match args.iter_mut().find(|arg| matches!(arg, Term::Argument { name: own, .. } if *own == name)) {
            Some(earlier) => *earlier = argument,
            None => args.push(argument),
        }
    }
    let rejection = Rejection::Throws(Some(library_type("pydantic", "ValidationError")));
    Ok(Query { call: Term::New { ty, outer: None, args }, verdicts: Err(rejection) })
}
