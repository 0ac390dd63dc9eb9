//! Classifies a class, or a file's top-level functions, into an architectural layer such as controller or repository.
//!
//! The strongest evidence decides. In order, that is: an annotation on the class, its routes, a library supertype, its
//! name, an annotation on a method, the libraries that it uses, the names of its file and folder, and whether its
//! fields are all collaborators.

use heck::ToSnakeCase;
use lacuna_ir::{
    FileId, FuncId, FuncKey, FunctionKind, Layer, Modifiers, Node, NodeId, Sym, TypeKey, TypeKind, VarKey,
};
use lacuna_language::layers::{LayerSigns, NAMES, OUTSIDE, STORES, WIRED};

use crate::index::Index;
use crate::resolve::{Callee, Resolver, Ty, alternatives, simple_name};

pub fn of_type(resolver: &Resolver, index: &Index, ty: TypeKey) -> Layer {
    let classifier = LayerClassifier::new(resolver, ty.file);
    let methods = resolver.methods(ty);
    classifier
        .by_annotations(ty.file, &resolver[ty].annotations)
        .or_else(|| by_routes(resolver, index, &methods))
        .or_else(|| classifier.by_declaration(ty))
        .or_else(|| classifier.by_libraries(fields(resolver, ty), &methods))
        .or_else(|| classifier.by_place().filter(|_| has_behaviour(resolver, &methods)))
        .or_else(|| holds_only_collaborators(resolver, ty).then_some(Layer::Service))
        .unwrap_or(Layer::Domain)
}

/// Whether a type is a collaborator, which tests of the code that uses it would replace with a mock.
pub fn is_collaborator(resolver: &Resolver, ty: TypeKey) -> bool {
    resolver.remember_collaborator(ty, || has_signs_of_collaborator(resolver, ty))
}

fn has_signs_of_collaborator(resolver: &Resolver, ty: TypeKey) -> bool {
    let classifier = LayerClassifier::new(resolver, ty.file);
    let code = resolver.code(ty.file);
    let declared = &resolver[ty];
    let is_wired = |&annotation: &NodeId| {
        let Node::Annotation { target, .. } = code[annotation] else { return false };
        code[target].last_name().is_some_and(|name| WIRED.contains(&name.as_str()))
    };
    let is_function = |field: VarKey| matches!(resolver.var_ty(field), Ty::Signature(..));
    let is_other_layer = || {
        classifier
            .by_annotations(ty.file, &declared.annotations)
            .or_else(|| classifier.by_declaration(ty))
            .is_some_and(|it| it != Layer::Domain)
    };
    match declared.kind {
        TypeKind::Interface if resolver.subtypes(&Ty::instance(ty)).is_some() => false,
        TypeKind::Interface => {
            !declared.functions.is_empty() || fields(resolver, ty).any(is_function) || is_other_layer()
        }
        TypeKind::Class | TypeKind::Struct => {
            declared.annotations.iter().any(is_wired) || is_other_layer() || ends_in(&declared.name, OUTSIDE)
        }
        _ => false,
    }
}

/// Whether a value of this type is a connection to a database, or the workspace's wrapper around one.
pub fn is_database(resolver: &Resolver, file: FileId, ty: &Ty) -> bool {
    let classifier = LayerClassifier::new(resolver, file);
    let layer = match ty.core() {
        Ty::Foreign(path, _) => classifier.by_paths(&[path]),
        Ty::Instance(wrapper, _) if ends_in(&resolver[wrapper].name, "db database connection pool") => return true,
        Ty::Instance(wrapper, _) => classifier.by_libraries(fields(resolver, wrapper), &[]),
        _ => None,
    };
    layer == Some(Layer::Repository)
}

