//! Builds the inputs of a scenario. Its values are typical for their names, its objects are kept in variables, and the
//! answers of its mocks are added while the executor runs.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use lacuna_ir::scenario::Answer;
use lacuna_ir::{Literal, PlanType, PrimitiveKind, Sym, Term, TypeKey, sym};
use lacuna_language::behaviour::Sample;
use lacuna_semantic::resolve::{Ty, Variant};
use rustc_hash::FxHashMap;

use super::constructions::Construction;
use super::{
    Addition, BuildResult, BuiltValue, Catalog, Choice, Choices, InputBuilder, Optionality, Recipe, Samples, Signature,
    Slot, SlotInfo,
};
use crate::executor::{Answers, Data, NOT_A_NUMBER, StubbedCall, era_of};
use crate::names::{Names, results_in};
use crate::scenarios::Supplied;

/// How many other constructions of one value are offered to the search for paths.
const MAX_ALTERNATIVES: usize = 10;

/// The inputs of one execution.
pub struct ScenarioInputs<'a> {
    builder: RefCell<InputBuilder<'a>>,
    stubs_every_call: bool,
    /// The values for what a constructor asks of its mocks. They do not depend on the arguments of the call under test,
    /// so that all tests of the class can share them.
    wiring_samples: Rc<Samples>,
}

#[derive(Clone, Default)]
pub struct ScenarioValues {
    /// The objects, each after those that it is built from. [`Term::Variable`] refers to them by position.
    pub givens: Vec<Given>,
    /// The term by which the test refers to the value in a slot.
    pub terms: FxHashMap<Slot, Term>,
    pub picks: FxHashMap<Slot, Pick>,
    pub answers: FxHashMap<Slot, Answer>,
    /// The types of the empty collections that the function gets in order to fill them.
    pub collections: FxHashMap<Slot, Ty>,
    /// The mocks that replace imports.
    pub imports: FxHashMap<Slot, lacuna_ir::scenario::MockedImport>,
    /// The form of each value that would take another if the code used it differently.
    pub usages: FxHashMap<Slot, crate::executor::Usage>,
    /// The objects and mocks that get whichever fields the code reads.
    pub partial: rustc_hash::FxHashSet<Slot>,
    /// The database model of each object that is a row.
    pub models: FxHashMap<Slot, Sym>,
    /// The aliases of the branded types that strings and numbers have to be cast to.
    pub brands: FxHashMap<Slot, PlanType>,
    /// The injections of the objects that are built and have no variable yet.
    pub(super) injections: FxHashMap<Slot, Vec<(Sym, Term)>>,
}

/// An input that the executor asks for while it runs.
pub struct Request {
    pub slot: Slot,
    pub name: Sym,
    pub ty: Ty,
    /// The search may make the value absent.
    pub is_optional: bool,
    /// The value unless the search has chosen one. `None` stands for a typical value.
    pub usual: Option<Choice>,
}

impl Request {
    pub fn present(slot: Slot, name: Sym, ty: &Ty) -> Self {
        Request { slot, name, ty: ty.clone(), is_optional: false, usual: None }
    }
}

/// An object that the test may keep in a variable.
#[derive(Clone, PartialEq)]
pub struct Given {
    pub slot: Slot,
    /// The name of the parameter, field or method that the object is for.
    pub role: Sym,
    /// The object is that parameter or field itself, and not an element of it or the answer of a method.
    pub is_named: bool,
    pub ty: PlanType,
    /// The database model, if the object is a row.
    pub model: Option<Sym>,
    /// The type that a mock stands in for.
    pub mocked: Option<Ty>,
    pub import: Option<lacuna_ir::scenario::MockedImport>,
    /// The fields that a container or a database would set, with their values.
    pub injections: Vec<(Sym, Term)>,
    /// A [`Term::Local`] if the object is prepared after it is created.
    pub term: Term,
}

impl Given {
    /// A second object for `slot` that is built in the same way.
    pub fn copy(&self, slot: Slot) -> Given {
        Given { slot, role: "same".into(), is_named: true, ..self.clone() }
    }
}

