//! Builds the receiver and the arguments of a call from their types.
//!
//! Each value in the call has a [`Slot`]. A slot holds the simplest value of its type unless a [`Choice`] says
//! otherwise, so a search for inputs is a search over choices. Every value is built twice over: as a `Term` for the
//! writer, and as a [`Recipe`] for the path executor.
//!
//! ```text
//! Cart.add(Item item, int count)
//! no choices                  new Cart().add(new Item("a"), 1)
//! count: Integer(0)           new Cart().add(new Item("a"), 0)
//! ```
//!
//! A scenario gets typical values in place of the simplest ones, and keeps its objects in variables: see [`scenario`].

mod answers;
mod arguments;
mod brands;
mod calls;
mod catalog;
mod choices;
mod collections;
mod constructions;
mod error_codes;
mod exported_objects;
mod expressions;
mod handlers;
mod mocks;
mod plain;
mod preparing;
mod recipe;
mod records;
mod request_types;
mod returned_functions;
mod samples;
mod scenario;
mod servers;
mod shapes;
mod signature;
mod unknown_types;

use std::rc::Rc;

pub use answers::{answering, receiver};
pub use catalog::{Catalog, Shared};
pub use choices::{Addition, Choice, Choices, Slot};
use constructions::Construction;
pub use error_codes::ERROR_CODES;
use lacuna_ir::{FuncKey, Literal, PlanType, PrimitiveKind, Sym, Term, TypeKey};
use lacuna_semantic::cases::Input;
use lacuna_semantic::resolve::{Resolver, Ty, Variant};
pub use recipe::Recipe;
pub use request_types::request_property;
use rustc_hash::FxHashMap;
pub use samples::Samples;
pub use scenario::{Given, Picked, Request, ScenarioInputs, ScenarioValues};
pub use signature::Signature;

use super::names::{Names, UNNAMED_TYPE};

/// A string that is longer than this is written as a repetition, and not character by character.
pub const MAX_SPELLED_LENGTH: usize = 80;
/// How deeply objects may nest in an input.
const MAX_DEPTH: usize = 6;
/// How many values may be tried for one call.
const MAX_VALUES: u32 = 400;

/// One value that was built, both for the writer and for the path executor.
struct BuiltValue {
    /// The value as the test writes it, or `None` for an optional value that is omitted.
    term: Option<Term>,
    recipe: Recipe,
    /// The term has exactly the requested type, so it cannot select another overload.
    is_exact: bool,
}

/// The result of building a value. The error is the reason why nothing could be built, as users see it.
type BuildResult<T = BuiltValue> = Result<T, String>;

/// A whole call of the function under test.
pub struct Call {
    /// The call as the test writes it. `Term::Variable(0)` stands for the slot whose value differs between the rows of
    /// the test's table.
    pub term: Term,
    pub recipe: Recipe,
    /// The value in the varied slot, and its type.
    pub cell: Option<(Term, PlanType)>,
    /// The name of the parameter or field that holds the varied slot.
    column_name: Sym,
    pub slots: FxHashMap<Slot, SlotInfo>,
    pub declares_exceptions: bool,
}

#[derive(Clone, Copy)]
pub struct SlotInfo {
    /// The name of the parameter or field that the slot fills.
    pub name: Sym,
    pub ty: Option<TypeKey>,
    /// The value is mocked because it is a collaborator, and not because it cannot be constructed.
    pub is_collaborator: bool,
    pub parent: Option<Slot>,
    /// The number of constructions that the slot's type has.
    pub constructions: usize,
    /// The slot's type has only one value, as the tag of a discriminated union does.
    pub is_fixed: bool,
}

struct InputBuilder<'a> {
    resolver: &'a Resolver<'a>,
    names: Names<'a>,
    catalog: &'a Catalog,
    /// The requested choices, and those that the constructors used so far are known to need.
    choices: Choices,
    column: Option<Slot>,
    cell: Option<(Term, PlanType)>,
    /// The name of the parameter or field that is being filled.
    name: Sym,
    /// The slot of that parameter or field.
    named_slot: Option<Slot>,
    column_name: Sym,
    slots: FxHashMap<Slot, SlotInfo>,
    /// The slots that are being filled, outermost first, with their types' declarations.
    open: Vec<(Slot, Option<TypeKey>)>,
    values: u32,
    /// The value being built is declared outside the test, where it cannot read a column.
    is_outside_test: bool,
    declares_exceptions: bool,
    /// The compiler does not check the type of the value being built.
    is_unchecked: bool,
    /// The variables, stubs and picked values of a scenario. Empty for other kinds of test.
    scenario: ScenarioValues,
    samples: Rc<Samples>,
    /// Values that fields of the answer being built should have, by name, such as the `id` that was asked for.
    hints: Vec<(String, Choice)>,
    /// The fields that the code has handed to each mock's commands so far, the latest first.
    written: FxHashMap<Slot, Vec<(String, Choice)>>,
    /// The number and the size of the page that the answer being built should be.
    asked_page: (i64, i64),
    /// What the function under test works on, which an argument that is only called `id` is the id of.
    subject_noun: String,
    /// How the receiver of the call is built, once it is.
    receiver: Option<Recipe>,
}

