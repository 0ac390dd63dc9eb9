//! Renders an architecture test with ArchUnit.

use itertools::Itertools;
use lacuna_ir::{Obstacle, Reason, SourceFile};
use lacuna_language::architecture::Architecture;
use lacuna_language::render::file_stem;
use lacuna_language::writer::{Files, NewTestFile};

use super::placement;
use super::style::{Runner, Style};
use crate::archunit;

pub fn test(files: &dyn Files, source: &SourceFile, architecture: &Architecture) -> Result<NewTestFile, Reason> {
    archunit::require_library(&files.profile(source), architecture)?;
    let unwritable = |reason| Obstacle::Unwritable.because(reason);
    let beside = placement::named_file(files, source, archunit::CLASS, archunit::CLASS).map_err(unwritable)?;
    let (path, package) = archunit::in_base_package(&beside, source, architecture);
    let Style { runner, header, format, .. } = Style::of(files, source, &beside).map_err(unwritable)?;
    let (marker, base) = match runner {
        Runner::KotlinTest => (["kotlin.test.Test"], ""),
        Runner::JUnit5 => (["org.junit.jupiter.api.Test"], ""),
        Runner::JUnit4 => (["org.junit.Test"], ""),
        Runner::Kotest(_) => (["io.kotest.core.spec.style.AnnotationSpec"], " : AnnotationSpec()"),
    };
    let imports = itertools::chain!(archunit::TYPES, archunit::functions(architecture), marker);
    let method = |(name, links): (String, Vec<String>)| {
        let rule = links.join("\n").replace('\n', "\n\t\t\t");
        format!("\n\t@Test\n\tfun {name}() {{\n\t\t{rule}\n\t\t\t.check(classes)\n\t}}\n")
    };
    let text = format!(
        "{header}package {package}\n\n{}\nclass {}{base} {{\n\tprivate val classes =\n\t\tClassFileImporter()\n\t\t\t{}\n{}}}\n",
        imports.map(|name| format!("import {name}\n")).join(""),
        file_stem(&path),
        archunit::importer(architecture).join("\n\t\t\t"),
        archunit::tests(architecture).into_iter().map(method).join(""),
    );
    Ok(NewTestFile { path, text, format })
}
