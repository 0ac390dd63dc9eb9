//! The parts of an ApprovalTests test that are the same in Java and in Kotlin.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::techniques::Mask;
use lacuna_ir::{Profile, is_at_least};
use lacuna_language::render::{file_stem, folder_of};
use lacuna_language::writer::SnapshotStore;

use crate::java::profile::libraries::{JACKSON, SPRING_BOOT};
use crate::tools::has_spring_boot;

const ANNOTATIONS: &str = "com.fasterxml.jackson.annotation";
pub const MASK: &str = "\"[varies]\"";

/// A first run fails, and leaves what it has received beside the test.
pub fn store(test_file: &Path) -> SnapshotStore {
    SnapshotStore {
        folder: folder_of(test_file).into(),
        pattern: format!("{}.*.received.txt", file_stem(test_file)),
        approval: Some((".received.txt", ".approved.txt")),
        variables: &[],
    }
}

/// The package of Jackson's mapper, which version 3 has moved.
pub fn jackson_package(profile: &Profile) -> &'static str {
    let version = profile.library(JACKSON.name).and_then(|jackson| jackson.version.as_deref());
    let is_recent = match profile.has(SPRING_BOOT.name) {
        true => has_spring_boot(profile, &[4]),
        false => version.and_then(|version| is_at_least(version, &[3])) == Some(true),
    };
    if is_recent { "tools.jackson.databind" } else { "com.fasterxml.jackson.databind" }
}

/// The links of the chain that builds a mapper whose output is the same in every run, and has the fields without a getter too.
/// `lambda` is the text before and after the body of an argument that is a lambda of `it`. `class` imports a class.
pub fn mapper(package: &str, lambda: [&str; 2], mut class: impl FnMut(&str, &str) -> String) -> Vec<String> {
    let mut links =
        vec![format!("{}.builder()", class(&format!("{package}.json"), "JsonMapper")), ".findAndAddModules()".into()];
    let any = format!("{}.Visibility.ANY", class(ANNOTATIONS, "JsonAutoDetect"));
    if package.starts_with("com.") {
        links.push(format!(".visibility({}.FIELD, {any})", class(ANNOTATIONS, "PropertyAccessor")));
        links.push(format!(".enable({}.SORT_PROPERTIES_ALPHABETICALLY)", class(package, "MapperFeature")));
        links.push(format!(".disable({}.WRITE_DATES_AS_TIMESTAMPS)", class(package, "SerializationFeature")));
    } else {
        links.push(format!(".changeDefaultVisibility{}it.withFieldVisibility({any}){}", lambda[0], lambda[1]));
    }
    links.push(".build()".into());
    links
}

/// The JSON pointer to the object that holds a masked value.
pub fn pointer(mask: &Mask) -> String {
    mask.holder.iter().map(|step| format!("/{step}")).join("")
}
