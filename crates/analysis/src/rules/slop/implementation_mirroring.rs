//! The expected value repeats the expression that the function under test returns.

use itertools::Itertools;
use lacuna_ir::{
    BinaryOp, Binding, FuncKey, Modifiers, Node, NodeId, NodeKey, Origin, Parent, PrimitiveKind, Severity, Step, Sym,
    UnaryOp, VarId,
};
use lacuna_language::testing::Check;
use lacuna_semantic::eval::Value;
use lacuna_semantic::resolve::{Callee, Symbol};
use lacuna_semantic::test_model::Claim;

use super::shapes::{children, label};
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule = Rule {
    code: "implementation-mirroring",
    severity: Severity::Info,
    page: include_str!("implementation_mirroring.md"),
    check,
};

/// How deep two expressions are compared.
const MAX_DEPTH: usize = 48;

fn check(context: &Context) -> Vec<Report> {
    let mirrored = |claim: &Claim| {
        let (a, b) = (claim.actual?.id, claim.expected?.id);
        (claim.check == Check::Equal).then(|| mirrors(context, a, b).or_else(|| mirrors(context, b, a)))?
    };
    let reports = context.own_assertions().into_iter().filter_map(|(test, assertion)| {
        let function = assertion.claims.iter().find_map(mirrored)?;
        let name = context.resolver.code(function.file).qualified_name(function.id);
        let message = format!(
            "The expected value repeats the formula of `{name}`, so a mistake in it passes. Write the value itself."
        );
        Some(context.at_node(assertion.at.id, &test.name, message))
    });
    reports.collect()
}

/// The function that gives `actual`, if `expected` is what it returns with the arguments put in.
fn mirrors(context: &Context, actual: NodeId, expected: NodeId) -> Option<FuncKey> {
    let call = context.variables.source(actual);
    let function = context.production_callee(call)?;
    let code = context.resolver.code(function.file);
    let returned = code.descendants(code[function.id].body?).filter_map(|node| match code[node] {
        // Beside an error, the first result is the value.
        Node::Return(Some(value)) if let Node::Tuple(results) = &code[value] => results.first().copied(),
        Node::Return(value) => value,
        _ => None,
    });
    let is_mirrored = |formula: NodeId| {
        let mut mirror = Mirror { context, function, call, has_variable: false };
        mirror.is_formula(formula) && mirror.matches(formula, expected, MAX_DEPTH) && mirror.has_variable
    };
    { returned }.any(is_mirrored).then_some(function)
}

/// Lays a production function's expression over one of the test.
struct Mirror<'c, 'a> {
    context: &'c Context<'a>,
    function: FuncKey,
    call: NodeId,
    /// The test has a variable where the function has an input. Arithmetic on literals alone is a worked example.
    has_variable: bool,
}

impl Mirror<'_, '_> {
    /// The expression behind the function's own locals.
    fn inlined(&self, node: NodeId) -> NodeId {
        let resolver = self.context.resolver;
        let code = resolver.code(self.function.file);
        let step = |&node: &NodeId| match code[node] {
            Node::Await(inner) | Node::Cast { value: inner, .. } => Some(inner),
            Node::Name { binding: Some(Binding::Var(var)), .. } if code[var].parent != Parent::TOP_LEVEL => {
                Some(resolver.fixed_value(self.function.to(var))?.id)
            }
            _ => None,
        };
        std::iter::successors(Some(node), step).take(MAX_DEPTH).last().unwrap_or(node)
    }

