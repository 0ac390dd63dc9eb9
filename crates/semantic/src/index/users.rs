//! Finds the files that depend on a file.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use lacuna_ir::FileId;
use rustc_hash::FxHashMap;

use super::Index;
use super::queries::Query;

/// After this many scans of all links, a table pays. The work for one key in the editor stays below that.
const MAX_SCANS: usize = 32;

#[derive(Default)]
pub(super) struct Users {
    scans: AtomicUsize,
    table: OnceLock<FxHashMap<FileId, Vec<FileId>>>,
}

impl Index {
    /// The files that depend on a declaration or on code in the file `used`, including that file itself.
    pub fn users(&self, used: FileId) -> impl Iterator<Item = FileId> + use<> {
        self.note(Query::Users(used));
        if self.users.scans.fetch_add(1, Ordering::Relaxed) < MAX_SCANS {
            let users = self.all_links().filter(|(_, links)| links.reads.has_file(used));
            return users.map(|(file, _)| file).collect_vec().into_iter();
        }
        let table = self.users.table.get_or_init(|| {
            let mut table: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (user, links) in self.all_links() {
                links.reads.files().for_each(|file| table.entry(file).or_default().push(user));
            }
            table
        });
        table.get(&used).cloned().unwrap_or_default().into_iter()
    }
}
