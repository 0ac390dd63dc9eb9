//! Lowers the annotations and modifiers before a declaration.

use lacuna_ir::{FileIr, Literal, Modifiers, Node, NodeId, Nodes, Sym, Visibility};
use lacuna_language::syntax::Syntax;

use super::Lowerer;

/// The visibility, modifiers and annotations that are written before a declaration.
#[derive(Default)]
pub struct Prefix {
    pub visibility: Option<Visibility>,
    pub modifiers: Modifiers,
    pub annotations: Nodes,
}

/// The simple name of an annotation.
pub fn annotation_name(code: &FileIr, annotation: NodeId) -> Sym {
    match code[annotation] {
        Node::Annotation { target, .. } => code[target].last_name().unwrap_or_default(),
        _ => Sym::default(),
    }
}

impl<'t> Lowerer<'t> {
    pub(super) fn prefix(&mut self, declaration: Syntax<'t>) -> Prefix {
        let mut prefix = Prefix::default();
        let mut annotations = Vec::new();
        // A generic method may have more annotations after its type parameters.
        let written = declaration.child("modifiers").into_iter().flat_map(Syntax::tokens);
        for token in written.chain(declaration.children()) {
            match token.kind() {
                "public" => prefix.visibility = Some(Visibility::Public),
                "protected" => prefix.visibility = Some(Visibility::Protected),
                "private" => prefix.visibility = Some(Visibility::Private),
                "static" => prefix.modifiers |= Modifiers::STATIC,
                "abstract" => prefix.modifiers |= Modifiers::ABSTRACT,
                "final" => prefix.modifiers |= Modifiers::FINAL,
                "sealed" => prefix.modifiers |= Modifiers::SEALED,
                "annotation" | "marker_annotation" if token.field_name() != "value" => {
                    let annotation = self.annotation(token);
                    if annotation_name(self.builder.code(), annotation) == "Override" {
                        prefix.modifiers |= Modifiers::OVERRIDE;
                    }
                    annotations.push(annotation);
                }
                _ => {}
            }
        }
        Prefix { annotations: annotations.into(), ..prefix }
    }

    pub(super) fn annotation(&mut self, annotation: Syntax<'t>) -> NodeId {
        let target = self.field_expression(annotation, "name");
        let args = self.arguments(annotation);
        self.add(Node::Annotation { target, args }, annotation)
    }

    pub(super) fn annotation_entry(&mut self, pair: Syntax<'t>) -> Node {
        let name = pair.field("key").unwrap_or(pair);
        let key = self.add(Node::Literal(Literal::Text(name.text().into())), name);
        Node::Entry { key, value: self.field_expression(pair, "value") }
    }
}
