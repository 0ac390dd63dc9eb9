//! Lists the changes to an attempt's inputs that may lead to another path.

use itertools::Itertools;
use lacuna_ir::{NodeKey, TypeKey};
use lacuna_semantic::resolve::Ty;

use crate::executor::{Data, PathRun, StubbedCall, Trace};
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

/// Whether another input has been given the same value, as the post that `findById(7)` returns has the id 7. To make two
/// inputs equal, the search first changes the one that nothing refers to.
fn is_referred_to(trace: &Trace, slot: Slot) -> bool {
    let value = trace.inputs.get(&slot).filter(|it| matches!(it.data, Data::Int(_) | Data::Text(_)));
    value.is_some_and(|value| {
        let is_passed = |call: &StubbedCall| call.args.iter().any(|arg| arg.source.slot() == Some(slot));
        trace.calls.iter().any(is_passed)
            || trace.inputs.iter().any(|(&other, input)| other != slot && input.data.is_same(&value.data))
    })
}

impl Subject<'_> {
    /// The first few subclasses of `class` in its module that inherit the function under test.
    fn heirs(&self, class: TypeKey) -> impl Iterator<Item = TypeKey> {
        let resolver = self.names.resolver;
        let (program, function) = (resolver.program, self.signature.function);
        let is_heir = move |&subclass: &TypeKey| {
            resolver.inherits(subclass, class)
                && resolver[subclass].type_params.is_empty()
                && program.module_root(subclass.file) == program.module_root(class.file)
                && resolver.methods(subclass).iter().all(|&own| resolver[own].name != resolver[function].name)
        };
        self.catalog.subclasses(program, resolver[class].name).iter().copied().filter(is_heir).take(MAX_REPAIRS)
    }

    pub(super) fn changes(
        &self,
        run: &PathRun,
        inputs: &ScenarioInputs,
        choices: &Choices,
        has_crashed: bool,
    ) -> Vec<Change> {
        let (values, slots) = (inputs.values(), inputs.slots());
        let mut changes = self.counterparts(&run.trace).into_iter().map(|it| Change::aimed(it, None)).collect_vec();
        let mut branch_inputs = run.branch_inputs.iter().rev().collect_vec();
        for operands in branch_inputs.chunk_by_mut(|first, second| first.at == second.at) {
            operands.sort_by_key(|input| !input.tries.is_empty() && is_referred_to(&run.trace, input.slot));
        }
        for (rank, input) in branch_inputs.iter().enumerate() {
            let (slot, at) = (input.slot, input.at);
            let is_aimed = input.in_subject;
            // In `amount % 50 != 0`, the multiple that the remainder suggests shows more than zero does, so it goes first.
            let operand =
                branch_inputs.get(rank + 1).filter(|it| it.slot == slot && !it.is_derived && input.is_derived);
            let tries = operand.filter(|_| input.tries.is_empty()).map_or(&input.tries, |operand| &operand.tries);
            changes.extend(tries.iter().map(|choice| Change { slot, choice: choice.clone(), at, is_aimed }));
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
            let mutators = class.iter().flat_map(|&class| self.catalog.mutators(self.names, class, field).to_vec());
            let mutators = mutators.collect_vec();
            changes.extend(mutators.iter().map(|addition| Change::aimed(addition.to(slot), None)));
            // A base class may leave it to its subclasses to fill a field. Tests that share mocks share one class too.
            let has_mocks = values.givens.iter().any(|given| given.mocked.is_some());
            if let Some(class) = class.filter(|_| slot == Slot::RECEIVER && mutators.is_empty() && !has_mocks) {
                let heirs = self.heirs(class).map(|heir| Choice::Subtype(Ty::instance(heir), None));
                changes.extend(heirs.map(|choice| Change::aimed((slot, choice), None)));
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
