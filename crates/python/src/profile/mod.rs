//! Reads a project's Python version and dependencies from its build files.

pub mod libraries;

use std::path::{Path, PathBuf};

use lacuna_ir::SourceFile;
use lacuna_language::Layout;
use lacuna_language::profile::{Build, Dependency, Profiling};

use crate::project::Settings;

pub static PROFILING: Profiling =
    Profiling { language: "Python", libraries: libraries::LIBRARIES, build, test_root, is_unit_test: |_, _| true };

fn build(layout: &Layout, root: &Path) -> Build {
    let settings = Settings::read(layout, root);
    let standard = Dependency { name: "unittest".into(), version: None, declared_in: None };
    Build {
        tool: settings.tool,
        language_version: settings.python_version,
        dependencies: settings.dependencies.into_iter().chain([standard]).collect(),
        test_roots: settings.test_paths.into_iter().filter(|path| path != root).collect(),
        problems: settings.problems,
    }
}

/// The outermost `tests` folder above a test, or else the test's own folder.
fn test_root(module: &Path, test: &SourceFile) -> PathBuf {
    let folders = test.path.ancestors().skip(1).take_while(|folder| folder.starts_with(module));
    let named = folders.filter(|folder| folder.ends_with("tests") || folder.ends_with("test")).last();
    named.or(test.path.parent()).unwrap_or(module).into()
}
