//! The ways in which a value of a type can be made, the simplest first.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Builder, Choice, Made, Making, Need, Recipe, Slot};
use crate::generate::names::results_in;
use crate::generate::walk::Data;
use crate::model::*;
use crate::resolve::{Program, Ty, Variant};

const MAX_SUBTYPES: usize = 8;

#[derive(Clone)]
pub enum Way {
    LeftOut(Ty),
    Null(Ty),
    Zero(Ty),
    /// The usual value of a type that needs no constructor.
    Plain(Ty),
    Chosen(Ty, Choice),
    Literal(Literal),
    Constant(VarKey),
    Record(Ty),
    New(Ty, Option<FuncKey>),
    Factory(Ty, FuncKey),
    Fake(Ty),
}

/// What is looked up across the workspace, kept for one request.
#[derive(Default)]
pub struct Catalog {
    /// Production types, by the names of what they extend or implement.
    heirs: OnceCell<FxHashMap<Sym, Vec<TypeKey>>>,
    factories: RefCell<FxHashMap<TypeKey, Rc<[FuncKey]>>>,
}

impl Catalog {
    fn heirs(&self, program: &Program, name: Sym) -> &[TypeKey] {
        let heirs = self.heirs.get_or_init(|| {
            let mut heirs: FxHashMap<Sym, Vec<TypeKey>> = FxHashMap::default();
            for file in program.file_ids().filter(|&file| program.role(file) == Role::Production) {
                for ty in program.code(file).type_ids().map(|id| file.at(id)) {
                    let bases = program[ty].supertypes.iter().filter_map(TypeRef::last_name);
                    bases.for_each(|base| heirs.entry(base).or_default().push(ty));
                }
            }
            heirs
        });
        heirs.get(&name).map_or(&[], Vec::as_slice)
    }
}

impl Way {
    pub fn is_absent(&self) -> bool {
        matches!(self, Way::LeftOut(_) | Way::Null(_) | Way::Zero(_) | Way::Literal(Literal::Null | Literal::Undefined))
    }

    /// The type of what it makes, where that may be narrower than the one asked for.
    pub fn ty(&self) -> Option<&Ty> {
        match self {
            Way::Plain(ty) | Way::Chosen(ty, _) | Way::Record(ty) | Way::New(ty, _) | Way::Factory(ty, _) => Some(ty),
            _ => None,
        }
    }
}

