//! A scenario is the test of one path through a function: a fixture, steps, a call and checks.
//!
//! ```text
//! fixture    service = new MemberService(members)
//! arrange    member = new Member("Ada");  members.findById(7) returns Optional.of(member)
//! act        result = service.rename(7, "Grace")
//! checks     result.name() is "Grace";  members.save(member) was called
//! ```

use crate::exchange::{Incoming, Reply};
use crate::techniques::{Interaction, Publication, Technique};
use crate::text::Span;
use crate::{Home, PlanType, Preparation, Sym, Term};

#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    /// Everything that [`Term::Variable`] and the other positions in a scenario refer to. The fixture's come first.
    pub variables: Vec<Variable>,
    pub fixture: Option<Fixture>,
    pub arrange: Vec<Arrangement>,
    /// What the function reads from its request or its context arguments.
    pub incoming: Incoming,
    /// The call of the function under test.
    pub act: Term,
    /// There is at least one check. Those of the outcome come first, then those of state, then those of calls.
    pub checks: Vec<Check>,
    /// An expected value was computed from the code as it is now, and is not simply passed through.
    pub is_pinned: bool,
    /// A call that has to run after the test, however that ends, so that other tests do not see its state.
    pub clean_up: Option<Term>,
    pub technique: Option<Technique>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// A name that differs from the scenario's other variables. The writer must avoid keywords and the file's names.
    pub name: String,
    pub ty: PlanType,
    /// The test file declares the variable already, under exactly this name.
    pub is_declared: bool,
    /// What a mock has to implement, in a language whose tests declare the types of their mocks.
    pub interface: Option<Interface>,
    /// The mock replaces what the code under test imports.
    pub import: Option<MockedImport>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MockedImport {
    pub home: Home,
    /// The name of the export, or `None` for the whole module.
    pub export: Option<Sym>,
    /// The name by which the code under test knows it.
    pub local: Sym,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    pub methods: Vec<Method>,
    /// There are no other methods, such as a library's or those whose types a test cannot name.
    pub is_complete: bool,
    /// The mock stands for a function, which is its only method.
    pub is_function: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub name: Sym,
    /// Each parameter's name, which may be empty, and its type. That of a variadic parameter is a list.
    pub params: Vec<(Sym, PlanType)>,
    pub is_variadic: bool,
    pub results: Vec<PlanType>,
}

/// The object under test and its mocks, which the tests of a class share.
#[derive(Clone, Debug, PartialEq)]
pub struct Fixture {
    pub subject: usize,
    pub mocks: Vec<usize>,
    /// The steps that create the subject once its mocks exist. They are not needed if `existing` is set.
    pub steps: Vec<Arrangement>,
    /// The class or suite of the test file that sets the subject up already. New tests must go inside it.
    pub existing: Option<Span>,
}

/// One step of a test's set-up.
#[derive(Clone, Debug, PartialEq)]
pub enum Arrangement {
    /// Declares the variable at this position.
    Let(usize, Term),
    /// Calls a method of a variable, or assigns one of its fields.
    Prepare(usize, Preparation),
    /// Sets a field that a dependency injection container would set, and that a test cannot assign.
    Inject(usize, Sym, Term),
    /// Says how a mock answers a call. Every call that the code makes on a mock has such a step, in the order of the
    /// calls. Calls that the arguments do not tell apart share one.
    Stub(MockCall, Answer),
}

/// A call of a mock's method, to be stubbed or verified.
#[derive(Clone, Debug, PartialEq)]
pub struct MockCall {
    /// The variable that holds the mock.
    pub mock: usize,
    pub method: Sym,
    pub args: Vec<Argument>,
    /// The types of the method's results, after awaiting. An error result is included.
    pub results: Vec<PlanType>,
    pub is_async: bool,
    /// The method may have overloads, so a matcher for any value has to name its type.
    pub is_overloaded: bool,
    /// The code reads a property of this name, and calls nothing.
    pub is_property: bool,
    /// After the call, the code sets a field of a struct that an argument points to.
    pub changes_targets: bool,
    /// In a stub, the number of calls that it answers.
    pub times: usize,
    /// In a stub, the position of an argument that the mock calls, and what it passes. The mock then returns that
    /// function's results, or only its error, in place of the stub's answer.
    pub callback: Option<(usize, Vec<Term>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    /// The parameter's name. It is empty for a library's method.
    pub name: Sym,
    /// The call passes the argument by name.
    pub is_named: bool,
    /// In a stub this is never an object, list or map that has to be checked part by part.
    pub expected: Expected,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// The code does not use the result, so a mock that accepts every call needs no stub.
    Default,
    /// One term for each result.
    Returns(Vec<Term>),
    /// The mock returns its argument at this position, as a repository's `save` does.
    Echoes(usize),
    /// The mock throws this error, or rejects with it.
    Throws(Term),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    /// The call returns these results, not counting an error result. Where errors are returned, every scenario without
    /// [`Check::Fails`] also expects that there is none.
    Returns(Vec<Expected>),
    Fails(Failure),
    /// The handler has written this to the response that it got as an argument.
    Replies(Reply),
    /// After the call, the object in this variable is as expected.
    State(usize, Expected),
    /// The call was made this number of times.
    Called(MockCall, usize),
    /// The method was not called with any arguments.
    NotCalled(MockCall),
    /// The only check of a probe. The test fails with the call's outcome and these variables in its message.
    Probe(Vec<usize>),
}

/// The error that a call throws or returns.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The error's class, if it has one that a test can name.
    pub ty: Option<PlanType>,
    pub message: Option<String>,
    /// A sentinel error, or the variable with a stub's error, that the error is or wraps.
    pub cause: Option<Term>,
    /// The error wraps `cause`, and is not that very error.
    pub wraps: bool,
    /// The fields that tell the error from others of its class, such as a status.
    pub fields: Vec<(Access, Expected)>,
}

