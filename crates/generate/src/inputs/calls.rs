//! Builds calls of the function under test, of constructors and of factories.

use std::rc::Rc;

use lacuna_ir::text::Span;
use lacuna_ir::{
    FuncKey, Function, FunctionKind, Home, Key, Literal, Modifiers, Named, Node, Origin, Parent, PlanType,
    PrimitiveKind, Subject, Sym, Term, TypeKey, TypeKind, TypeParam, TypeRef, VarId, VarKey, Visibility,
};
use lacuna_language::behaviour::{ErrorStyle, Sample};
use lacuna_semantic::resolve::{Arguments, Ty, simple_name};

use super::constructions::Construction;
use super::exported_objects::holder_of;
use super::middleware::returned_middleware;
use super::{BuildResult, BuiltValue, Choice, InputBuilder, Optionality, Recipe, Slot};
use crate::executor::settled;
use crate::names::{Names, results_in};
use crate::routes::ServedRoute;

/// A constructor with more parameters than this may get its arguments by name.
const MAX_POSITIONAL: usize = 3;

/// The function under test, with a type chosen for each type parameter.
pub struct Signature {
    pub function: FuncKey,
    pub subject: Subject,
    /// The types of the subject's `results`.
    pub results: Vec<Ty>,
    /// The function returns this kind of handler, which the test calls in turn.
    pub handler: Option<Sample>,
    /// The function returns this middleware, which a scenario calls in turn.
    pub returned: Option<FuncKey>,
    /// The route through which a scenario reaches the function.
    pub route: Option<Rc<ServedRoute>>,
    /// The type that the function is a member of.
    pub(super) owner: Option<Ty>,
    pub(super) type_args: Vec<Ty>,
    /// The enum constant whose own body declares the function, or the exported object that has it.
    pub(super) constant: Option<VarKey>,
}

impl Signature {
    /// The class whose instance the function is called on, if any.
    pub fn receiver(&self, names: Names) -> Option<TypeKey> {
        let is_static = names.resolver[self.function].modifiers.contains(Modifiers::STATIC);
        self.owner.as_ref().filter(|_| !is_static && !self.subject.is_constructor)?.declaration()
    }

    /// The signature for a test that waits for the promise which the function returns without being `async`.
    /// For a function that returns a middleware, it is the signature of calling that.
    pub fn awaited(mut self, names: Names) -> Self {
        self.returned = returned_middleware(names, self.function).filter(|_| !self.subject.is_async);
        if let Some(middleware) = self.returned {
            self.results.clear();
            self.subject.results.clear();
            self.subject.is_async = names.resolver[middleware].modifiers.contains(Modifiers::ASYNC);
        }
        if let [result] = &self.results[..]
            && settled(result) != *result
            && names.semantics().typing.erased
        {
            let value = settled(result);
            self.results = if value.kind() == Some(PrimitiveKind::Void) { Vec::new() } else { vec![value] };
            self.subject.results = self.results.iter().map(|ty| names.ty_or_unnamed(ty)).collect();
            self.subject.is_async = true;
        }
        self
    }

