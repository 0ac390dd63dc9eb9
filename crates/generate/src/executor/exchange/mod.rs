//! Executes a handler's calls on its request and response. The request is built while the code reads it, so it has
//! exactly the parameters, headers and body that matter.
//!
//! ```text
//! ctx.Param("id")         an input, "7" unless the search has chosen another
//! ctx.Bind(&params)       fills each field with an input, which together make the body
//! ctx.JSON(200, client)   records the status, and the JSON as far as it is known
//! ```

mod authentication;
mod binding;
mod context;
mod json;
mod response;
mod validation;

use heck::ToSnakeCase;
use lacuna_ir::exchange::Incoming;
use lacuna_ir::{FuncKey, NodeId, NodeKey, PrimitiveKind, Sym, sym};
use lacuna_language::library::{Authentication, Exchange, Family, Field, Operation, Response};

pub use self::context::{ContextKey, StoredValue};
use self::response::Written;
use super::{Data, Flow, ForeignOrigin, PathExecutor, Source, Value};
use crate::inputs::{Addition, Choice, Request, Slot};

/// The slot that all inputs of the request are parts of.
const REQUEST: Slot = Slot::RECEIVER.part(1 << 21);

/// The last words of parameters that usually hold a number.
const NUMBER_WORDS: [&str; 11] =
    ["id", "port", "page", "limit", "size", "offset", "num", "number", "count", "since", "year"];

/// The usual value of the header `Authorization`.
const BEARER: &str = "Bearer t0ken";

/// The usual method of a handler, by the first word of its name.
const METHODS: [(&str, &str); 4] = [
    ("GET", "get fetch list find show search"),
    ("POST", "create add post store register login submit"),
    ("PUT", "update edit put replace change"),
    ("DELETE", "delete remove"),
];

/// What one execution has read from its request and written to its response.
#[derive(Default)]
pub struct ExchangeTrace {
    /// The request, without its context values.
    pub request: Incoming,
    pub stored: Vec<StoredValue>,
    pub response: Written,
    /// The keys of the context that have been looked up or set, with their values.
    values: Vec<(Value, Value)>,
}

impl Data {
    /// The kind of a part of a handler's exchange.
    pub fn exchange_part(&self) -> Option<&'static str> {
        match self {
            Data::Foreign(foreign) if let ForeignOrigin::Exchange(kind) = foreign.origin => Some(kind),
            _ => None,
        }
    }
}

/// The method that a handler's name suggests.
pub fn usual_method(handler: &str) -> Option<&'static str> {
    let name = handler.to_snake_case();
    let verb = name.split('_').find(|word| *word != "handle")?;
    METHODS.iter().find(|(_, verbs)| verbs.split(' ').any(|known| known == verb)).map(|(method, _)| *method)
}

