//! The assertions of JUnit, TestNG, AssertJ, Truth, Hamcrest, Mockito and other Java libraries.

use lacuna_language::testing::{Check, Link, Meaning, Operands};

pub fn meaning(path: &str) -> Option<Meaning> {
    let (owner, name) = path.rsplit_once('.')?;
    let is_from = |prefix: &str| owner.starts_with(prefix);
    // The later calls of a chain are interpreted from the call that starts it.
    let is_chained = owner.contains("()");
    match owner {
        "org.junit.jupiter.api.Assertions" => classic(name, Operands::two(1, 0), false),
        "org.junit.Assert" | "junit.framework.Assert" | "junit.framework.TestCase" | "org.testng.AssertJUnit" => {
            classic(name, Operands::two(1, 0), true)
        }
        "org.testng.Assert" => classic(name, Operands::two(0, 1), false),
        "org.hamcrest.MatcherAssert" => classic(name, Operands::two(0, 1), true),
        "org.testng.asserts.SoftAssert" => match classic(name, Operands::two(0, 1), false)? {
            Meaning::Asserts(check, operands) => Some(Meaning::AssertsSoftly(check, operands)),
            meaning => Some(meaning),
        },
        "org.junit.jupiter.api.Assumptions" if name == "abort" => Some(Meaning::Skips),
        "org.junit.rules.ExpectedException" if name.starts_with("expect") => whole(Check::Fails),
        "org.junit.rules.ErrorCollector" => whole(Check::Other),
        _ if is_from("org.assertj.") && !is_chained => assertj(owner, name),
        _ if is_from("com.google.common.truth.") && !is_chained => match name {
            "assertThat" => Some(Meaning::Starts(fluent)),
            _ if name.starts_with("assert") || name == "that" => whole(Check::Other),
            _ => None,
        },
        _ if is_from("org.mockito.") => match name {
            "verify" if !owner.contains("Mocked") => Some(Meaning::Starts(|_, _| Link::Checks(Check::Called))),
            "should" | "shouldHaveNoInteractions" | "shouldHaveNoMoreInteractions" => whole(Check::Other),
            _ if name.starts_with("verify") => whole(Check::Other),
            _ => Some(Meaning::Harmless),
        },
        _ if is_from("org.easymock.") => {
            if name.starts_with("verify") {
                whole(Check::Other)
            } else {
                Some(Meaning::Harmless)
            }
        }
        "reactor.test.StepVerifier" if matches!(name, "create" | "withVirtualTime") => {
            Some(Meaning::Starts(step_verifier))
        }
        _ if is_from("reactor.test.StepVerifier") => Some(Meaning::Harmless),
        _ if is_from("org.awaitility.") => {
            if name.starts_with("until") {
                whole(Check::Other)
            } else {
                Some(Meaning::Harmless)
            }
        }
        _ if is_from("io.restassured.") && owner.contains("then()") && name != "extract" => whole(Check::Other),
        _ if is_from("io.reactivex.") && name.starts_with("assert") => whole(Check::Other),
        _ if is_from("org.junit.jupiter.api.Assumptions") || owner == "org.junit.Assume" => Some(Meaning::Harmless),
        _ if is_from("java.") && name != "requireNonNull" && name != "orElseThrow" => Some(Meaning::Harmless),
        _ => None,
    }
}

fn whole(check: Check) -> Option<Meaning> {
    Some(Meaning::Asserts(check, Operands::one(0)))
}

/// The meaning of a static assertion that JUnit and TestNG share. The libraries differ in the order of the arguments:
/// `pair` gives the positions of the actual and the expected value, and `after_message` says whether an optional
/// message may come before them.
fn classic(name: &str, pair: Operands, after_message: bool) -> Option<Meaning> {
    let (pair, single) = (Operands { after_message, ..pair }, Operands { after_message, ..Operands::one(0) });
    Some(match name {
        "assertEquals" | "assertArrayEquals" | "assertIterableEquals" => Meaning::Asserts(Check::Equal, pair),
        "assertSame" => Meaning::Asserts(Check::Same, pair),
        "assertNotEquals" | "assertNotSame" => Meaning::Asserts(Check::Different, pair),
        "assertTrue" => Meaning::Asserts(Check::True, single),
        "assertFalse" => Meaning::Asserts(Check::False, single),
        "assertNotNull" => Meaning::Asserts(Check::Present, single),
        "assertNull" => Meaning::Asserts(Check::Absent, single),
        "assertThrows" | "assertThrowsExactly" | "expectThrows" => Meaning::Asserts(Check::Fails, Operands::one(1)),
        "assertDoesNotThrow" => Meaning::Asserts(Check::Succeeds, single),
        "assertThat" => Meaning::AssertsThat(Operands { after_message: true, ..Operands::two(0, 1) }),
        // `assertThatThrownBy` and the like are AssertJ's. They arrive here when both libraries are imported with a
        // star.
        _ if name.starts_with("assertThat") => return None,
        // `assertAll` only groups the assertions in its lambdas.
        "assertAll" => Meaning::Harmless,
        "fail" => Meaning::Fails,
        _ if name.starts_with("assert") => Meaning::Asserts(Check::Other, single),
        _ => return None,
    })
}

