//! The limits of class-validator's decorators and zod's schemas.

use crate::lang::validation::Measure::{Length, Number};
use crate::lang::validation::Source::{One, Position, Zero};
use crate::lang::validation::{Bound, SchemaCall, Validation, above, at_least, at_most, below};
use crate::model::BinaryOp;

pub static VALIDATION: Validation = Validation { bounds, schema, tags: &[] };

fn bounds(path: &str) -> &'static [Bound] {
    match path.strip_prefix("class-validator.") {
        Some(decorator) => class_validator(decorator),
        None => zod(path).unwrap_or_default(),
    }
}

fn class_validator(name: &str) -> &'static [Bound] {
    match name {
        "Min" => const { &[at_least(Number, Position(0))] },
        "Max" => const { &[at_most(Number, Position(0))] },
        "IsPositive" => const { &[above(Zero)] },
        "IsNegative" => const { &[below(Zero)] },
        "MinLength" | "ArrayMinSize" => const { &[at_least(Length, Position(0))] },
        "MaxLength" | "ArrayMaxSize" => const { &[at_most(Length, Position(0))] },
        "Length" => const { &[at_least(Length, Position(0)), at_most(Length, Position(1))] },
        _ => &[],
    }
}

/// The calls that led to a zod function, and its own name.
fn zod_steps(path: &str) -> Option<(Vec<&str>, &str)> {
    let (before, name) = path.rsplit_once('.')?;
    let is_zod = matches!(before.split(['.', '/']).next(), Some("zod"));
    is_zod.then(|| (before.split('.').filter_map(|step| step.strip_suffix("()")).collect(), name))
}

fn zod(path: &str) -> Option<&'static [Bound]> {
    let (calls, name) = zod_steps(path)?;
    let measure = match *calls.first()? {
        _ if calls.contains(&"array") => Length,
        "string" | "email" | "url" => Length,
        "number" | "int" => Number,
        _ => return None,
    };
    Some(match (measure, name) {
        (Length, "min") => const { &[at_least(Length, Position(0))] },
        (Length, "max") => const { &[at_most(Length, Position(0))] },
        (Length, "length") => &[Bound { measure: Length, accepts: BinaryOp::Equal, limit: Position(0) }],
        (Length, "nonempty") => const { &[at_least(Length, One)] },
        (Number, "min" | "gte") => const { &[at_least(Number, Position(0))] },
        (Number, "max" | "lte") => const { &[at_most(Number, Position(0))] },
        (Number, "gt") => const { &[above(Position(0))] },
        (Number, "lt") => const { &[below(Position(0))] },
        (Number, "positive") => const { &[above(Zero)] },
        (Number, "nonnegative") => const { &[at_least(Number, Zero)] },
        (Number, "negative") => const { &[below(Zero)] },
        (Number, "nonpositive") => const { &[at_most(Number, Zero)] },
        _ => return None,
    })
}

fn schema(path: &str) -> Option<SchemaCall> {
    Some(match zod_steps(path)?.1 {
        "object" | "strictObject" | "looseObject" | "extend" => SchemaCall::Object,
        "array" => SchemaCall::List,
        "parse" | "safeParse" | "parseAsync" | "safeParseAsync" | "spa" => SchemaCall::Parses,
        // These take other values than their parts do, or never reject.
        "or" | "and" | "union" | "discriminatedUnion" | "intersection" | "preprocess" | "pipe" | "record" | "map"
        | "set" | "tuple" | "catch" | "catchall" | "omit" | "pick" | "lazy" | "promise" | "function" => return None,
        _ => SchemaCall::Keeps,
    })
}
