//! Builds calls of the function under test, of constructors and of factories.

use std::rc::Rc;

use lacuna_ir::{
    FuncKey, FunctionKind, Home, Modifiers, Named, Parent, PlanType, PrimitiveKind, Sym, Term, TypeKind, TypeParam,
    VarId, Visibility,
};
use lacuna_semantic::resolve::{Arguments, Ty};

use super::constructions::Construction;
use super::signature::{Signature, bindings, usual_type_args};
use super::{BuildResult, BuiltValue, Choice, InputBuilder, Optionality, Recipe, Slot};
use crate::names::results_in;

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
        let class = self.resolver.owner(*function).map(|class| &self.resolver[class]);
        self.subject_noun = crate::words::subject_noun(&declared.name, class.map_or("", |class| &class.name));
        let is_static = declared.modifiers.contains(Modifiers::STATIC)
            || class.is_some_and(|class| class.kind == TypeKind::Namespace);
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
            // A string that matches a pattern differs from the other inputs already.
            if matches!(choice, Choice::Matching(_)) && self.choices.get(&slot.join(inner)) == Some(&Choice::Another) {
                self.choices.remove(&slot.join(inner));
            }
            self.choices.entry(slot.join(inner)).or_insert_with(|| match *choice {
                Choice::Adds(object, addition) => Choice::Adds(slot.join(object), addition),
                _ => choice.clone(),
            });
        }
        Ok(())
    }
}
