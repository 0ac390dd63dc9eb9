//! Chooses a form for each value whose type is not known, where types are erased. The value's name decides until the
//! code shows what it needs.
//!
//! ```text
//! isOwner(…)     a boolean
//! findFirst(…)   an object, or a mock once the code calls a method of it
//! ```

use heck::ToSnakeCase;
use lacuna_ir::{Node, PrimitiveKind, Sym, sym};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::Family;
use lacuna_semantic::resolve::Ty;

use super::{Choice, InputBuilder, Slot};
use crate::executor::Usage;
use crate::rows::Rows;
use crate::verbs::Verb;

/// The words that show what a value is, at the start of a method's name or at the end of any name.
const FLAG_VERBS: &str = "is has can exists exist should matches compare includes enabled";
const NUMBER_WORDS: &str = "id count total size limit page offset port amount price qty quantity affected length age \
    ttl sec seconds ms timeout max min level cents time expiration expiry duration cost fee discount tax subtotal rate \
    balance stock weight rating score hours days percent percentage";
const OBJECT_VERBS: &str = "find first create save update upsert insert load fetch query select where verify decode \
    delete remove handle execute dispatch invoke publish upload paginate aggregate exec lean new register login add \
    reset change forgot send confirm cancel";
const NOUN_VERBS: &str = "get generate build list";
const TEXT_WORDS: &str = "name token url path hash key code email text message string type context throw status \
    secret password role language locale uri header prefix";
const SINGULAR_WORDS: &str = "status address pass class alias access success progress expires s";
const OBJECT_WORDS: &str = "params headers settings credentials user session data body options config result row entity \
    request req response res dto payload prisma db client server connection transaction tx file pagination filter \
    metadata profile account stats statistics details analytics metrics";

impl Slot {
    /// The slot whose choice says how the value in this slot is used.
    pub fn usage(self) -> Slot {
        self.part(usize::MAX - 2)
    }
}

