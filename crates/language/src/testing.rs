//! Tables that say what a language's test libraries mean: what declares a test, asserts, stubs a mock or reads the
//! clock.
//!
//! A library function is identified by the path that it resolves to, such as `org.junit.Assert.assertEquals`, so
//! aliases and imports make no difference.

use std::path::Path;

use lacuna_ir::{FileIr, FuncId, Function, Sym};
use serde::{Deserialize, Serialize};

use crate::{Layout, Project};

pub struct Testing {
    /// What a call of the library function at this path declares, such as a test or a suite, and whether that is run or
    /// skipped. `None` if the call declares nothing.
    pub declaration: fn(&str) -> Option<(Part, Mode)>,
    /// Prefixes of a test's title that change how it runs, such as Kotest's `f:` for a focused test.
    pub name_marks: &'static [(&'static str, Mode)],
    /// What the library annotation at this path says of a function or class.
    pub annotation: fn(&str) -> Option<Marker>,
    /// Whether the annotation, declaring function or decorator at this path keeps a suite's tests in a fixed order.
    pub fixes_order: fn(&str) -> bool,
    /// What a runner treats a function as, going by its name and signature, as with Go's `TestXxx`. `None` for an
    /// ordinary function.
    pub convention: fn(&Candidate) -> Option<Part>,
    /// Whether a library path belongs to a runner of steps, such as Cucumber. It creates each class that has one of its types
    /// as a base, and takes its tests from feature files, which are not read.
    pub runs_steps: fn(&str) -> bool,
    /// The simple names of the library classes from which many errors inherit.
    pub general_errors: &'static [&'static str],
    /// Why the build does not by itself run a class's tests, as the end of the sentence "It never runs, as …". `None`
    /// if the build runs them, or may.
    pub passed_over: fn(&Layout, &TestClass) -> Option<String>,
    /// What a call of the library function at this path does in a test.
    pub meaning: fn(&str) -> Option<Meaning>,
    /// What a method of this name does in a test, if the type of its receiver is not known.
    pub method_meaning: fn(&str) -> Option<Meaning>,
    /// What a matcher object checks, given the path of the function that creates it.
    pub matcher: fn(&str) -> Option<Link>,
    /// How the annotation or the declaring function at this path gives a test its arguments.
    pub rows: fn(&str) -> Option<Rows>,
    /// The simple names of functions and methods that test two values for equality.
    pub equality_functions: &'static [&'static str],
    /// What a library's boolean function with this simple name says of its receiver or only argument, as `isEmpty` does.
    pub predicate: fn(&str) -> Option<Check>,
    /// The simple names of the library members and functions that give the length of a collection or a string.
    pub lengths: &'static [&'static str],
    /// Whether the library declaration at this path works only on what it is given. Files, processes, networks,
    /// reflection and containers do not, and a test may get to production code through them without naming it.
    pub is_self_contained: fn(&str) -> bool,
    /// Whether the library path names state that all code in the process shares, such as a document or the environment.
    /// Production code can change it only once it is loaded.
    pub is_shared_state: fn(&str) -> bool,
    /// Modules whose import shows that a file's markup runs on a library, and not on a runtime of the project's own.
    pub markup_libraries: &'static [&'static str],
    /// Whether the library function at this path shows a test what the code under test has done, as a query of a page
    /// or a request to a server does.
    pub is_observer: fn(&str) -> bool,
    /// What the library function at this path returns, if a test that ends in its call returns that by accident.
    pub returned: fn(&str) -> Option<Returned>,
    pub promises: Promises,
    /// Methods of an optional value or a result that run their lambda in one of its cases only, as `ifPresent` does.
    pub conditional_visitors: &'static [&'static str],
    /// Whether the declaring function at this path belongs to a runner that fails a test in which no assertion runs.
    pub demands_assertion: fn(&str) -> bool,
    /// Text in a runner's configuration that shows that it loads set-up files, which no test imports.
    pub set_up_settings: &'static [&'static str],
    /// Functions that return an empty string for equal values, such as `cmp.Diff`.
    pub difference_functions: &'static [&'static str],
    /// Library types through which a test can be failed, such as `testing.T`. A function that gets one may assert.
    pub handles: &'static [&'static str],
    /// Pieces of source text that make the compiler check something in a test, such as `@ts-expect-error`.
    pub compile_time_checks: &'static [&'static str],
    /// The name of the parameter that makes a test a benchmark.
    pub benchmark_parameter: Option<&'static str>,
    /// The name of the decorator that runs a test on generated inputs.
    pub property_decorator: Option<&'static str>,
    /// The simple names of the exception types that also catch a failed assertion when a `catch` names them, such as
    /// `Throwable`.
    pub failure_types: &'static [&'static str],
    /// The role of one call in a stubbing chain, given its name and its library path (empty if it has none).
    pub stubbing: fn(&str, &str) -> Option<Stubbing>,
    /// The properties of a mock that stub it when they are assigned, or passed by name when it is made.
    pub stub_properties: &'static [(&'static str, Stubbing)],
    /// How the library function at this path relates to time or randomness, given the number of its arguments.
    pub ambient: fn(&str, usize) -> Option<Ambient>,
    /// How the method with this name changes the library collection or counter that it is called on.
    pub mutation: fn(&str) -> Option<Mutation>,
    /// Whether a name needs no declaration, in addition to those that [`super::Semantics::builtin`] knows.
    pub is_global: fn(&str) -> bool,
    /// Text that shows that a source file may declare names which Lacuna cannot see.
    pub hidden_declarations: &'static [&'static str],
    /// Text that shows that a build file uses a tool which imports names automatically.
    pub auto_importers: &'static [&'static str],
    pub fixtures: FixtureInjection,
    pub undeclared_globals: UndeclaredGlobals,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returned {
    Value,
    /// Whatever the lambda that the function takes returns, as with `runBlocking`.
    LambdaResult,
}

