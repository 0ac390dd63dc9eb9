//! Lists the constructions by which a test can get a value of a type, simplest first, and applies them.

use lacuna_ir::{
    FuncKey, Literal, Modifiers, NodeKey, PlanType, PrimitiveKind, Term, TypeDecl, TypeKey, TypeKind, TypeParam,
    VarKey, Visibility,
};
use lacuna_language::behaviour::{MockStyle, Nullability, Sample};
use lacuna_language::library::Family;
use lacuna_language::rules::Uninitialized;
use lacuna_semantic::resolve::{Ty, Variant};

use super::scenario::is_mutable_collection;
use super::{BuildResult, BuiltValue, Catalog, Choice, InputBuilder, Optionality, Recipe, Slot};
use crate::executor::{Data, Outgoing};

const MAX_SUBTYPES: usize = 8;
/// From this depth on, an input holds the constant `EMPTY` of a class that has one, and prefers short constructors.
const MIN_DEEP_LEVEL: usize = 2;

/// One way for a test to get a value.
#[derive(Clone)]
pub enum Construction {
    /// An optional argument or field is omitted.
    LeftOut(Ty),
    Null(Ty),
    Zero(Ty),
    /// The usual value of a type that needs no constructor.
    Plain(Ty),
    /// A number or a string that fits the name of its slot.
    Typical(Ty),
    /// A list with one element that the code can change, where the usual list is immutable.
    Mutable(Ty),
    /// An expression of the test file's own set-up.
    Written(NodeKey),
    Chosen(Ty, Choice),
    Literal(Literal),
    Constant(VarKey),
    Record(Ty),
    /// An object literal with only the fields that the code reads.
    Partial(Ty),
    New(Ty, Option<FuncKey>),
    Factory(Ty, FuncKey),
    /// The value is made through the builder that this function or constructor returns.
    Built(Ty, FuncKey),
    Fake(Ty),
    Mock(Ty),
    EmptyOptional(Ty),
    /// The term that the `Catalog` prescribes for this type, such as a test database.
    Provided(Term),
    /// A real HTTP client of this kind, which talks to the mock server of a contract test.
    Client(Term, &'static str),
}

impl Construction {
    pub fn is_absent(&self) -> bool {
        matches!(
            self,
            Construction::LeftOut(_)
                | Construction::Null(_)
                | Construction::Zero(_)
                | Construction::EmptyOptional(_)
                | Construction::Literal(Literal::Null | Literal::Undefined)
        )
    }

    /// The type of the constructed value, for the constructions where that may be narrower than the requested type.
    pub fn ty(&self) -> Option<&Ty> {
        match self {
            Construction::Plain(ty)
            | Construction::Typical(ty)
            | Construction::Chosen(ty, _)
            | Construction::Record(ty)
            | Construction::Partial(ty)
            | Construction::New(ty, _)
            | Construction::Factory(ty, _)
            | Construction::Built(ty, _) => Some(ty),
            _ => None,
        }
    }
}

impl InputBuilder<'_> {
    pub(super) fn constructions(&self, ty: &Ty, need: Optionality) -> Vec<Construction> {
        if let Some((_, value)) = self.catalog.provided.as_ref().filter(|it| ty.members().contains(&it.0)) {
            return vec![Construction::Provided(value.clone())];
        }
        let mut constructions = Vec::new();
        if !self.is_collaborator(ty) {
            constructions.extend(
                (need == Optionality::Optional && !self.is_wiring(ty)).then(|| Construction::LeftOut(ty.clone())),
            );
        } else {
            let is_left_out = need == Optionality::Optional && self.is_set_on_demand(ty);
            constructions.extend(is_left_out.then(|| Construction::LeftOut(ty.clone())));
            constructions.extend(self.can_mock(&ty.core()).then(|| Construction::Mock(ty.core())));
        }
        let (absent, present): (Vec<_>, Vec<_>) =
            ty.members().iter().partition(|member| member.kind() == Some(PrimitiveKind::Null));
        present.iter().for_each(|member| self.add_constructions(member, &mut constructions));
        // A scenario does not mock an entity or a value that it can construct.
        let is_class = ty.declaration().is_some_and(|it| self.resolver[it].kind == TypeKind::Class);
        let is_real = self.catalog.is_for_scenarios
            && self.names.behaviour().mock_library.is_some()
            && is_class
            && !constructions.is_empty();
        let has_mock =
            is_real || constructions.iter().any(|construction| matches!(construction, Construction::Mock(_)));
        let mock =
            present.into_iter().find(|member| !has_mock && self.can_mock(member)).cloned().map(Construction::Mock);
        // Without a mock library an unused collaborator is usually left null, so it is mocked only if that fails.
        let prefers_absent = self.names.behaviour().mock_library.is_none() || ty.declaration().is_none();
        constructions.extend(mock.clone().filter(|_| !prefers_absent));
        if need != Optionality::Present {
            self.add_absent(ty, absent, need, &mut constructions);
        }
        constructions.extend(mock.filter(|_| prefers_absent));
        constructions
    }

