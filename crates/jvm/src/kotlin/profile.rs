//! The test libraries that are recognised in Kotlin modules. Build files are read by Java's code.

use std::path::Path;

use lacuna_ir::Purpose::{Assertion, Coverage, Mock, Property, Test};
use lacuna_language::Layout;
use lacuna_language::profile::{Build, KnownLibrary, Profiling, known};

use crate::java::profile::{self as jvm, libraries as java};

pub static PROFILING: Profiling = Profiling { language: "Kotlin", libraries: LIBRARIES, build, ..jvm::PROFILING };

pub const KOTLIN_TEST: KnownLibrary =
    known("kotlin.test", &[Test, Assertion], "kotlin-test kotlin-test-*", "kotlin.test");
pub const KOTEST: KnownLibrary =
    known("Kotest", &[Test], "kotest-runner-* kotest-framework-engine*", "io.kotest.core.spec");
pub const KOTEST_ASSERTIONS: KnownLibrary =
    known("Kotest assertions", &[Assertion], "kotest-assertions-core* kotest-runner-*", "io.kotest.matchers");
pub const MOCKK: KnownLibrary = known("MockK", &[Mock], "mockk mockk-jvm springmockk", "io.mockk");
pub const MOCKITO_KOTLIN: KnownLibrary = known("mockito-kotlin", &[Mock], "mockito-kotlin", "org.mockito.kotlin");
pub const JACKSON_KOTLIN: KnownLibrary = known("Jackson for Kotlin", &[], "jackson-module-kotlin", "");
pub const KOTEST_PROPERTY: KnownLibrary =
    known("Kotest property testing", &[Property], "kotest-property*", "io.kotest.property");
pub const COROUTINES_TEST: KnownLibrary =
    known("kotlinx-coroutines-test", &[Test], "kotlinx-coroutines-test*", "kotlinx.coroutines.test");
pub const COROUTINES: KnownLibrary = known("kotlinx-coroutines", &[], "kotlinx-coroutines-core*", "kotlinx.coroutines");
pub const KONSIST: KnownLibrary = known("Konsist", &[], "konsist", "com.lemonappdev.konsist");
pub const KTOR: KnownLibrary = known("Ktor", &[], "io.ktor.plugin", "");
pub const KTOR_TEST: KnownLibrary = known(
    "Ktor's test host",
    &[],
    "ktor-server-test-host ktor-server-test-host-jvm ktor-server-tests*",
    "io.ktor.server.testing",
);
pub const KTOR_KOTLINX: KnownLibrary =
    known("kotlinx.serialization for Ktor", &[], "ktor-serialization-kotlinx-json*", "");
pub const KTOR_JACKSON: KnownLibrary = known("Jackson for Ktor", &[], "ktor-serialization-jackson*", "");

const LIBRARIES: &[KnownLibrary] = &[
    KOTLIN_TEST,
    java::JUNIT_5,
    java::JUNIT_PARAMS,
    java::JUNIT_4,
    KOTEST,
    java::TESTNG,
    java::ARCHUNIT,
    KOTEST_ASSERTIONS,
    java::ASSERTJ,
    known("assertk", &[Assertion], "assertk assertk-jvm", "assertk"),
    known("Strikt", &[Assertion], "strikt-core", "strikt"),
    MOCKK,
    MOCKITO_KOTLIN,
    java::MOCKITO,
    KOTEST_PROPERTY,
    COROUTINES_TEST,
    COROUTINES,
    java::BEAN_VALIDATION,
    java::HIBERNATE_VALIDATOR,
    java::EXPRESSION_LANGUAGE,
    known("Kover", &[Coverage], "org.jetbrains.kotlinx.kover kover-maven-plugin", ""),
    java::SPRING_TEST,
    java::SPRING_MVC,
    java::SPRING_WEBFLUX,
    KTOR,
    KTOR_TEST,
    KTOR_KOTLINX,
    KTOR_JACKSON,
    java::JSON_PATH,
    java::JACKSON_XML,
    JACKSON_KOTLIN,
    KONSIST,
    java::PACT,
    java::APPROVAL_TESTS,
    java::JACKSON,
    java::SPRING_BOOT,
    java::JACOCO,
    java::PIT,
];

fn build(layout: &Layout, root: &Path) -> Build {
    // The release that the build names is the version of Java, not of Kotlin.
    Build { language_version: None, ..jvm::build(layout, root, "src/test/kotlin") }
}
