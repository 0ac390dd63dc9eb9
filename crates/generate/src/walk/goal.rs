//! Watches whether a walk comes to a site, and what the site's input is there.

use itertools::Itertools;
use lacuna_ir::{FuncKey, FunctionKind, NodeKey};
use lacuna_semantic::cases::{Input, Root};
use lacuna_semantic::resolve::Variant;

use super::value::Object;
use super::{BranchInput, Data, Exit, Flow, Ground, PathExecutor, Source, Value, Walk, each_way};
use crate::inputs::{Choice, Recipe, Slot};

/// Where a walk should come.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    pub function: FuncKey,
    pub at: NodeKey,
    /// It is not enough to get there: the function has to fail there.
    pub is_failure: bool,
    /// It is enough to begin it, as with a block that returns.
    pub is_start: bool,
    pub input: Option<&'a Input>,
    /// What that input should be.
    pub wanted: Option<&'a Choice>,
}

#[derive(Default)]
pub(super) struct Watch {
    pub visit: Option<usize>,
    /// The last node before the goal that was evaluated in its function, by its number.
    pub nearest: usize,
    /// Set when the goal's function is entered.
    pub input: Option<Result<Slot, Vec<BranchInput>>>,
    pub is_as_wanted: Option<bool>,
    pub failures: Vec<NodeKey>,
    stops_on_entry: bool,
}

impl Goal<'_> {
    pub fn new(function: FuncKey, at: NodeKey) -> Self {
        Goal { function, at, is_failure: false, is_start: false, input: None, wanted: None }
    }

    /// The position of the parameter that is its input as a whole.
    pub fn parameter(&self) -> Option<usize> {
        match self.input? {
            Input { root: Root::Parameter(position), path, .. } if path.is_empty() => Some(*position),
            _ => None,
        }
    }
}

/// The slot whose value ends up as the goal's input. If there is none, a walk that tells what may change that.
pub fn find_input<'a>(ground: Ground<'a>, call: &Recipe, entry: FuncKey, goal: Goal<'a>) -> Result<Slot, Box<Walk>> {
    if let (Recipe::Call { args, .. } | Recipe::New { args, .. }, Some(position)) = (call, goal.parameter())
        && entry == goal.function
        && let Some(Recipe::Input(slot, _)) = args.get(position)
    {
        return Ok(*slot);
    }
    let mut walks = each_way(ground, goal, |executor| {
        executor.watch.stops_on_entry = true;
        executor.follow(call, true)
    });
    let slot = walks.iter().find_map(|walk| walk.input.as_ref().ok().copied());
    slot.ok_or_else(|| {
        let farthest = walks.iter().map(|walk| std::cmp::Reverse(walk.progress)).position_min();
        let mut first = walks.swap_remove(farthest.unwrap_or(0));
        first.blame_holders();
        Box::new(first)
    })
}

/// Whether an existing test's call of `entry` may come to the goal. What the call does not show may be anything.
pub fn may_arrive<'a>(ground: Ground<'a>, call: NodeKey, entry: FuncKey, goal: Goal<'a>) -> bool {
    let (resolver, code) = (ground.resolver, ground.resolver.code(call.file));
    let walks = each_way(ground, goal, |executor| {
        executor.is_replay = true;
        let args = executor.arguments(call, code.arguments(call.id))?;
        let args = executor.packed(entry, args);
        let receiver = code.receiver(call.id).map(|receiver| executor.evaluate(call.to(receiver))).transpose()?;
        executor.in_subject = true;
        let Some(owner) = resolver.owner(entry) else { return executor.invoke(entry, None, None, args) };
        if resolver[entry].kind == FunctionKind::Constructor {
            return executor.instantiate(owner, Some(entry), None, args);
        }
        let any =
            || Data::Object(Object { ty: Some(owner), is_open: true.into(), ..Object::default() }.into()).computed();
        let is_known = |receiver: &Value| !matches!(receiver.data, Data::Unknown | Data::Opaque(_));
        executor.invoke(entry, Some(receiver.filter(is_known).unwrap_or_else(any)), None, args)
    });
    walks.iter().any(|walk| walk.visit.is_some())
}

