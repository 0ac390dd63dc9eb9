//! [`Snapshot`], and the queries that the command line, the language server and the MCP server make on it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use lacuna_analysis::affected::{self, Affected, ChangedFile};
use lacuna_analysis::audit::{self, Activity, Audit, AuditRequest};
use lacuna_analysis::outline::{self, Detail, Outline};
use lacuna_analysis::rules::contained_tests;
use lacuna_analysis::{fixes, navigate, rules};
use lacuna_generate::Pact;
use lacuna_ir::text::Span;
use lacuna_ir::{
    Counterparts, Drafted, FileId, Finding, Fix, Generated, GenerationRequest, Habit, Landmark, Offer, Profile, Role,
    SourceFile, SpecRequest, Target, TestKind, TestedFunction,
};
use lacuna_semantic::config::Configuration;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Change, Outdated, Program};

use crate::workspace::{self, Root};

/// An immutable view of the workspace at one moment. Cloning is cheap, and a query that panics returns an error.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub(super) program: Program,
    pub(super) index: Index,
}

impl Snapshot {
    pub(super) fn apply(&mut self, changes: Vec<Change>) {
        let before = self.program.clone();
        let outdated = self.program.apply(changes);
        self.index.update(&before, &self.program, &outdated);
    }

    /// The workspace as it would be after some changes.
    pub fn with(&self, changes: Vec<Change>) -> Snapshot {
        let mut changed = self.clone();
        changed.apply(changes);
        changed
    }

    /// A quick approximation of [`Snapshot::with`], for edits that outdate many files: the other files still reach what
    /// they did. Returns `None` if the exact result is about as quick, or no approximation is possible.
    pub fn preview(&self, changes: Vec<Change>) -> Option<Snapshot> {
        let mut program = self.program.clone();
        let Outdated::Parts(edits) = program.apply(changes) else { return None };
        let index = self.index.preview(&self.program, &program, &edits)?;
        Some(Snapshot { program, index })
    }

