//! The test libraries that are recognised in Java modules. Each package is an artifact id or a Gradle plugin id.

use lacuna_ir::Purpose::{Assertion, Coverage, Mock, Mutation, Property, Test, Validation};
use lacuna_language::profile::{KnownLibrary, known};

pub const JUNIT_5: KnownLibrary = known(
    "JUnit 5",
    &[Test, Assertion],
    "junit-jupiter junit-jupiter-api junit-jupiter-engine junit-jupiter-params quarkus-junit5* quarkus-junit \
     micronaut-test-junit5 kotlin-test-junit5",
    "org.junit.jupiter",
);
pub const JUNIT_PARAMS: KnownLibrary =
    known("JUnit 5 parameterized tests", &[Test], "junit-jupiter junit-jupiter-params", "org.junit.jupiter.params");
pub const JUNIT_4: KnownLibrary = known(
    "JUnit 4",
    &[Test, Assertion],
    "junit junit-vintage-engine",
    "org.junit !org.junit.jupiter !org.junit.platform",
);
pub const JUNIT_3: KnownLibrary = known("JUnit 3", &[Test, Assertion], "", "junit.framework");
pub const TESTNG: KnownLibrary = known("TestNG", &[Test, Assertion], "testng", "org.testng");
pub const ASSERTJ: KnownLibrary = known("AssertJ", &[Assertion], "assertj-core", "org.assertj.core");
pub const MOCKITO: KnownLibrary =
    known("Mockito", &[Mock], "mockito-core mockito-junit-jupiter mockito-inline mockito-all", "org.mockito");
pub const MOCKITO_EXTENSION: KnownLibrary =
    known("Mockito's JUnit extension", &[], "mockito-junit-jupiter", "org.mockito.junit.jupiter");
pub const SPRING_TEST: KnownLibrary =
    known("Spring Test", &[], "spring-test spring-boot-starter*-test", "org.springframework.test");
pub const SPRING_MVC: KnownLibrary = known(
    "Spring MVC",
    &[],
    "spring-webmvc spring-boot-starter-web spring-boot-starter-webmvc",
    "org.springframework.test.web.servlet",
);
pub const SPRING_WEBFLUX: KnownLibrary = known("Spring WebFlux", &[], "spring-webflux spring-boot-starter-webflux", "");
pub const OPENAPI_GENERATOR: KnownLibrary =
    known("OpenAPI Generator", &[], "openapi-generator-maven-plugin org.openapi.generator", "");
pub const JSON_PATH: KnownLibrary =
    known("JsonPath", &[], "json-path spring-boot-starter*-test", "com.jayway.jsonpath");
pub const JACKSON_XML: KnownLibrary =
    known("Jackson XML", &[], "jackson-dataformat-xml spring-cloud-starter-netflix-eureka*", "");
pub const JQWIK: KnownLibrary = known("jqwik", &[Property], "jqwik jqwik-api jqwik-engine jqwik-spring", "net.jqwik");
pub const BEAN_VALIDATION: KnownLibrary = known(
    "Bean Validation",
    &[Validation],
    "jakarta.validation-api validation-api hibernate-validator",
    "jakarta.validation javax.validation",
);
pub const HIBERNATE_VALIDATOR: KnownLibrary =
    known("Hibernate Validator", &[Validation], "hibernate-validator", "org.hibernate.validator");
pub const EXPRESSION_LANGUAGE: KnownLibrary =
    known("Expression Language", &[Validation], "expressly jakarta.el javax.el tomcat-embed-el", "");
pub const ARCHUNIT: KnownLibrary =
    known("ArchUnit", &[], "archunit archunit-junit4 archunit-junit5", "com.tngtech.archunit");
