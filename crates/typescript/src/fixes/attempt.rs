//! Replaces a `try` that expects an error with `toThrow`, `rejects`, `to.throw` or `assert.throws`.
//!
//! ```text
//! try { parse(""); } catch (error) { expect(error).toBeInstanceOf(ParseError); }
//! → expect(() => parse("")).toThrow(ParseError);
//! ```

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Binding, Modifiers, Node, NodeId, VarId, sym};
use lacuna_language::fixes::{Attempt, Patch};

use super::{has_types, is_like_jest, source_of, terminator};

/// The code that is expected to fail, rendered for an assertion.
struct FailingAction {
    /// An arrow function that runs the code.
    function: String,
    /// The expression whose promise must be rejected, if the code is one awaited call of an async function. Otherwise
    /// `None`, and the assertion uses `function`.
    promise: Option<String>,
    is_async: bool,
    steps: Span,
}

pub fn write(patch: &mut Patch, attempt: &Attempt) -> Option<String> {
    let code = patch.code;
    let margin = patch.margin(patch.spans[attempt.statement].start);
    let Node::Block(checks) = &code[attempt.handler] else { return None };
    let steps = patch.statements(&attempt.steps)?;
    // Search the text, because `for await` and `await using` leave no `Await` node.
    let is_async = code[code.owner(attempt.statement)].modifiers.contains(Modifiers::ASYNC)
        && patch.file.slice(steps).split(|next: char| !next.is_alphanumeric()).contains(&"await");
    let head = if is_async { "async () =>" } else { "() =>" };
    let expression = |node: NodeId| patch.moved(patch.spans[node], margin, Vec::new());
    let (function, promise) = match (&attempt.steps[..], &code[attempt.steps[0]]) {
        (&[only], Node::Call { .. } | Node::New { .. }) => (format!("{head} {}", expression(only)), None),
        ([_], &Node::Await(value)) if matches!(code[value], Node::Call { .. }) => {
            (format!("{head} {}", expression(value)), attempt.calls_async_function.then(|| expression(value)))
        }
        _ => (format!("{head} {}", patch.block(steps, margin)), None),
    };
    let action = FailingAction { function, promise, is_async, steps };

    let has_node_assert =
        source_of(patch, "assert").is_some_and(|it| it.trim_start_matches("node:").starts_with("assert"));
    let mentions_expect = code.nodes().iter().any(|node| matches!(node, Node::Name { name, .. } if name == "expect"));
    if has_node_assert && (!mentions_expect || checks.iter().any(|&check| patch.text(check).starts_with("assert"))) {
        with_assert(patch, attempt, &action, checks)
    } else if mentions_expect || source_of(patch, "expect").is_some() {
        with_expect(patch, attempt, &action, checks).or_else(|| with_count(patch, attempt))
    } else {
        None
    }
}

/// Rewrites the `try` with `node:assert`. Its assertions take a function that checks the error, so the checks of the
/// `catch` stay as they are.
fn with_assert(patch: &mut Patch, attempt: &Attempt, action: &FailingAction, checks: &[NodeId]) -> Option<String> {
    let code = patch.code;
    let margin = patch.margin(patch.spans[attempt.statement].start);
    if code.descendants(attempt.handler).any(|node| matches!(code[node], Node::Await(_))) {
        return None;
    }
    let end = terminator(patch, attempt.steps[0]);
    let inner = format!("{margin}{}", patch.step);
    let checks = patch.statements(checks);
    let mut arguments = action.promise.as_ref().unwrap_or(&action.function).clone();
    if let Some(checks) = checks {
        let error = attempt.error.filter(|&error| !code[error].name.is_empty());
        (error.is_some() == attempt.error.is_some()).then_some(())?;
        // The callback's parameter is `unknown` by default, whereas the caught error may have been `any`.
        let is_any = |error: VarId| match &code[error].ty {
            Some(ty) => ty.last_name() == Some(sym("any")),
            None => {
                has_types(patch)
                    && !patch.file.slice(checks).contains("instanceof")
                    && !patch.file.slice(checks).contains(" as ")
            }
        };
        let param =
            error.map(|it| format!("{}{}", code[it].name, if is_any(it) { ": any" } else { "" })).unwrap_or_default();
        let body = patch.moved(checks, &inner, Vec::new());
        arguments += &format!(", ({param}) => {{\n{inner}{body}\n{inner}return true{end}\n{margin}}}");
    }
    let (wait, name) = if action.is_async { ("await ", "assert.rejects") } else { ("", "assert.throws") };
    let kept = checks.into_iter().chain([action.steps]).collect_vec();
    patch.rewrite(attempt.statement, &kept, &format!("{wait}{name}({arguments}){end}"));
    Some(format!("Replace the `try` with `{name}`"))
}

