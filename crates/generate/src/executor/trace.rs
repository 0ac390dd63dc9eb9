//! Records what a scenario's planner needs to know about one execution: where it went, which inputs it read, and what
//! it asked of its mocks.

use std::rc::Rc;

use lacuna_ir::{FuncKey, NodeKey, Sym, TypeKey};
use lacuna_language::library::Family;
use lacuna_semantic::eval::scalar::Scalar;
use lacuna_semantic::resolve::Ty;
use rustc_hash::FxHashMap;

use super::stubs::StubbedCall;
use super::value::{ForeignOrigin, Object, Table};
use super::{Data, PathExecutor, Source, Value};
use crate::inputs::Slot;

/// How deeply the objects inside an input are watched for changes.
const MAX_NESTING: usize = 2;

/// Something that a test can cover. Two paths with the same points need only one test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Point {
    /// A condition had this outcome.
    Decision(NodeKey, bool),
    /// An input was exactly at the limit that it is compared with.
    Limit(NodeKey),
    /// A block or an arm was entered.
    Entered(NodeKey),
    /// A mock's method failed.
    Failed(NodeKey),
    /// The handler with this body set this status.
    Responded(NodeKey, u16),
}

type Fields = Vec<(Sym, Value)>;

#[derive(Default)]
pub struct Trace {
    pub points: Vec<Point>,
    pub calls: Vec<StubbedCall>,
    /// The value of each input.
    pub inputs: FxHashMap<Slot, Value>,
    /// The input collections themselves, with the changes that the code has made. `inputs` has them as they were.
    pub collections: FxHashMap<Slot, Value>,
    /// Each input object, with its fields as they were when the function under test got it.
    pub before: Vec<(Slot, Vec<(Sym, Value)>)>,
    /// The scalars in the objects that a field of an input object held at that time, if those are no inputs themselves.
    nested_before: FxHashMap<(Slot, Sym), Vec<Scalar>>,
    /// The objects that input objects had made for themselves by that time, each with its fields.
    parts_before: Vec<(Rc<Object>, Fields)>,
    /// The input objects whose fields may still be changed by the set-up.
    unsealed: Vec<Slot>,
    /// The fields of input objects that were read before any input was put in them.
    pub unset_reads: Vec<(Slot, Sym)>,
    /// The inputs that were read from a field.
    pub input_reads: Vec<Slot>,
    /// What the code needed its inputs to be.
    pub usages: Vec<(Slot, super::Usage)>,
    /// How many of `calls` were made while the object under test was created.
    pub wiring_calls: usize,
    /// The mocks whose properties were read while the object under test was created.
    pub wired_mocks: Vec<Slot>,
    /// The function under test returns the promise of another call.
    pub returns_promise: bool,
    /// A promise was rejected, so an error that ends the call is not thrown at once.
    pub has_rejected: bool,
    /// A date was changed in place, so no reading of the clock is known any longer.
    pub has_changed_date: bool,
    /// What the code found out about its inputs, in order.
    pub facts: Vec<(Slot, super::Fact)>,
    pub(super) tasks: super::concurrency::Tasks,
    pub routing: super::route_blocks::RoutingTrace,
    pub exchange: super::exchange::ExchangeTrace,
    pub client: super::client::ClientTrace,
    pub ambient: Option<super::AmbientUse>,
    pub unknowns: super::Unknowns,
    pub served: super::routes::Served,
    /// The input collections that were filtered, or over which a value was accumulated.
    pub accumulated: Vec<Slot>,
    /// The integers that a division has rounded to zero, which hides the rest of the formula, each with a larger value.
    pub too_small: Vec<(Slot, i128)>,
    /// The input lists of which the code took a part.
    pub paged: Vec<Slot>,
    /// The keys of input maps, each with a key that the code has looked for there in vain.
    pub missed_keys: Vec<(Slot, std::rc::Rc<str>)>,
    /// The last decision was made in a call that had looked at no input, as when an object rejects its own state.
    pub ends_without_input: bool,
    /// The objects whose id the code read while it was missing.
    pub(super) without_id: Vec<*const Object>,
    /// The set-up step that failed.
    pub refusal: Option<Refusal>,
    /// The input whose constructor or factory has thrown.
    pub rejected_input: Option<Slot>,
    /// The fields that were read from objects which are still being built.
    pub(super) set_up_reads: Vec<Sym>,
    /// The input collections that are being looped over.
    pub(super) iterating: Vec<Slot>,
    /// The error types that the open `try` statements catch. An unknown type stands for any error.
    pub(super) catching: Vec<Ty>,
    /// Each number, string and boolean that an expression has had. A value does not know its type, and these tell it.
    pub(super) scalars: Vec<(NodeKey, Scalar)>,
    /// The expression that was evaluated last.
    pub(super) last_node: Option<NodeKey>,
}

