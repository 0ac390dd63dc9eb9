//! How Spring responds to a request when a test client is built around one controller.

use lacuna_ir::{Harness, Profile};
use lacuna_language::serving::{
    AnnotatedHandler, ControllerKit, Errors, NO_SERVING, RequestPart, Sent, Serving, status_named,
};

use super::profile::libraries::{
    EXPRESSION_LANGUAGE, HIBERNATE_VALIDATOR, JSON_PATH, SPRING_MVC, SPRING_TEST, SPRING_WEBFLUX,
};

pub static SERVING: Serving = Serving {
    harness: |path| path.contains("org.springframework.web.bind.annotation").then_some(Harness::Controller),
    carriers: &[
        ("PathVariable", RequestPart::Path),
        ("RequestParam", RequestPart::Query),
        ("RequestHeader", RequestPart::Header),
        ("RequestBody", RequestPart::Body),
    ],
    sent,
    errors: Errors {
        status_class: "ResponseStatusException",
        status_mark: "ResponseStatus",
        handler_mark: "ExceptionHandler",
        advice_mark: "ControllerAdvice",
        validation_marks: &["Valid", "Validated"],
    },
    response_class: "ResponseEntity",
    changes_json: |name| {
        name.starts_with("Json") && name != "JsonInclude" || name == "Accessors" || name == "Jacksonized"
    },
    ..NO_SERVING
};

fn sent(AnnotatedHandler { annotations, neighbours, text, url }: &AnnotatedHandler) -> Option<Sent> {
    let written = |name| annotations.iter().find(|annotation| annotation.0 == name).map(|annotation| &annotation.1);
    let has_condition = |(name, written): &(&str, String)| {
        let mentions = |words: &[&str]| words.iter().any(|word| written.contains(word));
        let is_json = written.to_lowercase().replace('_', "/").matches("application/json").count()
            == written.matches("consumes").count() + written.matches("produces").count();
        name.ends_with("Mapping") && (mentions(&["params", "headers", "version"]) || !is_json)
    };
    // A `@ModelAttribute` or `@InitBinder` method runs before each handler, and may change the outcome.
    if annotations.iter().any(has_condition)
        || neighbours.contains(&"ModelAttribute")
        || neighbours.contains(&"InitBinder")
    {
        return None;
    }
    if written("RestController").or(written("ResponseBody")).is_some() {
        let Some(declared) = written("ResponseStatus") else { return Some(Sent::Data(200)) };
        let status = declared.split(['.', '(', ')', ',', ' ']).find_map(status_named);
        return status.filter(|_| !declared.contains('"')).map(Sent::Data);
    }
    let view = text.filter(|_| written("ResponseStatus").is_none() && written("Controller").is_some())?;
    match view.split_once(':') {
        Some(("redirect", target)) if !target.contains('{') => Some(Sent::Redirect(target.into())),
        // The test has no view resolver, so a view that is named like the URL would forward to the same handler again.
        None if !view.is_empty() && !url.split('?').next()?.ends_with(view.trim_start_matches('/')) => {
            Some(Sent::View(view.into()))
        }
        _ => None,
    }
}

/// A module that has both of Spring's web frameworks runs on Spring MVC.
pub fn controller_kit(profile: &Profile) -> Option<ControllerKit> {
    let frameworks = [(SPRING_MVC.name, Harness::Controller), (SPRING_WEBFLUX.name, Harness::ReactiveController)];
    let (_, harness) = frameworks.into_iter().find(|it| profile.has(it.0) && profile.has(SPRING_TEST.name))?;
    let has_validator = profile.lacks(&[HIBERNATE_VALIDATOR.name, EXPRESSION_LANGUAGE.name]).is_none();
    Some(ControllerKit { harness, has_json: profile.has(JSON_PATH.name), has_validator })
}