    fn add_absent(&self, ty: &Ty, absent: Vec<&Ty>, need: Optionality, constructions: &mut Vec<Construction>) {
        let is_unboxed = matches!(ty, Ty::Primitive(primitive) if primitive.name.starts_with(char::is_lowercase));
        if self.names.semantics().objects.uninitialized == Uninitialized::Undefined {
            let literal = |ty: &Ty| {
                if matches!(ty, Ty::Primitive(it) if it.name == "null") { Literal::Null } else { Literal::Undefined }
            };
            constructions.extend(absent.into_iter().map(literal).map(Construction::Literal));
        } else if self.names.semantics().objects.uninitialized == Uninitialized::ZeroValue {
            let is_error = ty.kind() == Some(PrimitiveKind::Error);
            let is_any = ty.kind() == Some(PrimitiveKind::Any) && self.catalog.is_for_scenarios;
            let zero = (need == Optionality::Required
                && (!is_unboxed || is_error || is_any || constructions.is_empty()))
            .then(|| Construction::Zero(ty.clone()));
            // The simplest value of an error is nil.
            let at = if is_error { 0 } else { constructions.len() };
            constructions.splice(at..at, zero);
        } else if !absent.is_empty() || !(is_unboxed || self.names.behaviour().nullability == Nullability::Enforced) {
            constructions.push(Construction::Null(ty.clone()));
        }
    }

