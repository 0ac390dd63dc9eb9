//! Writes the set-up steps that several new tests share as private methods of the test class.

use heck::ToUpperCamelCase;
use lacuna_ir::scenario::{Arrangement, Scenario};
use lacuna_ir::{PlanType, Subject, Term};
use lacuna_language::render::{
    Factory, RenderResult, ScenarioSpelling, block, comma_separated, factory_uses, variable_names,
};

use super::junit::TestRenderer;
use super::scenarios::Statements;

/// A factory of the file, and its method's name and code once a test has used it.
#[derive(Clone)]
pub struct FactoryMethod {
    pub factory: Factory,
    pub written: Option<(String, String)>,
}

impl TestRenderer<'_> {
    /// Replaces the steps that the file's factories have by calls of their methods. Returns that scenario, and the calls
    /// that only have an effect, as statements.
    pub fn with_factories(&mut self, scenario: &Scenario, subject: &Subject) -> Result<(Scenario, String), String> {
        let mut steps: Vec<_> = scenario.arrange.iter().cloned().map(Some).collect();
        let mut statements = String::new();
        // A helper would have to declare what its steps throw, and a plan does not tell that from the function's own.
        let may_throw = |factory: &Factory| {
            let is_safe = |step: &Arrangement| match step {
                Arrangement::Let(_, Term::Mock { .. }) => true,
                Arrangement::Stub(call, _) => {
                    call.method.starts_with("is") || call.method.starts_with("get") && !factory.is_returned
                }
                Arrangement::Inject(..) => self.style.has_spring_test && !subject.declares_exceptions,
                Arrangement::Let(variable, _) | Arrangement::Prepare(variable, _) => {
                    !subject.declares_exceptions || !factory.is_returned && *variable == factory.product
                }
            };
            !factory.steps.iter().all(is_safe)
        };
        let mut uses = factory_uses(scenario);
        uses.retain(|used| !may_throw(&used.factory));
        for used in uses {
            let Some(position) = self.factories.iter().position(|known| known.factory == used.factory) else {
                continue;
            };
            let name = self.factory_method(position, scenario, subject)?;
            let call = format!("{name}({})", comma_separated(&used.arguments, |arg| self.terms.term(arg, &[]))?);
            used.steps.iter().for_each(|&at| steps[at] = None);
            match used.factory.is_returned {
                true => steps[used.steps[0]] = Some(Arrangement::Let(used.variable, Term::Written(call))),
                false => statements += &format!("{call};\n"),
            }
        }
        Ok((Scenario { arrange: steps.into_iter().flatten().collect(), ..scenario.clone() }, statements))
    }

    /// The name of a factory's method, which is written when it is first needed.
    fn factory_method(&mut self, position: usize, user: &Scenario, subject: &Subject) -> RenderResult {
        let FactoryMethod { factory, written } = self.factories[position].clone();
        if let Some((name, _)) = written {
            return Ok(name);
        }
        let Factory { variables, parameters, steps, product, is_returned } = factory;
        let scenario = Scenario { variables, arrange: steps, fixture: None, ..user.clone() };
        self.terms.open_test(&[]);
        let names = variable_names(&scenario, &mut self.terms.set_up.names);
        self.terms.variable_types = scenario.variables.iter().map(|variable| variable.ty.clone()).collect();
        let declare = |at: usize| Ok(format!("{} {}", self.terms.ty(&scenario.variables[at].ty)?, names[at]));
        let params = comma_separated(0..parameters, declare)?;
        let mut statements = Statements::new(self, &scenario, subject, names.clone());
        let mut body = scenario.arrange.iter().map(|step| statements.arrangement(step)).collect::<RenderResult>()?;
        let ty = &scenario.variables[product].ty;
        let (result, preferred) = match (is_returned, ty) {
            (true, PlanType::Named { name, .. }) => {
                body += &format!("return {};\n", names[product]);
                let article = if name.last().starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" };
                (self.terms.ty(ty)?, format!("{article}{}", name.last().to_upper_camel_case()))
            }
            (true, _) => return Err("its set-up has a type without a name".into()),
            // The only object that a test fills and never uses again is the security context.
            (false, _) => ("void".into(), if parameters > 0 { "signInAs" } else { "signIn" }.into()),
        };
        let name = self.classes.fresh_method(&self.classes.outermost(), &preferred);
        let code = block(&format!("private {result} {name}({params})"), &body, "");
        self.factories[position].written = Some((name.clone(), code));
        Ok(name)
    }
}
