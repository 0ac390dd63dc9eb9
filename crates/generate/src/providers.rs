//! Plans a provider's verification: the test that replays the pacts of its consumers against the running service.
//!
//! A pact belongs to the module that has a route for one of its requests. The test is written once, and then belongs to
//! the user, who fills in the handlers of the provider states.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::techniques::Verification;
use lacuna_ir::{
    Expectation, FileId, GenerationRequest, LeftOut, Obstacle, Reason, Role, Row, TestKind, TestPlan, TestSite,
};
use lacuna_language::writer::Tool;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};
use serde::Deserialize;

use crate::names::{Names, require_tool};
use crate::{Pending, Plans, layered, placing};

/// What a pact file says, in any version of the specification from 2 to 4.
#[derive(Deserialize)]
pub struct Pact {
    #[serde(skip)]
    path: PathBuf,
    provider: Named,
    #[serde(default)]
    interactions: Vec<Interaction>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Interaction {
    /// An interaction without a request is a message.
    request: Option<Request>,
    #[serde(default)]
    provider_states: Vec<Named>,
    #[serde(alias = "provider_state")]
    provider_state: Option<String>,
}

#[derive(Deserialize)]
struct Request {
    path: String,
}

impl Pact {
    /// Whether a file lies where pacts are kept.
    pub fn may_be_at(path: &Path) -> bool {
        let is_in_folder =
            path.parent().and_then(Path::file_name).is_some_and(|folder| folder == "pacts" || folder == "pact");
        is_in_folder && path.extension().is_some_and(|extension| extension == "json")
    }

    pub fn parse(path: &Path, text: &str) -> serde_json::Result<Pact> {
        Ok(Pact { path: path.into(), ..serde_json::from_str(text)? })
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        self.interactions.iter().filter_map(|interaction| Some(interaction.request.as_ref()?.path.as_str()))
    }

    fn states(&self) -> impl Iterator<Item = &String> {
        self.interactions
            .iter()
            .flat_map(|it| it.provider_states.iter().map(|state| &state.name).chain(&it.provider_state))
    }
}

/// Adds a verification for each provider whose routes are among the targets.
pub fn plan(program: &Program, index: &Index, request: &GenerationRequest, pacts: &[Pact], plans: &mut Plans) {
    let targets = request.targets.iter().filter_map(|target| program.file_id(&target.path));
    let targets = targets.filter(|&file| program.role(file) == Role::Production).unique().collect_vec();
    let by_provider = pacts.iter().into_group_map_by(|pact| &pact.provider.name);
    for (provider, pacts) in by_provider.into_iter().sorted_by_key(|group| group.0) {
        let paths = pacts.iter().flat_map(|pact| pact.paths()).unique().collect_vec();
        let served = |&file: &FileId| (paths.iter().filter(|path| index.has_route_for(file, path)).count(), file);
        // A consumer may have routes like those of its provider, but it also has a pact of its own making.
        let is_consumer = |file: FileId| {
            let root = program.module_root(file);
            let mut tests =
                program.file_ids().filter(|&it| program.role(it) == Role::Test && program.module_root(it) == root);
            tests.any(|test| {
                let text = &program.source(test).text;
                text.contains(provider.as_str())
                    && ["uponReceiving", "UponReceiving", "upon_receiving"].iter().any(|it| text.contains(it))
            })
        };
        let best = targets.iter().map(served).filter(|&(count, file)| count > 0 && !is_consumer(file)).max();
        let Some((_, file)) = best else { continue };
        let site = TestSite {
            path: program.path(file).into(),
            span: Default::default(),
            symbol: provider.clone(),
            kind: TestKind::Contract,
        };
        let left_out = |reason| LeftOut { site: site.clone(), reason, needs_draft: false };
        match verification(program, file, &pacts) {
            Ok(Some((file, plan))) => {
                let states = plan.verification().into_iter().flat_map(|it| &it.states);
                let reason =
                    |state| Obstacle::ProviderState.because(format!("the handler of the state `{state}` is empty"));
                plans.left_out.extend(states.map(reason).map(left_out));
                plans.pending.push(Pending::new(file, &site, plan));
            }
            Ok(None) => {}
            Err(reason) => plans.left_out.push(left_out(reason)),
        }
    }
}

/// The plan, and the file that creates the application. `None` if the module has a verification already.
fn verification(program: &Program, routes: FileId, pacts: &[&Pact]) -> Result<Option<(FileId, TestPlan)>, Reason> {
    let unwritable = |reason: String| Obstacle::Unwritable.because(reason);
    let writer = program.language(routes).test_writer().map_err(|it| unwritable(it.into()))?;
    let provider = pacts[0].provider.name.clone();
    let own = || program.file_ids().filter(|&file| program.module_root(file) == program.module_root(routes));
    let verifies = |file: FileId| {
        let text = &program.source(file).text;
        text.contains(&provider) && ["Verifier", "PactVerificationContext"].iter().any(|it| text.contains(it))
    };
    if own().any(|file| program.role(file).is_test_code() && verifies(file)) {
        return Ok(None);
    }
    require_tool(program, writer, routes, Tool::PactProvider)?;
    let resolver = Resolver::new(program);
    let sources = own()
        .filter(|&file| program.role(file) == Role::Production && program.platform(file) == program.platform(routes));
    let found = sources.flat_map(|file| {
        layered::applications(Names { resolver: &resolver, file }, writer.http_clients().applications)
    });
    let (usable, reasons): (Vec<_>, Vec<_>) = found.partition_result();
    let Some(application) = usable.into_iter().next() else {
        let reason = reasons.into_iter().next().unwrap_or("no application was found that a test can start".into());
        return Err(Obstacle::NoInputs.because(reason));
    };
    let layered::Application { file, framework, subject, term } = application;
    if placing::provider_file(program, writer, program.source(file), &provider)
        .is_ok_and(|path| program.file_id(&path).is_some())
    {
        return Ok(None);
    }
    let states =
        pacts.iter().flat_map(|pact| pact.states()).filter(|state| !state.is_empty()).unique().cloned().collect();
    let pacts = pacts.iter().map(|pact| pact.path.clone()).collect();
    let expects = Expectation::Verification(Box::new(Verification { provider, pacts, states, framework }));
    let rows = vec![Row { label: "keeps the pacts of its consumers".into(), cells: Vec::new(), expects }];
    Ok(Some((
        file,
        TestPlan { kind: TestKind::Contract, subject, topic: String::new(), call: term, columns: Vec::new(), rows },
    )))
}