    fn add_constructions(&self, ty: &Ty, constructions: &mut Vec<Construction>) {
        let chosen = |choice| Construction::Chosen(ty.clone(), choice);
        let Catalog { is_typical, is_for_scenarios, .. } = *self.catalog;
        let typical = Construction::Typical(ty.clone());
        match (ty, ty.kind()) {
            // A field that is false cannot be told from one that was never set.
            (_, Some(PrimitiveKind::Bool)) => constructions
                .extend([is_for_scenarios, !is_for_scenarios].map(|it| Construction::Literal(Literal::Bool(it)))),
            (_, Some(PrimitiveKind::Text)) if is_typical => {
                constructions.extend([typical, chosen(Choice::Text("".into()))])
            }
            (_, Some(PrimitiveKind::Any)) if is_typical => constructions.extend([typical, chosen(Choice::Integer(5))]),
            (_, Some(PrimitiveKind::Text)) => {
                constructions.extend(["a", ""].map(|text| chosen(Choice::Text(text.into()))))
            }
            (_, Some(PrimitiveKind::Any)) => {
                constructions.extend([chosen(Choice::Text("a".into())), chosen(Choice::Integer(1))]);
                constructions.extend(
                    (self.names.behaviour().mock_style == MockStyle::ObjectLiteral)
                        .then(|| Construction::Mock(ty.clone())),
                );
            }
            (_, Some(PrimitiveKind::Char)) => constructions.push(chosen(Choice::Integer('a' as i128))),
            (_, Some(PrimitiveKind::Error)) => constructions.push(Construction::Plain(ty.clone())),
            (_, Some(PrimitiveKind::Void)) if self.sample(ty).is_some() => {
                constructions.push(Construction::Plain(ty.clone()))
            }
            (_, Some(PrimitiveKind::Void | PrimitiveKind::Null)) => {}
            (_, Some(_)) if is_typical => constructions.extend([typical, chosen(Choice::Integer(0))]),
            (_, Some(_)) => constructions.extend([1, 0].map(|whole| chosen(Choice::Integer(whole)))),
            (Ty::Literal(literal), _) => constructions.push(Construction::Literal(literal.clone())),
            _ if is_for_scenarios && self.is_bytes(ty) => {
                constructions.extend([Choice::Text("sample data".into()), Choice::Length(0)].map(chosen))
            }
            _ if let Some(element) = self.element_of(ty) => {
                let usual = if is_for_scenarios && element.kind().is_some() && self.sample(ty) != Some(Sample::Set) {
                    2
                } else {
                    1
                };
                constructions.extend([usual, 0].map(|length| chosen(Choice::Length(length))));
                if matches!(self.sample(ty), Some(Sample::List | Sample::Set)) && self.are_frozen() && is_for_scenarios
                {
                    constructions.push(Construction::Mutable(ty.clone()));
                } else if self.sample(ty) == Some(Sample::List) && self.are_frozen() {
                    constructions.push(Construction::Plain(ty.clone()));
                }
            }
            // A function that is given a mutable map usually fills it, as with the model of a view.
            _ if self.entry_of(ty).is_some() && self.open.is_empty() && is_mutable_collection(ty) => {
                constructions.extend([0, 1].map(|length| chosen(Choice::Length(length))))
            }
            _ if self.entry_of(ty).is_some() => constructions
                .extend([is_for_scenarios, !is_for_scenarios].map(|is_full| chosen(Choice::Length(is_full.into())))),
            _ if is_typical && matches!(self.sample(ty), Some(Sample::Text | Sample::Decimal | Sample::Parsed(..))) => {
                constructions.push(typical)
            }
            _ if let Some(Sample::Optional(..)) = self.sample(ty) => {
                constructions.extend([Construction::Plain(ty.clone()), Construction::EmptyOptional(ty.clone())]);
            }
            (Ty::Instance(declared, _), _) => self.add_declared(ty, *declared, constructions),
            (Ty::Pointer(target), _) => match **target {
                Ty::Instance(declared, _) if self.resolver[declared].kind == TypeKind::Struct => {
                    self.add_declared(ty, declared, constructions)
                }
                _ => constructions.push(Construction::Plain(ty.clone())),
            },
            _ => constructions.push(Construction::Plain(ty.clone())),
        }
    }

