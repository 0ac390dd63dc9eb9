//! Renders the variables that a test prepares before a call, maps with entries, and fakes.

use lacuna_ir::{FakeMethod, PlanType, Preparation, Sym, Term};
use lacuna_language::render::{RenderResult, comma_separated, unwritable};

use super::terms::{TYPED, TermRenderer, UNTYPED};

impl TermRenderer<'_> {
    pub(super) fn local(&mut self, name: &str, value: &Term, steps: &[Preparation]) -> RenderResult {
        let mut variable = self.term(value, UNTYPED)?;
        // Rendering a `Term::Checked` has already put its result into a variable, so it needs no second one.
        if !matches!(value, Term::Checked(_)) {
            let value = std::mem::replace(&mut variable, self.scope.names.fresh(&[name, "value"]));
            self.scope.set_up += &format!("{variable} := {value}\n");
        }
        for step in steps {
            let statement = match step {
                Preparation::Call(name, args) => {
                    format!("{variable}.{name}({})\n", self.arguments(None, *name, args, UNTYPED)?)
                }
                Preparation::Set(name, value) => format!("{variable}.{name} = {}\n", self.term(value, TYPED)?),
            };
            self.scope.set_up += &statement;
        }
        Ok(variable)
    }

    pub(super) fn mock(&mut self, ty: &PlanType, members: &[(Sym, Term)]) -> RenderResult {
        Ok(self.fake(ty, &methods(members)?)? + "{}")
    }

    pub(super) fn map(&mut self, ty: &PlanType, entries: &[(Term, Term)]) -> RenderResult {
        let entries = comma_separated(entries, |(key, value)| {
            Ok(format!("{}: {}", self.term(key, TYPED)?, self.term(value, TYPED)?))
        })?;
        Ok(format!("{}{{{entries}}}", self.ty(ty)?))
    }
}

/// Converts the members of a mock to the methods of a fake.
fn methods(members: &[(Sym, Term)]) -> Result<Vec<FakeMethod>, String> {
    let method = |(name, answer): &(Sym, Term)| match answer.clone() {
        Term::Lambda { params, results, .. } => Ok(FakeMethod { name: *name, params, results, is_async: false }),
        _ => unwritable("a fake with a field"),
    };
    members.iter().map(method).collect()
}
