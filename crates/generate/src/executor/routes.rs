//! Executes a request to a route whose handler is written inside its registration, and records the response.

use lacuna_ir::{Harness, Modifiers, NodeId, NodeKey, PrimitiveKind, Sym, sym};
use lacuna_language::library::{Family, Field};
use lacuna_language::serving::{Reply, status_named};
use lacuna_semantic::resolve::simple_name;

use super::json_schema::{accepts, field, is_known};
use super::{Data, Exit, Flow, ForeignOrigin, Frame, PathExecutor, Point, StubbedCall, Trace, Value};
use crate::inputs::{Request, Slot, request_property};
use crate::names::Names;
use crate::routes::{InlineRoute, ServedRoute, parameters_of};

/// The kind of the exchange's part that stands for the response object.
pub const RESPONSE: &str = "route.Response";
/// The methods with which a handler sets the status of a mocked response.
const STATUS_METHODS: [&str; 3] = ["status", "sendStatus", "code"];
/// The slot whose parts are those of the request.
const REQUEST: Slot = Slot::argument(1 << 18);
/// The properties of a request that are inputs as a whole, each with its name in a route's schema.
const WHOLE_PROPERTIES: [(&str, &str); 3] = [("query", "querystring"), ("headers", "headers"), ("body", "body")];

/// The request and the response of a route. The status is in the exchange's own record.
#[derive(Default)]
pub struct Served {
    /// The request's properties by name, as they were before the handler ran.
    pub request: Vec<(Sym, Value)>,
    /// What the handler has sent, which is undefined for an empty response.
    pub body: Option<Value>,
    /// The body was sent as JSON even if it is a string.
    pub is_json: bool,
}

impl Trace {
    /// Whether the handler has answered with the status of an error, on its real response or on a mock of it.
    pub fn rejects_request(&self) -> bool {
        let is_rejection = |call: &StubbedCall| {
            STATUS_METHODS.contains(&call.method.name.as_str())
                && call.args.first().filter(|status| status.source.is_constant()).and_then(status_in) >= Some(400)
        };
        self.exchange.response.is_rejection() || self.calls.iter().filter(|call| call.args.len() == 1).any(is_rejection)
    }
}

/// The status that a number or a library's constant stands for.
pub fn status_in(value: &Value) -> Option<u16> {
    match &value.data {
        &Data::Int(status @ 200..600) => Some(status as u16),
        Data::Foreign(constant) if let ForeignOrigin::Constant(path) = constant.origin => {
            status_named(simple_name(path))
        }
        _ => None,
    }
}

fn lost<T>(reason: &str) -> Flow<T> {
    Err(Exit::Lost(reason.into()))
}

/// A copy of a request's value that the handler's changes do not affect.
fn as_sent(value: &Value) -> Value {
    let data = match &value.data {
        Data::Object(object) if !object.is_mock => {
            let copy = Data::record(object.ty, object.entries().into_iter().map(|(name, it)| (name, as_sent(&it))));
            copy.object().inspect(|copy| copy.input.set(object.input.get()));
            copy
        }
        Data::List(list) => Data::list(list.items.borrow().iter().map(as_sent).collect()),
        other => other.clone(),
    };
    data.from(value.source)
}

