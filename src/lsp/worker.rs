//! The one thread that owns the engine and the open documents, and takes all events in their order.
//!
//! Taking an event is cheap. Parsing and linking wait until the queue is empty or a request needs them, and
//! diagnostics are made for one document at a time, so a burst of edits costs one analysis and no timer is needed.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use lacuna_engine::workspace::{self, Assignment, Found, Loader, Report};
use lacuna_engine::{Change, Engine, Snapshot};
use lacuna_semantic::config;
use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::lsp_types::{Diagnostic, DidChangeTextDocumentParams, MessageType, TextDocumentItem, Url};

use super::diagnostics::Publisher;
use super::documents::Document;
use super::editor::{Editor, Progress};
use super::folders::Folders;
use super::last_good_analysis::{Held, Keeper};
use super::lenses::Refresher;
use super::status::{Reporter, Status};
use super::view::View;
use super::{settings, uris};

pub enum Event {
    Initialized,
    /// The editor's settings for Lacuna, all of them.
    Configured(Value),
    Opened(TextDocumentItem),
    Edited(DidChangeTextDocumentParams),
    SavedOnPurpose(Url),
    Closed(Url),
    FoldersChanged {
        added: Vec<Url>,
        removed: Vec<Url>,
    },
    /// Paths as the client spells them.
    DiskChanged(Vec<PathBuf>),
    ClientCannotWatch,
    /// Reads one of the engine's files at once, ahead of the watcher.
    Reload(PathBuf),
    Loader(Report),
    Pull(Url, oneshot::Sender<Vec<Diagnostic>>),
    View(oneshot::Sender<Arc<View>>),
}

