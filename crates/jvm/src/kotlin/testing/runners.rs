//! How kotlin.test and Kotest find tests.

use lacuna_ir::Function;
use lacuna_language::testing::{Candidate, Hook, Marker, Mode, Part};

use super::JVM;

/// What a call declares in one of Kotest's spec styles. The function is a member of a spec or of a scope in it, or is
/// called on the test's name, as in `"adds" { … }`.
pub fn declaration(path: &str) -> Option<(Part, Mode)> {
    let (owner, name) = path.rsplit_once('.')?;
    match (owner, name) {
        ("String", "invoke" | "config") => return Some((Part::Test, Mode::Runs)),
        ("String", "minus" | "should" | "When" | "when") => return Some((Part::Suite, Mode::Runs)),
        ("io.kotest.datatest", _) => return Some((Part::Hook(Hook::Standalone), Mode::Runs)),
        _ if !owner.starts_with("io.kotest.core.") => return None,
        (_, "config") => return declaration(owner.strip_suffix("()")?),
        _ => {}
    }
    let (bare, mode) = match name.split_at_checked(1)? {
        ("x", rest) => (rest, Mode::Skipped),
        ("f", rest @ ("test" | "it" | "should" | "context" | "describe")) => (rest, Mode::Focused),
        _ => (name, Mode::Runs),
    };
    let part = match bare {
        "test" | "it" | "should" | "then" | "Then" | "scenario" | "expect" => Part::Test,
        "context" | "Context" | "describe" | "given" | "Given" | "when" | "When" | "and" | "And" | "feature" => {
            Part::Suite
        }
        "beforeTest" | "beforeEach" | "beforeAny" | "beforeContainer" => Part::Hook(Hook::BeforeEach),
        "afterTest" | "afterEach" | "afterAny" | "afterContainer" => Part::Hook(Hook::AfterEach),
        "beforeSpec" | "afterSpec" => Part::Hook(Hook::Once),
        _ => return None,
    };
    Some((part, mode))
}

pub fn annotation(path: &str) -> Option<Marker> {
    let (package, name) = path.rsplit_once('.')?;
    Some(match name {
        _ if package != "kotlin.test" && !package.starts_with("io.kotest.core.") => return (JVM.annotation)(path),
        "Test" => Marker::Test { strict: package == "kotlin.test" },
        "BeforeTest" | "BeforeEach" | "Before" => Marker::Hook(Hook::BeforeEach),
        "AfterTest" | "AfterEach" | "After" => Marker::Hook(Hook::AfterEach),
        "BeforeAll" | "AfterAll" | "BeforeClass" | "AfterClass" => Marker::Hook(Hook::Once),
        "Ignore" | "Ignored" => Marker::Skip,
        "Nested" => Marker::Nested,
        _ => return None,
    })
}

pub fn convention(candidate: &Candidate) -> Option<Part> {
    let function = candidate.function;
    let is_in_spec = candidate.bases.iter().flatten().any(|base| base.starts_with("io.kotest."));
    match function.name.as_str() {
        "beforeTest" | "beforeEach" | "beforeAny" if is_in_spec => Some(Part::Hook(Hook::BeforeEach)),
        "afterTest" | "afterEach" | "afterAny" if is_in_spec => Some(Part::Hook(Hook::AfterEach)),
        _ if candidate.bases.is_none() || function.receiver.is_some() => None,
        _ => {
            let returns = function.returns.clone().filter(|ty| ty.last_name().is_none_or(|name| name != "Unit"));
            let function = &Function { returns, ..function.clone() };
            let (param_types, bases) = (candidate.param_types.clone(), candidate.bases.clone());
            (JVM.convention)(&Candidate { function, param_types, bases, ..*candidate })
        }
    }
}
