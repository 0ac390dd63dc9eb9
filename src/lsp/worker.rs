//! The thread that owns the engine and the open documents, and processes all events in order.
//!
//! Processing an event is cheap. Parsing and linking are put off until the queue is empty or a request needs them, and
//! diagnostics are computed for one document at a time. A burst of edits thus costs one analysis.
//! An edit that outdates many other files is first shown in a preview, and those files are linked once the typing pauses.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use lacuna_engine::workspace::{self, Assignment, DiskFile, Loader, LoaderMessage, Start};
use lacuna_engine::{Change, Engine, Snapshot};
use lacuna_ir::Report;
use lacuna_semantic::config;
use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::lsp_types::{Diagnostic, DidChangeTextDocumentParams, MessageType, TextDocumentItem, Url};

use super::diagnostics::Publisher;
use super::documents::Document;
use super::editor::{Editor, Progress};
use super::folders::Folders;
use super::last_good_analysis::{LastGoodTracker, LastGoodViews};
use super::lenses::LensRefresher;
use super::reports::Reports;
use super::status::{Status, StatusReporter};
use super::view::View;
use super::{settings, uris};

/// How long no event must come before a preview is replaced by the exact analysis.
const PAUSE: Duration = Duration::from_millis(200);

pub enum Event {
    Initialized,
    /// The editor's complete settings for Lacuna.
    Configured(Value),
    Opened(TextDocumentItem),
    Edited(DidChangeTextDocumentParams),
    /// The user saved a document by hand, rather than by auto-save.
    SavedManually(Url),
    Closed(Url),
    FoldersChanged {
        added: Vec<Url>,
        removed: Vec<Url>,
    },
    /// These paths, as the client writes them, changed on disk.
    DiskChanged(Vec<PathBuf>),
    ClientCannotWatch,
    /// Reads one of the engine's files again right away, without waiting for the watcher.
    Reload(PathBuf),
    Loader(LoaderMessage),
    /// The coverage reports of a run that the user has started through the server.
    Measured(Vec<Arc<Report>>),
    /// The client pulls a document's diagnostics.
    Pull(Url, oneshot::Sender<Vec<Diagnostic>>),
    /// A request needs the current view.
    View(oneshot::Sender<Arc<View>>),
}

/// Starts the worker. It sends nothing before its first event, since the client must get the response to `initialize`
/// first.
pub fn start(editor: Editor, folder_uris: &[Url], options: Value) -> anyhow::Result<Sender<Event>> {
    let (events, queue) = mpsc::channel();
    let reports = events.clone();
    let mut worker = Worker {
        loader: Loader::start(move |report| drop(reports.send(Event::Loader(report))))?,
        events: events.clone(),
        publisher: Publisher::new(editor.clone()),
        lenses: LensRefresher::default(),
        status: StatusReporter::new(editor.clone()),
        last_good_analysis: LastGoodTracker::default(),
        folders: Folders::new(editor.capabilities.watches_files),
        editor,
        options,
        settings_diagnostics: settings::SettingsDiagnostics::default(),
        engine: Engine::default(),
        snapshot: Snapshot::default(),
        changes: Vec::new(),
        withheld: BTreeMap::new(),
        is_previewing: false,
        start: None,
        reports: Reports::default(),
        view: None,
        documents: BTreeMap::new(),
        unpublished: VecDeque::new(),
        assignment: Assignment::default(),
        awaited_assignment: None,
        progress: None,
    };
    let added = folder_uris.to_vec();
    lacuna_engine::spawn("analysis", move || {
        worker.folders.change(&added, &[]);
        worker.run(&queue);
    })?;
    Ok(events)
}

/// What a view is needed for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Diagnostics and lenses, which may come from the last good view of a broken document.
    Diagnostics,
    /// A request, which must see the current text even if it does not parse.
    Request,
}

struct Worker {
    events: Sender<Event>,
    editor: Editor,
    publisher: Publisher,
    lenses: LensRefresher,
    status: StatusReporter,
    last_good_analysis: LastGoodTracker,
    /// The settings that came with `initialize`.
    options: Value,
    settings_diagnostics: settings::SettingsDiagnostics,

