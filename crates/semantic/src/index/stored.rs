//! The index as it is kept in the cache, and the start from there.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Index;
use super::graph::FileLinks;
use super::queries::{Query, changed_queries};
use super::update::{link_all, stale_files};
use crate::resolve::{Edits, LookupHash, Program, differences};

/// The links of all files. Reach is not stored, since it is found about as quickly as it would be read.
#[derive(Serialize, Deserialize)]
pub struct StoredIndex {
    /// The links by file id, or `None` where there is no file.
    links: Vec<Option<Arc<FileLinks>>>,
}

/// For each part of the reached graph, a hash that changes when that part does. Sorted.
#[derive(Default, Serialize, Deserialize)]
pub struct ReachSummary(Vec<(LookupHash, u64)>);

impl ReachSummary {
    /// The queries about reach that have another answer in a later index.
    pub fn changes<'a>(&'a self, later: &'a ReachSummary) -> impl Iterator<Item = LookupHash> {
        differences(&self.0, &later.0).map(|answer| answer.0)
    }
}

impl Index {
    pub fn stored(&self, program: &Program) -> StoredIndex {
        StoredIndex {
            links: self.all_links().map(|(file, links)| program.has_file(file).then(|| links.clone())).collect(),
        }
    }

    /// Builds the index of a program from an earlier one, and returns it with the number of files that were linked again.
    /// The queries about links whose answers have changed are added to `edits`.
    pub fn resume(stored: StoredIndex, program: &Program, edits: &mut Edits) -> (Index, usize) {
        let none = Arc::<FileLinks>::default();
        let mut links: Vec<_> = stored.links.into_iter().map(|links| links.unwrap_or_else(|| none.clone())).collect();
        let stale = stale_files(&links, edits);
        for (&file, new) in stale.iter().zip(link_all(program, &stale)) {
            let old = std::mem::replace(&mut links[file.index()], new);
            edits.lookups.extend(changed_queries(file, &old, &links[file.index()]).into_iter().map(LookupHash::of));
        }
        (Index::of_links(program, links), stale.len())
    }

    pub fn reach_summary(&self) -> ReachSummary {
        let answers = self.reach.hashes_by(Query::about_reach_of);
        let mut answers: Vec<_> = answers.into_iter().map(|(query, hash)| (LookupHash::of(query), hash)).collect();
        answers.sort_unstable();
        ReachSummary(answers)
    }
}
