//! Runs one command to its end, outside or inside the sandbox. Nothing that the command starts outlives it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::Control;
use super::confined::Confined;
use crate::sandbox::{Invocation, ProcessTree, Sandbox};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// A command that prints more than this is assumed to be in an endless loop, and is stopped.
const MAX_OUTPUT_BYTES: u64 = 512 << 20;
/// Prefixes of environment variables that would make a child act on the real work tree, or think that it runs inside a
/// test.
const MISLEADING: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "npm_config_local_prefix",
    "npm_package_",
    "INIT_CWD",
    "MAVEN_PROJECTBASEDIR",
    "GOWORK",
    "NODE_TEST_CONTEXT",
];

pub struct Finished {
    pub ending: Ending,
    /// Standard output and standard error, interleaved, without colour codes.
    pub output: String,
    pub time: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    Failed,
    TimedOut,
    /// This program is not installed.
    Missing(String),
}

/// Where a command runs.
pub enum Place<'a> {
    /// Outside the sandbox, with the user's rights and environment, and with `input` on standard input.
    Host {
        input: &'a str,
    },
    Sandbox(&'a mut Confined),
}

/// A command under way. Dropping it ends the command.
enum Running<'a> {
    OnHost(ProcessTree),
    InSandbox { sandbox: &'a mut Sandbox, has_ended: bool },
}

/// Runs `command` in `folder`, and stops it after the time `limit`. Leading words such as `TZ=UTC` set environment
/// variables. Fails with [`super::Stopped`] if `control` is cancelled or its deadline passes.
pub fn run(command: &[String], folder: &Path, place: Place, limit: Duration, control: &Control) -> Result<Finished> {
    control.check()?;
    let own_variables = command.iter().map_while(|word| variable(word)).collect_vec();
    let (program, arguments) = command[own_variables.len()..].split_first().context("a command names no program")?;
    let (search_path, environment) = match &place {
        Place::Host { .. } => (env::var_os("PATH"), Vec::new()),
        Place::Sandbox(confined) => {
            (confined.environment.get("PATH").map(OsString::from), confined.environment.clone().into_iter().collect())
        }
    };
    let Ok(path) = which::which_in(program, search_path, folder) else {
        return Ok(Finished { ending: Ending::Missing(program.clone()), output: String::new(), time: Duration::ZERO });
    };
    let folder_name = folder.to_string_lossy();
    let added = [("PWD", &*folder_name), ("CI", "true")].into_iter().chain(own_variables);
    let variables = environment.into_iter().chain(added.map(|(name, value)| (name.into(), value.into()))).collect();
    let invocation = Invocation { program: path.into(), arguments: arguments.into(), folder: folder.into(), variables };

    let start = Instant::now();
    let (mut running, mut output) = Running::start(invocation, place)?;
    let ending = loop {
        match running.wait_briefly()? {
            Some(true) => break Ending::Succeeded,
            Some(false) => break Ending::Failed,
            None if start.elapsed() > limit || output.metadata()?.len() > MAX_OUTPUT_BYTES => break Ending::TimedOut,
            None => control.check()?,
        }
    };
    drop(running);
    let mut bytes = Vec::new();
    output.rewind().and_then(|()| output.read_to_end(&mut bytes))?;
    Ok(Finished {
        ending,
        output: anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string(),
        time: start.elapsed(),
    })
}

impl<'a> Running<'a> {
    /// Starts a command. Returns its handle, and the file that receives its output.
    fn start(invocation: Invocation, place: Place<'a>) -> Result<(Self, File)> {
        match place {
            Place::Sandbox(Confined { sandbox, .. }) => {
                let output = sandbox.spawn(invocation)?;
                Ok((Running::InSandbox { sandbox, has_ended: false }, output))
            }
            Place::Host { input } => {
                // Files are used instead of pipes, which would need a thread to drain them and stay open in any daemon
                // that the child starts.
                let mut stdin = tempfile::tempfile()?;
                let output = tempfile::tempfile()?;
                stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind())?;
                let mut command = invocation.command();
                command.stdin(stdin).stdout(output.try_clone()?).stderr(output.try_clone()?);
                for name in
                    misleading_variables().filter(|name| invocation.variables.iter().all(|own| *own.0 != **name))
                {
                    command.env_remove(name);
                }
                Ok((Running::OnHost(ProcessTree::spawn(command)?), output))
            }
        }
    }

    /// Whether the command succeeded, or None while it runs.
    fn wait_briefly(&mut self) -> Result<Option<bool>> {
        match self {
            Running::OnHost(child) => {
                thread::sleep(POLL_INTERVAL);
                child.try_wait()
            }
            Running::InSandbox { sandbox, has_ended } => {
                let success = sandbox.wait(POLL_INTERVAL)?;
                *has_ended = success.is_some();
                Ok(success)
            }
        }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let Running::InSandbox { sandbox, has_ended: false } = self {
            // Killing fails only if the whole sandbox has ended.
            sandbox.kill().ok();
        }
    }
}

fn misleading_variables() -> impl Iterator<Item = OsString> {
    let is_misleading = |name: &OsString| MISLEADING.iter().any(|start| name.to_string_lossy().starts_with(start));
    // `GOWORK=off` is kept, since it names no path in the work tree.
    env::vars_os().filter(|(_, value)| value != "off").map(|(name, _)| name).filter(is_misleading)
}

/// A command as it would be typed in a POSIX shell.
pub fn shown(command: &[String]) -> String {
    let is_plain =
        |text: &str| !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "-_./:=,@+%".contains(it));
    let quoted = |text: &str| match is_plain(text) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\0', "").replace('\'', r"'\''")),
    };
    let variables =
        command.iter().map_while(|word| variable(word)).map(|(name, value)| format!("{name}={}", quoted(value)));
    let variables = variables.collect_vec();
    variables.iter().cloned().chain(command[variables.len()..].iter().map(|word| quoted(word))).join(" ")
}

fn variable(word: &str) -> Option<(&str, &str)> {
    word.split_once('=')
        .filter(|(name, _)| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_'))
}
