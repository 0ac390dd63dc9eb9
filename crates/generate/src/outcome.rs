//! Sums up the executions of one call as what a test may expect of it.
//!
//! ```text
//! every path returns 3                  Gives([3])
//! every path throws the same error      Rejects(…)
//! a path has a doubt                    Unsure(reason)
//! no path reaches the site              Misses(reason)
//! ```

use lacuna_ir::{Literal, Modifiers, PlanType, PrimitiveKind, Rejection, Term};
use lacuna_language::behaviour::{ErrorStyle, Nullability, Sample};
use lacuna_language::library::names_an_error;
use lacuna_language::rules::Numbers;
use lacuna_semantic::resolve::Ty;

use super::executor::{Data, Execution, PathEnd, Source, Value};
use super::inputs::Signature;
use super::names::Names;

/// The greatest length of a list that is pinned as an expected value.
const MAX_PINNED_ITEMS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The call does not reach the site, for this reason.
    Misses(String),
    /// The call reaches the site, but how it ends is unknown, for this reason.
    Unsure(String),
    /// The call is not rejected, but only running it would show its result.
    Succeeds,
    Gives(Vec<Term>),
    Rejects(Rejection),
}

impl Outcome {
    pub fn of(names: Names, signature: &Signature, executions: &[Execution]) -> Outcome {
        if executions.iter().all(|execution| execution.visit.is_none()) {
            return Outcome::Misses(match executions.last().map(|execution| &execution.end) {
                Some(PathEnd::Fails(reason) | PathEnd::Lost(reason)) => {
                    format!("no inputs were found that get there: {reason}")
                }
                _ => "no inputs were found that get there".into(),
            });
        }
        let each = executions.iter().map(|execution| match (&execution.doubt, &execution.end) {
            (Some(reason), _) | (_, PathEnd::Fails(reason) | PathEnd::Lost(reason)) => Outcome::Unsure(reason.clone()),
            _ if execution.visit.is_none() => {
                Outcome::Unsure("an earlier condition depends on a value that is not known".into())
            }
            // A test runner's check for a rejected promise may rely on the rejection's value being an error.
            (_, PathEnd::Throws(error)) if signature.subject.is_async && !is_error(names, error) => {
                Outcome::Unsure("it rejects with a value that is no error".into())
            }
            (_, PathEnd::Throws(error)) => Outcome::Rejects(Rejection::Throws(thrown_type(names, error))),
            (_, PathEnd::Returns(value)) => returned(names, signature, value),
        });
        let merged = each.reduce(|a, b| match (a, b) {
            (a, b) if a == b => a,
            (unsure @ Outcome::Unsure(_), _) | (_, unsure @ Outcome::Unsure(_)) => unsure,
            (Outcome::Succeeds | Outcome::Gives(_), Outcome::Succeeds | Outcome::Gives(_)) => Outcome::Succeeds,
            _ => Outcome::Unsure("whether it fails depends on a value that is not known".into()),
        });
        merged.unwrap_or(Outcome::Succeeds)
    }
}

fn is_error(names: Names, value: &Value) -> bool {
    let bases = value.data.object().and_then(|object| object.ty).map(|ty| names.resolver.foreign_supertypes(ty));
    matches!(value.data, Data::Error { .. }) || bases.iter().flatten().any(|base| names_an_error(base))
}

fn thrown_type(names: Names, error: &Value) -> Option<PlanType> {
    let ty = match &error.data {
        _ if names.behaviour().error_style == ErrorStyle::ReturnedValue => return None,
        Data::Error { path, .. } => Ty::Foreign(*path, Default::default()),
        data => Ty::instance(data.object()?.ty?),
    };
    names.spelled(&ty).ok()
}

fn returned(names: Names, signature: &Signature, value: &Value) -> Outcome {
    let mut values = match &value.data {
        Data::Tuple(several) => several.to_vec(),
        _ => vec![value.clone()],
    };
    if signature.subject.returns_error {
        match values.pop().unwrap_or_default().data {
            Data::Null => {}
            Data::Error { sentinel, .. } => {
                return Outcome::Rejects(Rejection::ReturnsError(sentinel.and_then(|var| names.variable(var).ok())));
            }
            Data::Object(_) | Data::Pointer(_) => return Outcome::Rejects(Rejection::ReturnsError(None)),
            _ => return Outcome::Unsure("whether it returns an error is not known".into()),
        }
    }
    let pinned: Option<Vec<_>> =
        values.iter().zip(&signature.results).map(|(value, ty)| pin(names, value, ty)).collect();
    pinned
        .filter(|terms| !terms.is_empty() && terms.len() == signature.results.len())
        .map_or(Outcome::Succeeds, Outcome::Gives)
}

