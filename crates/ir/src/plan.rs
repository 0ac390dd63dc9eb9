//! Test plans, which describe a test in no particular language: what to call, with which values, and what to expect.
//!
//! A plan is self-contained. The planner has checked that everything it names is visible from the source file's
//! package, or can be imported from the module that declares it.

use std::path::PathBuf;

use super::scenario::Scenario;
use super::techniques::Verification;
use super::{Helper, HttpRequest, Literal, Primitive, Stage, Sym, TestKind, TypeKind, Visibility};

/// The tests of one kind for one function. All rows share `call`, so that they can become one table.
#[derive(Clone, Debug, PartialEq)]
pub struct TestPlan {
    pub kind: TestKind,
    pub subject: Subject,
    /// The name of the parameter or field that differs between the rows. It is used in the test's name.
    pub topic: String,
    /// The whole call of the subject, with its receiver and arguments. It contains a [`Term::Variable`] for each column.
    pub call: Term,
    pub columns: Vec<Column>,
    /// The test cases. There is at least one.
    pub rows: Vec<Row>,
}

/// The function under test.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    /// The path of the function. A method's path starts with its type, and a constructor's path is the type alone.
    pub name: Named,
    pub is_constructor: bool,
    /// The result is awaited, and a failure arrives as a rejection.
    pub is_async: bool,
    /// The types of the results on success, after awaiting and without the error result. Empty if it returns nothing.
    pub results: Vec<PlanType>,
    /// The function has an error as an additional, last result.
    pub returns_error: bool,
    /// The subject, or something that builds its inputs, declares exceptions.
    pub declares_exceptions: bool,
}

/// An input that varies between the rows of a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The name of the parameter or field that the column fills. The writer must resolve clashes with other names.
    pub name: String,
    pub ty: PlanType,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// A few words that distinguish the row from the plan's others: `qty 0`, `name of length 21`, `EUR`, `Card`.
    pub label: String,
    /// The row's value for each column.
    pub cells: Vec<Term>,
    pub expects: Expectation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    Rejects(Rejection),
    /// The call neither throws nor returns an error. The test does not check its result.
    Accepted,
    /// The call returns what it returns today, one term for each result. The test has a comment saying that it pins
    /// current behaviour.
    Pinned(Vec<Term>),
    /// The call runs a validator, and must return `result`. `is_valid` says whether the input is within the declared
    /// limit.
    Verdict {
        is_valid: bool,
        result: Term,
    },
    /// The row is a whole test, and the only row of its plan. Its label says what the function does on this path.
    Scenario(Box<Scenario>),
    /// The row is a provider's verification, and the only row of its plan.
    Verification(Box<Verification>),
    /// A person must fill in the value. The test has [`super::DRAFT_MARKER`] in a string literal, and fails until then.
    Draft,
    /// The test is a probe: it fails with the call's outcome in its message, labelled with this number. Such a test is
    /// only written into a scratch copy.
    Probe(usize),
}

impl TestPlan {
    pub fn scenario(&self) -> Option<&Scenario> {
        if let Expectation::Scenario(scenario) = &self.rows.first()?.expects { Some(scenario) } else { None }
    }

    pub fn verification(&self) -> Option<&Verification> {
        if let Expectation::Verification(verification) = &self.rows.first()?.expects {
            Some(verification)
        } else {
            None
        }
    }
}

