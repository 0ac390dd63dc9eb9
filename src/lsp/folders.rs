//! Derives the roots to load and watch from the client's workspace folders and open documents.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lacuna_engine::workspace::{Assignment, Root};
use tower_lsp::lsp_types::Url;

use super::documents::Document;
use super::uris;

pub struct Folders {
    /// The open folders, by their path as the client writes it.
    open: BTreeMap<PathBuf, Folder>,
    /// Whether the client reports changes on disk. It reports only those within its own folders.
    pub client_watches: bool,
}

struct Folder {
    path: PathBuf,
    root: Root,
}

impl Folders {
    pub fn new(client_watches: bool) -> Self {
        Folders { open: BTreeMap::new(), client_watches }
    }

    pub fn change(&mut self, added: &[Url], removed: &[Url]) {
        for spelled in removed.iter().filter_map(uris::spelled_path) {
            self.open.remove(&spelled);
        }
        for spelled in added.iter().filter_map(uris::spelled_path) {
            let path = uris::real_folder(&spelled);
            self.open.insert(spelled, Folder { root: Root::of_folder(&path), path });
        }
    }

    /// The URI of one of the engine's files, using the client's path for the folder that contains it.
    pub fn uri_of(&self, file: &Path) -> Option<Url> {
        let within = |(spelled, folder): (&PathBuf, &Folder)| Some(spelled.join(file.strip_prefix(&folder.path).ok()?));
        Url::from_file_path(self.open.iter().find_map(within).unwrap_or_else(|| file.into())).ok()
    }

    pub fn assignment<'a>(&'a self, documents: impl Iterator<Item = &'a Document>) -> Assignment {
        let of_folders = self.open.values().map(|folder| &folder.root);
        let lone = documents.filter(|document| !of_folders.clone().any(|root| document.path.starts_with(&root.path)));
        let candidates: BTreeSet<_> =
            lone.filter_map(|document| document.own_root.as_ref()).chain(of_folders.clone()).collect();

        // Outer roots sort first, and replace the roots that they contain.
        let mut roots: Vec<Root> = Vec::new();
        for root in candidates {
            if !roots.iter().any(|outer| outer.admits(&root.path, true)) {
                roots.push(root.clone());
            }
        }
        let is_reported =
            |root: &Root| self.client_watches && self.open.values().any(|folder| root.path.starts_with(&folder.path));
        Assignment { to_watch: roots.iter().filter(|root| !is_reported(root)).cloned().collect(), roots }
    }
}
