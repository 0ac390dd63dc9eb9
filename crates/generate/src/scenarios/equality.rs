//! Tests a method that compares its object with another, or hashes it, by a second object with the same values.
//!
//! ```text
//! money.equals(money)         true
//! money.equals(sameMoney)     true
//! money.hashCode()            is sameMoney.hashCode(), since a hash code itself may change and is never pinned
//! ```

use lacuna_ir::scenario::{Check, Expected, ExpectedValue};
use lacuna_ir::{Obstacle, PrimitiveKind, Reason, Term};
use lacuna_semantic::resolve::Ty;

use super::attempt::Subject;
use super::checks::Ending;
use super::paths::{Path, Paths};
use crate::executor::Trace;
use crate::inputs::{Choice, Choices, Slot};

impl Subject<'_> {
    /// The values for the only argument of a method that compares its receiver with it. There are none for any other
    /// function.
    pub(super) fn counterparts(&self, trace: &Trace) -> Vec<(Slot, Choice)> {
        let (resolver, function) = (self.names.resolver, self.signature.function);
        let (Some(class), &[param]) = (self.signature.receiver(self.names), &resolver[function].params[..]) else {
            return Vec::new();
        };
        let ty = resolver.var_ty(function.to(param)).core();
        let is_equals = resolver[function].name == "equals" && ty.kind() == Some(PrimitiveKind::Any);
        let takes_own_class = ty.declaration() == Some(class) && !self.names.semantics().objects.copies_structs;
        let mut choices = Vec::new();
        if (is_equals || takes_own_class && self.is_predicate()) && is_repeatable(trace) {
            choices.push(Choice::LikeReceiver);
        }
        if is_equals {
            choices.extend([Choice::Subtype(Ty::instance(class), None), Choice::Receiver]);
        }
        choices.into_iter().map(|choice| (Slot::argument(0), choice)).collect()
    }

    /// The only path of `hashCode`, or `None` for any other function.
    pub(super) fn hash_code_paths(&self) -> Option<Paths> {
        let declared = &self.names.resolver[self.signature.function];
        let is_hash_code = declared.name == "hashCode" && declared.params.is_empty();
        self.recorder.filter(|_| is_hash_code)?;
        Some(match self.hash_code_path() {
            Ok(path) => Paths { found: vec![path], obstacle: None },
            Err(reason) => Paths { found: Vec::new(), obstacle: Some(reason) },
        })
    }

    fn hash_code_path(&self) -> Result<Path, Reason> {
        let unknown = |reason| Obstacle::UnknownResult.because(reason);
        let fills = self.attempt(&Choices::new(), Choices::new(), false).fills;
        let planned = self.with_run(&fills, Vec::new(), |run, inputs, act| {
            let test = self.test(run, inputs, act, &Ending::Returns(Vec::new())).filter(|_| is_repeatable(&run.trace));
            Some((test?, self.own_points(&run.trace.points)))
        });
        let planned = planned.map_err(|reason| Obstacle::NoInputs.because(reason))?;
        let (mut test, points) = planned.ok_or(unknown("no two of its objects are sure to have the same values"))?;
        let receiver = test.givens.iter().find(|given| given.slot == Slot::RECEIVER);
        let copy = receiver.ok_or(unknown("it has only one object"))?.copy(Slot::argument(0));
        let value = ExpectedValue::Equal(Term::Variable(test.givens.len()).method("hashCode", Vec::new()));
        test.givens.push(copy);
        let ty = self.signature.subject.results.first().cloned().ok_or(unknown("it returns nothing"))?;
        (test.checks, test.is_pinned) = (vec![Check::Returns(vec![Expected { ty, value }])], false);
        self.require_passing_run(&test)?;
        Ok(Path { test, new_points: points.clone(), points, succeeds: true, was_guessed: false })
    }
}

/// Whether building the inputs a second time would give the same values.
fn is_repeatable(trace: &Trace) -> bool {
    !trace.unknowns.reads_clock && !trace.unknowns.uses_random_numbers
}
