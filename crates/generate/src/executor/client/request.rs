//! Puts a request together from the operands of a client's calls, and sends it.

use heck::ToTrainCase;
use itertools::Itertools;
use lacuna_ir::techniques::{Interaction, PROVIDER_URL};
use lacuna_ir::{Literal, Term, sym};
use lacuna_language::http_clients::Operand;
use lacuna_language::library::Family;
use lacuna_semantic::resolve::{Ty, simple_name};

use super::response::STATUS;
use crate::executor::{Data, Exit, Flow, ForeignOrigin, PathExecutor, Value};
use crate::inputs::{Choice, Request, Slot};
use crate::words::singular;

const ADDRESS_WORDS: [&str; 5] = ["base", "host", "hostname", "server", "address"];

#[derive(Clone, Default)]
pub struct Outgoing {
    base_url: String,
    pub(super) method: String,
    url: String,
    query: Vec<(String, String)>,
    headers: Vec<(String, String)>,
    body: Option<Term>,
    /// The code has turned the body into JSON itself, so the library adds no `Content-Type`.
    pub(super) is_encoded_by_code: bool,
    /// The type that the code wants the response's body to have.
    pub(super) ty: Ty,
    is_sent: bool,
}

impl Outgoing {
    /// The state of a client that a test has pointed at the mock server.
    pub fn to_provider() -> Outgoing {
        Outgoing { base_url: PROVIDER_URL.into(), ..Outgoing::default() }
    }

    fn take_over(&mut self, other: Outgoing) {
        self.url += &other.url;
        self.query.extend(other.query);
        self.headers.extend(other.headers);
        self.body = other.body.or(self.body.take());
        self.is_sent |= other.is_sent;
        self.is_encoded_by_code |= other.is_encoded_by_code;
        if !other.method.is_empty() {
            self.method = other.method;
        }
    }

    fn fill_url(&mut self, values: &[Value]) -> Option<()> {
        if let [map] = values
            && let Some(entries) = entries(map)
        {
            for (name, value) in entries {
                self.url = self.url.replace(&format!("{{{name}}}"), &plain_text(&value.data)?);
            }
            return Some(());
        }
        for value in values {
            let (start, end) = self.url.find('{').zip(self.url.find('}')).filter(|(start, end)| start < end)?;
            self.url.replace_range(start..=end, &plain_text(&value.data)?);
        }
        Some(())
    }
}

/// A value as it appears in a URL or a header, if all libraries spell it alike. A library's constant is known by its name.
fn text_of(data: &Data) -> Option<String> {
    Some(match data {
        Data::Text(text) => text.to_string(),
        Data::Int(whole) => whole.to_string(),
        Data::Foreign(constant) if let ForeignOrigin::Constant(path) = constant.origin => match simple_name(path) {
            "APPLICATION_JSON" | "APPLICATION_JSON_VALUE" => "application/json".into(),
            name if path.contains("Method") => name.into(),
            name if path.contains("Headers") => name.to_train_case(),
            _ => return None,
        },
        _ => data.parsed_text().filter(|text| !text.contains(':'))?.into(),
    })
}

/// The same, if it needs no escaping in a URL.
pub fn plain_text(data: &Data) -> Option<String> {
    text_of(data).filter(|text| text.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it)))
}

/// The entries of a map or of an object literal.
pub fn entries(value: &Value) -> Option<Vec<(String, Value)>> {
    match &value.data {
        Data::Map(table) if !table.is_set => {
            let entries = table.entries.borrow().clone()?;
            entries.into_iter().map(|(key, value)| Some((key.data.text()?.into(), value))).collect()
        }
        Data::Object(object) if object.ty.is_none() && !object.is_open.get() && !object.is_mock => {
            let set = object.entries().into_iter().filter(|field| !matches!(field.1.data, Data::Undefined));
            Some(set.map(|(name, value)| (name.to_string(), value)).collect())
        }
        _ => None,
    }
}