/// The artifacts for consumers and for providers have the same id, and differ in their group.
pub const PACT: KnownLibrary = known("Pact", &[], "junit5 junit5spring spring6 spring7", "au.com.dius.pact");
pub const APPROVAL_TESTS: KnownLibrary = known("ApprovalTests", &[], "approvaltests", "org.approvaltests");
pub const JACKSON: KnownLibrary = known(
    "Jackson",
    &[],
    "jackson-databind jackson-module-kotlin jackson-datatype-jsr310 spring-boot-starter-web* spring-boot-starter-json spring-boot-starter-jackson",
    "com.fasterxml.jackson.databind tools.jackson.databind",
);
pub const SPRING_BOOT: KnownLibrary = known("Spring Boot", &[], "spring-boot", "");
pub const SPRING_KAFKA_TEST: KnownLibrary = known(
    "Spring Kafka Test",
    &[],
    "spring-kafka-test spring-boot-starter-kafka-test",
    "org.springframework.kafka.test",
);
pub const JACOCO: KnownLibrary = known("JaCoCo", &[Coverage], "jacoco-maven-plugin jacoco", "");
pub const PIT: KnownLibrary = known("PIT", &[Mutation], "pitest-maven info.solidsoft.pitest", "");

pub const LIBRARIES: &[KnownLibrary] = &[
    JUNIT_5,
    JUNIT_PARAMS,
    JUNIT_4,
    JUNIT_3,
    TESTNG,
    ARCHUNIT,
    known("Spock", &[Test, Assertion, Mock], "spock-core", "spock.lang"),
    ASSERTJ,
    known("Hamcrest", &[Assertion], "hamcrest hamcrest-all hamcrest-library hamcrest-core", "org.hamcrest"),
    known("Truth", &[Assertion], "truth", "com.google.common.truth"),
    MOCKITO,
    MOCKITO_EXTENSION,
    known("EasyMock", &[Mock], "easymock", "org.easymock"),
    known("JMockit", &[Mock], "jmockit", "mockit"),
    JQWIK,
    known("junit-quickcheck", &[Property], "junit-quickcheck-core", "com.pholser.junit.quickcheck"),
    // Bean Validation is only the annotations. Running a validator also needs the next two libraries.
    BEAN_VALIDATION,
    HIBERNATE_VALIDATOR,
    EXPRESSION_LANGUAGE,
    SPRING_TEST,
    SPRING_MVC,
    SPRING_WEBFLUX,
    OPENAPI_GENERATOR,
    JSON_PATH,
    JACKSON_XML,
    PACT,
    APPROVAL_TESTS,
    JACKSON,
    SPRING_BOOT,
    SPRING_KAFKA_TEST,
    JACOCO,
    PIT,
];

/// The artifacts that a starter such as `spring-boot-starter-test` brings with it. `boot_version` is the version of
/// Spring Boot, and if it is `None`, a recent one is assumed. Empty if `artifact` is not a known starter.
pub fn starter_dependencies(artifact: &str, boot_version: Option<&str>) -> &'static [&'static str] {
    let is_before = |release| boot_version.and_then(|it| lacuna_ir::is_at_least(it, release)) == Some(false);
    match artifact {
        "spring-boot-starter-test" if is_before(&[2, 2]) => &["junit", "assertj-core", "hamcrest-core", "mockito-core"],
        _ if artifact.starts_with("spring-boot-starter") && artifact.ends_with("-test") => {
            &["junit-jupiter", "assertj-core", "hamcrest", "mockito-core", "mockito-junit-jupiter"]
        }
        "spring-boot-starter-web" if is_before(&[2, 3]) => &["hibernate-validator", "tomcat-embed-el"],
        "spring-boot-starter-validation" => &["hibernate-validator", "tomcat-embed-el"],
        "quarkus-hibernate-validator" => &["hibernate-validator", "expressly"],
        "dropwizard-core" | "dropwizard-validation" => &["hibernate-validator", "jakarta.el"],
        _ => &[],
    }
}

/// Whether a test can use an artifact that is only on the runtime class path.
pub fn works_at_run_time(artifact: &str) -> bool {
    !artifact.starts_with("junit")
}
