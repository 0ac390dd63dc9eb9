//! The rules of Kotlin that matter for generating tests, and how a test creates values of its library types.

use lacuna_language::behaviour::{Behaviour, CastSyntax, Nullability, Sample};

use super::collaborators::{COLLABORATORS, FLOW};
use crate::java::JAVA;

pub static BEHAVIOUR: Behaviour = Behaviour {
    nullability: Nullability::Enforced,
    cast_syntax: CastSyntax::CheckedOrSafe,
    classes_are_final: true,
    boxed_primitives: false,
    defaults_by_omission: true,
    functional_interfaces: false,
    mock_library: Some("MockK"),
    growing_list: None,
    non_null_marks: &[],
    opt_in_marks: &["RequiresOptIn"],
    sample,
    collaborators: &COLLABORATORS,
    ..*JAVA.behaviour
};

fn sample(path: &str) -> Option<Sample> {
    Some(match path.strip_prefix("kotlin.") {
        Some("List" | "MutableList" | "Collection" | "Iterable" | "Sequence") => Sample::List,
        None if path == FLOW => Sample::List,
        Some("Set" | "MutableSet") => Sample::Set,
        Some("Map" | "MutableMap") => Sample::Map,
        Some("Pair" | "Triple") => Sample::Parts,
        Some("CharSequence" | "Comparable") => Sample::Text,
        None if path == "Unit" => Sample::Constant("kotlin.Unit"),
        _ => return super::ktor::sample(path).or_else(|| (JAVA.behaviour.sample)(path)),
    })
}
