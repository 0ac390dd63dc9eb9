//! Executes the library calls that convert between numbers, strings and dates.
//!
//! ```text
//! Math.round(12.5)                                  13
//! new Date('2020-01-01T00:00:00Z').toISOString()    '2020-01-01T00:00:00.000Z'
//! ```

use lacuna_ir::sym;
use lacuna_language::library::{Aggregate, Converting, Family, TimeForm};

use super::{Data, Flow, ForeignOrigin, PathExecutor, Source, Value};
use crate::calendar::{SECOND, Time};

/// The greatest number that rounds to an exact integer.
const MAX_ROUNDED: f64 = 9e15;

impl PathExecutor<'_> {
    pub(super) fn convert(&mut self, node: lacuna_ir::NodeKey, how: Converting, operands: &[Value]) -> Flow {
        let first = operands.first().map(|first| &first.data);
        let data = match (how, operands.len()) {
            (Converting::Round | Converting::Floor | Converting::Ceil, _) => {
                let rounded = first.and_then(Data::number).map(|number| match how {
                    Converting::Round => (number + 0.5).floor(),
                    Converting::Floor => number.floor(),
                    _ => number.ceil(),
                });
                // A negative number may round to -0, which is not 0 to an assertion.
                let is_exact = |whole: &f64| {
                    whole.abs() < MAX_ROUNDED && (*whole != 0.0 || first.and_then(Data::number) >= Some(0.0))
                };
                rounded.filter(is_exact).map_or(Data::Opaque(Family::Scalar), |whole| Data::Int(whole as i128))
            }
            (Converting::Text, 1) if let Some(Data::Text(_)) = first => return Ok(operands[0].clone()),
            (Converting::Text, 1) if let Some(Data::Int(whole)) = first => Data::Text(whole.to_string().into()),
            (Converting::Text, 1) if let Some(Data::Bool(value)) = first => Data::Text(value.to_string().into()),
            (Converting::Text, _) => Data::Opaque(Family::Text),
            (Converting::Joined, _) => {
                let separator = operands.get(1).cloned().unwrap_or(Data::Text(",".into()).constant());
                return self.aggregate(node, Aggregate::Join, &operands[0], &[separator]);
            }
            (Converting::Date, 0) => return Ok(Data::foreign(Family::Harmless, ForeignOrigin::Now(0)).computed()),
            (Converting::Date, 1)
                if time_of(&operands[0]).is_some() && !matches!(operands[0].source, Source::Input(_)) =>
            {
                operands[0].data.clone()
            }
            (Converting::Date, 1)
                if let Some(text) = first.and_then(Data::text)
                    && utc_time(text).is_some() =>
            {
                let origin = ForeignOrigin::Call { path: sym("Date"), is_new: true, operands: operands.to_vec() };
                Data::foreign(Family::Harmless, origin)
            }
            (Converting::Date, _) => Data::Opaque(Family::Harmless),
            // A date that is known would keep its old value.
            (Converting::ChangedDate, _) if time_of(&operands[0]).is_some() => return Ok(self.may_fail(node)),
            (Converting::ChangedDate, _) => {
                self.trace.has_changed_date = true;
                Data::Opaque(Family::Scalar)
            }
            (Converting::IsoText, _) => {
                let text = time_of(&operands[0]).filter(|time| time.nanoseconds % SECOND == 0).and_then(Time::text);
                text.map_or(Data::Opaque(Family::Text), |text| Data::Text(text.replace('Z', ".000Z").into()))
            }
        };
        Ok(data.from(Source::of(operands)))
    }
}

fn utc_time(text: &str) -> Option<Time> {
    Time::parse(text).filter(|time| time.form == TimeForm::Utc)
}

fn time_of(date: &Value) -> Option<Time> {
    let Data::Foreign(foreign) = &date.data else { return None };
    let ForeignOrigin::Call { operands, .. } = &foreign.origin else { return None };
    utc_time(operands.first()?.data.text()?)
}

/// The date that a value is, or whose milliseconds since 1970 it is. `None` for any other value.
pub fn as_date(value: &Value) -> Option<Value> {
    match &value.data {
        Data::Foreign(foreign) if matches!(foreign.origin, ForeignOrigin::Now(_)) || time_of(value).is_some() => {
            Some(value.clone())
        }
        Data::Int(milliseconds) => {
            let text = Time { nanoseconds: milliseconds * (SECOND / 1000), form: TimeForm::Utc }.text()?;
            let operands = vec![Data::Text(text.into()).constant()];
            Some(
                Data::foreign(Family::Harmless, ForeignOrigin::Call { path: sym("Date"), is_new: true, operands })
                    .from(value.source),
            )
        }
        _ => None,
    }
}
