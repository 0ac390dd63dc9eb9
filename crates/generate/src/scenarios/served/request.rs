//! Puts the inputs of a handler into a request.

use lacuna_ir::{Harness, HttpRequest, Literal, PlanType, Term};
use lacuna_language::serving::RequestPart;

use crate::executor::{Data, Source, Trace, Value};
use crate::inputs::Slot;
use crate::layered::url;
use crate::routes::{AnnotatedRoute, Binding, InlineRoute};

pub struct Outgoing {
    pub request: HttpRequest,
    /// The slots of the objects and lists that the request carries.
    pub objects: Vec<Slot>,
    path_parameters: Vec<(String, String)>,
}

impl Outgoing {
    fn new(harness: Harness, server: &Term, method: &'static str) -> Self {
        let (url, query, headers, body) = Default::default();
        let request = HttpRequest { url, query, headers, body, ..HttpRequest::new(harness, server.clone(), method) };
        Outgoing { request, objects: Vec::new(), path_parameters: Vec::new() }
    }

    /// The request that the executor has built for an inline route.
    pub fn for_inline(route: &InlineRoute, trace: &Trace, server: &Term) -> Option<Outgoing> {
        let mut outgoing = Outgoing::new(route.server.harness, server, route.method);
        for (name, value) in &trace.served.request {
            let part = match name.as_str() {
                "params" => RequestPart::Path,
                "query" => RequestPart::Query,
                "headers" => RequestPart::Header,
                _ => RequestPart::Body,
            };
            outgoing.add_whole(part, value)?;
        }
        outgoing.with_url(&route.pattern)
    }

    /// The request that makes the framework call a handler as `call` does.
    pub fn for_annotated(route: &AnnotatedRoute, trace: &Trace, call: &Term) -> Option<Outgoing> {
        let Term::Method { receiver, .. } = call else { return None };
        // The application creates the controller, so a test can neither prepare it nor look at it.
        let has_changed = |(slot, fields): &(Slot, Vec<(lacuna_ir::Sym, Value)>)| {
            fields.iter().any(|field| trace.has_changed(*slot, field.0))
        };
        if trace.wiring_calls > 0 || !trace.wired_mocks.is_empty() || trace.before.iter().any(has_changed) {
            return None;
        }
        let mut outgoing = Outgoing::new(Harness::Controller, receiver, route.method);
        for (position, Binding { part, name, is_integer }) in route.bindings.iter().enumerate() {
            let value = trace.inputs.get(&Slot::argument(position))?;
            let is_string = |value: &Value| matches!(value.data, Data::Text(_) | Data::Undefined);
            match name {
                _ if *part == RequestPart::Body && (name.is_some() || route.method == "GET") => return None,
                None if *part == RequestPart::Body => outgoing.add_whole(*part, value)?,
                None if *part != RequestPart::Header
                    && value.data.object()?.entries().iter().all(|it| is_string(&it.1)) =>
                {
                    outgoing.add_whole(*part, value)?
                }
                Some(name) if *is_integer && matches!(value.data, Data::Int(_)) => outgoing.add(*part, name, value)?,
                Some(name) if !is_integer && is_string(value) => outgoing.add(*part, name, value)?,
                _ => return None,
            }
        }
        outgoing.with_url(&route.pattern)
    }

    fn with_url(mut self, pattern: &str) -> Option<Outgoing> {
        let (url, fits) = url(pattern, &self.path_parameters);
        let is_segment = |(_, text): &(String, String)| !text.is_empty() && !text.contains('/');
        self.request.url = url;
        (fits && self.path_parameters.iter().all(is_segment)).then_some(self)
    }

    fn add_whole(&mut self, part: RequestPart, value: &Value) -> Option<()> {
        if part == RequestPart::Body {
            self.request.body = Some(self.json(value).filter(|body| !matches!(body, Term::Literal { .. }))?);
            return Some(());
        }
        let object = value.data.object().filter(|object| object.ty.is_none() && !object.is_mock)?;
        self.objects.extend(object.input.get());
        object.entries().iter().try_for_each(|(name, value)| self.add(part, name, value))
    }

    /// Adds one string to the path, the query or the headers.
    fn add(&mut self, part: RequestPart, name: &str, value: &Value) -> Option<()> {
        let text = match &value.data {
            Data::Undefined if part != RequestPart::Path => return Some(()),
            Data::Text(text) if text.is_ascii() && text.trim() == &**text => text.to_string(),
            Data::Int(whole) => whole.to_string(),
            Data::Bool(value) => value.to_string(),
            _ => return None,
        };
        let strings = match part {
            RequestPart::Path => &mut self.path_parameters,
            RequestPart::Query => &mut self.request.query,
            // A server has its headers in lower case, and a client sets some of them itself.
            _ if name != name.to_lowercase()
                || name.starts_with("content-")
                || ["host", "user-agent"].contains(&name) =>
            {
                return None;
            }
            _ => &mut self.request.headers,
        };
        strings.push((name.into(), text));
        Some(())
    }

    /// The literal for a value that arrives unchanged when it is sent as JSON.
    fn json(&mut self, value: &Value) -> Option<Term> {
        let literal = match &value.data {
            Data::Null => Literal::Null,
            Data::Bool(value) => Literal::Bool(*value),
            Data::Int(whole) => Literal::int((*whole).try_into().ok()?),
            Data::Float(real) if real.is_finite() => Literal::Float { value: *real, single: false },
            Data::Text(text) => Literal::Text((**text).into()),
            Data::List(list) => {
                if let Source::Input(slot) = value.source {
                    self.objects.push(slot);
                }
                let items = list.items.borrow().iter().map(|item| self.json(item)).collect::<Option<_>>()?;
                return Some(Term::List { ty: PlanType::Unnamed, items });
            }
            Data::Object(object) if object.ty.is_none() && !object.is_mock => {
                self.objects.extend(object.input.get());
                let present = object.entries().into_iter().filter(|field| !matches!(field.1.data, Data::Undefined));
                let fields = present.map(|(name, value)| Some((name, self.json(&value)?))).collect::<Option<_>>()?;
                return Some(Term::Record { ty: PlanType::Unnamed, fields });
            }
            _ => return None,
        };
        Some(Term::untyped(literal))
    }
}
