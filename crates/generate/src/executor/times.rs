//! Executes library calls on dates, times and clocks.
//!
//! ```text
//! Instant.now(clock).plusSeconds(60)    Instant.parse("2024-05-15T10:01:00Z"), since the test fixes the clock
//! expiry.isBefore(Instant.now())        true for an expiry in 2020, and false for one in 2099
//! ```

use std::cmp::Ordering;
use std::ops::Range;

use lacuna_ir::{NodeKey, Sym, sym};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::{Family, TimeForm, TimeOperation};
use lacuna_semantic::resolve::{Ty, simple_name};

use super::{Data, Flow, ForeignOrigin, PathExecutor, Point, Source, Value};
use crate::calendar::{DAY, SECOND, Time};
use crate::inputs::Choice;

/// The real clock is taken to stand between the years 2024 and 2090.
const PRESENT: Range<i128> = 19_723 * DAY..43_830 * DAY;
const FAR_PAST: i128 = 14_610 * DAY;
const FAR_FUTURE: i128 = 47_117 * DAY;

/// A time that the executor knows something about.
#[derive(Clone, Copy)]
enum Moment {
    Known {
        time: Time,
        parser: Sym,
        is_new: bool,
    },
    /// This many nanoseconds after a reading of the real clock.
    FromNow(i128),
}

impl Moment {
    fn of(value: &Value) -> Option<Moment> {
        let Data::Foreign(foreign) = &value.data else { return None };
        match &foreign.origin {
            &ForeignOrigin::Now(offset) => Some(Moment::FromNow(offset)),
            ForeignOrigin::Call { path, is_new, operands } if let [only] = &operands[..] => {
                Some(Moment::Known { time: Time::parse(only.data.text()?)?, parser: *path, is_new: *is_new })
            }
            _ => None,
        }
    }

    fn data(self) -> Option<Data> {
        let origin = match self {
            Moment::FromNow(offset) => ForeignOrigin::Now(offset),
            Moment::Known { time, parser, is_new } => {
                ForeignOrigin::Call { path: parser, is_new, operands: vec![Data::Text(time.text()?.into()).constant()] }
            }
        };
        Some(Data::foreign(Family::Harmless, origin))
    }

    fn time(self) -> Option<Time> {
        if let Moment::Known { time, .. } = self { Some(time) } else { None }
    }

    fn converted(self, parser: &str, form: TimeForm) -> Moment {
        let Moment::Known { time, .. } = self else { return self };
        Moment::Known { time: time.in_form(form), parser: sym(parser), is_new: false }
    }

    fn shifted(self, nanoseconds: i128) -> Moment {
        match self {
            Moment::FromNow(offset) => Moment::FromNow(offset + nanoseconds),
            Moment::Known { time, parser, is_new } => Moment::Known { time: time.plus(nanoseconds), parser, is_new },
        }
    }

    fn order(self, other: Moment) -> Option<Ordering> {
        match (self, other) {
            (Moment::Known { time: a, .. }, Moment::Known { time: b, .. }) => Some(a.nanoseconds.cmp(&b.nanoseconds)),
            // Two readings may be on different days, or in different zones.
            (Moment::FromNow(a), Moment::FromNow(b)) => ((a - b).abs() > 2 * DAY).then(|| a.cmp(&b)),
            (Moment::Known { time, .. }, Moment::FromNow(offset)) => {
                let own = time.nanoseconds - offset;
                (!PRESENT.contains(&own)).then(|| own.cmp(&PRESENT.start))
            }
            (Moment::FromNow(_), Moment::Known { .. }) => other.order(self).map(Ordering::reverse),
        }
    }
}

