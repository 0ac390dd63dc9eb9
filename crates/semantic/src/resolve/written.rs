//! Resolves types as they are written in the source.

use std::rc::Rc;

use lacuna_ir::{FileId, Key, NodeKey, Parent, PrimitiveKind, Sym, TypeKind, TypeRef, sym};

use super::generics::Arguments;
use super::{Resolver, Space, Symbol, Ty, Tys, simple_name};

impl Resolver<'_> {
    /// Resolves a written type. `scope` is the function or type in whose declaration or body it is written.
    pub fn written(&self, scope: Key<Parent>, written: &TypeRef) -> Ty {
        let one = |inner: &TypeRef| Rc::new(self.written(scope, inner));
        let each = |items: &[TypeRef]| items.iter().map(|item| self.written(scope, item)).collect::<Tys>();
        match written {
            TypeRef::Named { path, args }
                if let [owner, keys] = &args[..]
                    && (path[..] == ["Pick"] || path[..] == ["Omit"]) =>
            {
                self.named(scope, path, [self.written(scope, owner), self.written_keys(scope, keys)].into())
            }
            TypeRef::Named { path, args }
                if let [owner] = &args[..]
                    && path[..] == ["keyof"] =>
            {
                self.keys_of(&self.written(scope, owner))
            }
            TypeRef::Named { path, args } if let Some(schema) = self.inferred_schema(scope, path, args) => {
                self.scalar_of(schema).unwrap_or_else(|| self.named(scope, path, [Ty::Object(schema)].into()))
            }
            TypeRef::Indexed(both) => self.indexed(&self.written(scope, &both[0]), &self.written_keys(scope, &both[1])),
            TypeRef::Named { path, args } => self.named(scope, path, each(args)),
            TypeRef::List(element) | TypeRef::Array { element, .. } => Ty::List(one(element)),
            TypeRef::Map { key, value } => Ty::Map(one(key), one(value)),
            TypeRef::Pointer(target) => Ty::Pointer(one(target)),
            TypeRef::Channel(element) => Ty::Channel(one(element)),
            TypeRef::Tuple(items) => Ty::Tuple(each(items)),
            TypeRef::Union(members) => Ty::any_of(members.iter().map(|member| self.written(scope, member))),
            TypeRef::Intersection(parts) => Ty::Intersection(each(parts)),
            TypeRef::Literal(literal) => Ty::Literal(literal.clone()),
            TypeRef::Function { params, returns } => {
                Ty::Signature(each(params), returns.as_deref().map(one).unwrap_or_default())
            }
            TypeRef::WithReceiver(parts) => self.written(scope, &parts[1]),
            TypeRef::Inline(ty) => Ty::instance(scope.to(*ty)),
            TypeRef::TypeOf(path) => {
                self.path(scope, path, Space::Value).map(|symbol| self.symbol_ty(symbol)).unwrap_or_default()
            }
            TypeRef::Unknown => Ty::Unknown,
        }
    }

    /// What a dotted name refers to.
    pub fn path(&self, scope: Key<Parent>, path: &[Sym], space: Space) -> Option<Symbol> {
        let (first, rest) = path.split_first()?;
        let start = self.lookup(scope, *first, space)?;
        rest.iter().try_fold(start, |outer, &name| self.member(&self.symbol_ty(outer), name, space))
    }

    fn named(&self, scope: Key<Parent>, path: &[Sym], args: Tys) -> Ty {
        if let [name] = *path {
            if let Some(primitive) = self.semantics(scope.file).primitive(&name)
                && self.file_name(scope.file, name, Space::Type).is_none_or(|found| !matches!(found, Symbol::Type(_)))
            {
                return Ty::Primitive(primitive);
            }
            if let Some(param) = self.type_param(scope, name) {
                return param;
            }
        }
        match self.path(scope, path, Space::Type) {
            // The name is fully qualified, so its first segment does not come from a star import.
            Some(Symbol::Library(_)) if self.is_fully_qualified(scope.file, path) => {
                self.type_named(scope.file, Symbol::Library(sym(&itertools::join(path, "."))), args)
            }
            Some(symbol) => self.type_named(scope.file, symbol, args),
            None => Ty::Unknown,
        }
    }

    fn is_fully_qualified(&self, file: FileId, path: &[Sym]) -> bool {
        self.semantics(file).dotted_packages && path.len() > 1 && path[0].starts_with(char::is_lowercase)
    }

    /// The type of an instance of the type that a symbol names.
    pub(super) fn type_named(&self, file: FileId, symbol: Symbol, args: Tys) -> Ty {
        match symbol {
            Symbol::Type(ty) if self[ty].kind == TypeKind::Alias => self.underlying_of(&Ty::Instance(ty, args)),
            Symbol::Type(ty) => Ty::Instance(ty, args),
            Symbol::Library(path) => {
                let semantics = self.semantics(file);
                let name = simple_name(path);
                let primitive = semantics.primitive(name).filter(|_| (semantics.builtin)(name) == Some(path.as_str()));
                primitive.map_or(Ty::Foreign(path, args), Ty::Primitive)
            }
            Symbol::Var(_) | Symbol::Value(_) => match self.symbol_ty(symbol) {
                Ty::Class(ty) => Ty::Instance(ty, args),
                _ => Ty::Unknown,
            },
            _ => Ty::Unknown,
        }
    }

    /// The type that an alias or a defined type stands for, following one step only.
    pub fn underlying_of(&self, instance: &Ty) -> Ty {
        let Ty::Instance(ty, args) = instance.core() else { return Ty::Unknown };
        let underlying = self.remember(&self.underlying, ty, || match &self[ty].underlying {
            Some(written) => self.written(ty.to(Parent::Type(ty.id)), written),
            None => Ty::Unknown,
        });
        Arguments::of(&self[ty].type_params, &args).apply(&underlying)
    }

    fn type_param(&self, scope: Key<Parent>, name: Sym) -> Option<Ty> {
        let (declarer, param) = self.declarations(scope.file).type_param(scope.id, name)?;
        // A bound may mention its own parameter, so its arguments are left out.
        let bound = match &param.bound {
            Some(TypeRef::Named { path, .. }) => self.path(scope.to(declarer), path, Space::Type),
            _ => None,
        };
        let bound = bound.map(|bound| self.type_named(scope.file, bound, Tys::default()));
        Some(Ty::Param(name, Rc::new(bound.unwrap_or_default())))
    }

    pub fn scope_of(&self, node: NodeKey) -> Key<Parent> {
        node.to(Parent::Function(self.code_at(node).owner(node.id)))
    }

    pub fn primitive(&self, file: FileId, kind: PrimitiveKind) -> Ty {
        self.semantics(file).primitive_of(kind).map(Ty::Primitive).unwrap_or_default()
    }
}
