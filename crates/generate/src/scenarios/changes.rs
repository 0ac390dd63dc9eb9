//! Lists the changes to an attempt's inputs that may lead to another path.

use itertools::Itertools;
use lacuna_ir::{NodeKey, TypeKey};

use crate::executor::PathRun;
use crate::inputs::{Addition, Choice, Choices, ScenarioInputs, Slot};

use super::attempt::Subject;

/// How many of the last branch inputs of a failed execution get all their constructions tried.
const MAX_REPAIRS: usize = 3;

pub struct Change {
    pub slot: Slot,
    pub choice: Choice,
    /// Where the input decided a branch.
    pub at: Option<NodeKey>,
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
        let mut changes = Vec::new();
        for (rank, input) in run.branch_inputs.iter().rev().enumerate() {
            let (slot, at) = (input.slot, input.at);
            let alternatives = values.picks.get(&slot).into_iter().flat_map(|pick| &pick.alternatives);
            let choices =
                input.tries.iter().cloned().chain(alternatives.map(|&position| Choice::Construction(position)));
            changes.extend(choices.map(|choice| Change { slot, choice, at }));
            if has_crashed && rank < MAX_REPAIRS {
                for slot in std::iter::successors(Some(slot), |slot| slots.get(slot)?.parent) {
                    let count = slots.get(&slot).map_or(0, |info| info.constructions);
                    changes.extend((1..count).map(|position| Change {
                        slot,
                        choice: Choice::Construction(position),
                        at,
                    }));
                }
            }
        }
        for &(slot, field) in run.trace.unset_reads.iter().unique() {
            let class: Option<TypeKey> = run.trace.object(slot).and_then(|object| object.ty);
            for addition in class.iter().flat_map(|&class| self.catalog.mutators(self.names, class, field).to_vec()) {
                let (slot, choice) = addition.to(slot);
                changes.push(Change { slot, choice, at: None });
            }
        }
        // A setter can be given nothing, but an object is only without an added element if that step is left out.
        for (&slot, choice) in choices {
            if matches!(choice, Choice::Adds(_, Addition::Call(method, _)) if !self.names.resolver[*method].name.starts_with("set"))
            {
                changes.push(Change { slot, choice: Choice::Omitted, at: None });
            }
        }
        if has_crashed {
            for slot in run.trace.unset_reads.iter().map(|read| read.0).chain([Slot::RECEIVER]).unique() {
                let count = slots.get(&slot).map_or(0, |info| info.constructions.min(MAX_REPAIRS + 1));
                changes.extend((1..count).map(|position| Change {
                    slot,
                    choice: Choice::Construction(position),
                    at: None,
                }));
            }
        }
        changes
    }
}
