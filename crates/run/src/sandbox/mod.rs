//! Confines runs of code that Lacuna made up: generated tests, probes and mutants.
//!
//! A [`Policy`] lists the files that such a run may read and write. [`Sandbox::start`] starts a second Lacuna process,
//! which has the operating system apply that policy to itself and then runs commands on request (see [`supervisor`]).
//! One sandbox serves all runs of a build, so that a daemon such as Gradle's can stay warm inside it.
//!
//! | system | [`Mechanism`] | network |
//! | --- | --- | --- |
//! | Linux | user, mount, network and PID namespaces | a private loopback |
//! | Linux without user namespaces, as in most containers | Landlock and seccomp | none |
//! | macOS | Seatbelt | none |

mod caches;
#[cfg(target_os = "linux")]
mod linux;
mod policy;
mod seatbelt;
mod supervisor;

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, fmt, thread};

use anyhow::{Context, Result, bail};
pub use policy::{Cache, Policy, installation_of};
pub use supervisor::{Invocation, ProcessTree, run_if_requested};
use supervisor::{Reply, Request, Stage};

/// Whether generated tests and mutants run in the sandbox. Only the user can switch the sandbox off, and never a
/// project's settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Confinement {
    #[default]
    Sandboxed,
    Off,
}

/// The feature of the operating system that enforces a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mechanism {
    Namespaces,
    Landlock,
    Seatbelt,
}

/// The error when no sandbox can be started. The string is the cause.
#[derive(Debug)]
pub struct Unavailable(pub String);

/// The handle to a confined process that runs commands.
pub struct Sandbox {
    supervisor: Child,
    /// The supervisor ends when this pipe closes, so it also ends when Lacuna is killed.
    requests: Option<ChildStdin>,
    replies: Receiver<Reply>,
    /// Both output streams of the supervisor and of its commands.
    output: File,
}

impl Confinement {
    pub fn off_if(is_off: bool) -> Confinement {
        if is_off { Confinement::Off } else { Confinement::Sandboxed }
    }

    /// The best mechanism that works on this machine, or None if the sandbox is switched off.
    pub fn mechanism(self) -> Result<Option<Mechanism>> {
        if self == Confinement::Off {
            return Ok(None);
        }
        let folder = tempfile::tempdir()?;
        let policy = Policy::new(&dunce::canonicalize(folder.path())?)?;
        let mut causes = Vec::new();
        for &mechanism in Mechanism::OF_THIS_SYSTEM {
            match Sandbox::start(mechanism, &policy) {
                Ok(_) => return Ok(Some(mechanism)),
                Err(error) => causes.push(format!("{mechanism:?}: {error:#}")),
            }
        }
        let cause = if causes.is_empty() { "Lacuna has no sandbox for this system".into() } else { causes.join("; ") };
        bail!(Unavailable(cause))
    }
}

impl Mechanism {
    const OF_THIS_SYSTEM: &[Mechanism] = if cfg!(target_os = "linux") {
        &[Mechanism::Namespaces, Mechanism::Landlock]
    } else if cfg!(target_os = "macos") {
        &[Mechanism::Seatbelt]
    } else {
        &[]
    };

    /// Whether the sandbox has a loopback interface and a `/tmp` of its own. Without them, no network socket can be
    /// opened.
    pub fn has_private_loopback(self) -> bool {
        self == Mechanism::Namespaces
    }
}

impl Sandbox {
    pub fn start(mechanism: Mechanism, policy: &Policy) -> Result<Sandbox> {
        let mut command = match mechanism {
            Mechanism::Namespaces => Stage::Unshare.command(policy)?,
            Mechanism::Landlock => Stage::Landlock.command(policy)?,
            Mechanism::Seatbelt => seatbelt::wrap(&Stage::Serve.command(policy)?, policy),
        };
        if mechanism != Mechanism::Namespaces {
            policy.caches.iter().try_for_each(caches::mirror)?;
        }
        let output = tempfile::tempfile_in(policy.temporary_folder())?;
        command.current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(output.try_clone()?);
        // The sandbox gets its own process group, so that Ctrl-C in the terminal reaches only Lacuna, which then stops
        // the commands in order.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut supervisor = command.spawn().context("cannot start the sandbox's process")?;

        let stdout = supervisor.stdout.take().context("the sandbox has no output")?;
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || supervisor::messages(BufReader::new(stdout)).try_for_each(|reply| sender.send(reply)));
        let mut sandbox = Sandbox { requests: supervisor.stdin.take(), supervisor, replies, output };
        match sandbox.replies.recv() {
            Ok(Reply::Ready) => Ok(sandbox),
            _ => bail!("{}", sandbox.last_words()),
        }
    }

    /// Starts a command, and returns the file that receives its output. One command runs at a time.
    pub fn spawn(&mut self, invocation: Invocation) -> Result<File> {
        self.output.set_len(0)?;
        self.output.rewind()?;
        self.send(&Request::Run(invocation))?;
        Ok(self.output.try_clone()?)
    }

    /// Whether the command succeeded, or None if it has not ended within `patience`.
    pub fn wait(&mut self, patience: Duration) -> Result<Option<bool>> {
        match self.replies.recv_timeout(patience) {
            Ok(Reply::Exited { success }) => Ok(Some(success)),
            Ok(Reply::Ready) | Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => bail!("the sandbox has ended: {}", self.last_words()),
        }
    }

    /// Ends the running command and the processes that it started.
    pub fn kill(&mut self) -> Result<()> {
        self.send(&Request::Kill)?;
        self.replies.recv().map(drop).context("the sandbox has ended")
    }

    fn send(&mut self, request: &Request) -> Result<()> {
        let pipe = self.requests.as_mut().context("the sandbox is closed")?;
        supervisor::send(pipe, request).context("the sandbox has ended")
    }

    /// The last line that the supervisor printed, which says why it gave up.
    fn last_words(&mut self) -> String {
        let mut bytes = Vec::new();
        self.output.rewind().and_then(|()| self.output.read_to_end(&mut bytes)).ok();
        String::from_utf8_lossy(&bytes).lines().last().unwrap_or("it gave no reason").into()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.requests = None;
        self.supervisor.wait().ok();
    }
}

impl fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "generated tests and mutants cannot be confined here ({}). To run them with full access to your files and \
             network, pass --no-sandbox, or in an editor set `lacuna.sandbox` to false",
            self.0
        )
    }
}

impl std::error::Error for Unavailable {}

/// A command that starts the running program again. On Linux its path stays valid inside the sandbox, and after an
/// upgrade has replaced the file.
fn this_program() -> Result<Command> {
    let path = if cfg!(target_os = "linux") { Path::new("/proc/self/exe").into() } else { env::current_exe()? };
    Ok(Command::new(path))
}
