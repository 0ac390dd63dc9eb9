//! What test libraries mean, as data. A library's function is known by the path that it resolves to, so aliases and
//! imports make no difference.

use lacuna_ir::{Function, Sym};

pub struct Testing {
    /// What a call of the library function at this path declares.
    pub declaration: fn(&str) -> Option<(Part, Mode)>,
    /// What the start of a declared name says of its test.
    pub name_marks: &'static [(&'static str, Mode)],
    /// What the library annotation at this path says of a function or class.
    pub annotation: fn(&str) -> Option<Marker>,
    /// Whether the annotation, declaring function or decorator at this path keeps a suite's tests in a fixed order.
    pub fixes_order: fn(&str) -> bool,
    /// What a runner takes a function for, going by its name and signature.
    pub convention: fn(&Candidate) -> Option<Part>,
    /// What a call of the library function at this path does in a test.
    pub meaning: fn(&str) -> Option<Meaning>,
    /// What a matcher object checks, by the path of the function that makes it.
    pub matcher: fn(&str) -> Option<Link>,
    /// How the annotation or the declaring function at this path gives a test its arguments.
    pub rows: fn(&str) -> Option<Rows>,
    /// Functions and methods that say whether two values are equal, by their last name.
    pub equality_functions: &'static [&'static str],
    /// Functions that give an empty text for equal values.
    pub difference_functions: &'static [&'static str],
    /// Whoever is given a value of one of these library types can fail the test.
    pub handles: &'static [&'static str],
    /// Text in a test that makes the compiler check something.
    pub compile_time_checks: &'static [&'static str],
    /// The simple names of the types by which a `catch` takes a failed assertion.
    pub failure_types: &'static [&'static str],
    /// What a step in a chain of calls does to a mock, by its name and, if it is a library's, its path.
    pub stubbing: fn(&str, &str) -> Option<Stubbing>,
    /// What the library function at this path has to do with time or chance, given the number of its arguments.
    pub ambient: fn(&str, usize) -> Option<Ambient>,
    /// What a method of a library's collection or counter does to it.
    pub mutation: fn(&str) -> Option<Mutation>,
    /// Whether a name needs no declaration, beside those that [`super::Semantics::builtin`] knows.
    pub is_global: fn(&str) -> bool,
    /// Text in a source file that may declare names which Lacuna cannot see.
    pub hidden_declarations: &'static [&'static str],
    /// Text in a build file that does the same.
    pub auto_importers: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stubbing {
    /// It makes a mock function. An argument is its implementation.
    Makes,
    /// Its argument is a call on a mock or, after an answer, the mock on which the next step is that call.
    Describes,
    /// Its receiver is the mock, and its first argument the method's name.
    Names,
    /// Its receiver is the mock, and the next step is the call.
    Records,
    /// Its arguments are an object, a method's name and perhaps an implementation.
    Replaces,
    /// It gives its argument back under another type.
    Retypes,
    Answers,
    /// Its argument is a function that works the answer out.
    Implements,
    /// The real method runs, or does so again.
    Restores,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ambient {
    /// It returns after a time. The time is its first argument.
    Sleeps,
    /// It does so too, unless time is virtual.
    Suspends,
    /// It returns when its lambda has.
    Waits,
    /// The same, and time is virtual in the lambda.
    WaitsVirtually,
    /// It gives a promise or a channel that is ready after such a time.
    Delays,
    /// It calls its first argument after the time that is its second.
    Schedules,
    Clock,
    RandomNumber,
    RandomId,
    /// It puts a fake in the place of the clock or of chance.
    Fakes,
    /// It does so if its first argument is the clock or the source of chance.
    MayFake,
    Unfakes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutation {
    Changes,
    Clears,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Test,
    Suite,
    Hook(Hook),
    /// It looks like a test, and its runner will pass it over.
    Lookalike,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    BeforeEach,
    AfterEach,
    /// It serves no test, and checks something by itself: an example or a fuzz target.
    Standalone,
    /// Anything else that the runner calls.
    Once,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Runs,
    Skipped,
    Focused,
    /// Not written yet, and says so.
    Todo,
    /// It passes when its body fails.
    ExpectsFailure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// With `strict`, the runner passes over a private or static method, and an inner class that is not `Nested`.
    Test {
        strict: bool,
    },
    /// A test that returns tests.
    Factory,
    Hook(Hook),
    Skip,
    Nested,
    DisplayName,
    /// It names functions for the runner to call, or else means the one with the test's own name.
    Source,
    /// The application starts before the class's tests, which fail if it cannot.
    Boots,
}

/// Where the arguments of a parameterised test come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// The collection that the call before the declaration is given. With `spread`, a list in it is all the arguments.
    Table {
        spread: bool,
    },
    /// Each of the annotation's values.
    Values,
    /// Each line of the annotation's texts.
    Csv,
    /// The constants of the parameter's enum, or those that the annotation names.
    Variants,
    /// What the methods or fields give that the annotation names, or else the one with the test's own name.
    Members,
    Absent,
    Empty,
    AbsentAndEmpty,
    Unknown,
}

/// A function that may be a test by convention.
pub struct Candidate<'a> {
    pub function: &'a Function,
    /// It has an annotation other than a display name.
    pub is_annotated: bool,
    /// The library path of each parameter's type, or an empty one.
    pub param_types: Vec<Sym>,
    /// The library types that its own type inherits from. None for a top-level function.
    pub bases: Option<Vec<Sym>>,
}

/// What an assertion claims of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Equal,
    /// It is the very same object, so no `equals` runs.
    Same,
    Different,
    True,
    False,
    /// Not null, defined, or has a property.
    Present,
    Absent,
    /// It throws, rejects, or is an error.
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
            Check::Called | Check::Other => Check::Other,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// A whole assertion.
    Asserts(Check, Operands),
    /// A whole assertion whose failure is only noted until it is collected.
    AssertsSoftly(Check, Operands),
    /// A whole assertion that gives a promise.
    AssertsLater(Check),
    /// The value at the first position must satisfy the matcher object after it.
    AssertsThat(Operands),
    /// It starts a chain about its first argument. The function says what each link is, by its name and the number of
    /// its arguments, which is None if it is not called.
    Starts(fn(&str, Option<usize>) -> Link),
    /// The same, and the chain's failures are only noted until they are collected.
    StartsSoftly(fn(&str, Option<usize>) -> Link),
    /// Its lambda describes calls that a mock must have had.
    Verifies,
    Fails,
    Skips,
    /// It fails the test unless assertions run.
    CountsAssertions,
    /// It cannot fail the test, whatever its name and arguments suggest.
    Harmless,
}

/// Where an assertion's arguments are.
#[derive(Clone, Copy)]
pub struct Operands {
    pub actual: usize,
    pub expected: Option<usize>,
    /// A message may stand before them.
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
    /// It checks nothing by itself.
    Passive,
    Negates,
    /// What follows is about a part of the subject.
    Narrows,
    /// The subject is a promise, and so is the assertion.
    Resolves,
    Rejects,
    /// Its argument, if any, is the expected value.
    Checks(Check),
    /// The same, and it gives a promise.
    ChecksLater(Check),
    /// Its argument is a matcher object.
    Matches,
    MatchesNot,
    /// A matcher that is named and not called.
    Uncalled,
}
