//! Reports an assertion that checks only a mock, with no production code in between.
//!
//! ```text
//! when(repository.count()).thenReturn(3);
//! assertEquals(3, repository.count());
//! ```

use itertools::Itertools;
use lacuna_ir::{FileId, FuncKey, Modifiers, Node, NodeId, Origin, Severity, sym};
use lacuna_language::testing::{Check, Meaning};
use lacuna_semantic::resolve::{Callee, Symbol};
use lacuna_semantic::test_model::{self, Answer, Assertion, Claim, Effect, Place, Stub, TestCase};

use super::fakes;
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "mock-abuse", severity: Severity::Warning, page: include_str!("mock_abuse.md"), check };

const RECORDED_CALLS: &[&str] =
    &["call_args", "call_args_list", "await_args", "await_args_list", "mock_calls", "method_calls"];

fn check(context: &Context) -> Vec<Report> {
    let complete = context.own_assertions().into_iter().filter(|(_, assertion)| assertion.effect == Effect::Complete);
    let reports = complete.filter_map(|(test, assertion)| {
        let mock_check = MockCheck { context, test, assertion: &assertion };
        let reasons: Option<Vec<_>> = assertion.claims.iter().map(|claim| mock_check.abuse_message(claim)).collect();
        Some(context.at_node(assertion.at.id, &test.name, reasons?.swap_remove(0)))
    });
    reports.collect()
}

/// Examines one assertion of one test.
struct MockCheck<'c, 'a> {
    context: &'c Context<'a>,
    test: &'c TestCase,
    assertion: &'c Assertion,
}

impl MockCheck<'_, '_> {
    /// Returns the finding's message if a claim checks nothing but a mock.
    fn abuse_message(&self, claim: &Claim) -> Option<String> {
        let quote = |call: NodeId| self.context.quote(self.context.file.at(call));
        if claim.check == Check::Called {
            let call = self.own_call(claim.actual?.id)?;
            return Some(format!(
                "This verifies {}, a call that the test made itself. Let the code under test make it.",
                quote(call)
            ));
        }
        let (actual, expected) = (claim.actual.map(|node| node.id), claim.expected.map(|node| node.id));
        let call = self.mock_call_behind(actual, expected).or_else(|| self.mock_call_behind(expected, actual))?;
        Some(format!(
            "{} comes straight from a mock, so no production code is checked. Give the mock to the real code, and assert on that.",
            quote(call)
        ))
    }

    /// Returns the call on a mock that produced `value`, provided that `other`, the other side of the assertion, does
    /// not come from production code either.
    fn mock_call_behind(&self, value: Option<NodeId>, other: Option<NodeId>) -> Option<NodeId> {
        let context = self.context;
        let code = self.context.code;
        let inner = |&node: &NodeId| match code[node] {
            Node::Member { object, .. } | Node::Index { object, .. } => Some(context.variables.source(object)),
            Node::Call { ref args, .. } if args.is_empty() => Some(context.variables.source(code.receiver(node)?)),
            _ => None,
        };
        let steps = std::iter::successors(Some(context.variables.source(value?)), inner).take(8).collect_vec();
        // The calls that a mock has recorded come from whoever made them.
        let is_record =
            |node: NodeId| matches!(code[node], Node::Member { name, .. } if RECORDED_CALLS.contains(&name.as_str()));
        if steps.iter().any(|&step| code.descendants(step).any(is_record)) {
            return None;
        }
        let (position, answers) =
            steps.iter().enumerate().find_map(|(position, &call)| Some((position, self.answers(call)?)))?;
        let is_answer =
            |node: NodeId| answers.iter().filter_map(|answer| answer.value).any(|answer| self.is_same(answer, node));
        // A method that is called on the stubbed value may be production code, and production code that ran earlier may
        // have changed that value. In both cases the assertion checks more than the mock.
        let computes =
            |&step: &NodeId| context.production_callee(step).is_some_and(|method| !is_accessor(context, method));
        let is_literal = |answer: &Answer| {
            answer.value.is_none_or(|value| matches!(code[context.variables.source(value)], Node::Literal(_)))
        };
        let is_untouched = (position == 0 && (answers.iter().all(is_literal) || other.is_some_and(is_answer)))
            || !self.may_run_production_code(None);
        (other.is_none_or(|other| is_answer(other) || self.is_independent_of_production(other, 0))
            && !steps[..position].iter().any(computes)
            && is_untouched)
            .then_some(steps[position])
    }

