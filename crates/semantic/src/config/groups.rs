//! Configured groups of tests that `lacuna affected` selects always, or whenever certain files change.

use std::path::{Path, PathBuf};

use super::Problem;
use super::format::WrittenGroup;
use super::patterns::Paths;

#[derive(Debug)]
pub struct Group {
    pub name: String,
    pub is_mandatory: bool,
    folder: PathBuf,
    tests: Paths,
    triggers: Paths,
}

impl Group {
    pub(super) fn new(name: &str, written: &WrittenGroup, folder: &Path, problems: &mut Vec<Problem>) -> Self {
        Group {
            name: name.into(),
            is_mandatory: written.mandatory,
            folder: folder.into(),
            tests: Paths::anywhere(folder, &written.tests, problems),
            triggers: Paths::anywhere(folder, &written.triggers, problems),
        }
    }

    pub fn has(&self, test_file: &Path) -> bool {
        self.is_among(&self.tests, test_file)
    }

    pub fn is_triggered_by(&self, changed: &Path) -> bool {
        self.is_among(&self.triggers, changed)
    }

    fn is_among(&self, paths: &Paths, file: &Path) -> bool {
        file.starts_with(&self.folder) && paths.holds(file) == Some(true)
    }
}
