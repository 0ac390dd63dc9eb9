//! Lists the fields of structural types, including those that are derived from others.
//!
//! ```text
//! Pick<User, 'id' | 'role'> & { hash: string }      id, role, hash
//! Partial<Omit<User, 'id'>>                         the other fields of User, all optional
//! User['id']                                        the type of that field
//! ```

use lacuna_ir::{
    FunctionKind, Key, Literal, Modifiers, Parent, Sym, TypeKey, TypeKind, TypeRef, VarKey, Visibility, sym,
};

use super::schemas::schema_of;
use super::{Resolver, Space, Symbol, Ty};

/// How deeply derived types are followed. An alias may refer to itself.
pub(super) const MAX_DERIVATIONS: usize = 8;

#[derive(Clone, Default)]
pub struct Shape {
    pub fields: Vec<ShapeField>,
    /// An object literal with these fields has the type: it has no methods, and no private or unknown members.
    pub is_plain: bool,
}

#[derive(Clone)]
pub struct ShapeField {
    pub name: Sym,
    pub ty: Ty,
    pub is_optional: bool,
}

impl Resolver<'_> {
    /// The known fields of a structural type, or `None` if it is no object type of the workspace.
    pub fn shape(&self, ty: &Ty) -> Option<Shape> {
        self.derived_shape(ty, 0)
    }

    fn derived_shape(&self, ty: &Ty, depth: usize) -> Option<Shape> {
        let inner = |ty: &Ty| (depth < MAX_DERIVATIONS).then(|| self.derived_shape(ty, depth + 1)).flatten();
        match ty {
            Ty::Instance(own, _) if matches!(self[*own].kind, TypeKind::Interface | TypeKind::Class) => {
                let layer = |layer: &Ty| match layer {
                    Ty::Instance(key, _) => Some(self.own_shape(layer, *key)),
                    _ => inner(layer),
                };
                Some(merged(self.lineage_of(ty).iter().map(layer)))
            }
            Ty::Intersection(parts) => Some(merged(parts.iter().map(inner))).filter(|shape| !shape.fields.is_empty()),
            Ty::Foreign(_, args) if let Some(schema) = schema_of(ty, args) => self.schema_shape(schema, depth),
            Ty::Foreign(path, args) => {
                let view = ["Pick", "Omit", "Partial", "Required", "Readonly"].into_iter().find(|name| path == name)?;
                let mut shape = inner(args.first()?)?;
                match view {
                    "Partial" | "Required" => shape.fields.iter_mut().for_each(|it| it.is_optional = view == "Partial"),
                    "Pick" | "Omit" => {
                        let keys: Vec<_> = args.get(1)?.members().iter().map(text_of).collect::<Option<_>>()?;
                        shape.fields.retain(|field| keys.contains(&field.name) == (view == "Pick"));
                        shape.is_plain |= view == "Pick" && shape.fields.len() == keys.len();
                    }
                    _ => {}
                }
                shape.is_plain |= view == "Partial";
                Some(shape)
            }
            _ => None,
        }
    }

    /// The fields that one class or interface declares itself.
    fn own_shape(&self, instance: &Ty, ty: TypeKey) -> Shape {
        let is_member = |kind: FunctionKind, modifiers: Modifiers| {
            !matches!(kind, FunctionKind::Initializer | FunctionKind::Constructor)
                && !modifiers.contains(Modifiers::STATIC)
        };
        let has_methods = self.methods(ty).iter().any(|&method| is_member(self[method].kind, self[method].modifiers));
        let mut shape = Shape { fields: Vec::new(), is_plain: !has_methods };
        for field in self[ty].fields.iter().map(|&id| ty.to(id)) {
            let declared = &self[field];
            if declared.modifiers.contains(Modifiers::STATIC) || declared.name == "[]" {
                continue;
            }
            match self.field_name(field).filter(|_| declared.visibility == Visibility::Public) {
                Some(name) => shape.fields.push(ShapeField {
                    name,
                    ty: self.ty_in(instance, Symbol::Var(field)),
                    is_optional: declared.modifiers.contains(Modifiers::OPTIONAL),
                }),
                None => shape.is_plain = false,
            }
        }
        shape
    }

    /// A field's name. That of `[Column.id]` is the value of the constant.
    fn field_name(&self, field: VarKey) -> Option<Sym> {
        let Some(key) = self[field].name.as_str().strip_prefix('[') else { return Some(self[field].name) };
        let path: Vec<_> = key.trim_end_matches(']').split('.').map(sym).collect();
        self.constant_text(field.to(Parent::TOP_LEVEL), &path)
    }

    fn constant_text(&self, scope: Key<Parent>, path: &[Sym]) -> Option<Sym> {
        let Symbol::Var(constant) = self.path(scope, path, Space::Value)? else { return None };
        self[self.fixed_value(constant)?].as_text().map(sym)
    }

    /// Resolves a type that names fields. An enum's constant stands for its string.
    pub(super) fn written_keys(&self, scope: Key<Parent>, keys: &TypeRef) -> Ty {
        match keys {
            TypeRef::Union(members) => Ty::any_of(members.iter().map(|member| self.written_keys(scope, member))),
            TypeRef::Named { path, .. }
                if path.len() > 1
                    && let Some(text) = self.constant_text(scope, path) =>
            {
                Ty::Literal(Literal::Text(text.as_str().into()))
            }
            _ => self.written(scope, keys),
        }
    }

    /// The type `keyof owner`, if all the keys are known.
    pub(super) fn keys_of(&self, owner: &Ty) -> Ty {
        let fields = self.shape(owner).filter(|shape| shape.is_plain).unwrap_or_default().fields;
        Ty::any_of(fields.iter().map(|field| Ty::Literal(Literal::Text(field.name.as_str().into()))))
    }

    /// The type `owner[keys]`: that of a field, or of a list's element.
    pub(super) fn indexed(&self, owner: &Ty, keys: &Ty) -> Ty {
        if let Ty::List(element) = owner {
            return if keys.kind().is_some() { (**element).clone() } else { Ty::Unknown };
        }
        let field = |key: &Ty| {
            let name = text_of(key)?;
            self.shape(owner)?.fields.into_iter().find(|field| field.name == name).map(|field| field.ty)
        };
        keys.members().iter().map(field).collect::<Option<Vec<_>>>().map(Ty::any_of).unwrap_or_default()
    }
}

fn text_of(key: &Ty) -> Option<Sym> {
    if let Ty::Literal(Literal::Text(text)) = key { Some(sym(text)) } else { None }
}

/// The fields of all parts. The first declaration of a name counts, and an unknown part may have any members.
fn merged(parts: impl Iterator<Item = Option<Shape>>) -> Shape {
    let mut whole = Shape { fields: Vec::new(), is_plain: true };
    for part in parts.map(Option::unwrap_or_default) {
        whole.is_plain &= part.is_plain;
        for field in part.fields {
            match whole.fields.iter_mut().find(|known| known.name == field.name) {
                Some(known) => known.is_optional &= field.is_optional,
                None => whole.fields.push(field),
            }
        }
    }
    whole
}