    /// The stubbed values that a call may return. Returns `None` unless the call is on a mock and runs no real code.
    fn answers(&self, call: NodeId) -> Option<Vec<Answer>> {
        let context = self.context;
        if let Some(answer) = fakes::configured_answer(context, call) {
            let is_fixed = answer.value.is_some_and(|value| self.is_independent_of_production(value, 0));
            return is_fixed.then(|| vec![answer]);
        }
        let place = context.stubs().called(call)?;
        let is_earlier = |stub: &&Stub| {
            context.runs_for(stub.at, self.test)
                && (context.variables.test_around(stub.at) != Some(self.test.body)
                    || context.spans[stub.at].end <= context.spans[call].start)
                && context.is_in_force(stub.at, call)
        };
        let (restored, stubs): (Vec<_>, Vec<_>) =
            context.stubbings_around(self.test).filter(is_earlier).partition(|stub| stub.restores);
        let stubs = stubs.into_iter().filter(|stub| stub.place.as_ref() == Some(&place)).collect_vec();
        let answers = stubs.iter().flat_map(|stub| &stub.answers).copied().collect_vec();
        let is_fixed = |answer: &Answer| {
            !answer.is_computed || answer.value.is_some_and(|function| self.is_independent_of_production(function, 0))
        };
        // A spy falls back to the real method for other arguments, and once its one-time stubs are used up.
        let applies = |stub: &&Stub| {
            stub.described.is_none_or(|described| self.same_arguments(described, call))
                && (!stub.answers.iter().all(|answer| answer.is_once)
                    || (self.calls_of(&place).next() == Some(call) && !self.may_run_production_code(None)))
        };
        let is_restored = restored
            .iter()
            .any(|stub| context.variables.test_around(stub.at).is_some() || stub.place.as_ref() == Some(&place));
        // An extension function is no member of the mock, and runs for real unless it is stubbed itself.
        let is_extension = context.production_callee(call).is_some_and(|it| context.resolver.is_extension(it));
        let is_bare = !is_extension && self.is_bare(&place, &stubs);
        let is_mock = stubs.iter().any(applies) || is_bare || self.is_mocked_subject(call);
        (is_mock && !is_restored && answers.iter().all(is_fixed)).then_some(answers)
    }

    /// Whether `place` holds a mock with no real code behind it. `stubs` are this test's stubbings of the place. If
    /// there are none, the mock counts only if it is in a variable and nothing else in the file stubs it.
    fn is_bare(&self, place: &Place, stubs: &[&Stub]) -> bool {
        let elsewhere = || self.context.stubbings().values().flatten().any(|stub| stub.place.as_ref() == Some(place));
        self.context.stubs().is_bare(place)
            && (!stubs.is_empty() || (matches!(place.root, Symbol::Var(_)) && !elsewhere()))
    }

    /// Whether a call is to a mocked function of the very module that the test file is named after, as when
    /// `cart.test.ts` mocks `cart.ts`.
    fn is_mocked_subject(&self, call: NodeId) -> bool {
        let context = self.context;
        let program = self.context.resolver.program;
        let stem = |file: FileId| program.path(file).file_name()?.to_str()?.split('.').next();
        context.production_callee(call).is_some_and(|function| {
            stem(function.file) == stem(context.file)
                && stem(function.file) != Some("index")
                && context.index.is_replaced(context.file.at(self.test.body), function)
        })
    }

    /// Finds the call that a verification checks, if the test made that call itself. `mock` is the verified mock, or
    /// the string that names the verified method.
    fn own_call(&self, mock: NodeId) -> Option<NodeId> {
        let context = self.context;
        let code = self.context.code;
        let Node::Call { callee, args } = &code[self.assertion.at.id] else { return None };
        let matcher = code[*callee].last_name()?;
        let place = |node| context.stubs().place(node);
        // `mock.AssertCalled(t, "Save")`, `expect(mock.save).toHaveBeenCalled()` or `verify(mock).save()`.
        let places = match code[mock].as_text() {
            Some(method) => vec![place(code.receiver(self.assertion.at.id)?)?.member(sym(method))],
            None => vec![place(mock)?.member(matcher), place(mock)?],
        };
        let (place, call) =
            places.into_iter().find_map(|place| Some((place.clone(), self.calls_of(&place).next()?)))?;
        let is_bare = context.stubs().is_bare(&place);
        let is_counted = ["Times", "Once", "once", "Number", "Count", "Nth", "Last", "Twice"]
            .iter()
            .any(|word| matcher.contains(word))
            || code.parent(mock).is_some_and(|verify| code.arguments(verify).len() > 1);
        let is_satisfied = !is_counted && (args.is_empty() || self.same_arguments(self.assertion.at.id, call));
        // The real function behind a spy may call itself, and a check of the number of calls then tests real code.
        let is_alone = !self.may_run_production_code(Some(&place))
            && (is_bare || !is_counted || context.production_callee(call).is_none());
        (is_alone || (is_bare && is_satisfied)).then_some(call)
    }

