//! Reads the route of a handler from its annotations, and from those of the interface method that it implements.

use itertools::Itertools;
use lacuna_ir::{FileId, FuncKey, Harness, Modifiers, Node, NodeId, PrimitiveKind, Sym, VarKey};
use lacuna_language::behaviour::Sample;
use lacuna_language::serving::{ControllerKit, RequestPart};
use lacuna_semantic::index::{Declared, Index};
use lacuna_semantic::resolve::{Ty, same_signature, simple_name};

use crate::executor::Subscription;
use crate::layered::{carrier, route_annotation, serving};
use crate::names::Names;

pub struct AnnotatedRoute {
    pub method: &'static str,
    pub pattern: String,
    pub params: Vec<Parameter>,
    pub kit: ControllerKit,
    /// The simple name and the source text of each annotation, first of the handler and then of its class.
    pub annotations: Vec<(&'static str, String)>,
    /// The simple names of the annotations on all methods of the handler's class.
    pub neighbours: Vec<&'static str>,
    pub has_result: bool,
    /// The handler returns the library's class for a status together with a body.
    pub returns_response: bool,
    /// The result's type has strings as its elements, at any depth.
    pub returns_strings: bool,
    pub is_requested: bool,
}

fn has_string_elements(ty: &Ty) -> bool {
    let is_of_strings =
        |element: &Ty| element.core().kind() == Some(PrimitiveKind::Text) || has_string_elements(element);
    match ty.core() {
        Ty::List(element) => is_of_strings(&element),
        Ty::Foreign(_, args) => args.iter().any(is_of_strings),
        _ => false,
    }
}

pub struct Parameter {
    pub part: RequestPart,
    pub name: String,
    /// The handler's parameter, and its counterparts in the methods that the handler overrides.
    pub declarations: Vec<VarKey>,
    /// Leaving the parameter out of the request makes it null.
    pub may_be_missing: bool,
    /// The framework checks the constraints in the value before it runs the handler.
    pub is_validated: bool,
}

impl AnnotatedRoute {
    /// The route of a function, if it has one to which a scenario can send requests.
    pub fn of(names: Names, index: &Index, function: FuncKey) -> Option<AnnotatedRoute> {
        let (resolver, serving) = (names.resolver, serving(names));
        let program = resolver.program;
        let controller = resolver.owner(function)?;
        let methods = resolver.ancestors(controller).flat_map(|class| resolver.methods(class).to_vec()).collect_vec();
        let is_it = |&other: &FuncKey| {
            resolver[other].name == resolver[function].name && same_signature(program, function, other)
        };
        let family = methods.iter().copied().filter(is_it).collect_vec();
        let annotation = family.iter().find_map(|&method| route_annotation(names, method))?;
        let kit = program.language(names.file).test_writer().ok()?.controller_kit(&program.profile(names.file))?;
        let subscription = Subscription::of(resolver, function);
        let is_lazy = matches!(resolver.result(function), Ty::Foreign(path, _) if simple_name(path) == "Flow");
        // Such a handler answers later, on another thread, for which only a reactive client waits.
        let answers_later =
            subscription.is_some() || is_lazy || resolver[function].modifiers.contains(Modifiers::SUSPENDS);
        if (serving.harness)(&annotation) != Some(Harness::Controller)
            || serving.has_plain_bodies
            || answers_later && kit.harness != Harness::ReactiveController
        {
            return None;
        }
        let endpoint = index.endpoints(program, names.file).into_iter().find(|endpoint| {
            matches!(endpoint.declared, Declared::Annotated { controller: own, handler } if own == controller && family.contains(&handler))
        })?;

        let own = family.iter().flat_map(|&method| annotations(names, method.file, &resolver[method].annotations));
        let of_classes =
            resolver.ancestors(controller).flat_map(|it| annotations(names, it.file, &resolver[it].annotations));
        let neighbours =
            methods.iter().flat_map(|&it| annotations(names, it.file, &resolver[it].annotations)).collect_vec();
        let annotations = own.chain(of_classes).collect_vec();
        // One path with a placeholder keeps the whole controller from being set up without an application.
        if annotations.iter().chain(&neighbours).any(|(name, text)| name.ends_with("Mapping") && text.contains("${")) {
            return None;
        }
        let params: Vec<_> =
            (0..resolver[function].params.len()).map(|at| parameter(names, &family, at)).collect::<Option<_>>()?;
        let consumes = annotations.iter().any(|annotation| annotation.1.contains("consumes"));
        if consumes && params.iter().all(|param| param.part != RequestPart::Body) {
            return None;
        }
        let neighbours = neighbours.into_iter().map(|neighbour| neighbour.0).collect();
        let result = subscription.map_or_else(|| resolver.result(function), |it| it.result).core();
        let route = AnnotatedRoute {
            method: endpoint.method.unwrap_or("GET"),
            pattern: endpoint.pattern?,
            params,
            kit,
            annotations,
            neighbours,
            has_result: result.kind() != Some(PrimitiveKind::Void) && names.describe(&result) != "Void",
            returns_response: matches!(result, Ty::Foreign(path, _) if simple_name(path) == serving.response_class),
            returns_strings: has_string_elements(&result),
            is_requested: endpoint.is_requested,
        };
        // Any name of a view shows whether the framework's response can be known at all.
        let view = (result.kind() == Some(PrimitiveKind::Text)).then_some("view");
        route.sent(names, view, "").map(|_| route)
    }
}

/// The simple name and the source text of each of a library's annotations.
pub fn annotations(names: Names, file: FileId, nodes: &[NodeId]) -> Vec<(&'static str, String)> {
    let named = |&node: &NodeId| {
        let paths: Vec<Sym> = names.resolver.library_annotations(file.at(node)).into_iter().collect();
        paths.into_iter().map(move |path| (simple_name(path), names.resolver.program.text(file.at(node)).to_owned()))
    };
    nodes.iter().flat_map(named).collect()
}

fn parameter(names: Names, family: &[FuncKey], position: usize) -> Option<Parameter> {
    let resolver = names.resolver;
    let declarations = family.iter().map(|&method| method.to(resolver[method].params[position])).collect_vec();
    let (part, name) = declarations.iter().find_map(|&declared| carrier(names, declared))?;
    let written = declarations.iter().flat_map(|&it| resolver[it].annotations.iter().map(move |&node| it.to(node)));
    let written = written.filter(|&node| matches!(resolver[node], Node::Annotation { .. }));
    let written = written.map(|node| resolver.program.text(node)).collect_vec();
    let text = written.concat().replace(' ', "");
    // An annotation with arguments names groups of constraints.
    let is_validated = written
        .iter()
        .any(|it| serving(names).errors.validation_marks.contains(&it.rsplit(['@', '.']).next().unwrap_or_default()));
    // The format of a time in a URL depends on the locale, unless an annotation sets one.
    let is_time = matches!(resolver.var_ty(declarations[0]), Ty::Foreign(path, _)
        if matches!((names.behaviour().sample)(&path), Some(Sample::Parsed(_, [first, ..])) if first.starts_with("20")));
    let may_be_missing = text.contains("required=false") && !text.contains("defaultValue");
    Some(Parameter { part, name: name?, declarations, may_be_missing, is_validated })
        .filter(|_| !is_time && !text.contains("Format"))
}
