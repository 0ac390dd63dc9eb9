//! Lists what a test checks about a response, and spells the calls of Spring's test clients that Java and Kotlin share.

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::scenario::{Access, Expected, ExpectedValue};
use lacuna_ir::{HttpRequest, Literal, Sym, Term};
use lacuna_language::render::json;
use lacuna_language::serving::status_words;

/// The greatest number of checks of one response.
const MAX_CHECKS: usize = 15;
/// How long a test waits for a reactive response. The client's own five seconds may not do for the first request.
pub const TIMEOUT_SECONDS: u32 = 30;
pub const WEB_TEST_CLIENT: &str = "org.springframework.test.web.reactive.server";

#[derive(Clone, Copy)]
pub enum Step {
    Member(Sym),
    Item(usize),
}

pub enum ResponseCheck<'a> {
    Status(i64),
    /// The whole body is this text.
    Text(&'a str),
    View(&'a str),
    Redirect(&'a str),
    /// The JSON has this value at a path.
    Value(Vec<Step>, &'a Literal),
    /// The JSON has an array of this length at a path.
    Length(Vec<Step>, usize),
}

/// The checks of the result of an [`HttpRequest`], its status first.
pub fn checks_of(response: &Expected) -> Result<Vec<ResponseCheck<'_>>, String> {
    let ExpectedValue::Object { members, .. } = &response.value else { return Err("its response is not known".into()) };
    let mut checks = Vec::new();
    for (Access::Field(name) | Access::Getter(name), member) in members {
        match (name.as_str(), literal(&member.value)) {
            ("status", Some(Literal::Int { value, .. })) => checks.push(ResponseCheck::Status(*value)),
            ("text", Some(Literal::Text(text))) => checks.extend(text.is_ascii().then_some(ResponseCheck::Text(text))),
            ("view", Some(Literal::Text(name))) => checks.push(ResponseCheck::View(name)),
            ("redirect", Some(Literal::Text(target))) => checks.push(ResponseCheck::Redirect(target)),
            _ => add_json_checks(&[], &member.value, &mut checks),
        }
    }
    checks.truncate(MAX_CHECKS);
    Ok(checks)
}

/// The literal that a value equals.
fn literal(expected: &ExpectedValue) -> Option<&Literal> {
    if let ExpectedValue::Equal(Term::Literal { value, .. }) = expected { Some(value) } else { None }
}

fn add_json_checks<'a>(path: &[Step], expected: &'a ExpectedValue, checks: &mut Vec<ResponseCheck<'a>>) {
    let below = |step: Step| [path, &[step]].concat();
    match (expected, literal(expected)) {
        // Older versions of MockMvc do not read a response as UTF-8.
        (_, Some(Literal::Text(text))) if !text.is_ascii() => {}
        (_, Some(value)) => checks.push(ResponseCheck::Value(path.into(), value)),
        (ExpectedValue::List { items, .. }, _) => {
            checks.push(ResponseCheck::Length(path.into(), items.len()));
            for (position, item) in items.iter().enumerate() {
                add_json_checks(&below(Step::Item(position)), &item.value, checks);
            }
        }
        (ExpectedValue::Object { members, .. }, _) => {
            for (Access::Field(name) | Access::Getter(name), member) in members {
                add_json_checks(&below(Step::Member(*name)), &member.value, checks);
            }
        }
        _ => {}
    }
}

/// A path in the notation of JsonPath, such as `$.items[0].name`.
fn json_path(path: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Member(name) => format!(".{name}"),
        Step::Item(position) => format!("[{position}]"),
    };
    format!("${}", path.iter().map(step).join(""))
}

pub fn has_json(checks: &[ResponseCheck]) -> bool {
    checks.iter().any(|check| matches!(check, ResponseCheck::Value(..) | ResponseCheck::Length(..)))
}

/// The request's path with its query. `None` if a value would need escaping, in which clients differ.
pub fn url_with_query(request: &HttpRequest) -> Option<String> {
    let is_plain = |text: &String| text.chars().all(|it| it.is_ascii_alphanumeric() || "-_.@:/ ".contains(it));
    let pairs = request.query.iter().map(|(name, value)| is_plain(value).then(|| format!("{name}={value}")));
    let query = pairs.collect::<Option<Vec<_>>>()?.join("&").replace(' ', "+");
    Some(if query.is_empty() { request.url.clone() } else { format!("{}?{query}", request.url) })
}

/// How a language spells the parts of a call of Spring's test clients.
pub trait ClientSpelling {
    fn literal(&mut self, value: &Literal) -> Result<String, String>;

    /// The name of one of MockMvc's result matchers, which this imports.
    fn matcher(&mut self, name: &str) -> String;

    /// A call such as `isOk()`.
    fn getter(&self, name: &str) -> String;

    /// The name of the method `is`.
    fn is(&self) -> &'static str;

    fn text(&mut self, text: &str) -> Result<String, String> {
        self.literal(&Literal::Text(text.into()))
    }

