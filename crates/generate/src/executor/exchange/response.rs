//! Records what a handler writes to its response, and what any function prints to a buffer.

use lacuna_ir::NodeKey;
use lacuna_ir::exchange::ReplyBody;
use lacuna_language::library::{Family, Payload, Print, Response};
use lacuna_semantic::resolve::Ty;

use crate::executor::{Data, Flow, PathExecutor, Point, Value};
use crate::inputs::Choice;

#[derive(Default)]
pub struct Written {
    /// The status, if the handler has set one or sent the default.
    pub status: Option<u16>,
    pub is_sent: bool,
    /// The headers, each with its value if that is known.
    pub headers: Vec<(String, Option<String>)>,
    pub body: Option<ReplyBody>,
    /// The errors that were attached to the context.
    pub errors: Vec<Value>,
    /// Whether the handlers after this one run, if it says so.
    pub continues: Option<bool>,
    /// What was stored for those handlers: each key with its value and the type of that.
    pub values: Vec<(String, Value, Ty)>,
}

impl Written {
    pub(super) fn note_continuation(&mut self, continues: bool) {
        self.continues = Some(continues && self.continues != Some(false));
    }

    pub fn is_rejection(&self) -> bool {
        self.status.is_some_and(|status| status >= 400)
    }
}

impl PathExecutor<'_> {
    pub(super) fn respond(&mut self, node: NodeKey, response: Response, operands: &[(NodeKey, Value)]) -> Value {
        let status = match response.status.map(|position| operands.get(position).map(|operand| &operand.1.data)) {
            Some(Some(&Data::Int(status @ 200..600))) => Some(status as u16),
            Some(_) => {
                let status = response.status.and_then(|position| operands.get(position));
                status.inspect(|status| self.note_branch_input(&status.1, vec![Choice::Integer(404)]));
                return self.may_fail(node);
            }
            None => None,
        };
        if let Some((position, payload)) = response.payload {
            let Some((at, value)) = operands.get(position) else { return self.may_fail(node) };
            let rest: Vec<_> = operands[position..].iter().map(|operand| operand.1.clone()).collect();
            match payload {
                Payload::Error if value.data.family().is_none() => return self.may_fail(node),
                Payload::Error => self.trace.exchange.response.errors.push(value.clone()),
                Payload::Json => {
                    let body = self.json_body(value, &self.resolver.ty(*at));
                    self.add_to_body(body);
                }
                Payload::Text => {
                    let text = if rest.len() > 1 { self.formatted(&rest) } else { value.clone() };
                    self.add_to_body(text.data.text().map_or(ReplyBody::Unknown, |text| ReplyBody::Text(text.into())));
                }
                Payload::Line => {
                    self.add_to_body(
                        value.data.text().map_or(ReplyBody::Unknown, |it| ReplyBody::Text(format!("{it}\n"))),
                    );
                }
                Payload::Location => {
                    // A relative address is resolved against the request's.
                    let address = value.data.text().filter(|it| it.starts_with("http") || it.starts_with('/'));
                    self.trace.exchange.response.headers.push(("Location".into(), address.map(Into::into)));
                    self.add_to_body(ReplyBody::Unknown);
                }
            }
        }
        if response.aborts {
            self.trace.exchange.response.note_continuation(false);
        }
        self.set_status(status, response.sends);
        Data::Null.constant()
    }

    /// Lets a payload prepare the response in its `method`, and sends it as JSON unless that fails.
    pub(super) fn render(
        &mut self,
        node: NodeKey,
        method: &str,
        payload: &(NodeKey, Value),
        parts: Vec<Value>,
    ) -> Flow {
        let class = payload.1.data.object().filter(|object| !object.is_mock).and_then(|object| object.ty);
        let methods = class.map(|class| self.resolver.members_named(class, method.into())).unwrap_or_default();
        let &[method] = &methods[..] else { return Ok(self.may_fail(node)) };
        let error = self.invoke(method, Some(payload.1.clone()), None, parts)?;
        let response = Response { status: None, payload: Some((0, Payload::Json)), sends: true, aborts: false };
        Ok(if error.data.is_absent() { self.respond(node, response, std::slice::from_ref(payload)) } else { error })
    }

    pub(in crate::executor) fn set_status(&mut self, status: Option<u16>, sends: bool) {
        let response = &mut self.trace.exchange.response;
        if response.is_sent {
            return;
        }
        response.status = status.or(response.status).or(sends.then_some(200));
        response.is_sent = sends;
        if let Some(status) = response.status {
            self.note_point(Point::Responded(self.goal.at, status));
        }
    }

    fn add_to_body(&mut self, more: ReplyBody) {
        let body = &mut self.trace.exchange.response.body;
        *body = Some(match (body.take(), more) {
            (None, more) => more,
            (Some(ReplyBody::Text(text)), ReplyBody::Text(more)) => ReplyBody::Text(text + &more),
            _ => ReplyBody::Unknown,
        });
    }

    pub(super) fn set_header(&mut self, node: NodeKey, name: &Value, value: &Value) -> Value {
        let Some(name) = name.data.text() else { return self.may_fail(node) };
        let headers = &mut self.trace.exchange.response.headers;
        match headers.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            // The call may add to the header or replace it.
            Some((_, known)) => *known = None,
            None => headers.push((name.into(), value.data.text().map(Into::into))),
        }
        Data::Undefined.constant()
    }

    /// Executes a call that prints to its first operand.
    pub(in crate::executor) fn print(&mut self, node: NodeKey, print: Print, operands: &[Value]) -> Value {
        let Some((target, rest)) = operands.split_first() else { return self.may_fail(node) };
        match &target.data {
            Data::Buffer(content) if print == Print::Content => {
                let content =
                    content.borrow().as_deref().map_or(Data::Opaque(Family::Text), |it| Data::Text(it.into()));
                content.computed()
            }
            _ if print == Print::Content => Data::Opaque(Family::Text).computed(),
            Data::Buffer(content) => {
                let whole = content.take().zip(self.printed_text(print, rest)).map(|(text, more)| text + &more);
                content.replace(whole);
                success()
            }
            data if data.exchange_part().is_some() => self.print_to_response(print, rest),
            Data::Null | Data::Object(_) | Data::Pointer(_) => self.may_fail(node),
            _ => success(),
        }
    }

    pub(super) fn print_to_response(&mut self, print: Print, operands: &[Value]) -> Value {
        self.add_to_body(self.printed_text(print, operands).map_or(ReplyBody::Unknown, ReplyBody::Text));
        self.set_status(None, true);
        success()
    }

    fn printed_text(&self, print: Print, operands: &[Value]) -> Option<String> {
        let ascii = |value: &Value| match value.data {
            Data::Int(code) => u8::try_from(code).ok().filter(u8::is_ascii).map(char::from),
            _ => None,
        };
        let word = |value: &Value| match &value.data {
            Data::Int(whole) => Some(whole.to_string()),
            data => data.text().map(String::from),
        };
        match (print, operands) {
            (Print::Formatted, _) => self.formatted(operands).data.text().map(String::from),
            (Print::Line, _) => Some(operands.iter().map(word).collect::<Option<Vec<_>>>()?.join(" ") + "\n"),
            (Print::Bytes, [only]) if let Some(letter) = ascii(only) => Some(letter.into()),
            (Print::Bytes, [only]) => only.data.items()?.iter().map(ascii).collect(),
            (Print::Plain, [only]) => word(only),
            _ => None,
        }
    }
}

/// The number of bytes that were written, and no error.
fn success() -> Value {
    Data::Tuple([Data::Opaque(Family::Scalar).computed(), Data::Null.constant()].into()).computed()
}
