//! Builds objects that take more than one call: those that are changed after construction, and those from a builder.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{
    FuncKey, Function, FunctionKind, Literal, Modifiers, Node, NodeId, Preparation, Sym, Term, TypeKey, VarKey,
};
use lacuna_language::library::{Family, Operation};
use lacuna_semantic::resolve::{Arguments, Resolver, Symbol, Ty};

use super::constructions::Construction;
use super::signature::bindings;
use super::{Addition, BuildResult, BuiltValue, InputBuilder, Optionality, Recipe, Slot};
use crate::names::Names;

const MAX_MUTATORS: usize = 4;
const MAX_BUILDER_CALLS: usize = 10;

/// The ways a test can change a field, best first: its adder or setter, other methods that change it, and direct assignment.
pub fn mutators(names: Names, ty: TypeKey, field: Sym) -> Vec<Addition> {
    let resolver = names.resolver;
    let Some(Symbol::Var(var)) = resolver.declared_member(ty, field, lacuna_semantic::resolve::Space::Value) else {
        return Vec::new();
    };
    let is_setter = |method: FuncKey| {
        let name = resolver[method].name.to_lowercase();
        resolver[method].params.len() == 1
            && ["", "set", "with"].iter().any(|prefix| name.strip_prefix(prefix) == Some(&field.to_lowercase()))
    };
    // `addPet(pet)` may reach the collection `pets` through a getter, which `changes` does not follow.
    let is_adder = |method: FuncKey| {
        let item = resolver[method].name.to_lowercase().strip_prefix("add").map(str::to_owned).unwrap_or_default();
        let stem = item.strip_suffix('y').unwrap_or(&item);
        resolver[method].params.len() == 1
            && stem.len() > 1
            && field.to_lowercase().starts_with(stem)
            && field.ends_with('s')
    };
    let methods = resolver.ancestors(ty).flat_map(|ty| resolver.methods(ty).to_vec());
    let methods = methods.filter(|&method| {
        can_prepare(names, method) && (is_setter(method) || is_adder(method) || changes(resolver, method, var))
    });
    let methods =
        methods.sorted_by_key(|&method| (!is_adder(method), !is_setter(method), resolver[method].params.len()));
    let modifiers = resolver[var].modifiers;
    let is_open = names.can_see(var.file, resolver[var].visibility)
        && !matches!(resolver[var].ty, Some(lacuna_ir::TypeRef::Array { .. }))
        && !modifiers.intersects(Modifiers::FINAL | Modifiers::GUARDED)
        && (!modifiers.contains(Modifiers::ABSTRACT) || modifiers.contains(Modifiers::ASSIGNABLE));
    let calls = methods.take(MAX_MUTATORS).map(|method| Addition::Call(method, 0));
    calls.chain(is_open.then_some(Addition::Set(field))).collect()
}

fn can_prepare(names: Names, method: FuncKey) -> bool {
    let Function { kind, modifiers, visibility, type_params, receiver, .. } = &names.resolver[method];
    *kind == FunctionKind::Named
        && (type_params.is_empty() || receiver.is_some())
        && !modifiers.intersects(Modifiers::STATIC | Modifiers::ASYNC | Modifiers::GENERATOR)
        && !modifiers.intersects(Modifiers::SUSPENDS | Modifiers::EXTENSION)
        && names.can_see(method.file, *visibility)
}

/// Whether a method's own body assigns to a field, or adds to the collection in it.
fn changes(resolver: &Resolver, method: FuncKey, field: VarKey) -> bool {
    let code = resolver.code(method.file);
    let library = resolver.program.language(method.file).library;
    let is_field = |node: NodeId| {
        code[node].last_name() == Some(resolver[field].name)
            && resolver.symbol(method.to(node)) == Some(Symbol::Var(field))
    };
    let adds = |name: &str| {
        [Family::List, Family::Buffer].iter().any(|&family| library.method(family, name) == Some(Operation::Push))
            || library.method(Family::Map, name) == Some(Operation::Stores)
    };
    code[method.id].body.into_iter().flat_map(|body| code.descendants(body)).any(|node| match code[node] {
        Node::Assign { target, .. } => {
            is_field(if let Node::Index { object, .. } = code[target] { object } else { target })
        }
        Node::Member { object, name } => adds(&name) && is_field(object),
        _ => false,
    })
}

