//! The plain data that all of Lacuna's crates share: positions in text, the lowered code of a file, findings, test
//! plans and the results of runs.
//!
//! A language's front end lowers each source file to a [`FileIr`], whose few dozen kinds of [`Node`] are the same for all
//! languages. Nothing in this crate knows a grammar, a protocol or the disk.

mod builder;
mod code;
mod declarations;
mod evidence;
mod finding;
mod generation;
mod ids;
mod layer;
mod layered;
mod marks;
mod node;
mod plan;
mod profile;
mod report;
mod requirement;
mod run;
mod seen;
mod source;
pub mod text;
mod types;

pub use builder::Builder;
pub use code::*;
pub use declarations::*;
pub use evidence::*;
pub use finding::*;
pub use generation::*;
pub use ids::*;
pub use layer::*;
pub use layered::*;
pub use marks::Mark;
pub use node::*;
pub use plan::*;
pub use profile::*;
pub use report::*;
pub use requirement::*;
pub use run::*;
pub use seen::*;
pub use source::*;
pub use types::*;

/// An interned name: `Copy`, compared by pointer, and usable as a `&str`.
pub type Sym = ustr::Ustr;

pub fn sym(name: &str) -> Sym {
    ustr::ustr(name)
}

/// Gives back a list's spare memory. `shrink_to_fit` does not: the allocator keeps a block that stays half full.
pub fn trim<T>(list: &mut Vec<T>) {
    if list.capacity() > list.len() {
        let mut exact = Vec::with_capacity(list.len());
        exact.append(list);
        *list = exact;
    }
}
