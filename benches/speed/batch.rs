//! Measures the CPU time and memory of work on a whole workspace.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::client::Client;
use crate::floor::Source;
use crate::process::{Cost, Lacuna};
use crate::typing::Document;

/// How many files are changed, one for each run.
const CHANGES: usize = 15;

pub fn run(lacuna: Lacuna, folder: &Path, files: &[Source]) -> Result<()> {
    let lines: usize = files.iter().map(|file| file.lines).sum();
    let floor =
        Cost::best_of_three(|| Cost::of(Command::new(env::current_exe()?).arg("--floor").arg(folder).spawn()?))?;
    println!("{} files, {lines} lines. The floor takes {:.2} s of CPU time.", files.len(), floor.seconds);
    let show = |what: &str, Cost { seconds, megabytes }| {
        let ratio = seconds / floor.seconds;
        let memory = megabytes * 1e6 / lines as f64;
        println!("{what:<40} {seconds:>6.2} s  {ratio:>5.2} × the floor  {memory:>5.0} MB a million lines");
    };
    show("check --no-cache", Cost::best_of_three(|| lacuna.check(folder, &["--no-cache"]))?);
    show("check, filling the cache", lacuna.check(folder, &[])?);
    show("check again", Cost::best_of_three(|| lacuna.check(folder, &[]))?);

    let opened = files.get(files.len() / 2).context("there are no source files")?;
    let start = || {
        let mut client = Client::start(lacuna, folder)?;
        Document::open(&mut client, &opened.path)?;
        client.stop()
    };
    show("a server's start, with the cache", Cost::best_of_three(start)?);

    let mut costs = Vec::new();
    for file in files.iter().step_by(files.len().div_ceil(CHANGES)) {
        writeln!(fs::File::options().append(true).open(&file.path)?, "\n{}", new_function(&file.path))?;
        costs.push(lacuna.check(folder, &[])?);
    }
    let costs = costs.into_iter().sorted_by(|a, b| a.seconds.total_cmp(&b.seconds)).collect_vec();
    show("check after a file gets a function", costs[costs.len() / 2]);
    show("the same, at worst", costs[costs.len() - 1]);
    Ok(())
}

/// A declaration to add to a file. Unlike an edit in a body, it outdates all the file's users.
fn new_function(path: &Path) -> &'static str {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("go") => "func twiceAsMany(n int) int { return n * 2 }",
        Some("java") => "class Doubler { int twiceAsMany(int n) { return n * 2; } }",
        Some("kt") => "fun twiceAsMany(n: Int) = n * 2",
        _ => "function twiceAsMany(n) { return n * 2; }",
    }
}
