//! The language server.
//!
//! [`transport`] reads each message and calls its handler in [`backend`], which forwards it as an event. A single
//! [`worker`] thread owns the engine and processes all events in order. A request runs as a query on one of the
//! [`session`]'s threads, against the [`view`] that the worker had when the request's turn came. Messages that the
//! server starts itself go through [`editor`].

mod actions;
mod backend;
mod capabilities;
mod configure;
mod coverage;
mod diagnostics;
mod documents;
mod editor;
mod edits;
mod fixes;
mod folders;
mod frames;
mod gaps;
mod generation;
mod hover;
mod last_good_analysis;
mod lenses;
mod locations;
mod markup;
mod navigation;
mod positions;
mod reports;
mod rule_pages;
mod runs;
mod session;
mod settings;
mod shift;
mod status;
mod test_results;
mod transport;
mod uris;
mod view;
mod worker;

use std::process::ExitCode;
use std::sync::Arc;

/// Serves one client on stdio, until it exits.
pub fn serve() -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_time().build()?;
    let runs = Arc::<runs::Runs>::default();
    let status = {
        let _context = runtime.enter();
        let (service, socket) = backend::service(runs.clone());
        transport::run(&runtime, service, socket)
    };
    runs.end();
    // Tasks may still wait for answers that the client will never give.
    runtime.shutdown_background();
    status
}