    /// The calls that the test itself makes before the assertion ends.
    fn calls(&self) -> impl Iterator<Item = NodeId> {
        let context = self.context;
        let code = self.context.code;
        let is_described = |call| context.stubbings_around(self.test).any(|stub| stub.described == Some(call));
        let meaning = test_model::testing(context.resolver, context.file).method_meaning;
        let is_method_assertion =
            move |call| code.callee(call).and_then(|callee| meaning(&code[callee].last_name()?)).is_some();
        context.nodes_of(self.test.body).filter(move |&node| {
            matches!(code[node], Node::Call { .. } | Node::New { .. })
                // An assertion that is a method of the mock is no call of the mock.
                && !is_method_assertion(node)
                // It is other code that calls the methods of a class which the test declares.
                && (code.owner(node) == self.test.body || code[code.owner(node)].parent.as_type().is_none())
                && context.spans[node].start < context.spans[self.assertion.at.id].end
                && !is_described(node)
        })
    }

    /// The test's direct calls of the mocked function at `place`.
    fn calls_of(&self, place: &Place) -> impl Iterator<Item = NodeId> {
        let owner = self.context.code.owner(self.assertion.at.id);
        self.calls().filter(move |&call| {
            self.context.code.owner(call) == owner && self.context.stubs().called(call).as_ref() == Some(place)
        })
    }

    /// Whether a call that the test makes before the assertion ends may run production code. Calls of the mocked
    /// function `except` do not count. Always true if `except` is a library's global.
    fn may_run_production_code(&self, except: Option<&Place>) -> bool {
        let context = self.context;
        let code = self.context.code;
        let is_stubbed =
            |place: &Place| context.stubbings_around(self.test).any(|stub| stub.place.as_ref() == Some(place));
        let may_run_it = |call: NodeId| {
            let key = context.file.at(call);
            let place = context.stubs().called(call);
            let is_on_mock = place
                .is_some_and(|place| Some(&place) == except || is_stubbed(&place) || context.stubs().is_bare(&place));
            let is_in_stubbing = context
                .stubbings_around(self.test)
                .any(|stub| code.ancestors(call).chain([call]).any(|outer| outer == stub.at));
            let is_accessor = context.production_callee(call).is_some_and(|function| is_accessor(context, function));
            let is_library = test_model::meaning(context.resolver, key)
                .is_some_and(|meaning| !matches!(meaning, Meaning::AssertsLater(_)));
            let is_replaced = context
                .production_callee(call)
                .is_some_and(|it| context.index.is_replaced(context.file.at(self.test.body), it));
            !is_on_mock
                && !is_replaced
                && !is_in_stubbing
                && !is_library
                && !is_accessor
                && !fakes::stays_in_test_code(context, call)
                && context.stubs().role(call).is_none()
                && !self.is_independent_of_production(call, 0)
        };
        // Set-up may hand a spied global to production code, which then wraps it.
        let is_global = except.is_some_and(|place| matches!(place.root, Symbol::Library(_)));
        is_global || self.calls().any(may_run_it)
    }

    /// Whether a value cannot come from production code: the test built it itself, or got it as a parameter. `depth`
    /// limits the recursion, and starts at 0.
    fn is_independent_of_production(&self, node: NodeId, depth: usize) -> bool {
        let context = self.context;
        let code = self.context.code;
        let node = context.variables.source(node);
        let key = context.file.at(node);
        let parts_are = |parts: &[NodeId]| {
            depth < 12 && parts.iter().all(|&part| self.is_independent_of_production(part, depth + 1))
        };
        match (&code[node], context.resolver.symbol(key)) {
            (Node::Name { .. } | Node::Member { .. }, Some(Symbol::Var(var)))
                if context.variables.at(node).is_some() =>
            {
                let declaration = &context.resolver[var];
                matches!(declaration.origin, Origin::Argument(_))
                    || (var.file != context.file && declaration.modifiers.contains(Modifiers::FINAL))
            }
            (Node::Name { .. }, symbol) => matches!(symbol, Some(Symbol::Library(_) | Symbol::Type(_))),
            (&Node::Function(function), _) => parts_are(code[function].body.as_slice()),
            (Node::Call { .. }, _)
                if !matches!(context.resolver.callee(key), Callee::Library(_) | Callee::Convert(_)) =>
            {
                false
            }
            (Node::New { args, .. }, _) => parts_are(args),
            (other, _) => parts_are(&super::shapes::children(other)),
        }
    }

    fn same_arguments(&self, a: NodeId, b: NodeId) -> bool {
        let ours = self.context.code.arguments(a);
        let theirs = self.context.code.arguments(b);
        let is_any = |node| self.context.text(self.context.spans[node]).to_lowercase().contains("any");
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(&a, &b)| is_any(a) || self.is_same(a, b))
    }

    fn is_same(&self, a: NodeId, b: NodeId) -> bool {
        let text = |node| self.context.text(self.context.spans[self.context.variables.source(node)]);
        text(a) == text(b)
    }
}

/// Whether a method only returns a field, or is generated by the compiler.
fn is_accessor(context: &Context, method: FuncKey) -> bool {
    let code = context.resolver.code(method.file);
    if code[method.id].modifiers.contains(Modifiers::SYNTHETIC) {
        return true;
    }
    let &[only] = code.statements(method.id) else { return false };
    matches!(code[only], Node::Return(Some(value)) if code[value].last_name().is_some())
}
