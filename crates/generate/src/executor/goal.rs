//! Tracks whether an execution reaches its goal, and which value the goal's input has there.

use itertools::Itertools;
use lacuna_ir::{FuncKey, FunctionKind, NodeKey};
use lacuna_semantic::cases::{Input, Root};
use lacuna_semantic::resolve::Variant;

use super::executions::execute_each_path;
use super::value::Object;
use super::{BranchInput, Data, Execution, ExecutionContext, Exit, Flow, PathExecutor, Source, Value};
use crate::inputs::{Choice, Recipe, Slot};

/// The place that an execution should reach: the node `at` in `function`.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    pub function: FuncKey,
    /// The function that `function` returns, if the test calls that in turn.
    pub returned: Option<FuncKey>,
    pub at: NodeKey,
    /// The goal counts as reached only if the function throws or returns an error there.
    pub is_failure: bool,
    /// The goal counts as reached when its evaluation starts. This is for a block that may return before its end.
    pub is_start: bool,
    pub input: Option<&'a Input>,
    /// The value that `input` should have.
    pub wanted: Option<&'a Choice>,
}

/// How close the current execution has come to its goal.
#[derive(Default)]
pub(super) struct GoalTracker {
    pub visit: Option<usize>,
    /// The id of the last node that was evaluated in the goal's function, up to the goal itself. Zero means that the
    /// function was not entered.
    pub nearest: usize,
    /// The slot that the goal's input came from, or as the error, the inputs that contain it. This is `None` until the
    /// goal's function is entered.
    pub input: Option<Result<Slot, Vec<BranchInput>>>,
    pub is_as_wanted: Option<bool>,
    pub failures: Vec<NodeKey>,
    stops_on_entry: bool,
}

impl Goal<'_> {
    pub fn new(function: FuncKey, at: NodeKey) -> Self {
        Goal { function, returned: None, at, is_failure: false, is_start: false, input: None, wanted: None }
    }

    /// The position of the parameter that is the goal's input. Returns `None` if the goal has no input, or if the input
    /// is the receiver or a field.
    pub fn parameter(&self) -> Option<usize> {
        match self.input? {
            Input { root: Root::Parameter(position), path, .. } if path.is_empty() => Some(*position),
            _ => None,
        }
    }
}

/// Finds the slot of `call`, a call of the function `entry`, whose value becomes the goal's input. If there is none,
/// the error is the execution that got furthest, whose branch inputs suggest what to change.
pub fn find_input<'a>(
    context: ExecutionContext<'a>,
    call: &Recipe,
    entry: FuncKey,
    goal: Goal<'a>,
) -> Result<Slot, Box<Execution>> {
    if let (Recipe::Call { args, .. } | Recipe::New { args, .. }, Some(position)) = (call, goal.parameter())
        && entry == goal.function
        && let Some(Recipe::Input(slot, _)) = args.get(position)
    {
        return Ok(*slot);
    }
    let mut executions = execute_each_path(context, goal, |executor| {
        executor.tracker.stops_on_entry = true;
        executor.execute_recipe(call, true)
    });
    let slot = executions.iter().find_map(|execution| execution.input.as_ref().ok().copied());
    slot.ok_or_else(|| {
        let farthest = executions.iter().map(|execution| std::cmp::Reverse(execution.progress)).position_min();
        let mut first = executions.swap_remove(farthest.unwrap_or(0));
        first.vary_holders_of_input();
        Box::new(first)
    })
}

