//! Finds the tests that may run changed code, for test selection.
//!
//! Unlike [`super::Evidence`], this search must not miss a test. It therefore ignores mocks, and follows each test
//! forwards together with all of its set-up.

mod entries;
mod fragments;
mod search;

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, FuncKey, Key, TypeKey};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use search::{ExploredGraph, Gates};

use super::Index;
use super::graph::Vertex;
use crate::resolve::{Program, Resolver, Symbol};

/// Something that a change has touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Touch {
    Function(FuncKey),
    /// Any code that instantiates or inspects the type.
    Type(TypeKey),
    /// All functions, types and top-level code of the file.
    File(FileId),
    /// The start of a dependency-injection container.
    Container,
}

/// A unit that a runner can be asked to run: a test with its subtests, or a file whose tests cannot be listed.
pub struct Entry {
    pub file: FileId,
    pub test: Option<FuncId>,
    own: Vec<FuncKey>,
    set_up: Vec<FuncKey>,
}

/// The nearest piece of changed code that an [`Entry`] reaches, and the path to it.
pub struct Hit {
    /// An index into the list of touches.
    pub touch: usize,
    pub through_set_up: bool,
    /// The call path, starting with the test or its set-up.
    pub functions: Vec<FuncKey>,
}

pub struct Impact<'a> {
    program: &'a Program,
    index: &'a Index,
    /// For each file, the other files that refer to it or load it.
    users: Vec<Vec<FileId>>,
    /// The entries, in the order of their files.
    pub entries: Vec<Entry>,
}

impl<'a> Impact<'a> {
    pub fn new(program: &'a Program, index: &'a Index) -> Self {
        let mut impact = Impact { program, index, users: users(program, index), entries: Vec::new() };
        impact.entries = impact.find_entries();
        impact
    }

    pub fn users(&self, file: FileId) -> &[FileId] {
        &self.users[file.index()]
    }

    pub fn is_reached(&self, touch: Touch) -> bool {
        self.vertices(touch).into_iter().any(|vertex| self.index.reach.contains(vertex))
    }

    /// Returns, for each entry, the nearest of `touches` that it reaches (`None` if it reaches none), and for each
    /// touch whether any entry reaches it.
    pub fn follow(&self, touches: &[Touch]) -> (Vec<Option<Hit>>, Vec<bool>) {
        let map = ExploredGraph::explore(self, &self.entries);
        let search = |wanted: Vec<usize>, gates| {
            let goals =
                wanted.into_iter().flat_map(|at| self.vertices(touches[at]).into_iter().map(move |it| (it, at)));
            let search = map.towards(goals, gates);
            self.entries.par_iter().map(|entry| search.from(entry)).collect::<Vec<_>>()
        };
        let mut hits: Vec<Option<Hit>> = self.entries.iter().map(|_| None).collect();
        let mut is_met = vec![false; touches.len()];
        // If tests reach a function but no single test does, one creates the object and another makes the call. The
        // second pass finds those, by treating all gates as open.
        for gates in [Gates::OpenedByTheTest, Gates::Open] {
            let is_wanted = |&at: &usize| gates != Gates::Open || (!is_met[at] && self.is_reached(touches[at]));
            for (hit, (nearest, met)) in
                hits.iter_mut().zip(search((0..touches.len()).filter(is_wanted).collect(), gates))
            {
                *hit = hit.take().or(nearest);
                met.into_iter().for_each(|at| is_met[at] = true);
            }
        }
        (hits, is_met)
    }

    /// For each of `files`, the index of a touch that any of its code reaches, or `None` if it reaches none.
    pub fn follow_files(&self, files: &[FileId], touches: &[Touch]) -> Vec<Option<usize>> {
        let whole =
            |&file: &FileId| Entry { file, test: None, own: self.functions(file).collect(), set_up: Vec::new() };
        let entries = files.iter().map(whole).collect_vec();
        let map = ExploredGraph::explore(self, &entries);
        let goals = (0..touches.len()).flat_map(|at| self.vertices(touches[at]).into_iter().map(move |it| (it, at)));
        let search = map.towards(goals, Gates::Open);
        entries.par_iter().map(|entry| Some(search.from(entry).0?.touch)).collect()
    }

    fn vertices(&self, touch: Touch) -> Vec<Vertex> {
        let of_type = |ty| [Vertex::Made(ty), Vertex::Annotated(ty), Vertex::Built(ty), Vertex::Inspected(ty)];
        match touch {
            Touch::Function(function) => vec![Vertex::Function(function)],
            Touch::Type(ty) => of_type(ty).into(),
            Touch::File(file) => {
                let code = self.program.code(file);
                let types = code.type_ids().map(|id| file.at(id));
                let types =
                    types.flat_map(|ty| of_type(ty).into_iter().chain([Vertex::Used(ty), Vertex::Provided(ty)]));
                code.function_ids().map(|id| Vertex::Function(file.at(id))).chain(types).collect()
            }
            Touch::Container => vec![Vertex::Container],
        }
    }

    /// For each module, the other modules that use one of its files.
    pub fn dependent_modules(&self) -> FxHashMap<&'a Path, Vec<&'a Path>> {
        let root = |file| self.program.module_root(file);
        let pairs = self.program.file_ids().flat_map(|used| self.users(used).iter().map(move |&user| (used, user)));
        let pairs = pairs.map(|(used, user)| (root(used), root(user))).filter(|(used, user)| used != user);
        pairs.unique().into_group_map().into_iter().collect()
    }
}

fn users(program: &Program, index: &Index) -> Vec<Vec<FileId>> {
    let used_by = |file: FileId| {
        let links = &index.links[file.index()];
        let resolver = Resolver::new(program);
        // An import of types alone leaves no edge.
        let imported =
            program.code(file).imports.iter().filter_map(|import| match resolver.module(file, import.from)? {
                Symbol::Module(file) | Symbol::Type(Key { file, .. }) => Some(file),
                _ => None,
            });
        let all = links.edges.iter().filter_map(|edge| edge.to.home()).chain(links.reads.files()).chain(imported);
        all.filter(|&used| used != file).unique().collect_vec()
    };
    let used: Vec<_> = program.file_ids().collect_vec().into_par_iter().map(used_by).collect();
    let mut users = vec![Vec::new(); program.capacity()];
    for (user, used) in program.file_ids().zip(used) {
        used.into_iter().for_each(|file| users[file.index()].push(user));
    }
    users
}
