//! Describes the function under test as a test calls it: its name, its results and its type arguments.

use std::rc::Rc;

use lacuna_ir::text::Span;
use lacuna_ir::{
    FuncKey, FunctionKind, Key, Modifiers, Named, Node, Parent, PlanType, PrimitiveKind, Subject, TypeKey, TypeKind,
    TypeParam, VarKey, Visibility,
};
use lacuna_language::behaviour::{ErrorStyle, Sample};
use lacuna_semantic::resolve::{Arguments, Ty, simple_name};

use super::BuildResult;
use super::exported_objects::holder_of;
use super::returned_functions::Returned;
use crate::executor::settled;
use crate::names::{Names, results_in};
use crate::routes::ServedRoute;

/// The function under test, with a type chosen for each type parameter.
pub struct Signature {
    pub function: FuncKey,
    pub subject: Subject,
    /// The types of the subject's `results`.
    pub results: Vec<Ty>,
    /// The function returns this one, which a scenario calls in turn.
    pub returned: Option<Returned>,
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
    /// For a function that returns another, it is the signature of calling that.
    pub fn awaited(mut self, names: Names) -> Self {
        self.returned = Returned::by(names, self.function).filter(|_| !self.subject.is_async);
        if let Some(Returned { function, is_middleware, .. }) = self.returned {
            let result = Some(settled(&names.resolver.result(function)));
            self.results = Vec::from_iter(result.filter(|ty| !is_middleware && ty.kind() != Some(PrimitiveKind::Void)));
            self.subject.results = self.results.iter().map(|ty| names.ty_or_unnamed(ty)).collect();
            self.subject.is_async = names.resolver[function].modifiers.contains(Modifiers::ASYNC);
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
        let is_assignable = declared.kind == FunctionKind::Setter
            && resolver.semantics(function.file).extensions.is_some()
            && resolver.owner(function).is_some()
            && !declared.modifiers.intersects(Modifiers::STATIC | Modifiers::EXTENSION);
        if !is_constructor && !is_assignable && !matches!(declared.kind, FunctionKind::Named | FunctionKind::Getter) {
            return Err("it is not a function that a test can call by name".into());
        }
        if may_inherit_protection(names, function) {
            return Err("it overrides a method that may be protected".into());
        }
        if declared.name == "main" && declared.receiver.is_none() {
            return Err("it starts the whole program".into());
        }
        // Where a sequence can be made of any generator, the renderer iterates it.
        if declared.modifiers.contains(Modifiers::GENERATOR) && !names.semantics().collections.generators_are_sequences
        {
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
        Ok(Signature { function, subject, results, returned: None, route: None, owner, type_args, constant })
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
        let mentions =
            whole.match_indices(simple_name(base)).filter(|(at, _)| !whole[..*at].ends_with(char::is_alphanumeric));
        let mut rests = mentions.map(|(at, name)| &whole[at + name.len()..]);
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
pub(super) fn usual_type_args(names: Names, scope: Key<Parent>, params: &[TypeParam]) -> Vec<Ty> {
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
