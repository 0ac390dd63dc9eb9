//! Integration drafts: a repository's method is called on the database that the project's own tests set up.

use std::sync::Arc;

use itertools::Itertools;
use lacuna_ir::{
    Expectation, FileId, FuncKey, FunctionKind, Helper, Home, Layer, Modifiers, Named, Parent, PrimitiveKind, Role,
    Stage, Subject, Term, TestKind, TypeKind, VarId, Visibility,
};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::rules::ModuleUnit;
use lacuna_semantic::layers;
use lacuna_semantic::resolve::{Ty, simple_name};

use super::{Layered, Sketch, single, stages};
use crate::inputs::{self, Catalog, Choices, Shared, Signature};
use crate::names::{Names, results_in};

/// A test helper whose name contains one of these words is assumed not to return a real database.
const FAKES: [&str; 4] = ["mock", "fake", "stub", "spy"];

pub enum SetUp {
    Stage(Stage),
    /// A test helper that sets up the database, with the type that the helper returns.
    Helper(Ty, Helper),
}

pub fn is_lacking(layered: &Layered, function: FuncKey) -> bool {
    let resolver = layered.names.resolver;
    // An interface is tested through its implementations. One that extends a library's interface is tested itself,
    // because a framework implements it.
    let is_real = match resolver.owner(function) {
        Some(ty) if resolver[ty].name.is_empty() => false,
        Some(ty) if resolver[ty].kind == TypeKind::Interface => !resolver.foreign_supertypes(ty).is_empty(),
        Some(ty) => resolver[function].body.is_some() && !resolver[ty].modifiers.contains(Modifiers::ABSTRACT),
        None => !needs(layered.names, function).is_empty(),
    };
    let has_container = !resolver.program.language(function.file).layers.containers.is_empty();
    let is_factory = || {
        results_in(&resolver.result(function))
            .first()
            .and_then(Ty::declaration)
            .is_some_and(|ty| layers::of_type(resolver, layered.index, ty) == Layer::Repository)
    };
    let is_injection = has_container && resolver[function].name.starts_with("set");
    is_real
        && !resolver[function].modifiers.contains(Modifiers::STATIC)
        && !is_injection
        && layers::of_function(resolver, layered.index, function) == Layer::Repository
        && !is_factory()
        && !layered.calls_in_tests(function).any(|call| !has_container || stages::is_staged(resolver, call.file))
}

/// The database types that a function needs: those among the fields of its type, or among its parameters if it is not a
/// method.
fn needs(names: Names, function: FuncKey) -> Vec<Ty> {
    let resolver = names.resolver;
    let held = match resolver.owner(function) {
        Some(owner) => {
            resolver.ancestors(owner).flat_map(|ty| resolver[ty].fields.iter().map(move |&it| ty.to(it))).collect_vec()
        }
        None => resolver[function].params.iter().map(|&param| function.to(param)).collect(),
    };
    held.into_iter()
        .map(|var| resolver.var_ty(var))
        .filter(|ty| layers::is_database(resolver, names.file, ty))
        .collect()
}

pub fn set_up(layered: &Layered, function: FuncKey) -> Result<SetUp, String> {
    let (names, resolver) = (layered.names, layered.names.resolver);
    if !resolver.program.language(names.file).layers.containers.is_empty() {
        let models = layered.stages.get_or_init(|| stages::models(names, layered.index));
        let stage = resolver.owner(function).and_then(|repository| stages::best(names, models, repository));
        return stage
            .map(SetUp::Stage)
            .ok_or("no test of the module starts a container that a new test could share".into());
    }
    let own = resolver.owner(function).map(Ty::instance);
    let wanted = own.into_iter().chain(needs(names, function)).collect_vec();
    let program = resolver.program;
    let is_near = |&file: &FileId| {
        program.role(file).is_test_code()
            && (program.platform(file), program.module_root(file))
                == (program.platform(names.file), program.module_root(names.file))
    };
    let files = program.file_ids().filter(is_near).sorted_by_key(|&file| !is_beside(names, file));
    let mut functions = files.flat_map(|file| program.code(file).function_ids().map(move |id| file.at(id)));
    let found = functions.find_map(|function| helper(names, function, &wanted));
    found.ok_or("no helper of the module's tests gives the database that it needs".into())
}

