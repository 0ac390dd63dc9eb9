//! Plans a provider's verification: the test that replays the pacts of its consumers against the running service.
//!
//! A pact belongs to the module that has a route for one of its requests. The test is written once, and then belongs to
//! the user, who fills in the handlers of the provider states.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::techniques::Verification;
use lacuna_ir::{
    Expectation, FileId, GenerationRequest, LeftOut, Obstacle, Reason, Role, Row, TestKind, TestPlan, TestSite,
    Visibility,
};
use lacuna_language::probing::SideEffect;
use lacuna_language::writer::Tool;
use lacuna_semantic::index::Index;
use lacuna_semantic::layers;
use lacuna_semantic::resolve::{Program, Resolver};
use serde::Deserialize;

use crate::names::{Names, require_tool};
use crate::{Pending, Plans, layered, placing, side_effects};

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
    provider_states: Option<Vec<Named>>,
    #[serde(alias = "provider_state")]
    provider_state: Option<String>,
}

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    method: String,
    path: String,
}

impl Pact {
    /// Whether a file lies where pacts are kept.
    pub fn may_be_at(path: &Path) -> bool {
        let is_in_folder =
            path.parent().and_then(Path::file_name).is_some_and(|folder| folder == "pacts" || folder == "pact");
        is_in_folder && path.extension().is_some_and(|extension| extension == "json")
    }

    /// `None` if the text is other JSON, such as the settings of Pact's tools.
    pub fn parse(path: &Path, text: &str) -> Option<serde_json::Result<Pact>> {
        let parse = || Ok(Pact { path: path.into(), ..serde_json::from_str(text)? });
        text.contains("\"interactions\"").then(parse)
    }

    fn first_write(&self) -> Option<&Request> {
        let mut requests = self.interactions.iter().filter_map(|interaction| interaction.request.as_ref());
        requests.find(|request| !["GET", "HEAD", "OPTIONS"].iter().any(|it| request.method.eq_ignore_ascii_case(it)))
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        self.interactions.iter().filter_map(|interaction| Some(interaction.request.as_ref()?.path.as_str()))
    }

    fn states(&self) -> impl Iterator<Item = &String> {
        self.interactions
            .iter()
            .flat_map(|it| it.provider_states.iter().flatten().map(|state| &state.name).chain(&it.provider_state))
    }
}

