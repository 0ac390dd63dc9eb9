//! Interaction tests: a service is given mocks, and the test verifies what it asks of them.

use std::sync::Arc;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::{
    Expectation, FuncKey, Interaction, Layer, Modifiers, Node, NodeId, NodeKey, Origin, Parent, Passed, PlanType,
    PrimitiveKind, Row, Subject, Sym, Term, TestKind, TestPlan, VarId, VarKey, Verification,
};
use lacuna_language::behaviour::{MockStyle, Nullability};
use lacuna_language::library::Family;
use lacuna_semantic::layers;
use lacuna_semantic::resolve::{Callee, Resolver, Symbol, Ty, same_signature};

use super::{Layered, Sketch};
use crate::executor::{Data, Goal, MockCall, Source, Value};
use crate::inputs::{self, Call, Catalog, Choice, Shared, Signature, Slot, SlotInfo};
use crate::names::Names;
use crate::outcome::{self, Outcome};
use crate::search::{BEST, Search, Trial};

/// The greatest number of interaction tests for one function. Each takes a different path through it.
const MAX_TESTS: usize = 3;
/// For how many of a function's calls on collaborators, counted from the last, inputs are searched.
const MAX_GOALS: usize = 6;
/// How many levels of helper functions in the same file are searched for a call on a collaborator, or for a goroutine.
const MAX_DEPTH: usize = 2;
/// A method whose name starts with one of these words is a query, which only returns data. The result under test shows
/// whether a query was called, so the call usually needs no verification. Any other method is a command.
const QUERIES: &str = "get find is has exists count list load fetch read lookup query search can now next";

pub fn is_lacking(layered: &Layered, function: FuncKey) -> bool {
    let resolver = layered.names.resolver;
    let verifies = |call: NodeKey| {
        let (code, writer) = (resolver.code(call.file), resolver.program.language(call.file).test_writer());
        let test = code.scopes(Parent::Function(code.owner(call.id))).find_map(|scope| match scope {
            Parent::Function(id) => layered.index.suite(call.file).test(id),
            Parent::Type(_) => None,
        });
        let nodes = code[test.map_or(code.owner(call.id), |test| test.body)].body.into_iter();
        let mut names = nodes.flat_map(|body| code.deep_descendants(body)).filter_map(|node| code[node].last_name());
        names.any(|name| writer.is_ok_and(|writer| writer.verifies(&name)))
    };
    !goals(resolver, function, 0).is_empty()
        && matches!(layers::of_function(resolver, layered.index, function), Layer::Service | Layer::EventHandler)
        && !layered.calls_in_tests(function).any(verifies)
}

/// The calls in a function that go to a collaborator, directly or through helpers of the same file and type. `depth`
/// counts the helpers that were already entered.
fn goals(resolver: &Resolver, function: FuncKey, depth: usize) -> Vec<NodeKey> {
    let code = resolver.code(function.file);
    let is_on_collaborator = |call: NodeId| {
        let Some(receiver) = code.receiver(call).map(|receiver| function.to(receiver)) else { return false };
        let is_given = |var: VarKey| match resolver[var].parent {
            Parent::Type(_) => !resolver[var].modifiers.contains(Modifiers::STATIC),
            Parent::Function(_) => matches!(resolver[var].origin, Origin::Argument(_) | Origin::Var(_)),
        };
        matches!(resolver.symbol(receiver), Some(Symbol::Var(var)) if is_given(var) && !is_logger(&resolver[var].name))
            && resolver.ty(receiver).declaration().is_some_and(|ty| {
                Some(ty) != resolver.owner(function)
                    && layers::is_collaborator(resolver, ty)
                    && !is_logger(&resolver[ty].name)
            })
    };
    let is_through_helper = |call: NodeId| {
        let is_helper = |&other: &FuncKey| {
            other.file == function.file
                && resolver.owner(other) == resolver.owner(function)
                && !goals(resolver, other, depth + 1).is_empty()
        };
        depth < MAX_DEPTH
            && matches!(resolver.callee(function.to(call)), Callee::Functions { candidates, .. } if candidates.iter().any(is_helper))
    };
    let nodes = code[function.id].body.into_iter().flat_map(|body| code.deep_descendants(body));
    let calls = nodes.filter(|&node| matches!(code[node], Node::Call { .. }));
    calls
        .filter(|&call| is_on_collaborator(call) || is_through_helper(call))
        .sorted()
        .map(|it| function.to(it))
        .collect()
}

