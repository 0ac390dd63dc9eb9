//! Mutant schemata on the JVM. A system property says which mutant is on, and a JUnit test runs the other tests through
//! JUnit's own launcher, so that one start of Maven or Gradle tries all mutants. The same code is valid in Kotlin.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{Profile, SourceFile, TestId};
use lacuna_language::schemata::{MutatedBody, Schedule, Schemata, read_message};

use crate::java::profile::libraries::{JUNIT_4, JUNIT_5};

pub static SCHEMATA: Schemata = Schemata {
    branch,
    ends_with_else: true,
    stops_endless_loops: true,
    header: "",
    variables: &[],
    switches: |_| None,
    driver_path,
    driver,
    read: read_message,
};

fn branch(&MutatedBody { mutant, function, code, .. }: &MutatedBody) -> String {
    let notes_entry = format!(r#""never".equals(System.setProperty("lacuna.entered.{function}", ""))"#);
    format!("if ({notes_entry} || \"{mutant}\".equals(System.getProperty(\"lacuna.mutant\"))) {{\n{code}\n}} else ")
}

/// Maven compiles the Java files of any folder of tests, and Gradle only those of a folder for Java.
fn driver_path(test_file: &Path, profile: &Profile) -> PathBuf {
    let usual = profile.root.join("src/test/java");
    let own = profile.test_roots.iter().find(|root| test_file.starts_with(root)).unwrap_or(&usual);
    let is_for_kotlin_only = own.ends_with("kotlin") && profile.build_tool != Some("Maven");
    if is_for_kotlin_only { own.with_file_name("java") } else { own.clone() }.join("lacuna/LacunaMutantsTest.java")
}

fn driver(schedule: &Schedule) -> Option<String> {
    let uses_jupiter = |(_, file): &(&TestId, &SourceFile)| JUNIT_5.is_imported_by(file);
    let (annotation, has_platform) = match schedule.tests.iter().any(uses_jupiter) {
        true => ("org.junit.jupiter.api.Test", true),
        false => ("org.junit.Test", false),
    };
    if !has_platform && !schedule.tests.iter().any(|(_, file)| JUNIT_4.is_imported_by(file)) {
        return None;
    }
    let test_line = |(test, _): &(&TestId, &SourceFile)| {
        let package = test.package.iter().filter(|it| !it.is_empty()).map(|package| format!("{package}.")).join("");
        format!("{package}{}#{}", test.classes.join("$"), test.function.as_deref().unwrap_or_default())
    };
    let literal = |line: String| {
        let escape = |unit: u16| match char::from_u32(unit.into()) {
            Some(letter @ ('"' | '\\')) => format!("\\{letter}"),
            Some(letter @ ' '..='~') => letter.to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        format!("\"{}\"", line.encode_utf16().map(escape).join(""))
    };
    let text = include_str!("driver.java.txt")
        .replace("TEST_ANNOTATION", annotation)
        .replace("HAS_PLATFORM", &has_platform.to_string())
        .replace("STOPS_AT_FIRST_KILL", &schedule.stops_at_first_kill.to_string())
        .replace("MUTANT_LINES", &schedule.mutant_lines().map(literal).join(",\n"));
    Some(text.replace("TEST_LINES", &schedule.tests.iter().map(test_line).map(literal).join(",\n")))
}
