//! Derives the request to a handler that annotations declare, and its response, from one execution of the handler.

use itertools::Itertools;
use lacuna_ir::scenario::ExpectedValue;
use lacuna_ir::{Harness, HttpRequest, Literal, Node, NodeKey, Term};
use lacuna_language::library::Family;
use lacuna_language::serving::{AnnotatedHandler, RequestPart, Sent, status_named};
use lacuna_semantic::resolve::{Callee, simple_name};

use super::json::{JsonReader, JsonWriter};
use super::route::{AnnotatedRoute, annotations};
use super::{Exchange, exact_text};
use crate::executor::{PathRun, Value, status_of};
use crate::inputs::{ScenarioValues, Slot};
use crate::layered::{serving, url};
use crate::limits::is_valid;
use crate::names::Names;
use crate::scenarios::checks::Ending;

/// A status, and the member of the response that a test checks besides.
type Response = (u16, Option<(&'static str, ExpectedValue)>);

impl AnnotatedRoute {
    pub fn body_slot(&self) -> Option<Slot> {
        self.params.iter().position(|param| param.part == RequestPart::Body).map(Slot::argument)
    }

    pub fn exchange(
        &self,
        names: Names,
        run: &mut PathRun,
        values: &ScenarioValues,
        call: &Term,
        ending: &Ending,
    ) -> Option<Exchange> {
        // A reactive handler runs on another thread, which does not have the context of the test's.
        if run.trace.ambient.is_some() && self.kit.harness == Harness::ReactiveController {
            return None;
        }
        let mut writer = JsonWriter { names, trace: &run.trace, objects: Vec::new() };
        let request = self.request(&mut writer, call)?;
        let copied = writer.objects;
        let (status, content) = match ending {
            Ending::Returns(results) => self.response(names, run, results.first(), &request.url)?,
            Ending::Fails(error) => (self.error_status(names, error, &run.failures)?, None),
        };
        Some(Exchange::new(request, status, content, values, &copied))
    }

    /// The request from which the framework builds the arguments of `call`.
    fn request(&self, writer: &mut JsonWriter, call: &Term) -> Option<HttpRequest> {
        let Term::Method { receiver, .. } = call else { return None };
        let resolver = writer.names.resolver;
        let mut request = HttpRequest::new(self.kit.harness, (**receiver).clone(), self.method);
        let mut variables = Vec::new();
        for (position, param) in self.params.iter().enumerate() {
            let value = writer.trace.inputs.get(&Slot::argument(position))?;
            if !param.declarations.iter().all(|&declared| is_valid(resolver, declared, &value.data)) {
                return None;
            }
            if value.data.is_absent() && param.may_be_missing {
                continue;
            }
            let written = writer.json(value, &resolver.var_ty(param.declarations[0]))?;
            match param.part {
                RequestPart::Body if matches!(written, Term::Literal { .. }) || !self.kit.has_json => return None,
                RequestPart::Body => request.body = Some(written),
                RequestPart::Path => variables.push((param.name.clone(), plain_text(&written)?)),
                RequestPart::Query => request.query.push((param.name.clone(), plain_text(&written)?)),
                RequestPart::Header => request.headers.push((param.name.clone(), plain_text(&written)?)),
            }
        }
        let (url, fits) = url(&self.pattern, &variables);
        // A framework may take what follows a dot for the type of the response.
        let is_ambiguous = variables.iter().any(|variable| variable.1.contains(['.', '/']));
        (fits && !is_ambiguous).then_some(HttpRequest { url, ..request })
    }

    /// What the framework sends after the handler has returned `text`, or some data.
    pub fn sent(&self, names: Names, text: Option<&str>, url: &str) -> Option<Sent> {
        let handler = AnnotatedHandler { annotations: &self.annotations, neighbours: &self.neighbours, text, url };
        (serving(names).sent)(&handler)
    }

    fn response(&self, names: Names, run: &mut PathRun, result: Option<&Value>, url: &str) -> Option<Response> {
        let result = result.filter(|_| self.has_result);
        let usual = match self.sent(names, result.and_then(|result| result.data.text()), url)? {
            Sent::Data(status) => status,
            _ if self.kit.harness != Harness::Controller => return None,
            Sent::View(name) => return Some((200, Some(("view", exact_text(&name))))),
            Sent::Redirect(target) => return Some((302, Some(("redirect", exact_text(&target))))),
        };
        let class = result.and_then(|result| result.data.structure()).map(|structure| structure.0);
        let (status, content) = match class.filter(|class| class.name == serving(names).response_class) {
            Some(class) => {
                let [status, content] = [0, 1].map(|at| result?.data.structure_member(class.checked[at]));
                (status_of(status?)?, content)
            }
            None if self.returns_response => return None,
            None => (usual, result),
        };
        let Some(content) = content.filter(|content| !content.data.is_absent()) else { return Some((status, None)) };
        if let Some(text) = content.data.text() {
            return Some((status, Some(("text", exact_text(text)))));
        }
        // A reactive framework joins a stream of strings into one text, so an empty stream is no empty array.
        let is_text = |item: &Value| item.data.family() == Some(Family::Text);
        let has_texts = content.data.items().is_some_and(|items| self.returns_strings || items.iter().any(is_text));
        if has_texts && self.kit.harness == Harness::ReactiveController {
            return None;
        }
        let body = JsonReader { names, reader: &mut run.reader, open: Vec::new() }.expected(content)?;
        Some((status, self.kit.has_json.then_some(("body", body))))
    }

    /// The status with which the framework answers an error that names one. `failures` are the statements that threw.
    fn error_status(&self, names: Names, error: &Value, failures: &[NodeKey]) -> Option<u16> {
        let resolver = names.resolver;
        let serving = serving(names);
        if self.neighbours.contains(&serving.errors.handler_mark) || advice(names).next().is_some() {
            return None;
        }
        let named_in = |text: &str| text.split(['.', '(', ')', ',', ' ', '\n', '\r']).find_map(status_named);
        if let Some(class) = error.data.object().and_then(|object| object.ty) {
            let marks = annotations(names, class.file, &resolver[class].annotations);
            return named_in(&marks.iter().find(|mark| mark.0 == serving.errors.status_mark)?.1);
        }
        let thrown = *failures.last()?;
        let code = resolver.code(thrown.file);
        let status = |node| match (&code[node], resolver.callee(thrown.to(node))) {
            (Node::New { args, .. }, Callee::Library(path)) if simple_name(path) == serving.errors.status_class => {
                Some(code[*args.first()?].last_name().and_then(|name| status_named(&name)))
            }
            _ => None,
        };
        code.deep_descendants(thrown.id).filter_map(status).exactly_one().ok()?
    }
}

/// The source text of each file in which the application may answer errors in its own way.
pub fn advice<'a>(names: Names<'a>) -> impl Iterator<Item = &'a str> {
    let program = names.resolver.program;
    let mark = serving(names).errors.advice_mark;
    let files = program.file_ids().filter(move |&file| !program.role(file).is_test_code());
    files.map(move |file| &*program.source(file).text).filter(move |text| text.contains(mark))
}

/// A value as the text of a parameter. An empty string would count as missing, and a comma as a separator.
fn plain_text(value: &Term) -> Option<String> {
    let Term::Literal { value, .. } = value else { return None };
    match value {
        Literal::Text(text) if !text.is_empty() && text.is_ascii() && !text.contains(',') => Some(text.to_string()),
        Literal::Int { value, .. } => Some(value.to_string()),
        Literal::Float { value, .. } => Some(value.to_string()),
        Literal::Bool(value) => Some(value.to_string()),
        _ => None,
    }
}