    pub fn of(names: Names, function: FuncKey) -> BuildResult<Signature> {
        let resolver = names.resolver;
        let behaviour = names.behaviour();
        let declared = &resolver[function];
        let is_constructor = declared.kind == FunctionKind::Constructor;
        if declared.visibility == Visibility::Private {
            return Err("it is private, so a test cannot call it".into());
        }
        if !is_constructor && !matches!(declared.kind, FunctionKind::Named | FunctionKind::Getter) {
            return Err("it is not a function that a test can call by name".into());
        }
        if may_inherit_protection(names, function) {
            return Err("it overrides a method that may be protected".into());
        }
        if declared.name == "main" && declared.receiver.is_none() {
            return Err("it starts the whole program".into());
        }
        if declared.modifiers.contains(Modifiers::GENERATOR) {
            return Err("it is a generator, whose body runs only when it is iterated".into());
        }
        if declared.modifiers.contains(Modifiers::NEEDS_THIS) && resolver.owner(function).is_none() {
            return Err("it declares a `this`, which a plain call does not give it".into());
        }
        let is_static = declared.modifiers.contains(Modifiers::STATIC);
        if resolver.is_extension(function) && resolver.owner(function).is_some() && !is_static {
            return Err("it extends a type only inside its own class".into());
        }
        let constant = constant_with(names, function).or_else(|| holder_of(names, function));
        let name = match constant {
            Some(constant) => {
                names.variable(constant).map(|own| Named { path: [&own.path[..], &[declared.name]].concat(), ..own })
            }
            None => names.function(function),
        };
        let mut name = name.map_err(|reason| format!("a test cannot call it: {reason}"))?;
        if is_constructor {
            name.path.pop();
        }
        let owner = resolver.owner(function).map(|ty| {
            Ty::Instance(ty, usual_type_args(names, ty.to(Parent::Type(ty.id)), &resolver[ty].type_params).into())
        });
        let type_args = match &owner {
            Some(Ty::Instance(_, args)) if declared.receiver.is_some() && !resolver.is_extension(function) => {
                args.to_vec()
            }
            _ => usual_type_args(names, function.to(Parent::Function(function.id)), &declared.type_params),
        };
        let is_async = declared.modifiers.intersects(Modifiers::ASYNC | Modifiers::SUSPENDS)
            || lacuna_semantic::cases::errors::only_rejects(resolver, function);
        let result = match bindings(names, function, owner.as_ref(), &type_args).apply(&resolver.result(function)) {
            _ if is_constructor => owner.clone().unwrap_or_default(),
            Ty::Foreign(path, args) if is_async && simple_name(path) == "Promise" => {
                args.first().cloned().unwrap_or_default()
            }
            result => result,
        };
        let code = resolver.code(function.file);
        let gives_value = declared
            .body
            .into_iter()
            .flat_map(|body| code.descendants(body))
            .any(|node| matches!(code[node], Node::Return(Some(_))));
        let is_single =
            (result == Ty::Unknown && gives_value) || (matches!(result, Ty::Tuple(_)) && names.behaviour().tuple_types);
        let mut results = if is_single { vec![result] } else { results_in(&result) };
        let returns_error = behaviour.error_style == ErrorStyle::ReturnedValue
            && results.pop_if(|last| last.kind() == Some(PrimitiveKind::Error)).is_some();
        let written = results.iter().map(|ty| match ty {
            // The function type is never spelled, but the writer has to know that the result can be called.
            Ty::Signature(..) | Ty::Function(_) if names.semantics().typing.erased => {
                PlanType::Function { params: Vec::new(), results: Vec::new() }
            }
            _ => names.ty_or_unnamed(ty),
        });
        let written = written.collect();
        let subject =
            Subject { name, is_constructor, is_async, results: written, returns_error, declares_exceptions: false };
        Ok(Signature {
            function,
            subject,
            results,
            handler: None,
            returned: None,
            route: None,
            owner,
            type_args,
            constant,
        })
    }
}

/// Whether a method has no visibility of its own and overrides one that is protected, or one that a library's base
/// class may declare so. Only where an override inherits its visibility.
fn may_inherit_protection(names: Names, method: FuncKey) -> bool {
    let resolver = names.resolver;
    let declared = &resolver[method];
    let text = |file, span| resolver.program.source(file).slice(span);
    let Some(class) = resolver.owner(method).filter(|_| {
        declared.modifiers.contains(Modifiers::OVERRIDE) && resolver.semantics(method.file).extensions.is_some()
    }) else {
        return false;
    };
    let spans = resolver.program.spans(method.file)[method.id];
    let head = text(method.file, Span { end: spans.name.start, ..spans.whole });
    if head.contains("public ") || ["equals", "hashCode", "toString"].contains(&declared.name.as_str()) {
        return false;
    }
    let mut namesakes = resolver.ancestors(class).flat_map(|ty| resolver.methods(ty).to_vec());
    let is_original =
        |&it: &FuncKey| resolver[it].name == declared.name && !resolver[it].modifiers.contains(Modifiers::OVERRIDE);
    if let Some(original) = namesakes.find(is_original) {
        return resolver[original].visibility == Visibility::Protected;
    }
    // Unlike an interface, a base class is followed by the arguments of its constructor.
    resolver.ancestors(class).any(|ty| {
        let Some(Ty::Foreign(base, _)) = resolver.supertypes(ty).first().cloned() else { return false };
        let whole = text(ty.file, resolver.program.spans(ty.file)[ty.id].whole);
        let mut rests = whole.split(simple_name(base)).skip(1);
        rests.any(|rest| {
            rest.starts_with('(') || rest.starts_with('<') && rest.lines().next().is_some_and(|it| it.contains(">("))
        })
    })
}