impl InputBuilder<'_> {
    /// Applies the chosen set-up steps to an object.
    pub(super) fn prepared(&mut self, slot: Slot, construction: &Construction, mut made: BuiltValue) -> BuildResult {
        // A partial literal has its chosen fields already.
        if self.scenario.partial.contains(&slot) {
            return Ok(made);
        }
        let Some((ty, declared)) = construction.ty().and_then(|ty| Some((ty, ty.declaration()?))) else {
            return Ok(made);
        };
        self.scenario.injections.remove(&slot);
        for (own, addition) in self.injected_fields(slot, ty).into_iter().chain(self.additions(slot)) {
            let (term, recipe) = made.given()?;
            let known_givens = self.scenario.givens.len();
            made = match self.preparation(own, ty, addition) {
                Ok((Preparation::Set(field, value), args)) if matches!(addition, Addition::Inject(_)) => {
                    self.scenario.injections.entry(slot).or_default().push((field, value));
                    BuiltValue::exact(term, Recipe::Prepared(Box::new(recipe), addition, args))
                }
                Ok((Preparation::Call(name, terms), args))
                    if let Addition::Call(function, _) = addition
                        && self.resolver.result(function) == *ty
                        && !matches!(term, Term::Record { .. }) =>
                {
                    let recipe = Recipe::Call { function, receiver: Some(Box::new(recipe)), args };
                    BuiltValue::exact(term.method(&name, terms), recipe)
                }
                Ok((step, args)) => {
                    let term = self.with_step(term, ty, declared, step)?;
                    BuiltValue::exact(term, Recipe::Prepared(Box::new(recipe), addition, args))
                }
                // A scenario asks for every field that the code reads, and does without those that cannot be built.
                Err(_) if self.catalog.is_for_scenarios => {
                    self.scenario.givens.truncate(known_givens);
                    BuiltValue::exact(term, recipe)
                }
                Err(reason) => return Err(reason),
            };
        }
        Ok(made)
    }

    /// Builds one set-up step for an object of the type `ty`, with a recipe for each of its arguments.
    fn preparation(&mut self, slot: Slot, ty: &Ty, addition: Addition) -> BuildResult<(Preparation, Vec<Recipe>)> {
        let has_method = |method: FuncKey| {
            ty.declaration()
                .zip(self.resolver.owner(method))
                .is_some_and(|(own, owner)| self.resolver.inherits(own, owner))
        };
        match addition {
            Addition::Call(method, _) if has_method(method) => {
                let (terms, args) =
                    self.arguments(slot, method, &bindings(self.names, method, Some(&ty.core()), &[]))?;
                let is_null = |term: &Term| matches!(term, Term::Literal { value: Literal::Null, .. });
                if self.catalog.is_for_scenarios
                    && terms.iter().any(is_null)
                    && !self.choices.contains_key(&slot.part(0))
                {
                    return Err(self.cannot_make(ty));
                }
                Ok((Preparation::Call(self.resolver[method].name, terms), args))
            }
            Addition::Set(field) | Addition::Inject(field) => {
                let field_ty = self.resolver.member_ty(ty, field);
                let is_plain = self.catalog.is_for_scenarios && matches!(addition, Addition::Set(_));
                let need = if is_plain { Optionality::Required } else { Optionality::Present };
                // Where types are erased, a scenario sets fields in a way that the compiler does not check.
                let made = self.with_checking(!is_plain, |this| this.named_value(field, slot.part(0), &field_ty, need));
                let (term, recipe) = made?.given()?;
                Ok((Preparation::Set(field, term), vec![recipe]))
            }
            _ => Err(self.cannot_make(ty)),
        }
    }

    /// Adds a set-up step to an object, which makes it a local variable if it is none yet.
    fn with_step(&self, object: Term, ty: &Ty, declared: TypeKey, step: Preparation) -> BuildResult<Term> {
        let mut object = object;
        let literal = if let Term::AddressOf(inner) = &mut object { &mut **inner } else { &mut object };
        if let (Term::Record { fields, .. }, Preparation::Set(name, value)) = (literal, &step)
            && self.names.semantics().objects.struct_literals
            && self.resolver[declared].fields.iter().any(|&field| self.resolver[declared.to(field)].name == *name)
        {
            fields.retain(|field| field.0 != *name);
            fields.push((*name, value.clone()));
            return Ok(object);
        }
        Ok(match object {
            Term::Local { name, ty, value, mut steps } => {
                steps.push(step);
                Term::Local { name, ty, value, steps }
            }
            value => {
                let name = self.resolver[declared].name.to_lower_camel_case();
                Term::Local { name, ty: self.names.ty(ty)?, value: Box::new(value), steps: vec![step] }
            }
        })
    }

    /// The function that starts a type's builder: a static method of the type, or else the constructor of a nested
    /// builder.
    pub(super) fn builder_of(&self, ty: TypeKey) -> Option<FuncKey> {
        let declared = &self.resolver[ty];
        let is_static = |&method: &FuncKey| self.resolver[method].modifiers.contains(Modifiers::STATIC);
        let starters = self.resolver.methods(ty).iter().copied().filter(is_static).collect_vec();
        let constructors = declared.types.iter().flat_map(|&inner| self.resolver.constructors(ty.to(inner)));
        starters.into_iter().chain(constructors).filter(|_| declared.type_params.is_empty()).find(|&start| {
            self.names.can_see(start.file, self.resolver[start].visibility) && self.build_method(ty, start).is_some()
        })
    }

    /// The type of the builder that the function `start` returns, and the builder's `build` method, which must return a
    /// `product`.
    fn build_method(&self, product: TypeKey, start: FuncKey) -> Option<(TypeKey, FuncKey)> {
        let builder = match self.resolver[start].kind {
            FunctionKind::Constructor => self.resolver.owner(start),
            _ => self.resolver.result(start).declaration(),
        }?;
        let builds = |&method: &FuncKey| {
            self.resolver[method].name == "build"
                && self.resolver[method].params.is_empty()
                && self.resolver.result(method) == Ty::instance(product)
        };
        Some((builder, self.resolver.methods(builder).iter().copied().find(builds)?))
    }

    /// Whether the object that is being built needs a value for this field: the code reads it, or it must not be null.
    fn is_needed(&self, ty: &Ty, field: Sym) -> bool {
        let object = self.open.last().map_or(Slot::CALL, |open| open.0);
        let declared = self.resolver.member(ty, field, lacuna_semantic::resolve::Space::Value);
        self.choices.contains_key(&object.addition(&Addition::Build(field)))
            || matches!(declared, Some(Symbol::Var(var)) if self.names.is_marked(var, self.names.behaviour().non_null_marks))
    }

    /// Builds an object through its builder. Every setter of a hand-written builder is called, since there is no
    /// telling which are required. A scenario calls only those setters of a generated builder that it needs.
    pub(super) fn built(&mut self, slot: Slot, ty: &Ty, start: FuncKey) -> BuildResult {
        self.check_nesting(ty)?;
        let (builder, build) =
            ty.declaration().and_then(|ty| self.build_method(ty, start)).ok_or_else(|| self.cannot_make(ty))?;
        let (mut term, mut recipe) = match self.resolver[start].kind {
            FunctionKind::Constructor => self.constructor_call(slot, &Ty::instance(builder), Some(start))?.given()?,
            _ => self.static_call(slot, start, &[])?,
        };
        let is_setter = |&method: &FuncKey| {
            can_prepare(self.names, method)
                && self.resolver[method].params.len() == 1
                && match self.resolver.result(method) {
                    Ty::Param(..) => self.resolver[method].modifiers.contains(Modifiers::SYNTHETIC),
                    result => result.declaration() == Some(builder),
                }
        };
        let setters = self.resolver.ancestors(builder).flat_map(|ty| self.resolver.methods(ty).to_vec());
        let setters = setters.filter(is_setter).unique_by(|&method| self.resolver[method].name);
        let setters =
            match self.catalog.is_for_scenarios && self.resolver[build].modifiers.contains(Modifiers::SYNTHETIC) {
                true => setters.filter(|&setter| self.is_needed(ty, self.resolver[setter].name)).collect_vec(),
                false => setters.take(MAX_BUILDER_CALLS).collect_vec(),
            };
        for function in setters.into_iter().chain([build]) {
            match self.arguments(slot.addition(&Addition::Call(function, 0)), function, &Arguments::default()) {
                Ok((terms, args)) => {
                    term = term.method(&self.resolver[function].name, terms);
                    recipe = Recipe::Call { function, receiver: Some(Box::new(recipe)), args };
                }
                Err(reason) if function == build => return Err(reason),
                Err(_) => {}
            }
        }
        Ok(BuiltValue::exact(term, recipe))
    }
}
