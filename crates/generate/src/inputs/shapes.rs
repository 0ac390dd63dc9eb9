//! Builds objects as literals, where types are structural and erased.
//!
//! ```text
//! Pick<User, 'id' | 'email'>     { id: 7, email: 'ada@example.com' }    every field that the type requires
//! an entity that a stub returns  { id: 7, name: 'Aurora' }              only the fields that the code reads
//! ```

use itertools::Itertools;
use lacuna_ir::{
    FileId, FuncKey, Literal, Modifiers, Parent, PlanType, PrimitiveKind, Sym, Term, TypeKey, TypeKind, TypeRef,
    VarKey, sym,
};
use lacuna_language::behaviour::Sample;
use lacuna_semantic::resolve::{Shape, ShapeField, Space, Symbol, Ty, simple_name};

use super::constructions::Construction;
use super::request_types::request_property;
use super::{Addition, BuildResult, BuiltValue, InputBuilder, Optionality, Recipe, Slot};
use crate::executor::Usage;
use crate::rows::Rows;

/// A class that requires at most this many fields is written as a literal.
const MAX_REQUIRED_FIELDS: usize = 8;
/// A type that requires at most this many fields is written in full even where the compiler would not check it.
const MAX_UNCHECKED_FIELDS: usize = 4;
/// A type that requires more values than this, at any depth, gets a partial literal.
const MAX_LITERAL_VALUES: usize = 20;
/// How many fields a partial object has before the code asks for more.
const USUAL_FIELDS: usize = 2;

/// The fields of an object as the test writes them, and a recipe for each.
type Fields = (Vec<(Sym, Term)>, Vec<Recipe>);

