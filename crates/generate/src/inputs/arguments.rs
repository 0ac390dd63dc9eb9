//! Builds the arguments of a call, and makes sure that they select the intended overload.

use lacuna_ir::{
    FuncKey, Function, FunctionKind, Literal, Modifiers, Node, NodeId, Origin, Parent, PlanType, PrimitiveKind, Term,
    TypeKey, TypeKind, TypeRef, VarKey,
};
use lacuna_language::behaviour::Sample;
use lacuna_semantic::resolve::{Arguments, Ty};

use super::{BuildResult, InputBuilder, Optionality, Recipe, Slot};
use crate::executor::Data;
use crate::names::Names;

/// A constructor with more parameters than this gets its arguments by name.
const MAX_POSITIONAL: usize = 3;

impl InputBuilder<'_> {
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
        let has_names = self.resolver.semantics(self.names.file).calls.named_arguments;
        let mut is_named = has_names && self.needs_argument_names(function);
        for (position, key) in declared.params.iter().map(|&param| function.to(param)).enumerate() {
            let param = &self.resolver[key];
            let ty = types.apply(&self.parameter_type(function, key));
            if matches!(param.ty, Some(TypeRef::Array { .. })) {
                return Err(format!("`{}` is an array of fixed length", param.name));
            }
            let is_variadic = param.modifiers.contains(Modifiers::VARIADIC);
            is_named |= param.modifiers.contains(Modifiers::NAMED);
            // Named arguments that no parameter takes, and more positional ones after a named one, are left out.
            if is_variadic && is_named && self.names.semantics().calls.collects_named_arguments {
                let is_map = param.modifiers.contains(Modifiers::NAMED);
                recipes.push(Recipe::Known(if is_map {
                    Data::table(Vec::new(), false, false)
                } else {
                    Data::list(Vec::new())
                }));
                continue;
            }
            let need = match param.default.is_some() || param.modifiers.contains(Modifiers::OPTIONAL) {
                _ if is_variadic || self.names.is_marked(key, self.names.behaviour().non_null_marks) => {
                    Optionality::Present
                }
                false if slot != Slot::CALL && self.catalog.is_for_scenarios && self.rejects_null(key) => {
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

    /// Whether the first statements of a parameter's function require it not to be null, as `requireNonNull` does.
    fn rejects_null(&self, param: VarKey) -> bool {
        let code = self.resolver.code(param.file);
        let requires = |call: &NodeId| {
            let name = code.callee(*call).and_then(|callee| code[callee].last_name()).unwrap_or_default();
            ["NonNull", "otNull", "notEmpty", "noNullElements"].iter().any(|ending| name.ends_with(ending))
        };
        let is_unconditional = |call: NodeId| !code.ancestors(call).any(|outer| matches!(code[outer], Node::If { .. }));
        code.uses(param.id).any(|read| code.ancestors(read).take(3).find(requires).is_some_and(is_unconditional))
    }

    /// Whether a scenario names its arguments: those of a test fixture, and those of a constructor with so many
    /// that a reader could not tell them apart.
    fn needs_argument_names(&self, function: FuncKey) -> bool {
        let declared = &self.resolver[function];
        let params = || declared.params.iter().map(|&param| function.to(param));
        let is_fixture = self.resolver.program.role(function.file).is_test_code();
        self.catalog.is_for_scenarios
            && self.resolver.semantics(function.file).extensions.is_some()
            && params().all(|param| !self.resolver[param].modifiers.contains(Modifiers::VARIADIC))
            && (is_fixture || declared.kind == FunctionKind::Constructor && params().count() > MAX_POSITIONAL)
    }

    /// The type of a parameter. An untyped one accepts anything, unless the variable that holds its function has a
    /// type.
    fn parameter_type(&self, function: FuncKey, param: VarKey) -> Ty {
        // A fallback that the body assigns, such as an environment variable, does not show what callers pass.
        let says_nothing = |ty: &Ty| match ty {
            Ty::Library(_) => self.resolver[param].default.is_none(),
            _ => *ty == Ty::Unknown,
        };
        match (self.resolver.var_ty(param), self.resolver.declared_ty(param)) {
            (ty, None) if ty.members().iter().all(says_nothing) && !self.is_typed_outside(function) => {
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