/// Whether a function starts a goroutine, itself or through other functions of its file. `depth` counts the functions
/// that were already entered.
fn works_concurrently(resolver: &Resolver, function: FuncKey, depth: usize) -> bool {
    let code = resolver.code(function.file);
    let does_so = |&other: &FuncKey| other.file == function.file && works_concurrently(resolver, other, depth + 1);
    code[function.id].body.into_iter().flat_map(|body| code.deep_descendants(body)).any(|node| match code[node] {
        Node::Later { is_concurrent, .. } => is_concurrent,
        Node::Call { .. } if depth < MAX_DEPTH => {
            matches!(resolver.callee(function.to(node)), Callee::Functions { candidates, .. } if candidates.iter().any(does_so))
        }
        _ => false,
    })
}

fn is_logger(name: &str) -> bool {
    name == "log" || name.to_lowercase().contains("logger")
}

fn is_query(name: &str) -> bool {
    name.to_snake_case().split('_').next().is_some_and(|verb| QUERIES.split(' ').contains(&verb))
}

/// Plans a test for the path to the function's last call on a collaborator, and one for each other path that calls a
/// further command. See [`QUERIES`] for what a command is.
pub fn plan(names: Names, shared: &Arc<Shared>, function: FuncKey) -> Result<Vec<Sketch>, String> {
    let (resolver, catalog) = (names.resolver, &Catalog::with_mocks(shared));
    if works_concurrently(resolver, function, 0) {
        return Err("it starts a goroutine, whose calls may come after the test has ended".into());
    }
    let signature = &Signature::of(names, function)?;
    let (mut sketches, mut seen, mut obstacle) = (Vec::<Sketch>::new(), Vec::new(), None);
    for at in goals(resolver, function, 0).into_iter().rev().take(MAX_GOALS) {
        let code = resolver.code(at.file);
        let asks = code.callee(at.id).and_then(|callee| code[callee].last_name()).is_some_and(|name| is_query(&name));
        if sketches.len() == MAX_TESTS || seen.contains(&at) || (asks && !sketches.is_empty()) {
            continue;
        }
        let search = Search { names, catalog, signature, goal: Goal::new(function, at) };
        let found = search.arrive(None, score).and_then(|trial| {
            let trial = told_apart(&search, trial);
            Ok((sketch(&search, &trial)?, trial))
        });
        match found {
            Ok((sketch, trial)) if worth_checking(names, &trial).any(|call| !seen.contains(&call.at)) => {
                seen.extend(calls_of(&trial).iter().map(|call| call.at));
                sketches.insert(0, sketch);
            }
            Ok(_) => {}
            Err(reason) => drop(obstacle.get_or_insert(reason)),
        }
    }
    if sketches.is_empty() { Err(obstacle.unwrap_or_default()) } else { Ok(sketches) }
}

/// The mock calls of the path that made the most of them.
fn calls_of(trial: &Trial) -> &[MockCall] {
    trial.traces.iter().map(|trace| &trace.calls[..]).max_by_key(|calls| calls.len()).unwrap_or_default()
}

fn route(calls: &[MockCall]) -> Vec<(Slot, NodeKey)> {
    calls.iter().map(|call| (call.mock, call.at)).collect()
}