/// The enum constant whose body declares `method` as an override of one of the enum's methods.
fn constant_with(names: Names, method: FuncKey) -> Option<VarKey> {
    let resolver = names.resolver;
    let body = resolver.owner(method).filter(|&ty| resolver[ty].name.is_empty())?;
    let whole = resolver.ancestors(body).find(|&ty| resolver[ty].kind == TypeKind::Enum)?;
    let is_visible = |&own: &FuncKey| resolver[own].name == resolver[method].name && names.function(own).is_ok();
    let has_body = |&constant: &VarKey| {
        resolver.fixed_value(constant).is_some_and(|value| {
        matches!(resolver[value], Node::New { class, .. } if resolver[value.to(class)] == Node::Class(body.id))
    })
    };
    resolver.methods(whole).iter().any(is_visible).then(|| resolver.constants(whole).into_iter().find(has_body))?
}

/// A simple type argument for each type parameter: string if it is unbounded, or else its bound. It is unknown where
/// neither will do.
fn usual_type_args(names: Names, scope: Key<Parent>, params: &[TypeParam]) -> Vec<Ty> {
    let text = names.resolver.primitive(names.file, PrimitiveKind::Text);
    let usual = |param: &TypeParam| match param.bound.as_ref().map(|bound| names.resolver.written(scope, bound)) {
        None => text.clone(),
        Some(Ty::Primitive(any)) if any.kind == PrimitiveKind::Any && any.name != "object" => text.clone(),
        Some(Ty::Foreign(path, _)) if (names.behaviour().sample)(&path) == Some(Sample::Text) => text.clone(),
        Some(Ty::Union(members)) if !names.semantics().typing.erased => members[0].clone(),
        Some(Ty::Instance(_, args) | Ty::Foreign(_, args)) if args.iter().any(|arg| matches!(arg, Ty::Param(..))) => {
            Ty::Unknown
        }
        // The bound may be a set of types, as in Go's `int | string`, and no value has such a set as its type.
        Some(Ty::Instance(..) | Ty::Foreign(..)) if names.semantics().typing.constraints_are_type_sets => Ty::Unknown,
        Some(bound) => bound,
    };
    params.iter().map(usual).collect()
}

/// The type argument for each type parameter of `function` (from `type_args`) and of its receiver type `owner`.
pub(super) fn bindings(names: Names, function: FuncKey, owner: Option<&Ty>, type_args: &[Ty]) -> Arguments {
    let mut arguments = match owner {
        Some(Ty::Instance(ty, args)) => Arguments::of(&names.resolver[*ty].type_params, args),
        _ => Arguments::default(),
    };
    arguments.extend(Arguments::of(&names.resolver[function].type_params, type_args));
    arguments
}

fn mentions(ty: &Ty, name: Sym) -> bool {
    match ty {
        Ty::Param(own, _) => *own == name,
        Ty::Instance(_, parts) | Ty::Foreign(_, parts) => parts.iter().any(|part| mentions(part, name)),
        Ty::List(inner) | Ty::Pointer(inner) => mentions(inner, name),
        _ => false,
    }
}

