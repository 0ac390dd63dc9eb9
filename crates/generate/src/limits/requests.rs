//! Judges and chooses the values of a request by the constraints that annotations put on a field or a parameter.

use lacuna_ir::{Literal, VarKey};
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::resolve::Resolver;

use super::reading::ShapeReader;
use super::shape::Shape;
use crate::executor::Data;
use crate::inputs::{Choice, MAX_SPELLED_LENGTH};

fn shape_of(resolver: &Resolver, var: VarKey) -> Shape {
    ShapeReader::new(&Evaluator::new(resolver), var.file).annotated(var)
}

/// Whether a value certainly satisfies the constraints.
pub fn is_valid(resolver: &Resolver, var: VarKey, value: &Data) -> bool {
    takes(&shape_of(resolver, var), value)
}

fn takes(shape: &Shape, value: &Data) -> bool {
    if shape.library.is_empty() || shape.doubt.is_some() {
        return shape.doubt.is_none();
    }
    let Data::Text(text) = value else {
        let measure = value.number().or_else(|| Some(value.items()?.len() as f64));
        return !value.is_absent() && measure.map_or(shape.bounds.is_empty(), |measure| shape.takes(measure));
    };
    shape.takes(text.trim().len() as f64)
        && shape.patterns.iter().all(|pattern| pattern.is_match(text))
        && shape.format.is_none_or(|(start, _, end)| text.starts_with(start) && text.ends_with(end))
}

/// A valid replacement for a string or an integer that breaks a constraint.
pub fn valid_choice(resolver: &Resolver, var: VarKey, value: &Data) -> Option<Choice> {
    let shape = Some(shape_of(resolver, var)).filter(|shape| shape.doubt.is_none() && !takes(shape, value))?;
    let mut measures = shape.measures().filter(|measure| measure.fract() == 0.0);
    let text = match value {
        Data::Int(_) => return measures.next().map(|number| Choice::Integer(number as i128)),
        data => data.text()?,
    };
    // The typical value reads better than a made-up one, even if it is cut or has digits added.
    let fitted = |length: usize| Some(text.chars().chain(('1'..='9').cycle()).take(length).collect::<String>());
    let lengths = measures.map(|length| length as usize).filter(|length| (2..=MAX_SPELLED_LENGTH).contains(length));
    let mut candidates = lengths.flat_map(|length| [fitted(length), shape.text(length)]).flatten();
    candidates.find(|text| takes(&shape, &Data::Text(text.as_str().into()))).map(|text| Choice::Text(text.into()))
}

/// A literal like `valid` that certainly breaks a constraint, and the words for its fault.
pub fn invalid_literal(resolver: &Resolver, var: VarKey, valid: &Literal) -> Option<(Literal, &'static str)> {
    let shape = Some(shape_of(resolver, var)).filter(|shape| shape.doubt.is_none())?;
    let near_limits = shape.bounds.iter().flat_map(|&(_, limit)| [limit, limit - 1.0, limit + 1.0]);
    let mut rejected = near_limits.filter(|&measure| measure.fract() == 0.0 && !shape.takes(measure));
    match valid {
        Literal::Text(_) if !shape.takes(0.0) => Some((Literal::Text("".into()), "is empty")),
        Literal::Text(_) if shape.format.is_some() => Some((Literal::Text("invalid".into()), "is malformed")),
        Literal::Text(_) => {
            let length = rejected.find(|&length| length <= MAX_SPELLED_LENGTH as f64)?;
            Some((Literal::Text("a".repeat(length as usize).into()), "is too long"))
        }
        Literal::Int { .. } | Literal::Float { .. } => {
            let number = rejected.find(|number| number.abs() < f64::from(i32::MAX))?;
            Some((Literal::int(number as i64), "is out of range"))
        }
        _ => None,
    }
}