/// A call that was to prepare an input object, and that the object refused.
pub struct Refusal {
    /// The object's slot, which is known once the failure has reached the step that builds it.
    pub object: Option<Slot>,
    pub class: Option<TypeKey>,
    pub method: FuncKey,
    /// The fields that the method read.
    pub reads: Vec<Sym>,
    /// The position of the first branch input that the method recorded.
    pub first_input: usize,
}

impl Point {
    pub fn node(self) -> NodeKey {
        let (Point::Decision(node, _)
        | Point::Limit(node)
        | Point::Entered(node)
        | Point::Failed(node)
        | Point::Responded(node, _)) = self;
        node
    }
}

impl Trace {
    pub fn object(&self, slot: Slot) -> Option<&Rc<Object>> {
        self.inputs.get(&slot)?.data.object()
    }

    /// Whether a field of an input object is no longer what it was when the function under test got the object.
    pub fn has_changed(&self, slot: Slot, field: Sym) -> bool {
        let Some((_, before)) = self.before.iter().find(|(own, _)| *own == slot) else { return false };
        let before = before.iter().find(|(name, _)| *name == field).map(|(_, value)| &value.data);
        match (before, self.object(slot).and_then(|object| object.field(field))) {
            (Some(_), Some(now))
                if self.nested_before.get(&(slot, field)).is_some_and(|it| *it != nested_scalars(&now.data, 0)) =>
            {
                true
            }
            // A value that is not known, such as a random id, gives a test nothing to check either way.
            (Some(Data::Opaque(before)), Some(Value { data: Data::Opaque(now), .. })) if *before == now => false,
            (Some(before), Some(now)) => !before.is_same(&now.data),
            (None, Some(now)) => !now.data.is_empty(),
            (before, None) => before.is_some(),
        }
    }

    /// The answers that return a new object as it was given, although the code reads the id that saving would give it.
    pub fn echoes_without_id(&self) -> impl Iterator<Item = Slot> {
        let lacks_id = |call: &&StubbedCall| {
            let object = call.echo.and_then(|position| call.args[position].data.object());
            call.is_used
                && object.is_some_and(|it| it.input.get().is_none() && self.without_id.contains(&Rc::as_ptr(it)))
        };
        self.calls.iter().filter(lacks_id).map(|call| call.answer)
    }

    /// Whether an object is a part of an input, and still has in this field what it had before the call.
    pub fn is_unchanged_part(&self, part: &Rc<Object>, field: Sym) -> bool {
        let before = self.parts_before.iter().find(|(own, _)| Rc::ptr_eq(own, part));
        let before = before.and_then(|(_, fields)| fields.iter().find(|(name, _)| *name == field));
        before.zip(part.field(field)).is_some_and(|((_, before), now)| {
            before.data.is_same(&now.data) && now.data.object().is_none_or(|inner| inner.input.get().is_some())
        })
    }

    /// Remembers the fields of the input objects that were built since the last call.
    pub(super) fn seal_inputs(&mut self) {
        for slot in std::mem::take(&mut self.unsealed) {
            let fields = self.object(slot).map(|object| object.entries()).unwrap_or_default();
            let nested = fields.iter().map(|(name, value)| ((slot, *name), nested_scalars(&value.data, 0)));
            self.nested_before.extend(nested.filter(|(_, scalars)| !scalars.is_empty()));
            for part in fields.iter().filter_map(|field| field.1.data.object()).filter(|it| it.input.get().is_none()) {
                let fields = part.entries().into_iter().map(|(name, value)| (name, snapshot(&value)));
                self.parts_before.push((part.clone(), fields.collect()));
            }
            self.before.push((slot, fields.into_iter().map(|(name, value)| (name, snapshot(&value))).collect()));
        }
    }
}

fn holds_input(object: &Rc<Object>) -> bool {
    object.entries().iter().any(|(_, value)| matches!(value.source, Source::Input(_)))
}