    engine: Engine,
    snapshot: Snapshot,
    /// The changes, other than edits, that the engine has not been given yet.
    changes: Vec<Change>,
    reports: Reports,
    /// Set if `changes` load most of the workspace.
    start: Option<Start>,
    /// The edits that the engine has not been given, by document. They do not parse, so that no diagnostic depends on
    /// them, or they are in the preview.
    withheld: BTreeMap<PathBuf, Vec<Change>>,
    /// Whether the view shows a [`Snapshot::preview`].
    is_previewing: bool,
    /// The cached view, or `None` if anything has changed since it was made.
    view: Option<Arc<View>>,

    /// The open documents, by their path as the client writes it. A file may be open twice, through a symbolic link.
    documents: BTreeMap<PathBuf, Document>,
    /// Documents whose diagnostics may be out of date, the most urgent first.
    unpublished: VecDeque<PathBuf>,

    folders: Folders,
    loader: Loader,
    assignment: Assignment,
    /// The number of the assignment that must finish loading before the index is complete, or `None` if it is complete.
    awaited_assignment: Option<u64>,
    progress: Option<Progress>,
}

impl Worker {
    fn run(mut self, queue: &Receiver<Event>) {
        let mut has_failed = false;
        loop {
            let is_idle = self.unpublished.is_empty();
            let event = match is_idle {
                true if self.is_previewing => queue.recv_timeout(PAUSE).ok(),
                true => queue.recv().ok(),
                false => queue.try_recv().ok(),
            };
            let step = || {
                match event {
                    Some(event) => self.handle(event),
                    None if is_idle && self.is_previewing => drop(self.view(Purpose::Request)),
                    None => self.publish_next(),
                }
                self.finish_publishing();
            };
            if catch_unwind(AssertUnwindSafe(step)).is_err() && !std::mem::replace(&mut has_failed, true) {
                let message = "Lacuna failed, and its findings may be wrong until it is restarted. Please report this.";
                self.editor.show_message(MessageType::ERROR, message);
                self.status.send(Status::Failed);
            }
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Initialized => {
                let options = self.options.take();
                self.configure(&options);
                if self.folders.client_watches {
                    let events = self.events.clone();
                    self.editor.watch_files(move || drop(events.send(Event::ClientCannotWatch)));
                }
                self.update_roots();
            }
            Event::Configured(settings) => self.configure(&settings),
            Event::Opened(item) => self.open(item),
            Event::Edited(params) => self.edit(params),
            Event::SavedManually(uri) => {
                if uris::spelled_path(&uri).is_some_and(|key| self.last_good_analysis.release(&key)) {
                    self.invalidate(None);
                }
            }
            Event::Closed(uri) => self.close(&uri),
            Event::FoldersChanged { added, removed } => {
                self.folders.change(&added, &removed);
                self.update_roots();
            }
            Event::DiskChanged(paths) => self.loader.changed(paths.iter().map(|path| uris::real_file(path)).collect()),
            Event::ClientCannotWatch => {
                self.folders.client_watches = false;
                self.update_roots();
            }
            Event::Reload(path) => self.reload(path),
            Event::Loader(report) => self.handle_loader_report(report),
            Event::Measured(reports) => {
                self.changes.push(self.reports.with_own(reports));
                self.invalidate(None);
            }
            // Skip cancelled requests, so that they do not force an analysis in the middle of a burst of edits.
            Event::Pull(_, reply) if reply.is_closed() => {}
            Event::View(reply) if reply.is_closed() => {}
            Event::Pull(uri, reply) => {
                let view = self.view(Purpose::Diagnostics);
                let document = uris::spelled_path(&uri).and_then(|key| self.documents.get_mut(&key));
                reply.send(document.map(|document| self.publisher.pull(&view, document)).unwrap_or_default()).ok();
            }
            Event::View(reply) => drop(reply.send(self.view(Purpose::Request))),
        }
    }

    fn configure(&mut self, settings: &Value) {
        let (levels, problems) = settings::read(settings);
        if !problems.is_empty() {
            self.editor.show_message(MessageType::WARNING, format!("Lacuna's editor settings: {}", problems.join(" ")));
        }
        self.changes.push(Change::EditorLevels(levels));
        self.invalidate(None);
    }

    fn open(&mut self, item: TextDocumentItem) {
        let Some(key) = uris::spelled_path(&item.uri).filter(|path| workspace::is_relevant(path)) else { return };
        let mut document = Document::open(item, uris::real_file(&key));
        document.is_analysed = self.admits(&document.path);
        self.documents.insert(key.clone(), document);
        self.update_roots();
        if self.awaited_assignment.is_some() {
            self.load_settings_above(&uris::real_file(&key));
        }
        self.invalidate(Some(key));
    }

