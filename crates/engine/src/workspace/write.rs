//! Writes generated tests without losing anything that is on disk.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use lacuna_ir::TestFileEdit;
use lacuna_ir::text::insert_all;
use similar::TextDiff;

use super::{Root, StagedFile, WriteLock, digest};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How often a write is tried. Each conflict means that another run has finished, so up to this number of runs can
/// write to one file at the same time.
const MAX_ATTEMPTS: usize = 100;

/// The error for a file that has changed since the edit was computed.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Conflict {
    /// A digest of the file's path and of what it holds now.
    found: u128,
}

impl Conflict {
    fn at(path: &Path, on_disk: Option<&str>) -> Conflict {
        Conflict { found: digest((path, on_disk)) }
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("it changed while its tests were being made; run the command again")
    }
}

impl std::error::Error for Conflict {}

/// An edit that has been checked against the disk.
#[derive(Debug)]
pub struct PendingWrite {
    /// The file to write, after following links.
    destination: PathBuf,
    /// The workspace that holds the destination.
    root: PathBuf,
    /// The text on disk, including any byte order mark, or `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

impl PendingWrite {
    /// Checks an edit against the disk. Fails if the file is outside `roots`, is read-only, or has changed since the
    /// edit was computed.
    pub fn check(edit: &TestFileEdit, roots: &[PathBuf]) -> Result<Self> {
        let before = edit.before.as_deref();
        Self::replacing(&edit.path, before, &insert_all(before.unwrap_or_default(), &edit.insertions), roots)
    }

    /// Like [`PendingWrite::check`], but replaces the whole text with `new`. `known` is the text that the file should
    /// have now, or `None` if the file should not exist yet.
    pub fn replacing(path: &Path, known: Option<&str>, new: &str, roots: &[PathBuf]) -> Result<Self> {
        let destination = follow_links(path)?;
        let mut real_roots = roots.iter().filter_map(|root| dunce::canonicalize(root).ok());
        let Some(root) = real_roots.find(|root| destination.starts_with(root)) else {
            bail!("it leads outside the workspace, to {}", destination.display());
        };
        let before = read_writable(&destination)?;
        let mark = match (before.as_deref(), known) {
            (on_disk, known) if on_disk == known => "",
            (Some(on_disk), Some(text)) if on_disk.strip_prefix(BYTE_ORDER_MARK) == Some(text) => BYTE_ORDER_MARK,
            (Some(_), None) if !Root::tree(&root).admits(&destination, false) => {
                bail!("it exists, but is not among the files that were read; is it ignored by git?")
            }
            (on_disk, _) => bail!(Conflict::at(&destination, on_disk)),
        };
        Ok(Self { destination, root, before, after: format!("{mark}{new}") })
    }

    /// The change as a unified diff in git's style, with `name` as the file's path.
    pub fn diff(&self, name: &str) -> String {
        let old_name = if self.before.is_none() { "/dev/null".to_owned() } else { format!("a/{name}") };
        let lines = TextDiff::from_lines(self.before.as_deref().unwrap_or_default(), self.after.as_str());
        lines.unified_diff().header(&old_name, &format!("b/{name}")).to_string()
    }

    fn check_again(&self) -> Result<()> {
        let on_disk = read_writable(&self.destination)?;
        ensure!(on_disk == self.before, Conflict::at(&self.destination, on_disk.as_deref()));
        Ok(())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.destination.display())
    }
}

/// Writes all files, each atomically. No file is replaced until every new text is staged and every file is confirmed to
/// be unchanged.
pub fn write_all(writes: &[PendingWrite]) -> Result<()> {
    let roots = writes.iter().map(|write| write.root.clone()).unique().collect_vec();
    let _lock = WriteLock::acquire(&roots)?;
    let mut staged = Vec::new();
    for write in writes {
        staged.push(StagedFile::new(&write.destination, write.after.as_bytes()).with_context(|| write.failure())?);
    }
    // The files are checked again just before they are replaced, because an editor takes no lock and may have saved one
    // during the slow staging.
    for write in writes {
        write.check_again().with_context(|| write.failure())?;
    }
    for (write, file) in writes.iter().zip(staged) {
        file.commit().with_context(|| write.failure())?;
    }
    Ok(())
}

/// Runs a job that reads the workspace and writes to it, and repeats it whenever another writer changed a file in
/// between.
pub fn retry_on_conflict<T>(mut job: impl FnMut() -> Result<T>) -> Result<T> {
    let mut previous = None;
    for _ in 1..MAX_ATTEMPTS {
        let result = job();
        let conflict = result.as_ref().err().and_then(|error| error.downcast_ref::<Conflict>()).copied();
        // The same conflict twice in a row was not caused by another writer, so retrying cannot help.
        if conflict.is_none() || conflict == previous {
            return result;
        }
        previous = conflict;
    }
    job()
}

/// Resolves the links in a path whose last components may not exist yet.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).context("it has no folder")?;
    let missing = path.strip_prefix(existing)?;
    ensure!(!missing.components().any(|part| part == Component::ParentDir), "it leads out of a missing folder");
    let mut real = dunce::canonicalize(existing).context("a link on its way is broken")?;
    real.extend(missing);
    Ok(real)
}