fn assertj(owner: &str, name: &str) -> Option<Meaning> {
    let is_soft = matches!(owner, "org.assertj.core.api.SoftAssertions" | "org.assertj.core.api.BDDSoftAssertions");
    Some(match name {
        "assertThatThrownBy" | "thenThrownBy" | "catchThrowable" | "catchThrowableOfType" | "catchException" => {
            Meaning::Asserts(Check::Fails, Operands::one(0))
        }
        "assertThatNoException" | "thenNoException" => Meaning::Asserts(Check::Succeeds, Operands::one(0)),
        _ if name.contains("Exception") && (name.starts_with("assertThat") || name.starts_with("then")) => {
            Meaning::Asserts(Check::Fails, Operands::one(0))
        }
        "assertThatCode" | "thenCode" => Meaning::Starts(|name, count| match fluent(name, count) {
            Link::Checks(check) if check != Check::Succeeds && name != "isNull" => Link::Checks(Check::Fails),
            link => link,
        }),
        "assertWith" => Meaning::Asserts(Check::Other, Operands::one(0)),
        "assertAll" | "assertSoftly" | "thenSoftly" => Meaning::Harmless,
        "fail" | "failBecauseExceptionWasNotThrown" | "shouldHaveThrown" => Meaning::Fails,
        _ if name.starts_with("assertThat") || name.starts_with("then") => {
            if is_soft {
                Meaning::StartsSoftly(fluent)
            } else {
                Meaning::Starts(fluent)
            }
        }
        _ => return None,
    })
}

/// The role of one call in an AssertJ or Truth chain.
fn fluent(name: &str, _: Option<usize>) -> Link {
    match name {
        "as"
        | "describedAs"
        | "withFailMessage"
        | "overridingErrorMessage"
        | "withRepresentation"
        | "withThreadDumpOnError"
        | "inHexadecimal"
        | "inBinary"
        | "equals"
        | "named" => Link::Passive,
        _ if name.starts_with("using") || name.starts_with("ignoring") || name.starts_with("withComparator") => {
            Link::Narrows
        }
        "extracting" | "flatExtracting" | "filteredOn" | "map" | "asString" | "comparingOnlyFields" | "isWithin" => {
            Link::Narrows
        }
        "isEqualTo" => Link::Checks(Check::Equal),
        "isSameAs" | "isSameInstanceAs" => Link::Checks(Check::Same),
        "isNotEqualTo" | "isNotSameAs" | "isNotSameInstanceAs" => Link::Checks(Check::Different),
        "isTrue" => Link::Checks(Check::True),
        "isFalse" => Link::Checks(Check::False),
        "isNotNull" | "hasFieldOrProperty" => Link::Checks(Check::Present),
        "isNull" => Link::Checks(Check::Absent),
        "doesNotThrowAnyException" => Link::Checks(Check::Succeeds),
        "hasMessage"
        | "hasMessageContaining"
        | "hasMessageThat"
        | "hasCauseInstanceOf"
        | "failsWithin"
        | "isCompletedExceptionally"
        | "hasFailed" => Link::Checks(Check::Fails),
        _ => Link::Checks(Check::Other),
    }
}

/// The role of one call on Reactor's `StepVerifier`, whose expectations do nothing until a `verify` call subscribes.
fn step_verifier(name: &str, _: Option<usize>) -> Link {
    match name {
        _ if name.starts_with("verifyError") => Link::Checks(Check::Fails),
        _ if name.starts_with("verify") => Link::Checks(Check::Other),
        _ => Link::Passive,
    }
}

pub fn hamcrest(path: &str) -> Option<Link> {
    path.starts_with("org.hamcrest.").then(|| match path.rsplit('.').next().unwrap_or(path) {
        "is" => Link::Matches,
        "not" => Link::MatchesNot,
        "equalTo" => Link::Checks(Check::Equal),
        "sameInstance" | "theInstance" => Link::Checks(Check::Same),
        "notNullValue" => Link::Checks(Check::Present),
        "nullValue" => Link::Checks(Check::Absent),
        _ => Link::Checks(Check::Other),
    })
}
