//! What pytest, unittest and their mock libraries mean: how tests are declared, what asserts, and how mocks are stubbed.

mod assertions;
mod collection;
mod environment;

use lacuna_language::testing::{FixtureInjection, NamedFixtures, Promises, Rows, Stubbing, Testing, UndeclaredGlobals};
use lacuna_language::web::last_step;

use crate::project::NEAREST_CONFTEST;
use crate::{is_among, root_of};

pub static TESTING: Testing = Testing {
    declaration: |_| None,
    name_marks: &[],
    annotation: collection::marker,
    fixes_order: |path| is_among("order dependency incremental", last_step(path)),
    convention: collection::convention,
    general_errors: &["Exception", "BaseException"],
    runs_steps: |path| is_among("behave pytest_bdd", root_of(path)),
    passed_over: collection::passed_over,
    meaning: assertions::meaning,
    method_meaning: assertions::method_meaning,
    matcher: |_| None,
    rows: |path| match path {
        "pytest.mark.parametrize" => Some(Rows::Named),
        _ => is_among("hypothesis parameterized ddt", root_of(path)).then_some(Rows::Unknown),
    },
    equality_functions: &["array_equal"],
    predicate: |_| None,
    lengths: &["len"],
    is_self_contained: environment::is_self_contained,
    is_shared_state: |path| is_among("sys os warnings logging", root_of(path)),
    markup_libraries: &[],
    is_observer: |path| path.to_lowercase().contains("client"),
    returned: |_| None,
    promises: Promises::NONE,
    difference_functions: &[],
    handles: &[],
    compile_time_checks: &["assert_type(", "reveal_type(", "# type: ignore"],
    benchmark_parameter: Some("benchmark"),
    property_decorator: Some("given"),
    failure_types: &["AssertionError", "Exception", "BaseException"],
    stubbing,
    stub_properties: &[("return_value", Stubbing::Answers), ("side_effect", Stubbing::Implements)],
    ambient: environment::ambient,
    mutation: environment::mutation,
    is_global: |_| false,
    hidden_declarations: &["globals()", "exec(", "builtins.", "builtins,"],
    conditional_visitors: &[],
    demands_assertion: |_| false,
    set_up_settings: &[],
    auto_importers: &[],
    fixtures: FixtureInjection {
        by_name: Some(&NamedFixtures { shared_module: NEAREST_CONFTEST, built_in: collection::built_in_fixture }),
        ..FixtureInjection::NONE
    },
    undeclared_globals: UndeclaredGlobals {
        suppressions: &["noqa", "type: ignore", "undefined"],
        expected_errors: &["NameError"],
        ..UndeclaredGlobals::NONE
    },
};

fn stubbing(name: &str, path: &str) -> Option<Stubbing> {
    let is_of_mocks = ["unittest.mock.", "mock.", "pytest_mock."].iter().any(|start| path.starts_with(start));
    match name {
        "setattr" if path.starts_with("pytest.MonkeyPatch") => Some(Stubbing::Patches),
        "patch" if is_of_mocks => Some(Stubbing::Patches),
        "object" if is_of_mocks && path.ends_with("patch.object") => Some(Stubbing::Patches),
        _ => None,
    }
}
