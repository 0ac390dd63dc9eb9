//! Turns a settled execution into a test: its inputs, its stubs, its call and its checks.

use lacuna_ir::scenario::{Access, Answer, Check, Expected, ExpectedValue, MockCall};
use lacuna_ir::techniques::Technique;
use lacuna_ir::{Modifiers, NodeKey, Term};

use super::assembly::parts;
use super::checks::Ending;
use super::expected::Observer;
use super::naming::{self, Circumstance, ResultWords};
use super::repetition::{drop_repeated_objects, leaves, shorten_bound_bodies};
use super::served;
use crate::executor::{self, PathRun};
use crate::inputs::{Given, ScenarioInputs, Slot};
use crate::routes::ServedRoute;

use super::attempt::Subject;

/// A test whose objects are all still in variables, numbered as in `givens`.
#[derive(Clone)]
pub struct PlannedTest {
    pub givens: Vec<Given>,
    /// How many of the first stubs answer calls that are made while the object under test is created.
    pub wiring_stubs: usize,
    /// The mocks whose properties are read at that time.
    pub wired_mocks: Vec<Slot>,
    /// The test has to wait for the call.
    pub is_async: bool,
    /// The call that clears a thread's context, and the variable through which the test fills that context, if it does.
    pub clean_up: Option<(Term, Option<usize>)>,
    pub stubs: Vec<(MockCall, Answer)>,
    pub incoming: lacuna_ir::exchange::Incoming,
    pub act: Term,
    pub checks: Vec<Check>,
    /// The lists in the test's variables that the call has read, and left as they were.
    pub unchanged_lists: Vec<(usize, Access, Expected)>,
    /// The members of the result that are null, zero or empty, and are not among the checks for that reason.
    pub empty_members: Vec<(Access, Expected)>,
    pub is_pinned: bool,
    pub declares_exceptions: bool,
    pub circumstances: Vec<Circumstance>,
    pub result: ResultWords,
    /// The statements at which the call throws, or returns what may be an error.
    pub failures: Vec<NodeKey>,
    pub technique: Option<Technique>,
}

impl PlannedTest {
    /// About how many values the test spells out, in its objects and its checks.
    pub fn size(&self) -> usize {
        let checked = |check: &Check| match check {
            Check::Returns(results) => results.iter().map(leaves).sum(),
            Check::State(_, state) => leaves(state),
            Check::Called(call, _) => call.args.iter().map(|arg| leaves(&arg.expected)).sum(),
            _ => 1,
        };
        self.givens.iter().map(|given| parts(&given.term)).chain(self.checks.iter().map(checked)).sum()
    }
}

impl Subject<'_> {
    pub(super) fn test(
        &self,
        run: &mut PathRun,
        inputs: &ScenarioInputs,
        act: Term,
        ending: &Ending,
    ) -> Option<PlannedTest> {
        let values = &*inputs.values();
        let circumstances = naming::circumstances(self.names, self.signature.function, run, inputs);
        let result = ResultWords::of(self.names, self.signature.function, run, inputs);
        let exchange = self.route.and_then(|route| route.exchange(self.names, run, values, &act, ending));
        if exchange.is_none() && self.route.is_some_and(|route| route.inner_handler().is_some()) {
            return None;
        }
        let (exchange, is_pinned) = match served::exchange(self, run, values, &act, ending) {
            Some((exchange, is_pinned)) => (Some(exchange), is_pinned),
            None if matches!(self.signature.route.as_deref(), Some(ServedRoute::Inline(_))) => return None,
            None => (exchange, false),
        };
        let is_served = exchange.is_some() && self.signature.route.is_some();
        let values = exchange.as_ref().map_or(values, |exchange| &exchange.values);
        let copied = self.values_after_broker(run, values);
        let values = copied.as_ref().unwrap_or(values);
        let awaiting = executor::Subscription::of(self.names.resolver, self.signature.function).map(|it| it.methods);
        let act =
            awaiting.unwrap_or_default().iter().fold(act, |publisher, method| publisher.method(method, Vec::new()));
        let act = exchange.as_ref().map_or(act, |exchange| exchange.act.clone());
        let mut observer = Observer {
            names: self.names,
            trace: &run.trace,
            reader: &mut run.reader,
            values,
            is_pinned,
            open: Vec::new(),
            result: None,
            wants_changes: false,
        };
        let stubs = observer.stubs()?;
        let response = exchange.as_ref().map(|exchange| exchange.check.clone());
        let mut checks = Vec::from_iter(response.or_else(|| observer.outcome(self.signature, ending)));
        let reply = observer.reply(self.signature, matches!(ending, Ending::Fails(_))).filter(|_| exchange.is_none());
        checks.extend(reply.map(Check::Replies));
        checks.extend(observer.states(matches!(ending, Ending::Fails(_))));
        let mut unchanged_lists = Vec::new();
        for (position, given) in values.givens.iter().enumerate().filter(|_| matches!(ending, Ending::Returns(_))) {
            let lists = observer.unchanged(given.slot).into_iter();
            let lists = lists.filter(|(_, member)| matches!(member.value, ExpectedValue::List { .. }));
            unchanged_lists.extend(lists.map(|(access, list)| (position, access, list)));
        }
        let empty_members = match (ending, &self.signature.results[..]) {
            (Ending::Returns(results), [ty]) if let [result] = &results[..] => observer.empty_members(result, ty),
            _ => Vec::new(),
        };
        let mut givens = values.givens.clone();
        let mut clean_up = None;
        if let Some(used) = &run.trace.ambient {
            let steps = observer.ambient(used)?;
            checks.extend(steps.check);
            clean_up = Some((steps.clean_up, used.input.map(|_| givens.len())));
            givens.push(steps.context);
        }
        let has_failed = matches!(ending, Ending::Fails(_)) || run.trace.exchange.response.is_rejection();
        checks.extend(observer.verifications(self.mocking, has_failed));
        drop_repeated_objects(&mut checks);
        if matches!(act, Term::Request(_)) && !self.names.semantics().typing.erased && !is_served {
            shorten_bound_bodies(&mut checks);
        }
        let called = self.signature.returned.map_or(self.signature.function, |returned| returned.function);
        let is_declared_async =
            self.names.resolver[called].modifiers.intersects(Modifiers::ASYNC | Modifiers::SUSPENDS);
        let returns_promise = self.signature.subject.is_async || run.trace.returns_promise;
        let mut test = PlannedTest {
            wiring_stubs: self.wiring_stubs(&run.trace),
            wired_mocks: run.trace.wired_mocks.clone(),
            is_async: is_declared_async || is_served || (returns_promise && (!has_failed || run.trace.has_rejected)),
            givens,
            clean_up,
            stubs,
            incoming: observer.incoming(self.signature)?,
            act,
            checks,
            unchanged_lists,
            empty_members,
            is_pinned: observer.is_pinned,
            declares_exceptions: inputs.declares_exceptions(),
            circumstances,
            result,
            failures: run.failures.clone(),
            technique: None,
        };
        self.apply_technique(run, ending, &mut test);
        Some(test)
    }
}