/// The names through which promises are chained, in a language whose tests must wait for them.
#[derive(Clone, Copy)]
pub struct Promises {
    /// Methods that take a callback, and return a new promise of its result.
    pub continuations: &'static [&'static str],
    /// The one of the `continuations` whose callback runs only on failure.
    pub failure_handler: &'static str,
    /// The paths of the functions that make one promise out of others.
    pub combinators: &'static [&'static str],
    /// Methods that call their callback and drop the promise which it returns.
    pub dropping_visitors: &'static [&'static str],
    /// Globals whose commands look like promises, but are queued and awaited by the runner itself, like Cypress's `cy`.
    pub command_queues: &'static [&'static str],
}

impl Promises {
    pub const NONE: Promises = Promises {
        continuations: &[],
        failure_handler: "",
        combinators: &[],
        dropping_visitors: &[],
        command_queues: &[],
    };
}

/// How the runners of a language supply a test with values that the test does not create itself.
///
/// The arguments of parameterised tests are described by [`Testing::rows`].
#[derive(Clone, Copy)]
pub struct FixtureInjection {
    /// The parameters of a test class's constructor are filled by their types.
    pub constructor_parameters: bool,
    /// The annotated fields of a test class are filled by their types, as with `@Autowired`.
    pub annotated_fields: bool,
    /// Whether a function that the runner calls is a source of arguments, which runs only for the tests that name it.
    pub is_argument_source: fn(&Function) -> bool,
    /// Whether this library path leads through a fixture whose type is unknown, so that its methods are found by name.
    pub is_untyped_fixture: fn(&str) -> bool,
    pub by_name: Option<&'static NamedFixtures>,
}

/// How a runner fills each parameter of a test with the fixture of that name. [`Marker::Fixture`] declares one.
pub struct NamedFixtures {
    /// The specifier of the module whose fixtures a file sees without importing them.
    pub shared_module: &'static str,
    /// The library path of the type that the runner's own fixture of this name supplies.
    pub built_in: fn(&str) -> Option<&'static str>,
}

