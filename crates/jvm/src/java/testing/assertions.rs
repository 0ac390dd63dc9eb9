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
        _ if is_from("com.google.common.truth.") => truth(is_chained, name),
        _ if is_from("org.mockito.") => mockito(owner, name),
        _ if is_from("com.tngtech.archunit.") && !is_chained && is_architecture_rule(owner, name) => {
            Some(Meaning::Builds(|name, _| runs_if(matches!(name, "check" | "evaluate"))))
        }
        _ if is_from("com.tngtech.archunit.") && is_chained && name != "check" => Some(Meaning::Harmless),
        _ if is_from("nl.jqno.equalsverifier.") || is_from("com.jparams.verifier.") => Some(match name {
            _ if name.starts_with("for") => Meaning::Builds(|name, _| runs_if(matches!(name, "verify" | "report"))),
            _ => Meaning::Harmless,
        }),
        _ if is_from("org.springframework.test.web.") && starts_response_check(owner, name) => {
            Some(Meaning::Starts(|_, _| Link::Checks(Check::Other)))
        }
        _ if is_from("org.easymock.") => {
            if name.starts_with("verify") {
                whole(Check::Other)
            } else {
                Some(Meaning::Harmless)
            }
        }
        "reactor.test.StepVerifier" if matches!(name, "create" | "withVirtualTime") => {
            Some(Meaning::Builds(step_verifier))
        }
        _ if is_from("reactor.test.StepVerifier") => Some(Meaning::Harmless),
        _ if is_from("org.awaitility.") => {
            if name.starts_with("until") {
                whole(Check::Other)
            } else if !is_chained && name == "await" {
                Some(Meaning::Builds(|name, _| runs_if(name.starts_with("until"))))
            } else {
                Some(Meaning::Harmless)
            }
        }
        _ if is_from("io.restassured.") && owner.contains("then()") => rest_assured(owner, name),
        _ if is_from("io.reactivex.") && name.starts_with("assert") => whole(Check::Other),
        _ if is_from("org.junit.jupiter.api.Assumptions") || owner == "org.junit.Assume" => Some(Meaning::Harmless),
        _ if is_from("java.") && name != "requireNonNull" && name != "orElseThrow" => Some(Meaning::Harmless),
        _ => None,
    }
}

fn whole(check: Check) -> Option<Meaning> {
    Some(Meaning::Asserts(check, Operands::one(0)))
}

/// The role of a link in the chain of a verifier, which checks only through the link that runs it.
fn runs_if(is_last_step: bool) -> Link {
    if is_last_step { Link::Checks(Check::Other) } else { Link::Passive }
}

fn is_architecture_rule(owner: &str, name: &str) -> bool {
    // A star import offers every name, so only those that ArchUnit has are accepted.
    const SUBJECTS: &[&str] = &[
        "all",
        "no",
        "priority",
        "classes",
        "class",
        "members",
        "fields",
        "methods",
        "constructors",
        "codeunits",
        "slices",
        "modules",
    ];
    let subject =
        ["no", "the"].iter().find_map(|start| name.strip_prefix(start)).filter(|it| !it.is_empty()).unwrap_or(name);
    (owner.ends_with("RuleDefinition") && SUBJECTS.contains(&subject.to_lowercase().as_str()))
        || name.ends_with("Architecture")
}

/// Whether a method of WebTestClient or RestTestClient picks a part of the response, which the next call checks.
fn starts_response_check(owner: &str, name: &str) -> bool {
    matches!(name, "expectStatus" | "expectHeader" | "expectCookie")
        || (matches!(name, "jsonPath" | "xpath") && owner.contains("expectBody()") && !owner.contains("(callback)"))
}

/// The meaning of a call after RestAssured's `then()`.
fn rest_assured(owner: &str, name: &str) -> Option<Meaning> {
    let only_reads =
        owner.rsplit("then()").next().is_some_and(|last| last.contains("extract()")) || owner.ends_with("log()");
    let is_filler = ["extract", "log", "and", "assertThat", "using", "root", "rootPath", "parser"].contains(&name);
    if only_reads || is_filler { Some(Meaning::Harmless) } else { whole(Check::Other) }
}

