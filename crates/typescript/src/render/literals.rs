//! Shortens a scenario where literals need no variables, and finds the literals that a suite's tests can share.
//!
//! ```text
//! const user = { id: 7 };  const ctx = { user };      const ctx = { user: { id: 7 } };   and checks say `ctx.user`
//! const createdAt = new Date('…');                    the date is written where it is used
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::{Arrangement, Check, Scenario, Visitor};
use lacuna_ir::{PlanType, Sym, Term};
use lacuna_language::writer::PlacedPlan;

/// A literal becomes a constant of its suite if at least this many tests have it.
const MIN_SHARING_TESTS: usize = 3;

/// How checks refer to a variable that is no longer declared.
pub enum Alias {
    /// By this field of the variable at this position.
    Field(usize, Sym),
    /// By an equal value.
    Value(Term),
}

/// A literal that is declared once for the tests of a class.
#[derive(Clone, PartialEq)]
pub struct SharedLiteral {
    pub class: Sym,
    pub name: String,
    pub value: Term,
}

/// Counts the mentions of one variable, and replaces those in terms if it has a replacement.
struct Mentions<'t> {
    variable: usize,
    count: usize,
    replacement: Option<&'t Term>,
}

impl Visitor for Mentions<'_> {
    fn term(&mut self, term: &mut Term) {
        if *term != Term::Variable(self.variable) {
            return term.each_part_mut(&mut |part| self.term(part));
        }
        self.count += 1;
        if let Some(replacement) = self.replacement {
            term.clone_from(replacement);
        }
    }

    fn variable(&mut self, position: &mut usize) {
        self.count += usize::from(*position == self.variable);
    }
}

/// How often a variable is mentioned before the checks, its declaration included, and how often in the checks.
pub fn mention_counts(scenario: &mut Scenario, variable: usize) -> (usize, usize) {
    let mut before = Mentions { variable, count: 0, replacement: None };
    for step in &mut scenario.arrange {
        match step {
            // A stub ignores its arguments.
            Arrangement::Stub(call, answer) => {
                let call = lacuna_ir::scenario::MockCall { args: Vec::new(), ..call.clone() };
                Arrangement::Stub(call, answer.clone()).visit(&mut before);
            }
            _ => step.visit(&mut before),
        }
    }
    before.term(&mut scenario.act);
    let mut checks = Mentions { variable, count: 0, replacement: None };
    scenario.checks.iter_mut().for_each(|check| check.visit(&mut checks));
    (before.count, checks.count)
}

fn is_changed(scenario: &Scenario, variable: usize) -> bool {
    scenario.checks.iter().any(|check| matches!(check, Check::State(own, _) if *own == variable))
}

/// The scenario without the variables that literals do not need, and how its checks refer to those.
pub fn shortened(scenario: &Scenario) -> (Scenario, Vec<(usize, Alias)>) {
    let mut scenario = scenario.clone();
    let mut aliases: Vec<(usize, Alias)> = Vec::new();
    for step in scenario.arrange.clone() {
        let Arrangement::Let(variable, _) = step else { continue };
        let position =
            scenario.arrange.iter().position(|step| matches!(step, Arrangement::Let(own, _) if *own == variable));
        let Some((position, Arrangement::Let(_, value))) = position.map(|at| (at, scenario.arrange[at].clone())) else {
            continue;
        };
        let is_date = matches!(&value, Term::New { ty: PlanType::Named { name, .. }, .. } if name.path[..] == ["Date"]);
        let (uses, checks) = mention_counts(&mut scenario, variable);
        let is_owner = aliases.iter().any(|alias| matches!(alias.1, Alias::Field(owner, _) if owner == variable));
        let is_movable =
            matches!(value, Term::Record { .. }) && uses == 2 && !is_changed(&scenario, variable) && !is_owner;
        let field = scenario.arrange.iter().find_map(|step| match step {
            Arrangement::Let(owner, Term::Record { fields, .. }) if !is_changed(&scenario, *owner) => fields
                .iter()
                .find(|field| field.1 == Term::Variable(variable))
                .map(|field| Alias::Field(*owner, field.0)),
            _ => None,
        });
        match field {
            _ if is_date => aliases.push((variable, Alias::Value(value.clone()))),
            Some(field) if is_movable => aliases.extend((checks > 0).then_some((variable, field))),
            _ if is_movable && checks == 0 && scenario.variables[variable].ty == PlanType::Unnamed => {}
            _ => continue,
        }
        scenario.arrange.remove(position);
        let mut inlining = Mentions { variable, count: 0, replacement: Some(&value) };
        scenario.arrange.iter_mut().for_each(|step| step.visit(&mut inlining));
        inlining.term(&mut scenario.act);
    }
    (scenario, aliases)
}

/// The literals of a scenario that other tests could use too: its unchanged arguments that refer to no variable.
pub fn shareable(class: Sym, scenario: &Scenario) -> Vec<(usize, SharedLiteral)> {
    let (Term::Method { args, .. }, Some(None)) = (&scenario.act, scenario.fixture.as_ref().map(|it| it.existing))
    else {
        return Vec::new();
    };
    let literal = |step: &Arrangement| match step {
        Arrangement::Let(variable, value @ Term::Record { .. })
            if args.contains(&Term::Variable(*variable)) && !is_changed(scenario, *variable) && is_closed(value) =>
        {
            Some((
                *variable,
                SharedLiteral { class, name: scenario.variables[*variable].name.clone(), value: value.clone() },
            ))
        }
        _ => None,
    };
    scenario.arrange.iter().filter_map(literal).collect()
}

pub fn is_closed(term: &Term) -> bool {
    let mut is_whole = !matches!(term, Term::Variable(_));
    term.clone().each_part_mut(&mut |part| is_whole &= is_closed(part));
    is_whole
}

/// The literals that enough of these plans have, at most one for each name in a class.
pub fn shared_literals(plans: &[PlacedPlan]) -> Vec<SharedLiteral> {
    let of_plan =
        |placed: &PlacedPlan| Some(shareable(placed.plan.subject.name.path[0], &shortened(placed.plan.scenario()?).0));
    let all = plans.iter().filter_map(of_plan).flatten().map(|(_, literal)| literal).collect_vec();
    let count = |literal: &SharedLiteral| all.iter().filter(|other| *other == literal).count();
    let frequent = all.iter().filter(|literal| count(literal) >= MIN_SHARING_TESTS);
    let frequent = frequent.sorted_by_key(|literal| std::cmp::Reverse(count(literal)));
    frequent.unique_by(|literal| (literal.class, &literal.name)).cloned().collect()
}
