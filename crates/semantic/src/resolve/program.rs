//! The workspace's files, with the role, package, module and settings of each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use lacuna_ir::text::Span;
use lacuna_ir::{Builder, FileId, FileIr, LanguageId, NodeKey, Profile, Report, Role, SourceFile, Spans, Sym};
use lacuna_language::{ImportTarget, Language, Layout, Project};

use super::arrangement::{Arrangement, Place};
use super::edits::FileSummary;
use super::packages::Packages;
use super::reads::{Lookup, LookupHash, Part, ReadRecorder};
use super::reports::Reports;
use super::{Edits, Reads, Summary, Symbol};
use crate::config::{Configuration, Levels, Settings, SettingsFile};

/// A change to the files.
#[derive(Debug, Clone)]
pub enum Change {
    /// Replaces the list of workspace folders.
    Roots(Vec<PathBuf>),
    Source(Arc<SourceFile>),
    Manifest {
        path: PathBuf,
        text: Arc<str>,
    },
    Settings(Arc<SettingsFile>),
    /// Replaces the rule levels that the editor sets.
    EditorLevels(Levels),
    /// Replaces the list of coverage and mutation reports.
    Reports(Vec<Arc<Report>>),
    /// Removes a file, or a folder with everything in it.
    Remove(PathBuf),
}

/// How much of the earlier analysis a set of changes has invalidated.
#[derive(Debug)]
pub enum Outdated {
    Parts(Edits),
    Everything,
}

/// All files of the workspace. Cloning is cheap, so each snapshot holds its own program.
#[derive(Clone, Default)]
pub struct Program {
    /// The files by id. An id that is not in use has an empty file, so that adding or removing one is like an edit.
    sources: Arc<Vec<Arc<SourceFile>>>,
    pub(super) arrangement: Arc<Arrangement>,
    pub(super) packages: Arc<Packages>,
    profiles: Arc<Profiles>,
    pub(super) reports: Arc<Reports>,
    recorder: Option<Arc<ReadRecorder>>,
}

/// Cached profiles, by language and module root.
type Profiles = DashMap<(LanguageId, PathBuf), Arc<Profile>>;

impl Program {
    pub fn apply(&mut self, changes: Vec<Change>) -> Outdated {
        let stays_arranged = |change: &Change| match change {
            Change::Reports(_) => true,
            Change::Source(new) => self.file_id(&new.path).is_some_and(|id| self.keeps_place(id, new)),
            Change::Manifest { path, text } => self.layout().manifests.get(path) == Some(text),
            Change::Settings(new) => {
                let old = self.configuration().files.get(&new.path);
                old.is_some_and(|old| (&old.text, &old.problems) == (&new.text, &new.problems))
            }
            Change::EditorLevels(levels) => *levels == self.configuration().editor_levels,
            Change::Roots(roots) => *roots == self.layout().roots,
            Change::Remove(path) => {
                let holds = |file: Option<&PathBuf>| file.is_some_and(|file| file.starts_with(path));
                !holds(self.layout().sources.range(path.clone()..).next())
                    && !holds(self.layout().manifests.range(path.clone()..).next().map(|entry| entry.0))
                    && !holds(self.configuration().files.range(path.clone()..).next().map(|entry| entry.0))
            }
        };
        if !changes.iter().all(stays_arranged) {
            let earlier = self.clone();
            return self.rearrange(changes, None, &earlier);
        }
        let mut sources = BTreeMap::new();
        for change in changes {
            match change {
                Change::Reports(reports) => self.reports = Reports::new(reports),
                // If a file changed several times, its last text counts.
                Change::Source(new) => sources.extend(self.file_id(&new.path).map(|file| (file, new))),
                _ => {}
            }
        }
        let mut edits = Edits::default();
        sources.into_iter().for_each(|(file, new)| self.replace(file, new, &mut edits));
        Outdated::Parts(edits)
    }

    /// Applies changes, and returns what is outdated of the analysis of another program, of which only a summary is left.
    pub fn resume(&mut self, changes: Vec<Change>, summary: &Summary) -> Outdated {
        self.rearrange(changes, Some(summary), &Program::default())
    }

    /// Whether a new version of a file takes the same place in the [`Arrangement`].
    fn keeps_place(&self, file: FileId, new: &SourceFile) -> bool {
        self.code(file).package == new.facts.code.package
            && Place::of(self.project(file), self.settings(file), new) == *self.place(file)
    }