/// The mock calls that a test should verify: those on collaborators other than loggers. A call is left out if it passes
/// a callback, or if the code that builds the inputs calls the same method.
fn worth_checking<'t>(names: Names<'t>, trial: &'t Trial) -> impl Iterator<Item = &'t MockCall> + Clone {
    calls_of(trial).iter().filter(move |call| {
        let logs =
            |info: &SlotInfo| is_logger(&info.name) || info.ty.is_some_and(|ty| is_logger(&names.resolver[ty].name));
        // A mock does not run a callback, so verifying such a call would say nothing about the work in the callback.
        is_on_collaborator(trial, call)
            && !call.args.iter().flatten().any(|arg| matches!(arg.data, Data::Closure(..)))
            && !trial.call.slots.get(&call.mock).is_some_and(logs)
            && calls_of(trial).iter().all(|it| (it.mock, it.name) != (call.mock, call.name) || it.is_by_subject)
    })
}

/// Whether a mock call is made on a collaborator. A mock of a library type counts as one if it is passed straight to
/// the receiver of the call under test.
fn is_on_collaborator(trial: &Trial, call: &MockCall) -> bool {
    let info = trial.call.slots.get(&call.mock);
    info.is_some_and(|it| it.is_collaborator || (it.ty.is_none() && it.parent == Some(Slot::RECEIVER)))
}

fn has_one_route(trial: &Trial) -> bool {
    trial.traces.iter().map(|trace| route(&trace.calls)).all_equal()
}

fn score(trials: &[&Trial]) -> u32 {
    let trial = trials[0];
    match trial.outcome {
        Outcome::Misses(_) => 0,
        _ if calls_of(trial).is_empty() => 1,
        Outcome::Rejects(_) => BEST / 16,
        Outcome::Unsure(_) => trial.doubtful_points(),
        _ if !has_one_route(trial) => BEST / 2,
        // The code calls a mock that is not a collaborator, such as a mocked entity. Prefer inputs with a real object
        // there.
        _ if !calls_of(trial).iter().all(|call| is_on_collaborator(trial, call)) => BEST * 3 / 4,
        _ => BEST,
    }
}

/// Gives distinct values to the strings and integers that reach a mock, as long as the same calls are still made. With
/// `"a"` and 1 for every input, a test would not notice that two of them are swapped.
fn told_apart(search: &Search, mut trial: Trial) -> Trial {
    let passed = calls_of(&trial).iter().flat_map(|call| call.args.iter().flatten());
    let passed = passed.flat_map(|value| fields(value).into_iter().map(|field| field.1).chain([value.clone()]));
    let inputs =
        passed.filter_map(|value| if let Source::Input(slot) = value.source { Some((slot, value.data)) } else { None });
    let (mut texts, mut numbers) = (Vec::new(), 2..);
    for (slot, data) in inputs.unique_by(|input| input.0).collect_vec() {
        let name = trial.call.slots.get(&slot).map(|info| info.name).unwrap_or_default();
        let choice = match data {
            _ if trial.choices.contains_key(&slot) => continue,
            Data::Text(text) if &*text == "a" && !name.is_empty() && !texts.contains(&name) => {
                texts.push(name);
                Choice::Text(name.as_str().into())
            }
            Data::Int(1) => Choice::Integer(numbers.next().unwrap_or_default()),
            _ => continue,
        };
        let mut choices = trial.choices.clone();
        choices.insert(slot, choice);
        let is_as_good =
            |other: &Trial| score(&[other]) >= score(&[&trial]) && route(calls_of(other)) == route(calls_of(&trial));
        if let Some(other) = search.with(&choices).ok().filter(is_as_good) {
            trial = other;
        }
    }
    trial
}

fn fields(value: &Value) -> Vec<(Sym, Value)> {
    let object = value.data.object().filter(|object| !object.is_mock && !object.is_open.get());
    let fields = object.into_iter().flat_map(|object| object.fields.borrow().clone());
    fields.sorted_by_key(|field| field.0.as_str()).collect()
}

