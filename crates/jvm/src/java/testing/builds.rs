//! The test classes that Maven and Gradle pass over without a word.

use std::path::Path;

use lacuna_language::Layout;
use lacuna_language::profile::manifests_above;
use lacuna_language::testing::TestClass;

use crate::java::profile::gradle::read_with_statements;
use crate::java::profile::maven::{PomHierarchy, child, text_of};

/// Words in the name of a class that is left out of the build on purpose.
const RUN_BY_HAND: &[&str] =
    &["Manual", "Benchmark", "Perf", "Demo", "Example", "Sample", "Generator", "Tool", "Fixture"];

/// Text in a pom that may change which classes run.
const MAVEN_SELECTORS: &[&str] =
    &["<include", "<surefire.include", "<test>", "suiteXmlFile", "junit-platform-suite", "-Dtest", "tycho"];

pub fn passed_over(layout: &Layout, class: &TestClass) -> Option<String> {
    let module = class.path.ancestors().find(|folder| folder.ends_with("src/test"))?.parent()?.parent()?;
    let has = |name: &str| layout.manifests.contains_key(&module.join(name));
    match (has("pom.xml"), has("build.gradle") || has("build.gradle.kts")) {
        (true, false) if !has_usual_name(class.name) && uses_surefire_defaults(layout, module) => Some(format!(
            "Surefire runs only classes named `Test…`, `…Test`, `…Tests` or `…TestCase`. Rename `{}`",
            class.name
        )),
        (false, true) if class.annotation == "org.junit.Test" && lacks_vintage_engine(layout, module) => Some(
            "it is a JUnit 4 test, and the build has no Vintage engine. Import `org.junit.jupiter.api.Test`".to_owned(),
        ),
        _ => None,
    }
}

/// Whether Surefire or Failsafe runs a class of this name by default, or the name says that neither should.
fn has_usual_name(name: &str) -> bool {
    ["Test", "IT"].iter().any(|start| name.starts_with(start))
        || ["Test", "Tests", "TestCase", "IT", "ITCase"].iter().any(|end| name.ends_with(end))
        || RUN_BY_HAND.iter().any(|word| name.contains(word))
}

fn uses_surefire_defaults(layout: &Layout, module: &Path) -> bool {
    let Some(hierarchy) = PomHierarchy::at(layout, module) else { return false };
    let outside_parent = hierarchy.0.last().and_then(|pom| child(pom.project(), "parent"));
    let selects = |text: &str| MAVEN_SELECTORS.iter().any(|selector| text.contains(selector));
    outside_parent.is_none_or(|parent| text_of(parent, "artifactId") == Some("spring-boot-starter-parent"))
        && !hierarchy.0.iter().any(|pom| selects(pom.document.input_text()))
}

fn lacks_vintage_engine(layout: &Layout, module: &Path) -> bool {
    let uses_platform = manifests_above(layout, module).iter().any(|(_, text)| text.contains("useJUnitPlatform"));
    // Kotest, Spock and Robolectric bring runners of their own, and any script may be applied to this module.
    let may_run_it =
        |text: &str| ["vintage", "useJUnit()", "useJUnit {", "robolectric", "spock"].iter().any(|it| text.contains(it));
    if !uses_platform || layout.manifests.values().any(|text| may_run_it(text)) {
        return false;
    }
    let Some((build, statements)) = read_with_statements(layout, module) else { return false };
    // The test starter of Spring Boot 2.2 and 2.3 has the engine.
    let is_old_boot = build.dependencies.iter().filter(|it| it.name.contains("boot")).any(|boot| {
        boot.version.as_deref().is_some_and(|version| lacuna_ir::is_at_least(version, &[2, 4]) == Some(false))
    });
    // Another task, such as `integrationTest`, has sources of its own.
    let is_other_task = |head: &String| {
        head.split(|it: char| !it.is_alphanumeric()).any(|word| word.ends_with("Test") && word != "Test")
    };
    let mut switches = statements.iter().filter(|statement| statement.text.contains("useJUnitPlatform"));
    switches.any(|it| !it.blocks.iter().chain([&it.text]).any(is_other_task)) && !is_old_boot
}
