//! The MCP tools. The doc comments on their arguments become the descriptions that a model reads.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::slice;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use itertools::Itertools;
use lacuna_analysis::outline::Detail;
use lacuna_engine::workspace;
use lacuna_ir::{GenerationRequest, TestKind};
use lacuna_run::Tier;
use lacuna_run::runner::Control;
use lacuna_semantic::{config, requirements};
use rmcp::handler::server::tool::schema_for_type;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json, to_value};

use super::{Policy, Role, leaks};
use crate::commands::targets::Selection;
use crate::commands::wording::NOT_A_SOURCE_FILE;
use crate::commands::{affected, audit, check, generate, validate};

/// The most entries returned in one list. Longer lists would only fill a model's context.
const MAX_ENTRIES: usize = 200;

pub struct Call {
    pub policy: Arc<Policy>,
    pub control: Control,
}

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    least_role: Role,
    effect: Effect,
    schema: fn() -> Arc<JsonObject>,
    run: fn(&Call, Value) -> Result<Value>,
}

/// What a tool does besides reading. With a `May` variant, the arguments of a call decide whether the tool writes or
/// runs anything.
#[derive(PartialEq)]
enum Effect {
    Reads,
    MayWrite,
    MayRun,
    Runs,
}

/// The arguments of one tool.
trait Request: DeserializeOwned + JsonSchema + 'static {
    fn answer(self, call: &Call) -> Result<Value>;
}

pub static TOOLS: &[Tool] = &[
    Tool::of::<Check>(
        "check",
        "Lists the code that no test reaches, and the tests that check nothing. Call it on each test file that you edit.",
        Role::TestWriter,
        Effect::Reads,
    ),
    Tool::of::<Outline>(
        "outline",
        "Gives what source files offer to a test: signatures, docs, limits, enum values and subtypes, with no bodies.",
        Role::TestWriter,
        Effect::Reads,
    ),
    Tool::of::<Documents>(
        "documents",
        "Lists the Markdown documents, or gives one's text and the ids of its requirements.",
        Role::SpecWriter,
        Effect::Reads,
    ),
    Tool::of::<Generate>(
        "generate",
        "Makes the tests that some code lacks, or failing drafts for a document's requirements. It gives diffs, or writes.",
        Role::TestWriter,
        Effect::MayWrite,
    ),
    Tool::of::<Validate>(
        "validate",
        "Compiles, runs, measures and mutates in a scratch copy, and gives the uncovered paths and surviving mutants.",
        Role::Developer,
        Effect::Runs,
    ),
    Tool::of::<Audit>(
        "audit",
        "Gives a health score, the riskiest classes with the tests that they need, weak tests, and untested requirements.",
        Role::Developer,
        Effect::MayWrite,
    ),
    Tool::of::<Affected>(
        "affected",
        "Lists the tests that the changes since a git revision need, with the command that runs them, or runs them.",
        Role::Developer,
        Effect::MayRun,
    ),
];

impl Tool {
    const fn of<R: Request>(name: &'static str, description: &'static str, least_role: Role, effect: Effect) -> Tool {
        let run = |call: &Call, arguments| R::deserialize(arguments).context("Wrong arguments")?.answer(call);
        Tool { name, description, least_role, effect, schema: schema_for_type::<R>, run }
    }

    pub fn admit(&self, policy: &Policy) -> Result<()> {
        policy.require_role(self.least_role, &format!("use `{}`", self.name))?;
        if self.effect == Effect::Runs { policy.require_running() } else { Ok(()) }
    }

    pub fn listing(&self, policy: &Policy) -> rmcp::model::Tool {
        let is_harmless = match self.effect {
            Effect::Reads => true,
            Effect::MayWrite => !policy.may_write && !policy.may_run,
            Effect::MayRun | Effect::Runs => !policy.may_run,
        };
        let hints = ToolAnnotations::new().read_only(is_harmless).destructive(false).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, (self.schema)()).annotate(hints)
    }

    pub fn run(&self, call: &Call, arguments: Value) -> Result<Value> {
        Ok(shortened((self.run)(call, arguments)?, MAX_ENTRIES))
    }
}

