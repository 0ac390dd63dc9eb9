//! Which test class the tests of a class belong in.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{Modifiers, Parent, SourceFile, TypeDecl};
use lacuna_language::render::{check_writable, file_stem, is_blank};
use lacuna_language::writer::Files;

use super::style::{Runner, is_marked, unit_tests};
use super::test_class::rejects_unit_tests;
use crate::java::profile::libraries::{JUNIT_3, TESTNG};
use crate::java::profile::{is_unit_test, source_root};

/// The prefix and suffix around the class's name, for each test class pattern that Maven runs by default.
const NAMINGS: [(&str, &str); 4] = [("", "Test"), ("", "Tests"), ("Test", ""), ("", "TestCase")];

pub fn test_file(files: &dyn Files, source: &SourceFile, class: &str) -> Result<PathBuf, String> {
    file_for(files, source, class, |test| rejects_unit_tests(files, test))
}

/// The file for tests that need a container themselves.
pub fn server_test_file(files: &dyn Files, source: &SourceFile, class: &str) -> Result<PathBuf, String> {
    file_for(files, source, class, |_| false)
}

fn file_for(
    files: &dyn Files,
    source: &SourceFile,
    class: &str,
    rejects: impl Fn(&SourceFile) -> bool,
) -> Result<PathBuf, String> {
    let profile = files.profile(source);
    let tests = unit_tests(files, source, &source.path);
    Runner::of_module(&profile, &tests)?;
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
    // A class that cannot take unit tests gets a second one beside it.
    let mut middle = "";
    for test in own.chain(["Unit", "Cases"].map(|middle| name(namings[0], middle))).filter_map(|name| find(&name)) {
        check_writable(test)?;
        match takes_tests(test) {
            true if rejects(test) => middle = "Unit",
            true => return Ok(test.path.clone()),
            false => {}
        }
    }
    // A root such as `java11` is compiled by some builds only.
    let is_usual = |root: &&Path| file_stem(root).strip_prefix("java").is_none_or(str::is_empty);
    let declared = profile.test_roots.iter().filter(|root| is_unit_test(&profile.root, root)).map(PathBuf::as_path);
    // A file without a class may lack its package clause too.
    let root = tests
        .iter()
        .filter(|test| !test.facts.code.types.is_empty())
        .filter_map(|test| source_root(test))
        .chain(declared)
        .find(is_usual);
    let root = root.map_or_else(|| profile.root.join("src/test/java"), Path::to_owned);
    let folder: PathBuf =
        root.iter().chain(package.iter().flat_map(|name| name.split('.')).map(AsRef::as_ref)).collect();
    let paths = [middle, "Cases"].map(|middle| folder.join(name(namings[0], middle) + ".java"));
    let free = paths.into_iter().find(|path| files.source(path).is_none_or(|test| is_blank(test)));
    free.ok_or_else(|| format!("{} cannot take JUnit tests", name(namings[0], "")))
}

/// Whether a JUnit test that is added to the file's class will run.
fn takes_tests(test: &SourceFile) -> bool {
    let is_main = |ty: &&TypeDecl| ty.parent == Parent::TOP_LEVEL && ty.name == file_stem(&test.path);
    let Some(class) = test.facts.code.types.iter().find(is_main) else { return false };
    let is_off = ["Disabled", "Ignore"].iter().any(|name| is_marked(test, &class.annotations, name));
    let runs_others = ["(Enclosed.class)", "(Suite.class)"].iter().any(|runner| test.text.contains(runner));
    let is_foreign = Runner::of_file(test).is_none() && [TESTNG, JUNIT_3].iter().any(|it| it.is_imported_by(test));
    !is_off && !runs_others && !is_foreign && !class.modifiers.contains(Modifiers::ABSTRACT)
}