    fn add_declared(&self, ty: &Ty, declared: TypeKey, constructions: &mut Vec<Construction>) {
        let TypeDecl { kind, modifiers, .. } = self.resolver[declared];
        let behaviour = self.names.behaviour();
        if let Some(variants) = self.resolver.variants(ty) {
            return constructions.extend(
                variants.into_iter().map(|variant| Construction::Chosen(ty.clone(), Choice::Variant(variant))),
            );
        }
        if let Some(instance) = self.resolver.sole_instance(declared) {
            return constructions.push(Construction::Constant(instance));
        }
        constructions.extend(
            self.catalog.fixtures(self.names, declared).into_iter().map(|it| Construction::Factory(ty.clone(), it)),
        );
        if self.is_usually_mocked(declared) && self.can_mock(ty) {
            constructions.push(Construction::Mock(ty.clone()));
        }
        let factories = self.catalog.factories(self.resolver, declared);
        let factories = factories
            .iter()
            .filter(|&&factory| self.names.function(factory).is_ok())
            .map(|&factory| Construction::Factory(ty.clone(), factory));
        match kind {
            TypeKind::Struct if let constants @ [_, _, ..] = &self.global_structs(ty)[..] => {
                constructions.extend(constants.iter().copied().map(Construction::Constant))
            }
            // A factory may hash a password or make up an id, and sets fields that the test does not need.
            TypeKind::Struct if self.is_open_data(declared) => {
                constructions.extend([Construction::Record(ty.clone())].into_iter().chain(factories))
            }
            TypeKind::Struct => constructions.extend(factories.chain([Construction::Record(ty.clone())])),
            TypeKind::Defined => {
                let mut plain = Vec::new();
                self.add_constructions(&self.resolver.underlying_of(ty), &mut plain);
                constructions.extend(plain.into_iter().filter_map(|construction| match construction {
                    Construction::Chosen(_, choice) => Some(Construction::Chosen(ty.clone(), choice)),
                    Construction::Plain(_) => Some(Construction::Plain(ty.clone())),
                    Construction::Typical(_) => Some(Construction::Typical(ty.clone())),
                    _ => None,
                }));
            }
            TypeKind::Interface if self.names.semantics().typing.interfaces_are_shapes => {
                constructions.push(Construction::Record(ty.clone()))
            }
            TypeKind::Class | TypeKind::Record if !modifiers.contains(Modifiers::ABSTRACT) => {
                let mut own = self.constructor_calls(ty, declared);
                let built = self.builder_of(declared).map(|start| Construction::Built(ty.clone(), start));
                let is_public = |construction: &Construction| match construction {
                    Construction::New(_, Some(it)) => self.resolver[*it].visibility == Visibility::Public,
                    _ => false,
                };
                let at = if own.iter().any(is_public) && !self.catalog.is_for_scenarios { own.len() } else { 0 };
                own.splice(at..at, built);
                // A bare constructor that is not public is there for a framework, and leaves the object empty.
                let is_for_framework = |construction: &Construction| {
                    let is_bare =
                        matches!(construction, Construction::New(_, Some(it)) if self.resolver[*it].params.is_empty());
                    is_bare && !is_public(construction) && self.catalog.is_for_scenarios
                };
                let (bare, own): (Vec<_>, Vec<_>) = own.into_iter().partition(is_for_framework);
                // A factory that is given a collaborator calls it at once, before any stub exists.
                let takes_mock = |construction: &Construction| {
                    matches!(*construction, Construction::Factory(_, it) if self.catalog.is_for_scenarios
                        && self.resolver[it].params.iter().any(|&param| self.is_collaborator(&self.resolver.var_ty(it.to(param)))))
                };
                let (late, factories): (Vec<_>, Vec<_>) = factories.partition(takes_mock);
                // Deep inside an input, the class's own empty instance is shorter than one more level of objects.
                let is_deep = self.catalog.is_for_scenarios && self.open.len() >= MIN_DEEP_LEVEL;
                let is_empty = |&constant: &VarKey| {
                    is_deep && self.resolver[constant].name == "EMPTY" && self.names.variable(constant).is_ok()
                };
                let (empty, others): (Vec<_>, Vec<_>) = self.instances(declared).partition(is_empty);
                constructions.extend(empty.into_iter().map(Construction::Constant));
                constructions.extend(itertools::chain!(own, factories, bare, late));
                constructions.extend(others.into_iter().map(Construction::Constant));
            }
            TypeKind::Class | TypeKind::Interface => {
                let members = self.resolver.subtypes(ty);
                let fake = (behaviour.fakes && kind == TypeKind::Interface && members.is_none())
                    .then(|| Construction::Fake(ty.clone()));
                let members = members.map(|members| members.into_iter().map(|member| member.ty).collect());
                constructions.extend(fake);
                for member in members.unwrap_or_else(|| self.concrete_subtypes(ty, declared)).iter().take(MAX_SUBTYPES)
                {
                    if member.declaration() != Some(declared) {
                        self.add_constructions(&self.instantiated(member, ty), constructions);
                    }
                }
                constructions.extend(factories.chain(self.instances(declared).map(Construction::Constant)));
            }
            _ => {}
        }
    }

