//! Finds Maven's and Gradle's modules, and decides whether each file is production code, a test or neither.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{FileIr, Role, Sym, sym};
use lacuna_language::{ImportTarget, Layout, Project};
use rustc_hash::FxHashSet;

use super::profile::script::{self, Statement};

const BUILD_FILES: [&str; 5] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

/// Folders directly in a module that hold build output, build logic or third-party code.
const BACKGROUND_FOLDERS: [&str; 12] = [
    "target",
    "build",
    "out",
    "buildSrc",
    "build-logic",
    ".mvn",
    "generated",
    "generated-sources",
    "vendor",
    "third_party",
    "third-party",
    "node_modules",
];

const TEST_LIBRARIES: [&str; 9] = [
    "org.junit",
    "junit",
    "org.testng",
    "org.assertj",
    "org.hamcrest",
    "org.mockito",
    "net.jqwik",
    "kotlin.test",
    "io.kotest",
];

pub fn is_manifest(name: &str) -> bool {
    name == "pom.xml"
        || [".gradle", ".gradle.kts", ".versions.toml"].iter().any(|end| name.ends_with(end))
        || is_unread_test(name)
}

/// Whether a file is a test in a JVM language that has no front end here. Only the names in it are read.
fn is_unread_test(name: &str) -> bool {
    let Some((stem, "groovy" | "scala" | "clj")) = name.rsplit_once('.') else { return false };
    ["Spec", "Specification", "Test", "Tests", "Suite", "IT", "Steps", "_test"].iter().any(|end| stem.ends_with(end))
}

pub fn read(layout: &Layout) -> Box<dyn Project> {
    let mut project = Modules { roots: layout.roots.iter().cloned().collect(), ..Modules::default() };
    for (path, text) in &layout.manifests {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { continue };
        if BUILD_FILES.iter().any(|build_file| name == *build_file) {
            project.roots.insert(folder.to_owned());
        }
        if name == "pom.xml" || name.to_string_lossy().starts_with("settings.gradle") {
            let is_listed = |name: &&&str| text.split(['<', '>', '"', '\'', ':']).any(|word| word == **name);
            // A folder named `build-logic` holds build logic even if the settings list it, so it stays background.
            let listed = BACKGROUND_FOLDERS
                .iter()
                .filter(is_listed)
                .filter(|name| **name != "build-logic")
                .map(|name| folder.join(name));
            project.listed.extend(listed.filter(|module| has_build_file(layout, module)));
        }
        if name == "pom.xml" {
            project.test_folders.extend(test_source_directory(text).map(|relative| folder.join(relative)));
        } else if name.to_string_lossy().starts_with("build.gradle") {
            project.test_folders.extend(test_source_folders(text).iter().map(|relative| folder.join(relative)));
        } else if is_unread_test(&name.to_string_lossy()) {
            let words = text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
            project.names_in_unread_tests.extend(words.map(str::to_owned));
        }
    }
    project.roots.extend(modules_without_script(layout));
    Box::new(project)
}

/// Finds the Gradle modules that have no build file, because the settings include them and a parent configures them.
fn modules_without_script(layout: &Layout) -> Vec<PathBuf> {
    let is_settings = |path: &Path| path.ends_with("settings.gradle") || path.ends_with("settings.gradle.kts");
    let tops = layout.manifests.keys().filter(|path| is_settings(path)).filter_map(|path| path.parent()).collect_vec();
    let sources = layout.sources.iter().filter(|path| tops.iter().any(|top| path.starts_with(top)));
    let source_roots = sources.filter_map(|path| {
        path.ancestors().find(|folder| ["src/main/java", "src/main/kotlin"].iter().any(|end| folder.ends_with(end)))
    });
    source_roots.dedup().filter_map(|folder| folder.ancestors().nth(3)).map(Path::to_owned).collect()
}

fn has_build_file(layout: &Layout, folder: &Path) -> bool {
    BUILD_FILES.iter().any(|name| layout.manifests.contains_key(&folder.join(name)))
}

fn test_source_directory(pom: &str) -> Option<String> {
    let pom = roxmltree::Document::parse(pom).ok()?;
    let build = pom.root_element().children().find(|node| node.has_tag_name("build"))?;
    let folder = build.children().find(|node| node.has_tag_name("testSourceDirectory"))?.text()?.trim();
    Some(folder.trim_start_matches("${project.basedir}/").trim_start_matches("${basedir}/").to_owned())
}

/// The folders that a Gradle script gives to its test source sets, as in `sourceSets { test { java.srcDirs = ['checks'] } }`.
fn test_source_folders(script: &str) -> Vec<String> {
    if !script.contains("rcDir") {
        return Vec::new();
    }
    let folders_of = |statement: &Statement| {
        let (setting, values) = statement.text.split_once("rcDir")?;
        let heads = statement.blocks.iter().map(String::as_str).chain([setting]);
        let words = heads.flat_map(|head| head.split(|it: char| !it.is_alphanumeric())).collect_vec();
        let is_for_tests = words.iter().any(|word| is_test_source_set(word));
        let quoted = values.split(['"', '\'']).skip(1).step_by(2).map(|it| it.trim_start_matches("$projectDir/"));
        (!words.contains(&"resources")).then(|| quoted.map(|folder| (is_for_tests, folder.to_owned())).collect_vec())
    };
    let statements = script::statements(script);
    let (tests, others): (Vec<_>, Vec<_>) = statements.iter().filter_map(folders_of).flatten().partition(|it| it.0);
    // A test source set may compile production code too.
    let is_shared = |folder: &String| {
        let folder = Path::new(folder.trim_start_matches('.'));
        let production = others.iter().map(|it| Path::new(&it.1)).chain([Path::new("src/main")]);
        production.into_iter().any(|own| own.starts_with(folder) || folder.starts_with(own) && own.ends_with("main"))
    };
    tests.into_iter().map(|it| it.1).filter(|folder| !is_shared(folder)).collect()
}

