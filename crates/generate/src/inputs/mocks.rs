//! Builds mocks for collaborators. Each mock has stubs only for the members that the code under test was seen to use.

use lacuna_ir::{
    FuncKey, FunctionKind, Modifiers, Node, NodeId, PlanType, PrimitiveKind, Sym, Term, TypeKey, TypeKind, Visibility,
};
use lacuna_language::behaviour::{MockStyle, Sample};
use lacuna_language::layers::WIRED;
use lacuna_language::writer::TestWriter;
use lacuna_semantic::layers;
use lacuna_semantic::resolve::{Space, Symbol, Ty};

use super::signature::bindings;
use super::{Addition, BuildResult, BuiltValue, InputBuilder, Optionality, Recipe, Slot};
use crate::executor::Data;
use crate::names::{inherited_result, results_in};

/// An interface with more methods than this is mocked instead of being written out as an object literal.
const MAX_WRITTEN_METHODS: usize = 3;

impl InputBuilder<'_> {
    pub(super) fn can_mock(&self, ty: &Ty) -> bool {
        let behaviour = self.names.behaviour();
        let program = self.resolver.program;
        let lacks_library =
            |writer: &dyn TestWriter| writer.missing_mock_library(&program.profile(self.names.file)).is_some();
        if behaviour.mock_library.is_some() && program.language(self.names.file).test_writer().is_ok_and(lacks_library)
        {
            return false;
        }
        match ty {
            _ if self.is_function_dependency(ty) => true,
            Ty::Instance(declared, _) if self.resolver.subtypes(ty).is_none() => match self.resolver[*declared].kind {
                TypeKind::Interface => {
                    // A scenario's stub declares all methods of an interface that it cannot embed.
                    behaviour.mock_style != MockStyle::EmbeddingStruct
                        || self.catalog.is_for_scenarios
                        || !self.resolver[*declared].name.is_empty()
                }
                TypeKind::Class if self.names.behaviour().mock_style == MockStyle::ObjectLiteral => true,
                // Where classes are final by default, the mock library can mock final classes.
                TypeKind::Class if self.names.behaviour().classes_are_final && self.is_collaborator(ty) => {
                    self.resolver.sole_instance(*declared).is_none()
                }
                TypeKind::Class => self.resolver.ancestors(*declared).all(|ty| {
                    let methods = self.resolver.methods(ty);
                    let modifiers = methods.iter().map(|&method| self.resolver[method].modifiers);
                    !modifiers.chain([self.resolver[ty].modifiers]).any(|it| it.contains(Modifiers::FINAL))
                }),
                _ => false,
            },
            // There is no telling whether a library type can be mocked, except where a mock is only a cast.
            Ty::Foreign(..) if self.is_library_collaborator(ty) => true,
            Ty::Foreign(..) => {
                self.names.behaviour().mock_style == MockStyle::ObjectLiteral
                    && matches!(self.sample(ty), None | Some(Sample::EmptyRecord))
            }
            Ty::Unknown | Ty::Intersection(_) | Ty::Param(..) | Ty::Library(_) | Ty::Object(_) => {
                self.names.behaviour().mock_style == MockStyle::ObjectLiteral
            }
            _ => false,
        }
    }

    pub(super) fn is_collaborator(&self, ty: &Ty) -> bool {
        self.catalog.mocks_collaborators
            && (ty.declaration().is_some_and(|it| layers::is_collaborator(self.resolver, it))
                || self.is_own_logger(ty)
                || self.is_function_dependency(ty)
                || self.is_library_collaborator(&ty.core()))
    }

    /// Whether a type is the project's own logger, which would print while the test runs. Only a mock that is an object
    /// literal can stand for any such class.
    fn is_own_logger(&self, ty: &Ty) -> bool {
        self.shapes_by_usage() && ty.declaration().is_some_and(|class| self.resolver[class].name.ends_with("Logger"))
    }

    /// Whether the receiver depends on a function of this type whose calls matter, unlike those of a clock.
    fn is_function_dependency(&self, ty: &Ty) -> bool {
        let is_allowed = self.catalog.is_for_scenarios && self.names.behaviour().collaborators.mocks_functions;
        is_allowed
            && matches!(self.open[..], [(Slot::RECEIVER, _)] | [(Slot::RECEIVER, _), (_, None)])
            && matches!(self.underlying(ty), Ty::Signature(params, result)
                if !params.is_empty() || results_in(&result).iter().all(|it| it.kind() == Some(PrimitiveKind::Error)))
    }

    /// Whether a scenario mocks a library's type: one that tests are known to mock, or one that a service depends on
    /// and that has no sample value.
    fn is_library_collaborator(&self, ty: &Ty) -> bool {
        let Ty::Foreign(path, _) = ty else { return false };
        // A hand-written mock needs the type's methods, which are not known.
        if self.names.behaviour().mock_style == MockStyle::EmbeddingStruct {
            return false;
        }
        let is_of_service = || self.open[0].1.is_some_and(|receiver| layers::is_collaborator(self.resolver, receiver));
        self.catalog.is_for_scenarios
            && ((self.names.behaviour().collaborators.is_mocked)(path)
                || self.is_generated_model(path)
                || (self.is_dependency() && self.sample(ty).is_none() && is_of_service()))
    }

    /// Whether a type that the workspace does not declare is a model which the build generates into the project's own
    /// packages.
    fn is_generated_model(&self, path: &str) -> bool {
        let (program, file) = (self.resolver.program, self.names.file);
        let package = program.package_of(file).unwrap_or_default();
        let shared = path.split('.').zip(package.split('.')).take_while(|(ours, theirs)| ours == theirs).count();
        (self.names.behaviour().collaborators.is_generated_model)(path, &program.profile(file))
            && shared >= package.split('.').count().clamp(1, 3)
    }

    pub(super) fn is_usually_mocked(&self, ty: TypeKey) -> bool {
        let code = self.resolver.code(ty.file);
        let declared = &self.resolver[ty];
        let is_wired = |&annotation: &NodeId| {
            matches!(code[annotation], Node::Annotation { target, .. }
                if code[target].last_name().is_some_and(|name| WIRED.contains(&name.as_str())))
        };
        match declared.kind {
            TypeKind::Interface if self.names.semantics().typing.interfaces_are_shapes => {
                declared.functions.len() > MAX_WRITTEN_METHODS
            }
            TypeKind::Interface => self.names.behaviour().mock_library.is_some_and(|library| {
                self.resolver.program.profile(self.names.file).library(library).is_some_and(|library| library.uses > 0)
            }),
            _ => declared.annotations.iter().any(is_wired),
        }
    }

    pub(super) fn mock(&mut self, ty: &Ty) -> BuildResult {
        let resolver = self.names.resolver;
        // A struct that embeds the interface has a field of its name, which would hide a method of that name.
        let hides_method = |key: TypeKey| !resolver.members_named(key, resolver[key].name).is_empty();
        if self.names.behaviour().mock_style == MockStyle::EmbeddingStruct && ty.declaration().is_some_and(hides_method)
        {
            return Err(self.cannot_make(ty));
        }
        let object = self.open.last().map_or(Slot::CALL, |open| open.0);
        let has_properties = self.catalog.is_for_scenarios && self.names.semantics().typing.erased;
        let (mut members, mut values) =
            if has_properties { self.properties(ty, Vec::new())? } else { Default::default() };
        let was_apart = self.is_outside_test;
        self.is_outside_test |= self.names.behaviour().mock_style == MockStyle::EmbeddingStruct;
        // A scenario's stubs are steps of their own.
        let additions = if self.catalog.is_for_scenarios { Vec::new() } else { self.additions(object) };
        let answers = additions.into_iter().map(|(slot, addition)| match addition {
            Addition::Stub { name, is_call } => Ok((name, self.member_stub(slot.part(0), ty, name, is_call)?)),
            _ => Err(self.cannot_make(ty)),
        });
        let answers: BuildResult<Vec<_>> = answers.collect();
        self.is_outside_test = was_apart;
        for (name, (term, recipe)) in answers? {
            members.push((name, term));
            values.push(recipe);
        }
        let mut names: Vec<_> = members.iter().map(|member| member.0).collect();
        if self.names.behaviour().collaborators.mocks_functions && matches!(self.underlying(ty), Ty::Signature(..)) {
            names.push(self.name);
            values.push(Recipe::Known(Data::Undefined));
        }
        let recipe = Recipe::Mock {
            ty: ty.declaration().filter(|_| self.names.behaviour().mock_style != MockStyle::ObjectLiteral),
            mocked: ty.clone(),
            names,
            values,
        };
        let is_anonymous = self.names.behaviour().mock_style == MockStyle::EmbeddingStruct
            && ty.declaration().is_some_and(|key| resolver[key].name.is_empty());
        let written = if is_anonymous { PlanType::Unnamed } else { self.names.ty(ty)? };
        let made = BuiltValue::exact(Term::Mock { ty: written, members }, recipe);
        // A generic type is mocked as its raw type.
        Ok(if matches!(ty, Ty::Instance(_, args) if args.is_empty()) { made } else { made.inexact() })
    }

    /// Builds the stub for the member `name` of a mock of the type `ty`. `is_call` says whether the code calls the
    /// member or only reads it.
    fn member_stub(&mut self, slot: Slot, ty: &Ty, name: Sym, is_call: bool) -> BuildResult<(Term, Recipe)> {
        let anything = self.resolver.primitive(self.names.file, PrimitiveKind::Any);
        let member = self.resolver.member(ty, name, if is_call { Space::Callable } else { Space::Value });
        let (params, result) = match member {
            Some(Symbol::Function(method)) if self.resolver[method].kind == FunctionKind::Named => {
                self.signature_of(ty, method)?
            }
            _ if let Some(result) = ty.declaration().and_then(|ty| inherited_result(self.resolver, ty, name)) => {
                (vec![PlanType::Unnamed], result)
            }
            _ if self.names.behaviour().mock_style != MockStyle::ObjectLiteral => return Err(self.cannot_make(ty)),
            _ => match self.resolver.member_ty(ty, name).core() {
                Ty::Signature(_, result) => (Vec::new(), (*result).clone()),
                _ if is_call => (Vec::new(), Ty::Unknown),
                Ty::Unknown | Ty::Library(_) => {
                    return self.named_value(name, slot, &anything, Optionality::Present)?.given();
                }
                _ => {
                    return self
                        .named_value(name, slot, &self.resolver.member_ty(ty, name), Optionality::Required)?
                        .given();
                }
            },
        };
        let (results, recipe) = match result {
            Ty::Unknown | Ty::Library(_) if self.names.behaviour().mock_style == MockStyle::ObjectLiteral => {
                let BuiltValue { term, recipe, .. } = self.named_value(name, slot, &anything, Optionality::Optional)?;
                (term.map(|term| (PlanType::Unnamed, term)).into_iter().collect(), Recipe::Stub(vec![recipe]))
            }
            _ => self.stub(slot, &result)?,
        };
        Ok((Term::Lambda { ty: PlanType::Unnamed, params, results }, recipe))
    }

    fn signature_of(&mut self, ty: &Ty, method: FuncKey) -> BuildResult<(Vec<PlanType>, Ty)> {
        let declared = &self.resolver[method];
        let types = bindings(self.names, method, Some(ty), &[]);
        let result = types.apply(&self.resolver.result(method));
        if self.names.behaviour().mock_style == MockStyle::ObjectLiteral {
            return Ok((Vec::new(), result));
        }
        let mut family = ty.declaration().into_iter().flat_map(|ty| self.resolver.ancestors(ty));
        let is_overloaded = family.any(|ty| {
            let methods = self.resolver.methods(ty);
            methods.iter().any(|&other| {
                self.resolver[other].name == declared.name
                    && !lacuna_semantic::resolve::same_signature(self.resolver.program, method, other)
            })
        });
        let is_variadic =
            declared.params.iter().any(|&it| self.resolver[method.to(it)].modifiers.contains(Modifiers::VARIADIC));
        if is_overloaded || is_variadic || !declared.type_params.is_empty() || declared.visibility != Visibility::Public
        {
            return Err(format!("`{}` cannot be given an answer", declared.name));
        }
        self.declares_exceptions |= !declared.throws.is_empty();
        let params: Vec<_> =
            declared.params.iter().map(|&it| types.apply(&self.resolver.var_ty(method.to(it)))).collect();
        Ok((self.names.all_spelled(&params)?, result))
    }
}
