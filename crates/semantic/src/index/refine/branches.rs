//! Recognizes the branches that never run under test, since a constant or the constant arguments of all callers rule them
//! out.

use lacuna_ir::{BinaryOp, FuncKey, Jump, Literal, Modifiers, Node, NodeId, NodeKey, Parent, UnaryOp, VarKey};

use crate::index::Index;
use crate::index::graph::Vertex;
use crate::resolve::{Resolver, Symbol};

/// Through how many variables and parameters a value is followed.
const MAX_DEPTH: u32 = 4;
/// A parameter of a function with more callers may have any value.
const MAX_CALLERS: usize = 16;

#[derive(PartialEq)]
enum Constant {
    Literal(Literal),
    /// A constant of an enum.
    Variant(VarKey),
}

struct Constants<'a> {
    resolver: &'a Resolver<'a>,
    index: &'a Index,
}

/// Whether a node is in a branch that is never taken, or after a guard that always leaves.
pub fn is_dead(resolver: &Resolver, index: &Index, node: NodeKey) -> bool {
    let constants = Constants { resolver, index };
    let code = resolver.code(node.file);
    let truth = |condition: NodeId| constants.truth(node.to(condition));
    let leaves = |branch: NodeId| {
        let last = if let Node::Block(statements) = &code[branch] { statements.last().copied() } else { Some(branch) };
        last.is_some_and(|last| matches!(code[last], Node::Return(_) | Node::Throw(_)))
    };
    let always_leaves = |&statement: &NodeId| matches!(code[statement], Node::If { condition, then, .. } if leaves(then) && truth(condition) == Some(true));
    let mut outwards = std::iter::once(node.id).chain(code.ancestors(node.id)).zip(code.ancestors(node.id));
    outwards.any(|(inner, outer)| match code[outer] {
        Node::If { condition, then, .. } if inner != condition => truth(condition) == Some(inner != then),
        Node::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } if inner == right => {
            truth(left) == Some(op == BinaryOp::Or)
        }
        Node::Block(ref statements) => statements.iter().take_while(|&&earlier| earlier != inner).any(always_leaves),
        Node::Match { subject: Some(subject), .. } if inner != subject => {
            constants.skips_arm(node.to(outer), inner) == Some(true)
        }
        _ => false,
    })
}

