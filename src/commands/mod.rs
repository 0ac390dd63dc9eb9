//! What the command line and the MCP server both do: each job reads the disk, asks the engine, and gives a report.

pub mod affected;
pub mod audit;
pub mod check;
pub mod generate;
pub mod improve;
pub mod project;
pub mod targets;
pub mod validate;
pub mod wording;
