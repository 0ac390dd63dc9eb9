//! Executes a function that registers routes in nested blocks, and then the one handler that the scenario is about. The
//! request is built while the handler reads it.
//!
//! ```text
//! route("/members") {               runs its block
//!     post {                        keeps the handler, if its body is the goal
//!         call.receive<Draft>()     an input, which becomes the request's body
//!         call.respond(Created, x)  records the status and the payload
//! ```

use lacuna_ir::{FuncKey, Literal, Node, NodeId, NodeKey, PrimitiveKind, Principal, Sym, sym};
use lacuna_language::library::{Family, Field, Routing};
use lacuna_semantic::resolve::{Ty, simple_name};

use super::{Data, Exit, Flow, ForeignOrigin, Frame, PathExecutor, Source, Value, status_of};
use crate::inputs::{Addition, Request, Slot};

/// The slots of the request's body and of its user.
const BODY: Slot = Slot::RECEIVER.part(1 << 22);
const PRINCIPAL: Slot = Slot::RECEIVER.part(1 << 23);

#[derive(Default)]
pub struct RoutingTrace {
    /// The names of the authentication providers that any route asks for. `None` is the default provider.
    pub providers: Vec<Option<String>>,
    /// The value that the handler has read from the request's body, and its type.
    pub received: Option<(Value, Ty)>,
    /// The user, if the handler has read it as a class of the library.
    pub principal: Option<Principal>,
    /// The slot of the user, if the handler has read it as a class of the workspace.
    pub own_principal: Option<Slot>,
    pub response: Option<Response>,
    /// Where the blocks that are running register their routes.
    place: Place,
    handler: Option<Handler>,
    /// The name of the claim that was asked for last.
    claim: String,
}

pub struct Response {
    pub status: u16,
    pub payload: Option<Value>,
}

#[derive(Clone, Default)]
struct Place {
    /// The patterns of the blocks around a route, and its own.
    pattern: String,
    is_authenticated: bool,
}

struct Handler {
    function: FuncKey,
    scope: Option<std::rc::Rc<Frame>>,
    /// The kind of the part that the handler gets as its receiver.
    context: &'static str,
    place: Place,
}

/// The evaluated arguments of a call, each with its name if it has one.
type Arguments = Vec<(Option<String>, Value)>;

fn part(kind: &'static str) -> Value {
    Data::foreign(Family::Other, ForeignOrigin::Exchange(kind)).computed()
}

