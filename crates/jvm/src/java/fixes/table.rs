//! Folds similar tests into a parameterized JUnit 5 test. The rows come from a method, where each literal can stay as
//! it was written.
//!
//! ```text
//! @Test void absOne() { check(abs(1)); }
//! @Test void absTwo() { check(abs(2)); }
//! →
//! @ParameterizedTest @MethodSource(…) void abs(int n) { check(abs(n)); }
//! static Stream<Arguments> …() { return Stream.of(/* a row for each test */); }
//! ```

use itertools::Itertools;
use lacuna_ir::text::{Replacement, Span};
use lacuna_ir::{Modifiers, Node, NodeId, Parent, TypeKind, is_at_least};
use lacuna_language::fixes::{CellKind, Column, Patch, Slot, Table};
use lacuna_language::syntax::tokens;

use super::imports;
use crate::java::COMMENTS;
use crate::java::profile::libraries::JUNIT_PARAMS;

const PARAMS: &str = "org.junit.jupiter.params";
const PROVIDERS: &str = "org.junit.jupiter.params.provider";
/// Java narrows an `int` constant to these types implicitly, but not an `int` variable.
const NARROW_TYPES: [&str; 6] = ["byte", "short", "char", "Byte", "Short", "Character"];

pub fn write(patch: &mut Patch, table: &Table) -> Option<()> {
    let code = patch.code;
    let spans = patch.spans;
    let profile = patch.profile();
    let method = &code[table.function];
    let span = spans[table.function];
    let class = &code[method.parent.as_type()?];
    let takes_static_method = class.parent == Parent::TOP_LEVEL
        || class.modifiers.contains(Modifiers::STATIC)
        || profile.language_version.as_deref().and_then(|version| is_at_least(version, &[16])) == Some(true);
    let is_plain = table.marker? == "org.junit.jupiter.api.Test" && method.params.is_empty();
    let is_overridable = class.kind != TypeKind::Class || method.modifiers.contains(Modifiers::OVERRIDE);
    if !profile.has(JUNIT_PARAMS.name) || !is_plain || !takes_static_method || is_overridable {
        return None;
    }

    let types: Vec<_> = table.columns.iter().map(|column| type_of(patch, table, column)).collect::<Option<_>>()?;
    let (names, mut changes) = table.parameters(patch);
    let title = patch.fresh_name("title", table.function);
    let params = types.iter().zip(names).map(|(ty, name)| format!("{ty} {name}")).join(", ");
    let head = patch.file.slice(Span { start: span.name.end, end: span.whole.end });
    let signature = Span { end: span.name.end + head.find(')')? as u32 + 1, ..span.name };
    changes.push(Replacement::new(signature, format!("{}(String {title}, {params})", table.name)));

    let arguments = imports::method(patch, PROVIDERS, "Arguments", "arguments");
    let stream = imports::class(patch, "java.util.stream", "Stream");
    let test = imports::class(patch, PARAMS, "ParameterizedTest");
    let row = imports::class(patch, PROVIDERS, "Arguments");
    let source = imports::class(patch, PROVIDERS, "MethodSource");
    let margin = patch.margin(span.whole.start);
    let step = patch.step.clone();
    let annotation = |name: &str| {
        let is_named = |&it: &NodeId| match code[it] {
            Node::Annotation { target, .. } => code[target].last_name() == Some(name.into()),
            _ => false,
        };
        method.annotations.iter().copied().find(is_named).map(|found| spans[found])
    };
    let marker = annotation("Test")?;
    let rest = patch.file.text[marker.end as usize..].trim_start_matches([' ', '\t']);
    let line_break = if rest.starts_with(['\r', '\n']) { String::new() } else { format!("\n{margin}") };
    changes.push(Replacement::new(
        Span::new(marker.start as usize, patch.file.text.len() - rest.len()),
        format!("@{test}(name = \"{{0}}\")\n{margin}@{source}{line_break}"),
    ));
    let label = annotation("DisplayName").map(|label| match label.start == span.whole.start {
        true => Span::new(
            label.start as usize,
            patch.file.text.len() - patch.file.text[label.end as usize..].trim_start().len(),
        ),
        false => patch.with_its_line(label),
    });
    changes.extend(label.map(|label| Replacement::new(label, "")));

    let rows = table.lines(patch, &format!("{margin}{step}{step}{step}"), |index, title, cells| {
        format!("{arguments}({title}, {}){}", cells.join(", "), if index + 1 < table.rows.len() { "," } else { ");" })
    });
    let test = patch.moved(span.whole, margin, changes);
    let source =
        format!("static {stream}<{row}> {}() {{\n{margin}{step}return {stream}.of(\n{rows}{margin}}}", table.name);
    patch.replace(table.place, format!("{test}\n\n{margin}{source}"));
    imports::prune(patch, &["DisplayName", "Test"]);
    Some(())
}

/// The parameter type for a column, or `None` if no type is safe. The type is the literals' own, so that each call
/// picks the same overload as before.
fn type_of(patch: &Patch, table: &Table, column: &Column) -> Option<&'static str> {
    let may_be_narrowed = matches!(column.slot, Slot::Typed(ty) if NARROW_TYPES.contains(&ty))
        || column.slot == Slot::Unknown
            && tokens(patch.file.slice(patch.spans[table.function].whole), &COMMENTS)
                .any(|it| NARROW_TYPES.contains(&it.text));
    let own = match column.kind {
        CellKind::Int { long: false } if may_be_narrowed => return None,
        CellKind::Numbers => return (column.slot == Slot::Typed("double")).then_some("double"),
        CellKind::Bool => "boolean",
        CellKind::Int { long: false } => "int",
        CellKind::Int { long: true } => "long",
        CellKind::Float { single: true } => "float",
        CellKind::Float { single: false } => "double",
        CellKind::Char => "char",
        CellKind::Text => "String",
    };
    // A parameter that replaces a variable keeps that variable's type.
    match column.alias.and_then(|(variable, _)| patch.code[variable].ty.as_ref()) {
        Some(declared) => declared
            .last_name()
            .map(|name| name.as_str())
            .filter(|&name| name == own || matches!(column.slot, Slot::Typed(_))),
        None => Some(own),
    }
}