impl FixtureInjection {
    pub const NONE: FixtureInjection = FixtureInjection {
        constructor_parameters: false,
        annotated_fields: false,
        is_argument_source: |_| false,
        is_untyped_fixture: |_| false,
        by_name: None,
    };
}

/// The signs that a global name is meant to have no visible declaration, in a language with open globals.
#[derive(Clone, Copy)]
pub struct UndeclaredGlobals {
    /// Text in a comment that suppresses the compiler's or a linter's complaint about the next line.
    pub suppressions: &'static [&'static str],
    /// Text in a test that expects the error for an undefined name.
    pub expected_errors: &'static [&'static str],
    /// The names of the object whose members are the globals.
    pub global_objects: &'static [&'static str],
    /// Text that starts a block of global declarations.
    pub declaration_blocks: &'static [&'static str],
}

impl UndeclaredGlobals {
    pub const NONE: UndeclaredGlobals =
        UndeclaredGlobals { suppressions: &[], expected_errors: &[], global_objects: &[], declaration_blocks: &[] };
}

/// The role of one call in a chain that stubs a mock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stubbing {
    /// Creates a mock function, with an optional implementation: `jest.fn(f)`.
    Makes,
    /// Takes the call to stub, as in `when(mock.f())`, or the mock after a result, as in `doReturn(1).when(mock).f()`.
    Describes,
    /// Is called on the mock with the method's name: `mock.On("F")`.
    Names,
    /// Is called on the mock, and is followed by the call to stub: `mock.EXPECT().F()`.
    Records,
    /// Takes an object, a method's name and an optional implementation: `jest.spyOn(object, "f")`.
    Replaces,
    /// Takes a dotted name, or an object and a member's name, and an optional replacement: `patch("a.f")`.
    Patches,
    /// Takes a global's name and its replacement: `vi.stubGlobal("fetch", mock)`.
    ReplacesGlobal,
    /// Returns its argument with another type: `jest.mocked(f)`.
    Retypes,
    /// Sets the value that the stub returns or throws: `thenReturn(1)`.
    Answers,
    /// Takes a function that computes the stub's result: `thenAnswer(f)`.
    Implements,
    /// Makes the real method run: `thenCallRealMethod()`, `mockRestore()`.
    Restores,
}

/// How a library function relates to time or randomness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ambient {
    /// Blocks for the time in its first argument.
    Sleeps,
    /// Suspends for the time in its first argument, unless time is virtual.
    Suspends,
    /// Returns when its lambda has finished, like `runBlocking`.
    Waits,
    /// Returns when its lambda has finished, and makes time virtual in the lambda, like `runTest`.
    WaitsVirtually,
    /// Returns a promise or a channel that is ready after the time in its first argument.
    Delays,
    /// Calls its first argument after the time in its second, like `setTimeout`.
    Schedules,
    Clock,
    RandomNumber,
    RandomId,
    /// Replaces the clock or the source of randomness with a fake.
    Fakes,
    /// Installs a fake if its first argument is the clock or the source of randomness, as in `spyOn(Date, "now")`.
    MayFake,
    /// Restores the real clock.
    Unfakes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutation {
    Changes,
    Clears,
}

/// What a function is to a test runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Test,
    Suite,
    Hook(Hook),
    /// A function that looks like a test, but that the runner will not discover.
    Lookalike,
    /// A function that is meant as a test, but that the runner does not run.
    Defective(Defect),
}

/// Why a runner does not run a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Defect {
    Private,
    Static,
    /// The test is in an inner class that lacks the mark for that.
    NotNested,
    ReturnsValue,
    /// The test has no written result type, and ends in an expression that has a value.
    EndsInValue,
    TakesParameter,
    /// A later function has the same name.
    Shadowed,
    /// The test is declared inside another function.
    Nested,
    /// The test is a coroutine, and nothing awaits it.
    NotAwaited,
    /// The word by which the runner knows a test is misspelt in its name.
    Misnamed,
}

