//! Renders the tests that make one call for each row: single checks, tables and properties.

use itertools::Itertools;
use lacuna_ir::{PrimitiveKind, Range, Rejection, Row};
use lacuna_language::render::{PIN_COMMENT, RenderResult, RowCheck, RowGroup, comma_separated, indented};
use lacuna_language::writer::PlacedPlan;

use super::{Head, TestRenderer, topic_of};
use crate::{COMMENTS, probing};

impl TestRenderer<'_> {
    pub(super) fn row_test(&mut self, placed: PlacedPlan, group: &RowGroup) -> RenderResult {
        self.begin_test();
        let mut head = Head::default();
        let mut body = match group.range() {
            Some(range) => self.property(placed, group, range, &mut head)?,
            None if group.suits_table() && group.accepted.is_empty() => self.table(placed, group, &mut head)?,
            None => self.one_by_one(placed, group)?,
        };
        if group.needs_pin_comment() {
            body.insert_str(0, &COMMENTS.line_comment(PIN_COMMENT));
        }
        let (topic, words) = topic_of(group.plan);
        Ok(self.add_test(topic, &format!("{words} {}", group.phrase()), head, &body, group.waits()))
    }

    fn one_by_one(&mut self, placed: PlacedPlan, group: &RowGroup) -> RenderResult {
        let mut body = String::new();
        for row in &group.accepted {
            let call = self.act(placed, &group.plan.call.filled(&row.cells))?;
            body += &format!("{}{call}\n", std::mem::take(&mut self.prelude));
        }
        for row in &group.rows {
            let call = self.act(placed, &group.plan.call.filled(&row.cells))?;
            body += &self.row_check(group, row, &call)?;
        }
        Ok(body)
    }

    pub(super) fn row_check(&mut self, group: &RowGroup, row: &Row, call: &str) -> RenderResult {
        let expected = RowGroup::pinned(row).first().map(|result| self.term(result)).transpose()?;
        self.check(group, row, call, expected)
    }

    fn check(&mut self, group: &RowGroup, row: &Row, call: &str, expected: Option<String>) -> RenderResult {
        let check = match group.check {
            RowCheck::Rejects(Rejection::Throws(class)) => self.expect_error(call, class.as_ref(), None, None)?,
            RowCheck::Rejects(Rejection::Says(message)) => self.expect_error(call, None, Some(message), None)?,
            RowCheck::Rejects(Rejection::ReturnsError(_)) => self.expect_error(call, None, None, None)?,
            RowCheck::Probe(number) => probing::probe(number, call, ""),
            RowCheck::Accepts => format!("{call}\n"),
            RowCheck::Draft if group.is_error_draft() => {
                self.expect_error(call, None, None, None)? + &self.fail(&group.placeholder(row))
            }
            RowCheck::Draft if group.plan.subject.results.is_empty() => {
                format!("{call}\n{}", self.fail(&group.placeholder(row)))
            }
            RowCheck::Draft | RowCheck::Pins => {
                let expected = expected.unwrap_or_else(|| self.string(&group.placeholder(row)));
                let whole = self.assert_equal(call, &expected);
                // Formatters break a long comparison in ways that are hard to read.
                match whole.len() + 8 > self.style.width && !self.style.is_unittest {
                    true => {
                        let result = self.local("result");
                        format!("{result} = {call}\n{}", self.assert_equal(&result, &expected))
                    }
                    false => whole,
                }
            }
        };
        Ok(std::mem::take(&mut self.prelude) + &check)
    }

    fn table(&mut self, placed: PlacedPlan, group: &RowGroup, head: &mut Head) -> RenderResult {
        let cells = |row: &Row| [&row.cells[..], RowGroup::pinned(row).get(..1).unwrap_or_default()].concat();
        let row = |row: &&Row| match &cells(row)[..] {
            [only] => self.term(only),
            several => Ok(format!("({})", self.terms(several)?)),
        };
        let rows = comma_separated(&group.rows, row)?;
        // A cell that takes statements to build cannot stand in a table.
        if !std::mem::take(&mut self.prelude).is_empty() {
            self.begin_test();
            return self.one_by_one(placed, group);
        }
        // The call is rendered once for its imports, so that no column takes the name of one.
        self.import_for_call(placed, group)?;
        self.variables = group.plan.columns.iter().map(|column| self.local(&column.name)).collect();
        let expected = (group.check == RowCheck::Pins).then(|| self.local("expected"));
        let names = self.variables.iter().chain(&expected).cloned().collect_vec();
        let call = self.act(placed, &group.plan.call)?;
        let check = self.check(group, group.rows[0], &call, expected)?;
        if self.style.is_unittest {
            let labels = self.variables.iter().map(|name| format!("{name}={name}")).join(", ");
            let case = format!("with self.subTest({labels}):\n{}", indented(&check));
            return Ok(format!("cases = [{rows}]\nfor {} in cases:\n{}", names.join(", "), indented(&case)));
        }
        let quoted = names.iter().map(|name| self.string(name)).join(", ");
        let columns = if names.len() == 1 { quoted } else { format!("({quoted})") };
        head.decorators = format!("@{}.mark.parametrize({columns}, [{rows}])\n", self.imports.module("pytest"));
        head.params = names;
        Ok(check)
    }

    fn import_for_call(&mut self, placed: PlacedPlan, group: &RowGroup) -> Result<(), String> {
        self.act(placed, &group.plan.call.filled(&group.rows[0].cells))?;
        self.prelude.clear();
        self.begin_test();
        Ok(())
    }

    fn property(&mut self, placed: PlacedPlan, group: &RowGroup, range: Range, head: &mut Head) -> RenderResult {
        let (strategy, ends) = match range.primitive.kind {
            _ if range.is_length => ("text", ["min_size", "max_size"]),
            PrimitiveKind::Float { .. } => ("floats", ["min_value", "max_value"]),
            _ => ("integers", ["min_value", "max_value"]),
        };
        let bounds = ends.into_iter().zip([range.least, range.greatest]);
        let bounds = bounds.filter_map(|(end, bound)| Some(format!("{end}={}", bound?))).join(", ");
        let (given, strategies) =
            (self.imports.member("hypothesis", "given"), self.imports.member("hypothesis", "strategies"));
        let name = self.local(&group.plan.columns[0].name);
        head.decorators = format!("@{given}({name}={strategies}.{strategy}({bounds}))\n");
        (head.params, self.variables) = (vec![name.clone()], vec![name]);
        let call = self.act(placed, &group.plan.call)?;
        self.row_check(group, group.rows[0], &call)
    }
}
