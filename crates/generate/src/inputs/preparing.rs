//! Builds objects that take more than one call: those that are changed after construction, and those from a builder.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{FuncKey, Function, FunctionKind, Modifiers, Node, NodeId, Preparation, Sym, Term, TypeKey, VarKey};
use lacuna_language::library::{Family, Operation};
use lacuna_semantic::resolve::{Arguments, Resolver, Symbol, Ty};

use super::calls::bindings;
use super::constructions::Construction;
use super::{Addition, BuildResult, BuiltValue, InputBuilder, Optionality, Recipe, Slot};
use crate::names::Names;

const MAX_MUTATORS: usize = 3;
const MAX_BUILDER_CALLS: usize = 10;

/// The ways a test can change a field, best first: its setter, other methods that change it, and direct assignment.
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
    let methods = resolver.ancestors(ty).flat_map(|ty| resolver.methods(ty).to_vec());
    let methods =
        methods.filter(|&method| can_prepare(names, method) && (is_setter(method) || changes(resolver, method, var)));
    let methods = methods.sorted_by_key(|&method| (!is_setter(method), resolver[method].params.len()));
    let is_open = names.can_see(var.file, resolver[var].visibility)
        && !resolver[var].modifiers.intersects(Modifiers::FINAL | Modifiers::ABSTRACT | Modifiers::GUARDED);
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
        let Some((ty, declared)) = construction.ty().and_then(|ty| Some((ty, ty.declaration()?))) else {
            return Ok(made);
        };
        for (own, addition) in self.additions(slot) {
            let (term, recipe) = made.given()?;
            let (step, args) = match addition {
                Addition::Call(method, _)
                    if self.resolver.owner(method).is_some_and(|owner| self.resolver.inherits(declared, owner)) =>
                {
                    let (terms, args) =
                        self.arguments(own, method, &bindings(self.names, method, Some(&ty.core()), &[]))?;
                    let name = self.resolver[method].name;
                    if self.resolver.result(method) == *ty && !matches!(term, Term::Record { .. }) {
                        let recipe = Recipe::Call { function: method, receiver: Some(Box::new(recipe)), args };
                        made = BuiltValue::exact(term.method(&name, terms), recipe);
                        continue;
                    }
                    (Preparation::Call(name, terms), args)
                }
                Addition::Set(field) => {
                    let value = self.named_value(
                        field,
                        own.part(0),
                        &self.resolver.member_ty(ty, field),
                        Optionality::Present,
                    )?;
                    let (term, recipe) = value.given()?;
                    (Preparation::Set(field, term), vec![recipe])
                }
                _ => return Err(self.cannot_make(ty)),
            };
            let term = match term {
                Term::Local { name, ty, value, mut steps } => {
                    steps.push(step);
                    Term::Local { name, ty, value, steps }
                }
                value => {
                    let name = self.resolver[declared].name.to_lower_camel_case();
                    Term::Local { name, ty: self.names.ty(ty)?, value: Box::new(value), steps: vec![step] }
                }
            };
            made = BuiltValue::exact(term, Recipe::Prepared(Box::new(recipe), addition, args));
        }
        Ok(made)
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

    /// Builds an object through its builder. Every setter is called, since there is no telling which are required.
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
                && self.resolver.result(method) == Ty::instance(builder)
        };
        let setters = self.resolver.methods(builder).iter().copied().filter(is_setter).collect_vec();
        let setters =
            setters.into_iter().unique_by(|&method| self.resolver[method].name).take(MAX_BUILDER_CALLS).collect_vec();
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
