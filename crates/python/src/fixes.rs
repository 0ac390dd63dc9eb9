//! Renders quick fixes in Python: calling a mock's assertion, expecting an error with `raises`, and folding similar
//! tests into one with `parametrize`.

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{ImportKind, Node, NodeId, Profile, TypeRef};
use lacuna_language::fixes::{Attempt, FixSyntax, Patch, Table};
use lacuna_language::syntax::Syntax;

use crate::built_ins::is_standard;

pub struct FixWriter;

impl FixSyntax for FixWriter {
    fn call_matcher(&self, patch: &mut Patch, matcher: NodeId) -> Option<String> {
        let name = patch.code[matcher].last_name()?;
        let is_statement = matches!(patch.code[patch.code.parent(matcher)?], Node::Block(_));
        // The other assertions need arguments that only the author knows.
        let takes_nothing = ["called", "awaited", "once"].iter().any(|end| name.ends_with(end));
        (is_statement && takes_nothing).then(|| {
            patch.insert(patch.spans[matcher].end, "()");
            format!("Call `{name}`")
        })
    }

    fn expect_failure(&self, patch: &mut Patch, attempt: &Attempt) -> Option<String> {
        let (code, error) = (patch.code, attempt.error?);
        let Some(TypeRef::Named { path, .. }) = &code[error].ty else { return None };
        let Node::Block(checks) = &code[attempt.handler] else { return None };
        let margin = patch.margin(patch.spans[attempt.statement].start);
        let after = patch.file.text[patch.spans[attempt.handler].end as usize..].lines().map(str::trim);
        let next = after.into_iter().find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
        if next.starts_with("else:") || next.starts_with("finally:") {
            return None;
        }
        let in_test_case = is_in_test_case(patch, attempt.statement);
        let (manager, member) =
            if in_test_case { ("self.assertRaises", "exception") } else { ("pytest.raises", "value") };
        let (steps, checks) = (patch.statements(&attempt.steps)?, patch.statements(checks));
        let inner = format!("{margin}{}", patch.step);
        let caught = code.uses(error).next().map(|_| patch.fresh_name("caught", code.owner(attempt.statement)));
        let target = caught.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
        let mut text = format!(
            "with {manager}({}){target}:\n{inner}{}",
            path.iter().join("."),
            patch.moved(steps, &inner, Vec::new())
        );
        text.extend(caught.map(|name| format!("\n{margin}{} = {name}.{member}", code[error].name)));
        text.extend(checks.map(|checks| format!("\n{margin}{}", patch.moved(checks, margin, Vec::new()))));
        patch.rewrite(attempt.statement, &[steps].into_iter().chain(checks).collect_vec(), &text);
        if !in_test_case {
            import_pytest(patch)?;
        }
        Some(format!("Use `{manager}`"))
    }

    fn local_declaration(&self, name: &str, _: &Profile) -> Option<String> {
        Some(format!("{} = ", name.to_snake_case()))
    }

    fn fold(&self, patch: &mut Patch, table: &Table) -> Option<String> {
        let (code, spans) = (patch.code, patch.spans[table.function]);
        let function = &code[table.function];
        // A `TestCase` cannot be parametrized, and a patch passes its mock by position.
        if is_in_test_case(patch, function.body?) || !function.annotations.is_empty() {
            return None;
        }
        let margin = patch.margin(spans.whole.start);
        let (names, mut changes) = table.parameters(patch);
        let head = Span { start: spans.name.end, end: patch.spans[function.body?].start };
        let close = head.start + patch.file.slice(head).rfind(')')? as u32;
        let before = patch.file.text[..close as usize].trim_end();
        let separator = if before.ends_with('(') {
            ""
        } else if before.ends_with(',') {
            " "
        } else {
            ", "
        };
        let at = Span::new(before.len(), before.len());
        changes.push(lacuna_ir::text::Replacement::new(at, format!("{separator}{}", names.join(", "))));
        changes.push(lacuna_ir::text::Replacement::new(spans.name, table.name.to_snake_case()));
        let (one, two) = (format!("{margin}{}", patch.step), format!("{margin}{0}{0}", patch.step));
        let rows =
            table.lines(patch, &two, |_, title, cells| format!("pytest.param({}, id={title}),", cells.join(", ")));
        let columns = names.iter().map(|name| format!("\"{name}\"")).join(", ");
        let columns = if names.len() == 1 { columns } else { format!("({columns})") };
        let test = patch.moved(spans.whole, margin, changes);
        patch.replace(
            table.place,
            format!("@pytest.mark.parametrize(\n{one}{columns},\n{one}[\n{rows}{one}],\n{margin})\n{margin}{test}"),
        );
        import_pytest(patch)?;
        Some(table.title())
    }
}

/// Whether a node is in a class with a base, which is taken to be a `TestCase`.
fn is_in_test_case(patch: &Patch, node: NodeId) -> bool {
    patch.code.enclosing_type(patch.code.owner(node)).is_some_and(|class| !patch.code[class].supertypes.is_empty())
}

/// Imports pytest below the imports of the standard library, unless it is imported already. `None` if the file has no
/// other import.
fn import_pytest(patch: &mut Patch) -> Option<()> {
    if patch.code.imports.iter().any(|import| import.kind == ImportKind::Whole { local: Some("pytest".into()) }) {
        return Some(());
    }
    let tree = lacuna_language::syntax::Parser::default().parse(&crate::GRAMMAR, |_, _| None, &patch.file.text).ok()?;
    let is_other_import = |statement: &Syntax| {
        let module = statement.text().split_whitespace().nth(1).unwrap_or_default();
        statement.kind().starts_with("import") && !is_standard(module)
    };
    let first = tree.root().children().find(is_other_import)?;
    patch.insert(first.span().start, "import pytest\n\n");
    Some(())
}
