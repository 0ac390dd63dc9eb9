//! Folds similar tests into `it.each`, or into a loop around one test if the runner has no `each`.
//!
//! ```text
//! it("one", () => { check(abs(1)) })
//! it("two", () => { check(abs(2)) })
//! → it.each([["one", 1], ["two", 2]])("%s", (_title, n) => { check(abs(n)) })
//! ```

use itertools::Itertools;
use lacuna_ir::Node;
use lacuna_ir::text::{Replacement, Span};
use lacuna_language::fixes::{Patch, Slot, Table};

use super::{has_types, is_like_jest, terminator};

pub fn write(patch: &mut Patch, table: &Table) -> Option<()> {
    let code = patch.code;
    let spans = patch.spans;
    let call = table.call?;
    let Node::Call { callee, ref args } = code[call] else { return None };
    let function = &code[table.function];
    let whole = patch.statement(call);
    // An inline snapshot is tied to its place in the file.
    if patch.text(call).contains("InlineSnapshot") {
        return None;
    }
    let (names, mut changes) = table.parameters(patch);
    // In a table the type of `"a"` widens to `string`, although the code may need a union such as `"a" | "b"`. `as
    // const` prevents that.
    let needs_literals = has_types(patch) && table.columns.iter().any(|column| column.slot == Slot::Unknown);
    let constant = if needs_literals { " as const" } else { "" };
    let margin = patch.margin(whole.start);
    let inner = format!("{margin}{}", patch.step);

    let head = Span { end: spans[function.body?].start, ..spans[table.function].whole };
    let parentheses = patch.file.slice(head).find("()").filter(|_| function.params.is_empty());
    let has_each = matches!(code[callee], Node::Name { name, .. } if is_like_jest(patch, &name));
    let folded = if let Some(offset) = parentheses.filter(|_| has_each) {
        let rows = table.lines(patch, &inner, |_, title, cells| format!("[{title}, {}],", cells.join(", ")));
        let quote = &patch.text(args[0])[..1];
        let title = patch.fresh_name("_title", table.function);
        changes.push(Replacement::insertion(spans[callee].end, format!(".each([\n{rows}{margin}]{constant})")));
        changes.push(Replacement::new(spans[args[0]], format!("{quote}%s{quote}")));
        changes.push(Replacement::insertion(head.start + offset as u32 + 1, format!("{title}, {}", names.join(", "))));
        patch.moved(whole, margin, changes)
    } else {
        let title = patch.fresh_name("title", table.function);
        let keys = [&title].into_iter().chain(&names).collect_vec();
        let rows = table.lines(patch, &inner, |_, title, cells| {
            let entries = keys.iter().zip([title].into_iter().chain(cells));
            format!("{{ {} }},", entries.map(|(key, cell)| format!("{key}: {cell}")).join(", "))
        });
        changes.push(Replacement::new(spans[args[0]], &title));
        let test = patch.moved(spans[call], &inner, changes) + terminator(patch, call);
        format!(
            "for (const {{ {} }} of [\n{rows}{margin}]{constant}) {{\n{inner}{test}\n{margin}}}",
            keys.iter().join(", ")
        )
    };
    patch.replace(table.place, folded);
    Some(())
}
