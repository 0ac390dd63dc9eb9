//! What Lacuna knows about a language's standard library: one table of functions and one of methods.
//!
//! A [`Row`] says what type a call has, what it computes and how it can fail. The resolver, the constant evaluator and
//! the test generator's path executor all read the same rows. A call without a row has an unknown result and may fail,
//! so a generated test that makes it is only a draft.
//!
//! ```text
//! function("strings.{Has,Trim}Prefix")       two paths
//! function("math.*")                         every function of a package
//! method(&[Text, List], "includes")          a method of strings and lists
//!     .returns(BOOL)                         the type of the call
//!     .computes(Operation::Contains)         its value, for both evaluators
//! ```

mod exchange;
mod operation;
mod routing;
mod sequence;
mod table;
mod values;

use std::sync::OnceLock;

pub use exchange::{Authentication, Binding, Bound, Exchange, Field, Payload, Print, Response};
pub use operation::{Concurrency, Conversion, Converting, ErrorOperation, Family, Operation, Visit};
pub use routing::Routing;
use rustc_hash::FxHashMap;
pub use sequence::{Position, Scope, Sequence, TextEdit};
pub use table::{Row, Table, function, functions_where, method};
pub use values::{
    Aggregate, Ambient, DecimalOperation, Expression, FIXED_NOW, Filling, Member, PageFact, Publishing, Structure,
    TimeForm, TimeOperation,
};

use crate::Yields;

/// The families of every value that a method may be called on.
pub const ANY_FAMILY: &[Family] = &[
    Family::Scalar,
    Family::Text,
    Family::List,
    Family::Map,
    Family::Harmless,
    Family::Buffer,
    Family::Context,
    Family::Pattern,
    Family::Optional,
    Family::Other,
];

/// The families of values that hold elements.
pub const CONTAINERS: &[Family] = &[Family::List, Family::Map, Family::Optional];

pub struct Library {
    /// Functions and constructors, by their full paths.
    pub functions: Table,
    /// Methods of built-in and library values, by the receiver's family and their names.
    pub methods: Table,
    /// The value of a library constant, by its path.
    pub constant: fn(&str) -> Option<Constant>,
    /// Lets the constant evaluator find a function by a short path such as `List.of`, so that a call is folded even
    /// when its import is missing. `None` if functions are found only by their full paths.
    pub short_paths: Option<ShortPaths>,
    /// The properties that hold a length, such as `length` and `size`.
    pub length_properties: &'static [&'static str],
    /// The length of a string, in the units that the language counts.
    pub text_length: fn(&str) -> usize,
    /// Constant expressions have unlimited precision and never overflow.
    pub exact_constants: bool,
}

/// Finds a function's row by its class and name alone, such as `List.of` for `java.util.List.of`.
pub struct ShortPaths {
    shorten: fn(&str) -> Option<&str>,
    folded: OnceLock<FxHashMap<String, Operation>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Int(i128),
    Float(f64),
}

impl ShortPaths {
    pub const fn new(shorten: fn(&str) -> Option<&str>) -> Self {
        ShortPaths { shorten, folded: OnceLock::new() }
    }
}

impl Library {
    /// How the type of a call of the function at `path` follows from its arguments, or `None` if the type is unknown.
    pub fn function_type(&self, path: &str) -> Option<Yields> {
        self.functions.find(path, |row| row.result_type)?
    }

    /// How the type of a call of the method `name` follows from its receiver, which is of one of these `families`.
    /// `None` if the type is unknown.
    pub fn method_type(&self, families: &[Family], name: &str) -> Option<Yields> {
        self.methods
            .find(name, |row| row.result_type.filter(|_| families.iter().any(|it| row.families.contains(it))))?
    }

    /// What the function at `path` does when it runs. `None` means that it may fail in ways that are not known.
    pub fn function(&self, path: &str) -> Option<Operation> {
        self.functions.find(path, |row| row.executed)?
    }

    /// What a method does when it runs. `None` means that it may fail in ways that are not known.
    pub fn method(&self, family: Family, name: &str) -> Option<Operation> {
        self.methods.find(name, |row| row.executed.filter(|_| row.families.contains(&family)))?
    }

    /// How the constant evaluator computes the result of the function at `path`, or `None` if it cannot.
    pub fn folded_function(&self, path: &str) -> Option<Operation> {
        let Some(ShortPaths { shorten, folded }) = &self.short_paths else {
            return self.functions.find(path, |row| row.folded);
        };
        let Some(short) = shorten(path) else { return self.functions.find(path, |row| row.folded) };
        let by_short_path = folded.get_or_init(|| {
            let entry = |path| Some((shorten(path)?.to_owned(), self.functions.find(path, |row| row.folded)?));
            self.functions.names().filter_map(entry).collect()
        });
        by_short_path.get(short).copied()
    }

    /// How the constant evaluator computes the result of a method. The name alone decides, since the evaluator asks
    /// before it knows the receiver.
    pub fn folded_method(&self, name: &str) -> Option<Operation> {
        self.methods.find(name, |row| row.folded)
    }
}

pub fn utf16_length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The least and the greatest value of an integer type.
pub fn integer_range(bits: u8, signed: bool) -> (i128, i128) {
    if signed { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
}

/// Whether a path ends in a name like that of an exception class, such as `TypeError` or `IOException`.
pub fn names_an_error(path: &str) -> bool {
    let name = path.rsplit('.').next().unwrap_or(path);
    name.starts_with(char::is_uppercase) && (name.ends_with("Error") || name.ends_with("Exception"))
}
