//! Builds a library's value from the expression that the language's table gives for its type, such as a fixed clock or
//! a page with one element.

use lacuna_ir::{Literal, PlanType, Term, sym};
use lacuna_language::library::{Expression, Family};
use lacuna_semantic::resolve::Ty;

use super::{BuildResult, InputBuilder, Optionality, Recipe, Slot};
use crate::executor::{Data, ForeignOrigin};

impl InputBuilder<'_> {
    /// Builds one part of the expression for a type with the arguments `type_args`.
    pub(super) fn expression(&mut self, slot: Slot, type_args: &[Ty], part: Expression) -> BuildResult<(Term, Recipe)> {
        let literal = |value: Literal| Ok((Term::untyped(value.clone()), Recipe::Known(Data::of(&value))));
        let element = type_args.first().cloned().unwrap_or_default();
        let (path, parts) = match part {
            Expression::Int(whole) => return literal(Literal::int(whole)),
            Expression::Text(text) => return literal(Literal::Text(text.into())),
            Expression::Constant(path) => {
                let constant = Data::foreign(Family::Other, ForeignOrigin::Constant(sym(path)));
                return Ok((Term::Constant(self.library(path)?), Recipe::Known(constant)));
            }
            Expression::Sample(path) => {
                return self
                    .value(slot.part(0), &Ty::Foreign(sym(path), Default::default()), Optionality::Present)?
                    .given();
            }
            Expression::Element => return self.value(slot.part(0), &element, Optionality::Present)?.given(),
            Expression::Elements(list) => {
                return self
                    .value(slot.part(0), &Ty::Foreign(sym(list), [element].into()), Optionality::Present)?
                    .given();
            }
            Expression::Call(path, parts) | Expression::New(path, parts) => (path, parts),
        };
        let (args, recipes) =
            parts.iter().map(|&part| self.expression(slot, type_args, part)).collect::<BuildResult<_>>()?;
        let name = self.library(path)?;
        let term = match part {
            Expression::New(..) => {
                let inferred = Vec::from_iter((!type_args.is_empty()).then_some(PlanType::Unnamed));
                Term::New { ty: PlanType::Named { name, kind: None, args: inferred }, outer: None, args }
            }
            _ => Term::Call { function: name, type_args: Vec::new(), args },
        };
        Ok((term, Recipe::Library(sym(path), recipes)))
    }
}
