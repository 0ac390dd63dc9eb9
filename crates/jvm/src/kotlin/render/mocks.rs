//! Renders the values that need statements to build: prepared variables, fakes, and MockK's mocks.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{FakeMethod, Modifiers, PlanType, Preparation, Sym, Term};
use lacuna_language::render::{Names, RenderResult, SetUp, comma_separated, indented, unwritable};

use super::terms::TermRenderer;
use crate::kotlin::imports::escaped;

/// Names that a variable must not shadow: top-level packages, and a lambda's `it`.
const RESERVED: [&str; 9] = ["com", "io", "it", "jakarta", "java", "javax", "kotlin", "kotlinx", "org"];

impl TermRenderer<'_> {
    pub fn open_test(&mut self) {
        self.set_up = SetUp::new(Names::of(RESERVED));
    }

    pub(super) fn local(&mut self, local: &Term, columns: &[String]) -> RenderResult {
        let Term::Local { name, value, steps, .. } = local else { return self.term(local, columns) };
        if let Some(variable) = self.set_up.variable_for(local) {
            return Ok(variable);
        }
        let value = self.term(value, columns)?;
        let variable = self.declare(name, &value);
        if steps.is_empty() {
            self.set_up.keep(local, &variable);
        }
        for step in steps {
            let statement = match step {
                Preparation::Call(method, args) => {
                    format!(
                        "{variable}.{}({})",
                        escaped(method),
                        self.arguments(Some(self.source), *method, args, columns)?
                    )
                }
                Preparation::Set(field, value) => {
                    format!("{variable}.{} = {}", escaped(field), self.term(value, columns)?)
                }
            };
            self.set_up.add(&statement);
        }
        Ok(variable)
    }

    pub(super) fn declare(&mut self, name: &str, value: &str) -> String {
        let variable = escaped(&self.set_up.names.fresh(&[&name.to_lower_camel_case(), "value"]));
        self.set_up.add(&format!("val {variable} = {value}"));
        variable
    }

    pub(super) fn lambda(&mut self, params: usize, results: &[(PlanType, Term)], columns: &[String]) -> RenderResult {
        let head = if params > 1 { format!(" {} ->", vec!["_"; params].join(", ")) } else { String::new() };
        Ok(match results.first() {
            Some((_, result)) => format!("{{{head} {} }}", self.term(result, columns)?),
            None if head.is_empty() => "{}".into(),
            None => format!("{{{head} }}"),
        })
    }

    /// Renders a fake as an anonymous object. An object that spans lines would make a call hard to read, so it gets a
    /// variable.
    pub(super) fn fake(
        &mut self,
        fake: &Term,
        ty: &PlanType,
        methods: &[FakeMethod],
        columns: &[String],
    ) -> RenderResult {
        let PlanType::Named { name, .. } = ty else { return unwritable("a stand-in for a type without a name") };
        if let Some(variable) = self.set_up.variable_for(fake) {
            return Ok(variable);
        }
        let members: String = methods.iter().map(|method| self.fake_method(name, method, columns)).try_collect()?;
        let body = if members.is_empty() { members } else { format!("\n{}", indented(&members)) };
        let object = format!("object : {} {{{body}}}", self.ty(ty)?);
        let variable = self.declare(&name.last(), &object);
        self.set_up.keep(fake, &variable);
        Ok(variable)
    }

    fn fake_method(&mut self, interface: &lacuna_ir::Named, method: &FakeMethod, columns: &[String]) -> RenderResult {
        // An override whose parameters have other names gets a warning, which some builds take for an error.
        let declared = self.home(interface).map(|file| &file.facts.code).and_then(|code| {
            let is_it = |it: &&lacuna_ir::Function| it.name == method.name && it.params.len() == method.params.len();
            Some(code.functions.iter().find(is_it)?.params.iter().map(|&param| &code[param]).collect_vec())
        });
        let params = comma_separated(method.params.iter().enumerate(), |(position, ty)| {
            let param = declared.as_ref().map(|params| params[position]);
            let name = param.map_or(format!("argument{position}"), |param| escaped(&param.name));
            match (ty, param.is_some_and(|param| param.modifiers.contains(Modifiers::VARIADIC))) {
                (PlanType::List(element), true) => Ok(format!("vararg {name}: {}", self.ty(element)?)),
                _ => Ok(format!("{name}: {}", self.ty(ty)?)),
            }
        })?;
        let body = match method.results.first() {
            Some((ty, value)) => format!(": {} = {}", self.ty(ty)?, self.term(value, columns)?),
            None => " {}".into(),
        };
        let suspend = if method.is_async { "suspend " } else { "" };
        Ok(format!("override {suspend}fun {}({params}){body}\n", escaped(&method.name)))
    }

    pub(super) fn mock(&mut self, ty: &PlanType, members: &[(Sym, Term)], columns: &[String]) -> RenderResult {
        if let PlanType::Nullable(inner) = ty {
            return self.mock(inner, members, columns);
        }
        let PlanType::Named { name, .. } = ty else { return unwritable("a mock of a type without a name") };
        let mock = format!("{}<{}>(relaxed = true)", self.imports.name("io.mockk", "mockk"), self.ty(ty)?);
        if members.is_empty() {
            return Ok(mock);
        }
        let variable = self.declare(&name.last(), &mock);
        for (method, answer) in members {
            let Term::Lambda { params, results, .. } = answer else { return unwritable("a mock with a field") };
            let Some((_, result)) = results.first() else { continue };
            let functions = self.home(name).into_iter().flat_map(|file| &file.facts.code.functions);
            let namesakes = functions.filter(|it| it.name == *method).collect_vec();
            // A method that is inherited from another file may suspend, so it gets `coEvery` too.
            let is_plain =
                !namesakes.is_empty() && namesakes.iter().all(|it| !it.modifiers.contains(Modifiers::SUSPENDS));
            let every = self.imports.name("io.mockk", if is_plain { "every" } else { "coEvery" });
            let (matchers, result) = (vec!["any()"; params.len()].join(", "), self.term(result, columns)?);
            self.set_up.add(&format!("{every} {{ {variable}.{}({matchers}) }} returns {result}", escaped(method)));
        }
        Ok(variable)
    }
}
