//! Finds out whether a recorded value comes from the environment, by giving the second recording another one.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use lacuna_engine::Snapshot;
use regex::Regex;

use crate::runner::Build;

/// An upper limit, because a process's environment has a limited size.
const MAX_VARIABLES: usize = 2_000;
/// A number, so that code which parses a variable still runs, and one that no default is likely to be.
const DECOY: &str = "7193";
/// The starts of the names of variables that the system and the build tools need as they are.
const RESERVED: [&str; 22] = [
    "PATH", "HOME", "PWD", "TMP", "TEMP", "SHELL", "LANG", "LC_", "TZ", "LD_", "DYLD_", "XDG_", "NODE_", "NPM_",
    "YARN_", "JEST_", "VITEST", "JAVA_", "JDK_", "MAVEN_", "GRADLE_", "CGO_",
];

/// Code that may read the environment, as in `process.env`, `os.Getenv`, a struct tag `env:"…"` or Spring's `${NAME}`.
static MENTIONS_ENVIRONMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)env|config|\$\{[A-Z]").expect("a valid pattern"));
static VARIABLE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\b([A-Z][A-Z0-9_]{2,})\b|(?:[eE]nv\.|[eE]nv[(\[]["'])([a-z]\w+)"#).expect("a valid pattern")
});

/// A made-up value for each variable that the build's code may read, as words such as `SHOP_TOKEN=7193`.
pub fn decoy_variables(snapshot: &Snapshot, build: &Build) -> Vec<String> {
    let is_production = |path| snapshot.role(path).is_some_and(|role| !role.is_test_code());
    let sources = snapshot.files().filter(|file| file.path.starts_with(&build.root) && is_production(&file.path));
    let texts = sources.map(|file| &*file.text).filter(|text| MENTIONS_ENVIRONMENT.is_match(text));
    let names = texts.flat_map(|text| VARIABLE_NAME.captures_iter(text)).map(|found| found.extract::<1>().1[0]);
    let mut names: Vec<_> = names.filter(|name| !is_reserved(name)).collect::<BTreeSet<_>>().into_iter().collect();
    // If there are too many, those that the user has set matter most.
    names.sort_by_key(|name| std::env::var_os(name).is_none());
    names.into_iter().take(MAX_VARIABLES).map(|name| format!("{name}={DECOY}")).collect()
}

fn is_reserved(name: &str) -> bool {
    let is_for_go = name.starts_with("GO") && !name.contains('_');
    let is_for_scripts = ["CXX", "CLASSPATH", "M2_HOME", "OSTYPE", "IFS"].contains(&name);
    is_for_go || is_for_scripts || RESERVED.iter().any(|start| name.starts_with(start))
}