/// The numbers, strings and booleans in the objects that a value is or lists, other than inputs and shared objects.
fn nested_scalars(data: &Data, depth: usize) -> Vec<Scalar> {
    let parts = match data.object() {
        _ if depth > MAX_NESTING => Vec::new(),
        Some(object) if object.input.get().is_some() || object.is_shared.get() => Vec::new(),
        Some(object) => object.entries().into_iter().map(|field| field.1).collect(),
        None => data.items().unwrap_or_default(),
    };
    let is_field = data.object().is_some();
    let of_part = |part: Value| {
        part.data.scalar().filter(|_| is_field).map_or_else(|| nested_scalars(&part.data, depth + 1), |it| vec![it])
    };
    parts.into_iter().flat_map(of_part).collect()
}

/// A copy of a collection that later changes do not affect. Any other value is returned as it is.
fn snapshot(value: &Value) -> Value {
    let data = match &value.data {
        Data::List(list) => Data::list(list.items.borrow().clone()),
        Data::Map(table) => Data::Map(Rc::new(Table { entries: table.entries.clone(), ..**table })),
        other => other.clone(),
    };
    data.from(value.source)
}

impl PathExecutor<'_> {
    pub(super) fn is_scenario(&self) -> bool {
        self.answers.is_some()
    }

    pub(super) fn note_point(&mut self, point: Point) {
        if self.is_scenario() && self.in_subject && !self.in_message && !self.trace.points.contains(&point) {
            self.trace.points.push(point);
        }
    }

    /// Records the outcome of the condition that was evaluated last, and returns it.
    pub(super) fn note_decision(&mut self, outcome: bool) -> bool {
        if !self.in_message {
            self.trace.ends_without_input = self.branch_inputs.len() == self.frame.first_input;
        }
        if let Some(node) = self.trace.last_node {
            self.note_point(Point::Decision(node, outcome));
        }
        outcome
    }

    /// Marks a value as the input in `slot`. A library's value gets an identity, so that it is recognized later.
    pub(super) fn note_input(&mut self, slot: Slot, data: Data) -> Value {
        if !self.is_scenario() {
            return data.from(Source::Input(slot));
        }
        if slot == Slot::RECEIVER {
            self.trace.wiring_calls = self.trace.calls.len();
        }
        let value = match data {
            Data::Opaque(family @ (Family::Harmless | Family::Context | Family::Other)) => {
                Data::foreign(family, ForeignOrigin::Input)
            }
            data => data,
        }
        .from(Source::Input(slot));
        if let Some(object) = value.data.object().filter(|it| !it.is_shared.get() && it.input.get().is_none()) {
            object.input.set(Some(slot));
            self.trace.unsealed.push(slot);
        }
        if matches!(value.data, Data::List(_) | Data::Map(_)) {
            self.trace.collections.insert(slot, value.clone());
        }
        self.trace.inputs.insert(slot, snapshot(&value));
        value
    }

    pub(super) fn note_read(&mut self, object: &Object, field: Sym, value: &Value) {
        if !self.is_scenario() {
            return;
        }
        if field == "id" && value.data.is_absent() {
            self.trace.without_id.push(object);
        }
        if !self.in_subject && object.input.get().is_none() {
            self.trace.set_up_reads.push(field);
        }
        match (value.source, object.input.get()) {
            (Source::Input(slot), _) => self.trace.input_reads.push(slot),
            // The object's constructor has built this part from its inputs.
            _ if value.data.object().is_some_and(holds_input) || value.data.client_part().is_some() => {}
            (_, Some(slot)) if !self.trace.has_changed(slot, field) => self.trace.unset_reads.push((slot, field)),
            _ => {}
        }
    }

    /// Records that the code takes a part of a list, unless a constant says so that no short list would show.
    pub(super) fn note_paging(&mut self, list: &Value, bounds: &[Value]) {
        let is_telling = |bound: &Value| !bound.source.is_constant() || matches!(bound.data, Data::Int(2..=4));
        if matches!(list.data, Data::List(_)) && bounds.iter().any(is_telling) && self.in_subject {
            let is_list = |slot: &Slot| self.trace.inputs.get(slot).is_some_and(|it| matches!(it.data, Data::List(_)));
            self.trace.paged.extend(list.source.slot().filter(is_list));
        }
    }

    /// Records that a value is accumulated, as by `total += price`, in the loops that are running.
    pub(super) fn note_accumulation(&mut self) {
        self.trace.accumulated.extend(self.trace.iterating.last());
    }
}