    /// It works something out. To hand on a value, or to wrap it in an object, can be said in no other way.
    fn is_formula(&self, node: NodeId) -> bool {
        let (resolver, node) = (self.context.resolver, self.function.to(self.inlined(node)));
        let code = resolver.code(node.file);
        let computes = |part: NodeId| matches!(code[part], Node::Binary { .. } | Node::Template(_) | Node::If { .. });
        match resolver[node] {
            Node::Call { .. } if matches!(resolver.callee(node), Callee::Library(_)) => {
                let only_wraps = matches!(code.arguments(node.id), &[only] if matches!(code[self.inlined(only)], Node::Name { .. }))
                    && code.receiver(node.id).is_none_or(|receiver| !self.reads_parameter(receiver));
                code.deep_descendants(node.id).any(computes) || (!only_wraps && self.reads_parameter(node.id))
            }
            _ => code.deep_descendants(node.id).map(|part| self.inlined(part)).any(computes),
        }
    }

    fn reads_parameter(&self, node: NodeId) -> bool {
        let code = self.context.resolver.code(self.function.file);
        let is_parameter = |part| matches!(code[part], Node::Name { binding: Some(Binding::Var(var)), .. } if code[self.function.id].params.contains(&var));
        let is_on_state = code.receiver(node).is_some_and(|receiver| self.field(receiver).is_some());
        !is_on_state && code.descendants(node).any(is_parameter)
    }

    fn matches(&mut self, formula: NodeId, written: NodeId, depth: usize) -> bool {
        let context = self.context;
        let (resolver, code) = (context.resolver, context.resolver.code(self.function.file));
        let Some(depth) = depth.checked_sub(1) else { return false };
        let formula = self.inlined(formula);
        if let Some(holds) = self.matches_input(formula, written) {
            self.has_variable |= holds && !matches!(context.code[written], Node::Literal(_));
            return holds;
        }
        let (ours, theirs) = (self.function.to(formula), context.file.at(context.variables.source(written)));
        match (&code[formula], &resolver[theirs]) {
            (Node::Literal(_) | Node::Name { .. } | Node::Member { .. }, _) if let Some(value) = self.scalar(ours) => {
                self.scalar(theirs).is_some_and(|other| other.equals(&value) == Some(true))
            }
            (
                &Node::Name { binding: Some(Binding::Var(a)), .. },
                &Node::Name { binding: Some(Binding::Var(b)), .. },
            ) if matches!(code[a].origin, Origin::Argument(_)) => code[a].origin == context.code[b].origin,
            (Node::Name { name, .. }, other) => match resolver.symbol(ours) {
                Some(Symbol::Library(_)) => other.last_name() == Some(*name),
                symbol => symbol.is_some() && symbol == resolver.symbol(theirs),
            },
            (&Node::Function(a), &Node::Function(b)) => {
                code[a].body.zip(context.code[b].body).is_some_and(|(a, b)| self.matches(a, b, depth))
            }
            (a, b) if label(a) == label(b) && !matches!(a, Node::Literal(_)) => {
                let (ours, theirs) = (children(a), children(b));
                let commutes = matches!(a, Node::Binary { op: BinaryOp::Multiply, .. })
                    || (matches!(a, Node::Binary { op: BinaryOp::Add, .. })
                        && resolver
                            .ty(self.function.to(formula))
                            .kind()
                            .is_some_and(|kind| kind != PrimitiveKind::Text));
                ours.iter().zip(&theirs).all(|(&a, &b)| self.matches(a, b, depth))
                    || (commutes && ours.iter().zip(theirs.iter().rev()).all(|(&a, &b)| self.matches(a, b, depth)))
            }
            (a, b) => matches!(a, Node::Literal(_)) && a == b,
        }
    }

    fn scalar(&self, node: NodeKey) -> Option<Value> {
        let value = self.context.evaluator.constant(node);
        matches!(value.plain(), Value::Int(_) | Value::Float(_) | Value::Text(_) | Value::Char(_)).then_some(value)
    }

