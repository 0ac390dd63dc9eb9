//! Renders interaction tests with the mock functions of Vitest and Jest.

use itertools::Itertools;
use lacuna_ir::{Interaction, Passed, PlanType, Term, TypeKind, Verification};
use lacuna_language::render::{RenderResult, RowGroup, unwritable};

use super::runner::Runner;
use super::style::Assertions;
use super::suites::TestRenderer;

impl TestRenderer<'_> {
    /// Renders the body of an interaction test.
    pub fn interaction(&mut self, row_group: &RowGroup, interaction: &Interaction) -> RenderResult {
        let style = self.terms.style;
        let plan = row_group.plan;
        let row = row_group.rows[0];
        if !style.runner.is_like_jest() || style.assertions != Assertions::Expect {
            return Err("the tests beside it do not use the `expect` of Vitest or Jest".into());
        }
        // Render every term once first, so that no variable shadows a name that is imported later.
        let blanks = vec![String::new(); plan.columns.len()];
        row.cells.iter().chain([&plan.call]).try_for_each(|term| self.terms.term(term, &blanks).map(drop))?;
        self.terms.open_test(&["vi".into(), "jest".into()]);
        let (mut variables, mut spies) = (Vec::new(), vec![String::new(); interaction.calls.len()]);
        for (position, (column, cell)) in plan.columns.iter().zip(&row.cells).enumerate() {
            let mut cell = cell.clone();
            let mut names = variables.clone();
            if let Term::Mock { members, .. } = &mut cell {
                for (call, spy) in interaction.calls.iter().zip(&mut spies).filter(|it| it.0.mock == position) {
                    let member =
                        members.iter_mut().find(|member| member.0 == call.method).ok_or("a mock lacks a method")?;
                    let function = self.mock_function(&member.1, &variables)?;
                    *spy = self.terms.declare(&[&call.method, &format!("{}Mock", call.method), "spy"], "", &function);
                    member.1 = Term::Variable(names.len());
                    names.push(spy.clone());
                }
            }
            let value = self.terms.term(&cell, &names)?;
            // In a variable, a literal loses the type that it would get as an argument, so it needs an annotation.
            let shows_type =
                matches!(cell, Term::New { .. } | Term::Mock { .. } | Term::Call { .. } | Term::Method { .. });
            variables.push(match self.terms.set_up.names.has(&value) {
                true => value,
                false if shows_type || !style.has_types => self.terms.declare(&[&column.name, "value"], "", &value),
                false => {
                    let ty = format!(": {}", self.terms.ty(&column.ty)?);
                    self.terms.declare(&[&column.name, "value"], &ty, &value)
                }
            });
            self.terms.set_up.forget();
        }
        let call = self.terms.term(&plan.call, &variables)?;
        let mut checks = Vec::new();
        for (call, spy) in interaction.calls.iter().zip(&spies) {
            checks.extend(self.verification(call, spy, &variables)?);
        }
        checks.extend(interaction.is_draft.then(|| self.failure(&row_group.placeholder(row))));
        let wait = if plan.subject.is_async { "await " } else { "" };
        let end = style.semicolon;
        let checks: String = checks.iter().map(|check| format!("{check}{end}\n")).collect();
        Ok(format!("{}\n{wait}{call}{end}\n\n{checks}", self.terms.set_up.take()))
    }

    fn mock_function(&mut self, answer: &Term, variables: &[String]) -> RenderResult {
        let style = self.terms.style;
        let (library, is_global) = match style.runner {
            Runner::Vitest => (self.runner_function(&["vi"])?, false),
            // In a native ES module, `jest` is not a global.
            _ if style.is_module => (self.terms.imports.of_library(style.runner.module(), "jest"), false),
            _ => (self.runner_function(&["jest"])?, style.has_globals),
        };
        let Term::Lambda { results, .. } = answer else { return unwritable("a mock with a field") };
        Ok(match results.first().map(|result| &result.1) {
            None => format!("{library}.fn()"),
            // With the types of `@jest/globals`, `mockResolvedValue` accepts no value on an untyped mock.
            Some(Term::Call { function, args, .. })
                if function.path[..] == ["Promise", "resolve"] && (is_global || style.runner == Runner::Vitest) =>
            {
                let value = args.first().map_or(Ok("undefined".into()), |value| self.terms.term(value, variables))?;
                format!("{library}.fn().mockResolvedValue({value})")
            }
            Some(result) => format!("{library}.fn().mockReturnValue({})", self.terms.term(result, variables)?),
        })
    }

    fn verification(&mut self, call: &Verification, spy: &str, variables: &[String]) -> Result<Vec<String>, String> {
        let expect = self.runner_function(&["expect"])?;
        let expected = |(_, passed): &(PlanType, Passed)| {
            Ok::<_, String>(match passed {
                Passed::Equal(value) => Some(self.terms.term(value, variables)?),
                Passed::Having(fields) => {
                    let record = Term::Record { ty: PlanType::Unnamed, fields: fields.clone() };
                    Some(format!("{expect}.objectContaining({})", self.terms.term(&record, variables)?))
                }
                Passed::Present(Some(PlanType::Named { name, kind: Some(TypeKind::Class), .. })) => {
                    Some(format!("{expect}.any({})", self.terms.named(name, false)?))
                }
                Passed::Present(_) => Some(format!("{expect}.anything()")),
                Passed::Anything => None,
            })
        };
        let args: Vec<_> = call.args.iter().map(expected).try_collect()?;
        let mut checks = vec![format!("{expect}({spy}).toHaveBeenCalledTimes({})", call.times)];
        match args.iter().cloned().collect::<Option<Vec<_>>>() {
            Some(all) if all.is_empty() => {}
            Some(all) => checks.push(format!("{expect}({spy}).toHaveBeenCalledWith({})", all.join(", "))),
            // No matcher accepts both `undefined` and any value, so the known arguments are checked one by one.
            None => checks.extend(args.iter().enumerate().filter_map(|(position, arg)| {
                Some(format!("{expect}({spy}.mock.calls[0]?.[{position}]).toEqual({})", arg.as_ref()?))
            })),
        }
        Ok(checks)
    }
}
