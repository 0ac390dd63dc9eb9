//! Follows imports and exports.

use lacuna_ir::{Export, FileId, Import, ImportKind, Node, NodeKey, Sym, sym};

use super::library::extend;
use super::{Resolver, Space, Symbol};

impl<'p> Resolver<'p> {
    /// The module, package or library that a specifier leads to from a file. In a language with dotted packages it
    /// may also be a type.
    pub fn module(&self, file: FileId, specifier: Sym) -> Option<Symbol> {
        self.remember(&self.modules, (file, specifier), || match self.program.import_target(file, specifier)? {
            Symbol::Package(name) if self.program.first_file(name).is_none() => {
                let outer = name.rsplit_once('.').filter(|_| self.semantics(file).dotted_packages);
                let ty = outer.and_then(|(outer, last)| self.part_of(file, sym(outer), sym(last), Space::Type));
                ty.filter(|ty| matches!(ty, Symbol::Type(_) | Symbol::Package(_))).or(Some(Symbol::Library(name)))
            }
            target => Some(target),
        })
    }

    /// The import that brings a name into a file.
    pub fn import_of(&self, file: FileId, name: Sym) -> Option<&'p Import> {
        let imports = &self.declarations(file).imports;
        let find_names = || imports.iter().map(|import| self.local_name(file, import)).collect();
        imports.get(self.remember(&self.imports, file, find_names).iter().position(|&local| local == Some(name))?)
    }

    /// The name under which an import is used in its file.
    pub fn local_name(&self, file: FileId, import: &Import) -> Option<Sym> {
        match import.kind {
            ImportKind::Name { local, .. } | ImportKind::Whole { local: Some(local) } => Some(local),
            ImportKind::Whole { local: None } => match self.program.import_target(file, import.from) {
                Some(Symbol::Package(name)) if self.program.first_file(name).is_some() => {
                    self.program.package_clause(name)
                }
                _ => Some(usual_package_name(&import.from)),
            },
            ImportKind::All | ImportKind::Effects => None,
        }
    }

    pub(super) fn imported(&self, file: FileId, local: Sym, space: Space) -> Option<Symbol> {
        let import = self.import_of(file, local)?;
        match import.kind {
            ImportKind::Name { name, .. } => self.part_of(file, import.from, name, space),
            _ => self.module(file, import.from),
        }
    }

    /// The declaration that a module, package, type or library has under a name.
    fn part_of(&self, file: FileId, specifier: Sym, name: Sym, space: Space) -> Option<Symbol> {
        let submodule = || {
            let separator = if specifier.ends_with('.') { "" } else { "." };
            let found = self.module(file, sym(&format!("{specifier}{separator}{name}")));
            found.filter(|found| matches!(found, Symbol::Module(_)))
        };
        let module = self.module(file, specifier);
        // A folder without a module of its own can still hold modules.
        if self.semantics(file).modules.are_namespaces && !module.is_some_and(|it| it.is_library()) {
            let Some(Symbol::Module(module)) = module else { return submodule() };
            let member = self.export(module, name, space);
            return member.filter(|it| !it.is_library()).or_else(submodule).or(member);
        }
        match module? {
            Symbol::Module(module) => self.export(module, name, space),
            // A library may have classes in a package of the workspace, and a build may generate some.
            Symbol::Package(package) => {
                self.in_package(package, Some(file), name, space).or(Some(Symbol::Library(extend(package, &name))))
            }
            Symbol::Type(ty) => {
                let ty = self.aliased(ty);
                self.declared_member(ty, name, space).or_else(|| self.declared_member(ty, name, Space::Type))
            }
            Symbol::Library(path) if name == "default" => Some(Symbol::Library(path)),
            Symbol::Library(path) => Some(Symbol::Library(extend(path, &name))),
            _ => None,
        }
    }

    pub(super) fn star_imported(&self, file: FileId, name: Sym, space: Space) -> Option<Symbol> {
        let mut stars = self.declarations(file).imports.iter().filter(|import| import.kind == ImportKind::All);
        stars.find_map(|import| self.part_of(file, import.from, name, space).filter(|found| !found.is_library()))
    }

    /// The libraries that a file imports with a star. In Java, `for_type` selects the imports of types, and otherwise
    /// the static imports count.
    pub(super) fn star_libraries(&self, file: FileId, for_type: bool) -> Vec<Sym> {
        let tells_apart = self.semantics(file).dotted_packages && self.semantics(file).extensions.is_none();
        let offers_it = |import: &&Import| !tells_apart || import.is_static != for_type;
        let stars =
            self.declarations(file).imports.iter().filter(|import| import.kind == ImportKind::All).filter(offers_it);
        let library = |import: &Import| match self.module(file, import.from)? {
            Symbol::Library(path) => Some(path),
            _ => None,
        };
        stars.filter_map(library).collect()
    }

    /// What a module exports under a name, following any number of re-exports.
    pub fn export(&self, module: FileId, name: Sym, space: Space) -> Option<Symbol> {
        self.remember(&self.exports, (module, name, space), || {
            if self.semantics(module).modules.are_namespaces {
                return self.namespace_member(module, name, space);
            }
            let exports = &self.declarations(module).exports;
            let named = |export: &Export| match *export {
                Export::Local { name: offered, local } if offered == name => self.file_name(module, local, space),
                Export::Value { name: offered, value } if offered == name => Some(self.value(module.at(value))),
                Export::From { name: offered, original, from } if offered == name => match original {
                    Some(original) => self.part_of(module, from, original, space),
                    None => self.module(module, from),
                },
                Export::Whole(value) if name == "default" => Some(self.value(module.at(value))),
                Export::Whole(value) => self.member(&self.ty(module.at(value)), name, space),
                _ => None,
            };
            let passed_on = || {
                exports.iter().filter_map(|export| match *export {
                    Export::AllFrom(from) if name != "default" => self.part_of(module, from, name, space),
                    _ => None,
                })
            };
            // A library is assumed to have any name, so re-exports of libraries are tried last.
            exports
                .iter()
                .find_map(named)
                .or_else(|| passed_on().find(|found| !found.is_library()))
                .or_else(|| passed_on().next())
                .or_else(|| (name == "default").then_some(Symbol::Module(module)))
        })
    }

    /// A top-level name of a module, or else a module below it, or a name from a library that it imports with a star.
    fn namespace_member(&self, module: FileId, name: Sym, space: Space) -> Option<Symbol> {
        let is_package = || self.module(module, sym(".")) == Some(Symbol::Module(module));
        let below = || is_package().then(|| self.module(module, sym(&format!(".{name}"))))?;
        let of_library =
            || self.star_libraries(module, false).first().map(|&path| Symbol::Library(extend(path, &name)));
        self.file_name(module, name, space).or_else(below).or_else(of_library)
    }

    /// The expression that a module exports as a whole, as in `module.exports = value`.
    pub fn whole_export(&self, module: FileId) -> Option<NodeKey> {
        self.declarations(module).exports.iter().find_map(|export| match *export {
            Export::Whole(value) => Some(module.at(value)),
            _ => None,
        })
    }

    /// The declaration that an expression refers to, or else the expression itself.
    pub(super) fn value(&self, node: NodeKey) -> Symbol {
        match self[node] {
            Node::Function(function) => Symbol::Function(node.to(function)),
            Node::Class(ty) => Symbol::Type(node.to(ty)),
            _ => self.symbol(node).unwrap_or(Symbol::Value(node)),
        }
    }
}

impl Symbol {
    fn is_library(self) -> bool {
        matches!(self, Symbol::Library(_))
    }
}

/// The conventional name of the library package at an import path. The package's source is not available to check.
fn usual_package_name(path: &str) -> Sym {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let stem = last.trim_start_matches("go-").trim_end_matches("-go");
    sym(stem.split(['.', '-']).next().unwrap_or(stem))
}