/// What is known about a value, and the static type by which the test sees it.
#[derive(Clone, Debug, PartialEq)]
pub struct Expected {
    pub ty: PlanType,
    pub value: ExpectedValue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExpectedValue {
    /// Nothing is known. The value may be null.
    Anything,
    /// Only this is known: the value is not null.
    Present,
    /// The value equals the term, which may be a null literal.
    Equal(Term),
    /// The value is the very object in the variable at this position.
    Same(usize),
    /// The value is the very object that the call under test returns. Only an argument of a verified call can be.
    Result,
    Object {
        /// The object's class, if it is narrower than the static type. The test has to cast to it to read the members.
        class: Option<PlanType>,
        members: Vec<(Access, Expected)>,
        /// The members are all the fields that are not empty, so the object can be compared with a literal.
        is_complete: bool,
    },
    /// A list, or with `is_ordered` false a set, that has exactly these elements.
    List { items: Vec<Expected>, is_ordered: bool },
    /// A map that has exactly these keys.
    Map(Vec<(Term, Expected)>),
    /// An optional, or a pointer to a number or a string. `None` is an empty optional.
    Wrapped(Option<Box<Expected>>),
}

/// How a test reads a member of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Field(Sym),
    Getter(Sym),
}

impl Expected {
    /// Whether a test can check anything about the value, beyond its being there.
    pub fn is_known(&self) -> bool {
        !matches!(self.value, ExpectedValue::Anything | ExpectedValue::Present)
    }

    /// The one term that the value equals, if it need not be checked part by part.
    pub fn term(&self) -> Option<Term> {
        match &self.value {
            ExpectedValue::Equal(term) => Some(term.clone()),
            ExpectedValue::Same(variable) => Some(Term::Variable(*variable)),
            _ => None,
        }
    }

    fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.ty(&self.ty);
        match &mut self.value {
            ExpectedValue::Anything | ExpectedValue::Present | ExpectedValue::Result => {}
            ExpectedValue::Equal(term) => visitor.term(term),
            ExpectedValue::Same(variable) => visitor.variable(variable),
            ExpectedValue::Object { class, members, .. } => {
                class.iter().for_each(|class| visitor.ty(class));
                for (Access::Field(name) | Access::Getter(name), member) in members {
                    visitor.member(*name);
                    member.visit(visitor);
                }
            }
            ExpectedValue::List { items, .. } => items.iter_mut().for_each(|item| item.visit(visitor)),
            ExpectedValue::Map(entries) => {
                for (key, value) in entries {
                    visitor.term(key);
                    value.visit(visitor);
                }
            }
            ExpectedValue::Wrapped(inner) => inner.iter_mut().for_each(|inner| inner.visit(visitor)),
        }
    }
}

/// Gets the parts of a scenario that refer to something else.
pub trait Visitor {
    /// A whole term. The visitor descends into its parts if it needs them.
    fn term(&mut self, term: &mut Term);

    /// The position of a variable that is named outside a term.
    fn variable(&mut self, _position: &mut usize) {}

    fn ty(&mut self, _ty: &PlanType) {}

    /// The name of a field or a method that is used outside a term.
    fn member(&mut self, _name: Sym) {}
}

/// Calls a function with the position of each variable that is mentioned.
pub struct EachVariable<F>(pub F);

impl<F: FnMut(&mut usize)> Visitor for EachVariable<F> {
    fn term(&mut self, term: &mut Term) {
        match term {
            Term::Variable(position) => (self.0)(position),
            _ => term.each_part_mut(&mut |part| self.term(part)),
        }
    }

    fn variable(&mut self, position: &mut usize) {
        (self.0)(position);
    }
}