/// What was put in a slot, and what else could be.
#[derive(Clone, Default)]
pub struct Pick {
    pub picked: Picked,
    /// The positions of the constructions whose values differ in kind: absent, empty, another constant or subtype.
    pub alternatives: Vec<usize>,
    pub is_left_out: bool,
    /// The object comes from a builder.
    pub is_built: bool,
}

/// A value, as far as a test's name may describe it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Picked {
    #[default]
    Present,
    Absent,
    Empty,
    Bool(bool),
    /// A number, a string, a constant or a subtype, in words.
    Named(String),
    Length(usize),
    /// A stub of this method fails.
    Failure(Sym),
    /// The receiver of the call, or a copy of it.
    Receiver {
        is_copy: bool,
    },
}

impl<'a> ScenarioInputs<'a> {
    pub fn new(
        names: Names<'a>,
        catalog: &'a Catalog,
        choices: &Choices,
        samples: &Rc<Samples>,
        stubs_every_call: bool,
    ) -> Self {
        let builder = InputBuilder { samples: samples.clone(), ..InputBuilder::new(names, catalog, choices, None) };
        ScenarioInputs { builder: RefCell::new(builder), stubs_every_call, wiring_samples: Rc::default() }
    }

    /// Builds the call of the function under test.
    pub fn call(&self, signature: &Signature) -> BuildResult<(Term, Recipe)> {
        let mut builder = self.builder.borrow_mut();
        if let Some(call) = builder.server_call(signature) {
            return call;
        }
        let call = builder.subject(signature)?;
        let call = builder.with_returned_call(signature, call)?;
        builder.with_handler_call(signature, call)
    }

    pub fn values(&self) -> Ref<'_, ScenarioValues> {
        Ref::map(self.builder.borrow(), |builder| &builder.scenario)
    }

    pub fn slots(&self) -> Ref<'_, FxHashMap<Slot, SlotInfo>> {
        Ref::map(self.builder.borrow(), |builder| &builder.slots)
    }

    /// Whether the function under test, or something that builds its inputs, declares exceptions.
    pub fn declares_exceptions(&self) -> bool {
        self.builder.borrow().declares_exceptions
    }
}

impl Answers for ScenarioInputs<'_> {
    fn answer(&self, call: &StubbedCall) -> Result<Option<Recipe>, String> {
        let mut builder = self.builder.borrow_mut();
        let names = builder.names;
        builder.declares_exceptions |= call.method.throws.iter().any(|thrown| !names.is_unchecked(thrown));
        let usual_samples = builder.samples.clone();
        if !call.is_by_subject && builder.shapes_by_usage() {
            builder.samples = self.wiring_samples.clone();
        }
        let answer = builder.with_checking(false, |builder| builder.answer(call, self.stubs_every_call));
        builder.samples = usual_samples;
        answer
    }

    fn mocked_import(&self, name: lacuna_ir::NodeKey) -> Option<(Slot, Sym)> {
        let mut builder = self.builder.borrow_mut();
        let import = builder.catalog.mocked_modules.get()?.import_at(builder.resolver, name)?;
        let identity = format!("{:?} {:?}", import.home, import.export);
        let (slot, local) = (Slot::CALL.addition(&Addition::Inject(identity.as_str().into())), import.local);
        builder.choices.insert(slot.usage(), Choice::Used(crate::executor::Usage::Mock));
        builder.scenario.imports.insert(slot, import);
        Some((slot, local))
    }

    fn input(&self, Request { slot, name, ty, is_optional, usual }: &Request) -> Result<Recipe, String> {
        let mut builder = self.builder.borrow_mut();
        if let Some(usual) = usual {
            builder.choices.entry(*slot).or_insert_with(|| usual.clone());
        }
        // A number that the code has parsed from a string is changed through that string.
        if let (Some(PrimitiveKind::Text), Some(choice)) = (ty.kind(), builder.choices.get_mut(slot))
            && let Choice::Integer(whole) = *choice
        {
            *choice = Choice::Text(whole.to_string().into());
        }
        let need = if *is_optional { Optionality::Required } else { Optionality::Present };
        Ok(builder.named_value(*name, *slot, ty, need)?.recipe)
    }

    fn select(&self, slot: Slot, name: Sym, options: &[&str]) -> usize {
        let mut builder = self.builder.borrow_mut();
        let position = match builder.choices.get(&slot) {
            Some(&Choice::Construction(position)) if position < options.len() => position,
            Some(Choice::Text(text)) => options.iter().position(|option| *option == &**text).unwrap_or_default(),
            _ => 0,
        };
        let picked =
            if options[position].is_empty() { Picked::Absent } else { Picked::Named(options[position].into()) };
        let alternatives = (0..options.len()).filter(|&other| other != position).collect();
        builder.scenario.picks.insert(slot, Pick { picked, alternatives, ..Pick::default() });
        builder.slots.insert(
            slot,
            SlotInfo { name, ty: None, is_collaborator: false, parent: None, constructions: 0, is_fixed: false },
        );
        position
    }

    fn is_recording(&self) -> bool {
        self.builder.borrow().catalog.is_recording
    }

    fn http_clients(&self) -> Option<&'static lacuna_language::http_clients::HttpClients> {
        self.builder.borrow().catalog.http_clients
    }

    fn type_in(&self, slot: Slot) -> Option<Ty> {
        let builder = self.builder.borrow();
        match (builder.choices.get(&slot), builder.scenario.terms.get(&slot)?) {
            (Some(Choice::Subtype(ty, _)), _) => Some(ty.clone()),
            (_, Term::Literal { ty: PlanType::Primitive(primitive), .. }) => Some(Ty::Primitive(primitive)),
            _ => None,
        }
    }
}

