//! Executes a function with one set of choices. Inputs start out bare, and get the fields that the code turns out to
//! read: the call is executed again until it reads nothing that is unset.
//!
//! ```text
//! rename(7, "Grace")    findById(7) returns new Member()              reads `email`, which is unset
//! rename(7, "Grace")    findById(7) returns a member with an email    settled
//! ```

use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::scenario::{Answer, Check, MockCall};
use lacuna_ir::{
    FuncKey, Modifiers, NodeKey, Obstacle, Parent, PrimitiveKind, Reason, Sym, Term, TypeKey, TypeKind, Visibility,
};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::collaborators::Mocking;
use lacuna_semantic::resolve::{Space, Symbol, Ty};

use super::checks::Ending;
use super::expected::Observer;
use super::naming::{self, Circumstance, ResultWords};
use super::paging::paging_choices;
use super::repetition::drop_repeated_objects;
use super::requests::Route;
use super::served;
use crate::executor::{self, Data, ExecutionContext, Goal, PathEnd, PathRun, Point, Source, StubbedCall, Trace, Usage};
use crate::inputs::{
    Addition, Catalog, Choice, Choices, Given, Samples, ScenarioInputs, ScenarioValues, Signature, Slot,
};
use crate::names::Names;
use crate::routes::ServedRoute;
use crate::words::class_noun;

/// How often a call is executed again with more fields set.
const MAX_ROUNDS: usize = 24;
/// How many outcomes of unknown conditions are followed.
const MAX_GUESSED_PATHS: usize = 4;
/// How many of the last branch inputs of a failed execution get all their constructions tried.
const MAX_REPAIRS: usize = 3;
/// The fields that make an otherwise empty object recognizable, best first.
const TELLING_FIELDS: [&str; 6] = ["id", "uuid", "name", "title", "username", "email"];

/// Everything that is the same for all attempts at one function.
#[derive(Clone)]
pub struct Subject<'a> {
    pub names: Names<'a>,
    pub catalog: &'a Catalog,
    pub signature: &'a Signature,
    pub body: NodeKey,
    pub mocking: Mocking,
    pub samples: Rc<Samples>,
    /// The function's route, if its tests should send requests.
    pub route: Option<&'a Route>,
}

pub struct Attempt {
    /// The choices that give inputs the fields which the code reads.
    pub fills: Choices,
    pub points: Vec<Point>,
    /// Whether the call succeeds, or why no test can be written for it.
    pub succeeds: Result<bool, Reason>,
    /// The changes that may lead to another path, the last branch first.
    pub changes: Vec<Change>,
    pub mock_calls: usize,
    /// The call returns something, and not false, null, zero or an empty collection.
    pub has_result: bool,
    pub steps: u32,
    /// The test, if it was asked for and the call is understood.
    pub test: Option<PlannedTest>,
}

pub struct Change {
    pub slot: Slot,
    pub choice: Choice,
    /// Where the input decided a branch.
    pub at: Option<NodeKey>,
}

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
    pub is_pinned: bool,
    pub declares_exceptions: bool,
    pub circumstances: Vec<Circumstance>,
    pub result: ResultWords,
    /// The statements at which the call throws, or returns what may be an error.
    pub failures: Vec<NodeKey>,
}

