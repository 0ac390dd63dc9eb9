//! Executes each path that a call may take, and reports how each ends and how close it comes to the goal.

use itertools::Itertools;
use lacuna_ir::NodeKey;

use super::goal::GoalTracker;
use super::{BranchInput, ExecutionContext, Field, Flow, Goal, PathEnd, PathExecutor};
use crate::inputs::{Recipe, Slot};

const MAX_PATHS: usize = 12;
/// The points that [`PathExecutor::progress`] gives for each node closer to the goal. Each used input gets one point.
const PROGRESS_PER_NODE: usize = 100;

/// The result of executing one path through the code.
pub struct Execution {
    pub end: PathEnd,
    /// The first reason why the real run may differ from this path.
    pub doubt: Option<String>,
    /// The inputs that decided a branch, in the order of execution.
    pub branch_inputs: Vec<BranchInput>,
    /// If the path reached the goal, the number of branch inputs that were recorded before that.
    pub visit: Option<usize>,
    /// How far the path got. See [`PathExecutor::progress`].
    pub progress: usize,
    /// The slot that the goal's input came from. If there is none, the error lists the inputs that contain it.
    pub input: Result<Slot, Vec<BranchInput>>,
    /// Whether the goal's input had the wanted value, if that is known.
    pub is_as_wanted: Option<bool>,
    /// The statements at which the code threw or returned an error.
    pub failures: Vec<NodeKey>,
    /// The fields of input objects that were read and that do not hold an input themselves. The search tries to change
    /// them by set-up steps, such as setter calls.
    pub state: Vec<Field>,
    /// The slots of the stubs that were used.
    pub used_stubs: Vec<Slot>,
    /// The path entered the goal's function.
    pub is_entered: bool,
    pub steps: u32,
}

/// Executes each path that a call may take, up to a small limit.
pub fn execute<'a>(context: ExecutionContext<'a>, call: &Recipe, goal: Goal<'a>) -> Vec<Execution> {
    execute_each_path(context, goal, |executor| executor.execute_recipe(call, true))
}

pub(super) fn execute_each_path<'a>(
    context: ExecutionContext<'a>,
    goal: Goal<'a>,
    start: impl Fn(&mut PathExecutor<'a>) -> Flow,
) -> Vec<Execution> {
    let mut executions: Vec<Execution> = Vec::new();
    let mut pending = vec![Vec::new()];
    while let Some(guesses) = pending.pop() {
        let given = guesses.len();
        let mut executor = PathExecutor::new(context, goal, guesses);
        let result = start(&mut executor);
        let end = executor.path_end(result);
        // Each guess that this path made for the first time starts another path, with the opposite outcome there.
        pending.extend((given..executor.guesses.len()).rev().map(|turn| [&executor.guesses[..turn], &[true]].concat()));
        if executions.len() + 1 == MAX_PATHS && !pending.is_empty() {
            executor.doubt("too many of its conditions depend on values that are not known".into());
            pending.clear();
        }
        // This path has reached the goal and has a doubt, so the test is a draft whatever the other paths do.
        if executor.doubt.is_some() && executor.tracker.visit.is_some() && !matches!(end, PathEnd::Fails(_)) {
            pending.clear();
        }
        let progress = executor.progress();
        let is_entered = executor.tracker.nearest > 0;
        let PathExecutor {
            doubt,
            branch_inputs,
            state,
            used_stubs,
            steps,
            tracker: GoalTracker { visit, input, is_as_wanted, failures, .. },
            ..
        } = executor;
        executions.push(Execution {
            end,
            progress,
            doubt,
            branch_inputs,
            visit,
            input: input.unwrap_or(Err(Vec::new())),
            is_as_wanted,
            failures,
            state,
            used_stubs,
            is_entered,
            steps,
        });
    }
    executions
}

impl PathExecutor<'_> {
    /// A score for how far this path got. Coming closer to the goal always counts for more than using more inputs.
    fn progress(&self) -> usize {
        let used_slots =
            self.branch_inputs.iter().map(|branch_input| branch_input.slot).chain(self.used_stubs.iter().copied());
        let inputs_used = used_slots.unique().count() + self.used_stubs.len();
        let closeness = usize::from(self.in_subject) + self.tracker.nearest;
        closeness * PROGRESS_PER_NODE + inputs_used.min(PROGRESS_PER_NODE - 1)
    }
}
