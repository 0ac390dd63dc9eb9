//! Bean Validation's limits, and those that Hibernate Validator adds.

use lacuna_ir::{Literal, Named, PlanType, Profile, Term, sym};
use lacuna_language::validation::Measure::{Length, Number};
use lacuna_language::validation::Source::{Key, Zero};
use lacuna_language::validation::{
    Bound, EMAIL, Query, Question, Rule, URL, Validation, YES_OR_NO, above, at_least, at_most, below, library_call,
    library_type,
};

pub static VALIDATION: Validation = Validation { bounds, schema: |_| None, tags: &[], rule, ask };

const PACKAGES: [&str; 3] =
    ["jakarta.validation.constraints.", "javax.validation.constraints.", "org.hibernate.validator.constraints."];

fn bounds(path: &str) -> &'static [Bound] {
    match PACKAGES.iter().find_map(|package| path.strip_prefix(package)).unwrap_or_default() {
        "Min" | "DecimalMin" => const { &[at_least(Number, Key("value"))] },
        "Max" | "DecimalMax" => const { &[at_most(Number, Key("value"))] },
        "Range" => const { &[at_least(Number, Key("min")), at_most(Number, Key("max"))] },
        "Size" | "Length" => const { &[at_least(Length, Key("min")), at_most(Length, Key("max"))] },
        "Positive" => const { &[above(Zero)] },
        "PositiveOrZero" => const { &[at_least(Number, Zero)] },
        "Negative" => const { &[below(Zero)] },
        "NegativeOrZero" => const { &[at_most(Number, Zero)] },
        _ => &[],
    }
}

fn rule(path: &str) -> Option<Rule> {
    if ["jakarta.validation.Constraint", "javax.validation.Constraint"].contains(&path) {
        return Some(Rule::Unknown);
    }
    Some(match PACKAGES.iter().find_map(|package| path.strip_prefix(package))? {
        "NotNull" | "Digits" => Rule::Harmless,
        "NotBlank" | "NotEmpty" => Rule::NotEmpty,
        "Email" => EMAIL,
        "URL" => URL,
        "Pattern" => Rule::Pattern { key: "regexp", is_whole: true },
        _ if !bounds(path).is_empty() => Rule::Harmless,
        _ => Rule::Unknown,
    })
}

/// Builds a call of `validateValue`, which checks a single property and needs no instance.
fn ask(question: Question, profile: &Profile) -> Result<Query, String> {
    const NO_VALIDATOR: &str = "the module has Bean Validation's annotations, but no validator to run";
    let Question::Field { library, owner, mut values, .. } = question else { return Err(NO_VALIDATOR.into()) };
    if !profile.has("Hibernate Validator") {
        return Err(NO_VALIDATOR.into());
    }
    let version = profile.library("Hibernate Validator").and_then(|library| library.version.as_deref());
    let is_old = library.contains("javax.") || version.is_some_and(|version| version.starts_with(['5', '6']));
    let api = if is_old { "javax.validation" } else { "jakarta.validation" };
    let factory = if profile.has("Expression Language") {
        library_call(api, "Validation.buildDefaultValidatorFactory", Vec::new())
    } else {
        // The default message interpolator needs the Expression Language, which the module lacks.
        let ty = library_type("org.hibernate.validator.messageinterpolation", "ParameterMessageInterpolator");
        let configuration =
            library_call(api, "Validation.byDefaultProvider", Vec::new()).method("configure", Vec::new());
        let plain = vec![Term::New { ty, outer: None, args: Vec::new() }];
        configuration.method("messageInterpolator", plain).method("buildValidatorFactory", Vec::new())
    };
    let value = Box::new(factory.method("getValidator", Vec::new()));
    let validator =
        Term::Local { name: "validator".into(), ty: library_type(api, "Validator"), value, steps: Vec::new() };
    let (field, value) = values.swap_remove(0);
    let class = Term::Constant(Named { path: [&owner.path[..], &[sym("class")]].concat(), ..owner });
    let args = vec![class, Term::untyped(Literal::Text(field.as_str().into())), value];
    Ok(Query { call: validator.method("validateValue", args).method("isEmpty", Vec::new()), verdicts: YES_OR_NO })
}

/// The expression for the violations, in the source text of a validator's query.
pub fn violations_in(query: &str) -> Option<&str> {
    query.strip_suffix(".isEmpty()").filter(|violations| violations.contains(".validateValue("))
}

pub fn is_validator(ty: &PlanType) -> bool {
    ["jakarta.validation", "javax.validation"].iter().any(|api| *ty == library_type(api, "Validator"))
}