    /// None if `formula` is neither a parameter nor a field of the receiver.
    fn matches_input(&self, formula: NodeId, written: NodeId) -> Option<bool> {
        let (context, code) = (self.context, self.context.resolver.code(self.function.file));
        if let Some(field) = self.field(formula) {
            let receiver = context.code.receiver(self.call)?;
            let given = self.given_to(receiver, field).is_some_and(|given| self.is_same(given, written));
            return Some(given || self.reads_field(written, receiver, field));
        }
        let Node::Name { binding: Some(Binding::Var(var)), .. } = code[formula] else {
            // A field of an argument that the test writes out.
            let Node::Member { object, name } = code[formula] else { return None };
            let given = self.given_to(self.argument(self.inlined(object))?, name)?;
            return self.is_same(given, written).then_some(true);
        };
        let is_parameter = code[var].parent == Parent::Function(self.function.id);
        is_parameter.then(|| self.argument(formula).is_some_and(|argument| self.is_same(argument, written)))
    }

    /// What the test passes for a parameter that the function never assigns.
    fn argument(&self, parameter: NodeId) -> Option<NodeId> {
        let code = self.context.resolver.code(self.function.file);
        let Node::Name { binding: Some(Binding::Var(var)), .. } = code[parameter] else { return None };
        let position = |var| code[self.function.id].params.iter().position(|&param| param == var);
        let (context, args) = (self.context, self.context.code.arguments(self.call));
        let passed = |var| context.resolver.argument_for(self.function, context.file, args, position(var)?);
        match (code[var].origin, &code[var].path[..]) {
            _ if code.assignments(var).next().is_some() => None,
            (Origin::Var(whole), &[Step::Field(name)]) => self.given_to(passed(whole)?, name),
            _ => passed(var),
        }
    }

    /// The name of the receiver's field that an expression of the function reads.
    fn field(&self, node: NodeId) -> Option<Sym> {
        let resolver = self.context.resolver;
        let code = resolver.code(self.function.file);
        let Some(Symbol::Var(field)) = resolver.symbol(self.function.to(node)) else { return None };
        let is_own = match code[node] {
            Node::Member { object, .. } => match code[object] {
                Node::Name { binding: Some(Binding::Var(var)), .. } => code[self.function.id].receiver == Some(var),
                ref other => *other == Node::This,
            },
            _ => true,
        };
        let declaration = &resolver[field];
        (is_own && declaration.parent.as_type().is_some() && !declaration.modifiers.contains(Modifiers::STATIC))
            .then_some(declaration.name)
    }

    /// What the test built an object with, under a field's name.
    fn given_to(&self, object: NodeId, field: Sym) -> Option<NodeId> {
        let (context, resolver) = (self.context, self.context.resolver);
        let made = match context.variables.source(object) {
            made if let Node::Unary { op: UnaryOp::AddressOf, operand } = context.code[made] => operand,
            made => made,
        };
        let by_constructor = || {
            let constructor = context.production_callee(made)?;
            let is_named_so = |&param: &VarId| resolver[constructor.to(param)].name.eq_ignore_ascii_case(&field);
            let position = resolver[constructor].params.iter().position(is_named_so)?;
            resolver.argument_for(constructor, context.file, context.code.arguments(made), position)
        };
        resolver.entry(context.file.at(made), field).map(|value| value.id).or_else(by_constructor)
    }

    /// `object.field`, `object.field()` or `object.getField()`.
    fn reads_field(&self, written: NodeId, object: NodeId, field: Sym) -> bool {
        let code = self.context.code;
        let member = match &code[self.context.variables.source(written)] {
            Node::Call { callee, args } if args.is_empty() => &code[*callee],
            other => other,
        };
        matches!(*member, Node::Member { object: holder, name }
            if name.strip_prefix("get").unwrap_or(&name).eq_ignore_ascii_case(&field) && self.is_same(holder, object))
    }

    /// Whether two expressions of the test are one value.
    fn is_same(&self, a: NodeId, b: NodeId) -> bool {
        let program = self.context.resolver.program;
        let words = |node| {
            program.text(self.context.file.at(self.context.variables.source(node))).split_whitespace().collect_vec()
        };
        words(a) == words(b)
    }
}
