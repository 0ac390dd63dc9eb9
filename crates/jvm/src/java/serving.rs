//! How Spring MVC responds to a request when MockMvc is built around one controller.

use lacuna_ir::Harness;
use lacuna_language::serving::{AnnotatedHandler, NO_SERVING, RequestPart, Serving, status_named};

pub static SERVING: Serving = Serving {
    harness: |path| path.contains("org.springframework.web.bind.annotation").then_some(Harness::Controller),
    carriers: &[
        ("PathVariable", RequestPart::Path),
        ("RequestParam", RequestPart::Query),
        ("RequestHeader", RequestPart::Header),
        ("RequestBody", RequestPart::Body),
    ],
    status,
    response_class: "ResponseEntity",
    changes_json: |name| {
        name.starts_with("Json") && name != "JsonInclude" || name == "Accessors" || name == "Jacksonized"
    },
    ..NO_SERVING
};

fn status(AnnotatedHandler { annotations, neighbours, text, url }: &AnnotatedHandler) -> Option<u16> {
    let written = |name| annotations.iter().find(|annotation| annotation.0 == name).map(|annotation| annotation.1);
    let has_condition = |&(name, written): &(&str, &str)| {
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
        let Some(declared) = written("ResponseStatus") else { return Some(200) };
        return declared.split(['.', '(', ')', ',', ' ']).find_map(status_named).filter(|_| !declared.contains('"'));
    }
    let view = text.filter(|_| written("ResponseStatus").is_none() && written("Controller").is_some())?;
    match view.split_once(':') {
        Some(("redirect", target)) if !target.contains('{') => Some(302),
        // The test has no view resolver, so a view that is named like the URL would forward to the same handler again.
        None if !view.is_empty() && !url.split('?').next()?.ends_with(view.trim_start_matches('/')) => Some(200),
        _ => None,
    }
}
