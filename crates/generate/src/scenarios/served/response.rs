//! Derives what a test can expect of a response: its status, and its body as JSON or as text.

use lacuna_ir::scenario::{Access, Check, Expected, ExpectedValue};
use lacuna_ir::{Literal, PlanType, Term, sym};
use lacuna_language::serving::status_named;
use lacuna_semantic::resolve::{Ty, simple_name};

use crate::executor::{Data, ForeignOrigin, Object, Trace, Value, status_in};
use crate::layered::serving;
use crate::routes::AnnotatedRoute;
use crate::scenarios::checks::Ending;
use crate::scenarios::expected::Observer;

/// How deeply a body is checked.
const MAX_DEPTH: usize = 5;

pub struct Response {
    status: u16,
    body: Value,
    /// The body is JSON even if it is a string.
    is_json: bool,
}

fn untyped(value: ExpectedValue) -> Expected {
    Expected { ty: PlanType::Unnamed, value }
}

impl Response {
    /// The response that an inline handler has sent.
    pub fn sent(trace: &Trace) -> Option<Response> {
        let body = trace.served.body.clone()?;
        Some(Response { status: trace.exchange.response.status?, body, is_json: trace.served.is_json })
    }

    /// The response that the framework makes of a handler's result, or of one of its own exceptions.
    pub fn of(route: &AnnotatedRoute, ending: &Ending) -> Option<Response> {
        let error = match ending {
            // A result that is not known may be a stream, or may never settle.
            Ending::Returns(results) => {
                let body = results.first().filter(|it| !matches!(it.data, Data::Unknown | Data::Opaque(_)))?.clone();
                let body = match body.data {
                    Data::Int(whole) => Data::Text(whole.to_string().into()).constant(),
                    Data::Bool(value) => Data::Text(value.to_string().into()).constant(),
                    _ => body,
                };
                return Some(Response { status: route.status, body, is_json: false });
            }
            Ending::Fails(error) => error,
        };
        let base = error.data.object().and_then(|object| object.field(sym(Object::BASE_ERROR)));
        let Data::Error { path, details, .. } = base.map_or(error.data.clone(), |base| base.data) else { return None };
        let name = simple_name(path).strip_suffix("Exception").filter(|_| path.contains('.'))?;
        let status = details.status.as_ref().map_or_else(|| status_named(name), status_in)?;
        let body =
            Data::record(None, details.message.clone().map(|text| (sym("message"), Data::Text(text).constant())));
        body.object()?.is_open.set(true);
        Some(Response { status, body: body.constant(), is_json: true })
    }

    /// The check of a result with the fields `status`, and `body` or `text`. `None` if the body cannot be sent as JSON.
    pub fn check(&self, observer: &mut Observer) -> Option<Check> {
        let status = untyped(ExpectedValue::Equal(Term::untyped(Literal::int(self.status.into()))));
        let mut members = vec![(Access::Field(sym("status")), status)];
        let name = match self.body.data {
            // A response with one of these statuses has no body, whatever was sent.
            _ if [204, 304].contains(&self.status) => None,
            Data::Text(_) if !self.is_json => Some("text"),
            Data::Text(_) | Data::Object(_) | Data::List(_) => Some("body"),
            _ => None,
        };
        if let Some(name) = name {
            let body = json(observer, &self.body, 0)?;
            members.extend(body.is_known().then(|| (Access::Field(sym(name)), body)));
        }
        Some(Check::Returns(vec![untyped(ExpectedValue::Object { class: None, members, is_complete: false })]))
    }
}

/// Whether a value equals its own JSON once that is parsed.
fn is_stable(value: &Value, depth: usize) -> bool {
    match &value.data {
        _ if depth > MAX_DEPTH => false,
        Data::Object(object) => {
            let is_literal = object.ty.is_none() && !object.is_mock && !object.is_open.get();
            is_literal && object.entries().iter().all(|field| is_stable(&field.1, depth + 1))
        }
        Data::List(list) => list.items.borrow().iter().all(|item| is_stable(item, depth + 1)),
        Data::Float(real) => real.is_finite(),
        data => matches!(data, Data::Text(_) | Data::Int(_) | Data::Bool(_) | Data::Null | Data::Undefined),
    }
}

/// What is known about a value once it has gone through JSON.
fn json(observer: &mut Observer, value: &Value, depth: usize) -> Option<Expected> {
    if depth > MAX_DEPTH {
        return None;
    }
    let variable = observer.variable_of(value).filter(|_| is_stable(value, depth));
    Some(untyped(match &value.data {
        _ if let Some(variable) = variable => ExpectedValue::Equal(Term::Variable(variable)),
        Data::Object(object) if object.is_mock || has_own_json(observer, object) => return None,
        Data::Object(object) => {
            let mut members = Vec::new();
            let mut is_complete = !object.is_open.get();
            for (name, field) in object.entries() {
                if matches!(field.data, Data::Undefined) || name.starts_with(['#', '<']) {
                    continue;
                }
                let member = json(observer, &field, depth + 1)?;
                is_complete &= member.is_known();
                members.extend(member.is_known().then_some((Access::Field(name), member)));
            }
            if members.is_empty() && !is_complete {
                return Some(untyped(ExpectedValue::Anything));
            }
            ExpectedValue::Object { class: None, members, is_complete }
        }
        Data::List(list) => {
            let items = list.items.borrow().clone();
            let items: Vec<_> = items.iter().map(|item| json(observer, item, depth + 1)).collect::<Option<_>>()?;
            match items.iter().all(Expected::is_known) {
                true => ExpectedValue::List { items, is_ordered: true },
                false => ExpectedValue::Anything,
            }
        }
        Data::Foreign(date)
            if let ForeignOrigin::Call { path, operands, .. } = &date.origin
                && *path == "Date"
                && let Some(text) = operands.first().and_then(|it| it.data.text()).filter(|it| !it.contains('.')) =>
        {
            ExpectedValue::Equal(Term::untyped(Literal::Text(text.replace('Z', ".000Z").into())))
        }
        Data::Undefined => ExpectedValue::Anything,
        _ if is_stable(value, depth) => {
            let expected = observer.expected(value, &scalar_type(observer, value));
            expected.term().map_or(ExpectedValue::Anything, ExpectedValue::Equal)
        }
        _ => ExpectedValue::Anything,
    }))
}

fn scalar_type(observer: &Observer, value: &Value) -> Ty {
    match value.data.number() {
        Some(_) => observer.names.resolver.primitive(observer.names.file, lacuna_ir::PrimitiveKind::Number),
        None => Ty::Unknown,
    }
}

/// Whether the class of an object says how it is written as JSON.
fn has_own_json(observer: &Observer, object: &Object) -> bool {
    let resolver = observer.names.resolver;
    let changes_json = serving(observer.names).changes_json;
    let has_mark = |class: lacuna_ir::TypeKey| {
        let annotations = resolver[class].fields.iter().flat_map(|&field| &resolver[class.to(field)].annotations);
        let mut paths = annotations.flat_map(|&annotation| resolver.library_annotations(class.to(annotation)));
        paths.any(|path| changes_json(simple_name(path)))
    };
    object.field(sym("toJSON")).is_some()
        || object.ty.is_some_and(|class| {
            !resolver.members_named(class, sym("toJSON")).is_empty() || resolver.ancestors(class).any(has_mark)
        })
}
