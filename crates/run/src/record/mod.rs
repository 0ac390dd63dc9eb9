//! Takes the values that tests should expect from real runs: for [`scenarios`] and [`rows`] that are being planned, for
//! the [`drafts`] that a file has already, and to [`strengthen`] a weak test.
//!
//! A call is run by a probe: a test that always fails, with what it has observed as JSON in its message. So recording
//! needs nothing from a test runner but its usual report. Each probe runs twice, the second time in another
//! [`environment`], and only what both runs agree on is used.

pub mod drafts;
mod environment;
mod probes;
pub mod rows;
pub mod scenarios;
pub mod snapshots;
pub mod strengthen;
