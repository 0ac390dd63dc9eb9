//! Renders the contract tests of a consumer and of a provider, with Pact's extensions for JUnit 5.

use heck::ToLowerCamelCase;
use lacuna_ir::techniques::{Interaction, Verification};
use lacuna_language::render::{RenderResult, STATE_COMMENT, block, identifier_words, with_server_url};
use lacuna_language::writer::PlacedPlan;

use super::cases::TestRenderer;
use super::style::Runner;
use super::terms::text;
use crate::java::COMMENTS;
use crate::pact::{self, CONSUMER, MODEL, PROVIDER, PROVIDER_SUPPORT, Spelling};

const JUPITER: &str = "org.junit.jupiter.api";

fn with_lambda(method: &str, args: &str, parameter: &str, body: &str) -> String {
    let method = method.replace(".object", ".`object`");
    let args = if args.is_empty() { String::new() } else { format!("({args})") };
    match body.lines().count() {
        0 => format!("{method}{args} {{}}"),
        1 => format!("{method}{args} {{ {parameter} -> {} }}", body.trim_end()),
        _ => pact::braced(&format!("{method}{args} {{ {parameter} ->"), body, "}"),
    }
}

impl TestRenderer<'_> {
    fn import(&mut self, package: &str, name: &str) -> String {
        self.terms.imports.name(package, name)
    }

    fn extend_with(&mut self, package: &str, extension: &str) -> RenderResult {
        if !matches!(self.style.runner, Runner::JUnit5 | Runner::KotlinTest) {
            return Err("Pact's extension needs a test class of JUnit 5".into());
        }
        Ok(format!(
            "@{}({}::class)",
            self.import(&format!("{JUPITER}.extension"), "ExtendWith"),
            self.import(package, extension)
        ))
    }

    /// Puts the function that defines a pact before the `test` of a function, and points the test at the mock server.
    pub(super) fn with_pact(&mut self, interaction: &Interaction, function: &str, test: &str) -> RenderResult {
        let junit = format!("{CONSUMER}.junit5");
        let extension = self.extend_with(&junit, "PactConsumerTestExt")?;
        self.shared.annotations = vec![extension];
        let name = self.names.fresh(&[&format!("{function}Pact")]);
        let (dsl, imports) = (format!("{CONSUMER}.dsl"), &mut self.terms.imports);
        let mut spelling =
            Spelling { text, with_lambda, end: "", dsl: &mut |name| imports.name(&format!("{dsl}.LambdaDsl"), name) };
        let links = spelling.links(interaction).join("\n").replace('\n', "\n\t\t");
        let (class, builder) = (self.import(MODEL, "V4Pact"), self.import(&dsl, "PactDslWithProvider"));
        let pact = format!(
            "@{}(consumer = {}, provider = {})\nfun {name}(builder: {builder}): {class} =\n\tbuilder\n\t\t{links}\n\t\t.toPact({class}::class.java)\n",
            self.import(&format!("{MODEL}.annotations"), "Pact"),
            text(&interaction.consumer),
            text(&interaction.provider),
        );
        let mark = format!("\n@{}(pactMethod = {})\nfun ", self.import(&junit, "PactTestFor"), text(&name));
        let parameter = format!("(mockServer: {})", self.import(CONSUMER, "MockServer"));
        let test = test.replacen("\nfun ", &mark, 1).replacen("()", &parameter, 1);
        Ok(format!("{pact}\n{}", with_server_url(&test, "mockServer.getUrl()", text)))
    }

    /// Returns the name of the test, and the members of its class.
    pub(super) fn provider_members(
        &mut self,
        placed: PlacedPlan,
        verification: &Verification,
    ) -> Result<(String, String), String> {
        let profile = self.terms.files.profile(placed.source);
        let extension = self.extend_with(PROVIDER, "PactVerificationInvocationContextProvider")?;
        let boot = self.import("org.springframework.boot.test.context", "SpringBootTest");
        self.shared.annotations = vec![
            format!("@{boot}(webEnvironment = {boot}.WebEnvironment.RANDOM_PORT)"),
            format!("@{}({})", self.import(PROVIDER_SUPPORT, "Provider"), text(&verification.provider)),
            format!(
                "@{}({})",
                self.import(&format!("{PROVIDER_SUPPORT}.loader"), "PactFolder"),
                text(&pact::folder(verification, &profile.root)?)
            ),
        ];
        let (context, name) =
            (self.import(PROVIDER, "PactVerificationContext"), placed.plan.rows[0].label.to_lower_camel_case());
        let target = format!("context.target = {}(\"localhost\", port)\n", self.import(PROVIDER, "HttpTestTarget"));
        let mut members = vec![
            format!("@{}\nprivate var port = 0\n", self.import(pact::port_package(&profile), "LocalServerPort")),
            block(
                &format!("@{}\nfun aimAtTheApplication(context: {context})", self.import(JUPITER, "BeforeEach")),
                &target,
                "",
            ),
            block(
                &format!("@{}\n{extension}\nfun {name}(context: {context})", self.import(JUPITER, "TestTemplate")),
                "context.verifyInteraction()\n",
                "",
            ),
        ];
        for state in &verification.states {
            let handler = self.names.fresh(&[&identifier_words(&format!("given {state}")).to_lower_camel_case()]);
            let head = format!("@{}({})\nfun {handler}()", self.import(PROVIDER_SUPPORT, "State"), text(state));
            members.push(block(&head, &COMMENTS.line_comment(STATE_COMMENT), ""));
        }
        Ok((name, members.join("\n")))
    }
}
