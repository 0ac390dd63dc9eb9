//! Kotlin's test libraries. What these tables do not know is asked of Java's.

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
    stubbing: mocks::stubbing,
    ambient: environment::ambient,
    is_global: environment::is_global,
    // Context parameters are masked, and what a companion inherits is not looked up.
    hidden_declarations: &["context(", "companion object :"],
    ..*JVM
};
