//! The toolchains for Maven and Gradle, which Java and Kotlin share, and the helpers that both tools need.

mod gradle;
mod maven;
mod test_class;

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{SourceFile, TestId, TestResult};
use lacuna_language::Layout;
use lacuna_language::toolchain::{BuildSite, FileToMutate, Results, Toolchain, Tooling, argument, junit};
use regex::Regex;
use serde::de::DeserializeOwned;

use super::profile::libraries::PIT;

pub static TOOLING: Tooling = Tooling { top: maven::reactor::top, task_of, open };

const NO_COVERAGE: &str = "the build has neither JaCoCo nor Kover";

static MUTATION_THRESHOLD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"mutationThreshold(?:>|\.set\(|\s*=)\s*(\d+)").expect("a valid pattern"));

fn task_of(layout: &Layout, top: &Path, file: &SourceFile) -> Option<String> {
    if layout.manifests.contains_key(&top.join("pom.xml")) {
        serde_json::to_string(&maven::Task::of(layout, file)?).ok()
    } else {
        serde_json::to_string(&gradle::Task::of(layout, top, file)?).ok()
    }
}

/// Parses the task that [`task_of`] has serialised as JSON. `None` means the build's default test task.
fn task<T: DeserializeOwned>(site: &BuildSite) -> Option<T> {
    serde_json::from_str(site.task?).ok()
}

fn open(site: &BuildSite) -> Result<Box<dyn Toolchain>, String> {
    match site.modules[0].build_tool {
        Some("Maven") => Ok(Box::new(maven::Maven::new(site)?)),
        Some(_) => Ok(Box::new(gradle::Gradle::new(site)?)),
        None => Err("there is no pom.xml or build.gradle".into()),
    }
}

/// The project's wrapper, in the build's folder or above it, or else the installed tool.
fn program(site: &BuildSite, tool: &str, windows_extension: &str) -> String {
    let name = format!("{tool}w{}", if cfg!(windows) { windows_extension } else { "" });
    let is_in_workspace = |folder: &&Path| site.layout.roots.iter().any(|root| folder.starts_with(root));
    let mut wrappers = site.folder.ancestors().take_while(is_in_workspace).map(|folder| folder.join(&name));
    match wrappers.find(|path| (site.exists)(path) && !lacks_permission(path)).map(|path| argument(&path, site.folder))
    {
        Some(path) if path.contains('/') => path,
        Some(name) => format!("./{name}"),
        None => tool.into(),
    }
}

/// Whether a script cannot be started, as happens to one that was committed on Windows.
fn lacks_permission(script: &Path) -> bool {
    #[cfg(unix)]
    let is_executable =
        |file: std::fs::Metadata| std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    let is_executable = |_: std::fs::Metadata| true;
    script.metadata().is_ok_and(|file| !is_executable(file))
}

/// The texts of the build files that apply to the modules.
fn build_files<'s>(site: &BuildSite<'s>) -> Vec<(&'s Path, &'s str)> {
    // The build's own folder is added, because in a flat Maven layout the top pom is beside its modules and not above
    // them.
    let folders = site.modules.iter().map(|module| module.root.as_path()).chain([site.folder]);
    let above = folders.flat_map(|folder| lacuna_language::profile::manifests_above(site.layout, folder));
    above.unique_by(|(path, _)| *path).collect()
}

/// `Some` if the project uses PIT. The inner value is the kill rate that the project requires, if any.
fn pit(site: &BuildSite) -> Option<Option<u32>> {
    let stated = |(_, text): (&Path, &str)| MUTATION_THRESHOLD.captures(text)?[1].parse().ok();
    site.has(PIT.name).then(|| build_files(site).into_iter().find_map(stated).filter(|&percent| percent > 0))
}

/// PIT's patterns for all classes of some files.
fn pit_targets(files: &[FileToMutate]) -> String {
    let patterns = |file: &FileToMutate| {
        let package = file.package.filter(|name| !name.is_empty()).map(|name| format!("{name}.")).unwrap_or_default();
        file.types.iter().flat_map(|name| [format!("{package}{name}"), format!("{package}{name}$*")]).collect_vec()
    };
    files.iter().flat_map(patterns).join(",")
}

/// The binary name of a test's class, such as `a.Outer$Inner`. Only the outermost `depth` classes are named. `None` if
/// the test has no class of its own.
fn class(test: &TestId, depth: usize) -> Option<String> {
    let package = test.package.as_ref().filter(|name| !name.is_empty()).map(|name| format!("{name}."));
    (!test.classes.is_empty()).then(|| package.unwrap_or_default() + &test.classes.iter().take(depth).join("$"))
}

/// The test's method name, unless it has characters that a filter would interpret.
fn method(test: &TestId) -> Option<&str> {
    let is_plain = |name: &&str| name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | ' '));
    test.function.as_deref().filter(|name| is_plain(name) && !test.classes.iter().any(|class| class == name))
}

fn read_results(text: &str) -> Option<Results> {
    junit::read(text, |case| {
        // With display names, `classname` may hold a display name. The suite's name is then the class name.
        let suite = case.parent().and_then(|suite| suite.attribute("name"));
        let unit = case.attribute("classname").filter(|name| name.contains('.') && !name.contains(' ')).or(suite);
        (unit.unwrap_or_default().into(), case.attribute("name").unwrap_or_default().into())
    })
}

fn is_beside(result: &TestResult, test: &TestId) -> bool {
    class(test, 1).is_none_or(|class| result.unit.split('$').next() == Some(&class))
}

/// Whether a result belongs to a test. Maven reports the method's name with its parameters and row number. Gradle
/// reports a display name, and for a row of a parameterized test only that row's name, such as `[1] a`.
fn is_of(result: &TestResult, test: &TestId) -> bool {
    let names = |name: &str| {
        let rest = result.name.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(['(', '[', '{']));
        rest.is_some() || result.name.ends_with(&format!(" {name}")) && test.function.is_none()
    };
    let is_row = || {
        let frame = test.function.as_ref().map(|function| format!(".{function}("));
        result.name.starts_with('[') && frame.is_some_and(|frame| !result.is_red() || result.message.contains(&frame))
    };
    let is_nested = result.unit.contains('$');
    is_beside(result, test)
        && (!is_nested || class(test, usize::MAX).is_none_or(|class| class == result.unit))
        && (test.function.iter().chain(test.titles.last()).any(|name| names(name)) || is_row())
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use super::lacks_permission;

    #[test]
    fn a_wrapper_without_its_execute_bit_cannot_be_started() {
        let folder = tempfile::tempdir().unwrap();
        let wrapper = folder.path().join("mvnw");
        fs::write(&wrapper, "#!/bin/sh\n").unwrap();

        fs::set_permissions(&wrapper, Permissions::from_mode(0o644)).unwrap();
        assert!(lacks_permission(&wrapper));

        fs::set_permissions(&wrapper, Permissions::from_mode(0o755)).unwrap();
        assert!(!lacks_permission(&wrapper));
    }
}
