//! Which test file, and which package, the tests of a Go file belong in.

use std::path::PathBuf;

use lacuna_ir::{Home, SourceFile, Sym, TestKind, TestPlan, sym};
use lacuna_language::render::{check_writable, file_stem, folder_of, is_blank, mentions};
use lacuna_language::writer::{Files, PlacedPlan};

use super::linters;
use super::scenario::needs_external_package;

/// Operating systems and architectures. At the end of a file's name, they act as build constraints.
const PLATFORMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 \
    windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm";

/// The test file for `source`. With `is_internal`, the file must be in the source's own package and not in the external
/// `_test` package, as tests that use unexported names require.
pub fn test_file(files: &dyn Files, source: &SourceFile, is_internal: bool) -> Result<PathBuf, String> {
    named_file(files, source, file_stem(&source.path), is_internal)
}

/// The test file that a source file named `stem` in the folder of `source` would have.
pub fn named_file(files: &dyn Files, source: &SourceFile, stem: &str, is_internal: bool) -> Result<PathBuf, String> {
    let words: Vec<&str> = stem.split('_').collect();
    let is_platform = |word: &&&str| PLATFORMS.split(' ').any(|platform| platform == **word);
    let (base, platform) =
        words.split_at(words.len() - words[1..].iter().rev().take(2).take_while(is_platform).count());
    for middle in [&[][..], &[if is_internal { "internal" } else { "cases" }], &["more"]] {
        let path = source.path.with_file_name([base, middle, platform, &["test.go"]].concat().join("_"));
        let Some(test) = files.source(&path).filter(|test| !is_blank(test)) else { return Ok(path) };
        check_writable(test)?;
        let code = &test.facts.code;
        let subject = &source.facts.code;
        // Under another build constraint the tests would not run, or would be built without the code they test.
        if code.build_constraint == subject.build_constraint
            && !code.generated
            && (code.package == subject.package || !is_internal)
        {
            return Ok(path);
        }
    }
    Err("no test file of this name has the right package and build constraint".into())
}

/// The file that declares the plan's database helper, if that helper is in the test's own folder and so is called
/// without a package name. `None` if the plan has no helper, or the helper is elsewhere.
pub fn helper_beside<'f>(files: &'f dyn Files, plan: &TestPlan) -> Option<&'f SourceFile> {
    let helper = (plan.kind == TestKind::Integration).then(|| plan.call.helper()).flatten();
    files.source(&helper.filter(|helper| helper.function.home == Home::Global)?.file).map(|file| &**file)
}

/// The test file for a plan that calls a database helper, which the file `helper` declares. If the usual test file
/// cannot see the helper, the tests go into the helper's own file. `is_internal` is as for [`test_file`].
pub fn with_helper(
    files: &dyn Files,
    source: &SourceFile,
    helper: &SourceFile,
    is_internal: bool,
) -> Result<PathBuf, String> {
    let own = &source.facts.code;
    let other = &helper.facts.code;
    if other.package == own.package && other.build_constraint.is_none_or(|tags| Some(tags) == own.build_constraint) {
        return test_file(files, source, true);
    }
    if !file_stem(&helper.path).ends_with("_test") || (is_internal && other.package != own.package) {
        return Err("no test file can see both it and the helper that gives its database".into());
    }
    check_writable(helper).map(|()| helper.path.clone())
}

/// The package of a new test file. The external `_test` package is used if all tests of the folder use it or a mock
/// or a linter requires it, and no plan needs an unexported name.
pub fn new_package(files: &dyn Files, source: &SourceFile, plans: &[PlacedPlan]) -> Option<Sym> {
    let package = source.facts.code.package?;
    let external = sym(&format!("{package}_test"));
    let mut tests = siblings(files, source);
    tests.retain(|file| file_stem(&file.path).ends_with("_test") && !is_blank(file));
    let is_required = linters::enabled(files, &source.path).contains(&"testpackage");
    let is_habit =
        (is_required || !tests.is_empty()) && tests.iter().all(|test| test.facts.code.package == Some(external));
    let is_external = (is_habit
        || plans.iter().any(|placed| needs_external_package(files, placed.source, placed.plan)))
        && !plans.iter().any(|placed| needs_internal_package(files, placed.source, placed.plan));
    Some(if is_external { external } else { package })
}

/// The Go files in the same folder as `source`.
pub fn siblings<'f>(files: &'f dyn Files, source: &SourceFile) -> Vec<&'f SourceFile> {
    let beside = files.layout().sources_in(folder_of(&source.path)).iter().filter_map(|path| files.source(path));
    beside.filter(|file| file.language == source.language).map(|file| &**file).collect()
}

pub fn needs_internal_package(files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> bool {
    let own = files.project(source).package(&source.path, &source.facts.code);
    let is_hidden = |name: &Sym| !name.is_empty() && !name.starts_with(char::is_uppercase);
    let mentioned = mentions(plan);
    let own_names =
        mentioned.names.iter().filter(|name| matches!(name.home, Home::Workspace { package, .. } if package == own));
    source.facts.code.package.is_some_and(|package| package == "main")
        || !own.is_some_and(|path| super::imports::is_import_path(&path))
        || helper_beside(files, plan).is_some_and(|helper| helper.facts.code.package == source.facts.code.package)
        || own_names.flat_map(|name| &name.path).chain(&mentioned.members).any(is_hidden)
}
