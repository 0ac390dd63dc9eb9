//! What the functions of a framework do whose routes are registered in nested blocks, each with a receiver.
//!
//! The receivers are parts of an [exchange](super::Exchange), and a text in an operation is the kind of a part.

use lacuna_ir::PrimitiveKind;

use super::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routing {
    /// Runs a block whose routes lie below the path that it may be given first.
    Nests(&'static str),
    /// Runs a block whose routes need a user from one of the providers that it names.
    Authenticates(&'static str),
    /// Registers its block as the handler of a route.
    Registers(&'static str),
    /// Returns the string that its operand names, or null. [`Field::Path`] includes the query.
    Reads(Field),
    /// Returns the string that its operand names, and fails if there is none.
    Requires(Field),
    /// Returns the request's body as a value of its type argument.
    Receives,
    /// Sends a status, a payload or both.
    Responds,
    /// Returns the user as its type argument. The texts are the library's classes for a name and for a token.
    Principal {
        named: &'static str,
        token: &'static str,
    },
    UserName,
    /// Returns the claim of the user's token that its operand names.
    FindsClaim(&'static str),
    /// Returns the value of the claim with this name, or of the claim that is its receiver.
    Claim(Option<&'static str>, PrimitiveKind),
}
