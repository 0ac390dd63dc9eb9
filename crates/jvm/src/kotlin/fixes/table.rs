//! Folds similar tests into one: a loop around a Kotest test, or a parameterized JUnit 5 test.
//!
//! ```text
//! @Test fun absOne() { check(abs(1)) }
//! @Test fun absTwo() { check(abs(2)) }
//! →
//! @ParameterizedTest(…) @CsvSource("'one', 1", "'two', 2")
//! fun abs(title: String, n: Int) { check(abs(n)) }
//! ```

use itertools::Itertools;
use lacuna_ir::text::{Replacement, Span};
use lacuna_ir::{Node, NodeId};
use lacuna_language::fixes::{CellKind, Column, Patch, Slot, Table};

use super::name;
use crate::java::profile::libraries::JUNIT_PARAMS;
use crate::kotlin::imports::escaped;

pub fn write(patch: &mut Patch, table: &Table) -> Option<()> {
    let types: Vec<_> = table.columns.iter().map(type_of).collect::<Option<_>>()?;
    let (names, changes) = table.parameters(patch);
    let names =
        [patch.fresh_name("title", table.function)].into_iter().chain(names).map(|it| escaped(&it)).collect_vec();
    let params = names.iter().zip(["String"].into_iter().chain(types)).map(|(name, ty)| format!("{name}: {ty}"));
    match table.call {
        Some(call) => looped(patch, table, call, &names, params.collect(), changes),
        None => parameterized(patch, table, params.collect(), changes),
    }
}

/// The parameter type for a column, or `None` if it is unclear. An integer literal takes the type that its context
/// expects, so for integers that context must be known.
fn type_of(column: &Column) -> Option<&'static str> {
    Some(match (column.kind, column.slot) {
        (CellKind::Int { long: false }, Slot::Typed(ty @ ("Int" | "Long" | "Short" | "Byte"))) => ty,
        (CellKind::Int { long: false }, Slot::Free) => "Int",
        (CellKind::Int { long: false } | CellKind::Numbers, _) => return None,
        (CellKind::Int { long: true }, _) => "Long",
        (CellKind::Float { single: true }, _) => "Float",
        (CellKind::Float { single: false }, _) => "Double",
        (CellKind::Bool, _) => "Boolean",
        (CellKind::Char, _) => "Char",
        (CellKind::Text, _) => "String",
    })
}

fn looped(
    patch: &mut Patch,
    table: &Table,
    call: NodeId,
    names: &[String],
    params: Vec<String>,
    mut changes: Vec<Replacement>,
) -> Option<()> {
    let code = patch.code;
    let whole = patch.spans[call];
    changes.push(Replacement::new(patch.spans[*code.arguments(call).first()?], &names[0]));
    let numbered = (2..).map(|number| format!("Case{number}"));
    let class =
        ["Case".to_owned()].into_iter().chain(numbered).find(|name| !patch.file.text.contains(&format!("{name}(")))?;
    let margin = patch.margin(whole.start);
    let step = patch.step.clone();
    let inner = format!("{margin}{step}");
    let rows = table.lines(patch, &inner, |_, title, cells| format!("{class}({title}, {}),", cells.join(", ")));
    let fields = params.iter().map(|param| format!("val {param}")).join(", ");
    let test = patch.moved(whole, &inner, changes);
    let head =
        format!("data class {class}({fields})\n{margin}listOf(\n{rows}{margin}).forEach {{ ({}) ->", names.join(", "));
    patch.replace(table.place, format!("{head}\n{inner}{test}\n{margin}}}"));
    Some(())
}

fn parameterized(patch: &mut Patch, table: &Table, params: Vec<String>, mut changes: Vec<Replacement>) -> Option<()> {
    let code = patch.code;
    let spans = patch.spans;
    let function = &code[table.function];
    let span = spans[table.function];
    let &[marker] = &*function.annotations else { return None };
    let is_jupiter = matches!(table.marker?.as_str(), "org.junit.jupiter.api.Test" | "kotlin.test.Test");
    let has_arguments = !matches!(&code[marker], Node::Annotation { args, .. } if args.is_empty());
    let is_common = patch.file.path.iter().any(|folder| folder == "commonTest");
    if !is_jupiter
        || has_arguments
        || is_common
        || !patch.profile().has(JUNIT_PARAMS.name)
        || !function.params.is_empty()
    {
        return None;
    }
    let cells = table.rows.iter().map(|row| &row.title).chain(table.columns.iter().flat_map(|column| &column.cells));
    cells.map(|cell| as_csv(cell)).try_for_each(|cell| cell.map(drop))?;

    let head = patch.file.slice(Span { start: span.name.end, end: span.whole.end });
    let signature = Span { end: span.name.end + head.find(')')? as u32 + 1, ..span.name };
    changes.push(Replacement::new(signature, format!("{}({})", escaped(table.name.trim()), params.join(", "))));
    let test = name(patch, "org.junit.jupiter.params", "ParameterizedTest");
    let source = name(patch, "org.junit.jupiter.params.provider", "CsvSource");
    let margin = patch.margin(span.whole.start);
    let rows = table.lines(patch, &format!("{margin}{}", patch.step), |_, title, cells| {
        format!("\"{}\",", [title].into_iter().chain(cells).filter_map(as_csv).join(", "))
    });
    let gap = Span::new(
        spans[marker].start as usize,
        patch.file.text.len() - patch.file.text[spans[marker].end as usize..].trim_start().len(),
    );
    changes.push(Replacement::new(
        gap,
        format!("@{test}(name = \"{{0}}\")\n{margin}@{source}(\n{rows}{margin})\n{margin}"),
    ));
    let test = patch.moved(span.whole, margin, changes);
    patch.replace(table.place, test);
    Some(())
}

/// Renders a literal as a `@CsvSource` entry, or returns `None` if JUnit might read another value from it.
fn as_csv(literal: &str) -> Option<String> {
    match literal.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_suffix(['"', '\''])) {
        Some(text) => (!text.contains(['\\', '\'', '"', '$', '\n'])).then(|| format!("'{text}'")),
        None if matches!(literal, "true" | "false") => Some(literal.into()),
        None => Some(literal.trim_end_matches(['L', 'f', 'F']).replace('_', "")).filter(|it| it.parse::<f64>().is_ok()),
    }
}
