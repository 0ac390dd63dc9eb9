//! The libraries that contract and snapshot tests need, in Java and in Kotlin.

use lacuna_ir::{Profile, SourceFile, is_at_least};
use lacuna_language::writer::{Files, Tool};

use crate::java::profile::libraries::{APPROVAL_TESTS, JACKSON, JUNIT_5, PACT, SPRING_BOOT, SPRING_TEST};

pub fn missing(files: &dyn Files, source: &SourceFile, tool: Tool) -> Option<&'static str> {
    let profile = files.profile(source);
    let has_pact =
        |group: &str| profile.has(PACT.name) && files.layout().manifests.values().any(|text| text.contains(group));
    match tool {
        Tool::PactConsumer if !has_pact("au.com.dius.pact.consumer") => Some("`au.com.dius.pact.consumer:junit5`"),
        Tool::PactProvider if !has_pact("au.com.dius.pact.provider") => Some("`au.com.dius.pact.provider:junit5`"),
        Tool::PactProvider if !profile.has(SPRING_TEST.name) => Some("`spring-boot-starter-test`"),
        Tool::PactConsumer | Tool::PactProvider => profile.lacks(&[JUNIT_5.name]),
        Tool::Snapshots if !profile.has(APPROVAL_TESTS.name) => Some("`com.approvaltests:approvaltests`"),
        Tool::Snapshots => (!profile.has(JACKSON.name)).then_some("`jackson-databind`"),
        Tool::Broker => Some("`org.springframework.kafka:spring-kafka-test`"),
    }
}

/// Whether the module is known to use this release of Spring Boot, or a later one.
pub fn has_spring_boot(profile: &Profile, release: &[u32]) -> bool {
    let version = profile.library(SPRING_BOOT.name).and_then(|boot| boot.version.as_deref());
    version.and_then(|version| is_at_least(version, release)) == Some(true)
}
