//! The assertions of Jest, Vitest, Jasmine, Chai, node:assert, AVA, Playwright and other JavaScript libraries.

use lacuna_language::testing::{Check, Link, Meaning, Operands};

pub fn meaning(path: &str) -> Option<Meaning> {
    let steps = super::steps(path);
    let other = Some(Meaning::Asserts(Check::Other, Operands::one(0)));
    // The context is the object that a runner passes to a test. AVA and tap have their assertions on it, and other
    // runners have `expect` or `assert` there.
    let context = steps.iter().rposition(|step| step.ends_with("(callback)")).filter(|_| is_test_function(steps[0]));
    let is_context = context.is_some() || matches!(steps[0], "TestContext" | "ExecutionContext");
    let own = &steps[context.map_or(usize::from(is_context), |position| position + 1)..];
    let is_qunit = path.starts_with("qunit.") || path.starts_with("QUnit.");
    match *own {
        [name] if is_context && is_qunit => qunit(name),
        // Bun's `resolves` and `rejects` block until the promise has settled.
        ["expect"] if path.starts_with("bun:test") => {
            Some(Meaning::Starts(|name, count| match link(name, count, false) {
                Link::Resolves => Link::Passive,
                Link::Rejects => Link::Checks(Check::Fails),
                link => link,
            }))
        }
        ["expect"] | ["expect", "soft"] if path.contains("playwright") => {
            Some(Meaning::Starts(|name, count| link(name, count, RETRYING.contains(&name))))
        }
        ["supertest" | "supertest()", .., "expect"] => Some(Meaning::AssertsLater(Check::Other)),
        ["expect"] | ["expect", "soft"] | ["chai", "expect"] | ["expect", "expect"] => {
            Some(Meaning::Starts(|name, count| link(name, count, false)))
        }
        ["expectAsync"] | ["expect", "poll" | "element"] => {
            Some(Meaning::Starts(|name, count| link(name, count, true)))
        }
        ["expect", "assertions" | "hasAssertions"] => Some(Meaning::CountsAssertions),
        ["expect", "fail" | "unreachable"] | ["fail"] => Some(Meaning::Fails),
        ["expect", "assert"] => assert("ok"),
        ["expect", "assert", name] => assert(name).or(other),
        ["expect", _, ..] => Some(Meaning::Harmless),
        ["expect()", ..] | ["chai", "expect()", ..] => Some(Meaning::Harmless),
        ["expectTypeOf" | "assertType"] => other,
        ["assert" | "node:assert" | "node:assert/strict" | "power-assert"]
        | ["chai", "assert"]
        | ["node:assert", "strict"] => assert("ok"),
        ["assert" | "node:assert" | "node:assert/strict" | "power-assert" | "uvu/assert", name]
        | ["chai", "assert", name]
        | ["node:assert", "strict", name] => assert(name).or(other),
        ["@std/assert", name] => deno(name).or(other),
        ["@std/expect", "expect"] => Some(Meaning::Starts(|name, count| link(name, count, false))),
        ["chai", "should()", "throw" | "Throw"] => Some(Meaning::Asserts(Check::Fails, Operands::one(0))),
        ["chai", "should()", _, ..] => other,
        ["sinon", .., "assert", name] if name.starts_with("called") => {
            Some(Meaning::Asserts(Check::Called, Operands::two(0, 1)))
        }
        ["sinon", .., "assert", _] => other,
        // A scope's `done` throws if one of its requests was not made.
        ["nock()", .., "done"] => other,
        // Cypress retries a query or a wait until it succeeds, and otherwise fails the test.
        ["cy", .., "contains" | "get" | "find" | "request" | "and" | "its" | "readFile" | "click" | "type"]
        | ["cy", "wait"] => Some(Meaning::Asserts(Check::Other, Operands::NONE)),
        [.., name] if path.starts_with("@testing-library/") && is_waiting_query(name) => {
            Some(Meaning::AssertsLater(Check::Other))
        }
        ["vi", "waitFor"] => Some(Meaning::AssertsLater(Check::Other)),
        ["ts-mockito", "verify"] => {
            Some(Meaning::Starts(|_, count| count.map_or(Link::Uncalled, |_| Link::Checks(Check::Called))))
        }
        ["skip"] if is_context => Some(Meaning::Skips),
        ["test", "skip" | "fixme"] | ["pending"] => Some(Meaning::Skips),
        ["plan"] if is_context => Some(Meaning::CountsAssertions),
        ["diagnostic" | "log" | "timeout" | "teardown" | "after" | "before" | "todo" | "end" | "comment"]
            if is_context =>
        {
            Some(Meaning::Harmless)
        }
        [name] if is_context && path.starts_with("ava") || path.starts_with("tap") => {
            // The runner records the failure, even if the test catches the exception.
            assert(name).or(other).map(|meaning| match meaning {
                Meaning::Asserts(check, operands) => Meaning::AssertsSoftly(check, operands),
                meaning => meaning,
            })
        }
        // A test's parameter that is itself called is the `done` callback.
        [] if is_context => Some(Meaning::Finishes),
        ["fast-check", "assert"] | ["fast-check", "fc", "assert"] => other,
        ["fast-check", .., "property" | "asyncProperty"] => Some(Meaning::Builds(|_, _| Link::Passive)),
        ["console" | "jest" | "vi", .., name] if !name.starts_with("waitFor") && name != "waitUntil" => {
            Some(Meaning::Harmless)
        }
        _ => None,
    }
}

