//! Renders an architecture test with ArchUnit.

use itertools::Itertools;
use lacuna_ir::{Obstacle, Reason, SourceFile};
use lacuna_language::architecture::Architecture;
use lacuna_language::render::file_stem;
use lacuna_language::writer::{Files, NewTestFile};

use super::placement;
use super::style::{Runner, Style};
use crate::archunit;
use crate::java::profile::libraries::ARCHUNIT;

pub fn test(files: &dyn Files, source: &SourceFile, architecture: &Architecture) -> Result<NewTestFile, Reason> {
    if !files.profile(source).has(ARCHUNIT.name) {
        return Err(Obstacle::MissingLibrary.because("architecture tests need `com.tngtech.archunit:archunit`"));
    }
    archunit::require_base(architecture)?;
    let unwritable = |reason| Obstacle::Unwritable.because(reason);
    let beside = placement::test_file(files, source, archunit::CLASS).map_err(unwritable)?;
    let (path, package) = archunit::in_base_package(&beside, source, architecture);
    let Style { runner, modifier, header, format, .. } = Style::of(files, source, &beside).map_err(unwritable)?;
    let marker = if runner == Runner::JUnit4 { "org.junit.Test" } else { "org.junit.jupiter.api.Test" };
    let statics = archunit::functions(architecture).iter().map(|name| format!("import static {name};\n")).join("");
    let types = ["com.tngtech.archunit.core.domain.JavaClasses"].into_iter().chain(archunit::TYPES).chain([marker]);
    let types = types.map(|name| format!("import {name};\n")).join("");
    let method = |(name, links): (String, Vec<String>)| {
        let rule = links.join("\n").replace('\n', "\n\t\t\t\t");
        format!("\n\t@Test\n\t{modifier}void {name}() {{\n\t\t{rule}\n\t\t\t\t.check(CLASSES);\n\t}}\n")
    };
    let text = format!(
        "{header}package {package};\n\n{statics}\n{types}\n{modifier}class {} {{\n\
         \tprivate static final JavaClasses CLASSES = new ClassFileImporter()\n\t\t\t{};\n{}}}\n",
        file_stem(&path),
        archunit::importer(architecture).join("\n\t\t\t"),
        archunit::tests(architecture).into_iter().map(method).join(""),
    );
    Ok(NewTestFile { path, text, format })
}
