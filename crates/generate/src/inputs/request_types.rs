//! Finds the types of a request's parameters, query, headers and body, where types are erased.
//!
//! ```text
//! FastifyRequest<{ Body: NewOrder }>     `body` is a NewOrder
//! Request                                `params` holds strings, so its `id` is '7'
//! ```

use heck::ToSnakeCase;
use lacuna_ir::{Node, NodeId, PrimitiveKind, Sym, UnaryOp, sym};
use lacuna_language::library::Operation;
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
    /// Puts digits into the string `name` in `slot`, if its name suggests a number and the search has chosen nothing else.
    pub(super) fn prefer_digits(&mut self, slot: Slot, name: Sym) {
        let is_free = matches!(self.choices.get(&slot), None | Some(Choice::Wanted));
        if is_free
            && suggests_number(name)
            && let Choice::Integer(number) = self.samples.integer(slot.part(usize::MAX), &name)
        {
            self.choices.insert(slot, Choice::Text(number.to_string().into()));
        }
    }

    /// Whether the source file parses something with this name as a number.
    pub(super) fn is_parsed_as_number(&self, name: Sym) -> bool {
        let code = self.resolver.code(self.names.file);
        let library = self.resolver.program.language(self.names.file).library;
        let operand = |node: NodeId| match code[node] {
            Node::Unary { op: UnaryOp::Plus, operand } => Some(operand),
            Node::Call { callee, ref args } => {
                let parses = matches!(library.function(&code[callee].last_name()?), Some(Operation::Parses(_)));
                args.first().copied().filter(|_| parses)
            }
            _ => None,
        };
        suggests_number(name) && code.node_ids().filter_map(operand).any(|node| code[node].last_name() == Some(name))
    }
}

fn suggests_number(name: Sym) -> bool {
    name.to_snake_case().rsplit('_').next().is_some_and(|word| NUMBER_WORDS.contains(&word))
}
