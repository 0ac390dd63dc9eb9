//! The commands that the command line and the MCP server share. Each reads the disk, asks the engine, and returns a
//! report that can be printed as text or JSON.

pub mod affected;
pub mod audit;
pub mod check;
pub mod explain;
pub mod generate;
pub mod improve;
pub mod project;
pub mod targets;
pub mod validate;
pub mod wording;