impl PathExecutor<'_> {
    /// Executes a method, or reads a property, of a part of this kind.
    pub(super) fn on_exchange_part(&mut self, node: NodeKey, kind: &str, name: Sym, args: &[NodeId]) -> Flow {
        let path = sym(&format!("{kind}.{name}"));
        match self.library.function(&path) {
            Some(Operation::Exchange(operation)) => self.on_exchange(node, path, operation, true, args),
            Some(Operation::Prints(print)) => {
                let operands = self.printable_arguments(node, args)?;
                Ok(self.print_to_response(print, &operands))
            }
            _ => self.unknown_call(node, args),
        }
    }

    /// Executes a call whose row in the library table is `operation`. With `is_on_part` its receiver is a part.
    pub(super) fn on_exchange(
        &mut self,
        node: NodeKey,
        path: Sym,
        operation: Exchange,
        is_on_part: bool,
        args: &[NodeId],
    ) -> Flow {
        if let Exchange::Routing(operation) = operation {
            return self.on_routing(node, operation, args);
        }
        let code = self.resolver.code(node.file);
        let mut parts = Vec::new();
        let mut operands = Vec::new();
        for &arg in args {
            // The address of a variable is not evaluated, because a binding assigns to the variable itself.
            let place = match code[arg] {
                lacuna_ir::Node::Unary { op: lacuna_ir::UnaryOp::AddressOf, operand }
                    if matches!(operation, Exchange::Binds(_)) =>
                {
                    operand
                }
                _ => arg,
            };
            let value = self.evaluate(node.to(place))?;
            match &value.data {
                data if data.exchange_part().is_some() => parts.push(value),
                Data::Tuple(results) => operands.extend(results.iter().map(|result| (node.to(place), result.clone()))),
                _ => operands.push((node.to(place), value)),
            }
        }
        let has_part = is_on_part || !parts.is_empty();
        let context = Data::Opaque(Family::Context).computed();
        Ok(match (operation, &operands[..]) {
            (Exchange::Context(false), _) => context,
            (Exchange::Context(true), _) => {
                let cancel = Data::Stub(Data::Undefined.constant().into()).computed();
                Data::Tuple([context, cancel].into()).computed()
            }
            (Exchange::StartsSpan(families), _) => {
                Data::Tuple(families.map(|family| Data::Opaque(family).computed()).into()).computed()
            }
            (Exchange::Encodes, [(at, value)]) => self.encoded(value, &self.resolver.ty(*at)),
            (Exchange::SetsValue | Exchange::Value, [.., (key_node, key), (value_node, value)]) => {
                let is_plain_key = self.resolver.ty(*key_node).kind() == Some(PrimitiveKind::Text);
                if let Some(name) = key.data.text().filter(|_| is_on_part && is_plain_key && self.in_subject) {
                    let stored = &mut self.trace.exchange.response.values;
                    stored.retain(|(known, ..)| known != name);
                    stored.push((name.into(), value.clone(), self.resolver.ty(*value_node)));
                }
                self.trace.exchange.values.push((key.clone(), value.clone()));
                context
            }
            (Exchange::Value, _) if !self.is_scenario() => Data::Null.computed(),
            (Exchange::Value | Exchange::FindsValue | Exchange::ValueAs(_), [key]) => {
                return self.context_value(node, operation, key, is_on_part);
            }
            (Exchange::Authenticates(step), _)
                if has_part || matches!(step, Authentication::ChecksPassword { .. } | Authentication::Signs) =>
            {
                return self.authenticate(node, step, &operands);
            }
            (Exchange::Validates(key), [.., (_, value)]) if self.is_scenario() => {
                self.trace.exchange.request.needs_validator |= is_on_part;
                self.validation_error(node, key, value)
            }
            (Exchange::Reads(Field::Environment) | Exchange::Finds(Field::Environment), _)
                if !self.is_scenario() || !self.in_subject =>
            {
                self.may_fail(node)
            }
            _ if !has_part
                && !matches!(operation, Exchange::Reads(Field::Environment) | Exchange::Finds(Field::Environment)) =>
            {
                self.may_fail(node)
            }
            (Exchange::StoredBy(setter), _) => return self.stored_by_library(node, path, setter),
            (Exchange::Renders(method), [payload]) => return self.render(node, method, payload, parts),
            (Exchange::Continues(continues), _) => {
                self.trace.exchange.response.note_continuation(continues);
                Data::Undefined.constant()
            }
            (Exchange::CallsNext, _) => {
                self.set_status(Some(204), true);
                Data::Null.constant()
            }
            (Exchange::Part(kind), _) => part(kind),
            (Exchange::Loads(kind), _) => Data::Tuple([part(kind), Data::Null.constant()].into()).computed(),
            (Exchange::SetsStatus(kind), _) => {
                self.respond(node, Response { status: Some(0), payload: None, sends: false, aborts: false }, &operands);
                part(kind)
            }
            (Exchange::Reads(field) | Exchange::Finds(field), [(_, name), default @ ..]) => {
                let Some(name) = name.data.text() else { return Ok(self.may_fail(node)) };
                let value = self.request_string(path, field, name)?;
                // A test sets an empty variable, which is not the same as an unset one.
                let is_there = !value.data.is_empty() || operation == Exchange::Finds(Field::Environment);
                if !default.is_empty() {
                    self.note_branch_input(&value, Vec::new());
                }
                match (operation, default) {
                    (Exchange::Finds(_), _) => {
                        Data::Tuple([value.clone(), Data::Bool(is_there).from(value.source)].into()).computed()
                    }
                    (_, [(_, default)]) if !is_there => default.clone(),
                    _ if !is_there && self.semantics.collections.missing_key_fails => Data::Null.from(value.source),
                    _ => value,
                }
            }
            (Exchange::Method, _) => self.request_method(),
            (Exchange::Binds(binding), [target, rest @ ..]) => {
                return self.bind_request(node, path, binding, target, rest);
            }
            (Exchange::Responds(response), _) => self.respond(node, response, &operands),
            (Exchange::SetsHeader, [(_, name), (_, value)]) => self.set_header(node, name, value),
            (Exchange::Ignored, _) => Data::Opaque(Family::Harmless).computed(),
            _ => self.may_fail(node),
        })
    }

    /// The path parameter, query parameter or header of this name. `reader` is the library path of the call.
    pub(super) fn request_string(&mut self, reader: Sym, field: Field, name: &str) -> Flow {
        let name = sym(name);
        let slot = field_slot(field, name);
        let is_number = name.to_snake_case().rsplit('_').next().is_some_and(|word| NUMBER_WORDS.contains(&word));
        let mut usual = None;
        if is_number && field != Field::Header {
            let integer = self.resolver.primitive(self.goal.at.file, lacuna_language::signed(64));
            if let Data::Int(number) = self.input(&Request::present(slot.part(usize::MAX), name, &integer))?.data {
                usual = Some(Choice::Text(number.to_string().into()));
            }
        }
        if field == Field::Header && name.eq_ignore_ascii_case("authorization") {
            usual = Some(Choice::Text(BEARER.into()));
        }
        let text = self.resolver.primitive(self.goal.at.file, PrimitiveKind::Text);
        let value = self.input(&Request { usual, ..Request::present(slot, name, &text) })?;
        self.note_request_string(reader, field, &name, value.data.text().unwrap_or_default());
        Ok(value)
    }

    fn note_request_string(&mut self, reader: Sym, field: Field, name: &str, text: &str) {
        let request = &mut self.trace.exchange.request;
        let strings = match field {
            Field::Path => {
                request.router = reader;
                &mut request.path_params
            }
            Field::Query => &mut request.query,
            Field::Header => &mut request.headers,
            Field::Environment => &mut request.environment,
        };
        match strings.iter().find(|(known, _)| known == name) {
            None if !text.is_empty() || field == Field::Environment => strings.push((name.into(), text.into())),
            Some((_, known)) if known != text => drop(self.doubt(format!("it reads `{name}` in two ways"))),
            _ => {}
        }
    }

    fn request_method(&mut self) -> Value {
        let slot = REQUEST.part(0);
        if self.trace.exchange.request.method.is_empty() {
            let usual = self.usual_method_of(self.goal.function);
            let others =
                METHODS.iter().map(|(method, _)| *method).chain(["PATCH", "OPTIONS"]).filter(|it| *it != usual);
            let methods: Vec<_> = [usual].into_iter().chain(others).collect();
            // The method decides a branch only where it is compared, and not where it is logged.
            let position = self.answers.map_or(0, |answers| answers.select(slot, sym("method"), &methods));
            self.trace.exchange.request.method = methods[position].into();
        }
        Data::Text(self.trace.exchange.request.method.as_str().into()).from(Source::Input(slot))
    }

    fn usual_method_of(&self, handler: FuncKey) -> &'static str {
        let with_body = self.trace.exchange.request.body.is_some().then_some("POST");
        usual_method(&self.resolver[handler].name).or(with_body).unwrap_or("GET")
    }

    /// The position of the option that the search has chosen for a slot, or else 0. An empty option stands for no value.
    fn select(&mut self, slot: Slot, name: &str, options: &[&str]) -> usize {
        self.push_branch_input(slot, Vec::new(), false);
        self.answers.map_or(0, |answers| answers.select(slot, sym(name), options))
    }
}

fn part(kind: &'static str) -> Value {
    Data::foreign(Family::Other, ForeignOrigin::Exchange(kind)).computed()
}

fn field_slot(field: Field, name: Sym) -> Slot {
    REQUEST.part(10 + field as usize).addition(&Addition::Set(name))
}
