//! Locates a mutation report's mutants in the code, and describes the test that would kill each survivor.

use itertools::Itertools;
use lacuna_ir::text::{Span, Unit, excerpt};
use lacuna_ir::{FileReport, FuncId, Mutant, MutantChange, MutantStatus, MutationKind, Node, NodeId, Survivor};

use super::MeasuredFile;

impl MeasuredFile<'_> {
    /// The file's mutants in the newest fresh mutation report.
    pub fn mutants(&self) -> &[Mutant] {
        self.fresh(true).map_or(&[], |fresh| &fresh.binding.counts().mutants)
    }

    /// The surviving mutants, each with the mutated node or a node near it.
    pub fn survivors(&self) -> Vec<(Survivor, Option<NodeId>)> {
        let Some(fresh) = self.fresh(true) else { return Vec::new() };
        let survivor = |mutant: &Mutant| {
            let (span, node) = self.place(mutant)?;
            let near = node.or_else(|| self.code.node_ids().find(|&node| span.contains(self.spans[node])));
            let function = self.function_at(span);
            if !fresh.binding.report().is_own && function.is_some_and(|it| self.may_run_unseen(fresh, it)) {
                return None;
            }
            let change = match &mutant.change {
                MutantChange::Replacement(code) => format!("{} was changed to {}", self.quote(span), excerpt(code)),
                MutantChange::Described(words) => format!("{} was changed ({words})", self.quote(span)),
            };
            let symbol = function.map(|function| self.code.qualified_name(function)).unwrap_or_default();
            Some((Survivor { span, symbol, change, needs: self.needs(mutant, span, node) }, near))
        };
        let all = self.mutants().iter().filter(|mutant| mutant.status == MutantStatus::Survived).filter_map(survivor);
        all.unique_by(|(survivor, _)| (survivor.span, survivor.change.clone())).collect()
    }

    /// Whether a test ran any of a function's mutants. Returns `None` if the report has no conclusive mutant in it.
    pub(super) fn count_by_mutants(&self, counts: &FileReport, function: FuncId) -> Option<bool> {
        let lines = self.lines_of(self.spans[self.code[function].body?]);
        let own =
            counts.mutants.iter().filter(|it| lines.contains(&it.line) && it.status != MutantStatus::Inconclusive);
        // Stryker also replaces whole functions. Such a mutant is covered by merely declaring the function.
        let is_inside = |mutant: &&Mutant| {
            let body = self.code[function].body.map(|body| self.spans[body]);
            mutant.range.is_none() || self.place(mutant).zip(body).is_some_and(|((span, _), body)| body.contains(span))
        };
        own.filter(is_inside).map(|mutant| mutant.status != MutantStatus::Uncovered).max()
    }

    /// The span and node of a mutant. If the report gives only a line, this is the only node on it that suits the kind
    /// of mutation, or else the whole line.
    fn place(&self, mutant: &Mutant) -> Option<(Span, Option<NodeId>)> {
        let text = self.text();
        if let Some((start, end)) = mutant.range {
            let span = Span { start: text.offset(start, Unit::Utf16), end: text.offset(end, Unit::Utf16) };
            let node = self.code.node_ids().find(|&node| self.spans[node] == span);
            return (span.start < span.end).then_some((span, node));
        }
        let line = text.line(mutant.line);
        let starts_here = |&node: &NodeId| (line.start..line.end).contains(&self.spans[node].start);
        let fitting = self.code.node_ids().filter(starts_here).filter_map(|node| self.fit(mutant.kind, node));
        if let Ok(node) = fitting.exactly_one() {
            return Some((self.spans[node], Some(node)));
        }
        let code = self.resolver.program.source(self.file).slice(line);
        let start = line.end - code.trim_start().len() as u32;
        (!code.trim().is_empty()).then(|| (Span { start, end: start + code.trim().len() as u32 }, None))
    }

    /// The node that a mutation of this kind would change, if `node` suits that kind.
    fn fit(&self, kind: MutationKind, node: NodeId) -> Option<NodeId> {
        let is_statement = || self.code.parent(node).is_some_and(|parent| matches!(self.code[parent], Node::Block(_)));
        match (kind, &self.code[node]) {
            (MutationKind::Boundary, Node::Binary { op, .. }) if op.is_ordering() => Some(node),
            (MutationKind::Condition, Node::If { condition, .. }) => Some(*condition),
            (MutationKind::Arithmetic, Node::Binary { op, .. }) if op.is_arithmetic() => Some(node),
            (MutationKind::Result, Node::Return(value)) => *value,
            (MutationKind::Call, Node::Call { .. }) if is_statement() => Some(node),
            _ => None,
        }
    }

    fn function_at(&self, span: Span) -> Option<FuncId> {
        let around =
            self.code.function_ids().filter(|&id| self.code[id].is_written() && self.spans[id].whole.touches(span));
        around.max_by_key(|&id| (self.spans[id].whole.contains(span), self.spans[id].whole.start))
    }

    /// Describes the test that would kill a mutant.
    fn needs(&self, mutant: &Mutant, span: Span, node: Option<NodeId>) -> String {
        let code = self.quote(span);
        let replacement = if let MutantChange::Replacement(new) = &mutant.change { new.as_str() } else { "" };
        match (mutant.kind, node.map(|node| &self.code[node]), replacement) {
            (MutationKind::Boundary, Some(&Node::Binary { left, right, .. }), _) => {
                let is_turned = matches!(self.code[left], Node::Literal(_));
                let [input, limit] =
                    if is_turned { [right, left] } else { [left, right] }.map(|it| self.quote(self.spans[it]));
                format!("a test with {input} at exactly {limit}")
            }
            (MutationKind::Boundary, ..) => format!("a test at exactly the limit in {code}"),
            (MutationKind::Condition, _, "true") => format!("a test that checks the result when {code} is false"),
            (MutationKind::Condition, _, "false") => format!("a test that checks the result when {code} is true"),
            (MutationKind::Condition, ..) => format!("a test that checks the result for each outcome of {code}"),
            (MutationKind::Call, ..) => format!("a test that checks the effect of {code}"),
            _ => format!("a test that checks a value which depends on {code}"),
        }
    }

    fn quote(&self, span: Span) -> String {
        excerpt(self.resolver.program.source(self.file).slice(span))
    }
}
