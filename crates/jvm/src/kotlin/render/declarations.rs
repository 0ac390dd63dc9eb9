//! Looks up what the spelling of a test depends on in the declarations of the types that a plan names.

use itertools::{Itertools, chain};
use lacuna_ir::scenario::MockCall;
use lacuna_ir::{
    FileIr, FuncId, Function, FunctionKind, Home, Modifiers, Named, Node, PlanType, Sym, TypeDecl, TypeKind, TypeRef,
    Visibility,
};
use lacuna_language::layers::WIRED;
use lacuna_language::render::RenderResult;

use super::scenarios::{LAZY, is_named};
use super::terms::{TermRenderer, non_null};
use crate::kotlin::imports::escaped;

/// The libraries that are known to be written in Java. A Kotlin function that is named like a getter is no property.
const JAVA_PACKAGES: [&str; 4] = ["java.", "javax.", "jakarta.", "org.springframework."];

/// A parameter for which a call relies on the default.
pub struct OmittedParameter {
    pub name: Sym,
    /// The default has the same value in each call.
    pub is_constant: bool,
}

impl<'a> TermRenderer<'a> {
    fn declaration(&self, ty: &PlanType) -> Option<(&'a FileIr, &'a TypeDecl)> {
        let PlanType::Named { name, .. } = non_null(ty) else { return None };
        let code = &self.home(name)?.facts.code;
        Some((code, code.types.iter().find(|declared| declared.name == name.last())?))
    }

    /// Renders a type for a cast or a capture, with a star for each type argument that is not known.
    pub fn checked_type(&mut self, ty: &PlanType) -> RenderResult {
        let class = self.ty(ty)?;
        Ok(match self.declaration(ty).map_or(0, |(_, declared)| declared.type_params.len()) {
            count @ 1.. if !class.contains('<') => format!("{class}<{}>", vec!["*"; count].join(", ")),
            _ => class,
        })
    }

    /// Imports a function if it is an extension that an object or a companion object declares.
    pub fn import_member_extension(&mut self, function: &Named) -> Result<(), String> {
        let (Some(file), [owners @ .., owner, name]) = (self.home(function), &function.path[..]) else { return Ok(()) };
        let code = &file.facts.code;
        let Some(class) = code.types.iter().find(|declared| declared.name == *owner) else { return Ok(()) };
        let is_extension = |&id: &FuncId| code[id].name == *name && code[id].modifiers.contains(Modifiers::EXTENSION);
        if !class.functions.iter().any(is_extension) {
            return Ok(());
        }
        let is_companion =
            |inner: &&TypeDecl| inner.kind == TypeKind::Alias && inner.modifiers.contains(Modifiers::SYNTHETIC);
        let companion = class.types.iter().map(|&id| &code[id]).find(is_companion).map(|inner| inner.name);
        let path = chain!(code.package, owners.iter().copied(), [*owner], companion).join(".");
        self.imports.extension(&path, name).map(drop)
    }

    /// The property by which Kotlin reads a getter of `owner`, if that type is written in Java or is a library's.
    pub fn java_property(&self, owner: &PlanType, getter: &str) -> Option<String> {
        let PlanType::Named { name, .. } = non_null(owner) else { return None };
        let is_java = match &name.home {
            Home::Workspace { file, .. } => file.extension().is_some_and(|extension| extension == "java"),
            Home::Library(package) => JAVA_PACKAGES.iter().any(|root| package.starts_with(root)),
            Home::Global => false,
        };
        let after =
            |prefix: &str| getter.strip_prefix(prefix).filter(|rest| is_java && rest.starts_with(char::is_uppercase));
        let Some(capitalized) = after("get") else { return after("is").map(|_| getter.into()) };
        // Kotlin lowers a leading abbreviation as a whole, as in `uriString` for `getURIString`.
        let (first, rest) = capitalized.split_at_checked(1)?;
        (!rest.starts_with(char::is_uppercase)).then(|| escaped(&(first.to_lowercase() + rest)))
    }

