//! Reads earlier states of a workspace from git. Git is only asked to read: no file is checked out or staged.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use lacuna_analysis::affected::ChangedFile;
use lacuna_analysis::audit::Activity;
use lacuna_language::syntax::Parser;
use lacuna_semantic::config;
use rayon::prelude::*;

use super::read::decode;
use super::scope::is_within;
use super::{Root, interpret, is_relevant};
use crate::{Change, Snapshot};

/// The changes that turn `now` into the merge base of a revision and `HEAD`. The current settings are kept, so that a
/// newly enabled rule does not make old findings look new.
pub fn back_to_merge_base(root: &Path, revision: &str, now: &Snapshot) -> Result<Vec<Change>> {
    let listing = list_tree(root, &merge_base(root, revision)?)?;
    let present: BTreeSet<&Path> = now.paths().filter(|path| path.starts_with(root)).collect();

    let mut blobs = Vec::new();
    let mut known = BTreeSet::new();
    for (path, blob) in listing {
        let is_read = || present.contains(&*path) || Root::tree(root).admits_tracked(&path, false);
        // Files behind symbolic links and in submodules have no blob, and stay as they are now.
        if let Some(blob) = blob.filter(|_| is_relevant(&path) && !config::is_settings_file(&path) && is_read()) {
            blobs.push((blob, path.clone()));
        }
        known.insert(path);
    }

    let is_added = |path: &&Path| !path.ancestors().any(|part| known.contains(part));
    let mut changes: Vec<_> = present.into_iter().filter(is_added).map(|path| Change::Remove(path.into())).collect();
    let contents = read_blobs(root, blobs.iter().map(|blob| &*blob.0))?;
    changes.par_extend(blobs.par_iter().zip(contents).flat_map_iter(|((_, path), bytes)| {
        let contents = decode(&bytes);
        match now.file(path) {
            Some(file) if file.text == contents.text => Vec::new(),
            _ => interpret(&mut Parser::default(), path, contents),
        }
    }));
    Ok(changes)
}

/// The files on disk that differ from the merge base of a revision and `HEAD`: committed or not, and tracked or not.
pub fn changes_since(root: &Path, revision: &str, now: &Snapshot) -> Result<Vec<ChangedFile>> {
    let base = merge_base(root, revision)?;
    let tracked = ["diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", &base, "--"];
    let untracked = ["ls-files", "--others", "--exclude-standard", "-z"];
    let names = [git(root, &tracked, Stdio::null())?, git(root, &untracked, Stdio::null())?].concat();
    let mut paths: BTreeSet<_> = paths_in(root, &String::from_utf8_lossy(&names)).collect();
    // Git reports a changed submodule but not its files, and a link's changed target but not the link.
    let is_hidden_change = |path: &&Path| {
        let target = path.is_symlink().then(|| dunce::canonicalize(path).ok()).flatten();
        is_within(path, &paths) || target.is_some_and(|target| paths.contains(&target))
    };
    paths.extend(now.paths().filter(is_hidden_change).map(Path::to_owned).collect_vec());

    let listing = list_tree(root, &base)?;
    let blob = |path: &Path| listing.get(path)?.as_deref().filter(|_| ChangedFile::may_be_compiled(path));
    let mut contents = read_blobs(root, paths.iter().filter_map(|path| blob(path)))?.into_iter();
    let with_contents = paths.into_iter().map(|path| (blob(&path).and_then(|_| contents.next()), path)).collect_vec();
    let change = |(bytes, path): (Option<Vec<u8>>, PathBuf)| {
        let old_text = bytes.map(|bytes| decode(&bytes).text);
        let before = old_text.clone().and_then(|text| lacuna_language::parse(&mut Parser::default(), &path, text));
        ChangedFile { is_deleted: !path.exists(), path, before, old_text }
    };
    Ok(with_contents.into_par_iter().map(change).collect())
}

