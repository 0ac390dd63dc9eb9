//! Reports an expected value that repeats the formula of the function under test.
//!
//! ```text
//! int total(int price, int count) { return price * count; }
//! assertEquals(price * count, total(price, count));
//! ```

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

/// The deepest nesting to which two expressions are compared.
const MAX_DEPTH: usize = 48;

fn check(context: &Context) -> Vec<Report> {
    let mirrored = |claim: &Claim| {
        let (a, b) = (claim.actual?.id, claim.expected?.id);
        (claim.check == Check::Equal)
            .then(|| mirrored_function(context, a, b).or_else(|| mirrored_function(context, b, a)))?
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

/// Returns the function that produced `actual`, if `expected` is that function's return expression with the test's
/// arguments substituted for its parameters.
fn mirrored_function(context: &Context, actual: NodeId, expected: NodeId) -> Option<FuncKey> {
    let call = context.variables.source(actual);
    let function = context.production_callee(call)?;
    let code = context.resolver.code(function.file);
    let mut returned = code.descendants(code[function.id].body?).filter_map(|node| match code[node] {
        // In `return value, err`, the first result is the value.
        Node::Return(Some(value)) if let Node::Tuple(results) = &code[value] => results.first().copied(),
        Node::Return(value) => value,
        _ => None,
    });
    let is_mirrored = |formula: NodeId| {
        let mut matcher = FormulaMatcher { context, function, call, has_variable: false };
        matcher.is_formula(formula) && matcher.matches(formula, expected, MAX_DEPTH) && matcher.has_variable
    };
    returned.any(is_mirrored).then_some(function)
}

/// Matches an expression of a production function (the formula) against an expression written in the test.
struct FormulaMatcher<'c, 'a> {
    context: &'c Context<'a>,
    function: FuncKey,
    /// The test's call of `function`.
    call: NodeId,
    /// Whether the test uses a variable in place of one of the function's inputs. Arithmetic on literals alone, such as
    /// `3 * 4`, is a worked example and is not reported.
    has_variable: bool,
}

impl FormulaMatcher<'_, '_> {
    /// Follows the function's local variables, awaits and casts to the expression that they stand for.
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

    /// Whether an expression computes something. Merely passing on or wrapping a value does not count, since a test has
    /// no other way to state that result.
    fn is_formula(&self, node: NodeId) -> bool {
        let resolver = self.context.resolver;
        let node = self.function.to(self.inlined(node));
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
        let is_parameter = |part: NodeId| match code[part] {
            Node::Name { binding: Some(Binding::Var(var)), .. } => code[self.function.id].params.contains(&var),
            _ => false,
        };
        let is_on_state = code.receiver(node).is_some_and(|receiver| self.field(receiver).is_some());
        !is_on_state && code.descendants(node).any(is_parameter)
    }

    /// Whether `written`, in the test, has the same structure and inputs as `formula`, in the function. `depth` is the
    /// number of nesting levels that may still be compared.
    fn matches(&mut self, formula: NodeId, written: NodeId, depth: usize) -> bool {
        let context = self.context;
        let resolver = context.resolver;
        let code = context.resolver.code(self.function.file);
        let Some(depth) = depth.checked_sub(1) else { return false };
        let formula = self.inlined(formula);
        if let Some(holds) = self.matches_input(formula, written) {
            self.has_variable |= holds && !matches!(context.code[written], Node::Literal(_));
            return holds;
        }
        let ours = self.function.to(formula);
        let theirs = context.file.at(context.variables.source(written));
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
                let ours = children(a);
                let theirs = children(b);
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

    /// The value of an expression, if it is a constant number, string or character.
    fn scalar(&self, node: NodeKey) -> Option<Value> {
        let value = self.context.evaluator.constant(node);
        matches!(value.plain(), Value::Int(_) | Value::Float(_) | Value::Text(_) | Value::Char(_)).then_some(value)
    }

    /// Whether `written` is the value that the test supplied for the input that `formula` reads. Returns `None` if
    /// `formula` is not an input, that is, neither a parameter nor a field of the receiver.
    fn matches_input(&self, formula: NodeId, written: NodeId) -> Option<bool> {
        let context = self.context;
        let code = self.context.resolver.code(self.function.file);
        if let Some(field) = self.field(formula) {
            let receiver = context.code.receiver(self.call)?;
            let given = self.field_initializer(receiver, field).is_some_and(|given| self.is_same(given, written));
            return Some(given || self.reads_field(written, receiver, field));
        }
        let Node::Name { binding: Some(Binding::Var(var)), .. } = code[formula] else {
            // The formula reads `param.field`, and the test builds that argument with a value for the field.
            let Node::Member { object, name } = code[formula] else { return None };
            let given = self.field_initializer(self.argument(self.inlined(object))?, name)?;
            return self.is_same(given, written).then_some(true);
        };
        let is_parameter = code[var].parent == Parent::Function(self.function.id);
        is_parameter.then(|| self.argument(formula).is_some_and(|argument| self.is_same(argument, written)))
    }

    /// The argument that the test passes for the parameter that the node `parameter` names. Returns `None` if the
    /// function reassigns the parameter.
    fn argument(&self, parameter: NodeId) -> Option<NodeId> {
        let code = self.context.resolver.code(self.function.file);
        let Node::Name { binding: Some(Binding::Var(var)), .. } = code[parameter] else { return None };
        let position = |var| code[self.function.id].params.iter().position(|&param| param == var);
        let context = self.context;
        let args = self.context.code.arguments(self.call);
        let passed = |var| context.resolver.argument_for(self.function, context.file, args, position(var)?);
        match (code[var].origin, &code[var].path[..]) {
            _ if code.assignments(var).next().is_some() => None,
            (Origin::Var(whole), &[Step::Field(name)]) => self.field_initializer(passed(whole)?, name),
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

    /// The value that the test gave to a field when it built an object, in a literal or through a constructor.
    fn field_initializer(&self, object: NodeId, field: Sym) -> Option<NodeId> {
        let context = self.context;
        let resolver = self.context.resolver;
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

    /// Whether `written` is `object.field`, `object.field()` or `object.getField()`.
    fn reads_field(&self, written: NodeId, object: NodeId, field: Sym) -> bool {
        let code = self.context.code;
        let member = match &code[self.context.variables.source(written)] {
            Node::Call { callee, args } if args.is_empty() => &code[*callee],
            other => other,
        };
        matches!(*member, Node::Member { object: holder, name }
            if name.strip_prefix("get").unwrap_or(&name).eq_ignore_ascii_case(&field) && self.is_same(holder, object))
    }

    /// Whether two expressions of the test have the same source, after following variables to their values.
    fn is_same(&self, a: NodeId, b: NodeId) -> bool {
        let program = self.context.resolver.program;
        let words = |node| {
            program.text(self.context.file.at(self.context.variables.source(node))).split_whitespace().collect_vec()
        };
        words(a) == words(b)
    }
}
