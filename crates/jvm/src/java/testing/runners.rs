//! How JUnit 3, 4 and 5, TestNG, jqwik and Cucumber find tests.

use lacuna_ir::{Modifiers, TypeRef, Visibility};
use lacuna_language::testing::{Candidate, Hook, Marker, Part, Rows};

pub fn annotation(path: &str) -> Option<Marker> {
    let (package, name) = path.rsplit_once('.')?;
    if super::super::runtime::RUNTIME.container_annotations.contains(&name) {
        return Some(Marker::Boots);
    }
    // Cucumber has a package of step annotations for each spoken language, and one for hooks and types.
    if ["io.cucumber.java", "cucumber.api.java", "org.jbehave.core.annotations"]
        .iter()
        .any(|it| package.starts_with(it))
    {
        return Some(Marker::Hook(Hook::Standalone));
    }
    let libraries = ["org.junit", "org.testng", "net.jqwik", "com.tngtech.archunit", "junitparams", "com.pholser"];
    if !libraries.iter().any(|library| package.starts_with(library)) {
        return None;
    }
    Some(match name {
        "Test" | "ParameterizedTest" | "RepeatedTest" | "TestTemplate" => {
            Marker::Test { strict: package.starts_with("org.junit.jupiter") }
        }
        "Theory" | "Property" | "Example" | "ArchTest" | "CartesianTest" | "RetryingTest" => {
            Marker::Test { strict: false }
        }
        "TestFactory" => Marker::Factory,
        "BeforeEach" | "Before" | "BeforeMethod" | "BeforeTry" | "BeforeProperty" => Marker::Hook(Hook::BeforeEach),
        "AfterEach" | "After" | "AfterMethod" | "AfterTry" | "AfterProperty" => Marker::Hook(Hook::AfterEach),
        "BeforeAll" | "AfterAll" | "BeforeClass" | "AfterClass" | "BeforeSuite" | "AfterSuite" | "BeforeTest"
        | "AfterTest" | "BeforeContainer" | "AfterContainer" | "DataProvider" | "Provide" | "Factory" => {
            Marker::Hook(Hook::Once)
        }
        "BeforeParameterizedClassInvocation" | "AfterParameterizedClassInvocation" => Marker::Hook(Hook::Once),
        "Disabled" | "Ignore" => Marker::Skip,
        "Nested" | "Group" => Marker::Nested,
        "DisplayName" | "Label" => Marker::DisplayName,
        "MethodSource" | "EnabledIf" | "DisabledIf" => Marker::Source,
        _ => return None,
    })
}

pub fn rows(path: &str) -> Option<Rows> {
    Some(match path.strip_prefix("org.junit.jupiter.params.provider.").unwrap_or(path) {
        "ValueSource" => Rows::Values,
        "CsvSource" => Rows::Csv,
        "EnumSource" => Rows::Variants,
        "MethodSource" | "FieldSource" => Rows::Members,
        "NullSource" => Rows::Absent,
        "EmptySource" => Rows::Empty,
        "NullAndEmptySource" => Rows::AbsentAndEmpty,
        name if name.ends_with("Source") || name.ends_with("Sources") => Rows::Unknown,
        _ => return None,
    })
}

pub fn convention(candidate: &Candidate) -> Option<Part> {
    let function = candidate.function;
    let is_void = function.returns.as_ref().and_then(TypeRef::last_name).is_none_or(|name| name == "void");
    if !is_void
        || !function.params.is_empty()
        || candidate.is_annotated && !function.modifiers.contains(Modifiers::OVERRIDE)
    {
        return None;
    }
    // A base class from another library most likely leads to JUnit 3's `TestCase` too.
    let is_junit3 = candidate.bases.iter().flatten().any(|base| base.contains("Test"));
    match function.name.as_str() {
        "setUp" if is_junit3 => Some(Part::Hook(Hook::BeforeEach)),
        "tearDown" if is_junit3 => Some(Part::Hook(Hook::AfterEach)),
        name if name.starts_with("test") && is_junit3 && function.visibility == Visibility::Public => Some(Part::Test),
        _ if function.modifiers.intersects(Modifiers::OVERRIDE | Modifiers::STATIC) => None,
        name if name.starts_with("test") || name.starts_with("should") => Some(Part::Lookalike),
        // An uncalled private method is more likely a leftover helper than a test.
        _ => (function.visibility != Visibility::Private).then_some(Part::Lookalike),
    }
}