/// Whether a type says that the collection is meant to be changed, as `MutableMap` does.
pub(super) fn is_mutable_collection(ty: &Ty) -> bool {
    matches!(ty, Ty::Foreign(path, _) if lacuna_semantic::resolve::simple_name(*path).starts_with("Mutable"))
}

impl InputBuilder<'_> {
    /// Whether the value being built goes straight into the receiver, through its constructor or a field.
    pub(super) fn is_dependency(&self) -> bool {
        matches!(self.open[..], [(Slot::RECEIVER, _)])
    }

    /// Fills an argument's slot with the receiver, or with a second object that is built from the same values.
    pub(super) fn receiver_as_argument(&mut self, slot: Slot, is_copy: bool) -> BuildResult {
        let givens = &mut self.scenario.givens;
        let position = givens.iter().position(|given| given.slot == Slot::RECEIVER);
        let position = position.filter(|_| self.catalog.set_up.borrow().is_none());
        let (mut position, mut recipe) =
            position.zip(self.receiver.clone()).ok_or("the test does not build its object")?;
        if is_copy {
            givens.push(givens[position].copy(slot));
            position = givens.len() - 1;
        } else {
            recipe = Recipe::Input(Slot::RECEIVER, Box::new(recipe));
        }
        self.scenario.terms.insert(slot, Term::Variable(position));
        self.scenario.picks.insert(slot, Pick { picked: Picked::Receiver { is_copy }, ..Pick::default() });
        let recipe = Recipe::Input(slot, Box::new(Recipe::Again(Box::new(recipe))));
        Ok(BuiltValue::exact(Term::Variable(position), recipe))
    }

    /// The construction that a contract test needs for an HTTP client, or that the test file's own set-up uses for the
    /// receiver or for one of its dependencies.
    pub(super) fn prescribed(&self, slot: Slot, ty: &Ty) -> Option<Construction> {
        if let (Some(clients), Ty::Foreign(path, _)) = (self.catalog.http_clients, ty.core()) {
            let client = lacuna_semantic::resolve::alternatives(path).iter().find_map(|path| (clients.client)(path));
            return client.map(|(term, kind)| Construction::Client(term, kind));
        }
        let set_up = self.catalog.set_up.borrow().clone()?;
        if slot == Slot::RECEIVER {
            return Some(Construction::New(ty.clone(), set_up.constructor));
        }
        match set_up.supplied(self.name).filter(|_| self.is_dependency())? {
            Supplied::Mock(_) => Some(Construction::Mock(ty.core())),
            Supplied::Value(node) => Some(Construction::Written(node)),
        }
    }

    /// A value for `ty` that fits the name of the slot. With `takes_hints` it may equal an argument of the call that is
    /// being answered.
    pub(super) fn typical(&self, slot: Slot, ty: &Ty, takes_hints: bool) -> Choice {
        let ty = match ty.core() {
            Ty::Pointer(target) => (*target).clone(),
            ty => ty,
        };
        let class_name = |&(slot, class): &(Slot, Option<TypeKey>)| {
            class.map(|class| self.resolver[class].name).or(self.scenario.models.get(&slot).copied())
        };
        let owner = self.open.iter().rev().skip(1).find_map(class_name).map_or("", |name| name.as_str());
        let reference = self.reference().filter(|_| takes_hints);
        let slot = reference.as_ref().map_or(slot, |(holder, name)| holder.addition(&Addition::Build(sym(name))));
        let own = match (self.sample(&ty), self.underlying(&ty).kind()) {
            (Some(Sample::Parsed(_, texts)), _) => self.samples.one_of(slot, texts),
            (Some(Sample::Text), _) | (_, Some(PrimitiveKind::Text | PrimitiveKind::Any)) => {
                // An element is named after its collection.
                let is_element = self.open.len() > 1 && self.named_slot != self.open.last().map(|open| open.0);
                let name = if is_element { crate::words::singular(&self.name) } else { self.name.to_string() };
                let is_subjects_id = name == "id" && self.open.len() == 1;
                self.samples.text(slot, &name, if is_subjects_id { &self.subject_noun } else { owner })
            }
            (Some(Sample::Decimal), _) | (_, Some(PrimitiveKind::Float { .. })) => {
                self.samples.fraction(slot, &self.name)
            }
            _ if owner.contains("Response") && self.name.starts_with("status") => Choice::Integer(200),
            _ => self.samples.integer(slot, &self.name),
        };
        let is_nested_id = self.name == "id" && reference.is_some();
        let name = reference.map_or_else(|| self.name.to_lowercase().replace('_', ""), |(_, name)| name);
        // A user's `username` is a field of its own, and not its `name`.
        let qualified = Some(owner.to_lowercase() + &name).filter(|it| it != "username");
        let fits = |(hint, choice): &&(String, Choice)| {
            (*hint == name || Some(hint) == qualified.as_ref())
                && std::mem::discriminant(choice) == std::mem::discriminant(&own)
        };
        // An object further down, such as the owner of the pet that was asked for, has an id of its own.
        let is_object = |open: &&(Slot, Option<TypeKey>)| open.1.is_some() || self.scenario.partial.contains(&open.0);
        let is_shallow = self.open.iter().rev().skip(1).filter(is_object).count() <= 1 + usize::from(is_nested_id);
        self.hints.iter().find(fits).filter(|_| takes_hints && is_shallow).map_or(own, |hint| hint.1.clone())
    }

    /// If the value being built is `order.userId` or `order.user.id`, the slot of the order and the name `userid`. Both
    /// get the same value.
    fn reference(&self) -> Option<(Slot, String)> {
        let mut holders = self.open.iter().rev().skip(1).map(|open| open.0);
        let holder = holders.next().filter(|&holder| holder != Slot::RECEIVER)?;
        let key = |name: &str| name.to_lowercase().replace('_', "");
        if self.name != "id" {
            return crate::words::words(&self.name).ends_with(" id").then(|| (holder, key(&self.name)));
        }
        let outer = holders.next().filter(|&outer| outer != Slot::RECEIVER)?;
        // The elements of a list have its name, and each has an id of its own.
        let [own, outers] = [holder, outer].map(|slot| self.slots.get(&slot).map(|info| info.name));
        (own != outers).then_some((outer, key(&own?) + "id"))
    }

    /// Records which of `constructions` fills a slot. `position` is `None` for a value that the search chose.
    pub(super) fn note_pick(
        &mut self,
        slot: Slot,
        constructions: &[Construction],
        position: Option<usize>,
        used: &Construction,
    ) {
        // That a stub returns no error is not worth saying.
        let is_success = matches!(used, Construction::Zero(ty) if ty.kind() == Some(PrimitiveKind::Error));
        let is_argument = self.named_slot == Some(slot);
        if !self.catalog.is_for_scenarios || is_success && !is_argument {
            return;
        }
        let is_other_kind = |&other: &usize| match &constructions[other] {
            _ if Some(other) == position => false,
            Construction::Mock(_) | Construction::Fake(_) => used.is_absent(),
            Construction::New(ty, _)
            | Construction::Factory(ty, _)
            | Construction::Built(ty, _)
            | Construction::Partial(ty)
            | Construction::Record(ty) => {
                let is_first = constructions[..other].iter().all(|earlier| earlier.ty() != Some(ty));
                is_first && used.ty() != Some(ty)
            }
            // A stub's error comes from `Choice::Fails`, which also empties the other results.
            Construction::Plain(ty) if ty.kind() == Some(PrimitiveKind::Error) => is_argument && is_success,
            _ => true,
        };
        let alternatives = (0..constructions.len()).filter(is_other_kind).take(MAX_ALTERNATIVES).collect();
        let pick = Pick {
            picked: self.picked(used, constructions),
            alternatives,
            is_left_out: matches!(used, Construction::LeftOut(_)),
            is_built: matches!(used, Construction::Built(..)),
        };
        self.scenario.picks.insert(slot, pick);
    }

    fn picked(&self, used: &Construction, all: &[Construction]) -> Picked {
        let literal = |literal: &Literal| match literal {
            Literal::Bool(value) => Picked::Bool(*value),
            Literal::Text(text) => Picked::Named(text.to_string()),
            Literal::Int { value, .. } => Picked::Named(value.to_string()),
            _ => Picked::Present,
        };
        match used {
            Construction::LeftOut(ty) | Construction::Zero(ty) if ty.kind() == Some(PrimitiveKind::Bool) => {
                Picked::Bool(false)
            }
            _ if used.is_absent() => Picked::Absent,
            Construction::Literal(value) | Construction::Chosen(_, Choice::Variant(Variant::Literal(value))) => {
                literal(value)
            }
            Construction::Constant(var) if self.resolver.is_sole_instance(*var) => {
                Picked::Named(self.names.describe(&self.resolver.var_ty(*var)))
            }
            Construction::Constant(var) | Construction::Chosen(_, Choice::Variant(Variant::Constant(var))) => {
                Picked::Named(self.resolver[*var].name.to_string())
            }
            Construction::Chosen(_, Choice::LibraryConstant(path)) => {
                Picked::Named(lacuna_semantic::resolve::simple_name(*path).into())
            }
            Construction::Chosen(_, Choice::Length(0)) => Picked::Empty,
            Construction::Chosen(_, Choice::Length(length)) => Picked::Length(*length),
            Construction::Chosen(_, Choice::Text(text)) if text.is_empty() => Picked::Empty,
            Construction::Chosen(_, Choice::Text(text)) if &**text == NOT_A_NUMBER => {
                Picked::Named("not a number".into())
            }
            Construction::Chosen(_, Choice::Text(text)) if let Some(era) = era_of(text) => Picked::Named(era.into()),
            Construction::Chosen(_, Choice::Text(text)) => Picked::Named(text.to_string()),
            Construction::Chosen(_, Choice::Integer(whole)) => Picked::Named(whole.to_string()),
            Construction::Chosen(_, Choice::Float(real)) => Picked::Named(real.to_string()),
            _ => match used.ty() {
                Some(ty) if all.iter().filter_map(Construction::ty).any(|other| other.core() != ty.core()) => {
                    Picked::Named(self.names.describe(ty))
                }
                _ => Picked::Present,
            },
        }
    }

    /// Records the term of a slot. An object gets a variable if one of its type can be declared.
    pub(super) fn keep(&mut self, slot: Slot, ty: &Ty, made: &mut BuiltValue) {
        let Some(term) = &mut made.term else { return };
        self.apply_brand(slot, term);
        let is_empty =
            matches!(term, Term::EmptyMap(_)) || matches!(term, Term::List { items, .. } if items.is_empty());
        let is_filled_by_call = is_empty && self.open.is_empty() && is_mutable_collection(ty);
        if is_filled_by_call {
            self.scenario.collections.insert(slot, ty.clone());
        }
        let is_object = match &made.recipe {
            _ if is_filled_by_call => true,
            Recipe::AddressOf(inner) => matches!(**inner, Recipe::Record { .. }),
            Recipe::Known(data) => matches!(data, Data::Opaque(_) | Data::Error { .. } | Data::Foreign(_)),
            Recipe::List(_) => matches!(term, Term::New { .. }),
            Recipe::New { .. } | Recipe::Call { .. } | Recipe::Checked(_) | Recipe::Prepared(..) => true,
            Recipe::Record { .. } | Recipe::Library(..) | Recipe::Mock { .. } | Recipe::Buffer(_) => true,
            _ => false,
        };
        let declared = match &*term {
            Term::Constant(_) | Term::Lambda { .. } => None,
            // A factory may return a pointer where the struct itself would do.
            Term::Call { .. } | Term::Checked(_) | Term::Local { .. }
                if ty.members().len() > 1
                    && let Some(made) = self.made_by_factory(&made.recipe) =>
            {
                self.names.ty(&made).ok()
            }
            Term::Local { ty, .. } | Term::Mock { ty, .. } | Term::Record { ty, .. } => Some(ty.clone()),
            Term::New { ty: own, .. } if ty.declaration().is_some() => Some(own.clone()),
            Term::AddressOf(inner) if let Term::Record { ty, .. } = &**inner => {
                Some(PlanType::Pointer(Box::new(ty.clone())))
            }
            _ => self.names.ty(&if ty.members().len() > 1 { ty.core() } else { ty.clone() }).ok(),
        };
        if let Some(ty) = declared.filter(|_| is_object) {
            let value = std::mem::replace(term, Term::Variable(self.scenario.givens.len()));
            self.scenario.givens.push(Given {
                slot,
                role: match &ty {
                    // A parameter's name of one or two letters says less than the name of its type.
                    PlanType::Named { name, .. }
                        if self.name.len() < 3
                            && matches!(value, Term::Mock { .. })
                            && self.catalog.set_up.borrow().is_none() =>
                    {
                        name.last()
                    }
                    _ => self.name,
                },
                is_named: self.named_slot == Some(slot),
                model: self.scenario.models.get(&slot).copied(),
                ty,
                mocked: if let Recipe::Mock { mocked, .. } = &made.recipe { Some(mocked.clone()) } else { None },
                import: self.scenario.imports.get(&slot).cloned(),
                injections: self.scenario.injections.remove(&slot).unwrap_or_default(),
                term: value,
            });
        }
        self.scenario.terms.insert(slot, term.clone());
    }

    /// The result type of the factory that a recipe calls, in a language with pointers.
    fn made_by_factory(&self, recipe: &Recipe) -> Option<Ty> {
        match recipe {
            _ if !self.names.semantics().objects.struct_literals => None,
            Recipe::Checked(inner) | Recipe::Prepared(inner, ..) => self.made_by_factory(inner),
            Recipe::Call { function, .. } => results_in(&self.resolver.result(*function)).into_iter().next(),
            _ => None,
        }
    }

    /// The steps that inject collaborators into the fields of the receiver, which has the type `ty`.
    pub(super) fn injected_fields(&self, slot: Slot, ty: &Ty) -> Vec<(Slot, Addition)> {
        let Some(ty) = ty.declaration().filter(|_| self.catalog.is_for_scenarios && slot == Slot::RECEIVER) else {
            return Vec::new();
        };
        let marks = self.names.behaviour().collaborators.injection_marks;
        let resolver = self.resolver;
        let fields = resolver.ancestors(ty).flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
        // A final field gets its value from the constructor.
        let is_open = |&field: &lacuna_ir::VarKey| !resolver[field].modifiers.contains(lacuna_ir::Modifiers::FINAL);
        let additions = fields.filter(|&field| self.names.is_marked(field, marks)).filter(is_open);
        additions.map(|field| Addition::Inject(resolver[field].name)).map(|it| (slot.addition(&it), it)).collect()
    }
}
