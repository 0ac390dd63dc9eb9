//! Which functions pytest and unittest run, and what their decorators say.

use lacuna_ir::{FileIr, FuncId, Modifiers, Node, Parent, TypeId};
use lacuna_language::Layout;
use lacuna_language::testing::{Candidate, Collected, Defect, Hook, Marker, Part, TestClass};
use lacuna_language::web::last_step;

use crate::is_among;

pub fn marker(path: &str) -> Option<Marker> {
    Some(match path {
        "pytest.fixture" | "pytest_asyncio.fixture" | "pytest.yield_fixture" => Marker::Fixture,
        "pytest.mark.skip" | "unittest.skip" => Marker::Skip,
        "pytest.mark.xfail" | "unittest.expectedFailure" => Marker::ExpectsFailure,
        _ => return None,
    })
}

/// The library path of what a fixture of pytest or of a common plugin supplies.
pub fn built_in_fixture(name: &str) -> Option<&'static str> {
    Some(match name {
        "monkeypatch" => "pytest.MonkeyPatch",
        "mocker" => "pytest_mock.MockerFixture",
        "tmp_path" => "pathlib.Path",
        "capsys" | "capfd" => "pytest.CaptureFixture",
        "caplog" => "pytest.LogCaptureFixture",
        "request" => "pytest.FixtureRequest",
        "client" | "admin_client" | "async_client" => "django.test.Client",
        _ => return None,
    })
}

pub fn convention(candidate: &Candidate) -> Option<Part> {
    let Candidate { function, code, id, .. } = *candidate;
    let name = function.name.as_str();
    if let Some(hook) = hook(name) {
        return Some(Part::Hook(hook));
    }
    let class = function.parent.as_type();
    let is_test_case = candidate.bases.iter().flatten().any(|base| last_step(base).ends_with("TestCase"));
    let is_named_so = match is_test_case {
        true => name.starts_with("test"),
        false => candidate.project.collects(candidate.path, Collected::Function(name)),
    };
    let is_local =
        code.scopes(function.parent).any(|it| matches!(it, Parent::Function(outer) if outer != FuncId::TOP_LEVEL));
    let is_lost = || !candidate.is_annotated && asserts(code, id) && !is_mentioned(code, name);
    let defect = match class {
        _ if !is_named_so => (is_test_case && is_misspelt(name) && is_lost()).then_some(Defect::Misnamed)?,
        None if is_local => (name.starts_with("test_") && is_lost()).then_some(Defect::Nested)?,
        Some(class) if is_local || !(is_test_case || may_hold_tests(candidate, class)) => return None,
        _ if function.modifiers.contains(Modifiers::SHADOWED) => Defect::Shadowed,
        _ if function.modifiers.contains(Modifiers::ASYNC) && !may_be_awaited(candidate) => Defect::NotAwaited,
        _ => return Some(Part::Test),
    };
    Some(Part::Defective(defect))
}

fn hook(name: &str) -> Option<Hook> {
    Some(match name {
        "setUp" | "asyncSetUp" | "setup_method" | "setup_function" => Hook::BeforeEach,
        "tearDown" | "asyncTearDown" | "teardown_method" | "teardown_function" => Hook::AfterEach,
        _ if name.starts_with("pytest_") => Hook::Once,
        _ => {
            let once = "setUpClass tearDownClass setUpTestData setUpModule tearDownModule setup_class teardown_class \
                        setup_module teardown_module load_tests";
            return is_among(once, name).then_some(Hook::Once);
        }
    })
}

/// Whether a class is one of tests or a mixin for such classes, and not a fake with a method like `test_connection`.
fn may_hold_tests(candidate: &Candidate, class: TypeId) -> bool {
    let name = candidate.code[class].name;
    name.contains("Test")
        || candidate.project.collects(candidate.path, Collected::Class(&name))
        || candidate.code[class].functions.iter().any(|&method| asserts(candidate.code, method))
}

fn asserts(code: &FileIr, function: FuncId) -> bool {
    let is_check = |node: &Node| {
        matches!(node, Node::Assert { .. })
            || node.last_name().is_some_and(|it| it.starts_with("assert") || it == "raises")
    };
    code[function].body.is_some_and(|body| code.deep_descendants(body).any(|node| is_check(&code[node])))
}

fn is_mentioned(code: &FileIr, name: &str) -> bool {
    code.nodes().iter().any(|node| node.last_name().is_some_and(|own| own == name || own == "locals"))
}

fn is_misspelt(name: &str) -> bool {
    let first = name.split('_').next().unwrap_or_default();
    let is_word = is_among("text best rest nest", first);
    first.starts_with(['t', 'T', 'e']) && !is_word && strsim::damerau_levenshtein(first, "test") == 1
}

/// Whether something may await an `async` test: a plugin, a decorator or a base class.
fn may_be_awaited(candidate: &Candidate) -> bool {
    let Candidate { code, function, .. } = *candidate;
    let is_marked = |scope| match scope {
        Parent::Function(outer) => !code[outer].annotations.is_empty(),
        Parent::Type(class) => !code[class].annotations.is_empty(),
    };
    let only_base = function.parent.as_type().and_then(|class| match &code[class].supertypes[..] {
        [only] => only.last_name(),
        _ => None,
    });
    candidate.is_annotated
        || code.scopes(function.parent).any(is_marked)
        || match (candidate.bases.as_deref(), function.parent.as_type()) {
            (Some([base]), _) if base == "unittest.TestCase" => only_base.is_none_or(|name| name != "TestCase"),
            // A mixin gets its runner from the class that it is mixed into.
            (_, Some(class)) if !code[class].supertypes.is_empty() || !code[class].name.starts_with("Test") => true,
            _ => candidate.project.collects(candidate.path, Collected::Coroutine),
        }
}

pub fn passed_over(_: &Layout, class: &TestClass) -> Option<String> {
    if class.has_bases {
        return None;
    }
    match class.project.collects(class.path, Collected::Class(class.name)) {
        true => {
            class.has_constructor.then(|| "pytest passes over a class that has `__init__`. Use `setup_method`".into())
        }
        false if is_among("Mixin Base Mixins", last_word(class.name)) || class.name.starts_with("Base") => None,
        false => Some(format!("pytest does not collect a class named `{}`. Start its name with `Test`", class.name)),
    }
}

fn last_word(name: &str) -> &str {
    &name[name.rfind(char::is_uppercase).unwrap_or_default()..]
}
