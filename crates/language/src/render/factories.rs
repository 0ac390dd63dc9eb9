//! Finds the set-up steps that several new tests of a file share, so that a writer can move them into a helper.
//!
//! ```text
//! user = mock(User); when(user.getUsername()).thenReturn("ada"); context.setAuthentication(…)    signInAs("ada")
//! ```
//!
//! A value that the rest of a test depends on becomes a parameter, so the reader still sees where it comes from.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::scenario::{Answer, Arrangement, EachVariable, Scenario, Variable, Visitor};
use lacuna_ir::{Literal, Preparation, Term};

/// How many tests have to share the steps.
const MIN_USES: usize = 3;
const MIN_STEPS: usize = 4;
const MAX_PARAMETERS: usize = 2;

/// The body of a helper. [`Term::Variable`] refers to its own variables, of which the first are its parameters.
#[derive(Clone, PartialEq)]
pub struct Factory {
    pub variables: Vec<Variable>,
    pub parameters: usize,
    pub steps: Vec<Arrangement>,
    /// The variable that all the others go into.
    pub product: usize,
    /// The tests use the product. Otherwise they need only the steps' effect.
    pub is_returned: bool,
}

/// The steps of one scenario that a factory can replace.
pub struct FactoryUse {
    pub factory: Factory,
    /// The scenario's variable for the product.
    pub variable: usize,
    pub arguments: Vec<Term>,
    /// The positions of the steps in the scenario.
    pub steps: Vec<usize>,
}

/// The factories that are worth a helper: the most used one for each type.
pub fn shared_factories<'s>(scenarios: impl Iterator<Item = &'s Scenario>) -> Vec<Factory> {
    let mut counted: Vec<(Factory, usize)> = Vec::new();
    for FactoryUse { factory, .. } in scenarios.flat_map(factory_uses) {
        match counted.iter_mut().find(|known| known.0 == factory) {
            Some(known) => known.1 += 1,
            None => counted.push((factory, 1)),
        }
    }
    counted.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut shared: Vec<Factory> = Vec::new();
    for (factory, _) in counted.into_iter().filter(|&(_, count)| count >= MIN_USES) {
        let ty = &factory.variables[factory.product].ty;
        if shared.iter().all(|other| other.variables[other.product].ty != *ty) {
            shared.push(factory);
        }
    }
    shared
}

/// The largest groups of steps in a scenario that could be factories. No two share a step.
pub fn factory_uses(scenario: &Scenario) -> Vec<FactoryUse> {
    let mut uses: Vec<FactoryUse> = Vec::new();
    // A variable comes after those that it is built from, so the outermost objects are tried first.
    for variable in (0..scenario.variables.len()).rev() {
        let is_new = |own: &FactoryUse| uses.iter().all(|other| other.steps.iter().all(|it| !own.steps.contains(it)));
        let found = factory_use(scenario, variable).filter(is_new);
        uses.extend(found);
    }
    uses
}