/// What an asymmetric matcher checks when it is the whole expected value, as in `toEqual(expect.any(String))`.
pub fn matcher(path: &str) -> Option<Link> {
    match super::steps(path)[..] {
        ["expect" | "jasmine", "any"] => Some(Link::Checks(Check::OfType)),
        ["expect" | "jasmine", "anything"] => Some(Link::Checks(Check::Present)),
        _ => None,
    }
}

fn is_test_function(step: &str) -> bool {
    matches!(step.split('(').next(), Some("it" | "test" | "specify" | "fit" | "xit")) && !step.contains("each")
}

/// Whether a function of Testing Library returns a promise that rejects if nothing is found in time.
fn is_waiting_query(name: &str) -> bool {
    ["findBy", "findAllBy", "waitFor"].iter().any(|start| name.starts_with(start))
}

/// The meaning of a method of the `assert` that QUnit passes to a test. QUnit records a failure, and does not throw it.
fn qunit(name: &str) -> Option<Meaning> {
    Some(match (name, assert(name)) {
        ("expect" | "async", _) => Meaning::CountsAssertions,
        ("timeout" | "step", _) => Meaning::Harmless,
        (_, Some(Meaning::Asserts(check, operands))) => Meaning::AssertsSoftly(check, operands),
        _ => Meaning::AssertsSoftly(Check::Other, Operands::NONE),
    })
}

/// The meaning of a function of Deno's standard assertions.
fn deno(name: &str) -> Option<Meaning> {
    assert(match name {
        "assert" => "ok",
        "assertFalse" => "false",
        "assertEquals" | "assertStrictEquals" => "equal",
        "assertNotEquals" | "assertNotStrictEquals" => "notEqual",
        "assertExists" => "exists",
        "assertInstanceOf" => "instanceOf",
        "assertThrows" => "throws",
        "assertRejects" => "rejects",
        "fail" | "unreachable" => "fail",
        _ => return None,
    })
}

/// The meaning of a method of Node's or Chai's `assert`, or of AVA's context. The actual value comes first.
fn assert(name: &str) -> Option<Meaning> {
    let (pair, single) = (Operands::two(0, 1), Operands::one(0));
    Some(match name {
        "equal" | "strictEqual" | "deepEqual" | "deepStrictEqual" | "is" | "same" => {
            Meaning::Asserts(Check::Equal, pair)
        }
        "notEqual" | "notStrictEqual" | "notDeepEqual" | "notDeepStrictEqual" | "not" => {
            Meaning::Asserts(Check::Different, pair)
        }
        "ok" | "isOk" | "isTrue" | "true" | "truthy" | "assert" => Meaning::Asserts(Check::True, single),
        "isNotOk" | "notOk" | "isFalse" | "false" | "falsy" => Meaning::Asserts(Check::False, single),
        "exists" | "isDefined" | "isNotNull" | "property" => Meaning::Asserts(Check::Present, single),
        "notExists" | "isUndefined" | "isNull" => Meaning::Asserts(Check::Absent, single),
        "isEmpty" => Meaning::Asserts(Check::Empty, single),
        "isNotEmpty" => Meaning::Asserts(Check::NotEmpty, single),
        "lengthOf" => Meaning::Asserts(Check::Length, pair),
        "isAbove" => Meaning::Asserts(Check::Greater, pair),
        "isAtLeast" => Meaning::Asserts(Check::AtLeast, pair),
        "typeOf" | "instanceOf" | "instance" | "type" => Meaning::Asserts(Check::OfType, pair),
        "isArray" | "isObject" | "isFunction" | "isString" | "isNumber" | "isBoolean" => {
            Meaning::Asserts(Check::OfType, single)
        }
        "throws" | "throw" => Meaning::Asserts(Check::Fails, single),
        "doesNotThrow" | "notThrows" | "ifError" => Meaning::Asserts(Check::Succeeds, single),
        "rejects" | "throwsAsync" | "isRejected" => Meaning::AssertsLater(Check::Fails),
        "doesNotReject" | "notThrowsAsync" | "isFulfilled" => Meaning::AssertsLater(Check::Succeeds),
        "fail" | "unreachable" => Meaning::Fails,
        _ => return None,
    })
}

