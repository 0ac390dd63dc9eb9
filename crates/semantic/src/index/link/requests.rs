//! Finds the HTTP requests that tests send.

use lacuna_ir::{FuncKey, FunctionKind, Node, NodeId, NodeKey, Shape, Sym, TypeRef, Var, VarKey, sym};
use lacuna_language::web::{ClientCall, MethodFrom, http_method};

use super::Linker;
use super::strings::{PossibleStrings, hole};
use crate::index::graph::Vertex;
use crate::index::web::{Request, UrlPath};
use crate::resolve::{Callee, alternatives};

/// How many helpers deep a URL is followed.
const MAX_HELPER_DEPTH: usize = 3;

pub(super) const UNKNOWN: Request = Request { method: None, path: None };

impl Linker<'_, '_> {
    pub(super) fn link_requests(&mut self) {
        for node in self.code.node_ids() {
            let owner = self.file.at(self.code.owner(node));
            for request in self.requests(self.file.at(node), &[], 0) {
                // A helper's request is worked out at each of its calls, where its arguments are known.
                if request.path.is_some() && request.method.is_some() || !self.is_helper(owner) {
                    self.send(Vertex::Function(owner), request);
                }
            }
        }
        let serves = |node: &Node| node.last_name().is_some_and(|name| self.web().servers.contains(&name.as_str()));
        let has_typed_server = |var: &Var| {
            var.ty.as_ref().and_then(TypeRef::last_name).is_some_and(|name| self.web().servers.contains(&name.as_str()))
        };
        if self.web_links.requests.is_empty()
            && !self.detached.is_empty()
            && (self.code.nodes().iter().any(serves) || self.code.vars.iter().any(has_typed_server))
        {
            self.send(Vertex::loaded(self.file), UNKNOWN);
        }
    }

    pub(super) fn send(&mut self, from: Vertex, request: Request) {
        let known = self.web_links.requests.iter().position(|known| *known == request);
        let index = known.unwrap_or_else(|| {
            self.web_links.requests.push(request);
            self.web_links.requests.len() - 1
        });
        self.add(from, Vertex::Request(self.file.at(index as u32)));
    }

    fn is_helper(&self, function: FuncKey) -> bool {
        let declaration = &self.resolver[function];
        declaration.kind == FunctionKind::Named
            && !declaration.params.is_empty()
            && declaration.annotations.is_empty()
            && self.resolver.program.role(function.file).is_test_code()
            && !(function.file == self.file && self.detached.contains(&function.id))
    }

    /// The requests that one call sends, itself or through a helper. If the call is inside a helper, `arguments` pairs
    /// the helper's parameters with what its caller passed, and `depth` counts the helpers that were entered.
    fn requests(&self, call: NodeKey, arguments: &[(VarKey, NodeKey)], depth: usize) -> Vec<Request> {
        let (Node::Call { args, .. } | Node::New { args, .. }) = &self.resolver[call] else { return Vec::new() };
        match self.resolver.callee(call) {
            Callee::Library(path) => match alternatives(path)
                .iter()
                .find_map(|path| (self.web().client_call)(path))
                .or_else(|| self.untyped_client_call(call))
            {
                Some(client) => {
                    self.requests_of_client(call, path, client, &PossibleStrings { resolver: self.resolver, arguments })
                }
                None => Vec::new(),
            },
            Callee::Functions { candidates, .. } => {
                let mut requests = Vec::new();
                for helper in candidates.into_iter().filter(|&function| self.may_send(function, 0)) {
                    if depth == MAX_HELPER_DEPTH {
                        return vec![UNKNOWN];
                    }
                    let code = self.resolver.code(helper.file);
                    let passed =
                        code[helper.id].params.iter().zip(args).map(|(&param, &arg)| (helper.to(param), call.to(arg)));
                    let arguments: Vec<_> = passed.chain(arguments.iter().copied()).collect();
                    let inside = code[helper.id].body.into_iter().flat_map(|body| code.deep_descendants(body));
                    requests.extend(inside.flat_map(|inner| self.requests(helper.to(inner), &arguments, depth + 1)));
                }
                requests
            }
            _ => match self.untyped_client_call(call) {
                Some(client) => {
                    let texts = PossibleStrings { resolver: self.resolver, arguments };
                    self.requests_of_client(call, Sym::default(), client, &texts)
                }
                None => Vec::new(),
            },
        }
    }

