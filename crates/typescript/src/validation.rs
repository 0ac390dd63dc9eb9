//! The limits of class-validator's decorators and zod's schemas.

use lacuna_ir::{BinaryOp, Literal, PlanType, Profile, Term, sym};
use lacuna_language::validation::Measure::{Length, Number};
use lacuna_language::validation::Source::{One, Position, Zero};
use lacuna_language::validation::{
    Bound, DIGITS, EMAIL, INSTANT, Query, Question, Rule, SchemaCall, URL, UUID, Validation, YES_OR_NO, above,
    at_least, at_most, below, library_call,
};

pub static VALIDATION: Validation = Validation { bounds, schema, tags: &[], rule, ask };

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

/// Splits the path of a zod function into the earlier calls of its chain, and its own name.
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
        // These schemas accept other values than their parts do, or never reject.
        "or" | "and" | "union" | "discriminatedUnion" | "intersection" | "preprocess" | "pipe" | "record" | "map"
        | "set" | "tuple" | "catch" | "catchall" | "omit" | "pick" | "lazy" | "promise" | "function" => return None,
        _ => SchemaCall::Keeps,
    })
}

fn rule(path: &str) -> Option<Rule> {
    match path.strip_prefix("class-validator.") {
        Some(decorator) => Some(decorator_rule(decorator)),
        // An empty path means a decorator that the workspace declares, which may register a check of its own.
        None if path.is_empty() => Some(Rule::Unknown),
        None => Some(zod_rule(zod_steps(path)?.1)),
    }
}

fn decorator_rule(name: &str) -> Rule {
    match name {
        "IsString" | "IsNumber" | "IsBoolean" | "IsArray" | "IsEnum" | "IsDate" | "IsObject" | "Allow" | "IsAlpha"
        | "IsAlphanumeric" | "IsAscii" | "IsLowercase" => Rule::Harmless,
        "IsOptional" => Rule::Optional,
        "IsDefined" => Rule::Required,
        "IsNotEmpty" | "ArrayNotEmpty" => Rule::NotEmpty,
        "IsInt" => Rule::Whole,
        "IsEmail" => EMAIL,
        "IsUrl" => URL,
        "IsUUID" => UUID,
        "IsNumberString" => DIGITS,
        "IsUppercase" => Rule::Format("", 'A', ""),
        "IsDateString" | "IsISO8601" => INSTANT,
        "Matches" => Rule::Pattern { key: "value", is_whole: false },
        "IsIn" | "Equals" => Rule::OneOf,
        _ if !class_validator(name).is_empty() => Rule::Harmless,
        _ => Rule::Unknown,
    }
}

fn zod_rule(name: &str) -> Rule {
    match name {
        "string" | "any" | "unknown" => Rule::Text,
        "number" => Rule::Number,
        "boolean" => Rule::Flag,
        "array" => Rule::List,
        "object" | "strictObject" | "looseObject" | "extend" | "merge" => Rule::Object,
        "union" | "discriminatedUnion" => Rule::AnyOf,
        "partial" => Rule::Partial,
        "enum" | "nativeEnum" | "literal" => Rule::OneOf,
        "optional" | "nullish" | "default" => Rule::Optional,
        "nullable" | "readonly" | "brand" => Rule::Wraps,
        "refine" | "superRefine" => Rule::Refines,
        "int" => Rule::Whole,
        "email" => EMAIL,
        "url" => URL,
        "uuid" => UUID,
        "datetime" => INSTANT,
        "regex" => Rule::Pattern { key: "value", is_whole: false },
        "min" | "max" | "length" | "nonempty" | "gt" | "gte" | "lt" | "lte" | "positive" | "nonnegative"
        | "negative" | "nonpositive" | "describe" | "meta" | "trim" | "toLowerCase" | "toUpperCase" | "finite"
        | "safe" | "strict" | "strip" | "passthrough" => Rule::Harmless,
        _ => Rule::Unknown,
    }
}

fn ask(question: Question, profile: &Profile) -> Result<Query, String> {
    match question {
        Question::Field { instance, values, .. } => {
            if matches!(instance, Ok(Term::Mock { .. })) {
                return Err("a test cannot create an instance of its class, which the validator needs".into());
            }
            let record = |fields| Term::Record { ty: PlanType::Unnamed, fields };
            let filled = library_call("", "Object.assign", vec![instance?, record(values)]);
            let options = record(vec![(sym("skipMissingProperties"), Term::untyped(Literal::Bool(true)))]);
            let call = library_call("class-validator", "validateSync", vec![filled, options]).property("length");
            Ok(Query { call, verdicts: Ok([Literal::int(1), Literal::int(0)]) })
        }
        Question::Schema { library, schema, fields, value } => {
            let version = profile.library("zod").and_then(|zod| zod.version.as_deref()).unwrap_or_default();
            // Before zod 4, a refinement wraps the object in another schema.
            let wraps = library.starts_with("zod/v3")
                || (version.trim_start_matches(['^', '~']).starts_with('3') && !library.starts_with("zod/v4"));
            let part = fields.into_iter().fold(Term::Constant(schema), |outer, (refinements, field)| {
                let object =
                    (0..refinements).filter(|_| wraps).fold(outer, |outer, _| outer.method("innerType", Vec::new()));
                object.property("shape").property(&field)
            });
            Ok(Query { call: part.method("safeParse", vec![value]).property("success"), verdicts: YES_OR_NO })
        }
        Question::Tagged { .. } => Err("no validator reads this tag".into()),
    }
}
