//! The log on standard error. It shows warnings, and more with `--verbose` or `LACUNA_LOG`.

use std::{env, io};

use anyhow::{Context, Result};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

const VARIABLE: &str = "LACUNA_LOG";

pub fn start(verbose: bool) -> Result<()> {
    let requested = env::var(VARIABLE).ok().filter(|filter| !filter.is_empty());
    let mut filter = match &requested {
        Some(filter) => filter.parse().with_context(|| {
            format!("{VARIABLE} takes a level such as `debug`, or a list such as `warn,lacuna_run=debug`")
        })?,
        None => Targets::new().with_default(Level::WARN),
    };
    if verbose {
        // A target is a prefix, so this covers all of Lacuna's crates and none of its libraries.
        filter = filter.with_target("lacuna", Level::DEBUG);
    }
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(verbose || requested.is_some());
    tracing_subscriber::registry().with(filter).with(lines).init();
    tracing::debug!("lacuna {}", env!("CARGO_PKG_VERSION"));
    Ok(())
}
