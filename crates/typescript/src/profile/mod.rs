//! Reads a package's dependencies from `package.json` files. Node also looks in the folders above a package, so the
//! dependencies of a workspace's root count for all its members.

pub mod libraries;

use std::path::{Path, PathBuf};

use lacuna_ir::SourceFile;
use lacuna_language::Layout;
use lacuna_language::profile::{Build, Dependency, Profiling, manifests_above};
use serde_json::Value;

pub static PROFILING: Profiling =
    Profiling { language: "TypeScript", libraries: libraries::LIBRARIES, build, test_root, is_unit_test: |_, _| true };

const TEST_FOLDERS: [&str; 5] = ["test", "tests", "spec", "e2e", "__tests__"];

fn build(layout: &Layout, root: &Path) -> Build {
    let mut build = Build::default();
    let manifests = manifests_above(layout, root);
    let mut manager = None;
    for &(path, text) in manifests.iter().filter(|(path, _)| path.ends_with("package.json")) {
        build.tool = Some("npm");
        let package: Value = match serde_json::from_str(text) {
            Ok(package) => package,
            Err(error) => {
                build.problems.push((path.into(), format!("not JSON: {error}")));
                continue;
            }
        };
        let lists = ["dependencies", "devDependencies", "peerDependencies"].map(|list| package[list].as_object());
        for (name, range) in lists.into_iter().flatten().flatten() {
            let version = range.as_str().map(|range| range.trim_start_matches(['^', '~', '>', '=', ' ']));
            build.dependencies.push(Dependency::new(name, version, path));
        }
        let mut scripts = package["scripts"].as_object().into_iter().flatten().filter_map(|script| script.1.as_str());
        if scripts.any(runs_node_test) {
            build.dependencies.push(Dependency::new("node:test", None, path));
        }
        manager = manager.or_else(|| package["packageManager"].as_str().and_then(manager_named));
    }
    let by_file = || manifests.iter().find_map(|(path, _)| manager_named(path.file_name()?.to_str()?));
    Build { tool: manager.or_else(by_file).or(build.tool), ..build }
}

/// The package manager that a name such as `pnpm@9.1.0` or `yarn.lock` belongs to.
fn manager_named(name: &str) -> Option<&'static str> {
    ["pnpm", "yarn", "bun", "npm"].into_iter().find(|manager| name.starts_with(manager))
}

pub fn runs_node_test(script: &str) -> bool {
    script.split_whitespace().any(|word| word == "--test")
}

/// The root of the folder tree that holds a test file: a test folder outside `src`, such as `tests`, or else the
/// package's top-level folder that contains the file.
fn test_root(package: &Path, file: &SourceFile) -> PathBuf {
    let folder = file.path.parent().and_then(|folder| folder.strip_prefix(package).ok()).unwrap_or(Path::new(""));
    let is_apart = |name: &std::ffi::OsStr| TEST_FOLDERS.iter().any(|known| name == *known);
    let depth = folder.iter().take_while(|name| *name != "src").position(is_apart).unwrap_or(0);
    package.iter().chain(folder.iter().take(depth + 1)).collect()
}