/// The commit id of `HEAD`, or `None` outside a repository and before its first commit.
pub fn head(root: &Path) -> Option<String> {
    let id = git(root, &["--git-dir=.git", "rev-parse", "--verify", "HEAD"], Stdio::null()).ok()?;
    Some(String::from_utf8_lossy(&id).trim().into())
}

/// Counts each file's commits in the 90 days before the `HEAD` commit, so that the result does not depend on today's
/// date. Returns `None` outside a repository and before its first commit.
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

/// The files that git tracked at some point since `time`, and that a commit, a checkout or the user has deleted.
pub fn deleted_since(root: &Path, time: SystemTime) -> BTreeSet<PathBuf> {
    let seconds = time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_secs());
    let deletions = ["-z", "--name-only", "--no-renames", "--diff-filter=D"];
    let missing_from_index =
        |commit: &str| listed_paths(root, &[&["diff-index", "--cached"], &deletions[..], &[commit, "--"]].concat());
    let since = format!("--max-age={seconds}");
    let log = [&["log", "--no-show-signature", "--format=", &since], &deletions[..]].concat();

    let mut deleted = BTreeSet::from_iter(listed_paths(root, &["ls-files", "-z", "--deleted"]));
    deleted.extend(missing_from_index("HEAD"));
    // A checkout or pull can bring in commits that are dated before `time`, which the log would miss. The reflog shows
    // where `HEAD` was at that time.
    deleted.extend(missing_from_index(&format!("HEAD@{{{}}}", seconds.saturating_sub(1))));
    deleted.extend(listed_paths(root, &log));
    deleted
}

/// Runs git with `arguments`, which must include `-z`, and returns the paths that it prints. The list is empty if git
/// fails.
pub fn listed_paths(root: &Path, arguments: &[&str]) -> Vec<PathBuf> {
    let arguments = [&["--git-dir=.git"], arguments].concat();
    let names = git(root, &arguments, Stdio::null()).unwrap_or_default();
    paths_in(root, &String::from_utf8_lossy(&names)).collect()
}

fn paths_in(root: &Path, names: &str) -> impl Iterator<Item = PathBuf> {
    names.split('\0').filter(|name| !name.is_empty()).map(|name| root.iter().chain(Path::new(name)).collect())
}

/// Each path of a commit, with the id of its blob, or `None` for a symbolic link or a submodule.
fn list_tree(root: &Path, commit: &str) -> Result<BTreeMap<PathBuf, Option<String>>> {
    let listing = git(root, &["ls-tree", "-r", "-z", commit], Stdio::null())?;
    let entry = |(about, name): (&str, &str)| {
        let blob = about.rsplit(' ').next().filter(|_| about.starts_with("100"));
        (root.iter().chain(Path::new(name)).collect(), blob.map(str::to_owned))
    };
    Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(|it| it.split_once('\t')).map(entry).collect())
}

fn merge_base(root: &Path, revision: &str) -> Result<String> {
    ensure!(root.join(".git").exists(), "--base needs a git repository, and {} is in none", root.display());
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
    // The requests go through a file, since writing and reading over pipes could deadlock.
    let mut requests = tempfile::tempfile()?;
    ids.try_for_each(|id| writeln!(requests, "{id}"))?;
    requests.rewind()?;
    let answers = git(root, &["cat-file", "--batch"], requests.into())?;
    let mut rest = &answers[..];
    let mut blobs = Vec::new();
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
    // `core.fsmonitor` lets a repository name a program for git to run, and reading a project must not run any.
    let run = Command::new("git")
        .args(["-c", "core.fsmonitor=false"])
        .args(arguments)
        .current_dir(root)
        .stdin(input)
        .output();
    let Output { status, stdout, stderr } = run.context("cannot run git")?;
    if status.success() {
        return Ok(stdout);
    }
    match String::from_utf8_lossy(&stderr).trim() {
        "" => bail!("git {} found nothing", arguments[0]),
        reason => bail!("{reason}"),
    }
}