impl Expectation {
    pub fn is_draft(&self) -> bool {
        *self == Expectation::Draft
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rejection {
    /// The call throws or panics, with a value of this type if the type is known and can be named.
    Throws(Option<PlanType>),
    /// The call throws the language's base error type. Any error would match that type, so the test checks this
    /// message.
    Says(String),
    /// The call returns an error, which is or wraps this sentinel variable if one is given.
    ReturnsError(Option<Named>),
}

/// A reference to a declaration: where it lives, and the path of names that leads to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub home: Home,
    /// The names from the top level inwards, at least one: `[Pager, Sort, Direction, UP]`. The first is `default` for a
    /// nameless default export.
    pub path: Vec<Sym>,
    /// The narrowest visibility among the declarations that `path` names.
    pub visibility: Visibility,
}

/// Where a [`Named`] declaration is imported from.
#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    Workspace {
        file: PathBuf,
        /// The Java package or Go import path, as returned by `Project::package`.
        package: Option<Sym>,
        /// The name under which a module exports the path's first part. `default` for its default export.
        exported_as: Option<Sym>,
    },
    /// A library's package or module: `java.util`, `java.lang`, `time`, `net/http`.
    Library(Sym),
    /// A global that needs no import, such as `RangeError` or `Date`.
    Global,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PlanType {
    /// A primitive exactly as declared, so `Integer` differs from `int`.
    Primitive(&'static Primitive),
    /// A class, interface or other named type. `kind` is `None` for a library's type.
    Named {
        name: Named,
        kind: Option<TypeKind>,
        args: Vec<PlanType>,
    },
    /// An array or a slice.
    List(Box<PlanType>),
    Map(Box<PlanType>, Box<PlanType>),
    Pointer(Box<PlanType>),
    /// A nullable type such as `String?`, in a language where other types exclude null.
    Nullable(Box<PlanType>),
    Function {
        params: Vec<PlanType>,
        results: Vec<PlanType>,
    },
    /// A type that a test cannot name, such as a union. In a language that needs explicit types, the planner uses it
    /// only for results and columns. The writer then relies on inference, or writes each row as its own test.
    Unnamed,
}

/// An expression that builds a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// The row's cell, or the scenario's variable, at this position.
    Variable(usize),
    /// A literal of exactly the type `ty`, which decides a number's suffix, cast or conversion (`5L`, `(short) 5`,
    /// `int64(5)`, `fs.FileMode(5)`) where the context does not imply it. For a null, `ty` is the type that it stands
    /// for.
    Literal {
        value: Literal,
        ty: PlanType,
    },
    /// Source text copied from the existing test into which this term is written.
    Written(String),
    /// An enum's constant, or another constant or variable.
    Constant(Named),
    /// A string of this many letters `a`.
    TextOfLength(usize),
    /// A list or set. `ty` is a `List`, or a library's collection (`java.util.List`, `Set`) with its type argument.
    List {
        ty: PlanType,
        items: Vec<Term>,
    },
    /// A list or set that holds `count` copies of `item`. `ty` is as for `List`.
    Repeated {
        ty: PlanType,
        item: Box<Term>,
        count: usize,
    },
    /// An empty map, whose type is a `Map` or a library's map with its type arguments.
    EmptyMap(PlanType),
    /// A map with one to ten entries. `ty` is as for `EmptyMap`.
    Map {
        ty: PlanType,
        entries: Vec<(Term, Term)>,
    },
    /// A struct or object literal. Fields that are left out are optional, or have their zero value.
    Record {
        ty: PlanType,
        fields: Vec<(Sym, Term)>,
    },
    /// The zero value of a type: `T{}`, `nil`, `0`.
    Zero(PlanType),
    /// `&term`, where the term is a `Record` or a `Local`.
    AddressOf(Box<Term>),
    /// A constructor call. `outer` is the instance that an inner class needs.
    New {
        ty: PlanType,
        outer: Option<Box<Term>>,
        args: Vec<Term>,
    },
    /// A call of a top-level function or a static method, of the workspace or a library (`context.Background()`).
    /// Type arguments are given only where they cannot be inferred.
    Call {
        function: Named,
        type_args: Vec<PlanType>,
        args: Vec<Term>,
    },
    Method {
        receiver: Box<Term>,
        name: Sym,
        type_args: Vec<PlanType>,
        args: Vec<Term>,
    },
    /// Reads a field, or runs a getter that is written like one.
    Property {
        receiver: Box<Term>,
        name: Sym,
    },
    /// A `List` or `Repeated` as the last argument, which fills a variadic parameter.
    Spread(Box<Term>),
    /// A named argument, which is needed after an argument that is left out.
    Argument {
        name: Sym,
        value: Box<Term>,
    },
    /// The first result of a call that also returns an error. The test stops if there is an error.
    Checked(Box<Term>),
    /// A function that ignores its parameters and returns these values. `ty` is the type of the parameter that receives
    /// it.
    Lambda {
        ty: PlanType,
        params: Vec<PlanType>,
        results: Vec<(PlanType, Term)>,
    },
    /// A hand-written implementation of an interface, whose methods return fixed values.
    Fake {
        ty: PlanType,
        methods: Vec<FakeMethod>,
    },
    /// A mock with only these members stubbed, where a method is a `Lambda`. It is written as a Mockito mock, a cast
    /// object literal, or a struct that embeds the interface.
    Mock {
        ty: PlanType,
        members: Vec<(Sym, Term)>,
    },
    /// A local variable that is initialised with `value` before the assertion, and then changed by each of `steps`. The
    /// writer must resolve clashes of `name` with other names.
    Local {
        name: String,
        ty: PlanType,
        value: Box<Term>,
        steps: Vec<Preparation>,
    },
    /// A length of time, as the language's own duration type.
    Duration {
        nanoseconds: i64,
    },
    /// Any value of a range, picked by a property-testing library. This term is always the only cell of its row.
    Any(Range),
    Request(Box<HttpRequest>),
    /// The value that a set-up helper returns.
    HelperCall(Box<Helper>),
    /// An object of the named class, which a dependency injection container puts into a field of the test class.
    Injected(Named, Box<Stage>),
}