/// What a runner may pass over, depending on its settings.
#[derive(Clone, Copy)]
pub enum Collected<'a> {
    Function(&'a str),
    Class(&'a str),
    Coroutine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hook {
    BeforeEach,
    AfterEach,
    /// A function that the runner runs on its own and that can fail, but that is not an ordinary test, such as a Go
    /// example or fuzz target.
    Standalone,
    /// Any other function that the runner calls, such as Go's `TestMain`.
    Once,
}

/// Whether and how the runner runs a test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Runs,
    Skipped,
    Focused,
    /// The test is declared as not written yet.
    Todo,
    /// The test passes when its body fails.
    ExpectsFailure,
}

/// What an annotation says about a function or a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// A test. With `strict`, the runner ignores private and static methods, and inner classes that are not `Nested`.
    Test {
        strict: bool,
    },
    /// A test that returns tests.
    Factory,
    Hook(Hook),
    Skip,
    ExpectsFailure,
    /// A function that runs for the tests which request it by its name.
    Fixture,
    Nested,
    DisplayName,
    /// The annotation names functions for the runner to call, like `@MethodSource`. If it names none, it means the
    /// function that has the same name as the test.
    Source,
    /// Starts the application before the class's tests, which fail if it does not start.
    Boots,
}

/// Where the arguments of a parameterised test come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// The table of `it.each(table)(…)`. With `spread`, a row that is a list supplies all the arguments.
    Table {
        spread: bool,
    },
    /// The annotation names parameters, and then lists their rows. Several such annotations multiply.
    Named,
    /// Each of the annotation's values.
    Values,
    /// Each line of the annotation's strings, as comma-separated values.
    Csv,
    /// The constants of the parameter's enum, or those that the annotation names.
    Variants,
    /// The values of the methods or fields that the annotation names, or else of the one named like the test.
    Members,
    Absent,
    Empty,
    AbsentAndEmpty,
    Unknown,
}

/// A class whose methods are tests.
pub struct TestClass<'a> {
    pub path: &'a Path,
    pub name: &'a str,
    /// The library path of the annotation on the tests, which is empty if they are tests by convention.
    pub annotation: &'a str,
    pub project: &'a dyn Project,
    pub has_bases: bool,
    pub has_constructor: bool,
}

/// A function that may be a test by convention.
pub struct Candidate<'a> {
    pub function: &'a Function,
    pub id: FuncId,
    pub code: &'a FileIr,
    pub path: &'a Path,
    pub project: &'a dyn Project,
    /// The function has an annotation other than a display name.
    pub is_annotated: bool,
    /// The library path of each parameter's type. The path is empty for any other type.
    pub param_types: Vec<Sym>,
    /// The library types that the function's class inherits from. `None` for a top-level function.
    pub bases: Option<Vec<Sym>>,
}

/// What an assertion claims of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Equal,
    /// The value is the very same object as the expected one. Only identity is compared, and no `equals` method runs.
    Same,
    Different,
    True,
    False,
    /// The value is not null, is defined, or has a property.
    Present,
    Absent,
    Empty,
    /// The value is not empty, not zero, or more than zero.
    NotEmpty,
    /// The value's length is the expected number.
    Length,
    /// The value's length is the expected number or more.
    MinimumLength,
    Greater,
    AtLeast,
    Less,
    AtMost,
    /// The value has a type. The expected value, if there is one, is the class or the type's name.
    OfType,
    /// The value throws, rejects, or is an error.
    Fails,
    Succeeds,
    /// A mock was called.
    Called,
    Other,
}

impl Check {
    pub fn negated(self) -> Check {
        match self {
            Check::Equal | Check::Same => Check::Different,
            Check::True => Check::False,
            Check::False => Check::True,
            Check::Present => Check::Absent,
            Check::Absent => Check::Present,
            Check::Fails => Check::Succeeds,
            Check::Succeeds => Check::Fails,
            Check::Different => Check::Equal,
            Check::Empty => Check::NotEmpty,
            Check::NotEmpty => Check::Empty,
            Check::Greater => Check::AtMost,
            Check::AtLeast => Check::Less,
            Check::Less => Check::AtLeast,
            Check::AtMost => Check::Greater,
            Check::Length | Check::MinimumLength | Check::OfType | Check::Called | Check::Other => Check::Other,
        }
    }

