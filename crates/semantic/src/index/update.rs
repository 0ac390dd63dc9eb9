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
use super::{Index, link};
use crate::resolve::{Edits, Outdated, Program, Reads, redeclared_functions};

impl Index {
    pub fn update(&mut self, before: &Program, program: &Program, outdated: &Outdated) {
        match outdated {
            Outdated::Everything => {
                // Drop the old index first, to free its memory unless a snapshot holds it.
                *self = Index::default();
                let links = link_all(program, &program.file_ids().collect_vec());
                *self = Index::of_links(program, links);
            }
            Outdated::Parts(edits) if edits.files.is_empty() => {}
            Outdated::Parts(edits) => self.follow(before, program, edits),
        }
    }

    fn of_links(program: &Program, links: Vec<Arc<FileLinks>>) -> Index {
        let mut directory = Directory::default();
        for (file, links) in program.file_ids().zip(&links) {
            directory.add_declarations(file, program.code(file), links);
            directory.add_constructions(file, links);
        }
        let mut index = Index { links: Arc::new(links), directory: Arc::new(directory), ..Index::default() };
        index.reach = Arc::new(Reach::find(&index.graph(program)));
        index
    }

    fn follow(&mut self, before: &Program, program: &Program, edits: &Edits) {
        let stale = program.file_ids().filter(|file| self.links[file.index()].reads.is_outdated(edits)).collect_vec();
        let old = self.clone();
        let differences = |&file: &FileId| (file, redeclared_functions(before.code(file), program.code(file)));
        let redeclared = edits.files.keys().map(differences).collect();
        let mut comparison = LinkComparison {
            old: &old,
            before,
            program,
            redeclared,
            changes: GraphChanges::default(),
            notes: ChangeNotes::default(),
        };
        for (&file, links) in stale.iter().zip(link_all(program, &stale)) {
            comparison.compare(file, &links, &mut self.directory);
            Arc::make_mut(&mut self.links)[file.index()] = links;
        }
        let LinkComparison { mut changes, notes, .. } = comparison;
        changes.vertices.extend(notes.names.into_iter().flat_map(|name| old.reach.name_users(name)));
        if notes.has_new_routes {
            for (file, links) in program.file_ids().zip(old.links.iter()) {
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

fn link_all(program: &Program, files: &[FileId]) -> Vec<Arc<FileLinks>> {
    let link = |&file: &FileId| Arc::new(link_or_mention_all(program, file));
    // For a single file, waking the thread pool takes longer than it saves.
    if let [only] = files { vec![link(only)] } else { files.par_iter().map(link).collect() }
}

/// Links a file. If that panics, the file is assumed to use every name that it mentions, so that the failure raises no
/// false alarm.
fn link_or_mention_all(program: &Program, file: FileId) -> FileLinks {
    catch_unwind(AssertUnwindSafe(|| link::link(program, file))).unwrap_or_else(|_| {
        let mention =
            |name| Edge { from: Vertex::loaded(file), to: Vertex::Mention(program.platform(file), name), call: None };
        let edges = program.code(file).nodes.iter().filter_map(Node::last_name).map(mention).sorted().dedup().collect();
        let roots = vec![Root { function: FuncId::TOP_LEVEL, cuts: Vec::new() }];
        FileLinks { edges, roots, has_failed: true, reads: Reads::of_file(file), ..FileLinks::default() }
    })
}
