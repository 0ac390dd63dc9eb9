//! The parts of an ArchUnit test that are the same in Java and in Kotlin.

use std::path::{Path, PathBuf};

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{Obstacle, Reason, SourceFile};
use lacuna_language::architecture::{Architecture, Rule};
use lacuna_language::render::identifier_words;

pub const CLASS: &str = "Architecture";
pub const TYPES: [&str; 2] =
    ["com.tngtech.archunit.core.importer.ClassFileImporter", "com.tngtech.archunit.core.importer.ImportOption"];

pub fn require_base(architecture: &Architecture) -> Result<(), Reason> {
    let has_base = !architecture.base.is_empty();
    has_base.then_some(()).ok_or_else(|| Obstacle::NothingToCheck.because("its module's packages have no common start"))
}

/// Moves a test file from the package of `source` up to the base package, and returns it with its package. It stays
/// where it is if its folders are not named after its package.
pub fn in_base_package(test: &Path, source: &SourceFile, architecture: &Architecture) -> (PathBuf, String) {
    let package = source.facts.code.package.unwrap_or_default();
    let below: PathBuf = package.split('.').skip(architecture.base.len()).collect();
    let folder = test.parent().filter(|folder| folder.ends_with(&below));
    match folder.and_then(|folder| folder.ancestors().nth(below.iter().count())).zip(test.file_name()) {
        Some((base, name)) => (base.join(name), architecture.base.join(".")),
        None => (test.into(), package.to_string()),
    }
}

/// The static methods that the rules start with.
pub fn functions(architecture: &Architecture) -> Vec<&'static str> {
    let slices =
        architecture.is_acyclic.then_some("com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices");
    ["com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses"].into_iter().chain(slices).collect()
}

/// The links of the chain that reads the production classes, after its start.
pub fn importer(architecture: &Architecture) -> [String; 2] {
    [
        ".withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)".into(),
        format!(".importPackages(\"{}\")", architecture.base.join(".")),
    ]
}

/// The name of each test, and the links of its rule up to the check.
pub fn tests(architecture: &Architecture) -> Vec<(String, Vec<String>)> {
    let pattern = |component: &String| format!("\"{}..\"", architecture.qualified(component, "."));
    let rule = |rule: &Rule| {
        let forbidden = rule.forbidden.iter().map(pattern).collect_vec();
        let forbidden = match forbidden.len() {
            ..=2 => forbidden.join(", "),
            _ => format!("\n\t{}", forbidden.join(",\n\t")),
        };
        let links = vec![
            "noClasses()".into(),
            ".that()".into(),
            format!(".resideInAPackage({})", pattern(&rule.component)),
            ".should()".into(),
            ".dependOnClassesThat()".into(),
            format!(".resideInAnyPackage({forbidden})"),
        ];
        (identifier_words(&rule.title()).to_lower_camel_case(), links)
    };
    let slices = format!(".matching(\"{}.(*)..\")", architecture.base.join("."));
    let cycles = (
        "packagesHaveNoCycles".into(),
        vec!["slices()".into(), slices, ".should()".into(), ".beFreeOfCycles()".into()],
    );
    architecture.rules.iter().map(rule).chain(architecture.is_acyclic.then_some(cycles)).collect()
}