fn is_beside(names: Names, file: FileId) -> bool {
    let folder = |file| names.resolver.program.source(file).path.parent();
    folder(file) == folder(names.file)
}

fn helper(names: Names, function: FuncKey, wanted: &[Ty]) -> Option<SetUp> {
    let (resolver, declared) = (names.resolver, &names.resolver[function]);
    let may_give = if names.semantics().modules.runs_on_import {
        resolver.program.role(function.file) == Role::TestSupport
    } else {
        declared.returns.is_some()
    };
    let is_free = may_give
        && declared.parent == Parent::TOP_LEVEL
        && declared.receiver.is_none()
        && declared.type_params.is_empty();
    if !is_free
        || declared.kind != FunctionKind::Named
        || FAKES.iter().any(|it| declared.name.to_lowercase().contains(it))
    {
        return None;
    }
    let (mut results, is_async) = match resolver.result(function) {
        Ty::Foreign(path, args) if simple_name(path) == "Promise" => (args.to_vec(), true),
        result => (results_in(&result), declared.modifiers.contains(Modifiers::ASYNC)),
    };
    let has_trailing_results = names.behaviour().error_style == ErrorStyle::ReturnedValue;
    let gives_error =
        has_trailing_results && results.pop_if(|last| last.kind() == Some(PrimitiveKind::Error)).is_some();
    let is_cleanup = |last: &mut Ty| matches!(last, Ty::Signature(params, result) if params.is_empty() && results_in(result).is_empty());
    let returns_cleanup = has_trailing_results && results.pop_if(is_cleanup).is_some();
    let ty = results.into_iter().exactly_one().ok()?;
    let is_wanted = |it: &Ty| *it == ty || (it.declaration().is_some() && *it == ty.core());
    let is_needed = |&&param: &&VarId| {
        let param = &resolver[function.to(param)];
        param.default.is_none() && !param.modifiers.intersects(Modifiers::OPTIONAL | Modifiers::VARIADIC)
    };
    let takes_test = match declared.params.iter().filter(is_needed).collect_vec()[..] {
        [] => false,
        [&only] => match resolver.var_ty(function.to(only)).core() {
            Ty::Foreign(path, _)
                if resolver.program.language(names.file).layers.test_handles.contains(&path.as_str()) =>
            {
                true
            }
            _ => return None,
        },
        _ => return None,
    };
    // Importing a file with tests would run them. So the helper must be in a file without tests, or in the test's own
    // package, where it needs no import.
    let name = match resolver.program.role(function.file) {
        _ if names.semantics().modules.unit != ModuleUnit::File && is_beside(names, function.file) => {
            Named { home: Home::Global, path: vec![declared.name], visibility: Visibility::Public }
        }
        Role::TestSupport => names.function(function).ok()?,
        _ => return None,
    };
    let file = resolver.program.source(function.file).path.clone();
    let helper = Helper { function: name, file, takes_test, is_async, returns_cleanup, gives_error };
    wanted.iter().any(is_wanted).then_some(SetUp::Helper(ty, helper))
}

pub fn plan(layered: &Layered, shared: &Arc<Shared>, function: FuncKey) -> Result<Sketch, String> {
    let (names, resolver) = (layered.names, layered.names.resolver);
    let signature = Signature::of(names, function)?;
    let (ty, term) = match (set_up(layered, function)?, resolver.owner(function)) {
        (SetUp::Helper(ty, helper), _) => (ty, Term::HelperCall(Box::new(helper))),
        (SetUp::Stage(stage), Some(owner)) if resolver[owner].type_params.is_empty() => {
            (Ty::instance(owner), Term::Injected(names.declared_type(owner)?, Box::new(stage)))
        }
        _ => return Err("it is generic, so no container holds it".into()),
    };
    let call = inputs::call(names, &Catalog::providing(shared, ty, term), &signature, &Choices::new(), None)?;
    if call.term.helper().is_none() && call.term.stage().is_none() {
        return Err("no way was found to hand it the database of the tests".into());
    }
    let subject = Subject { declares_exceptions: call.declares_exceptions, ..signature.subject };
    let plan = single(TestKind::Integration, subject, call.term, "the database".into(), Expectation::Draft);
    Ok((plan, Some("what the database holds is for a person to say".into())))
}