/// An inclusive range of integers, or of string lengths. A missing end is the limit of `primitive`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub least: Option<i64>,
    pub greatest: Option<i64>,
    pub primitive: &'static Primitive,
    pub is_length: bool,
}

/// A method call or a field assignment that prepares a [`Term::Local`].
#[derive(Clone, Debug, PartialEq)]
pub enum Preparation {
    Call(Sym, Vec<Term>),
    Set(Sym, Term),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FakeMethod {
    pub name: Sym,
    pub params: Vec<PlanType>,
    /// The results, after awaiting if the method is async.
    pub results: Vec<(PlanType, Term)>,
    pub is_async: bool,
}

impl Subject {
    /// The name of the function: `Type.method`, or a function's plain name.
    pub fn symbol(&self) -> String {
        let path = &self.name.path;
        let parts = if self.is_constructor { 1 } else { 2 };
        path[path.len().saturating_sub(parts)..].iter().map(Sym::as_str).collect::<Vec<_>>().join(".")
    }
}

impl Named {
    /// The declaration's own name.
    pub fn last(&self) -> Sym {
        self.path.last().copied().unwrap_or_default()
    }
}

impl Term {
    /// A literal whose type is inferred from its context.
    pub fn untyped(value: Literal) -> Term {
        Term::Literal { value, ty: PlanType::Unnamed }
    }

    pub fn method(self, name: &str, args: Vec<Term>) -> Term {
        Term::Method { receiver: Box::new(self), name: name.into(), type_args: Vec::new(), args }
    }

    pub fn property(self, name: &str) -> Term {
        Term::Property { receiver: Box::new(self), name: name.into() }
    }

    /// Calls `visit` with each term that this one directly holds.
    pub fn each_part_mut(&mut self, visit: &mut impl FnMut(&mut Term)) {
        match self {
            Term::Variable(_)
            | Term::Literal { .. }
            | Term::Constant(_)
            | Term::TextOfLength(_)
            | Term::EmptyMap(_)
            | Term::Zero(_)
            | Term::Any(_)
            | Term::Written(_)
            | Term::HelperCall(_)
            | Term::Injected(..)
            | Term::Duration { .. } => {}
            Term::Request(request) => {
                visit(&mut request.server);
                if let Some(crate::Principal::Own(user)) = &mut request.plugins.principal {
                    visit(user);
                }
            }
            Term::Repeated { item: only, .. }
            | Term::AddressOf(only)
            | Term::Property { receiver: only, .. }
            | Term::Spread(only)
            | Term::Argument { value: only, .. }
            | Term::Checked(only) => visit(only),
            Term::List { items: args, .. } | Term::Call { args, .. } => args.iter_mut().for_each(visit),
            Term::New { outer, args, .. } => outer.as_deref_mut().into_iter().chain(args).for_each(visit),
            Term::Method { receiver, args, .. } => [&mut **receiver].into_iter().chain(args).for_each(visit),
            Term::Record { fields, .. } | Term::Mock { members: fields, .. } => {
                fields.iter_mut().for_each(|field| visit(&mut field.1));
            }
            Term::Map { entries, .. } => entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(visit),
            Term::Local { value, steps, .. } => {
                visit(value);
                for step in steps {
                    match step {
                        Preparation::Call(_, args) => args.iter_mut().for_each(&mut *visit),
                        Preparation::Set(_, value) => visit(value),
                    }
                }
            }
            Term::Lambda { results, .. } => results.iter_mut().for_each(|result| visit(&mut result.1)),
            Term::Fake { methods, .. } => {
                methods.iter_mut().flat_map(|method| &mut method.results).for_each(|result| visit(&mut result.1));
            }
        }
    }

    /// Returns a copy of the term in which each [`Term::Variable`] is replaced by the cell at its position in `cells`.
    pub fn filled(&self, cells: &[Term]) -> Term {
        fn fill(term: &mut Term, cells: &[Term]) {
            match term {
                Term::Variable(column) if *column < cells.len() => *term = cells[*column].clone(),
                _ => term.each_part_mut(&mut |part| fill(part, cells)),
            }
        }
        let mut term = self.clone();
        fill(&mut term, cells);
        term
    }
}
