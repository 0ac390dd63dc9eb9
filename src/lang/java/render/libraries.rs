//! What a module's tests may use, by its build files and by what its tests import already.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::profile::manifests_above;
use crate::lang::writer::Files;
use crate::model::SourceFile;

/// Each test library by the package of its `Test`, and by a part of its artifact's name.
const OTHER_LIBRARIES: [(&str, &str, &str); 3] = [
    ("TestNG", "org.testng.annotations", "testng"),
    ("JUnit 4", "org.junit", "junit"),
    ("JUnit 3", "junit.framework", "junit"),
];

static JAVA_8: LazyLock<Regex> = LazyLock::new(|| {
    let setting = r"(?:source|release|[jJ]ava\.?[vV]ersion|jdk\.version|Compatibility|LanguageVersion\.of)";
    Regex::new(&format!(r#"{setting}[>\s=("']+(?:JavaVersion\.VERSION_)?(?:1[._]8|8|9|10)\b"#))
        .expect("a valid pattern")
});

/// `junit-jupiter` with its part, as a Gradle script or its version catalog spells it.
static GRADLE_ARTIFACT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?:[:.]junit[-.]jupiter(?:[-.]\w+)?(?:\s|['\x22)]|:[\d$])|spring-boot-starter[\w-]*-test|testng|junit:junit)",
    )
    .expect("a valid pattern")
});

pub struct Libraries {
    /// `junit-jupiter-params`.
    pub has_params: bool,
    /// The code may have to compile without `List.of` and `String.repeat`.
    pub is_java_8: bool,
}

impl Libraries {
    /// Fails, with the reason, for a module without JUnit 5.
    pub fn of(files: &dyn Files, source: &SourceFile, tests: &[&SourceFile]) -> Result<Self, String> {
        let manifests = manifests_above(files.layout(), &source.path);
        let artifacts: Vec<String> = manifests.iter().flat_map(|&(path, text)| artifacts(path, text)).collect();
        let declares = |name: &str| artifacts.iter().any(|artifact| artifact == name);
        let imports = |package| tests.iter().any(|test| imports_from(test, package));

        let imports_jupiter = imports("org.junit.jupiter.api") || imports("org.junit.jupiter.params");
        let in_use = OTHER_LIBRARIES.iter().find(|library| imports(library.1));
        // Early starters bring JUnit 4, which the tests then show.
        let has_starter = (imports_jupiter || in_use.is_none())
            && artifacts.iter().any(|name| name.starts_with("spring-boot-starter") && name.ends_with("-test"));
        let has_params = has_starter
            || declares("junit-jupiter")
            || declares("junit-jupiter-params")
            || imports("org.junit.jupiter.params");
        if has_params || imports_jupiter || declares("junit-jupiter-api") || declares("junit-jupiter-engine") {
            return Ok(Libraries { has_params, is_java_8: manifests.iter().any(|(_, text)| JAVA_8.is_match(text)) });
        }
        Err(match in_use.or_else(|| OTHER_LIBRARIES.iter().find(|library| declares(library.2))) {
            Some((name, ..)) => format!("the module's tests use {name}, and only JUnit 5 is supported"),
            None => "the module does not depend on JUnit 5".into(),
        })
    }
}

/// Whether a file's tests are written for another library than JUnit 5.
pub fn uses_other_library(test: &SourceFile) -> bool {
    !imports_from(test, "org.junit.jupiter.api") && OTHER_LIBRARIES.iter().any(|library| imports_from(test, library.1))
}

fn imports_from(test: &SourceFile, package: &str) -> bool {
    test.facts.code.imports.iter().any(|import| import.from == package)
}

/// The names of the artifacts that a build file depends on. For Gradle, only those of test libraries.
fn artifacts(path: &Path, text: &str) -> Vec<String> {
    if path.ends_with("pom.xml") {
        let Ok(pom) = roxmltree::Document::parse(text) else { return Vec::new() };
        let lists = pom.root_element().children().filter(|node| node.has_tag_name("dependencies"));
        let fields = lists.flat_map(|list| list.children()).flat_map(|dependency| dependency.children());
        let names = fields.filter(|field| field.has_tag_name("artifactId")).filter_map(|field| field.text());
        return names.map(|name| name.trim().to_owned()).collect();
    }
    let lines = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//"));
    let name = |found: regex::Match| {
        let name = found.as_str().trim_start_matches([':', '.']);
        name.split(|next: char| next.is_whitespace() || ":'\")".contains(next))
            .next()
            .map(|name| name.replace('.', "-"))
    };
    let mut names: Vec<_> = lines.flat_map(|line| GRADLE_ARTIFACT.find_iter(line)).filter_map(name).collect();
    names.extend(text.contains("useJUnitJupiter").then(|| "junit-jupiter".to_owned()));
    names
}
