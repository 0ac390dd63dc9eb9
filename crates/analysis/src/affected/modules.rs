//! Finds the modules that a changed file may affect, for changes whose effect the code does not show.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use itertools::Itertools;
use lacuna_ir::{BinaryOp, FileId, FileIr, LanguageId, Node, NodeId, Role, Sym};
use lacuna_semantic::index::Impact;
use lacuna_semantic::resolve::{Program, Resolver};
use rustc_hash::FxHashMap;

const DOCUMENT_EXTENSIONS: [&str; 5] = ["md", "markdown", "rst", "adoc", "txt"];
const DOCUMENT_NAMES: [&str; 7] = ["README", "LICENSE", "LICENCE", "NOTICE", "CHANGELOG", "CONTRIBUTING", "AUTHORS"];
const DOCUMENT_FOLDERS: [&str; 2] = ["doc", "docs"];

pub struct Modules<'a> {
    program: &'a Program,
    /// The root folder and platform of each module that has production code or tests. A module with only build logic is
    /// left out, and so counts as part of the enclosing build.
    roots: BTreeSet<(&'a Path, LanguageId)>,
    dependents: FxHashMap<&'a Path, Vec<&'a Path>>,
    loaders: OnceCell<Vec<FileId>>,
}

impl<'a> Modules<'a> {
    pub fn new(program: &'a Program, impact: &Impact<'a>) -> Self {
        let files = program.file_ids().filter(|&file| matches!(program.role(file), Role::Production | Role::Test));
        let roots = files.map(|file| (program.module_root(file), program.platform(file))).collect();
        Modules { program, roots, dependents: impact.dependent_modules(), loaders: OnceCell::new() }
    }

    fn folders(&self) -> impl Iterator<Item = &'a Path> {
        self.roots.iter().map(|root| root.0).dedup()
    }

    /// The modules that a file may belong to: the nearest enclosing module of each platform, and all modules below the
    /// nearest folder that contains any.
    pub fn around(&self, path: &Path) -> Vec<&'a Path> {
        let enclosing = self.roots.iter().rev().filter(|root| path.starts_with(root.0)).unique_by(|root| root.1);
        let below = |folder: &Path| self.folders().filter(|root| root.starts_with(folder)).collect_vec();
        let nearby = path.ancestors().map(below).find(|roots| !roots.is_empty());
        enclosing.map(|root| root.0).chain(nearby.into_iter().flatten()).collect()
    }

    /// The folder of the nearest module around a file, or else of its workspace.
    pub fn top_of<'p>(&self, path: &'p Path) -> &'p Path {
        path.ancestors().skip(1).find(|folder| self.is_top(folder)).unwrap_or(path)
    }

    /// The modules of other platforms that ship a source file as a resource, as a Java server ships its scripts.
    pub fn packaging(&self, file: FileId) -> Vec<&'a Path> {
        let path = &self.program.source(file).path;
        let is_resource_of = |root: &Path| {
            path.strip_prefix(root.join("src")).is_ok_and(|rest| rest.iter().nth(1) == Some("resources".as_ref()))
        };
        let foreign = self.roots.iter().filter(|root| root.1 != self.program.platform(file));
        foreign.map(|root| root.0).filter(|root| is_resource_of(root)).collect()
    }

    /// The files of a module that may load any of its code at run time, as a worker or by a computed path.
    pub fn loaders(&self, module: &Path) -> impl Iterator<Item = FileId> {
        let program = self.program;
        let resolver = Resolver::new(self.program);
        let loads =
            |&file: &FileId| resolver.semantics(file).modules.runs_on_import && has_path_to_code(program.code(file));
        let all = self.loaders.get_or_init(|| program.file_ids().filter(loads).collect());
        all.iter().copied().filter(move |&file| program.module_root(file) == module)
    }

    /// Whether a file is documentation: prose at the top of a module, or any file in the module's `docs` folder. A
    /// Markdown file further down may be test data.
    pub fn is_document(&self, path: &Path) -> bool {
        let is_among =
            |part: Option<&OsStr>, names: &[&str]| part.is_some_and(|part| names.iter().any(|it| part == *it));
        let is_named = is_among(path.file_stem(), &DOCUMENT_NAMES);
        let is_prose = match path.extension() {
            None => is_named,
            // `requirements.txt` and `CMakeLists.txt` are not prose.
            extension => is_among(extension, &DOCUMENT_EXTENSIONS) && (is_named || extension != Some("txt".as_ref())),
        };
        (is_prose && path.parent().is_some_and(|folder| self.is_top(folder)))
            || self.folder_of_documents(path).is_some()
    }

    fn folder_of_documents(&self, path: &Path) -> Option<&'static str> {
        let folders = path.ancestors().skip(1).take_while(|folder| !self.is_top(folder));
        let outermost = folders.last()?;
        DOCUMENT_FOLDERS.into_iter().find(|name| outermost.ends_with(name))
    }

    fn is_top(&self, folder: &Path) -> bool {
        self.folders().any(|root| root == folder) || self.program.layout().roots.iter().any(|root| root == folder)
    }

    /// The given modules and all modules that depend on them, through code or through a build file that names them.
    pub fn with_dependents(&self, modules: Vec<&'a Path>) -> BTreeSet<&'a Path> {
        let mut all = BTreeSet::new();
        let mut pending = modules;
        while let Some(module) = pending.pop() {
            if all.insert(module) {
                pending.extend(self.dependents.get(module).into_iter().flatten());
                pending.extend(self.folders().filter(|other| !all.contains(other) && self.declares(other, module)));
            }
        }
        all
    }

    /// Whether a build file of `module` names `dependency`. A parent module lists its children without depending on
    /// them, so that does not count.
    fn declares(&self, module: &Path, dependency: &Path) -> bool {
        let name = dependency.file_name().and_then(OsStr::to_str).filter(|_| !dependency.starts_with(module));
        let manifests = self.program.layout().manifests.range(module.to_owned()..);
        let own = manifests.take_while(|it| it.0.starts_with(module)).filter(|it| it.0.parent() == Some(module));
        let mut words = own.flat_map(|(_, text)| text.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it)));
        name.is_some_and(|name| words.contains(&name))
    }
}

/// Whether a file builds a relative path at run time, or passes the relative path of a source file to a call.
fn has_path_to_code(code: &FileIr) -> bool {
    let is_relative =
        |node: NodeId| code[node].as_text().filter(|text| text.starts_with("./") || text.starts_with("../"));
    let is_source =
        |&node: &NodeId| is_relative(node).is_some_and(|text| lacuna_language::language_of(Path::new(text)).is_some());
    code.nodes().iter().any(|node| match node {
        Node::Template(parts) => parts.len() > 1 && is_relative(parts[0]).is_some(),
        Node::Binary { op: BinaryOp::Add, left, .. } => is_relative(*left).is_some(),
        Node::New { args, .. } => args.iter().any(is_source),
        Node::Call { callee, args, .. } => {
            // A mocked module is also imported, and the import is already followed.
            let is_mocking = |name: Sym| name.to_lowercase().contains("mock");
            args.iter().any(is_source) && !code[*callee].last_name().is_some_and(is_mocking)
        }
        _ => false,
    })
}
