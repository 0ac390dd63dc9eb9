//! Tells the layer of a class, or of a file's top-level functions.
//!
//! The surest sign decides: an annotation on the class, its routes, a library's supertype, its name, an annotation on a
//! method, the libraries that it uses, and last the names of its file and folder.

#[cfg(test)]
mod tests;

use heck::ToSnakeCase;

use crate::index::Index;
use crate::lang::layers::{NAMES, Signs};
use crate::model::*;
use crate::resolve::{Callee, Resolver, Ty, alternatives, simple_name};

pub fn of_type(resolver: &Resolver, index: &Index, ty: TypeKey) -> Layer {
    let judge = Judge::new(resolver, ty.file);
    let methods = resolver.methods(ty);
    let fields = resolver[ty].fields.iter().map(|&field| ty.to(field));
    let supertypes = || resolver.foreign_supertypes(ty).into_iter().map(simple_name);
    judge
        .by_annotations(ty.file, &resolver[ty].annotations)
        .or_else(|| by_routes(resolver, index, &methods))
        .or_else(|| judge.first(|signs| supertypes().any(|name| lists(signs.supertypes, name))))
        .or_else(|| resolver.ancestors(ty).find_map(|ancestor| by_name(&resolver[ancestor].name)))
        .or_else(|| methods.iter().find_map(|&method| judge.by_annotations(method.file, &resolver[method].annotations)))
        .or_else(|| judge.by_libraries(fields, &methods))
        .or_else(|| judge.by_place().filter(|_| has_behaviour(resolver, &methods)))
        .unwrap_or(Layer::Domain)
}

/// The layer of the functions of a file that belong to no type.
pub fn of_file(resolver: &Resolver, index: &Index, file: FileId) -> Layer {
    let (judge, code) = (Judge::new(resolver, file), resolver.code(file));
    let is_free = |&id: &FuncId| code.enclosing_type(id).is_none() && code.receiver_type(id).is_none();
    let functions: Vec<_> = code.function_ids().filter(is_free).map(|id| file.at(id)).collect();
    by_routes(resolver, index, &functions)
        .or_else(|| judge.by_libraries([].into_iter(), &functions))
        .or_else(|| judge.by_place())
        .unwrap_or(Layer::Domain)
}

pub fn of_function(resolver: &Resolver, index: &Index, function: FuncKey) -> Layer {
    match resolver.owner(function) {
        Some(ty) => of_type(resolver, index, ty),
        None => of_file(resolver, index, function.file),
    }
}

struct Judge<'a> {
    resolver: &'a Resolver<'a>,
    file: FileId,
    table: &'static [Signs],
}

impl<'a> Judge<'a> {
    fn new(resolver: &'a Resolver<'a>, file: FileId) -> Self {
        Judge { resolver, file, table: resolver.program.language(file).layers }
    }

    fn first(&self, shows: impl Fn(&Signs) -> bool) -> Option<Layer> {
        self.table.iter().find(|signs| shows(signs)).map(|signs| signs.layer)
    }

    fn by_annotations(&self, file: FileId, annotations: &[NodeId]) -> Option<Layer> {
        let paths = annotations.iter().flat_map(|&annotation| self.resolver.library_annotations(file.at(annotation)));
        let names: Vec<_> = paths.map(simple_name).collect();
        self.first(|signs| names.iter().any(|name| lists(signs.annotations, name)))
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
        let paths: Vec<_> = held.chain(called).flat_map(alternatives).collect();
        let is_below = |path: &str, start: &str| {
            path.strip_prefix(start)
                .is_some_and(|rest| !rest.starts_with(|next: char| next.is_lowercase() || next == '-'))
        };
        self.first(|signs| {
            signs.libraries.split_whitespace().any(|start| paths.iter().any(|path| is_below(path, start)))
        })
    }

    fn by_place(&self) -> Option<Layer> {
        let path = &self.resolver.program.source(self.file).path;
        // A module that is called `billing-service` says nothing about its files.
        let folder = path.parent().filter(|&folder| folder != self.resolver.program.module_root(self.file));
        [path.file_stem(), folder.and_then(|it| it.file_name())].into_iter().find_map(|name| by_name(name?.to_str()?))
    }
}

fn by_routes(resolver: &Resolver, index: &Index, functions: &[FuncKey]) -> Option<Layer> {
    let declares = |&function: &FuncKey| index.declares_route(function) && resolver[function].body.is_some();
    functions.iter().any(declares).then_some(Layer::Controller)
}

/// The errors and the plain data that lie beside a service are not services.
fn has_behaviour(resolver: &Resolver, methods: &[FuncKey]) -> bool {
    methods.iter().any(|&method| resolver[method].is_written() && resolver[method].kind == FunctionKind::Named)
}

fn by_name(name: &str) -> Option<Layer> {
    let words = format!("_{}", name.to_snake_case());
    let words = words.trim_end_matches("_impl");
    let singular = words.strip_suffix("ies").map_or_else(|| words.trim_end_matches('s').into(), |it| format!("{it}y"));
    let ends_it = |end: &str| singular.strip_suffix(end).is_some_and(|rest| rest.ends_with('_'));
    NAMES.iter().find(|(_, ends)| ends.split(' ').any(ends_it)).map(|row| row.0)
}

fn lists(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}
