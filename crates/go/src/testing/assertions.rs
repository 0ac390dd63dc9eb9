//! The assertions of the `testing` package, testify, Gomega, gotest.tools and quicktest.

use lacuna_language::testing::{Check, Link, Meaning, Operands};

pub fn meaning(path: &str) -> Option<Meaning> {
    if path == "recover" {
        return Some(Meaning::Catches);
    }
    let (owner, name) = path.rsplit_once('.')?;
    let other = Some(Meaning::Asserts(Check::Other, Operands::one(0)));
    let is_handle = matches!(owner, "testing.T" | "testing.TB" | "testing.F" | "pgregory.net/rapid.T")
        || [".T()", ".GinkgoT()", "/quicktest.C", "/check.v1.C"].iter().any(|end| owner.ends_with(end));
    if is_handle {
        return match name {
            "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow" => Some(Meaning::Fails),
            "Skip" | "Skipf" | "SkipNow" => Some(Meaning::Skips),
            "Assert" | "Check" => Some(Meaning::AssertsThat(Operands::two(0, 1))),
            // `t.Run` is not marked harmless, because the subtest's function may be declared elsewhere and assert
            // there.
            "Run" => None,
            _ => Some(Meaning::Harmless),
        };
    }
    match owner {
        "github.com/stretchr/testify/assert" | "github.com/stretchr/testify/require" => testify(name, 1),
        "github.com/stretchr/testify/suite" => other,
        _ if owner.starts_with("github.com/stretchr/testify/mock") => match name {
            "AssertCalled" | "AssertNumberOfCalls" => Some(Meaning::Asserts(Check::Called, Operands::one(1))),
            _ if name.starts_with("Assert") => other,
            _ => Some(Meaning::Harmless),
        },
        _ if owner.starts_with("github.com/stretchr/testify/") => testify(name, 0),
        _ if owner.starts_with("github.com/onsi/gomega") => match name {
            "Expect" | "Ω" => Some(Meaning::Starts(gomega)),
            "Eventually" | "Consistently" | "ExpectWithOffset" | "EventuallyWithOffset" | "ConsistentlyWithOffset" => {
                Some(Meaning::Starts(|name, count| match gomega(name, count) {
                    Link::Matches | Link::MatchesNot => Link::Checks(Check::Other),
                    link => link,
                }))
            }
            _ => Some(Meaning::Harmless),
        },
        _ if owner.starts_with("github.com/onsi/ginkgo") => match name {
            "Fail" => Some(Meaning::Fails),
            "Skip" => Some(Meaning::Skips),
            "RunSpecs" => other,
            _ => None,
        },
        _ if owner.starts_with("gotest.tools") && owner.ends_with("/assert") => Some(match name {
            "Equal" | "DeepEqual" => Meaning::Asserts(Check::Equal, Operands::two(1, 2)),
            "NilError" => Meaning::Asserts(Check::Succeeds, Operands::one(1)),
            "Error" | "ErrorContains" | "ErrorIs" | "ErrorType" => Meaning::Asserts(Check::Fails, Operands::one(1)),
            _ => Meaning::Asserts(Check::True, Operands::one(1)),
        }),
        "github.com/frankban/quicktest" if matches!(name, "Assert" | "Check") => {
            Some(Meaning::AssertsThat(Operands::two(1, 2)))
        }
        "github.com/frankban/quicktest" if name == "New" => Some(Meaning::Harmless),
        _ if owner.starts_with("github.com/frankban/quicktest.New()") && matches!(name, "Assert" | "Check") => {
            Some(Meaning::AssertsThat(Operands::two(0, 1)))
        }
        // These report through their result alone.
        "testing/quick" if name.starts_with("Check") => Some(Meaning::Builds(|_, _| Link::Passive)),
        _ if name == "ExpectationsWereMet" => Some(Meaning::Builds(|_, _| Link::Passive)),
        "log" if name.starts_with("Fatal") || name.starts_with("Panic") => Some(Meaning::Fails),
        "os" if name == "Exit" => Some(Meaning::Fails),
        // Standard functions such as `regexp.MustCompile` can panic, but they only check the test's own constants, so
        // they do not count as assertions.
        _ if !owner.starts_with("testing")
            && !owner.split('/').next()?.contains(".com")
            && name.starts_with("Must") =>
        {
            Some(Meaning::Harmless)
        }
        _ => None,
    }
}