    /// The check that says the same with its operands swapped, as `a < b` and `b > a` do.
    pub fn mirrored(self) -> Check {
        match self {
            Check::Greater => Check::Less,
            Check::AtLeast => Check::AtMost,
            Check::Less => Check::Greater,
            Check::AtMost => Check::AtLeast,
            symmetric => symmetric,
        }
    }
}

/// What a call of a library function does in a test.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// A complete assertion in one call.
    Asserts(Check, Operands),
    /// A complete soft assertion, whose failure is recorded and reported later.
    AssertsSoftly(Check, Operands),
    /// A complete assertion that returns a promise.
    AssertsLater(Check),
    /// A complete assertion such as Hamcrest's `assertThat(value, matcher)`. `actual` is the position of the value, and
    /// `expected` that of the matcher object.
    AssertsThat(Operands),
    /// Starts a chain of assertions about its first argument, like `expect(x)`. The function in this variant classifies
    /// each later link of the chain, given the link's name and its number of arguments, which is `None` for a property
    /// access.
    Starts(fn(&str, Option<usize>) -> Link),
    /// Like `Starts`, for a chain of soft assertions.
    StartsSoftly(fn(&str, Option<usize>) -> Link),
    /// Like `Starts`, for a verifier, a property or a rule, which checks nothing until a later link or call runs it.
    Builds(fn(&str, Option<usize>) -> Link),
    /// Takes a lambda with the calls that a mock must have received, like MockK's `verify { … }`.
    Verifies,
    /// Ends an asynchronous test, like Mocha's `done`. The test fails if the call never happens, or gets an error.
    Finishes,
    /// Runs its lambda and returns what that threw, like `catchThrowable` and Go's `recover`. It checks nothing.
    Catches,
    /// Takes the class of an error, and then a lambda that must throw it. Without the lambda it checks nothing.
    ExpectsError,
    /// Looks like an assertion of a mock, which has no such method and answers any call with another mock.
    Invented,
    Fails,
    Skips,
    /// Fails the test unless some assertions run, like `expect.assertions(2)`.
    CountsAssertions,
    /// Cannot fail the test, whatever its name and arguments suggest.
    Harmless,
}

impl Meaning {
    pub fn starts_chain(self) -> bool {
        matches!(self, Meaning::Starts(_) | Meaning::StartsSoftly(_) | Meaning::Builds(_))
    }
}

/// The positions of an assertion's arguments.
#[derive(Clone, Copy)]
pub struct Operands {
    pub actual: usize,
    pub expected: Option<usize>,
    /// An optional message may come before the operands.
    pub after_message: bool,
    /// The receiver counts as the first argument.
    pub has_receiver: bool,
}

impl Operands {
    pub const NONE: Operands = Operands::one(u16::MAX as usize);

    pub const fn one(actual: usize) -> Self {
        Operands { actual, expected: None, after_message: false, has_receiver: false }
    }

    pub const fn two(actual: usize, expected: usize) -> Self {
        Operands { actual, expected: Some(expected), after_message: false, has_receiver: false }
    }
}

/// One step of a chain of assertions, or one matcher around another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// Checks nothing by itself, like `.to` or `.describedAs(…)`.
    Passive,
    Negates,
    /// Makes the rest of the chain check a part of the subject, like `.extracting(…)`.
    Narrows,
    /// The asserted value is a promise, as with `.resolves`. The assertion then returns a promise too, which must be
    /// awaited.
    Resolves,
    Rejects,
    /// Performs a check. The argument, if any, is the expected value.
    Checks(Check),
    /// Like `Checks`, and returns a promise.
    ChecksLater(Check),
    /// Takes a matcher object as its argument.
    Matches,
    MatchesNot,
    /// A matcher that is referred to but not called, and so checks nothing: `expect(a).toBeTruthy`.
    Uncalled,
}