fn sketch(search: &Search, trial: &Trial) -> Result<Sketch, String> {
    let (names, program) = (search.names, search.names.resolver.program);
    let doubt = match &trial.outcome {
        Outcome::Misses(reason) => return Err(reason.clone()),
        Outcome::Rejects(_) => return Err("no inputs were found with which it succeeds".into()),
        Outcome::Unsure(reason) if trial.crashes => {
            return Err(format!("no inputs were found with which it succeeds: {reason}"));
        }
        Outcome::Unsure(reason) => Some(format!("its calls cannot be known without running the code: {reason}")),
        _ if !has_one_route(trial) => Some("which calls it makes depends on a value that is not known".into()),
        _ => None,
    };
    let methods = worth_checking(names, trial).map(|call| (call.mock, call.name)).unique();
    let commands = methods.clone().filter(|method| !is_query(&method.1)).collect_vec();
    let answers =
        trial.choices.values().filter(|choice| matches!(choice, Choice::Adds(_, inputs::Addition::Stub { .. })));
    // The `over-mocked` rule counts only the stubs of a mock library, so those of a hand-written mock are ignored.
    let answers = if names.behaviour().mock_library.is_some() { answers.count() } else { 0 };
    let is_over_mocked = answers >= program.settings(names.file).thresholds.over_mocked;
    let methods = if commands.is_empty() || is_over_mocked { methods.collect() } else { commands };

    // An unused variable does not compile in every language. So the call is built twice: first with a variable for
    // every candidate, and then with only those that are needed.
    let all_calls = || trial.traces.iter().flat_map(|trace| &trace.calls);
    let inputs = all_calls().flat_map(|call| call.args.iter().flatten()).filter_map(|value| value.source.slot());
    let mut kept = all_calls().map(|call| call.mock).chain(inputs).collect_vec();
    let build = |kept: &[Slot]| {
        let call = inputs::keeping(names, search.catalog, search.signature, &trial.choices, kept)?;
        let mut reader =
            ShapeReader { names, call: &call, used: Vec::new(), declares_exceptions: call.declares_exceptions };
        let calls = methods.iter().filter_map(|&method| reader.verification(trial, method)).collect_vec();
        let ShapeReader { used, declares_exceptions, .. } = reader;
        Ok::<_, String>((call, calls, used, declares_exceptions))
    };
    kept = build(&kept)?.2;
    kept.extend(
        calls_of(trial)
            .iter()
            .filter(|_| names.behaviour().mock_style == MockStyle::EmbeddingStruct)
            .map(|call| call.mock),
    );
    let (call, calls, _, declares_exceptions) = build(&kept)?;
    if calls.is_empty() {
        return Err("no way was found to put a mock in the place of its collaborator, and to verify the call".into());
    }
    if is_over_mocked && answers > calls.len() {
        return Err("its test would set more stub answers than it verifies calls".into());
    }
    let (columns, cells): (Vec<_>, Vec<_>) = call.givens.into_iter().map(|given| (given.column, given.term)).unzip();
    let has_command = calls.iter().any(|call| !is_query(&call.method));
    let label = match calls.iter().filter(|call| !(has_command && is_query(&call.method))).tail(2).collect_vec()[..] {
        [first, last] if first.method != last.method => format!("{} and {}", first.method, last.method),
        [.., last] => format!("{} on {}", last.method, columns[last.mock].name),
        [] => String::new(),
    };
    let expects = Expectation::Calls(Interaction { calls, is_draft: doubt.is_some() });
    let subject = Subject { declares_exceptions, ..search.signature.subject.clone() };
    let rows = vec![Row { label, cells, expects }];
    Ok((TestPlan { kind: TestKind::Interaction, subject, topic: String::new(), call: call.term, columns, rows }, doubt))
}

/// Turns the mock calls that the executor recorded into verifications, written with the variables of `call`.
struct ShapeReader<'a> {
    names: Names<'a>,
    call: &'a Call,
    /// The slots that the verifications refer to.
    used: Vec<Slot>,
    declares_exceptions: bool,
}