impl PathExecutor<'_> {
    /// Makes the route's router from `args`, and runs the handler.
    pub(super) fn serve(&mut self, route: &ServedRoute, args: Vec<Value>) -> Flow {
        let ServedRoute::Inline(route) = route else { return lost("its handler is not written inside its route") };
        let (handler, schema) = self.within(Frame::default(), |this| this.register(route, args))?;
        let request = self.request_for(route, schema.as_ref())?;
        let response = Data::foreign(Family::Other, ForeignOrigin::Exchange(RESPONSE)).computed();
        let next = Data::Opaque(Family::Other).computed();
        self.start(true);
        let result = match self.call_awaited(route.call, &handler, vec![request, response, next]) {
            Err(Exit::Throw(_)) => return lost("the application's error handler decides its response"),
            result => result?,
        };
        let sends_result = route.server.harness == Harness::Injection && result.data.exchange_part().is_none();
        let has_result = !matches!(result.data, Data::Undefined)
            || self.resolver[route.handler].modifiers.contains(Modifiers::ASYNC);
        if self.trace.served.body.is_none() && sends_result && has_result {
            self.send_body(route.call, result)?;
        }
        let Some(body) = self.trace.served.body.clone() else { return lost("it does not answer the request") };
        // A schema for responses may drop or convert what the handler sends.
        let status = self.trace.exchange.response.status.unwrap_or_default().to_string();
        let responses = schema.and_then(|schema| field(&schema, "response"));
        let keys = [status.clone(), format!("{}xx", &status[..1]), "default".into()];
        let own = responses.and_then(|all| keys.iter().find_map(|key| field(&all, key)));
        if own.is_some_and(|schema| !accepts(&schema, &body, true)) {
            return lost("its response may not fit the schema of its route");
        }
        Ok(Data::Undefined.constant())
    }

    /// Runs the code that registers the routes. Returns the route's handler, and its schema if it has one.
    fn register(&mut self, route: &InlineRoute, args: Vec<Value>) -> Flow<(Value, Option<Value>)> {
        let server = &route.server;
        if let Some(maker) = server.maker {
            self.bind(maker, args)?;
        }
        for &declaration in &server.declarations {
            self.evaluate(declaration)?;
        }
        // The top level runs however the test is written, but a function fails if one of its routes gets a mock.
        let mut own = Vec::new();
        for &call in server.registrations.iter().filter(|&&call| server.maker.is_some() || call == route.call) {
            let operands = self.arguments(call, self.resolver.code(call.file).arguments(call.id))?;
            if !operands.iter().all(is_known) {
                return lost("one of its router's routes has a middleware or a schema that is not known");
            }
            if call == route.call {
                own = operands;
            }
        }
        match &own[..] {
            [_, handler] => Ok((handler.clone(), None)),
            [_, options, handler]
                if options.data.object().is_some_and(|it| it.entries().iter().all(|it| it.0 == "schema")) =>
            {
                Ok((handler.clone(), field(options, "schema")))
            }
            _ => lost("its route has hooks or options of its own"),
        }
    }

    /// Builds the request, with each property that the handler reads or that the schema describes.
    fn request_for(&mut self, route: &InlineRoute, schema: Option<&Value>) -> Flow {
        let names = Names { resolver: self.resolver, file: route.call.file };
        let schema_of =
            |key: &str| field(schema?, key).or_else(|| field(schema?, "query").filter(|_| key == "querystring"));
        let params = self.path_parameters(route, schema_of("params").as_ref())?;
        let mut properties = vec![(sym("params"), params)];
        for (position, (name, key)) in WHOLE_PROPERTIES.into_iter().enumerate() {
            let (name, schema) = (sym(name), schema_of(key));
            if !route.properties.contains(&name) && schema.is_none() {
                continue;
            }
            let ty = request_property(names, &route.request, name).unwrap_or_default();
            let value = self.input(&Request::present(REQUEST.part(position), name, &ty))?;
            let is_valid = match &schema {
                Some(schema) => self.fits_schema(schema, &value),
                // Without a schema, nothing converts the strings of a URL or of headers.
                None => {
                    name == "body"
                        || value.data.object().is_some_and(|object| {
                            object.entries().iter().all(|(_, it)| matches!(it.data, Data::Text(_) | Data::Undefined))
                        })
                }
            };
            if !is_valid {
                self.doubt(format!("the server may reject or convert the request's `{name}`"));
            }
            properties.push((name, value));
        }
        self.trace.served.request = properties.iter().map(|(name, value)| (*name, as_sent(value))).collect();
        if route.server.harness == Harness::Injection {
            properties.push((sym("log"), Data::Opaque(Family::Harmless).computed()));
        }
        Ok(Data::record(None, properties).computed())
    }

    /// Whether a part of the request is valid. Asks for the fields that the schema requires.
    fn fits_schema(&mut self, schema: &Value, value: &Value) -> bool {
        let required = field(schema, "required").and_then(|names| names.data.items()).unwrap_or_default();
        for name in required.iter().filter_map(|name| name.data.text()).map(sym) {
            let Some(object) = value.data.object() else { return false };
            let held = object.field(name).unwrap_or(Data::Undefined.constant());
            self.note_read(object, name, &held);
            let ty = field(schema, "properties").and_then(|all| field(&field(&all, &name)?, "type"));
            let usage = match ty.as_ref().and_then(|ty| ty.data.text()) {
                Some("integer" | "number") => super::Usage::Number,
                Some("boolean") => super::Usage::Bool,
                Some("array") => super::Usage::List,
                Some("string") => super::Usage::Text,
                _ => continue,
            };
            self.note_usage(&held, usage);
        }
        accepts(schema, value, false)
    }

    fn path_parameters(&mut self, route: &InlineRoute, schema: Option<&Value>) -> Flow {
        let mut fields = Vec::new();
        for (position, name) in parameters_of(&route.pattern).enumerate() {
            let ty = schema.and_then(|schema| field(&field(&field(schema, "properties")?, name)?, "type"));
            let value = match ty.as_ref().and_then(|ty| ty.data.text()) {
                Some("integer" | "number") => {
                    let number = self.resolver.primitive(route.call.file, PrimitiveKind::Number);
                    self.input(&Request::present(REQUEST.part(usize::MAX).part(position), sym(name), &number))?
                }
                _ => self.request_string(Sym::default(), Field::Path, name)?,
            };
            if value.data.text() == Some("") {
                return lost("a request with an empty parameter does not reach it");
            }
            fields.push((sym(name), value));
        }
        let params = Data::record(None, fields).computed();
        if schema.is_some_and(|schema| !accepts(schema, &params, false)) {
            self.doubt("the server may reject the request's path".into());
        }
        Ok(params)
    }

    /// Executes a call of one of the response's methods.
    pub(super) fn on_response(&mut self, node: NodeKey, response: Value, method: Sym, args: &[NodeId]) -> Flow {
        let operands = self.arguments(node, args)?;
        let reply = (self.resolver.program.language(node.file).serving.reply)(&method);
        match (reply, &operands[..]) {
            (Some(Reply::Sets), [status]) => self.choose_status(node, status)?,
            (Some(Reply::Sends(Some(0))), [status]) => {
                self.choose_status(node, status)?;
                self.send_body(node, Data::Undefined.constant())?;
            }
            (Some(Reply::Sends(_)), []) => self.send_body(node, Data::Undefined.constant())?,
            (Some(Reply::Sends(position)), [body]) => {
                self.trace.served.is_json = position.is_some();
                self.send_body(node, body.clone())?;
            }
            (Some(Reply::Harmless), _)
                if operands.iter().all(|it| it.data.text().is_some_and(|it| !it.contains("ontent-"))) => {}
            _ => return Ok(self.may_fail(node)),
        }
        Ok(response)
    }

    fn choose_status(&mut self, node: NodeKey, status: &Value) -> Flow<()> {
        let status = status_in(status);
        if status.is_none() || self.trace.served.body.is_some() {
            return Err(Exit::Lost(format!("the status that {} sets is not known", self.quote(node))));
        }
        self.trace.exchange.response.status = status;
        Ok(())
    }

    fn send_body(&mut self, node: NodeKey, body: Value) -> Flow<()> {
        // A server takes an error for a failure, and may take a number for a status.
        let is_error = body.data.error_details().is_some()
            || body.data.object().is_some_and(|it| it.field(sym(super::Object::BASE_ERROR)).is_some());
        let is_status = body.data.number().is_some() && !self.trace.served.is_json;
        if self.trace.served.body.is_some() || is_error || is_status {
            return Err(Exit::Lost(format!("what {} sends is not known", self.quote(node))));
        }
        let status = *self.trace.exchange.response.status.get_or_insert(200);
        self.note_point(Point::Responded(self.goal.at, status));
        self.trace.served.body = Some(body);
        Ok(())
    }
}
