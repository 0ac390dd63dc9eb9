//! Chooses the fields that an input gets: those that the code reads, and one that tells the reader which object it is.

use itertools::Itertools;
use lacuna_ir::{FuncKey, Modifiers, PrimitiveKind, Sym, Term, TypeKind, Visibility};
use lacuna_semantic::resolve::{Space, Symbol, Ty};

use crate::executor::{self, Data, Source, Trace, Usage};
use crate::inputs::{Addition, Choice, Choices, ScenarioValues, Slot};
use crate::words::class_noun;

use super::attempt::Subject;

/// The fields that make an otherwise empty object recognizable, best first.
const TELLING_FIELDS: [&str; 6] = ["id", "uuid", "name", "title", "username", "email"];

impl Subject<'_> {
    /// The choices that set the fields which the code read while they were unset.
    pub(super) fn missing_fields(
        &self,
        trace: &Trace,
        values: &ScenarioValues,
        has_crashed: bool,
        choices: &Choices,
    ) -> Choices {
        let reshaped = reshaped_inputs(trace, values, choices);
        if !reshaped.is_empty() {
            return reshaped;
        }
        let is_left_out = |slot: &&Slot| values.picks.get(slot).is_some_and(|pick| pick.is_left_out);
        let left_out = trace.input_reads.iter().filter(is_left_out).map(|&slot| (slot, Choice::Wanted));
        // Code that creates a collection or adds to it is tested best on an object that has none.
        let is_filled_by_code = |&&(slot, field): &&(Slot, Sym)| {
            let now = trace.object(slot).and_then(|object| object.field(field));
            !has_crashed && trace.has_changed(slot, field) && now.is_some_and(|now| now.data.scalar().is_none())
        };
        let unset = trace.unset_reads.iter().unique().filter(|read| !is_filled_by_code(read));
        let unset = unset.filter_map(|&(slot, field)| self.setting(trace, values, slot, field));
        let is_single =
            |slot: &&Slot| trace.inputs.get(slot).and_then(|it| it.data.items()).is_some_and(|items| items.len() == 1);
        // With one element, a test cannot tell a sum from the last element.
        let longer = trace.accumulated.iter().filter(is_single).map(|&slot| (slot, Choice::Length(2)));
        let keys = trace.missed_keys.iter().unique_by(|it| it.0).map(|(slot, key)| (*slot, Choice::Text(key.clone())));
        let larger = trace.too_small.iter().map(|&(slot, value)| (slot, Choice::Integer(value)));
        itertools::chain!(left_out, unset, longer, larger, keys)
            .filter(|(slot, _)| !choices.contains_key(slot))
            .collect()
    }

    /// The choices that bring the numbers in the arguments within the limits that their fields declare.
    pub(super) fn valid_numbers(&self, trace: &Trace) -> Vec<(Slot, Choice)> {
        let params = self.names.resolver[self.signature.function].params.len();
        let mut corrections = Vec::new();
        for argument in (0..params).filter_map(|position| trace.inputs.get(&Slot::argument(position))) {
            super::requests::collect_corrections(self.names, argument, 0, &mut corrections);
        }
        corrections.retain(|(_, choice)| matches!(choice, Choice::Integer(_) | Choice::Float(_)));
        corrections
    }

    /// The choices that give each object which would otherwise be empty an id or a name.
    pub(super) fn telling_fields(&self, trace: &Trace, values: &ScenarioValues, choices: &Choices) -> Choices {
        let mut fills = Choices::new();
        for (slot, fields) in trace.before.iter().filter(|(slot, _)| *slot != Slot::RECEIVER) {
            // A struct literal is short, so it gets a name as well as an id.
            let is_literal = self.names.semantics().objects.struct_literals
                && values
                    .givens
                    .iter()
                    .any(|it| it.slot == *slot && matches!(it.term, Term::Record { .. } | Term::AddressOf(_)));
            let is_given = |source: Source| matches!(source, Source::Input(own) if values.picks.get(&own).is_none_or(|it| !it.is_left_out));
            let Some(object) = trace
                .object(*slot)
                .filter(|it| !it.is_mock && (is_literal || !fields.iter().any(|field| is_given(field.1.source))))
            else {
                continue;
            };
            let resolver = self.names.resolver;
            let declared = object.ty.into_iter().flat_map(|ty| resolver.ancestors(ty));
            let declared = declared.flat_map(|ty| resolver[ty].fields.iter().map(move |&id| resolver[ty.to(id)].name));
            let names = fields.iter().map(|field| field.0).chain(declared).collect_vec();
            let class = object.ty.map(|ty| class_noun(&resolver[ty].name).replace(' ', "")).unwrap_or_default();
            let is_called = |name: &Sym, word: &str| name.to_lowercase().trim_start_matches(&class) == word;
            let telling = TELLING_FIELDS
                .iter()
                .filter_map(|word| names.iter().find(|name| is_called(name, word) || name.eq_ignore_ascii_case(word)));
            let fill = |&name: &Sym| match fields.iter().find(|field| field.0 == name).map(|field| field.1.source) {
                Some(Source::Input(own)) => Some((own, Choice::Wanted)),
                // Reflection is too much for a field that only helps the reader.
                _ => self
                    .setting(trace, values, *slot, name)
                    .filter(|it| !matches!(it.1, Choice::Adds(_, Addition::Inject(_)))),
            };
            fills.extend(
                telling
                    .filter_map(fill)
                    .take(1 + usize::from(is_literal))
                    .filter(|(slot, _)| !choices.contains_key(slot)),
            );
        }
        fills
    }

    /// The step that puts an input into a field of the object in `slot`.
    fn setting(&self, trace: &Trace, values: &ScenarioValues, slot: Slot, field: Sym) -> Option<(Slot, Choice)> {
        let resolver = self.names.resolver;
        let object = trace.object(slot)?;
        let is_assignable = slot != Slot::RECEIVER
            && object.ty.is_some_and(|ty| match resolver.declared_member(ty, field, Space::Value) {
                Some(Symbol::Var(var)) => {
                    resolver[var].visibility == Visibility::Public && resolver.constructors(ty).is_empty()
                }
                found => found.is_none() && object.is_open.get(),
            });
        if (values.partial.contains(&slot) && object.ty.is_none())
            || (is_assignable && self.names.semantics().typing.erased)
        {
            return Some(Addition::Set(field).to(slot)).filter(|_| field != "constructor");
        }
        let ty = object.ty?;
        if values.picks.get(&slot)?.is_built {
            return Some(Addition::Build(field).to(slot));
        }
        // The state that an object starts in is a typical one. The search tries the methods that change it.
        let is_state = object.field(field).is_some_and(|value| value.data.object().is_some_and(|it| it.is_variant()));
        let takes_value = |addition: &&Addition| match **addition {
            Addition::Call(method, _) if is_state && !resolver[method].name.starts_with("set") => false,
            Addition::Call(method, _) => !resolver[method].params.is_empty() && !self.is_subject(slot, method),
            _ => true,
        };
        let is_setting = matches!(resolver.declared_member(ty, field, Space::Value), Some(Symbol::Var(var))
            if slot == Slot::RECEIVER && self.names.is_marked(var, self.names.behaviour().collaborators.setting_marks));
        let mutators = self.catalog.mutators(self.names, ty, field);
        // A struct's field is simply assigned, since a method that changes it may do much more.
        let assignment =
            mutators.iter().find(|it| matches!(it, Addition::Set(_)) && self.names.semantics().objects.struct_literals);
        let mutator = assignment.or_else(|| mutators.iter().find(takes_value)).copied();
        let is_injected = is_setting || self.needs_reflection(object, field, slot);
        Some(mutator.or(is_injected.then_some(Addition::Inject(field)))?.to(slot))
    }

    /// Whether a field of an entity or a request has no useful value until a framework sets it, as with an id, and a
    /// test has the means to do the same.
    fn needs_reflection(&self, object: &executor::Object, field: Sym, slot: Slot) -> bool {
        let resolver = self.names.resolver;
        let Some((class, Symbol::Var(var))) =
            object.ty.and_then(|ty| Some((ty, resolver.declared_member(ty, field, Space::Value)?)))
        else {
            return false;
        };
        let is_useless = match object.field(field).map(|value| value.data) {
            None | Some(Data::Int(0)) => {
                field == "id"
                    || resolver.var_ty(var).kind().is_none_or(|it| it == PrimitiveKind::Text)
                    || is_boxed(&resolver.var_ty(var))
            }
            Some(Data::Null) => true,
            Some(Data::Opaque(_) | Data::Unknown) => field == "id",
            _ => false,
        };
        is_useless
            && resolver[class].kind == TypeKind::Class
            && !resolver[var].modifiers.contains(Modifiers::STATIC)
            && (slot != Slot::RECEIVER || !lacuna_semantic::layers::is_collaborator(resolver, class))
            && (self.names.behaviour().collaborators.sets_private_fields)(&resolver.program.profile(self.names.file))
    }

    fn is_subject(&self, slot: Slot, method: FuncKey) -> bool {
        slot == Slot::RECEIVER && method == self.signature.function
    }
}

