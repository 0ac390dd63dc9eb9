//! Temporary projects that are real git repositories.

use std::process::Command;

use crate::support::{Outcome, TempProject};

pub fn git(project: &TempProject, arguments: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
    // When a git hook runs the tests, these variables point at the real repository.
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    let outcome = Outcome::of(git.args(arguments.split(' ')).current_dir(project.path("")));
    assert_eq!(outcome.status, Some(0), "{outcome:#?}");
}

pub fn commit(project: &TempProject) {
    git(project, "add --all");
    git(project, "commit --no-verify --message change");
}

/// A repository with the files committed on `main`, and a new branch checked out.
pub fn branched(files: &[(&str, &str)]) -> TempProject {
    let project = TempProject::with_files(files.iter().copied());
    git(&project, "init --initial-branch main");
    commit(&project);
    git(&project, "checkout -b work");
    project
}
