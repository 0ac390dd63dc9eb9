//! Java's test libraries.

mod assertions;
mod runners;

use crate::lang::testing::Testing;

pub static TESTING: Testing = Testing {
    declaration: |_| None,
    annotation: runners::annotation,
    convention: runners::convention,
    meaning: assertions::meaning,
    matcher: assertions::hamcrest,
    rows: runners::rows,
    equality_functions: &["equals", "deepEquals"],
    difference_functions: &[],
    handles: &[
        "org.assertj.core.api.SoftAssertions",
        "io.vertx.junit5.VertxTestContext",
        "io.vertx.ext.unit.TestContext",
    ],
    compile_time_checks: &[],
};
