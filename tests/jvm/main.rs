//! The commands that Lacuna gives to Maven and Gradle. Neither tool is started.

#[path = "../support/git.rs"]
mod git;
mod gradle;
mod maven;
#[path = "../support/mod.rs"]
pub mod support;

use itertools::Itertools;
use serde_json::Value;

const PRICE: &str = "package shop;\npublic class Price { public static int total(int cents) { return cents + 1; } }\n";

/// A test class that calls `Price.total`.
fn test_class(annotation: &str, name: &str) -> String {
    format!(
        "package shop;\nimport org.junit.jupiter.api.*;\n{annotation} class {name} {{\n\
         @Test void adds() {{ Assertions.assertEquals(2, Price.total(1)); }}\n}}\n"
    )
}

/// The commands that `affected` would run after these test files are added, each with its folder or its problem. The
/// first file's folder also holds a test that is not selected, so that the commands must name the others.
fn commands(files: &[(&str, &str)], tests: &[(&str, &str)]) -> Vec<String> {
    let other = format!("{}/OtherTest.java", tests[0].0.rsplit_once('/').unwrap().0);
    let other_text = test_class("", "OtherTest");
    let project = git::branched(&[files, &[(&other, &other_text)]].concat());
    for (path, annotation) in tests {
        let name = path.rsplit('/').next().unwrap().trim_end_matches(".java");
        project.write(path, test_class(annotation, name));
    }
    let report = project.lacuna(&["affected", "--base", "main", "--format", "json"]).json();
    let line = |command: &Value| match command["problem"].as_str() {
        Some(problem) => problem.to_owned(),
        None => format!("{}: {}", command["folder"].as_str().unwrap(), joined(&command["arguments"])),
    };
    report["commands"].as_array().unwrap().iter().map(line).sorted().collect()
}

fn joined(words: &Value) -> String {
    words.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).join(" ")
}
