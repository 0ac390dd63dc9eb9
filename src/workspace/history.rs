//! A workspace as it was in an earlier commit. Git is only asked to read: the work tree and the index stay untouched.

use std::collections::BTreeSet;
use std::io::{BufRead, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::read::decode;
use super::{Root, interpret, is_relevant};
use crate::audit::Activity;
use crate::config;
use crate::engine::{Change, Snapshot};
use crate::syntax::Parser;

/// What takes `now` back to the merge base of a revision and `HEAD`. The settings stay today's, so that a rule which is
/// switched on does not make old findings look new.
pub fn back_to_merge_base(root: &Path, revision: &str, now: &Snapshot) -> Result<Vec<Change>> {
    ensure!(root.join(".git").exists(), "--base needs a git repository, and {} is in none", root.display());
    let listing = git(root, &["ls-tree", "-r", "-z", &merge_base(root, revision)?], Stdio::null())?;
    let listing = String::from_utf8_lossy(&listing);
    let present: BTreeSet<&Path> = now.paths().filter(|path| path.starts_with(root)).collect();

    let (mut blobs, mut known) = (Vec::new(), BTreeSet::new());
    for (entry, name) in listing.split('\0').filter_map(|entry| entry.split_once('\t')) {
        let path: PathBuf = root.iter().chain(Path::new(name)).collect();
        let is_read = || present.contains(&*path) || Root::tree(root).admits(&path, false);
        // The other modes are links and submodules, whose files stay as they are now.
        if entry.starts_with("100") && is_relevant(&path) && !config::is_settings_file(&path) && is_read() {
            blobs.push((entry.rsplit(' ').next().unwrap_or_default(), path.clone()));
        }
        known.insert(path);
    }

    let is_added = |path: &&Path| !path.ancestors().any(|part| known.contains(part));
    let mut changes: Vec<_> = present.into_iter().filter(is_added).map(|path| Change::Remove(path.into())).collect();
    let contents = read_blobs(root, blobs.iter().map(|blob| blob.0))?;
    changes.par_extend(blobs.par_iter().zip(contents).flat_map_iter(|((_, path), bytes)| {
        let contents = decode(&bytes);
        match now.file(path) {
            Some(file) if file.text == contents.text => Vec::new(),
            _ => interpret(&mut Parser::default(), path, contents),
        }
    }));
    Ok(changes)
}

/// The commits of the 90 days up to `HEAD`, so that the answer does not depend on the day on which it is asked for.
/// None outside a repository, and before its first commit.
pub fn recent_activity(root: &Path) -> Option<Activity> {
    const RECENT_SECONDS: i64 = 90 * 24 * 60 * 60;
    let log = |options: &[&str]| {
        let arguments = [&["--git-dir=.git", "log", "--no-show-signature"], options].concat();
        git(root, &arguments, Stdio::null()).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };
    let latest: i64 = log(&["-1", "--format=%ct"])?.trim().parse().ok()?;
    let since = format!("--max-age={}", (latest - RECENT_SECONDS).max(0));
    let names = log(&[&since, "--format=", "--name-only", "--no-renames", "-z"])?;
    Some(Activity::from_iter(paths_in(root, &names).counts()))
}

fn paths_in(root: &Path, names: &str) -> impl Iterator<Item = PathBuf> {
    names.split('\0').filter(|name| !name.is_empty()).map(|name| root.iter().chain(Path::new(name)).collect())
}

fn merge_base(root: &Path, revision: &str) -> Result<String> {
    let line = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim().to_owned();
    let name = format!("{revision}^{{commit}}");
    let commit = git(root, &["rev-parse", "--verify", "--end-of-options", &name], Stdio::null())
        .with_context(|| format!("cannot find the revision `{revision}`, which a CI job may have to fetch first"))?;
    let base = git(root, &["merge-base", &line(commit), "HEAD"], Stdio::null());
    base.map(line).with_context(|| {
        format!("`{revision}` and HEAD have no merge base; in a shallow clone, run `git fetch --unshallow` first")
    })
}

fn read_blobs<'a>(root: &Path, mut ids: impl Iterator<Item = &'a str>) -> Result<Vec<Vec<u8>>> {
    // From a file, since with a pipe each side could wait for the other.
    let mut requests = tempfile::tempfile()?;
    ids.try_for_each(|id| writeln!(requests, "{id}"))?;
    requests.rewind()?;
    let answers = git(root, &["cat-file", "--batch"], requests.into())?;
    let (mut rest, mut blobs) = (&answers[..], Vec::new());
    while let Some(header) = (&mut rest).lines().next().transpose()? {
        let size = header.rsplit(' ').next().and_then(|size| size.parse().ok());
        let mut blob = vec![0; size.with_context(|| format!("git cannot read a file of the base: {header}"))?];
        rest.read_exact(&mut blob)?;
        rest.skip_until(b'\n')?;
        blobs.push(blob);
    }
    Ok(blobs)
}

fn git(root: &Path, arguments: &[&str], input: Stdio) -> Result<Vec<u8>> {
    let run = Command::new("git").args(arguments).current_dir(root).stdin(input).output();
    let Output { status, stdout, stderr } = run.context("cannot run git")?;
    match String::from_utf8_lossy(&stderr).trim() {
        _ if status.success() => Ok(stdout),
        "" => bail!("git {} found nothing", arguments[0]),
        reason => bail!("{reason}"),
    }
}
