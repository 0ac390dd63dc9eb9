//! Measures the CPU time and memory of a process, as the operating system counts them.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    /// The user and kernel CPU time, summed over all cores.
    pub seconds: f64,
    /// The peak resident memory.
    pub megabytes: f64,
}

impl Cost {
    /// Waits for a child process to exit, and returns what it used.
    pub fn of(child: Child) -> Result<Cost> {
        let used = child.wait4()?;
        ensure!(matches!(used.status.code(), Some(0 | 1)), "a run ended with {}", used.status);
        let seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
        Ok(Cost { seconds, megabytes: used.rusage.maxrss as f64 / 1e6 })
    }

    /// The cheapest of three runs, since other work on the machine can only add time.
    pub fn best_of_three(mut run: impl FnMut() -> Result<Cost>) -> Result<Cost> {
        let costs = [run()?, run()?, run()?];
        Ok(costs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap_or(costs[0]))
    }
}

/// The binary, with a cache of the benchmark's own.
#[derive(Clone, Copy)]
pub struct Lacuna<'a> {
    pub cache: &'a Path,
}

impl Lacuna<'_> {
    pub fn command(self, folder: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lacuna"));
        command.args(arguments).current_dir(folder).env("LACUNA_CACHE_DIR", self.cache);
        command
    }

    pub fn check(self, folder: &Path, flags: &[&str]) -> Result<Cost> {
        Cost::of(self.command(folder, &["check", "--format", "json"]).args(flags).stdout(Stdio::null()).spawn()?)
    }
}
