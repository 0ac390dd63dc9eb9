//! The struct tags of go-playground's validator, under its own key and under gin's `binding`.

use lacuna_ir::{Profile, Term};
use lacuna_language::validation::{
    DIGITS, EMAIL, Query, Question, Rule, URL, UUID, Validation, library_call, library_name,
};

pub static VALIDATION: Validation =
    Validation { bounds: |_| &[], schema: |_| None, tags: &["validate", "binding"], rule, ask };

fn rule(name: &str) -> Option<Rule> {
    Some(match name {
        "" | "alpha" | "alphanum" | "alphaunicode" | "alphanumunicode" | "ascii" | "printascii" | "lowercase"
        | "hexadecimal" => Rule::Harmless,
        "omitempty" | "omitnil" | "omitzero" | "-" => Rule::Optional,
        "required" => Rule::NotEmpty,
        "oneof" | "eq" => Rule::OneOf,
        "email" => EMAIL,
        "url" | "uri" | "http_url" => URL,
        "uuid" | "uuid4" | "uuid_rfc4122" => UUID,
        "numeric" | "number" => DIGITS,
        "uppercase" => Rule::Format("", 'A', ""),
        "hostname" | "fqdn" | "hostname_rfc1123" => Rule::Example("example.com"),
        "ip" | "ipv4" => Rule::Example("192.0.2.1"),
        "e164" => Rule::Example("+12025550100"),
        "iso3166_1_alpha2" => Rule::Example("DE"),
        "iso4217" => Rule::Example("EUR"),
        "hexcolor" => Rule::Example("#ffffff"),
        _ => Rule::Unknown,
    })
}

fn ask(question: Question, profile: &Profile) -> Result<Query, String> {
    let call = match question {
        Question::Tagged { key, value } if key == "binding" && profile.has("gin binding") => {
            Term::Constant(library_name("github.com/gin-gonic/gin/binding", "Validator"))
                .method("ValidateStruct", vec![value])
        }
        Question::Tagged { key, value } if key == "validate" && profile.has("go-playground/validator") => {
            library_call("github.com/go-playground/validator/v10", "New", Vec::new()).method("Struct", vec![value])
        }
        _ => return Err("the module does not depend on the validator that reads this tag".into()),
    };
    Ok(Query { call, verdicts: Err(lacuna_ir::Rejection::ReturnsError(None)) })
}
