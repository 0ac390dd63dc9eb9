//! Drives `lacuna server` over stdio, as an editor would.

mod actions;
mod client;
mod documents;
mod drafts;
mod evidence;
mod fixes;
#[path = "../support/git.rs"]
pub mod git;
mod hover;
mod jump;
mod last_good_analysis;
mod lenses;
mod plugins;
mod project;
mod protocol;
mod sessions;
mod settings;
mod shop;
#[path = "../support/mod.rs"]
pub mod support;
mod tracked;
mod watching;
mod workspaces;
