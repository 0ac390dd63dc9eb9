//! Renders the variables that a test prepares before an assertion, and mocks that have only some members of their type.

use itertools::Itertools;
use lacuna_ir::{Helper, PlanType, Preparation, Sym, Term};
use lacuna_language::render::{Names, RenderResult, SetUp, comma_separated};

use super::terms::{TermRenderer, is_identifier};

pub const RESERVED: &str = "arguments await break case catch class const continue debugger default delete do else enum \
    eval export extends false finally for function if implements import in instanceof interface let new null package \
    private protected public return static super switch this throw true try typeof var void while with yield";

impl TermRenderer<'_> {
    /// Starts a new test, with no set-up statements yet. `params` are the names of its parameters, which its variables
    /// must avoid.
    pub fn open_test(&mut self, params: &[String]) {
        let taken = RESERVED.split(' ').chain(["assert", "expect"]).chain(params.iter().map(String::as_str));
        self.set_up = SetUp::new(Names::of(taken));
    }

    pub(super) fn local(&mut self, local: &Term, columns: &[String]) -> RenderResult {
        let Term::Local { name, value, steps, .. } = local else { return self.term(local, columns) };
        if let Some(variable) = self.set_up.variable_for(local) {
            return Ok(variable);
        }
        let value = self.term(value, columns)?;
        let end = self.style.formatting.semicolon;
        let variable = self.set_up.names.fresh(&[if self.imports.is_taken(name) { "" } else { name }, "subject"]);
        self.set_up.add(&format!("const {variable} = {value}{end}"));
        if steps.is_empty() {
            self.set_up.keep(local, &variable);
        }
        for step in steps {
            let (member, rest) = match step {
                Preparation::Call(name, args) => {
                    (name, format!("({})", comma_separated(args, |arg| self.term(arg, columns))?))
                }
                Preparation::Set(name, value) => (name, format!(" = {}", self.term(value, columns)?)),
            };
            self.set_up.add(&format!("{}{rest}{end}", self.member(&variable, member)));
        }
        Ok(variable)
    }

    /// Declares a constant with the first of these names that is free. `annotation` is its type with a colon, or empty.
    pub(super) fn declare(&mut self, names: &[&str], annotation: &str, value: &str) -> String {
        let is_usable = |name: &&str| is_identifier(name) && !self.imports.is_taken(name);
        let variable = self.set_up.names.fresh(&names.iter().copied().filter(is_usable).collect_vec());
        self.set_up.add(&format!("const {variable}{annotation} = {value}{}", self.style.formatting.semicolon));
        variable
    }

    pub(super) fn helped(&mut self, helper: &Helper) -> RenderResult {
        let call = format!("{}{}()", if helper.is_async { "await " } else { "" }, self.named(&helper.function, false)?);
        Ok(self.declare(&["db", "database"], "", &call))
    }

    pub(super) fn mock(&mut self, ty: &PlanType, members: &[(Sym, Term)], columns: &[String]) -> RenderResult {
        let entries = members.iter().map(|(name, value)| self.term(value, columns).map(|value| (name.as_str(), value)));
        let entries = entries.try_collect()?;
        let object = self.object(entries);
        Ok(match ty {
            _ if !self.style.has_types => object,
            PlanType::Named { args, .. } if !args.contains(&PlanType::Unnamed) => {
                format!("{object} as {}{}", if members.is_empty() { "" } else { "unknown as " }, self.ty(ty)?)
            }
            _ => format!("{object} as never"),
        })
    }

    pub(super) fn map(&mut self, ty: &PlanType, entries: &[(Term, Term)], columns: &[String]) -> RenderResult {
        let is_class = matches!(ty, PlanType::Named { name, .. } if name.last().ends_with("Map"));
        let entries = comma_separated(entries, |(key, value)| {
            let key = self.term(key, columns)?;
            let value = self.term(value, columns)?;
            Ok(if is_class { format!("[{key}, {value}]") } else { format!("{key}: {value}") })
        })?;
        Ok(if is_class {
            format!("new {}([{entries}])", self.imports.global("Map"))
        } else {
            format!("{{ {entries} }}")
        })
    }
}