/// Chai's words that only make a chain read well, or set a flag.
const CHAI_WORDS: &[&str] = &[
    "to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "of", "same", "but", "does",
    "still", "also", "deep", "nested", "own", "ordered", "any", "all", "itself",
];

/// Chai's assertions that must be called.
const CHAI_METHODS: &[&str] = &[
    "equal",
    "equals",
    "eq",
    "eql",
    "eqls",
    "above",
    "gt",
    "greaterThan",
    "least",
    "gte",
    "below",
    "lt",
    "lessThan",
    "most",
    "lte",
    "within",
    "instanceof",
    "instanceOf",
    "property",
    "match",
    "matches",
    "string",
    "keys",
    "key",
    "throw",
    "throws",
    "respondTo",
    "satisfy",
    "closeTo",
    "approximately",
    "members",
    "oneOf",
    "calledWith",
    "calledOnceWith",
    "calledWithExactly",
    "callCount",
    "rejectedWith",
];

/// Chai's words that assert something when they are called, and only continue the chain when they are not.
const CHAI_EITHER: &[&str] = &["a", "an", "include", "includes", "contain", "contains", "length", "lengthOf"];

/// Playwright's matchers that retry, and therefore return a promise.
const RETRYING: &[&str] = &[
    "toBeAttached",
    "toBeChecked",
    "toBeDisabled",
    "toBeEditable",
    "toBeEmpty",
    "toBeEnabled",
    "toBeVisible",
    "toContainClass",
    "toHaveAccessibleDescription",
    "toHaveAccessibleName",
    "toHaveAttribute",
    "toHaveClass",
    "toHaveRole",
    "toHaveValue",
    "toHaveValues",
    "toMatchAriaSnapshot",
    "toBeFocused",
    "toBeHidden",
    "toBeInViewport",
    "toContainText",
    "toHaveCount",
    "toHaveCSS",
    "toHaveId",
    "toHaveJSProperty",
    "toHaveScreenshot",
    "toHaveText",
    "toHaveTitle",
    "toHaveURL",
    "toBeOK",
    "toPass",
];

/// The role of the link `name` in a chain of Jest's, Jasmine's or Chai's `expect`. Vitest supports all three styles.
/// `count` is the link's number of arguments, or `None` for a property access.
fn link(name: &str, count: Option<usize>, is_async: bool) -> Link {
    let is_matcher = name.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let check = match (name, count) {
        ("not", _) => return Link::Negates,
        ("resolves" | "eventually", _) => return Link::Resolves,
        ("rejects", _) => return Link::Rejects,
        ("rejected" | "rejectedWith" | "toBeRejected" | "toBeRejectedWith" | "toBeRejectedWithError", _)
        | ("toReject", Some(_)) => return Link::ChecksLater(Check::Fails),
        ("toResolve", Some(_)) => return Link::ChecksLater(Check::Succeeds),
        ("withContext", _) => return Link::Passive,
        (_, None) if CHAI_WORDS.contains(&name) || CHAI_EITHER.contains(&name) => return Link::Passive,
        (_, None) if is_matcher || CHAI_METHODS.contains(&name) => return Link::Uncalled,
        (
            "toBe" | "toEqual" | "toStrictEqual" | "toBeCloseTo" | "equal" | "equals" | "eq" | "eql" | "eqls"
            | "closeTo",
            _,
        ) => Check::Equal,
        ("toBeTruthy" | "toBeTrue" | "true" | "ok", _) => Check::True,
        ("toBeFalsy" | "toBeFalse" | "false", _) => Check::False,
        ("toBeDefined" | "exist" | "exists", _) | ("toHaveProperty" | "property" | "ownProperty", Some(1)) => {
            Check::Present
        }
        ("toBeNull" | "toBeUndefined" | "null" | "undefined", _) => Check::Absent,
        ("empty", _) => Check::Empty,
        ("toHaveLength" | "toHaveSize" | "length" | "lengthOf", _) => Check::Length,
        ("toBeGreaterThan" | "above" | "gt" | "greaterThan", _) => Check::Greater,
        ("toBeGreaterThanOrEqual" | "least" | "gte", _) => Check::AtLeast,
        ("toBeLessThan" | "below" | "lt" | "lessThan", _) => Check::Less,
        ("toBeLessThanOrEqual" | "most" | "lte", _) => Check::AtMost,
        ("toBeInstanceOf" | "toBeTypeOf" | "instanceof" | "instanceOf" | "a" | "an", _) => Check::OfType,
        ("toBeArray" | "toBeFunction" | "toBeString" | "toBeNumber" | "toBeBoolean" | "toBeObject", _) => Check::OfType,
        ("throw" | "throws", _) => Check::Fails,
        _ if name.starts_with("toThrow") => Check::Fails,
        _ if name.contains("Called") || name.starts_with("called") => Check::Called,
        _ => Check::Other,
    };
    if is_async { Link::ChecksLater(check) } else { Link::Checks(check) }
}