    /// A generic subtype with the type arguments that make it a `base`: `Ok<String>` for `Result<String>`. Any other
    /// type is returned as it is.
    pub(super) fn instantiated(&self, subtype: &Ty, base: &Ty) -> Ty {
        let (&Ty::Instance(class, ref own), Ty::Instance(wanted, args)) = (subtype, base.core()) else {
            return subtype.clone();
        };
        let params = &self.resolver[class].type_params;
        if params.is_empty() || !own.iter().all(|arg| matches!(arg, Ty::Unknown | Ty::Param(..))) {
            return subtype.clone();
        }
        let passed = self.resolver.supertypes(class).iter().find_map(|it| match it {
            Ty::Instance(other, passed) if *other == wanted => Some(passed.clone()),
            _ => None,
        });
        let argument = |param: &TypeParam| {
            let position =
                passed.as_ref()?.iter().position(|it| matches!(it, Ty::Param(name, _) if *name == param.name))?;
            args.get(position).cloned()
        };
        params.iter().map(argument).collect::<Option<_>>().map_or(subtype.clone(), |args| Ty::Instance(class, args))
    }

    fn constructor_calls(&self, ty: &Ty, declared: TypeKey) -> Vec<Construction> {
        let sources = self.resolver.ancestors(declared).take(if self.names.semantics().calls.inherits_constructors {
            usize::MAX
        } else {
            1
        });
        let Some(mut own) = sources.map(|ty| self.resolver.constructors(ty)).find(|found| !found.is_empty()) else {
            // A base class from a library may require arguments that are not known.
            let is_known = !self.names.semantics().calls.inherits_constructors
                || self.resolver.ancestors(declared).count() == self.resolver.lineage(declared).len()
                || (self.catalog.is_typical && self.has_plain_bases(declared));
            return Vec::from_iter(is_known.then(|| Construction::New(ty.clone(), None)));
        };
        own.retain(|&it| self.names.can_see(it.file, self.resolver[it].visibility));
        // A constructor that is not public may exist only for a framework, and leave the object half initialized.
        own.sort_by_key(|&it| (self.resolver[it].visibility != Visibility::Public, self.resolver[it].params.len()));
        // Without setters, only the fullest constructor gives the fields values that a scenario can check.
        let has_setters = self
            .resolver
            .ancestors(declared)
            .any(|ty| self.resolver.methods(ty).iter().any(|&method| self.resolver[method].name.starts_with("set")));
        if self.catalog.is_for_scenarios && !has_setters {
            let takes_own = |it: FuncKey| {
                self.resolver[it]
                    .params
                    .iter()
                    .any(|&param| self.resolver.var_ty(it.to(param)).declaration() == Some(declared))
            };
            // Deep inside an input, few fields are checked, and each further object makes the test harder to read.
            let objects = |it: FuncKey| {
                let types = self.resolver[it].params.iter().map(|&param| self.resolver.var_ty(it.to(param)));
                let classes = types.filter_map(|ty| ty.declaration());
                let count = classes.filter(|&class| self.resolver[class].kind == TypeKind::Class).count();
                if self.open.len() >= MIN_DEEP_LEVEL { count.max(2) } else { 0 }
            };
            own.sort_by_key(|&it| {
                let declared = &self.resolver[it];
                let is_hidden = declared.visibility != Visibility::Public;
                let count = declared.params.len();
                (is_hidden, takes_own(it), count == 0, objects(it), std::cmp::Reverse(count))
            });
        }
        // A value that is given a collaborator and does not keep it calls it at once, before any stub exists.
        if self.catalog.is_for_scenarios && !self.is_collaborator(ty) {
            let holds = |wanted: &Ty| {
                let mut fields = self.resolver[declared].fields.iter();
                fields.any(|&field| self.resolver.var_ty(declared.to(field)) == *wanted)
            };
            own.sort_by_key(|&it| {
                let mut types = self.resolver[it].params.iter().map(|&param| self.resolver.var_ty(it.to(param)));
                types.any(|ty| self.is_collaborator(&ty) && !holds(&ty))
            });
        }
        own.into_iter().map(|constructor| Construction::New(ty.clone(), Some(constructor))).collect()
    }

