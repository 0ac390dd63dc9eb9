//! The profile that is detected for each kind of workspace.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use lacuna_ir::{Library, Profile};
use lacuna_language::syntax::Parser;
use lacuna_semantic::resolve::{Change, Program};

fn changes(files: &[(&str, &str)]) -> Vec<Change> {
    lacuna::register_languages();
    let change = |&(path, text): &(&str, &str)| {
        let path = Path::new("/w").join(path);
        match lacuna_language::parse(&mut Parser::default(), &path, text.into()) {
            Some(source) => Change::Source(Arc::new(source)),
            None => Change::Manifest { path, text: text.into() },
        }
    };
    files.iter().map(change).chain([Change::Roots(vec!["/w".into()])]).collect()
}

fn profile_of(program: &Program, file: &str) -> Arc<Profile> {
    program.profile(program.file_id(&Path::new("/w").join(file)).expect("a source file"))
}

/// The profile of the last file's module.
fn profile(files: &[(&str, &str)]) -> Arc<Profile> {
    let mut program = Program::default();
    program.apply(changes(files));
    profile_of(&program, files[files.len() - 1].0)
}

fn names(profile: &Profile) -> String {
    let name = |library: &Library| [library.name].into_iter().chain(library.version.as_deref()).join(" ");
    profile.libraries.iter().map(name).join(", ")
}

fn pom(artifact: &str, parent: &str, rest: &str) -> String {
    format!(
        "<project><parent><artifactId>{parent}</artifactId></parent><artifactId>{artifact}</artifactId>{rest}</project>"
    )
}

fn depends(artifacts: &[&str]) -> String {
    let entry = |artifact: &&str| match artifact.split_once(' ') {
        Some((artifact, rest)) => format!("<dependency><artifactId>{artifact}</artifactId>{rest}</dependency>"),
        None => format!("<dependency><artifactId>{artifact}</artifactId></dependency>"),
    };
    format!("<dependencies>{}</dependencies>", artifacts.iter().map(entry).join(""))
}

const JAVA: (&str, &str) = ("app/src/main/java/A.java", "class A {}");

#[test]
fn maven_inherits_from_its_parent_and_not_from_an_aggregator() {
    let managed = depends(&["junit <version>${junit.version}</version>", "jqwik <version>1.9.0</version>"]);
    let parent = format!(
        "<properties><junit.version>4.12</junit.version><jdk>1.8</jdk></properties>\
         <dependencyManagement>{managed}</dependencyManagement>{}\
         <build><plugins><plugin><artifactId>jacoco-maven-plugin</artifactId></plugin>\
         <plugin><configuration><source>${{jdk}}</source></configuration></plugin></plugins></build>",
        depends(&["assertj-core"])
    );
    let profile = profile(&[
        ("pom.xml", &pom("all", "outside", &depends(&["mockito-core"]))),
        ("base/pom.xml", &pom("base", "outside", &parent)),
        ("app/pom.xml", &pom("app", "base", &depends(&["junit"]))),
        JAVA,
    ]);
    assert_eq!(names(&profile), "JUnit 4 4.12, AssertJ, JaCoCo");
    assert_eq!((profile.build_tool, profile.language_version.as_deref()), (Some("Maven"), Some("8")));
    assert_eq!(profile.test_roots, [Path::new("/w/app/src/test/java")]);
}

#[test]
fn a_sibling_passes_on_only_what_it_is_compiled_with() {
    let kit = depends(&["junit-jupiter-api", "mockito-core <scope>test</scope>"]);
    let files = [("kit/pom.xml", &*pom("kit", "x", &kit)), ("app/pom.xml", &pom("app", "x", &depends(&["kit"]))), JAVA];
    assert_eq!(names(&profile(&files)), "JUnit 5");
}

#[test]
fn a_starter_brings_what_its_version_has_less_the_exclusions() {
    let with_boot = |version: &str, starter: &str| {
        let parent = format!("spring-boot-starter-parent</artifactId><version>{version}</version><artifactId>");
        names(&profile(&[("app/pom.xml", &pom("app", &parent, &depends(&[starter]))), JAVA]))
    };
    let without_mockito = "<exclusions><exclusion><artifactId>mockito-core</artifactId></exclusion></exclusions>";
    assert_eq!(
        with_boot("2.1.9.RELEASE", "spring-boot-starter-test"),
        "JUnit 4, AssertJ, Hamcrest, Mockito, Spring Test, JsonPath, Spring Boot 2.1.9.RELEASE"
    );
    assert_eq!(
        with_boot("3.4.0", &format!("spring-boot-starter-test {without_mockito}")),
        "JUnit 5, JUnit 5 parameterized tests, AssertJ, Hamcrest, Spring Test, JsonPath, Spring Boot 3.4.0"
    );
}

#[test]
fn gradle_applies_the_blocks_that_are_meant_for_the_module() {
    let top = "buildscript { dependencies { implementation 'a:testng:7' } }\n\
        dependencies { testImplementation 'a:easymock:5' }\n\
        subprojects {\n  apply plugin: 'jacoco'\n  sourceCompatibility = JavaVersion.VERSION_1_8\n  dependencies {\n\
            // testImplementation 'a:jqwik:1'\n\
            testImplementation group: 'junit', name: 'junit', version: '4.13.2'\n\
            testImplementation 'https://a.example:x:1',\n 'org.assertj:assertj-core:3.27.3'\n\
            testRuntimeOnly 'a:junit-jupiter-engine:5'\n integrationTestImplementation 'a:truth:1' } }\n\
        project(':app') { dependencies { testCompile \"org.mockito:mockito-core:$v\" } }\n\
        project(':lib') { dependencies { testCompile 'a:hamcrest:2' } }";
    let profile = profile(&[("settings.gradle", "include 'app', 'lib'"), ("build.gradle", top), JAVA]);
    assert_eq!(names(&profile), "JUnit 4 4.13.2, AssertJ 3.27.3, Mockito, JaCoCo");
    assert_eq!(profile.root, Path::new("/w/app"));
    assert_eq!((profile.build_tool, profile.language_version.as_deref()), (Some("Gradle (Groovy)"), Some("8")));
}