    /// Loads a file's settings ahead of the index. Findings in tests are shown before indexing ends, and a rule that is
    /// turned off must not appear meanwhile.
    fn load_settings_above(&mut self, file: &Path) {
        let files = file.ancestors().skip(1).map(|folder| folder.join(config::FILE_NAME));
        files.filter(|settings| settings.is_file()).for_each(|settings| self.reload(settings));
    }

    fn edit(&mut self, DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams) {
        let Some(key) = uris::spelled_path(&text_document.uri) else { return };
        if let Some(document) = self.documents.get_mut(&key) {
            document.edit(text_document.version, content_changes, self.editor.capabilities.unit);
            self.invalidate(Some(key));
        }
    }

    fn close(&mut self, uri: &Url) {
        let Some(closed) = uris::spelled_path(uri).and_then(|key| self.documents.remove(&key)) else { return };
        self.publisher.clear(&closed);
        self.withheld.retain(|key, _| self.documents.contains_key(key));
        for twin in self.documents.values_mut().filter(|document| document.path == closed.path) {
            twin.is_pending = true;
        }
        self.update_roots();
        self.reload(closed.path);
    }

    fn reload(&mut self, path: PathBuf) {
        let changes =
            if self.admits(&path) { DiskFile::at(&path).interpret(None) } else { vec![Change::Remove(path.clone())] };
        self.queue_disk_changes(changes);
        // The loader may be about to deliver an older text, so have it read the file again too.
        self.loader.changed(vec![path]);
    }

    fn handle_loader_report(&mut self, report: LoaderMessage) {
        match report {
            LoaderMessage::Progress { done, total } => self.progress.iter().for_each(|bar| bar.report(done, total)),
            LoaderMessage::Loaded { changes, rescanned, start } => {
                self.start = start.or(self.start.take());
                if rescanned.is_some() {
                    self.awaited_assignment.take_if(|awaited| Some(*awaited) <= rescanned);
                    self.review_documents();
                }
                self.queue_disk_changes(changes);
            }
            LoaderMessage::CannotWatch(reason) => {
                let message = format!("Lacuna cannot watch the disk, and misses changes to closed files: {reason}");
                self.editor.show_message(MessageType::WARNING, message);
            }
        }
    }

    /// Queues changes from the disk, except those to open documents, whose buffers take precedence.
    fn queue_disk_changes(&mut self, mut changes: Vec<Change>) {
        let open = self.documents.values().filter(|document| document.is_analysed).map(|document| &document.path);
        changes.retain(|change| match change {
            Change::Source(file) => !open.clone().any(|open| *open == file.path),
            Change::Manifest { path, .. } | Change::Remove(path) => !open.clone().any(|open| open.starts_with(path)),
            Change::Settings(file) => !open.clone().any(|open| *open == file.path),
            Change::Roots(_) | Change::EditorLevels(_) | Change::Reports(_) => true,
        });
        changes.iter_mut().for_each(|change| self.reports.complete(change));
        if !changes.is_empty() {
            self.last_good_analysis.release_others();
        }
        self.changes.extend(changes);
        self.invalidate(None);
    }

    /// Tells the loader which roots to load for the folders and documents that are open now.
    fn update_roots(&mut self) {
        let assignment = self.folders.assignment(self.documents.values());
        if assignment == self.assignment {
            return;
        }
        let number = self.loader.assign(assignment.clone());
        if assignment.roots.iter().any(|root| !self.assignment.roots.contains(root)) {
            self.awaited_assignment = Some(number);
            self.lenses.withhold();
            self.status.send(Status::Indexing);
            self.progress.get_or_insert_with(|| self.editor.progress("Indexing"));
        }
        self.changes.push(Change::Roots(assignment.paths()));
        self.assignment = assignment;
        self.review_documents();
        self.invalidate(None);
    }

