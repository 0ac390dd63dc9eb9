//! Records which parts of the index a rule asks for, so that its findings can be cached until one of them changes.
//!
//! Code that rules use must get at the index through the accessors here.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use lacuna_ir::{FileId, FuncKey, TypeKey};
use serde::{Deserialize, Serialize};

use super::Index;
use super::graph::{FileLinks, Vertex};
use crate::resolve::{LookupHash, Program, differences};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Query {
    /// Which of a file's vertices are reached, and from where.
    ReachIn(FileId),
    /// Whether a vertex that belongs to no file is reached, and from where.
    ReachOf(Vertex),
    Links(FileId),
    Users(FileId),
    /// The subtypes of a file's types.
    Subtypes(FileId),
    Drafts,
}

impl Query {
    pub fn about_reach_of(vertex: Vertex) -> Query {
        match vertex {
            Vertex::Dispatch { method, .. } => Query::ReachIn(method.file),
            _ => vertex.home().map_or(Query::ReachOf(vertex), Query::ReachIn),
        }
    }
}

/// The queries whose answers change with a file's links, apart from those about reach.
pub(super) fn changed_queries(file: FileId, old: &FileLinks, new: &FileLinks) -> Vec<Query> {
    let mut queries = Vec::new();
    if (&old.edges, &old.types, &old.web, &old.suite, &old.roots, &old.failing, old.has_failed)
        != (&new.edges, &new.types, &new.web, &new.suite, &new.roots, &new.failing, new.has_failed)
    {
        queries.push(Query::Links(file));
    }
    if old.draft_edges != new.draft_edges {
        queries.push(Query::Drafts);
    }
    if old.types != new.types {
        let bases = old.types.iter().chain(&new.types).flat_map(|ty| &ty.ancestors);
        queries.extend(bases.map(|base| Query::Subtypes(base.file)));
    }
    let [old_used, new_used] = [old, new].map(|links| links.reads.files().collect_vec());
    queries.extend(differences(&old_used, &new_used).map(|&used| Query::Users(used)));
    queries
}

pub(super) struct QueryRecorder {
    /// A recording program, to whose reads the queries are added.
    program: Program,
    failures: Mutex<Vec<(FuncKey, bool)>>,
}

/// The answers that [`Index::is_expected_to_fail`] gave. They depend on too much of the graph to list, and are asked for
/// again instead.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ExpectedFailures(Vec<(FuncKey, bool)>);

impl ExpectedFailures {
    pub fn hold_in(&self, index: &Index) -> bool {
        self.0.iter().all(|&(function, answer)| index.is_expected_to_fail(function) == answer)
    }
}

impl Index {
    /// A copy that adds the queries made through it to the reads of a [`Program::recording`].
    pub fn recording(&self, program: &Program) -> Index {
        let recorder = QueryRecorder { program: program.clone(), failures: Mutex::default() };
        Index { recorder: Some(Arc::new(recorder)), ..self.clone() }
    }

    /// What an [`Index::recording`] has said about failures.
    pub fn expected_failures(&self) -> ExpectedFailures {
        let Some(recorder) = &self.recorder else { return ExpectedFailures::default() };
        let answers = recorder.failures.lock().unwrap_or_else(PoisonError::into_inner);
        ExpectedFailures(answers.iter().copied().sorted_unstable().dedup().collect())
    }

    pub(super) fn note(&self, query: Query) {
        if let Some(recorder) = &self.recorder {
            recorder.program.note_lookup_hash(LookupHash::of(query));
        }
    }

    pub(super) fn note_failure(&self, function: FuncKey, is_expected: bool) {
        if let Some(recorder) = &self.recorder {
            recorder.failures.lock().unwrap_or_else(PoisonError::into_inner).push((function, is_expected));
        }
    }

    pub(super) fn contains(&self, vertex: Vertex) -> bool {
        self.note(Query::about_reach_of(vertex));
        self.reach.contains(vertex)
    }

    pub(super) fn predecessors(&self, vertex: Vertex) -> &[Vertex] {
        self.note(Query::about_reach_of(vertex));
        self.reach.predecessors(vertex)
    }

    pub(super) fn links_of(&self, file: FileId) -> &FileLinks {
        self.note(Query::Links(file));
        &self.links[file.index()]
    }

    pub(super) fn subtypes(&self, ty: TypeKey) -> &[TypeKey] {
        self.note(Query::Subtypes(ty.file));
        self.directory.subtypes.list(ty)
    }
}
