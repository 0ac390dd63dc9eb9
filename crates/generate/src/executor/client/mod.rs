//! Executes the calls of HTTP client libraries for a contract test. The request is put together as the code does it, and
//! the response is made up as the code reads it.
//!
//! ```text
//! rest.getForObject(baseUrl + "/stock/{sku}", Stock.class, sku)    sends GET /stock/A-100
//! stock.count()                                                    the response needs {"count": 3}
//! ```

mod encoding;
mod request;
mod response;
mod untyped;

use std::cell::RefCell;
use std::rc::Rc;

use lacuna_ir::{Node, NodeId, NodeKey, Sym};
use lacuna_language::http_clients::{Gives, HttpClients, Operand, Step};
use lacuna_language::library::Family;
use lacuna_language::testing::Ambient;
use lacuna_semantic::resolve::{Callee, Ty, alternatives};
use lacuna_semantic::test_model;

pub use self::request::Outgoing;
pub use self::response::ClientTrace;
use super::{Data, Exit, Flow, ForeignOrigin, PathExecutor, Value};

/// A client, a request or a response, with what is known of the request at that point.
#[derive(Clone)]
pub struct ClientPart {
    kind: &'static str,
    request: Rc<RefCell<Outgoing>>,
}

impl Data {
    pub fn client(kind: &'static str, request: Outgoing) -> Data {
        Data::foreign(Family::Other, ForeignOrigin::Client(ClientPart { kind, request: Rc::new(request.into()) }))
    }

    pub(super) fn client_part(&self) -> Option<&ClientPart> {
        let Data::Foreign(foreign) = self else { return None };
        if let ForeignOrigin::Client(part) = &foreign.origin { Some(part) } else { None }
    }
}

