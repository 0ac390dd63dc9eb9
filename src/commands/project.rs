//! The workspaces that a command's paths lie in, read from disk.

use std::collections::BTreeSet;
use std::env;
use std::io::ErrorKind;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use lacuna_engine::workspace::{self, Cache, DiskFile, reports};
use lacuna_engine::{Change, KnownFindings, Snapshot};
use lacuna_ir::text::LineIndex;
use lacuna_ir::{Finding, Report, SourceFile};
use rayon::prelude::*;

use super::wording::line_and_column;

pub struct Project {
    pub snapshot: Snapshot,
    pub roots: Vec<PathBuf>,
    current_folder: PathBuf,
    links: Links,
    cached: Option<Cached>,
}

/// A project's connection to the cache.
struct Cached {
    cache: Cache,
    findings: KnownFindings,
    /// The number of files whose findings the cache has, or `None` if the cache's links are out of date.
    stored_findings: Option<usize>,
}

/// A function that loads the workspaces of some paths. The MCP server passes its own, which enforces its policy.
pub type Load<'a> = &'a dyn Fn(&[PathBuf]) -> Result<Project>;

/// The files and reports of a [`Project`], read but not yet analysed. Their digest is the key of a cached answer.
pub struct Reading {
    files: Vec<DiskFile>,
    reports: Vec<Arc<Report>>,
    roots: Vec<PathBuf>,
    current_folder: PathBuf,
    links: Links,
}

/// Which symbolic links to files are followed.
#[derive(Clone, Copy)]
pub enum Links {
    All,
    /// Only links whose target lies in the workspace.
    Inside,
    None,
}

impl Links {
    fn admit(self, path: &Path, roots: &[PathBuf]) -> bool {
        match self {
            Links::All => true,
            Links::Inside => {
                dunce::canonicalize(path).is_ok_and(|real| roots.iter().any(|root| real.starts_with(root)))
            }
            Links::None => dunce::canonicalize(path).is_ok_and(|real| real == path),
        }
    }
}

impl Reading {
    /// Reads the whole workspace of each path, and the paths themselves even if git ignores them.
    /// The paths come from [`locate`].
    pub fn of(paths: &[PathBuf]) -> Result<Self> {
        Self::through(Links::All, paths)
    }

    pub fn through(links: Links, paths: &[PathBuf]) -> Result<Self> {
        let current_folder = env::current_dir().and_then(dunce::canonicalize).context("no current folder")?;
        let roots: BTreeSet<_> = paths.iter().map(|path| workspace::root_of(path, &current_folder)).collect();
        let mut files: BTreeSet<_> = roots.iter().flat_map(|root| workspace::scan(root)).collect();
        for path in paths {
            let was_scanned = files.range(path.clone()..).next().is_some_and(|file| file.starts_with(path));
            if !was_scanned && !roots.contains(path) {
                files.extend(workspace::scan(path));
            }
        }
        let roots = Vec::from_iter(roots);
        files.retain(|path| links.admit(path, &roots));
        let names = || files.iter().map(PathBuf::as_path);
        let mut reports = reports::find(&reports::homes(roots.iter().map(PathBuf::as_path), names()));
        reports.retain(|report| links.admit(&report.path, &roots));
        let reports = reports::load(&reports, names());
        let files = Vec::from_iter(files).par_iter().map(|path| DiskFile::at(path)).collect();
        tracing::debug!(?roots, "read the workspace");
        Ok(Reading { files, reports, roots, current_folder, links })
    }

    pub fn digest(&self) -> u128 {
        workspace::digest((&self.files, &self.reports, &self.roots, &self.current_folder))
    }

