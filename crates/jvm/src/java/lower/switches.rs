//! Lowers switch statements and switch expressions, with colons or arrows.

use lacuna_ir::text::Span;
use lacuna_ir::{Jump, Node, NodeId};
use lacuna_language::syntax::Syntax;

use super::Lowerer;
use super::types::type_ref;

impl<'t> Lowerer<'t> {
    pub(super) fn switch(&mut self, switch: Syntax<'t>, gives_value: bool) -> Node {
        let subject = self.field_expression(switch, "condition");
        let cases = switch.field("body").into_iter().flat_map(Syntax::children);
        let mut cases = cases.filter(|case| case.kind() != "ERROR").peekable();
        let mut arms = Vec::new();
        let mut labels = Vec::new();
        let mut start = None;
        // A local that is declared after one colon is still in scope after the next.
        self.builder.open_scope();
        while let Some(case) = cases.next() {
            let is_arrow = case.kind() == "switch_rule";
            let is_last = cases.peek().is_none();
            if is_arrow {
                self.builder.open_scope();
            }
            start.get_or_insert(case.span().start);
            for label in case.children().filter(|child| child.kind() == "switch_label") {
                self.labels(label, subject, &mut labels);
            }
            let written: Vec<_> = case.children().filter(|child| child.kind() != "switch_label").collect();
            if is_arrow || is_last || !written.is_empty() {
                let body = self.arm_body(case, &written, gives_value, !is_arrow && !is_last);
                let span = Span { start: start.take().unwrap_or_default(), ..case.span() };
                arms.push(self.builder.add(Node::Arm { labels: std::mem::take(&mut labels).into(), body }, span));
            }
            if is_arrow {
                self.builder.close_scope();
            }
        }
        self.builder.close_scope();
        Node::Match { subject: Some(subject), arms: arms.into() }
    }

    fn labels(&mut self, label: Syntax<'t>, subject: NodeId, labels: &mut Vec<NodeId>) {
        let first = labels.len();
        for part in label.tokens() {
            let node = match part.kind() {
                "default" | "identifier" if part.text() == "default" => self.add(Node::Default, part),
                "pattern" => self.pattern_label(part, subject),
                // The mask turns each pattern in a list into an identifier.
                "identifier"
                    if part.text().contains(|character: char| character.is_whitespace() || character == '(') =>
                {
                    self.type_node(type_ref(part), part.span())
                }
                "guard" | "ERROR" => continue,
                _ if part.is_named() => self.expression(part),
                _ => continue,
            };
            labels.push(node);
        }
        let Some(guard) = label.child("guard") else { return };
        for guarded in &mut labels[first..] {
            let condition = self.inner_expression(guard);
            self.assume(condition, true);
            let span = self.builder.span(*guarded).cover(guard.span());
            *guarded = self.builder.add(Node::Guarded { label: *guarded, condition }, span);
        }
    }

    fn arm_body(&mut self, case: Syntax<'t>, written: &[Syntax<'t>], gives_value: bool, has_next: bool) -> NodeId {
        let end = Span { start: case.span().end, ..case.span() };
        let span = written.first().map_or(end, |first| first.span().cover(end));
        let (mut statements, ends_in_break) = match *written {
            [value] if gives_value && case.kind() == "switch_rule" && value.kind() == "expression_statement" => {
                let result = self.inner_expression(value);
                (vec![self.add(Node::Yield(result), value)], false)
            }
            [block] if block.kind() == "block" => self.block_without_break(block),
            _ => self.without_break(written),
        };
        if has_next && !ends_in_break && statements.last().is_none_or(|&last| self.may_complete(last)) {
            statements.push(self.builder.add(Node::Jump(Jump::FallThrough), end));
        }
        self.builder.add(Node::Block(statements.into()), span)
    }

    /// Lowers a case's statements without their final `break`, and returns whether there was one.
    fn without_break(&mut self, written: &[Syntax<'t>]) -> (Vec<NodeId>, bool) {
        let Some((&last, before)) = written.split_last() else { return (Vec::new(), false) };
        let mut statements = self.statements(before.iter().copied());
        let ends_in_break = match last.kind() {
            "break_statement" if last.children().next().is_none() => true,
            "block" => {
                let (inner, ends_in_break) = self.block_without_break(last);
                statements.push(self.add(Node::Block(inner.into()), last));
                ends_in_break
            }
            _ => {
                statements.extend(self.statements(std::iter::once(last)));
                false
            }
        };
        (statements, ends_in_break)
    }

    fn block_without_break(&mut self, block: Syntax<'t>) -> (Vec<NodeId>, bool) {
        self.scoped(|this| this.without_break(&block.children().collect::<Vec<_>>()))
    }
}