/// Rewrites the `try` with `expect`. Matchers do not expose the error, so each check of it needs an equivalent matcher.
fn with_expect(patch: &mut Patch, attempt: &Attempt, action: &FailingAction, checks: &[NodeId]) -> Option<String> {
    let code = patch.code;
    let margin = patch.margin(patch.spans[attempt.statement].start);
    let throws = match source_of(patch, "expect") {
        Some("chai") if !action.is_async => "to.throw",
        _ if !is_like_jest(patch, "expect") => return None,
        _ if action.is_async => "rejects.toThrow",
        _ => "toThrow",
    };
    let uses_error = |&check: &NodeId| {
        let is_from_catch = |node: NodeId| match code[node] {
            Node::Name { binding: Some(Binding::Var(var)), .. } => {
                patch.spans[attempt.statement].contains(patch.spans[var].name)
            }
            _ => false,
        };
        !matches!(code[check], Node::Call { .. } | Node::Await(_)) || code.deep_descendants(check).any(is_from_catch)
    };
    let (of_error, others): (Vec<NodeId>, Vec<NodeId>) = checks.iter().copied().partition(uses_error);
    let matchers: Vec<_> =
        of_error.iter().map(|&check| matcher(patch, attempt.error?, check, throws)).collect::<Option<_>>()?;
    let mut matchers = matchers.into_iter().flatten().collect_vec();
    if matchers.is_empty() {
        matchers.push(format!("{throws}()"));
    }

    let end = terminator(patch, attempt.steps[0]);
    let function = code.owner(attempt.statement);
    let mut subject = action.promise.as_ref().unwrap_or(&action.function).clone();
    let mut lines = Vec::new();
    if matchers.len() > 1 {
        // A promise is rejected once for all its matchers. A function runs again for each matcher, which is only safe
        // if the test does not count calls.
        let is_counted = ["Once", "Called", "called"]
            .iter()
            .any(|sign| patch.file.slice(patch.spans[function].whole).contains(sign));
        (action.promise.is_some() || attempt.steps.len() == 1 && others.is_empty() && !is_counted).then_some(())?;
        let name = patch.fresh_name("attempt", function);
        lines.push(format!("const {name} = {}{end}", std::mem::replace(&mut subject, name.clone())));
    }
    let wait = if action.is_async { "await " } else { "" };
    lines.extend(matchers.iter().map(|matcher| format!("{wait}expect({subject}).{matcher}{end}")));
    let others = others.iter().map(|&check| patch.statement(check)).collect_vec();
    lines.extend(others.iter().map(|&check| patch.moved(check, margin, Vec::new())));
    // The rewrite may change the number of assertions, which `expect.assertions` would notice.
    (!patch.file.slice(patch.spans[function].whole).contains("expect.assertions")).then_some(())?;
    patch.rewrite(attempt.statement, &[others, vec![action.steps]].concat(), &lines.join(&format!("\n{margin}")));
    Some(format!("Replace the `try` with `{throws}`"))
}