impl Builder<'_> {
    pub(super) fn ways(&self, ty: &Ty, need: Need) -> Vec<Way> {
        let mut ways = Vec::from_iter((need == Need::Optional).then(|| Way::LeftOut(ty.clone())));
        let (absent, present): (Vec<_>, Vec<_>) =
            ty.members().iter().partition(|member| member.kind() == Some(PrimitiveKind::Null));
        present.iter().for_each(|member| self.add_ways(member, &mut ways));
        let is_unboxed = matches!(ty, Ty::Primitive(primitive) if primitive.name.starts_with(char::is_lowercase));
        if need == Need::Present {
            return ways;
        }
        if self.names.is_dynamic() {
            let literal = |ty: &Ty| {
                if matches!(ty, Ty::Primitive(it) if it.name == "null") { Literal::Null } else { Literal::Undefined }
            };
            ways.extend(absent.into_iter().map(literal).map(Way::Literal));
        } else if self.names.behaviour().has_zero_values {
            ways.extend((need == Need::Required && (!is_unboxed || ways.is_empty())).then(|| Way::Zero(ty.clone())));
        } else if !is_unboxed {
            ways.push(Way::Null(ty.clone()));
        }
        ways
    }

    fn add_ways(&self, ty: &Ty, ways: &mut Vec<Way>) {
        let chosen = |choice| Way::Chosen(ty.clone(), choice);
        match (ty, ty.kind()) {
            (_, Some(PrimitiveKind::Bool)) => ways.extend([false, true].map(|it| Way::Literal(Literal::Bool(it)))),
            (_, Some(PrimitiveKind::Text)) => ways.extend(["a", ""].map(|text| chosen(Choice::Text(text.into())))),
            (_, Some(PrimitiveKind::Any)) => ways.extend([chosen(Choice::Text("a".into())), chosen(Choice::Whole(1))]),
            (_, Some(PrimitiveKind::Char)) => ways.push(chosen(Choice::Whole('a' as i128))),
            (_, Some(PrimitiveKind::Error | PrimitiveKind::Void | PrimitiveKind::Null)) => {}
            (_, Some(_)) => ways.extend([1, 0].map(|whole| chosen(Choice::Whole(whole)))),
            (Ty::Literal(literal), _) => ways.push(Way::Literal(literal.clone())),
            _ if self.element_of(ty).is_some() => ways.extend([1, 0].map(|length| chosen(Choice::Length(length)))),
            (Ty::Instance(declared, _), _) => self.add_declared(ty, *declared, ways),
            (Ty::Pointer(target), _) => match **target {
                Ty::Instance(declared, _) if self.resolver[declared].kind == TypeKind::Struct => {
                    self.add_declared(ty, declared, ways)
                }
                _ => ways.push(Way::Plain(ty.clone())),
            },
            _ => ways.push(Way::Plain(ty.clone())),
        }
    }

    fn add_declared(&self, ty: &Ty, declared: TypeKey, ways: &mut Vec<Way>) {
        let TypeDecl { kind, modifiers, .. } = self.resolver[declared];
        let behaviour = self.names.behaviour();
        if let Some(variants) = self.resolver.variants(ty) {
            return ways.extend(variants.into_iter().map(|variant| Way::Chosen(ty.clone(), Choice::Variant(variant))));
        }
        let factories = self.factories(declared);
        let factories = factories.iter().map(|&factory| Way::Factory(ty.clone(), factory));
        match kind {
            TypeKind::Struct => ways.extend(factories.chain([Way::Record(ty.clone())])),
            TypeKind::Defined => {
                let mut plain = Vec::new();
                self.add_ways(&self.resolver.underlying_of(ty), &mut plain);
                ways.extend(plain.into_iter().filter_map(|way| match way {
                    Way::Chosen(_, choice) => Some(Way::Chosen(ty.clone(), choice)),
                    Way::Plain(_) => Some(Way::Plain(ty.clone())),
                    _ => None,
                }));
            }
            TypeKind::Interface if self.names.is_dynamic() => ways.push(Way::Record(ty.clone())),
            TypeKind::Class | TypeKind::Record if !modifiers.contains(Modifiers::ABSTRACT) => {
                ways.extend(self.constructions(ty, declared).into_iter().chain(factories));
                ways.extend(self.instances(declared).map(Way::Constant));
            }
            TypeKind::Class | TypeKind::Interface => {
                let members = self.resolver.subtypes(ty);
                let fake = (behaviour.fakes && kind == TypeKind::Interface && members.is_none())
                    .then(|| Way::Fake(ty.clone()));
                let members = members.map(|members| members.into_iter().map(|member| member.ty).collect());
                ways.extend(fake);
                for member in members.unwrap_or_else(|| self.concrete_heirs(ty, declared)).iter().take(MAX_SUBTYPES) {
                    if member.declaration() != Some(declared) {
                        self.add_ways(member, ways);
                    }
                }
                ways.extend(factories.chain(self.instances(declared).map(Way::Constant)));
            }
            _ => {}
        }
    }

    fn constructions(&self, ty: &Ty, declared: TypeKey) -> Vec<Way> {
        let sources = self.resolver.ancestors(declared).take(if self.names.is_dynamic() { usize::MAX } else { 1 });
        let Some(mut own) = sources.map(|ty| self.resolver.constructors(ty)).find(|found| !found.is_empty()) else {
            // A library's base class may want arguments that are not known.
            let is_known = !self.names.is_dynamic()
                || self.resolver.ancestors(declared).count() == self.resolver.lineage(declared).len();
            return Vec::from_iter(is_known.then(|| Way::New(ty.clone(), None)));
        };
        own.retain(|&it| self.names.can_see(it.file, self.resolver[it].visibility));
        own.sort_by_key(|&it| self.resolver[it].params.len());
        own.into_iter().map(|constructor| Way::New(ty.clone(), Some(constructor))).collect()
    }

    /// The type's static methods that return it, or its package's functions named `New…` that do.
    fn factories(&self, ty: TypeKey) -> Rc<[FuncKey]> {
        let find = || {
            let code = self.resolver.code(ty.file);
            let is_factory = |&key: &FuncKey| {
                let function = &self.resolver[key];
                let is_free = match function.parent {
                    Parent::Type(owner) => owner == ty.id && function.modifiers.contains(Modifiers::STATIC),
                    _ => function.receiver.is_none() && function.name.to_lowercase().starts_with("new"),
                };
                is_free
                    && function.kind == FunctionKind::Named
                    && !function.modifiers.contains(Modifiers::ASYNC)
                    && results_in(&self.resolver.result(key)).first().and_then(Ty::declaration) == Some(ty)
            };
            let mut found: Vec<_> = code.function_ids().map(|id| ty.to(id)).filter(is_factory).collect();
            found.sort_by_key(|&it| self.resolver[it].params.len());
            found.into()
        };
        self.catalog.factories.borrow_mut().entry(ty).or_insert_with(find).clone()
    }

    /// The constants in which a type keeps instances of itself.
    fn instances(&self, ty: TypeKey) -> impl Iterator<Item = VarKey> {
        self.resolver[ty].fields.iter().map(move |&id| ty.to(id)).filter(move |&field| {
            self.resolver[field].modifiers.contains(Modifiers::STATIC | Modifiers::FINAL)
                && self.resolver.var_ty(field) == Ty::instance(ty)
        })
    }

    /// Subtypes from modules that the source file is sure to see.
    fn concrete_heirs(&self, ty: &Ty, base: TypeKey) -> Vec<Ty> {
        let program = self.resolver.program;
        let is_near = |file| {
            [base.file, self.names.file].iter().any(|&near| program.module_root(near) == program.module_root(file))
        };
        let mut family = vec![base];
        let mut next = 0;
        while let Some(&parent) = family.get(next).filter(|_| next < 4 * MAX_SUBTYPES) {
            for &heir in self.catalog.heirs(program, self.resolver[parent].name) {
                if !family.contains(&heir) && is_near(heir.file) && self.resolver.inherits(heir, base) {
                    family.push(heir);
                }
            }
            next += 1;
        }
        let fits = |&heir: &TypeKey| {
            let declared = &self.resolver[heir];
            declared.kind != TypeKind::Interface
                && !declared.modifiers.contains(Modifiers::ABSTRACT)
                && declared.type_params.is_empty()
                && self.resolver.lineage(heir).contains(ty)
                && self.names.declared_type(heir).is_ok()
        };
        family[1..].iter().copied().filter(fits).map(Ty::instance).collect()
    }

    pub(super) fn make(&mut self, slot: Slot, way: &Way) -> Making {
        let literal = |value: Literal, ty| {
            Made::exact(Term::Literal { value: value.clone(), ty }, Recipe::Known(Data::of(&value)))
        };
        Ok(match way {
            Way::LeftOut(ty) => Made { term: None, recipe: Recipe::Zero(ty.clone()), is_exact: true },
            Way::Null(ty) => literal(Literal::Null, self.names.ty(ty)?),
            Way::Zero(ty) => Made::exact(Term::Zero(self.names.ty(ty)?), Recipe::Zero(ty.clone())),
            Way::Literal(value) => {
                let semantics = self.resolver.semantics(self.names.file);
                let ty =
                    semantics.primitive((semantics.literal_type)(value)).map_or(PlanType::Unnamed, PlanType::Primitive);
                literal(value.clone(), ty)
            }
            Way::Constant(var) => Made::exact(Term::Constant(self.names.variable(*var)?), Recipe::Constant(*var)),
            Way::Plain(ty) => self.plain(slot, ty)?,
            Way::Chosen(ty, choice) => self.chosen(slot, ty, choice)?,
            Way::Record(ty) => self.record(slot, ty)?,
            Way::New(ty, constructor) => self.construction(slot, ty, *constructor)?,
            Way::Factory(ty, factory) => self.factory_call(slot, ty, *factory)?,
            Way::Fake(ty) => self.fake(slot, ty)?,
        })
    }

    pub(super) fn variant(&mut self, slot: Slot, variant: &Variant) -> Making {
        match variant {
            Variant::Constant(var) => self.make(slot, &Way::Constant(*var)),
            Variant::Literal(literal) => self.make(slot, &Way::Literal(literal.clone())),
        }
    }
}
