//! The assertions of kotlin.test, Kotest, MockK, Strikt, assertk and Turbine.

use lacuna_language::testing::{Check, Link, Meaning, Operands, Returned};

use super::JVM;

pub fn meaning(path: &str) -> Option<Meaning> {
    let (owner, name) = path.rsplit_once('.')?;
    let is_from = |prefix: &str| owner.starts_with(prefix);
    // A lambda's receiver may have a member of any name, so only an imported name is known to be the library's.
    let is_own = !owner.contains('(');
    match owner {
        "kotlin" => match name {
            "assert" | "check" | "require" => about(Check::True),
            "checkNotNull" | "requireNotNull" => None,
            _ => Some(Meaning::Harmless),
        },
        "kotlin.test" => kotlin_test(name),
        "org.junit.jupiter.api" if name == "assertThrows" => Some(Meaning::Asserts(Check::Fails, Operands::NONE)),
        "org.junit.jupiter.api" => (JVM.meaning)(&format!("{owner}.Assertions.{name}")),
        _ if is_from("io.kotest.core.") && super::runners::declaration(path).is_some() => Some(Meaning::Harmless),
        _ if is_from("io.kotest.") && is_own || owner.starts_with(char::is_uppercase) || owner == "[]" => kotest(name),
        "io.mockk" => match name {
            "verify" | "coVerify" => Some(Meaning::Verifies),
            _ if name.to_lowercase().contains("verif") || name == "checkUnnecessaryStub" => about(Check::Other),
            _ => Some(Meaning::Harmless),
        },
        _ if is_from("io.mockk.") && !name.starts_with("should") => Some(Meaning::Harmless),
        "strikt.api" => match name {
            "expectThat" | "expectCatching" => Some(Meaning::Starts(fluent)),
            "expectThrows" => Some(Meaning::Asserts(Check::Fails, Operands::NONE)),
            _ => about(Check::Other),
        },
        "assertk" => match name {
            "assertThat" => Some(Meaning::Starts(fluent)),
            "assertFailure" => Some(Meaning::Asserts(Check::Fails, Operands::NONE)),
            "fail" => Some(Meaning::Fails),
            _ => Some(Meaning::Harmless),
        },
        // The later calls of a chain are interpreted from the call that starts it.
        "strikt.assertions" | "assertk.assertions" => Some(Meaning::Harmless),
        "kotlinx.coroutines" | "kotlinx.coroutines.test" if !name.starts_with("withTimeout") => Some(Meaning::Harmless),
        "app.cash.turbine" => about(Check::Other),
        _ if is_from("io.restassured.") && name == "Then" => Some(Meaning::Asserts(Check::Other, Operands::NONE)),
        _ if name.starts_with("should") && !is_from("org.mockito.") => kotest(name),
        _ if owner.contains("(callback)") && is_from("org.mockito.") => None,
        _ => (JVM.meaning)(path),
    }
}

/// AssertJ's checks that return nothing. All its others return the assertion, for chaining.
const ASSERTJ_WITHOUT_RESULT: &[&str] =
    &["isNull", "isEmpty", "isNullOrEmpty", "doesNotThrowAnyException", "isThrownBy"];

pub fn returned(path: &str) -> Option<Returned> {
    let (owner, name) = path.rsplit_once('.')?;
    let has_result = match owner {
        "kotlinx.coroutines" => return (name == "runBlocking").then_some(Returned::LambdaResult),
        "kotlin.test" => matches!(name, "assertFails" | "assertFailsWith" | "assertNotNull" | "assertIs"),
        "org.junit.jupiter.api" | "org.junit.jupiter.api.Assertions" => name.starts_with("assertThrows"),
        "io.kotest.assertions.throwables" => name.starts_with("shouldThrow"),
        _ => {
            let is_check = ["is", "has", "contains", "doesNot"].iter().any(|start| name.starts_with(start));
            owner.starts_with("org.assertj.")
                && owner.contains("()")
                && is_check
                && !ASSERTJ_WITHOUT_RESULT.contains(&name)
        }
    };
    has_result.then_some(Returned::Value)
}

fn about(check: Check) -> Option<Meaning> {
    Some(Meaning::Asserts(check, Operands::one(0)))
}