impl Walk {
    /// Adds the values that hold the goal's input to its leads.
    pub fn blame_holders(&mut self) {
        let holders = std::mem::replace(&mut self.input, Err(Vec::new())).err();
        self.leads.extend(holders.unwrap_or_default());
    }
}

impl PathExecutor<'_> {
    /// Notes that an expression was evaluated, or a label chosen.
    pub(super) fn arrive(&mut self, node: NodeKey) {
        let Goal { function, at, is_failure, .. } = self.goal;
        if !self.in_subject || node.file != at.file || node.id > at.id {
            return;
        }
        if self.resolver.code(node.file).owner(node.id) == function.id {
            self.watch.nearest = self.watch.nearest.max(node.id.index());
        }
        if node == at && !is_failure {
            self.watch.visit.get_or_insert(self.leads.len());
        }
    }

    /// Notes that a node throws, or returns what may be an error.
    pub(super) fn depart(&mut self, node: NodeKey) {
        if self.in_subject && node.file == self.goal.at.file && !self.watch.failures.contains(&node) {
            self.watch.failures.push(node);
        }
        if self.in_subject && node == self.goal.at && self.goal.is_failure {
            self.watch.visit.get_or_insert(self.leads.len());
        }
    }

    /// Reads the goal's input when its function starts. Of several calls, the one that comes to the goal counts.
    pub(super) fn note_entry(&mut self, function: FuncKey, args: &[Value]) -> Flow<()> {
        if function != self.goal.function || !self.in_subject || self.watch.visit.is_some() {
            return Ok(());
        }
        self.watch.nearest = self.watch.nearest.max(1);
        if self.resolver[function].body == Some(self.goal.at.id) {
            self.arrive(self.goal.at);
        }
        let Some(input) = self.goal.input else { return Ok(()) };
        let mut value = match input.root {
            Root::Parameter(position) => args.get(position).cloned().unwrap_or(Data::Undefined.constant()),
            Root::Receiver => self.this(),
        };
        let (doubt, known_leads) = (self.doubt.clone(), self.leads.len());
        for &name in &input.path {
            self.embedded_in(&value).iter().for_each(|part| self.lead(part, Vec::new()));
            self.lead(&value, Vec::new());
            value = self.member(&value, name, self.goal.at).unwrap_or_default();
        }
        // A guard reads through a pointer, which stays the input.
        if let Data::Cell(inner) = &value.data {
            value = inner.data.clone().from(value.source);
        }
        self.lead(&value, Vec::new());
        let holders = self.leads.split_off(known_leads);
        self.doubt = doubt;
        self.watch.is_as_wanted = self.goal.wanted.and_then(|wanted| self.is_as(&value, wanted));
        self.watch.input = Some(if let Source::Input(slot) = value.source { Ok(slot) } else { Err(holders) });
        if self.watch.stops_on_entry { Err(Exit::Lost(String::new())) } else { Ok(()) }
    }

    fn is_as(&mut self, value: &Value, wanted: &Choice) -> Option<bool> {
        match wanted {
            _ if matches!(value.data, Data::Unknown) => None,
            Choice::Absent { .. } | Choice::Present(_) if let Data::Optional(inner) = &value.data => {
                Some(inner.is_some() == matches!(wanted, Choice::Present(_)))
            }
            Choice::Absent { .. } => Some(value.data.is_absent()),
            Choice::Present(_) => Some(!value.data.is_absent()),
            Choice::Whole(whole) => value.equals(&Data::Int(*whole).constant()),
            // It may have been rounded to single precision.
            Choice::Real(real) => Some(value.data.number()? as f32 == *real as f32),
            Choice::Length(_) if value.data.is_absent() && !self.semantics.collections.null_is_empty => Some(false),
            Choice::Length(length) => self.length(value).equals(&Data::Int(*length as i128).constant()),
            Choice::Variant(Variant::Constant(constant)) => value.equals(&self.global(*constant)),
            Choice::Variant(Variant::Literal(literal)) => value.equals(&Data::of(literal).constant()),
            Choice::Subtype(ty, _) if value.data.object()?.ty.is_some() => self.is_instance(value, ty),
            _ => None,
        }
    }
}
