//! Resolves member accesses: the name after a dot.

use lacuna_ir::{FuncKey, FunctionKind, Modifiers, Node, NodeKey, PrimitiveKind, Sym, TypeKey, TypeKind, sym};

use super::library::{extend, one_of};
use super::{Resolver, Space, Symbol, Ty};

impl Resolver<'_> {
    /// The member of a value, type, module or package.
    pub fn member(&self, receiver: &Ty, name: Sym, space: Space) -> Option<Symbol> {
        match receiver.core() {
            Ty::Instance(ty, _) | Ty::Class(ty) => self.type_member(ty, name, space),
            Ty::Module(module) => self.export(module, name, space),
            Ty::Package(package) => self.in_package(package, None, name, space).or_else(|| {
                let inner = extend(package, &name);
                Some(if self.program.starts_package(inner) { Symbol::Package(inner) } else { Symbol::Library(inner) })
            }),
            Ty::Library(path) | Ty::Foreign(path, _) => Some(Symbol::Library(extend(path, &name))),
            Ty::Object(literal) => self.entry(literal, name).map(|value| self.value(value)),
            Ty::Primitive(primitive) if !matches!(primitive.kind, PrimitiveKind::Any | PrimitiveKind::Null) => {
                Some(Symbol::Library(extend(sym(primitive.name), &name)))
            }
            Ty::List(_) | Ty::Tuple(_) => Some(Symbol::Library(extend(sym("[]"), &name))),
            Ty::Intersection(parts) => {
                let found = || parts.iter().filter_map(|part| self.member(part, name, space));
                found().find(|member| !matches!(member, Symbol::Library(_))).or_else(|| found().next())
            }
            Ty::Union(members) => {
                let first = self.member(&members[0], name, space)?;
                members[1..].iter().all(|other| self.member(other, name, space) == Some(first)).then_some(first)
            }
            _ => None,
        }
    }

    fn type_member(&self, ty: TypeKey, name: Sym, space: Space) -> Option<Symbol> {
        let of_underlying = || match self.underlying_of(&Ty::instance(ty)).core() {
            Ty::Instance(underlying, _) => self.declared_member(underlying, name, space),
            Ty::Foreign(path, _) => Some(Symbol::Library(extend(path, &name))),
            _ => None,
        };
        let of_library = || {
            let bases = self.foreign_supertypes(ty);
            (!bases.is_empty()).then(|| Symbol::Library(one_of(&bases, name)))
        };
        self.declared_member(ty, name, space)
            .or_else(|| self.declared_member(ty, name, Space::Type))
            .or_else(of_underlying)
            .or_else(of_library)
    }

    /// A member that the type declares, or inherits from a type of the workspace.
    pub fn declared_member(&self, ty: TypeKey, name: Sym, space: Space) -> Option<Symbol> {
        let mut ancestors = self.ancestors(ty);
        self.remember(&self.members, (ty, name, space), || {
            // A property may hold a function.
            let may_be_property = space == Space::Callable && self.semantics(ty.file).properties;
            let property = || may_be_property.then(|| self.declared_member(ty, name, Space::Value))?;
            ancestors.find_map(|ancestor| self.own_member(ancestor, name, space)).or_else(property)
        })
    }

    fn own_member(&self, ty: TypeKey, name: Sym, space: Space) -> Option<Symbol> {
        let code = self.declarations(ty.file);
        let field = || code[ty.id].fields.iter().find(|&&id| code[id].name == name).map(|&id| Symbol::Var(ty.to(id)));
        let method = || self.own_methods_named(ty, name).next().map(Symbol::Function);
        match space {
            Space::Type => {
                code[ty.id].types.iter().find(|&&id| code[id].name == name).map(|&id| Symbol::Type(ty.to(id)))
            }
            Space::Callable if self.semantics(ty.file).overloads => {
                let is_called = |it: &FuncKey| self[*it].kind == FunctionKind::Named || self[*it].name != name;
                self.own_methods_named(ty, name).find(is_called).map(Symbol::Function)
            }
            Space::Value if self.semantics(ty.file).overloads => field().or_else(|| {
                self.own_methods_named(ty, name).find(|&it| self[it].kind == FunctionKind::Getter).map(Symbol::Function)
            }),
            _ => method().or_else(field),
        }
    }

    /// The methods and accessors of this name that a type declares, and those that it inherits and does not override.
    pub fn members_named(&self, ty: TypeKey, name: Sym) -> Vec<FuncKey> {
        self.overloads_of(ty, name).all.clone()
    }

    /// The class that a type alias stands for, whose static members and constructors it offers. Other types are
    /// unchanged.
    pub(super) fn aliased(&self, ty: TypeKey) -> TypeKey {
        let is_alias = self[ty].kind == TypeKind::Alias && self.semantics(ty.file).overloads;
        is_alias.then(|| self.underlying_of(&Ty::instance(ty)).declaration()).flatten().unwrap_or(ty)
    }

    /// The value of a key in a composite literal. `None` if the key is missing or a later spread may replace it.
    pub fn entry(&self, literal: NodeKey, name: Sym) -> Option<NodeKey> {
        let code = self.code_at(literal);
        let Node::Composite { items, .. } = &code[literal.id] else { return None };
        let mut known = items.iter().rev().take_while(|&&item| !matches!(code[item], Node::Spread(_)));
        known.find_map(|&item| match code[item] {
            Node::Entry { key, value } if code[key].as_text() == Some(name.as_str()) => Some(literal.to(value)),
            _ => None,
        })
    }

    /// The type of a member, with the receiver's type arguments filled in.
    pub fn member_ty(&self, receiver: &Ty, name: Sym) -> Ty {
        if let Ty::Union(members) = receiver.core() {
            return Ty::any_of(members.iter().map(|member| self.member_ty(member, name)));
        }
        self.member(receiver, name, Space::Value).map(|member| self.ty_in(receiver, member)).unwrap_or_default()
    }

    pub(super) fn ty_in(&self, receiver: &Ty, member: Symbol) -> Ty {
        let owner = match member {
            Symbol::Var(var) => self[var].parent.as_type().map(|ty| var.to(ty)),
            Symbol::Function(function) => self.owner(function),
            _ => None,
        };
        let ty = self.symbol_ty(member);
        match owner {
            Some(owner) => self.arguments_of(receiver, owner).apply(&ty),
            None => ty,
        }
    }

    /// The type of an expression that refers to a symbol.
    pub fn symbol_ty(&self, symbol: Symbol) -> Ty {
        match symbol {
            Symbol::Function(function) => match self[function].kind {
                FunctionKind::Getter => self.result(function),
                FunctionKind::Setter => Ty::Unknown,
                _ => Ty::Function(function),
            },
            Symbol::Type(ty) => match self.aliased(ty) {
                object if self[object].modifiers.contains(Modifiers::SINGLETON) => Ty::instance(object),
                class => Ty::Class(class),
            },
            Symbol::Var(var) => self.var_ty(var),
            Symbol::Value(node) => self.ty(node),
            Symbol::Module(module) => self.whole_export(module).map_or(Ty::Module(module), |value| self.ty(value)),
            Symbol::Package(name) => Ty::Package(name),
            Symbol::Library(path) => Ty::Library(path),
        }
    }
}