    /// The global variables beside a struct with one field that hold a value of it. They serve as an enum's constants.
    fn global_structs(&self, ty: &Ty) -> Vec<VarKey> {
        let &Ty::Instance(class, _) = ty else { return Vec::new() };
        if self.resolver[class].fields.len() != 1 {
            return Vec::new();
        }
        let vars = self.resolver.code(class.file).globals.iter().filter_map(|global| match global.1 {
            lacuna_ir::Binding::Var(var) => Some(class.to(var)),
            _ => None,
        });
        let vars = vars.filter(|&var| self.resolver.var_ty(var) == *ty && self.names.variable(var).is_ok());
        itertools::sorted(vars).collect()
    }

    /// The static final fields of a type that hold an instance of that same type, such as `Money.ZERO`.
    fn instances(&self, ty: TypeKey) -> impl Iterator<Item = VarKey> {
        self.resolver[ty].fields.iter().map(move |&id| ty.to(id)).filter(move |&field| {
            self.resolver[field].modifiers.contains(Modifiers::STATIC | Modifiers::FINAL)
                && self.resolver.var_ty(field) == Ty::instance(ty)
        })
    }

    /// The concrete, non-generic subtypes of `ty`, whose declaration is `base`. Only the modules of `base` and of the
    /// source file are searched, since others may not be dependencies.
    fn concrete_subtypes(&self, ty: &Ty, base: TypeKey) -> Vec<Ty> {
        let program = self.resolver.program;
        let is_near = |file| {
            [base.file, self.names.file].iter().any(|&near| program.module_root(near) == program.module_root(file))
        };
        let mut family = vec![base];
        let mut next = 0;
        while let Some(&parent) = family.get(next).filter(|_| next < 4 * MAX_SUBTYPES) {
            for &subclass in self.catalog.subclasses(program, self.resolver[parent].name) {
                if !family.contains(&subclass) && is_near(subclass.file) && self.resolver.inherits(subclass, base) {
                    family.push(subclass);
                }
            }
            next += 1;
        }
        let fits = |&subclass: &TypeKey| {
            let declared = &self.resolver[subclass];
            declared.kind != TypeKind::Interface
                && !declared.modifiers.contains(Modifiers::ABSTRACT)
                && declared.type_params.is_empty()
                && self.resolver.lineage(subclass).contains(ty)
                && self.names.declared_type(subclass).is_ok()
        };
        family[1..].iter().copied().filter(fits).map(Ty::instance).collect()
    }

    /// Whether a named type's zero value is null.
    fn is_nullable(&self, ty: &Ty) -> bool {
        matches!(self.underlying(ty), Ty::List(_) | Ty::Map(..) | Ty::Signature(..) | Ty::Pointer(_) | Ty::Channel(_))
            || matches!(
                self.sample(ty),
                Some(
                    Sample::Absent
                        | Sample::Exchange(..)
                        | Sample::Handler(..)
                        | Sample::Call(..)
                        | Sample::Constant(_)
                )
            )
    }

