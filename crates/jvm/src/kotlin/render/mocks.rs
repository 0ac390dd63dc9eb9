//! Renders the values that need statements to build: prepared variables, fakes and mocks.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{FakeMethod, Modifiers, PlanType, Preparation, Profile, SourceFile, Sym, Term};
use lacuna_language::render::{Names, RenderResult, SetUp, comma_separated, indented, unwritable};

use super::terms::{TermRenderer, non_null};
use crate::java::profile::libraries as java;
use crate::kotlin::imports::escaped;
use crate::kotlin::profile::{MOCKITO_KOTLIN, MOCKK};

/// Names that a variable must not shadow: top-level packages, and a lambda's `it`.
const RESERVED: [&str; 9] = ["com", "io", "it", "jakarta", "java", "javax", "kotlin", "kotlinx", "org"];

pub const MOCKITO: &str = "org.mockito.Mockito";
pub const BDD_MOCKITO: &str = "org.mockito.BDDMockito";

#[derive(Clone, Copy, PartialEq)]
pub enum MockLibrary {
    MockK,
    /// mockito-kotlin, whose package depends on its version.
    MockitoKotlin(&'static str),
    Mockito,
}

impl MockLibrary {
    /// The library for new mocks in a module. `file` is the test file that gets them, if it exists.
    pub fn of(profile: &Profile, file: Option<&SourceFile>) -> MockLibrary {
        let uses_mockito = file.is_some_and(|file| java::MOCKITO.is_imported_by(file) && !MOCKK.is_imported_by(file));
        let is_at_least_3 = |version: &str| lacuna_ir::is_at_least(version, &[3]);
        match profile.library(MOCKITO_KOTLIN.name) {
            _ if profile.has(MOCKK.name) && !uses_mockito => MockLibrary::MockK,
            Some(library) if library.version.as_deref().and_then(is_at_least_3) == Some(false) => {
                MockLibrary::MockitoKotlin("com.nhaarman.mockitokotlin2")
            }
            Some(_) => MockLibrary::MockitoKotlin("org.mockito.kotlin"),
            None if profile.has(java::MOCKITO.name) => MockLibrary::Mockito,
            None => MockLibrary::MockK,
        }
    }
}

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

    /// Renders a mock without stubs. With `is_inferred`, the context shows its type.
    pub fn new_mock(&mut self, ty: &PlanType, is_inferred: bool) -> RenderResult {
        let class = self.ty(non_null(ty))?;
        let type_args = if is_inferred { String::new() } else { format!("<{class}>") };
        Ok(match self.mock_library {
            MockLibrary::MockK => format!("{}{type_args}()", self.imports.name("io.mockk", "mockk")),
            _ if self.is_final(ty) && !self.mocks_final_classes() => {
                return Err(format!("`{class}` is final, and Mockito mocks final classes only since version 5"));
            }
            MockLibrary::MockitoKotlin(package) => format!("{}{type_args}()", self.imports.name(package, "mock")),
            MockLibrary::Mockito if class.contains('<') => return unwritable("an unchecked cast of a mock"),
            MockLibrary::Mockito => format!("{}({class}::class.java)", self.imports.name(MOCKITO, "mock")),
        })
    }

    fn mocks_final_classes(&self) -> bool {
        let profile = self.files.profile(self.source);
        let libraries = [MOCKITO_KOTLIN.name, java::MOCKITO.name].into_iter().filter_map(|name| profile.library(name));
        libraries.filter_map(|library| lacuna_ir::is_at_least(library.version.as_deref()?, &[5])).any(|holds| holds)
    }

    pub(super) fn mock(&mut self, ty: &PlanType, members: &[(Sym, Term)], columns: &[String]) -> RenderResult {
        if let PlanType::Nullable(inner) = ty {
            return self.mock(inner, members, columns);
        }
        let PlanType::Named { name, .. } = ty else { return unwritable("a mock of a type without a name") };
        let mock = match self.mock_library {
            MockLibrary::MockK => {
                format!("{}<{}>(relaxed = true)", self.imports.name("io.mockk", "mockk"), self.ty(ty)?)
            }
            _ if members.is_empty() => self.new_mock(ty, false)?,
            _ => return unwritable("a Mockito stub for any arguments"),
        };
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
