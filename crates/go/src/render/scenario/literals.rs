//! Turns an expected value whose parts are all known into one composite literal.

use lacuna_ir::scenario::{Access, Expected, ExpectedValue};
use lacuna_ir::{Literal, PlanType, PrimitiveKind, Term};

use crate::render::checks::is_kind;

/// Whether a value of this static type may have any dynamic type.
pub fn is_any(ty: &PlanType) -> bool {
    *ty == PlanType::Unnamed || is_kind(ty, PrimitiveKind::Any)
}

/// The term that is deeply equal to the expected value, if there is one.
pub fn literal(expected: &Expected) -> Option<Term> {
    match &expected.value {
        // In an interface, a number's or a string's exact type matters, and it is not known.
        ExpectedValue::Equal(Term::Literal { value, .. }) if is_any(&expected.ty) && *value != Literal::Null => None,
        ExpectedValue::Equal(_) | ExpectedValue::Same(_) => expected.term(),
        ExpectedValue::Object { class, members, is_complete: true } => {
            let field = |(access, member): &(Access, Expected)| match access {
                Access::Field(name) => Some((*name, literal(member)?)),
                Access::Getter(_) => None,
            };
            let fields = members.iter().map(field).collect::<Option<_>>()?;
            match class.as_ref().unwrap_or(&expected.ty) {
                PlanType::Pointer(ty) => Some(Term::AddressOf(Box::new(Term::Record { ty: (**ty).clone(), fields }))),
                ty @ PlanType::Named { .. } => Some(Term::Record { ty: ty.clone(), fields }),
                _ => None,
            }
        }
        // An empty slice or map is not deeply equal to a nil one, and a test should accept both.
        ExpectedValue::List { items, .. } if !items.is_empty() && !is_any(&expected.ty) => {
            Some(Term::List { ty: expected.ty.clone(), items: items.iter().map(literal).collect::<Option<_>>()? })
        }
        ExpectedValue::Map(entries) if !entries.is_empty() && !is_any(&expected.ty) => {
            let entries = entries.iter().map(|(key, value)| Some((key.clone(), literal(value)?)));
            Some(Term::Map { ty: expected.ty.clone(), entries: entries.collect::<Option<_>>()? })
        }
        _ => None,
    }
}
