//! Plans a consumer's contract test: the real client talks to a mock server, which expects the request and answers with
//! the fields that the code uses.

use heck::{ToKebabCase, ToSnakeCase};
use itertools::Itertools;
use lacuna_ir::scenario::{Check, Visitor};
use lacuna_ir::techniques::{Interaction, PROVIDER_URL, Technique};
use lacuna_ir::{Expectation, FuncKey, Literal, Obstacle, Reason, Term, TestPlan, TestSite};
use lacuna_language::http_clients::HttpClients;
use lacuna_language::render::file_stem;
use lacuna_language::writer::{TestWriter, Tool};
use lacuna_semantic::resolve::{Callee, alternatives};

use super::{Aim, has_technique};
use crate::executor::PathRun;
use crate::names::Names;
use crate::plan_set::PlanSet;
use crate::scenarios::Scenarios;
use crate::scenarios::planned_test::PlannedTest;

/// The last words of a client's name that say nothing about the service which it talks to.
const CLIENT_WORDS: [&str; 13] = [
    "src", "lib", "internal", "client", "api", "gateway", "service", "http", "rest", "adapter", "impl", "proxy",
    "index",
];

/// Whether a function starts a request, itself or through a helper of its file or of a base class.
pub fn sends_request(names: Names, clients: &HttpClients, function: FuncKey) -> bool {
    let resolver = names.resolver;
    let is_helper = |callee: FuncKey| {
        callee.file == function.file
            || resolver
                .owner(function)
                .zip(resolver.owner(callee))
                .is_some_and(|(own, base)| resolver.inherits(own, base))
    };
    let (mut seen, mut pending) = (vec![function], vec![function]);
    while let Some(next) = pending.pop() {
        let code = resolver.code(next.file);
        let nodes = code[next.id].body.into_iter().flat_map(|body| code.deep_descendants(body));
        for call in nodes.filter(|&node| code.callee(node).is_some()) {
            match resolver.callee(next.to(call)) {
                Callee::Library(path) if alternatives(path).iter().any(|path| (clients.starts_request)(path)) => {
                    return true;
                }
                Callee::Functions { candidates, .. } => {
                    let new = candidates.into_iter().filter(|&it| is_helper(it) && !seen.contains(&it)).collect_vec();
                    seen.extend(&new);
                    pending.extend(new);
                }
                _ => {}
            }
        }
    }
    false
}

/// How the description of a function's interaction starts, by which its test is recognized later.
pub fn description_start(names: Names, function: FuncKey) -> String {
    format!("{} sends ", names.resolver.code(function.file).qualified_name(function.id))
}

impl Scenarios<'_> {
    pub(super) fn contract_test(
        &self,
        writer: &dyn TestWriter,
        function: FuncKey,
        site: &TestSite,
        plan_set: &mut PlanSet,
    ) -> Result<Option<TestPlan>, Reason> {
        // No run can make up for what the code does not show, since there is no provider to record from.
        let planned = self.main_path(function, Some(&Aim::Contract), site, plan_set);
        let mut plan = planned.map_err(|reason| Obstacle::Unwritable.because(reason.message))?;
        if !has_technique(&plan) {
            return Err(Obstacle::Unwritable
                .because("no inputs were found with which it sends a request to an address that a test can set"));
        }
        self.require(writer, Tool::PactConsumer)?;
        if let Expectation::Scenario(scenario) = &plan.rows[0].expects {
            plan.call = scenario.act.clone();
        }
        Ok(Some(plan))
    }
}

/// Gives the string `from` the text `to`.
struct Readdressing<'a> {
    from: &'a str,
    to: &'a str,
}

impl Visitor for Readdressing<'_> {
    fn term(&mut self, term: &mut Term) {
        match term {
            Term::Literal { value: Literal::Text(text), .. } if **text == *self.from => *text = self.to.into(),
            _ => term.each_part_mut(&mut |part| self.term(part)),
        }
    }
}

/// Points the test at the mock server, and returns its interaction.
pub fn technique(names: Names, function: FuncKey, run: &PathRun, test: &mut PlannedTest) -> Option<Technique> {
    let interaction = run.trace.client.interaction.clone()?;
    let (from, to) = &run.trace.client.address;
    // Nothing can be expected of an address that changes with each run.
    let expected = format!("{:?}", (&interaction, &test.checks));
    if expected.contains(from) || expected.contains(PROVIDER_URL) {
        return None;
    }
    let mut visitor = Readdressing { from, to };
    for given in &mut test.givens {
        given.injections.iter_mut().map(|it| &mut it.1).chain([&mut given.term]).for_each(|term| visitor.term(term));
    }
    for (_, answer) in &mut test.stubs {
        if let lacuna_ir::scenario::Answer::Returns(results) = answer {
            results.iter_mut().for_each(|result| visitor.term(result));
        }
    }
    visitor.term(&mut test.act);
    test.incoming
        .environment
        .iter_mut()
        .filter(|variable| variable.1 == *from)
        .for_each(|variable| variable.1.clone_from(to));
    // The mock server checks the request, which is all that a command does.
    if test.checks.is_empty() {
        test.checks.push(Check::Returns(Vec::new()));
    }
    test.is_pinned = false;
    let program = names.resolver.program;
    let description = format!("{}{} {}", description_start(names, function), interaction.method, interaction.path);
    let consumer =
        program.module_root(names.file).file_name()?.to_string_lossy().trim_start_matches('.').to_kebab_case();
    let provider = provider_name(names, function).unwrap_or_else(|| format!("{consumer}-provider"));
    Some(Technique::Contract(Box::new(Interaction { consumer, provider, description, ..interaction })))
}

/// `stock` for the class `StockClient`. A client without a telling name is named by its file or its folder, and
/// never by a request, since all its functions belong in one pact.
fn provider_name(names: Names, function: FuncKey) -> Option<String> {
    let class = names.resolver.owner(function).map(|class| names.resolver[class].name.as_str());
    let file = names.resolver.program.path(names.file);
    let telling = |name: &str| {
        let name = name.to_snake_case();
        Some(name.split('_').filter(|word| !CLIENT_WORDS.contains(&word.trim_end_matches('s'))).join("-"))
            .filter(|name| !name.is_empty())
    };
    let folder = file.parent().filter(|&folder| folder != names.resolver.program.module_root(names.file));
    class.into_iter().chain([file_stem(file)]).chain(folder.map(file_stem)).find_map(telling)
}
