//! Folds similar tests into a slice of structs, with a loop that runs a subtest for each.
//!
//! ```text
//! func TestAbsOne(t *testing.T) { check(t, Abs(1)) }
//! func TestAbsTwo(t *testing.T) { check(t, Abs(2)) }
//! →
//! func TestAbs(t *testing.T) {
//!     for _, tt := range []struct { name string; n int }{ {"one", 1}, {"two", 2} } {
//!         t.Run(tt.name, func(t *testing.T) { check(t, Abs(tt.n)) })
//!     }
//! }
//! ```

use itertools::Itertools;
use lacuna_ir::text::Replacement;
use lacuna_ir::{Modifiers, Node, NodeId};
use lacuna_language::fixes::{CellKind, Column, Patch, Slot, Table};
use lacuna_language::render::Names;

pub fn write(patch: &mut Patch, table: &Table) -> Option<()> {
    let code = patch.code;
    let spans = patch.spans;
    let function = &patch.code[table.function];
    let row = patch.fresh_name("tt", table.function);
    let mut taken = Names::of(["name", "type", "range", "default", "func", "map", "var", "package", "interface"]);
    let mut field = |column: &Column| match column.name.as_str() {
        _ if column.holes.iter().all(|&hole| format_call(patch, column, hole).is_some()) => taken.fresh(&["message"]),
        "expected" => taken.fresh(&["want"]),
        "value" => taken.fresh(&["value"]),
        name => taken.fresh(&[name, &format!("{name}Value")]),
    };
    let fields = table.columns.iter().map(&mut field).collect_vec();
    let values = fields.iter().map(|field| format!("{row}.{field}")).collect_vec();

    let mut changes = table.without_row_comments(patch);
    let mut kept = Vec::new();
    for (index, column) in table.columns.iter().enumerate() {
        if let Some(rebuilt) = rebuilt_message(patch, table, column, &values) {
            changes.extend(rebuilt);
            continue;
        }
        kept.push((index, type_of(patch, column)?));
        for &hole in &column.holes {
            // `go test` runs `go vet`, which rejects a format string that is a variable and has no arguments after it.
            let is_bare = format_call(patch, column, hole).is_some_and(|arguments| arguments.is_empty());
            (!is_bare || !column.cells.iter().any(|cell| cell.contains('%'))).then_some(())?;
            changes.push(Replacement::new(
                spans[hole],
                format!("{}{}", if is_bare { "\"%s\", " } else { "" }, values[index]),
            ));
        }
    }

    let outer = patch.margin(table.place.start);
    let margin = if table.call.is_some() { outer.into() } else { format!("{outer}\t") };
    let inner = format!("{margin}\t");
    let run = match (table.call, &function.params[..]) {
        (Some(call), _) => {
            changes.push(Replacement::new(spans[code.arguments(call)[0]], format!("{row}.name")));
            patch.moved(spans[call], &inner, changes)
        }
        // A method of a suite is not folded, because the suite's set-up does not run for subtests.
        (None, &[handle]) if function.receiver.is_none() && !code[handle].name.is_empty() => {
            let name = code[handle].name;
            let head = patch.file.slice(spans[handle].whole);
            format!("{name}.Run({row}.name, func({head}) {})", patch.moved(spans[function.body?], &inner, changes))
        }
        _ => return None,
    };
    let members = [("name", "string")].into_iter().chain(kept.iter().map(|&(index, ty)| (&*fields[index], ty)));
    let width = members.clone().map(|(name, _)| name.chars().count()).max()?;
    let members: String = members.map(|(name, ty)| format!("{inner}{name:width$} {ty}\n")).collect();
    let rows = table.lines(patch, &inner, |_, title, cells| {
        format!("{{{}}},", [title].into_iter().chain(kept.iter().map(|&(index, _)| cells[index])).join(", "))
    });
    // Before Go 1.22, closures that run later all see the last row.
    let runs_later = run.contains(".Parallel()") || function.params.is_empty();
    let copy = if runs_later && patch.profile().is_older_than(&[1, 22]) {
        format!("{inner}{row} := {row}\n")
    } else {
        "".into()
    };
    let looped = format!(
        "for _, {row} := range []struct {{\n{members}{margin}}}{{\n{rows}{margin}}} {{\n{copy}{inner}{run}\n{margin}}}"
    );
    let whole = match table.call {
        Some(_) => looped,
        None => {
            let head = patch.file.slice(spans[function.params[0]].whole);
            format!("func {}({head}) {{\n{margin}{looped}\n}}", table.name)
        }
    };
    patch.replace(table.place, whole);
    Some(())
}

