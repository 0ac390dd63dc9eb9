//! Tests of the inner crates that need real languages, which only this package depends on.

mod cases;
mod containers;
mod engine;
mod eval;
mod generated_files;
mod index;
mod layers;
mod lombok;
mod profiles;
mod requirements;
mod restarts;
mod rules;
mod testing;
