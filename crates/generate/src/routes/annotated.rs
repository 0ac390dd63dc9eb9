//! Reads the route of a handler from its decorators.
//!
//! A test builds an application around the controller alone. So the route is read only if that needs nothing but mocks
//! of the constructor's arguments: no guard, interceptor or pipe of the project, on any of the controller's methods.

use lacuna_ir::{FileId, FuncKey, Node, NodeId, TypeKey, TypeKind, VarKey};
use lacuna_language::serving::{AnnotatedHandler, RequestPart, Sent};
use lacuna_semantic::index::{Declared, Index};
use lacuna_semantic::resolve::{Symbol, Ty};

use super::is_plain_pattern;
use crate::layered::{route_annotation, serving};
use crate::names::Names;

pub struct AnnotatedRoute {
    pub method: &'static str,
    pub pattern: String,
    /// The status of a response whose handler succeeds.
    pub status: u16,
    /// One for each of the handler's parameters.
    pub bindings: Vec<Binding>,
    /// An existing test sends a request to the route.
    pub is_requested: bool,
}

/// What fills a handler's parameter.
pub struct Binding {
    pub part: RequestPart,
    /// The name of the value within that part. `None` if the parameter gets all of the part.
    pub name: Option<String>,
    /// The framework parses the string as an integer.
    pub is_integer: bool,
}

impl AnnotatedRoute {
    pub fn of(names: Names, index: &Index, handler: FuncKey) -> Option<AnnotatedRoute> {
        let resolver = names.resolver;
        let program = resolver.program;
        let controller = resolver.owner(handler).filter(|_| serving(names).has_plain_bodies)?;
        route_annotation(names, handler)?;
        let writer = program.language(names.file).test_writer().ok()?;
        if writer.controller_kit(&program.profile(names.file)).is_none() || !stands_alone(names, controller) {
            return None;
        }
        let mut endpoints = index.endpoints(program, names.file).into_iter();
        let endpoint = endpoints.find(|it| it.declared == Declared::Annotated { controller, handler })?;
        let pattern = endpoint.pattern.filter(|pattern| is_plain_pattern(pattern) && !endpoint.has_rival)?;
        let own = decorators(names, handler.file, &resolver[handler].annotations);
        let annotations = [own, decorators(names, controller.file, &resolver[controller].annotations)].concat();
        let methods = resolver.methods(controller);
        let neighbours = methods.iter().flat_map(|&it| decorators(names, it.file, &resolver[it].annotations));
        let neighbours: Vec<_> = neighbours.map(|decorator| decorator.0).collect();
        let declared =
            AnnotatedHandler { annotations: &annotations, neighbours: &neighbours, text: None, url: &pattern };
        let Sent::Data(status) = (serving(names).sent)(&declared)? else { return None };
        let bindings = resolver[handler].params.iter().map(|&param| binding(names, handler.to(param)));
        Some(AnnotatedRoute {
            method: endpoint.method?,
            pattern,
            status,
            bindings: bindings.collect::<Option<_>>()?,
            is_requested: endpoint.is_requested,
        })
    }
}

/// The name and the source text of each decorator. A project's own decorator may do anything, and has no name here.
fn decorators(names: Names, file: FileId, nodes: &[NodeId]) -> Vec<(&'static str, String)> {
    let resolver = names.resolver;
    let describe = |&node: &NodeId| {
        let name = match resolver[file.at(node)] {
            Node::Annotation { target, .. } if is_of_library(names, file, target) => {
                resolver[file.at(target)].last_name()
            }
            _ => None,
        };
        (name.unwrap_or_default().as_str(), resolver.program.text(file.at(node)).to_owned())
    };
    nodes.iter().map(describe).collect()
}

fn is_of_library(names: Names, file: FileId, node: NodeId) -> bool {
    matches!(names.resolver.symbol(file.at(node)), Some(Symbol::Library(_)))
}

/// Whether a container can create the controller from one mock for each class that its constructor takes.
fn stands_alone(names: Names, controller: TypeKey) -> bool {
    let resolver = names.resolver;
    let code = resolver.code(controller.file);
    let is_plain_class = |param: VarKey| {
        resolver[param].annotations.is_empty()
            && matches!(resolver.var_ty(param), Ty::Instance(class, _)
                if resolver[class].kind == TypeKind::Class && names.declared_type(class).is_ok())
    };
    let params_of = |function: FuncKey| resolver[function].params.iter().map(move |&param| function.to(param));
    let dependencies: Vec<_> = resolver.constructors(controller).into_iter().flat_map(params_of).collect();
    let methods = resolver.methods(controller);
    let mut decorators = methods.iter().copied().flat_map(params_of).flat_map(|param| &resolver[param].annotations);
    let needs_no_provider = |&decorator: &NodeId| {
        let Node::Annotation { args, .. } = &code[decorator] else { return false };
        args.iter().all(|&arg| {
            matches!(code[arg], Node::Literal(_) | Node::New { .. }) || is_of_library(names, controller.file, arg)
        })
    };
    let has_hook =
        methods.iter().any(|&it| ["onModule", "onApplication"].iter().any(|hook| resolver[it].name.starts_with(hook)));
    let injects_fields = resolver[controller].fields.iter().any(|&field| !code[field].annotations.is_empty());
    resolver[controller].supertypes.is_empty()
        && !dependencies.is_empty()
        && dependencies.into_iter().all(is_plain_class)
        && decorators.all(needs_no_provider)
        && !has_hook
        && !injects_fields
}

fn binding(names: Names, param: VarKey) -> Option<Binding> {
    let code = names.resolver.code(param.file);
    let &[decorator] = &code[param.id].annotations[..] else { return None };
    let Node::Annotation { target, args } = &code[decorator] else { return None };
    let carrier = code[*target].last_name().filter(|_| is_of_library(names, param.file, *target))?;
    let &(_, part) = serving(names).carriers.iter().find(|known| known.0 == carrier.as_str())?;
    let (name, is_integer) = match args[..] {
        [] => (None, false),
        [name] => (Some(code[name].as_text()?), false),
        [name, pipe] if code[pipe].last_name()? == "ParseIntPipe" => (Some(code[name].as_text()?), true),
        _ => return None,
    };
    Some(Binding { part, name: name.map(String::from), is_integer })
}