/// The term by which a test can expect this value, as a result of the type `ty`. Returns `None` unless the value
/// is known exactly.
pub fn pin(names: Names, value: &Value, ty: &Ty) -> Option<Term> {
    let variable = match value.source {
        Source::Constant(Some(variable)) => Some(variable),
        _ => value.data.object().and_then(|object| object.constant.get()),
    };
    let resolver = names.resolver;
    if let Some(var) = variable {
        let modifiers = resolver[var].modifiers;
        let is_typed = modifiers.contains(Modifiers::FINAL)
            && ty.declaration().is_some()
            && resolver.var_ty(var).declaration() == ty.declaration();
        if modifiers.contains(Modifiers::VARIANT) || is_typed || resolver.is_sole_instance(var) {
            return names.variable(var).ok().map(Term::Constant);
        }
    }
    let ty = &if names.behaviour().nullability == Nullability::Enforced && !value.data.is_absent() {
        ty.core()
    } else {
        ty.clone()
    };
    let sample = match ty {
        Ty::Foreign(path, _) => names.library_path(*path).and_then(|path| (names.behaviour().sample)(&path)),
        _ => None,
    };
    let bare = if ty.declaration().is_some() { resolver.underlying_of(ty) } else { ty.clone() };
    let literal = match (&value.data, bare.kind()) {
        (Data::Null, _) => Literal::Null,
        (Data::Undefined, _) => Literal::Undefined,
        (Data::Bool(value), _) => Literal::Bool(*value),
        (Data::Text(text), _) => Literal::Text((**text).into()),
        (Data::Int(whole), _) if sample == Some(Sample::Duration) => {
            return Some(Term::Duration { nanoseconds: i64::try_from(*whole).ok()? });
        }
        (Data::Decimal(_, digits), _) if sample == Some(Sample::Decimal) => {
            let args = vec![Term::untyped(Literal::Text((**digits).into()))];
            return Some(Term::New { ty: names.spelled(ty).ok()?, outer: None, args });
        }
        (Data::Int(whole), Some(PrimitiveKind::Char)) => Literal::Char(char::from_u32(u32::try_from(*whole).ok()?)?),
        (data @ (Data::Int(_) | Data::Float(_)), Some(PrimitiveKind::Float { bits })) => {
            Literal::Float { value: data.number()?, single: bits == 32 }
        }
        (Data::Float(value), _) if names.semantics().operators.numbers == Numbers::Doubles => {
            Literal::Float { value: *value, single: false }
        }
        (Data::Int(whole), kind)
            if names.semantics().operators.numbers == Numbers::Doubles
                || sample == Some(Sample::Integer)
                || matches!(kind, Some(PrimitiveKind::Int { .. })) =>
        {
            let long = ty.members().iter().any(|member| member.kind() == Some(PrimitiveKind::BigInt));
            Literal::Int { value: i64::try_from(*whole).ok()?, long }
        }
        (Data::List(list), _) if list.items.borrow().len() <= MAX_PINNED_ITEMS => {
            let element = match &bare {
                Ty::List(element) => (**element).clone(),
                Ty::Foreign(_, args) if sample == Some(Sample::List) => args.first()?.clone(),
                _ if names.semantics().typing.erased => Ty::Unknown,
                _ => return None,
            };
            let items =
                list.items.borrow().iter().map(|item| pin_part(names, item, &element)).collect::<Option<_>>()?;
            let ty = if names.semantics().typing.erased {
                PlanType::List(Box::new(names.ty_or_unnamed(&element)))
            } else {
                names.spelled(ty).ok()?
            };
            return Some(Term::List { ty, items });
        }
        (Data::Object(object), _)
            if object.ty.is_none() && !object.is_open.get() && !object.is_shared.get() && !object.is_mock =>
        {
            let mut fields: Vec<_> = object
                .fields
                .borrow()
                .iter()
                .filter(|(_, field)| !matches!(field.data, Data::Undefined))
                .map(|(&name, field)| Some((name, pin_part(names, field, &resolver.member_ty(ty, name))?)))
                .collect::<Option<_>>()?;
            fields.sort_by_key(|field| field.0.as_str());
            return Some(Term::Record { ty: PlanType::Unnamed, fields });
        }
        _ => return None,
    };
    let semantics = resolver.semantics(names.file);
    let natural =
        || semantics.primitive((semantics.literal_type)(&literal)).map_or(PlanType::Unnamed, PlanType::Primitive);
    let ty = if names.semantics().typing.erased { natural() } else { names.spelled(ty).ok()? };
    Some(Term::Literal { value: literal, ty })
}

/// Like [`pin`], for an element of a list or a field of a record. A nested list or object is not pinned, as it may
/// contain itself.
fn pin_part(names: Names, value: &Value, ty: &Ty) -> Option<Term> {
    let is_flat = value.data.object().map_or(!matches!(value.data, Data::List(_)), |object| object.is_variant());
    is_flat.then(|| pin(names, value, ty)).flatten()
}
