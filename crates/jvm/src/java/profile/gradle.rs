//! Reads the Gradle scripts that apply to a module: its own, those above it, and its convention plugins.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_language::Layout;
use lacuna_language::profile::{Build, Dependency, manifests_above};
use oxc_resolver::PathUtil;
use regex::Regex;

use super::catalog::Catalog;
use super::libraries::works_at_run_time;
use super::script::{self, Statement, statements};
use super::{oldest_release, unpack_starters};

/// The configurations that unit tests are compiled with.
const COMPILE_TIME: &str =
    "api implementation compile testApi testImplementation testCompile testCompileOnly testFixturesApi";
const RUN_TIME: &str = "runtime runtimeOnly testRuntime testRuntimeOnly";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static RELEASE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:sourceCompatibility|\brelease(?:\.set)?|LanguageVersion\.of|jvmToolchain)[\s=("']+(?:JavaVersion\.(?:VERSION_|toVersion\(["']?))?(\d[\d._]*)"#,
    )
});
/// Matches a catalog accessor: `libs.junit.jupiter`, or `libs.findLibrary("junit-jupiter")` in a convention plugin.
static ACCESSOR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\b(\w+)\.(?:find(Library|Bundle)\(["']([\w.-]+)|([\w.]+))"#));
static MAP_NOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\bname\s*[:=]\s*["']([^"']+)["'](?:\s*,\s*version\s*[:=]\s*["']([^"']+))?"#));
/// Matches a platform dependency, which only sets versions and adds no library.
static PLATFORM: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:platform|enforcedPlatform)\s*\("));

/// Reads a module's Gradle build, or returns `None` if no script is in its folder or above it.
pub fn read(layout: &Layout, root: &Path) -> Option<Build> {
    read_with_statements(layout, root).map(|(build, _)| build)
}

/// Like [`read`], but also returns the statements of all the scripts that apply to the module.
pub fn read_with_statements(layout: &Layout, root: &Path) -> Option<(Build, Vec<Statement>)> {
    let mut scripts = manifests_above(layout, root);
    scripts.retain(|(path, _)| script_name(path).is_some());
    let is_kotlin = scripts.first()?.0.extension().is_some_and(|extension| extension == "kts");
    let build = Build { tool: Some(if is_kotlin { "Gradle (Kotlin)" } else { "Gradle (Groovy)" }), ..Build::default() };
    let mut reader = Reader {
        layout,
        root,
        catalogs: Vec::new(),
        seen: Vec::new(),
        exclusions: Vec::new(),
        applied: Vec::new(),
        build,
    };
    reader.find_catalogs();
    for (path, text) in scripts {
        let is_own = path.parent() == Some(root) && is_build_script(path, root);
        if is_own || script_name(path) == Some("build") {
            reader.read(path, text, is_own);
        }
    }
    let Reader { mut build, exclusions, applied, .. } = reader;
    unpack_starters(&mut build.dependencies, |_, part| exclusions.iter().any(|excluded| excluded == part));
    Some((build, applied))
}

/// A script's name without its extensions: `build` for `build.gradle.kts`.
fn script_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.trim_end_matches(".kts").strip_suffix(".gradle")
}

/// Whether a script is a module's build script. Some builds name each module's script after the module.
fn is_build_script(path: &Path, module: &Path) -> bool {
    script_name(path).is_some_and(|name| name == "build" || module.ends_with(name))
}

struct Reader<'l> {
    layout: &'l Layout,
    root: &'l Path,
    catalogs: Vec<Catalog<'l>>,
    seen: Vec<(&'l Path, bool)>,
    exclusions: Vec<String>,
    applied: Vec<Statement>,
    build: Build,
}

impl<'l> Reader<'l> {
    fn find_catalogs(&mut self) {
        for (path, text) in &self.layout.manifests {
            let serves_module = path.ancestors().nth(2).is_some_and(|top| self.root.starts_with(top));
            match serves_module.then(|| Catalog::read(path, text)).flatten() {
                Some(Ok(catalog)) => self.catalogs.push(catalog),
                Some(Err(reason)) => self.build.problems.push((path.clone(), reason)),
                None => {}
            }
        }
    }

    /// Reads one script. `is_own` says whether it configures the module directly. If not, only blocks such as
    /// `subprojects` and `allprojects`, which configure other projects, are read.
    fn read(&mut self, path: &'l Path, text: &str, is_own: bool) {
        if self.seen.contains(&(path, is_own)) {
            return;
        }
        self.seen.push((path, is_own));
        let mut releases = Vec::new();
        for statement in statements(text) {
            let applies = self.applies(&statement, is_own);
            if statement.verb() == "apply"
                && statement.text.contains("from")
                && (applies || statement.blocks.is_empty())
            {
                self.apply_script(&statement, applies);
            } else if applies {
                releases.extend(RELEASE.captures(&statement.text).map(|release| release[1].to_owned()));
                self.interpret(path, &statement);
                self.applied.push(statement);
            }
        }
        self.build.language_version = oldest_release(releases.iter()).or(self.build.language_version.take());
    }

    fn applies(&self, statement: &Statement, is_own: bool) -> bool {
        let is_this_module = |project: &str| project.rsplit(':').next().is_some_and(|name| self.root.ends_with(name));
        let is_switched_off = statement.text.ends_with("apply false") || statement.text.ends_with("apply(false)");
        let verdict = |head: &String| match script::verb(head) {
            "buildscript" | "constraints" | "pluginManagement" | "dependencyManagement" => Some(false),
            "allprojects" => Some(true),
            "subprojects" => Some(!is_own),
            "configure" if head.contains("projects") || head.contains("Projects") => Some(!is_own),
            "project" if head.contains(':') => Some(script::texts(head).any(is_this_module)),
            // Other test suites have dependencies of their own.
            _ if head.contains("JvmTestSuite") && !head.split(|it: char| !it.is_alphanumeric()).contains(&"test") => {
                Some(false)
            }
            _ => None,
        };
        !is_switched_off && statement.blocks.iter().filter_map(verdict).reduce(|a, b| a && b).unwrap_or(is_own)
    }

    fn interpret(&mut self, path: &Path, statement: &Statement) {
        let verb = statement.verb();
        let is_among = |configurations: &str| configurations.split(' ').any(|name| name == verb);
        if statement.is_in("plugins") || verb == "apply" {
            let bare = statement.text.trim_matches('`');
            let mut texts = statement.texts();
            let mut plugins = self.in_catalogs(path, statement);
            plugins.push(Dependency::new(texts.next().unwrap_or(bare), texts.next(), path));
            plugins.iter().for_each(|plugin| self.apply_convention(&plugin.name));
            self.build.dependencies.extend(plugins);
        } else if verb == "useJUnitJupiter" {
            self.build.dependencies.push(Dependency::new("junit-jupiter", statement.texts().next(), path));
        } else if verb == "exclude" {
            self.exclusions.extend(statement.texts().map(String::from));
        } else if (is_among(COMPILE_TIME) || is_among(RUN_TIME)) && !PLATFORM.is_match(&statement.text) {
            let coordinates = statement.texts().filter_map(|notation| {
                let mut parts = notation.split(':');
                Some(Dependency::new(parts.nth(1)?, parts.next(), path))
            });
            let mapped = MAP_NOTATION.captures_iter(&statement.text);
            let mapped = mapped.map(|map| Dependency::new(&map[1], map.get(2).map(|it| it.as_str()), path));
            // `kotlin("test")` is short for the artifact `kotlin-test`.
            let short = statement.texts().next().filter(|_| statement.text.contains("kotlin("));
            let short = short.map(|module| Dependency::new(&format!("kotlin-{module}"), None, path));
            let all = coordinates.chain(short).chain(mapped).chain(self.in_catalogs(path, statement));
            self.build.dependencies.extend(all.filter(|it| is_among(COMPILE_TIME) || works_at_run_time(&it.name)));
        }
    }

    fn in_catalogs(&self, path: &Path, statement: &Statement) -> Vec<Dependency> {
        let mut found = Vec::new();
        for reference in ACCESSOR.captures_iter(&statement.text) {
            let (accessor, is_by_name) = match (reference.get(2), reference.get(3).or(reference.get(4))) {
                (Some(kind), Some(alias)) if kind.as_str() == "Bundle" => (format!("bundles.{}", alias.as_str()), true),
                (kind, alias) => (alias.map_or("", |it| it.as_str()).trim_end_matches(".get").into(), kind.is_some()),
            };
            let catalogs = self.catalogs.iter().filter(|catalog| is_by_name || *catalog.name == reference[1]);
            found.extend(catalogs.flat_map(|catalog| catalog.look_up(&accessor, path)));
        }
        found
    }

    /// Reads a convention plugin, which is a script in `buildSrc` or in another included build.
    fn apply_convention(&mut self, id: &str) {
        let is_plugin = |path: &Path| {
            let is_source = path.iter().tuple_windows().any(|(src, set)| src == "src" && set == "main");
            // The id of a plugin that is a Kotlin script starts with the script's package, as in `com.shop.testing`.
            is_source && script_name(path).is_some_and(|name| id == name || id.ends_with(&format!(".{name}")))
        };
        if let Some((path, text)) = self.layout.manifests.iter().find(|(path, _)| is_plugin(path)) {
            self.read(path, text, true);
        }
    }

    /// Reads the script of a statement such as `apply from: "$rootDir/gradle/tests.gradle"`.
    fn apply_script(&mut self, statement: &Statement, is_own: bool) {
        let Some(written) = statement.texts().last() else { return };
        let relative = written.split('/').filter(|part| !part.contains('$')).join("/");
        let mut places = self.root.ancestors().map(|folder| folder.normalize_with(&relative));
        if let Some((path, text)) = places.find_map(|place| self.layout.manifests.get_key_value(&place)) {
            self.read(path, text, is_own);
        }
    }
}