    pub fn analyse(self, cache: Option<&Cache>) -> Result<Project> {
        let Reading { files, reports, roots, current_folder, links } = self;
        tracing::debug!(files = files.len(), uses_cache = cache.is_some(), "analysing");
        for report in &reports {
            tracing::debug!(path = %report.path.display(), problem = report.problem, "found a report");
        }
        let mut changes = vec![Change::Roots(roots.clone()), Change::Reports(reports)];
        changes.par_extend(files.into_par_iter().flat_map_iter(|file| file.interpret(cache)));
        let (stored, findings) = cache.and_then(|cache| cache.analysis(&roots)).unzip();
        let (snapshot, resumption) = Snapshot::default().resumed(changes, stored);
        tracing::debug!(files = resumption.linked_files, "linked");
        let cached = cache.cloned().map(|cache| {
            let has_changes = resumption.has_changes();
            let findings = findings.unwrap_or_default().carried_over(&snapshot, resumption);
            tracing::debug!(files = findings.count(), "kept findings");
            Cached { cache, stored_findings: (!has_changes).then(|| findings.count()), findings }
        });
        let project = Project { snapshot, roots, current_folder, links, cached };
        for file in project.snapshot.files() {
            let role = project.snapshot.role(&file.path);
            tracing::trace!(path = %file.path.display(), ?role, skipped = file.skipped, "analysed a file");
        }
        tracing::debug!("analysed the workspace");
        project.check_settings()?;
        Ok(project)
    }
}

impl Project {
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        Reading::of(paths)?.analyse(Cache::open().as_ref()).inspect(Project::store)
    }

    /// A file's findings, from the cache if nothing that they depend on has changed.
    pub fn findings(&self, path: &Path) -> Result<Vec<Finding>> {
        match &self.cached {
            Some(cached) => cached.findings.of(&self.snapshot, path),
            None => self.snapshot.findings(path),
        }
    }

    /// Puts the links and the findings so far into the cache, unless it has them already.
    pub fn store(&self) {
        if let Some(cached) = self.cached.as_ref().filter(|it| it.stored_findings != Some(it.findings.count())) {
            cached.cache.put_analysis(&self.roots, &self.snapshot, &cached.findings);
        }
    }

    /// Fails on a mistake in a `lacuna.toml`, since a run that ignored it would not report what the user asked for.
    fn check_settings(&self) -> Result<()> {
        let mut problems = Vec::new();
        for file in self.snapshot.configuration().faulty_files() {
            let lines = LineIndex::new(&file.text);
            for problem in &file.problems {
                let (line, column) = line_and_column(&lines, problem.span.start);
                problems.push(format!("{}:{line}:{column}: {}", self.show(&file.path), problem.message));
            }
        }
        if problems.is_empty() { Ok(()) } else { bail!(problems.join("\nerror: ")) }
    }

    /// The source files at or below any of `paths`, each once.
    pub fn files_in(&self, paths: &[PathBuf]) -> Vec<&Arc<SourceFile>> {
        let paths: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        self.snapshot.files().filter(|file| file.path.ancestors().any(|part| paths.contains(part))).collect()
    }

    /// The Markdown files of the workspaces.
    pub fn documents(&self) -> impl Iterator<Item = PathBuf> {
        self.roots.iter().flat_map(|root| workspace::documents(root)).filter(|path| self.links.admit(path, &self.roots))
    }

    /// As [`Project::show`], with `.` for the current folder.
    pub fn show_folder(&self, path: &Path) -> String {
        Some(self.show(path)).filter(|shown| !shown.is_empty()).unwrap_or_else(|| ".".into())
    }

    /// A path as it is printed: relative to the current folder, with `/`.
    pub fn show(&self, path: &Path) -> String {
        let relative = pathdiff::diff_paths(path, &self.current_folder).unwrap_or_else(|| path.into());
        relative.to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }
}

/// Turns a path that the user gave into the one that the engine knows.
pub fn locate(path: &Path) -> Result<PathBuf> {
    match workspace::located(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!("no such file or folder: {}", path.display()),
        located => located.with_context(|| format!("cannot open {}", path.display())),
    }
}
