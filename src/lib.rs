//! Lacuna shows what your tests miss, and writes the missing test.
//!
//! The crate's interface is the `lacuna` command. `docs/architecture.md` describes the modules.

mod affected;
mod audit;
mod cli;
mod config;
mod engine;
mod faults;
mod fixes;
mod generate;
#[cfg(test)]
mod generated_files;
mod index;
mod jobs;
mod lang;
mod layers;
mod lsp;
mod mcp;
mod measured;
mod model;
mod navigate;
mod outline;
mod prove;
mod reports;
mod requirements;
mod resolve;
mod rules;
mod runner;
mod sandbox;
#[cfg(test)]
mod shaking;
mod sites;
mod suite;
mod syntax;
mod text;
mod values;
mod workspace;

pub use cli::run;
#[cfg(fuzzing)]
pub use engine::workout::fuzz;
