//! Replaces a `try` that expects an exception with `assertThrows`. That call returns the exception, so the checks of
//! the `catch` stay as they are.
//!
//! ```text
//! try { parse(""); fail(); } catch (ParseException e) { assertEquals("empty", e.getMessage()); }
//! →
//! ParseException e = assertThrows(ParseException.class, () -> parse(""));
//! assertEquals("empty", e.getMessage());
//! ```

use lacuna_ir::text::{Replacement, Span};
use lacuna_ir::{Binding, Node, TypeRef, VarId, is_at_least};
use lacuna_language::fixes::{Attempt, Patch};

use super::{JUPITER, Runner, imports};
use crate::java::profile::libraries::JUNIT_4;

pub fn write(patch: &mut Patch, attempt: &Attempt) -> Option<String> {
    let code = patch.code;
    let spans = patch.spans;
    let error = attempt.error?;
    let TypeRef::Named { path, .. } = code[error].ty.as_ref()? else { return None };
    let ty = itertools::join(path, ".");
    let function = code.owner(attempt.statement);
    let Node::Block(checks) = &code[attempt.handler] else { return None };

    // The steps move into a lambda, which cannot capture a reassigned local. The checks move out of their block, so
    // their variables must not clash with others.
    let mut used = attempt.steps.iter().flat_map(|&step| code.deep_descendants(step));
    let captures_changing_local = used.any(|node| match code[node] {
        Node::Name { binding: Some(Binding::Var(var)), .. } => {
            spans[var].name.start < spans[attempt.statement].start && code.assignments(var).next().is_some()
        }
        _ => false,
    });
    let clashes = |var: VarId| {
        let name = code[var].name;
        let whole = spans[function].whole;
        let namesakes = code.vars.iter().zip(&spans.vars).filter(|(it, at)| it.name == name && whole.contains(at.name));
        let is_field = |node| matches!(code[node], Node::Name { name: used, binding: None } if used == name);
        namesakes.count() > 1 || code[function].body.is_some_and(|body| code.deep_descendants(body).any(is_field))
    };
    let leaks = |&check: &_| matches!(&code[check], Node::Let { vars, .. } if vars.iter().any(|&var| clashes(var)));
    if captures_changing_local || checks.iter().any(leaks) || patch.profile().is_older_than(&[8]) {
        return None;
    }

    let (package, owner, method) = match Runner::of(patch, attempt.marker)? {
        Runner::Jupiter => (JUPITER, "Assertions", "assertThrows"),
        Runner::TestNg => ("org.testng", "Assert", "expectThrows"),
        Runner::JUnit4 => {
            let version = patch.profile().library(JUNIT_4.name)?.version.clone()?;
            is_at_least(&version, &[4, 13])?.then_some(("org.junit", "Assert", "assertThrows"))?
        }
    };
    let name = if clashes(error) { patch.fresh_name("thrown", function) } else { code[error].name.to_string() };
    let renamed = code.uses(error).map(|used| Replacement::new(spans[used], &name)).collect();
    let target = if code.uses(error).next().is_some() { format!("{ty} {name} = ") } else { String::new() };

    let margin = patch.margin(spans[attempt.statement].start);
    let is_expression = |step| matches!(code[step], Node::Call { .. } | Node::New { .. });
    let steps = patch.statements(&attempt.steps)?;
    let action = match attempt.steps[..] {
        [only] if is_expression(only) => patch.moved(spans[only], margin, Vec::new()),
        _ => patch.block(steps, margin),
    };
    let checks = patch.statements(checks);
    let after = checks.map(|checks| format!("\n{margin}{}", patch.moved(checks, margin, renamed))).unwrap_or_default();
    let call = imports::method(patch, package, owner, method);
    let kept: Vec<Span> = checks.into_iter().chain([steps]).collect();
    patch.rewrite(attempt.statement, &kept, &format!("{target}{call}({ty}.class, () -> {action});{after}"));
    imports::prune(patch, &["fail"]);
    Some(format!("Replace the `try` with `{method}`"))
}
