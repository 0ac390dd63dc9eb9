//! Records what the code found out about its inputs, so that a test's name can say why it takes its path.

use std::cmp::Ordering;
use std::rc::Rc;

use lacuna_ir::{BinaryOp, Node, NodeId, NodeKey};
use lacuna_language::library::Operation;

use super::{Data, PathExecutor, Point, Source, Value};
use crate::inputs::Slot;

#[derive(Clone)]
pub enum Fact {
    /// How two inputs compared. The order is `None` if they differ, and only their equality was asked.
    Compared([Slot; 2], Option<Ordering>),
    /// How the input or its length compared with a constant.
    Limited(Ordering),
    /// Whether the string contains this part, starts with it or ends with it, as the operation says.
    HasPart(Operation, Rc<str>, bool),
    /// Whether the string matches a regular expression.
    IsWellFormed(bool),
    /// Whether the number is a multiple of this one.
    IsMultiple(i128, bool),
}

impl PathExecutor<'_> {
    pub(super) fn note_fact(&mut self, value: &Value, fact: Fact) {
        if let Some(slot) = value.source.slot().filter(|_| self.is_scenario() && self.in_subject && !self.in_message) {
            self.trace.facts.push((slot, fact));
        }
    }

    /// Counts the boolean that the function under test computes and returns at `node` as a decision, so that both
    /// results get a test.
    pub(super) fn note_result(&mut self, node: NodeKey, result: &Value) {
        let code = self.resolver.code(node.file);
        let is_computed =
            |value: NodeId| matches!(code[value], Node::Binary { .. } | Node::Call { .. } | Node::Is { .. });
        if let (&Data::Bool(outcome), &Node::Return(Some(value))) = (&result.data, &code[node.id])
            && node.to(code.owner(node.id)) == self.goal.returned.unwrap_or(self.goal.function)
            && is_computed(value)
            && !matches!(result.source, Source::Input(_))
        {
            self.note_point(Point::Decision(node, outcome));
        }
    }

    /// Records how two values compared, if both are inputs.
    pub(super) fn note_order(&mut self, first: &Value, second: &Value, order: Option<Ordering>) {
        // A string that was only normalized, as by `toUpperCase`, still stands for its input.
        let input = |value: &Value| match value.source {
            Source::Input(slot) => Some(slot),
            Source::Computed(slot) if value.data.text().is_some() => slot,
            _ => None,
        };
        if let Some((a, b)) =
            input(first).zip(input(second)).filter(|(a, b)| a != b && *a != Slot::RECEIVER && *b != Slot::RECEIVER)
        {
            self.note_fact(first, Fact::Compared([a, b], order));
            self.note_fact(second, Fact::Compared([a, b], order));
        }
    }

    /// Records how the operands of the comparison at `node` relate, if one of them is an input.
    pub(super) fn note_relation(&mut self, node: NodeKey, op: BinaryOp, first: &Value, second: &Value) {
        if !op.is_ordering() {
            return self.note_order(first, second, first.equals(second).filter(|&it| it).map(|_| Ordering::Equal));
        }
        let order = first.data.number().zip(second.data.number()).and_then(|(a, b)| a.partial_cmp(&b));
        self.note_order(first, second, order);
        let Some(order) = order else { return };
        for (own, other, order) in [(first, second, order), (second, first, order.reverse())] {
            let is_input = match own.source {
                Source::Input(_) => true,
                Source::LengthOf(_) | Source::Computed(Some(_)) => other.source.is_constant(),
                _ => false,
            };
            if is_input && order == Ordering::Equal {
                self.note_point(Point::Limit(node));
            }
            if other.source.is_constant() && matches!(own.source, Source::Input(_) | Source::LengthOf(_)) {
                self.note_fact(own, Fact::Limited(order));
            }
        }
    }
}