/// Whether a file declares a repository, or imports or calls a library for databases.
pub fn uses_database(resolver: &Resolver, file: FileId) -> bool {
    let (code, all) = (resolver.code(file), LayerClassifier::new(resolver, file));
    let Some(signs) = all.table.iter().find(|signs| signs.layer == Layer::Repository) else { return false };
    let classifier = LayerClassifier { table: std::slice::from_ref(signs), ..all };
    let is_repository = |id: lacuna_ir::TypeId| {
        classifier.by_annotations(file, &code[id].annotations).is_some()
            || resolver.foreign_supertypes(file.at(id)).into_iter().any(|it| lists(signs.supertypes, simple_name(it)))
    };
    let functions: Vec<_> = code.function_ids().map(|id| file.at(id)).collect();
    let imported: Vec<_> = code.imports.iter().map(|import| import.from).collect();
    code.type_ids().any(is_repository)
        || imported.iter().any(|path| STORES.iter().any(|word| path.to_lowercase().contains(word)))
        || classifier.by_paths(&imported).is_some()
        || classifier.by_libraries(code.var_ids().map(|id| file.at(id)), &functions).is_some()
}

fn fields(resolver: &Resolver, ty: TypeKey) -> impl Iterator<Item = VarKey> {
    let all = resolver[ty].fields.iter().map(move |&field| ty.to(field));
    all.filter(|&field| !resolver[field].modifiers.contains(Modifiers::STATIC))
}

/// Whether a class has collaborators and no data of its own other than settings. A field of the class's own supertype,
/// as in a decorator, does not count as a collaborator.
fn holds_only_collaborators(resolver: &Resolver, ty: TypeKey) -> bool {
    let is_other = |field: &VarKey| {
        resolver
            .var_ty(*field)
            .declaration()
            .is_some_and(|it| !resolver.inherits(ty, it) && is_collaborator(resolver, it))
    };
    let is_setting = |&field: &VarKey| {
        let held = resolver.var_ty(field);
        (held.kind().is_some() && resolver[field].modifiers.contains(Modifiers::FINAL))
            || (matches!(held.core(), Ty::Foreign(..)) && resolver.contents(ty.file, &held).is_none())
    };
    let (collaborators, others): (Vec<_>, Vec<_>) = fields(resolver, ty).partition(is_other);
    matches!(resolver[ty].kind, TypeKind::Class | TypeKind::Struct)
        && !collaborators.is_empty()
        && others.iter().all(is_setting)
}

/// The layer of the functions of a file that belong to no type.
pub fn of_file(resolver: &Resolver, index: &Index, file: FileId) -> Layer {
    let classifier = LayerClassifier::new(resolver, file);
    let code = resolver.code(file);
    let is_free = |&id: &FuncId| code.enclosing_type(id).is_none() && code.receiver_type(id).is_none();
    let functions: Vec<_> = code.function_ids().filter(is_free).map(|id| file.at(id)).collect();
    by_routes(resolver, index, &functions)
        .or_else(|| classifier.by_libraries([].into_iter(), &functions))
        .or_else(|| classifier.by_place())
        .unwrap_or(Layer::Domain)
}

pub fn of_function(resolver: &Resolver, index: &Index, function: FuncKey) -> Layer {
    match resolver.owner(function) {
        Some(ty) => of_type(resolver, index, ty),
        None => of_file(resolver, index, function.file),
    }
}

/// Matches the declarations of one file against its language's table of layer signs.
struct LayerClassifier<'a> {
    resolver: &'a Resolver<'a>,
    file: FileId,
    table: &'static [LayerSigns],
}

impl<'a> LayerClassifier<'a> {
    fn new(resolver: &'a Resolver<'a>, file: FileId) -> Self {
        LayerClassifier { resolver, file, table: resolver.program.language(file).layers.signs }
    }

    /// The first layer in the table whose signs satisfy `shows`.
    fn first(&self, shows: impl Fn(&LayerSigns) -> bool) -> Option<Layer> {
        self.table.iter().find(|signs| shows(signs)).map(|signs| signs.layer)
    }

    fn by_annotations(&self, file: FileId, annotations: &[NodeId]) -> Option<Layer> {
        let paths = annotations.iter().flat_map(|&annotation| self.resolver.library_annotations(file.at(annotation)));
        let names: Vec<_> = paths.map(simple_name).collect();
        self.first(|signs| names.iter().any(|name| lists(signs.annotations, name)))
    }

