//! A test before it has a language: what to call, with which values, and what to expect.
//!
//! A plan is self-contained. The planner has checked that all it names can be seen from the source file's own
//! package, or imported from the module that declares it.

use std::path::PathBuf;

use super::{Helper, HttpRequest, Interaction, Literal, Primitive, Stage, Sym, TestKind, TypeKind, Visibility};

/// The tests of one kind for one function. All rows share `call`, so that they can become one table.
#[derive(Clone, Debug, PartialEq)]
pub struct TestPlan {
    pub kind: TestKind,
    pub subject: Subject,
    /// What the rows vary, for a test's name: a parameter's or field's name.
    pub topic: String,
    /// The whole call of the subject, with its receiver and arguments. It holds a [`Term::Column`] for each column.
    pub call: Term,
    pub columns: Vec<Column>,
    /// Never empty.
    pub rows: Vec<Row>,
}

/// The function under test.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    /// A constructor is named by its type alone. A method's path starts with its type.
    pub name: Named,
    pub is_constructor: bool,
    /// Its result is awaited, and a failure arrives as a rejection.
    pub is_async: bool,
    /// What it gives when it succeeds, after awaiting and without the error result. Empty for nothing.
    pub results: Vec<PlanType>,
    /// It has one more result, the last, which is an error.
    pub returns_error: bool,
    /// The subject, or something that builds its inputs, declares exceptions.
    pub declares_exceptions: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The parameter or field that it fills. It may clash with any other name.
    pub name: String,
    pub ty: PlanType,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// A few words that tell it from the plan's other rows: `qty 0`, `name of length 21`, `EUR`, `Card`.
    pub label: String,
    /// One for each column.
    pub cells: Vec<Term>,
    pub expects: Expectation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    Rejects(Rejection),
    /// It neither throws nor returns an error. A plan with such a row has a rejected row too, unless an existing
    /// test covers that side.
    Accepted,
    /// Today's results, one for each of the subject's. The test says in one comment that it pins them.
    Pinned(Vec<Term>),
    /// The call asks a validator, and `result` is its answer for a value that is, or is not, within a declared limit.
    Verdict {
        is_valid: bool,
        result: Term,
    },
    Calls(Interaction),
    /// A person fills in the value. The test holds [`super::DRAFT_MARKER`] in a text literal, and fails until then.
    Draft,
    /// The test prints what the call came to, under this number. It is only ever written into a scratch copy.
    Probe(usize),
}