    pub(super) fn make(&mut self, slot: Slot, construction: &Construction) -> BuildResult {
        let literal = |value: Literal, ty| {
            BuiltValue::exact(Term::Literal { value: value.clone(), ty }, Recipe::Known(Data::of(&value)))
        };
        Ok(match construction {
            Construction::LeftOut(_) if self.names.behaviour().defaults_by_omission => {
                BuiltValue { term: None, recipe: Recipe::Known(Data::Undefined), is_exact: true }
            }
            Construction::LeftOut(ty) => BuiltValue { term: None, recipe: Recipe::Zero(ty.clone()), is_exact: true },
            Construction::Null(ty) => match self.names.ty(ty) {
                Ok(ty) => literal(Literal::Null, ty),
                Err(_) => literal(Literal::Null, PlanType::Unnamed).inexact(),
            },
            Construction::Zero(ty) if self.is_nullable(ty) => literal(Literal::Null, self.names.ty(ty)?),
            Construction::Zero(ty) => BuiltValue::exact(Term::Zero(self.names.ty(ty)?), Recipe::Zero(ty.clone())),
            Construction::Literal(value) => {
                let semantics = self.resolver.semantics(self.names.file);
                let ty =
                    semantics.primitive((semantics.literal_type)(value)).map_or(PlanType::Unnamed, PlanType::Primitive);
                // A string that is one of a union's literals has a narrower type than `string`.
                let ty =
                    if semantics.typing.erased && matches!(value, Literal::Text(_)) { PlanType::Unnamed } else { ty };
                literal(value.clone(), ty)
            }
            Construction::Constant(var) => {
                BuiltValue::exact(Term::Constant(self.names.variable(*var)?), Recipe::Constant(*var))
            }
            Construction::Plain(ty) => self.plain(slot, ty)?,
            Construction::Typical(ty) => self.chosen(slot, ty, &self.typical(slot, ty, true))?,
            Construction::Mutable(ty) => self.mutable(slot, ty)?,
            Construction::Written(node) => {
                BuiltValue::exact(Term::Written(self.resolver.program.text(*node).into()), Recipe::Written(*node))
            }
            Construction::Chosen(ty, choice) => self.chosen(slot, ty, choice)?,
            Construction::Record(ty) => self.whole_literal(slot, ty).unwrap_or_else(|| self.record(slot, ty))?,
            Construction::Partial(ty) => self.partial_literal(ty)?,
            Construction::New(ty, constructor) => {
                // The test file's own set-up is taken as it is.
                if !(self.is_dependency() && self.catalog.set_up.borrow().is_some()) {
                    let satisfied = constructor.map(|constructor| self.satisfy(slot, constructor)).transpose();
                    // The constructor may need stubs, which only a scenario's own execution adds.
                    if !(self.is_dependency() && self.catalog.is_for_scenarios) {
                        satisfied?;
                    }
                }
                self.constructor_call(slot, ty, *constructor)?
            }
            Construction::Factory(ty, builder) if let Some(built) = self.overriding_call(ty, *builder) => built?,
            Construction::Factory(ty, factory) => {
                self.satisfy(slot, *factory)?;
                self.factory_call(slot, ty, *factory)?
            }
            Construction::Built(ty, start) => self.built(slot, ty, *start)?,
            Construction::Mock(ty) => self.mock(ty)?,
            Construction::EmptyOptional(ty) => self.optional(slot, ty, false)?,
            Construction::Fake(ty) => self.fake(slot, ty)?,
            Construction::Client(client, kind) => {
                BuiltValue::exact(client.clone(), Recipe::Known(Data::client(kind, Outgoing::to_provider())))
            }
            Construction::Provided(value) => {
                BuiltValue::exact(value.clone(), Recipe::Known(Data::Opaque(Family::Other)))
            }
        })
    }

    pub(super) fn variant(&mut self, slot: Slot, variant: &Variant) -> BuildResult {
        match variant {
            Variant::Constant(var) => self.make(slot, &Construction::Constant(*var)),
            Variant::Literal(literal) => self.make(slot, &Construction::Literal(literal.clone())),
        }
    }
}
