//! Reads a module's Java version, dependencies and test folders from its Maven or Gradle build files.

mod catalog;
pub(super) mod gradle;
pub mod libraries;
pub(super) mod maven;
pub(super) mod script;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::SourceFile;
use lacuna_language::Layout;
use lacuna_language::profile::{Build, Dependency, Profiling};

pub static PROFILING: Profiling = Profiling {
    language: "Java",
    libraries: libraries::LIBRARIES,
    build: |layout, root| build(layout, root, "src/test/java"),
    test_root,
    is_unit_test,
};

/// Reads a module's build. `usual_tests` is the folder for tests if the build does not name one.
pub fn build(layout: &Layout, root: &Path, usual_tests: &str) -> Build {
    let mut build = maven::read(layout, root).or_else(|| gradle::read(layout, root)).unwrap_or_default();
    if build.tool.is_some() && build.test_roots.is_empty() {
        build.test_roots.push(root.join(usual_tests));
    }
    build
}

/// Adds the artifacts that starters such as `spring-boot-starter-test` bring with them. `is_excluded` gets a starter
/// and one of those artifacts, and tells whether the build excludes the artifact.
fn unpack_starters(dependencies: &mut Vec<Dependency>, is_excluded: impl Fn(&str, &str) -> bool) {
    let is_boot = |it: &&Dependency| it.name.starts_with("spring-boot") || it.name == "org.springframework.boot";
    let boot_version = dependencies.iter().filter(is_boot).find_map(|it| it.version.clone());
    let boot = dependencies.iter().find(is_boot).cloned();
    let boot = boot.map(|boot| Dependency { name: "spring-boot".into(), version: boot_version.clone(), ..boot });
    dependencies.extend(boot);
    for starter in dependencies.clone() {
        let parts = libraries::starter_dependencies(&starter.name, boot_version.as_deref()).iter();
        // An exclusion of Mockito also takes it from its JUnit extension, which cannot work without it.
        let lacks_mockito = |part: &str| part.starts_with("mockito-") && is_excluded(&starter.name, "mockito-core");
        let parts = parts.filter(|part| !is_excluded(&starter.name, part) && !lacks_mockito(part));
        // Before Spring Boot 3, the validator implements the API in `javax`.
        let is_old = boot_version.as_deref().and_then(|it| lacuna_ir::is_at_least(it, &[3])) == Some(false);
        let version = |part: &str| (is_old && part == "hibernate-validator").then(|| "6".into());
        dependencies.extend(parts.map(|&part| Dependency {
            name: part.into(),
            version: version(part),
            ..starter.clone()
        }));
    }
}

/// The oldest of some Java releases, with `1.8` normalised to `8`.
fn oldest_release<S: AsRef<str>>(releases: impl Iterator<Item = S>) -> Option<String> {
    let number = |release: S| release.as_ref().replace('_', ".").trim().trim_start_matches("1.").parse::<u32>().ok();
    releases.filter_map(number).min().map(|release| release.to_string())
}

/// The folder in which a file's package starts: `src/main/java` for `src/main/java/a/b/C.java` in the package `a.b`.
/// `None` if the folders do not match the package.
pub fn source_root(file: &SourceFile) -> Option<&Path> {
    let mut parts = file.facts.code.package.iter().flat_map(|package| package.rsplit('.'));
    parts.try_fold(file.path.parent()?, |folder, part| folder.parent().filter(|_| folder.ends_with(part)))
}

fn test_root(module: &Path, file: &SourceFile) -> PathBuf {
    source_root(file).or(file.path.parent()).unwrap_or(module).into()
}

/// Whether a file is in the unit tests' source set. Other source sets, such as `integrationTest` and `testFixtures`,
/// have their own libraries and commands.
pub fn is_unit_test(module: &Path, path: &Path) -> bool {
    let folders = path.strip_prefix(module).ok().and_then(|below| below.iter().next_tuple());
    folders.is_none_or(|(src, set, language)| {
        src != "src"
            || ["test", "commonTest", "jvmTest"].iter().any(|unit| set == *unit)
            || !(language.to_string_lossy().starts_with("java") || language == "kotlin")
    })
}