impl Expectation {
    pub fn is_draft(&self) -> bool {
        matches!(self, Expectation::Draft | Expectation::Calls(Interaction { is_draft: true, .. }))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rejection {
    /// It throws or panics, with a value of this type if that is known and can be named.
    Throws(Option<PlanType>),
    /// It throws the language's plainest error, which any other would pass for, so its message tells it.
    Says(String),
    /// Its error result is set, and is or wraps this variable if there is one.
    ReturnsError(Option<Named>),
}

/// A declaration, by where it is found.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub home: Home,
    /// From the top level inwards: `[Pager, Sort, Direction, UP]`. Never empty. The first is the declared name, which
    /// is `default` for a nameless default export.
    pub path: Vec<Sym>,
    /// The narrowest along the path.
    pub visibility: Visibility,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    Workspace {
        file: PathBuf,
        /// As `Project::package` gives it: a Java package, or a Go import path.
        package: Option<Sym>,
        /// The name under which a module exports the path's first part. `default` for its default export.
        exported_as: Option<Sym>,
    },
    /// A library's package or module: `java.util`, `java.lang`, `time`, `net/http`.
    Library(Sym),
    /// It needs no import, as `RangeError` or `Date`.
    Global,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PlanType {
    /// Exactly as declared, so `Integer` is not `int`.
    Primitive(&'static Primitive),
    /// `kind` is None for a library's type.
    Named {
        name: Named,
        kind: Option<TypeKind>,
        args: Vec<PlanType>,
    },
    /// An array or a slice.
    List(Box<PlanType>),
    Map(Box<PlanType>, Box<PlanType>),
    Pointer(Box<PlanType>),
    /// A type that says that it has null, in a language where others do not.
    Nullable(Box<PlanType>),
    Function {
        params: Vec<PlanType>,
        results: Vec<PlanType>,
    },
    /// A type with no name that a test could write, such as a union. Where types must be spelled, the planner puts
    /// it only in a subject's results and in columns; a writer then leaves it to inference, or writes rows apart.
    Unnamed,
}

/// An expression that builds a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// The row's cell at this position.
    Column(usize),
    /// `ty` is the exact type wanted, which decides a number's suffix, cast or conversion (`5L`, `(short) 5`,
    /// `int64(5)`, `fs.FileMode(5)`) wherever the place does not imply it. A null has the type that it stands for.
    Literal {
        value: Literal,
        ty: PlanType,
    },
    /// An expression of the test that this is written into, as it stands there.
    Written(String),
    /// An enum's constant, or another constant or variable.
    Constant(Named),
    /// A text of this many letters `a`.
    TextOfLength(usize),
    /// `ty` is a `List`, or a library's collection (`java.util.List`, `java.util.Set`, `Set`) with its type argument.
    List {
        ty: PlanType,
        items: Vec<Term>,
    },
    /// As `List`, with one item many times.
    Repeated {
        ty: PlanType,
        item: Box<Term>,
        count: usize,
    },
    /// `ty` is a `Map`, or a library's map with its type arguments.
    EmptyMap(PlanType),
    /// As `EmptyMap`, with one to ten entries.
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
    /// An argument with its parameter's name, as it needs after one that is left out.
    Argument {
        name: Sym,
        value: Box<Term>,
    },
    /// The first result of a call that also returns an error. The test stops if that is set.
    Checked(Box<Term>),
    /// A function that ignores its parameters and returns these values. `ty` is what it is passed as.
    Lambda {
        ty: PlanType,
        params: Vec<PlanType>,
        results: Vec<(PlanType, Term)>,
    },
    /// A stand-in for an interface, whose methods return fixed values.
    Fake {
        ty: PlanType,
        methods: Vec<FakeMethod>,
    },
    /// A stand-in that has only these members, of which a method is a `Lambda`: a Mockito mock, an object that is
    /// cast, or a struct that embeds the interface.
    Mock {
        ty: PlanType,
        members: Vec<(Sym, Term)>,
    },
    /// A variable that is declared before the assertion, and changed by each step. `name` may clash with any other.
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
    /// Whichever value of a range a property library picks. It is only ever a row's one cell.
    Any(Range),
    Request(Box<HttpRequest>),
    /// What the helper gives.
    Helped(Box<Helper>),
    /// The object of this class that a container puts into a field of the test class.
    Injected(Named, Box<Stage>),
}

/// Whole numbers, or the lengths of a text, with both ends included. An open end is that of `primitive`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub least: Option<i64>,
    pub greatest: Option<i64>,
    pub primitive: &'static Primitive,
    pub is_length: bool,
}

/// Something that is done to a [`Term::Local`].
#[derive(Clone, Debug, PartialEq)]
pub enum Preparation {
    Call(Sym, Vec<Term>),
    Set(Sym, Term),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FakeMethod {
    pub name: Sym,
    pub params: Vec<PlanType>,
    /// After awaiting, if it is async.
    pub results: Vec<(PlanType, Term)>,
    pub is_async: bool,
}

impl Named {
    /// The declaration's own name.
    pub fn last(&self) -> Sym {
        self.path.last().copied().unwrap_or_default()
    }
}

impl Term {
    /// A literal whose place decides its type.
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
            Term::Column(_)
            | Term::Literal { .. }
            | Term::Constant(_)
            | Term::TextOfLength(_)
            | Term::EmptyMap(_)
            | Term::Zero(_)
            | Term::Any(_)
            | Term::Written(_)
            | Term::Helped(_)
            | Term::Injected(..)
            | Term::Duration { .. } => {}
            Term::Request(request) => visit(&mut request.server),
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

    /// The term with a cell in place of each column.
    pub fn filled(&self, cells: &[Term]) -> Term {
        fn fill(term: &mut Term, cells: &[Term]) {
            match term {
                Term::Column(column) if *column < cells.len() => *term = cells[*column].clone(),
                _ => term.each_part_mut(&mut |part| fill(part, cells)),
            }
        }
        let mut term = self.clone();
        fill(&mut term, cells);
        term
    }
}
