//! What a client may see and do. The policy is fixed when the server starts.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use lacuna_engine::workspace::{self, Cache};
use lacuna_run::sandbox::Confinement;

use crate::commands::project::{Links, Project, Reading, locate};
use crate::commands::targets::Selection;

pub struct Policy {
    /// The workspace's root, which is also the current folder.
    pub root: PathBuf,
    pub role: Role,
    pub may_write: bool,
    pub may_run: bool,
    pub confinement: Confinement,
}

/// What kind of agent the client is. Each role may do everything that the roles before it may.
#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
pub enum Role {
    /// Documents alone
    SpecWriter,
    /// Nothing that would reveal an implementation
    TestWriter,
    /// Every tool
    Developer,
}

impl Policy {
    pub fn instructions(&self) -> String {
        let task = match self.role {
            Role::SpecWriter => "You may read the documents, and no code.",
            Role::TestWriter => {
                "Write tests from `documents` and `outline`, and `check` each one. Implementations are hidden from you."
            }
            Role::Developer => "After you write or change a test, `check` its file.",
        };
        format!(
            "Lacuna tells what tests miss, and which tests check nothing. Paths start at {}. {task}",
            self.root.display()
        )
    }

    /// Fails unless the client has at least this role. `what` completes the sentence "the role may not …".
    pub fn require_role(&self, least: Role, what: &str) -> Result<()> {
        let (name, why) = match self.role {
            Role::SpecWriter => ("spec-writer", "it gets documents alone"),
            _ => ("test-writer", "that would reveal the implementation"),
        };
        ensure!(self.role >= least, "Refused: the role {name} may not {what}, as {why}.");
        Ok(())
    }

    pub fn require_writing(&self) -> Result<()> {
        ensure!(self.may_write, "Refused: this writes files, so the server must be started with --allow-write.");
        Ok(())
    }

    pub fn require_running(&self) -> Result<()> {
        ensure!(self.may_run, "Refused: this runs the project's code, so the server must be started with --allow-run.");
        Ok(())
    }

    /// Fails if a path leads outside the workspace. The error does not reveal whether anything exists there.
    fn confine(&self, given: &str) -> Result<()> {
        let outside = || format!("Refused: {given} is outside the workspace, or leads there by a link.");
        let path = self.root.join(given);
        ensure!(
            path.starts_with(&self.root) || dunce::canonicalize(&path).is_ok_and(|it| it.starts_with(&self.root)),
            outside()
        );
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(&path);
        let climbs = path.strip_prefix(existing)?.components().any(|part| part == Component::ParentDir);
        ensure!(!climbs && dunce::canonicalize(existing).is_ok_and(|real| real.starts_with(&self.root)), outside());
        Ok(())
    }

    /// Resolves paths within the workspace. An empty list means the whole workspace.
    pub fn locate(&self, given: &[String]) -> Result<Vec<PathBuf>> {
        let paths = given.iter().map(|it| self.confine(it).and_then(|()| locate(Path::new(it))));
        if given.is_empty() { Ok(vec![self.root.clone()]) } else { paths.collect() }
    }

    pub fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }

    /// The Markdown documents at or below a path. Links are left out, since a link could pass off any file as a
    /// document.
    pub fn documents(&self, path: &Path) -> impl Iterator<Item = PathBuf> {
        workspace::documents(&self.root).filter(move |document| document.starts_with(path) && !document.is_symlink())
    }

    pub fn require_document(&self, path: &Path) -> Result<()> {
        let is_one = self.documents(path).any(|document| document == path);
        ensure!(is_one, "Refused: {} is not one of the workspace's Markdown documents.", self.show(path));
        Ok(())
    }

    pub fn confine_targets(&self, targets: &[String]) -> Result<()> {
        for target in targets {
            self.confine(target)?;
            self.confine(target.rsplit_once("::").map_or(target, |(file, _)| file))?;
            // Looking up a symbol would reveal which private names exist.
            if !Path::new(target).exists() {
                self.require_role(Role::Developer, "name anything but an existing file or folder")?;
            }
        }
        Ok(())
    }

    pub fn select(&self, targets: &[String]) -> Result<Selection> {
        self.confine_targets(targets)?;
        Selection::load_with(&|paths| self.load(paths), targets)
    }

    pub fn load(&self, paths: &[PathBuf]) -> Result<Project> {
        paths.iter().try_for_each(|path| self.confine(&path.to_string_lossy()))?;
        // Through a link, production code could pass for a test or a document.
        let links = if self.role == Role::Developer { Links::Inside } else { Links::None };
        Reading::through(links, paths)?.analyse(Cache::open().as_ref())
    }
}
