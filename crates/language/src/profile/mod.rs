//! Works out a module's [`Profile`] from its build files and from what its files import.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{LanguageId, Library, Node, Profile, Purpose, Role, SourceFile, Sym};

use super::writer::Files;
use super::{Language, Layout};

/// A language's tables and functions for detecting profiles.
pub struct Profiling {
    pub language: &'static str,
    pub libraries: &'static [KnownLibrary],
    /// Reads the build files of the module in a folder.
    pub build: fn(&Layout, &Path) -> Build,
    /// Given a module's folder and one of its test files, returns the root of the test tree that contains the file.
    pub test_root: fn(&Path, &SourceFile) -> PathBuf,
    /// Given a module's folder and one of its test files, tells whether the file is a unit test. Other tests, such as
    /// those in Gradle's `src/integrationTest`, may be built with other libraries.
    pub is_unit_test: fn(&Path, &Path) -> bool,
}

/// A row of a language's table of libraries. The lists are separated by spaces.
pub struct KnownLibrary {
    pub name: &'static str,
    pub purposes: &'static [Purpose],
    /// The packages or plugins that provide the library. A `*` matches any text.
    pub packages: &'static str,
    /// The import paths of the library, each of which also covers the paths below it. A leading `!` excludes a path.
    pub imports: &'static str,
}

/// What a module's build files say.
#[derive(Default)]
pub struct Build {
    pub tool: Option<&'static str>,
    pub language_version: Option<String>,
    /// The plugins, and the dependencies that unit tests can use. Entries from nearer build files come first.
    pub dependencies: Vec<Dependency>,
    /// The folders where the module's tests belong, even if they hold no tests yet.
    pub test_roots: Vec<PathBuf>,
    pub problems: Vec<(PathBuf, String)>,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    pub name: String,
    pub version: Option<String>,
    /// The build file that declares the dependency, or `None` for a part of the language's own toolchain.
    pub declared_in: Option<PathBuf>,
}

impl Dependency {
    pub fn new(name: &str, version: Option<&str>, declared_in: &Path) -> Self {
        let version = version.filter(|version| version.starts_with(|first: char| first.is_ascii_digit()));
        Dependency { name: name.into(), version: version.map(String::from), declared_in: Some(declared_in.into()) }
    }
}

pub const fn known(
    name: &'static str,
    purposes: &'static [Purpose],
    packages: &'static str,
    imports: &'static str,
) -> KnownLibrary {
    KnownLibrary { name, purposes, packages, imports }
}

impl KnownLibrary {
    fn comes_with(&self, package: &str) -> bool {
        self.packages.split_whitespace().any(|pattern| match pattern.split_once('*') {
            Some((start, end)) => package.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => pattern == package,
        })
    }

    pub fn is_imported_by(&self, file: &SourceFile) -> bool {
        loaded(file).any(|import| self.provides(&import))
    }

    fn provides(&self, import: &str) -> bool {
        let is_below =
            |top: &str| import.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']));
        let patterns = || self.imports.split_whitespace();
        patterns().any(is_below) && !patterns().filter_map(|pattern| pattern.strip_prefix('!')).any(is_below)
    }
}

/// The specifiers that a file imports or requires, except in type-only imports.
pub fn loaded(file: &SourceFile) -> impl Iterator<Item = Sym> {
    let code = &file.facts.code;
    let required = code.nodes().iter().filter_map(|node| match node {
        Node::Load { specifier, .. } => Some(*specifier),
        _ => None,
    });
    code.imports.iter().filter(|import| !import.type_only).map(|import| import.from).chain(required)
}

/// Detects the profile of the module at `root`. `members` are the module's files, with their roles.
pub fn detect(files: &dyn Files, language: LanguageId, root: &Path, members: &[(&SourceFile, Role)]) -> Profile {
    let table = Language::get(language).profiling;
    let build = (table.build)(files.layout(), root);
    let with_role = |wanted: fn(Role) -> bool| members.iter().filter(move |it| wanted(it.1)).map(|it| it.0);
    let unit_tests = with_role(Role::is_test_code).filter(|file| (table.is_unit_test)(root, &file.path));
    let unit_tests = unit_tests.map(FileImports::of).collect_vec();
    let production = with_role(|role| role == Role::Production).map(FileImports::of).collect_vec();
    let found_roots = with_role(Role::is_test_code).map(|file| (table.test_root)(root, file));
    Profile {
        root: root.into(),
        language: table.language,
        build_tool: build.tool,
        libraries: table
            .libraries
            .iter()
            .filter_map(|known| detect_library(known, &build, &unit_tests, &production))
            .collect(),
        test_roots: found_roots.chain(build.test_roots).sorted().dedup().collect(),
        tests: with_role(|role| role == Role::Test).map(|file| file.path.clone()).collect(),
        language_version: build.language_version,
        problems: build.problems,
    }
}

/// A file's path, with the distinct specifiers that the file imports.
struct FileImports<'a> {
    path: &'a Path,
    specifiers: Vec<Sym>,
}

impl<'a> FileImports<'a> {
    fn of(file: &'a SourceFile) -> Self {
        FileImports { path: &file.path, specifiers: loaded(file).unique().collect() }
    }

    fn includes(&self, library: &KnownLibrary) -> bool {
        self.specifiers.iter().any(|specifier| library.provides(specifier))
    }
}

/// Returns a library if the build declares it or a unit test imports it. For a validation library, an import in
/// production code is enough.
fn detect_library(
    known: &KnownLibrary,
    build: &Build,
    unit_tests: &[FileImports],
    production: &[FileImports],
) -> Option<Library> {
    let declared = || build.dependencies.iter().filter(|dependency| known.comes_with(&dependency.name));
    let users = unit_tests.iter().filter(|file| file.includes(known)).collect_vec();
    let proof = match declared().next() {
        Some(dependency) => dependency.declared_in.clone(),
        None if users.is_empty() && known.purposes == [Purpose::Validation] => {
            Some(production.iter().find(|file| file.includes(known))?.path.to_owned())
        }
        None => Some(users.first()?.path.to_owned()),
    };
    // Only the first package has the library's version. A preset or a starter is versioned separately.
    let is_own = |dependency: &&Dependency| known.packages.split(' ').next() == Some(&dependency.name);
    let version = declared().filter(is_own).find_map(|dependency| dependency.version.clone());
    Some(Library { name: known.name, purposes: known.purposes, version, proof, uses: users.len() })
}

/// The manifests in a folder and in those above it, nearest first, each with its path and text.
pub fn manifests_above<'l>(layout: &'l Layout, path: &Path) -> Vec<(&'l Path, &'l str)> {
    let is_above = |manifest: &Path| manifest.parent().is_some_and(|folder| path.starts_with(folder));
    let above = layout.manifests.iter().filter(|(manifest, _)| is_above(manifest));
    let above = above.map(|(manifest, text)| (manifest.as_path(), &**text));
    above.sorted_by_key(|(manifest, _)| Reverse(manifest.iter().count())).collect()
}