impl ShapeReader<'_> {
    /// The verification of a mock call, or `None` if it is not sure to compile and to select the right method.
    fn verification(&mut self, trial: &Trial, (mock, name): (Slot, Sym)) -> Option<Verification> {
        let (names, resolver) = (self.names, self.names.resolver);
        let is_it = |call: &&MockCall| (call.mock, call.name) == (mock, name);
        let calls = trial.traces.iter().flat_map(|trace| &trace.calls).filter(is_it).collect_vec();
        let lists: Vec<&Vec<Value>> = calls.iter().map(|call| call.args.as_ref()).collect::<Option<_>>()?;
        let count = lists.iter().map(|args| args.len()).all_equal_value().ok()?;
        let (at, code) = (calls[0].at, resolver.code(calls[0].at.file));
        let is_plain = |&arg: &NodeId| !matches!(code[arg], Node::Entry { .. } | Node::Spread(_));
        if code.arguments(at.id).len() != count || !code.arguments(at.id).iter().all(is_plain) {
            return None;
        }
        let method = match resolver.callee(at) {
            Callee::Functions { candidates, .. } if names.behaviour().mock_style != MockStyle::ObjectLiteral => {
                Some(self.plain_method(&candidates, count)?)
            }
            _ => None,
        };
        let mut used = vec![mock];
        let mut argument = |(position, &node): (usize, &NodeId)| {
            let declared = method.map(|method| resolver.var_ty(method.to(resolver[method].params[position])));
            let is_exact = |ty: &Ty| !matches!(ty, Ty::Param(..)) && ty.kind() != Some(PrimitiveKind::Any);
            let ty = declared.clone().filter(is_exact).unwrap_or_else(|| resolver.ty(at.to(node)));
            let passed = match lists.iter().map(|args| self.passed(&args[position], &ty)).dedup().collect_vec()[..] {
                [ref only] => only.clone(),
                _ => Passed::Anything,
            };
            let is_kept = matches!(passed, Passed::Equal(Term::Column(_) | Term::Constant(_)));
            used.extend(lists.iter().filter_map(|args| args[position].source.slot()).filter(|_| is_kept));
            (declared.map_or(PlanType::Unnamed, |ty| names.ty_or_unnamed(&ty)), passed)
        };
        let args = code.arguments(at.id).iter().enumerate().map(&mut argument).collect_vec();
        // A library's method is not resolved, and may have overloads or primitive parameters. So in a typed language,
        // each expected argument must show its type.
        let shows_type =
            |(_, passed): &(PlanType, Passed)| matches!(passed, Passed::Equal(_) | Passed::Present(Some(_)));
        let Some(&Term::Column(column)) = self.call.kept.get(&mock) else { return None };
        if method.is_none() && !names.semantics().typing.erased && !args.iter().all(shows_type) {
            return None;
        }
        self.used.extend(used);
        self.declares_exceptions |= method.is_some_and(|method| !resolver[method].throws.is_empty());
        let suspends = method.is_some_and(|method| resolver[method].modifiers.contains(Modifiers::SUSPENDS));
        Some(Verification {
            mock: column,
            method: name,
            suspends,
            times: calls_of(trial).iter().filter(is_it).count(),
            args,
        })
    }

    /// The only one of `candidates`, if a test can verify it: it is a visible instance method with exactly `count`
    /// parameters, none of them variadic, and no other overload has that many.
    fn plain_method(&self, candidates: &[FuncKey], count: usize) -> Option<FuncKey> {
        let (resolver, &[method]) = (self.names.resolver, candidates) else { return None };
        let declared = &resolver[method];
        let is_rival = |&other: &FuncKey| {
            (resolver[other].name, resolver[other].params.len()) == (declared.name, count)
                && !same_signature(resolver.program, method, other)
        };
        let is_variadic = |&param: &VarId| resolver[method.to(param)].modifiers.contains(Modifiers::VARIADIC);
        let is_plain = declared.params.len() == count
            && !declared.params.iter().any(is_variadic)
            && !declared.modifiers.contains(Modifiers::STATIC)
            && (declared.type_params.is_empty() || self.names.behaviour().nullability != Nullability::Enforced)
            && self.names.can_see(method.file, declared.visibility)
            && !resolver.ancestors(resolver.owner(method)?).any(|ty| resolver.methods(ty).iter().any(is_rival));
        is_plain.then_some(method)
    }

    /// What a verification expects of an argument with this value, for a parameter of the type `ty`. An input or a
    /// constant is expected exactly. A computed value is not, because the test would then repeat the code's formula.
    fn passed(&self, value: &Value, ty: &Ty) -> Passed {
        let names = self.names;
        if let Some(term) = self.exactly(value, ty) {
            return Passed::Equal(term);
        }
        let class =
            value.data.object().filter(|object| !object.is_mock && !object.is_variant()).map(|object| object.ty);
        match (class, value.data.family()) {
            (Some(None), _) => {
                let literal = |(name, field): (Sym, Value)| Some((name, literal(names, &field, &Ty::Unknown)?));
                let known = fields(value).into_iter().filter_map(literal).collect_vec();
                if known.is_empty() { Passed::Present(None) } else { Passed::Having(known) }
            }
            (Some(Some(class)), _) if names.resolver[class].type_params.is_empty() => {
                Passed::Present(names.spelled(&Ty::instance(class)).ok())
            }
            (_, None | Some(Family::Harmless)) => Passed::Anything,
            _ => Passed::Present(None),
        }
    }

    fn exactly(&self, value: &Value, ty: &Ty) -> Option<Term> {
        let (names, copies) = (self.names, self.names.semantics().objects.copies_structs);
        let kept = if let Source::Input(slot) = value.source { self.call.kept.get(&slot) } else { None };
        match (&value.data, kept) {
            // In Go, a nil of one type is not equal to a nil of another.
            (Data::Null, _) if copies => None,
            (_, Some(constant @ Term::Constant(_))) if !copies || value.data.family() == Some(Family::Scalar) => {
                Some(constant.clone())
            }
            (_, _) if let Some(term) = literal(names, value, ty) => Some(term),
            (Data::Object(_), _) if copies && !value.data.is_mock() && !self.is_unchanged(value) => None,
            (Data::Opaque(Family::Context) | Data::Stub(_) | Data::Unknown, _) => None,
            (Data::Text(_) | Data::Int(_) | Data::Float(_) | Data::Bool(_) | Data::Null | Data::Undefined, _) => None,
            // The parameter's type is not that of the test's variable, so a library may have copied the collection into
            // another kind.
            (Data::List(_) | Data::Map(_), Some(&Term::Column(column)))
                if !names.semantics().typing.erased
                    && self.call.givens[column].column.ty != names.ty_or_unnamed(ty) =>
            {
                None
            }
            (_, kept) => kept.cloned(),
        }
    }

    /// Whether a copy of a struct still has the fields that the test gave it.
    fn is_unchanged(&self, value: &Value) -> bool {
        fields(value).iter().all(|(name, field)| {
            let info = if let Source::Input(slot) = field.source { self.call.slots.get(&slot) } else { None };
            info.is_some_and(|info| info.parent == value.source.slot() && info.name == *name)
                && (!matches!(field.data, Data::Object(_)) || self.is_unchanged(field))
        })
    }
}

/// The term for a value that a test can repeat in place: a constant, or an input that is a number, a string, a boolean
/// or null. Returns `None` for any other value.
fn literal(names: Names, value: &Value, ty: &Ty) -> Option<Term> {
    let is_simple = value.data.is_absent() || matches!(value.data.family(), Some(Family::Scalar | Family::Text));
    match value.source {
        Source::Input(_) if is_simple => outcome::pin(names, &value.data.clone().constant(), ty),
        _ => outcome::pin(names, value, ty)
            .filter(|_| is_simple || value.data.object().is_some_and(|it| it.is_variant())),
    }
}
