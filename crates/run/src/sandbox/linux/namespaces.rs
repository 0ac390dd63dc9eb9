//! A sandbox with its own file system, network and process table.

use std::fs;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nix::libc;
use nix::net::if_::if_nametoindex;
use nix::sched::{CloneFlags, unshare};
use nix::sys::socket::{AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket};
use nix::sys::wait::wait;
use nix::unistd::{Pid, getegid, geteuid};

use super::{mounts, privileges};
use crate::sandbox::Policy;
use crate::sandbox::supervisor::Stage;

/// Creates the namespaces, runs [`init`] in a child process, and waits for it. A second process is needed because only
/// the children of this process enter the new PID namespace.
pub fn unshare_and_start_init(policy_file: &Path) -> Result<()> {
    let user = geteuid();
    let group = getegid();
    let namespaces = CloneFlags::CLONE_NEWUSER
        | CloneFlags::CLONE_NEWNS
        | CloneFlags::CLONE_NEWNET
        | CloneFlags::CLONE_NEWPID
        | CloneFlags::CLONE_NEWIPC;
    unshare(namespaces).context("cannot make a user namespace")?;
    for (file, text) in [
        ("setgroups", "deny".into()),
        ("uid_map", format!("{user} {user} 1")),
        ("gid_map", format!("{group} {group} 1")),
    ] {
        fs::write(Path::new("/proc/self").join(file), text).with_context(|| format!("cannot write {file}"))?;
    }
    privileges::pass_capabilities_on()?;
    if Stage::Init.command_for(policy_file)?.status()?.success() {
        return Ok(());
    }
    // The child has printed the cause, which should stay the last line.
    std::process::exit(1)
}

/// Finishes setting up the sandbox, starts `supervisor` and waits for it. This runs as process 1 of the PID namespace,
/// so when it ends, the kernel ends every process there, daemons included.
pub fn init(policy: &Policy, mut supervisor: Command) -> Result<()> {
    start_loopback().context("cannot start the loopback interface")?;
    mounts::enter_new_root(policy)?;
    // Only these socket families are allowed. The network namespace does not isolate all others, such as a virtual
    // machine's sockets to its host.
    privileges::drop_all(&[libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK])?;
    let supervisor = Pid::from_raw(supervisor.spawn()?.id().cast_signed());
    // Orphans become children of process 1, and would stay as zombies if nobody waited for them.
    while wait()?.pid() != Some(supervisor) {}
    Ok(())
}

/// Does what `ip link set lo up` does: see rtnetlink(7).
fn start_loopback() -> Result<()> {
    const HEADER_BYTES: usize = 16;
    const MESSAGE_BYTES: u32 = 32;
    let up = libc::IFF_UP.to_ne_bytes();
    let message = [
        // nlmsghdr: length, type, flags, and then a sequence number and a port, which may be zero.
        &MESSAGE_BYTES.to_ne_bytes()[..],
        &libc::RTM_NEWLINK.to_ne_bytes(),
        &((libc::NLM_F_REQUEST | libc::NLM_F_ACK) as u16).to_ne_bytes(),
        &[0; 8],
        // ifinfomsg: any family and device type, the interface, its new flags, and the flags to change.
        &[0; 4],
        &if_nametoindex("lo")?.to_ne_bytes(),
        &up,
        &up,
    ]
    .concat();
    let kernel = socket(AddressFamily::Netlink, SockType::Raw, SockFlag::SOCK_CLOEXEC, SockProtocol::NetlinkRoute)?;
    send(kernel.as_raw_fd(), &message, MsgFlags::empty())?;
    let mut answer = [0; 128];
    recv(kernel.as_raw_fd(), &mut answer, MsgFlags::empty())?;
    let error_code = &answer[HEADER_BYTES..HEADER_BYTES + 4];
    ensure!(error_code == [0; 4], "the kernel refused");
    Ok(())
}