    /// Classifies a type by its supertypes, its name and the annotations of its methods.
    fn by_declaration(&self, ty: TypeKey) -> Option<Layer> {
        let resolver = self.resolver;
        let supertypes = || resolver.foreign_supertypes(ty).into_iter().map(simple_name);
        self.first(|signs| supertypes().any(|name| lists(signs.supertypes, name)))
            .or_else(|| resolver.ancestors(ty).find_map(|ancestor| by_name(&resolver[ancestor].name)))
            .or_else(|| {
                resolver.methods(ty).iter().find_map(|&it| self.by_annotations(it.file, &resolver[it].annotations))
            })
    }

    fn by_libraries(&self, fields: impl Iterator<Item = VarKey>, functions: &[FuncKey]) -> Option<Layer> {
        let resolver = self.resolver;
        let params =
            functions.iter().flat_map(|&function| resolver[function].params.iter().map(move |&it| function.to(it)));
        let held = fields.chain(params).filter_map(|var| match resolver.var_ty(var).core() {
            Ty::Foreign(path, _) | Ty::Library(path) => Some(path),
            _ => None,
        });
        let called = functions.iter().flat_map(|&function| {
            let code = resolver.code(function.file);
            let nodes = code[function.id].body.into_iter().flat_map(|body| code.descendants(body));
            let calls = nodes.filter(|&node| matches!(code[node], Node::Call { .. }));
            calls.filter_map(move |call| match resolver.callee(function.to(call)) {
                Callee::Library(path) => Some(path),
                _ => None,
            })
        });
        self.by_paths(&held.chain(called).collect::<Vec<_>>())
    }

    fn by_paths(&self, paths: &[Sym]) -> Option<Layer> {
        let paths: Vec<_> = paths.iter().copied().flat_map(alternatives).collect();
        let is_below = |path: &str, start: &str| {
            path.strip_prefix(start)
                .is_some_and(|rest| !rest.starts_with(|next: char| next.is_lowercase() || next == '-'))
        };
        self.first(|signs| {
            signs.libraries.split_whitespace().any(|start| paths.iter().any(|path| is_below(path, start)))
        })
    }

    /// Classifies by the name of the file or of its folder.
    fn by_place(&self) -> Option<Layer> {
        let path = self.resolver.program.path(self.file);
        // A module that is called `billing-service` says nothing about its files.
        let folder = path.parent().filter(|&folder| folder != self.resolver.program.module_root(self.file));
        [path.file_stem(), folder.and_then(|it| it.file_name())].into_iter().find_map(|name| by_name(name?.to_str()?))
    }
}

fn by_routes(resolver: &Resolver, index: &Index, functions: &[FuncKey]) -> Option<Layer> {
    let declares = |&function: &FuncKey| index.declares_route(function) && resolver[function].body.is_some();
    functions.iter().any(declares).then_some(Layer::Controller)
}

/// Whether a type has hand-written methods. The errors and plain data classes in a `service` folder are not services.
fn has_behaviour(resolver: &Resolver, methods: &[FuncKey]) -> bool {
    methods.iter().any(|&method| resolver[method].is_written() && resolver[method].kind == FunctionKind::Named)
}

fn by_name(name: &str) -> Option<Layer> {
    NAMES.iter().find(|row| ends_in(name, row.1)).map(|row| row.0)
}

/// Whether the last word of a name, in the singular and without `Impl`, is one of the space-separated `endings`.
fn ends_in(name: &str, endings: &str) -> bool {
    let words = format!("_{}", name.to_snake_case());
    let words = words.trim_end_matches("_impl");
    let singular = words.strip_suffix("ies").map_or_else(|| words.trim_end_matches('s').into(), |it| format!("{it}y"));
    let ends_it = |end: &str| singular.strip_suffix(end).is_some_and(|rest| rest.ends_with('_'));
    endings.split(' ').any(ends_it)
}

fn lists(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}
