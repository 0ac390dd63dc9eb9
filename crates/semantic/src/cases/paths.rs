//! Works out whether the values that tests supply lead to a given place in a function.

use std::iter::once;

use lacuna_ir::{FileIr, Node, NodeId, NodeKey};

use super::Coverage;
use crate::eval::{Env, Value};

/// Whether tests get to a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// A guard on the way stops every test.
    Never,
    Unknown,
    /// Some test passes every guard on the way.
    Certain,
}

/// A condition that must be met on the way to a place.
#[derive(Clone, Copy)]
enum Guard {
    Condition {
        condition: NodeId,
        outcome: bool,
    },
    Arm {
        subject: Option<NodeId>,
        arm: NodeId,
        is_selected: bool,
    },
    /// A loop, a `catch` or another construct that is not evaluated.
    Opaque,
}

impl Coverage<'_> {
    pub fn arrival_at(&self, node: NodeKey) -> Arrival {
        self.arrival(node, guards_before(self.evaluator.resolver.code(node.file), node.id))
    }

    /// Whether tests get to the condition of an `if`, and give it this outcome.
    pub fn arrival_with(&self, condition: NodeKey, outcome: bool) -> Arrival {
        let mut guards = guards_before(self.evaluator.resolver.code(condition.file), condition.id);
        guards.push(Guard::Condition { condition: condition.id, outcome });
        self.arrival(condition, guards)
    }

    fn arrival(&self, place: NodeKey, guards: Vec<Guard>) -> Arrival {
        let passes_all = || {
            let outcomes: Vec<Value> = guards.iter().map(|&guard| self.passes(place, guard)).collect();
            if outcomes.contains(&Value::Bool(false)) {
                return vec![Value::Bool(false)];
            }
            if outcomes.iter().any(Value::is_unknown) {
                return vec![Value::pending(&outcomes)];
            }
            vec![Value::Bool(true)]
        };
        let outcomes = self.explored(passes_all);
        if outcomes.contains(&Value::Bool(true)) {
            return Arrival::Certain;
        }
        if outcomes.iter().any(Value::is_unknown) { Arrival::Unknown } else { Arrival::Never }
    }

    /// Whether the current test's values get past a guard on the way to `place`. The result is a boolean or unknown.
    fn passes(&self, place: NodeKey, guard: Guard) -> Value {
        match guard {
            Guard::Condition { condition, outcome } => {
                let value = self.evaluator.constant(place.to(condition));
                value.truth().map_or_else(|| Value::pending([&value]), |truth| Value::Bool(truth == outcome))
            }
            Guard::Arm { subject, arm, is_selected } => {
                let subject = subject.map(|subject| self.evaluator.constant(place.to(subject)));
                let labels = labels_of(self.evaluator.resolver.code(place.file), arm);
                let selects = |&label| self.evaluator.selects(place.to(label), subject.as_ref(), &Env::default());
                let answers: Vec<_> = labels.iter().map(selects).collect();
                if answers.contains(&Some(true)) {
                    return Value::Bool(is_selected);
                }
                if answers.contains(&None) {
                    // Without a subject the labels are conditions. Pass on their open questions, so that the
                    // exploration can answer them.
                    let conditions = || labels.iter().map(|&label| self.evaluator.constant(place.to(label))).collect();
                    let unknowns: Vec<Value> = subject.map_or_else(conditions, |subject| vec![subject]);
                    return Value::pending(&unknowns);
                }
                Value::Bool(!is_selected)
            }
            Guard::Opaque => Value::UNKNOWN,
        }
    }
}

fn guards_before(code: &FileIr, node: NodeId) -> Vec<Guard> {
    let mut guards = Vec::new();
    for (child, parent) in once(node).chain(code.ancestors(node)).zip(code.ancestors(node)) {
        match &code[parent] {
            &Node::If { condition, then, .. } if child != condition => {
                guards.push(Guard::Condition { condition, outcome: child == then });
            }
            Node::Match { subject, arms, .. } if arms.contains(&child) => {
                let is_default = |arm| labels_of(code, arm).iter().any(|&label| matches!(code[label], Node::Default));
                // `default` is tried last, wherever it stands.
                let rivals = arms.iter().filter(|&&arm| arm != child && !is_default(arm));
                let rivals = rivals.filter(|&&arm| arm < child || is_default(child));
                guards.extend(rivals.map(|&arm| Guard::Arm { subject: *subject, arm, is_selected: false }));
                guards.push(Guard::Arm { subject: *subject, arm: child, is_selected: true });
            }
            Node::Block(statements) => {
                let earlier = statements.iter().take_while(|&&statement| statement != child);
                guards.extend(earlier.filter_map(|&statement| guard_to_get_past(code, statement)));
            }
            Node::Binary { right, .. } if *right == child => guards.push(Guard::Opaque),
            Node::Loop { .. } | Node::Each { .. } | Node::Catch { .. } | Node::Function(_) => {
                guards.push(Guard::Opaque)
            }
            _ => {}
        }
    }
    guards
}

/// The guard that must hold for the next statement to run. `None` if `statement` never leaves the block.
fn guard_to_get_past(code: &FileIr, statement: NodeId) -> Option<Guard> {
    let may_leave = |node| code.descendants(node).any(|part| always_leaves(code, part));
    match code[statement] {
        Node::If { condition, then, otherwise } if always_leaves(code, then) && !otherwise.is_some_and(may_leave) => {
            Some(Guard::Condition { condition, outcome: false })
        }
        _ => may_leave(statement).then_some(Guard::Opaque),
    }
}

fn labels_of(code: &FileIr, arm: NodeId) -> &[NodeId] {
    if let Node::Arm { labels, .. } = &code[arm] { labels } else { &[] }
}

/// Whether a branch ends with a `return`, a `throw` or a jump.
pub fn always_leaves(code: &FileIr, branch: NodeId) -> bool {
    match &code[branch] {
        Node::Block(statements) => statements.last().is_some_and(|&last| always_leaves(code, last)),
        node => matches!(node, Node::Return(_) | Node::Throw(_) | Node::Jump(_)),
    }
}