impl PathExecutor<'_> {
    /// Executes the parser at `path`. Text that is no time of this form gets a doubt.
    pub(super) fn parse_time(&mut self, node: NodeKey, path: Sym, form: TimeForm, operands: &[Value]) -> Value {
        let is_new = matches!(self.node(node), lacuna_ir::Node::New { .. });
        let [text] = operands else { return self.may_fail(node) };
        let time = text.data.text().and_then(Time::parse).filter(|time| time.form == form);
        if let Some(data) = time.and_then(|time| Moment::Known { time, parser: path, is_new }.data()) {
            return data.from(Source::of(operands));
        }
        let example = Time { nanoseconds: FAR_PAST, form }.text();
        self.note_branch_input(text, Vec::from_iter(example.map(|text| Choice::Text(text.into()))));
        self.may_fail(node)
    }

    pub(super) fn on_time(&mut self, node: NodeKey, operation: TimeOperation, operands: &[Value]) -> Flow {
        let first = operands.first().and_then(Moment::of);
        let data = match (operation, operands) {
            (TimeOperation::Parses(_), _) => return Ok(self.may_fail(node)),
            (TimeOperation::Now(..), [clock, ..]) if clock.data.is_mock() => return Ok(self.may_fail(node)),
            (TimeOperation::OfFields(parser, form), _) => match time_of(operands) {
                Some(time) => Moment::Known { time: time.in_form(form), parser: sym(parser), is_new: false }.data(),
                None if Source::of(operands).is_constant() => None,
                None => return Ok(self.may_fail(node)),
            },
            (TimeOperation::Now(..), []) => Moment::FromNow(0).data(),
            (TimeOperation::Now(parser, form), [clock]) => {
                let now = fixed_time(clock).and_then(|now| now.converted(parser, form).data());
                return Ok(now.map_or(Data::Opaque(Family::Harmless).computed(), Data::constant));
            }
            (TimeOperation::Converts(parser, form), [_]) => first.and_then(|it| it.converted(parser, form).data()),
            (TimeOperation::IsBefore | TimeOperation::IsAfter | TimeOperation::IsEqual, [a, b]) => {
                let wanted = match operation {
                    TimeOperation::IsBefore => Ordering::Less,
                    TimeOperation::IsAfter => Ordering::Greater,
                    _ => Ordering::Equal,
                };
                let holds = self.compare_times(node, a, b).map(|order| order == wanted);
                holds.inspect(|&holds| self.note_point(Point::Decision(node, holds)));
                return Ok(Data::truth(holds).constant());
            }
            (TimeOperation::Adds(unit), [_, amount @ ..]) => {
                first.zip(length_of(amount)).and_then(|(it, length)| it.shifted(length * i128::from(unit)).data())
            }
            (TimeOperation::AddsMonths(unit), [_, Value { data: Data::Int(count), .. }]) => first.and_then(|moment| {
                let months = count * i128::from(unit);
                let length = moment.time().map_or(Some(months * 30 * DAY), |time| time.length_of_months(months));
                moment.shifted(length?).data()
            }),
            (TimeOperation::IsZero, [only]) => {
                self.note_branch_input(only, Vec::new());
                let is_zero = if only.data.is_empty() { Some(true) } else { first.map(|_| false) };
                return Ok(Data::truth(is_zero).constant());
            }
            (TimeOperation::FromNow(sign), [only]) => {
                self.note_times(only, &Data::foreign(Family::Harmless, ForeignOrigin::Now(0)).computed());
                first.and_then(Moment::time).map(|time| span_from_now(time, sign.into()))
            }
            (TimeOperation::AddsDate, [_, years, months, days]) => first.and_then(|moment| {
                let [years, months, days] = [years, months, days].map(|count| length_of(std::slice::from_ref(count)));
                // A day that the new month lacks overflows into the next month.
                let is_exact = (years?, months?) == (0, 0) || moment.time().is_none();
                moment.shifted((years? * 365 + months? * 30 + days?) * DAY).data().filter(|_| is_exact)
            }),
            (TimeOperation::Truncates { rounds }, [_, Value { data: Data::Int(unit @ 1..), .. }])
                if DAY % unit == 0 =>
            {
                let excess = first.and_then(Moment::time).map_or(0, |time| time.nanoseconds.rem_euclid(*unit));
                first.and_then(|it| {
                    it.shifted(if rounds && 2 * excess >= *unit { unit - excess } else { -excess }).data()
                })
            }
            (TimeOperation::Hour, [_]) => {
                first.and_then(Moment::time).map(|time| Data::Int(time.nanoseconds.rem_euclid(DAY) / (3600 * SECOND)))
            }
            (TimeOperation::Between(unit), [from, to]) => {
                self.note_times(from, to);
                let ends = first.and_then(Moment::time).zip(Moment::of(to).and_then(Moment::time));
                ends.map(|(from, to)| Data::Int((to.nanoseconds - from.nanoseconds) / i128::from(unit)))
            }
            (TimeOperation::SinceEpoch(unit), [only]) => {
                let time = first.or_else(|| fixed_time(only)).and_then(Moment::time);
                time.map(|time| Data::Int(time.nanoseconds.div_euclid(unit.into())))
            }
            _ => None,
        };
        Ok(data.unwrap_or(Data::Opaque(Family::Harmless)).from(Source::of(operands)))
    }

    /// The order of two times, if it is known. Those that come from inputs are recorded as branch inputs.
    pub(super) fn compare_times(&mut self, node: NodeKey, a: &Value, b: &Value) -> Option<Ordering> {
        self.note_times(a, b);
        let order = Moment::of(a)?.order(Moment::of(b)?);
        if order == Some(Ordering::Equal) && !(a.source.is_constant() && b.source.is_constant()) {
            self.note_point(Point::Limit(node));
        }
        if order.is_some() {
            self.note_order(a, b, order);
        }
        order
    }

    /// A known time, or the zero time, as ISO 8601 text.
    pub(super) fn instant_text(&self, data: &Data) -> Option<String> {
        match data {
            Data::Foreign(foreign)
                if let ForeignOrigin::Call { path, .. } = foreign.origin
                    && data.is_empty() =>
            {
                self.is_instant_type(&Ty::Foreign(path, Default::default())).then(|| "0001-01-01T00:00:00Z".into())
            }
            _ => Moment::of(&data.clone().computed())?.time()?.text(),
        }
    }

    pub(super) fn is_instant_type(&self, ty: &Ty) -> bool {
        let Ty::Foreign(path, _) = ty else { return false };
        matches!((self.behaviour.sample)(path), Some(Sample::Parsed(_, texts)) if Time::parse(texts[0]).is_some())
    }

    fn note_times(&mut self, a: &Value, b: &Value) {
        for (own, other) in [(b, a), (a, b)] {
            let tries = self.times_around(own, other).unwrap_or_default();
            self.note_branch_input(own, tries);
        }
    }

    /// The values of the input behind `own` with which `own` would be at, after and before `other`.
    fn times_around(&self, own: &Value, other: &Value) -> Option<Vec<Choice>> {
        let input = Moment::of(self.trace.inputs.get(&own.source.slot()?)?)?.time()?;
        let step = if input.form == TimeForm::Date { DAY } else { SECOND };
        let shifts = match Moment::of(other)? {
            Moment::Known { time, .. } => {
                let gap = time.nanoseconds - Moment::of(own)?.time()?.nanoseconds;
                vec![gap, gap + step, gap - step]
            }
            Moment::FromNow(_) => vec![FAR_FUTURE - input.nanoseconds, FAR_PAST - input.nanoseconds],
        };
        shifts.into_iter().map(|shift| Some(Choice::Text(input.plus(shift).text()?.into()))).collect()
    }
}

