//! Why a place in the code gets no test.

/// The kind of obstacle. Its code is part of the JSON output, and does not change between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Obstacle {
    SyntaxError,
    NotCallable,
    MissingLibrary,
    NoInputs,
    UnknownPath,
    UnknownResult,
    NothingToCheck,
    SideEffect,
    Unwritable,
    NotVerified,
    Cycle,
    NeedsRun,
    ProviderState,
    MissingSetUp,
}

/// An obstacle, and a clause that says what exactly is in the way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub obstacle: Obstacle,
    pub message: String,
}

impl Obstacle {
    pub fn because(self, message: impl Into<String>) -> Reason {
        Reason { obstacle: self, message: message.into() }
    }

    pub fn code(self) -> &'static str {
        match self {
            Obstacle::SyntaxError => "syntax-error",
            Obstacle::NotCallable => "not-callable",
            Obstacle::MissingLibrary => "missing-library",
            Obstacle::NoInputs => "no-inputs",
            Obstacle::UnknownPath => "unknown-path",
            Obstacle::UnknownResult => "unknown-result",
            Obstacle::NothingToCheck => "nothing-to-check",
            Obstacle::SideEffect => "side-effect",
            Obstacle::Unwritable => "unwritable",
            Obstacle::NotVerified => "not-verified",
            Obstacle::Cycle => "cycle",
            Obstacle::NeedsRun => "needs-run",
            Obstacle::ProviderState => "provider-state",
            Obstacle::MissingSetUp => "missing-set-up",
        }
    }

    /// What a user can do to get a test. `was_recorded` says that the code has been run already.
    pub fn next_step(self, was_recorded: bool) -> &'static str {
        match self {
            Obstacle::UnknownPath if was_recorded => "Pass that dependency in, so that it can be mocked.",
            Obstacle::UnknownResult if was_recorded => "Run with --drafts, and fill in the value.",
            Obstacle::NotVerified if was_recorded => "Write this test by hand.",
            Obstacle::SyntaxError => "Fix the syntax error.",
            Obstacle::NotCallable => "Test it through a function that calls it, or make it visible to tests.",
            Obstacle::MissingLibrary => "Add the library to the module's test dependencies.",
            Obstacle::NoInputs => {
                "Add a test helper without parameters that returns a valid value. Lacuna will use it."
            }
            Obstacle::UnknownPath => "Pass that dependency in, so that it can be mocked, or run with --record.",
            Obstacle::UnknownResult => {
                "Run with --record to take the result from a run, or with --drafts to fill it in."
            }
            Obstacle::NothingToCheck => "Test it where its effect shows, or run with --drafts and add the check.",
            Obstacle::SideEffect => "Pass that dependency in, so that it can be mocked.",
            Obstacle::Cycle => "Remove that dependency, and generate the rules again.",
            Obstacle::MissingSetUp => "Add that, and generate the tests again.",
            Obstacle::NeedsRun => "Run with --record.",
            Obstacle::ProviderState => "Store that data in the state's handler, unless the service starts with it.",
            Obstacle::Unwritable => "Write this test by hand.",
            Obstacle::NotVerified => "Run without --verify to see the test, and correct it by hand.",
        }
    }
}