/// Whether a parameter or a field has to get a real value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Optionality {
    /// The value is omitted unless a choice says otherwise.
    Optional,
    /// The value must be written, but may be null if nothing else can be built.
    Required,
    /// The value must not be null.
    Present,
}

/// Builds a call of the function under test. The value in the slot `column` becomes a column of the test's table.
pub fn call(
    names: Names,
    catalog: &Catalog,
    signature: &Signature,
    choices: &Choices,
    column: Option<Slot>,
) -> BuildResult<Call> {
    InputBuilder::new(names, catalog, choices, column).call(signature)
}

/// Builds a single value: the chosen one, or else the simplest of its type.
pub fn value(names: Names, catalog: &Catalog, ty: &Ty, choice: Option<Choice>) -> BuildResult<Term> {
    let choices = Choices::from_iter(choice.map(|choice| (Slot::CALL, choice)));
    Ok(InputBuilder::new(names, catalog, &choices, None).value(Slot::CALL, ty, Optionality::Present)?.given()?.0)
}

impl Call {
    /// The work that building this call took, in executor steps.
    pub fn cost(&self) -> u32 {
        self.slots.len() as u32 * 10
    }

    /// The word that test names use for `input`, an input of `function`. If the test goes through a caller, so that
    /// `entry` is another function, this is the caller's name for the input.
    pub fn topic(&self, resolver: &Resolver, entry: &Signature, function: FuncKey, input: &Input) -> String {
        if entry.function == function || self.column_name.is_empty() {
            // A parameter name of one or two letters says less than the name of its field or its type.
            let name = input.name(resolver, function);
            match (name.split_once('.'), input.ty.declaration().map(|ty| resolver[ty].name)) {
                (Some((holder, field)), _) if holder.len() <= 2 => field.to_owned(),
                (None, Some(ty)) if name.len() == 1 && !ty.is_empty() => {
                    heck::AsLowerCamelCase(ty.as_str()).to_string()
                }
                _ => name,
            }
        } else {
            self.column_name.to_string()
        }
    }
}

impl BuiltValue {
    fn exact(term: Term, recipe: Recipe) -> BuiltValue {
        BuiltValue { term: Some(term), recipe, is_exact: true }
    }

    fn inexact(self) -> BuiltValue {
        BuiltValue { is_exact: false, ..self }
    }

    fn given(self) -> BuildResult<(Term, Recipe)> {
        Ok((self.term.ok_or("a value that is needed would be left out")?, self.recipe))
    }
}

impl<'a> InputBuilder<'a> {
    fn new(names: Names<'a>, catalog: &'a Catalog, choices: &Choices, column: Option<Slot>) -> Self {
        InputBuilder {
            resolver: names.resolver,
            names,
            catalog,
            choices: choices.clone(),
            column,
            cell: None,
            name: Sym::default(),
            named_slot: None,
            column_name: Sym::default(),
            slots: FxHashMap::default(),
            open: Vec::new(),
            values: 0,
            is_outside_test: false,
            is_unchecked: false,
            declares_exceptions: false,
            scenario: ScenarioValues::default(),
            samples: Rc::default(),
            hints: Vec::new(),
            written: FxHashMap::default(),
            asked_page: expressions::TYPICAL_PAGE,
            subject_noun: String::new(),
            receiver: None,
        }
    }

    fn call(mut self, signature: &Signature) -> BuildResult<Call> {
        let (term, recipe) = self.subject(signature)?;
        let InputBuilder { cell, column_name, slots, declares_exceptions, .. } = self;
        Ok(Call { term, recipe, cell, column_name, slots, declares_exceptions })
    }

    /// Builds the value of the parameter or field `name`, and records that name for its slot.
    fn named_value(&mut self, name: Sym, slot: Slot, ty: &Ty, need: Optionality) -> BuildResult {
        let outer = std::mem::replace(&mut self.name, name);
        let outer_slot = self.named_slot.replace(slot);
        let made = self.value(slot, ty, need);
        (self.name, self.named_slot) = (outer, outer_slot);
        made
    }

