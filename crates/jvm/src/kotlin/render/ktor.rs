//! Renders a scenario's request to Ktor's routes, inside the block of `testApplication`.
//!
//! ```kotlin
//! install(ContentNegotiation) { json() }
//! routing { memberRoutes(members) }
//!
//! val response = client.get("/members/7")
//!
//! assertEquals(HttpStatusCode.OK, response.status)
//! ```

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::{Harness, HttpRequest, JsonMapper, Literal, Plugins, Principal, Term};
use lacuna_language::render::{RenderResult, block, unwritable};
use lacuna_language::serving::status_words;

use super::scenarios::Statements;
use super::terms::text;
use crate::java::responses::{ResponseCheck, Step, has_json, url_with_query};

/// The members of the test's receiver, which a variable must not shadow.
pub const RESERVED: [&str; 4] = ["client", "application", "routing", "environment"];

const AUTH: &str = "io.ktor.server.auth";
const JSON: &str = "kotlinx.serialization.json";
const REQUEST: &str = "io.ktor.client.request";

impl Statements<'_, '_> {
    pub fn ktor_request(&mut self, request: &HttpRequest, checks: &[ResponseCheck]) -> RenderResult {
        let mut statements = self.plugins(&request.plugins)?;
        let holder = if request.harness == Harness::Application { "application" } else { "routing" };
        statements += &format!("{holder} {{ {} }}\n\n", self.term(&request.server)?);
        let sent = self.client_call(request, &mut statements)?;
        let response = self.renderer.terms.set_up.names.fresh(&["response", "httpResponse"]);
        statements += &self.assignment(&format!("val {response}"), sent.trim_end());
        statements += "\n";

        let mut tree = String::new();
        for check in checks {
            let (expected, actual) = match check {
                ResponseCheck::Status(code) => self.status(*code, &response),
                ResponseCheck::Text(body) => (text(body), self.body_text(&response)?),
                ResponseCheck::Value(path, value) => self.json_value(request, &tree, path, Some(value), 0)?,
                ResponseCheck::Length(path, length) => self.json_value(request, &tree, path, None, *length)?,
                ResponseCheck::View(_) | ResponseCheck::Redirect(_) => return unwritable("a check of a view"),
            };
            statements += &(self.renderer.plain_equality(&expected, &actual)? + "\n");
            if tree.is_empty() && has_json(checks) {
                let body = self.body_text(&response)?;
                let parsed = match request.plugins.json {
                    Some(JsonMapper::Generated) => format!("{}.parseToJsonElement({body})", self.class(JSON, "Json")),
                    _ => format!("{}().readTree({body})", self.class("com.fasterxml.jackson.databind", "ObjectMapper")),
                };
                tree = self.declare(&parsed, &["json", "responseBody"], &mut statements);
            }
        }
        Ok(statements)
    }

    fn class(&mut self, package: &str, name: &str) -> String {
        self.renderer.terms.imports.name(package, name)
    }

    fn extension(&mut self, package: &str, name: &str) -> RenderResult {
        self.renderer.terms.imports.extension(package, name)
    }

    /// The statements that install what the routes need.
    fn plugins(&mut self, Plugins { json, providers, principal }: &Plugins) -> RenderResult {
        let mut statements = String::new();
        if self.renderer.style.loads_ktor_modules {
            let empty = self.class("io.ktor.server.config", "MapApplicationConfig");
            statements += &format!("environment {{ config = {empty}() }}\n");
        }
        if let Some(mapper) = json {
            let converter = match mapper {
                JsonMapper::Generated => self.extension("io.ktor.serialization.kotlinx.json", "json")?,
                JsonMapper::Reflective => self.extension("io.ktor.serialization.jackson", "jackson")?,
            };
            let plugin = self.class("io.ktor.server.plugins.contentnegotiation", "ContentNegotiation");
            statements += &format!("install({plugin}) {{ {converter}() }}\n");
        }
        if providers.is_empty() {
            return Ok(statements);
        }
        let user = self.principal(principal.as_ref(), &mut statements)?;
        let provider = |name: &Option<String>| {
            let name = name.as_ref().map(|name| format!("({})", text(name))).unwrap_or_default();
            format!("provider{name} {{ authenticate {{ it.principal({user}) }} }}\n")
        };
        let head = format!("install({})", self.class(AUTH, "Authentication"));
        Ok(statements + &block(&head, &providers.iter().map(provider).join(""), ""))
    }

