//! Places the test class that tests a repository in a dependency injection container, in Java and in Kotlin.

use std::path::{Path, PathBuf};

use heck::ToLowerCamelCase;
use lacuna_ir::{Named, SourceFile, Stage};
use lacuna_language::render::{check_writable, file_stem, folder_of};
use lacuna_language::writer::Files;

use super::profile::source_root;

/// The suffixes by which builds select integration tests. A new class takes the first one that the name of the test
/// class that it imitates ends in.
const ENDINGS: [&str; 4] = ["IT", "ITCase", "IntegrationTests", "IntegrationTest"];

/// The test file for the repository `class`. `stage.model` is the existing test whose container set-up is copied. If
/// that test already has a field for the repository, it is the result. Otherwise the result is a new file in the same
/// source set.
pub fn staged_file(files: &dyn Files, source: &SourceFile, class: &Named, stage: &Stage) -> Result<PathBuf, String> {
    let model = files.source(&stage.model).ok_or("its model is gone")?;
    if stage.own_field.is_some() {
        return check_writable(model).map(|()| stage.model.clone());
    }
    let stem = file_stem(&model.path);
    let usual = if stem.ends_with("Tests") { "IntegrationTests" } else { "IntegrationTest" };
    let name =
        format!("{}{}", class.last(), ENDINGS.into_iter().find(|ending| stem.ends_with(ending)).unwrap_or(usual));
    let in_package = |root: &Path| {
        let parts = source.facts.code.package.iter().flat_map(|package| package.split('.'));
        parts.fold(root.to_owned(), |folder, part| folder.join(part))
    };
    let folder = source_root(model).map_or_else(|| folder_of(&model.path).into(), in_package);
    let path = folder.join(&name).with_extension(model.path.extension().unwrap_or_default());
    match files.source(&path) {
        Some(_) => Err(format!("{name} has no container, or no field for `{}`", class.last())),
        None => Ok(path),
    }
}

/// The name of the field that the container fills with the repository.
pub fn field_name(class: &Named, stage: &Stage) -> String {
    stage.own_field.map_or_else(|| class.last().to_lower_camel_case(), |field| field.to_string())
}
