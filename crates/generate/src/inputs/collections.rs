//! Builds lists, sets, maps, tuples and optionals of a chosen size.

use lacuna_ir::{PlanType, PrimitiveKind, Term};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::Operation;
use lacuna_language::rules::Uninitialized;
use lacuna_semantic::resolve::Ty;

use super::{BuildResult, BuiltValue, Choice, InputBuilder, Optionality, Recipe, Slot};
use crate::executor::Data;

const MAX_LIST_LENGTH: usize = 1 << 17;
/// The largest set that is built. Its elements must differ, so each is written out.
const MAX_DISTINCT: usize = 26;
const MAX_ENTRIES: usize = 10;
/// The longest list of a scenario whose elements differ. A longer one repeats one element.
const MAX_VARIED: usize = 5;

impl InputBuilder<'_> {
    pub(super) fn element_of(&self, ty: &Ty) -> Option<Ty> {
        match (self.underlying(ty), self.sample(ty)) {
            (Ty::List(element), _) => Some((*element).clone()),
            (Ty::Foreign(_, args), Some(Sample::List | Sample::Set)) => args.first().cloned(),
            _ => None,
        }
    }

    /// The types of a map's keys and values.
    pub(super) fn entry_of(&self, ty: &Ty) -> Option<(Ty, Ty)> {
        match (self.underlying(ty), self.sample(ty)) {
            (Ty::Map(key, value), _) => Some(((*key).clone(), (*value).clone())),
            (Ty::Foreign(_, args), Some(Sample::Map)) => {
                Some((args.first().cloned().unwrap_or_default(), args.get(1).cloned().unwrap_or_default()))
            }
            _ => None,
        }
    }

    pub(super) fn list(&mut self, slot: Slot, ty: &Ty, element: &Ty, count: usize) -> BuildResult {
        if self.sample(ty) == Some(Sample::Set) {
            let (items, keys) = self.distinct(slot, ty, element, count)?.into_iter().unzip();
            let recipe = Recipe::Table { keys, values: None, is_frozen: self.are_frozen() };
            return Ok(BuiltValue::exact(Term::List { ty: self.collection_type(ty)?, items }, recipe).inexact());
        }
        if count > MAX_LIST_LENGTH {
            return Err(self.too_long(ty, count));
        }
        let written = match self.names.ty(ty)? {
            _ if self.names.semantics().typing.erased => PlanType::List(Box::new(self.names.ty_or_unnamed(element))),
            written => written,
        };
        // Java cannot create an array of a generic type.
        let is_generic = matches!(element, Ty::Instance(_, args) | Ty::Foreign(_, args) if !args.is_empty());
        if is_generic && matches!(ty, Ty::List(_)) && self.resolver.semantics(self.names.file).overloads {
            return Err(self.cannot_make(ty));
        }
        let is_frozen = matches!(ty, Ty::Foreign(..)) && self.are_frozen();
        if self.catalog.is_for_scenarios && (2..=MAX_VARIED).contains(&count) {
            self.check_nesting(ty)?;
            let items = (0..count).map(|at| self.value(slot.part(at), element, Optionality::Present)?.given());
            let (items, recipes) = items.collect::<BuildResult<_>>()?;
            let recipe = if is_frozen { Recipe::FrozenList(recipes) } else { Recipe::List(recipes) };
            return Ok(BuiltValue {
                is_exact: !is_frozen,
                ..BuiltValue::exact(Term::List { ty: written, items }, recipe)
            });
        }
        let (term, item) = if count == 0 {
            (Term::List { ty: written, items: Vec::new() }, Recipe::Known(Data::Unknown))
        } else {
            self.check_nesting(ty)?;
            let need = if self.names.semantics().objects.uninitialized == Uninitialized::ZeroValue {
                Optionality::Required
            } else {
                Optionality::Present
            };
            match self.value(slot.part(0), element, need)?.given()? {
                (item, recipe) if count == 1 => (Term::List { ty: written, items: vec![item] }, recipe),
                (item, recipe) => (Term::Repeated { ty: written, item: Box::new(item), count }, recipe),
            }
        };
        let made = BuiltValue::exact(term, Recipe::Repeated { item: Box::new(item), count, is_frozen });
        Ok(BuiltValue { is_exact: !is_frozen, ..made })
    }

    /// Builds a library's pair or triple, whose type arguments are `parts`.
    pub(super) fn parts(&mut self, slot: Slot, ty: &Ty, parts: &[Ty]) -> BuildResult {
        match self.tuple(slot, parts)?.given()? {
            (Term::List { items: args, .. }, recipe) if !args.is_empty() => {
                Ok(BuiltValue::exact(Term::New { ty: self.names.ty(ty)?, outer: None, args }, recipe))
            }
            _ => Err(self.cannot_make(ty)),
        }
    }

    /// Builds a list or a set with one element, as a copy that the code can change.
    pub(super) fn mutable(&mut self, slot: Slot, ty: &Ty) -> BuildResult {
        let is_set = self.sample(ty) == Some(Sample::Set);
        let class = self.names.behaviour().growing_list.ok_or_else(|| self.cannot_make(ty))?;
        let class = if is_set { class.replace("ArrayList", "HashSet") } else { class.into() };
        let element = self.element_of(ty).unwrap_or_default();
        self.check_nesting(ty)?;
        let (item, recipe) = self.value(slot.part(0), &element, Optionality::Present)?.given()?;
        let args = vec![Term::List { ty: self.names.ty(ty)?, items: vec![item] }];
        let ty = PlanType::Named { name: self.library(&class)?, kind: None, args: vec![PlanType::Unnamed] };
        let recipe = match is_set {
            true => Recipe::Table { keys: vec![recipe], values: None, is_frozen: false },
            false => Recipe::List(vec![recipe]),
        };
        Ok(BuiltValue::exact(Term::New { ty, outer: None, args }, recipe).inexact())
    }

    pub(super) fn map(&mut self, slot: Slot, ty: &Ty, (key, value): &(Ty, Ty), count: usize) -> BuildResult {
        if count > MAX_ENTRIES {
            return Err(self.too_long(ty, count));
        }
        let written = self.collection_type(ty)?;
        let (key_terms, keys): (Vec<_>, _) = self.distinct(slot, ty, key, count)?.into_iter().unzip();
        let values =
            (0..count).map(|at| self.value(slot.part(MAX_DISTINCT + at), value, Optionality::Present)?.given());
        let (value_terms, values): (Vec<_>, _) = values.collect::<BuildResult<_>>()?;
        let entries: Vec<_> = key_terms.into_iter().zip(value_terms).collect();
        let term = if entries.is_empty() { Term::EmptyMap(written) } else { Term::Map { ty: written, entries } };
        let is_library = matches!(ty, Ty::Foreign(..));
        let is_frozen = count > 0 && is_library && self.are_frozen();
        Ok(BuiltValue {
            is_exact: !is_library,
            ..BuiltValue::exact(term, Recipe::Table { keys, values: Some(values), is_frozen })
        })
    }

    pub(super) fn tuple(&mut self, slot: Slot, parts: &[Ty]) -> BuildResult {
        let made =
            parts.iter().enumerate().map(|(at, part)| self.value(slot.part(at), part, Optionality::Required)?.given());
        let (items, recipes) = made.collect::<BuildResult<_>>()?;
        Ok(BuiltValue::exact(Term::List { ty: PlanType::Unnamed, items }, Recipe::List(recipes)))
    }

    pub(super) fn optional(&mut self, slot: Slot, ty: &Ty, is_full: bool) -> BuildResult {
        let (Ty::Foreign(_, args), Some(Sample::Optional(empty, full))) = (ty, self.sample(ty)) else {
            return Err(self.cannot_make(ty));
        };
        let inner = args.first().cloned().unwrap_or_default();
        let inner = is_full.then(|| self.value(slot.part(0), &inner, Optionality::Present)?.given());
        let (args, recipes) = inner.transpose()?.into_iter().unzip();
        let path = if is_full { full } else { empty };
        let recipe = match self.resolver.program.language(self.names.file).library.function(path) {
            Some(Operation::Publishes(_)) => Recipe::Library(path.into(), recipes),
            _ => Recipe::Optional(recipes),
        };
        Ok(BuiltValue::exact(Term::Call { function: self.library(path)?, type_args: Vec::new(), args }, recipe)
            .inexact())
    }

    /// The type that a test writes for a set or a map. Where types are optional, it has no type arguments.
    fn collection_type(&self, ty: &Ty) -> BuildResult<PlanType> {
        match ty {
            Ty::Foreign(path, _) if self.names.semantics().typing.erased => {
                self.names.spelled(&Ty::Foreign(*path, Default::default()))
            }
            _ => self.names.ty(ty),
        }
    }

    /// Builds `count` different values of `ty`, as the elements or keys of the collection type `whole`.
    fn distinct(&mut self, slot: Slot, whole: &Ty, ty: &Ty, count: usize) -> BuildResult<Vec<(Term, Recipe)>> {
        let variants = self.resolver.variants(ty);
        let nth = |at: usize| match &variants {
            Some(variants) => variants.get(at).cloned().map(Choice::Variant),
            None if self.underlying(ty).kind() == Some(PrimitiveKind::Text) => {
                Some(Choice::Text(char::from(b'a' + at as u8).to_string().into()))
            }
            None => Some(Choice::Integer(at as i128 + 1)),
        };
        let choices: Option<Vec<_>> = (1..count).map(|at| (at < MAX_DISTINCT).then(|| nth(at))?).collect();
        for (at, choice) in (1..).zip(choices.ok_or_else(|| self.too_long(whole, count))?) {
            self.choices.insert(slot.part(at), choice);
        }
        (0..count).map(|at| self.value(slot.part(at), ty, Optionality::Present)?.given()).collect()
    }

    /// Whether the collections that tests usually write, such as `List.of(…)`, are immutable.
    pub(super) fn are_frozen(&self) -> bool {
        self.names.behaviour().growing_list.is_some()
    }

    fn too_long(&self, ty: &Ty, count: usize) -> String {
        format!("a `{}` of {count} elements cannot be written", self.names.describe(ty))
    }
}
