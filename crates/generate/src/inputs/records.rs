//! Builds values that are written member by member: struct literals, object literals and fakes.

use std::rc::Rc;

use lacuna_ir::{FakeMethod, Modifiers, PlanType, PrimitiveKind, Term, TypeKey, TypeKind, TypeRef, Visibility};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::Family;
use lacuna_semantic::resolve::{Arguments, Ty};

use super::{BuildResult, BuiltValue, InputBuilder, Optionality, Recipe, Slot};
use crate::names::results_in;

/// An interface with more abstract methods than this gets no fake.
const MAX_FAKE_METHODS: usize = 4;

impl InputBuilder<'_> {
    /// The workspace types whose members a value of `ty` has, each with its type arguments. Returns `None` if the value
    /// also has members from a type that is not known.
    fn layers(&self, ty: &Ty) -> Option<Vec<(TypeKey, Arguments)>> {
        match ty {
            Ty::Intersection(parts) => parts
                .iter()
                .map(|part| self.layers(part))
                .collect::<Option<Vec<_>>>()
                .map(|all| all.into_iter().flatten().collect()),
            Ty::Instance(declared, args)
                if matches!(self.resolver[*declared].kind, TypeKind::Interface | TypeKind::Struct) =>
            {
                let own = || Arguments::of(&self.resolver[*declared].type_params, args);
                if self.names.semantics().objects.struct_literals {
                    return Some(vec![(*declared, own())]);
                }
                let layer = |ancestor: &Ty| match own().apply(ancestor) {
                    Ty::Instance(key, args) if self.resolver[key].kind == TypeKind::Interface => {
                        Some((key, Arguments::of(&self.resolver[key].type_params, &args)))
                    }
                    _ => None,
                };
                self.resolver.lineage(*declared).iter().map(layer).collect()
            }
            _ => None,
        }
    }

    /// Whether a scenario sets a field of this type in its receiver's literal even if the path does not read it, so that
    /// all its tests share one fixture. That holds for a logger, a lock or a validator, and for a struct that holds mocks.
    pub(super) fn is_wiring(&self, ty: &Ty) -> bool {
        if !self.catalog.is_for_scenarios || !self.is_dependency() || !self.names.semantics().objects.struct_literals {
            return false;
        }
        let is_lock = matches!((ty, self.sample(ty)), (Ty::Pointer(_), Some(Sample::Empty(Family::Harmless))));
        is_lock
            || matches!(self.sample(ty), Some(Sample::Call(_, _, Family::Harmless | Family::Telemetry)))
            || self.holds_mock(ty)
    }

    /// Whether a scenario leaves a struct's field of this collaborator type unset until the path reads it. It does
    /// unless the field brings mocks into the receiver.
    pub(super) fn is_set_on_demand(&self, ty: &Ty) -> bool {
        let is_in_receiver = self.open.first().is_some_and(|open| open.0 == Slot::RECEIVER);
        let brings_mocks = self.is_dependency() || self.can_mock(&ty.core()) || self.holds_mock(ty);
        self.catalog.is_for_scenarios
            && self.names.semantics().objects.struct_literals
            && !(is_in_receiver && brings_mocks)
    }

    fn holds_mock(&self, ty: &Ty) -> bool {
        let class = ty.declaration().filter(|&class| self.resolver[class].kind == TypeKind::Struct);
        let fields =
            class.into_iter().flat_map(|class| self.resolver[class].fields.iter().map(move |&id| class.to(id)));
        fields.map(|field| self.resolver.var_ty(field)).any(|ty| self.is_collaborator(&ty) && self.can_mock(&ty))
    }

    /// Whether a scenario prefers a literal to a struct's factories. Its fields are all public, and it either brings mocks
    /// into the receiver, or is data whose factories take values for those fields.
    pub(super) fn is_open_data(&self, class: TypeKey) -> bool {
        let resolver = self.resolver;
        let is_data = || {
            !lacuna_semantic::layers::is_collaborator(resolver, class)
                && self.catalog.factories(resolver, class).iter().all(|&factory| !resolver[factory].params.is_empty())
        };
        self.catalog.is_for_scenarios
            && resolver[class].fields.iter().all(|&field| resolver[class.to(field)].visibility == Visibility::Public)
            && (self.is_dependency() && self.holds_mock(&Ty::instance(class)) || is_data())
    }

    /// Builds a struct literal or an object literal.
    pub(super) fn record(&mut self, slot: Slot, ty: &Ty) -> BuildResult {
        if let Ty::Pointer(target) = ty {
            let (term, recipe) = self.record(slot, target)?.given()?;
            return Ok(BuiltValue::exact(Term::AddressOf(Box::new(term)), Recipe::AddressOf(Box::new(recipe))));
        }
        self.check_nesting(ty)?;
        let is_struct = self.names.semantics().objects.struct_literals;
        let mut fields = Vec::new();
        let mut names = Vec::new();
        let mut values = Vec::new();
        for (layer, arguments) in self.layers(ty).ok_or_else(|| self.cannot_make(ty))? {
            let declared = &self.resolver[layer];
            let data = declared.fields.iter().map(|&id| layer.to(id)).map(|key| {
                let field = &self.resolver[key];
                let is_settable =
                    self.names.can_see(key.file, field.visibility) && !matches!(field.ty, Some(TypeRef::Array { .. }));
                (field.name, field.modifiers, is_settable.then(|| self.resolver.var_ty(key)))
            });
            let methods = declared.functions.iter().map(|&id| layer.to(id)).map(|key| {
                let ty = Ty::Signature(Rc::default(), Rc::new(self.resolver.result(key)));
                (self.resolver[key].name, self.resolver[key].modifiers, Some(ty))
            });
            for (name, modifiers, member) in data.chain(methods).collect::<Vec<_>>() {
                let Some(member) = member.filter(|_| !names.contains(&name)) else { continue };
                match name.as_str() {
                    // A blank field cannot be set, and an index signature needs no entry.
                    "" | "_" | "[]" if is_struct || name == "[]" => continue,
                    "" | "()" | "constructor" | "[computed]" if !is_struct => return Err(self.cannot_make(ty)),
                    _ => {}
                }
                let need = if is_struct || modifiers.contains(Modifiers::OPTIONAL) {
                    Optionality::Optional
                } else {
                    Optionality::Required
                };
                let made = self.named_value(name, slot.part(names.len()), &arguments.apply(&member), need)?;
                fields.extend(made.term.map(|term| (name, term)));
                names.push(name);
                values.push(made.recipe);
            }
        }
        let recipe = Recipe::Record { ty: ty.declaration().filter(|_| is_struct), names, values };
        Ok(BuiltValue::exact(Term::Record { ty: self.names.ty(ty)?, fields }, recipe))
    }

    /// Builds a small implementation of an interface, as a lambda where that is allowed.
    pub(super) fn fake(&mut self, slot: Slot, ty: &Ty) -> BuildResult {
        self.check_nesting(ty)?;
        let mut methods = Vec::<FakeMethod>::new();
        let mut values = Vec::new();
        for (layer, arguments) in self.layers(ty).ok_or_else(|| self.cannot_make(ty))? {
            if self.resolver[layer]
                .fields
                .iter()
                .any(|&id| self.resolver[layer.to(id)].modifiers.contains(Modifiers::ABSTRACT))
            {
                return Err(self.cannot_make(ty));
            }
            for key in self.resolver[layer].functions.iter().map(|&id| layer.to(id)) {
                let method = &self.resolver[key];
                if method.body.is_some() {
                    continue;
                }
                if !method.type_params.is_empty()
                    || self.resolver.is_extension(key)
                    || methods.len() == MAX_FAKE_METHODS
                    || methods.iter().any(|it| it.name == method.name)
                {
                    return Err(self.cannot_make(ty));
                }
                let params: Vec<_> =
                    method.params.iter().map(|&param| arguments.apply(&self.resolver.var_ty(key.to(param)))).collect();
                let (results, stub) =
                    self.stub(slot.part(methods.len()), &arguments.apply(&self.resolver.result(key)))?;
                methods.push(FakeMethod {
                    name: method.name,
                    params: self.names.all_spelled(&params)?,
                    results,
                    is_async: method.modifiers.contains(Modifiers::SUSPENDS),
                });
                values.push(stub);
            }
        }
        let recipe =
            Recipe::Record { ty: ty.declaration(), names: methods.iter().map(|method| method.name).collect(), values };
        let ty = self.names.ty(ty)?;
        // A lambda cannot be the receiver of a call.
        let term = match &methods[..] {
            [only]
                if self.names.behaviour().functional_interfaces
                    && self.open.first().is_some_and(|open| self.open.len() > 1 || open.0 != Slot::RECEIVER) =>
            {
                Term::Lambda { ty, params: only.params.clone(), results: only.results.clone() }
            }
            _ => Term::Fake { ty, methods },
        };
        Ok(BuiltValue::exact(term, recipe).inexact())
    }

    /// Builds the results that a stub function returns.
    pub(super) fn stub(&mut self, slot: Slot, result: &Ty) -> BuildResult<(Vec<(PlanType, Term)>, Recipe)> {
        let mut results = Vec::new();
        let mut recipes = Vec::new();
        let types = if self.names.behaviour().tuple_types && result.kind() != Some(PrimitiveKind::Void) {
            vec![result.clone()]
        } else {
            results_in(result)
        };
        for (position, ty) in types.iter().enumerate() {
            let (term, recipe) = self.value(slot.part(position), ty, Optionality::Required)?.given()?;
            results.push((self.names.ty(ty)?, term));
            recipes.push(recipe);
        }
        Ok((results, Recipe::Stub(recipes)))
    }
}