    /// Finds the documents that have entered or left the workspace because its roots or ignore files changed.
    fn review_documents(&mut self) {
        let admitted: Vec<_> = self.documents.values().map(|document| self.admits(&document.path)).collect();
        for ((key, document), is_admitted) in self.documents.iter_mut().zip(admitted) {
            match (std::mem::replace(&mut document.is_analysed, is_admitted), is_admitted) {
                (false, true) => document.is_pending = true,
                (true, false) => {
                    self.withheld.remove(key);
                    self.changes.push(Change::Remove(document.path.clone()));
                }
                _ => {}
            }
        }
    }

    fn admits(&self, file: &Path) -> bool {
        self.assignment.roots.iter().any(|root| root.admits(file, false))
    }

    /// Marks the diagnostics of all documents as out of date, since any change may open or close a gap anywhere. The
    /// document `first`, which the user is editing, is updated first.
    fn invalidate(&mut self, first: Option<PathBuf>) {
        self.view = None;
        let first = first.or_else(|| self.unpublished.pop_front());
        let others = self.documents.keys().filter(|&key| Some(key) != first.as_ref());
        self.unpublished = first.iter().chain(others).cloned().collect();
    }

    /// The current view. Pending changes are applied to the engine first, unless the purpose does not need them.
    fn view(&mut self, purpose: Purpose) -> Arc<View> {
        if let Some(view) = self.view.as_ref().filter(|_| purpose == Purpose::Diagnostics || self.withheld.is_empty()) {
            return view.clone();
        }
        let edited = self.documents.iter_mut().map(|(key, document)| (key.clone(), document.take_changes()));
        let edited: BTreeMap<_, _> = edited.filter(|(_, changes)| !changes.is_empty()).collect();
        let uses_last_good =
            |key: &PathBuf| self.last_good_analysis.will_use_last_good(key, &self.documents[key].buffer());
        let has_only_edits = purpose == Purpose::Diagnostics && self.changes.is_empty() && !edited.is_empty();
        let is_half_typed = has_only_edits && edited.keys().all(uses_last_good);
        self.withheld.extend(edited);
        if !is_half_typed {
            self.analyse(has_only_edits);
        }
        let view = View {
            snapshot: self.snapshot.clone(),
            buffers: self.documents.iter().map(|(key, document)| (key.clone(), document.buffer())).collect(),
            is_indexed: self.awaited_assignment.is_none(),
            capabilities: self.editor.capabilities,
            last_good: LastGoodViews::default(),
        };
        self.view.insert(self.last_good_analysis.complete(view)).clone()
    }

    /// Brings the snapshot up to date with all pending changes, by a preview if that is allowed and quicker.
    fn analyse(&mut self, may_preview: bool) {
        let edits = || self.withheld.values().flatten().cloned().collect();
        if let Some(preview) = may_preview.then(|| self.engine.current().preview(edits())).flatten() {
            self.snapshot = preview;
            self.is_previewing = true;
            return;
        }
        let edits = std::mem::take(&mut self.withheld).into_values().flatten();
        let changes: Vec<_> = self.changes.drain(..).chain(edits).collect();
        match self.start.take() {
            Some(Start { links }) => {
                let (snapshot, resumption) = self.engine.resume(changes, links.map(|links| *links));
                // Storing drops the findings that commands have cached, so it must save the next start a good deal.
                if resumption.linked_files * 10 > snapshot.files().count() {
                    self.loader.store(snapshot.clone());
                }
                self.snapshot = snapshot;
            }
            None if changes.is_empty() => {}
            None => self.snapshot = self.engine.apply(changes),
        }
        if std::mem::take(&mut self.is_previewing) {
            self.invalidate(None);
        }
    }

    fn publish_next(&mut self) {
        let Some(key) = self.unpublished.pop_front() else { return };
        let view = self.view(Purpose::Diagnostics);
        if let Some(document) = self.documents.get_mut(&key) {
            self.publisher.update(&view, document);
        }
    }

    /// Finishes up once all diagnostics are published. The progress bar ends here, so its end means that they are
    /// complete.
    fn finish_publishing(&mut self) {
        if !self.unpublished.is_empty() {
            return;
        }
        self.publisher.finish();
        if self.awaited_assignment.is_none() {
            // Making a view gives the pending changes to the engine. With no document open, nothing else would, and
            // they would pile up.
            let view = self.view(Purpose::Diagnostics);
            self.lenses.update(&self.editor, &view);
            self.settings_diagnostics.update(&self.editor, &view, &self.folders);
            self.status.ready(&view);
            self.progress = None;
        }
    }
}
