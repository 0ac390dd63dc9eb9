//! A background thread that loads the workspace's files for the language server, and reloads them when they change.

use std::collections::BTreeSet;
use std::iter::once;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use rayon::prelude::*;

use super::reports::{self, FoundReport};
use super::scope::{Listing, below, is_ignore_file, is_within};
use super::tracked::{TrackedFiles, local_excludes, tracked_files};
use super::watch::Watcher;
use super::{Cache, DiskFile, Root, is_relevant};
use crate::{Change, KnownFindings, Snapshot, StoredLinks};

/// How often to look for new reports. They are polled because builds delete and recreate their folders, which would end
/// a watch.
const REPORT_INTERVAL: Duration = Duration::from_secs(1);
/// How many progress messages are sent while files are read.
const PROGRESS_STEPS: usize = 20;

/// The roots that the loader should keep loaded.
#[derive(Clone, Default, PartialEq)]
pub struct Assignment {
    pub roots: Vec<Root>,
    /// The roots that the loader must watch itself, because the editor does not report their changes.
    pub to_watch: Vec<Root>,
}

impl Assignment {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.roots.iter().map(|root| root.path.clone()).collect()
    }
}

/// Comes with changes that load most of a workspace, for which links from the cache save more than an update would.
pub struct Start {
    pub links: Option<Box<StoredLinks>>,
}

/// A message from the loader to its owner.
pub enum LoaderMessage {
    Progress {
        done: usize,
        total: usize,
    },
    /// Files were read or removed. If all roots were walked, `rescanned` is the number that [`Loader::assign`] returned
    /// for those roots. It is `None` if only changed paths were looked at.
    Loaded {
        changes: Vec<Change>,
        rescanned: Option<u64>,
        start: Option<Start>,
    },
    CannotWatch(String),
}

enum Job {
    Assign(u64, Assignment),
    /// These paths may have changed, or any path if this is `None`.
    Changed(Option<Vec<PathBuf>>),
    Store(Snapshot),
}

pub struct Loader {
    jobs: Sender<Job>,
    assignments: u64,
}

impl Loader {
    pub fn start(report: impl Fn(LoaderMessage) + Send + Sync + 'static) -> anyhow::Result<Loader> {
        let (jobs, queue) = mpsc::channel();
        // The loader has its own thread pool, so that work on open documents never waits for a whole workspace to be
        // read.
        let pool = rayon::ThreadPoolBuilder::new()
            .spawn_handler(|thread| crate::spawn("reader", || thread.run()).map(drop))
            .build()?;
        let state = State {
            report: Box::new(report),
            jobs: jobs.clone(),
            pool,
            cache: Cache::open(),
            number: 0,
            assignment: Assignment::default(),
            loaded: BTreeSet::new(),
            homes: BTreeSet::new(),
            reports: Vec::new(),
            tracked: Vec::new(),
            watcher: None,
            has_reported_watch_error: false,
        };
        crate::spawn("loader", move || state.run(&queue))?;
        Ok(Loader { jobs, assignments: 0 })
    }

    /// Replaces the assignment. Returns its number, which grows with each call.
    pub fn assign(&mut self, assignment: Assignment) -> u64 {
        self.assignments += 1;
        self.jobs.send(Job::Assign(self.assignments, assignment)).ok();
        self.assignments
    }

    /// Asks the loader to look at these files and folders again, whether they were changed, created or deleted.
    pub fn changed(&self, paths: Vec<PathBuf>) {
        self.jobs.send(Job::Changed(Some(paths))).ok();
    }

    /// Asks the loader to put a snapshot's links into the cache, for the next start.
    pub fn store(&self, snapshot: Snapshot) {
        self.jobs.send(Job::Store(snapshot)).ok();
    }
}

struct State {
    report: Box<dyn Fn(LoaderMessage) + Send + Sync>,
    jobs: Sender<Job>,
    pool: rayon::ThreadPool,
    cache: Option<Cache>,
    /// The number of the current assignment.
    number: u64,
    assignment: Assignment,
    loaded: BTreeSet<PathBuf>,
    /// The folders in which reports are looked for.
    homes: BTreeSet<PathBuf>,
    reports: Vec<FoundReport>,
    /// The files that git tracked in each root at the last check.
    tracked: Vec<(TrackedFiles, Option<Vec<u8>>)>,
    watcher: Option<Watcher>,
    /// Whether a failure to watch has been reported already.
    has_reported_watch_error: bool,
}