/// Words for a time that the search has put far from the real clock.
pub fn era_of(text: &str) -> Option<&'static str> {
    match Time::parse(text)?.nanoseconds {
        FAR_PAST => Some("in the past"),
        FAR_FUTURE => Some("in the future"),
        _ => None,
    }
}

/// The duration from the real clock to `time`, multiplied by `sign`.
fn span_from_now(time: Time, sign: i128) -> Data {
    let [a, b] = [PRESENT.start, PRESENT.end].map(|now| sign * (time.nanoseconds - now));
    Data::foreign(Family::Harmless, ForeignOrigin::Span(a.min(b)..a.max(b)))
}

/// A number that compares with `other` as `value` does, if that is a duration which depends on the real clock.
pub fn comparable_span(value: &Value, other: &Value) -> Option<Value> {
    let (Data::Foreign(foreign), Data::Int(limit)) = (&value.data, &other.data) else { return None };
    let ForeignOrigin::Span(range) = &foreign.origin else { return None };
    (!range.contains(limit)).then(|| Data::Int(range.start).computed())
}

fn time_of(fields: &[Value]) -> Option<Time> {
    let mut numbers = [0; 6];
    for (position, field) in fields.iter().enumerate() {
        let Data::Int(number) = field.data else { return None };
        *numbers.get_mut(position)? = number;
    }
    let [year, month, day, hour, minute, second] = numbers;
    Time::parse(&format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}"))
}

/// The time at which a fixed clock stands: the first operand of the call that created it.
fn fixed_time(clock: &Value) -> Option<Moment> {
    let Data::Foreign(clock) = &clock.data else { return None };
    let ForeignOrigin::Call { operands, .. } = &clock.origin else { return None };
    let [time, Value { data: Data::Foreign(zone), .. }] = &operands[..] else { return None };
    Moment::of(time).filter(|_| matches!(zone.origin, ForeignOrigin::Constant(path) if simple_name(path) == "UTC"))
}

/// A number, multiplied by the length of the unit constant that follows it.
fn length_of(amount: &[Value]) -> Option<i128> {
    let [Value { data: Data::Int(count), .. }, rest @ ..] = amount else { return None };
    let [Value { data: Data::Foreign(unit), .. }] = rest else { return rest.is_empty().then_some(*count) };
    let ForeignOrigin::Constant(path) = unit.origin else { return None };
    let units = [("MILLIS", SECOND / 1000), ("SECONDS", SECOND), ("MINUTES", 60 * SECOND), ("HOURS", 3600 * SECOND)];
    let mut units = units.into_iter().chain([("DAYS", DAY)]);
    units.find(|unit| unit.0 == simple_name(path)).map(|unit| count * unit.1)
}

pub fn order(a: &Value, b: &Value) -> Option<Ordering> {
    Moment::of(a)?.order(Moment::of(b)?)
}
