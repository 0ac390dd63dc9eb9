//! Renders quick fixes in Kotlin.
//!
//! ```text
//! private fun addsTax() { … }   →   @Test fun addsTax() { … }
//!
//! try { parse(""); fail() } catch (e: ParseException) { assertEquals("empty", e.message) }
//! →
//! val thrown = assertFailsWith<ParseException> { parse("") }
//! assertEquals("empty", thrown.message)
//! ```

mod table;

use lacuna_ir::text::{Replacement, Span};
use lacuna_ir::{Modifiers, Node, NodeId, Parent, Profile, TypeRef, Visibility};
use lacuna_language::fixes::{Attempt, FixSyntax, Patch, Table, UndiscoveredTest};
use lacuna_language::syntax::tokens;

use super::imports::Imports;
use crate::java::COMMENTS;

const JUPITER: &str = "org.junit.jupiter.api";

pub struct FixWriter;

/// Returns the name by which the file can refer to a class or a function, and imports it if necessary.
fn name(patch: &mut Patch, package: &str, name: &str) -> String {
    let mut imports = Imports::new(Some(patch.code), patch.code.package.unwrap_or_default().as_str(), &[]);
    let name = imports.name(package, name);
    imports.insertions(&patch.file.text).into_iter().for_each(|(at, line)| patch.insert(at, line));
    name
}

impl FixSyntax for FixWriter {
    fn unfocus(&self, patch: &mut Patch, marker: NodeId) -> Option<String> {
        let written = patch.text(marker);
        let start = patch.spans[marker].start as usize;
        let (skipped, mark) = if written.starts_with("\"f:") { (1, "f:") } else { (0, "f") };
        let rest = written.get(skipped..)?.strip_prefix(mark)?.trim_start();
        patch.replace(Span::new(start + skipped, start + written.len() - rest.len()), "");
        Some(format!("Remove the `{mark}`"))
    }

    fn make_discoverable(&self, patch: &mut Patch, test: &UndiscoveredTest) -> Option<String> {
        let code = patch.code;
        let span = patch.spans[test.function];
        let (function, (package, _)) = (&code[test.function], test.marker?.as_str().rsplit_once('.')?);
        let is_out_of_reach = code.scopes(function.parent).any(|scope| match scope {
            Parent::Type(ty) => code[ty].visibility == Visibility::Private,
            local => local != Parent::TOP_LEVEL,
        });
        // A runner skips a function that returns a value or suspends, whatever annotation it has.
        let is_plain = function.returns.as_ref().and_then(TypeRef::last_name).is_some_and(|name| name == "Unit")
            && !function.modifiers.intersects(Modifiers::STATIC | Modifiers::SUSPENDS);
        if is_out_of_reach || !is_plain || !(test.unmarked_classes.is_empty() || package == JUPITER) {
            return None;
        }
        let mut steps = Vec::new();
        if !test.unmarked_classes.is_empty() {
            let nested = format!("@{}", name(patch, JUPITER, "Nested"));
            test.unmarked_classes.iter().for_each(|&ty| patch.insert_above(patch.spans[ty].whole.start, &nested));
            steps.push("add `@Nested`");
        }
        if !test.is_marked {
            let annotation =
                name(patch, if package.starts_with("org.junit.jupiter") { JUPITER } else { package }, "Test");
            patch.insert_above(span.whole.start, &format!("@{annotation}"));
            steps.push("add `@Test`");
        }
        if function.visibility == Visibility::Private {
            let head = patch.file.slice(Span { end: span.name.start, ..span.whole });
            let keyword = tokens(head, &COMMENTS).find(|token| token.text == "private")?;
            let offset = span.whole.start as usize;
            let end = head.len() - head[keyword.end()..].trim_start().len();
            patch.replace(Span::new(offset + keyword.start, offset + end), "");
            steps.push("remove `private`");
        }
        let title = steps.join(" and ");
        Some(title.get(..1)?.to_uppercase() + &title[1..])
    }

    /// Replaces a `try` with an assertion that returns the exception, so the checks of the `catch` stay as they are.
    fn expect_failure(&self, patch: &mut Patch, attempt: &Attempt) -> Option<String> {
        let code = patch.code;
        let spans = patch.spans;
        let error = attempt.error?;
        let (TypeRef::Named { path, .. }, Node::Block(checks)) = (code[error].ty.as_ref()?, &code[attempt.handler])
        else {
            return None;
        };
        // The steps move into a lambda, where they cannot initialise a variable. The checks move out of their block,
        // where their variables might clash with others.
        let mut steps = attempt.steps.iter().flat_map(|&step| code.descendants(step));
        if steps.any(|node| matches!(code[node], Node::Assign { .. }))
            || checks.iter().any(|&it| matches!(code[it], Node::Let { .. }))
        {
            return None;
        }
        let imports = |library: &str| code.imports.iter().any(|import| import.from.starts_with(library));
        let (package, assertion) = match attempt.marker.map(|marker| marker.as_str()) {
            _ if imports("kotlin.test") => ("kotlin.test", "assertFailsWith"),
            _ if imports("io.kotest.matchers") => ("io.kotest.assertions.throwables", "shouldThrow"),
            Some(marker) if marker.starts_with("org.junit.jupiter.") => (JUPITER, "assertThrows"),
            _ => return None,
        };
        let variable = patch.fresh_name("thrown", code.owner(attempt.statement));
        let renamed = code.uses(error).map(|used| Replacement::new(spans[used], &variable)).collect();
        let target = if code.uses(error).next().is_some() { format!("val {variable} = ") } else { String::new() };
        let margin = patch.margin(spans[attempt.statement].start);
        let steps = patch.statements(&attempt.steps)?;
        let checks = patch.statements(checks);
        let block = match patch.file.slice(steps) {
            line if !line.contains('\n') => format!("{{ {line} }}"),
            _ => patch.block(steps, margin),
        };
        let after = checks.map(|it| format!("\n{margin}{}", patch.moved(it, margin, renamed))).unwrap_or_default();
        let call = name(patch, package, assertion);
        let ty = itertools::join(path, ".");
        let kept: Vec<Span> = checks.into_iter().chain([steps]).collect();
        patch.rewrite(attempt.statement, &kept, &format!("{target}{call}<{ty}> {block}{after}"));
        Some(format!("Replace the `try` with `{assertion}`"))
    }

    fn local_declaration(&self, name: &str, _: &Profile) -> Option<String> {
        Some(format!("val {name} = "))
    }

    fn fold(&self, patch: &mut Patch, table: &Table) -> Option<String> {
        table::write(patch, table).map(|()| table.title())
    }
}
