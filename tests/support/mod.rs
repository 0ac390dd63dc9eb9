//! A project in a temporary folder, and the real binary run in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct TempProject {
    folder: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl TempProject {
    /// Creates the project with a `.git` folder, so that no enclosing repository becomes its workspace.
    pub fn with_files<P: AsRef<Path>, T: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        let project = Self { folder: tempfile::Builder::new().prefix("lacuna-").tempdir().unwrap() };
        fs::create_dir(project.path(".git")).unwrap();
        files.into_iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn files(&self) -> BTreeMap<String, String> {
        let root = self.folder.path();
        let walk = ignore::WalkBuilder::new(root).standard_filters(false).build();
        texts(root, walk)
    }

    pub fn lacuna(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut lacuna_in(self.folder.path(), arguments))
    }
}

pub fn lacuna_in(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lacuna"));
    command.args(arguments).current_dir(folder).stdin(Stdio::null()).env_remove("CLICOLOR_FORCE");
    command.env("LACUNA_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command
}

/// The text of each file of a walk, by its path from `root`, with `/`.
pub fn texts(root: &Path, walk: ignore::Walk) -> BTreeMap<String, String> {
    let files = walk.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|path| (name(&path), String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned())).collect()
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }

    /// The path, line and code of each finding that `check --format json` printed, in its order.
    pub fn findings(&self) -> Vec<(String, u64, String)> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let place = |found: &Value| (text(&found["path"]), found["line"].as_u64().unwrap(), text(&found["code"]));
        self.json()["findings"].as_array().unwrap().iter().map(place).collect()
    }
}