    fn replace(&mut self, file: FileId, new: Arc<SourceFile>, edits: &mut Edits) {
        let old = FileSummary::of(self, file);
        if self.code(file).imports != new.facts.code.imports {
            self.profiles = Arc::default();
        }
        Arc::make_mut(&mut self.sources)[file.index()] = new;
        let has_new_names = edits.add(file, &old, &FileSummary::of(self, file));
        if let Some(name) = self.package_of(file).filter(|_| has_new_names) {
            self.packages = Arc::new(self.packages.with_renewed(self, name));
        }
    }

    /// Applies changes that affect the arrangement, and compares the result with `summary` or else with `earlier`.
    fn rearrange(&mut self, changes: Vec<Change>, summary: Option<&Summary>, earlier: &Program) -> Outdated {
        let Layout { roots, manifests, .. } = self.layout();
        let mut layout = Layout { roots: roots.clone(), manifests: manifests.clone(), ..Layout::default() };
        let mut configuration = self.configuration().clone();
        let mut reports = self.reports.all.clone();
        let mut sources: BTreeMap<_, _> =
            self.file_ids().map(|id| (self.path(id).to_owned(), self.source(id).clone())).collect();
        for change in changes {
            match change {
                Change::Reports(new) => reports = new,
                Change::Roots(roots) => layout.roots = roots,
                Change::Source(file) => drop(sources.insert(file.path.clone(), file)),
                Change::Manifest { path, text } => drop(layout.manifests.insert(path, text)),
                Change::Settings(file) => drop(configuration.files.insert(file.path.clone(), file)),
                Change::EditorLevels(levels) => configuration.editor_levels = levels,
                Change::Remove(path) => {
                    remove_below(&mut configuration.files, &path);
                    remove_below(&mut sources, &path);
                    remove_below(&mut layout.manifests, &path);
                }
            }
        }
        let (paths, files): (Vec<_>, Vec<_>) = sources.into_iter().unzip();
        layout.sources = paths.into_iter().collect();

        let own_summary = if summary.is_none() { earlier.summary() } else { Default::default() };
        let earlier_arrangement = summary.is_none().then_some(&*earlier.arrangement);
        let summary = summary.unwrap_or(&own_summary);
        let (arrangement, is_comparable) =
            Arrangement::new(layout, configuration, &files, summary, earlier_arrangement);
        let mut sources = vec![unused_file(); arrangement.placements.len()];
        files.into_iter().zip(arrangement.order.iter()).for_each(|(file, id)| sources[id.index()] = file);
        *self = Program {
            sources: Arc::new(sources),
            arrangement: Arc::new(arrangement),
            reports: Reports::new(reports),
            ..Program::default()
        };
        let is_unchanged = |file| Arc::ptr_eq(self.source(file), earlier.source(file));
        self.packages = Arc::new(Packages::of(self, &earlier.packages, is_unchanged));
        if is_comparable { Outdated::Parts(Edits::between(summary, self)) } else { Outdated::Everything }
    }

    /// A copy that records what is read through it, for work on the file `home` whose result is cached. It has no
    /// reports, since their use is not recorded.
    pub fn recording(&self, home: FileId) -> Program {
        Program { recorder: Some(Arc::new(ReadRecorder::new(home))), reports: Reports::none(), ..self.clone() }
    }

    /// What was read through a [`Program::recording`].
    pub fn reads(&self) -> Reads {
        self.recorder.as_ref().map(|recorder| recorder.finish()).unwrap_or_default()
    }

    #[inline]
    pub(super) fn read(&self, file: FileId, part: impl FnOnce(&FileIr) -> Part) -> &FileIr {
        let code = &self.sources[file.index()].facts.code;
        if let Some(recorder) = self.recorder.as_ref().filter(|recorder| recorder.home != file) {
            recorder.note_part(file, part(code));
        }
        code
    }

    pub(super) fn note_lookup(&self, lookup: Lookup) {
        if let Some(recorder) = &self.recorder {
            recorder.note_lookup(LookupHash::of(lookup));
        }
    }

    pub(crate) fn note_lookup_hash(&self, lookup: LookupHash) {
        if let Some(recorder) = &self.recorder {
            recorder.note_lookup(lookup);
        }
    }

    pub fn layout(&self) -> &Layout {
        self.note_lookup(Lookup::Layout);
        &self.arrangement.layout
    }

    pub fn configuration(&self) -> &Configuration {
        &self.arrangement.configuration
    }