fn read_writable(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Ok(bytes) => {
            // Check explicitly, since a rename would replace a read-only file without complaint.
            ensure!(!fs::metadata(path)?.permissions().readonly(), "it is read-only");
            Ok(Some(String::from_utf8(bytes).ok().context("it is not UTF-8")?))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lacuna_ir::text::Insertion;

    /// An edit that appends `new\n`.
    fn check(root: &Path, name: &str, made_for: Option<&str>) -> Result<PendingWrite> {
        let insertions = vec![Insertion { at: made_for.map_or(0, str::len) as u32, text: "new\n".into() }];
        let before = made_for.map(Into::into);
        let edit = TestFileEdit { path: root.join(name), before, insertions, reveal: 0, tests: Vec::new() };
        PendingWrite::check(&edit, &[root.into()])
    }

    fn refusal(root: &Path, name: &str, made_for: Option<&str>) -> String {
        check(root, name, made_for).unwrap_err().to_string()
    }

    fn workspace_with_file(text: impl AsRef<[u8]>) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("a"), text).unwrap();
        root
    }

    #[test]
    fn a_byte_order_mark_is_kept_and_missing_folders_are_made() {
        let root = workspace_with_file("\u{feff}old\n");
        let root = root.path();
        write_all(&[check(root, "a", Some("old\n")).unwrap(), check(root, "b/c/d", None).unwrap()]).unwrap();
        assert_eq!(fs::read_to_string(root.join("a")).unwrap(), "\u{feff}old\nnew\n");
        assert_eq!(fs::read_to_string(root.join("b/c/d")).unwrap(), "new\n");
    }

    #[test]
    fn a_file_that_is_not_what_the_edit_was_made_for_is_refused() {
        let root = workspace_with_file("edited\n");
        assert!(refusal(root.path(), "a", Some("old\n")).starts_with("it changed"));
        assert!(refusal(root.path(), "deleted", Some("old\n")).starts_with("it changed"));
        assert!(refusal(root.path(), "a", None).starts_with("it changed"));
        fs::write(root.path().join(".gitignore"), "a").unwrap();
        assert!(refusal(root.path(), "a", None).starts_with("it exists"));
    }

    #[test]
    fn a_file_that_changes_after_its_check_is_left_as_it_is() {
        let root = workspace_with_file("old\n");
        let write = check(root.path(), "a", Some("old\n")).unwrap();
        fs::write(root.path().join("a"), "edited\n").unwrap();
        assert!(write_all(&[write]).unwrap_err().is::<Conflict>());
        assert_eq!(fs::read_to_string(root.path().join("a")).unwrap(), "edited\n");
    }

    #[test]
    fn a_file_in_another_encoding_is_refused() {
        let root = workspace_with_file(b"caf\xe9\n");
        assert_eq!(refusal(root.path(), "a", Some("caf\u{fffd}\n")), "it is not UTF-8");
    }

    #[test]
    fn a_path_that_climbs_out_of_the_workspace_is_refused() {
        let root = workspace_with_file("");
        assert!(refusal(root.path(), "../elsewhere", None).starts_with("it leads outside"));
        assert!(refusal(root.path(), "missing/../../elsewhere", None).starts_with("it leads out"));
    }

    #[test]
    fn a_file_that_cannot_be_staged_leaves_the_others_as_they_were() {
        let root = workspace_with_file("old\n");
        let root = root.path();
        let writes = [check(root, "a", Some("old\n")).unwrap(), check(root, "b/c", None).unwrap()];
        fs::write(root.join("b"), "a file where the folder should be").unwrap();
        assert!(write_all(&writes).is_err());
        assert_eq!(fs::read_to_string(root.join("a")).unwrap(), "old\n");
        assert_eq!(fs::read_dir(root).unwrap().count(), 2, "a staged file was left behind");
    }

    #[cfg(unix)]
    mod unix {
        use std::os::unix::fs::{PermissionsExt, symlink};

        use super::*;

        #[test]
        fn permissions_are_kept_and_a_new_file_gets_the_usual_ones() {
            let root = workspace_with_file("old\n");
            let root = root.path();
            let mode = |name| fs::metadata(root.join(name)).unwrap().permissions().mode() & 0o777;
            let usual = mode("a");
            fs::set_permissions(root.join("a"), fs::Permissions::from_mode(0o750)).unwrap();
            write_all(&[check(root, "a", Some("old\n")).unwrap(), check(root, "b", None).unwrap()]).unwrap();
            assert_eq!((mode("a"), mode("b")), (0o750, usual));
        }

        #[test]
        fn a_read_only_file_is_refused() {
            let root = workspace_with_file("old\n");
            fs::set_permissions(root.path().join("a"), fs::Permissions::from_mode(0o444)).unwrap();
            assert_eq!(refusal(root.path(), "a", Some("old\n")), "it is read-only");
        }

        #[test]
        fn a_link_is_written_through_only_if_it_stays_in_the_workspace() {
            let root = workspace_with_file("old\n");
            let outside = workspace_with_file("old\n");
            let root = root.path();
            symlink(root.join("a"), root.join("in")).unwrap();
            symlink(outside.path(), root.join("out")).unwrap();
            symlink(outside.path().join("missing"), root.join("broken")).unwrap();
            assert!(refusal(root, "out/a", Some("old\n")).starts_with("it leads outside"));
            assert!(refusal(root, "out/new/b", None).starts_with("it leads outside"));
            assert_eq!(refusal(root, "broken", None), "a link on its way is broken");

            write_all(&[check(root, "in", Some("old\n")).unwrap()]).unwrap();
            assert!(root.join("in").is_symlink());
            assert_eq!(fs::read_to_string(root.join("a")).unwrap(), "old\nnew\n");
        }
    }
}
