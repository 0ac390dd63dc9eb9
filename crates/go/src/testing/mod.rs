//! What Go's test libraries mean: how tests are declared, what asserts, and how mocks are stubbed.

mod assertions;
mod environment;
mod mocks;
mod runners;

use lacuna_language::testing::{Check, FixtureInjection, Promises, Testing, UndeclaredGlobals};

pub static TESTING: Testing = Testing {
    declaration: runners::declaration,
    name_marks: &[],
    annotation: |_| None,
    fixes_order: |path| path.starts_with("github.com/onsi/ginkgo") && path.ends_with(".Ordered"),
    convention: runners::convention,
    general_errors: &[],
    runs_steps: |path| path.starts_with("github.com/cucumber/"),
    passed_over: |_, suite| Some(format!("nothing runs the suite `{}`. Pass it to `suite.Run` in a test", suite.name)),
    meaning: assertions::meaning,
    matcher: assertions::matcher,
    rows: |_| None,
    equality_functions: &["Equal", "DeepEqual", "ObjectsAreEqual"],
    predicate: |name| (name == "IsZero").then_some(Check::Empty),
    lengths: &["len", "cap"],
    is_self_contained: environment::is_self_contained,
    is_shared_state: |_| false,
    markup_libraries: &[],
    is_observer: |path| path.starts_with("net/http/httptest.NewRecorder"),
    returned: |_| None,
    promises: Promises::NONE,
    difference_functions: &["Diff"],
    handles: &[
        "testing.T",
        "testing.TB",
        "testing.F",
        "github.com/frankban/quicktest.C",
        "gopkg.in/check.v1.C",
        "pgregory.net/rapid.T",
    ],
    compile_time_checks: &["var _ "],
    benchmark_parameter: None,
    property_decorator: None,
    failure_types: &[],
    method_meaning: |_| None,
    stub_properties: &[],
    stubbing: mocks::stubbing,
    ambient: environment::ambient,
    mutation: environment::mutation,
    is_global: environment::is_global,
    hidden_declarations: &["//go:generate"],
    auto_importers: &[],
    conditional_visitors: &[],
    demands_assertion: |_| false,
    set_up_settings: &[],
    // A container such as fx fills the tagged fields of a suite.
    fixtures: FixtureInjection { annotated_fields: true, ..FixtureInjection::NONE },
    undeclared_globals: UndeclaredGlobals::NONE,
};