    fn untyped_client_call(&self, call: NodeKey) -> Option<ClientCall> {
        let code = self.resolver.code_at(call);
        let Node::Member { object, name } = code[code.callee(call.id)?] else { return None };
        (self.web().untyped_client_call)(&code[code.callee(object).unwrap_or(object)].last_name()?, &name)
    }

    /// Whether a function is a helper that sends a request. Most are not, so the result is cached.
    fn may_send(&self, function: FuncKey, depth: usize) -> bool {
        if let Some(&known) = self.senders.borrow().get(&function) {
            return known;
        }
        self.senders.borrow_mut().insert(function, false);
        if !self.is_helper(function) {
            return false;
        }
        let code = self.resolver.code(function.file);
        let sends = |node: NodeId| {
            matches!(code[node], Node::Call { .. } | Node::New { .. })
                && match self.resolver.callee(function.to(node)) {
                    Callee::Library(path) => {
                        alternatives(path).iter().any(|path| (self.web().client_call)(path).is_some())
                    }
                    Callee::Functions { candidates, .. } => {
                        depth < 4 * MAX_HELPER_DEPTH && candidates.iter().any(|&inner| self.may_send(inner, depth + 1))
                    }
                    _ => self.untyped_client_call(function.to(node)).is_some(),
                }
        };
        let answer = code[function.id].body.is_some_and(|body| code.deep_descendants(body).any(sends));
        self.senders.borrow_mut().insert(function, answer);
        answer
    }

    fn requests_of_client(
        &self,
        call: NodeKey,
        path: Sym,
        client: ClientCall,
        texts: &PossibleStrings,
    ) -> Vec<Request> {
        let (Node::Call { args, .. } | Node::New { args, .. }) = &self.resolver[call] else { return Vec::new() };
        // Reads a string from the argument at `position`, which is either the string itself or an options object that
        // holds it under `key`. `absent` is the default if neither is given.
        let argument = |position: usize, key: &str, absent: &str| -> Vec<String> {
            let Some(&arg) = args.get(position) else { return vec![absent.into()] };
            let arg = self.resolver.code_at(call).unnamed(arg);
            let of_source = |source: NodeKey| match &self.resolver[source] {
                Node::Composite { shape: Shape::Record, items, .. } => match self.resolver.entry(source, sym(key)) {
                    Some(value) => texts.of(value),
                    None if items.iter().all(|&item| matches!(self.resolver[source.to(item)], Node::Entry { .. })) => {
                        vec![absent.into()]
                    }
                    None => hole(),
                },
                _ => texts.of(source),
            };
            texts.sources(call.to(arg), 0).into_iter().flat_map(of_source).collect()
        };
        let mut methods: Vec<_> = match client.method {
            MethodFrom::Fixed(method) => vec![Some(method)],
            MethodFrom::Argument(position) => {
                argument(position, "method", "GET").iter().map(|name| http_method(name)).collect()
            }
            MethodFrom::Chain => vec![path.split('.').find_map(|step| http_method(step.strip_suffix("()")?))],
            MethodFrom::Any => vec![None],
        };
        methods.sort_unstable();
        methods.dedup();
        let names_method = |&arg: &NodeId| self.resolver[call.to(arg)].last_name().and_then(|it| http_method(&it));
        let follows_method = client.method == MethodFrom::Any && args.get(client.url).and_then(names_method).is_some();
        let paths = argument(client.url + usize::from(follows_method), "url", &hole()[0])
            .into_iter()
            .map(|url| UrlPath::of_request(&url));
        itertools::iproduct!(paths, methods).map(|(path, method)| Request { method, path }).collect()
    }
}
