//! Finds the test classes of a module that start a dependency-injection container, and the set-up that a new test class
//! has to copy from one of them to start the same container. Such a class is called a model.

use itertools::Itertools;
use lacuna_ir::{
    FileId, Home, Layer, Modifiers, Named, Node, NodeId, Parent, Stage, TypeKey, TypeKind, TypeRef, VarKey, Visibility,
    sym,
};
use lacuna_language::layers::Container;
use lacuna_semantic::index::Index;
use lacuna_semantic::layers;
use lacuna_semantic::resolve::{Resolver, Space, Symbol, Ty, simple_name};

use crate::names::Names;

/// These annotations concern only the model's own tests and not the container, so a new test class does not copy them.
const NOT_COPIED: [&str; 6] = ["DisplayName", "Sql", "SuppressWarnings", "Suppress", "TestMethodOrder", "Order"];
/// A test class with one of these annotations is disabled, so it is not used as a model.
const SWITCHED_OFF: [&str; 2] = ["Disabled", "Ignore"];

pub struct Model {
    class: TypeKey,
    container: &'static Container,
    /// The fields that hold a repository, each with the repository's type.
    repositories: Vec<(VarKey, TypeKey)>,
}

fn annotation_names(resolver: &Resolver, file: FileId, annotations: &[NodeId]) -> Vec<&'static str> {
    annotations.iter().flat_map(|&it| resolver.library_annotations(file.at(it))).map(simple_name).collect()
}

fn container(resolver: &Resolver, class: TypeKey) -> Option<&'static Container> {
    let names = resolver
        .ancestors(class)
        .flat_map(|it| annotation_names(resolver, it.file, &resolver[it].annotations))
        .collect_vec();
    let containers = resolver.program.language(class.file).layers.containers;
    containers
        .iter()
        .find(|it| names.contains(&it.annotation))
        .filter(|_| !names.iter().any(|it| SWITCHED_OFF.contains(it)))
}

fn classes(resolver: &Resolver, file: FileId) -> impl Iterator<Item = TypeKey> {
    let code = resolver.code(file);
    code.type_ids()
        .filter(|&id| code[id].parent == Parent::TOP_LEVEL && code[id].kind == TypeKind::Class)
        .map(move |id| file.at(id))
}

pub fn is_staged(resolver: &Resolver, file: FileId) -> bool {
    classes(resolver, file).any(|class| container(resolver, class).is_some())
}

pub fn models(names: Names, index: &Index) -> Vec<Model> {
    let (resolver, program) = (names.resolver, names.resolver.program);
    let place = |file| (program.source(file).language, program.module_root(file));
    // A file whose tests are declared by calls, as in Kotest, sets its classes up differently, so it has no models.
    let fits = |&file: &FileId| {
        program.role(file).is_test_code()
            && place(file) == place(names.file)
            && index.suite(file).tests.iter().all(|it| it.call.is_none())
    };
    let model = |class: TypeKey| {
        let container = container(resolver, class)?;
        let is_mock = |field: VarKey| {
            annotation_names(resolver, field.file, &resolver[field].annotations).iter().any(|it| it.contains("Mock"))
        };
        let fields = resolver[class].fields.iter().map(|&id| class.to(id)).filter(|&field| !is_mock(field));
        let typed = fields.filter_map(|field| Some((field, resolver.var_ty(field).declaration()?)));
        let repositories =
            typed.filter(|field| layers::of_type(resolver, index, field.1) == Layer::Repository).collect();
        Some(Model { class, container, repositories })
    };
    program.file_ids().filter(fits).flat_map(|file| classes(resolver, file)).filter_map(model).collect()
}