impl InputBuilder<'_> {
    pub(super) fn subject(&mut self, signature: &Signature) -> BuildResult<(Term, Recipe)> {
        let Signature { function, subject, owner, type_args, constant, .. } = signature;
        let declared = &self.resolver[*function];
        let is_static = declared.modifiers.contains(Modifiers::STATIC)
            || self.resolver.owner(*function).is_some_and(|owner| self.resolver[owner].kind == TypeKind::Namespace);
        let extended = declared.receiver.filter(|_| self.resolver.is_extension(*function)).map(|receiver| {
            bindings(self.names, *function, None, type_args).apply(&self.resolver.var_ty(function.to(receiver)))
        });
        let Some(owner) = extended.as_ref().or(owner.as_ref().filter(|_| !is_static)) else {
            return self.call_by_name(Slot::CALL, subject.name.clone(), *function, type_args);
        };
        if subject.is_constructor {
            self.satisfy(Slot::CALL, *function).unwrap_or_default();
            return self.constructor_call(Slot::CALL, owner, Some(*function))?.given();
        }
        if matches!(owner.core(), Ty::Signature(..)) {
            return Err("it extends a function, and a lambda does not show its type".into());
        }
        let pointer = Ty::Pointer(Rc::new(owner.clone()));
        let receiver = match declared.receiver.map(|receiver| self.resolver.var_ty(function.to(receiver))) {
            _ if extended.is_some() => owner.clone(),
            Some(Ty::Pointer(_)) => pointer,
            // A struct's factory may return a pointer, which has the struct's methods too.
            Some(_) if owner.declaration().is_some_and(|ty| self.resolver[ty].kind == TypeKind::Struct) => {
                Ty::any_of([owner.clone(), pointer])
            }
            _ => owner.clone(),
        };
        let (receiver, made) = match constant {
            Some(constant) => self.make(Slot::RECEIVER, &Construction::Constant(*constant)),
            // An extension function of a collaborator is tested on a mock.
            None if extended.is_some() && self.is_collaborator(&receiver) => {
                self.value(Slot::CALL.part(usize::MAX), &receiver, Optionality::Present)
            }
            None => self.value(Slot::RECEIVER, &receiver, Optionality::Present),
        }?
        .given()?;
        if let Term::New {
            ty: PlanType::Named { name: Named { home: Home::Workspace { package, .. }, path, .. }, .. },
            ..
        } = &receiver
            && declared.visibility == Visibility::Package
            && *package != self.resolver.program.package_of(function.file)
        {
            return Err(format!("`{}` is in another package, and does not inherit it", path[0]));
        }
        let (args, recipes) = self.arguments(
            Slot::CALL,
            *function,
            &bindings(self.names, *function, signature.owner.as_ref(), type_args),
        )?;
        let receiver = Box::new(receiver);
        let name = declared.name;
        let term = if declared.kind == FunctionKind::Getter {
            Term::Property { receiver, name }
        } else {
            let type_args = match extended {
                None if declared.receiver.is_some() => Vec::new(),
                // Type arguments cannot be inferred from a singleton receiver.
                Some(_) if matches!(*receiver, Term::Constant(_)) => self.names.all_spelled(type_args)?,
                Some(_) if matches!((&*receiver, owner), (Term::Variable(_), Ty::Instance(..))) => {
                    self.names.all_spelled(type_args)?
                }
                _ => self.needed_type_args(*function, type_args)?,
            };
            Term::Method { receiver, name, type_args, args }
        };
        Ok((term, Recipe::Call { function: *function, receiver: Some(Box::new(made)), args: recipes }))
    }

    pub(super) fn static_call(
        &mut self,
        slot: Slot,
        function: FuncKey,
        type_args: &[Ty],
    ) -> BuildResult<(Term, Recipe)> {
        self.call_by_name(slot, self.names.function(function)?, function, type_args)
    }

    fn call_by_name(
        &mut self,
        slot: Slot,
        name: Named,
        function: FuncKey,
        type_args: &[Ty],
    ) -> BuildResult<(Term, Recipe)> {
        let (args, recipes) = self.arguments(slot, function, &bindings(self.names, function, None, type_args))?;
        let term = match self.resolver[function].kind {
            FunctionKind::Getter => Term::Constant(name),
            _ => Term::Call { function: name, type_args: self.needed_type_args(function, type_args)?, args },
        };
        Ok((term, Recipe::Call { function, receiver: None, args: recipes }))
    }

    /// The type arguments that a call has to spell. There are none if all can be inferred from the arguments.
    fn needed_type_args(&self, function: FuncKey, type_args: &[Ty]) -> BuildResult<Vec<PlanType>> {
        let declared = &self.resolver[function];
        // Where a type implements an interface without naming it, the interface's type arguments may not be inferred.
        let hides_type_args = |ty: &Ty| {
            self.names.semantics().typing.constraints_are_type_sets
                && ty.declaration().is_some_and(|class| self.resolver[class].kind == TypeKind::Interface)
        };
        let is_shown = |param: &TypeParam| {
            let is_given = |it: &&VarId| {
                self.names.semantics().typing.erased || self.resolver[function.to(**it)].default.is_none()
            };
            declared
                .params
                .iter()
                .chain(&declared.receiver)
                .filter(is_given)
                .map(|&it| self.resolver.var_ty(function.to(it)))
                .any(|ty| mentions(&ty, param.name) && !hides_type_args(&ty))
        };
        match self.names.all_spelled(type_args) {
            _ if declared.type_params.iter().all(is_shown) => Ok(Vec::new()),
            Err(_) if self.names.semantics().typing.erased => Ok(Vec::new()),
            spelled => spelled,
        }
    }

    pub(super) fn constructor_call(&mut self, slot: Slot, ty: &Ty, constructor: Option<FuncKey>) -> BuildResult {
        self.check_nesting(ty)?;
        let key = ty.declaration().ok_or_else(|| self.cannot_make(ty))?;
        let declared = &self.resolver[key];
        if declared.modifiers.contains(Modifiers::ABSTRACT) || declared.kind == TypeKind::Enum {
            return Err(format!("`{}` cannot be constructed by a test", declared.name));
        }
        let is_inner = declared.kind == TypeKind::Class
            && !declared.modifiers.contains(Modifiers::STATIC)
            && self.names.behaviour().inner_classes;
        let outer = declared.parent.as_type().filter(|_| is_inner).map(|outer| {
            let args =
                usual_type_args(self.names, key.to(Parent::Type(outer)), &self.resolver[key.to(outer)].type_params);
            self.value(slot.part(usize::MAX), &Ty::Instance(key.to(outer), args.into()), Optionality::Present)?.given()
        });
        let (outer, outer_recipe) = outer.transpose()?.map(|(term, recipe)| (Box::new(term), Box::new(recipe))).unzip();
        let (args, recipes) = match constructor {
            Some(constructor) => {
                self.arguments(slot, constructor, &bindings(self.names, constructor, Some(ty), &[]))?
            }
            None => Default::default(),
        };
        // Where type arguments can be inferred, those that cannot be spelled are left out.
        let written = self.names.spelled(ty).or_else(|reason| {
            if self.names.semantics().typing.erased { self.names.spelled(&Ty::instance(key)) } else { Err(reason) }
        })?;
        Ok(BuiltValue::exact(
            Term::New { ty: written, outer, args },
            Recipe::New { ty: key, constructor, outer: outer_recipe, args: recipes },
        ))
    }

    pub(super) fn factory_call(&mut self, slot: Slot, ty: &Ty, factory: FuncKey) -> BuildResult {
        self.check_nesting(ty)?;
        let results = results_in(&self.resolver.result(factory));
        let params = &self.resolver[factory].type_params;
        let mut type_args = usual_type_args(self.names, factory.to(Parent::Function(factory.id)), params);
        if let (Some(Ty::Instance(_, given)), Ty::Instance(_, wanted)) = (results.first().map(Ty::core), ty.core()) {
            for (param, arg) in params.iter().zip(&mut type_args) {
                let place = given.iter().position(|it| matches!(it, Ty::Param(name, _) if *name == param.name));
                // At this point `arg` is still the type parameter's bound.
                let is_in_bounds = |wanted: &&Ty| match (&*arg, wanted.declaration()) {
                    (Ty::Instance(bound, _), Some(own)) => self.resolver.inherits(own, *bound),
                    (Ty::Foreign(bound, _), Some(own)) => self.resolver.foreign_supertypes(own).contains(bound),
                    (Ty::Instance(..) | Ty::Foreign(..), None) => **wanted == *arg,
                    _ => true,
                };
                place
                    .and_then(|place| wanted.get(place))
                    .filter(is_in_bounds)
                    .inspect(|wanted| *arg = (*wanted).clone());
            }
        }
        let may_fail = matches!(&results[..], [_, error] if error.kind() == Some(PrimitiveKind::Error));
        let gives = results.first().map(|result| Arguments::of(params, &type_args).apply(result));
        if gives.as_ref() != Some(ty) || (results.len() > 1 && !may_fail) {
            return Err(self.cannot_make(ty));
        }
        let (term, recipe) = self.static_call(slot, factory, &type_args)?;
        Ok(if may_fail {
            BuiltValue::exact(Term::Checked(Box::new(term)), Recipe::Checked(Box::new(recipe)))
        } else {
            BuiltValue::exact(term, recipe)
        })
    }

    /// Adds the choices with which `maker`, a constructor or a factory, succeeds in building the value in `slot`. A
    /// slot that already has a choice keeps it.
    pub(super) fn satisfy(&mut self, slot: Slot, maker: FuncKey) -> BuildResult<()> {
        let accepted = self.catalog.accepted(self.names, maker);
        let accepted =
            accepted.ok_or_else(|| format!("no inputs were found that `{}` accepts", self.resolver[maker].name))?;
        for (&inner, choice) in accepted.iter() {
            self.choices.entry(slot.join(inner)).or_insert_with(|| match *choice {
                Choice::Adds(object, addition) => Choice::Adds(slot.join(object), addition),
                _ => choice.clone(),
            });
        }
        Ok(())
    }

    /// Builds the arguments of the call in `slot`: the terms that the test writes, and one recipe for each parameter.
    /// `types` holds the call's type arguments.
    pub(super) fn arguments(
        &mut self,
        slot: Slot,
        function: FuncKey,
        types: &Arguments,
    ) -> BuildResult<(Vec<Term>, Vec<Recipe>)> {
        let declared = &self.resolver[function];
        self.declares_exceptions |= self.names.throws_checked(function);
        let mut terms = Vec::new();
        let mut recipes = Vec::new();
        let mut exact = Vec::new();
        let has_names = self.resolver.semantics(self.names.file).extensions.is_some();
        let mut is_named = has_names && self.needs_argument_names(function);
        for (position, key) in declared.params.iter().map(|&param| function.to(param)).enumerate() {
            let param = &self.resolver[key];
            let ty = types.apply(&self.parameter_type(function, key));
            if matches!(param.ty, Some(TypeRef::Array { .. })) {
                return Err(format!("`{}` is an array of fixed length", param.name));
            }
            let is_variadic = param.modifiers.contains(Modifiers::VARIADIC);
            let need = match param.default.is_some() || param.modifiers.contains(Modifiers::OPTIONAL) {
                _ if is_variadic || self.names.is_marked(key, self.names.behaviour().non_null_marks) => {
                    Optionality::Present
                }
                true if self.is_typed_outside(function) => Optionality::Present,
                true if self.catalog.is_for_scenarios
                    && (slot == Slot::CALL || self.wraps_scalar(function))
                    && param.default.is_none()
                    && !self.is_shapeless(&ty.core()) =>
                {
                    Optionality::Required
                }
                true => Optionality::Optional,
                false => Optionality::Required,
            };
            // A scenario passes an optional argument at first, and may then leave it out.
            let may_omit = need == Optionality::Required && param.modifiers.contains(Modifiers::OPTIONAL);
            let undefined = self.names.semantics().primitive("undefined").filter(|_| may_omit).map(Ty::Primitive);
            let ty = undefined.map_or(ty.clone(), |undefined| Ty::any_of([ty, undefined]));
            let mut made =
                self.with_checking(true, |this| this.named_value(param.name, slot.part(position), &ty, need))?;
            made.term.take_if(|term| may_omit && matches!(term, Term::Literal { value: Literal::Undefined, .. }));
            self.name_type_as_written(key, made.term.as_ref());
            exact.push(made.is_exact && ty == self.resolver.var_ty(key) && !is_variadic);
            recipes.push(made.recipe);
            let skips = made.term.is_none() || is_variadic;
            match made.term {
                Some(_) if is_named && is_variadic => {
                    return Err(format!("`{}` follows a parameter that is left out", param.name));
                }
                Some(value) if is_named => {
                    terms.push(Some(Term::Argument { name: param.name, value: Box::new(value) }))
                }
                None if has_names => {}
                Some(Term::List { items, .. }) if is_variadic => terms.extend(items.into_iter().map(Some)),
                Some(list) if is_variadic => terms.push(Some(Term::Spread(Box::new(list)))),
                term => terms.push(term),
            }
            is_named |= has_names && skips;
        }
        while terms.pop_if(|last| last.is_none()).is_some() {}
        if self.has_ambiguous_overload(function, terms.len(), &exact) {
            return Err(format!("a call of `{}` might select another overload", declared.name));
        }
        let undefined = Term::Literal { value: Literal::Undefined, ty: PlanType::Unnamed };
        Ok((terms.into_iter().map(|term| term.unwrap_or_else(|| undefined.clone())).collect(), recipes))
    }

    /// Whether a scenario names its arguments: those of a test fixture, and those of a constructor whose numbers a
    /// reader could not tell apart.
    fn needs_argument_names(&self, function: FuncKey) -> bool {
        let declared = &self.resolver[function];
        let params = || declared.params.iter().map(|&param| function.to(param));
        let is_bare =
            |param: &VarKey| self.resolver.var_ty(*param).core().kind().is_some_and(|it| it != PrimitiveKind::Text);
        let has_many_numbers = params().count() > MAX_POSITIONAL && params().filter(is_bare).count() > 1;
        let is_fixture = self.resolver.program.role(function.file).is_test_code();
        self.catalog.is_for_scenarios
            && self.resolver.semantics(function.file).extensions.is_some()
            && params().all(|param| !self.resolver[param].modifiers.contains(Modifiers::VARIADIC))
            && (is_fixture || declared.kind == FunctionKind::Constructor && has_many_numbers)
    }

    /// The type of a parameter. An untyped one accepts anything, unless the variable that holds its function has a
    /// type.
    fn parameter_type(&self, function: FuncKey, param: VarKey) -> Ty {
        match (self.resolver.var_ty(param), self.resolver.declared_ty(param)) {
            (Ty::Unknown, None) if !self.is_typed_outside(function) => {
                self.resolver.primitive(function.file, PrimitiveKind::Any)
            }
            // The declared type could not be resolved, and the type of the default may be too wide.
            (_, Some(Ty::Unknown)) => Ty::Unknown,
            (ty, _) => ty,
        }
    }

    /// Whether a function gets its parameter types from a variable, as in `const f: Handler = (x) => …`.
    pub(super) fn is_typed_outside(&self, function: FuncKey) -> bool {
        let code = self.resolver.code(function.file);
        code.site(function.id)
            .is_some_and(|site| code.vars.iter().any(|var| var.ty.is_some() && var.origin == Origin::Value(site)))
    }

    /// Whether another overload might accept the `count` arguments that were built for `function`. `exact` says for
    /// each argument whether it has exactly its parameter's type. An overload with another type there is ruled out.
    fn has_ambiguous_overload(&self, function: FuncKey, count: usize, exact: &[bool]) -> bool {
        if !self.resolver.semantics(function.file).overloads {
            return false;
        }
        let owner = self.resolver.owner(function);
        let Function { name, kind, .. } = self.resolver[function];
        let types = |key: FuncKey| {
            self.resolver[key].params.iter().map(|&param| self.resolver.var_ty(key.to(param))).collect::<Vec<_>>()
        };
        let own = types(function);
        let code = self.resolver.code(function.file);
        let is_beside = |&other: &FuncKey| {
            let receiver = |key: FuncKey| self.resolver[key].receiver.map(|it| self.resolver.var_ty(key.to(it)));
            code[other.id].name == name
                && [other, function].iter().all(|it| code[it.id].parent == Parent::TOP_LEVEL)
                && receiver(other) == receiver(function)
        };
        let mut others = owner
            .into_iter()
            .flat_map(|owner| self.resolver.ancestors(owner))
            .flat_map(|ty| self.resolver.methods(ty).to_vec())
            .chain(code.function_ids().map(|id| function.to(id)).filter(is_beside));
        others.any(|other| {
            let declared = &self.resolver[other];
            if (declared.name, declared.kind) != (name, kind)
                || declared.params.len() != count
                || !self.names.can_see(other.file, declared.visibility)
            {
                return false;
            }
            let theirs = types(other);
            let may_take = |(position, theirs): (usize, &Ty)| match (own.get(position), exact.get(position)) {
                (Some(own), Some(true)) => own == theirs,
                (Some(own), _) => may_share_values(self.names, own, theirs),
                _ => true,
            };
            theirs != own && theirs.iter().enumerate().all(may_take)
        })
    }
}

/// Whether an argument that was built for the type `own` may also be accepted as an `other`.
fn may_share_values(names: Names, own: &Ty, other: &Ty) -> bool {
    match (own, other) {
        (Ty::Instance(own, _), Ty::Instance(other, _)) => {
            let is_open = |ty: &TypeKey| names.resolver[*ty].kind == TypeKind::Interface;
            is_open(own) || is_open(other) || names.resolver.inherits(*other, *own)
        }
        (Ty::Instance(..), Ty::Primitive(_) | Ty::List(_)) => false,
        (Ty::Instance(..), Ty::Foreign(path, _)) if (names.behaviour().sample)(path) == Some(Sample::Buffer) => false,
        (Ty::Foreign(..), Ty::Primitive(_) | Ty::List(_) | Ty::Instance(..)) => {
            other.kind() == Some(PrimitiveKind::Text)
                && matches!(own, Ty::Foreign(path, _) if (names.behaviour().sample)(path) == Some(Sample::Text))
        }
        (Ty::List(element), _) => {
            **element == *other || matches!(other, Ty::List(_)) || other.kind() == Some(PrimitiveKind::Any)
        }
        _ => true,
    }
}
