//! Renders an architecture test with ArchUnit, or else with Konsist.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{Obstacle, Reason, SourceFile};
use lacuna_language::architecture::{Architecture, Rule};
use lacuna_language::render::{file_stem, identifier_words};
use lacuna_language::writer::{Files, NewTestFile};

use super::placement;
use super::style::{Runner, Style};
use crate::archunit;
use crate::java::profile::libraries::ARCHUNIT;
use crate::kotlin::profile::KONSIST;

pub fn test(files: &dyn Files, source: &SourceFile, architecture: &Architecture) -> Result<NewTestFile, Reason> {
    let profile = files.profile(source);
    let has_archunit = profile.has(ARCHUNIT.name);
    if !has_archunit && !profile.has(KONSIST.name) {
        let reason = "architecture tests need `com.tngtech.archunit:archunit` or `com.lemonappdev:konsist`";
        return Err(Obstacle::MissingLibrary.because(reason));
    }
    archunit::require_base(architecture)?;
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
    let (imports, members) = if has_archunit { with_archunit(architecture) } else { with_konsist(architecture) };
    let imports = imports.into_iter().chain(marker).map(|name| format!("import {name}\n")).join("");
    let text = format!("{header}package {package}\n\n{imports}\nclass {}{base} {{\n{members}}}\n", file_stem(&path));
    Ok(NewTestFile { path, text, format })
}

/// The imports and the members of the test class.
fn with_archunit(architecture: &Architecture) -> (Vec<&'static str>, String) {
    let method = |(name, links): (String, Vec<String>)| {
        let rule = links.join("\n").replace('\n', "\n\t\t\t");
        format!("\n\t@Test\n\tfun {name}() {{\n\t\t{rule}\n\t\t\t.check(classes)\n\t}}\n")
    };
    let members = format!(
        "\tprivate val classes =\n\t\tClassFileImporter()\n\t\t\t{}\n{}",
        archunit::importer(architecture).join("\n\t\t\t"),
        archunit::tests(architecture).into_iter().map(method).join(""),
    );
    ([&archunit::TYPES[..], &archunit::functions(architecture)].concat(), members)
}

fn with_konsist(architecture: &Architecture) -> (Vec<&'static str>, String) {
    let method = |rule: &Rule| {
        let forbidden = rule.forbidden.iter().map(|it| format!("\"{}.\"", architecture.qualified(it, "."))).join(", ");
        format!(
            "\n\t@Test\n\tfun {}() {{\n\t\tval forbidden = listOf({forbidden})\n\n\t\tfiles.withPackage(\"{}..\").assertFalse {{ file ->\n\
             \t\t\tfile.hasImport {{ forbidden.any(\"${{it.name}}.\"::startsWith) }}\n\t\t}}\n\t}}\n",
            identifier_words(&rule.title()).to_lower_camel_case(),
            architecture.qualified(&rule.component, "."),
        )
    };
    let imports = vec![
        "com.lemonappdev.konsist.api.Konsist",
        "com.lemonappdev.konsist.api.ext.list.withPackage",
        "com.lemonappdev.konsist.api.verify.assertFalse",
    ];
    (
        imports,
        format!(
            "\tprivate val files = Konsist.scopeFromProduction().files\n{}",
            architecture.rules.iter().map(method).join("")
        ),
    )
}
