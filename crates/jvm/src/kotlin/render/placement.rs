//! Which file the tests of a class, or of a file's top-level functions, belong in.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::{FunctionKind, Modifiers, Node, Parent, SourceFile};
use lacuna_language::render::{check_writable, file_stem, nearest_tests};
use lacuna_language::writer::Files;

use super::style::Runner;
use crate::java::profile::is_unit_test;

const ENDINGS: [&str; 3] = ["Test", "Tests", "Spec"];

/// The test file for a class. Without a class, the test file is named after the source file.
pub fn test_file(files: &dyn Files, source: &SourceFile, class: Option<&str>) -> Result<PathBuf, String> {
    let of_file = file_stem(&source.path).split('.').next().unwrap_or_default().to_upper_camel_case();
    named_file(files, source, class.unwrap_or(&of_file), &of_file)
}

/// The existing test file that is named after `own` or else after `other`, such as `PriceTest.kt` for `Price`. If none
/// of them can take more tests, returns a new file that is named after `own`.
pub fn named_file(files: &dyn Files, source: &SourceFile, own: &str, other: &str) -> Result<PathBuf, String> {
    let (root, folder) = test_folder(files, source)?;
    let tests = unit_tests(files, source, &folder.join("_"));
    Runner::of_module(&files.profile(source), &tests, &root)?;
    let uses = |ending: &&str| Reverse(tests.iter().filter(|test| file_stem(&test.path).ends_with(ending)).count());
    let endings = ENDINGS.into_iter().sorted_by_key(uses).collect_vec();

    let package = source.facts.code.package;
    let spare = format!("{own}Cases{}", endings[0]);
    let names = [own, other].into_iter().cartesian_product(&endings).map(|(name, end)| format!("{name}{end}"));
    for name in names.chain([spare.clone()]) {
        let is_it = |test: &&&SourceFile| file_stem(&test.path) == name && test.facts.code.package == package;
        let Some(test) = tests.iter().filter(|test| test.path.starts_with(&root)).find(is_it) else { continue };
        check_writable(test)?;
        if end_of_tests(test).is_some() {
            return Ok(test.path.clone());
        }
    }
    // A class with the same name may be in any file of the module, including a Java file.
    let module = files.project(source).module_root(&source.path);
    let others = files.layout().sources_below(&module).filter_map(|it| files.source(it));
    let related = others.filter(|other| other.facts.code.package == package).collect_vec();
    let is_free = |name: &String| {
        files.source(&folder.join(format!("{name}.kt"))).is_none()
            && !related.iter().flat_map(|other| &other.facts.code.globals).any(|global| global.0 == **name)
    };
    let free = [format!("{own}{}", endings[0]), spare].into_iter().find(is_free);
    free.map(|name| folder.join(name + ".kt")).ok_or_else(|| format!("{own}{} cannot take more tests", endings[0]))
}

/// The module's unit tests, nearest to a place first.
pub fn unit_tests<'f>(files: &'f dyn Files, source: &SourceFile, place: &Path) -> Vec<&'f SourceFile> {
    let module = files.project(source).module_root(&source.path);
    let set = source_set(&module, place).map(|found| found.0);
    let mut tests = nearest_tests(files, source, place);
    tests.retain(|test| is_unit_test(&module, &test.path) || source_set(&module, &test.path).map(|it| it.0) == set);
    tests
}

/// Splits a path `src/<set>/<language>/…` in a module into the names of its source set and its language folder, such as
/// `main` and `kotlin`. `None` for a path of any other form.
fn source_set<'p>(module: &Path, path: &'p Path) -> Option<(&'p str, &'p str)> {
    let (src, set, language) = path.parent()?.strip_prefix(module).ok()?.iter().next_tuple()?;
    (src == "src").then_some((set.to_str()?, language.to_str()?))
}

/// Returns the folder of the source set that holds the tests of `source`, and the folder below it that mirrors the
/// folder of `source`.
fn test_folder(files: &dyn Files, source: &SourceFile) -> Result<(PathBuf, PathBuf), String> {
    let profile = files.profile(source);
    let package = source.facts.code.package.unwrap_or_default();
    let module = &profile.root;
    let declared = || profile.test_roots.iter().find(|root| is_unit_test(module, &root.join("_"))).cloned();
    let Some((set, language)) = source_set(module, &source.path) else {
        let root = declared().unwrap_or_else(|| module.join("src/test/kotlin"));
        return Ok((root.clone(), package.split('.').fold(root, |folder, part| folder.join(part))));
    };
    let used = |wanted: &str| {
        let languages = profile.tests.iter().filter_map(|test| source_set(module, test)).filter(|it| it.0 == wanted);
        languages.map(|found| module.join("src").join(wanted).join(found.1)).max()
    };
    let root = match set.strip_suffix("Main") {
        None if set == "main" => used("test").or_else(declared).or(Some(module.join("src/test/kotlin"))),
        Some("common" | "jvm") => Some(module.join("src").join(set.replace("Main", "Test")).join("kotlin")),
        _ => used(&set.replace("Main", "Test"))
            .or_else(|| used("jvmTest").filter(|_| set.to_lowercase().contains("jvm"))),
    };
    let root = root.ok_or_else(|| format!("the source set `{set}` has no tests to show where they go"))?;
    let below = source.path.parent().and_then(|it| it.strip_prefix(module.join("src").join(set).join(language)).ok());
    let set_folder = if source_set(module, &root.join("_")).is_some() { root.parent() } else { None };
    Ok((set_folder.unwrap_or(&root).into(), root.join(below.unwrap_or(Path::new("")))))
}

/// The offset of the closing brace before which a new test is sure to run: that of the class, or of a Kotest spec's
/// block. `None` if a test that is added to this file might not run.
pub fn end_of_tests(test: &SourceFile) -> Option<u32> {
    let code = &test.facts.code;
    let spans = &test.facts.spans;
    let id =
        code.type_ids().find(|&id| code[id].parent == Parent::TOP_LEVEL && code[id].name == file_stem(&test.path))?;
    let head = test.text.get(spans[id].whole.start as usize..spans[id].name.start as usize)?;
    let is_off = ["@Disabled", "@Ignore", "Enclosed::", "Suite::"].iter().any(|mark| head.contains(mark));
    if is_off || code[id].modifiers.intersects(Modifiers::ABSTRACT | Modifiers::SINGLETON) {
        return None;
    }
    let holder = match Runner::of_file(test) {
        Some(Runner::Kotest(_)) => {
            let builds = code[id].functions.iter().filter(|&&it| code[it].kind != FunctionKind::Named);
            let mut statements = builds.flat_map(|&function| code.statements(function));
            let block = statements.find_map(|&statement| match code[statement] {
                Node::Block(_) => Some(statement),
                _ => code.arguments(statement).iter().copied().find(|&arg| matches!(code[arg], Node::Function(_))),
            });
            spans[block?]
        }
        // A base class or an import of TestNG may mean that another runner is used.
        None if !code[id].supertypes.is_empty() || test.text.contains("org.testng") => return None,
        _ => spans[id].whole,
    };
    let text = test.slice(holder).trim_end();
    text.ends_with('}').then(|| holder.start + text.len() as u32 - 1)
}