fn type_of(patch: &Patch, column: &Column) -> Option<&'static str> {
    let is_constant = |&hole: &NodeId| {
        patch.code.ancestors(hole).any(|outer| match &patch.code[outer] {
            Node::Let { vars, .. } => vars.iter().any(|&var| patch.code[var].modifiers.contains(Modifiers::FINAL)),
            _ => false,
        })
    };
    Some(match (column.slot, column.kind) {
        _ if column.holes.iter().any(is_constant) => return None,
        (Slot::Typed(name), _) => name,
        (Slot::Unknown, _) | (_, CellKind::Numbers) => return None,
        (_, CellKind::Bool) => "bool",
        (_, CellKind::Int { .. }) => "int",
        (_, CellKind::Float { .. }) => "float64",
        (_, CellKind::Char) => "rune",
        (_, CellKind::Text) => "string",
    })
}

/// If the literal `hole` of `column` is the format string of a call such as `t.Errorf`, returns the arguments after it.
/// Otherwise returns `None`.
fn format_call<'a>(patch: &Patch<'a>, column: &Column, hole: NodeId) -> Option<&'a [NodeId]> {
    let Node::Call { callee, args } = &patch.code[patch.code.parent(hole)?] else { return None };
    let takes_format =
        ["Errorf", "Fatalf", "Logf", "Skipf", "Printf", "Sprintf"].contains(&&*patch.code[*callee].last_name()?);
    (takes_format && column.kind == CellKind::Text && args[0] == hole).then(|| &args[1..])
}

/// Returns the changes that replace a column of format strings with one shared format. This works if the strings in
/// `message` differ only by spelling out the values of other columns: `"got %d, want 3"` becomes `"got %d, want %v"`.
/// `values` holds the expression that reads each column. Returns `None` if the strings differ in any other way.
fn rebuilt_message(patch: &Patch, table: &Table, message: &Column, values: &[String]) -> Option<Vec<Replacement>> {
    fn unquoted(cell: &str) -> Option<&str> {
        if cell.contains('`') {
            None
        } else {
            Some(cell.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(cell))
        }
    }
    let [hole] = message.holes[..] else { return None };
    let mut arguments = format_call(patch, message, hole)?.iter();
    let is_plain =
        |column: &&Column| column.kind != CellKind::Char && format_call(patch, column, column.holes[0]).is_none();
    let sources = table.columns.iter().zip(values).filter(|(column, _)| is_plain(column));
    let mut rests: Vec<&str> = message.cells.iter().map(|cell| unquoted(cell)).collect::<Option<_>>()?;
    let mut format = String::new();
    let mut changes = Vec::new();
    let mut last = hole;
    while rests.iter().any(|rest| !rest.is_empty()) {
        let after = |column: &Column| -> Option<Vec<&str>> {
            rests.iter().zip(&column.cells).map(|(&rest, cell)| rest.strip_prefix(unquoted(cell)?)).collect()
        };
        if let Some((shorter, value)) = sources.clone().find_map(|(column, value)| Some((after(column)?, value))) {
            format += "%v";
            changes.push(Replacement::insertion(patch.spans[last].end, format!(", {value}")));
            rests = shorter;
            continue;
        }
        let next = rests[0].chars().next()?;
        rests = rests.iter().map(|rest| rest.strip_prefix(next)).collect::<Option<_>>()?;
        format.push(next);
        if next == '%' {
            (!rests[0].starts_with(['%', '[', '*'])).then_some(())?;
            last = *arguments.next()?;
        }
    }
    changes.push(Replacement::new(patch.spans[hole], format!("\"{format}\"")));
    Some(changes)
}