/// Adds a verification for each provider whose routes are among the targets.
pub fn plan(program: &Program, index: &Index, request: &GenerationRequest, pacts: &[Pact], plans: &mut Plans) {
    let targets = request.targets.iter().filter_map(|target| program.file_id(&target.path));
    let targets = targets.filter(|&file| program.role(file) == Role::Production).unique().collect_vec();
    let by_provider = pacts.iter().into_group_map_by(|pact| &pact.provider.name);
    for (provider, pacts) in by_provider.into_iter().sorted_by_key(|group| group.0) {
        let paths = pacts.iter().flat_map(|pact| pact.paths()).unique().collect_vec();
        let served = |&file: &FileId| (paths.iter().filter(|path| serves(program, index, file, path)).count(), file);
        // A consumer may have routes like those of its provider, but it also has a pact of its own making.
        let is_consumer =
            |file| has_test_with(program, file, provider, &["uponReceiving", "UponReceiving", "upon_receiving"]);
        // A route matches below any prefix, so the module has to name the path's start somewhere.
        let knows_start = |file| {
            let mut starts = paths.iter().filter_map(|path| path.split('/').find(|segment| !segment.is_empty()));
            starts.any(|start| sources(program, file).any(|it| program.source(it).text.contains(start)))
        };
        let candidates = targets.iter().map(served).filter(|it| it.0 > 0).sorted().rev();
        let best =
            candidates.unique_by(|it| program.module_root(it.1)).find(|it| knows_start(it.1) && !is_consumer(it.1));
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

/// Whether a file has a route for a path, or mounts a router where only the path's last segment is left.
fn serves(program: &Program, index: &Index, file: FileId, path: &str) -> bool {
    let mount = path.rsplit_once('/').map(|it| it.0).filter(|mount| !mount.is_empty());
    let names = |mount: &str| {
        ['"', '\''].iter().any(|quote| program.source(file).text.contains(&format!("({quote}{mount}{quote},")))
    };
    index.has_route_for(file, path) || mount.is_some_and(names) && index.has_routes(file)
}

/// The production files of the module and the platform of `member`.
fn sources(program: &Program, member: FileId) -> impl Iterator<Item = FileId> {
    let root = program.module_root(member);
    let files = program.layout().sources_below(root).filter_map(|path| program.file_id(path));
    files.filter(move |&file| {
        program.role(file) == Role::Production
            && program.module_root(file) == root
            && program.platform(file) == program.platform(member)
    })
}

/// Whether a test in the module of `member` names the provider and one of these words.
fn has_test_with(program: &Program, member: FileId, provider: &str, words: &[&str]) -> bool {
    let root = program.module_root(member);
    let files = program.layout().sources_below(root).filter_map(|path| program.file_id(path));
    let tests = files.filter(|&file| program.role(file).is_test_code() && program.module_root(file) == root);
    tests
        .map(|file| &program.source(file).text)
        .any(|text| text.contains(provider) && words.iter().any(|it| text.contains(it)))
}

fn reaches_outside(resolver: &Resolver, file: FileId) -> bool {
    let functions = resolver.code(file).function_ids().map(|id| file.at(id)).collect_vec();
    layers::uses_database(resolver, file)
        || [SideEffect::Network, SideEffect::Destructive]
            .into_iter()
            .any(|effect| side_effects::of_functions(resolver, functions.iter().copied(), effect).is_some())
}

/// The application that serves the routes of a file: one in that file, else one in its folder, else the module's only one.
fn application_with(resolver: &Resolver, routes: FileId, makers: &[&str]) -> Result<layered::Application, Reason> {
    let program = resolver.program;
    let distance = |file: FileId| (file != routes, program.path(file).parent() != program.path(routes).parent());
    let found = sources(program, routes).map(|file| (file, layered::applications(Names { resolver, file }, makers)));
    let nearest = found.filter(|it| !it.1.is_empty()).min_set_by_key(|it| distance(it.0));
    let mut all = nearest.into_iter().flat_map(|it| it.1).collect_vec();
    // A router that a private function builds is a part of the application beside it.
    let is_private = |it: &Result<layered::Application, Reason>| {
        it.as_ref().is_ok_and(|application| application.subject.name.visibility < Visibility::Public)
    };
    if !all.iter().all(is_private) {
        all.retain(|it| !is_private(it));
    }
    match all.into_iter().at_most_one() {
        Ok(only) => only.unwrap_or(Err(Obstacle::Unwritable.because("no application was found that a test can start"))),
        Err(_) => {
            Err(Obstacle::Unwritable.because("it is not known which of its module's applications has these routes"))
        }
    }
}

/// The plan, and the file that creates the application. `None` if the module has a verification already.
fn verification(program: &Program, routes: FileId, pacts: &[&Pact]) -> Result<Option<(FileId, TestPlan)>, Reason> {
    let unwritable = |reason: String| Obstacle::Unwritable.because(reason);
    let writer = program.language(routes).test_writer().map_err(|it| unwritable(it.into()))?;
    let provider = pacts[0].provider.name.clone();
    if has_test_with(program, routes, &provider, &["Verifier", "PactVerificationContext"]) {
        return Ok(None);
    }
    require_tool(program, writer, routes, Tool::PactProvider)?;
    let resolver = Resolver::new(program);
    if let Some(Request { method, path }) = pacts.iter().find_map(|pact| pact.first_write())
        && sources(program, routes).any(|file| reaches_outside(&resolver, file))
    {
        let reason = format!("replaying `{method} {path}` might write to the real database or to another service");
        return Err(Obstacle::SideEffect.because(reason));
    }
    let makers = writer.http_clients().applications;
    let application = application_with(&resolver, routes, makers)?;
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
