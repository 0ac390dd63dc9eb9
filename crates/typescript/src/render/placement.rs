//! Which test file the tests of a module belong in.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{FuncId, Home, Modifiers, Named, Node, Parent, SourceFile, Sym, sym};
use lacuna_language::render::{MAX_SAMPLED_TESTS, check_writable, file_stem, folder_of, is_blank, nearest_tests};
use lacuna_language::writer::Files;
use lacuna_language::{ImportTarget, profile};
use regex::Regex;

use super::extension;
use super::runner::Runner;
use super::selection::Selection;

/// Folders whose files, or those of a subfolder, are all imported by a glob, as TypeORM, Knex and Sequelize do.
const LOADED_FOLDERS: [&str; 4] = ["migration", "migrations", "seeds", "seeders"];

static MOCKED_MODULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\b(?:vi|jest)\s*\.(?:mock|unstable_mockModule)\(\s*(?:import\()?['"]([^'"]+)"#)
        .expect("a valid pattern")
});

/// The test file for `source`. `needed` is what the new tests refer to, which the file must not have mocked.
pub fn test_file(files: &dyn Files, source: &SourceFile, needed: &[Named]) -> Result<PathBuf, String> {
    if let Some(function) = started_function(source) {
        return Err(format!("importing its file would run `{function}`"));
    }
    if let Some(specifier) = super::loading::unresolved_import(files, source) {
        return Err(format!("Jest cannot load `{specifier}`; add `moduleNameMapper` for `^src/` to its settings"));
    }
    let path = named_file(files, source, file_stem(&source.path), needed)?;
    let mut folders = path.ancestors().skip(1).take(2).filter_map(|folder| folder.file_name()?.to_str());
    let loaded = folders.find(|folder| LOADED_FOLDERS.contains(folder));
    if let Some(folder) = loaded.filter(|_| path.parent() == source.path.parent()) {
        return Err(format!("database tools load every file in `{folder}`, and would fail on a test there"));
    }
    Ok(path)
}

/// The asynchronous function that a script such as a seed starts as soon as it is loaded.
fn started_function(source: &SourceFile) -> Option<Sym> {
    let code = &source.facts.code;
    let is_async = |name: Sym| {
        let mut functions = code.function_ids().map(|id| &code[id]);
        functions.any(|it| it.name == name && it.parent == Parent::TOP_LEVEL && it.modifiers.contains(Modifiers::ASYNC))
    };
    code.statements(FuncId::TOP_LEVEL).iter().find_map(|&statement| {
        let call = if let Node::Await(call) = code[statement] { call } else { statement };
        let first_call = std::iter::successors(Some(call), |&call| code.receiver(call)).last()?;
        let Node::Name { name, .. } = code[code.callee(first_call)?] else { return None };
        is_async(name).then_some(name)
    })
}

/// The test file that a module named `stem` in the folder of `source` would have.
pub fn named_file(files: &dyn Files, source: &SourceFile, stem: &str, needed: &[Named]) -> Result<PathBuf, String> {
    let own = extension(&source.path);
    file_with_ending(files, source, stem, needed, [own, own.trim_end_matches('x')])
}

/// The file for tests that need Node.js and no JSX. A project may run its `.tsx` tests in a browser.
pub fn file_for_node(files: &dyn Files, source: &SourceFile, stem: &str) -> Result<PathBuf, String> {
    let own = extension(&source.path);
    file_with_ending(files, source, stem, &[], [own.trim_end_matches('x'), own])
}

fn file_with_ending(
    files: &dyn Files,
    source: &SourceFile,
    stem: &str,
    needed: &[Named],
    endings: [&str; 2],
) -> Result<PathBuf, String> {
    let tests = nearest_tests(files, source, &source.path);
    let runner = Runner::of(files, source, &tests)?;
    let selection = Selection::of(files, runner, &source.path);
    let is_needed =
        |path: &Path| needed.iter().any(|name| matches!(&name.home, Home::Workspace { file, .. } if file == path));
    let is_suitable = |test: &SourceFile| {
        let mut mocked = MOCKED_MODULE.captures_iter(&test.text).filter_map(|mock| module(files, test, &mock[1]));
        (runner.runs(test) || is_blank(test)) && !mocked.any(|path| is_needed(&path))
    };

    let is_own = |test: &&&SourceFile| {
        let name = split_mark(&test.path).0;
        (name == stem || stem == "index" && name == file_stem(folder_of(&source.path)))
            && (folder_of(&test.path) == folder_of(&source.path) && name == stem
                || loaded(files, test).contains(&source.path))
    };
    for test in tests.iter().filter(is_own).filter(|test| selection.takes(&test.path)) {
        check_writable(test)?;
        if is_suitable(test) {
            return Ok(test.path.clone());
        }
    }

    let root = files.project(source).module_root(&source.path);
    let neighbours = tests.iter().filter(|test| runner.runs(test)).take(MAX_SAMPLED_TESTS).collect_vec();
    let beside = folder_of(&source.path);
    let below_sources: PathBuf =
        beside.strip_prefix(&root).into_iter().flatten().skip_while(|name| *name == "src").collect();
    let folders = (neighbours.iter().filter_map(|test| folder_like(files, test, beside)))
        .chain([beside.to_owned(), beside.join("__tests__")])
        .chain(["test", "tests", "__tests__", "spec"].map(|top| root.join(top).join(&below_sources)))
        .chain(neighbours.iter().map(|test| folder_of(&test.path).to_owned()))
        .chain([root.join("test")]);
    let marks = neighbours.iter().map(|test| split_mark(&test.path).1).chain([".test", ".spec"]).unique().collect_vec();
    let takes_any_name = |folder: &Path| {
        folder.ends_with("__tests__") || !runner.is_like_jest() && folder.starts_with(root.join("test"))
    };
    for (folder, mark, ending) in itertools::iproduct!(folders, marks, endings) {
        for middle in ["", ".cases"] {
            let path = folder.join(format!("{stem}{middle}{mark}.{ending}"));
            match files.source(&path) {
                _ if !selection.takes(&path) || mark.is_empty() && !takes_any_name(&folder) => break,
                Some(test) if check_writable(test).map(|()| !is_suitable(test))? => {}
                _ => return Ok(path),
            }
        }
    }
    Err("the runner's configuration matches no usual place for a test file".into())
}

/// Splits a test file's name: `price.test.ts` becomes `price` and `.test`.
fn split_mark(test: &Path) -> (&str, &str) {
    let stem = file_stem(test);
    let mark = [".test", ".spec", ".tests", "_test", "-test", "-spec"].into_iter().find(|mark| stem.ends_with(mark));
    stem.split_at(stem.len() - mark.map_or(0, str::len))
}

fn module(files: &dyn Files, from: &SourceFile, specifier: &str) -> Option<PathBuf> {
    match files.project(from).resolve(&from.path, sym(specifier)) {
        ImportTarget::Module(path) => Some(path),
        _ => None,
    }
}

/// The modules of the workspace that a file imports or requires.
fn loaded(files: &dyn Files, file: &SourceFile) -> Vec<PathBuf> {
    profile::loaded(file).filter_map(|from| module(files, file, &from)).collect()
}

/// The folder for the tests of the modules in the folder `sources`. It is found by analogy with the existing `test`,
/// from where that file lies relative to the module that it tests.
fn folder_like(files: &dyn Files, test: &SourceFile, sources: &Path) -> Option<PathBuf> {
    let below_root = folder_of(&test.path).strip_prefix(files.project(test).module_root(&test.path)).ok()?;
    // A test among the sources is beside the module that it tests, whatever else it imports.
    if !below_root.iter().any(|name| ["test", "spec"].iter().any(|mark| name.to_string_lossy().contains(mark))) {
        return Some(sources.into());
    }
    let modules = loaded(files, test);
    let subject = modules.iter().find(|path| file_stem(path) == split_mark(&test.path).0).or(modules.first())?;
    let mut tests_top = folder_of(&test.path);
    let mut sources_top = folder_of(subject);
    if tests_top == sources_top {
        return Some(sources.into());
    }
    if tests_top.parent() == Some(sources_top) && !sources_top.ends_with("src")
        || tests_top == sources_top.join("__tests__")
    {
        return Some(sources.join(tests_top.file_name()?));
    }
    while tests_top.file_name().is_some() && tests_top.file_name() == sources_top.file_name() {
        (tests_top, sources_top) = (folder_of(tests_top), folder_of(sources_top));
    }
    Some(sources.strip_prefix(sources_top).map_or_else(|_| tests_top.into(), |below| tests_top.join(below)))
}