fn is_boxed(ty: &Ty) -> bool {
    matches!(ty, Ty::Primitive(primitive) if primitive.name.starts_with(char::is_uppercase))
}

/// The choices that give inputs of unknown type the form in which the code used them.
fn reshaped_inputs(trace: &Trace, values: &ScenarioValues, choices: &Choices) -> Choices {
    let mut fills = Choices::new();
    for &(slot, usage) in trace.usages.iter().sorted_by_key(|it| it.1) {
        let Some(&current) = values.usages.get(&slot) else { continue };
        let usage = match (usage, current) {
            (Usage::Printed, Usage::Object) => Usage::Text,
            (Usage::Bool, Usage::Object | Usage::Mock) => continue,
            (Usage::Sized, Usage::Object) => Usage::List,
            (Usage::Sized, _)
                if trace.calls.iter().any(|call| call.answer.part(0) == slot)
                    && !choices.contains_key(&slot.usage()) =>
            {
                Usage::List
            }
            (Usage::Sized | Usage::Printed, _) | (Usage::Object, Usage::Mock | Usage::Time | Usage::Error) => continue,
            _ => usage,
        };
        let is_settled = matches!(choices.get(&slot.usage()), Some(Choice::Used(earlier)) if *earlier >= usage);
        if usage != current && !is_settled {
            fills.insert(slot.usage(), Choice::Used(usage));
        }
    }
    fills
}
