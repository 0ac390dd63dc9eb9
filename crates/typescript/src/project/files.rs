//! Applies Node's and TypeScript's module resolution to the layout, without reading the disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lacuna_language::Layout;
use oxc_resolver::{
    FileMetadata, FileSystem, ResolveContext, ResolveError, ResolveOptions, ResolverGeneric, TsConfig,
    TsconfigDiscovery,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::packages::json;
use crate::TYPESCRIPT;

pub struct Files(ResolverGeneric<InMemoryFileSystem>);

impl Files {
    pub fn of(layout: &Layout) -> Self {
        let list = |words: &str| words.split(' ').map(String::from).collect::<Vec<_>>();
        // Code comes before a declaration file, since rules look at what runs.
        let endings = [
            (".js", ".ts .tsx .js .jsx .d.ts"),
            (".jsx", ".tsx .ts .jsx"),
            (".mjs", ".mts .mjs .d.mts"),
            (".cjs", ".cts .cjs .d.cts"),
        ];
        let options = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            condition_names: list("source import require node"),
            extensions: list(".ts .tsx .js .jsx .mts .cts .mjs .cjs .d.ts"),
            extension_alias: endings.map(|(written, meant)| (written.into(), list(meant))).into(),
            builtin_modules: true,
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        Files(ResolverGeneric::new_with_file_system(InMemoryFileSystem::of(layout), options))
    }

    /// The configuration that a source file is compiled with.
    pub fn tsconfig(&self, file: &Path) -> Option<Arc<TsConfig>> {
        self.0.find_tsconfig(file).ok().flatten()
    }

    /// Resolves a specifier. Returns `Ok(None)` for a file that exists but is not code.
    pub fn resolve(
        &self,
        folder: &Path,
        specifier: &str,
        tsconfig: Option<&TsConfig>,
    ) -> Result<Option<PathBuf>, ResolveError> {
        let found = self.0.resolve_with_context(folder, specifier, tsconfig, &mut ResolveContext::default())?;
        Ok(Some(found.into_path_buf()).filter(|path| is_code(path)))
    }

    /// The source file at a path, which may lack its extension or name a folder.
    pub fn module_at(&self, path: &Path) -> Option<PathBuf> {
        self.resolve(path.parent()?, &format!("./{}", path.file_name()?.to_str()?), None).ok().flatten()
    }
}

fn is_code(path: &Path) -> bool {
    TYPESCRIPT.grammar(path).is_some()
}

#[derive(Default)]
struct InMemoryFileSystem {
    /// Every file, with its text if it is a manifest.
    files: FxHashMap<PathBuf, Option<Arc<str>>>,
    folders: FxHashSet<PathBuf>,
}

impl InMemoryFileSystem {
    fn of(layout: &Layout) -> Self {
        let sources = layout.sources.iter().filter(|path| is_code(path)).map(|path| (path, None));
        // A broken `package.json` would fail every import below it.
        let manifests =
            layout.manifests.iter().filter(|(path, text)| !path.ends_with("package.json") || json(text).is_some());
        let mut memory = InMemoryFileSystem::default();
        for (path, text) in sources.chain(manifests.map(|(path, text)| (path, Some(text.clone())))) {
            memory.files.insert(path.clone(), text);
            for folder in path.ancestors().skip(1) {
                if !memory.folders.insert(folder.into()) {
                    break;
                }
            }
        }
        memory
    }
}

impl FileSystem for InMemoryFileSystem {
    fn new() -> Self {
        InMemoryFileSystem::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let text = self.files.get(path).and_then(Option::as_deref);
        text.map(String::from).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match (self.files.contains_key(path), self.folders.contains(path)) {
            (false, false) => Err(io::ErrorKind::NotFound.into()),
            (is_file, is_folder) => Ok(FileMetadata::new(is_file, is_folder, false)),
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _path: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }
}
