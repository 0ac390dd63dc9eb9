//! Updates the index after a change: relinks the files that read the changed parts, and repairs reach.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use lacuna_ir::{FileId, FuncId, FuncKey, Node, Parent, Sym, TypeKey};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::directory::Directory;
use super::graph::{Edge, FileLinks, Root, Vertex};
use super::reach::{GraphChanges, Reach};
use super::web::WebLinks;
use super::{Index, link};
use crate::resolve::{Edits, Extent, Outdated, Program, Reads, redeclared_functions};

/// Linking this many files takes long enough to be felt after a key.
const MANY_FILES: usize = 12;

impl Index {
    pub fn update(&mut self, before: &Program, program: &Program, outdated: &Outdated) {
        match outdated {
            Outdated::Everything => {
                // Drop the old index first, to free its memory unless a snapshot holds it.
                *self = Index::default();
                let mut links = vec![Arc::default(); program.capacity()];
                let files = program.file_ids().collect_vec();
                files.iter().zip(link_all(program, &files)).for_each(|(file, new)| links[file.index()] = new);
                *self = Index::of_links(program, links);
            }
            Outdated::Parts(edits) => {
                let stale = stale_files(&self.links, edits);
                if !stale.is_empty() {
                    self.follow(before, program, edits, &stale);
                }
            }
        }
    }

    /// An index in which only the edited files are linked again, and reach is as before. Returns `None` unless many other
    /// files are outdated too, and all ids in their links are still valid.
    pub fn preview(&self, before: &Program, program: &Program, edits: &Edits) -> Option<Index> {
        let keeps_ids = |(&file, extent): (&FileId, &Extent)| {
            let [old, new] = [before, program].map(|it| (it.code(file).functions.len(), it.code(file).types.len()));
            *extent != Extent::Place && old == new
        };
        if !edits.files.iter().all(keeps_ids) || stale_files(&self.links, edits).len() < MANY_FILES {
            return None;
        }
        let edited = edits.files.keys().copied().collect_vec();
        let mut preview = Index { users: Arc::default(), ..self.clone() };
        for (file, links) in edited.iter().zip(link_all(program, &edited)) {
            Arc::make_mut(&mut preview.links)[file.index()] = links;
        }
        Some(preview)
    }

    pub(super) fn of_links(program: &Program, links: Vec<Arc<FileLinks>>) -> Index {
        let mut directory = Directory::default();
        for file in program.file_ids() {
            directory.add_declarations(file, program.code(file), &links[file.index()]);
            directory.add_constructions(file, &links[file.index()]);
        }
        let mut index = Index { links: Arc::new(links), directory: Arc::new(directory), ..Index::default() };
        index.reach = Arc::new(Reach::find(&index.graph(program)));
        index
    }

    fn follow(&mut self, before: &Program, program: &Program, edits: &Edits, stale: &[FileId]) {
        let old = self.clone();
        self.users = Arc::default();
        let differences = |(&file, extent): (&FileId, &Extent)| match extent {
            Extent::Place => (file, None),
            _ => (file, redeclared_functions(before.code(file), program.code(file))),
        };
        let redeclared = edits.files.iter().map(differences).collect();
        let mut comparison = LinkComparison {
            old: &old,
            before,
            program,
            redeclared,
            changes: GraphChanges::default(),
            notes: ChangeNotes::default(),
        };
        for (&file, links) in stale.iter().zip(link_all(program, stale)) {
            // Which routes a request gets to also depends on the module of its file.
            comparison.notes.has_new_routes |=
                edits.files.get(&file) == Some(&Extent::Place) && links.web != WebLinks::default();
            comparison.compare(file, &links, &mut self.directory);
            Arc::make_mut(&mut self.links)[file.index()] = links;
        }
        let LinkComparison { mut changes, notes, .. } = comparison;
        changes.vertices.extend(notes.names.into_iter().flat_map(|name| old.reach.name_users(name)));
        if notes.has_new_routes {
            for (file, links) in old.all_links() {
                changes.vertices.extend((0..links.web.requests.len() as u32).map(|id| Vertex::Request(file.at(id))));
                changes.vertices.extend((0..links.web.visits.len() as u32).map(|id| Vertex::Visit(file.at(id))));
            }
        }

        let mocked = old.reach.mocked_types();
        let is_constructed_anew = |ty: TypeKey| old.directory.is_constructed(ty) != self.directory.is_constructed(ty);
        let graph = self.graph(program);
        let is_mocked = |ty: TypeKey| graph.type_links(ty).ancestors.iter().any(|base| mocked.contains(base));
        // A step that a mock blocks is not recorded, so a repair would miss that it has become possible.
        if notes.bases.iter().any(|base| mocked.contains(base))
            || notes.constructions.iter().any(|&ty| is_constructed_anew(ty) && is_mocked(ty))
        {
            self.reach = Arc::new(Reach::find(&self.graph(program)));
        } else if !changes.rooted_files.is_empty() || changes.vertices.iter().any(|&vertex| old.reach.contains(vertex))
        {
            self.reach = Arc::new(old.reach.repaired(&old.graph(before), &self.graph(program), changes));
        }
        if notes.has_new_failing_tests || !self.has_same_reach(&old) {
            self.failing = Arc::default();
        }
    }
}

/// Finds how relinking has changed the graph.
struct LinkComparison<'a> {
    old: &'a Index,
    before: &'a Program,
    program: &'a Program,
    /// The result of [`redeclared_functions`] for each edited file.
    redeclared: FxHashMap<FileId, Option<Vec<FuncId>>>,
    changes: GraphChanges,
    notes: ChangeNotes,
}

