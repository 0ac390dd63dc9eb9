//! Replaces the mocks of generated models by real objects. The planner has to mock a class that only the build creates,
//! but OpenAPI Generator's models are known to be beans.
//!
//! ```text
//! dto = mock(PetDto.class);  when(dto.getName()).thenReturn("Leo")    dto = new PetDto();  dto.setName("Leo")
//! ```

use lacuna_ir::scenario::{Answer, Arrangement, Check, Scenario};
use lacuna_ir::{Home, PlanType, Preparation, SourceFile, Term};
use lacuna_language::writer::Files;

use crate::java::collaborators::is_model;
use crate::java::profile::libraries::OPENAPI_GENERATOR;

pub fn with_real_models(scenario: &Scenario, files: &dyn Files, source: &SourceFile) -> Scenario {
    let mut scenario = scenario.clone();
    if !files.profile(source).has(OPENAPI_GENERATOR.name) {
        return scenario;
    }
    let root = source.facts.code.package.unwrap_or_default().as_str().split('.').take(3).collect::<Vec<_>>().join(".");
    for (position, variable) in scenario.variables.clone().into_iter().enumerate() {
        let is_generated = matches!(&variable.ty, PlanType::Named { name, .. }
            if is_model(&name.last()) && matches!(name.home, Home::Library(package) if package.starts_with(&root)));
        let only_reads = scenario.stubs().filter(|stub| stub.0.mock == position).all(|(call, answer)| {
            call.method.starts_with("get") && call.args.is_empty() && matches!(answer, Answer::Returns(_))
        });
        if is_generated && only_reads {
            make_real(&mut scenario, position, variable.ty);
        }
    }
    scenario
}

fn make_real(scenario: &mut Scenario, variable: usize, ty: PlanType) {
    let is_about_it =
        |check: &Check| matches!(check, Check::Called(call, _) | Check::NotCalled(call) if call.mock == variable);
    if scenario.checks.iter().all(is_about_it) {
        return;
    }
    scenario.checks.retain(|check| !is_about_it(check));
    let mut setters = Vec::new();
    for mut step in std::mem::take(&mut scenario.arrange) {
        match &mut step {
            Arrangement::Let(own, value) if *own == variable => {
                *value = Term::New { ty: ty.clone(), outer: None, args: Vec::new() }
            }
            Arrangement::Stub(call, Answer::Returns(values)) if call.mock == variable => {
                let setter = call.method.replacen("get", "set", 1);
                setters.push(Arrangement::Prepare(variable, Preparation::Call(setter.as_str().into(), values.clone())));
                continue;
            }
            _ => {}
        }
        scenario.arrange.push(step);
    }
    // A setter's value may be a variable that is declared after the model.
    let is_plain = |step: &Arrangement| {
        matches!(step, Arrangement::Prepare(_, Preparation::Call(_, args))
        if args.iter().all(|arg| arg.find_map(&|part| matches!(part, Term::Variable(_)).then_some(())).is_none()))
    };
    let own = scenario.arrange.iter().position(|step| matches!(step, Arrangement::Let(own, _) if *own == variable));
    let first_stub = scenario.arrange.iter().position(|step| matches!(step, Arrangement::Stub(..)));
    let at = own
        .filter(|_| setters.iter().all(is_plain))
        .map(|own| own + 1)
        .or(first_stub)
        .unwrap_or(scenario.arrange.len());
    scenario.arrange.splice(at..at, setters);
}