#[derive(Default)]
struct Modules {
    /// The folders of the workspace and of its build files.
    roots: FxHashSet<PathBuf>,
    /// The test folders that build files name explicitly.
    test_folders: Vec<PathBuf>,
    /// The modules that are named like one of the [`BACKGROUND_FOLDERS`], but count as ordinary modules because their
    /// parent's build file lists them.
    listed: Vec<PathBuf>,
    names_in_unread_tests: FxHashSet<String>,
}

impl Project for Modules {
    fn role(&self, path: &Path, code: &FileIr) -> Role {
        let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        if code.generated || matches!(stem, "module-info" | "package-info") {
            return Role::Background;
        }
        let folder = source_root(path, code);
        let mut roots = folder.ancestors().filter(|ancestor| self.roots.contains(*ancestor)).peekable();
        let nearest = roots.peek().copied();
        // Build output and resources may hold whole projects, with build files of their own.
        let is_in_listed =
            |root| self.listed.iter().any(|module| module.parent() == Some(root) && path.starts_with(module));
        if roots.any(|root| is_background(&names_below(root, folder)) && !is_in_listed(root)) {
            return Role::Background;
        }
        if self.test_folders.iter().any(|tests| path.starts_with(tests)) {
            return Role::Test;
        }
        let folders = names_below(nearest.unwrap_or(Path::new("")), folder);
        if let Some(role) = source_set_role(&folders) {
            return role;
        }
        let in_test_folder = nearest.is_some() && matches!(*folders, ["test" | "tests", ..] | [.., "test" | "tests"]);
        if in_test_folder || looks_like_test(stem, code) { Role::Test } else { Role::Production }
    }

    fn package(&self, _path: &Path, code: &FileIr) -> Option<Sym> {
        Some(code.package.unwrap_or_default())
    }

    fn facade(&self, path: &Path, code: &FileIr) -> Option<Sym> {
        let stem = path.file_name()?.to_str()?.strip_suffix(".kt")?;
        let (first, rest) = stem.split_at_checked(1)?;
        Some(
            code.facade.unwrap_or_else(|| sym(&format!("{}{}Kt", first.to_uppercase(), rest.replace(['-', '.'], "_")))),
        )
    }

    fn resolve(&self, _from: &Path, specifier: Sym) -> ImportTarget {
        ImportTarget::Package(specifier)
    }

    fn is_in_unread_tests(&self, name: &str) -> bool {
        self.names_in_unread_tests.contains(name)
    }

    fn module_root(&self, path: &Path) -> PathBuf {
        let root = path.ancestors().find(|ancestor| self.roots.contains(*ancestor));
        root.or(path.parent()).unwrap_or(path).to_owned()
    }
}

/// The file's folder without the trailing folders that spell its package, since a package's name says nothing about the
/// file's role.
fn source_root<'p>(path: &'p Path, code: &FileIr) -> &'p Path {
    let folder = path.parent().unwrap_or(path);
    let package = code.package.unwrap_or_default();
    // A package that starts with `test` or `tests` is kept, because tests that lie beside the sources often use one.
    if matches!(package.split('.').next(), Some("test" | "tests")) {
        return folder;
    }
    let strip = |folder: &'p Path, part| folder.parent().filter(|_| folder.ends_with(part));
    package.rsplit('.').try_fold(folder, strip).filter(|_| !package.is_empty()).unwrap_or(folder)
}

fn names_below<'p>(root: &Path, folder: &'p Path) -> Vec<&'p str> {
    folder.strip_prefix(root).unwrap_or(folder).iter().filter_map(|name| name.to_str()).collect()
}

fn is_background(folders: &[&str]) -> bool {
    folders.first().is_some_and(|top| BACKGROUND_FOLDERS.contains(top))
        || matches!(folders, ["src", _, "resources", ..])
}

/// The role that Maven's standard layout, `src/<source set>/java`, assigns to a file.
fn source_set_role(folders: &[&str]) -> Option<Role> {
    let complete = folders.iter().tuple_windows().filter_map(|(&src, &set, &kind)| {
        (src == "src" && (kind.starts_with("java") || matches!(kind, "kotlin" | "groovy" | "resources" | "generated")))
            .then_some((set, kind))
    });
    let (set, kind) = complete.last().or(match folders {
        ["src", set, ..] => Some((*set, "")),
        _ => None,
    })?;
    match set {
        _ if matches!(kind, "resources" | "generated") => Some(Role::Background),
        "jmh" | "generated" => Some(Role::Background),
        "testFixtures" => Some(Role::TestSupport),
        _ if is_test_source_set(set) => Some(Role::Test),
        _ if set == "main" || set.ends_with("Main") => Some(Role::Production),
        _ => None,
    }
}

fn is_test_source_set(name: &str) -> bool {
    let words = heck::AsSnakeCase(name).to_string();
    words.split('_').any(|word| matches!(word, "test" | "tests" | "it" | "itest" | "e2e"))
}

fn looks_like_test(stem: &str, code: &FileIr) -> bool {
    let is_within =
        |from: &str, library| from.strip_prefix(library).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    (stem.starts_with("Test") || ["Test", "Tests", "TestCase", "IT", "Spec"].iter().any(|end| stem.ends_with(end)))
        && code.imports.iter().any(|import| TEST_LIBRARIES.iter().any(|&library| is_within(&import.from, library)))
}

#[cfg(test)]
mod tests;
