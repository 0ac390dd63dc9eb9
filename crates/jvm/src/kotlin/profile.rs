//! The test libraries that are recognised in Kotlin modules. Build files are read by Java's code.

use std::path::Path;

use lacuna_ir::Purpose::*;
use lacuna_language::Layout;
use lacuna_language::profile::{Build, Known, Profiling, known};

use crate::java::profile::{self as jvm, libraries as java};

pub static PROFILING: Profiling = Profiling { language: "Kotlin", libraries: LIBRARIES, build, ..jvm::PROFILING };

pub const KOTLIN_TEST: Known = known("kotlin.test", &[Test, Assertion], "kotlin-test kotlin-test-*", "kotlin.test");
pub const KOTEST: Known = known("Kotest", &[Test], "kotest-runner-* kotest-framework-engine*", "io.kotest.core.spec");
pub const KOTEST_ASSERTIONS: Known =
    known("Kotest assertions", &[Assertion], "kotest-assertions-core* kotest-runner-*", "io.kotest.matchers");
pub const MOCKK: Known = known("MockK", &[Mock], "mockk mockk-jvm springmockk", "io.mockk");
pub const KOTEST_PROPERTY: Known =
    known("Kotest property testing", &[Property], "kotest-property*", "io.kotest.property");
pub const COROUTINES_TEST: Known =
    known("kotlinx-coroutines-test", &[Test], "kotlinx-coroutines-test*", "kotlinx.coroutines.test");
pub const COROUTINES: Known = known("kotlinx-coroutines", &[], "kotlinx-coroutines-core*", "kotlinx.coroutines");

const LIBRARIES: &[Known] = &[
    KOTLIN_TEST,
    java::JUNIT_5,
    java::JUNIT_PARAMS,
    java::JUNIT_4,
    KOTEST,
    java::TESTNG,
    KOTEST_ASSERTIONS,
    java::ASSERTJ,
    known("assertk", &[Assertion], "assertk assertk-jvm", "assertk"),
    known("Strikt", &[Assertion], "strikt-core", "strikt"),
    MOCKK,
    known("mockito-kotlin", &[Mock], "mockito-kotlin", "org.mockito.kotlin"),
    KOTEST_PROPERTY,
    COROUTINES_TEST,
    COROUTINES,
    java::BEAN_VALIDATION,
    java::HIBERNATE_VALIDATOR,
    java::EXPRESSION_LANGUAGE,
    known("Kover", &[Coverage], "org.jetbrains.kotlinx.kover kover-maven-plugin", ""),
    java::SPRING_TEST,
    java::SPRING_MVC,
    java::JACOCO,
    java::PIT,
];

fn build(layout: &Layout, root: &Path) -> Build {
    // The release that the build names is the version of Java, not of Kotlin.
    Build { language_version: None, ..jvm::build(layout, root, "src/test/kotlin") }
}
