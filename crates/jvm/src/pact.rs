//! The parts of a Pact test that are the same in Java and in Kotlin.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::techniques::{Interaction, Verification};
use lacuna_ir::{Literal, Profile, Sym, Term};
use lacuna_language::render::{folder_of, indented, json, relative_pacts};

use crate::tools::has_spring_boot;

pub const CONSUMER: &str = "au.com.dius.pact.consumer";
pub const MODEL: &str = "au.com.dius.pact.core.model";
pub const PROVIDER: &str = "au.com.dius.pact.provider.junit5";
pub const PROVIDER_SUPPORT: &str = "au.com.dius.pact.provider.junitsupport";

/// How a language spells what a pact is built from.
pub struct Spelling<'s> {
    pub text: fn(&str) -> String,
    /// Renders the call of `method` with these arguments and then a lambda, which has this parameter and body.
    pub with_lambda: fn(method: &str, args: &str, parameter: &str, body: &str) -> String,
    /// What ends a statement.
    pub end: &'s str,
    /// Imports a static method of `LambdaDsl`.
    pub dsl: &'s mut dyn FnMut(&str) -> String,
}

impl Spelling<'_> {
    /// The links of the chain that describes an interaction, after the builder.
    pub fn links(&mut self, interaction: &Interaction) -> Vec<String> {
        let Interaction { description, state, method, path, query, headers, status, .. } = interaction;
        let text = self.text;
        let mut links = Vec::from_iter(state.iter().map(|state| format!(".given({})", text(state))));
        links.extend(
            [("uponReceiving", description), ("method", method), ("path", path)]
                .map(|(name, it)| format!(".{name}({})", text(it))),
        );
        let query = query.iter().map(|(name, value)| format!("{name}={value}")).join("&");
        links.extend((!query.is_empty()).then(|| format!(".query({})", text(&query))));
        links.extend(headers.iter().map(|(name, value)| format!(".headers({}, {})", text(name), text(value))));
        links.extend(interaction.body.iter().map(|body| format!(".body({}, \"application/json\")", text(&json(body)))));
        links.extend([".willRespondWith()".into(), format!(".status({status})")]);
        let body = interaction.response.as_ref().map(|body| match body {
            Term::List { items, .. } => {
                let (start, element) = ((self.dsl)("newJsonArrayMinLike"), self.value("array", None, &items[0], 1));
                (self.with_lambda)(&start, "1", "array", &element)
            }
            object => {
                let start = (self.dsl)("newJsonBody");
                (self.with_lambda)(&start, "", "body", &self.members("body", object, 1))
            }
        });
        links.extend(body.map(|body| format!(".body({body}.build())")));
        links
    }

    fn members(&self, holder: &str, object: &Term, depth: usize) -> String {
        let Term::Record { fields, .. } = object else { return String::new() };
        fields.iter().map(|(key, value)| self.value(holder, Some(*key), value, depth)).collect()
    }

    /// The statement that adds a value of the example's type to an object, or without a key to an array.
    fn value(&self, holder: &str, key: Option<Sym>, example: &Term, depth: usize) -> String {
        let key = key.map(|key| (self.text)(&key));
        let args = |last: &str| key.iter().map(String::as_str).chain([last]).filter(|it| !it.is_empty()).join(", ");
        let inner = if depth == 1 { "inner".into() } else { format!("inner{depth}") };
        let nested = |method: &str, args: &str, body: String| {
            (self.with_lambda)(&format!("{holder}.{method}"), args, &inner, &body)
        };
        let call = match example {
            Term::Record { .. } => nested("object", &args(""), self.members(&inner, example, depth + 1)),
            Term::List { items, .. } if matches!(items[0], Term::Record { .. }) => {
                nested("minArrayLike", &args("1"), self.members(&inner, &items[0], depth + 1))
            }
            Term::List { items, .. } => nested("array", &args(""), self.value(&inner, None, &items[0], depth + 1)),
            Term::Literal { value: Literal::Text(text), .. } => {
                format!("{holder}.stringType({})", args(&(self.text)(text)))
            }
            Term::Literal { value: Literal::Bool(value), .. } => {
                format!("{holder}.booleanType({})", args(&value.to_string()))
            }
            Term::Literal { value: Literal::Null, .. } => format!("{holder}.nullValue({})", args("")),
            number => format!("{holder}.numberType({})", args(&json(number))),
        };
        format!("{call}{}\n", self.end)
    }
}

/// Renders a lambda's body between `open` and `close`.
pub fn braced(open: &str, body: &str, close: &str) -> String {
    format!("{open}\n{}{close}", indented(body))
}

/// The folder from which a provider's pacts are loaded, relative to its module.
pub fn folder(verification: &Verification, module: &Path) -> Result<String, String> {
    let folder = verification.pacts.iter().map(|pact| folder_of(pact).to_owned()).dedup().exactly_one();
    let folder = folder.map_err(|_| "its pact files lie in several folders")?;
    Ok(relative_pacts(&[folder], module).join(""))
}

/// The package of `LocalServerPort`, which Spring Boot 2.7 has moved.
pub fn port_package(profile: &Profile) -> &'static str {
    let is_old = has_spring_boot(profile, &[1]) && !has_spring_boot(profile, &[2, 7]);
    if is_old { "org.springframework.boot.web.server" } else { "org.springframework.boot.test.web.server" }
}