    /// The expression for the user as whom every request counts. A token is declared in `statements`.
    fn principal(&mut self, principal: Option<&Principal>, statements: &mut String) -> RenderResult {
        let claims = match principal {
            None => return Ok(format!("{}(\"ada\")", self.class(AUTH, "UserIdPrincipal"))),
            Some(Principal::Named(name)) => {
                return Ok(format!("{}({})", self.class(AUTH, "UserIdPrincipal"), text(name)));
            }
            Some(Principal::Own(user)) => return self.term(user),
            Some(Principal::Token(claims)) => claims,
        };
        let jwt = self.class("com.auth0.jwt", "JWT");
        let mut links = vec!["create()".to_owned()];
        for (name, value) in claims {
            links.push(format!("withClaim({}, {})", text(name), self.term(&Term::untyped(value.clone()))?));
        }
        links.push(format!("sign({}.none())", self.class("com.auth0.jwt.algorithms", "Algorithm")));
        let value = if links.len() > 3 { self.chain(&jwt, &links) } else { format!("{jwt}.{}", links.join(".")) };
        let token = self.renderer.terms.set_up.names.fresh(&["token", "userToken"]);
        *statements += &self.assignment(&format!("val {token}"), &value);
        Ok(format!("{}({jwt}.decode({token}))", self.class(&format!("{AUTH}.jwt"), "JWTPrincipal")))
    }

    /// The call that sends the request. A long body is declared in `statements`.
    fn client_call(&mut self, request: &HttpRequest, statements: &mut String) -> RenderResult {
        let url = url_with_query(request).ok_or("a parameter of its request would need escaping")?;
        let call = format!("client.{}({})", self.extension(REQUEST, &request.method.to_lowercase())?, text(&url));
        let mut settings = String::new();
        for (name, value) in &request.headers {
            settings += &format!("{}({}, {})\n", self.extension(REQUEST, "header")?, text(name), text(value));
        }
        if let Some(body) = &request.body {
            let json_type = self.class("io.ktor.http", "ContentType") + ".Application.Json";
            settings += &format!("{}({json_type})\n", self.extension("io.ktor.http", "contentType")?);
            settings += &format!("{}({})\n", self.extension(REQUEST, "setBody")?, self.content(body, statements));
        }
        Ok(if settings.is_empty() { call } else { block(&call, &settings, "") })
    }

    /// The expected status, and the expression for the actual one.
    fn status(&mut self, code: i64, response: &str) -> (String, String) {
        let Some(words) = status_words(code) else { return (code.to_string(), format!("{response}.status.value")) };
        let name = if words == "ok" { "OK".into() } else { words.to_upper_camel_case() };
        (format!("{}.{name}", self.class("io.ktor.http", "HttpStatusCode")), format!("{response}.status"))
    }

    fn body_text(&mut self, response: &str) -> RenderResult {
        Ok(format!("{response}.{}()", self.extension("io.ktor.client.statement", "bodyAsText")?))
    }

    /// The expected `value` at a path of the JSON in `tree`, or without one the `length` of the array there, and the
    /// expression for the actual one.
    fn json_value(
        &mut self,
        request: &HttpRequest,
        tree: &str,
        path: &[Step],
        value: Option<&Literal>,
        length: usize,
    ) -> Result<(String, String), String> {
        let (expected, jackson, kotlinx) = match value {
            None => (Literal::int(length as i64), "size", ""),
            Some(&Literal::Int { value, .. }) if i32::try_from(value).is_err() => {
                (Literal::int(value), "asLong", "long")
            }
            Some(value @ Literal::Int { .. }) => (value.clone(), "asInt", "int"),
            Some(value @ Literal::Float { .. }) => (value.clone(), "asDouble", "double"),
            Some(value @ Literal::Bool(_)) => (value.clone(), "asBoolean", "boolean"),
            Some(value) => (value.clone(), "asText", "content"),
        };
        let expected = self.term(&Term::untyped(expected))?;
        let mut actual = tree.to_owned();
        if request.plugins.json != Some(JsonMapper::Generated) {
            actual.extend(path.iter().map(|step| match step {
                Step::Member(name) => format!("[{}]", text(name)),
                Step::Item(position) => format!("[{position}]"),
            }));
            return Ok((expected, format!("{actual}.{jackson}()")));
        }
        // A chain of casts for each step would hide the path, so a helper follows it.
        if !path.is_empty() {
            let steps = path.iter().map(|step| match step {
                Step::Member(name) => text(name),
                Step::Item(position) => position.to_string(),
            });
            actual += &format!(".{}({})", self.path_helper()?, steps.format(", "));
        }
        actual += &match kotlinx {
            "" => format!(".{}.size", self.extension(JSON, "jsonArray")?),
            "content" => format!(".{}.content", self.extension(JSON, "jsonPrimitive")?),
            reader => format!(".{}.{}", self.extension(JSON, "jsonPrimitive")?, self.extension(JSON, reader)?),
        };
        Ok((expected, actual))
    }

    fn path_helper(&mut self) -> RenderResult {
        self.extension(JSON, "jsonArray")?;
        self.extension(JSON, "jsonObject")?;
        self.helper(JSON_AT, JSON, "JsonElement")
    }
}

const JSON_AT: (&str, &str) = (
    "at",
    "private fun {}.at(vararg path: Any): {} =
\tpath.fold(this) { json, step -> if (step is Int) json.jsonArray[step] else json.jsonObject.getValue(\"$step\") }
",
);
