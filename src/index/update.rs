//! Follows a change of the program: relinks what read the changed parts, and repairs reach.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::directory::{self, Directory};
use super::graph::{Edge, FileLinks, Root, Vertex};
use super::reach::{Damage, Reach};
use super::{Index, link};
use crate::model::*;
use crate::resolve::{Edits, Extent, Outdated, Program, Reads};

impl Index {
    pub fn update(&mut self, before: &Program, program: &Program, outdated: &Outdated) {
        match outdated {
            Outdated::Everything => {
                // Dropped first, so that two indexes never take memory at once.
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
        let mut survey =
            Survey { old: &old, before, program, edits, damage: Damage::default(), notes: Notes::default() };
        for (&file, links) in stale.iter().zip(link_all(program, &stale)) {
            survey.compare(file, &links, &mut self.directory);
            Arc::make_mut(&mut self.links)[file.index()] = links;
        }
        let Survey { mut damage, notes, .. } = survey;
        damage.vertices.extend(notes.names.into_iter().flat_map(|name| old.reach.askers(name)));
        if notes.has_new_routes {
            for (file, links) in program.file_ids().zip(old.links.iter()) {
                damage.vertices.extend((0..links.web.requests.len() as u32).map(|id| Vertex::Request(file.at(id))));
            }
        }

        let is_constructed_anew = |&ty: &TypeKey| old.directory.is_constructed(ty) != self.directory.is_constructed(ty);
        // A step that a mock blocks is noted nowhere, so a repair would not see it come free.
        if (notes.has_new_bases || notes.constructions.iter().any(is_constructed_anew)) && old.reach.has_mocked_types()
        {
            self.reach = Arc::new(Reach::find(&self.graph(program)));
        } else if !damage.rooted_files.is_empty() || damage.vertices.iter().any(|&vertex| old.reach.contains(vertex)) {
            self.reach = Arc::new(old.reach.repaired(&old.graph(before), &self.graph(program), damage));
        }
        if notes.has_new_failing_tests || !self.has_same_reach(&old) {
            self.failing = Arc::default();
        }
    }
}

/// Finds how relinking has changed the graph.
struct Survey<'a> {
    old: &'a Index,
    before: &'a Program,
    program: &'a Program,
    edits: &'a Edits,
    damage: Damage,
    notes: Notes,
}

#[derive(Default)]
struct Notes {
    /// Those of the functions and types that may have changed.
    names: FxHashSet<Sym>,
    /// The types that some file has begun or ceased to construct, among others.
    constructions: Vec<TypeKey>,
    has_new_bases: bool,
    has_new_routes: bool,
    has_new_failing_tests: bool,
}

impl Survey<'_> {
    fn compare(&mut self, file: FileId, new: &FileLinks, directory: &mut Arc<Directory>) {
        let (old, notes) = (&self.old.links[file.index()], &mut self.notes);
        self.damage.vertices.extend(changed_sources(&old.edges, &new.edges));
        if old.roots != new.roots {
            self.damage.rooted_files.insert(file);
        }
        notes.has_new_routes |= old.web != new.web;
        notes.has_new_failing_tests |= old.failing != new.failing;
        if old.constructs != new.constructs {
            notes.constructions.extend(old.constructs.iter().chain(&new.constructs));
            Arc::make_mut(directory).remove_constructions(file, old);
            Arc::make_mut(directory).add_constructions(file, new);
        }

        let (old_code, new_code) = (self.before.code(file), self.program.code(file));
        let is_redeclared = |file: FileId| self.edits.files.get(&file) == Some(&Extent::Declarations);
        let mut methods = new.types.iter().flat_map(|ty| &ty.methods);
        if is_redeclared(file) || old.types != new.types || methods.any(|(_, method)| is_redeclared(method.file)) {
            for (code, links) in [(old_code, &**old), (new_code, new)] {
                notes.names.extend(directory::names(file, code).map(|entry| entry.0));
                notes.names.extend(directory::method_names(file, links).map(|entry| entry.0));
                self.damage.vertices.extend(directory::bases(file, links).map(|entry| Vertex::Provided(entry.0)));
            }
            self.damage.vertices.insert(Vertex::Container);
            notes.has_new_bases |= !directory::bases(file, old).eq(directory::bases(file, new));
            Arc::make_mut(directory).remove_declarations(file, old_code, old);
            Arc::make_mut(directory).add_declarations(file, new_code, new);
        } else if let Some(Extent::Bodies(functions)) = self.edits.files.get(&file) {
            // The methods of a class in the body may have new signatures.
            let is_local = |&&id: &&FuncId| {
                let mut around = new_code.scopes(new_code[id].parent);
                new_code[id].parent.as_type().is_some()
                    && around.any(|scope| scope != Parent::TOP_LEVEL && scope.as_type().is_none())
            };
            notes.names.extend(functions.iter().filter(is_local).map(|&id| new_code[id].name));
        }
    }
}

/// The vertices whose edges lead elsewhere in one list than in the other.
fn changed_sources<'a>(old: &'a [Edge], new: &'a [Edge]) -> impl Iterator<Item = Vertex> {
    let ends = |edges: &'a [Edge]| edges.iter().map(|edge| (edge.from, edge.to)).dedup();
    ends(old).merge_join_by(ends(new), Ord::cmp).filter_map(|pair| match pair {
        EitherOrBoth::Left((from, _)) | EitherOrBoth::Right((from, _)) => Some(from),
        EitherOrBoth::Both(..) => None,
    })
}

fn link_all(program: &Program, files: &[FileId]) -> Vec<Arc<FileLinks>> {
    let link = |&file: &FileId| Arc::new(link_or_mention_all(program, file));
    // Waking the pool takes longer than it saves.
    if let [only] = files { vec![link(only)] } else { files.par_iter().map(link).collect() }
}

/// A file on which linking fails may mean anything that it names, so that the failure raises no false alarm.
fn link_or_mention_all(program: &Program, file: FileId) -> FileLinks {
    catch_unwind(AssertUnwindSafe(|| link::link(program, file))).unwrap_or_else(|_| {
        let mention =
            |name| Edge { from: Vertex::loaded(file), to: Vertex::Mention(program.platform(file), name), call: None };
        let edges = program.code(file).nodes.iter().filter_map(Node::last_name).map(mention).sorted().dedup().collect();
        let roots = vec![Root { function: FuncId::TOP_LEVEL, cuts: Vec::new() }];
        FileLinks { edges, roots, has_failed: true, reads: Reads::of_file(file), ..FileLinks::default() }
    })
}
