//! How a language writes planned tests.

pub trait TestWriter: Sync {}