#[test]
fn gradle_follows_catalogs_and_convention_plugins() {
    let catalog = "[versions]\nj = '5.11.0'\n[libraries]\n\
        tests-core = { module = 'org.junit.jupiter:junit-jupiter', version.ref = 'j' }\n\
        fluent = 'org.assertj:assertj-core:3.27.3'\n doubles = { group = 'org.mockito', name = 'mockito-core' }\n\
        unused = 'net.jqwik:jqwik:1.9.0'\n[bundles]\nchecks = ['fluent']\n[plugins]\npit = 'info.solidsoft.pitest:1.15.0'";
    let convention = "java { toolchain { languageVersion.set(JavaLanguageVersion.of(21)) } }\n\
        dependencies { \"testImplementation\"(libs.findLibrary(\"doubles\").get()) }";
    let own = "plugins { id(\"shop.java\"); alias(libs.plugins.pit) }\n\
        dependencies {\n testImplementation(libs.tests.core)\n testImplementation(\n libs.bundles.checks\n)\n}";
    let profile = profile(&[
        ("gradle/libs.versions.toml", catalog),
        ("buildSrc/src/main/kotlin/shop.java.gradle.kts", convention),
        ("app/build.gradle.kts", own),
        JAVA,
    ]);
    assert_eq!(names(&profile), "JUnit 5 5.11.0, JUnit 5 parameterized tests 5.11.0, AssertJ 3.27.3, Mockito, PIT");
    assert_eq!((profile.build_tool, profile.language_version.as_deref()), (Some("Gradle (Kotlin)"), Some("21")));
}

#[test]
fn only_the_imports_of_unit_tests_are_proof() {
    let profile = profile(&[
        ("app/build.gradle", "plugins { id 'company.conventions' }"),
        ("app/src/test/java/a/ATest.java", "package a; import org.junit.jupiter.api.Test;"),
        ("app/src/integrationTest/java/AIT.java", "import static org.mockito.Mockito.mock;"),
        ("app/src/testFixtures/java/As.java", "import org.junit.Assert;"),
        JAVA,
    ]);
    assert_eq!(names(&profile), "JUnit 5");
    let roots = ["integrationTest", "test", "testFixtures"].map(|set| PathBuf::from(format!("/w/app/src/{set}/java")));
    assert_eq!(profile.test_roots, roots);
}

#[test]
fn a_package_has_the_libraries_of_its_workspace() {
    let with = |top: &str, marker: &str| {
        profile(&[
            ("package.json", top),
            (marker, ""),
            ("app/package.json", r#"{"dependencies": {"zod": "catalog:"}, "scripts": {"test": "tsx --test"}}"#),
            ("app/test/unit/a.test.js", "const { expect } = require('chai')"),
            ("app/src/a.ts", ""),
        ])
    };
    let profile = with(r#"{"devDependencies": {"fast-check": "^3.2.0"}}"#, "pnpm-workspace.yaml");
    assert_eq!(names(&profile), "node:test, Chai, node:assert, fast-check 3.2.0, zod");
    assert_eq!((profile.build_tool, &profile.test_roots[..]), (Some("pnpm"), &[PathBuf::from("/w/app/test")][..]));
    assert_eq!(with(r#"{"packageManager": "yarn@4.1.0"}"#, "tsconfig.json").build_tool, Some("yarn"));
    assert_eq!(with("{}", "tsconfig.json").build_tool, Some("npm"));
}

#[test]
fn go_leaves_out_indirect_requirements() {
    let manifest =
        "module a\ngo 1.17\nrequire (\n pgregory.net/rapid v1.1.0\n github.com/stretchr/testify v1.9.0 // indirect\n)";
    let profile = profile(&[("go.mod", manifest), ("a.go", "package a")]);
    assert_eq!(names(&profile), "testing, rapid 1.1.0");
    assert!(profile.is_older_than(&[1, 18]) && !profile.is_older_than(&[1, 17]));
}

#[test]
fn a_gradle_script_may_have_any_line_ends() {
    let script = "// Tests\ndependencies {\ntestImplementation 'org.testng:testng:7.0',\n'junit:junit:4.13'\n}\n";
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(
            names(&profile(&[("app/build.gradle", &script.replace('\n', line_end)), JAVA])),
            "JUnit 4 4.13, TestNG 7.0"
        );
    }
}

#[test]
fn a_broken_build_file_is_named() {
    for (manifest, source) in [("app/pom.xml", JAVA), ("app/package.json", ("app/a.ts", ""))] {
        let problems = &profile(&[(manifest, "{<"), source]).problems;
        assert_eq!(problems.iter().map(|problem| &problem.0).collect_vec(), [&Path::new("/w").join(manifest)]);
    }
}

#[test]
fn a_changed_build_file_refreshes_the_profile() {
    let mut program = Program::default();
    for (artifact, expected) in [("junit", "JUnit 4"), ("testng", "TestNG")] {
        program.apply(changes(&[("app/pom.xml", &pom("app", "x", &depends(&[artifact]))), JAVA]));
        assert_eq!(names(&profile_of(&program, JAVA.0)), expected);
    }
}
