//! The parts of a plan that only the tests for services, routes and repositories have.

use std::path::PathBuf;

use super::{Named, PlanType, Sym, Term};

/// The calls that a subject makes on its mocks.
///
/// Its plan has one row, whose cells the test keeps in variables. A cell may refer to those before it.
#[derive(Clone, Debug, PartialEq)]
pub struct Interaction {
    /// Never empty.
    pub calls: Vec<Verification>,
    /// The code could not be followed to its end, so a person has to confirm them.
    pub is_draft: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verification {
    /// The column of the mock.
    pub mock: usize,
    pub method: Sym,
    pub suspends: bool,
    pub times: usize,
    /// Each parameter's type, and what holds of its argument in every one of the calls.
    pub args: Vec<(PlanType, Passed)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Passed {
    Equal(Term),
    /// An object literal that has these fields, and perhaps others.
    Having(Vec<(Sym, Term)>),
    /// Something that is not null, with its class if that is known.
    Present(Option<PlanType>),
    Anything,
}

/// A request that is answered without a network. As a term, it gives the status of the response.
#[derive(Clone, Debug, PartialEq)]
pub struct HttpRequest {
    pub harness: Harness,
    pub server: Term,
    pub method: &'static str,
    /// A path, with its query.
    pub url: String,
    /// Only literals, lists and records. It is sent as JSON.
    pub body: Option<Term>,
}

/// What it takes to send a request to some value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harness {
    /// The framework's test kit builds an application around it.
    Controller,
    /// A client is pointed at it.
    Application,
    /// It has to be mounted on an application.
    Router,
    /// It has a method that takes a request.
    Handler,
}

/// A function of the project's tests that sets a database up.
#[derive(Clone, Debug, PartialEq)]
pub struct Helper {
    pub function: Named,
    pub file: PathBuf,
    /// Its one parameter is the runner's handle of the test.
    pub takes_test: bool,
    pub is_async: bool,
    /// After its value it gives a function that tears that down, and then an error.
    pub gives_cleanup: bool,
    pub gives_error: bool,
}

/// How a test class gets a container that hands it objects, as another class of the project does.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// The file of that class.
    pub model: PathBuf,
    /// The subject's field, if the model is its own test class. The new tests then go there.
    pub own_field: Option<Sym>,
    /// As they are written, and the types that they name.
    pub annotations: Vec<String>,
    pub names: Vec<Named>,
    pub base: Option<Named>,
    /// The annotation of a field that the container fills.
    pub injection: Named,
}

impl Stage {
    /// All the types that a new test class for `class` names.
    pub fn all_names<'s>(&'s self, class: &'s Named) -> impl Iterator<Item = &'s Named> {
        self.names.iter().chain(&self.base).chain([&self.injection, class])
    }
}

impl Interaction {
    /// Calls `visit` with each term and type that the test may spell.
    pub fn each_part(&self, mut visit: impl FnMut(Option<&Term>, Option<&PlanType>)) {
        for (ty, passed) in self.calls.iter().flat_map(|call| &call.args) {
            visit(None, Some(ty));
            match passed {
                Passed::Equal(term) => visit(Some(term), None),
                Passed::Having(fields) => fields.iter().for_each(|field| visit(Some(&field.1), None)),
                Passed::Present(class) => visit(None, class.as_ref()),
                Passed::Anything => {}
            }
        }
    }
}

impl Term {
    /// The first of this term and its parts for which `find` gives something.
    pub fn find_map<T>(&self, find: &impl Fn(&Term) -> Option<T>) -> Option<T> {
        let mut found = find(self);
        self.clone().each_part_mut(&mut |part| found = found.take().or_else(|| part.find_map(find)));
        found
    }

    pub fn helper(&self) -> Option<Helper> {
        self.find_map(&|term| if let Term::Helped(helper) = term { Some((**helper).clone()) } else { None })
    }

    /// The class and the stage of the object on which a method is called.
    pub fn stage(&self) -> Option<(&Named, &Stage)> {
        match self {
            Term::Method { receiver, .. } => receiver.stage(),
            Term::Injected(class, stage) => Some((class, stage)),
            _ => None,
        }
    }
}