impl Constants<'_> {
    /// The value that a condition always has under test, if there is one.
    fn truth(&self, condition: NodeKey) -> Option<bool> {
        let outcomes: Vec<bool> = match self.resolver[condition] {
            Node::Unary { op: UnaryOp::Not, operand } => return Some(!self.truth(condition.to(operand))?),
            Node::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                let deciding = Some(op == BinaryOp::Or);
                let sides = [left, right].map(|side| self.truth(condition.to(side)));
                return if sides.contains(&deciding) { deciding } else { sides[0].and(sides[1]) };
            }
            Node::Binary { op, left, right } if op.is_equality() => {
                let (left, right) = (self.values(condition.to(left), 0)?, self.values(condition.to(right), 0)?);
                let outcomes =
                    itertools::iproduct!(&left, &right).map(|(a, b)| Some(are_equal(a, b)? == (op == BinaryOp::Equal)));
                outcomes.collect::<Option<_>>()?
            }
            _ => self.values(condition, 0)?.iter().map(truth_of).collect::<Option<_>>()?,
        };
        outcomes.first().copied().filter(|first| outcomes.iter().all(|outcome| outcome == first))
    }

    /// Whether no value of a switch's subject selects one of its arms.
    fn skips_arm(&self, switch: NodeKey, arm: NodeId) -> Option<bool> {
        let code = self.resolver.code(switch.file);
        let (Node::Match { subject, arms }, Node::Arm { labels, .. }) = (&code[switch.id], &code[arm]) else {
            return None;
        };
        let values = self.values(switch.to((*subject)?), 0)?;
        let before = arms.iter().take_while(|&&other| other != arm).last();
        let is_entered =
            before.is_some_and(|&it| code.descendants(it).any(|node| code[node] == Node::Jump(Jump::FallThrough)));
        let mut differs = true;
        for &label in labels {
            for (a, b) in itertools::iproduct!(&self.values(switch.to(label), 0)?, &values) {
                differs &= !are_equal(a, b)?;
            }
        }
        Some(differs && !is_entered)
    }

    /// All the values that an expression has under test, if each is a constant.
    fn values(&self, node: NodeKey, depth: u32) -> Option<Vec<Constant>> {
        let resolver = self.resolver;
        let var = match &resolver[node] {
            Node::Literal(literal) => return Some(vec![Constant::Literal(literal.clone())]),
            Node::Name { .. } | Node::Member { .. }
                if depth < MAX_DEPTH
                    && let Some(Symbol::Var(var)) = resolver.symbol(node) =>
            {
                var
            }
            _ => return None,
        };
        let declaration = &resolver[var];
        if declaration.modifiers.contains(Modifiers::VARIANT) {
            return Some(vec![Constant::Variant(var)]);
        }
        let code = resolver.code(var.file);
        let is_pointed_to =
            |used| code.parent(used).is_some_and(|it| matches!(code[it], Node::Unary { op: UnaryOp::AddressOf, .. }));
        match declaration.parent {
            _ if code.uses(var.id).any(is_pointed_to) => None,
            Parent::Function(function) if resolver[var.to(function)].params.contains(&var.id) => {
                self.arguments(var.to(function), var, depth)
            }
            // A test may replace a module's constant with a mock, an instance's field by reflection, and any global that is
            // not a constant.
            Parent::TOP_LEVEL if !declaration.modifiers.contains(Modifiers::FINAL) => None,
            Parent::TOP_LEVEL if var.file != node.file => None,
            Parent::Type(_) if !declaration.modifiers.contains(Modifiers::STATIC) => None,
            _ => self.values(resolver.fixed_value(var)?, depth + 1),
        }
    }

    /// The constants that the reached callers of a function pass for one of its parameters.
    fn arguments(&self, function: FuncKey, param: VarKey, depth: u32) -> Option<Vec<Constant>> {
        let resolver = self.resolver;
        let (declaration, params) = (&resolver[param], &resolver[function].params);
        let is_plain = declaration.path.is_empty()
            && !declaration.modifiers.contains(Modifiers::VARIADIC)
            && resolver.code(param.file).assignments(param.id).next().is_none();
        if !is_plain
            || self.index.predecessors(Vertex::Function(function)).len() > MAX_CALLERS
            || self.index.suite(function.file).test(function.id).is_some()
        {
            return None;
        }
        let position = params.iter().position(|&it| it == param.id)?;
        let callers = self.index.callers(function);
        let mut values = Vec::new();
        for caller in callers.iter().filter(|_| callers.len() <= MAX_CALLERS) {
            let call = caller.call?;
            let code = resolver.code(call.file);
            let args = code.arguments(call.id);
            let is_positional = |&arg: &NodeId| code.unnamed(arg) == arg && !matches!(code[arg], Node::Spread(_));
            // A trailing lambda, or a method's receiver, may stand at another position than its parameter.
            let has_gap =
                args.len() < params.len() && args.last().is_some_and(|&it| matches!(code[it], Node::Function(_)));
            if args.len() > params.len() || has_gap || !args.iter().all(is_positional) {
                return None;
            }
            let passed = args.get(position).map(|&arg| call.to(arg));
            match passed.or(declaration.default.map(|default| param.to(default))) {
                Some(value) => values.extend(self.values(value, depth + 1)?),
                None if resolver.semantics(function.file).typing.erased => {
                    values.push(Constant::Literal(Literal::Undefined))
                }
                None => return None,
            }
        }
        // An explicit `undefined` selects the default.
        let may_default = declaration.default.is_some() && values.contains(&Constant::Literal(Literal::Undefined));
        (!values.is_empty() && !may_default).then_some(values)
    }
}

fn truth_of(constant: &Constant) -> Option<bool> {
    match *constant {
        Constant::Literal(Literal::Bool(value)) => Some(value),
        Constant::Literal(Literal::Null | Literal::Undefined) => Some(false),
        _ => None,
    }
}

/// Returns `None` for constants of different kinds, which a language may convert before it compares them.
fn are_equal(a: &Constant, b: &Constant) -> Option<bool> {
    match (a, b) {
        (Constant::Variant(_), Constant::Variant(_))
        | (Constant::Literal(Literal::Bool(_)), Constant::Literal(Literal::Bool(_)))
        | (Constant::Literal(Literal::Text(_)), Constant::Literal(Literal::Text(_))) => Some(a == b),
        (Constant::Literal(Literal::Int { value: a, .. }), Constant::Literal(Literal::Int { value: b, .. })) => {
            Some(a == b)
        }
        _ => (a == b).then_some(true),
    }
}
