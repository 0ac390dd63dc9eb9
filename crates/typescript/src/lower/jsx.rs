//! Lowers JSX elements to the calls that they compile to.

use itertools::Itertools;

use super::literals::unquoted;
use super::{Literal, Lowerer, Node, NodeId, Nodes, Shape, Syntax, first_part, parts, sym};

impl<'t> Lowerer<'t> {
    pub(super) fn jsx(&mut self, element: Syntax<'t>) -> Node {
        let tag = element.field("open_tag").unwrap_or(element);
        let name = tag.field("name");
        let mut args = Vec::new();
        let callee = match name.filter(|&name| is_component(name)) {
            Some(component) => self.expression(component),
            None => {
                args.push(self.text(name.map_or("", Syntax::text), name.unwrap_or(tag).span()));
                self.add(Node::Name { name: sym("<jsx>"), binding: None }, name.unwrap_or(tag))
            }
        };
        let mut props: Vec<_> = tag.fields("attribute").filter_map(|attribute| self.attribute(attribute)).collect();
        if element.kind() == "jsx_element" {
            props.extend(self.children_entry(element));
        }
        args.push(self.add(Node::Composite { shape: Shape::Record, ty: None, items: props.into() }, element));
        Node::Call { callee, args: args.into() }
    }

    fn attribute(&mut self, attribute: Syntax<'t>) -> Option<NodeId> {
        if attribute.kind() != "jsx_attribute" {
            return self.jsx_value(attribute);
        }
        let name = first_part(attribute)?;
        let value = match parts(attribute).nth(1) {
            Some(value) => self.jsx_value(value)?,
            None => self.add(Node::Literal(Literal::Bool(true)), name),
        };
        let key = self.text(name.text(), name.span());
        Some(self.add(Node::Entry { key, value }, attribute))
    }

    fn children_entry(&mut self, element: Syntax<'t>) -> Option<NodeId> {
        let between_tags = element.children().filter(|child| child.field_name().is_empty());
        let items: Nodes = between_tags.filter_map(|child| self.jsx_value(child)).collect();
        let span = self.builder.span(*items.first()?).cover(self.builder.span(*items.last()?));
        let value = match *items {
            [only] => only,
            _ => self.builder.add(Node::Composite { shape: Shape::List, ty: None, items }, span),
        };
        let key = self.text("children", span);
        Some(self.builder.add(Node::Entry { key, value }, span))
    }

    /// Lowers an attribute's value or a child. Returns `None` for white space, and for braces around a comment.
    fn jsx_value(&mut self, value: Syntax<'t>) -> Option<NodeId> {
        match value.kind() {
            "jsx_expression" => Some(self.expression(first_part(value)?)),
            "string" => Some(self.text(&unquoted(value.text()).replace("\r\n", "\n"), value.span())),
            "jsx_text" | "html_character_reference" => {
                let text = value.text().split_whitespace().join(" ");
                (!text.is_empty()).then(|| self.text(&text, value.span()))
            }
            _ => Some(self.expression(value)),
        }
    }
}

fn is_component(name: Syntax) -> bool {
    match name.kind() {
        "identifier" => !name.text().starts_with(|c: char| c.is_ascii_lowercase()) && !name.text().contains('-'),
        kind => kind == "member_expression",
    }
}
