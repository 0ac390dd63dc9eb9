//! What an identifier refers to.

use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{
    Binding, FileId, FileIr, FuncId, FuncKey, Function, FunctionKind, Key, Modifiers, Node, NodeId, NodeKey, Parent,
    Sym, TypeDecl, TypeKey, TypeKind, Visibility, sym,
};

use super::library::one_of;
use super::{Resolver, Symbol, Ty};

/// The number of top-level names from which a hash table is faster than a linear search.
const MANY_GLOBALS: usize = 1024;

/// The namespace in which a name is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Value,
    /// The callee of a call. Only a language with overloads distinguishes this from a value.
    Callable,
    Type,
}

impl Resolver<'_> {
    /// What a `Name` or `Member` node refers to.
    pub fn symbol(&self, node: NodeKey) -> Option<Symbol> {
        let code = self.code_at(node);
        match code[node.id] {
            Node::Name { binding: Some(binding), .. } => return Some(Symbol::bound(node.file, binding)),
            Node::Name { .. } | Node::Member { .. } => {}
            _ => return None,
        }
        self.remember(&self.symbols, node, || {
            let is_call = |call| matches!(code[call], Node::Call { .. }) && code.callee(call) == Some(node.id);
            let space = if code.ancestors(node.id).take(2).any(is_call) { Space::Callable } else { Space::Value };
            let found = match code[node.id] {
                Node::Name { name, .. } => self.lookup(node.to(Parent::Function(code.owner(node.id))), name, space),
                Node::Member { object, name } => self.member(&self.ty(node.to(object)), name, space),
                _ => None,
            };
            match found {
                Some(Symbol::Library(path)) if self.semantics(node.file).own_exports.contains(&path.as_str()) => {
                    Some(Symbol::Module(node.file))
                }
                _ => found,
            }
        })
    }

    /// Resolves a name that is not a local variable, from a scope outwards.
    pub fn lookup(&self, scope: Key<Parent>, name: Sym, space: Space) -> Option<Symbol> {
        let code = self.declarations(scope.file);
        let semantics = self.semantics(scope.file);
        let in_scope = |parent: Parent| match parent {
            Parent::Type(ty) if semantics.implicit_this => {
                let member = |space| self.declared_member(scope.to(ty), name, space);
                member(space).or_else(|| member(Space::Type).filter(|_| space == Space::Value))
            }
            Parent::TOP_LEVEL => None,
            _ if space == Space::Type => {
                let local = code.type_ids().find(|&id| code[id].name == name && code[id].parent == parent);
                local.map(|id| Symbol::Type(scope.to(id)))
            }
            Parent::Function(function) => {
                self.declared_member(self.receiver_of(scope.to(function))?.declaration()?, name, space)
            }
            _ => None,
        };
        let found = code.scopes(scope.id).find_map(in_scope).or_else(|| self.file_name(scope.file, name, space));
        found.or_else(|| self.outside_name(scope, name, space))
    }

    /// A name that the file declares at its top level, imports, or shares with its package.
    pub(super) fn file_name(&self, file: FileId, name: Sym, space: Space) -> Option<Symbol> {
        self.remember(&self.file_names, (file, name, space), || {
            self.global(file, name, space)
                .or_else(|| self.imported(file, name, space))
                .or_else(|| self.in_package(self.program.package_of(file)?, Some(file), name, space))
                .or_else(|| self.star_imported(file, name, space))
        })
    }

    fn global(&self, file: FileId, name: Sym, space: Space) -> Option<Symbol> {
        let code = self.declarations(file);
        let overloads = self.semantics(file).overloads;
        let fits = |binding: Binding| match binding {
            Binding::Type(_) if overloads => true,
            Binding::Function(id) if overloads && space == Space::Value => code[id].kind != FunctionKind::Named,
            Binding::Type(ty) => {
                space == Space::Type || !matches!(code[ty].kind, TypeKind::Interface | TypeKind::Alias)
            }
            _ => space != Space::Type,
        };
        let choose = |named: &mut dyn Iterator<Item = Binding>| {
            named.find_or_first(|&binding| fits(binding)).filter(|&binding| !overloads || fits(binding))
        };
        let binding = if code.globals.len() < MANY_GLOBALS {
            choose(&mut code.globals.iter().filter(|global| global.0 == name).map(|global| global.1))
        } else {
            let by_name = self.remember(&self.globals, file, || Rc::new(code.globals.iter().copied().into_group_map()));
            choose(&mut by_name.get(&name)?.iter().copied())
        }?;
        Some(Symbol::bound(file, binding))
    }

    /// Looks a name up in a package. Several modules may have a package of the same name, so the declaration nearest to
    /// `from` wins.
    pub(super) fn in_package(&self, package: Sym, from: Option<FileId>, name: Sym, space: Space) -> Option<Symbol> {
        let shared_folders = |file: FileId| {
            let folders = |file| self.program.path(file).components();
            from.map(|from| folders(from).zip(folders(file)).take_while(|(a, b)| a == b).count())
        };
        let members = self.program.package_for(package, name)?;
        let Some(declarers) = members.declarers.get(&name) else {
            return members.facades.contains(&name).then_some(Symbol::Package(package));
        };
        let declares = |&file: &FileId| !self.semantics(file).overloads || self.global(file, name, space).is_some();
        let nearest = match declarers[..] {
            [only] => only,
            _ => declarers.iter().copied().filter(declares).rev().max_by_key(|&file| shared_folders(file))?,
        };
        self.global(nearest, name, space)
    }

    /// The other declarations of a top-level type in its module, which may have one for each platform.
    pub fn platform_counterparts(&self, ty: TypeKey) -> Vec<TypeKey> {
        let program = self.program;
        let TypeDecl { name, parent, visibility, .. } = &self[ty];
        let package = program.package_of(ty.file).and_then(|package| self.program.package_for(package, *name));
        let files = package.and_then(|package| package.declarers.get(name)).into_iter().flatten().copied();
        let is_shared = *parent == Parent::TOP_LEVEL && *visibility != Visibility::Private;
        let is_related =
            |&file: &FileId| is_shared && file != ty.file && program.module_root(file) == program.module_root(ty.file);
        let declared = |file| match self.global(file, *name, Space::Type)? {
            Symbol::Type(twin) => Some(self.aliased(twin)),
            _ => None,
        };
        files.filter(is_related).filter_map(declared).collect()
    }

    /// Every declaration of a top-level function: a package may have one for each platform.
    pub fn twins(&self, function: FuncKey) -> Vec<FuncKey> {
        let Function { name, parent, receiver, modifiers, .. } = self[function];
        if modifiers.contains(Modifiers::REDEFINED) {
            let code = self.code(function.file);
            let is_twin = |&id: &FuncId| {
                (code[id].name, code[id].parent) == (name, parent)
                    && (!code[id].modifiers.contains(Modifiers::SHADOWED) || id == function.id)
            };
            return code.function_ids().filter(is_twin).map(|id| function.to(id)).collect();
        }
        let package =
            self.program.package_of(function.file).and_then(|package| self.program.package_for(package, name));
        match package.and_then(|package| package.declarers.get(&name)) {
            Some(_) if parent == Parent::TOP_LEVEL && self.semantics(function.file).overloads => {
                let shared = self.program.package_of(function.file).map(|own| self.package_functions(own, name));
                shared.filter(|all| all.contains(&function)).unwrap_or_else(|| vec![function])
            }
            Some(files) if files.len() > 1 && parent == Parent::TOP_LEVEL && receiver.is_none() => {
                let declared = |&file| match self.global(file, name, Space::Callable)? {
                    Symbol::Function(twin) => Some(twin),
                    _ => None,
                };
                files.iter().filter_map(declared).collect()
            }
            _ => vec![function],
        }
    }

    /// Resolves a name that the workspace does not declare, to a built-in, a package or a library.
    fn outside_name(&self, scope: Key<Parent>, name: Sym, space: Space) -> Option<Symbol> {
        let code = self.declarations(scope.file);
        let semantics = self.semantics(scope.file);
        if self.import_of(scope.file, name).is_some() {
            return None;
        }
        if let Some(path) = (semantics.builtin)(&name) {
            return Some(Symbol::Library(sym(path)));
        }
        if semantics.dotted_packages && space != Space::Callable && self.program.starts_package(name) {
            return Some(Symbol::Package(name));
        }
        let looks_like_type = space == Space::Type
            || (space == Space::Value && name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase));
        let mut providers = self.star_libraries(scope.file, looks_like_type);
        if semantics.implicit_this && !looks_like_type {
            let types = code.scopes(scope.id).filter_map(Parent::as_type);
            providers.extend(types.flat_map(|ty| self.foreign_supertypes(scope.to(ty))));
        }
        if semantics.extensions.is_some() && !looks_like_type {
            providers.extend(self.library_receivers(scope));
        }
        Some(Symbol::Library(one_of(&providers, name)))
    }

    /// The type that `this` has at a node.
    pub(super) fn this_ty(&self, node: NodeKey) -> Ty {
        let code = self.code_at(node);
        let mut inner: Option<FuncId> = None;
        for scope in code.scopes(Parent::Function(code.owner(node.id))) {
            match scope {
                Parent::Function(id) if let Some(receiver) = self.receiver_of(node.to(id)) => return receiver,
                Parent::Type(ty) if inner.is_some_and(|id| code[id].modifiers.contains(Modifiers::STATIC)) => {
                    return self.symbol_ty(Symbol::Type(node.to(ty)));
                }
                Parent::Type(ty) => return self.own_instance(node.to(ty)),
                // An object literal's method may be an arrow function or not, so `this` could be either.
                Parent::Function(id)
                    if code.site(id).is_some_and(|site| {
                        is_entry_value(code, site) && self.semantics(node.file).calls.binds_this_at_call
                    }) =>
                {
                    break;
                }
                Parent::Function(id) => inner = Some(id),
            }
        }
        Ty::Unknown
    }
}

fn is_entry_value(code: &FileIr, node: NodeId) -> bool {
    code.parent(node).is_some_and(|parent| matches!(code[parent], Node::Entry { .. }))
}

impl Symbol {
    fn bound(file: FileId, binding: Binding) -> Symbol {
        match binding {
            Binding::Var(id) => Symbol::Var(file.at(id)),
            Binding::Function(id) => Symbol::Function(file.at(id)),
            Binding::Type(id) => Symbol::Type(file.at(id)),
        }
    }
}
