//! Derives the request to a handler that is written inside its route's registration, and its response.
//!
//! ```text
//! fun Route.members(service: Members) {       the server is `members(service)`
//!     get("/members/{id}") {                  GET /members/7
//!         call.respond(service.find(…))       200, and the JSON of the stub's answer
//! ```

use itertools::Itertools;
use lacuna_ir::{FuncKey, Harness, HttpRequest, JsonMapper, Named, Node, NodeKey, Plugins, Principal, Term};
use lacuna_language::library::Family;
use lacuna_language::serving::RouterKit;
use lacuna_semantic::index::{Declared, Endpoint, Index};
use lacuna_semantic::resolve::Ty;

use super::json::{JsonReader, JsonWriter};
use super::{Exchange, exact_text};
use crate::executor::{Data, PathRun, Value};
use crate::inputs::ScenarioValues;
use crate::layered::{harness, serving, url};
use crate::names::Names;
use crate::scenarios::checks::Ending;

/// How deeply the objects of a body are looked at.
const MAX_DEPTH: usize = 6;

pub struct RegisteredRoute {
    pub method: &'static str,
    pub pattern: String,
    /// The body of the handler.
    pub body: NodeKey,
    pub is_requested: bool,
    /// The function that registers the route.
    function: Named,
    harness: Harness,
    kit: RouterKit,
}

impl RegisteredRoute {
    /// The routes that an extension function of a router registers.
    pub fn all_in(names: Names, index: &Index, function: FuncKey) -> Vec<RegisteredRoute> {
        let resolver = names.resolver;
        let program = resolver.program;
        let Some(receiver) = resolver[function].receiver.filter(|_| resolver.is_extension(function)) else {
            return Vec::new();
        };
        let Ty::Foreign(path, _) = resolver.var_ty(function.to(receiver)) else { return Vec::new() };
        let code = resolver.code(function.file);
        let route = |endpoint: Endpoint| {
            let Declared::Call { call, .. } = endpoint.declared else { return None };
            let Node::Function(handler) = code[*code.arguments(call.id).last()?] else { return None };
            if code.enclosing_written_function(call.id) != Some(function.id) {
                return None;
            }
            harness(names, &endpoint)?;
            Some(RegisteredRoute {
                harness: (serving(names).harness)(&names.library_path(path)?)?,
                kit: program.language(names.file).test_writer().ok()?.router_kit(&program.profile(names.file))?,
                function: names.function(function).ok()?,
                method: endpoint.method?,
                pattern: endpoint.pattern?,
                body: call.to(code[handler].body?),
                is_requested: endpoint.is_requested,
            })
        };
        index.endpoints(program, names.file).into_iter().filter_map(route).collect()
    }

    pub fn exchange(
        &self,
        names: Names,
        run: &mut PathRun,
        values: &ScenarioValues,
        call: &Term,
        ending: &Ending,
    ) -> Option<Exchange> {
        let (Term::Method { args, .. }, Ending::Returns(_)) = (call, ending) else { return None };
        let routing = &run.trace.routing;
        let response = routing.response.as_ref()?;
        let incoming = &run.trace.exchange.request;
        let (url, fits) = url(&self.pattern.replace("?}", "}"), &incoming.path_params);
        if !fits || incoming.path_params.iter().any(|param| param.1.contains('/')) {
            return None;
        }
        let mut writer = JsonWriter { names, trace: &run.trace, objects: Vec::new() };
        let body = routing.received.as_ref().map(|(value, ty)| writer.json(value, ty));
        let payload = response.payload.as_ref();
        let data = payload.filter(|payload| payload.data.family() != Some(Family::Text));
        let content = match data {
            Some(data) => {
                Some(("body", JsonReader { names, reader: &mut run.reader, open: Vec::new() }.expected(data)?))
            }
            None => payload.and_then(|payload| payload.data.text()).map(|text| ("text", exact_text(text))),
        };
        let mapped = routing.received.iter().map(|received| &received.0).chain(data).collect_vec();
        let principal = match routing.own_principal {
            Some(slot) => Some(Principal::Own(values.terms.get(&slot)?.clone())),
            None => routing.principal.clone(),
        };
        let json = if mapped.is_empty() { None } else { Some(self.mapper(names, &mapped)?) };
        let server = Term::Call { function: self.function.clone(), type_args: Vec::new(), args: args.clone() };
        let request = HttpRequest {
            url,
            query: incoming.query.clone(),
            headers: incoming.headers.clone(),
            body: if let Some(body) = body { Some(body?) } else { None },
            plugins: Plugins { json, providers: routing.providers.clone(), principal },
            ..HttpRequest::new(self.harness, server, self.method)
        };
        Some(Exchange::new(request, response.status, content, values, &writer.objects))
    }

    /// The first of the module's mappers that can handle all these values without being configured.
    fn mapper(&self, names: Names, values: &[&Value]) -> Option<JsonMapper> {
        self.kit.mappers.iter().copied().find(|&mapper| values.iter().all(|value| can_map(names, mapper, value, 0)))
    }
}

fn can_map(names: Names, mapper: JsonMapper, value: &Value, depth: usize) -> bool {
    let resolver = names.resolver;
    let needs_marks = mapper == JsonMapper::Generated;
    let parts = match &value.data {
        _ if depth == MAX_DEPTH => return false,
        Data::Null | Data::Opaque(Family::Scalar | Family::Text) => return true,
        Data::Bool(_) | Data::Int(_) | Data::Float(_) | Data::Text(_) => return true,
        Data::Decimal(..) => return !needs_marks,
        Data::Object(object) if object.is_variant() => return true,
        Data::Object(object) => {
            let marks = object.ty.iter().flat_map(|&ty| resolver[ty].annotations.iter().map(move |&it| ty.to(it)));
            let is_marked = marks.map(|mark| resolver.program.text(mark)).contains(&serving(names).serializable_mark);
            if needs_marks && !is_marked {
                return false;
            }
            object.entries().into_iter().map(|entry| entry.1).collect()
        }
        Data::Map(table) if !table.is_set => {
            let held = table.entries.borrow().iter().flatten().map(|entry| entry.1.clone()).collect_vec();
            // Values of different types have no serializer in common.
            if needs_marks && !held.iter().map(|value| std::mem::discriminant(&value.data)).all_equal() {
                return false;
            }
            held
        }
        data if let Some(items) = data.items() => items,
        _ => return false,
    };
    parts.iter().all(|part| can_map(names, mapper, part, depth + 1))
}