    /// Whether the subject's file declares a setter of this name, and no ordinary function.
    pub fn has_only_setter(&self, name: Sym) -> bool {
        let has = |kind| self.source.facts.code.functions.iter().any(|it| (it.name, it.kind) == (name, kind));
        has(FunctionKind::Setter) && !has(FunctionKind::Named)
    }

    /// Whether a test can assign a property of an object of this type.
    pub fn can_assign(&self, ty: &PlanType, property: Sym) -> bool {
        self.declaration(ty).is_some_and(|(code, declared)| {
            declared.fields.iter().map(|&id| &code[id]).any(|field| {
                field.name == property
                    && field.visibility == Visibility::Public
                    && !field.modifiers.intersects(Modifiers::FINAL | Modifiers::GUARDED)
            })
        })
    }

    /// Whether a type of the workspace names one of these classes as a supertype.
    pub fn extends_any(&self, ty: &PlanType, classes: &[&str]) -> bool {
        let bases = self.declaration(ty).into_iter().flat_map(|(_, declared)| &declared.supertypes);
        bases.filter_map(TypeRef::last_name).any(|base| classes.contains(&base.as_str()))
    }

    /// Whether a type is a final class. Spring's compiler plugin opens the classes that its annotations mark.
    pub fn is_final(&self, ty: &PlanType) -> bool {
        self.declaration(ty).is_some_and(|(code, declared)| {
            let is_opened = declared.annotations.iter().any(|&annotation| {
                matches!(code[annotation], Node::Annotation { target, .. }
                    if code[target].last_name().is_some_and(|name| WIRED.contains(&name.as_str())))
            });
            declared.kind != TypeKind::Interface && !declared.modifiers.contains(Modifiers::ABSTRACT) && !is_opened
        })
    }

    /// Whether a call on a mock of the type `mock` is that of a suspending function of Spring Data's coroutine
    /// repositories. Those that return a flow do not suspend.
    pub fn inherits_suspending(&self, mock: &PlanType, call: &MockCall) -> bool {
        let is_coroutine = |base: &TypeRef| base.last_name().is_some_and(|name| name.starts_with("Coroutine"));
        self.declaration(mock).is_some_and(|(code, declared)| {
            declared.supertypes.iter().any(is_coroutine)
                && declared.functions.iter().all(|&id| code[id].name != call.method)
        }) && !call.results.iter().any(|ty| is_named(ty, LAZY))
    }

    fn method(&self, ty: &PlanType, name: Sym) -> Option<(&'a FileIr, &'a Function)> {
        let (code, declared) = self.declaration(ty)?;
        let namesakes = declared.functions.iter().map(|&id| &code[id]).filter(|method| method.name == name);
        Some((code, namesakes.exactly_one().ok()?))
    }

    /// Whether a call on a mock of the type `mock` has its arguments in the order of the parameters.
    pub fn is_in_order(&self, mock: &PlanType, call: &MockCall) -> bool {
        let names =
            self.method(mock, call.method).into_iter().flat_map(|(code, it)| it.params.iter().map(|&id| code[id].name));
        call.args.iter().all(|arg| !arg.is_named) || names.eq(call.args.iter().map(|arg| arg.name))
    }

    /// The parameters that a call on a mock of the type `mock` leaves out.
    pub fn omitted_parameters(&self, mock: &PlanType, call: &MockCall) -> Vec<OmittedParameter> {
        let Some((code, method)) = self.method(mock, call.method) else { return Vec::new() };
        let positional = call.args.iter().filter(|arg| !arg.is_named).count();
        let params = method.params.iter().skip(positional).map(|&id| &code[id]);
        let omitted = params.filter(|param| call.args.iter().all(|arg| arg.name != param.name)).filter_map(|param| {
            let is_constant = !matches!(code[param.default?], Node::Call { .. } | Node::New { .. });
            Some(OmittedParameter { name: param.name, is_constant })
        });
        omitted.collect()
    }
}