fn text_entries(entries: impl IntoIterator<Item = (String, Value)>) -> Option<Vec<(String, String)>> {
    let present = entries.into_iter().filter(|entry| !entry.1.data.is_absent());
    present.map(|(name, value)| Some((name, text_of(&value.data)?))).collect()
}

/// A string whose text only a run would show, such as a token with the time in it. A contract says nothing of such a header.
fn varies(value: &Value) -> bool {
    matches!(value.data, Data::Opaque(Family::Text | Family::Harmless))
}

impl PathExecutor<'_> {
    /// `None` if it is not known what the values add to the request.
    pub(super) fn add_to_request(&mut self, request: &mut Outgoing, operand: Operand, values: &[Value]) -> Option<()> {
        let value = values.first()?;
        let pair =
            || values.iter().map(|value| text_of(&value.data)).collect::<Option<Vec<_>>>()?.into_iter().collect_tuple();
        match operand {
            Operand::Url | Operand::Content | Operand::Part | Operand::Headers
                if let Some(part) = value.data.client_part() =>
            {
                request.take_over(part.request.borrow().clone());
            }
            Operand::Content | Operand::Part | Operand::Headers | Operand::Query | Operand::Options
                if value.data.is_absent() => {}
            Operand::Url if entries(value).is_some() => self.add_to_request(request, Operand::Options, values)?,
            Operand::Url => request.url += value.data.text().or(value.data.parsed_text())?,
            Operand::BaseUrl => request.base_url = value.data.text()?.into(),
            Operand::UrlVariables => request.fill_url(values)?,
            Operand::Method => request.method = text_of(&value.data)?.to_uppercase(),
            Operand::Query => request.query.extend(text_entries(entries(value)?)?),
            Operand::QueryName => request.query.push(pair()?),
            Operand::Headers => {
                let steady = entries(value)?.into_iter().filter(|header| !varies(&header.1));
                request.headers.extend(text_entries(steady)?);
            }
            Operand::HeaderName | Operand::Header(..) if values.last().is_some_and(varies) => {}
            Operand::HeaderName => request.headers.push(pair()?),
            Operand::Header(name, prefix) => {
                request.headers.push((name.into(), prefix.to_owned() + &text_of(&value.data)?))
            }
            Operand::Content => {
                let body = self.encoded_body(value, 0)?;
                request.body = Some(matches!(body, Term::Record { .. } | Term::List { .. }).then_some(body)?);
            }
            Operand::Options => {
                for (name, value) in entries(value)? {
                    self.add_to_request(request, self.option(&name)?, &[value])?;
                }
            }
            Operand::Ignored => {}
            Operand::Part | Operand::Type | Operand::Target => return None,
        }
        Some(())
    }

    /// Records the request as the function's interaction, unless it has been sent.
    pub(super) fn send_request(&mut self, request: &mut Outgoing) -> Flow<()> {
        if std::mem::replace(&mut request.is_sent, true) {
            return Ok(());
        }
        let lost = |reason: &str| Exit::Lost(reason.into());
        if self.trace.client.interaction.is_some() || !self.in_subject {
            return Err(lost("it sends more than one request"));
        }
        let names_json =
            |header: &(String, String)| header.0.eq_ignore_ascii_case("content-type") && header.1.contains("json");
        if request.is_encoded_by_code && !request.headers.iter().any(names_json) {
            return Err(lost("it sends JSON without a `Content-Type` header that says so, which a pact needs"));
        }
        let (base, rest) = self
            .split_url(request)
            .ok_or_else(|| lost("its address is fixed in the code, and a test cannot pass another"))?;
        let (path, query) = rest.split_once('?').unwrap_or((&rest, ""));
        if rest.starts_with([':', '.', '@']) {
            return Err(lost("it adds to the host of its address, so a test cannot pass another"));
        }
        let written =
            query.split('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let parameters =
            written.map(|(name, value)| (name.into(), value.into())).chain(request.query.clone()).collect_vec();
        if parameters.iter().any(|it: &(String, String)| it.1.is_empty())
            || !parameters.iter().map(|it| &it.0).all_unique()
        {
            return Err(lost("a parameter of its query is empty or repeated"));
        }
        let is_plain = |text: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || "-._/@=&,:".contains(it));
        if !is_plain(path) || !is_plain(query) {
            return Err(lost("it is not known how its URL is escaped"));
        }
        let method = if request.method.is_empty() { "GET" } else { &request.method };
        // The address ends with a slash if the code adds none.
        let slash = if path.is_empty() || path.starts_with('/') { "" } else { "/" };
        let path = format!("/{}", path.trim_start_matches('/'));
        let mut interaction = Interaction {
            state: self.provider_state(&path),
            method: method.into(),
            path,
            query: parameters,
            headers: request
                .headers
                .iter()
                .rev()
                .unique_by(|header| header.0.to_lowercase())
                .cloned()
                .sorted()
                .collect(),
            body: request.body.clone(),
            ..Interaction::default()
        };
        self.trace.client.address = (base, format!("{PROVIDER_URL}{slash}"));
        let integer = self.semantics.primitive((self.semantics.literal_type)(&Literal::int(0))).map(Ty::Primitive);
        let status = Request::present(STATUS, sym("status"), &integer.unwrap_or_default());
        let status = self.input(&Request { usual: Some(Choice::Integer(200)), ..status })?;
        let Data::Int(code @ (200..=202 | 204)) = status.data else { return Err(lost("its request fails")) };
        interaction.status = code as u16;
        (self.trace.client.status, self.trace.client.interaction) = (status, Some(interaction));
        Ok(())
    }

    /// The input with which a request's URL starts, and the rest of the URL.
    fn split_url(&self, request: &Outgoing) -> Option<(String, String)> {
        let arguments = self.argument_texts();
        let inputs = || self.trace.inputs.values().filter_map(|input| input.data.text());
        // A setting such as `hostname` is an address too, although its made-up value has no scheme.
        let is_setting = |text: &&str| text.starts_with(char::is_alphanumeric) && arguments.iter().all(|it| it != text);
        let url = match request.url.contains("://") || inputs().filter(is_setting).any(|it| request.url.starts_with(it))
        {
            true => request.url.clone(),
            false => format!("{}/{}", request.base_url.trim_end_matches('/'), request.url.trim_start_matches('/')),
        };
        let is_address = |text: &&str| text.contains("://") || is_setting(text) && !url.contains("://");
        let bases = inputs().chain([PROVIDER_URL]).filter(is_address);
        let base = bases.filter(|text| url.starts_with(text)).max_by_key(|text| text.len())?;
        Some((base.into(), url[base.len()..].into()))
    }

    /// The function's arguments as strings, without those that are named like an address.
    fn argument_texts(&self) -> Vec<String> {
        let function = self.goal.function;
        let is_address = |param: lacuna_ir::VarId| {
            let name = self.resolver[function.to(param)].name.to_lowercase();
            ADDRESS_WORDS.iter().any(|word| name.ends_with(word))
        };
        let others = self.resolver[function].params.iter().positions(|&param| !is_address(param));
        others.filter_map(|at| text_of(&self.trace.inputs.get(&Slot::argument(at))?.data)).collect()
    }

    /// What must exist if a path names it by an argument: `order 7 exists` for `/orders/7/items`.
    fn provider_state(&self, path: &str) -> Option<String> {
        let arguments = self.argument_texts();
        let pairs = path.split('/').tuple_windows();
        let (noun, key) =
            pairs.filter(|(noun, key)| !noun.is_empty() && arguments.iter().any(|it| it == key)).last()?;
        Some(format!("{} {key} exists", singular(noun)))
    }
}