impl Subject<'_> {
    /// Whether the function's own tests should cover a place: it is in the function, or in a helper of the same file that
    /// only its callers can test.
    pub fn owns(&self, node: NodeKey) -> bool {
        let function = self.signature.function;
        let code = self.names.resolver.code(node.file);
        let mut scopes = code.scopes(Parent::Function(code.owner(node.id)));
        node.file == function.file
            && scopes.any(|scope| {
                matches!(scope, Parent::Function(id) if id == function.id || code[id].is_written() && code[id].visibility < Visibility::Protected)
            })
    }

    /// Executes the call until its inputs are settled. `fills` is a head start, from an attempt with similar choices.
    pub fn attempt(&self, choices: &Choices, mut fills: Choices, wants_test: bool) -> Attempt {
        let mut steps = 0;
        let mut round = 0;
        loop {
            round += 1;
            let all: Choices = fills.clone().into_iter().chain(choices.clone()).collect();
            let mut attempt = self.execute_each_guess(&all, wants_test, round >= MAX_ROUNDS);
            steps += attempt.steps;
            if attempt.fills.is_empty() {
                return Attempt { fills, steps, ..attempt };
            }
            // A repair cannot undo what the search has chosen.
            if attempt.fills.keys().all(|slot| choices.contains_key(slot)) {
                round = MAX_ROUNDS;
            }
            fills.append(&mut attempt.fills);
        }
    }

    /// Plans the test for inputs that are settled, without giving them any more fields.
    pub fn attempt_exactly(&self, choices: &Choices, fills: Choices) -> Attempt {
        self.execute_each_guess(&fills.into_iter().chain(choices.clone()).collect(), true, true)
    }

    /// Executes each outcome of the conditions that are not known. The test may check only what all of them share.
    fn execute_each_guess(&self, choices: &Choices, wants_test: bool, is_last: bool) -> Attempt {
        let (mut merged, guesses) = self.execute(choices, Vec::new(), wants_test, is_last);
        let opposites = |guesses: &[bool], from: usize| {
            (from..guesses.len()).map(|at| [&guesses[..at], &[true]].concat()).collect_vec()
        };
        let mut pending = opposites(&guesses, 0);
        let unknown = || Obstacle::UnknownPath.because("which path it takes depends on a value that is not known");
        for count in 1.. {
            let Some(given) = pending.pop().filter(|_| merged.succeeds.is_ok() && merged.fills.is_empty()) else {
                break;
            };
            let (other, guesses) = self.execute(choices, given.clone(), wants_test, is_last);
            pending.extend(opposites(&guesses, given.len()));
            merged.fills = other.fills;
            merged.steps += other.steps;
            merged.points.retain(|point| other.points.contains(point));
            if count == MAX_GUESSED_PATHS || other.succeeds != merged.succeeds || other.mock_calls != merged.mock_calls
            {
                merged.succeeds = Err(unknown());
            }
            if let Some((ours, theirs)) = merged.test.as_mut().zip(other.test) {
                let failed = |test: &PlannedTest| test.checks.iter().any(|check| matches!(check, Check::Fails(_)));
                ours.checks.retain(|check| theirs.checks.contains(check));
                if (&ours.givens, &ours.stubs, &ours.incoming, failed(ours))
                    != (&theirs.givens, &theirs.stubs, &theirs.incoming, failed(&theirs))
                {
                    merged.succeeds = Err(unknown());
                }
            }
        }
        merged
    }

    /// Executes one path. Returns the attempt, whose `fills` are those that it still needs, and the path's guesses.
    fn execute(&self, choices: &Choices, guesses: Vec<bool>, wants_test: bool, is_last: bool) -> (Attempt, Vec<bool>) {
        let inputs =
            ScenarioInputs::new(self.names, self.catalog, choices, &self.samples, self.mocking.stubs_every_call);
        let (act, recipe) = match inputs.call(self.signature) {
            Ok(call) => call,
            Err(reason) => {
                let succeeds = Err(Obstacle::NoInputs.because(reason));
                let (fills, points, changes) = Default::default();
                return (
                    Attempt {
                        fills,
                        points,
                        succeeds,
                        changes,
                        mock_calls: 0,
                        has_result: false,
                        steps: 0,
                        test: None,
                    },
                    guesses,
                );
            }
        };
        let context = ExecutionContext { resolver: self.names.resolver, cache: &self.catalog.cache };
        let mut run =
            executor::run_path(context, &inputs, &recipe, Goal::new(self.signature.function, self.body), guesses);
        let ending = self.ending(&run);
        if let Some(route) = self.route.filter(|_| wants_test)
            && let Ok(Ending::Returns(results)) = &ending
        {
            let unset = route.unset_fields(self.names, &run.trace, results);
            run.trace.unset_reads.extend(unset);
        }
        let mut fills = if is_last {
            Choices::new()
        } else if let Some(repair) = self.repair(&run, choices) {
            Choices::from([repair])
        } else {
            let mut paging = paging_choices(&run.trace, &inputs.slots());
            paging.retain(|slot, _| !choices.contains_key(slot));
            let missing = self.missing_fields(&run.trace, &inputs.values(), ending.is_err(), choices);
            let returns_null = matches!(&ending, Ok(Ending::Returns(results)) if results.iter().any(|it| matches!(it.data, Data::Null)));
            let passes_null = run.trace.calls.iter().flat_map(|call| &call.args).any(|it| it.data.is_absent());
            let saved = run
                .trace
                .echoes_without_id()
                .filter(|slot| (returns_null || passes_null) && !choices.contains_key(slot));
            missing.into_iter().chain(paging).chain(saved.map(|slot| (slot, Choice::Present(None)))).collect()
        };
        if let Some(route) = self.route.filter(|_| fills.is_empty() && wants_test && !is_last) {
            let corrections = route.corrections(self.names, &run.trace).into_iter();
            fills.extend(corrections.filter(|(slot, _)| !choices.contains_key(slot)));
        }
        if fills.is_empty() && wants_test && !is_last {
            fills = self.telling_fields(&run.trace, &inputs.values(), choices);
        }
        let is_settled = fills.is_empty();
        let test = ending
            .as_ref()
            .ok()
            .filter(|_| wants_test && is_settled)
            .and_then(|it| self.test(&mut run, &inputs, act, it));
        let attempt = Attempt {
            changes: if is_settled && !wants_test {
                self.changes(&run, &inputs, choices, ending.is_err())
            } else {
                Vec::new()
            },
            fills,
            has_result: matches!(&ending, Ok(Ending::Returns(results)) if results.iter().any(|it| !it.data.is_empty() && !matches!(it.data, Data::Optional(None)))),
            succeeds: ending.map(|ending| matches!(ending, Ending::Returns(_)) && !run.trace.rejects_request()),
            mock_calls: run.trace.calls.len(),
            steps: run.steps + 10 * inputs.slots().len() as u32,
            points: run.trace.points,
            test,
        };
        (attempt, run.guesses)
    }

    /// Whether the function under test has a `panic` of its own, which is part of its contract.
    fn panics_itself(&self) -> bool {
        let code = self.names.resolver.code(self.body.file);
        code.descendants(self.body.id).any(|node| matches!(code[node], lacuna_ir::Node::Throw(_)))
    }

    /// How many of the first calls of mocks the fixture stubs before it creates the object under test.
    fn wiring_stubs(&self, trace: &Trace) -> usize {
        if self.names.semantics().typing.erased { trace.wiring_calls } else { 0 }
    }

    fn ending(&self, run: &PathRun) -> Result<Ending, Reason> {
        let unknown = |reason: &str| Err(Obstacle::UnknownPath.because(reason));
        let needs_stub = |call: &StubbedCall| call.is_used || self.mocking.stubs_every_call;
        if run.trace.calls[self.wiring_stubs(&run.trace)..].iter().any(|call| !call.is_by_subject && needs_stub(call)) {
            return Err(Obstacle::NoInputs.because("what builds its inputs calls a mock before that has its stubs"));
        }
        let value = match (&run.end, run.side_effect, &run.doubt) {
            (_, Some(path), _) => {
                return Err(Obstacle::SideEffect.because(format!("it calls `{path}`, which reaches outside the test")));
            }
            (_, _, Some(reason)) | (PathEnd::Lost(reason), ..) => return unknown(reason),
            (PathEnd::Fails(reason), ..) => return Err(Obstacle::NoInputs.because(reason)),
            // A writer takes the failure of a function without an error result for a panic.
            (PathEnd::Throws(_), ..)
                if self.names.behaviour().error_style == ErrorStyle::ReturnedValue
                    && (self.signature.subject.returns_error || !self.panics_itself()) =>
            {
                return unknown("it panics");
            }
            (PathEnd::Throws(error), ..) => return Ok(Ending::Fails(error.clone())),
            (PathEnd::Returns(value), ..) => value,
        };
        let mut results = if let Data::Tuple(several) = &value.data { several.to_vec() } else { vec![value.clone()] };
        if self.signature.subject.returns_error {
            let error = results.pop().unwrap_or_default();
            match error.data {
                Data::Null => {}
                Data::Error { .. } | Data::Object(_) | Data::Pointer(_) | Data::Foreign(_) => {
                    return Ok(Ending::Fails(error));
                }
                _ => return unknown("whether it returns an error is not known"),
            }
        }
        Ok(Ending::Returns(results))
    }

    fn test(&self, run: &mut PathRun, inputs: &ScenarioInputs, act: Term, ending: &Ending) -> Option<PlannedTest> {
        let values = &*inputs.values();
        let circumstances = naming::circumstances(self.names, run, inputs);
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
        let is_declared_async = self.names.resolver[self.signature.returned.unwrap_or(self.signature.function)]
            .modifiers
            .intersects(Modifiers::ASYNC | Modifiers::SUSPENDS);
        let returns_promise = self.signature.subject.is_async || run.trace.returns_promise;
        Some(PlannedTest {
            wiring_stubs: self.wiring_stubs(&run.trace),
            wired_mocks: run.trace.wired_mocks.clone(),
            is_async: is_declared_async || is_served || (returns_promise && (!has_failed || run.trace.has_rejected)),
            givens,
            clean_up,
            stubs,
            incoming: observer.incoming(self.signature)?,
            act,
            checks,
            is_pinned: observer.is_pinned,
            declares_exceptions: inputs.declares_exceptions(),
            circumstances,
            result,
            failures: run.failures.clone(),
        })
    }

    /// The choices that set the fields which the code read while they were unset.
    fn missing_fields(&self, trace: &Trace, values: &ScenarioValues, has_crashed: bool, choices: &Choices) -> Choices {
        let reshaped = reshaped_inputs(trace, values, choices);
        if !reshaped.is_empty() {
            return reshaped;
        }
        let is_left_out = |slot: &&Slot| values.picks.get(slot).is_some_and(|pick| pick.is_left_out);
        let left_out = trace.input_reads.iter().filter(is_left_out).map(|&slot| (slot, Choice::Wanted));
        // Code that creates a collection or adds to it is tested best on an object that has none.
        let is_filled_by_code = |&&(slot, field): &&(Slot, Sym)| {
            let now = trace.object(slot).and_then(|object| object.field(field));
            !has_crashed && trace.has_changed(slot, field) && now.is_some_and(|now| now.data.scalar().is_none())
        };
        let unset = trace.unset_reads.iter().unique().filter(|read| !is_filled_by_code(read));
        let unset = unset.filter_map(|&(slot, field)| self.setting(trace, values, slot, field));
        let is_single = |slot: &&Slot| {
            trace
                .inputs
                .get(slot)
                .is_some_and(|it| matches!(&it.data, Data::List(list) if list.items.borrow().len() == 1))
        };
        // With one element, a test cannot tell a sum from the last element.
        let longer = trace.accumulated.iter().filter(is_single).map(|&slot| (slot, Choice::Length(2)));
        left_out.chain(unset).chain(longer).filter(|(slot, _)| !choices.contains_key(slot)).collect()
    }

    /// The choices that give each object which would otherwise be empty an id or a name.
    fn telling_fields(&self, trace: &Trace, values: &ScenarioValues, choices: &Choices) -> Choices {
        let mut fills = Choices::new();
        for (slot, fields) in trace.before.iter().filter(|(slot, _)| *slot != Slot::RECEIVER) {
            // A struct literal is short, so it gets a name as well as an id.
            let is_literal = self.names.semantics().objects.struct_literals
                && values
                    .givens
                    .iter()
                    .any(|it| it.slot == *slot && matches!(it.term, Term::Record { .. } | Term::AddressOf(_)));
            let is_given = |source: Source| matches!(source, Source::Input(own) if values.picks.get(&own).is_none_or(|it| !it.is_left_out));
            let Some(object) = trace
                .object(*slot)
                .filter(|it| !it.is_mock && (is_literal || !fields.iter().any(|field| is_given(field.1.source))))
            else {
                continue;
            };
            let resolver = self.names.resolver;
            let declared = object.ty.into_iter().flat_map(|ty| resolver.ancestors(ty));
            let declared = declared.flat_map(|ty| resolver[ty].fields.iter().map(move |&id| resolver[ty.to(id)].name));
            let names = fields.iter().map(|field| field.0).chain(declared).collect_vec();
            let class = object.ty.map(|ty| class_noun(&resolver[ty].name).replace(' ', "")).unwrap_or_default();
            let is_called = |name: &Sym, word: &str| name.to_lowercase().trim_start_matches(&class) == word;
            let telling = TELLING_FIELDS
                .iter()
                .filter_map(|word| names.iter().find(|name| is_called(name, word) || name.eq_ignore_ascii_case(word)));
            let fill = |&name: &Sym| match fields.iter().find(|field| field.0 == name).map(|field| field.1.source) {
                Some(Source::Input(own)) => Some((own, Choice::Wanted)),
                // Reflection is too much for a field that only helps the reader.
                _ => self
                    .setting(trace, values, *slot, name)
                    .filter(|it| !matches!(it.1, Choice::Adds(_, Addition::Inject(_)))),
            };
            fills.extend(
                telling
                    .filter_map(fill)
                    .take(1 + usize::from(is_literal))
                    .filter(|(slot, _)| !choices.contains_key(slot)),
            );
        }
        fills
    }

    /// The step that puts an input into a field of the object in `slot`.
    fn setting(&self, trace: &Trace, values: &ScenarioValues, slot: Slot, field: Sym) -> Option<(Slot, Choice)> {
        let resolver = self.names.resolver;
        let object = trace.object(slot)?;
        let is_assignable = slot != Slot::RECEIVER
            && object.ty.is_some_and(|ty| match resolver.declared_member(ty, field, Space::Value) {
                Some(Symbol::Var(var)) => {
                    resolver[var].visibility == Visibility::Public && resolver.constructors(ty).is_empty()
                }
                found => found.is_none() && object.is_open.get(),
            });
        if (values.partial.contains(&slot) && object.ty.is_none())
            || (is_assignable && self.names.semantics().typing.erased)
        {
            return Some(Addition::Set(field).to(slot)).filter(|_| field != "constructor");
        }
        let ty = object.ty?;
        if values.picks.get(&slot)?.is_built {
            return Some(Addition::Build(field).to(slot));
        }
        // The state that an object starts in is a typical one. The search tries the methods that change it.
        let is_state = object.field(field).is_some_and(|value| value.data.object().is_some_and(|it| it.is_variant()));
        let takes_value = |addition: &&Addition| match **addition {
            Addition::Call(method, _) if is_state && !resolver[method].name.starts_with("set") => false,
            Addition::Call(method, _) => !resolver[method].params.is_empty() && !self.is_subject(slot, method),
            _ => true,
        };
        let is_setting = matches!(resolver.declared_member(ty, field, Space::Value), Some(Symbol::Var(var))
            if slot == Slot::RECEIVER && self.names.is_marked(var, self.names.behaviour().collaborators.setting_marks));
        let mutators = self.catalog.mutators(self.names, ty, field);
        // A struct's field is simply assigned, since a method that changes it may do much more.
        let assignment =
            mutators.iter().find(|it| matches!(it, Addition::Set(_)) && self.names.semantics().objects.struct_literals);
        let mutator = assignment.or_else(|| mutators.iter().find(takes_value)).copied();
        let is_injected = is_setting || self.needs_reflection(object, field, slot);
        Some(mutator.or(is_injected.then_some(Addition::Inject(field)))?.to(slot))
    }

    /// Whether a field of an entity or a request has no useful value until a framework sets it, as with an id, and a
    /// test has the means to do the same.
    fn needs_reflection(&self, object: &executor::Object, field: Sym, slot: Slot) -> bool {
        let resolver = self.names.resolver;
        let Some((class, Symbol::Var(var))) =
            object.ty.and_then(|ty| Some((ty, resolver.declared_member(ty, field, Space::Value)?)))
        else {
            return false;
        };
        let is_useless = match object.field(field).map(|value| value.data) {
            None | Some(Data::Int(0)) => {
                field == "id"
                    || resolver.var_ty(var).kind().is_none_or(|it| it == PrimitiveKind::Text)
                    || is_boxed(&resolver.var_ty(var))
            }
            Some(Data::Null) => true,
            Some(Data::Opaque(_) | Data::Unknown) => field == "id",
            _ => false,
        };
        is_useless
            && resolver[class].kind == TypeKind::Class
            && !resolver[var].modifiers.contains(Modifiers::STATIC)
            && (slot != Slot::RECEIVER || !lacuna_semantic::layers::is_collaborator(resolver, class))
            && (self.names.behaviour().collaborators.sets_private_fields)(&resolver.program.profile(self.names.file))
    }

    fn is_subject(&self, slot: Slot, method: FuncKey) -> bool {
        slot == Slot::RECEIVER && method == self.signature.function
    }

    fn changes(&self, run: &PathRun, inputs: &ScenarioInputs, choices: &Choices, has_crashed: bool) -> Vec<Change> {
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

fn is_boxed(ty: &Ty) -> bool {
    matches!(ty, Ty::Primitive(primitive) if primitive.name.starts_with(char::is_uppercase))
}

/// The choices that give inputs of unknown type the form in which the code used them.
fn reshaped_inputs(trace: &Trace, values: &ScenarioValues, choices: &Choices) -> Choices {
    let mut fills = Choices::new();
    for &(slot, usage) in trace.usages.iter().sorted_by_key(|it| it.1) {
        let Some(&current) = values.usages.get(&slot) else { continue };
        let usage = match (usage, current) {
            (Usage::Printed, Usage::Object) => Usage::Text,
            (Usage::Bool, Usage::Object | Usage::Mock) => continue,
            (Usage::Sized, Usage::Object) => Usage::List,
            (Usage::Sized, _)
                if trace.calls.iter().any(|call| call.answer.part(0) == slot)
                    && !choices.contains_key(&slot.usage()) =>
            {
                Usage::List
            }
            (Usage::Sized | Usage::Printed, _) | (Usage::Object, Usage::Mock | Usage::Time | Usage::Error) => continue,
            _ => usage,
        };
        let is_settled = matches!(choices.get(&slot.usage()), Some(Choice::Used(earlier)) if *earlier >= usage);
        if usage != current && !is_settled {
            fills.insert(slot.usage(), Choice::Used(usage));
        }
    }
    fills
}