/// Adds `expect.hasAssertions()`, so that the `catch` must run. This is the fallback if no matcher is equivalent.
fn with_count(patch: &mut Patch, attempt: &Attempt) -> Option<String> {
    let code = patch.code;
    let is_expect = |node: NodeId| matches!(code[node], Node::Name { name, binding: None } if name == "expect");
    let is_counted = is_like_jest(patch, "expect") && code.descendants(attempt.handler).any(is_expect);
    // The global `expect` cannot tell concurrent tests apart.
    (attempt.has_all_assertions && is_counted && !patch.file.text.contains("concurrent")).then_some(())?;
    let line = format!("expect.hasAssertions(){}", terminator(patch, attempt.steps[0]));
    patch.insert_above(patch.spans[attempt.statement].start, &line);
    Some("Add `expect.hasAssertions()`, so that the `catch` must run".into())
}

/// Translates `check`, such as `expect(error.message).toBe(…)`, to a matcher on the code that is expected to fail.
/// `error` is the variable of the `catch`, and `throws` is the basic matcher, such as `toThrow` or `to.throw`. Returns
/// `None` if there is no equivalent, and `Some(None)` if any error passes the check, so that it needs no matcher.
fn matcher(patch: &Patch, error: VarId, check: NodeId, throws: &str) -> Option<Option<String>> {
    let code = patch.code;
    let mut link = check;
    let mut words = Vec::new();
    let subject = loop {
        link = match code[link] {
            Node::Call { callee, .. } if link == check => callee,
            Node::Call { callee, ref args } if patch.text(callee) == "expect" => break *args.first()?,
            Node::Member { object, name } => {
                words.push(name.as_str());
                object
            }
            _ => return None,
        };
    };
    let uncast = |node: NodeId| if let Node::Cast { value, .. } = code[node] { value } else { node };
    let (object, field) = match code[uncast(subject)] {
        Node::Member { object, name } => (uncast(object), Some(name.as_str())),
        _ => (uncast(subject), None),
    };
    let mut inside = code.uses(error).filter(|&used| patch.spans[check].contains(patch.spans[used]));
    (inside.next() == Some(object) && inside.next().is_none() && !words.contains(&"not")).then_some(())?;

    let arguments = code.arguments(check).iter().map(|&argument| patch.text(argument)).join(", ");
    let is_equality = matches!(words[0], "toBe" | "toEqual" | "toStrictEqual" | "equal" | "eq");
    let exact = code.arguments(check).first().and_then(|&expected| exact_pattern(code[expected].as_text()?));
    Some(Some(match (field, words[0]) {
        (None, "toBeDefined" | "toBeTruthy" | "exist") => return Some(None),
        (None, "toBeInstanceOf" | "instanceOf" | "instanceof") => format!("{throws}({arguments})"),
        (Some("message"), "toContain" | "toMatch" | "include" | "contain" | "match") => {
            format!("{throws}({arguments})")
        }
        // A plain string would match any message that contains it, so an anchored pattern is used.
        (Some("message"), _) if is_equality && exact.is_some() => format!("{throws}({})", exact?),
        (Some(field), _) if is_equality && throws == "to.throw" => {
            format!("to.throw().with.property('{field}', {arguments})")
        }
        (None, name) if throws.starts_with("rejects") && words.len() == 1 => format!("rejects.{name}({arguments})"),
        (Some(field), _) if is_equality && field.chars().all(char::is_alphanumeric) => {
            match throws.starts_with("rejects") {
                true => format!("rejects.toMatchObject({{ {field}: {arguments} }})"),
                false => format!("toThrow(expect.objectContaining({{ {field}: {arguments} }}))"),
            }
        }
        _ => return None,
    }))
}

/// A regular expression that matches exactly this string, or `None` if the string has invisible characters.
fn exact_pattern(text: &str) -> Option<String> {
    let spell = |next: char| match next {
        _ if next.is_control() || next.is_whitespace() && next != ' ' => None,
        _ if r"\^$.*+?()[]{}|/".contains(next) => Some(format!("\\{next}")),
        _ => Some(next.to_string()),
    };
    Some(format!("/^{}$/", text.chars().map(spell).collect::<Option<String>>()?))
}
