//! The semantic model of a workspace: what its lowered files mean together.
//!
//! [`resolve`] follows names, types and calls across files, and [`eval`] computes constant values. [`test_model`]
//! recognises tests, assertions and stubs. [`index`] links all files into one call graph and finds what the tests
//! reach. [`cases`] lists a function's boundaries, arms and errors with the values that tests supply, and [`coverage`]
//! adds what reports of real runs say. Rules and test planners are built on these results. Nothing here asks which
//! language a file is in.

pub mod cases;
pub mod config;
pub mod coverage;
pub mod eval;
pub mod index;
pub mod layers;
pub mod requirements;
pub mod resolve;
pub mod test_model;