    /// The links of the chain that follows `mockMvc.perform(…)`.
    fn mock_mvc_checks(&mut self, checks: &[ResponseCheck]) -> Result<Vec<String>, String> {
        let link = |check: &ResponseCheck| {
            let (matcher, rest) = match check {
                ResponseCheck::Status(code) => match status_words(*code) {
                    Some(words) => {
                        ("status", format!("().{}", self.getter(&format!("is{}", words.to_upper_camel_case()))))
                    }
                    None => ("status", format!("().{}({code})", self.is())),
                },
                ResponseCheck::Text(text) => ("content", format!("().string({})", self.text(text)?)),
                ResponseCheck::View(name) => ("view", format!("().name({})", self.text(name)?)),
                ResponseCheck::Redirect(target) => ("redirectedUrl", format!("({})", self.text(target)?)),
                ResponseCheck::Value(path, value) => {
                    ("jsonPath", format!("({}).value({})", self.text(&json_path(path))?, self.literal(value)?))
                }
                ResponseCheck::Length(path, length) => {
                    ("jsonPath", format!("({}).value({length})", self.text(&(json_path(path) + ".length()"))?))
                }
            };
            Ok(format!("andExpect({}{rest})", self.matcher(matcher)))
        };
        checks.iter().map(link).collect()
    }

    /// The links of the chain that follows a `WebTestClient`. `body` holds the expressions for the media type and the
    /// content of the request's body.
    fn web_test_client_links(
        &mut self,
        request: &HttpRequest,
        body: Option<(&str, &str)>,
        checks: &[ResponseCheck],
    ) -> Result<Vec<String>, String> {
        let url = url_with_query(request).ok_or("a parameter of its request would need escaping")?;
        let mut links = vec![format!("{}()", request.method.to_lowercase()), format!("uri({})", self.text(&url)?)];
        for (name, value) in &request.headers {
            links.push(format!("header({}, {})", self.text(name)?, self.text(value)?));
        }
        if let Some((json_type, content)) = body {
            if !["POST", "PUT", "PATCH"].contains(&request.method) {
                return Err("the test client sends no body with this method".into());
            }
            links.extend([format!("contentType({json_type})"), format!("bodyValue({content})")]);
        }
        links.push("exchange()".into());
        for check in checks {
            match check {
                ResponseCheck::Status(code) => {
                    // The client has a method of their own only for the commonest statuses.
                    let words = status_words(*code).filter(|_| [200, 201, 202, 204, 400, 401, 403, 404].contains(code));
                    let named = words.map(|words| self.getter(&format!("is{}", words.to_upper_camel_case())));
                    links.extend(["expectStatus()".into(), named.unwrap_or(format!("isEqualTo({code})"))]);
                    links.extend(has_json(checks).then(|| "expectBody()".into()));
                }
                ResponseCheck::Text(text) => links.extend(self.whole_body(text)?),
                ResponseCheck::Value(path, value) => links.extend([
                    format!("jsonPath({})", self.text(&json_path(path))?),
                    format!("isEqualTo({})", self.literal(value)?),
                ]),
                ResponseCheck::Length(path, length) => links.extend([
                    format!("jsonPath({})", self.text(&(json_path(path) + ".length()"))?),
                    format!("isEqualTo({length})"),
                ]),
                ResponseCheck::View(_) | ResponseCheck::Redirect(_) => {
                    return Err("a reactive view is not checked".into());
                }
            }
        }
        Ok(links)
    }

    /// The links with which a `WebTestClient` checks that the body is this text.
    fn whole_body(&mut self, text: &str) -> Result<[String; 2], String>;
}

/// Joins the links of a `WebTestClient`'s chain that read as one step, such as `expectStatus().isOk()`.
pub fn paired(links: Vec<String>) -> Vec<String> {
    let continues = |link: &str| link.starts_with("is") || link.starts_with("uri(");
    links
        .into_iter()
        .coalesce(|one, next| if continues(&next) { Ok(format!("{one}.{next}")) } else { Err((one, next)) })
        .collect()
}

/// JSON with one member or element on each line.
pub fn json_lines(value: &Term) -> Vec<String> {
    let (open, close, parts): (_, _, Vec<(String, &Term)>) = match value {
        Term::Record { fields, .. } if !fields.is_empty() => {
            ("{", "}", fields.iter().map(|(name, value)| (format!("\"{name}\": "), value)).collect())
        }
        Term::List { items, .. } if items.iter().any(|item| matches!(item, Term::Record { .. })) => {
            ("[", "]", items.iter().map(|item| (String::new(), item)).collect())
        }
        _ => return vec![json(value)],
    };
    let mut lines = vec![open.to_owned()];
    for (position, (label, part)) in parts.iter().enumerate() {
        let comma = if position + 1 < parts.len() { "," } else { "" };
        let written = format!("{label}{}{comma}", json_lines(part).join("\n"));
        lines.extend(written.lines().map(|line| format!("  {line}")));
    }
    lines.push(close.into());
    lines
}
