//! Projects, edits and checks that the tests share.

pub mod fixture;
pub mod invariants;
pub mod random_edits;
