//! Measures the CPU time of work on a whole workspace.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::client::Client;
use crate::floor::Source;
use crate::process::{Cost, Lacuna};

pub fn run(lacuna: Lacuna, folder: &Path, files: &[Source]) -> Result<()> {
    let lines: usize = files.iter().map(|file| file.lines).sum();
    let floor =
        Cost::best_of_three(|| Cost::of(Command::new(env::current_exe()?).arg("--floor").arg(folder).spawn()?))?;
    println!("{} files, {lines} lines. The floor takes {:.2} s of CPU time.", files.len(), floor.seconds);
    let show = |what: &str, Cost { seconds, megabytes }| {
        let ratio = seconds / floor.seconds;
        let memory = megabytes * 1e6 / lines as f64;
        println!("{what:<32} {seconds:>6.2} s  {ratio:>5.2} × the floor  {memory:>5.0} MB a million lines");
    };
    show("check --no-cache", Cost::best_of_three(|| lacuna.check(folder, &["--no-cache"]))?);
    show("check, filling the cache", lacuna.check(folder, &[])?);
    show("check again", Cost::best_of_three(|| lacuna.check(folder, &[]))?);
    // Other flags bypass the cached result, so each run uses only the cached files, as it would after a change.
    let mut levels = ["error", "info", "hint"].into_iter();
    let mut ask_anew = || lacuna.check(folder, &["--fail-on", levels.next().unwrap_or_default()]);
    show("check after a change", Cost::best_of_three(&mut ask_anew)?);
    show("a server's start, with the cache", Cost::best_of_three(|| Client::start(lacuna, folder)?.stop())?);
    Ok(())
}
