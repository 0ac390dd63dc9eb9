//! Sandboxes that are real git repositories.

use std::process::Command;

use crate::support::{Outcome, Sandbox};

pub fn git(sandbox: &Sandbox, arguments: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
    // A hook that runs the tests has these set to the real repository.
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    let outcome = Outcome::of(git.args(arguments.split(' ')).current_dir(sandbox.path("")));
    assert_eq!(outcome.status, Some(0), "{outcome:#?}");
}

pub fn commit(sandbox: &Sandbox) {
    git(sandbox, "add --all");
    git(sandbox, "commit --no-verify --message change");
}

/// On a branch from `main`, which has the files.
pub fn branched(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with_files(files.iter().copied());
    git(&sandbox, "init --initial-branch main");
    commit(&sandbox);
    git(&sandbox, "checkout -b work");
    sandbox
}
