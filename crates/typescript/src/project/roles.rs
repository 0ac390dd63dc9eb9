//! Decides a file's role from the conventions of test runners and build tools.

use std::ffi::OsStr;
use std::path::Path;

use lacuna_ir::{FileIr, FuncId, Node, NodeId, Role, Sym};

pub const OUTPUT_FOLDERS: [&str; 3] = ["dist", "build", "out"];

/// Folders of tooling. These names count only directly in a package, since further down they may be product code.
const TOOL_FOLDERS: &[&str] = &["coverage", "scripts", "bench", "benchmark", "benchmarks"];
const FOREIGN_FOLDERS: &[&str] = &[
    "node_modules",
    "bower_components",
    "vendor",
    "vendored",
    "third_party",
    "third-party",
    "generated",
    "__generated__",
];
/// Folders that a web server serves unchanged. Scripts there are mostly copies of libraries.
const SERVED_FOLDERS: &[&str] = &["assets", "public", "static", "webapp", "www", "wwwroot"];
const TEST_FOLDERS: &[&str] = &["__tests__", "__test__", "test", "tests", "spec", "e2e"];
const FIXTURE_FOLDERS: &[&str] = &["__mocks__", "__fixtures__", "mocks", "fixtures", "testdata"];
/// The words before the extension that mark a test file, as in `price.test.ts`.
const TEST_MARKS: &[&str] = &["test", "tests", "spec", "test-d", "spec-d", "cy", "e2e"];
const SUPPORT_MARKS: &[&str] = &["mock", "mocks", "fixture", "fixtures", "stub", "fake"];
const BACKGROUND_MARKS: &[&str] = &["stories", "story", "bench", "benchmark", "generated", "gen"];
/// The names of test support files and folders, in lower case and without punctuation.
const SUPPORT_NAMES: &[&str] = &[
    "cypress",
    "jestsetup",
    "setupjest",
    "setuptest",
    "setuptests",
    "setupvitest",
    "spechelper",
    "spechelpers",
    "testhelper",
    "testhelpers",
    "testing",
    "testingutils",
    "testsetup",
    "testsupport",
    "testutil",
    "testutils",
    "vitestsetup",
];
const RUNNERS: &[&str] = &[
    "@badeball/cypress-cucumber-preprocessor",
    "@cucumber/cucumber",
    "@jest/globals",
    "@playwright/test",
    "@testing-library",
    "ava",
    "bun:test",
    "chai",
    "cucumber",
    "jasmine",
    "jest-cucumber",
    "mocha",
    "node:test",
    "playwright-bdd",
    "qunit",
    "sinon",
    "tap",
    "tape",
    "uvu",
    "vitest",
];

/// The role of a file. `root` is the workspace's folder and `package` the folder of the file's package. Only the
/// folders below `root` count, because a workspace may itself be in a folder named `test`. `has_own_test` tells whether
/// a test such as `a.test.ts` is beside the file, in which case a folder's name alone does not make the file a test
/// helper.
pub fn role(path: &Path, root: &Path, package: &Path, code: &FileIr, has_own_test: impl Fn() -> bool) -> Role {
    let folders_below = |top: &Path| -> Vec<&str> {
        let below = path.parent().and_then(|folder| folder.strip_prefix(top).ok());
        below.into_iter().flatten().filter_map(OsStr::to_str).collect()
    };
    let folders = folders_below(root);
    let in_package = folders_below(package);
    let is_under = |names: &[&str]| folders.iter().any(|folder| names.contains(folder));
    let starts_in = |names: &[&str]| in_package.first().is_some_and(|folder| names.contains(folder));
    let stem = path.file_stem().and_then(OsStr::to_str).unwrap_or_default();
    let mark = stem.rsplit_once('.').map_or("", |(_, mark)| mark);

    if matches!(mark, "d" | "min")
        || is_under(FOREIGN_FOLDERS)
        || (is_served(path, &in_package) && !is_test_name(stem, mark))
        || is_bundle(path, stem)
        || (starts_in(&OUTPUT_FOLDERS) && !is_test_source(path, mark))
    {
        Role::Background
    } else if is_test_name(stem, mark) && (stem != "spec" || declares_tests(code)) {
        Role::Test
    } else if is_support_name(stem) || SUPPORT_MARKS.contains(&mark) || is_under(FIXTURE_FOLDERS) {
        Role::TestSupport
    } else if is_tool_config(stem, &in_package) || BACKGROUND_MARKS.contains(&mark) {
        Role::Background
    } else if is_under(TEST_FOLDERS) || declares_tests(code) {
        Role::Test
    } else if (folders.iter().any(|folder| is_support_name(folder)) && !has_own_test()) || loads_runner(code) {
        Role::TestSupport
    } else if code.generated
        || starts_in(TOOL_FOLDERS)
        || folders.first().is_some_and(|folder| folder.starts_with("bench"))
        || is_under(&["bench", "benchmarks", "__benchmarks__"])
        || folders.iter().any(|folder| folder.starts_with('.') || *folder == "stories")
    {
        Role::Background
    } else {
        Role::Production
    }
}

