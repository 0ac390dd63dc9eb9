//! Quick fixes in Go.

mod table;

use crate::lang::mends::{LostTest, Mends, Patch, Table};
use crate::model::{Node, NodeId};
use crate::text::Span;

pub struct Mender;

impl Mends for Mender {
    /// Ginkgo has `FIt` and its kin, and the decorator `Focus`.
    fn unfocus(&self, patch: &mut Patch, marker: NodeId) -> Option<String> {
        let code = patch.code;
        let Node::Call { callee, .. } = code[marker] else {
            patch.remove_item(code.arguments(code.parent(marker)?), marker)?;
            return Some("Remove `Focus`".into());
        };
        let (focused, end) = (code[callee].last_name()?, patch.spans[callee].end);
        let plain = focused.strip_prefix('F')?;
        patch.replace(Span { start: end - focused.len() as u32, end }, plain);
        Some(format!("Change `{focused}` to `{plain}`"))
    }

    fn enrol(&self, patch: &mut Patch, test: &LostTest) -> Option<String> {
        let old = patch.code[test.function].name;
        let mut rest = old.strip_prefix("test").or(old.strip_prefix("Test"))?.chars();
        let name = format!("Test{}{}", rest.next()?.to_uppercase(), rest.as_str());
        (!(test.is_taken)(&name)).then(|| {
            patch.replace(patch.spans[test.function].name, &name);
            format!("Rename to `{name}`")
        })
    }

    fn fold(&self, patch: &mut Patch, table: &Table) -> Option<String> {
        table::write(patch, table).map(|()| table.title())
    }
}
