//! The workspace's files, with the role, package, module and settings of each.

use std::collections::BTreeMap;
use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use lacuna_ir::{
    Binding, FileId, FileIr, Key, LanguageId, NodeKey, Profile, Report, Role, SourceFile, Spans, Sym, Visibility, sym,
};
use lacuna_language::{ImportTarget, Language, Layout, Project, languages};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::reports::Reports;
use super::{Edits, Extent, Symbol};
use crate::config::{Configuration, Levels, Settings, SettingsFile};

/// A change to the files.
#[derive(Debug)]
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
    sources: Arc<Vec<Arc<SourceFile>>>,
    arrangement: Arc<Arrangement>,
    packages: Arc<FxHashMap<Sym, Arc<Package>>>,
    profiles: Arc<Profiles>,
    pub(super) reports: Arc<Reports>,
}

/// The data that depends only on which files exist and on their roles, and not on their contents.
#[derive(Default)]
struct Arrangement {
    layout: Layout,
    configuration: Configuration,
    ids: BTreeMap<PathBuf, FileId>,
    projects: Vec<Box<dyn Project>>,
    placements: Vec<Placement>,
    /// Every prefix of every package name: `a`, `a.b` and `a.b.c` for a package `a.b.c`.
    package_prefixes: FxHashSet<Sym>,
    import_targets: DashMap<(FileId, Sym), Option<Symbol>, FxBuildHasher>,
}

/// Cached profiles, by language and module root.
type Profiles = DashMap<(LanguageId, PathBuf), Arc<Profile>>;

struct Placement {
    role: Role,
    package: Option<Sym>,
    module_root: PathBuf,
    settings: Arc<Settings>,
}

#[derive(Default)]
pub struct Package {
    pub files: Vec<FileId>,
    /// The files that declare each top-level name.
    pub(super) declarers: FxHashMap<Sym, Vec<FileId>>,
    /// The facade classes through which Java calls the package's top-level functions.
    pub(super) facades: FxHashSet<Sym>,
    /// The files that declare methods apart from their type, by the type's name.
    pub(super) method_files: FxHashMap<Sym, Vec<FileId>>,
}

impl Program {
    pub fn apply(&mut self, changes: Vec<Change>) -> Outdated {
        for change in &changes {
            if let Change::Reports(reports) = change {
                self.reports = Reports::new(reports.clone());
            }
        }
        let stays_arranged = |change: &Change| match change {
            Change::Reports(_) => true,
            Change::Source(new) => self.file_id(&new.path).is_some_and(|id| self.keeps_place(id, &new.facts.code)),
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
            self.rearrange(changes);
            return Outdated::Everything;
        }
        let sources = changes.into_iter().filter_map(|change| match change {
            Change::Source(new) => Some((self.file_id(&new.path)?, new)),
            _ => None,
        });
        let mut edits = Edits::default();
        // If a file changed several times, its last text counts.
        for (file, new) in sources.collect::<BTreeMap<_, _>>() {
            self.replace(file, new, &mut edits);
        }
        Outdated::Parts(edits)
    }

    /// Whether a new version of a file takes the same place in the [`Arrangement`].
    fn keeps_place(&self, file: FileId, new: &FileIr) -> bool {
        let project = self.project(file);
        let path = &self.source(file).path;
        self.code(file).package == new.package
            && project.facade(path, new) == project.facade(path, self.code(file))
            && project.package(path, new) == self.package_of(file)
            && configured_role(project.role(path, new), self.settings(file), new) == self.role(file)
    }

    fn replace(&mut self, file: FileId, new: Arc<SourceFile>, edits: &mut Edits) {
        let old = std::mem::replace(&mut Arc::make_mut(&mut self.sources)[file.index()], new.clone());
        let (before, after) = (&old.facts.code, &new.facts.code);
        if before == after {
            return;
        }
        edits.files.insert(file, Extent::between(&old, &new));
        if before.imports != after.imports {
            self.profiles = Arc::default();
        }
        let Some(name) = self.package_of(file) else { return };
        let known = edits.names.len();
        for offered in [shared_names, receiver_types] {
            edits.names.extend(offered(before).symmetric_difference(&offered(after)).map(|&own| (name, own)));
        }
        if edits.names.len() > known {
            let mut package = Package { facades: self.packages[&name].facades.clone(), ..Package::default() };
            self.packages[&name].files.iter().for_each(|&member| package.add(member, self.code(member)));
            Arc::make_mut(&mut self.packages).insert(name, Arc::new(package));
        }
    }

    fn rearrange(&mut self, changes: Vec<Change>) {
        let mut layout = self.layout().clone();
        let mut configuration = self.configuration().clone();
        let mut sources: BTreeMap<_, _> = self.sources.iter().map(|file| (file.path.clone(), file.clone())).collect();
        for change in changes {
            match change {
                Change::Reports(_) => {}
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
        layout.sources = sources.keys().cloned().collect();
        self.sources = Arc::new(sources.into_values().collect());

        let projects: Vec<_> = languages().iter().map(|language| (language.project)(&layout)).collect();
        let mut arrangement = Arrangement { layout, configuration, ..Arrangement::default() };
        let mut packages: FxHashMap<Sym, Package> = FxHashMap::default();
        for (id, file) in self.file_ids().zip(self.sources.iter()) {
            let project = &projects[file.language.0 as usize];
            let code = &file.facts.code;
            let package = project.package(&file.path, code);
            if let Some(name) = package {
                let members = packages.entry(name).or_default();
                members.add(id, code);
                members.facades.extend(project.facade(&file.path, code));
            }
            let settings = arrangement.configuration.of(&file.path);
            let role = configured_role(project.role(&file.path, code), &settings, code);
            let shared = arrangement.placements.last().map(|last| last.settings.clone()).filter(|it| **it == settings);
            let settings = shared.unwrap_or_else(|| Arc::new(settings));
            let module_root = project.module_root(&file.path);
            arrangement.placements.push(Placement { role, package, module_root, settings });
            arrangement.ids.insert(file.path.clone(), id);
        }
        for name in packages.keys() {
            let ends = name.match_indices('.').map(|(dot, _)| dot).chain([name.len()]);
            arrangement.package_prefixes.extend(ends.map(|end| sym(&name[..end])));
        }
        self.arrangement = Arc::new(Arrangement { projects, ..arrangement });
        self.packages = Arc::new(packages.into_iter().map(|(name, package)| (name, Arc::new(package))).collect());
        self.profiles = Arc::default();
        self.reports = Reports::new(self.reports.all.clone());
    }

    pub fn layout(&self) -> &Layout {
        &self.arrangement.layout
    }

    pub fn configuration(&self) -> &Configuration {
        &self.arrangement.configuration
    }

    pub fn settings(&self, file: FileId) -> &Settings {
        &self.arrangement.placements[file.index()].settings
    }

    /// The ids of all files, in the order of their paths.
    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.sources.len() as u32).map(FileId)
    }

