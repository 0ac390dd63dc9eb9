//! Builds a library's value from the expression that the language's table gives for its type, such as a fixed clock or
//! a page with one element.

use lacuna_ir::{Literal, PlanType, Term, sym};
use lacuna_language::library::{Expression, Family};
use lacuna_semantic::resolve::Ty;

use super::{BuildResult, InputBuilder, Optionality, Recipe, Slot};
use crate::executor::{Data, ForeignOrigin, Value};

/// The last of three pages, so that its number, its size and the totals all differ.
pub const TYPICAL_PAGE: (i64, i64) = (2, 20);
/// The total of a later or larger page might not fit an `int`.
const MAX_PAGE_OPERAND: i128 = 10_000;

/// The number and the size in a page request among the arguments of a call.
pub fn asked_page(args: &[Value]) -> Option<(i64, i64)> {
    args.iter().find_map(|arg| {
        let Data::Foreign(made) = &arg.data else { return None };
        let ForeignOrigin::Call { path, operands, .. } = &made.origin else { return None };
        let operand = |position: usize| match operands.get(position)?.data {
            Data::Int(whole @ 0..=MAX_PAGE_OPERAND) => Some(whole as i64),
            _ => None,
        };
        operand(0).zip(operand(1)).filter(|_| path.contains("PageRequest"))
    })
}

impl InputBuilder<'_> {
    /// Builds one part of the expression for a type with the arguments `type_args`.
    pub(super) fn expression(&mut self, slot: Slot, type_args: &[Ty], part: Expression) -> BuildResult<(Term, Recipe)> {
        let literal = |value: Literal| Ok((Term::untyped(value.clone()), Recipe::Known(Data::of(&value))));
        let element = type_args.first().cloned().unwrap_or_default();
        let (path, parts) = match part {
            Expression::Int(whole) => return literal(Literal::int(whole)),
            Expression::PageNumber => return literal(Literal::int(self.asked_page.0)),
            Expression::PageSize => return literal(Literal::int(self.asked_page.1)),
            Expression::PageTotal => return Err("a page's total stands outside a page".into()),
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
            Expression::LastElement => {
                let last = type_args.last().cloned().unwrap_or_default();
                return self.value(slot.part(1), &last, Optionality::Present)?.given();
            }
            Expression::Elements(list) => {
                return self
                    .value(slot.part(0), &Ty::Foreign(sym(list), [element].into()), Optionality::Present)?
                    .given();
            }
            Expression::Call(path, parts) | Expression::New(path, parts) => (path, parts),
        };
        let (mut args, mut recipes) = (Vec::new(), Vec::new());
        for &part in parts {
            let part = match (part, args.first()) {
                (Expression::PageTotal, content) => {
                    let length = if let Some(Term::List { items, .. }) = content { items.len() as i64 } else { 1 };
                    Expression::Int(self.asked_page.0 * self.asked_page.1 + length)
                }
                _ => part,
            };
            let (term, recipe) = self.expression(slot, type_args, part)?;
            args.push(term);
            recipes.push(recipe);
        }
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
