//! Builds a call's receiver and arguments from their types.
//!
//! Each value in the call has a [`Slot`]. A slot holds the simplest value of its type, unless a [`Choice`] says
//! otherwise, so a search for inputs is a search over choices.

mod calls;
mod catalog;
mod collections;
mod keeping;
mod mocks;
mod plain;
mod preparing;
mod records;
mod ways;

use std::hash::BuildHasher;
use std::rc::Rc;

pub use calls::Signature;
pub use catalog::{Catalog, Shared};
pub use keeping::{Given, answering, keeping, receiver};
use lacuna_ir::{FuncKey, Literal, PlanType, PrimitiveKind, Sym, Term, TypeKey, VarKey};
use lacuna_semantic::cases::Input;
use lacuna_semantic::resolve::{Resolver, Ty, Variant};
use rustc_hash::{FxBuildHasher, FxHashMap};
use ways::Way;

use super::names::{Names, UNNAMED_TYPE};
use super::walk::Data;

/// A longer text is not written out letter by letter.
pub const MAX_SPELLED_LENGTH: usize = 80;
/// How deeply objects may nest in an input.
const MAX_DEPTH: usize = 6;
/// How many values may be tried for one call.
const MAX_VALUES: u32 = 400;

/// A place in a call, by a hash of the way that leads to it. Ways can be joined, so that choices which suit a
/// constructor can be applied wherever it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    offset: u64,
    scale: u64,
}

impl Slot {
    const CALL: Slot = Slot { offset: 0, scale: 1 };
    pub const RECEIVER: Slot = Slot::CALL.part(1 << 20);

    const fn part(self, position: usize) -> Slot {
        self.join(Slot { offset: (position as u64).wrapping_add(7), scale: 0x9e37_79b9_7f4a_7c15 })
    }

    const fn join(self, inner: Slot) -> Slot {
        let offset = self.offset.wrapping_mul(inner.scale).wrapping_add(inner.offset);
        Slot { offset, scale: self.scale.wrapping_mul(inner.scale) }
    }

    pub fn addition(self, addition: &Addition) -> Slot {
        self.part(match *addition {
            Addition::Answer { name, .. } | Addition::Set(name) => FxBuildHasher.hash_one(name.as_str()),
            Addition::Call(method, turn) => FxBuildHasher.hash_one((method, turn)),
        } as usize)
    }
}

/// Something that an object gets after it is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addition {
    /// A member of a mock.
    Answer {
        name: Sym,
        is_call: bool,
    },
    /// A call of a method, after so many others of it.
    Call(FuncKey, usize),
    Set(Sym),
}

impl Addition {
    /// The choice that adds it to the object in a slot.
    pub fn to(self, object: Slot) -> (Slot, Choice) {
        (object.addition(&self), Choice::Adds(object, self))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Whole(i128),
    Real(f64),
    Text(Rc<str>),
    Length(usize),
    Variant(Variant),
    /// A value of this subtype, made in the way at this position if one is given.
    Subtype(Ty, Option<usize>),
    /// Nothing: `null` if that is preferred and the type has it, and else what stands for none.
    Absent {
        is_null: bool,
    },
    /// Something, made in the way at this position if one is given.
    Present(Option<usize>),
    Adds(Slot, Addition),
    /// The way at this position among those of making the slot's type.
    Way(usize),
}

pub type Choices = std::collections::BTreeMap<Slot, Choice>;

/// How a value comes about, for the walk: the twin of a [`Term`] that refers to declarations by their keys.
#[derive(Clone)]
pub enum Recipe {
    Input(Slot, Box<Recipe>),
    Known(Data),
    Constant(VarKey),
    Zero(Ty),
    Repeated {
        item: Box<Recipe>,
        count: usize,
        is_frozen: bool,
    },
    List(Vec<Recipe>),
    /// A text to build, with so many letters in it.
    Buffer(usize),
    /// A set has no values.
    Table {
        keys: Vec<Recipe>,
        values: Option<Vec<Recipe>>,
        is_frozen: bool,
    },
    /// With one value or none.
    Optional(Vec<Recipe>),
    Mock {
        ty: Option<TypeKey>,
        names: Vec<Sym>,
        values: Vec<Recipe>,
    },
    Prepared(Box<Recipe>, Addition, Vec<Recipe>),
    Record {
        ty: Option<TypeKey>,
        names: Vec<Sym>,
        values: Vec<Recipe>,
    },
    AddressOf(Box<Recipe>),
    /// A function that returns these.
    Stub(Vec<Recipe>),
    Checked(Box<Recipe>),
    New {
        ty: TypeKey,
        constructor: Option<FuncKey>,
        outer: Option<Box<Recipe>>,
        args: Vec<Recipe>,
    },
    /// With one argument for each parameter.
    Call {
        function: FuncKey,
        receiver: Option<Box<Recipe>>,
        args: Vec<Recipe>,
    },
}

struct Made {
    /// None for an optional value that is left out.
    term: Option<Term>,
    recipe: Recipe,
    /// The term has just the type that is asked for, so it cannot select another overload.
    is_exact: bool,
}

type Making<T = Made> = Result<T, String>;

/// A whole call of the function under test.
pub struct Call {
    /// With column 0 in the place of the slot that is varied.
    pub term: Term,
    pub recipe: Recipe,
    /// What stands in that slot, and its type.
    pub cell: Option<(Term, PlanType)>,
    /// The parameter or field that holds that slot.
    column_name: Sym,
    pub slots: FxHashMap<Slot, SlotInfo>,
    pub declares_exceptions: bool,
    /// The values that the test keeps in variables, by their column.
    pub givens: Vec<Given>,
    /// What stands for each slot that was to be kept: its column, or a constant that needs none.
    pub kept: FxHashMap<Slot, Term>,
}

#[derive(Clone, Copy)]
pub struct SlotInfo {
    /// The parameter or field that it fills, and the declaration of its type.
    pub name: Sym,
    pub ty: Option<TypeKey>,
    /// It is mocked for what it is, and not for want of a way to make it.
    pub is_collaborator: bool,
    pub parent: Option<Slot>,
    /// In how many ways its value can be made.
    pub ways: usize,
    /// Its type has one value, as the tag of a union's member does.
    pub is_fixed: bool,
}

struct Builder<'a> {
    resolver: &'a Resolver<'a>,
    names: Names<'a>,
    catalog: &'a Catalog,
    /// Those that were asked for, and those that the constructors so far are known to need.
    choices: Choices,
    column: Option<Slot>,
    cell: Option<(Term, PlanType)>,
    /// The parameter or field that is being filled, and the one that holds the column.
    name: Sym,
    column_name: Sym,
    slots: FxHashMap<Slot, SlotInfo>,
    /// The slots that are being filled, outermost first, with their types' declarations.
    open: Vec<(Slot, Option<TypeKey>)>,
    values: u32,
    /// What is being built stands outside the test, where it cannot read a column.
    is_apart: bool,
    declares_exceptions: bool,
    to_keep: &'a [Slot],
    givens: Vec<Given>,
    kept: FxHashMap<Slot, Term>,
}

