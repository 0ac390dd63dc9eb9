//! Analyses of existing code and tests: everything that Lacuna reports without writing or running a test.
//!
//! [`rules`] produces the findings and [`fixes`] their quick fixes. [`navigate`] links code and tests, [`outline`]
//! lists a file's declarations, [`audit`] ranks the test debt, and [`affected`] selects the tests that a change needs.
//! Each analysis is written once for all languages, as a pure function of the program and its index.

pub mod affected;
pub mod audit;
pub mod containers;
pub mod fixes;
pub mod navigate;
pub mod outline;
pub mod rules;
pub mod sleeps;
