//! Finds the types of a request's parameters, query, headers and body, where types are erased.
//!
//! ```text
//! FastifyRequest<{ Body: NewOrder }>     `body` is a NewOrder
//! Request                                `params` holds strings, so its `id` is '7'
//! ```

use heck::ToSnakeCase;
use lacuna_ir::{PrimitiveKind, Sym, sym};
use lacuna_semantic::resolve::Ty;

use super::{Choice, InputBuilder, Slot};
use crate::names::Names;

/// The last words in the names of parameters that code usually parses as numbers.
const NUMBER_WORDS: [&str; 8] = ["id", "page", "limit", "offset", "size", "count", "take", "skip"];

/// The type of a property of the framework's request type `request`, if it is known.
pub fn request_property(names: Names, request: &Ty, name: Sym) -> Option<Ty> {
    let Ty::Foreign(path, args) = request else { return None };
    let property = (names.behaviour().collaborators.request_property)(path, &name)?;
    let declared = args.get(property.position).and_then(|argument| match property.field {
        Some(field) => names.resolver.shape(argument)?.fields.into_iter().find(|it| it.name == field).map(|it| it.ty),
        None => Some(argument.clone()),
    });
    let has_fields = |ty: &Ty| names.resolver.shape(ty).is_some_and(|shape| !shape.fields.is_empty());
    declared.filter(has_fields).or_else(|| property.holds_strings.then(|| strings_by_name(names)))
}

/// The type of an object that maps names to strings.
pub fn strings_by_name(names: Names) -> Ty {
    let text = names.resolver.primitive(names.file, PrimitiveKind::Text);
    Ty::Foreign(sym("Record"), [text.clone(), text].into())
}

impl InputBuilder<'_> {
    /// The digits for a string of a request that the code may parse, if the string's name suggests a number.
    pub(super) fn digits_in_request(&self, slot: Slot, name: Sym) -> Option<Choice> {
        let words = name.to_snake_case();
        let is_in_url = ["params", "query"].contains(&self.name.as_str());
        if !is_in_url || !NUMBER_WORDS.contains(&words.rsplit('_').next()?) {
            return None;
        }
        let Choice::Integer(number) = self.samples.integer(slot.part(usize::MAX), &name) else { return None };
        Some(Choice::Text(number.to_string().into()))
    }
}
