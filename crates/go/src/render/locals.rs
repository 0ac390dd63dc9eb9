//! Renders the variables that a test prepares before a call, maps with entries, and fakes.

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::{FakeMethod, PlanType, Preparation, Sym, Term};
use lacuna_language::render::{RenderResult, block, comma_separated, file_stem, unwritable};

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

    /// Finds or declares a fake type with these methods, and returns its name. The type embeds the interface to get the
    /// other methods.
    pub(super) fn fake(&mut self, ty: &PlanType, methods: &[FakeMethod]) -> RenderResult {
        let interface =
            if let PlanType::Named { name, .. } = ty { name.last().to_upper_camel_case() } else { "Value".into() };
        let answered = methods.iter().map(|method| method.name.to_upper_camel_case()).join("And");
        let file = file_stem(&self.imports.source.path).to_upper_camel_case();
        let names =
            [format!("fake{interface}"), format!("fake{interface}With{answered}"), format!("fake{file}{interface}")];
        let names = names.iter().map(String::as_str).filter(|name| !name.ends_with("With")).collect_vec();
        for name in &names {
            if self.package.has(&self.clone().fake_declaration(name, ty, methods)?)
                && self.has_methods(name, methods.len())
            {
                return Ok((*name).into());
            }
        }
        let name = self.imports.declared.fresh(&names);
        let code = self.fake_declaration(&name, ty, methods)?;
        self.package.added.push(code);
        Ok(name)
    }

    /// Whether the package's type of this name has exactly this number of methods.
    fn has_methods(&self, name: &str, count: usize) -> bool {
        self.package.count(&format!("\nfunc ({name}) ")) == count
    }

    fn fake_declaration(&mut self, name: &str, ty: &PlanType, methods: &[FakeMethod]) -> RenderResult {
        let mut code = format!("type {name} struct{{ {} }}\n", self.ty(ty)?);
        let set_up = self.scope.set_up.len();
        // The type is declared outside the test, so it cannot use the test's variables.
        let columns = std::mem::take(&mut self.scope.columns);
        for method in methods {
            let signature = self.signature(&method.params, method.results.iter().map(|result| &result.0))?;
            let head = format!("\nfunc ({name}) {}{signature}", method.name);
            code += &self
                .returned(&method.results)?
                .map_or_else(|| format!("{head} {{}}\n"), |body| block(&head, &body, ""));
        }
        self.scope.columns = columns;
        if self.scope.set_up.len() != set_up {
            return unwritable("a fake whose result may fail to be built");
        }
        Ok(code)
    }

    pub(super) fn map(&mut self, ty: &PlanType, entries: &[(Term, Term)]) -> RenderResult {
        let (keys, values) = match ty {
            PlanType::Map(key, value) => (self.ty(key)?, self.ty(value)?),
            _ => Default::default(),
        };
        let entries = comma_separated(entries, |(key, value)| {
            Ok(format!("{}: {}", self.element(key, &keys)?, self.element(value, &values)?))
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