impl InputBuilder<'_> {
    pub(super) fn shapes_by_usage(&self) -> bool {
        self.catalog.is_for_scenarios && self.names.semantics().typing.erased
    }

    /// Whether nothing is known about the values of a type.
    pub(super) fn is_shapeless(&self, ty: &Ty) -> bool {
        self.shapes_by_usage()
            && match ty {
                Ty::Unknown | Ty::Library(_) | Ty::Object(_) | Ty::Param(..) => true,
                Ty::Foreign(..) | Ty::Intersection(_) => {
                    self.resolver.shape(ty).is_none()
                        && matches!(self.sample(ty), None | Some(Sample::EmptyRecord))
                        && self.brand_of(ty).is_none()
                }
                _ => ty.kind() == Some(PrimitiveKind::Any),
            }
    }

    /// Runs `build` for a place that the compiler checks, or for one that it does not, such as a stub's answer.
    pub(super) fn with_checking<T>(&mut self, is_checked: bool, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_unchecked, !is_checked);
        let built = build(self);
        self.is_unchecked = outer;
        built
    }

    pub(super) fn observed_usage(&self, slot: Slot) -> Option<Usage> {
        if let Some(Choice::Used(usage)) = self.choices.get(&slot.usage()) { Some(*usage) } else { None }
    }

    /// The type with which a slot is filled. For a shapeless type that is the type that its usage calls for.
    pub(super) fn type_by_usage(&mut self, slot: Slot, ty: &Ty) -> Ty {
        if let Some(plain) = self.shapes_by_usage().then(|| self.without_brand(slot, ty)).flatten() {
            return plain;
        }
        let core = ty.core();
        if let Some(values) = Rows::of(self.names).and_then(|rows| rows.enum_values(&core)) {
            return Ty::any_of(
                ty.members().iter().map(|member| if *member == core { &values } else { member }).cloned(),
            );
        }
        if self.shapes_by_usage() && core.kind() == Some(PrimitiveKind::Text) && self.is_parsed_as_number(self.name) {
            self.prefer_digits(slot, self.name);
        }
        if slot == Slot::RECEIVER || !self.is_shapeless(&core) {
            return ty.clone();
        }
        // A language without a type `any` checks no types, so there every value of an unknown type is free.
        let is_unchecked = self.names.semantics().primitive("any").is_none();
        let is_any = match core {
            Ty::Primitive(any) => any.name != "object" || is_unchecked,
            Ty::Unknown => is_unchecked,
            _ => false,
        };
        if Rows::of(self.names).is_some_and(|rows| rows.model_of(&core).is_some()) {
            return ty.clone();
        }
        let is_free = is_any || (self.is_unchecked && self.sample(&core).is_none() && core.kind().is_none());
        let usage = match self.observed_usage(slot).unwrap_or_else(|| self.usual_usage(slot, &core, is_any)) {
            Usage::Mock => Usage::Mock,
            usage if is_free => usage,
            _ => Usage::Object,
        };
        self.scenario.usages.insert(slot, usage);
        let primitive = |kind| self.resolver.primitive(self.names.file, kind);
        let present = match usage {
            Usage::Object | Usage::Mock => core.clone(),
            Usage::Bool => primitive(PrimitiveKind::Bool),
            Usage::Number => primitive(PrimitiveKind::Number),
            Usage::Error => Ty::Foreign(sym(self.names.behaviour().collaborators.general_error), Default::default()),
            Usage::Map => Ty::Map(primitive(PrimitiveKind::Text).into(), primitive(PrimitiveKind::Any).into()),
            Usage::Text | Usage::Sized | Usage::Printed => primitive(PrimitiveKind::Text),
            Usage::Time => Ty::Foreign(sym(self.names.behaviour().collaborators.time_type), Default::default()),
            Usage::List => Ty::list(if is_any { core.clone() } else { Ty::Unknown }),
        };
        if !is_free {
            return ty.clone();
        }
        // A query that finds nothing usually returns null, while a property or an argument is left out.
        let absent = if self.named_slot == Some(slot) { ["undefined", "null"] } else { ["null", "undefined"] };
        let absent = absent.into_iter().chain(["None"]).filter_map(|name| self.names.semantics().primitive(name));
        Ty::any_of([present].into_iter().chain(absent.map(Ty::Primitive)))
    }

    /// What a value probably is, going by its name, until the code shows what it needs.
    fn usual_usage(&self, slot: Slot, ty: &Ty, is_any: bool) -> Usage {
        let name = self.name.to_snake_case();
        let name = name.split("_by_").next().unwrap_or_default();
        let (first, last) = (name.split('_').next().unwrap_or_default(), name.rsplit('_').next().unwrap_or_default());
        let is_among = |words: &str, word: &str| words.split_whitespace().any(|own| own == word);
        let is_list =
            |slot: Slot| self.named_slot == Some(slot) || self.scenario.usages.get(&slot) == Some(&Usage::List);
        let is_element = self.open.last().is_some_and(|open| is_list(open.0));
        let holder = self.open.last().and_then(|open| self.slots.get(&open.0)).map_or("", |info| info.name.as_str());
        match () {
            // The search has compared the value with a number or a string, or the length of an answer with a limit.
            () if matches!(self.choices.get(&slot), Some(Choice::Integer(_) | Choice::Float(_))) => Usage::Number,
            () if matches!(self.choices.get(&slot), Some(Choice::Text(_))) => Usage::Text,
            () if matches!(self.choices.get(&slot), Some(Choice::Length(_))) && self.named_slot != Some(slot) => {
                Usage::List
            }
            // The row that was asked for by a string has that string.
            () if self
                .hints
                .iter()
                .any(|hint| hint.0 == name.replace('_', "") && matches!(hint.1, Choice::Text(_))) =>
            {
                Usage::Text
            }
            () if self.is_dependency() && (!is_any || self.has_method_calls(self.name)) => Usage::Mock,
            // The tests of a class share the mocks inside its mocks, so all of them have to treat these as mocks.
            () if self.is_part_of_dependency(slot) && self.has_method_calls(self.name) => Usage::Mock,
            () if name.ends_with("_and_count") => Usage::Object,
            () if is_among("params query headers", holder) && self.open.len() > 1 => Usage::Text,
            () if is_among(FLAG_VERBS, first) => Usage::Bool,
            () if is_among(OBJECT_VERBS, first) && self.named_slot != Some(slot) && !is_element => Usage::Object,
            () if is_among("err error exception", last) => Usage::Error,
            () if name == "status_code" || name == "get_status" => Usage::Number,
            () if last == "at" => Usage::Time,
            // TypeORM's results hold the rows that the database has returned.
            () if name == "raw" && self.named_slot == Some(slot) && !is_element => Usage::List,
            () if is_among(NUMBER_WORDS, last) || (is_element && last == "ids") => Usage::Number,
            () if is_among(NOUN_VERBS, first) && first != last && !is_among(TEXT_WORDS, last) => {
                let is_plural = last.ends_with('s') && !is_among(SINGULAR_WORDS, last) && !is_among(OBJECT_WORDS, last);
                if is_plural && !is_element { Usage::List } else { Usage::Object }
            }
            () if is_element && is_among("roles tags names emails scopes permissions keys", last) => Usage::Text,
            () if is_among(OBJECT_WORDS, last) || (is_element && !is_any) => Usage::Object,
            () if last.ends_with('s')
                && !is_element
                && self.named_slot == Some(slot)
                && !is_among(SINGULAR_WORDS, last) =>
            {
                Usage::List
            }
            // A library's named type that a method returns is rarely a string.
            () if matches!(ty, Ty::Foreign(..))
                && self.named_slot != Some(slot)
                && first != last
                && !is_among(TEXT_WORDS, last) =>
            {
                Usage::Object
            }
            // What a command answers is usually the thing that it has acted on.
            () if self.named_slot != Some(slot)
                && !is_element
                && !is_among(TEXT_WORDS, last)
                && Verb::of(first).has_effect() =>
            {
                Usage::Object
            }
            () => Usage::Text,
        }
    }

    /// Whether a slot is a property of one of the receiver's dependencies.
    fn is_part_of_dependency(&self, slot: Slot) -> bool {
        self.named_slot == Some(slot) && matches!(self.open[..], [(Slot::RECEIVER, _), _, ..])
    }

    /// Whether the source file calls a method of something with this name that strings and lists do not have.
    fn has_method_calls(&self, name: Sym) -> bool {
        let code = self.resolver.code(self.names.file);
        let library = self.resolver.program.language(self.names.file).library;
        code.node_ids().filter_map(|node| code.callee(node)).any(|callee| {
            matches!(code[callee], Node::Member { object, name: method }
                if code[object].last_name().is_some_and(|own| own.trim_start_matches(['_', '#']) == name.as_str())
                    && [Family::Text, Family::List].iter().all(|&family| library.method(family, &method).is_none()))
        })
    }
}