#[derive(Default)]
struct ChangeNotes {
    /// The names of the functions and types that may have changed.
    names: FxHashSet<Sym>,
    /// A superset of the types that some file has started or stopped constructing.
    constructions: Vec<TypeKey>,
    /// The types that have gained or lost a subtype.
    bases: Vec<TypeKey>,
    has_new_routes: bool,
    has_new_failing_tests: bool,
}

impl LinkComparison<'_> {
    fn compare(&mut self, file: FileId, new: &FileLinks, directory: &mut Arc<Directory>) {
        let old = &*self.old.links[file.index()];
        let notes = &mut self.notes;
        self.changes.vertices.extend(changed_sources(&old.edges, &new.edges));
        if old.roots != new.roots {
            self.changes.rooted_files.insert(file);
        }
        notes.has_new_routes |= old.web != new.web;
        notes.has_new_failing_tests |= old.failing != new.failing;
        if old.constructs != new.constructs {
            notes.constructions.extend(old.constructs.iter().chain(&new.constructs));
            Arc::make_mut(directory).remove_constructions(file, old);
            Arc::make_mut(directory).add_constructions(file, new);
        }

        let (old_code, new_code) = (self.before.code(file), self.program.code(file));
        let has_changed = self.note_declarations(file, self.before, old, new);
        if self.note_declarations(file, self.program, new, old) || has_changed {
            Arc::make_mut(directory).remove_declarations(file, old_code, old);
            Arc::make_mut(directory).add_declarations(file, new_code, new);
        }
    }

    /// Records the declarations in one version of a file that differ in its other version, and returns whether there
    /// are any. `program` and `own` belong to the first version, and `other` holds the links of the other.
    fn note_declarations(&mut self, file: FileId, program: &Program, own: &FileLinks, other: &FileLinks) -> bool {
        let code = program.code(file);
        let notes = &mut self.notes;
        let is_redeclared = |function: FuncKey| match self.redeclared.get(&function.file) {
            None => false,
            Some(None) => true,
            // A signature may use the type parameters of a function around it.
            Some(Some(ids)) => (program.code(function.file).scopes(Parent::Function(function.id)))
                .any(|scope| matches!(scope, Parent::Function(id) if ids.binary_search(&id).is_ok())),
        };
        let mut has_changed = false;
        for id in code.function_ids().filter(|&id| is_redeclared(file.at(id))) {
            notes.names.insert(code[id].name);
            has_changed = true;
        }
        let has_new_types = self.redeclared.get(&file) == Some(&None);
        for (id, ty) in code.type_ids().zip(&own.types) {
            let twin = other.types.get(id.index());
            if has_new_types || twin != Some(ty) || ty.methods.iter().any(|method| is_redeclared(method.1)) {
                // Which interfaces a type fits may depend on all of its methods.
                notes.names.extend(ty.methods.iter().map(|method| method.0).chain([code[id].name]));
                notes
                    .bases
                    .extend(ty.ancestors.iter().filter(|base| twin.is_none_or(|it| !it.ancestors.contains(base))));
                self.changes.vertices.extend(ty.ancestors.iter().map(|&base| Vertex::Provided(base)));
                self.changes.vertices.insert(Vertex::Container);
                has_changed = true;
            }
        }
        has_changed
    }
}

/// The vertices whose outgoing edges differ between two sorted lists.
fn changed_sources<'a>(old: &'a [Edge], new: &'a [Edge]) -> impl Iterator<Item = Vertex> {
    let ends = |edges: &'a [Edge]| edges.iter().map(|edge| (edge.from, edge.to)).dedup();
    ends(old).merge_join_by(ends(new), Ord::cmp).filter_map(|pair| match pair {
        EitherOrBoth::Left((from, _)) | EitherOrBoth::Right((from, _)) => Some(from),
        EitherOrBoth::Both(..) => None,
    })
}

/// The files whose links are outdated, including those that were added or removed.
pub(super) fn stale_files(links: &[Arc<FileLinks>], edits: &Edits) -> Vec<FileId> {
    let is_stale =
        |file: &FileId| links[file.index()].reads.is_outdated(edits) || edits.files.get(file) == Some(&Extent::Place);
    (0..links.len() as u32).map(FileId).filter(is_stale).collect()
}

pub(super) fn link_all(program: &Program, files: &[FileId]) -> Vec<Arc<FileLinks>> {
    let link = |&file: &FileId| {
        if program.has_file(file) { Arc::new(link_or_mention_all(program, file)) } else { Arc::default() }
    };
    // For a single file, waking the thread pool takes longer than it saves.
    if let [only] = files { vec![link(only)] } else { files.par_iter().map(link).collect() }
}

/// Links a file. If that panics, the file is assumed to use every name that it mentions, so that the failure raises no
/// false alarm.
fn link_or_mention_all(program: &Program, file: FileId) -> FileLinks {
    catch_unwind(AssertUnwindSafe(|| link::link(program, file))).unwrap_or_else(|_| {
        let mention =
            |name| Edge { from: Vertex::loaded(file), to: Vertex::Mention(program.platform(file), name), call: None };
        let edges =
            program.code(file).nodes().iter().filter_map(Node::last_name).map(mention).sorted().dedup().collect();
        let roots = vec![Root { function: FuncId::TOP_LEVEL, cuts: Vec::new() }];
        FileLinks { edges, roots, has_failed: true, reads: Reads::of_file(file), ..FileLinks::default() }
    })
}