    fn value(&mut self, slot: Slot, ty: &Ty, need: Optionality) -> BuildResult {
        self.values += 1;
        // A type that is defined as an interface takes the same values as that interface.
        let underlying = self.underlying(ty);
        let is_interface =
            matches!(underlying, Ty::Instance(it, _) if self.resolver[it].kind == lacuna_ir::TypeKind::Interface);
        let ty = if is_interface { &underlying } else { ty };
        let ty = &self.type_by_usage(slot, ty);
        let choice = self.choices.get(&slot).cloned().and_then(|choice| self.within_variants(ty, choice));
        let choice = choice.as_ref();
        if let Some(choice @ (Choice::Receiver | Choice::LikeReceiver)) = choice {
            return self.receiver_as_argument(slot, *choice == Choice::LikeReceiver);
        }
        let mut constructions = match choice {
            _ if let Some(prescribed) = self.prescribed(slot, ty) => vec![prescribed],
            Some(Choice::Subtype(subtype, _)) => {
                self.constructions(&self.instantiated(subtype, ty), Optionality::Present)
            }
            _ => self.constructions(ty, need),
        };
        self.prefer_literal(slot, ty, need, &mut constructions);
        // With a real collaborator the search would get further, but the test would have no calls to verify.
        let is_collaborator = slot != Slot::RECEIVER && self.is_collaborator(ty);
        if is_collaborator && matches!(constructions.first(), Some(Construction::Mock(_))) {
            constructions.truncate(1);
        }
        let is_fixed =
            matches!(constructions[..], [Construction::Literal(_) | Construction::Chosen(_, Choice::Variant(_))]);
        let name = self.name;
        let parent = self.open.last().map(|open| open.0);
        self.slots.insert(
            slot,
            SlotInfo {
                name,
                ty: ty.declaration(),
                is_collaborator,
                parent,
                constructions: constructions.len(),
                is_fixed,
            },
        );
        self.open.push((slot, ty.declaration()));
        let made = self.first_that_works(slot, ty, &constructions, choice);
        self.open.pop();
        let mut made = made?;
        if let (Some(Choice::Subtype(subtype, _)), Some(pick)) = (choice, self.scenario.picks.get_mut(&slot)) {
            pick.picked = Picked::Named(match subtype {
                Ty::List(_) => "a list".into(),
                Ty::Map(..) => "a map".into(),
                _ => self.names.describe(subtype),
            });
        }
        if self.catalog.is_for_scenarios {
            self.keep(slot, ty, &mut made);
            // Only an object in a variable can have its fields injected.
            if self.scenario.injections.remove(&slot).is_some() {
                return Err(self.cannot_make(ty));
            }
        }
        if self.column == Some(slot) {
            self.column_name = self.name;
        }
        if self.column == Some(slot)
            && !self.is_outside_test
            && let Some(term) = &mut made.term
        {
            self.cell = Some((std::mem::replace(term, Term::Variable(0)), self.names.ty_or_unnamed(ty)));
        }
        if slot == Slot::RECEIVER {
            self.receiver = Some(made.recipe.clone());
        }
        Ok(BuiltValue { recipe: Recipe::Input(slot, Box::new(made.recipe)), ..made })
    }

    /// A choice that a type can meet. Where the search asks an enum or a union of literals for a string, that is the
    /// literal with this text, or else no choice at all.
    fn within_variants(&self, ty: &Ty, choice: Choice) -> Option<Choice> {
        let is_text = self.shapes_by_usage() && matches!(choice, Choice::Text(_) | Choice::Another);
        let Some(variants) = is_text.then(|| self.resolver.variants(ty)).flatten() else { return Some(choice) };
        let is_chosen = |variant: &Variant| matches!((variant, &choice), (Variant::Literal(Literal::Text(own)), Choice::Text(text)) if **own == **text);
        variants.into_iter().find(is_chosen).map(Choice::Variant)
    }

