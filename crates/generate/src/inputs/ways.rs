//! The ways in which a value of a type can be made, the simplest first.

use lacuna_ir::{
    FuncKey, Literal, Modifiers, PlanType, PrimitiveKind, Term, TypeDecl, TypeKey, TypeKind, VarKey, Visibility,
};
use lacuna_language::behaviour::{MockStyle, Nullability, Sample};
use lacuna_language::library::Family;
use lacuna_language::rules::Uninitialized;
use lacuna_semantic::resolve::{Ty, Variant};

use super::{Builder, Choice, Made, Making, Need, Recipe, Slot};
use crate::walk::Data;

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
    /// By the builder that this function starts, or that this constructor makes.
    Built(Ty, FuncKey),
    Fake(Ty),
    Mock(Ty),
    EmptyBox(Ty),
    Provided(Term),
}

impl Way {
    pub fn is_absent(&self) -> bool {
        matches!(
            self,
            Way::LeftOut(_)
                | Way::Null(_)
                | Way::Zero(_)
                | Way::EmptyBox(_)
                | Way::Literal(Literal::Null | Literal::Undefined)
        )
    }

    /// The type of what it makes, where that may be narrower than the one asked for.
    pub fn ty(&self) -> Option<&Ty> {
        match self {
            Way::Plain(ty)
            | Way::Chosen(ty, _)
            | Way::Record(ty)
            | Way::New(ty, _)
            | Way::Factory(ty, _)
            | Way::Built(ty, _) => Some(ty),
            _ => None,
        }
    }
}

