//! Branches on the values of an enum or on the subtypes of a type, in switches and in chains of `if`.

use lacuna_ir::{BinaryOp, Binding, FileIr, Node, NodeId, Origin, Step, TestKind, TypeKind, UnaryOp, Var};
use lacuna_language::library::Operation;

use super::inputs::Inputs;
use super::{Case, Input, Site};
use crate::eval::{Env, Value};
use crate::resolve::{Subtype, Symbol, Ty, Variant};

/// An input that the code branches on, with all its possible cases.
#[derive(Clone)]
struct Subject {
    input: Input,
    cases: Vec<Case>,
}

/// The cases of one subject that a condition tests for.
struct Mention {
    subject: Subject,
    cases: Vec<Case>,
    /// Whether the condition is true for `cases`. If this is not set, the condition is true for all other cases.
    is_affirmed: bool,
}

pub(super) fn find(inputs: &Inputs) -> Vec<Site> {
    let mut finder = Finder { inputs, sites: Vec::new(), chains: Vec::new() };
    for node in inputs.nodes() {
        match &inputs.code[node] {
            &Node::If { condition, then, otherwise } => finder.condition(condition, then, otherwise),
            Node::Match { subject: Some(subject), arms } => drop(finder.switch(node, *subject, arms)),
            Node::Match { subject: None, arms } => {
                labels(inputs.code, arms).for_each(|(label, body)| finder.condition(label, body, None));
            }
            _ => {}
        }
    }
    for Chain { rest, last, otherwise } in std::mem::take(&mut finder.chains) {
        finder.add(&rest.input, rest.cases, last, otherwise, true);
    }
    finder.sites
}

/// Each label of a switch, with the body that it leads to.
fn labels<'c>(code: &'c FileIr, arms: &'c [NodeId]) -> impl Iterator<Item = (NodeId, NodeId)> {
    arms.iter().flat_map(|&arm| match &code[arm] {
        Node::Arm { labels, body } => labels.iter().map(|&label| (label, *body)).collect(),
        _ => Vec::new(),
    })
}

/// The conditions on one subject anywhere in the function. Early returns form a chain just as `else if` does.
struct Chain {
    /// The subject with the cases that no condition has tested yet.
    rest: Subject,
    last: NodeId,
    otherwise: Option<NodeId>,
}

struct Finder<'i> {
    inputs: &'i Inputs<'i>,
    sites: Vec<Site>,
    chains: Vec<Chain>,
}

