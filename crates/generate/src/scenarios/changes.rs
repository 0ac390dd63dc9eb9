//! Lists the changes to an attempt's inputs that may lead to another path.

use itertools::Itertools;
use lacuna_ir::{NodeKey, TypeKey};

use crate::executor::PathRun;
use crate::inputs::{Addition, Choice, Choices, Picked, ScenarioInputs, Slot};

use super::attempt::Subject;

/// How many of the last branch inputs of a failed execution get all their constructions tried.
const MAX_REPAIRS: usize = 3;

pub struct Change {
    pub slot: Slot,
    pub choice: Choice,
    /// Where the input decided a branch.
    pub at: Option<NodeKey>,
    /// The change may get further, as a value that the code compares with does. Taking a value away rarely does.
    pub is_aimed: bool,
}

impl Change {
    fn aimed((slot, choice): (Slot, Choice), at: Option<NodeKey>) -> Change {
        Change { slot, choice, at, is_aimed: true }
    }
}

impl Subject<'_> {
    pub(super) fn changes(
        &self,
        run: &PathRun,
        inputs: &ScenarioInputs,
        choices: &Choices,
        has_crashed: bool,
    ) -> Vec<Change> {
        let (values, slots) = (inputs.values(), inputs.slots());
        let mut changes = self.counterparts(&run.trace).into_iter().map(|it| Change::aimed(it, None)).collect_vec();
        for (rank, input) in run.branch_inputs.iter().rev().enumerate() {
            let (slot, at) = (input.slot, input.at);
            let is_aimed = input.in_subject;
            changes.extend(input.tries.iter().map(|choice| Change { slot, choice: choice.clone(), at, is_aimed }));
            if let Some(pick) = values.picks.get(&slot) {
                let is_aimed = is_aimed
                    && match pick.picked {
                        Picked::Named(_) => slots.get(&slot).is_some_and(|info| info.ty.is_some()),
                        ref picked => *picked != Picked::Present,
                    };
                let others = pick.alternatives.iter().map(|&position| Choice::Construction(position));
                changes.extend(others.map(|choice| Change { slot, choice, at, is_aimed }));
            }
            if has_crashed && rank < MAX_REPAIRS {
                for slot in std::iter::successors(Some(slot), |slot| slots.get(slot)?.parent) {
                    let count = slots.get(&slot).map_or(0, |info| info.constructions);
                    changes.extend((1..count).map(|it| Change::aimed((slot, Choice::Construction(it)), at)));
                }
            }
        }
        for &(slot, field) in run.trace.unset_reads.iter().unique() {
            let class: Option<TypeKey> = run.trace.object(slot).and_then(|object| object.ty);
            for addition in class.iter().flat_map(|&class| self.catalog.mutators(self.names, class, field).to_vec()) {
                changes.push(Change::aimed(addition.to(slot), None));
            }
        }
        // A setter can be given nothing, but an object is only without an added element if that step is left out.
        for (&slot, choice) in choices {
            if matches!(choice, Choice::Adds(_, Addition::Call(method, _)) if !self.names.resolver[*method].name.starts_with("set"))
            {
                changes.push(Change { slot, choice: Choice::Omitted, at: None, is_aimed: false });
            }
        }
        if has_crashed {
            for slot in run.trace.unset_reads.iter().map(|read| read.0).chain([Slot::RECEIVER]).unique() {
                let count = slots.get(&slot).map_or(0, |info| info.constructions.min(MAX_REPAIRS + 1));
                changes.extend((1..count).map(|it| Change::aimed((slot, Choice::Construction(it)), None)));
            }
        }
        changes
    }
}
