//! Executes arithmetic on exact decimals. The scale of each result is the one that Java's `BigDecimal` gives.

use std::cmp::Ordering;

use lacuna_ir::NodeKey;
use lacuna_language::library::{DecimalOperation, Family};
use lacuna_semantic::resolve::simple_name;

use super::{Data, ForeignOrigin, PathExecutor, Source, Value};

const MAX_SCALE: u32 = 18;

/// The number `units` divided by ten to the power of `scale`.
#[derive(Clone, Copy)]
struct Decimal {
    units: i128,
    scale: u32,
}

impl Decimal {
    fn of(data: &Data) -> Option<Decimal> {
        let Data::Decimal(_, digits) = data else { return None };
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let units = format!("{whole}{fraction}").parse::<i64>().ok()?.into();
        Some(Decimal { units, scale: fraction.len() as u32 }).filter(|it| it.scale <= MAX_SCALE)
    }

    fn data(self) -> Option<Data> {
        let scale = self.scale as usize;
        let mut digits = format!("{:0width$}", self.units.abs(), width = scale + 1);
        if scale > 0 {
            digits.insert(digits.len() - scale, '.');
        }
        if self.units < 0 {
            digits.insert(0, '-');
        }
        Some(Data::Decimal(digits.parse().ok()?, digits.into()))
    }

    /// The units at a scale that is not smaller.
    fn units_at(self, scale: u32) -> i128 {
        self.units * 10_i128.pow(scale - self.scale)
    }

    /// The quotient at a scale. Without a rounding mode it has to be exact.
    fn divided(self, divisor: Decimal, scale: u32, mode: Option<&str>) -> Option<Decimal> {
        let above = self.units.checked_mul(10_i128.checked_pow(scale + divisor.scale)?)?;
        let below = divisor.units_at(divisor.scale + self.scale);
        let (quotient, rest) = (above.checked_div(below)?, above % below);
        let sign = above.signum() * below.signum();
        let half = (2 * rest.abs()).cmp(&below.abs());
        let rounds_away = match mode.map(|mode| mode.trim_start_matches("ROUND_")) {
            _ if rest == 0 => false,
            Some("UP") => true,
            Some("DOWN") => false,
            Some("CEILING") => sign > 0,
            Some("FLOOR") => sign < 0,
            Some("HALF_UP") => half.is_ge(),
            Some("HALF_DOWN") => half.is_gt(),
            Some("HALF_EVEN") => half.is_gt() || (half.is_eq() && quotient % 2 != 0),
            _ => return None,
        };
        Some(Decimal { units: quotient + if rounds_away { sign } else { 0 }, scale })
    }
}

impl PathExecutor<'_> {
    pub(super) fn on_decimals(&mut self, node: NodeKey, operation: DecimalOperation, operands: &[Value]) -> Value {
        let rounds = operands.last().and_then(rounding_mode).is_some_and(|mode| !mode.ends_with("UNNECESSARY"));
        let has_divisor = operands.get(1).and_then(|it| it.data.number()).is_some_and(|divisor| divisor != 0.0);
        let data = match (calculate(operation, operands), operation) {
            (Some(data), _) => data,
            (None, DecimalOperation::Divide) if !(rounds && has_divisor) => return self.may_fail(node),
            (None, DecimalOperation::Rescale) if !rounds => return self.may_fail(node),
            (None, _) => Data::Opaque(Family::Harmless),
        };
        if operation == DecimalOperation::Add {
            self.note_accumulation();
        }
        data.from(Source::of(operands))
    }
}

fn rounding_mode(value: &Value) -> Option<&'static str> {
    let Data::Foreign(foreign) = &value.data else { return None };
    if let ForeignOrigin::Constant(path) = foreign.origin { Some(simple_name(path)) } else { None }
}

