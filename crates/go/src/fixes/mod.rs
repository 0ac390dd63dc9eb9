//! Renders quick fixes in Go: removing a Ginkgo focus, and folding similar tests into a table.
//!
//! ```text
//! FIt("adds", func() { … })   →   It("adds", func() { … })
//! ```

mod table;

use lacuna_ir::text::Span;
use lacuna_ir::{Node, NodeId, Profile};
use lacuna_language::fixes::{FixSyntax, Patch, Table, UndiscoveredTest};

pub struct FixWriter;

impl FixSyntax for FixWriter {
    /// Removes a Ginkgo focus, which is either an `F` prefix as in `FIt`, or a `Focus` decorator among the arguments.
    fn unfocus(&self, patch: &mut Patch, marker: NodeId) -> Option<String> {
        let code = patch.code;
        let Node::Call { callee, .. } = code[marker] else {
            patch.remove_item(code.arguments(code.parent(marker)?), marker)?;
            return Some("Remove `Focus`".into());
        };
        let focused = code[callee].last_name()?;
        let end = patch.spans[callee].end;
        let plain = focused.strip_prefix('F')?;
        patch.replace(Span { start: end - focused.len() as u32, end }, plain);
        Some(format!("Change `{focused}` to `{plain}`"))
    }

    fn make_discoverable(&self, patch: &mut Patch, test: &UndiscoveredTest) -> Option<String> {
        let old = patch.code[test.function].name;
        let mut rest = old.strip_prefix("test").or(old.strip_prefix("Test"))?.chars();
        let name = format!("Test{}{}", rest.next()?.to_uppercase(), rest.as_str());
        (!(test.is_taken)(&name)).then(|| {
            patch.replace(patch.spans[test.function].name, &name);
            format!("Rename to `{name}`")
        })
    }

    fn local_declaration(&self, name: &str, _: &Profile) -> Option<String> {
        Some(format!("{name} := "))
    }

    fn fold(&self, patch: &mut Patch, table: &Table) -> Option<String> {
        table::write(patch, table).map(|()| table.title())
    }
}