    /// The number of file ids, used or not, and so the length of a table that is indexed by them.
    pub fn capacity(&self) -> usize {
        self.sources.len()
    }

    /// The ids of all files, in the order of their paths.
    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        self.note_lookup(Lookup::Layout);
        let order = self.arrangement.order.clone();
        (0..order.len()).map(move |position| order[position])
    }

    pub fn has_file(&self, file: FileId) -> bool {
        self.arrangement.placements[file.index()].is_some()
    }

    pub fn file_id(&self, path: &Path) -> Option<FileId> {
        self.note_lookup(Lookup::Layout);
        self.arrangement.ids.get(path).copied()
    }

    pub fn source(&self, file: FileId) -> &Arc<SourceFile> {
        self.read(file, |_| Part::Text);
        &self.sources[file.index()]
    }

    pub fn path(&self, file: FileId) -> &Path {
        self.read(file, |_| Part::Place);
        &self.sources[file.index()].path
    }

    pub fn code(&self, file: FileId) -> &FileIr {
        self.read(file, |_| Part::Code)
    }

    /// See [`super::Resolver::declarations`].
    pub fn declarations(&self, file: FileId) -> &FileIr {
        self.read(file, |_| Part::Declarations)
    }

    pub fn spans(&self, file: FileId) -> &Spans {
        &self.source(file).facts.spans
    }

    /// The source text of a node.
    pub fn text(&self, node: NodeKey) -> &str {
        self.source(node.file).slice(self.spans(node.file)[node.id])
    }

    pub fn language_id(&self, file: FileId) -> LanguageId {
        self.sources[file.index()].language
    }

    pub fn language(&self, file: FileId) -> &'static Language {
        Language::get(self.language_id(file))
    }

    /// The file's platform, identified by its first language. Languages of one platform can call each other.
    pub fn platform(&self, file: FileId) -> LanguageId {
        self.language(file).platform_id()
    }

    pub fn project(&self, file: FileId) -> &dyn Project {
        self.project_of(self.language_id(file))
    }

    pub fn project_of(&self, language: LanguageId) -> &dyn Project {
        &*self.arrangement.projects[language.0 as usize]
    }

    /// What an import specifier refers to: a module, a library, or a package that may not be in the workspace.
    pub(super) fn import_target(&self, file: FileId, specifier: Sym) -> Option<Symbol> {
        self.note_lookup(Lookup::Import(file, specifier));
        let known = &self.arrangement.import_targets;
        known.get(&(file, specifier)).map(|target| *target).unwrap_or_else(|| {
            let target = match self.project(file).resolve(self.path(file), specifier) {
                ImportTarget::Module(path) => self.arrangement.ids.get(&path).copied().map(Symbol::Module),
                ImportTarget::Package(name) => Some(Symbol::Package(name)),
                ImportTarget::Library(name) => Some(Symbol::Library(name)),
                ImportTarget::Missing => None,
            };
            known.insert((file, specifier), target);
            target
        })
    }

    pub(super) fn place(&self, file: FileId) -> &Place {
        &self.placement(file).0
    }

    pub fn settings(&self, file: FileId) -> &Settings {
        &self.placement(file).1
    }

    fn placement(&self, file: FileId) -> &(Place, Arc<Settings>) {
        self.read(file, |_| Part::Place);
        self.arrangement.placements[file.index()].as_ref().expect("the id is that of a file")
    }

    pub fn role(&self, file: FileId) -> Role {
        self.place(file).role
    }

    pub fn module_root(&self, file: FileId) -> &Path {
        &self.place(file).module_root
    }

    pub fn package_of(&self, file: FileId) -> Option<Sym> {
        self.place(file).package
    }

    pub(super) fn profiles(&self) -> &Profiles {
        debug_assert!(self.recorder.is_none(), "a profile depends on a whole module, which is not recorded");
        &self.profiles
    }
}

/// The empty file that stands at an id which is not in use.
fn unused_file() -> Arc<SourceFile> {
    let facts = Builder::new(false, Span::default()).finish(Vec::new());
    let text = Arc::default();
    Arc::new(SourceFile { path: PathBuf::new(), language: LanguageId(0), text, is_utf8: true, facts, skipped: None })
}

fn remove_below<T>(files: &mut BTreeMap<PathBuf, T>, path: &Path) {
    let below = files.range(path.to_path_buf()..).map(|entry| entry.0).take_while(|file| file.starts_with(path));
    for file in below.cloned().collect::<Vec<_>>() {
        files.remove(&file);
    }
}
