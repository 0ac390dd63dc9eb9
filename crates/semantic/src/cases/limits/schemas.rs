//! Limits in schemas that are built by calls, such as `z.object({ age: z.number().min(16) })`.

use lacuna_ir::text::Span;
use lacuna_ir::{FuncId, Node, NodeId, PrimitiveKind, Shape, VarId, Visibility, sym};
use lacuna_language::validation::SchemaCall;

use super::{Finder, Holder, Part, Place};
use crate::resolve::Callee;
use crate::test_model::look_up;

impl Finder<'_> {
    pub(super) fn find_schemas(&mut self) {
        let spans = self.resolver.program.spans(self.file);
        let ty = self.resolver.primitive(self.file, PrimitiveKind::Number);
        for call in self.code.node_ids().filter(|&call| self.code.owner(call) == FuncId::TOP_LEVEL) {
            let (Some(receiver), Callee::Library(path)) =
                (self.code.receiver(call), self.resolver.callee(self.file.at(call)))
            else {
                continue;
            };
            for &bound in (self.table.bounds)(&path) {
                let Some((schema, path)) = self.schema_around(call) else { continue };
                let whole = Span { start: spans[receiver].end, end: spans[call].end };
                let to_name = self.resolver.program.source(self.file).slice(whole).find('.').map_or(0, |dot| dot + 1);
                let place = Place { holder: Holder::Schema(self.file.at(schema)), path, ty: ty.clone() };
                self.add_written(&place, bound, call, Span { start: whole.start + to_name as u32, ..whole });
            }
        }
    }

    /// The variable that holds the schema containing `inner`, and the path from that schema's values to those of
    /// `inner`.
    fn schema_around(&self, mut inner: NodeId) -> Option<(VarId, Vec<Part>)> {
        let mut path = Vec::new();
        for outer in self.code.ancestors(inner) {
            match &self.code[outer] {
                Node::Let { vars, .. } if let [var] = vars[..] => {
                    path.reverse();
                    // Tests cannot name a private schema, so use an exported schema that includes it.
                    let users = self
                        .code
                        .uses(var)
                        .filter(|&used| used > outer && self.code[var].visibility == Visibility::Private);
                    let mut wholes = users
                        .filter(|&used| self.code.owner(used) == FuncId::TOP_LEVEL)
                        .filter_map(|used| self.schema_around(used));
                    return match wholes.find(|whole| self.code[whole.0].visibility != Visibility::Private) {
                        Some((whole, start)) => Some((whole, [start, path].concat())),
                        None => self.code[var].path.is_empty().then_some((var, path)),
                    };
                }
                &Node::Entry { key, .. } => path.push(Part::Field(sym(self.code[key].as_text()?))),
                Node::Call { .. } => {
                    let is_shape = matches!(self.code[inner], Node::Composite { .. });
                    match look_up(self.resolver, self.file.at(outer), self.table.schema)? {
                        SchemaCall::List if !is_shape => path.push(Part::Element),
                        SchemaCall::Keeps if !is_shape => {}
                        SchemaCall::Object => {}
                        _ => return None,
                    }
                }
                Node::Composite { shape: Shape::Record, .. }
                    if self.code.parent(outer).is_some_and(|call| matches!(self.code[call], Node::Call { .. })) => {}
                Node::Member { .. } | Node::Cast { .. } | Node::Instantiate { .. } => {}
                _ => return None,
            }
            inner = outer;
        }
        None
    }
}
