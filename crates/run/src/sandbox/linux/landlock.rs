//! A sandbox that needs no privilege: Landlock limits the files, and seccomp denies the network.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use landlock::{
    ABI, Access as _, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    Scope, path_beneath_rules,
};
use nix::libc;

use super::{DEVICES, privileges};
use crate::sandbox::Policy;
use crate::sandbox::policy::Access;

/// The newest Landlock version whose access rights are requested. An older kernel enforces the rights that it knows.
const VERSION: ABI = ABI::V9;

/// Restricts this process and all that it starts.
pub fn restrict(policy: &Policy) -> Result<()> {
    // `/proc` is safe to allow, since Landlock keeps a process from reading the memory and environment of processes
    // outside the sandbox.
    let mut readable = vec![PathBuf::from("/proc")];
    for path in policy.readable().filter(|path| !path.is_symlink()) {
        add_all_but_hidden(policy, path, &mut readable);
    }
    let writable = policy.rules.iter().filter(|(_, access)| **access == Access::Write).map(|(path, _)| path.as_path());

    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(VERSION))?
        .scope(Scope::from_all(VERSION))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(VERSION)))?
        .add_rules(path_beneath_rules(policy.readable(), AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(writable.chain(DEVICES.map(Path::new)), AccessFs::from_all(VERSION)))?
        .restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced, "the kernel does not have it switched on");
    privileges::drop_all(if can_limit_unix_sockets() { &[libc::AF_UNIX] } else { &[] })
}

/// Adds `path` to `allowed`, without the hidden paths below it. Landlock has no rule that denies, so a folder with
/// something hidden in it is allowed entry by entry.
fn add_all_but_hidden(policy: &Policy, path: &Path, allowed: &mut Vec<PathBuf>) {
    let mut rules_below = policy.rules.range(path.to_owned()..).take_while(|(inner, _)| inner.starts_with(path));
    if !rules_below.any(|(_, access)| *access == Access::Hidden) {
        return allowed.push(path.into());
    }
    for entry in fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()) {
        // A rule for a link would apply to its target, wherever that is.
        if !entry.is_symlink() && policy.access_to(&entry) != Access::Hidden {
            add_all_but_hidden(policy, &entry, allowed);
        }
    }
}

/// Whether the kernel can keep a run away from the user's Unix sockets, such as Docker's, while the run still uses
/// sockets of its own.
fn can_limit_unix_sockets() -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::ResolveUnix).is_ok()
}