impl MockCall {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.variable(&mut self.mock);
        visitor.member(self.method);
        self.args.iter_mut().for_each(|arg| arg.expected.visit(visitor));
        self.results.iter().for_each(|ty| visitor.ty(ty));
        self.callback.iter_mut().flat_map(|callback| &mut callback.1).for_each(|arg| visitor.term(arg));
    }
}

impl Arrangement {
    /// The variable that the step declares, changes or stubs.
    pub fn variable(&self) -> usize {
        match self {
            Arrangement::Let(variable, _) | Arrangement::Prepare(variable, _) | Arrangement::Inject(variable, ..) => {
                *variable
            }
            Arrangement::Stub(call, _) => call.mock,
        }
    }

    pub fn visit(&mut self, visitor: &mut impl Visitor) {
        match self {
            Arrangement::Let(variable, value) | Arrangement::Inject(variable, _, value) => {
                visitor.variable(variable);
                visitor.term(value);
            }
            Arrangement::Prepare(variable, Preparation::Set(field, value)) => {
                visitor.variable(variable);
                visitor.member(*field);
                visitor.term(value);
            }
            Arrangement::Prepare(variable, Preparation::Call(method, args)) => {
                visitor.variable(variable);
                visitor.member(*method);
                args.iter_mut().for_each(|arg| visitor.term(arg));
            }
            Arrangement::Stub(call, answer) => {
                call.visit(visitor);
                match answer {
                    Answer::Default | Answer::Echoes(_) => {}
                    Answer::Returns(results) => results.iter_mut().for_each(|result| visitor.term(result)),
                    Answer::Throws(error) => visitor.term(error),
                }
            }
        }
    }
}

impl Failure {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        self.fields.iter_mut().for_each(|field| field.1.visit(visitor));
        self.ty.iter().for_each(|ty| visitor.ty(ty));
        self.cause.iter_mut().for_each(|cause| visitor.term(cause));
    }
}

impl Check {
    pub fn visit(&mut self, visitor: &mut impl Visitor) {
        match self {
            Check::Returns(results) => results.iter_mut().for_each(|result| result.visit(visitor)),
            Check::Fails(failure) => failure.visit(visitor),
            Check::Replies(Reply { error, values, .. }) => {
                error.iter_mut().for_each(|error| error.visit(visitor));
                values.iter_mut().for_each(|(_, value)| value.visit(visitor));
            }
            Check::State(variable, expected) => {
                visitor.variable(variable);
                expected.visit(visitor);
            }
            Check::Called(call, _) | Check::NotCalled(call) => call.visit(visitor),
            Check::Probe(watched) => watched.iter_mut().for_each(|variable| visitor.variable(variable)),
        }
    }
}

impl Scenario {
    pub fn visit(&mut self, visitor: &mut impl Visitor) {
        self.variables.iter().for_each(|variable| visitor.ty(&variable.ty));
        if let Some(Fixture { subject, mocks, steps, .. }) = &mut self.fixture {
            mocks.iter_mut().chain([subject]).for_each(|variable| visitor.variable(variable));
            steps.iter_mut().for_each(|step| step.visit(visitor));
        }
        self.arrange.iter_mut().for_each(|step| step.visit(visitor));
        for value in &mut self.incoming.values {
            value.setter.iter().for_each(|setter| visitor.term(&mut Term::Constant(setter.clone())));
            value.args.iter_mut().for_each(|arg| visitor.term(arg));
        }
        visitor.term(&mut self.act);
        if let Some(Technique::Broker(message)) = &mut self.technique {
            message.key.iter_mut().chain([&mut message.payload]).for_each(|part| visitor.term(part));
        }
        self.checks.iter_mut().for_each(|check| check.visit(visitor));
        self.clean_up.iter_mut().for_each(|call| visitor.term(call));
    }

    pub fn interaction(&self) -> Option<&Interaction> {
        if let Some(Technique::Contract(interaction)) = &self.technique { Some(interaction) } else { None }
    }

    pub fn publication(&self) -> Option<&Publication> {
        if let Some(Technique::Broker(publication)) = &self.technique { Some(publication) } else { None }
    }

    /// The variables that the scenario watches, if it is a probe.
    pub fn watched(&self) -> Option<&[usize]> {
        if let [Check::Probe(watched)] = &self.checks[..] { Some(watched) } else { None }
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.checks.iter().find_map(|check| if let Check::Fails(failure) = check { Some(failure) } else { None })
    }

    /// The expected results, or none if the test does not look at them.
    pub fn results(&self) -> &[Expected] {
        let results =
            self.checks.iter().find_map(|check| if let Check::Returns(all) = check { Some(all) } else { None });
        results.map_or(&[], Vec::as_slice)
    }

    pub fn stubs(&self) -> impl Iterator<Item = (&MockCall, &Answer)> {
        self.arrange
            .iter()
            .filter_map(|step| if let Arrangement::Stub(call, answer) = step { Some((call, answer)) } else { None })
    }
}