impl State {
    fn run(mut self, queue: &Receiver<Job>) {
        loop {
            let first = match queue.recv_timeout(REPORT_INTERVAL) {
                Ok(job) => job,
                Err(RecvTimeoutError::Timeout) => Job::Changed(Some(Vec::new())),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let mut changed = BTreeSet::new();
            let mut rescan = false;
            for job in once(first).chain(queue.try_iter()) {
                match job {
                    Job::Assign(number, assignment) => {
                        (self.number, self.assignment, rescan) = (number, assignment, true);
                    }
                    Job::Store(snapshot) => self.store(&snapshot),
                    Job::Changed(Some(paths)) => changed.extend(paths),
                    Job::Changed(None) => changed.extend(self.assignment.roots.iter().map(|root| root.path.clone())),
                }
            }
            let mut folders_with_new_rules =
                changed.iter().filter(|path| is_ignore_file(path)).filter_map(|path| path.parent());
            rescan |=
                folders_with_new_rules.any(|folder| self.assignment.roots.iter().any(|root| root.admits(folder, true)));
            rescan |= self.notice_tracking_changes();
            if rescan || !changed.is_empty() {
                self.catch_up(Arc::new(changed), rescan);
            } else if let Some(change) = self.new_reports() {
                (self.report)(LoaderMessage::Loaded { changes: vec![change], rescanned: None, start: None });
            }
        }
    }

    fn store(&self, snapshot: &Snapshot) {
        if let Some(cache) = &self.cache {
            cache.put_analysis(&self.assignment.paths(), snapshot, &KnownFindings::default());
        }
    }

    /// Whether git has started or stopped tracking or excluding a file since the last call. That adds a file to the
    /// workspace or removes it, with no change to the file that a watcher would report.
    fn notice_tracking_changes(&mut self) -> bool {
        let tracked: Vec<_> =
            self.assignment.roots.iter().map(|root| (tracked_files(&root.path), local_excludes(&root.path))).collect();
        let has_changed = tracked != self.tracked;
        self.tracked = tracked;
        has_changed
    }

    /// Brings the loaded files up to date with the disk: all of them with `rescan`, and otherwise those at or below the
    /// `changed` paths. File events only say where to look, since they arrive late and get merged.
    fn catch_up(&mut self, changed: Arc<BTreeSet<PathBuf>>, rescan: bool) {
        if let Some(watcher) = &mut self.watcher {
            // A watch follows a moved folder rather than its path, so it is set up again.
            watcher.remove(|folder| is_within(folder, &changed));
        }
        let Listing { files, folders } = self.list_and_watch((!rescan).then_some(&changed));
        if rescan && let Some(watcher) = &mut self.watcher {
            watcher.remove(|folder| !folders.contains(folder));
        }

        let mut gone: BTreeSet<PathBuf> = match rescan {
            true => self.loaded.clone(),
            false => changed.iter().flat_map(|path| below(&self.loaded, path)).cloned().collect(),
        };
        // The sender of an event may have loaded that file itself, so report it as removed even if this thread never
        // loaded it.
        gone.extend(changed.iter().filter(|path| is_relevant(path) && !path.is_dir()).cloned());
        gone.retain(|path| !files.contains(path));
        for path in &gone {
            self.loaded.remove(path);
        }
        let fresh: Vec<_> =
            files.into_iter().filter(|path| self.loaded.insert(path.clone()) || is_within(path, &changed)).collect();

        let mut changes: Vec<_> = gone.into_iter().map(Change::Remove).collect();
        changes.extend(self.read(&fresh));
        let is_mostly_new = rescan && fresh.len() * 2 > self.loaded.len();
        let links = self.cache.as_ref().filter(|_| is_mostly_new).map(|cache| cache.links(&self.assignment.paths()));
        if rescan || !changes.is_empty() {
            let roots = self.assignment.roots.iter().map(|root| root.path.as_path());
            self.homes = reports::homes(roots, self.loaded.iter().map(PathBuf::as_path));
            changes.extend(self.new_reports());
            let start = links.map(|links| Start { links: links.map(Box::new) });
            (self.report)(LoaderMessage::Loaded { changes, rescanned: rescan.then_some(self.number), start });
        }
    }

    fn new_reports(&mut self) -> Option<Change> {
        let found = reports::find(&self.homes);
        (found != self.reports).then(|| {
            self.reports = found;
            let read = self.pool.install(|| reports::load(&self.reports, self.loaded.iter().map(PathBuf::as_path)));
            for report in &read {
                report.problem.iter().for_each(|problem| tracing::warn!("{}: {problem}", report.path.display()));
            }
            Change::Reports(read)
        })
    }

    fn list_and_watch(&mut self, part: Option<&Arc<BTreeSet<PathBuf>>>) -> Listing {
        let mut all = Listing::default();
        for root in self.assignment.roots.clone() {
            let mut listing = root.list(part.cloned());
            // A file created between listing a folder and watching it is found only by listing again.
            while self.assignment.to_watch.contains(&root) && self.watch(&root, &listing.folders) {
                listing = root.list(part.cloned());
            }
            all.files.append(&mut listing.files);
            all.folders.append(&mut listing.folders);
        }
        all
    }

    /// Watches the folders, and returns whether any of them was not watched before.
    fn watch(&mut self, root: &Root, folders: &BTreeSet<PathBuf>) -> bool {
        let jobs = self.jobs.clone();
        let start = || Watcher::new(move |paths| drop(jobs.send(Job::Changed(paths))));
        let watcher = self.watcher.take().map_or_else(start, Ok);
        watcher.and_then(|watcher| self.watcher.insert(watcher).add(root, folders)).unwrap_or_else(|error| {
            if !std::mem::replace(&mut self.has_reported_watch_error, true) {
                (self.report)(LoaderMessage::CannotWatch(error.to_string()));
            }
            false
        })
    }

    fn read(&self, paths: &[PathBuf]) -> Vec<Change> {
        let report = &self.report;
        let total = paths.len();
        let count = AtomicUsize::new(0);
        let progress = || {
            let done = count.fetch_add(1, Ordering::Relaxed) + 1;
            if done.is_multiple_of(total.div_ceil(PROGRESS_STEPS)) {
                report(LoaderMessage::Progress { done, total });
            }
        };
        let cache = self.cache.as_ref();
        let files = paths.par_iter().map(|path| DiskFile::at(path).interpret(cache));
        self.pool.install(|| files.inspect(|_| progress()).flatten_iter().collect())
    }
}
