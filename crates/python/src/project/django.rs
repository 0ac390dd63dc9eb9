//! The modules that Django loads by convention before it runs a test.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::FileIr;
use lacuna_language::render::file_stem;

use super::Workspace;
use crate::{is_among, root_of};

/// The modules and packages that Django finds by their names in the project and in each application.
const CONVENTIONAL: &str = "settings urls apps models admin templatetags migrations tasks";

impl Workspace {
    /// Returns `None` unless a test file may run under Django.
    pub(super) fn django_files(&self, test: &Path, code: &FileIr) -> Option<Vec<PathBuf>> {
        let (root, settings) = self.project_of(test)?;
        let imports_django = code.imports.iter().any(|import| is_among("django rest_framework", root_of(&import.from)));
        if !imports_django && !settings.has("django") && !settings.has("pytest-django") {
            return None;
        }
        let is_conventional = |file: &&PathBuf| {
            let folder = file.parent().map_or("", file_stem);
            let stem = file_stem(file);
            is_among(CONVENTIONAL, stem) || is_among(CONVENTIONAL, folder) || stem.contains("settings")
        };
        Some(
            self.sources
                .iter()
                .filter(|file| file.starts_with(root))
                .filter(is_conventional)
                .sorted()
                .cloned()
                .collect(),
        )
    }

    /// The modules of the management commands with this name.
    pub(super) fn commands_named(&self, name: &str) -> Vec<PathBuf> {
        let end = Path::new("management/commands").join(name).with_added_extension("py");
        self.sources.iter().filter(|file| file.ends_with(&end)).sorted().cloned().collect()
    }
}