fn mockito(owner: &str, name: &str) -> Option<Meaning> {
    let is_on_static_mock = owner.contains("Mocked") || owner.contains("mockStatic()");
    match name {
        "verify" if !is_on_static_mock => Some(Meaning::Starts(|_, _| Link::Checks(Check::Called))),
        "then" if owner == "org.mockito.BDDMockito" => Some(Meaning::Starts(|name, _| match name {
            "should" => Link::Passive,
            "shouldHaveNoInteractions" | "shouldHaveNoMoreInteractions" => Link::Checks(Check::Other),
            _ => Link::Checks(Check::Called),
        })),
        _ if name.starts_with("verify") => whole(Check::Other),
        _ => Some(Meaning::Harmless),
    }
}

fn truth(is_chained: bool, name: &str) -> Option<Meaning> {
    Some(match name {
        "that" => Meaning::Starts(fluent),
        "fail" => Meaning::Fails,
        _ if is_chained => Meaning::Harmless,
        "assertThat" => Meaning::Starts(fluent),
        // These take a message or a kind of subject. The value comes in a later `that`.
        "assertWithMessage" | "assertAbout" | "assert_" => Meaning::Harmless,
        _ if name.starts_with("assert") || name.starts_with("expectFailure") => return whole(Check::Other),
        _ => return None,
    })
}

pub fn predicate(name: &str) -> Option<Check> {
    match name {
        "isEmpty" | "isBlank" => Some(Check::Empty),
        "isNotEmpty" | "isNotBlank" | "isPresent" => Some(Check::NotEmpty),
        "isNullOrEmpty" | "isNullOrBlank" => Some(Check::Empty),
        _ => None,
    }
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
        "assertInstanceOf" => Meaning::Asserts(Check::OfType, pair),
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
        "assertThatThrownBy" | "thenThrownBy" => Meaning::Asserts(Check::Fails, Operands::one(0)),
        _ if name.starts_with("catch") => Meaning::Catches,
        "assertThatNoException" | "thenNoException" => {
            Meaning::Starts(|name, _| if name == "isThrownBy" { Link::Checks(Check::Succeeds) } else { Link::Passive })
        }
        _ if name.contains("Exception") && (name.starts_with("assertThat") || name.starts_with("then")) => {
            Meaning::Starts(|name, _| if name == "isThrownBy" { Link::Checks(Check::Fails) } else { Link::Passive })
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
        "extracting"
        | "flatExtracting"
        | "map"
        | "asString"
        | "comparingOnlyFields"
        | "isWithin"
        | "isNotWithin"
        | "comparingElementsUsing"
        | "filteredOn" => Link::Narrows,
        "isEqualTo" => Link::Checks(Check::Equal),
        "isSameAs" | "isSameInstanceAs" => Link::Checks(Check::Same),
        "isNotEqualTo" | "isNotSameAs" | "isNotSameInstanceAs" => Link::Checks(Check::Different),
        "isTrue" => Link::Checks(Check::True),
        "isFalse" => Link::Checks(Check::False),
        "isNotNull" | "hasFieldOrProperty" => Link::Checks(Check::Present),
        "isNull" => Link::Checks(Check::Absent),
        "isEmpty" => Link::Checks(Check::Empty),
        "isNotEmpty" | "isNotBlank" | "isPresent" | "isPositive" | "isNotZero" => Link::Checks(Check::NotEmpty),
        "hasSize" | "hasLength" => Link::Checks(Check::Length),
        "hasSizeGreaterThanOrEqualTo" => Link::Checks(Check::MinimumLength),
        "isGreaterThan" | "hasSizeGreaterThan" => Link::Checks(Check::Greater),
        "isGreaterThanOrEqualTo" | "isAtLeast" => Link::Checks(Check::AtLeast),
        "isLessThan" => Link::Checks(Check::Less),
        "isLessThanOrEqualTo" | "isAtMost" => Link::Checks(Check::AtMost),
        "isInstanceOf" => Link::Checks(Check::OfType),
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
        "empty" | "emptyString" | "emptyOrNullString" | "emptyIterable" => Link::Checks(Check::Empty),
        "greaterThan" => Link::Checks(Check::Greater),
        "greaterThanOrEqualTo" => Link::Checks(Check::AtLeast),
        "lessThan" => Link::Checks(Check::Less),
        "lessThanOrEqualTo" => Link::Checks(Check::AtMost),
        "instanceOf" | "isA" => Link::Checks(Check::OfType),
        _ => Link::Checks(Check::Other),
    })
}
