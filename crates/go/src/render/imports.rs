//! Tracks the imports of a Go test file, and adds the ones that new tests need.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Home, ImportKind, SourceFile, Sym, sym};
use lacuna_language::ImportTarget;
use lacuna_language::render::{ImportStatement, Landmarks, Names, TestFile, indented};
use lacuna_language::writer::Files;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Imports<'a> {
    pub files: &'a dyn Files,
    pub source: &'a SourceFile,
    landmarks: &'a Landmarks,
    /// The test file's own package, or `None` if the file is in an external `_test` package.
    own: Option<Sym>,
    /// The names that are declared in the package's or the file's scope.
    pub declared: Names,
    /// The local name of each imported package, by import path. The name is empty for a dot import.
    locals: FxHashMap<Sym, String>,
    /// The new import specs, keyed by whether the package is outside the standard library, and then by path.
    added: BTreeMap<(bool, String), String>,
}

/// Whether a package key is a path that can be imported. The key of a package outside any module is a folder's path,
/// which cannot be imported.
pub fn is_import_path(path: &str) -> bool {
    !path.starts_with('/') && !path.contains([':', '\\'])
}

impl<'a> Imports<'a> {
    pub fn new(
        files: &'a dyn Files,
        source: &'a SourceFile,
        test: Option<&SourceFile>,
        own: Option<Sym>,
        declared: Names,
        landmarks: &'a Landmarks,
    ) -> Self {
        let mut imports =
            Imports { files, source, landmarks, own, declared, locals: FxHashMap::default(), added: BTreeMap::new() };
        for import in test.iter().flat_map(|test| &test.facts.code.imports) {
            let local = match import.kind {
                ImportKind::Whole { local: Some(alias) } => alias.to_string(),
                ImportKind::Whole { local: None } => imports.package_name(import.from),
                ImportKind::All => String::new(),
                _ => continue,
            };
            imports.declared.take(&local);
            imports.locals.insert(import.from, local);
        }
        imports
    }

    /// Whether the test file is in the package of the code that it tests.
    pub fn is_internal(&self) -> bool {
        self.own.is_some()
    }

