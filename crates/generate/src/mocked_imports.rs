//! Decides which of a source file's imports its tests replace by mocks, in a language where a test can mock a module.
//!
//! ```text
//! import { hash } from 'bcrypt'               a library that is slow, random or remote
//! import { findUser } from './user.service'   a module of another layer, which the file only calls
//! ```

use std::path::Path;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::scenario::MockedImport;
use lacuna_ir::{
    Binding, FileId, FileIr, FuncId, Home, ImportKind, Layer, Node, NodeId, NodeKey, Origin, Parent, Step, Sym,
};
use lacuna_language::profile::loaded;
use lacuna_semantic::resolve::{Resolver, Symbol};

use crate::names::Names;

/// The last words in the names of files and folders whose modules reach outside the process.
const OUTSIDE_WORDS: &str =
    "service services repository repositories repo dao db database client prisma mailer gateway api";
/// The last words in the names of modules that hold either a database's models or plain data.
const MODEL_WORDS: &str = "model models";

/// The modules that the tests of one source file mock.
#[derive(Default)]
pub struct MockedModules(Vec<Home>);

impl MockedModules {
    pub fn of(names: Names) -> Self {
        let Names { resolver, file } = names;
        let libraries = names.behaviour().collaborators.mocked_modules;
        let lacks_mocks = || {
            let writer = resolver.program.language(file).test_writer().ok();
            writer.is_none_or(|writer| writer.missing_mock_library(&resolver.program.profile(file)).is_some())
        };
        if libraries.is_empty() || lacks_mocks() {
            return Self::default();
        }
        let code = resolver.code(file);
        let uses =
            code.node_ids().filter_map(|node| Some((import_at(resolver, file.at(node))?.home, node))).collect_vec();
        let is_mocked = |home: &Home| {
            let is_outside = match home {
                Home::Library(name) => libraries.contains(&name.as_str()),
                Home::Workspace { file, .. } => reaches_outside(resolver, file),
                Home::Global => false,
            };
            // A mock has only the functions that tests call, so nothing may need the module while it is loaded.
            let is_called_later = |node: NodeId| {
                code.owner(node) != FuncId::TOP_LEVEL
                    && code[code.owner(node)].kind != lacuna_ir::FunctionKind::Initializer
                    && is_callee_root(code, node)
            };
            is_outside && uses.iter().filter(|it| it.0 == *home).all(|it| is_called_later(it.1))
        };
        let mut homes = uses.iter().map(|it| it.0.clone()).filter(is_mocked).collect_vec();
        homes.dedup();
        MockedModules(homes)
    }

    /// Whether the module in this file is mocked, so that a test cannot use what it exports.
    pub fn has(&self, path: &Path) -> bool {
        self.0.iter().any(|home| matches!(home, Home::Workspace { file, .. } if file == path))
    }

    /// The mock that a name refers to, if it is imported from one of these modules.
    pub fn import_at(&self, resolver: &Resolver, name: NodeKey) -> Option<MockedImport> {
        (!self.0.is_empty()).then(|| import_at(resolver, name))?.filter(|import| self.0.contains(&import.home))
    }
}

/// Whether the name of a module or of its folder has one of these last words.
fn is_named_like(path: &Path, words: &str) -> bool {
    let folder = path.parent().and_then(Path::file_name);
    let mut names = path.file_stem().into_iter().chain(folder).map(|name| name.to_string_lossy().to_snake_case());
    names.any(|name| words.split_whitespace().any(|word| name.rsplit('_').next() == Some(word)))
}

/// Whether a module of the workspace is likely to reach outside the process.
fn reaches_outside(resolver: &Resolver, path: &Path) -> bool {
    let program = resolver.program;
    let Some(file) = program.file_id(path) else { return false };
    let mocked_libraries = program.language(file).behaviour.collaborators.mocked_modules;
    if !is_named_like(path, MODEL_WORDS) {
        // A module that wraps a library which tests mock is mocked in its place.
        let wraps_library =
            loaded(program.source(file)).any(|specifier| mocked_libraries.contains(&specifier.as_str()));
        return wraps_library || is_named_like(path, OUTSIDE_WORDS);
    }
    let signs = program.language(file).layers.signs.iter().filter(|signs| signs.layer == Layer::Repository);
    let databases = signs.flat_map(|signs| signs.libraries.split_whitespace()).collect_vec();
    let is_database = |specifier: Sym| {
        databases.contains(&specifier.as_str()) || is_named_like(Path::new(&*specifier), OUTSIDE_WORDS)
    };
    // An index file only passes on the models of its folder.
    path.file_stem().is_some_and(|stem| stem == "index") || loaded(program.source(file)).any(is_database)
}

/// Whether a name is called, or a member of it at any depth.
fn is_callee_root(code: &FileIr, mut node: NodeId) -> bool {
    while let Some(parent) = code.parent(node) {
        match code[parent] {
            Node::Member { .. } | Node::Instantiate { .. } => node = parent,
            _ => return matches!(code[parent], Node::Call { callee, .. } if callee == node),
        }
    }
    false
}

/// The export that a name stands for, whether the file has it from `import` or from `require`.
fn import_at(resolver: &Resolver, node: NodeKey) -> Option<MockedImport> {
    let code = resolver.code(node.file);
    let Node::Name { name: local, binding } = code[node.id] else { return None };
    let (specifier, export) = match binding {
        None => match resolver.import_of(node.file, local).filter(|import| !import.type_only)? {
            import if let ImportKind::Name { name, .. } = import.kind => (import.from, Some(name)),
            import => (import.from, None),
        },
        Some(Binding::Var(var))
            if code[var].parent == Parent::TOP_LEVEL
                && let Origin::Value(call) = code[var].origin =>
        {
            let Node::Load { specifier, deferred: false } = code[call] else { return None };
            match code[var].path[..] {
                [] => (specifier, None),
                [Step::Field(name)] => (specifier, Some(name)),
                _ => return None,
            }
        }
        Some(_) => return None,
    };
    Some(MockedImport { home: home_of(resolver, node.file, specifier)?, export, local })
}

fn home_of(resolver: &Resolver, file: FileId, specifier: Sym) -> Option<Home> {
    Some(match resolver.module(file, specifier)? {
        Symbol::Module(module) if resolver.program.module_root(module) == resolver.program.module_root(file) => {
            Home::Workspace { file: resolver.program.source(module).path.clone(), package: None, exported_as: None }
        }
        Symbol::Library(_) => Home::Library(specifier),
        _ => return None,
    })
}
