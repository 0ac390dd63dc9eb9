//! Builds the request and the context that a handler is called with.
//!
//! ```go
//! req := newJSONRequest(http.MethodPut, "/", `{"name":"Aurora"}`)
//! c, rec := newGinContext(req)
//! c.Params = gin.Params{{Key: "id", Value: "7"}}
//! auth.RegisterUser(c, user)
//! ```

use itertools::Itertools;
use lacuna_ir::exchange::{ContextValue, Incoming, Reply};
use lacuna_ir::scenario::{Arrangement, Check};
use lacuna_ir::{Home, Named, PlanType, Sym, Term};
use lacuna_language::render::{RenderResult, block, comma_separated, unwritable};

use super::{Statements, is_context};
use crate::render::terms::{UNTYPED, raw, text};

pub const HTTP: &str = "net/http";
pub const HTTPTEST: &str = "net/http/httptest";

/// A run of this many equal letters is too long to spell out.
const MAX_FILLER: usize = 24;

/// The variables through which a test talks to a handler.
#[derive(Clone, Default)]
pub struct Harness {
    /// The positions of the scenario's variables that these stand for.
    pub variables: Vec<usize>,
    pub request: String,
    pub recorder: String,
    /// The framework's context: its variable, and the import path of the framework.
    pub context: Option<(String, Sym)>,
}

impl Harness {
    pub fn gin_context(&self) -> Option<&str> {
        self.context.as_ref().filter(|(_, framework)| framework.contains("gin")).map(|(name, _)| name.as_str())
    }

    /// The variable for Fiber's context, and the import path of Fiber.
    pub fn fiber_context(&self) -> Option<(String, Sym)> {
        self.context.clone().filter(|(_, framework)| framework.contains("fiber"))
    }
}

fn query_escaped(content: &str) -> String {
    let escaped = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    content.bytes().map(escaped).collect()
}

impl Statements<'_, '_> {
    pub fn standard(&mut self, package: &str, name: &str) -> RenderResult {
        self.renderer.terms.imports.standard(package, name)
    }

    /// Finds the variables that are a handler's arguments, and gives them their usual names.
    pub fn find_harness(&mut self) {
        for step in &self.scenario.arrange {
            let Arrangement::Let(position, Term::Mock { ty, .. }) = step else { continue };
            let ty = if let PlanType::Pointer(target) = ty { target } else { ty };
            let PlanType::Named { name, kind: None, .. } = ty else { continue };
            let Home::Library(package) = name.home else { continue };
            let names = &mut self.renderer.terms.scope.names;
            if name.last().starts_with("Handler") {
                continue;
            }
            if self.harness.variables.is_empty() {
                self.harness.request = names.fresh(&["req", "httpReq"]);
                self.harness.recorder = names.fresh(&["rec", "recorder"]);
            }
            self.harness.variables.push(*position);
            self.renderer.terms.scope.columns[*position] = match name.last().as_str() {
                "Request" => self.harness.request.clone(),
                "ResponseWriter" => self.harness.recorder.clone(),
                _ => self.harness.context.insert((names.fresh(&["c", "ctx"]), package)).0.clone(),
            };
        }
    }

    /// The handler that a middleware under test wraps. It answers with status 204, which shows that it was reached.
    pub fn next_handler(&mut self, ty: &PlanType) -> RenderResult {
        let PlanType::Named { name: Named { home: Home::Library(package), .. }, .. } = ty else {
            return unwritable("a mock of a type that is not an interface");
        };
        let status = self.standard(HTTP, "StatusNoContent")?;
        if package.contains("echo") {
            return Ok(format!(
                "func(c {}) error {{ return c.NoContent({status}) }}",
                self.standard(package, "Context")?
            ));
        }
        if *package != HTTP {
            return unwritable("a handler to wrap");
        }
        let (writer, request) = (self.standard(HTTP, "ResponseWriter")?, self.standard(HTTP, "Request")?);
        let head = format!("{}(func(w {writer}, _ *{request})", self.standard(HTTP, "HandlerFunc")?);
        Ok(block(&head, &format!("w.WriteHeader({status})"), ")").trim_end().into())
    }

    /// The statements that set the environment variables which the function reads.
    pub fn environment(&mut self) -> RenderResult {
        let variables = &self.scenario.incoming.environment;
        if !variables.is_empty() && !self.renderer.style.has_setenv {
            return unwritable("an environment variable");
        }
        let t = self.scope().t.clone();
        Ok(variables.iter().map(|(name, value)| format!("{t}.Setenv({}, {})\n", text(name), text(value))).join(""))
    }