fn factory_use(scenario: &Scenario, product: usize) -> Option<FactoryUse> {
    let members = parts_of(scenario, product);
    let positions = scenario.arrange.iter().positions(|step| members.contains(&step.variable())).collect_vec();
    let is_declared_here = |member: &usize| {
        positions.iter().any(|&at| matches!(scenario.arrange[at], Arrangement::Let(own, _) if own == *member))
    };
    if positions.len() < MIN_STEPS || !members.iter().all(is_declared_here) {
        return None;
    }
    let mut rest = scenario.clone();
    let (mut steps, others): (Vec<_>, _) = rest.arrange.into_iter().partition(|it| members.contains(&it.variable()));
    rest.arrange = others;
    let mut outside = Mentions::default();
    rest.visit(&mut outside);
    if members.iter().any(|member| *member != product && outside.variables.contains(member)) {
        return None;
    }

    let parameters = steps.iter().filter_map(named_literal).filter(|it| outside.has(it.1)).unique_by(|it| it.0.clone());
    let (names, arguments): (Vec<_>, Vec<_>) = parameters.map(|(name, value)| (name, value.clone())).unzip();
    let renumber = |old: usize| arguments.len() + members.iter().position(|own| *own == old).unwrap_or_default();
    let mut inside = Mentions::default();
    for step in &mut steps {
        step.visit(&mut EachVariable(|old: &mut usize| *old = renumber(*old)));
        step.visit(&mut Parameters(&arguments));
        step.visit(&mut inside);
    }
    if arguments.len() > MAX_PARAMETERS || inside.literals.iter().any(|literal| outside.literals.contains(literal)) {
        return None;
    }
    let parameter = |(name, value): (String, &Term)| match value {
        Term::Literal { ty, .. } => Some(Variable { name, ty: ty.clone(), ..scenario.variables[product].clone() }),
        _ => None,
    };
    let mut variables: Vec<_> = names.into_iter().zip(&arguments).map(parameter).collect::<Option<_>>()?;
    variables.extend(members.iter().map(|&member| scenario.variables[member].clone()));
    let is_returned = outside.variables.contains(&product);
    let factory = Factory { variables, parameters: arguments.len(), steps, product: renumber(product), is_returned };
    Some(FactoryUse { factory, variable: product, arguments, steps: positions })
}

/// A variable and those that its steps mention, at any depth, in the order of their declarations.
fn parts_of(scenario: &Scenario, product: usize) -> Vec<usize> {
    let mut members = vec![product];
    let mut next = 0;
    while let Some(&member) = members.get(next) {
        for step in scenario.arrange.iter().filter(|step| step.variable() == member) {
            step.clone().visit(&mut EachVariable(|other: &mut usize| {
                if !members.contains(other) {
                    members.push(*other);
                }
            }));
        }
        next += 1;
    }
    members.sort_unstable();
    members
}

/// The literal that a setter gets or a getter's stub returns, with the name of its property.
fn named_literal(step: &Arrangement) -> Option<(String, &Term)> {
    let (method, values) = match step {
        Arrangement::Prepare(_, Preparation::Call(method, values)) => (method, &values[..]),
        Arrangement::Stub(call, Answer::Returns(values)) => (&call.method, &values[..]),
        Arrangement::Inject(_, field, value) => return Some((field.to_string(), value)),
        _ => return None,
    };
    let property = method.strip_prefix("set").or(method.strip_prefix("get")).filter(|name| !name.is_empty())?;
    Some((property.to_lower_camel_case(), values.iter().exactly_one().ok()?))
}

/// Collects the variables, and the numbers and strings, that a part of a test mentions.
#[derive(Default)]
struct Mentions {
    variables: Vec<usize>,
    literals: Vec<Literal>,
}

impl Mentions {
    /// Whether a term is a literal that is mentioned, by itself or inside a longer string.
    fn has(&self, term: &Term) -> bool {
        let Term::Literal { value, .. } = term else { return false };
        self.literals.iter().any(|own| match (own, value) {
            (Literal::Text(own), Literal::Text(part)) => own.contains(&**part),
            _ => own == value,
        })
    }
}

impl Visitor for Mentions {
    fn term(&mut self, term: &mut Term) {
        match term {
            Term::Variable(position) => self.variables.push(*position),
            Term::Literal {
                value: value @ (Literal::Text(_) | Literal::Int { .. } | Literal::Float { .. }), ..
            } => self.literals.push(value.clone()),
            _ => term.each_part_mut(&mut |part| self.term(part)),
        }
    }

    fn variable(&mut self, position: &mut usize) {
        self.variables.push(*position);
    }
}

/// Replaces these literals by the parameters at their positions.
struct Parameters<'p>(&'p [Term]);

impl Visitor for Parameters<'_> {
    fn term(&mut self, term: &mut Term) {
        match self.0.iter().position(|argument| argument == term) {
            Some(position) => *term = Term::Variable(position),
            None => term.each_part_mut(&mut |part| self.term(part)),
        }
    }
}