fn kotlin_test(name: &str) -> Option<Meaning> {
    match name {
        "assertFails" | "assertFailsWith" => Some(Meaning::Asserts(Check::Fails, Operands::NONE)),
        "assertContentEquals" => Some(Meaning::Asserts(Check::Equal, Operands::two(1, 0))),
        "expect" => about(Check::Other),
        _ => (JVM.meaning)(&format!("org.junit.jupiter.api.Assertions.{name}")),
    }
}

/// The meaning of a Kotest matcher, or of a similarly named one from another library. The checked value is the
/// receiver, as in `actual shouldBe expected`.
fn kotest(name: &str) -> Option<Meaning> {
    let on_receiver = |check, operands| Some(Meaning::Asserts(check, Operands { has_receiver: true, ..operands }));
    let (single, pair) = (Operands::one(0), Operands::two(0, 1));
    match name {
        "shouldBe" | "shouldBeEqual" | "shouldBeEqualTo" | "shouldEqual" | "shouldBeExactly" => {
            on_receiver(Check::Equal, pair)
        }
        "shouldBeSameInstanceAs" => on_receiver(Check::Same, pair),
        "shouldNotBe" | "shouldNotBeEqual" | "shouldNotBeSameInstanceAs" => on_receiver(Check::Different, pair),
        "shouldBeTrue" => on_receiver(Check::True, single),
        "shouldBeFalse" => on_receiver(Check::False, single),
        "shouldNotBeNull" => on_receiver(Check::Present, single),
        "shouldBeNull" => on_receiver(Check::Absent, single),
        "shouldBeEmpty" => on_receiver(Check::Empty, single),
        "shouldNotBeEmpty" | "shouldNotBeBlank" | "shouldBePositive" => on_receiver(Check::NotEmpty, single),
        "shouldHaveSize" | "shouldHaveLength" => on_receiver(Check::Length, pair),
        "shouldHaveAtLeastSize" => on_receiver(Check::MinimumLength, pair),
        "shouldBeGreaterThan" => on_receiver(Check::Greater, pair),
        "shouldBeGreaterThanOrEqual" | "shouldBeGreaterThanOrEqualTo" => on_receiver(Check::AtLeast, pair),
        "shouldBeFailure" | "shouldFail" | "shouldHaveMessage" => Some(Meaning::Asserts(Check::Fails, Operands::NONE)),
        _ if name.starts_with("shouldThrow") => Some(Meaning::Asserts(Check::Fails, Operands::NONE)),
        _ if name.starts_with("shouldNotThrow") => Some(Meaning::Asserts(Check::Succeeds, Operands::NONE)),
        _ if name.starts_with("should") => on_receiver(Check::Other, single),
        "fail" => Some(Meaning::Fails),
        "withClue" | "asClue" | "assertSoftly" | "checkAll" => Some(Meaning::Harmless),
        // These functions assert by themselves: `forAll`, for example, fails unless its lambda returns true.
        "forAll" | "forNone" | "eventually" | "continually" => Some(Meaning::Asserts(Check::Other, Operands::NONE)),
        _ => None,
    }
}

/// The role of one call in a Strikt or assertk chain.
fn fluent(name: &str, _: Option<usize>) -> Link {
    match name {
        "describedAs" => Link::Passive,
        "not" => Link::Negates,
        "get" | "prop" | "transform" | "map" | "extracting" => Link::Narrows,
        "isEqualTo" => Link::Checks(Check::Equal),
        "isSameAs" | "isSameInstanceAs" => Link::Checks(Check::Same),
        "isNotEqualTo" | "isNotSameAs" | "isNotSameInstanceAs" => Link::Checks(Check::Different),
        "isTrue" => Link::Checks(Check::True),
        "isFalse" => Link::Checks(Check::False),
        "isNotNull" => Link::Checks(Check::Present),
        "isNull" => Link::Checks(Check::Absent),
        "isEmpty" => Link::Checks(Check::Empty),
        "isNotEmpty" | "isNotBlank" | "isPositive" => Link::Checks(Check::NotEmpty),
        "hasSize" | "hasLength" => Link::Checks(Check::Length),
        "isGreaterThan" => Link::Checks(Check::Greater),
        "isGreaterThanOrEqualTo" => Link::Checks(Check::AtLeast),
        "isFailure" | "hasMessage" | "messageContains" | "hasCause" => Link::Checks(Check::Fails),
        _ => Link::Checks(Check::Other),
    }
}
