//! Renders the contract tests of a consumer and of a provider, with Pact's extensions for JUnit 5.

use heck::ToLowerCamelCase;
use lacuna_ir::techniques::{Interaction, Verification};
use lacuna_language::render::{Rendered, STATE_COMMENT, block, identifier_words};
use lacuna_language::writer::PlacedPlan;

use super::junit::{JUPITER, TestRenderer};
use super::terms::text;
use crate::java::COMMENTS;
use crate::pact::{self, CONSUMER, MODEL, PROVIDER, PROVIDER_SUPPORT, Spelling};

fn with_lambda(method: &str, args: &str, parameter: &str, body: &str) -> String {
    let start = format!("{method}({args}{}{parameter} ->", if args.is_empty() { "" } else { ", " });
    match body.lines().count() {
        0 => format!("{start} {{}})"),
        1 => format!("{start} {})", body.trim_end_matches([';', '\n'])),
        _ => pact::braced(&format!("{start} {{"), body, "})"),
    }
}

impl TestRenderer<'_> {
    pub(super) fn import(&mut self, package: &str, class: &str) -> String {
        self.terms.imports.class(package, class)
    }

    fn extend_with(&mut self, package: &str, extension: &str) -> String {
        format!(
            "@{}({}.class)",
            self.import(&format!("{JUPITER}.extension"), "ExtendWith"),
            self.import(package, extension)
        )
    }

    /// The method that defines a test's pact, the annotation that refers to it, and the test's parameter.
    pub(super) fn pact_method(&mut self, interaction: &Interaction, function: &str) -> [String; 3] {
        let junit = format!("{CONSUMER}.junit5");
        let extension = self.extend_with(&junit, "PactConsumerTestExt");
        self.shared.annotate_class(extension);
        let name = self.classes.fresh_method(&self.classes.outermost(), &format!("{function}Pact"));
        let (dsl, imports) = (format!("{CONSUMER}.dsl"), &mut self.terms.imports);
        let mut spelling =
            Spelling { text, with_lambda, end: ";", dsl: &mut |name| imports.static_method(&dsl, "LambdaDsl", name) };
        let links = spelling.links(interaction).join("\n").replace('\n', "\n\t\t");
        let (class, builder) = (self.import(MODEL, "V4Pact"), self.import(&dsl, "PactDslWithProvider"));
        let mark = self.import(&format!("{MODEL}.annotations"), "Pact");
        let head = format!(
            "@{mark}(consumer = {}, provider = {})\n{}{class} {name}({builder} builder)",
            text(&interaction.consumer),
            text(&interaction.provider),
            self.style.modifier
        );
        [
            block(&head, &format!("return builder\n\t\t{links}\n\t\t.toPact({class}.class);\n"), "") + "\n",
            format!("\n@{}(pactMethod = {})", self.import(&junit, "PactTestFor"), text(&name)),
            format!("{} mockServer", self.import(CONSUMER, "MockServer")),
        ]
    }

    pub(super) fn provider_test(
        &mut self,
        placed: PlacedPlan,
        verification: &Verification,
    ) -> Result<Rendered, String> {
        let profile = self.terms.files.profile(placed.source);
        let boot = self.import("org.springframework.boot.test.context", "SpringBootTest");
        let annotations = [
            format!("@{boot}(webEnvironment = {boot}.WebEnvironment.RANDOM_PORT)"),
            format!("@{}({})", self.import(PROVIDER_SUPPORT, "Provider"), text(&verification.provider)),
            format!(
                "@{}({})",
                self.import(&format!("{PROVIDER_SUPPORT}.loader"), "PactFolder"),
                text(&pact::folder(verification, &profile.root)?)
            ),
        ];
        annotations.into_iter().for_each(|annotation| self.shared.annotate_class(annotation));
        let (modifier, context) = (self.style.modifier, self.import(PROVIDER, "PactVerificationContext"));
        let name = placed.plan.rows[0].label.to_lower_camel_case();
        let target =
            format!("context.setTarget(new {}(\"localhost\", port));\n", self.import(PROVIDER, "HttpTestTarget"));
        let extension = self.extend_with(PROVIDER, "PactVerificationInvocationContextProvider");
        let mut members = vec![
            format!("@{}\nprivate int port;\n", self.import(pact::port_package(&profile), "LocalServerPort")),
            block(
                &format!(
                    "@{}\n{modifier}void aimAtTheApplication({context} context)",
                    self.import(JUPITER, "BeforeEach")
                ),
                &target,
                "",
            ),
            block(
                &format!(
                    "@{}\n{extension}\n{modifier}void {name}({context} context)",
                    self.import(JUPITER, "TestTemplate")
                ),
                "context.verifyInteraction();\n",
                "",
            ),
        ];
        for state in &verification.states {
            let handler = self.classes.fresh_method(
                &self.classes.outermost(),
                &identifier_words(&format!("given {state}")).to_lower_camel_case(),
            );
            let head =
                format!("@{}({})\n{modifier}void {handler}()", self.import(PROVIDER_SUPPORT, "State"), text(state));
            members.push(block(&head, &COMMENTS.line_comment(STATE_COMMENT), ""));
        }
        Ok(Rendered { code: members.join("\n"), insertion_point: self.classes.outermost(), test_names: vec![name] })
    }
}
