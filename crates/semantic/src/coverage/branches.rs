//! Lists a file's branches, and finds those that never ran. Tools mostly count lines, so the structure of the code is
//! used to map the counts to branches.

use lacuna_ir::{BinaryOp, FileIr, FuncId, Node, NodeId, Share};

use super::{MeasuredFile, Reading};
use crate::cases::always_leaves;

/// One way through a branching statement.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// The named function that contains the branch.
    pub function: FuncId,
    /// The branching statement: an `if`, a switch, a loop or a `try`.
    pub fork: NodeId,
    /// The node at which to report: the condition, the label, or the branch itself.
    pub at: NodeId,
    /// The code that runs if the branch is taken, or `None` for an implicit `else` that has no code of its own.
    pub code: Option<NodeId>,
    pub kind: BranchKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchKind {
    True,
    False,
    /// One outcome of a condition was missed, but the report does not say which.
    Either,
    Arm,
    Loop,
    Catch,
}

/// The branches in a file's named functions, including those in their lambdas.
pub fn all_branches(code: &FileIr) -> Vec<Branch> {
    let mut found = Vec::new();
    for fork in code.node_ids() {
        let mut add = |at, branch, kind| {
            found.extend(code.enclosing_written_function(fork).map(|function| Branch {
                function,
                fork,
                at,
                code: branch,
                kind,
            }));
        };
        match code[fork] {
            Node::If { condition, then, otherwise } => {
                add(condition, Some(then), BranchKind::True);
                let rest = || following(code, fork).filter(|_| always_leaves(code, then));
                add(otherwise.unwrap_or(condition), otherwise.or_else(rest), BranchKind::False);
            }
            Node::Match { ref arms, .. } => {
                for &arm in arms {
                    if let Node::Arm { labels, body } = &code[arm] {
                        add(labels.first().copied().unwrap_or(arm), Some(*body), BranchKind::Arm);
                    }
                }
            }
            Node::Loop { body, .. } | Node::Each { body, .. } => add(fork, Some(body), BranchKind::Loop),
            Node::Try { ref handlers, .. } => {
                for &handler in handlers {
                    if let Node::Catch { body, .. } = code[handler] {
                        add(handler, Some(body), BranchKind::Catch);
                    }
                }
            }
            _ => {}
        }
    }
    found
}

/// The statement that follows `statement`, also past the end of a nested block.
fn following(code: &FileIr, statement: NodeId) -> Option<NodeId> {
    let block = code.parent(statement)?;
    let Node::Block(statements) = &code[block] else { return None };
    statements.iter().copied().skip_while(|&other| other != statement).nth(1).or_else(|| {
        code.parent(block).filter(|&outer| matches!(code[outer], Node::Block(_))).and_then(|_| following(code, block))
    })
}

impl<'a> MeasuredFile<'a> {
    /// The branches that were never taken although their branching statement ran, each with the name of the tool whose
    /// fresh report shows it.
    pub fn uncovered_branches(&self) -> Vec<(Branch, &'static str)> {
        let Some(fresh) = self.fresh(false) else { return Vec::new() };
        let is_certain =
            |branch: &Branch| self.has_run(branch.function) && !self.may_run_unseen(fresh, branch.function);
        let uncovered = all_branches(self.code).into_iter().filter_map(|branch| self.if_uncovered(fresh, branch));
        let missed = self.missed_by_all_tests(fresh, uncovered.filter(is_certain).collect());
        missed.into_iter().map(|branch| (branch, fresh.measurement().tool)).collect()
    }

    /// Returns the branch if the report shows that its statement ran and that the branch was not taken.
    fn if_uncovered(&self, fresh: &Reading<'a>, branch: Branch) -> Option<Branch> {
        let misses_heads = fresh.measurement().quirks.misses_block_heads;
        if misses_heads && branch.code.is_some_and(|code| self.starts_with_block_head(code)) {
            return None;
        }
        // If the tool does not count the line that opens a block, the line before shows whether the statement ran.
        let (first, last) = self.lines_of(self.spans[branch.fork]).into_inner();
        let fork = self.lines.range(first.saturating_sub(misses_heads.into())..=last);
        if !fork.clone().any(|(_, count)| count.ran) || self.is_idle(branch.fork) {
            return None;
        }
        let Node::If { condition, then, otherwise } = self.code[branch.fork] else {
            let code = branch.code?;
            return (self.did_not_run(code) && !self.may_have_thrown(fresh, code)).then_some(branch);
        };
        let head = self.lines_of(self.spans[condition]);
        let taken: Share = self.lines.range(head.clone()).map(|(_, count)| count.branches).sum();
        if taken.total > 0 && taken.missed() == 0 && fresh.measurement().quirks.misses_throws {
            return None;
        }
        if let Some(code) = branch.code.filter(|&code| self.did_not_run(code)) {
            return (branch.kind == BranchKind::True || !self.may_have_thrown(fresh, code)).then_some(branch);
        }
        // The line counts do not show whether the branch ran. Use the branch counts of the condition's lines, provided
        // that no other branching code starts on those lines.
        let is_alone = || {
            let forks = all_forks(self.code, self.code[branch.function].body);
            forks.filter(|&fork| head.contains(self.lines_of(self.spans[fork]).start())).all(|fork| fork == branch.fork)
        };
        let is_one_sided = taken == (Share { covered: 1, total: 2 }) && !self.did_not_run(then) && is_alone();
        if branch.kind == BranchKind::True || !is_one_sided {
            return None;
        }
        match self.lines_of(self.contents(then)).start() > head.end() && otherwise.is_none() {
            true => Some(branch),
            false if otherwise.into_iter().chain([then]).any(|arm| self.may_have_thrown(fresh, arm)) => None,
            false => Some(Branch { at: condition, kind: BranchKind::Either, ..branch }),
        }
    }

    fn starts_with_block_head(&self, node: NodeId) -> bool {
        let line = self.text().line(*self.lines_of(self.contents(node)).start());
        let code = self.resolver.program.source(self.file).slice(line);
        let comment_marker = self.resolver.program.language(self.file).comments.line;
        code.split(comment_marker).next().is_some_and(|code| code.trim_end().ends_with('{'))
    }

    fn did_not_run(&self, node: NodeId) -> bool {
        let counts = self.lines.range(self.lines_of(self.contents(node)));
        counts.map(|(_, count)| count.ran).max() == Some(false) || self.is_idle(node)
    }
}

/// The nodes in a body for which a tool may count branches.
fn all_forks(code: &FileIr, body: Option<NodeId>) -> impl Iterator<Item = NodeId> {
    body.into_iter().flat_map(|body| code.deep_descendants(body)).filter(|&node| match code[node] {
        Node::Binary { op, .. } => matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Coalesce),
        Node::If { .. } | Node::Match { .. } | Node::Loop { .. } | Node::Each { .. } => true,
        _ => false,
    })
}
