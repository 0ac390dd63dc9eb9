//! Sets up the sandbox for one build: the files that its tools may use, and their environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use lacuna_engine::workspace::INSTALLED_PACKAGES;
use lacuna_language::toolchain::sandbox::{Host, SandboxNeeds};

use super::scratch::make_link;
use super::{Build, Scratch, secrets};
use crate::sandbox::{Cache, Mechanism, Policy, Sandbox, Unavailable, installation_of};

/// The user's variables that a confined run keeps: the locale, and where version managers keep their programs.
const KEPT_VARIABLES: [&str; 10] = [
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "TERM",
    "NO_COLOR",
    "ASDF_DATA_DIR",
    "MISE_DATA_DIR",
    "VOLTA_HOME",
];
/// The files in the user's home by which a version manager picks a version.
const VERSION_FILES: [&str; 1] = [".tool-versions"];

/// A running sandbox, and all the environment variables that its commands get.
pub struct Confined {
    pub sandbox: Sandbox,
    pub environment: BTreeMap<String, String>,
}

impl Confined {
    /// Removes `secret_files` from the scratch copy, and starts a sandbox around the copy.
    pub fn start(mechanism: Mechanism, build: &Build, scratch: &Scratch, secret_files: &[PathBuf]) -> Result<Confined> {
        let mut policy = Policy::new(&scratch.aside("sandbox"))?;
        let user_home = env::home_dir().unwrap_or_default();
        let needs = (build.sandbox_needs)(&Host {
            tool: build.toolchain.name(),
            user_home: &user_home,
            sandbox_home: &policy.home_folder(),
            sandbox_temporary: &policy.temporary_folder(),
            has_private_loopback: mechanism.has_private_loopback(),
            variable: &|name| env::var(name).ok().filter(|value| !value.is_empty()),
            output_of: &|command| output_of(command, &scratch.inside(&build.folder)),
        });
        if needs.needs_loopback && !mechanism.has_private_loopback() {
            let tool = build.toolchain.name();
            bail!(Unavailable(format!("{tool} needs a loopback interface, and this system cannot make a private one")));
        }

        for path in secret_files {
            // An environment file is emptied and not removed, since a script may insist that its `.env` exists.
            scratch.put(path, secrets::is_environment_file(path).then_some(b""))?;
        }
        let environment = environment(&policy, &needs, scratch)?;
        allow_tools(&mut policy, &needs, &environment["PATH"], scratch);
        allow_link_targets(&mut policy, scratch);
        policy.hide(&scratch.original);
        policy.allow_writing(&scratch.root);
        furnish_home(&policy, &needs, &user_home)?;

        tracing::debug!(?mechanism, rules = ?policy.rules, "starting the sandbox");
        let sandbox = Sandbox::start(mechanism, &policy).map_err(|error| Unavailable(format!("{error:#}")))?;
        Ok(Confined { sandbox, environment })
    }
}

fn environment(policy: &Policy, needs: &SandboxNeeds, scratch: &Scratch) -> Result<BTreeMap<String, String>> {
    let kept = KEPT_VARIABLES.iter().filter_map(|&name| Some((name.to_owned(), env::var(name).ok()?)));
    let mut environment: BTreeMap<_, _> = kept.chain(needs.variables.iter().cloned()).collect();
    environment.retain(|_, value| !value.is_empty());

    // If the language asks for a folder on PATH, that folder goes in front of the user's PATH.
    let first = environment.get("PATH").map(PathBuf::from);
    let users = env::var_os("PATH").unwrap_or_default();
    let folders = first.into_iter().chain(env::split_paths(&users));
    let in_copy =
        |folder: PathBuf| if folder.starts_with(&scratch.original) { scratch.inside(&folder) } else { folder };
    let path = env::join_paths(folders.map(in_copy))?;
    for (name, value) in [("PATH", path.into()), ("HOME", policy.home_folder()), ("TMPDIR", policy.temporary_folder())]
    {
        environment.insert(name.into(), value.to_string_lossy().into());
    }
    Ok(environment)
}

fn allow_tools(policy: &mut Policy, needs: &SandboxNeeds, path: &str, scratch: &Scratch) {
    // A folder that contains the copy or the work tree is not allowed, since that would expose everything beside them.
    // Folders inside them are covered by their own rules.
    let is_apart = |folder: &PathBuf| {
        let is_related = |root: &&PathBuf| root.starts_with(folder) || folder.starts_with(root);
        folder.is_absolute() && ![&scratch.root, &scratch.original].iter().any(is_related)
    };
    let programs = needs.programs.iter().filter_map(|name| which::which_in(name, Some(path), &scratch.root).ok());
    // A version manager's shims start programs that lie beside their folder.
    let shims = env::split_paths(path).filter(|folder| folder.ends_with("shims")).map(|folder| folder.join("any"));
    let installations = programs.chain(shims).flat_map(|program| installation_of(&program));
    let mut folders: Vec<_> =
        installations.chain(needs.readable.iter().cloned()).chain(env::split_paths(path)).collect();
    folders.sort();
    for folder in folders.into_iter().filter(is_apart) {
        policy.allow_installation(&folder);
    }
    for (source, target) in needs.caches.iter().cloned() {
        policy.add_cache(Cache { source, target });
    }
}

/// Allows what the project's links lead to outside the work tree, such as a package that is linked for development.
fn allow_link_targets(policy: &mut Policy, scratch: &Scratch) {
    for (link, target) in scratch.outward_links() {
        // The link has been removed from the copy if it was taken for a secret.
        if !link.is_symlink() {
            continue;
        }
        // Test runners write their caches into `node_modules`, so a linked `node_modules` is added as a cache.
        if link.ends_with(INSTALLED_PACKAGES) {
            policy.add_cache(Cache { source: target.clone(), target });
        } else {
            policy.allow_installation(&target);
        }
    }
}

/// Fills the sandbox's home folder. It gets the tools' settings files, and a link to each readable path of the user's
/// home folder at the same relative path.
fn furnish_home(policy: &Policy, needs: &SandboxNeeds, user_home: &Path) -> Result<()> {
    let place = |relative: &Path| -> Result<PathBuf> {
        let path = policy.home_folder().join(relative);
        fs::create_dir_all(path.parent().context("a file has no folder")?)?;
        Ok(path)
    };
    for (name, text) in &needs.files {
        fs::write(place(Path::new(name))?, text)?;
    }
    for name in VERSION_FILES.into_iter().filter(|name| user_home.join(name).is_file()) {
        fs::copy(user_home.join(name), place(Path::new(name))?)?;
    }
    let is_cache = |path: &Path| policy.caches.iter().any(|cache| cache.source == path);
    for path in policy.readable().filter(|path| !is_cache(path)) {
        let Ok(relative) = path.strip_prefix(user_home) else { continue };
        let is_linked_already = relative.ancestors().any(|folder| policy.home_folder().join(folder).is_symlink());
        if !is_linked_already && !policy.home_folder().join(relative).exists() {
            make_link(path, &place(relative)?, path.is_dir())?;
        }
    }
    Ok(())
}

fn output_of(command: &str, folder: &Path) -> Option<String> {
    let mut words = command.split(' ');
    let output = Command::new(words.next()?).args(words).current_dir(folder).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}
