//! The production code that a run is about: the user's targets within one build.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_engine::Snapshot;
use lacuna_ir::text::Span;
use lacuna_ir::{FileFacts, Role, SourceFile, Target};

pub struct Scope {
    pub targets: Vec<Target>,
    /// Each target's file, with the span of its symbol, or None for the whole file.
    extents: Vec<(PathBuf, Option<Span>)>,
    modules: Vec<(PathBuf, &'static str)>,
    /// Whether the targets are all production code of their modules. PIT and Stryker then mutate what the project
    /// configures.
    pub is_whole: bool,
}

impl Scope {
    /// The scope of those `targets` that lie in `files`.
    pub fn of(snapshot: &Snapshot, files: &[PathBuf], targets: &[Target]) -> Self {
        let targets = targets.iter().filter(|target| files.contains(&target.path)).cloned().collect_vec();
        let extent = |target: &Target| {
            let FileFacts { spans, .. } = &snapshot.file(&target.path)?.facts;
            let mut declared = spans.types.iter().chain(&spans.functions);
            declared.find(|span| Some(span.name) == target.symbol).map(|span| span.whole.cover(span.name))
        };
        let extents = targets.iter().map(|target| (target.path.clone(), extent(target))).collect_vec();
        let modules = targets.iter().filter_map(|target| module(snapshot, &target.path)).unique().collect();
        let mut scope = Scope { targets, extents, modules, is_whole: false };
        let whole_files: HashSet<_> = scope.extents.iter().filter(|it| it.1.is_none()).map(|it| &it.0).collect();
        let is_whole =
            scope.members(snapshot, |role| role == Role::Production).all(|it| whole_files.contains(&it.path));
        scope.is_whole = is_whole;
        scope
    }

    /// All files of the scope's modules that have a wanted role, targets or not.
    pub fn members<'s>(
        &self,
        snapshot: &'s Snapshot,
        is_wanted: fn(Role) -> bool,
    ) -> impl Iterator<Item = &'s SourceFile> {
        let files = snapshot.files().map(|file| &**file).filter(|file| file.skipped.is_none());
        let wanted = files.filter(move |file| snapshot.role(&file.path).is_some_and(is_wanted));
        wanted.filter(|file| module(snapshot, &file.path).is_some_and(|own| self.modules.contains(&own)))
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.targets.iter().map(|target| target.path.as_path()).unique()
    }

    pub fn holds(&self, path: &Path, at: Span) -> bool {
        self.extents.iter().any(|(own, extent)| own == path && extent.is_none_or(|extent| extent.touches(at)))
    }
}

fn module(snapshot: &Snapshot, path: &Path) -> Option<(PathBuf, &'static str)> {
    Some((snapshot.profile(path)?.root.clone(), snapshot.language(path)?.platform))
}
