//! Works out which of a site's cases the existing tests supply, by evaluating the arguments that they pass.

use std::cell::RefCell;
use std::rc::Rc;

use lacuna_ir::{FileId, FuncKey, Sym};
use rustc_hash::FxHashMap;

use super::invocations::Invocations;
use super::{Case, Input, Root, Site};
use crate::eval::{Attempt, Evaluator, Until, Value};
use crate::index::Index;
use crate::resolve::Subtype;

/// The cases of a site that still need a test.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// The cases that neither a finished test nor a draft is known to supply.
    pub missing: Vec<Case>,
    /// Some argument could not be evaluated, and may be one of the missing cases.
    pub in_doubt: bool,
}

impl Gap {
    /// The missing cases, if there are some and nothing is in doubt.
    pub fn certain(self) -> Option<Vec<Case>> {
        (!self.in_doubt && !self.missing.is_empty()).then_some(self.missing)
    }
}

/// Finds the gaps of sites, and caches the values that tests supply for each input.
pub struct Coverage<'e> {
    pub(super) evaluator: &'e Evaluator<'e>,
    pub(super) index: &'e Index,
    invocations: Invocations<'e>,
    until: Until,
    supplied: RefCell<FxHashMap<InputKey, Rc<[Value]>>>,
}

/// The cache key of an input: its function, its root, its field path, and whether its length is meant.
type InputKey = (FuncKey, Root, Vec<Sym>, bool);

impl<'e> Coverage<'e> {
    pub fn new(evaluator: &'e Evaluator<'e>, index: &'e Index) -> Self {
        let invocations = Invocations::new(evaluator, index);
        Coverage { evaluator, index, invocations, until: Until::Exhausted, supplied: RefCell::default() }
    }

    /// Stops at the first unknown value, which is much faster. Use it only with [`Gap::certain`], because a gap in
    /// doubt may then list cases that are supplied.
    pub fn until_first_doubt(self) -> Self {
        Coverage { until: Until::FirstDoubt, ..self }
    }

    /// Explores only briefly, for interactive callers that can accept a gap being reported where there is none.
    pub fn at_a_glance(self) -> Self {
        Coverage { until: Until::Glance, ..self }
    }

    pub fn of(&self, site: &Site) -> Gap {
        let mut input = site.input.clone();
        if let Some(Case::Subtype(Subtype { tag: Some((field, _)), .. })) = site.cases.first() {
            input.path.push(*field);
            input.default = None;
        }
        self.gap(&site.cases, &self.supplied(site.function, &input), site.function.file)
    }

    pub(super) fn gap(&self, cases: &[Case], supplied: &[Value], file: FileId) -> Gap {
        let mut gap = Gap { missing: Vec::new(), in_doubt: false };
        for case in cases {
            let answers = || supplied.iter().map(|value| self.is_case(value, case, file));
            if !answers().any(|answer| answer == Some(true)) {
                gap.in_doubt |= answers().any(|answer| answer.is_none());
                gap.missing.push(case.clone());
            }
        }
        gap
    }

    /// The values that tests pass for an input, including unknown ones.
    pub fn supplied(&self, function: FuncKey, input: &Input) -> Rc<[Value]> {
        let key = (function, input.root, input.path.clone(), input.is_length);
        if let Some(known) = self.supplied.borrow().get(&key) {
            return known.clone();
        }
        let values = self.explored(|| self.read(function, input).into_iter().collect());
        self.supplied.borrow_mut().entry(key).or_insert(values.into()).clone()
    }

    /// Collects the results of `read` for every chain of calls by which tests reach the code.
    pub(super) fn explored(&self, read: impl Fn() -> Vec<Value>) -> Vec<Value> {
        let mut values = Vec::new();
        let attempt = || {
            let found = read();
            if let Some(open) = found.iter().find_map(Value::open) {
                return Attempt::Hangs(open);
            }
            let outcome = if found.iter().any(Value::is_unknown) { Attempt::Unknowable } else { Attempt::Done };
            if !values.ends_with(&found) {
                values.extend(found);
            }
            outcome
        };
        if !self.evaluator.explore(self.until, |function| self.invocations.of(function), attempt) {
            values.push(Value::UNKNOWN);
        }
        values
    }

    /// The input's value in the current chain of calls. Returns `None` if the input is a field or the length of a value
    /// that is null in this chain.
    fn read(&self, function: FuncKey, input: &Input) -> Option<Value> {
        let evaluator = self.evaluator;
        let root = match input.root {
            Root::Parameter(position) => evaluator.parameter(function, position),
            Root::Receiver => evaluator.given_receiver(function),
        };
        let value = input
            .path
            .iter()
            .try_fold(root, |holder, &name| (!holder.is_absent()).then(|| evaluator.field(&holder, name)))?;
        let value =
            input.default.filter(|_| value == Value::Undefined).map_or(value, |default| evaluator.constant(default));
        if !input.is_length {
            return Some(value);
        }
        Some(evaluator.length(&value, function.file)).filter(|length| !(value.is_absent() && length.is_unknown()))
    }

    fn is_case(&self, value: &Value, case: &Case, file: FileId) -> Option<bool> {
        match case {
            Case::Subtype(Subtype { ty, tag: None }) => self.evaluator.is_instance(value, ty, file),
            // A value that cannot be evaluated is nearly always present.
            Case::Present => Some(!value.is_absent()),
            _ if value.is_unknown() => None,
            Case::Absent { .. } => Some(value.is_absent()),
            Case::Number(number) => value.equals(number),
            Case::Near { limit, value: example } => {
                Some(value.as_float().is_some_and(|value| is_near(value, *limit, *example)))
            }
            Case::Variant(variant) | Case::Subtype(Subtype { tag: Some((_, variant)), .. }) => {
                value.equals(&self.evaluator.variant_value(variant))
            }
        }
    }
}

/// Whether a value is just past a limit, on the side of `example`: by at most 0.1 or 5% of the limit, whichever is
/// more.
fn is_near(value: f64, limit: f64, example: f64) -> bool {
    let distance = (value - limit) * (example - limit).signum();
    distance > 0.0 && distance <= (limit.abs() / 20.0).max(0.1) * (1.0 + 1e-6)
}