    /// The paths of all source files and manifests.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let layout = self.program.layout();
        layout.sources.iter().chain(layout.manifests.keys()).map(|path| path.as_path())
    }

    /// The source files, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.program.file_ids().map(|id| self.program.source(id))
    }

    pub fn file(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        Some(self.program.source(self.program.file_id(path)?))
    }

    pub fn role(&self, path: &Path) -> Option<Role> {
        Some(self.program.role(self.program.file_id(path)?))
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.program.layout().roots
    }

    pub fn configuration(&self) -> &Configuration {
        self.program.configuration()
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        self.program.file_id(path).is_some_and(|file| self.program.settings(file).is_excluded)
    }

    /// A file's findings, sorted by position and then by code.
    pub fn findings(&self, path: &Path) -> Result<Vec<Finding>> {
        self.query(path, |file| sorted_findings(&self.program, &self.index, file))
    }

    /// The quick fixes for a finding, with the best first.
    pub fn fixes(&self, path: &Path, finding: &Finding) -> Result<Vec<Fix>> {
        self.query(path, |file| fixes::of(&self.program, &self.index, file, finding))
    }

    pub fn offers(&self, path: &Path, at: Span) -> Result<Vec<Offer>> {
        self.query(path, |file| lacuna_generate::offers(&self.program, &self.index, file, at))
    }

    /// The profile of a file's module.
    pub fn profile(&self, path: &Path) -> Option<Arc<Profile>> {
        Some(self.program.profile(self.program.file_id(path)?))
    }

    /// The style conventions that generated tests for a file would follow. If no test can be written, the only entry
    /// gives the reason.
    pub fn house_style(&self, path: &Path) -> Result<Vec<Habit>> {
        let program = &self.program;
        self.query(path, |file| {
            let writer = program.language(file).test_writer().map_err(String::from);
            let habits = writer.and_then(|writer| writer.house_style(program, program.source(file)));
            habits.unwrap_or_else(|reason| vec![("writes", format!("nothing: {reason}"))])
        })
    }

    pub fn generate(&self, request: &GenerationRequest) -> Result<Generated> {
        let pacts = if request.kinds.contains(&TestKind::Contract) { self.pacts()? } else { Vec::new() };
        catch_panic(|| lacuna_generate::generate(&self.program, &self.index, request, &pacts))
    }

    /// Reads the workspace's pact files from disk. They are not watched, as only generating contract tests needs them.
    fn pacts(&self) -> Result<Vec<Pact>> {
        let roots = self.program.layout().roots.iter();
        let paths = roots.flat_map(|root| Root::tree(root).list_matching(Pact::may_be_at, None).files);
        let parse = |path: PathBuf| {
            let text = workspace::read(&path)?.map(|contents| contents.text).unwrap_or_default();
            Pact::parse(&path, &text).transpose().with_context(|| format!("{} is no valid pact file", path.display()))
        };
        paths.map(parse).filter_map(Result::transpose).collect()
    }

    /// Drafts tests for the requirements of a Markdown document that no test names. Fails if the document is invalid.
    pub fn generate_from_spec(&self, request: &SpecRequest) -> Result<Drafted> {
        catch_panic(|| lacuna_generate::from_spec(&self.program, &self.index, request))?
    }

    /// The named functions of a production file in source order, each with whether a test reaches it.
    pub fn functions(&self, path: &Path) -> Result<Vec<(Landmark, bool)>> {
        self.query(path, |file| navigate::functions(&self.program, &self.index, file))
    }

    /// The tests that reach one of [`Snapshot::functions`], given the span of its name.
    pub fn tests_of(&self, path: &Path, name: Span) -> Result<Option<TestedFunction>> {
        self.query(path, |file| navigate::tests_of(&self.program, &self.index, file, name))
    }

    /// Why a function, or each method of a type, counts as reached or not, given the span of its name.
    pub fn explain(&self, path: &Path, name: Span) -> Result<Vec<navigate::explanation::Explanation>> {
        self.query(path, |file| navigate::explanation::explain(&self.program, &self.index, file, name))
    }

    pub fn jump(&self, path: &Path, at: Span) -> Result<Counterparts> {
        self.query(path, |file| navigate::jump(&self.program, &self.index, file, at))
    }

    /// The production files that have something to test, the riskiest first. Risk grows with complexity, callers and
    /// recent commits.
    pub fn riskiest_files(&self, activity: &Activity) -> Result<Vec<PathBuf>> {
        catch_panic(|| audit::riskiest_files(&self.program, &self.index, activity))
    }

    /// Audits the test debt. Returns `None` if there is no production code to test.
    pub fn audit(&self, request: &AuditRequest) -> Result<Option<Audit>> {
        catch_panic(|| audit::audit(&self.program, &self.index, request))
    }

    pub fn affected(&self, changed: &[ChangedFile], resources: &[affected::Resource]) -> Result<Affected> {
        catch_panic(|| affected::select(&self.program, &self.index, changed, resources))
    }

    pub fn outline(&self, path: &Path, detail: Detail) -> Result<Outline> {
        self.query(path, |file| outline::of(&self.program, file, detail))
    }

    /// The test classes of a file that start a container, and take nothing from it.
    pub fn idle_containers(&self, path: &Path) -> Result<Vec<Landmark>> {
        self.query(path, |file| lacuna_analysis::containers::idle(&self.program, file))
    }

    /// The tests of a file with whose statements a longer test starts.
    pub fn contained_tests(&self, path: &Path) -> Result<Vec<contained_tests::Contained>> {
        self.query(path, |file| contained_tests::all(&self.program, &self.index, file))
    }

    /// The calls in a file that block their thread for some time.
    pub fn sleeps(&self, path: &Path) -> Result<Vec<Span>> {
        self.query(path, |file| lacuna_analysis::sleeps::all(&self.program, file))
    }

    pub fn test_count(&self) -> usize {
        let tests = self.program.file_ids().flat_map(|file| &self.index.suite(file).tests);
        tests.filter(|test| !test.is_group).count()
    }

    /// Whether the file's module has no test in its language, and no test from elsewhere reaches into the file.
    pub fn is_in_untested_project(&self, path: &Path) -> bool {
        let program = &self.program;
        let index = &self.index;
        let Some(file) = program.file_id(path) else { return false };
        let project = |file| (program.platform(file), program.module_root(file));
        let has_tests = |other: FileId| !index.suite(other).tests.is_empty() && project(other) == project(file);
        !program.code(file).function_ids().any(|id| index.is_reached(file.at(id))) && !program.file_ids().any(has_tests)
    }

    /// Whether the same tests are known to reach each function in both snapshots.
    pub fn has_same_reach(&self, other: &Snapshot) -> bool {
        self.index.has_same_reach(&other.index)
    }

    /// Describes how the index differs from one that is built from scratch, which is a fault. This is for tests.
    pub fn difference_from_fresh_index(&self) -> Option<String> {
        let mut fresh = Index::default();
        fresh.update(&Program::default(), &self.program, &Outdated::Everything);
        self.index.difference_from(&fresh)
    }

    /// The functions and types in a file that are called `name` or `Type.name`. Each overload is a separate target.
    pub fn targets_named(&self, path: &Path, name: &str) -> Vec<Target> {
        let Some(file) = self.program.file_id(path) else { return Vec::new() };
        let code = self.program.code(file);
        let spans = self.program.spans(file);
        let types: Vec<_> = code.type_ids().filter(|&id| code[id].name == name).collect();
        let functions = code.function_ids().filter(|&id| {
            let is_its_constructor = code[id].parent.as_type().is_some_and(|ty| types.contains(&ty));
            code[id].body.is_some() && !is_its_constructor && (code[id].name == name || code.qualified_name(id) == name)
        });
        let names = types.iter().map(|&id| spans[id].name).chain(functions.map(|id| spans[id].name));
        names.map(|span| Target { path: path.into(), symbol: Some(span) }).collect()
    }

    /// Runs a query on a file. An unknown path yields the default value, and a panic yields an error.
    pub(super) fn query<T: Default>(&self, path: &Path, ask: impl FnOnce(FileId) -> T) -> Result<T> {
        catch_panic(|| self.program.file_id(path).map(ask).unwrap_or_default())
    }
}

pub(super) fn sorted_findings(program: &Program, index: &Index, file: FileId) -> Vec<Finding> {
    let mut findings = rules::check(program, index, file);
    findings.sort_by_key(|finding| (finding.span.start, finding.code));
    findings
}

/// Runs `work`, and turns a panic into an error.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| anyhow!("Lacuna failed on it; please report this"))
}
