//! The settings: what a `lacuna.toml` may say, and what is in force for each file.

mod file;
mod format;
mod groups;
mod patterns;
mod spelling;
mod validation;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use file::{Problem, SettingsFile};
pub use format::{Commands, Level, Levels, RuleInfo, schema};
pub use groups::Group;
use lacuna_ir::Severity;
pub use spelling::unknown;

pub const FILE_NAME: &str = "lacuna.toml";

pub fn is_settings_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == FILE_NAME)
}

/// What is in force for one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Nothing is reported in it, and no test is written for it.
    pub is_excluded: bool,
    pub is_in_test_root: bool,
    pub thresholds: Thresholds,
    levels: Levels,
    assertions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholds {
    /// So many tests that differ only in their literals are reported.
    pub copy_paste: usize,
    /// A test with fewer stub answers is never reported.
    pub over_mocked: usize,
    /// In per cent.
    pub coverage: Option<u32>,
    pub kill_rate: Option<u32>,
}

impl Thresholds {
    const DEFAULT: Thresholds = Thresholds { copy_paste: 10, over_mocked: 3, coverage: None, kill_rate: None };
}

impl Settings {
    /// None if the rule is off.
    pub fn severity(&self, code: &str, default: Severity) -> Option<Severity> {
        self.levels.get(code).map_or(Some(default), |level| level.severity())
    }

    /// Whether the user says that a call asserts. `callee` is its name with whatever is known to stand before it, as
    /// in `verify`, `checks.verify` or `example.com/checks.Verify`.
    pub fn is_assertion(&self, callee: &str) -> bool {
        self.assertions.iter().any(|pattern| patterns::names(pattern, callee))
    }
}

/// Every source of settings.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    /// What the editor asks for. Any file wins over it.
    pub editor_levels: Levels,
    /// By their paths.
    pub files: BTreeMap<PathBuf, Arc<SettingsFile>>,
}

impl Configuration {
    pub fn of(&self, path: &Path) -> Settings {
        let mut settings = Settings {
            is_excluded: false,
            is_in_test_root: false,
            thresholds: Thresholds::DEFAULT,
            levels: self.editor_levels.clone(),
            assertions: Vec::new(),
        };
        self.above(path).for_each(|file| file.apply(path, &mut settings));
        settings
    }

    /// Unlike other settings they hold for one folder alone, as a build below it may be of another kind.
    pub fn commands(&self, folder: &Path) -> Commands {
        self.files.get(&folder.join(FILE_NAME)).map(|file| file.commands().clone()).unwrap_or_default()
    }

    /// The files with something wrong in them. One in an excluded folder may be anything, such as a test's fixture.
    pub fn faulty_files(&self) -> impl Iterator<Item = &SettingsFile> {
        let is_excluded = |file: &SettingsFile| {
            let outer = self.above(&file.path).filter(|outer| outer.path != file.path);
            outer.filter_map(|outer| outer.excludes(&file.path)).last() == Some(true)
        };
        self.files.values().map(|file| &**file).filter(move |file| !file.problems.is_empty() && !is_excluded(file))
    }

    /// The outermost first.
    fn above(&self, path: &Path) -> impl Iterator<Item = &SettingsFile> {
        let folders = path.ancestors().skip(1).take_while(|_| !self.files.is_empty());
        let files: Vec<_> = folders.filter_map(|folder| self.files.get(&folder.join(FILE_NAME))).collect();
        files.into_iter().rev().map(|file| &**file)
    }
}
