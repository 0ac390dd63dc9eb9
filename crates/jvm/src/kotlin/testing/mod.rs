//! What Kotlin's test libraries mean. Anything that these tables do not list is looked up in Java's.

mod assertions;
mod environment;
mod mocks;
mod runners;

use lacuna_language::testing::{Mode, Testing};

use crate::java::JAVA;

const JVM: &Testing = JAVA.testing;

pub static TESTING: Testing = Testing {
    declaration: runners::declaration,
    name_marks: &[("f:", Mode::Focused), ("!", Mode::Skipped)],
    annotation: runners::annotation,
    convention: runners::convention,
    meaning: assertions::meaning,
    is_self_contained: environment::is_self_contained,
    returned: assertions::returned,
    stubbing: mocks::stubbing,
    ambient: environment::ambient,
    is_global: environment::is_global,
    // The mask removes context parameters, and the resolver does not look up what a companion object inherits.
    hidden_declarations: &["context(", "companion object :"],
    ..*JVM
};
