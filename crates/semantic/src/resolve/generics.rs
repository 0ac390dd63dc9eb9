//! Substitutes type arguments for type parameters.

use std::rc::Rc;

use lacuna_ir::{Sym, TypeParam};

use super::{Ty, Tys, simple_name};

/// The depth at which types are cut off, because a recursive type may double in size at each step of a call chain.
const MAX_NESTING: u32 = 6;

/// The type argument of each type parameter, by name.
#[derive(Default)]
pub struct Arguments(Vec<(Sym, Ty)>);

impl Arguments {
    pub fn of(params: &[TypeParam], args: &[Ty]) -> Self {
        Arguments(params.iter().map(|param| param.name).zip(args.iter().cloned()).collect())
    }

    pub fn extend(&mut self, other: Arguments) {
        self.0.splice(..0, other.0);
    }

    /// Infers the arguments for `params` from a value of type `actual` that is passed as `declared`.
    pub fn infer(&mut self, params: &[TypeParam], declared: &Ty, actual: &Ty) {
        match (declared, actual) {
            (Ty::Param(name, _), _) if params.iter().any(|param| param.name == *name) => {
                match self.0.iter_mut().find(|known| known.0 == *name) {
                    Some(known) => known.1 = Ty::any_of([known.1.clone(), actual.clone()]),
                    None => self.0.push((*name, actual.clone())),
                }
            }
            (Ty::List(declared), Ty::List(actual)) | (Ty::Pointer(declared), Ty::Pointer(actual)) => {
                self.infer(params, declared, actual);
            }
            (Ty::Foreign(path, declared), Ty::Class(ty)) if simple_name(*path) == "Class" && declared.len() == 1 => {
                self.infer(params, &declared[0], &Ty::instance(*ty));
            }
            _ => {}
        }
    }

    pub fn apply(&self, ty: &Ty) -> Ty {
        if self.0.is_empty() { ty.clone() } else { self.fill(ty, 0) }
    }

    fn fill(&self, ty: &Ty, nesting: u32) -> Ty {
        let one = |inner: &Ty| Rc::new(self.fill(inner, nesting + 1));
        let each = |items: &Tys| items.iter().map(|item| self.fill(item, nesting + 1)).collect::<Tys>();
        match ty {
            _ if nesting > MAX_NESTING => Ty::Unknown,
            Ty::Param(name, _) => match self.0.iter().find(|known| known.0 == *name) {
                Some((_, known)) if *known != Ty::Unknown => Arguments::default().fill(known, nesting),
                _ => ty.clone(),
            },
            Ty::Instance(declaration, args) => Ty::Instance(*declaration, each(args)),
            Ty::Foreign(path, args) => Ty::Foreign(*path, each(args)),
            Ty::List(element) => Ty::List(one(element)),
            Ty::Map(key, value) => Ty::Map(one(key), one(value)),
            Ty::Pointer(target) => Ty::Pointer(one(target)),
            Ty::Channel(element) => Ty::Channel(one(element)),
            Ty::Tuple(items) => Ty::Tuple(each(items)),
            Ty::Union(members) => Ty::any_of(each(members).iter().cloned()),
            Ty::Intersection(parts) => Ty::Intersection(each(parts)),
            Ty::Signature(params, result) => Ty::Signature(each(params), one(result)),
            _ => ty.clone(),
        }
    }
}
