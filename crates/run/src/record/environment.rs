//! Finds out whether a recorded value comes from the environment, by recording it a second time with different
//! environment variables.

use std::collections::{BTreeSet, HashMap};
use std::env;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::session::RunSession;

/// The most variables that are set, because a process's environment has a limited size.
const MAX_VARIABLES: usize = 2_000;
/// The made-up value for a variable. It is a number, so that code which parses the variable still runs, and is unlikely
/// to equal any default.
const DECOY: &str = "7193";
/// A zone in which few developers work, so that a result which depends on the zone differs.
const OTHER_TIME_ZONE: &str = "TZ=Pacific/Chatham";
const SWITCH_VALUES: [&str; 8] = ["true", "false", "1", "0", "on", "off", "yes", "no"];
/// Variables whose names start with one of these prefixes are left alone, because the system and the build tools need
/// them.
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

/// A variable that is compared with a string, as in `process.env.MODE === 'live'` or `os.Getenv("MODE") != "live"`.
static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\b([A-Z][A-Z0-9_]{2,})["')\]]*\s*(?:[=!]==?|\.equals\w*\()\s*["'](\w+)["']"#)
        .expect("a valid pattern")
});

/// A value for each environment variable that the build's code may read, as words such as `SHOP_TOKEN=7193`.
///
/// A variable that acts as a switch changes the code's behaviour only for a particular value. So a variable gets the
/// user's own value if that is no secret, or else a string that the code compares it with, and only then a made-up
/// value.
pub fn decoy_variables(session: &RunSession) -> Vec<String> {
    let snapshot = &session.now;
    let is_production = |path| snapshot.role(path).is_some_and(|role| !role.is_test_code());
    let sources =
        snapshot.files().filter(|file| file.path.starts_with(&session.build.root) && is_production(&file.path));
    let texts = sources.map(|file| &*file.text).filter(|text| MENTIONS_ENVIRONMENT.is_match(text)).collect_vec();
    let comparisons = texts.iter().flat_map(|text| COMPARISON.captures_iter(text));
    let compared: HashMap<&str, &str> = comparisons.map(|found| found.extract::<2>().1.into()).collect();

    let in_files = &session.scratch_build.secrets().variables;
    let users_value = |name: &str| {
        let in_file = || in_files.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        env::var(name).ok().or_else(in_file)
    };
    let is_no_secret = |value: &String| {
        let is_literal = |text: &&str| text.contains(&format!("\"{value}\"")) || text.contains(&format!("'{value}'"));
        !value.is_empty() && (SWITCH_VALUES.contains(&value.as_str()) || texts.iter().any(is_literal))
    };
    let assignment = |name: &str| match users_value(name).filter(is_no_secret) {
        Some(value) => format!("{name}={value}"),
        None => format!("{name}={}", compared.get(name).unwrap_or(&DECOY)),
    };

    let names = texts.iter().flat_map(|text| VARIABLE_NAME.captures_iter(text)).map(|found| found.extract::<1>().1[0]);
    let names: BTreeSet<_> = names.filter(|name| !is_reserved(name)).collect();
    // If there are too many variables, those that the user has set are kept first.
    names
        .into_iter()
        .sorted_by_cached_key(|name| users_value(name).is_none())
        .take(MAX_VARIABLES)
        .map(assignment)
        .chain([OTHER_TIME_ZONE.into()])
        .collect()
}

fn is_reserved(name: &str) -> bool {
    let is_for_go = name.starts_with("GO") && !name.contains('_');
    let is_for_scripts = ["CXX", "CLASSPATH", "M2_HOME", "OSTYPE", "IFS"].contains(&name);
    is_for_go || is_for_scripts || RESERVED.iter().any(|start| name.starts_with(start))
}
