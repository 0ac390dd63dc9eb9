//! What a handler does with the request and response objects that it gets as arguments.
//!
//! Each such object is a *part* of the exchange, and has a kind, such as `gin.Context`. The library table lists a part's
//! methods and properties as functions named `kind.member`. Positions count only the operands that are no parts.

use super::Family;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exchange {
    /// Returns the part of this kind.
    Part(&'static str),
    /// Returns the part of this kind, and no error.
    Loads(&'static str),
    /// Sets the status of the response without sending it, and returns the part of this kind.
    SetsStatus(&'static str),
    /// Returns its operand as the bytes of its JSON, and no error.
    Encodes,
    /// Starts a span, and returns values of these families.
    StartsSpan([Family; 2]),
    /// Returns the string that its first operand names, or its second operand if the request has none.
    Reads(Field),
    /// Returns the string that its operand names, and whether the request has it.
    Finds(Field),
    /// Returns the request's method.
    Method,
    /// A constant with this text, such as the name of a method.
    Constant(&'static str),
    /// Fills the object that its operand points to from the request, and returns an error or null.
    Binds(Binding),
    /// Checks its operand against the struct tags with this key, and returns an error or null.
    Validates(&'static str),
    /// Returns the context's value for a key, or null. With a second operand it stores that.
    Value,
    /// Returns the context's value for a key, and whether there is one.
    FindsValue,
    /// Returns the context's value for a key as the primitive type of this name.
    ValueAs(&'static str),
    /// Returns what a middleware has stored in the request, through the function of this name in the same package.
    StoredBy(&'static str),
    /// Calls the method of this name on its operand, with the response and the request, and then sends it as JSON.
    Renders(&'static str),
    /// Lets the handlers after this one run, or with `false` keeps them from running. A test has none.
    Continues(bool),
    /// Calls the next handler, which a test makes answer with status 204.
    CallsNext,
    /// Stores a value under a key, and returns the language's own kind of context.
    SetsValue,
    /// Returns the language's own kind of context. With `true` it also returns a function that cancels it.
    Context(bool),
    Authenticates(Authentication),
    Responds(Response),
    Routing(super::Routing),
    /// Sets a header of the response.
    SetsHeader,
    /// Does nothing that a test checks.
    Ignored,
}

/// A step by which code learns or proves who sent a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authentication {
    /// Returns the cookie that its operand names and an error, which is the constant at `missing` if there is none. The
    /// cookie is a string, or else an object that has the string in the member `value`.
    Cookie { value: Option<&'static str>, missing: &'static str },
    /// Returns the user's name, the password, and whether the request has them.
    Basic,
    /// Compares a hash with a password, and returns an error or null. `hash` is one of `password`.
    ChecksPassword { hash: &'static str, password: &'static str },
    /// Signs a token with the bytes of a key, and returns it with no error.
    Signs,
}

/// Where in a request a string is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Path,
    Query,
    Header,
    /// Not in the request, but in the environment of the process.
    Environment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub source: Bound,
    /// The key of the struct tags that are validated afterwards.
    pub rules: Option<&'static str>,
    /// A failure is answered at once with status 400.
    pub rejects: bool,
    /// The path and the message of the error for a body that ends too early, if it is a library's constant.
    pub truncated: Option<(&'static str, &'static str)>,
}

/// Where a bound object's fields come from. The text is the key of the struct tags that name them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Json,
    Strings(Field, &'static str),
    /// The JSON body, or the query if the struct has only tags with this key.
    JsonOrQuery(&'static str),
    /// The next operand is a library constant named `JSON` or `Query`.
    Chosen(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Response {
    /// The position of the status among the operands.
    pub status: Option<usize>,
    /// The position of the payload, and its form.
    pub payload: Option<(usize, Payload)>,
    /// The call sends the status, which cannot change afterwards.
    pub sends: bool,
    /// The call keeps the handlers after this one from running.
    pub aborts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    Json,
    /// A string, or a format that the following operands fill.
    Text,
    /// A string, which gets a line break.
    Line,
    /// An error, which is attached to the context and not sent.
    Error,
    /// The address of a redirect.
    Location,
}

/// How a call adds to a string builder, a stream or a response, which is its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Print {
    /// Adds a string or a number.
    Plain,
    /// Adds a list of bytes, or one character.
    Bytes,
    Line,
    Formatted,
    /// Changes the content in a way that is not followed.
    Unknown,
    /// Adds nothing, and returns the content so far.
    Content,
}
