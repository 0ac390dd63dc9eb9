//! Renders the contract tests of a consumer and of a provider, with the interface that Pact has since its version 3.

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::Term;
use lacuna_ir::techniques::{Interaction, Verification};
use lacuna_language::render::{
    RenderResult, STATE_COMMENT, comma_separated, folder_of, identifier_words, indented, relative_pacts,
    with_server_url,
};
use lacuna_language::writer::PlacedPlan;

use super::{Head, TestRenderer};
use crate::http_clients::FLASK;

impl TestRenderer<'_> {
    fn json(&mut self, value: &Term) -> RenderResult {
        Ok(match value {
            Term::Record { fields, .. } => {
                format!(
                    "{{{}}}",
                    comma_separated(fields, |(key, value)| Ok(format!("{}: {}", self.string(key), self.json(value)?)))?
                )
            }
            Term::List { items, .. } => format!("[{}]", comma_separated(items, |item| self.json(item))?),
            scalar => self.term(scalar)?,
        })
    }

    /// The statements that run the test's `body` against a mock server, which expects the interaction.
    pub(super) fn with_mock_server(&mut self, interaction: &Interaction, body: &str) -> RenderResult {
        let Interaction { consumer, provider, description, state, method, path, query, headers, status, .. } =
            interaction;
        let (class, path_class) = (self.imports.member("pact", "Pact"), self.imports.member("pathlib", "Path"));
        let [pact, expected, server] = ["pact", "interaction", "server"].map(|name| self.local(name));
        let call =
            |name: &str, args: &[&String]| format!("{name}({})", args.iter().map(|arg| self.string(arg)).join(", "));
        let mut steps = Vec::from_iter(state.iter().map(|state| call("given", &[state])));
        steps.push(call("with_request", &[method, path]));
        steps.extend(query.iter().map(|(name, value)| call("with_query_parameter", &[name, value])));
        steps.extend(headers.iter().map(|(name, value)| call("with_header", &[name, value])));
        let start = format!(
            "{pact} = {}\n{expected} = {pact}.{}\n",
            call(&class, &[consumer, provider]),
            call("upon_receiving", &[description])
        );
        if let Some(json) = &interaction.body {
            steps.push(format!("with_body({})", self.json(json)?));
        }
        steps.push(format!("will_respond_with({status})"));
        if let Some(json) = &interaction.response {
            steps.push(format!("with_body({}.like({}))", self.imports.member("pact", "match"), self.json(json)?));
        }
        let steps = steps.iter().map(|step| format!("{expected}.{step}\n")).join("");
        // The server's URL ends with a slash when it is printed.
        let url = format!("f{}", self.string(&format!("http://{{{server}.host}}:{{{server}.port}}")));
        let body = indented(&with_server_url(body, &url, |text| self.string(text)));
        let write = format!("{pact}.write_file({path_class}(__file__).parent / {})", self.string("pacts"));
        Ok(format!("{start}{steps}\nwith {pact}.serve() as {server}:\n{body}\n{write}\n"))
    }

    pub(super) fn provider_test(&mut self, placed: PlacedPlan, verification: &Verification) -> RenderResult {
        if placed.plan.subject.is_async {
            return Err("the function that returns its application is a coroutine".into());
        }
        self.begin_test();
        let application = self.term(&placed.plan.call)?;
        let (class, path_class) = (self.imports.member("pact", "Verifier"), self.imports.member("pathlib", "Path"));
        let thread = format!("{}.Thread", self.imports.module("threading"));
        let host = self.string("127.0.0.1");
        let (start, stop) = match verification.framework == FLASK {
            true => {
                let make = self.imports.member("werkzeug.serving", "make_server");
                let start = format!(
                    "server = {make}({host}, 0, {application})\nport = server.server_port\nthread = {thread}(target=server.serve_forever)\n"
                );
                (start, "server.shutdown()")
            }
            false => {
                let (socket, uvicorn) = (self.imports.module("socket"), self.imports.module("uvicorn"));
                let start = format!(
                    "listener = {socket}.create_server(({host}, 0))\nport = listener.getsockname()[1]\n\
                     server = {uvicorn}.Server({uvicorn}.Config({application}))\nthread = {thread}(target=server.run, args=([listener],))\n"
                );
                (start, "server.should_exit = True")
            }
        };
        let mut body = String::new();
        let mut handlers = Vec::new();
        for state in &verification.states {
            let name = self.local(&format!("given_{}", identifier_words(state).to_snake_case()));
            body += &format!("def {name}():\n\t\"\"\"{STATE_COMMENT}\"\"\"\n\n");
            handlers.push(format!("{}: {name}", self.string(state)));
        }
        body += &std::mem::take(&mut self.prelude);
        body += &format!("{start}verifier = {class}({}, host={host})\n", self.string(&verification.provider));
        body += &format!("verifier.add_transport(url=f{})\n", self.string("http://127.0.0.1:{port}"));
        for pact in relative_pacts(&verification.pacts, folder_of(self.path)) {
            body += &format!("verifier.add_source({path_class}(__file__).parent / {})\n", self.string(&pact));
        }
        if !handlers.is_empty() {
            body += &format!("verifier.state_handler({{{}}})\n", handlers.join(", "));
        }
        body += &format!("\nthread.start()\ntry:\n\tverifier.verify()\nfinally:\n\t{stop}\n\tthread.join()\n");
        let words = format!("{} {}", verification.provider, placed.plan.rows[0].label);
        Ok(self.add_test(&verification.provider, &words, Head::default(), &body, false))
    }
}