/// What a place allows besides a value of its type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// It may be left out, and is unless a choice says otherwise.
    Optional,
    /// It may be null, if nothing else can be made.
    Required,
    Present,
}

pub fn call(
    names: Names,
    catalog: &Catalog,
    signature: &Signature,
    choices: &Choices,
    column: Option<Slot>,
) -> Making<Call> {
    Builder::new(names, catalog, choices, column).call(signature)
}

/// A value by itself: the chosen one, or else the usual one of its type.
pub fn value(names: Names, catalog: &Catalog, ty: &Ty, choice: Option<Choice>) -> Making<Term> {
    let choices = Choices::from_iter(choice.map(|choice| (Slot::CALL, choice)));
    Ok(Builder::new(names, catalog, &choices, None).value(Slot::CALL, ty, Need::Present)?.given()?.0)
}

impl Call {
    /// What it took to build, in the steps of a walk.
    pub fn cost(&self) -> u32 {
        self.slots.len() as u32 * 10
    }

    /// What the test's reader calls an input of `function`. Through a caller, it goes by the caller's name for it.
    pub fn topic(&self, resolver: &Resolver, entry: &Signature, function: FuncKey, input: &Input) -> String {
        if entry.function == function || self.column_name.is_empty() {
            // A name of a letter or two says less than a field's or a type's.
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

impl Made {
    fn exact(term: Term, recipe: Recipe) -> Made {
        Made { term: Some(term), recipe, is_exact: true }
    }

    fn loosely(self) -> Made {
        Made { is_exact: false, ..self }
    }

    fn given(self) -> Making<(Term, Recipe)> {
        Ok((self.term.ok_or("a value that is needed would be left out")?, self.recipe))
    }
}

impl<'a> Builder<'a> {
    fn new(names: Names<'a>, catalog: &'a Catalog, choices: &Choices, column: Option<Slot>) -> Self {
        Builder {
            resolver: names.resolver,
            names,
            catalog,
            choices: choices.clone(),
            column,
            cell: None,
            name: Sym::default(),
            column_name: Sym::default(),
            slots: FxHashMap::default(),
            open: Vec::new(),
            values: 0,
            is_apart: false,
            declares_exceptions: false,
            to_keep: &[],
            givens: Vec::new(),
            kept: FxHashMap::default(),
        }
    }

    fn call(mut self, signature: &Signature) -> Making<Call> {
        let (term, recipe) = self.subject(signature)?;
        let Builder { cell, column_name, slots, declares_exceptions, givens, kept, .. } = self;
        Ok(Call { term, recipe, cell, column_name, slots, declares_exceptions, givens, kept })
    }

    /// The value of a parameter or a field.
    fn named_value(&mut self, name: Sym, slot: Slot, ty: &Ty, need: Need) -> Making {
        let outer = std::mem::replace(&mut self.name, name);
        let made = self.value(slot, ty, need);
        self.name = outer;
        made
    }

    fn value(&mut self, slot: Slot, ty: &Ty, need: Need) -> Making {
        self.values += 1;
        let choice = self.choices.get(&slot).cloned();
        let choice = choice.as_ref();
        let mut ways = match choice {
            Some(Choice::Subtype(subtype, _)) => self.ways(subtype, Need::Present),
            _ => self.ways(ty, need),
        };
        // With a real collaborator, a search would get further and see nothing.
        let is_collaborator = slot != Slot::RECEIVER && self.is_collaborator(ty);
        if is_collaborator && matches!(ways.first(), Some(Way::Mock(_))) {
            ways.truncate(1);
        }
        let is_fixed = matches!(ways[..], [Way::Literal(_) | Way::Chosen(_, Choice::Variant(_))]);
        let (name, parent) = (self.name, self.open.last().map(|open| open.0));
        self.slots
            .insert(slot, SlotInfo { name, ty: ty.declaration(), is_collaborator, parent, ways: ways.len(), is_fixed });
        self.open.push((slot, ty.declaration()));
        let made = self.first_that_works(slot, ty, &ways, choice);
        self.open.pop();
        let mut made = made?;
        if let Some(term) = made.term.as_mut().filter(|_| self.to_keep.contains(&slot)) {
            self.keep(slot, ty, term);
        }
        if self.column == Some(slot) {
            self.column_name = self.name;
        }
        if self.column == Some(slot)
            && !self.is_apart
            && let Some(term) = &mut made.term
        {
            self.cell = Some((std::mem::replace(term, Term::Column(0)), self.names.ty_or_unnamed(ty)));
        }
        Ok(Made { recipe: Recipe::Input(slot, Box::new(made.recipe)), ..made })
    }

    fn first_that_works(&mut self, slot: Slot, ty: &Ty, ways: &[Way], choice: Option<&Choice>) -> Making {
        let only = match choice {
            Some(Choice::Way(position) | Choice::Subtype(_, Some(position)) | Choice::Present(Some(position))) => {
                Some(*position)
            }
            Some(Choice::Subtype(_, None) | Choice::Present(None)) | None => None,
            Some(&Choice::Absent { is_null }) => return self.absent(slot, ty, ways, is_null),
            Some(choice) => return self.chosen(slot, ty, choice),
        };
        let (mut reason, known_givens) = (None, self.givens.len());
        let must_be_real = slot == Slot::RECEIVER || matches!(choice, Some(Choice::Subtype(..)));
        let is_allowed = |(position, way): &(usize, &Way)| {
            only.is_none_or(|only| only == *position)
                && !(must_be_real && matches!(way, Way::Mock(_)))
                && !(way.is_absent() && matches!(choice, Some(Choice::Present(_))))
        };
        for (position, way) in ways.iter().enumerate().filter(is_allowed) {
            // What a way that failed has kept is no part of the call.
            self.givens.truncate(known_givens);
            match self.make(slot.part(position), way).and_then(|made| self.prepared(slot, way, made)) {
                Ok(made) if way.ty().is_none_or(|made| made == ty) => return Ok(made),
                Ok(made) => return Ok(made.loosely()),
                Err(why) => drop(reason.get_or_insert(why)),
            }
        }
        Err(reason.unwrap_or_else(|| {
            self.cannot_make(if let Some(Choice::Subtype(subtype, _)) = choice { subtype } else { ty })
        }))
    }

    fn absent(&mut self, slot: Slot, ty: &Ty, ways: &[Way], is_null: bool) -> Making {
        let anything = Way::Literal(if is_null { Literal::Null } else { Literal::Undefined });
        let takes_anything = self.names.semantics().typing.erased
            && ty.kind() == Some(PrimitiveKind::Any)
            && self.names.describe(ty) != "object";
        let absent = ways.iter().filter(|way| way.is_absent()).chain(takes_anything.then_some(&anything));
        let way = absent.min_by_key(|way| matches!(way, Way::Literal(Literal::Null)) != is_null);
        match way.ok_or("its type or an annotation says that it cannot be absent")? {
            // Its check for null shows that the type has it.
            Way::Zero(ty) => self.make(slot, &Way::Null(ty.clone())),
            way => self.make(slot, way),
        }
    }

    /// What the choices add to the object in a slot, each with the slot of its own values.
    fn additions(&self, object: Slot) -> Vec<(Slot, Addition)> {
        let own = |(slot, choice): (&Slot, &Choice)| match *choice {
            Choice::Adds(to, addition) if to == object => Some((*slot, addition)),
            _ => None,
        };
        let mut additions: Vec<_> = self.choices.iter().filter_map(own).collect();
        additions.sort_by_key(|added| match added.1 {
            Addition::Answer { name, .. } | Addition::Set(name) => (None, name.as_str()),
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

    /// Ends the building of an object that contains itself, or that takes too much.
    fn may_nest(&self, ty: &Ty) -> Making<()> {
        let repeats = self.open.iter().filter(|open| open.1.is_some() && open.1 == ty.declaration()).count() > 2;
        let is_too_much = repeats || self.open.len() > MAX_DEPTH || self.values > MAX_VALUES;
        if is_too_much {
            Err(format!("a value of type `{}` takes too much to build", self.names.describe(ty)))
        } else {
            Ok(())
        }
    }
}
