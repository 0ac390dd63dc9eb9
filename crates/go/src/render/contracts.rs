//! Renders the contract tests of a consumer and of a provider, with Pact.

use itertools::Itertools;
use lacuna_ir::Term;
use lacuna_ir::techniques::{Interaction, Verification};
use lacuna_language::render::{
    InsertionPoint, Names, RenderResult, Rendered, STATE_COMMENT, block, folder_of, identifier_words, indented, json,
    relative_pacts, with_server_url,
};
use lacuna_language::writer::PlacedPlan;

use super::functions::{TestRenderer, with_initialisms};
use super::terms::{Scope, UNTYPED, raw, text};
use crate::COMMENTS;

/// The names that the statements around a consumer test's body use.
pub const RESERVED: [&str; 5] = ["consumer", "matchers", "pact", "mockServer", "serverURL"];

impl TestRenderer<'_> {
    fn of_pact(&mut self, package: &str, name: &str) -> RenderResult {
        self.terms.imports.standard(&format!("github.com/pact-foundation/pact-go/v2/{package}"), name)
    }

    fn stop_on_error(&mut self) -> RenderResult {
        let Scope { t, err, .. } = self.terms.scope.clone();
        match self.style.testify {
            Some(testify) => self.testify(testify.error_package, "NoError", &[&err]),
            None => Ok(block(&format!("if {err} != nil"), &format!("{t}.Fatal({err})"), "")),
        }
    }

    fn json_literal(&self, value: &Term) -> String {
        let any = if self.style.has_any { "any" } else { "interface{}" };
        match value {
            Term::Record { fields, .. } => {
                let entries = fields.iter().map(|(key, value)| format!("{}: {}", text(key), self.json_literal(value)));
                format!("map[string]{any}{{{}}}", entries.format(", "))
            }
            Term::List { items, .. } => {
                format!("[]{any}{{{}}}", items.iter().map(|item| self.json_literal(item)).format(", "))
            }
            scalar => json(scalar),
        }
    }

    /// A further argument that sets up one side of an interaction. It is empty if there is nothing to set.
    fn builder(&mut self, side: &str, calls: &[String]) -> RenderResult {
        if calls.is_empty() {
            return Ok(String::new());
        }
        let head = format!(", func(b *{})", self.of_pact("consumer", &format!("V4{side}Builder"))?);
        Ok(block(&head, &calls.iter().map(|call| format!("b.{call}\n")).join(""), "").trim_end().into())
    }

    /// The statements that run the test's `body` against a mock server, which expects the interaction.
    pub(super) fn with_mock_server(&mut self, interaction: &Interaction, body: &str) -> RenderResult {
        let Interaction { consumer, provider, description, state, method, path, query, headers, status, .. } =
            interaction;
        let Scope { t, err, .. } = self.terms.scope.clone();
        let mut request = Vec::new();
        for (part, (name, value)) in query.iter().map(|it| ("Query", it)).chain(headers.iter().map(|it| ("Header", it)))
        {
            request.push(format!("{part}({}, {}({}))", text(name), self.of_pact("matchers", "S")?, text(value)));
        }
        request.extend(
            interaction.body.iter().map(|body| format!("Body(\"application/json\", []byte({}))", raw(&json(body)))),
        );
        let mut response = Vec::new();
        if let Some(example) = &interaction.response {
            response.push(format!("JSONBody({}({}))", self.of_pact("matchers", "Like")?, self.json_literal(example)));
        }
        let address = format!(
            "serverURL := {}(\"http://%s:%d\", mockServer.Host, mockServer.Port)\n",
            self.terms.imports.standard("fmt", "Sprintf")?
        );
        let body = format!(
            "{address}{}\nreturn nil\n",
            with_server_url(body, "serverURL", text).replace("serverURL + ", "serverURL+")
        );
        let run = block(
            &format!("ExecuteTest({t}, func(mockServer {}) error", self.of_pact("consumer", "MockServerConfig")?),
            &body,
            ")",
        );
        let links = itertools::chain!(
            state.iter().map(|state| format!("Given({})", text(state))),
            [
                format!("UponReceiving({})", text(description)),
                format!("WithRequest({}, {}{})", text(method), text(path), self.builder("Request", &request)?),
                format!("WillRespondWith({status}{})", self.builder("Response", &response)?),
                run,
            ]
        );
        let (create, config) =
            (self.of_pact("consumer", "NewV4Pact")?, self.of_pact("consumer", "MockHTTPProviderConfig")?);
        let check = self.stop_on_error()?;
        Ok(format!(
            "pact, {err} := {create}({config}{{Consumer: {}, Provider: {}}})\n{check}\n{err} = pact.AddInteraction().\n{}{check}",
            text(consumer),
            text(provider),
            indented(&links.format(".\n").to_string()),
        ))
    }

    pub(super) fn provider_test(
        &mut self,
        placed: PlacedPlan,
        verification: &Verification,
    ) -> Result<Rendered, String> {
        let names = Names::of(["t", "err", "server", "provider", "models", "httptest"]);
        self.terms.scope = Scope { names, t: "t".into(), err: "err".into(), ..Scope::default() };
        let application = self.terms.term(&placed.plan.call, UNTYPED)?;
        let mut body = std::mem::take(&mut self.terms.scope.set_up);
        body += &format!(
            "server := {}({application})\nt.Cleanup(server.Close)\n",
            self.terms.imports.standard("net/http/httptest", "NewServer")?
        );
        let mut handlers = String::new();
        for state in &verification.states {
            let (given, answer) =
                (self.of_pact("models", "ProviderState")?, self.of_pact("models", "ProviderStateResponse")?);
            let statements = format!("{}return {answer}{{}}, nil\n", COMMENTS.line_comment(STATE_COMMENT));
            handlers += &block(&format!("{}: func(bool, {given}) ({answer}, error)", text(state)), &statements, ",");
        }
        if !handlers.is_empty() {
            handlers =
                format!("StateHandlers: {}{{\n{}}},\n", self.of_pact("models", "StateHandlers")?, indented(&handlers));
        }
        let pacts =
            relative_pacts(&verification.pacts, folder_of(&placed.source.path)).map(|path| text(&path)).join(", ");
        let fields = format!(
            "Provider:        {},\nProviderBaseURL: server.URL,\nPactFiles:       []string{{{pacts}}},\n{handlers}",
            text(&verification.provider)
        );
        let (verifier, request) =
            (self.of_pact("provider", "NewVerifier")?, self.of_pact("provider", "VerifyRequest")?);
        let assigns = if self.terms.scope.is_err_declared { "=" } else { ":=" };
        body += &format!(
            "\nerr {assigns} {verifier}().VerifyProvider(t, {request}{{\n{}}})\n{}",
            indented(&fields),
            self.stop_on_error()?
        );
        let words = format!("{} {}", verification.provider, placed.plan.rows[0].label);
        let name =
            self.terms.imports.declared.fresh(&[&format!("Test{}", with_initialisms(&identifier_words(&words)))]);
        let code = block(&format!("func {name}(t *{})", self.terms.imports.standard("testing", "T")?), &body, "");
        Ok(Rendered { code, insertion_point: InsertionPoint::default(), test_names: vec![name] })
    }
}
