//! The user's settings.
//!
//! `format` defines what a `lacuna.toml` may contain, and [`SettingsFile`] reads one. [`Configuration`] holds all such
//! files and the editor's settings, and merges them into the [`Settings`] for one source file.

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

/// The merged settings that apply to one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Whether the file gets no findings and no generated tests.
    pub is_excluded: bool,
    pub is_in_test_root: bool,
    pub thresholds: Thresholds,
    levels: Levels,
    assertions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholds {
    /// The smallest group of near-identical tests that `copy-paste` reports.
    pub copy_paste: usize,
    /// The smallest number of stubbed return values for which `over-mocked` reports a test.
    pub over_mocked: usize,
    /// The line coverage that `lacuna validate` requires, in percent.
    pub coverage: Option<u32>,
    /// The share of mutants that `lacuna validate` requires to be killed, in percent.
    pub kill_rate: Option<u32>,
}

impl Thresholds {
    const DEFAULT: Thresholds = Thresholds { copy_paste: 10, over_mocked: 3, coverage: None, kill_rate: None };
}

impl Settings {
    /// The severity of a rule, or `None` if the rule is turned off.
    pub fn severity(&self, code: &str, default: Severity) -> Option<Severity> {
        self.levels.get(code).map_or(Some(default), |level| level.severity())
    }

    pub fn names_assertions(&self) -> bool {
        !self.assertions.is_empty()
    }

    /// Whether the user has configured a call as an assertion. `callee` is the name with any known qualifier, as in
    /// `verify`, `checks.verify` or `example.com/checks.Verify`.
    pub fn is_assertion(&self, callee: &str) -> bool {
        self.assertions.iter().any(|pattern| patterns::names(pattern, callee))
    }
}

/// Every source of settings.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    /// The rule levels from the editor's settings. Any `lacuna.toml` overrides them.
    pub editor_levels: Levels,
    /// The workspace's `lacuna.toml` files, by path.
    pub files: BTreeMap<PathBuf, Arc<SettingsFile>>,
}

impl Configuration {
    /// Whether a test file belongs to a group that must always run.
    pub fn is_mandatory(&self, test_file: &Path) -> bool {
        self.files.values().flat_map(|file| &file.groups).any(|group| group.is_mandatory && group.has(test_file))
    }

    /// Merges the settings that apply to a path. A file in a nearer folder overrides those further out.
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

    /// The commands for the build in a folder. Unlike other settings they are not inherited, since a nested build may
    /// use another tool.
    pub fn commands(&self, folder: &Path) -> Commands {
        self.files.get(&folder.join(FILE_NAME)).map(|file| file.commands().clone()).unwrap_or_default()
    }

    /// The settings files that have problems. Files in excluded folders are skipped, since they may be test fixtures.
    pub fn faulty_files(&self) -> impl Iterator<Item = &SettingsFile> {
        let is_excluded = |file: &SettingsFile| {
            let outer = self.above(&file.path).filter(|outer| outer.path != file.path);
            outer.filter_map(|outer| outer.excludes(&file.path)).last() == Some(true)
        };
        self.files.values().map(|file| &**file).filter(move |file| !file.problems.is_empty() && !is_excluded(file))
    }

    /// The settings files in the folders above a path, outermost first.
    fn above(&self, path: &Path) -> impl Iterator<Item = &SettingsFile> {
        let folders = path.ancestors().skip(1).take_while(|_| !self.files.is_empty());
        let files: Vec<_> = folders.filter_map(|folder| self.files.get(&folder.join(FILE_NAME))).collect();
        files.into_iter().rev().map(|file| &**file)
    }
}