impl Finder<'_> {
    fn add(&mut self, input: &Input, cases: Vec<Case>, at: NodeId, branch: Option<NodeId>, is_default: bool) {
        let kind = match cases.first() {
            Some(Case::Subtype(_)) => TestKind::Subtype,
            Some(_) => TestKind::Enum,
            None => return,
        };
        let function = self.inputs.function;
        let input = input.clone();
        let at = function.to(at);
        let branch = branch.map(|branch| function.to(branch));
        self.sites.push(Site { function, kind, at, branch, is_default, input, cases });
    }

    fn switch(&mut self, switch: NodeId, subject: NodeId, arms: &[NodeId]) -> Option<()> {
        let code = self.inputs.code;
        let unguarded = |label: NodeId| match code[label] {
            Node::Guarded { label, .. } => label,
            _ => label,
        };
        let inputs = self.inputs;
        let tested = |label: NodeId| inputs.resolver.tested_type(inputs.key(unguarded(label)));
        let types: Vec<_> = labels(code, arms).filter_map(|(label, _)| tested(label)).collect();
        let mut rest = if types.is_empty() { self.by_value(subject)? } else { self.by_type(subject, &types)? };

        let mut default = (switch, None);
        for (label, body) in labels(code, arms) {
            let cases = match code[unguarded(label)] {
                Node::Default => {
                    default = (label, Some(body));
                    continue;
                }
                _ if let Some(ty) = tested(label) => self.of_type(&rest, &ty),
                _ => self.of_value(&rest, label),
            };
            // A value that fails the guard goes on to the later arms, so a guarded arm uses up no case.
            if unguarded(label) == label {
                rest.cases.retain(|case| !cases.contains(case));
            }
            self.add(&rest.input, cases, label, Some(body), false);
        }
        self.add(&rest.input, rest.cases, default.0, default.1, true);
        Some(())
    }

    fn condition(&mut self, condition: NodeId, then: NodeId, otherwise: Option<NodeId>) {
        let mut mentions: Vec<Mention> = Vec::new();
        self.mentions(condition, true, &mut mentions);
        for Mention { subject, cases, is_affirmed } in mentions {
            let (named, others) = if is_affirmed { (Some(then), otherwise) } else { (otherwise, Some(then)) };
            let known = self.chains.iter().position(|chain| chain.rest.input.is_same(&subject.input));
            let mut rest = known.map_or(subject, |known| self.chains.remove(known).rest);
            rest.cases.retain(|case| !cases.contains(case));
            self.add(&rest.input, cases, condition, named, false);
            self.chains.push(Chain { rest, last: condition, otherwise: others });
        }
    }

    fn mentions(&self, node: NodeId, is_affirmed: bool, found: &mut Vec<Mention>) {
        let (inputs, key) = (self.inputs, self.inputs.key(node));
        let compared = |one: NodeId, other: NodeId| {
            [(one, other), (other, one)].into_iter().find_map(|(subject, value)| {
                let subject = self.by_value(subject)?;
                Some((self.of_value(&subject, value), subject))
            })
        };
        let tested =
            |value: NodeId, ty: Ty| self.by_type(value, &[]).map(|subject| (self.of_type(&subject, &ty), subject));
        let (test, is_affirmed) = match &inputs.code[node] {
            &Node::Unary { op: UnaryOp::Not, operand } => return self.mentions(operand, !is_affirmed, found),
            &Node::Binary { op: BinaryOp::And | BinaryOp::Or, left, right } => {
                return [left, right].into_iter().for_each(|side| self.mentions(side, is_affirmed, found));
            }
            &Node::Binary { op, left, right }
                if op.is_equality()
                    && let Some(object) = inputs
                        .resolver
                        .tested_type(inputs.key(right))
                        .filter(|_| inputs.code[right].last_name().is_some()) =>
            {
                (tested(left, object), is_affirmed == (op == BinaryOp::Equal))
            }
            &Node::Binary { op, left, right } if op.is_equality() => {
                (compared(left, right), is_affirmed == (op == BinaryOp::Equal))
            }
            &Node::Is { value, class } => (tested(value, inputs.resolver.named_ty(inputs.key(class))), is_affirmed),
            Node::Call { args, .. } => match (inputs.evaluator.library_use(key), &args[..]) {
                (Some((Operation::Equals, Some(one))), &[other]) => (compared(one.id, other), is_affirmed),
                (Some((Operation::Equals, None)), &[one, other]) => (compared(one, other), is_affirmed),
                _ => return,
            },
            // The condition is the `ok` of Go's `value, ok := x.(T)`, which tests the type of `x`.
            &Node::Name { binding: Some(Binding::Var(var)), .. }
                if let Var { origin: Origin::Value(assertion), path, .. } = &inputs.code[var]
                    && let (&Node::Cast { value, .. }, [Step::Position(1)]) = (&inputs.code[*assertion], &path[..]) =>
            {
                (tested(value, inputs.resolver.ty(inputs.key(*assertion))), is_affirmed)
            }
            _ => return,
        };
        let Some((cases, subject)) = test.filter(|test| !test.0.is_empty()) else { return };
        match found
            .iter_mut()
            .find(|known| known.subject.input.is_same(&subject.input) && known.is_affirmed == is_affirmed)
        {
            Some(known) => {
                known.cases.extend(cases.into_iter().filter(|case| !known.cases.contains(case)).collect::<Vec<_>>())
            }
            None => found.push(Mention { subject, cases, is_affirmed }),
        }
    }

    /// The subject for an expression that is compared with values: an enum, or the tag of a discriminated union.
    fn by_value(&self, node: NodeId) -> Option<Subject> {
        let (resolver, evaluator) = (self.inputs.resolver, self.inputs.evaluator);
        let input = self.inputs.at(node).filter(|input| !input.is_length)?;
        if let Some((union, field)) = self.inputs.holder(&input)
            && let Some(members) = resolver.tagged(&union.ty, field)
        {
            return Some(Subject { input: union, cases: members.into_iter().map(Case::Subtype).collect() });
        }
        let mut variants: Vec<(Variant, Value)> = Vec::new();
        for variant in resolver.variants(&input.ty)? {
            let value = evaluator.variant_value(&variant);
            if !variants.iter().any(|known| known.1.equals(&value) == Some(true)) {
                variants.push((variant, value));
            }
        }
        let cases: Vec<_> = variants.into_iter().map(|variant| Case::Variant(variant.0)).collect();
        // A numeric type with a single named constant is not an enum.
        (cases.len() > 1 && evaluator.constant(self.inputs.key(node)).is_unknown()).then_some(Subject { input, cases })
    }

    /// The subject for an expression whose type is tested. In a language without subclasses, the types in the switch's
    /// `arms` are cases too.
    fn by_type(&self, node: NodeId, arms: &[Ty]) -> Option<Subject> {
        let input = self.inputs.at(node).filter(|input| !input.is_length)?;
        let closed = self.inputs.resolver.subtypes(&input.ty).unwrap_or_default();
        let semantics = self.inputs.resolver.semantics(self.inputs.function.file);
        let is_class = |subtype: &Subtype| {
            subtype.ty.declaration().is_some_and(|ty| self.inputs.resolver[ty].kind == TypeKind::Class)
        };
        let mut subtypes: Vec<_> =
            closed.into_iter().filter(|subtype| !semantics.typing.interfaces_are_shapes || is_class(subtype)).collect();
        if !semantics.overriding {
            // Prefer the arm's own type, which says whether it matches the value or a pointer to it.
            subtypes.retain(|subtype| !arms.iter().any(|arm| arm.declaration() == subtype.ty.declaration()));
            let known = arms.iter().filter(|arm| !matches!(arm.core(), Ty::Unknown));
            subtypes.extend(known.map(|arm| Subtype { ty: arm.clone(), tag: None }));
        }
        let untagged = subtypes.into_iter().map(|subtype| Case::Subtype(Subtype { tag: None, ..subtype }));
        Some(Subject { input, cases: untagged.collect() })
    }

    /// The cases of `subject` that equal the value of the expression `constant`.
    fn of_value(&self, subject: &Subject, constant: NodeId) -> Vec<Case> {
        let (evaluator, constant) = (self.inputs.evaluator, self.inputs.key(constant));
        let is_label =
            self.inputs.code.parent(constant.id).is_some_and(|arm| matches!(self.inputs.code[arm], Node::Arm { .. }));
        let is_named = |case: &&Case| {
            let (Case::Variant(variant) | Case::Subtype(Subtype { tag: Some((_, variant)), .. })) = case else {
                return false;
            };
            if let Variant::Constant(own) = variant
                && evaluator.resolver.symbol(constant) == Some(Symbol::Var(*own))
            {
                return true;
            }
            let value = evaluator.variant_value(variant);
            let named = if is_label {
                evaluator.label(constant, &value, &Env::default())
            } else {
                evaluator.constant(constant)
            };
            value.equals(&named) == Some(true)
        };
        subject.cases.iter().filter(is_named).cloned().collect()
    }

    /// The cases that pass a test for the type `ty`.
    fn of_type(&self, subject: &Subject, ty: &Ty) -> Vec<Case> {
        let is_taken = |case: &&Case| {
            let Case::Subtype(own) = case else { return false };
            self.inputs.evaluator.is_subtype(&own.ty, ty, self.inputs.function.file) == Some(true)
        };
        subject.cases.iter().filter(is_taken).cloned().collect()
    }
}