    pub fn file_id(&self, path: &Path) -> Option<FileId> {
        self.arrangement.ids.get(path).copied()
    }

    pub fn source(&self, file: FileId) -> &Arc<SourceFile> {
        &self.sources[file.index()]
    }

    pub fn code(&self, file: FileId) -> &FileIr {
        &self.source(file).facts.code
    }

    pub fn spans(&self, file: FileId) -> &Spans {
        &self.source(file).facts.spans
    }

    /// The source text of a node.
    pub fn text(&self, node: NodeKey) -> &str {
        self.source(node.file).slice(self.spans(node.file)[node.id])
    }

    pub fn language(&self, file: FileId) -> &'static Language {
        Language::get(self.source(file).language)
    }

    /// The file's platform, identified by its first language. Languages of one platform can call each other.
    pub fn platform(&self, file: FileId) -> LanguageId {
        self.language(file).platform_id()
    }

    pub fn project(&self, file: FileId) -> &dyn Project {
        self.project_of(self.source(file).language)
    }

    pub fn project_of(&self, language: LanguageId) -> &dyn Project {
        &*self.arrangement.projects[language.0 as usize]
    }

    /// What an import specifier refers to: a module, a library, or a package that may not be in the workspace.
    pub(super) fn import_target(&self, file: FileId, specifier: Sym) -> Option<Symbol> {
        let known = &self.arrangement.import_targets;
        known.get(&(file, specifier)).map(|target| *target).unwrap_or_else(|| {
            let target = match self.project(file).resolve(&self.source(file).path, specifier) {
                ImportTarget::Module(path) => self.file_id(&path).map(Symbol::Module),
                ImportTarget::Package(name) => Some(Symbol::Package(name)),
                ImportTarget::Library(name) => Some(Symbol::Library(name)),
                ImportTarget::Missing => None,
            };
            known.insert((file, specifier), target);
            target
        })
    }

    pub fn role(&self, file: FileId) -> Role {
        self.arrangement.placements[file.index()].role
    }

    pub fn module_root(&self, file: FileId) -> &Path {
        &self.arrangement.placements[file.index()].module_root
    }

    pub(super) fn profiles(&self) -> &Profiles {
        &self.profiles
    }

    pub fn package_of(&self, file: FileId) -> Option<Sym> {
        self.arrangement.placements[file.index()].package
    }

    /// Whether a dotted name is a package of the workspace, or the start of one.
    pub fn starts_package(&self, name: Sym) -> bool {
        self.arrangement.package_prefixes.contains(&name)
    }

    pub fn package(&self, name: Sym) -> Option<&Package> {
        self.packages.get(&name).map(Arc::as_ref)
    }
}

impl<Id: Copy> Index<Key<Id>> for Program
where
    FileIr: Index<Id>,
{
    type Output = <FileIr as Index<Id>>::Output;

    fn index(&self, key: Key<Id>) -> &Self::Output {
        &self.code(key.file)[key.id]
    }
}

impl Package {
    fn add(&mut self, file: FileId, code: &FileIr) {
        self.files.push(file);
        shared_names(code).into_iter().for_each(|name| self.declarers.entry(name).or_default().push(file));
        receiver_types(code).into_iter().for_each(|ty| self.method_files.entry(ty).or_default().push(file));
    }
}

/// A file's role after applying the settings. An excluded test stays a test, or else the code that only it reaches
/// would be reported.
fn configured_role(found: Role, settings: &Settings, code: &FileIr) -> Role {
    match found {
        _ if settings.is_in_test_root && !code.generated => Role::Test,
        Role::Production if settings.is_excluded => Role::Background,
        _ => found,
    }
}

/// The top-level names that the other files of a package can use.
fn shared_names(code: &FileIr) -> FxHashSet<Sym> {
    let visibility = |binding| match binding {
        Binding::Var(id) => code[id].visibility,
        Binding::Function(id) => code[id].visibility,
        Binding::Type(id) => code[id].visibility,
    };
    code.globals
        .iter()
        .filter(move |global| visibility(global.1) != Visibility::Private)
        .map(|global| global.0)
        .collect()
}

fn receiver_types(code: &FileIr) -> FxHashSet<Sym> {
    code.function_ids().filter_map(|function| code.receiver_type(function)).collect()
}

fn remove_below<T>(files: &mut BTreeMap<PathBuf, T>, path: &Path) {
    let below = files.range(path.to_path_buf()..).map(|entry| entry.0).take_while(|file| file.starts_with(path));
    for file in below.cloned().collect::<Vec<_>>() {
        files.remove(&file);
    }
}