impl PathExecutor<'_> {
    fn http_clients(&self) -> Option<&'static HttpClients> {
        self.answers?.http_clients()
    }

    /// Executes the function or constructor at `path`, if it belongs to a client library.
    pub(super) fn client_function(&mut self, node: NodeKey, path: Sym, args: &[NodeId]) -> Option<Flow> {
        let find = self.http_clients()?.step;
        if test_model::ambient(self.resolver, node) == Some(Ambient::Schedules) {
            return Some(Err(Exit::Lost("it starts a timer, which might send another request".into())));
        }
        let step = alternatives(path).into_iter().find_map(|path| find(&path))?;
        Some(self.client_step(node, step, None, args))
    }

    /// Executes a method or reads a property, if it belongs to a client library.
    pub(super) fn client_member(
        &mut self,
        node: NodeKey,
        receiver: &Value,
        name: Sym,
        args: &[NodeId],
    ) -> Option<Flow> {
        let find = self.http_clients()?.step;
        match &receiver.data {
            data if let Some(part) = data.client_part() => Some(match find(&format!("{}.{name}", part.kind)) {
                Some(step) => self.client_step(node, step, Some(part), args),
                None => Err(self.not_understood(node)),
            }),
            Data::Foreign(constant)
                if let ForeignOrigin::Constant(path) = constant.origin
                    && let Some(step) = find(&format!("{path}.{name}")) =>
            {
                Some(self.client_step(node, step, None, args))
            }
            data if self.behaviour.methods_by_path
                && !data.is_absent()
                && matches!(self.node(node), Node::Call { .. })
                && let Callee::Library(path) = self.resolver.callee(node) =>
            {
                self.client_function(node, path, args)
            }
            _ => None,
        }
    }

    fn not_understood(&self, node: NodeKey) -> Exit {
        Exit::Lost(format!("it is not known what {} does to the request or the response", self.quote(node)))
    }

    fn client_step(&mut self, node: NodeKey, step: Step, receiver: Option<&ClientPart>, args: &[NodeId]) -> Flow {
        if step.gives == Gives::Argument {
            let value = self.arguments(node, args)?.into_iter().next().unwrap_or_default();
            let is_plain = value.data.client_part().is_some() || request::plain_text(&value.data).is_some();
            return if is_plain { Ok(value) } else { Err(self.not_understood(node)) };
        }
        let mut request = receiver.map(|part| part.request.borrow().clone()).unwrap_or_default();
        if !step.method.is_empty() {
            request.method = step.method.into();
        }
        let target = self.read_operands(node, step.operands, args, &mut request)?;
        request.is_encoded_by_code |= receiver.is_none() && step.operands == [Operand::Content];
        let value = match step.gives {
            Gives::Part(kind) => Data::client(kind, request).computed(),
            Gives::View(kind) => {
                let request = receiver.map(|part| part.request.clone()).unwrap_or_default();
                Data::foreign(Family::Other, ForeignOrigin::Client(ClientPart { kind, request })).computed()
            }
            Gives::Response(kind) => {
                self.send_request(&mut request)?;
                Data::client(kind, request).computed()
            }
            Gives::Body => {
                self.send_request(&mut request)?;
                match target {
                    Some(target) => self.decode_into(target)?,
                    None => self.body(&request.ty)?,
                }
            }
            Gives::WrappedBody { path, is_list } => {
                self.send_request(&mut request)?;
                let body = self.body(&if is_list { Ty::list(request.ty) } else { request.ty })?;
                let operands = body.data.items().filter(|_| is_list).unwrap_or_else(|| vec![body]);
                let operation = self.library.function(path).ok_or_else(|| self.not_understood(node))?;
                self.apply_function(node, path.into(), operation, &operands)?
            }
            Gives::Status => self.trace.client.status.clone(),
            Gives::Constant(path) => Data::foreign(Family::Other, ForeignOrigin::Constant(path.into())).constant(),
            Gives::Truth(truth) => Data::Bool(truth).constant(),
            Gives::Nothing | Gives::Argument => {
                receiver.inspect(|part| drop(part.request.replace(request)));
                Data::Null.constant()
            }
        };
        match step.returns_error {
            true => Ok(Data::Tuple([value, Data::Null.constant()].into()).computed()),
            false if self.observes_usage() && matches!(self.node(node), Node::Call { .. }) => {
                self.promised(node, |_| Ok(value))
            }
            false => Ok(value),
        }
    }

    /// Adds what the arguments say to `request`. Returns the argument that the body is to be decoded into, if any.
    fn read_operands(
        &mut self,
        node: NodeKey,
        operands: &[Operand],
        args: &[NodeId],
        request: &mut Outgoing,
    ) -> Flow<Option<NodeKey>> {
        let code = self.resolver.code(node.file);
        let type_argument = match code[node.id] {
            Node::Call { callee, .. } if let Node::Instantiate { args, .. } = &code[callee] => args.first(),
            _ => None,
        };
        if let Some(ty) = type_argument {
            request.ty = self.resolver.written(self.resolver.scope_of(node), ty);
        }
        let mut operands = operands.iter().copied().filter(|&it| it != Operand::Type || type_argument.is_none());
        let (mut args, mut target) = (args.iter().map(|&arg| node.to(arg)), None);
        while let Some(arg) = args.next() {
            let (operand, arg) = match code[arg.id] {
                Node::Entry { key, value } => (code[key].as_text().and_then(|name| self.option(name)), arg.to(value)),
                _ => (operands.next(), arg),
            };
            let values = match operand.ok_or_else(|| self.not_understood(arg))? {
                Operand::Ignored => continue,
                Operand::Target => {
                    target = Some(arg);
                    continue;
                }
                Operand::Type => {
                    request.ty = self.named_class(arg);
                    continue;
                }
                Operand::UrlVariables | Operand::HeaderName | Operand::QueryName => {
                    [arg].into_iter().chain(args.by_ref()).map(|arg| self.evaluate(arg)).collect::<Flow<_>>()?
                }
                _ => vec![self.evaluate(arg)?],
            };
            let is_read = operand.and_then(|operand| self.add_to_request(request, operand, &values));
            is_read.ok_or_else(|| Exit::Lost(format!("it is not known how {} is sent", self.quote(arg))))?;
        }
        Ok(target)
    }

    fn option(&self, name: &str) -> Option<Operand> {
        (self.http_clients()?.option)(name)
    }

    /// The type that a class literal names, or that a subclass of a type token has as its type argument.
    fn named_class(&self, literal: NodeKey) -> Ty {
        let literal = self.resolver.follow_aliases(literal);
        let code = self.resolver.code(literal.file);
        let named = code.descendants(literal.id).find_map(|node| match code[node] {
            Node::Type(_) => Some(self.resolver.named_ty(literal.to(node))),
            Node::Class(token) => match self.resolver.supertypes(literal.to(token)).first()? {
                Ty::Foreign(_, args) => args.first().cloned(),
                _ => None,
            },
            _ => None,
        });
        named.unwrap_or_default()
    }
}
