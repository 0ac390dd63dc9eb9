//! Types whose values or subtypes can all be listed.

use itertools::Itertools;
use lacuna_ir::{
    Binding, FileId, Literal, Modifiers, Node, NodeKey, Parent, Sym, TypeKey, TypeKind, TypeRef, VarKey, Visibility,
};

use super::{Resolver, Space, Symbol, Ty};

/// The depth at which a sealed hierarchy is assumed to be cyclic.
const MAX_SEALED_DEPTH: usize = 16;

/// One value of an enum, a literal union or a set of typed constants.
#[derive(Clone, Debug, PartialEq)]
pub enum Variant {
    Constant(VarKey),
    Literal(Literal),
}

/// One kind of value of a sealed type or a union, or the type in an arm of a type switch.
#[derive(Clone, Debug, PartialEq)]
pub struct Subtype {
    pub ty: Ty,
    /// The tag field of a discriminated union, and its value in this member.
    pub tag: Option<(Sym, Variant)>,
}

impl Resolver<'_> {
    /// All values of a type other than null, in the order of their declaration. Returns `None` if they cannot be
    /// listed.
    pub fn variants(&self, ty: &Ty) -> Option<Vec<Variant>> {
        let variants = match ty.core() {
            Ty::Literal(literal) => vec![Variant::Literal(literal)],
            Ty::Union(members) => {
                members.iter().map(|member| self.variants(member)).collect::<Option<Vec<_>>>()?.concat()
            }
            Ty::Instance(ty, _) => self.constants(ty).into_iter().map(Variant::Constant).collect(),
            _ => return None,
        };
        (!variants.is_empty()).then_some(variants)
    }

    /// The constants of an enum, or those of a defined type that its package declares.
    pub fn constants(&self, ty: TypeKey) -> Vec<VarKey> {
        match self[ty].kind {
            TypeKind::Enum => {
                let fields = self[ty].fields.iter().map(|&field| ty.to(field));
                fields.filter(|&field| self[field].modifiers.contains(Modifiers::VARIANT)).collect()
            }
            TypeKind::Defined => {
                let globals = self.package_files(ty.file).into_iter().flat_map(|file| {
                    self.code(file).globals.iter().filter_map(move |global| match global.1 {
                        Binding::Var(var) => Some(file.at(var)),
                        _ => None,
                    })
                });
                let own = globals.filter(|&var| self.constant_type(var) == Some(ty) && !self.renames_constant(var));
                // A package may declare a name once for each platform.
                own.unique_by(|&var| self[var].name).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The defined type of a top-level constant.
    pub fn constant_type(&self, var: VarKey) -> Option<TypeKey> {
        if !self[var].modifiers.contains(Modifiers::FINAL) || self[var].parent != Parent::TOP_LEVEL {
            return None;
        }
        self.var_ty(var).declaration().filter(|&ty| self[ty].kind == TypeKind::Defined)
    }

    /// Whether a typed constant is only an alias of another, as in `const Default = Standard`.
    pub fn renames_constant(&self, var: VarKey) -> bool {
        let named = self.fixed_value(var).and_then(|value| self.symbol(value));
        matches!(named, Some(Symbol::Var(other)) if self.constant_type(other).is_some())
    }

    /// The subtypes of a sealed type or the members of a union, if the list is closed. A nested hierarchy is flattened.
    pub fn subtypes(&self, ty: &Ty) -> Option<Vec<Subtype>> {
        let untagged = |types: Vec<Ty>| types.into_iter().map(|ty| Subtype { ty, tag: None }).collect_vec();
        let subtypes = match ty.core() {
            Ty::Union(members) => {
                let is_class = |member: &Ty| member.declaration().is_some_and(|ty| self[ty].kind == TypeKind::Class);
                let tagged = self.field_names(&members[0]).into_iter().find_map(|field| self.tagged(ty, field));
                tagged.or_else(|| members.iter().all(is_class).then(|| untagged(members.to_vec())))?
            }
            Ty::Instance(ty, _) if self[ty].modifiers.contains(Modifiers::SEALED) => untagged(self.leaves(ty, 0)),
            Ty::Instance(ty, _) => untagged(self.implementers(ty)?),
            _ => return None,
        };
        (!subtypes.is_empty()).then_some(subtypes)
    }

    /// The type that a label or an operand of `==` tests for: a type pattern, or the name of a singleton.
    pub fn tested_type(&self, node: NodeKey) -> Option<Ty> {
        match self.symbol(node) {
            _ if matches!(self[node], Node::Type(_)) => Some(self.named_ty(node)),
            Some(Symbol::Type(ty)) if self[ty].modifiers.contains(Modifiers::SINGLETON) => Some(Ty::instance(ty)),
            _ => None,
        }
    }

    /// The field that holds a singleton.
    pub fn sole_instance(&self, ty: TypeKey) -> Option<VarKey> {
        let field = ty.to(*self[ty].fields.last().filter(|_| self[ty].modifiers.contains(Modifiers::SINGLETON))?);
        self[field].modifiers.contains(Modifiers::SYNTHETIC).then_some(field)
    }

    pub fn is_sole_instance(&self, var: VarKey) -> bool {
        self[var].parent.as_type().and_then(|ty| self.sole_instance(var.to(ty))) == Some(var)
    }

    /// The members of a discriminated union, if `field` has a different value in each.
    pub fn tagged(&self, union: &Ty, field: Sym) -> Option<Vec<Subtype>> {
        let Ty::Union(members) = union.core() else { return None };
        let mut subtypes = Vec::new();
        for member in members.iter() {
            let tags = self.tags(member, field)?.into_iter();
            subtypes.extend(tags.map(|tag| Subtype { ty: member.clone(), tag: Some((field, tag)) }));
        }
        let mut pairs = subtypes.iter().array_combinations();
        pairs.all(|[one, other]| one.tag != other.tag).then_some(subtypes)
    }

    fn tags(&self, member: &Ty, field: Sym) -> Option<Vec<Variant>> {
        let Symbol::Var(var) = self.member(member, field, Space::Value)? else { return None };
        // An enum constant may be used as a type, as in `kind: Kind.Card`.
        let constant = match (&self[var].ty, self.fixed_value(var)) {
            (Some(TypeRef::Named { path, .. }), _) => self.path(var.to(self[var].parent), path, Space::Value),
            (None, Some(value)) => match &self[value] {
                Node::Literal(literal) => return Some(vec![Variant::Literal(literal.clone())]),
                _ => self.symbol(value),
            },
            _ => None,
        };
        match constant {
            Some(Symbol::Var(constant)) if self[constant].modifiers.contains(Modifiers::VARIANT) => {
                Some(vec![Variant::Constant(constant)])
            }
            _ => self.variants(&self.member_ty(member, field)),
        }
    }

    fn field_names(&self, ty: &Ty) -> Vec<Sym> {
        if let Ty::Intersection(parts) = ty {
            return parts.iter().flat_map(|part| self.field_names(part)).collect();
        }
        let ancestors = ty.declaration().into_iter().flat_map(|ty| self.ancestors(ty));
        ancestors.flat_map(|ty| self[ty].fields.iter().map(move |&field| self[ty.to(field)].name)).collect()
    }

    fn leaves(&self, ty: TypeKey, depth: usize) -> Vec<Ty> {
        let declaration = &self[ty];
        if !declaration.modifiers.contains(Modifiers::SEALED) || depth > MAX_SEALED_DEPTH {
            return vec![Ty::instance(ty)];
        }
        let permitted = if declaration.permits.is_empty() {
            let extends = |&other: &TypeKey| self.supertypes(other).iter().any(|base| base.declaration() == Some(ty));
            // In a language without `permits`, the subtypes may be anywhere in the package.
            let files =
                if self.semantics(ty.file).extensions.is_some() { self.package_files(ty.file) } else { vec![ty.file] };
            let types = files.into_iter().flat_map(|file| self.code(file).type_ids().map(move |id| file.at(id)));
            types.filter(|&other| !self[other].supertypes.is_empty()).filter(extends).collect_vec()
        } else {
            let scope = ty.to(Parent::Type(ty.id));
            declaration.permits.iter().filter_map(|written| self.written(scope, written).declaration()).collect()
        };
        let has_instances = declaration.kind == TypeKind::Class && !declaration.modifiers.contains(Modifiers::ABSTRACT);
        let below = permitted.into_iter().flat_map(|subtype| self.leaves(subtype, depth + 1));
        has_instances.then(|| Ty::instance(ty)).into_iter().chain(below).unique_by(Ty::declaration).collect()
    }

    /// The implementations of an interface that has an unexported method, so that only its own package can implement
    /// it.
    fn implementers(&self, interface: TypeKey) -> Option<Vec<Ty>> {
        let semantics = self.semantics(interface.file);
        if self[interface].kind != TypeKind::Interface
            || !semantics.structural
            || semantics.typing.interfaces_are_shapes
        {
            return None;
        }
        let required = self.ancestors(interface).flat_map(|ty| self.methods(ty).to_vec()).collect_vec();
        required.iter().find(|&&method| self[method].visibility != Visibility::Public)?;
        let files = self.package_files(interface.file).into_iter();
        let types = files.flat_map(|file| self.code(file).type_ids().map(move |id| file.at(id)));
        let concrete = types.filter(|&ty| matches!(self[ty].kind, TypeKind::Struct | TypeKind::Defined));
        let implementers = concrete.filter_map(|ty| {
            let mut needs_pointer = false;
            for &method in &required {
                let Symbol::Function(found) = self.declared_member(ty, self[method].name, Space::Callable)? else {
                    return None;
                };
                let receiver = self[found].receiver.and_then(|receiver| self[found.to(receiver)].ty.as_ref());
                needs_pointer |= matches!(receiver, Some(TypeRef::Pointer(_)));
            }
            Some(if needs_pointer { Ty::Pointer(Ty::instance(ty).into()) } else { Ty::instance(ty) })
        });
        Some(implementers.collect())
    }

    /// A file and the production files of its package.
    fn package_files(&self, file: FileId) -> Vec<FileId> {
        let package = self.program.package_of(file).and_then(|name| self.program.package(name));
        let is_related = |&other: &FileId| other == file || !self.program.role(other).is_test_code();
        package.map_or(vec![file], |package| package.files.iter().copied().filter(is_related).collect())
    }
}