/// The set-up for a test of `repository`, from the best model that fits: the repository's own test class, or else a
/// class that tests other repositories, or else any.
pub fn best(names: Names, models: &[Model], repository: TypeKey) -> Option<Stage> {
    let resolver = names.resolver;
    let own_field = |model: &Model| {
        let is_own = resolver[model.class].name.starts_with(resolver[repository].name.as_str())
            && resolver.program.package_of(model.class.file) == resolver.program.package_of(repository.file)
            && !resolver[model.class].modifiers.contains(Modifiers::ABSTRACT);
        model.repositories.iter().find(|field| is_own && field.1 == repository).map(|field| resolver[field.0].name)
    };
    let stage = |model: &Model| {
        let path = resolver.program.source(model.class.file).path.clone();
        let injection = names.library(sym(model.container.injection))?;
        let (annotations, named, base) = Default::default();
        let stage = Stage { model: path, own_field: own_field(model), annotations, names: named, base, injection };
        // A slice, such as `@DataJpaTest`, starts only a part of the container. It has only the repositories that the
        // framework implements, which are interfaces.
        let holds_it = !model.container.is_slice || resolver[repository].kind == TypeKind::Interface;
        if stage.own_field.is_some() { Some(stage) } else { copied(names, model.class, stage).filter(|_| holds_it) }
    };
    let rank = |model: &&Model| (own_field(model).is_none(), model.repositories.is_empty(), !model.container.is_slice);
    models.iter().sorted_by_key(rank).find_map(stage)
}

/// Completes `stage` with the set-up that a new test class copies or inherits from the model `class`. Returns `None` if
/// that set-up lies in the class's members, or uses names that another file cannot use.
fn copied(names: Names, class: TypeKey, mut stage: Stage) -> Option<Stage> {
    let (resolver, code) = (names.resolver, names.resolver.code(class.file));
    let declared = &code[class.id];
    let takes_nothing = |base: TypeKey| {
        let constructors = resolver.constructors(base);
        resolver[base].type_params.is_empty()
            && (constructors.is_empty() || constructors.iter().any(|&it| resolver[it].params.is_empty()))
    };
    if declared.modifiers.contains(Modifiers::ABSTRACT) {
        let methods = resolver.ancestors(class).flat_map(|ty| resolver.methods(ty).to_vec()).collect_vec();
        let is_complete =
            takes_nothing(class) && methods.iter().all(|&it| !resolver[it].modifiers.contains(Modifiers::ABSTRACT));
        return Some(Stage { base: Some(names.declared_type(class).ok().filter(|_| is_complete)?), ..stage });
    }
    let is_shared =
        |modifiers: Modifiers, annotations: &[NodeId]| modifiers.contains(Modifiers::STATIC) && !annotations.is_empty();
    if code.vars.iter().any(|it| is_shared(it.modifiers, &it.annotations))
        || code.functions.iter().any(|it| is_shared(it.modifiers, &it.annotations))
        || declared.types.iter().any(|&it| is_shared(code[it].modifiers, &code[it].annotations))
    {
        return None;
    }
    match &resolver.supertypes(class)[..] {
        [] => {}
        [Ty::Instance(base, _)]
            if resolver[*base].modifiers.contains(Modifiers::ABSTRACT) && resolver[*base].kind == TypeKind::Class =>
        {
            stage = copied(names, *base, stage)?;
        }
        _ => return None,
    }
    let is_copied =
        |&&it: &&NodeId| !annotation_names(resolver, class.file, &[it]).iter().any(|name| NOT_COPIED.contains(name));
    for &annotation in declared.annotations.iter().filter(is_copied) {
        let first_name = |node: NodeId| match &code[node] {
            Node::Name { name, .. } => Some(*name),
            Node::Type(ty) if let TypeRef::Named { path, .. } = &**ty => path.first().copied(),
            _ => None,
        };
        for name in code.descendants(annotation).filter_map(first_name).filter(|it| it.starts_with(char::is_uppercase))
        {
            let named = match (
                resolver.import_of(class.file, name),
                resolver.lookup(class.to(Parent::TOP_LEVEL), name, Space::Type),
            ) {
                (_, Some(Symbol::Type(ty))) => names.declared_type(ty).ok()?,
                (Some(import), _) if !import.is_static => {
                    Named { home: Home::Library(import.from), path: vec![name], visibility: Visibility::Public }
                }
                (None, Some(Symbol::Library(path))) => names.library(path)?,
                _ => return None,
            };
            stage.names.push(Some(named).filter(|named| named.path == [name])?);
        }
        let lines = resolver.program.text(class.to(annotation)).lines().map(|line| line.trim()).join("\n\t\t");
        stage.annotations.push(lines);
    }
    Some(stage)
}
