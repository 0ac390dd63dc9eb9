//! Corrects a set-up step that the object refuses, such as a setter with a limit or a change of state that needs another
//! one first, and an argument that a constructor rejects.
//!
//! ```text
//! new Event(LOAD) throws without a voyage       new Event(RECEIVE)
//! order.setDiscount(12.5) throws above 0.5      order.setDiscount(0.5)
//! order.pay() throws while `lines` is empty     order.add(…); order.pay()
//! ```

use super::attempt::Subject;
use crate::executor::{PathRun, Refusal};
use crate::inputs::{Addition, Choice, Choices, Picked, ScenarioInputs, Slot};

impl Subject<'_> {
    /// The next constant to try for the argument on which a constructor has thrown.
    pub(super) fn other_constant(
        &self,
        run: &PathRun,
        inputs: &ScenarioInputs,
        choices: &Choices,
    ) -> Option<(Slot, Choice)> {
        let (object, slots, values) = (run.trace.rejected_input?, inputs.slots(), inputs.values());
        let last = run.branch_inputs.iter().rev().map(|input| input.slot).skip_while(|&slot| slot != object).nth(1)?;
        let pick = values.picks.get(&last).filter(|pick| matches!(pick.picked, Picked::Named(_)))?;
        let current = if let Some(&Choice::Construction(position)) = choices.get(&last) { position } else { 0 };
        let next = pick.alternatives.iter().find(|&&position| position > current)?;
        (slots.get(&last)?.parent == Some(object)).then_some((last, Choice::Construction(*next)))
    }

    /// The next thing to try for a refused step: another argument, an earlier step, or else doing without the step.
    pub(super) fn repair(&self, run: &PathRun, choices: &Choices) -> Option<(Slot, Choice)> {
        let Refusal { object, class, method, reads, first_input } = run.trace.refusal.as_ref()?;
        let (object, class) = object.zip(*class)?;
        let other_argument = run.branch_inputs.get(*first_input..)?.iter().rev().find_map(|input| {
            let tried = input.tries.iter().position(|choice| choices.get(&input.slot) == Some(choice));
            Some((input.slot, input.tries.get(tried.map_or(0, |position| position + 1))?.clone()))
        });
        // Steps run in the order of their methods' declarations.
        let comes_first = |step: &Addition| matches!(step, Addition::Call(other, _) if other < method);
        let earlier_step = || {
            let steps = reads.iter().rev().flat_map(|&field| self.catalog.mutators(self.names, class, field).to_vec());
            steps.filter(comes_first).map(|step| step.to(object)).find(|(slot, _)| !choices.contains_key(slot))
        };
        let without_step = (object.addition(&Addition::Call(*method, 0)), Choice::Omitted);
        other_argument.or_else(earlier_step).or(Some(without_step))
    }
}
