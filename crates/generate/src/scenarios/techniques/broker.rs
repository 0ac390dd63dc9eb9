//! Plans a listener's test. It publishes a valid message and waits for the calls on the listener's mocks, if the module
//! has a broker for tests. Otherwise it hands the message to the listener itself.

use heck::ToSnakeCase;
use lacuna_ir::scenario::{Arrangement, Check, Scenario};
use lacuna_ir::techniques::{Publication, Technique};
use lacuna_ir::{FuncKey, Layer, NodeKey, Reason, Term, TestPlan, TestSite};
use lacuna_language::writer::{TestWriter, Tool};
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::layers;
use lacuna_semantic::resolve::{Ty, simple_name};

use super::{Aim, has_technique};
use crate::executor::{PathRun, Value};
use crate::inputs::{ScenarioValues, Slot};
use crate::names::Names;
use crate::plan_set::PlanSet;
use crate::scenarios::Scenarios;
use crate::scenarios::attempt::Subject;
use crate::scenarios::planned_test::PlannedTest;
use crate::scenarios::requests::JsonWriter;

/// The words with which the name of a function that takes a message starts.
const HANDLING_WORDS: [&str; 7] = ["on", "handle", "handler", "process", "consume", "receive", "listen"];

/// The annotations that make a method a listener, each with its simple name.
fn listener_marks(names: Names, function: FuncKey) -> impl Iterator<Item = (NodeKey, &'static str)> {
    let resolver = names.resolver;
    let signs =
        resolver.program.language(names.file).layers.signs.iter().find(|signs| signs.layer == Layer::EventHandler);
    let known = signs.map_or("", |signs| signs.annotations);
    let annotations = resolver[function].annotations.iter().map(move |&it| function.to(it));
    let named = annotations
        .flat_map(|it| resolver.library_annotations(it).into_iter().map(move |path| (it, simple_name(path))));
    named.filter(move |(_, name)| known.split_whitespace().any(|it| it == *name))
}

/// Whether an annotation makes a function a listener. In a class or a file of event handlers that has no such annotation,
/// a function counts if it takes an argument and is named like a handler.
pub fn is_listener(names: Names, index: &Index, function: FuncKey) -> bool {
    let resolver = names.resolver;
    let is_marked = |function: FuncKey| listener_marks(names, function).next().is_some();
    let has_marked_sibling =
        || resolver.owner(function).is_some_and(|class| resolver.methods(class).iter().any(|&it| is_marked(it)));
    is_marked(function)
        || resolver[function].kind == lacuna_ir::FunctionKind::Named
            && !resolver[function].params.is_empty()
            && resolver[function].name.to_snake_case().split('_').next().is_some_and(|it| HANDLING_WORDS.contains(&it))
            && layers::of_function(resolver, index, function) == Layer::EventHandler
            && !has_marked_sibling()
}

/// The first topic of a listener that takes every message and nothing else.
fn topic(names: Names, function: FuncKey) -> Option<String> {
    let (mark, argument, plain) = names.resolver.program.language(names.file).layers.topic_mark?;
    let (annotation, _) = listener_marks(names, function).find(|it| it.1 == mark)?;
    let code = names.resolver.code(function.file);
    let is_plain = |&arg: &_| matches!(code[arg], lacuna_ir::Node::Entry { key, .. } if code[key].as_text().is_some_and(|it| it == argument || plain.contains(&it)));
    let topics = Evaluator::new(names.resolver).constant(annotation.to(code.named_argument(annotation.id, argument)?));
    let first = topics.as_list().map_or(Some(&topics), <[_]>::first)?.as_text()?;
    (code.arguments(annotation.id).iter().all(is_plain) && !first.contains("#{")).then(|| first.into())
}