impl Builder<'_> {
    pub(super) fn ways(&self, ty: &Ty, need: Need) -> Vec<Way> {
        if let Some((_, value)) = self.catalog.provided.as_ref().filter(|it| ty.members().contains(&it.0)) {
            return vec![Way::Provided(value.clone())];
        }
        let mut ways = Vec::new();
        if !self.is_collaborator(ty) {
            ways.extend((need == Need::Optional).then(|| Way::LeftOut(ty.clone())));
        } else if self.can_mock(&ty.core()) {
            ways.push(Way::Mock(ty.core()));
        }
        let (absent, present): (Vec<_>, Vec<_>) =
            ty.members().iter().partition(|member| member.kind() == Some(PrimitiveKind::Null));
        present.iter().for_each(|member| self.add_ways(member, &mut ways));
        let has_mock = ways.iter().any(|way| matches!(way, Way::Mock(_)));
        let mock = present.into_iter().find(|member| !has_mock && self.can_mock(member)).cloned().map(Way::Mock);
        // Where an unused collaborator is usually left absent, it is mocked only if that fails.
        let prefers_absent = self.names.behaviour().mock_library.is_none() || ty.declaration().is_none();
        ways.extend(mock.clone().filter(|_| !prefers_absent));
        if need != Need::Present {
            self.add_absent(ty, absent, need, &mut ways);
        }
        ways.extend(mock.filter(|_| prefers_absent));
        ways
    }

    fn add_absent(&self, ty: &Ty, absent: Vec<&Ty>, need: Need, ways: &mut Vec<Way>) {
        let is_unboxed = matches!(ty, Ty::Primitive(primitive) if primitive.name.starts_with(char::is_lowercase));
        if self.names.semantics().objects.uninitialized == Uninitialized::Undefined {
            let literal = |ty: &Ty| {
                if matches!(ty, Ty::Primitive(it) if it.name == "null") { Literal::Null } else { Literal::Undefined }
            };
            ways.extend(absent.into_iter().map(literal).map(Way::Literal));
        } else if self.names.semantics().objects.uninitialized == Uninitialized::ZeroValue {
            let is_error = ty.kind() == Some(PrimitiveKind::Error);
            let zero =
                (need == Need::Required && (!is_unboxed || is_error || ways.is_empty())).then(|| Way::Zero(ty.clone()));
            // The usual error is none.
            let at = if is_error { 0 } else { ways.len() };
            ways.splice(at..at, zero);
        } else if !absent.is_empty() || !(is_unboxed || self.names.behaviour().nullability == Nullability::Enforced) {
            ways.push(Way::Null(ty.clone()));
        }
    }

    fn add_ways(&self, ty: &Ty, ways: &mut Vec<Way>) {
        let chosen = |choice| Way::Chosen(ty.clone(), choice);
        match (ty, ty.kind()) {
            (_, Some(PrimitiveKind::Bool)) => ways.extend([false, true].map(|it| Way::Literal(Literal::Bool(it)))),
            (_, Some(PrimitiveKind::Text)) => ways.extend(["a", ""].map(|text| chosen(Choice::Text(text.into())))),
            (_, Some(PrimitiveKind::Any)) => {
                ways.extend([chosen(Choice::Text("a".into())), chosen(Choice::Whole(1))]);
                ways.extend(
                    (self.names.behaviour().mock_style == MockStyle::ObjectLiteral).then(|| Way::Mock(ty.clone())),
                );
            }
            (_, Some(PrimitiveKind::Char)) => ways.push(chosen(Choice::Whole('a' as i128))),
            (_, Some(PrimitiveKind::Error)) => ways.push(Way::Plain(ty.clone())),
            (_, Some(PrimitiveKind::Void | PrimitiveKind::Null)) => {}
            (_, Some(_)) => ways.extend([1, 0].map(|whole| chosen(Choice::Whole(whole)))),
            (Ty::Literal(literal), _) => ways.push(Way::Literal(literal.clone())),
            _ if self.element_of(ty).is_some() => {
                ways.extend([1, 0].map(|length| chosen(Choice::Length(length))));
                let is_fixed = self.sample(ty) == Some(Sample::List) && self.names.behaviour().growing_list.is_some();
                ways.extend(is_fixed.then(|| Way::Plain(ty.clone())));
            }
            _ if self.entry_of(ty).is_some() => ways.extend([0, 1].map(|length| chosen(Choice::Length(length)))),
            _ if let Some(Sample::Optional(..)) = self.sample(ty) => {
                ways.extend([Way::Plain(ty.clone()), Way::EmptyBox(ty.clone())]);
            }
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
        if let Some(instance) = self.resolver.sole_instance(declared) {
            return ways.push(Way::Constant(instance));
        }
        ways.extend(self.catalog.fixtures(self.names, declared).into_iter().map(|it| Way::Factory(ty.clone(), it)));
        if self.is_usually_mocked(declared) && self.can_mock(ty) {
            ways.push(Way::Mock(ty.clone()));
        }
        let factories = self.catalog.factories(self.resolver, declared);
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
            TypeKind::Interface if self.names.semantics().typing.interfaces_are_shapes => {
                ways.push(Way::Record(ty.clone()))
            }
            TypeKind::Class | TypeKind::Record if !modifiers.contains(Modifiers::ABSTRACT) => {
                let mut own = self.constructions(ty, declared);
                let built = self.builder_of(declared).map(|start| Way::Built(ty.clone(), start));
                let is_public = |way: &Way| matches!(way, Way::New(_, Some(it)) if self.resolver[*it].visibility == Visibility::Public);
                let at = if own.iter().any(is_public) { own.len() } else { 0 };
                own.splice(at..at, built);
                ways.extend(own.into_iter().chain(factories));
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
        let sources = self.resolver.ancestors(declared).take(if self.names.semantics().calls.inherits_constructors {
            usize::MAX
        } else {
            1
        });
        let Some(mut own) = sources.map(|ty| self.resolver.constructors(ty)).find(|found| !found.is_empty()) else {
            // A library's base class may want arguments that are not known.
            let is_known = !self.names.semantics().calls.inherits_constructors
                || self.resolver.ancestors(declared).count() == self.resolver.lineage(declared).len();
            return Vec::from_iter(is_known.then(|| Way::New(ty.clone(), None)));
        };
        own.retain(|&it| self.names.can_see(it.file, self.resolver[it].visibility));
        // One that is not public may be there for a framework alone, and leave the object half made.
        own.sort_by_key(|&it| (self.resolver[it].visibility != Visibility::Public, self.resolver[it].params.len()));
        own.into_iter().map(|constructor| Way::New(ty.clone(), Some(constructor))).collect()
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

    /// Whether a named type's zero value is null.
    fn is_nullable(&self, ty: &Ty) -> bool {
        matches!(self.bare(ty), Ty::List(_) | Ty::Map(..) | Ty::Signature(..) | Ty::Pointer(_) | Ty::Channel(_))
            || matches!(self.sample(ty), Some(Sample::Absent | Sample::Call(..) | Sample::Constant(_)))
    }

    pub(super) fn make(&mut self, slot: Slot, way: &Way) -> Making {
        let literal = |value: Literal, ty| {
            Made::exact(Term::Literal { value: value.clone(), ty }, Recipe::Known(Data::of(&value)))
        };
        Ok(match way {
            Way::LeftOut(_) if self.names.behaviour().defaults_by_omission => {
                Made { term: None, recipe: Recipe::Known(Data::Undefined), is_exact: true }
            }
            Way::LeftOut(ty) => Made { term: None, recipe: Recipe::Zero(ty.clone()), is_exact: true },
            Way::Null(ty) => literal(Literal::Null, self.names.ty(ty)?),
            Way::Zero(ty) if self.is_nullable(ty) => literal(Literal::Null, self.names.ty(ty)?),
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
            Way::New(ty, constructor) => {
                constructor.map(|constructor| self.satisfy(slot, constructor)).transpose()?;
                self.construction(slot, ty, *constructor)?
            }
            Way::Factory(ty, factory) => {
                self.satisfy(slot, *factory)?;
                self.factory_call(slot, ty, *factory)?
            }
            Way::Built(ty, start) => self.built(slot, ty, *start)?,
            Way::Mock(ty) => self.mock(ty)?,
            Way::EmptyBox(ty) => self.boxed(slot, ty, false)?,
            Way::Fake(ty) => self.fake(slot, ty)?,
            Way::Provided(value) => Made::exact(value.clone(), Recipe::Known(Data::Opaque(Family::Other))),
        })
    }

    pub(super) fn variant(&mut self, slot: Slot, variant: &Variant) -> Making {
        match variant {
            Variant::Constant(var) => self.make(slot, &Way::Constant(*var)),
            Variant::Literal(literal) => self.make(slot, &Way::Literal(literal.clone())),
        }
    }
}
