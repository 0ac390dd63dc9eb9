//! Finds the places in a function that deserve their own tests, and the values that tests have yet to supply there.
//!
//! A [`Site`] is a comparison or an arm that depends on an [`Input`] of the function. Each site has a few [`Case`]s,
//! the values that a thorough test would pass. [`Coverage`] evaluates the arguments of the existing tests, and returns
//! the cases that are missing as a [`Gap`]. The gap rules report these, and the generator writes tests for them.
//!
//! ```text
//! if (qty > 10) …   →  a boundary site on `qty`, with the cases 10 and 11
//! ```

pub mod absence;
mod arms;
mod boundaries;
mod coverage;
pub mod errors;
mod inputs;
mod invocations;
pub mod limits;
mod paths;
mod rows;
mod testable;

pub use coverage::{Coverage, Gap};
pub use inputs::{Input, Root};
use lacuna_ir::{FuncKey, NodeKey, TestKind};
pub use paths::{Arrival, always_leaves};
pub use testable::{deserves_test, only_stores_or_reads};

use crate::eval::{Evaluator, Value};
use crate::resolve::{Resolver, Subtype, Ty, Variant, simple_name};

/// A comparison or an arm, with the values of one input that are needed to test it.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub function: FuncKey,
    pub kind: TestKind,
    /// The node at which the site is reported: the comparison, the case label, or the condition of an `if`. For an
    /// implicit `default`, it is the switch or the last condition.
    pub at: NodeKey,
    /// The code that an arm runs.
    pub branch: Option<NodeKey>,
    /// The site gets generated tests but no findings, because it stands for the values that no arm names, or measures a
    /// trimmed string.
    pub is_default: bool,
    pub input: Input,
    /// The values to test, at least one. Numbers are in ascending order.
    pub cases: Vec<Case>,
}

/// One value, or kind of value, that a test should supply.
#[derive(Clone, Debug, PartialEq)]
pub enum Case {
    /// An exact number, character or length.
    Number(Value),
    /// A decimal just past a limit. `value` is an example, and any other close value on the same side counts too.
    Near {
        limit: f64,
        value: f64,
    },
    Variant(Variant),
    Subtype(Subtype),
    /// A missing value. `is_null` is set if the code compares with `null` itself, and not with `undefined`.
    Absent {
        is_null: bool,
    },
    Present,
}

/// The sites of a function in source order, without those of nested functions. Tests and callers are not consulted.
pub fn of(evaluator: &Evaluator, function: FuncKey) -> Vec<Site> {
    let Some(inputs) = inputs::Inputs::of(evaluator, function) else { return Vec::new() };
    let mut sites = boundaries::find(&inputs);
    sites.extend(arms::find(&inputs));
    let spans = evaluator.resolver.program.spans(function.file);
    sites.sort_by_key(|site| match (site.is_default, spans[site.at.id]) {
        (true, span) => span.end,
        (false, span) => span.start,
    });
    sites
}

impl Case {
    /// The name of the case in a message or a test's name: `0`, `EUR`, `Card`.
    pub fn name(&self, resolver: &Resolver) -> String {
        match self {
            Case::Number(number) => spelled(number),
            Case::Near { value, .. } => value.to_string(),
            Case::Variant(variant) | Case::Subtype(Subtype { tag: Some((_, variant)), .. }) => match variant {
                Variant::Constant(constant) => resolver[*constant].name.to_string(),
                Variant::Literal(literal) => spelled(&Value::of(literal)),
            },
            Case::Absent { .. } => "missing".to_owned(),
            Case::Present => "given".to_owned(),
            Case::Subtype(subtype) => type_name(resolver, &subtype.ty),
        }
    }
}

fn spelled(value: &Value) -> String {
    match value {
        Value::Int(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Bool(holds) => holds.to_string(),
        Value::Char(character) => format!("{character:?}"),
        Value::Text(text) => text.to_string(),
        _ => "null".to_owned(),
    }
}

fn type_name(resolver: &Resolver, ty: &Ty) -> String {
    match ty {
        Ty::Instance(ty, _) => resolver[*ty].name.to_string(),
        Ty::Primitive(primitive) => primitive.name.to_owned(),
        Ty::Foreign(path, _) => simple_name(*path).to_owned(),
        Ty::Pointer(target) => format!("*{}", type_name(resolver, target)),
        Ty::List(element) => format!("[]{}", type_name(resolver, element)),
        Ty::Map(key, value) => format!("map[{}]{}", type_name(resolver, key), type_name(resolver, value)),
        _ => "another type".to_owned(),
    }
}