pub fn holds_fixtures(folder: &OsStr) -> bool {
    folder.to_str().is_some_and(|folder| TEST_FOLDERS.contains(&folder) || FIXTURE_FOLDERS.contains(&folder))
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "js")
}

fn is_served(path: &Path, folders_in_package: &[&str]) -> bool {
    let is_jvm_resource = folders_in_package
        .windows(3)
        .any(|folders| matches!(folders, ["src", "main" | "test", "resources" | "webapp"]));
    let mut outside_sources = folders_in_package.iter().take_while(|folder| **folder != "src");
    is_jvm_resource || (is_script(path) && outside_sources.any(|folder| SERVED_FOLDERS.contains(folder)))
}

/// Whether a file is a bundle, like `chart.bundle.js`, `chart-min.js` or `chart-2.1.4.js`.
fn is_bundle(path: &Path, stem: &str) -> bool {
    let mut words = stem.rsplit(['.', '-']);
    let is_number = |word: &str| word.trim_start_matches('v').parse::<u32>().is_ok();
    is_script(path)
        && match (words.next(), words.next()) {
            (Some("min" | "bundle" | "umd"), Some(_)) => true,
            (Some(last), Some(before)) => is_number(last) && is_number(before) && stem.contains('.'),
            _ => false,
        }
}

fn is_test_name(stem: &str, mark: &str) -> bool {
    matches!(stem, "test" | "spec")
        || TEST_MARKS.contains(&mark)
        || mark.ends_with("-spec")
        || mark.ends_with("-test")
        || stem.ends_with("_test")
}

/// Whether a file is a test in TypeScript, which a person wrote even if it is in a folder such as `build`.
fn is_test_source(path: &Path, mark: &str) -> bool {
    TEST_MARKS.contains(&mark) && path.extension().is_some_and(|extension| extension == "ts" || extension == "tsx")
}

/// Whether a name, or its last dotted word as in `user.test-utils`, is that of test support.
fn is_support_name(name: &str) -> bool {
    [name, name.rsplit('.').next().unwrap_or(name)].iter().any(|name| {
        let letters: String =
            name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
        SUPPORT_NAMES.contains(&letters.as_str())
    })
}

/// Whether a file configures a tool. Among the sources, a file such as `app.config.ts` is product code.
fn is_tool_config(stem: &str, folders_in_package: &[&str]) -> bool {
    let is_among_sources = folders_in_package.iter().any(|folder| matches!(*folder, "src" | "lib" | "app"));
    let is_config = stem.split('.').skip(1).any(|word| matches!(word, "config" | "conf" | "workspace"));
    stem.starts_with('.') || matches!(stem, "gulpfile" | "Gruntfile") || (is_config && !is_among_sources)
}

/// Whether a file's top-level code declares a test or a suite with a runner's global or imported function. That holds for
/// every file that a configuration such as `testMatch` selects, however the configuration is computed.
fn declares_tests(code: &FileIr) -> bool {
    let declares = |statement: NodeId| {
        let (Some(callee), [_, .., body]) = (code.callee(statement), code.arguments(statement)) else {
            return false;
        };
        let is_runners = |name: Sym| {
            let own = code.globals.iter().any(|global| global.0 == name);
            matches!(name.as_str(), "describe" | "it" | "test" | "suite") && (!own || loads_runner(code))
        };
        matches!(code[*body], Node::Function(_))
            && code.descendants(callee).any(|part| matches!(code[part], Node::Name { name, .. } if is_runners(name)))
    };
    // Tests behind a condition, such as `import.meta.vitest`, are part of a production file.
    let is_certain = |node: NodeId| !code.ancestors(node).any(|outer| matches!(code[outer], Node::If { .. }));
    code[FuncId::TOP_LEVEL].body.is_some_and(|body| code.descendants(body).filter(|&it| declares(it)).any(is_certain))
}

fn loads_runner(code: &FileIr) -> bool {
    let imported = code.imports.iter().filter(|import| !import.type_only).map(|import| import.from);
    let required = code.nodes().iter().filter_map(|node| match *node {
        Node::Load { specifier, deferred: false } => Some(specifier),
        _ => None,
    });
    imported.chain(required).any(|specifier| {
        let is_part_of =
            |runner: &&str| specifier.strip_prefix(runner).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        RUNNERS.iter().any(is_part_of)
    })
}
