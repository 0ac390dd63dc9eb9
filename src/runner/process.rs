//! One child process, which never outlives its run, and nor does anything that it has started.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};
use itertools::Itertools;
use process_wrap::std::{ChildWrapper, CommandWrap};

use super::Control;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// A run that prints more is taken for an endless loop.
const MAX_OUTPUT_BYTES: u64 = 512 << 20;
/// Variables, by how they start, with which a child would act on the work tree, or think that it is inside a test.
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
    /// Both streams, as they came.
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

struct Group(Box<dyn ChildWrapper>);

impl Drop for Group {
    fn drop(&mut self) {
        // It fails if all have ended by themselves.
        self.0.start_kill().ok();
        self.0.wait().ok();
    }
}

/// Leading words such as `TZ=UTC` set variables. The error is [`super::Stopped`] if `control` says so.
pub fn run(command: &[String], folder: &Path, input: &str, limit: Duration, control: &Control) -> Result<Finished> {
    control.check()?;
    let variables = command.iter().map_while(|word| variable(word)).collect_vec();
    let (program, arguments) = command[variables.len()..].split_first().context("a command names no program")?;
    let Ok(path) = which::which_in(program, env::var_os("PATH"), folder) else {
        return Ok(Finished { ending: Ending::Missing(program.clone()), output: String::new(), time: Duration::ZERO });
    };
    // Files, since a pipe needs a thread to drain it, and stays open in whatever a child leaves running.
    let (mut stdin, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind())?;
    let streams: [File; 2] = [output.try_clone()?, output.try_clone()?];
    let mut wrapped = CommandWrap::with_new(path, |child| {
        let [stdout, stderr] = streams;
        child.args(arguments).current_dir(folder).stdin(stdin).stdout(stdout).stderr(stderr);
        for (name, value) in env::vars_os() {
            if value != "off" && MISLEADING.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                child.env_remove(name);
            }
        }
        child.env("PWD", folder).env("CI", "true").envs(variables);
    });
    #[cfg(unix)]
    wrapped.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    wrapped.wrap(process_wrap::std::JobObject);

    let start = Instant::now();
    let mut group = Group(wrapped.spawn().with_context(|| format!("cannot start {program}"))?);
    let ending = loop {
        match group.0.try_wait()? {
            Some(status) => break if status.success() { Ending::Succeeded } else { Ending::Failed },
            None if start.elapsed() > limit || output.metadata()?.len() > MAX_OUTPUT_BYTES => break Ending::TimedOut,
            None => control.check().map(|()| thread::sleep(POLL_INTERVAL))?,
        }
    };
    drop(group);
    let mut bytes = Vec::new();
    output.rewind().and_then(|()| output.read_to_end(&mut bytes))?;
    Ok(Finished {
        ending,
        output: anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string(),
        time: start.elapsed(),
    })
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
