//! What happens on a system that offers no way to confine a run.
#![cfg(target_os = "linux")]

pub mod support;

use std::thread;

use nix::libc;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use support::{Outcome, TempProject};

/// Runs Lacuna from a thread in which the kernel seems to have neither namespaces nor Landlock.
fn without_confinement(arguments: &'static [&'static str]) -> Outcome {
    let run = move || {
        let calls = [libc::SYS_unshare, libc::SYS_landlock_create_ruleset].map(|call| (call, Vec::new()));
        let missing = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
        let architecture = std::env::consts::ARCH.try_into().unwrap();
        let filter = SeccompFilter::new(calls.into(), SeccompAction::Allow, missing, architecture).unwrap();
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();

        let source = "package till\n\nfunc Double(n int) int {\n\treturn n * 2\n}\n";
        let settings = "[commands]\ntest = [\"no-such-runner\"]\n";
        TempProject::with_files([("go.mod", "module till\n"), ("till.go", source), ("lacuna.toml", settings)])
            .lacuna(arguments)
    };
    thread::spawn(run).join().unwrap()
}

#[test]
fn a_command_that_runs_made_up_code_refuses_and_names_the_flag() {
    let commands: [&[&str]; 4] =
        [&["validate"], &["improve", "."], &["generate", ".", "--record"], &["generate", ".", "--verify"]];
    for arguments in commands {
        let outcome = without_confinement(arguments);
        assert_eq!(outcome.status, Some(2), "{outcome:?}");
        assert!(
            outcome.stderr.contains("cannot be confined") && outcome.stderr.contains("--no-sandbox"),
            "{outcome:?}"
        );
        assert!(!outcome.stderr.contains("Copying"), "it should refuse before any work: {outcome:?}");
    }
}

#[test]
fn the_flag_and_the_unchanged_suite_need_no_sandbox() {
    let commands: [&[&str]; 2] = [&["validate", "--no-sandbox"], &["validate", "--tier", "light"]];
    for arguments in commands {
        let outcome = without_confinement(arguments);
        assert!(outcome.stdout.contains("`no-such-runner` is not installed"), "{outcome:?}");
    }
}
