//! Compares two indexes, so that tests can check an updated index against one that is built from scratch.

use std::sync::Arc;

use lacuna_ir::FileId;

use super::Index;
use super::graph::FileLinks;

impl Index {
    /// Describes the first way in which two indexes of the same program differ, or returns `None` if they are equal.
    pub fn difference_from(&self, expected: &Index) -> Option<String> {
        let mut files = self.links.iter().zip(expected.links.iter());
        if let Some(file) = files.position(|(own, other)| comparable(own) != comparable(other)) {
            return Some(format!("file {file} has other links"));
        }
        let own = self.reach.listing();
        let other = expected.reach.listing();
        let vertex = own.keys().chain(other.keys()).find(|vertex| own.get(*vertex) != other.get(*vertex))?;
        Some(format!("{vertex:?} comes from {:?}, not {:?}", own.get(vertex), other.get(vertex)))
    }

    /// Whether the update from `earlier` to this index has linked a file again.
    pub fn has_relinked(&self, file: FileId, earlier: &Index) -> bool {
        !Arc::ptr_eq(&earlier.links[file.index()], &self.links[file.index()])
    }
}

/// The links without the record of what was read while linking, which depends on what the resolver had cached.
fn comparable(links: &FileLinks) -> impl PartialEq {
    (&links.edges, &links.types, &links.web, &links.roots, &links.failing, &links.constructs, &links.draft_edges)
}