/// Truncates a report's lists to `most` entries, and records under `omitted` how many each list lost.
fn shortened(mut report: Value, most: usize) -> Value {
    let lists = report.as_object_mut().into_iter().flatten().filter_map(|(name, it)| Some((name, it.as_array_mut()?)));
    let long = lists.filter(|(name, list)| list.len() > most && !matches!(name.as_str(), "commands" | "trend"));
    let omitted: BTreeMap<_, _> = long.map(|(name, list)| (name.clone(), list.split_off(most).len())).collect();
    if !omitted.is_empty() {
        report["omitted"] = json!(omitted);
    }
    report
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Check {
    /// Files and folders. The default is the whole workspace.
    #[serde(default)]
    paths: Vec<String>,
    /// A git revision, such as HEAD. Only findings that it lacks are reported.
    base: Option<String>,
}

impl Request for Check {
    fn answer(self, Call { policy, .. }: &Call) -> Result<Value> {
        let paths = policy.locate(&self.paths)?;
        let project = policy.load(&paths)?;
        let may_not_see_code = policy.role < Role::Developer;
        if paths.iter().any(|path| project.snapshot.role(path).is_some_and(|role| !role.is_test_code())) {
            policy.require_role(Role::Developer, "check production code")?;
        }
        let mut report = check::Report::new(&project, &paths, may_not_see_code, self.base.as_deref())?;
        report.findings.retain(|finding| !may_not_see_code || leaks::hides_implementation(finding.code));
        Ok(to_value(report)?)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Outline {
    /// Source files, or folders for the production code in them.
    paths: Vec<String>,
}

impl Request for Outline {
    fn answer(self, Call { policy, .. }: &Call) -> Result<Value> {
        let paths = policy.locate(&self.paths)?;
        let project = policy.load(&paths)?;
        for path in &paths {
            ensure!(
                path.is_dir() || project.snapshot.file(path).is_some(),
                "{} is {NOT_A_SOURCE_FILE}",
                project.show(path)
            );
        }
        // A test that takes its limits from the code would share the code's mistakes.
        let detail = if policy.role == Role::Developer { Detail::All } else { Detail::Contract };
        let is_wanted =
            |path: &PathBuf| paths.contains(path) || project.snapshot.role(path) == Some(lacuna_ir::Role::Production);
        let files = project.files_in(&paths).into_iter().filter(|file| is_wanted(&file.path)).map(|file| {
            let path = project.show(&file.path);
            let outline = project.snapshot.outline(&file.path, detail)?;
            anyhow::Ok(match &file.skipped {
                Some(reason) => json!({ "path": path, "skipped": reason }),
                None => json!({ "path": path, "outline": outline }),
            })
        });
        Ok(json!({ "files": files.collect::<Result<Vec<_>>>()? }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Documents {
    /// A Markdown file to read, or a folder to list. The default is the whole workspace.
    path: Option<String>,
}

impl Request for Documents {
    fn answer(self, Call { policy, .. }: &Call) -> Result<Value> {
        let path = &policy.locate(self.path.as_slice())?[0];
        if path.is_dir() {
            return Ok(json!({ "documents": policy.documents(path).map(|it| policy.show(&it)).collect_vec() }));
        }
        policy.require_document(path)?;
        let text = workspace::read(path)?.context("The document is gone.")?.text;
        let (found, problem) =
            requirements::parse(&text).map_or_else(|it| (Vec::new(), Some(it.to_string())), |it| (it, None));
        let found = found.iter().map(|it| json!({ "id": it.id, "title": it.title, "line": it.line })).collect_vec();
        Ok(json!({ "path": policy.show(path), "text": *text, "requirements": found, "problem": problem }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Generate {
    /// Folders, files, FILE::symbol, or unique symbols. With `spec`, the files beside whose tests the drafts go.
    #[serde(default)]
    targets: Vec<String>,
    /// The default is scenario, boundary, enum and subtype.
    #[serde(default)]
    #[schemars(extend("items" = { "type": "string", "enum": TestKind::ALL.map(TestKind::name) }))]
    kinds: Vec<String>,
    /// Also make tests that fail until their expected value is filled in.
    #[serde(default)]
    drafts: bool,
    /// A Markdown file. Each of its requirements that no test names gets a failing draft, and no body is read.
    spec: Option<String>,
    /// Write the tests. It needs --allow-write.
    #[serde(default)]
    write: bool,
}

impl Request for Generate {
    fn answer(self, call: &Call) -> Result<Value> {
        // Calls that write take turns, so that two of them never compute their edits from the same text of a test file.
        static WRITING: Mutex<()> = Mutex::new(());
        let _turn = self.write.then(|| WRITING.lock());
        lacuna_engine::workspace::retry_on_conflict(|| self.attempt(call))
    }
}

impl Generate {
    fn attempt(&self, Call { policy, .. }: &Call) -> Result<Value> {
        if self.write {
            policy.require_writing()?;
        }
        if let Some(spec) = &self.spec {
            ensure!(self.kinds.is_empty(), "`kinds` cannot be used with `spec`.");
            let document = &policy.locate(slice::from_ref(spec))?[0];
            policy.require_document(document)?;
            policy.confine_targets(&self.targets)?;
            let report = generate::from_spec::run(&|paths| policy.load(paths), document, &self.targets, !self.write)?;
            return Ok(to_value(report)?);
        }
        policy.require_role(Role::Developer, "generate tests without `spec`")?;
        ensure!(!self.targets.is_empty(), "Name `targets`, or a `spec`.");
        let kind = |name: &String| {
            let unknown = || config::unknown("kind", name, TestKind::ALL.map(TestKind::name));
            TestKind::ALL.into_iter().find(|kind| kind.name() == name).with_context(unknown)
        };
        let kinds =
            if self.kinds.is_empty() { TestKind::DEFAULT.into() } else { self.kinds.iter().map(kind).try_collect()? };
        let Selection { project, targets, skipped } = policy.select(&self.targets)?;
        let generated = project.snapshot.generate(&GenerationRequest { targets, kinds, drafts: self.drafts })?;
        Ok(to_value(generate::finish(&project, generated, skipped, !self.write)?)?)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Validate {
    /// Production code: folders, files, FILE::symbol, or unique symbols. The default is the whole workspace.
    #[serde(default)]
    targets: Vec<String>,
    /// `light` does no mutation, `standard` is the default, and `thorough` asks for more kills.
    tier: Option<String>,
}

impl Request for Validate {
    fn answer(self, Call { policy, control }: &Call) -> Result<Value> {
        let tier = Tier::from_str(self.tier.as_deref().unwrap_or("standard"), false);
        let tier = tier.map_err(|_| anyhow!("`tier` is `light`, `standard` or `thorough`."))?;
        let targets = if self.targets.is_empty() { vec![".".into()] } else { self.targets };
        let Selection { project, targets, .. } = policy.select(&targets)?;
        Ok(to_value(validate::run(&project, &targets, tier, None, control)?)?)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Audit {
    /// A folder or file. The default is the whole workspace.
    path: Option<String>,
    /// How many classes and weak tests to list. The default is 20.
    top: Option<usize>,
    /// Add the totals to the history. It needs --allow-write.
    #[serde(default)]
    save: bool,
}

impl Request for Audit {
    fn answer(self, Call { policy, .. }: &Call) -> Result<Value> {
        if self.save {
            policy.require_writing()?;
        }
        let paths = policy.locate(self.path.as_slice())?;
        let top = self.top.unwrap_or(20).min(MAX_ENTRIES);
        Ok(shortened(to_value(audit::run(&policy.load(&paths)?, &paths[0], top, self.save)?)?, top))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Affected {
    /// A git revision. HEAD gives the tests for uncommitted work.
    base: String,
    /// Run them, in a scratch copy. It needs --allow-run.
    #[serde(default)]
    run: bool,
}

impl Request for Affected {
    fn answer(self, Call { policy, control }: &Call) -> Result<Value> {
        if self.run {
            policy.require_running()?;
        }
        let project = policy.load(&policy.locate(&[])?)?;
        Ok(to_value(affected::select(&project, &self.base, self.run.then_some(control))?)?)
    }
}
