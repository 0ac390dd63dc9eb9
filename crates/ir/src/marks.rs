//! Details of syntax that change what a node does, but that only code which executes the node needs to know.

use serde::{Deserialize, Serialize};

/// A detail that a front end attaches to a node. Ask for it with [`FileIr::has_mark`](crate::FileIr::has_mark).
///
/// Marks live in a table beside the nodes, so that the many rules which treat `a?.b` like `a.b` match one pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Hash)]
pub enum Mark {
    /// A `Binary` equality that never converts its operands: `a === b`, `a !== b`.
    StrictEquality,
    /// A `Binary` that tests whether the right operand has the left one as a key: `"a" in b`.
    KeyTest,
    /// A `Member`, `Index` or `Call` that is skipped when its operand is null: `a?.b`, `a?.[0]`, `f?.()`.
    OptionalAccess,
    /// An expression that throws if its value is null: the `a` of Kotlin's `a!!`.
    AssertedNonNull,
    /// A part of a `Template` that is an embedded expression, which may itself be a string literal: `${"a"}`.
    Interpolated,
    /// An `Assign` whose value is that of its target before the assignment: `a++`.
    Postfix,
    /// An `Other` that removes the member which is its only child: `delete a.b`.
    Delete,
    /// A `Cast` that checks the value's type and converts nothing: Go's `a.(T)`.
    TypeAssertion,
    /// A `Cast` that results in null instead of failing: `a as? T`.
    SafeCast,
    /// A slicing `Call` whose first argument is the end: `a[:n]`.
    SliceFromStart,
    /// A `return` without a label in a lambda, which leaves the function around the lambda. The node is an `Other` that
    /// holds the result, if there is one, and then a jump.
    UnlabelledReturn,
    /// A `Call` that is written as a JSX element, and so also runs the JSX runtime.
    Markup,
    /// A list `Composite` that cannot be changed, and equals no list: `(a, b)`.
    Tuple,
    /// A `Call` whose elements are computed only as they are asked for: `(f(x) for x in xs)`.
    Generator,
    /// An `Other` that hands its child, if it has one, to the caller of a generator.
    Yield,
    /// An expression whose value is entered for the length of a block, and left afterwards: the `a` of `with a`.
    ContextManager,
    /// The context manager is entered with `async with`.
    AsyncContextManager,
    /// A `Throw` that names another error as its cause: `raise a from b`.
    WithCause,
    /// A `Block` among the handlers of a `Try` that runs only if the body has not thrown.
    OnSuccess,
    /// A `Block` that runs only if its file is the program that was started, and never in a test.
    ScriptOnly,
}
