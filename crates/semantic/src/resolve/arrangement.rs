//! Works out the id, role, package, module and settings of each file, whenever files come and go.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use itertools::{EitherOrBoth, Itertools};
use lacuna_ir::{FileId, LanguageId, Role, SourceFile, Sym};
use lacuna_language::{Language, Layout, Project, languages};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::edits::{FileSummary, text_hash};
use super::{Summary, Symbol, file_ids};
use crate::config::{Configuration, Settings};

/// The data that depends only on which files exist and on their roles, and not on their contents.
#[derive(Default)]
pub(super) struct Arrangement {
    pub layout: Layout,
    pub configuration: Configuration,
    /// See [`Summary::context`].
    pub context: u128,
    /// The ids of the files, in the order of their paths.
    pub order: Arc<[FileId]>,
    pub ids: FxHashMap<PathBuf, FileId>,
    pub projects: Vec<Arc<dyn Project>>,
    /// The place and the settings of each file, by its id.
    pub placements: Vec<Option<(Place, Arc<Settings>)>>,
    pub import_targets: DashMap<(FileId, Sym), Option<Symbol>, FxBuildHasher>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    pub role: Role,
    pub package: Option<Sym>,
    pub facade: Option<Sym>,
    pub module_root: PathBuf,
}

impl Place {
    pub fn of(project: &dyn Project, settings: &Settings, file: &SourceFile) -> Place {
        let (path, code) = (&file.path, &file.facts.code);
        let role = match project.role(path, code) {
            _ if settings.is_in_test_root && !code.generated => Role::Test,
            // An excluded test stays a test, or else the code that only it reaches would be reported.
            Role::Production if settings.is_excluded => Role::Background,
            found => found,
        };
        let module_root = project.module_root(path);
        Place { role, package: project.package(path, code), facade: project.facade(path, code), module_root }
    }
}

impl Arrangement {
    /// Arranges `files`, which are sorted by path. As much as possible is taken over from the `earlier` state, and from
    /// its arrangement if that is at hand. Also returns whether the ids can be compared with the earlier ones.
    pub fn new(
        layout: Layout,
        configuration: Configuration,
        files: &[Arc<SourceFile>],
        earlier: &Summary,
        earlier_arrangement: Option<&Arrangement>,
    ) -> (Arrangement, bool) {
        let context = context_hash(&layout, &configuration);
        let has_same_context = context == earlier.context;
        let known = if has_same_context { &earlier.files[..] } else { &[] };
        let Matching { twins, changed_platforms } = Matching::of(known, files);
        let is_steady = |language: &Language| has_same_context && !changed_platforms.contains(&language.platform_id());

        let kept_ids = twins.iter().map(|twin| twin.map(|it| it.0)).collect();
        let ids = file_ids::complete(kept_ids, earlier.capacity).filter(|_| has_same_context);
        let is_comparable = ids.is_some();
        let (order, capacity) = ids.map_or_else(|| file_ids::fresh(files.len()), |ids| (ids, earlier.capacity));

        let project = |(position, language): (usize, &&Language)| {
            let same = earlier_arrangement.filter(|_| is_steady(language)).map(|it| it.projects[position].clone());
            same.unwrap_or_else(|| (language.project)(&layout).into())
        };
        let projects = languages().iter().enumerate().map(project).collect_vec();
        let mut placements = vec![None; capacity];
        let mut last_settings: Option<Arc<Settings>> = None;
        for ((file, id), twin) in files.iter().zip(&order).zip(&twins) {
            let own = configuration.of(&file.path);
            let settings = last_settings.take().filter(|last| **last == own).unwrap_or_else(|| Arc::new(own));
            // A role may depend on a file's bodies, which would have to be loaded.
            let same = twin.filter(|it| is_steady(Language::get(file.language)) && it.1.text == text_hash(&file.text));
            let find = || Place::of(&*projects[file.language.0 as usize], &settings, file);
            placements[id.index()] = Some((same.map_or_else(find, |it| it.1.place.clone()), settings.clone()));
            last_settings = Some(settings);
        }

        let kept = |(id, twin): (&FileId, &Twin)| twin.is_some_and(|it| it.0 == *id);
        let steady = order
            .iter()
            .zip(&twins)
            .zip(files)
            .filter(|(pair, file)| is_comparable && kept(*pair) && is_steady(Language::get(file.language)));
        let steady: FxHashSet<FileId> = steady.map(|((&id, _), _)| id).collect();
        let still_holds = |(file, _, target): &&(FileId, Sym, Option<Symbol>)| {
            steady.contains(file) && !matches!(target, Some(Symbol::Module(it)) if !steady.contains(it))
        };
        let import_targets = earlier.imports.iter().filter(still_holds).map(|it| ((it.0, it.1), it.2)).collect();
        let ids = files.iter().map(|file| file.path.clone()).zip(order.iter().copied()).collect();
        let order = order.into();
        (
            Arrangement { layout, configuration, context, order, ids, projects, placements, import_targets },
            is_comparable,
        )
    }
}

/// The id and the summary that a file had earlier.
type Twin<'a> = Option<(FileId, &'a FileSummary)>;

struct Matching<'a> {
    twins: Vec<Twin<'a>>,
    /// The platforms that have gained or lost a file.
    changed_platforms: FxHashSet<LanguageId>,
}

impl<'a> Matching<'a> {
    fn of(earlier: &'a [(FileId, PathBuf, FileSummary)], files: &[Arc<SourceFile>]) -> Self {
        let mut matching = Matching { twins: Vec::with_capacity(files.len()), changed_platforms: FxHashSet::default() };
        let platform = |path: &Path| lacuna_language::language_of(path).map(|it| Language::get(it).platform_id());
        for pair in earlier.iter().merge_join_by(files, |old, new| old.1.cmp(&new.path)) {
            match pair {
                EitherOrBoth::Both((id, _, summary), _) => matching.twins.push(Some((*id, summary))),
                EitherOrBoth::Left((_, path, _)) => matching.changed_platforms.extend(platform(path)),
                EitherOrBoth::Right(file) => {
                    matching.twins.push(None);
                    matching.changed_platforms.extend(platform(&file.path));
                }
            }
        }
        matching
    }
}

fn context_hash(layout: &Layout, configuration: &Configuration) -> u128 {
    let mut hasher = Xxh3Default::new();
    (&layout.roots, &layout.manifests).hash(&mut hasher);
    for (path, file) in &configuration.files {
        (path, &file.text).hash(&mut hasher);
        hasher.write_usize(file.problems.len());
    }
    hasher.digest128()
}
