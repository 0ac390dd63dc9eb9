//! Finds the HTTP routes that a file declares, by annotations or by calls on a router.

use lacuna_ir::{
    Binding, FileId, FuncId, FuncKey, Node, NodeId, NodeKey, Origin, Parent, PrimitiveKind, Shape, Sym, TypeKey, VarKey,
};
use lacuna_language::web::{RouterCall, Web, http_method};

use super::Linker;
use super::strings::{PossibleStrings, hole};
use crate::index::graph::Vertex;
use crate::index::web::{Mount, Place, Route, Router, UrlPath};
use crate::resolve::{Callee, Symbol, Ty, alternatives, same_signature, simple_name};

const MAX_ROUTER_DEPTH: u32 = 16;

impl Linker<'_, '_> {
    pub(super) fn web(&self) -> &'static Web {
        self.resolver.program.language(self.file).web
    }

    fn texts(&self, node: NodeKey) -> Vec<String> {
        PossibleStrings { resolver: self.resolver, arguments: &[] }.of(node)
    }

    /// The library annotations among `annotations`, each as its simple name and its arguments.
    fn library_annotations(&self, file: FileId, annotations: &[NodeId]) -> Vec<(&'static str, Vec<NodeKey>)> {
        let resolve = |&annotation: &NodeId| {
            let Node::Annotation { target, args } = &self.resolver[file.at(annotation)] else { return None };
            let Symbol::Library(path) = self.resolver.symbol(file.at(*target))? else { return None };
            Some((simple_name(path), args.iter().map(|&arg| file.at(arg)).collect()))
        };
        annotations.iter().filter_map(resolve).collect()
    }

    /// The strings of the annotation's argument with one of these keys. With `is_default`, an unnamed argument counts
    /// too.
    fn annotation_texts(&self, args: &[NodeKey], keys: &[&str], is_default: bool) -> Vec<String> {
        let texts = |&arg: &NodeKey| match &self.resolver[arg] {
            &Node::Entry { key, value }
                if self.resolver[arg.to(key)].as_text().is_some_and(|key| keys.contains(&key)) =>
            {
                self.texts(arg.to(value))
            }
            Node::Composite { shape: Shape::Record, items, .. } => {
                self.annotation_texts(&items.iter().map(|&item| arg.to(item)).collect::<Vec<_>>(), keys, false)
            }
            Node::Entry { .. } => Vec::new(),
            _ if is_default => self.texts(arg),
            _ => Vec::new(),
        };
        args.iter().flat_map(texts).collect()
    }

    fn annotated_paths(&self, annotations: &[(&str, Vec<NodeKey>)], gives_path: impl Fn(&str) -> bool) -> Vec<UrlPath> {
        let with_path = annotations.iter().filter(|annotation| gives_path(annotation.0));
        let texts = with_path.flat_map(|(_, args)| self.annotation_texts(args, &["value", "path"], true));
        texts.map(|text| UrlPath::of_route(&text)).collect()
    }

    /// Adds the routes of a controller's method, and returns whether it has any.
    pub(super) fn link_annotated_routes(&mut self, ty: TypeKey, method: FuncKey) -> bool {
        let web = self.web();
        let route_named = |name: &str| web.route_annotations.iter().find(|route| route.0 == name);
        // A method also has the route of the interface method that it implements.
        let (resolver, name) = (self.resolver, self.resolver[method].name);
        let bases = resolver.ancestors(ty).skip(1).filter(|_| !web.route_annotations.is_empty());
        let namesakes = bases.flat_map(|base| resolver.methods(base).to_vec()).filter(|&it| resolver[it].name == name);
        let overridden = namesakes.filter(|&it| it != method && same_signature(resolver.program, method, it));
        let annotations_of = |it: FuncKey| self.library_annotations(it.file, &resolver[it].annotations);
        let mut declarations = std::iter::once(method).chain(overridden).map(annotations_of);
        let annotations = declarations.find(|all| all.iter().any(|it| route_named(it.0).is_some())).unwrap_or_default();
        let Some((implied, args)) = annotations.iter().find_map(|(name, args)| Some((route_named(name)?.1, args)))
        else {
            return false;
        };
        let listed: Vec<_> =
            self.annotation_texts(args, &["method"], false).iter().map(|name| http_method(name)).collect();
        let paths = self
            .annotated_paths(&annotations, |name| route_named(name).is_some() || web.path_annotations.contains(&name));
        let mut prefixes = self.resolver.ancestors(ty).map(|class| {
            let annotations = self.library_annotations(class.file, &self.resolver[class].annotations);
            self.annotated_paths(&annotations, |name| web.path_annotations.contains(&name))
        });
        let prefixes = prefixes.find(|prefixes| !prefixes.is_empty()).unwrap_or_default();
        let or_root = |paths: Vec<UrlPath>| if paths.is_empty() { vec![UrlPath::default()] } else { paths };
        let methods = if listed.is_empty() { vec![implied] } else { listed };
        for (prefix, path, verb) in itertools::iproduct!(or_root(prefixes), or_root(paths), methods) {
            let place = Place { router: Router::Root, path: prefix.join(&path) };
            let handler = Vertex::Dispatch { receiver: ty, method };
            self.web_links.routes.push(Route { method: verb, place, handler, registered: Some(Vertex::Made(ty)) });
        }
        true
    }

    fn router_call(&self, call: NodeKey) -> Option<RouterCall> {
        match (&self.resolver[call], self.resolver.callee(call)) {
            (Node::Call { .. }, Callee::Library(path)) => alternatives(path)
                .iter()
                .find_map(|path| (self.web().router_call)(path))
                .or_else(|| self.call_on_plugin_router(call)),
            (Node::Call { .. }, Callee::Unknown) => self.call_on_plugin_router(call),
            _ => None,
        }
    }

    /// What a call does to the router that a plugin gets as an argument without a type.
    fn call_on_plugin_router(&self, call: NodeKey) -> Option<RouterCall> {
        let code = self.resolver.code(call.file);
        let Node::Member { object, name } = code[code.callee(call.id)?] else { return None };
        let Node::Name { binding: Some(Binding::Var(router)), .. } = code[object] else { return None };
        (self.web().router_call)(&format!("{}.{name}", self.resolver.plugin_library(call.to(router))?))
    }

    /// The call that registers a route, if the function at `node` is one of its handlers, directly or wrapped.
    pub(super) fn route_of_handler(&self, node: NodeId) -> Option<NodeId> {
        let mut inner = node;
        for outer in self.code.ancestors(node) {
            match self.code[outer] {
                Node::Call { callee, .. } if callee != inner => {
                    if let Some(RouterCall::Route(_) | RouterCall::Resource) = self.router_call(self.file.at(outer)) {
                        return Some(outer);
                    }
                }
                Node::Composite { shape: Shape::List, .. } | Node::Cast { .. } => {}
                // A class makes its own handler, as in `View.as_view()`.
                Node::Member { name, .. } if name == "as_view" => {}
                Node::Call { .. } if matches!(self.code[inner], Node::Member { name, .. } if name == "as_view") => {}
                // The handler may be among the route's options.
                Node::Entry { key, .. } if self.code[key].as_text() == Some("handler") => {}
                Node::Composite { shape: Shape::Record, .. } if matches!(self.code[inner], Node::Entry { .. }) => {}
                // The handler may be written as `handler.bind(this)`.
                Node::Member { name, .. } if name == "bind" => {}
                Node::Call { .. } if matches!(self.code[inner], Node::Member { name, .. } if name == "bind") => {}
                _ => return None,
            }
            inner = outer;
        }
        None
    }

    pub(super) fn link_router_call(&mut self, node: NodeId) {
        let call = self.file.at(node);
        let Node::Call { args, .. } = &self.code[node] else { return };
        match (self.router_call(call), self.resolver.callee(call)) {
            (Some(RouterCall::Route(method)), _) => {
                let router = self.receiver_place(call, 0);
                for (method, path) in self.route_patterns(call, method, args) {
                    let place = Place { path: router.path.join(&path), ..router };
                    self.web_links.routes.push(Route {
                        method,
                        place,
                        handler: self.value(call),
                        registered: Some(self.owner(node)),
                    });
                }
            }
            (Some(RouterCall::Resource), _) => {
                let place = Place { path: self.below_prefix(call, 0).path.subtree(), ..Place::unknown() };
                let registered = Some(self.owner(node));
                self.web_links.routes.push(Route { method: None, place, handler: self.value(call), registered });
            }
            (Some(RouterCall::Mount), _) => {
                let mut place = self.below_prefix(call, 0);
                place.path = place.path.join(&self.named_prefix(call));
                args.iter().for_each(|&arg| self.mount(call.to(arg), place.clone()));
            }
            // A callback that is passed by name gets the group as its parameter.
            (Some(RouterCall::Group), _) => {
                for &arg in args.iter().filter(|&&arg| !matches!(self.code[arg], Node::Function(_))) {
                    if let Ty::Function(function) = self.resolver.ty(call.to(arg))
                        && let Some(&param) = self.resolver[function].params.first()
                    {
                        let place = self.below_prefix(call, 0);
                        self.web_links.mounts.push(Mount { router: self.held(function.to(param)), place });
                    }
                }
            }
            (_, Callee::Functions { candidates, .. }) => {
                for function in candidates {
                    if let Some(receiver) = self.resolver[function].receiver.map(|receiver| function.to(receiver))
                        && self.resolver.is_extension(function)
                        && self.is_router_type(&self.resolver.var_ty(receiver))
                    {
                        let place = self.receiver_place(call, 0);
                        self.web_links.mounts.push(Mount { router: self.held(receiver), place });
                    }
                    for (&param, &arg) in self.resolver.declarations(function.file)[function.id].params.iter().zip(args)
                    {
                        if self.is_router_type(&self.resolver.var_ty(function.to(param))) {
                            let place = self.place(call.to(arg), 0);
                            self.web_links.mounts.push(Mount { router: self.held(function.to(param)), place });
                        }
                    }
                }
            }
            _ => {}
        }
    }

    /// Adds the routes of a decorator such as `@router.get("/books")`, and returns whether it is one.
    pub(super) fn link_route_decorator(&mut self, decorator: NodeId, site: NodeId, handler: FuncId) -> bool {
        let key = self.file.at(decorator);
        let Node::Annotation { target, args } = &self.code[decorator] else { return false };
        let paths = self.resolver.library_annotations(key).into_iter().flat_map(alternatives);
        let call = paths.into_iter().find_map(|path| (self.web().router_call)(&path));
        let (Some(RouterCall::Route(implied)), &Node::Member { object, .. }) = (call, &self.code[*target]) else {
            return false;
        };
        let router = self.place(key.to(object), 0);
        let listed = self.code.named_argument(decorator, "methods").map(|methods| self.texts(key.to(methods)));
        let methods = listed.map_or(vec![implied], |names| names.iter().map(|name| http_method(name)).collect());
        let patterns = args.first().map_or_else(hole, |&path| self.texts(key.to(self.code.unnamed(path))));
        for (method, pattern) in itertools::iproduct!(methods, patterns) {
            let place = Place { path: router.path.join(&UrlPath::of_route(&pattern)), ..router };
            let (handler, registered) = (self.function(handler), Some(self.owner(site)));
            self.web_links.routes.push(Route { method, place, handler, registered });
        }
        true
    }

    /// The prefix that a call gives a router in a named argument.
    fn named_prefix(&self, call: NodeKey) -> UrlPath {
        let code = self.resolver.code(call.file);
        let written = self.web().prefix_keys.iter().find_map(|key| code.named_argument(call.id, key));
        match written.map(|prefix| self.texts(call.to(prefix))).as_deref() {
            None => UrlPath::default(),
            Some([only]) => UrlPath::of_route(only),
            Some(_) => UrlPath::anywhere(),
        }
    }

    /// The router in a variable. This records a read of the whole file, because any edit above a variable changes its
    /// id.
    fn held(&self, var: VarKey) -> Router {
        self.resolver.code(var.file);
        Router::Held(var)
    }

    fn is_router_type(&self, ty: &Ty) -> bool {
        let has = |path: Sym, name| (self.web().router_call)(&format!("{path}.{name}")).is_some();
        matches!(ty.core(), Ty::Foreign(path, _)
            if alternatives(path).into_iter().any(|path| has(path, "Handle") || has(path, "get")))
    }

    fn mount(&mut self, router: NodeKey, place: Place) {
        let Place { router, .. } = self.place(router, 0);
        if router != Router::Unknown && router != place.router {
            self.web_links.mounts.push(Mount { router, place });
        }
    }

    /// The HTTP methods and paths that a call registers. `method` is the one that the callee implies, as `router.get`
    /// does. In the result, `None` stands for any method.
    fn route_patterns(
        &self,
        call: NodeKey,
        method: Option<&'static str>,
        args: &[NodeId],
    ) -> Vec<(Option<&'static str>, UrlPath)> {
        let texts = |position: usize| args.get(position).map_or_else(hole, |&arg| self.texts(call.to(arg)));
        let is_text = |position: usize| args.get(position).is_some_and(|&arg| self.is_path_argument(call.to(arg)));
        let option = |name: &str| self.resolver.entry(call.to(*args.first()?), name.into()).map(|it| self.texts(it));
        let (methods, patterns) = match method {
            None if let Some((methods, urls)) = option("method").zip(option("url")) => {
                (methods.iter().map(|name| http_method(name)).collect(), urls)
            }
            None if args.len() > 2 && is_text(1) && !self.resolver.semantics(call.file).calls.named_arguments => {
                (texts(0).iter().map(|name| http_method(name)).collect(), texts(1))
            }
            // There is no path in a call like `router.route("/books").get(list)`.
            _ if !is_text(0) => (vec![method], vec![String::new()]),
            _ => (vec![method], texts(0)),
        };
        let parse = |(method, pattern): (Option<&'static str>, String)| {
            let (named, path) =
                pattern.split_once(' ').map_or((None, &*pattern), |(name, path)| (http_method(name), path.trim()));
            // In `net/http`, a pattern that ends in a slash matches every path below it.
            let is_subtree =
                method.is_none() && path.ends_with('/') && !self.resolver.semantics(call.file).modules.are_namespaces;
            let path = UrlPath::of_route(path);
            (method.or(named), if is_subtree { path.subtree() } else { path })
        };
        itertools::iproduct!(methods, patterns).map(parse).collect()
    }

    /// Whether an argument is a path, known or not, as opposed to a handler or a router.
    fn is_path_argument(&self, arg: NodeKey) -> bool {
        let ty = self.resolver.ty(arg);
        let is_text = |ty: &Ty| ty.kind() == Some(PrimitiveKind::Text) || matches!(ty, Ty::Literal(_));
        match &ty {
            Ty::List(element) => is_text(element),
            Ty::Foreign(path, _) => path == "RegExp",
            // A first argument of unknown type that is followed by others is more likely a path than a handler.
            Ty::Unknown | Ty::Instance(..) | Ty::Library(_) => {
                let code = self.resolver.code(arg.file);
                !matches!(code[arg.id], Node::Call { .. })
                    && code.parent(arg.id).is_some_and(
                        |call| matches!(&code[call], Node::Call { args, .. } if args.len() > 1 && args[0] == arg.id),
                    )
            }
            _ => ty.members().iter().all(is_text),
        }
    }

    /// The router that a call is made on, with its path prefix. `depth` counts towards [`MAX_ROUTER_DEPTH`].
    fn receiver_place(&self, call: NodeKey, depth: u32) -> Place {
        let Some(callee) = self.resolver.code(call.file).callee(call.id) else { return Place::unknown() };
        match self.resolver[call.to(callee)] {
            Node::Member { object, .. } => self.place(call.to(object), depth + 1),
            _ => self.implied_place(call, depth),
        }
    }

    /// The router that is the implicit receiver at a call: that of the innermost block of routes, or of the extension
    /// function around it.
    fn implied_place(&self, call: NodeKey, depth: u32) -> Place {
        let code = self.resolver.code(call.file);
        let place = |scope| {
            let Parent::Function(function) = scope else { return None };
            if let Some(receiver) = code[function].receiver {
                return Some(Place { router: self.held(call.to(receiver)), path: UrlPath::default() });
            }
            let (block, _) = self.resolver.passed_to(call.to(function))?;
            self.router_call(block).map(|_| self.place(block, depth + 1))
        };
        let mut scopes = code.scopes(Parent::Function(code.owner(call.id)));
        let has_receivers = self.resolver.semantics(call.file).extensions.is_some();
        has_receivers.then(|| scopes.find_map(place)).flatten().unwrap_or_else(Place::unknown)
    }

    /// The router that a call is made on, with the call's first argument appended if that is a path.
    fn below_prefix(&self, call: NodeKey, depth: u32) -> Place {
        let place = self.receiver_place(call, depth);
        let Node::Call { args, .. } = &self.resolver[call] else { return place };
        let prefix = match args
            .first()
            .map(|&first| call.to(first))
            .filter(|&first| self.is_path_argument(first))
            .map(|first| self.texts(first))
        {
            None => UrlPath::default(),
            Some(texts) if texts.len() == 1 => UrlPath::of_route(&texts[0]),
            Some(_) => UrlPath::anywhere(),
        };
        Place { path: place.path.join(&prefix), ..place }
    }

    /// The router that an expression evaluates to.
    fn place(&self, node: NodeKey, depth: u32) -> Place {
        let code = self.resolver.code(node.file);
        let at = |router| Place { router, path: UrlPath::default() };
        match (&code[node.id], self.resolver.symbol(node)) {
            _ if depth > MAX_ROUTER_DEPTH => Place::unknown(),
            (&(Node::Cast { value: inner, .. } | Node::Unary { operand: inner, .. }), _) => {
                self.place(node.to(inner), depth + 1)
            }
            (_, Some(Symbol::Value(value))) => self.place(value, depth + 1),
            (_, Some(Symbol::Var(var))) => match (self.resolver.fixed_value(var), self.group_of_parameter(var)) {
                (Some(value), _) => self.place(value, depth + 1),
                (_, Some(group)) => self.below_prefix(group, depth),
                _ => at(self.held(var)),
            },
            (&Node::Load { specifier, .. }, _) => match self.resolver.module(node.file, specifier) {
                Some(Symbol::Module(module)) => {
                    self.resolver.whole_export(module).map_or_else(Place::unknown, |value| self.place(value, depth + 1))
                }
                _ => Place::unknown(),
            },
            (Node::Call { .. } | Node::New { .. }, _) => match (self.router_call(node), self.resolver.callee(node)) {
                (Some(RouterCall::Group), _) => self.below_prefix(node, depth),
                (Some(_), _) => self.receiver_place(node, depth),
                (None, Callee::Library(_)) => Place { router: Router::Created(node), path: self.named_prefix(node) },
                (None, Callee::Functions { candidates, .. }) => {
                    let returned = candidates.first().and_then(|&function| {
                        let code = self.resolver.code(function.file);
                        let Node::Return(value) = code[*code.statements(function.id).last()?] else { return None };
                        Some(function.to(value?))
                    });
                    returned.map_or_else(Place::unknown, |value| self.place(value, depth + 1))
                }
                _ => Place::unknown(),
            },
            _ => Place::unknown(),
        }
    }

    /// The call that passes a router to the callback whose parameter is `var`.
    fn group_of_parameter(&self, var: VarKey) -> Option<NodeKey> {
        let code = self.resolver.code(var.file);
        let (Origin::Argument(0), Parent::Function(callback)) = (code[var.id].origin, code[var.id].parent) else {
            return None;
        };
        let call = var.to(code.parent(code.site(callback)?)?);
        (self.router_call(call) == Some(RouterCall::Group)).then_some(call)
    }
}

impl Place {
    fn unknown() -> Place {
        Place { router: Router::Unknown, path: UrlPath::default() }
    }
}
