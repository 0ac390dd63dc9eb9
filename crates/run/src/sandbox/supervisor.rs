//! The process inside the sandbox, and the messages between it and Lacuna.
//!
//! Lacuna starts its own program again with a hidden argument that names a [`Stage`]. The first stage confines the
//! process, and the last one reads requests as JSON lines on standard input and runs them one at a time.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result};
use process_wrap::std::{ChildWrapper, CommandWrap};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Policy;

const HIDDEN_ARGUMENT: &str = "--sandbox-stage";
const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Stage {
    /// Enters new namespaces, and starts `Init` in them.
    Unshare,
    /// The first process of the PID namespace. Builds the file system, and starts `Serve`.
    Init,
    /// Restricts itself with Landlock, and then serves.
    Landlock,
    /// Runs the requested commands.
    Serve,
}

/// A program to start. It gets `variables` on top of the environment of the process that starts it.
#[derive(Serialize, Deserialize)]
pub struct Invocation {
    pub program: OsString,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub variables: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    Run(Invocation),
    Kill,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Ready,
    Exited { success: bool },
}

/// A child process. Dropping it ends the child and the processes that it started.
pub struct ProcessTree(Box<dyn ChildWrapper>);

impl Stage {
    /// The command that starts this stage, with an empty environment.
    pub fn command(self, policy: &Policy) -> Result<Command> {
        // A policy can be longer than a command line may be.
        let policy_file = policy.private_folder.join("policy.json");
        fs::write(&policy_file, serde_json::to_vec(policy)?)?;
        self.command_for(&policy_file)
    }

    pub fn command_for(self, policy_file: &Path) -> Result<Command> {
        let mut command = super::this_program()?;
        command.arg(HIDDEN_ARGUMENT).arg(serde_json::to_string(&self)?).arg(policy_file).env_clear();
        Ok(command)
    }

    fn run(self, policy_file: &Path) -> Result<()> {
        match self {
            Stage::Serve => serve(),
            #[cfg(target_os = "linux")]
            Stage::Unshare => super::linux::unshare_and_start_init(policy_file),
            #[cfg(target_os = "linux")]
            Stage::Init => super::linux::init(&Policy::read(policy_file)?, Stage::Serve.command_for(policy_file)?),
            #[cfg(target_os = "linux")]
            Stage::Landlock => super::linux::restrict(&Policy::read(policy_file)?).and_then(|()| serve()),
            #[cfg(not(target_os = "linux"))]
            _ => anyhow::bail!("the policy in {} needs Linux", policy_file.display()),
        }
    }
}

/// Runs a stage if this process was started as one. Call it before any thread starts, since a process with several
/// threads cannot enter a user namespace.
pub fn run_if_requested() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|first| first == HIDDEN_ARGUMENT)?;
    let stage: Stage = serde_json::from_slice(arguments.next()?.as_encoded_bytes()).ok()?;
    let outcome = stage.run(Path::new(&arguments.next()?)).inspect_err(|error| eprintln!("{error:#}"));
    Some(if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn send(mut pipe: impl Write, message: &impl Serialize) -> Result<()> {
    writeln!(pipe, "{}", serde_json::to_string(message)?)?;
    Ok(pipe.flush()?)
}

pub fn messages<T: DeserializeOwned>(pipe: impl BufRead) -> impl Iterator<Item = T> {
    pipe.lines().map_while(|line| serde_json::from_str(&line.ok()?).ok())
}

fn serve() -> Result<()> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || messages(io::stdin().lock()).try_for_each(|request| sender.send(request)));
    send(io::stdout(), &Reply::Ready)?;
    while let Ok(request) = requests.recv() {
        // A `Kill` that comes after its command has ended is answered by that command's reply.
        let Request::Run(invocation) = request else { continue };
        let success = run_until_killed(&invocation, &requests).inspect_err(|error| eprintln!("Error: {error:#}"));
        send(io::stdout(), &Reply::Exited { success: success.unwrap_or(false) })?;
    }
    Ok(())
}

fn run_until_killed(invocation: &Invocation, requests: &Receiver<Request>) -> Result<bool> {
    let mut command = invocation.command();
    command.stdin(Stdio::null()).stdout(io::stderr());
    let mut child = ProcessTree::spawn(command)?;
    loop {
        if let Some(success) = child.try_wait()? {
            return Ok(success);
        }
        if !matches!(requests.recv_timeout(POLL_INTERVAL), Err(RecvTimeoutError::Timeout)) {
            return Ok(false);
        }
    }
}

impl Invocation {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder).envs(self.variables.iter().cloned());
        command
    }
}

impl ProcessTree {
    pub fn spawn(command: Command) -> Result<ProcessTree> {
        let program = command.get_program().display().to_string();
        let mut wrapped = CommandWrap::from(command);
        #[cfg(unix)]
        wrapped.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        wrapped.wrap(process_wrap::std::JobObject);
        wrapped.spawn().map(ProcessTree).with_context(|| format!("cannot start {program}"))
    }

    /// Whether the child succeeded, or None while it runs.
    pub fn try_wait(&mut self) -> Result<Option<bool>> {
        Ok(self.0.try_wait()?.map(|status| status.success()))
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        // Killing fails if every process has ended by itself.
        self.0.start_kill().ok();
        self.0.wait().ok();
    }
}