    /// Finds a production file of the workspace package with this import path.
    fn file_of(&self, path: Sym) -> Option<&'a SourceFile> {
        let project = self.files.project(self.source);
        let ImportTarget::Package(key) = project.resolve(&self.source.path, path) else { return None };
        let is_member = |file: &&SourceFile| {
            file.language == self.source.language && project.package(&file.path, &file.facts.code) == Some(key)
        };
        let root = project.module_root(&self.source.path);
        // A package's folder is named like the end of its path, or like the part before a version, or is a module's root.
        let layout = self.files.layout();
        let names = Path::new(path.as_str()).iter().rev().take(1 + usize::from(is_version(&path)));
        let folders = names.flat_map(|name| layout.folders_named(name)).chain([&root]);
        let sources = folders.flat_map(|folder| layout.sources_in(folder));
        sources.filter_map(|file| self.files.source(file)).map(|file| &**file).find(is_member)
    }

    fn package_name(&self, path: Sym) -> String {
        let declared = self.file_of(path).and_then(|file| file.facts.code.package);
        declared.map_or_else(|| assumed_name(&path), |name| name.to_string())
    }

    /// Spells a name as `pkg.Name`, or alone if it needs no qualifier, and imports its package if necessary.
    pub fn qualify(&mut self, home: &Home, name: &str) -> Result<String, String> {
        let path = match *home {
            Home::Workspace { package: Some(path), .. } if Some(path) != self.own => path,
            Home::Library(path) => path,
            _ => return Ok(name.into()),
        };
        if !is_import_path(&path) {
            return Err("the test would need a package that is in no module".into());
        }
        if !self.locals.contains_key(&path) {
            self.add(path, matches!(home, Home::Workspace { .. }));
        }
        let local = &self.locals[&path];
        Ok(if local.is_empty() { name.into() } else { format!("{local}.{name}") })
    }

    pub fn standard(&mut self, package: &str, name: &str) -> Result<String, String> {
        self.qualify(&Home::Library(sym(package)), name)
    }

    fn add(&mut self, path: Sym, is_in_workspace: bool) {
        let name = self.package_name(path);
        let parent = path.rsplit_once('/').map_or("std".into(), |(parent, _)| assumed_name(parent));
        let local = self.declared.fresh(&[&name, &format!("{parent}{name}")]);
        let is_evident = local == name && path.rsplit('/').nth(usize::from(is_version(&path))) == Some(&name);
        let spec = if is_evident { format!("\"{path}\"") } else { format!("{local} \"{path}\"") };
        self.added.insert((is_in_workspace || is_outside_std(&path), path.to_string()), spec);
        self.locals.insert(path, local);
    }

    pub fn insert(&self, file: &mut TestFile) {
        let text = file.text.clone();
        let path_of = |item: &Span| text[item.range()].split(['"', '`']).nth(1).unwrap_or_default();
        let usable =
            self.landmarks.imports.iter().filter(|import| import.items.iter().any(|item| path_of(item) != "C"));
        let statement = usable.min_by_key(|import| import.list.is_none());
        let group = |outside: bool| self.added.iter().filter(move |added| added.0.0 == outside);
        let groups = || [false, true].map(|outside| group(outside).map(|added| added.1).join("\n")).into_iter();
        match statement {
            _ if self.added.is_empty() => {}
            // If the import list has comments, append to its end. A line inserted in sorted order could separate an
            // import from its comment.
            Some(ImportStatement { list: Some(list), .. }) if text[list.range()].contains("//") => {
                let specs = groups().filter(|group| !group.is_empty()).join("\n\n");
                file.insert(list.end - 1, &format!("\n{}", indented(&specs)));
            }
            Some(statement) if statement.list.is_none_or(|list| text[list.range()].contains('\n')) => {
                let first = statement.items[0];
                let last = statement.items[statement.items.len() - 1];
                if statement.list.is_none() {
                    file.insert(first.start, "(\n\t");
                }
                for (outside, whole_group) in [false, true].into_iter().zip(groups()) {
                    let peers =
                        statement.items.iter().filter(|item| is_outside_std(path_of(item)) == outside).collect_vec();
                    let lines = whole_group.replace('\n', "\n\t");
                    match peers.first() {
                        _ if lines.is_empty() => {}
                        None if outside => file.insert_below(last.end, &format!("\n\t{lines}")),
                        None => file.insert(first.start, &format!("{lines}\n\n\t")),
                        Some(top) => group(outside).for_each(|((_, path), spec)| {
                            match peers.iter().rfind(|peer| path_of(peer) < path.as_str()) {
                                Some(before) => file.insert_below(before.end, &format!("\t{spec}")),
                                None => file.insert(top.start, &format!("{spec}\n\t")),
                            }
                        }),
                    }
                }
                if statement.list.is_none() {
                    file.insert_below(last.end, ")");
                }
            }
            _ => {
                let specs = groups().filter(|group| !group.is_empty()).join("\n\n");
                let code = if self.added.len() == 1 { specs } else { format!("(\n{})", indented(&specs)) };
                let above = self.landmarks.imports.last().map(|import| import.span).or(self.landmarks.package);
                file.insert_below(above.unwrap_or_default().end, &format!("\nimport {code}"));
            }
        }
    }
}

fn is_outside_std(path: &str) -> bool {
    path.split('/').next().is_some_and(|host| host.contains('.'))
}

/// Whether an import path ends in a major version, such as `/v2`.
fn is_version(path: &str) -> bool {
    path.rsplit_once("/v").is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// The name that a package has by convention: `yaml` for `gopkg.in/yaml.v3`.
fn assumed_name(path: &str) -> String {
    let last = path.rsplit('/').nth(usize::from(is_version(path))).unwrap_or(path);
    last.trim_start_matches("go-").chars().take_while(|&next| next.is_alphanumeric() || next == '_').collect()
}