    /// The statements that build the handler's arguments. For any other function they fill its context, if it reads
    /// that, and `act` is changed to pass that context.
    pub fn request(&mut self, act: &mut Term) -> RenderResult {
        let incoming = &self.scenario.incoming;
        if self.harness.variables.is_empty() {
            return self.context_argument(incoming, act);
        }
        let columns = &self.renderer.terms.scope.columns;
        let is_passed = |name: &String| self.harness.variables.iter().any(|&position| columns[position] == *name);
        let (has_request, has_recorder) = (is_passed(&self.harness.request), is_passed(&self.harness.recorder));
        if has_recorder && !has_request {
            return Ok(format!("{} := {}()\n", self.harness.recorder.clone(), self.standard(HTTPTEST, "NewRecorder")?));
        }
        let Harness { request, recorder, context, .. } = self.harness.clone();
        let mut statements = format!("{request} := {}\n", self.new_request(incoming)?);
        for (name, value) in &incoming.headers {
            statements += &format!("{request}.Header.Set({}, {})\n", text(name), text(value));
        }
        for (name, value) in &incoming.cookies {
            let cookie = self.standard(HTTP, "Cookie")?;
            statements += &format!("{request}.AddCookie(&{cookie}{{Name: {}, Value: {}}})\n", text(name), text(value));
        }
        if let Some((user, password)) = &incoming.credentials {
            if incoming.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("Authorization")) {
                return unwritable("two kinds of authorization in one request");
            }
            statements += &format!("{request}.SetBasicAuth({}, {})\n", text(user), text(password));
        }
        for value in incoming.values.iter().filter(|value| !value.is_in_handler) {
            let filled = self.context_with(&format!("{request}.Context()"), value)?;
            statements += &self.after_set_up(&format!("{request} = {request}.WithContext({filled})\n"));
        }
        let Some((context, framework)) = context else {
            for value in incoming.values.iter().filter(|value| value.is_in_handler) {
                let filled = self.context_with(&request, value)?;
                statements += &self.after_set_up(&format!("{request} = {filled}\n"));
            }
            statements += &self.path_values(incoming)?;
            if has_recorder {
                statements += &format!("{recorder} := {}()\n", self.standard(HTTPTEST, "NewRecorder")?);
            }
            return Ok(statements);
        };
        if self.harness.fiber_context().is_some() {
            return Ok(statements);
        }
        let params = &incoming.path_params;
        if self.harness.gin_context().is_some() {
            let is_recorded = |reply: &Reply| reply.is_sent || !reply.headers.is_empty();
            let reads_recorder =
                self.scenario.checks.iter().any(|it| matches!(it, Check::Replies(reply) if is_recorded(reply)));
            let recorder = if reads_recorder { &recorder } else { "_" };
            statements += &format!("{context}, {recorder} := {}({request})\n", self.gin_helper(framework)?);
            if !params.is_empty() {
                let params = params
                    .iter()
                    .map(|(name, value)| format!("{{Key: {}, Value: {}}}", text(name), text(value)))
                    .join(", ");
                statements += &format!("{context}.Params = {}{{{params}}}\n", self.standard(&framework, "Params")?);
            }
        } else {
            statements += &format!("{recorder} := {}()\n", self.standard(HTTPTEST, "NewRecorder")?);
            let new =
                if incoming.needs_validator { self.echo_helper(framework)? } else { self.standard(&framework, "New")? };
            statements += &format!("{context} := {new}().NewContext({request}, {recorder})\n");
            if !params.is_empty() {
                statements += &format!("{context}.SetParamNames({})\n", params.iter().map(|it| text(&it.0)).join(", "));
                statements +=
                    &format!("{context}.SetParamValues({})\n", params.iter().map(|it| text(&it.1)).join(", "));
            }
        }
        Ok(statements + &self.stored_values(&context, "Set")?)
    }

    /// The statements that put values into the framework's `context`, through the project's setter or else `method`.
    pub fn stored_values(&mut self, context: &str, method: &str) -> RenderResult {
        let mut statements = String::new();
        for ContextValue { setter, args, .. } in self.scenario.incoming.values.iter().filter(|it| it.is_in_handler) {
            let statement = match setter {
                Some(setter) => format!("{}({context}, {})\n", self.renderer.terms.named(setter)?, self.values(args)?),
                None => format!("{context}.{method}({})\n", self.values(args)?),
            };
            statements += &self.after_set_up(&statement);
        }
        Ok(statements)
    }

    fn values(&mut self, args: &[Term]) -> RenderResult {
        comma_separated(args, |arg| self.renderer.terms.term(arg, super::expectations::ARGUMENT))
    }

    /// The expression for the context `outer` with one more value.
    fn context_with(&mut self, outer: &str, value: &ContextValue) -> RenderResult {
        let function = match &value.setter {
            Some(setter) => self.renderer.terms.named(setter)?,
            None => self.standard("context", "WithValue")?,
        };
        Ok(format!("{function}({outer}, {})", self.values(&value.args)?))
    }

    fn context_argument(&mut self, incoming: &Incoming, act: &mut Term) -> RenderResult {
        if incoming.values.is_empty() {
            return Ok(String::new());
        }
        let (Term::Call { args, .. } | Term::Method { args, .. }) = act else { return unwritable("a context") };
        let is_it = |arg: &&mut Term| match arg {
            Term::Variable(position) => is_context(&self.scenario.variables[*position].ty),
            Term::Call { function, .. } => function.home == Home::Library("context".into()),
            _ => false,
        };
        let Some(argument) = args.iter_mut().find(is_it) else { return unwritable("a context") };
        let mut context = self.renderer.terms.term(argument, UNTYPED)?;
        for value in &incoming.values {
            context = self.context_with(&context, value)?;
        }
        let name = self.scope().names.fresh(&["ctx", "filledCtx"]);
        *argument = Term::Written(name.clone());
        Ok(self.after_set_up(&format!("{name} := {context}\n")))
    }

    fn new_request(&mut self, incoming: &Incoming) -> RenderResult {
        let (initial, rest) = incoming.method.split_at(1);
        let method = self.standard(HTTP, &format!("Method{initial}{}", rest.to_lowercase()))?;
        let query = incoming
            .query
            .iter()
            .map(|(name, value)| format!("{}={}", query_escaped(name), query_escaped(value)))
            .join("&");
        // Fiber takes its parameters only from the path.
        let segments = incoming.path_params.iter().filter(|_| self.harness.fiber_context().is_some());
        let path = segments.map(|(_, value)| query_escaped(value)).join("/");
        let target = text(&if query.is_empty() { format!("/{path}") } else { format!("/{path}?{query}") });
        let Some(body) = &incoming.body else {
            return Ok(format!("{}({method}, {target}, nil)", self.standard(HTTPTEST, "NewRequest")?));
        };
        let helper = self.shared_function("newJSONRequest", |this| {
            let head = format!("(method, target, body string) *{}", this.standard(HTTP, "Request")?);
            let (request, reader) = (this.standard(HTTPTEST, "NewRequest")?, this.standard("strings", "NewReader")?);
            let body = format!(
                "req := {request}(method, target, {reader}(body))\nreq.Header.Set(\"Content-Type\", \"application/json\")\nreturn req\n"
            );
            Ok(block(&head, &body, ""))
        })?;
        Ok(format!("{helper}({method}, {target}, {})", self.with_repeats(body)?))
    }

    /// The expression for a string, in which a long run of filler is written as a repetition.
    fn with_repeats(&mut self, content: &str) -> RenderResult {
        let Some(start) = content.find(&"a".repeat(MAX_FILLER)) else { return Ok(raw(content)) };
        let (before, run) = content.split_at(start);
        let after = run.trim_start_matches('a');
        let repeated = format!("{}(\"a\", {})", self.standard("strings", "Repeat")?, run.len() - after.len());
        Ok(format!("{}+{repeated}+{}", raw(before), self.with_repeats(after)?))
    }

    /// Stores the path parameters where the router that the handler asks would have put them.
    fn path_values(&mut self, incoming: &Incoming) -> RenderResult {
        let request = self.harness.request.clone();
        let params = incoming.path_params.iter().map(|(name, value)| (text(name), text(value))).collect_vec();
        let (package, function) = incoming.router.rsplit_once('.').unwrap_or_default();
        Ok(match function {
            _ if params.is_empty() => String::new(),
            "PathValue" => {
                params.iter().map(|(name, value)| format!("{request}.SetPathValue({name}, {value})\n")).join("")
            }
            "URLParam" => {
                let route = self.scope().names.fresh(&["route", "routeCtx"]);
                let added =
                    params.iter().map(|(name, value)| format!("{route}.URLParams.Add({name}, {value})\n")).join("");
                let (new, key) = (self.standard(package, "NewRouteContext")?, self.standard(package, "RouteCtxKey")?);
                let context =
                    format!("{}({request}.Context(), {key}, {route})", self.standard("context", "WithValue")?);
                format!("{route} := {new}()\n{added}{request} = {request}.WithContext({context})\n")
            }
            _ => {
                let entries = params.iter().map(|(name, value)| format!("{name}: {value}")).join(", ");
                let set = self.standard("github.com/gorilla/mux", "SetURLVars")?;
                format!("{request} = {set}({request}, map[string]string{{{entries}}})\n")
            }
        })
    }
}