impl InputBuilder<'_> {
    /// Puts the object literal that suits a slot first among the present values of its `constructions`.
    pub(super) fn prefer_literal(
        &mut self,
        slot: Slot,
        ty: &Ty,
        need: Optionality,
        constructions: &mut Vec<Construction>,
    ) {
        let core = ty.core();
        if slot == Slot::RECEIVER || !self.names.semantics().typing.erased || self.prescribed(slot, ty).is_some() {
            return;
        }
        let start = usize::from(matches!(constructions.first(), Some(Construction::LeftOut(_))));
        if self.is_shapeless(&core) {
            let is_mock = self.scenario.usages.get(&slot) == Some(&Usage::Mock) || self.is_collaborator(ty);
            // A caller passes an optional connection or transaction only to share it.
            if self.is_collaborator(ty) && need == Optionality::Optional && !self.is_dependency() {
                *constructions = vec![Construction::LeftOut(ty.clone())];
                return;
            }
            constructions.retain(Construction::is_absent);
            return constructions
                .insert(start, if is_mock { Construction::Mock(core) } else { Construction::Partial(core) });
        }
        // An abstract class that the receiver depends on serves as an interface.
        let is_abstract = |class: TypeKey| self.resolver[class].modifiers.contains(Modifiers::ABSTRACT);
        if self.shapes_by_usage() && self.is_dependency() && core.declaration().is_some_and(is_abstract) {
            *constructions = vec![Construction::Mock(core)];
            return;
        }
        let is_taken = matches!(constructions.get(start), Some(Construction::Factory(..))) || self.is_collaborator(ty);
        let Some(shape) = self.resolver.shape(&core).filter(|_| !is_taken) else { return };
        let class = core.declaration().filter(|&class| self.resolver[class].kind == TypeKind::Class);
        if !self.shapes_by_usage() {
            constructions
                .splice(start..start, (shape.is_plain && class.is_none()).then_some(Construction::Record(core)));
            return;
        }
        let has_behaviour = class
            .is_some_and(|class| self.resolver.ancestors(class).any(|own| !self.resolver.constructors(own).is_empty()));
        let has_methods = class.is_some_and(|class| {
            self.resolver.methods(class).iter().any(|&it| self.resolver[it].kind == lacuna_ir::FunctionKind::Named)
        });
        if has_behaviour || has_methods {
            return self.prefer_partial_to_mock(slot, &core, constructions);
        }
        let preferred = match self.observed_usage(slot) {
            Some(Usage::Mock) if class.is_none() || self.is_unchecked => Some(Construction::Mock(core.clone())),
            _ if self.is_small(&core, 1) && !self.is_abridged(&shape) => Some(Construction::Record(core.clone())),
            _ if self.is_dependency() && class.is_none() => Some(Construction::Mock(core.clone())),
            _ if self.is_unchecked || class.is_none() && (!shape.is_plain || self.is_huge(&core)) => {
                Some(Construction::Partial(core.clone()))
            }
            _ => class.is_none().then(|| Construction::Record(core.clone())),
        };
        self.scenario
            .usages
            .insert(slot, self.observed_usage(slot).filter(|it| *it == Usage::Mock).unwrap_or(Usage::Object));
        constructions
            .retain(|it| !matches!(it, Construction::Mock(_) | Construction::Plain(_) | Construction::Record(_)));
        let end = constructions.iter().rposition(|it| !it.is_absent()).map_or(start, |last| last + 1);
        constructions.insert(end, Construction::Partial(core));
        constructions.splice(start..start, preferred);
    }

    /// Lets a literal with a few fields stand in for an object of a class that cannot be constructed, until the code
    /// calls one of its methods. A class of a mocked module cannot be constructed at all.
    fn prefer_partial_to_mock(&mut self, slot: Slot, ty: &Ty, constructions: &mut Vec<Construction>) {
        let path = ty.declaration().map(|class| &self.resolver.program.source(class.file).path);
        if self.catalog.mocked_modules.get().zip(path).is_some_and(|(modules, path)| modules.has(path)) {
            constructions.retain(|it| it.is_absent() || matches!(it, Construction::Mock(_)));
        }
        if self.observed_usage(slot) == Some(Usage::Mock) || self.is_dependency() {
            return;
        }
        self.scenario.usages.insert(slot, Usage::Object);
        for construction in constructions.iter_mut().filter(|it| matches!(it, Construction::Mock(_))) {
            *construction = Construction::Partial(ty.clone());
        }
    }

    /// Whether a function is a constructor that takes only one string or number, as that of an id does.
    pub(super) fn wraps_scalar(&self, function: FuncKey) -> bool {
        let declared = &self.resolver[function];
        self.shapes_by_usage()
            && declared.kind == lacuna_ir::FunctionKind::Constructor
            && matches!(declared.params[..], [only] if is_scalar(&self.resolver.var_ty(function.to(only))))
    }

    /// Whether a class without a constructor can be created without arguments, although it has a library's base.
    pub(super) fn has_plain_bases(&self, class: TypeKey) -> bool {
        let plain = self.names.behaviour().collaborators.plain_bases;
        // A base of unknown type is the result of a mixin.
        self.resolver.lineage(class).iter().all(|base| match base {
            Ty::Foreign(path, _) => {
                let source = self.resolver.program.source(class.file);
                plain.contains(&simple_name(*path))
                    || source.text.contains(&format!("implements {}", simple_name(*path)))
                    || self.resolver.shape(base).is_some()
            }
            _ => true,
        })
    }

    /// Gives the object that is passed for `param` the type that the parameter is written with, if it has no other.
    pub(super) fn name_type_as_written(&mut self, param: VarKey, term: Option<&Term>) {
        let Some(&Term::Variable(position)) = term.filter(|_| self.shapes_by_usage()) else { return };
        let written = self.resolver[param].ty.as_ref().and_then(|ty| self.spelled_as_written(param.file, ty));
        let given = &mut self.scenario.givens[position];
        if let (PlanType::Unnamed, Some(written)) = (&given.ty, written) {
            if let Term::Mock { ty, .. } = &mut given.term {
                ty.clone_from(&written);
            }
            given.ty = written;
        }
    }

    fn spelled_as_written(&self, file: FileId, ty: &TypeRef) -> Option<PlanType> {
        let TypeRef::Named { path, args } = ty else { return None };
        match self.resolver.path(file.at(Parent::TOP_LEVEL), path, Space::Type)? {
            Symbol::Type(alias) => Some(PlanType::Named {
                name: self.names.declared_type(alias).ok()?,
                kind: Some(self.resolver[alias].kind),
                args: args.iter().map(|arg| self.spelled_as_written(file, arg)).collect::<Option<_>>()?,
            }),
            Symbol::Library(path) if self.names.semantics().primitive(simple_name(path)).is_none() => {
                Some(PlanType::Named {
                    name: self.names.library(path)?,
                    kind: None,
                    args: args.iter().map(|arg| self.spelled_as_written(file, arg)).collect::<Option<_>>()?,
                })
            }
            _ => self.names.spelled(&self.resolver.written(file.at(Parent::TOP_LEVEL), ty)).ok(),
        }
    }

    /// Whether a literal that needs no type would be longer than is worth writing. The mocks of an existing set-up may
    /// have types.
    fn is_abridged(&self, shape: &Shape) -> bool {
        let mut required = shape.fields.iter().filter(|field| !field.is_optional);
        self.is_unchecked
            && self.catalog.set_up.borrow().is_none()
            && (required.clone().count() > MAX_UNCHECKED_FIELDS
                || required.any(|it| self.resolver.shape(&it.ty.core()).is_some()))
    }

    /// Whether a whole literal of this type would hide the few fields that a test is about, as that of a store's state does.
    fn is_huge(&self, ty: &Ty) -> bool {
        let mut pending = vec![ty.clone()];
        for _ in 0..MAX_LITERAL_VALUES {
            let Some(ty) = pending.pop() else { return false };
            let ty = self.element_of(&ty.core()).unwrap_or(ty).core();
            let fields = self.resolver.shape(&ty).into_iter().flat_map(|shape| shape.fields);
            pending.extend(fields.filter(|field| !field.is_optional).map(|field| field.ty));
        }
        true
    }

    /// Whether a literal of this type is short. `depth` is how many levels of objects it may contain.
    fn is_small(&self, ty: &Ty, depth: usize) -> bool {
        let is_simple = |field: &ShapeField| {
            let core = field.ty.core();
            let ty = self.element_of(&core).unwrap_or(core);
            match self.resolver.shape(&ty) {
                Some(_) => depth > 0 && self.is_small(&ty, depth - 1),
                None => !self.is_shapeless(&ty) || ty.kind().is_some() || self.sample(&ty).is_some(),
            }
        };
        self.resolver.shape(ty).is_some_and(|shape| {
            let mut required = shape.fields.iter().filter(|field| !field.is_optional);
            shape.is_plain && required.clone().count() <= MAX_REQUIRED_FIELDS && required.all(is_simple)
        })
    }

    /// Builds an object literal with every field that its type requires. `None` unless the type is plain data.
    pub(super) fn whole_literal(&mut self, slot: Slot, ty: &Ty) -> Option<BuildResult> {
        let shape = self.resolver.shape(ty).filter(|shape| shape.is_plain && self.names.semantics().typing.erased)?;
        // An object without fields would not show whether it is passed on.
        let is_empty = self.catalog.is_for_scenarios && shape.fields.iter().all(|field| field.is_optional);
        let telling = shape.fields.iter().position(|field| is_empty && field.name != "id" && is_scalar(&field.ty));
        let content = shape.fields.iter().position(|field| is_empty && self.is_unchecked && field.name == "data");
        let telling = content.or(telling);
        let mut build = || {
            self.check_nesting(ty)?;
            let (mut fields, mut names, mut values) = (Vec::new(), Vec::new(), Vec::new());
            for (position, field) in shape.fields.iter().enumerate() {
                let is_needed = !field.is_optional || telling == Some(position);
                let need = if is_needed { Optionality::Required } else { Optionality::Optional };
                let made = self.named_value(field.name, slot.part(position), &field.ty, need)?;
                fields.extend(made.term.map(|term| (field.name, term)));
                names.push(field.name);
                values.push(made.recipe);
            }
            let recipe = Recipe::Record { ty: None, names, values };
            Ok(BuiltValue::exact(Term::Record { ty: self.names.ty(ty)?, fields }, recipe))
        };
        Some(build())
    }

    /// Builds an object literal that has only the fields which the code reads. It has to be cast to its type.
    pub(super) fn partial_literal(&mut self, ty: &Ty) -> BuildResult {
        let known = self.resolver.shape(ty).unwrap_or_default().fields;
        // A row shows which one it is by its id, and by what it was asked for.
        let is_asked_for = |name: Sym| self.hints.iter().any(|hint| hint.0 == name.to_lowercase().replace('_', ""));
        let is_key = |field: &ShapeField| field.name == "id" || is_asked_for(field.name);
        let usual = known.iter().filter(|field| (!field.is_optional || is_key(field)) && is_scalar(&field.ty));
        let usual = usual.sorted_by_key(|field| !is_key(field)).take(USUAL_FIELDS);
        let mut usual: Vec<_> = usual.map(|field| field.name).collect();
        // A library's object, such as a response that is not used, has no id.
        let is_of_library = !self.is_unchecked
            && self.names.spelled(ty).is_ok_and(|it| matches!(it, PlanType::Named { kind: None, .. }));
        if Rows::of(self.names).is_some_and(|rows| rows.column(ty, sym("id")).is_some()) {
            usual.push(sym("id"));
        }
        if usual.is_empty() && self.read_fields().is_empty() && !self.is_dependency() && !is_of_library {
            let name = crate::words::words(&self.name);
            let gives_token = name.starts_with("login") || name.starts_with("sign in") || name.ends_with("token");
            usual.push(sym(if gives_token && self.is_unchecked { "accessToken" } else { "id" }));
        }
        let (members, values) = self.properties(ty, usual)?;
        let recipe = Recipe::Record { ty: None, names: members.iter().map(|member| member.0).collect(), values };
        let takes_any_object = match ty {
            Ty::Foreign(_, args) => {
                self.sample(ty) == Some(Sample::EmptyRecord)
                    && args.len() == 2
                    && args.iter().all(|arg| arg.kind().is_some())
            }
            _ => ty.kind() == Some(PrimitiveKind::Any),
        };
        let term = match takes_any_object {
            true => Term::Record { ty: PlanType::Unnamed, fields: members },
            false => Term::Mock { ty: self.names.ty(ty)?, members },
        };
        Ok(BuiltValue::exact(term, recipe))
    }

    /// Calls a test's builder with the fields that the code reads. `None` unless the builder takes such overrides.
    pub(super) fn overriding_call(&mut self, ty: &Ty, builder: FuncKey) -> Option<BuildResult> {
        let &[param] = &self.resolver[builder].params[..] else { return None };
        let overrides = self.resolver.var_ty(builder.to(param));
        if !self.shapes_by_usage()
            || !matches!(&overrides, Ty::Foreign(name, args) if name == "Partial" && args[..] == [ty.clone()])
        {
            return None;
        }
        let mut build = || {
            let (mut fields, values) = self.built_fields(ty, Vec::new(), true)?;
            let record = Recipe::Record { ty: None, names: fields.iter().map(|field| field.0).collect(), values };
            fields.retain(|field| !matches!(field.1, Term::Literal { value: Literal::Undefined, .. }));
            let args = Vec::from_iter((!fields.is_empty()).then_some(Term::Record { ty: PlanType::Unnamed, fields }));
            let term = Term::Call { function: self.names.function(builder)?, type_args: Vec::new(), args };
            Ok(BuiltValue::exact(term, Recipe::Call { function: builder, receiver: None, args: vec![record] }))
        };
        Some(build())
    }

    /// The fields that the code reads from the object that is being built.
    fn read_fields(&self) -> Vec<Sym> {
        let additions = self.additions(self.open.last().map_or(Slot::CALL, |open| open.0)).into_iter();
        additions
            .filter_map(|(_, addition)| if let Addition::Set(name) = addition { Some(name) } else { None })
            .collect()
    }

    /// Builds the fields `usual` of a partial object or a mock, and those that the code reads from it.
    pub(super) fn properties(&mut self, ty: &Ty, usual: Vec<Sym>) -> BuildResult<Fields> {
        self.built_fields(ty, usual, false)
    }

    fn built_fields(&mut self, ty: &Ty, usual: Vec<Sym>, is_checked: bool) -> BuildResult<Fields> {
        let object = self.open.last().map_or(Slot::CALL, |open| open.0);
        self.scenario.partial.insert(object);
        self.scenario.models.extend(Rows::of(self.names).and_then(|rows| rows.model_of(ty)).map(|it| (object, it)));
        let known = self.resolver.shape(ty).unwrap_or_default().fields;
        let mut names = [usual, self.read_fields()].concat();
        names.sort_by_key(|name| {
            (known.iter().position(|field| field.name == *name).unwrap_or(usize::MAX), *name != "id")
        });
        names.dedup();
        let (mut members, mut recipes) = (Vec::new(), Vec::new());
        for name in names {
            let field_ty = match (known.iter().find(|field| field.name == name), ty) {
                (Some(field), _) if field.is_optional => Ty::any_of(
                    [field.ty.clone()]
                        .into_iter()
                        .chain(self.names.semantics().primitive("undefined").map(Ty::Primitive)),
                ),
                (Some(field), _) => field.ty.clone(),
                (None, Ty::Foreign(_, args)) if self.sample(ty) == Some(Sample::EmptyRecord) => {
                    args.get(1).cloned().unwrap_or_default()
                }
                (None, _) => request_property(self.names, ty, name)
                    .or_else(|| Rows::of(self.names)?.column(ty, name))
                    .unwrap_or_else(|| self.resolver.member_ty(ty, name)),
            };
            let slot = object.addition(&Addition::Set(name));
            if field_ty.kind() == Some(PrimitiveKind::Text) && ["params", "query"].contains(&self.name.as_str()) {
                self.prefer_digits(slot.part(0), name);
            }
            let made = self.with_checking(is_checked, |this| {
                this.named_value(name, slot.part(0), &field_ty, Optionality::Required)
            });
            let (term, recipe) = made?.given()?;
            members.push((name, term));
            recipes.push(recipe);
        }
        Ok((members, recipes))
    }
}

fn is_scalar(ty: &Ty) -> bool {
    ty.core().members().iter().all(|member| member.kind().is_some_and(|kind| kind != PrimitiveKind::Any))
}
