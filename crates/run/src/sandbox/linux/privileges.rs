//! Capabilities, and the system calls that would lead around the rules for files and the network.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use anyhow::{Context, Result};
use nix::libc;
use rustix::thread::{
    CapabilitySet, CapabilitySets, capabilities, configure_capability_in_ambient_set, set_capabilities,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// The system calls that a confined run may not make. io_uring can open sockets unseen by seccomp, and the kernel's
/// keyrings hold credentials. Before Linux 6.2, Landlock lets `truncate` empty any file by its path. Runtimes do not
/// need it, as they use `ftruncate` or open the file first.
const DENIED_CALLS: [i64; 5] =
    [libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_truncate];

/// Lets the next program that is started mount file systems and set up the network. Unless the user is root, `exec`
/// would otherwise drop those capabilities.
pub fn pass_capabilities_on() -> Result<()> {
    let own = capabilities(None)?;
    set_capabilities(None, CapabilitySets { inheritable: own.permitted, ..own })?;
    // The overlay file system works with the rights of whoever mounted it.
    let needed =
        CapabilitySet::SYS_ADMIN | CapabilitySet::NET_ADMIN | CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER;
    for capability in needed {
        configure_capability_in_ambient_set(capability, true)?;
    }
    Ok(())
}

/// Gives up every capability for good, and allows new sockets only of these address families.
pub fn drop_all(socket_families: &[libc::c_int]) -> Result<()> {
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;

    let is_not = |&family: &libc::c_int| {
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, family.cast_unsigned().into())
    };
    let is_other_family: Vec<_> = socket_families.iter().map(is_not).collect::<Result<_, _>>()?;
    // To seccompiler, an empty list of rules means that the system call is denied whatever its arguments are.
    let socket_rules = if is_other_family.is_empty() { Vec::new() } else { vec![SeccompRule::new(is_other_family)?] };
    let mut denied = BTreeMap::from(DENIED_CALLS.map(|call| (call, Vec::new())));
    denied.insert(libc::SYS_socket, socket_rules);

    let refusal = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    let filter = SeccompFilter::new(denied, SeccompAction::Allow, refusal, ARCH.try_into()?)?;
    // This also sets `no_new_privs`, which keeps `exec` from giving root its capabilities back.
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?).context("cannot filter system calls")
}