fn calculate(operation: DecimalOperation, operands: &[Value]) -> Option<Data> {
    const ONE: Decimal = Decimal { units: 1, scale: 0 };
    let (first, rest) = operands.split_first()?;
    if let (DecimalOperation::Truncate, Data::Int(whole)) = (operation, &first.data) {
        return i32::try_from(*whole).ok().map(|_| first.data.clone());
    }
    let a = Decimal::of(&first.data)?;
    let scale_of = |value: &Value| match value.data {
        Data::Int(scale) => u32::try_from(scale).ok().filter(|&scale| scale <= MAX_SCALE),
        _ => None,
    };
    let result = match (operation, rest) {
        (DecimalOperation::Negate, []) => Decimal { units: -a.units, ..a },
        (DecimalOperation::Abs, []) => Decimal { units: a.units.abs(), ..a },
        (DecimalOperation::Truncate, []) => {
            return Some(Data::Int(i32::try_from(a.divided(ONE, 0, Some("DOWN"))?.units).ok()?.into()));
        }
        (DecimalOperation::Rescale, [scale, mode @ ..]) => {
            a.divided(ONE, scale_of(scale)?, mode.first().and_then(rounding_mode))?
        }
        (DecimalOperation::Divide, [b, scale, mode]) => {
            a.divided(Decimal::of(&b.data)?, scale_of(scale)?, rounding_mode(mode))?
        }
        (DecimalOperation::Divide, [b, mode]) => {
            // A constant such as `DECIMAL128` sets a precision, and not a rounding mode.
            let mode = rounding_mode(mode).filter(|mode| !mode.starts_with("DECIMAL") && *mode != "UNLIMITED")?;
            a.divided(Decimal::of(&b.data)?, a.scale, Some(mode))?
        }
        (_, [b]) => combine(operation, a, Decimal::of(&b.data)?)?,
        _ => return None,
    };
    result.data()
}

fn combine(operation: DecimalOperation, a: Decimal, b: Decimal) -> Option<Decimal> {
    let scale = a.scale.max(b.scale);
    let order = a.units_at(scale).cmp(&b.units_at(scale));
    Some(match operation {
        DecimalOperation::Add => Decimal { units: a.units_at(scale) + b.units_at(scale), scale },
        DecimalOperation::Subtract => Decimal { units: a.units_at(scale) - b.units_at(scale), scale },
        DecimalOperation::Multiply => Decimal { units: a.units * b.units, scale: a.scale + b.scale },
        // The scale is the smallest that is exact, but at least the difference of the operands' scales.
        DecimalOperation::Divide => {
            (a.scale.checked_sub(b.scale)?..=MAX_SCALE).find_map(|scale| a.divided(b, scale, None))?
        }
        DecimalOperation::Min if order == Ordering::Greater => b,
        DecimalOperation::Max if order == Ordering::Less => b,
        DecimalOperation::Min | DecimalOperation::Max => a,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn result(operation: DecimalOperation, operands: &[&str]) -> Option<String> {
        let operand = |text: &&str| match (text.strip_prefix("scale "), text.parse()) {
            (Some(scale), _) => Data::Int(scale.parse().unwrap()),
            (_, Ok(number)) => Data::Decimal(number, (*text).into()),
            _ => Data::foreign(Family::Other, ForeignOrigin::Constant((*text).into())),
        };
        let operands: Vec<_> = operands.iter().map(operand).map(Data::constant).collect();
        let Data::Decimal(_, digits) = calculate(operation, &operands)? else { return None };
        Some(digits.to_string())
    }

    #[test]
    fn results_have_the_scale_that_java_gives() {
        assert_eq!(result(DecimalOperation::Subtract, &["0.5", "0.75"]).unwrap(), "-0.25");
        assert_eq!(result(DecimalOperation::Multiply, &["12.5", "0.20"]).unwrap(), "2.500");
        assert_eq!(result(DecimalOperation::Divide, &["12.5", "100"]).unwrap(), "0.125");
        assert_eq!(result(DecimalOperation::Divide, &["1", "3"]), None);
        assert_eq!(result(DecimalOperation::Divide, &["2", "3", "scale 2", "HALF_UP"]).unwrap(), "0.67");
        assert_eq!(result(DecimalOperation::Rescale, &["-2.5", "scale 0", "HALF_EVEN"]).unwrap(), "-2");
    }
}
