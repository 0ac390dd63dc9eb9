//! Runs the bodies of simple functions: helpers, factories, constructors and accessors.

use lacuna_ir::{FunctionKind, Jump, Literal, Node, NodeId, NodeKey, PrimitiveKind};

use super::{Env, Evaluator, Value};
use crate::resolve::Ty;

/// How a statement ends.
pub(super) enum Flow {
    Next,
    Return(Value),
    Yield(Value),
    Break,
    FallThrough,
    /// The statement throws, or its path cannot be followed. The value is the function's unknown result.
    Lost(Value),
}

impl Evaluator<'_> {
    pub(super) fn run(&self, statement: NodeKey, env: &mut Env) -> Flow {
        let code = self.resolver.code(statement.file);
        let of = |node: NodeId, env: &Env| self.value(statement.to(node), env);
        match &code[statement.id] {
            Node::Block(statements) => {
                let mut flows = statements.iter().map(|&inner| self.run(statement.to(inner), env));
                flows.find(|flow| !matches!(flow, Flow::Next)).unwrap_or(Flow::Next)
            }
            &Node::If { condition, then, otherwise } => {
                let condition = of(condition, env);
                match (condition.truth(), otherwise) {
                    (Some(true), _) => self.run(statement.to(then), env),
                    (Some(false), Some(otherwise)) => self.run(statement.to(otherwise), env),
                    (Some(false), None) => Flow::Next,
                    (None, None) if self.assumes_success() && self.rejects(statement.to(then)) => Flow::Next,
                    (None, _) if condition.open().is_some() && self.is_exploring() => {
                        Flow::Lost(Value::pending([&condition]))
                    }
                    (None, _) => self.skip(statement, env),
                }
            }
            Node::Match { subject, arms } => {
                self.run_match(statement, subject.map(|subject| of(subject, env)), arms, env)
            }
            Node::Return(value) => Flow::Return(value.map_or(Value::Undefined, |value| of(value, env))),
            Node::Yield(value) => Flow::Yield(of(*value, env)),
            Node::Jump(Jump::Break) => Flow::Break,
            Node::Jump(Jump::FallThrough) => Flow::FallThrough,
            Node::Throw(_) | Node::Jump(_) | Node::Unparsed(_) => Flow::Lost(Value::UNKNOWN),
            Node::Loop { .. } | Node::Each { .. } | Node::Try { .. } | Node::Other(_) => self.skip(statement, env),
            // A call whose result is unused may well be a check that throws.
            Node::Call { .. } | Node::Await(_) | Node::Assert { .. } | Node::Later { .. }
                if !self.assumes_success() =>
            {
                Flow::Lost(Value::UNKNOWN)
            }
            _ => {
                self.execute(statement, env);
                Flow::Next
            }
        }
    }

    fn run_match(&self, node: NodeKey, subject: Option<Value>, arms: &[NodeId], env: &mut Env) -> Flow {
        let code = self.resolver.code(node.file);
        let arms = arms.iter().filter_map(|&arm| match &code[arm] {
            Node::Arm { labels, body } => Some((labels, *body)),
            _ => None,
        });
        let labels =
            arms.clone().enumerate().flat_map(|(arm, (labels, _))| labels.iter().map(move |&label| (arm, label)));
        let mut taken = None;
        for (arm, label) in labels {
            match self.selects(node.to(label), subject.as_ref(), env) {
                Some(false) => {}
                Some(true) => {
                    taken = Some(arm);
                    if code[label] != Node::Default {
                        break;
                    }
                }
                None => return Flow::Lost(Value::pending(&subject)),
            }
        }
        for (_, body) in arms.skip(taken.unwrap_or(usize::MAX)) {
            match self.run(node.to(body), env) {
                Flow::FallThrough => {}
                Flow::Break => break,
                flow => return flow,
            }
        }
        Flow::Next
    }

    /// Skips a statement whose path is unknown, provided that every path through it reaches the next statement.
    fn skip(&self, statement: NodeKey, env: &mut Env) -> Flow {
        let code = self.resolver.code(statement.file);
        let leaves = |node: NodeId| match code[node] {
            Node::Throw(_) | Node::Call { .. } => !self.assumes_success(),
            Node::Return(_) => !(self.assumes_success() && self.rejects(statement.to(node))),
            Node::Jump(Jump::Break) => !matches!(code[statement.id], Node::Loop { .. } | Node::Each { .. }),
            Node::Yield(_) | Node::Jump(Jump::Labelled) => true,
            _ => false,
        };
        if code.descendants(statement.id).any(leaves) {
            return Flow::Lost(Value::UNKNOWN);
        }
        self.forget(statement, env);
        Flow::Next
    }

    /// Whether validation checks are assumed to pass. That holds for values that a test builds, since the test would
    /// fail otherwise, and inside constructors, since the instance would not exist otherwise.
    pub(super) fn assumes_success(&self) -> bool {
        self.is_exploring()
            || self.running.borrow().iter().any(|&function| self.resolver[function].kind == FunctionKind::Constructor)
    }

    /// Whether a statement ends by throwing, or by returning an error beside its results.
    fn rejects(&self, statement: NodeKey) -> bool {
        let code = self.resolver.code(statement.file);
        match &code[statement.id] {
            Node::Block(statements) => statements.last().is_some_and(|&last| self.rejects(statement.to(last))),
            Node::Throw(_) => true,
            Node::Return(Some(value)) if let Node::Tuple(results) = &code[*value] => {
                let Ty::Tuple(types) = self.resolver.result(statement.to(code.owner(statement.id))) else {
                    return false;
                };
                types.last().and_then(Ty::kind) == Some(PrimitiveKind::Error)
                    && results.last().is_some_and(|&error| code[error] != Node::Literal(Literal::Null))
            }
            _ => false,
        }
    }
}
