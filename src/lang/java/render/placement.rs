//! Which test class the tests of a class belong in.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::libraries::uses_other_library;
use crate::lang::render::{check_writable, file_stem, folder_of};
use crate::lang::writer::Files;
use crate::model::{Modifiers, Parent, SourceFile, TypeDecl};

/// What stands before and after the class's name, in the patterns that Maven runs by default.
const NAMINGS: [(&str, &str); 4] = [("", "Test"), ("", "Tests"), ("Test", ""), ("", "TestCase")];

pub fn test_file(
    files: &dyn Files,
    source: &SourceFile,
    tests: &[&SourceFile],
    class: &str,
) -> Result<PathBuf, String> {
    let module = files.project(source).module_root(&source.path);
    // Other source sets need other commands to run, and have other libraries.
    let is_unit_test = |test: &&SourceFile| source_set(&module, &test.path).is_none_or(|set| set == "test");
    let tests: Vec<&SourceFile> = tests.iter().copied().filter(is_unit_test).collect();
    let package = source.facts.code.package;

    let follows = |test: &SourceFile, (before, after): (&str, &str)| {
        file_stem(&test.path).starts_with(before) && file_stem(&test.path).ends_with(after)
    };
    let uses = |&naming: &(&str, &str)| Reverse(tests.iter().filter(|test| follows(test, naming)).count());
    let namings = NAMINGS.into_iter().sorted_by_key(uses).collect_vec();
    let name = |(before, after): (&str, &str), middle| format!("{before}{class}{middle}{after}");
    let find =
        |name: &str| tests.iter().find(|test| file_stem(&test.path) == name && test.facts.code.package == package);

    let own = namings.iter().map(|&naming| name(naming, ""));
    for test in own.chain([name(namings[0], "Cases")]).filter_map(|name| find(&name)) {
        check_writable(test)?;
        if takes_tests(test) {
            return Ok(test.path.clone());
        }
    }
    let root = match tests.iter().find_map(|test| source_root(test)) {
        Some(root) => root.to_owned(),
        None => module.join("src/test/java"),
    };
    let folder: PathBuf =
        root.iter().chain(package.iter().flat_map(|name| name.split('.')).map(AsRef::as_ref)).collect();
    let paths = ["", "Cases"].map(|middle| folder.join(name(namings[0], middle) + ".java"));
    let free = paths.into_iter().find(|path| files.source(path).is_none());
    free.ok_or_else(|| format!("{} cannot take JUnit 5 tests", name(namings[0], "")))
}

/// Whether a JUnit 5 test that is added to the file's class will run.
fn takes_tests(test: &SourceFile) -> bool {
    let (code, spans) = (&test.facts.code, &test.facts.spans);
    let is_main = |ty: &&TypeDecl| ty.parent == Parent::TOP_LEVEL && ty.name == file_stem(&test.path);
    let Some(class) = code.types.iter().find(is_main) else { return false };
    let is_disabled =
        class.annotations.iter().any(|&annotation| test.slice(spans[annotation]).starts_with("@Disabled"));
    !is_disabled && !class.modifiers.contains(Modifiers::ABSTRACT) && !uses_other_library(test)
}

fn source_set<'p>(module: &Path, path: &'p Path) -> Option<&'p str> {
    let (src, set, language) = path.strip_prefix(module).ok()?.iter().next_tuple()?;
    set.to_str().filter(|_| src == "src" && language.to_string_lossy().starts_with("java"))
}

/// The folder in which a file's package starts. None also for a root such as `java11`, which only some builds compile.
fn source_root(file: &SourceFile) -> Option<&Path> {
    let mut parts = file.facts.code.package.iter().flat_map(|package| package.rsplit('.'));
    let root =
        parts.try_fold(folder_of(&file.path), |folder, part| folder.parent().filter(|_| folder.ends_with(part)))?;
    let version = file_stem(root).strip_prefix("java").unwrap_or_default();
    version.is_empty().then_some(root)
}
