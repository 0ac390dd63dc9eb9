//! Renders interaction tests. A spy is a small type whose methods call function fields, so it needs no library and no
//! generated code.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::{FakeMethod, Interaction, Passed, PlanType, Sym, Term, Verification};
use lacuna_language::render::{RenderResult, RowGroup, block, comma_separated, unwritable};

use super::checks::ExpectedValue;
use super::functions::TestRenderer;
use super::terms::{TermRenderer, UNTYPED, text};

impl TestRenderer<'_> {
    /// Renders the body of an interaction test.
    pub fn interaction(&mut self, row_group: &RowGroup, interaction: &Interaction) -> RenderResult {
        let plan = row_group.plan;
        let row = row_group.rows[0];
        let any = if self.style.has_any { "any" } else { "interface{}" };
        let log = |call: &Verification| {
            self.terms.scope.names.fresh(&[&format!("{}Calls", call.method.to_lower_camel_case())])
        };
        let logs = interaction.calls.iter().map(log).collect_vec();
        for (position, (column, cell)) in plan.columns.iter().zip(&row.cells).enumerate() {
            let variable = match cell {
                Term::Mock { ty, members } => {
                    let watched = interaction.calls.iter().zip(&logs).filter(|it| it.0.mock == position).collect_vec();
                    self.terms.spy(&column.name, ty, members, &watched, any)?
                }
                Term::Local { .. } => self.terms.term(cell, UNTYPED)?,
                _ => self.terms.local(&column.name, cell, &[])?,
            };
            self.terms.scope.columns.push(variable);
        }
        let call = self.terms.term(&plan.call, UNTYPED)?;
        let ignored = vec!["_".to_owned(); plan.subject.results.len()];
        let call = self.assignment(&plan.subject, &ignored, plan.subject.returns_error, &call)
            + &self.has_no_error(&plan.subject)?;
        let mut checks = String::new();
        for (call, log) in interaction.calls.iter().zip(&logs) {
            let expected = comma_separated(compared(call), |arg| self.terms.term(arg.1, UNTYPED))?;
            let wanted = match expected.is_empty() {
                true => ExpectedValue { code: call.times.to_string(), is_comparable: true, is_constant: true },
                false => {
                    let code = format!("[][]{any}{{{}}}", vec![format!("{{{expected}}}"); call.times].join(", "));
                    ExpectedValue { code, is_comparable: false, is_constant: false }
                }
            };
            self.terms.scope.checked = Some(format!("calls of {}", call.method));
            checks += &self.comparison(&plan.subject, log, &wanted, &PlanType::Unnamed)?;
        }
        if interaction.is_draft {
            checks += &format!("{}.Error({})\n", self.terms.scope.t, text(&row_group.placeholder(row)));
        }
        Ok(format!("{}\n{call}\n{checks}", self.terms.scope.set_up))
    }
}

/// The arguments whose values are known, with their positions.
fn compared(call: &Verification) -> impl Iterator<Item = (usize, &Term)> {
    call.args
        .iter()
        .enumerate()
        .filter_map(|(at, arg)| if let Passed::Equal(value) = &arg.1 { Some((at, value)) } else { None })
}

impl TermRenderer<'_> {
    /// Declares a variable that holds a spy for the interface `ty`, and returns the variable's name, which is based on
    /// `name`. `members` are the stubbed methods. `watched` pairs each call to verify with the variable that records
    /// it. `any` is how this Go version spells the empty interface.
    fn spy(
        &mut self,
        name: &str,
        ty: &PlanType,
        members: &[(Sym, Term)],
        watched: &[(&Verification, &String)],
        any: &str,
    ) -> RenderResult {
        let methods = super::locals::methods(members)?;
        let class = self.spy_type(ty, &methods)?;
        let variable = self.scope.names.fresh(&[name, "spy"]);
        self.scope.set_up += &format!("{variable} := &{class}{{}}\n");
        for method in &methods {
            let watch = watched.iter().find(|it| it.0.method == method.name);
            let noted = watch.iter().flat_map(|it| compared(it.0)).map(|arg| arg.0).collect_vec();
            let mut body = match watch {
                Some((_, log)) if noted.is_empty() => {
                    self.scope.set_up += &format!("{log} := 0\n");
                    format!("{log}++\n")
                }
                Some((_, log)) => {
                    self.scope.set_up += &format!("var {log} [][]{any}\n");
                    format!(
                        "{log} = append({log}, []{any}{{{}}})\n",
                        noted.iter().map(|at| format!("arg{at}")).join(", ")
                    )
                }
                None => String::new(),
            };
            body.extend(self.returned(&method.results)?);
            let signature = match noted.is_empty() {
                true => self.signature(&method.params, method.results.iter().map(|result| &result.0))?,
                false => self.named_signature(method, |position| noted.contains(&position))?,
            };
            let head = format!("{variable}.on{} = func{signature}", method.name);
            self.scope.set_up += &if body.is_empty() { format!("{head} {{}}\n") } else { block(&head, &body, "") };
        }
        Ok(variable)
    }

    fn named_signature(&mut self, method: &FakeMethod, is_read: impl Fn(usize) -> bool) -> RenderResult {
        let params = comma_separated(method.params.iter().enumerate(), |(position, ty)| {
            Ok(format!("{} {}", if is_read(position) { format!("arg{position}") } else { "_".into() }, self.ty(ty)?))
        })?;
        let results = self.signature(&[], method.results.iter().map(|result| &result.0))?;
        Ok(format!("({params}{}", &results[1..]))
    }

    /// Declares a spy type with these methods, unless an earlier test has, and returns its name. The type embeds the
    /// interface to get the other methods.
    fn spy_type(&mut self, ty: &PlanType, methods: &[FakeMethod]) -> RenderResult {
        let PlanType::Named { name: interface, .. } = ty else { return unwritable("a spy for a type without a name") };
        if methods.iter().any(|method| method.name == interface.last()) {
            return unwritable("a spy whose method is named like its interface");
        }
        // Spies that differ only in their stubbed results share one type.
        let shape = |method: &FakeMethod| FakeMethod { results: Vec::new(), ..method.clone() };
        let key = (PlanType::Pointer(Box::new(ty.clone())), methods.iter().map(shape).collect_vec());
        if let Some((_, name, _)) = self.fakes.iter().find(|fake| fake.0 == key) {
            return Ok(name.clone());
        }
        let name = self.imports.declared.fresh(&[&format!("spy{}", interface.last().to_upper_camel_case())]);
        let width = methods.iter().map(|method| method.name.chars().count()).max().unwrap_or_default();
        let mut fields = self.ty(ty)? + "\n";
        let mut functions = String::new();
        for method in methods {
            let signature = self.signature(&method.params, method.results.iter().map(|result| &result.0))?;
            fields += &format!("on{:width$} func{signature}\n", method.name.as_str());
            let head = format!("\nfunc (spy *{name}) {}{}", method.name, self.named_signature(method, |_| true)?);
            let args = (0..method.params.len()).map(|position| format!("arg{position}")).join(", ");
            let start = if method.results.is_empty() { "" } else { "return " };
            functions += &block(&head, &format!("{start}spy.on{}({args})", method.name), "");
        }
        self.fakes.push((key, name.clone(), block(&format!("type {name} struct"), &fields, "") + &functions));
        Ok(name)
    }
}
