//! Reads a module's Go version and dependencies from its `go.mod`.

pub mod libraries;

use std::path::Path;

use lacuna_language::Layout;
use lacuna_language::profile::{Build, Dependency, Profiling};

use super::project::Manifest;

pub static PROFILING: Profiling = Profiling {
    language: "Go",
    libraries: libraries::LIBRARIES,
    build,
    // Go tests are in the same folders as their sources.
    test_root: |module, _| module.into(),
    is_unit_test: |_, _| true,
};

fn build(layout: &Layout, root: &Path) -> Build {
    let testing = Dependency { name: "testing".into(), version: None, declared_in: None };
    let mut build = Build { dependencies: vec![testing], test_roots: vec![root.into()], ..Build::default() };
    if let Some((path, text)) = layout.manifests.get_key_value(&root.join("go.mod")) {
        let manifest = Manifest::read(root, text);
        let required = manifest.requirements.iter();
        build
            .dependencies
            .extend(required.map(|(module, version)| Dependency::new(module, version.strip_prefix('v'), path)));
        build.problems.extend(manifest.module.is_none().then(|| (path.clone(), "it has no `module` line".into())));
        (build.tool, build.language_version) = (Some("Go modules"), manifest.go_version);
    }
    build
}