/// Whether a container can build the listener from mocks alone, as the scenario does.
fn needs_only_mocks(scenario: &Scenario) -> bool {
    let Some(fixture) = &scenario.fixture else { return false };
    let is_mock = |term: &Term| matches!(term, Term::Variable(variable) if fixture.mocks.contains(variable));
    let is_wiring = |step: &Arrangement| match step {
        Arrangement::Let(variable, Term::New { args, .. }) => *variable == fixture.subject && args.iter().all(is_mock),
        Arrangement::Inject(_, _, value) => is_mock(value),
        _ => false,
    };
    fixture.steps.iter().all(is_wiring) && scenario.arrange.iter().all(|step| step.variable() != fixture.subject)
}

impl Scenarios<'_> {
    pub(super) fn broker_test(
        &self,
        writer: &dyn TestWriter,
        function: FuncKey,
        site: &TestSite,
        plan_set: &mut PlanSet,
    ) -> Result<Option<TestPlan>, Reason> {
        if let Some(topic) = topic(self.names, function).filter(|_| self.require(writer, Tool::Broker).is_ok())
            && let Ok(mut plan) = self.main_path(function, Some(&Aim::Broker(topic)), site, plan_set)
            && has_technique(&plan)
            && plan.scenario().is_some_and(needs_only_mocks)
        {
            plan.subject.declares_exceptions = true;
            return Ok(Some(plan));
        }
        let direct = self.main_path(function, None, site, plan_set)?;
        Ok(Some(direct).filter(|plan| plan.scenario().is_some_and(|it| !self.existing.holds_scenario(it))))
    }
}

/// The payload of a listener's argument, which may be a record with a key, and the payload's type.
fn payload(message: &Value, ty: Ty) -> (&Value, Ty) {
    match (message.data.structure_member("value"), &ty) {
        (Some(payload), Ty::Foreign(_, args)) => (payload, args.last().cloned().unwrap_or_default()),
        _ => (message, ty),
    }
}

impl Subject<'_> {
    /// The objects of the message, if it arrives as it was published.
    fn published_objects(&self, run: &PathRun) -> Option<Vec<Slot>> {
        let function = self.signature.function;
        let &[param] = &self.names.resolver[function].params[..] else { return None };
        let (payload, ty) =
            payload(run.trace.inputs.get(&Slot::argument(0))?, self.names.resolver.var_ty(function.to(param)));
        let mut writer = JsonWriter { names: self.names, trace: &run.trace, objects: Vec::new() };
        writer.json(payload, &ty).filter(|_| payload.data.text().is_some() || ty.declaration().is_some())?;
        Some(writer.objects)
    }

    /// The inputs without the objects of a published message. The listener gets copies of those, which a test cannot name.
    pub(in crate::scenarios) fn values_after_broker(
        &self,
        run: &PathRun,
        values: &ScenarioValues,
    ) -> Option<ScenarioValues> {
        let objects = matches!(self.aim, Some(Aim::Broker(_))).then(|| self.published_objects(run))??;
        let mut values = values.clone();
        values.terms.retain(|slot, _| !objects.contains(slot));
        Some(values)
    }

    pub(super) fn publication(&self, run: &PathRun, topic: &str, test: &mut PlannedTest) -> Option<Technique> {
        let is_json = !self.published_objects(run)?.is_empty();
        let Term::Method { args, .. } = &mut test.act else { return None };
        let mut message = args.pop()?;
        let mut key = None;
        if run.trace.inputs.get(&Slot::argument(0))?.data.structure().is_some() {
            let record =
                if let Term::Variable(position) = message { test.givens[position].term.clone() } else { message };
            let Term::New { mut args, .. } = record else { return None };
            (message, key) = (args.pop()?, args.pop());
        }
        test.checks.retain(|check| matches!(check, Check::Called(..)));
        let has_plain_key =
            key.iter().all(|key| matches!(key, Term::Literal { value: lacuna_ir::Literal::Text(_), .. }));
        let publication = Publication { topic: topic.into(), key, payload: message, is_json };
        (has_plain_key && !test.checks.is_empty() && test.clean_up.is_none())
            .then(|| Technique::Broker(Box::new(publication)))
    }
}