/// Whether an existing test's call of `entry` may reach the goal. Arguments that cannot be evaluated may be anything.
pub fn may_arrive<'a>(context: ExecutionContext<'a>, call: NodeKey, entry: FuncKey, goal: Goal<'a>) -> bool {
    let resolver = context.resolver;
    let code = context.resolver.code(call.file);
    let executions = execute_each_path(context, goal, |executor| {
        executor.is_replay = true;
        let args = executor.arguments(call, code.arguments(call.id))?;
        let args = executor.pack_variadic(entry, args);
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
    executions.iter().any(|execution| execution.visit.is_some())
}

impl Execution {
    /// Adds the inputs that contain the goal's input to the branch inputs, so that the search varies them.
    pub fn vary_holders_of_input(&mut self) {
        let holders = std::mem::replace(&mut self.input, Err(Vec::new())).err();
        self.branch_inputs.extend(holders.unwrap_or_default());
    }
}

impl PathExecutor<'_> {
    /// Records that an expression was evaluated, or that a switch label was chosen.
    pub(super) fn note_reached(&mut self, node: NodeKey) {
        let Goal { function, at, is_failure, .. } = self.goal;
        if !self.in_subject || node.file != at.file || node.id > at.id {
            return;
        }
        if self.resolver.code(node.file).owner(node.id) == function.id {
            self.tracker.nearest = self.tracker.nearest.max(node.id.index());
        }
        if node == at && !is_failure {
            self.tracker.visit.get_or_insert(self.branch_inputs.len());
        }
    }

    /// Notes that a node throws, or returns what may be an error.
    pub(super) fn note_failure(&mut self, node: NodeKey) {
        if self.in_subject && node.file == self.goal.at.file && !self.tracker.failures.contains(&node) {
            self.tracker.failures.push(node);
        }
        if self.in_subject && node == self.goal.at && self.goal.is_failure {
            self.tracker.visit.get_or_insert(self.branch_inputs.len());
        }
    }

    /// Reads the goal's input when the goal's function starts. If that function is called several times, the call that
    /// reaches the goal counts.
    pub(super) fn note_entry(&mut self, function: FuncKey, args: &[Value]) -> Flow<()> {
        if function != self.goal.function || !self.in_subject || self.tracker.visit.is_some() {
            return Ok(());
        }
        self.tracker.nearest = self.tracker.nearest.max(1);
        if self.resolver[function].body == Some(self.goal.at.id) {
            self.note_reached(self.goal.at);
        }
        let Some(input) = self.goal.input else { return Ok(()) };
        let mut value = match input.root {
            Root::Parameter(position) => args.get(position).cloned().unwrap_or(Data::Undefined.constant()),
            Root::Receiver => self.this(),
        };
        let doubt = self.doubt.clone();
        let earlier_inputs = self.branch_inputs.len();
        for &name in &input.path {
            self.embedded_in(&value).iter().for_each(|part| self.note_branch_input(part, Vec::new()));
            self.note_branch_input(&value, Vec::new());
            value = self.member(&value, name, self.goal.at).unwrap_or_default();
        }
        // The guard dereferences the pointer, but the pointer is still the input.
        if let Data::Cell(inner) = &value.data {
            value = inner.data.clone().from(value.source);
        }
        self.note_branch_input(&value, Vec::new());
        let holders = self.branch_inputs.split_off(earlier_inputs);
        self.doubt = doubt;
        self.tracker.is_as_wanted = self.goal.wanted.and_then(|wanted| self.is_as(&value, wanted));
        self.tracker.input = Some(if let Source::Input(slot) = value.source { Ok(slot) } else { Err(holders) });
        if self.tracker.stops_on_entry { Err(Exit::Lost(String::new())) } else { Ok(()) }
    }

    fn is_as(&mut self, value: &Value, wanted: &Choice) -> Option<bool> {
        match wanted {
            _ if matches!(value.data, Data::Unknown) => None,
            Choice::Absent { .. } | Choice::Present(_) if let Data::Optional(inner) = &value.data => {
                Some(inner.is_some() == matches!(wanted, Choice::Present(_)))
            }
            Choice::Absent { .. } => Some(value.data.is_absent()),
            Choice::Present(_) => Some(!value.data.is_absent()),
            Choice::Integer(whole) => value.equals(&Data::Int(*whole).constant()),
            // The value may have been rounded to single precision.
            Choice::Float(real) => Some(value.data.number()? as f32 == *real as f32),
            Choice::Length(_) if value.data.is_absent() && !self.semantics.collections.null_is_empty => Some(false),
            Choice::Length(length) => self.length(value).equals(&Data::Int(*length as i128).constant()),
            Choice::Variant(Variant::Constant(constant)) => value.equals(&self.global(*constant)),
            Choice::Variant(Variant::Literal(literal)) => value.equals(&Data::of(literal).constant()),
            Choice::Subtype(ty, _) if value.data.object()?.ty.is_some() => self.is_instance(value, ty),
            _ => None,
        }
    }
}