/// The meaning of a testify function. `first` is the position of its first operand: 1 in `assert.Equal(t, a, b)`, and 0
/// in `s.Equal(a, b)`.
fn testify(name: &str, first: usize) -> Option<Meaning> {
    let (pair, single) = (Operands::two(first + 1, first), Operands::one(first));
    let in_order = Operands::two(first, first + 1);
    // Each function has a variant that takes a format string, such as `Equalf`. The `f` of `IsTypeOf` is part of the
    // name.
    let name = name.strip_suffix('f').filter(|stem| !stem.ends_with('O')).unwrap_or(name);
    Some(match name {
        "New" | "T" | "Require" | "Assert" | "SetT" | "SetS" | "ObjectsAreEqual" | "ObjectsAreEqualValues" => {
            Meaning::Harmless
        }
        "Run" => return None,
        "Equal" | "EqualValues" | "Exactly" | "InDelta" | "InEpsilon" | "JSONEq" => {
            Meaning::Asserts(Check::Equal, pair)
        }
        "Same" => Meaning::Asserts(Check::Same, pair),
        "NotEqual" | "NotEqualValues" | "NotSame" => Meaning::Asserts(Check::Different, pair),
        "True" => Meaning::Asserts(Check::True, single),
        "False" => Meaning::Asserts(Check::False, single),
        "NotNil" => Meaning::Asserts(Check::Present, single),
        "Nil" => Meaning::Asserts(Check::Absent, single),
        "Empty" => Meaning::Asserts(Check::Empty, single),
        "NotEmpty" | "NotZero" | "Positive" => Meaning::Asserts(Check::NotEmpty, single),
        "Len" => Meaning::Asserts(Check::Length, in_order),
        "Greater" => Meaning::Asserts(Check::Greater, in_order),
        "GreaterOrEqual" => Meaning::Asserts(Check::AtLeast, in_order),
        "Less" => Meaning::Asserts(Check::Less, in_order),
        "LessOrEqual" => Meaning::Asserts(Check::AtMost, in_order),
        "IsType" => Meaning::Asserts(Check::OfType, pair),
        "Error" | "EqualError" | "ErrorIs" | "ErrorAs" | "ErrorContains" | "Panics" | "PanicsWithValue"
        | "PanicsWithError" => Meaning::Asserts(Check::Fails, single),
        "NoError" | "NotPanics" => Meaning::Asserts(Check::Succeeds, single),
        "Fail" | "FailNow" => Meaning::Fails,
        _ => Meaning::Asserts(Check::Other, single),
    })
}

fn gomega(name: &str, _: Option<usize>) -> Link {
    match name {
        "To" | "Should" => Link::Matches,
        "ToNot" | "NotTo" | "ShouldNot" => Link::MatchesNot,
        "Error" => Link::Narrows,
        _ => Link::Passive,
    }
}

/// What a Gomega matcher or a quicktest checker checks.
pub fn matcher(path: &str) -> Option<Link> {
    let (owner, name) = path.rsplit_once('.')?;
    let is_known = ["github.com/onsi/gomega", "github.com/frankban/quicktest", "gopkg.in/check.v1"].contains(&owner);
    is_known.then_some(match name {
        "Not" => Link::MatchesNot,
        "Equal" | "BeEquivalentTo" | "BeComparableTo" | "Equals" | "DeepEquals" => Link::Checks(Check::Equal),
        "BeIdenticalTo" => Link::Checks(Check::Same),
        "BeTrue" | "IsTrue" => Link::Checks(Check::True),
        "BeFalse" | "IsFalse" => Link::Checks(Check::False),
        "BeNil" | "IsNil" => Link::Checks(Check::Absent),
        "IsNotNil" | "NotNil" => Link::Checks(Check::Present),
        "BeEmpty" | "BeZero" => Link::Checks(Check::Empty),
        "HaveLen" | "HasLen" => Link::Checks(Check::Length),
        "BeAssignableToTypeOf" | "FitsTypeOf" => Link::Checks(Check::OfType),
        "HaveOccurred" | "MatchError" | "Panic" | "PanicWith" | "ErrorMatches" | "ErrorIs" | "ErrorAs"
        | "PanicMatches" => Link::Checks(Check::Fails),
        "Succeed" => Link::Checks(Check::Succeeds),
        _ => Link::Checks(Check::Other),
    })
}
