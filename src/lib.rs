//! Lacuna shows what your tests miss, and writes the missing test.
//!
//! This crate is the program: the list of languages, the commands, and the three front ends that offer them on the
//! command line, to editors and to coding agents. `docs/architecture.md` describes the crates below it.

mod cli;
mod commands;
mod languages;
mod lsp;
mod mcp;

pub use cli::run;

#[doc(hidden)]
pub use languages::register_languages;