    fn first_that_works(
        &mut self,
        slot: Slot,
        ty: &Ty,
        constructions: &[Construction],
        choice: Option<&Choice>,
    ) -> BuildResult {
        let only = match choice {
            Some(
                Choice::Construction(position) | Choice::Subtype(_, Some(position)) | Choice::Present(Some(position)),
            ) => Some(*position),
            Some(Choice::Subtype(_, None) | Choice::Present(None) | Choice::Wanted) | None => None,
            Some(&Choice::Absent { is_null }) => return self.absent(slot, ty, constructions, is_null),
            Some(Choice::Another) => {
                let choice = self.typical(slot.part(usize::MAX), ty, false);
                self.note_pick(slot, constructions, None, &Construction::Chosen(ty.clone(), choice.clone()));
                return self.chosen(slot, ty, &choice);
            }
            Some(choice) => {
                self.note_pick(slot, constructions, None, &Construction::Chosen(ty.clone(), choice.clone()));
                // The elements keep their slots, and so their own choices, when a list gets another length.
                let is_list = |it: &Construction| matches!(it, Construction::Chosen(_, Choice::Length(_)));
                let usual = constructions.iter().position(is_list).filter(|_| self.catalog.is_for_scenarios);
                return self.chosen(usual.map_or(slot, |position| slot.part(position)), ty, choice);
            }
        };
        let mut reason = None;
        let known_givens = self.scenario.givens.len();
        let must_be_real = slot == Slot::RECEIVER || matches!(choice, Some(Choice::Subtype(..)));
        let is_allowed = |(position, construction): &(usize, &Construction)| {
            only.is_none_or(|only| only == *position)
                && !(must_be_real && matches!(construction, Construction::Mock(_)))
                && !(construction.is_absent() && matches!(choice, Some(Choice::Present(_))))
        };
        let mut allowed: Vec<_> = constructions.iter().enumerate().filter(is_allowed).collect();
        if choice == Some(&Choice::Wanted) {
            allowed.sort_by_key(|(_, construction)| construction.is_absent());
        }
        for (position, construction) in allowed {
            // Drop the variables that a failed construction declared.
            self.scenario.givens.truncate(known_givens);
            self.note_pick(slot, constructions, Some(position), construction);
            match self.make(slot.part(position), construction).and_then(|made| self.prepared(slot, construction, made))
            {
                Ok(made) if construction.ty().is_none_or(|made| made == ty) => return Ok(made),
                Ok(made) => return Ok(made.inexact()),
                Err(why) => drop(reason.get_or_insert(why)),
            }
        }
        Err(reason.unwrap_or_else(|| {
            self.cannot_make(if let Some(Choice::Subtype(subtype, _)) = choice { subtype } else { ty })
        }))
    }

    fn absent(&mut self, slot: Slot, ty: &Ty, constructions: &[Construction], is_null: bool) -> BuildResult {
        let anything = Construction::Literal(if is_null { Literal::Null } else { Literal::Undefined });
        let takes_anything = self.names.semantics().typing.erased
            && ty.kind() == Some(PrimitiveKind::Any)
            && self.names.describe(ty) != "object";
        let absent = constructions
            .iter()
            .filter(|construction| construction.is_absent())
            .chain(takes_anything.then_some(&anything));
        let construction =
            absent.min_by_key(|construction| matches!(construction, Construction::Literal(Literal::Null)) != is_null);
        match construction.ok_or("its type or an annotation says that it cannot be absent")? {
            // The code checks this input for null, which shows that its type allows null.
            Construction::Zero(ty) => self.make(slot, &Construction::Null(ty.clone())),
            construction => self.make(slot, construction),
        }
    }

    /// The set-up steps that the choices apply to the object in a slot, each with the slot for its own arguments.
    fn additions(&self, object: Slot) -> Vec<(Slot, Addition)> {
        let own = |(slot, choice): (&Slot, &Choice)| match *choice {
            Choice::Adds(to, addition) if to == object => Some((*slot, addition)),
            _ => None,
        };
        let mut additions: Vec<_> = self.choices.iter().filter_map(own).collect();
        additions.sort_by_key(|added| match added.1 {
            Addition::Stub { name, .. } | Addition::Set(name) | Addition::Build(name) | Addition::Inject(name) => {
                (None, name.as_str())
            }
            Addition::Call(method, turn) => (Some((method, turn)), ""),
        });
        additions
    }

    fn cannot_make(&self, ty: &Ty) -> String {
        match self.names.describe(ty).as_str() {
            UNNAMED_TYPE => "it needs a value of a type that is computed or not known".into(),
            name => format!("no way was found to make a value of type `{name}`"),
        }
    }

    /// Fails if an object contains itself, nests too deeply or needs too many values.
    fn check_nesting(&self, ty: &Ty) -> BuildResult<()> {
        let repeats = self.open.iter().filter(|open| open.1.is_some() && open.1 == ty.declaration()).count() > 2;
        let is_too_much = repeats || self.open.len() > MAX_DEPTH || self.values > MAX_VALUES;
        if is_too_much {
            Err(format!("a value of type `{}` takes too much to build", self.names.describe(ty)))
        } else {
            Ok(())
        }
    }
}
