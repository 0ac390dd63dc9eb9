//! Names a scenario's variables the way Go code does.

use heck::ToSnakeCase;
use lacuna_ir::scenario::{Scenario, Variable};
use lacuna_ir::{Home, PlanType, Subject};
use lacuna_language::render::Names;

use super::fixture::{lower_first, type_name};
use super::stub_types::GENERIC_NOUNS;
use crate::render::functions::with_initialisms;

/// Reserves a name for each variable. If a type or a package has the planned name, its last word may do.
pub fn variable_names(scenario: &Scenario, subject: &Subject, taken: &mut Names) -> Vec<String> {
    let receiver = scenario.fixture.as_ref().map(|fixture| fixture.subject);
    let name = |(position, variable): (usize, &Variable)| {
        let planned = qualified_name(variable, subject).unwrap_or_else(|| variable.name.clone());
        let words = planned.to_snake_case().replace('_', " ");
        let whole = with_initialisms(&words);
        let last = words.rsplit(' ').next().unwrap_or_default();
        let fallback = if receiver == Some(position) { "subject".into() } else { format!("test{whole}") };
        let mocked = type_name(&variable.ty).filter(|_| variable.interface.is_some());
        taken.fresh(&[&lower_first(&whole), last, &mocked.map_or(last.into(), |name| lower_first(&name)), &fallback])
    };
    scenario.variables.iter().enumerate().map(name).collect()
}

/// `bookUseCase` for a mock of another package's `book.UseCase` that is only named after its type.
fn qualified_name(variable: &Variable, subject: &Subject) -> Option<String> {
    let PlanType::Named { name, .. } = &variable.ty else { return None };
    let package_of = |home: &Home| if let Home::Workspace { package, .. } = home { *package } else { None };
    let package = package_of(&name.home).filter(|&own| Some(own) != package_of(&subject.name.home))?;
    let noun = name.last();
    let rest = variable.name.to_lowercase().strip_suffix(&noun.to_lowercase())?.to_owned();
    let is_generic =
        GENERIC_NOUNS.contains(&noun.as_str()) && ["", "other", "third", "fourth"].contains(&rest.as_str());
    (is_generic && variable.interface.is_some())
        .then(|| format!("{} {noun}", package.rsplit('/').next().unwrap_or_default()))
}
