//! Tells tests from production code, by the rules with which pytest and Django collect them.

use std::path::Path;

use lacuna_ir::{FileIr, Role};
use lacuna_language::render::file_stem;
use lacuna_language::testing::Collected;

use super::{Settings, Workspace};
use crate::is_among;

const TEST_FOLDERS: &str = "tests test unit_tests integration_tests functional_tests testing e2e";
/// Folders and files that hold scripts, documentation or generated code.
const BACKGROUND_FOLDERS: &str = "migrations alembic _vendor vendor vendored docs doc";
const BACKGROUND_FILES: &str = "setup noxfile manage wsgi asgi versioneer _version";
/// Parts of the names of the plugins that run coroutines as tests.
const ASYNC_PLUGINS: [&str; 7] = ["asyncio", "anyio", "trio", "aiohttp", "twisted", "torna", "sanic"];

pub fn is_named_like_test(path: &Path) -> bool {
    let stem = file_stem(path);
    stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests" || stem.starts_with("tests_")
}

impl Workspace {
    pub(super) fn role_of(&self, path: &Path, code: &FileIr) -> Role {
        let stem = file_stem(path);
        let project = self.project_of(path);
        let file_name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let patterns = project.map_or(&[][..], |(_, settings)| settings.pytest_option("python_files"));
        let is_collected = is_named_like_test(path) || patterns.iter().any(|pattern| fits(pattern, file_name));
        let has_test_class = code.types.iter().flat_map(|ty| &ty.supertypes).filter_map(|base| base.last_name());
        let has_test_class = has_test_class.into_iter().any(|name| name.ends_with("TestCase"));
        let has_test = code.functions.iter().any(|function| self.collects_function(path, &function.name));
        let uses_runner = code.imports.iter().any(|import| is_among("pytest unittest django.test", &import.from));
        let is_in_tests = self.is_in_test_folder(path);
        let is_at_top = project.is_some_and(|(root, _)| path.parent() == Some(root));
        match () {
            () if code.generated || stem.ends_with("_pb2") || stem.ends_with("_pb2_grpc") => Role::Background,
            () if is_collected && has_test && (is_in_tests || uses_runner || stem != "test_utils") => Role::Test,
            // unittest and Django take any `test*.py`.
            () if stem.starts_with("test") && has_test_class && (has_test || is_collected) => Role::Test,
            () if is_named_like_test(path) && is_in_tests && !code.types.is_empty() => Role::Test,
            () if is_in_tests || stem == "conftest" || stem == "tests" => Role::TestSupport,
            () if self.folders_within_project(path).any(|(_, name)| is_among(BACKGROUND_FOLDERS, name)) => {
                Role::Background
            }
            () if is_among(BACKGROUND_FILES, stem) && (is_at_top || stem != "setup") => Role::Background,
            () => Role::Production,
        }
    }

    fn collects_function(&self, path: &Path, name: &str) -> bool {
        name.starts_with("test") || self.project_of(path).is_some_and(|it| collects(it.1, Collected::Function(name)))
    }

    /// Whether a file may be test code, going by its path alone.
    pub(super) fn may_be_test_code(&self, path: &Path) -> bool {
        let patterns = self.project_of(path).map_or(&[][..], |(_, settings)| settings.pytest_option("python_files"));
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        name.contains("test") || self.is_in_test_folder(path) || patterns.iter().any(|pattern| fits(pattern, name))
    }

    /// A folder such as `test` may be a package that helps users with their own tests, and then holds none itself.
    fn is_in_test_folder(&self, path: &Path) -> bool {
        self.folders_within_project(path)
            .any(|(folder, name)| name == "tests" || is_among(TEST_FOLDERS, name) && self.test_folders.contains(folder))
    }

    /// The folders between a file and the root of its outermost project, with their names.
    fn folders_within_project<'p>(&self, path: &'p Path) -> impl Iterator<Item = (&'p Path, &'p str)> {
        let top = path.ancestors().filter(|folder| self.projects.contains_key(*folder)).last();
        let folders = path.ancestors().skip(1).take_while(move |&folder| top.is_some_and(|top| folder != top));
        folders.filter_map(|folder| Some((folder, folder.file_name()?.to_str()?)))
    }
}

pub fn collects(settings: &Settings, what: Collected) -> bool {
    let is_named_so = |option: &str, usual: &str, name: &str| match settings.pytest_option(option) {
        [] => name.starts_with(usual),
        patterns => patterns.iter().any(|pattern| name.starts_with(pattern) || fits(pattern, name)),
    };
    match what {
        Collected::Function(name) => is_named_so("python_functions", "test", name),
        Collected::Class(name) => is_named_so("python_classes", "Test", name),
        // Where the dependencies are not listed, a plugin may be among them.
        Collected::Coroutine => {
            let is_plugin = |name: &str| ASYNC_PLUGINS.iter().any(|plugin| name.contains(plugin));
            !settings.dependencies.iter().any(|it| it.name == "pytest" && it.version.is_some())
                || settings.dependencies.iter().any(|dependency| is_plugin(&dependency.name))
                || !settings.pytest_option("asyncio_mode").is_empty()
        }
    }
}

/// Whether a name fits a pattern with wildcards.
fn fits(pattern: &str, name: &str) -> bool {
    name == pattern || pattern.contains(['*', '?', '[']) && glob::Pattern::new(pattern).is_ok_and(|it| it.matches(name))
}
