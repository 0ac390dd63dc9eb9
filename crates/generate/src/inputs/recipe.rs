//! The form in which the path executor gets the inputs of a test.

use std::rc::Rc;

use lacuna_ir::{FuncKey, NodeKey, Sym, TypeKey, VarKey};
use lacuna_semantic::resolve::Ty;

use super::{Addition, Slot};
use crate::executor::Data;

/// Tells the path executor how to build a value. It mirrors a [`Term`], but refers to declarations by their keys.
#[derive(Clone)]
pub enum Recipe {
    Input(Slot, Box<Recipe>),
    /// Builds an object again, and gives it the inputs that the first one got.
    Again(Box<Recipe>),
    Known(Data),
    Constant(VarKey),
    /// A call of the library's function or constructor at this path.
    Library(Sym, Vec<Recipe>),
    Zero(Ty),
    Repeated {
        item: Box<Recipe>,
        count: usize,
        is_frozen: bool,
    },
    List(Vec<Recipe>),
    /// An immutable list.
    FrozenList(Vec<Recipe>),
    /// An expression of the test file's own set-up.
    Written(NodeKey),
    /// A stub's results, the last of which is an error.
    Failing(Box<Recipe>),
    /// The error that a stub throws.
    Throwing(Box<Recipe>),
    /// A string builder that holds this number of characters.
    Buffer(usize),
    /// A map, or a set if there are no `values`.
    Table {
        keys: Vec<Recipe>,
        values: Option<Vec<Recipe>>,
        is_frozen: bool,
    },
    /// An optional, with one value or none.
    Optional(Vec<Recipe>),
    Mock {
        ty: Option<TypeKey>,
        mocked: Ty,
        names: Vec<Sym>,
        values: Vec<Recipe>,
    },
    Prepared(Box<Recipe>, Addition, Vec<Recipe>),
    Record {
        ty: Option<TypeKey>,
        names: Vec<Sym>,
        values: Vec<Recipe>,
    },
    AddressOf(Box<Recipe>),
    /// A function that only returns these results.
    Stub(Vec<Recipe>),
    /// The first result of a call whose second result is an error that must be nil.
    Checked(Box<Recipe>),
    New {
        ty: TypeKey,
        constructor: Option<FuncKey>,
        outer: Option<Box<Recipe>>,
        args: Vec<Recipe>,
    },
    /// A call of the function that another recipe returns, or of the one in this property of its result.
    Applied(Box<Recipe>, Option<Sym>, Vec<Recipe>),
    /// A request to a route, whose router is made by a function with these arguments.
    Served(Rc<crate::routes::ServedRoute>, Vec<Recipe>),
    /// A call, with exactly one argument for each parameter.
    Call {
        function: FuncKey,
        receiver: Option<Box<Recipe>>,
        args: Vec<Recipe>,
    },
}
