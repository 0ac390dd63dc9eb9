//! Each module's profile, computed on first use and cached until the workspace's layout changes.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use lacuna_ir::{FileId, Profile, SourceFile};
use lacuna_language::writer::Files;
use lacuna_language::{Layout, Project, profile};

use super::Program;

impl Program {
    /// The profile of the module that a file belongs to.
    pub fn profile(&self, file: FileId) -> Arc<Profile> {
        let language = self.source(file).language;
        let root = self.module_root(file);
        let key = (language, root.to_owned());
        if let Some(known) = self.profiles().get(&key) {
            return known.clone();
        }
        let is_member = |&other: &FileId| self.source(other).language == language && self.module_root(other) == root;
        let members = self.file_ids().filter(is_member).map(|id| (&**self.source(id), self.role(id))).collect_vec();
        let detected = Arc::new(profile::detect(self, language, root, &members));
        self.profiles().entry(key).or_insert(detected).clone()
    }
}

impl Files for Program {
    fn layout(&self) -> &Layout {
        Program::layout(self)
    }

    fn source(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        Some(Program::source(self, self.file_id(path)?))
    }

    fn project(&self, source: &SourceFile) -> &dyn Project {
        self.project_of(source.language)
    }

    fn profile(&self, source: &SourceFile) -> Arc<Profile> {
        self.file_id(&source.path).map(|file| Program::profile(self, file)).unwrap_or_default()
    }
}