/// The worker says nothing until its first event, as the client must first have its answer to `initialize`.
pub fn start(editor: Editor, folder_uris: &[Url], options: Value) -> anyhow::Result<Sender<Event>> {
    let (events, queue) = mpsc::channel();
    let reports = events.clone();
    let mut worker = Worker {
        loader: Loader::start(move |report| drop(reports.send(Event::Loader(report))))?,
        events: events.clone(),
        publisher: Publisher::new(editor.clone()),
        lenses: Refresher::default(),
        status: Reporter::new(editor.clone()),
        last_good_analysis: Keeper::default(),
        folders: Folders::new(editor.capabilities.watches_files),
        editor,
        options,
        settings_faults: settings::Faults::default(),
        engine: Engine::default(),
        snapshot: Snapshot::default(),
        changes: Vec::new(),
        half_typed: BTreeMap::new(),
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

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Marks,
    Request,
}

struct Worker {
    events: Sender<Event>,
    editor: Editor,
    publisher: Publisher,
    lenses: Refresher,
    status: Reporter,
    last_good_analysis: Keeper,
    /// The settings that came with `initialize`.
    options: Value,
    settings_faults: settings::Faults,

    engine: Engine,
    snapshot: Snapshot,
    /// What the engine has yet to be told, apart from edits.
    changes: Vec<Change>,
    /// Edits that do not parse, by document. No mark depends on them, so the engine has not been told.
    half_typed: BTreeMap<PathBuf, Vec<Change>>,
    /// None if anything has happened since the last was made.
    view: Option<Arc<View>>,

    /// By the path that the client spells. One file may be open twice, through a symbolic link.
    documents: BTreeMap<PathBuf, Document>,
    /// Documents whose diagnostics may be out of date, the most urgent first.
    unpublished: VecDeque<PathBuf>,

    folders: Folders,
    loader: Loader,
    assignment: Assignment,
    /// The number of the assignment that must be loaded before the index is whole.
    awaited_assignment: Option<u64>,
    progress: Option<Progress>,
}

impl Worker {
    fn run(mut self, queue: &Receiver<Event>) {
        let mut has_failed = false;
        loop {
            let is_idle = self.unpublished.is_empty();
            let event = if is_idle { queue.recv().ok() } else { queue.try_recv().ok() };
            let step = || {
                match event {
                    Some(event) => self.take(event),
                    None => self.publish_next(),
                }
                self.round_off();
            };
            if catch_unwind(AssertUnwindSafe(step)).is_err() && !std::mem::replace(&mut has_failed, true) {
                let message = "Lacuna failed, and its findings may be wrong until it is restarted. Please report this.";
                self.editor.tell(MessageType::ERROR, message);
                self.status.send(Status::Failed);
            }
        }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Initialized => {
                let options = self.options.take();
                self.configure(&options);
                if self.folders.client_watches {
                    let events = self.events.clone();
                    self.editor.watch_files(move || drop(events.send(Event::ClientCannotWatch)));
                }
                self.arrange_roots();
            }
            Event::Configured(settings) => self.configure(&settings),
            Event::Opened(item) => self.open(item),
            Event::Edited(params) => self.edit(params),
            Event::SavedOnPurpose(uri) => {
                if uris::spelled_path(&uri).is_some_and(|key| self.last_good_analysis.release(&key)) {
                    self.outdate(None);
                }
            }
            Event::Closed(uri) => self.close(&uri),
            Event::FoldersChanged { added, removed } => {
                self.folders.change(&added, &removed);
                self.arrange_roots();
            }
            Event::DiskChanged(paths) => self.loader.changed(paths.iter().map(|path| uris::real_file(path)).collect()),
            Event::ClientCannotWatch => {
                self.folders.client_watches = false;
                self.arrange_roots();
            }
            Event::Reload(path) => self.reload(path),
            Event::Loader(report) => self.take_report(report),
            // A request that was cancelled does not split a burst of edits.
            Event::Pull(_, reply) if reply.is_closed() => {}
            Event::View(reply) if reply.is_closed() => {}
            Event::Pull(uri, reply) => {
                let view = self.view(Purpose::Marks);
                let document = uris::spelled_path(&uri).and_then(|key| self.documents.get_mut(&key));
                reply.send(document.map(|document| self.publisher.pull(&view, document)).unwrap_or_default()).ok();
            }
            Event::View(reply) => drop(reply.send(self.view(Purpose::Request))),
        }
    }

    fn configure(&mut self, settings: &Value) {
        let (levels, problems) = settings::read(settings);
        if !problems.is_empty() {
            self.editor.tell(MessageType::WARNING, format!("Lacuna's editor settings: {}", problems.join(" ")));
        }
        self.changes.push(Change::EditorLevels(levels));
        self.outdate(None);
    }

    fn open(&mut self, item: TextDocumentItem) {
        let Some(key) = uris::spelled_path(&item.uri).filter(|path| workspace::is_relevant(path)) else { return };
        let mut document = Document::open(item, uris::real_file(&key));
        document.is_analysed = self.admits(&document.path);
        self.documents.insert(key.clone(), document);
        self.arrange_roots();
        if self.awaited_assignment.is_some() {
            self.load_settings_above(&uris::real_file(&key));
        }
        self.outdate(Some(key));
    }

    /// Findings in tests do not wait for the index, and one that is switched off must not show meanwhile.
    fn load_settings_above(&mut self, file: &Path) {
        let files = file.ancestors().skip(1).map(|folder| folder.join(config::FILE_NAME));
        files.filter(|settings| settings.is_file()).for_each(|settings| self.reload(settings));
    }

    fn edit(&mut self, DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams) {
        let Some(key) = uris::spelled_path(&text_document.uri) else { return };
        if let Some(document) = self.documents.get_mut(&key) {
            document.edit(text_document.version, content_changes, self.editor.capabilities.unit);
            self.outdate(Some(key));
        }
    }

    fn close(&mut self, uri: &Url) {
        let Some(closed) = uris::spelled_path(uri).and_then(|key| self.documents.remove(&key)) else { return };
        self.publisher.clear(&closed);
        for twin in self.documents.values_mut().filter(|document| document.path == closed.path) {
            twin.is_pending = true;
        }
        self.arrange_roots();
        self.reload(closed.path);
    }

    fn reload(&mut self, path: PathBuf) {
        let changes =
            if self.admits(&path) { Found::at(&path).interpret(None) } else { vec![Change::Remove(path.clone())] };
        self.take_from_disk(changes);
        // The loader may have read an older text that is still on its way here.
        self.loader.changed(vec![path]);
    }

    fn take_report(&mut self, report: Report) {
        match report {
            Report::Progress { done, total } => self.progress.iter().for_each(|bar| bar.report(done, total)),
            Report::Loaded { changes, rescanned } => {
                if rescanned.is_some() {
                    self.awaited_assignment.take_if(|awaited| Some(*awaited) <= rescanned);
                    self.review_documents();
                }
                self.take_from_disk(changes);
            }
            Report::CannotWatch(reason) => {
                let message = format!("Lacuna cannot watch the disk, and misses changes to closed files: {reason}");
                self.editor.tell(MessageType::WARNING, message);
            }
        }
    }

    /// An open document wins over the disk.
    fn take_from_disk(&mut self, mut changes: Vec<Change>) {
        let open = self.documents.values().filter(|document| document.is_analysed).map(|document| &document.path);
        changes.retain(|change| match change {
            Change::Source(file) => !open.clone().any(|open| *open == file.path),
            Change::Manifest { path, .. } | Change::Remove(path) => !open.clone().any(|open| open.starts_with(path)),
            Change::Settings(file) => !open.clone().any(|open| *open == file.path),
            Change::Roots(_) | Change::EditorLevels(_) | Change::Reports(_) => true,
        });
        if !changes.is_empty() {
            self.last_good_analysis.release_others();
        }
        self.changes.extend(changes);
        self.outdate(None);
    }

    /// Has the loader follow the folders and the documents that are open now.
    fn arrange_roots(&mut self) {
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
        self.changes.push(Change::Roots(assignment.roots.iter().map(|root| root.path.clone()).collect()));
        self.assignment = assignment;
        self.review_documents();
        self.outdate(None);
    }

    /// Finds the documents that have entered or left the workspace, with its roots or its ignore files.
    fn review_documents(&mut self) {
        let admitted: Vec<_> = self.documents.values().map(|document| self.admits(&document.path)).collect();
        for (document, is_admitted) in self.documents.values_mut().zip(admitted) {
            match (std::mem::replace(&mut document.is_analysed, is_admitted), is_admitted) {
                (false, true) => document.is_pending = true,
                (true, false) => self.changes.push(Change::Remove(document.path.clone())),
                _ => {}
            }
        }
    }

    fn admits(&self, file: &Path) -> bool {
        self.assignment.roots.iter().any(|root| root.admits(file, false))
    }

    /// Any change may open or close a gap in any document. The one that the user is at goes first.
    fn outdate(&mut self, first: Option<PathBuf>) {
        self.view = None;
        let first = first.or_else(|| self.unpublished.pop_front());
        let others = self.documents.keys().filter(|&key| Some(key) != first.as_ref());
        self.unpublished = first.iter().chain(others).cloned().collect();
    }

    fn view(&mut self, purpose: Purpose) -> Arc<View> {
        if let Some(view) = self.view.as_ref().filter(|_| purpose == Purpose::Marks || self.half_typed.is_empty()) {
            return view.clone();
        }
        let edited = self.documents.iter_mut().map(|(key, document)| (key.clone(), document.take_changes()));
        let edited: BTreeMap<_, _> = edited.filter(|(_, changes)| !changes.is_empty()).collect();
        let is_held = |key: &PathBuf| self.last_good_analysis.will_hold(key, &self.documents[key].buffer());
        if purpose == Purpose::Marks && self.changes.is_empty() && !edited.is_empty() && edited.keys().all(is_held) {
            self.half_typed.extend(edited);
        } else {
            let earlier = std::mem::take(&mut self.half_typed).into_values().flatten();
            let changes: Vec<_> = earlier.chain(self.changes.drain(..)).chain(edited.into_values().flatten()).collect();
            if !changes.is_empty() {
                self.snapshot = self.engine.apply(changes);
            }
        }
        let view = View {
            snapshot: self.snapshot.clone(),
            buffers: self.documents.iter().map(|(key, document)| (key.clone(), document.buffer())).collect(),
            is_whole: self.awaited_assignment.is_none(),
            capabilities: self.editor.capabilities,
            held: Held::default(),
        };
        self.view.insert(self.last_good_analysis.complete(view)).clone()
    }

    fn publish_next(&mut self) {
        let Some(key) = self.unpublished.pop_front() else { return };
        let view = self.view(Purpose::Marks);
        if let Some(document) = self.documents.get_mut(&key) {
            self.publisher.update(&view, document);
        }
    }

    /// What is left to do once all diagnostics are out. So the end of the progress bar means that they are whole.
    fn round_off(&mut self) {
        if !self.unpublished.is_empty() {
            return;
        }
        self.publisher.finish();
        if self.awaited_assignment.is_none() {
            // With no document open, nothing else would keep changes from piling up.
            let view = self.view(Purpose::Marks);
            self.lenses.update(&self.editor, &view);
            self.settings_faults.update(&self.editor, &view, &self.folders);
            self.status.ready(&view);
            self.progress = None;
        }
    }
}
