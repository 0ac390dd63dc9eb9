//! Picks the test file for a source file.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{ImportKind, SourceFile, sym};
use lacuna_language::ImportTarget;
use lacuna_language::render::{MAX_SAMPLED_TESTS, file_stem, folder_of, most_frequent, nearest_tests};
use lacuna_language::writer::Files;

pub fn test_file(files: &dyn Files, source: &SourceFile) -> PathBuf {
    let mut steps =
        source.path.with_extension("").iter().rev().map(|step| step.to_string_lossy().into_owned()).collect_vec();
    steps.retain(|step| step != "__init__");
    let names = |count: usize| steps.iter().take(count).rev().map(|step| step.trim_matches('_')).join("_");
    let tests = nearest_tests(files, source, &source.path);
    let named = |name: String| tests.iter().filter(move |test| subject_of(&test.path) == name);
    let beside = source.path.with_file_name("tests.py");
    if let Some(own) = named(names(1)).chain(named(names(2))).find(|test| imports(files, test, source)) {
        return own.path.clone();
    }
    if files.source(&beside).is_some() {
        return beside;
    }
    // Without packages, pytest cannot load two test files of one name, even from different folders.
    let namesakes = files.layout().sources_named(file_stem(&source.path)).iter();
    let is_shared = namesakes.filter(|other| other.extension() == source.path.extension()).count() > 1;
    let is_free = |name: &String| named(name.clone()).next().is_none();
    match named(names(1)).exactly_one() {
        Ok(only) if !is_shared => only.path.clone(),
        _ => {
            let first = if is_shared && file_stem(&source.path) != "__init__" { 2 } else { 1 };
            named_file(files, source, &(first..4).map(names).find(is_free).unwrap_or_else(|| names(4)))
        }
    }
}

/// The file for the tests of `topic`, named as the project's other tests are.
pub fn named_file(files: &dyn Files, source: &SourceFile, topic: &str) -> PathBuf {
    let profile = files.profile(source);
    let roots = profile.test_roots.iter().filter(|root| source.path.starts_with(folder_of(root)));
    let root = roots.rev().max_by_key(|root| folder_of(root).iter().count()).cloned();
    // A package may be built from a folder such as `src`, and be tested from the folder above.
    let has_sources = |tests: &PathBuf| files.layout().sources_below(tests).next().is_some();
    let above = profile.root.parent().filter(|_| profile.root.ends_with("src")).map(|top| top.join("tests"));
    let root = root.or(above.filter(has_sources)).unwrap_or_else(|| profile.root.join("tests"));
    let unit = root.join("unit");
    let folder = if files.layout().sources_below(&unit).next().is_some() { unit } else { root };
    let tests = nearest_tests(files, source, &folder.join(topic)).into_iter().take(MAX_SAMPLED_TESTS);
    let pattern = |test: &SourceFile| {
        let (stem, subject) = (file_stem(&test.path), subject_of(&test.path));
        (stem != subject)
            .then(|| stem.split_once(subject).map(|(before, after)| (before.to_owned(), after.to_owned())))?
    };
    let (before, after) = most_frequent(tests.filter_map(pattern)).unwrap_or(("test_".into(), String::new()));
    folder.join(format!("{before}{topic}{after}.py"))
}

/// `cart` for `test_cart.py` and `cart_test.py`.
fn subject_of(test: &Path) -> &str {
    let stem = file_stem(test);
    stem.strip_prefix("test_").or(stem.strip_prefix("tests_")).or(stem.strip_suffix("_test")).unwrap_or(stem)
}

fn imports(files: &dyn Files, test: &SourceFile, source: &SourceFile) -> bool {
    let is_source =
        |specifier| files.project(test).resolve(&test.path, specifier) == ImportTarget::Module(source.path.clone());
    test.facts.code.imports.iter().any(|import| match import.kind {
        ImportKind::Name { name, .. } => is_source(import.from) || is_source(sym(&format!("{}.{name}", import.from))),
        ImportKind::Effects => false,
        _ => is_source(import.from),
    })
}
