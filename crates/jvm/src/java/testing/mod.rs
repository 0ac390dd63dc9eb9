//! What Java's test libraries mean: how tests are declared, what asserts, and how mocks are stubbed.

mod assertions;
mod builds;
mod environment;
mod mocks;
mod runners;

use lacuna_ir::Modifiers;
use lacuna_language::testing::{FixtureInjection, Promises, Testing, UndeclaredGlobals};

pub static TESTING: Testing = Testing {
    declaration: |_| None,
    name_marks: &[],
    annotation: runners::annotation,
    fixes_order: |path| matches!(path, "org.junit.jupiter.api.TestMethodOrder" | "org.junit.FixMethodOrder"),
    convention: runners::convention,
    general_errors: &["Error", "Exception", "IOException", "RuntimeException", "Throwable"],
    runs_steps: |path| path.starts_with("io.cucumber.") || path.starts_with("cucumber.api."),
    passed_over: builds::passed_over,
    meaning: assertions::meaning,
    matcher: assertions::hamcrest,
    rows: runners::rows,
    equality_functions: &["equals", "deepEquals"],
    predicate: assertions::predicate,
    lengths: &["length", "size", "count"],
    is_self_contained: environment::is_self_contained,
    is_shared_state: |_| false,
    markup_libraries: &[],
    is_observer: |path| path.starts_with("org.springframework.data.") || path.contains("MockMvc"),
    returned: |_| None,
    promises: Promises::NONE,
    difference_functions: &[],
    handles: &[
        "org.assertj.core.api.SoftAssertions",
        "io.vertx.junit5.VertxTestContext",
        "io.vertx.ext.unit.TestContext",
    ],
    compile_time_checks: &[],
    benchmark_parameter: None,
    property_decorator: None,
    failure_types: &["Throwable", "Error", "AssertionError", "AssertionFailedError"],
    method_meaning: |_| None,
    stub_properties: &[],
    stubbing: mocks::stubbing,
    ambient: environment::ambient,
    mutation: environment::mutation,
    is_global: environment::is_global,
    hidden_declarations: &[],
    auto_importers: &[],
    conditional_visitors: &["ifPresent", "onSuccess", "onFailure"],
    demands_assertion: |_| false,
    set_up_settings: &[],
    fixtures: FixtureInjection {
        constructor_parameters: true,
        annotated_fields: true,
        // The method that `@MethodSource` names is static, and has no annotation of its own.
        is_argument_source: |function| {
            function.annotations.is_empty() && function.modifiers.contains(Modifiers::STATIC)
        },
        ..FixtureInjection::NONE
    },
    undeclared_globals: UndeclaredGlobals::NONE,
};
