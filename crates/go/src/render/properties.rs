//! Renders a property over a range of values as a rapid check, or without rapid as a fuzz test.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::{PlanType, Range};
use lacuna_language::render::{RenderResult, RowGroup, block};

use super::functions::TestRenderer;
use super::terms::text;
use crate::profile::libraries::RAPID;

impl TestRenderer<'_> {
    /// Renders a whole property test. `param` is the declaration of its `*testing.T`.
    pub fn property(&mut self, row_group: &RowGroup, range: Range, name: &str, param: &str) -> RenderResult {
        let plan = row_group.plan;
        let preferred_name =
            format!("{}{}", plan.topic, if range.is_length { " length" } else { "" }).to_lower_camel_case();
        let variable = self.terms.scope.names.fresh(&[&preferred_name, "input"]);
        let mut column = variable.clone();
        if range.is_length {
            column = format!("{}(\"a\", {column})", self.terms.imports.standard("strings", "Repeat")?);
        }
        if let [own] = &plan.columns[..]
            && matches!(own.ty, PlanType::Named { .. })
        {
            column = format!("{}({column})", self.terms.ty(&own.ty)?);
        }
        self.terms.scope.columns = vec![column];
        let wanted = self.wanted(row_group, row_group.rows[0])?;
        let check = self.check(row_group, row_group.rows[0], &plan.call, &wanted)?;
        match (self.style.has_rapid, self.style.has_fuzzing) {
            (true, _) => {
                let body = self.opening() + &self.rapid(range, &variable, &check)?;
                Ok(block(&format!("func {name}({param})"), &body, ""))
            }
            (_, true) => self.fuzz(range, name, param, &variable, &check),
            _ => Err("the module does not depend on rapid, and fuzz tests need Go 1.18".into()),
        }
    }

    fn rapid(&mut self, range: Range, variable: &str, check: &str) -> RenderResult {
        let kind =
            if range.primitive.name == "rune" { "Int32".into() } else { range.primitive.name.to_upper_camel_case() };
        let form = match (range.least, range.greatest) {
            (Some(_), Some(_)) => "Range",
            (Some(_), None) => "Min",
            (None, _) => "Max",
        };
        let mut named = |name: &str| self.terms.imports.standard(RAPID.imports, name);
        let run = named("Check")?;
        let handle = named("T")?;
        let generator = named(&format!("{kind}{form}"))?;
        let t = &self.terms.scope.t;
        let ends = range.least.iter().chain(&range.greatest).join(", ");
        let body = format!("{variable} := {generator}({ends}).Draw({t}, {})\n{check}", text(variable));
        Ok(block(&format!("{run}({t}, func({t} *{handle})"), &body, ")"))
    }

    /// Renders a fuzz test named `name`. `param` declares its `*testing.T`, `variable` names the fuzzed input, and
    /// `check` holds the statements that test that input. The ends of the range are the seeds, so a plain `go test`
    /// runs them.
    fn fuzz(&mut self, range: Range, name: &str, param: &str, variable: &str, check: &str) -> RenderResult {
        let f = self.terms.scope.names.fresh(&["f", "fuzzer"]);
        let ty = range.primitive.name;
        let seed =
            |end: &i64| if ty == "int" { format!("{f}.Add({end})\n") } else { format!("{f}.Add({ty}({end}))\n") };
        let seeds = range.least.iter().chain(&range.greatest).dedup().map(seed).join("");
        let below = range.least.map(|least| format!("{variable} < {least}"));
        let outside =
            below.into_iter().chain(range.greatest.map(|greatest| format!("{variable} > {greatest}"))).join(" || ");
        let skip = block(&format!("if {outside}"), &format!("{}.Skip(\"outside the range\")", self.terms.scope.t), "");
        let target = block(&format!("{f}.Fuzz(func({param}, {variable} {ty})"), &(skip + check), ")");
        let head = format!("func {name}({f} *{})", self.terms.imports.standard("testing", "F")?);
        Ok(block(&head, &(seeds + &target), ""))
    }
}