impl PathExecutor<'_> {
    /// Runs the handler that the function under test has registered. Without one, this returns the function's `result`.
    pub(super) fn handled(&mut self, result: Value) -> Flow {
        let Some(Handler { function, scope, context, place }) = self.trace.routing.handler.take() else {
            return Ok(result);
        };
        self.trace.routing.place = place;
        let body = match self.resolver[function].params.first().map(|&param| function.to(param)) {
            Some(param) if self.resolver[param].name != "it" => {
                Some(self.receive(self.goal.at, &self.resolver.var_ty(param))?)
            }
            _ => None,
        };
        self.invoke(function, Some(part(context)), scope, Vec::from_iter(body))?;
        Ok(Data::Undefined.constant())
    }

    pub(super) fn on_routing(&mut self, node: NodeKey, operation: Routing, args: &[NodeId]) -> Flow {
        let code = self.resolver.code(node.file);
        let mut arguments = Arguments::new();
        for &arg in args {
            let name = if let Node::Entry { key, .. } = code[arg] { code[key].as_text() } else { None };
            arguments.push((name.map(String::from), self.evaluate(node.to(code.unnamed(arg)))?));
        }
        let name = arguments.first().and_then(|first| first.1.data.text()).map(String::from);
        match (operation, name) {
            (Routing::Nests(kind) | Routing::Authenticates(kind) | Routing::Registers(kind), _) => {
                self.enter_block(node, operation, kind, &arguments)
            }
            (Routing::Reads(field), Some(name)) => self.parameter(node, field, &name),
            (Routing::Requires(field), Some(name)) => match self.parameter(node, field, &name)? {
                value if value.data.is_absent() => self.fail(node, &value),
                value => Ok(value),
            },
            (Routing::Receives, _) => self.receive(node, &self.type_argument(node)),
            (Routing::Responds, _) => Ok(self.record_response(node, arguments)),
            (Routing::Principal { named, token }, _) => self.principal(node, named, token),
            (Routing::UserName, _) => {
                let name = self.user_value(sym("userId"), PrimitiveKind::Text)?;
                self.trace.routing.principal = name.data.text().map(|name| Principal::Named(name.into()));
                Ok(name)
            }
            (Routing::FindsClaim(kind), Some(name)) => {
                self.trace.routing.claim = name;
                Ok(part(kind))
            }
            (Routing::Claim(name, kind), _) => self.claim(node, name, kind),
            _ => Ok(self.may_fail(node)),
        }
    }

    /// Runs a block of routes, or keeps a handler. `kind` is that of the block's receiver.
    fn enter_block(&mut self, node: NodeKey, operation: Routing, kind: &'static str, arguments: &Arguments) -> Flow {
        let Some(((_, Value { data: Data::Closure(function, scope), .. }), rest)) = arguments.split_last() else {
            return Ok(self.may_fail(node));
        };
        let texts = rest.iter().filter(|(_, value)| !matches!(value.data, Data::Bool(_)));
        let Some(texts) = texts.map(|(_, value)| value.data.text()).collect::<Option<Vec<_>>>() else {
            return Ok(self.may_fail(node));
        };
        let routing = &mut self.trace.routing;
        let mut place = routing.place.clone();
        if let Routing::Authenticates(_) = operation {
            let names = texts.iter().map(|name| Some(name.to_string())).chain(texts.is_empty().then_some(None));
            let new: Vec<_> = names.filter(|name| !routing.providers.contains(name)).collect();
            routing.providers.extend(new);
            place.is_authenticated = true;
        } else {
            place.pattern += &texts.concat();
        }
        if let Routing::Registers(_) = operation {
            if self.resolver[*function].body.map(|body| function.to(body)) == Some(self.goal.at) {
                routing.handler = Some(Handler { function: *function, scope: scope.clone(), context: kind, place });
            }
            return Ok(Data::Undefined.constant());
        }
        let outer = std::mem::replace(&mut routing.place, place);
        self.invoke(*function, Some(part(kind)), scope.clone(), Vec::new())?;
        self.trace.routing.place = outer;
        Ok(Data::Undefined.constant())
    }

    /// A string of the request, or null. A parameter of the path that the pattern lacks is sent in the query.
    fn parameter(&mut self, node: NodeKey, field: Field, name: &str) -> Flow {
        let pattern = self.trace.routing.place.pattern.replace("?}", "}");
        let field =
            if field == Field::Path && !pattern.contains(&format!("{{{name}}}")) { Field::Query } else { field };
        let value = self.request_string(Sym::default(), field, name)?;
        match value.data.is_empty() {
            true if field == Field::Path => self.fail(node, &value),
            true => Ok(Data::Null.from(value.source)),
            false => Ok(value),
        }
    }

    /// The type that a generic call is given, or else the type of the variable that gets its result.
    fn type_argument(&self, call: NodeKey) -> Ty {
        let code = self.resolver.code(call.file);
        match code[call.id] {
            Node::Call { callee, .. } if let Node::Instantiate { args, .. } = &code[callee] => {
                args.first().map(|arg| self.resolver.written(self.resolver.scope_of(call), arg))
            }
            _ => self.wanted_type(call),
        }
        .unwrap_or_default()
    }

    fn receive(&mut self, node: NodeKey, ty: &Ty) -> Flow {
        if self.trace.routing.received.is_some() || ty.kind().is_some() {
            return Ok(self.may_fail(node));
        }
        let value = self.input(&Request::present(BODY, sym("request"), &ty.core()))?;
        self.trace.routing.received = Some((value.clone(), ty.core()));
        Ok(value)
    }

    fn record_response(&mut self, node: NodeKey, arguments: Arguments) -> Value {
        let mut response = Response { status: 200, payload: None };
        for (name, value) in arguments {
            let is_constant =
                matches!(&value.data, Data::Foreign(it) if matches!(it.origin, ForeignOrigin::Constant(_)));
            match status_of(&value).filter(|_| is_constant) {
                Some(status) => response.status = status,
                None if name.as_deref() == Some("contentType") => {}
                None if !is_constant && response.payload.is_none() && !value.data.is_absent() => {
                    response.payload = Some(value);
                }
                None => return self.may_fail(node),
            }
        }
        // A response with this status has no body, whatever was written.
        response.payload.take_if(|_| response.status == 204);
        self.set_status(Some(response.status), true);
        if self.trace.routing.response.replace(response).is_some() {
            return self.doubt("it responds twice".into());
        }
        Data::Undefined.constant()
    }

    /// The user of the request. `named` and `token` are the library's classes for one, which are also the kinds of parts.
    fn principal(&mut self, node: NodeKey, named: &'static str, token: &'static str) -> Flow {
        let ty = self.type_argument(node);
        if !self.trace.routing.place.is_authenticated {
            return Ok(self.doubt("it reads a user that another function authenticates".into()));
        }
        match &ty {
            Ty::Foreign(path, _) if simple_name(*path) == named => Ok(part(named)),
            Ty::Foreign(path, _) if simple_name(*path) == token => {
                self.trace.routing.principal.get_or_insert(Principal::Token(Vec::new()));
                Ok(part(token))
            }
            Ty::Instance(..) if self.trace.routing.own_principal.replace(PRINCIPAL).is_none() => {
                self.input(&Request::present(PRINCIPAL, sym("principal"), &ty))
            }
            _ => Ok(self.may_fail(node)),
        }
    }

    /// A claim of the user's token: the one of this name, or else the one that was asked for last.
    fn claim(&mut self, node: NodeKey, name: Option<&str>, kind: PrimitiveKind) -> Flow {
        let name = name.map_or_else(|| self.trace.routing.claim.clone(), String::from);
        let value = self.user_value(sym(if name == "sub" { "userId" } else { &name }), kind)?;
        let literal = match &value.data {
            Data::Text(text) => Literal::Text((**text).into()),
            &Data::Int(whole) => Literal::int(whole.try_into().map_err(|_| Exit::Lost("a claim is too large".into()))?),
            _ => return Ok(self.may_fail(node)),
        };
        if let Some(Principal::Token(claims)) = &mut self.trace.routing.principal
            && claims.iter().all(|claim| claim.0 != name)
        {
            claims.push((name, literal));
        }
        Ok(value)
    }

    /// An input that describes the user. It is never null, so the search does not vary it.
    fn user_value(&mut self, name: Sym, kind: PrimitiveKind) -> Flow {
        let slot = PRINCIPAL.addition(&Addition::Set(name));
        let request = Request::present(slot, name, &self.resolver.primitive(self.goal.at.file, kind));
        let usual = (kind == PrimitiveKind::Text && name.to_lowercase().ends_with("id"))
            .then(|| crate::inputs::Choice::Text("42".into()));
        Ok(self.input(&Request { usual, ..request })?.data.from(Source::Constant(None)))
    }
}
