//! Finds the files of a scratch copy that may hold the user's credentials, so that made-up code does not see them.
//!
//! A file that git tracks is never a secret. Of the others, builds need generated code and data, so the choice goes by
//! whether git ignores a file and by its name.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use lacuna_engine::workspace::{INSTALLED_PACKAGES, is_build_output, listed_paths};

use super::Scratch;

const KEY_EXTENSIONS: [&str; 10] = ["pem", "key", "p8", "p12", "pfx", "jks", "keystore", "gpg", "tfstate", "tfvars"];
const SETTINGS_EXTENSIONS: [&str; 12] =
    ["json", "yaml", "yml", "toml", "properties", "ini", "conf", "cfg", "config", "xml", "txt", "sh"];
const SECRET_WORDS: [&str; 12] = [
    "secret",
    "secrets",
    "credential",
    "credentials",
    "token",
    "tokens",
    "password",
    "passwords",
    "key",
    "keys",
    "certs",
    "private",
];
/// A source file with one of these words in its name or its folder's holds a developer's own settings.
const SETTINGS_WORDS: [&str; 5] = ["config", "configuration", "settings", "env", "local"];
/// Some projects ignore their lock file, and a package manager does not start without it.
const LOCK_FILES: [&str; 3] = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml"];

/// The secret files of the copy, by their paths in the work tree.
pub fn find(scratch: &Scratch) -> Vec<PathBuf> {
    let root = &scratch.original;
    let tracked = HashSet::<PathBuf>::from_iter(listed_paths(root, &["ls-files", "-z", "--recurse-submodules"]));
    let not_ignored: HashSet<_> =
        entries(WalkBuilder::new(root).require_git(false).parents(false).ignore(false)).collect();
    let is_secret = |path: &Path| {
        if is_environment_file(path) {
            return true;
        }
        if not_ignored.contains(path) || !path.exists() || path.ancestors().any(is_build_output) {
            return false;
        }
        let is_ignored_by_name = path.parent().is_some_and(|folder| not_ignored.contains(folder));
        let relative = path.strip_prefix(root).unwrap_or(path);
        if is_ignored_by_name { may_be_settings(relative) } else { has_secret_name(relative) }
    };

    let copied = entries(WalkBuilder::new(&scratch.root).standard_filters(false)).filter(|path| !path.is_dir());
    let untracked = copied.map(|path| scratch.outside(&path)).filter(|path| !tracked.contains(path));
    let (mut secrets, others): (Vec<_>, Vec<_>) = untracked.partition(|path| is_secret(path));
    // The user's own suite has run in the copy, and its build has copied resources into the output folder.
    let names: HashSet<_> = secrets.iter().filter_map(|path| path.file_name()).map(OsStr::to_owned).collect();
    let is_built_copy = |path: &PathBuf| {
        path.file_name().is_some_and(|name| names.contains(name)) && path.ancestors().any(is_build_output)
    };
    secrets.extend(others.into_iter().filter(is_built_copy));
    secrets
}

/// `.env`, `.env.local`, `.envrc` and `prod.env`, but not the examples of them that a project ships.
pub fn is_environment_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_example = [".example", ".sample", ".template", ".dist"].iter().any(|ending| name.ends_with(ending));
    (name == ".envrc" || name.starts_with(".env.") || name.ends_with(".env")) && !is_example
}

/// For a file that git ignores among files that it does not, such as `config/local.json`.
fn may_be_settings(path: &Path) -> bool {
    if lacuna_language::language_of(path).is_some() {
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        let names = [path.file_stem().unwrap_or_default(), folder];
        return names.iter().any(|name| has_word(name, &SETTINGS_WORDS) || has_word(name, &SECRET_WORDS));
    }
    let is_for_the_build = LOCK_FILES.iter().chain(&["gradlew", "mvnw"]).any(|name| path.ends_with(name));
    let is_settings_format = path.extension().is_none() || has_extension(path, &SETTINGS_EXTENSIONS);
    !is_for_the_build && (is_settings_format || has_secret_name(path))
}

/// For a file in an ignored folder, such as `.aws/config` or `deploy/server.pem`. Generated code stays.
fn has_secret_name(path: &Path) -> bool {
    let folders = || path.iter().rev().skip(1);
    let is_in_secret_folder =
        folders().any(|name| [".aws", ".ssh", ".kube", ".gnupg"].iter().any(|known| name == *known));
    let is_code = lacuna_language::language_of(path).is_some() || has_extension(path, &["class", "jar", "zip", "map"]);
    let has_secret_word = path.iter().any(|name| has_word(name, &SECRET_WORDS));
    is_in_secret_folder || has_extension(path, &KEY_EXTENSIONS) || (has_secret_word && !is_code)
}

fn has_word(name: &OsStr, words: &[&str]) -> bool {
    let name = heck::AsSnakeCase(name.to_string_lossy()).to_string();
    name.split('_').any(|word| words.contains(&word))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn entries(walk: &mut WalkBuilder) -> impl Iterator<Item = PathBuf> + use<> {
    walk.hidden(false).filter_entry(|entry| entry.file_name() != INSTALLED_PACKAGES && entry.file_name() != ".git");
    walk.build().flatten().map(ignore::DirEntry::into_path)
}
