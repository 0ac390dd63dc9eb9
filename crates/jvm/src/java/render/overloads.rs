//! Decides whether a `null` argument needs a cast to tell the compiler which overload is meant.

use itertools::Itertools;
use lacuna_ir::{Home, Modifiers, Named, PlanType, Sym, Term};
use lacuna_language::writer::Files;

use super::style::is_marked;

/// The class in which a method call on this receiver is looked up, if the term shows it.
pub fn class_of<'t>(receiver: &'t Term, variables: &'t [PlanType]) -> Option<&'t Named> {
    match receiver {
        Term::Variable(position) if let Some(PlanType::Named { name, .. }) = variables.get(*position) => Some(name),
        Term::New { ty: PlanType::Named { name, .. }, .. } | Term::Local { ty: PlanType::Named { name, .. }, .. } => {
            Some(name)
        }
        _ => None,
    }
}

/// Whether the name and the number of arguments alone select one method. A constructor has the name of its class.
pub fn is_unambiguous(files: &dyn Files, class: &Named, name: Sym, arguments: usize) -> bool {
    let Home::Workspace { file, .. } = &class.home else { return false };
    let Some(code) = files.source(file).map(|file| &file.facts.code) else { return false };
    let namesakes = || code.functions.iter().filter(|function| function.name == name);
    let is_variadic = namesakes().flat_map(|it| &it.params).any(|&it| code[it].modifiers.contains(Modifiers::VARIADIC));
    let fitting = namesakes().filter(|function| function.params.len() == arguments);
    if is_variadic {
        return false;
    }
    let Ok(only) = fitting.exactly_one() else { return false };
    let Some(owner) = only.parent.as_type().map(|owner| &code[owner]) else { return false };
    let implements = owner.supertypes.len() == 1
        && files.source(file).is_some_and(|it| is_marked(it, &only.annotations, "Override"));
    // The call still counts as ambiguous if a supertype may have overloads, or if the compiler may need the cast to
    // infer a type argument.
    owner.name == class.last()
        && only.type_params.is_empty()
        && (name == owner.name && owner.type_params.is_empty()
            || name != owner.name && (owner.supertypes.is_empty() || implements))
}
