//! Renders the contract tests of a consumer and of a provider, with Pact.

use itertools::Itertools;
use lacuna_ir::techniques::{Interaction, Verification};
use lacuna_language::render::{
    InsertionPoint, RenderResult, Rendered, STATE_COMMENT, block, indented, relative_pacts, with_server_url,
};
use lacuna_language::writer::PlacedPlan;

use super::suites::TestRenderer;
use crate::COMMENTS;
use crate::http_clients::NEST_FACTORY;

const PACT: &str = "@pact-foundation/pact";
/// Starting a verifier takes longer than runners allow a test by default.
const VERIFICATION_MILLISECONDS: u32 = 60_000;

impl TestRenderer<'_> {
    fn strings(&self, entries: &[(String, String)]) -> String {
        self.terms.object(entries.iter().map(|(name, value)| (name.as_str(), self.terms.style.text(value))).collect())
    }

    /// The statements that run the test's `body` against a mock server, which expects the interaction.
    pub(super) fn with_mock_server(&mut self, interaction: &Interaction, body: &str) -> RenderResult {
        let Interaction { consumer, provider, description, state, method, path, query, headers, .. } = interaction;
        let (style, end) = (self.terms.style, self.terms.style.formatting.semicolon);
        let mut request = vec![("method", style.text(method)), ("path", style.text(path))];
        request.extend(
            [("query", query), ("headers", headers)]
                .iter()
                .filter(|it| !it.1.is_empty())
                .map(|it| (it.0, self.strings(it.1))),
        );
        if let Some(json) = &interaction.body {
            request.push(("body", self.terms.term(json, &[])?));
        }
        let mut response = vec![("status", interaction.status.to_string())];
        if let Some(json) = &interaction.response {
            let matchers = self.terms.imports.of_library(PACT, "MatchersV3");
            response.push(("body", format!("{matchers}.like({})", self.terms.term(json, &[])?)));
        }
        let names = self.terms.object(vec![("consumer", style.text(consumer)), ("provider", style.text(provider))]);
        let class = self.terms.imports.of_library(PACT, "PactV3");
        let [pact, server] = ["pact", "mockServer"].map(|name| self.terms.set_up.names.fresh(&[name]));
        let links = itertools::chain!(
            state.iter().map(|state| format!(".given({})", style.text(state))),
            [
                format!(".uponReceiving({})", style.text(description)),
                format!(".withRequest({})", self.terms.object(request)),
                format!(".willRespondWith({})", self.terms.object(response)),
            ]
        );
        let links = links.format("").to_string();
        let body = with_server_url(body, &format!("{server}.url"), |text| style.text(text));
        let run =
            block(&format!("await {pact}.executeTest({}", self.callback(true, &server)), &body, &format!("){end}"));
        Ok(format!("const {pact} = new {class}({names}){end}\n{pact}{links}{end}\n\n{run}"))
    }

    pub(super) fn provider_test(
        &mut self,
        placed: PlacedPlan,
        verification: &Verification,
    ) -> Result<Rendered, String> {
        let (style, end) = (self.terms.style, self.terms.style.formatting.semicolon);
        self.terms.open_test(&["app", "server", "url", "port", "verifier"].map(String::from));
        let application = self.terms.term(&placed.plan.call, &[])?;
        let application = match (placed.plan.subject.is_async, verification.framework == "express") {
            (true, true) => format!("(await {application})"),
            (true, false) => format!("await {application}"),
            _ => application,
        };
        let host = style.text("127.0.0.1");
        let (start, stop) = match verification.framework.as_str() {
            NEST_FACTORY => {
                let factory = self.terms.imports.of_library("@nestjs/core", "NestFactory");
                let create = format!("const app = await {factory}.create({application})");
                (
                    vec![create, format!("await app.listen(0, {host})"), "const url = await app.getUrl()".into()],
                    "await app.close()",
                )
            }
            "express" => {
                let once = self.terms.imports.of_library("node:events", "once");
                let address = if style.has_types { "server.address() as { port: number }" } else { "server.address()" };
                let start = vec![
                    format!("const server = {application}.listen(0, {host})"),
                    format!("await {once}(server, {})", style.text("listening")),
                    format!("const {{ port }} = {address}"),
                    "const url = `http://127.0.0.1:${port}`".into(),
                ];
                (start, "server.close()")
            }
            _ => (
                vec![
                    format!("const server = {application}"),
                    format!("const url = await server.listen({{ port: 0, host: {host} }})"),
                ],
                "await server.close()",
            ),
        };
        let handler = |state: &String| {
            block(
                &format!("{}: {}", style.text(state), self.callback(true, "")),
                &COMMENTS.line_comment(STATE_COMMENT),
                ",",
            )
        };
        let handlers = verification.states.iter().map(handler).join("");
        let handlers = if handlers.is_empty() { handlers } else { block("stateHandlers:", &handlers, ",") };
        let pacts = relative_pacts(&verification.pacts, &self.root).map(|path| style.text(&path)).join(", ");
        let options = format!(
            "provider: {},\nproviderBaseUrl: url,\npactUrls: [{pacts}],\n{handlers}",
            style.text(&verification.provider)
        );
        let class = self.terms.imports.of_library(PACT, "Verifier");
        let body = format!(
            "{}{}const verifier = new {class}({{\n{}}}){end}\n\ntry {{\n\tawait verifier.verifyProvider(){end}\n}} finally {{\n\t{stop}{end}\n}}\n",
            self.terms.set_up.take(),
            start.iter().map(|statement| format!("{statement}{end}\n")).join(""),
            indented(&options),
        );
        let title = format!("{} {}", verification.provider, placed.plan.rows[0].label);
        let it = self.runner_function(&[style.test_function, "it", "test"])?;
        let head = format!("{it}({}, {}", style.text(&title), self.callback(true, ""));
        let code = block(&head, &body, &format!(", {VERIFICATION_MILLISECONDS}){end}"));
        Ok(Rendered { code, insertion_point: InsertionPoint::default(), test_names: vec![title] })
    }
}
