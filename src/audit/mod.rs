//! A workspace's test debt, and where to start on it.

mod risk;

pub use risk::{Activity, riskiest_files};
