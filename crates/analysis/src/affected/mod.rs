//! Selects the tests that a change needs, for `lacuna affected`. When in doubt, it selects more tests.
//!
//! [`edits`] works out which functions of a source file changed, and [`Impact`] finds the tests that reach them. Where
//! the code does not show the effect of a change, [`modules`] selects whole modules. [`indirect`], [`mentions`],
//! [`resources`] and [`state`] find the dependencies between a test and a change that are not calls.

mod beyond_calls;
mod edits;
mod indirect;
mod mentions;
mod modules;
mod resources;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use indirect::Access;
use indirect::PatternsByLanguage;
use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, Landmark, Role, SourceFile, TestId, Visibility};
use lacuna_semantic::config;
use lacuna_semantic::index::{Entry, Hit, Impact, Index, Touch};
use lacuna_semantic::resolve::{Program, Resolver};
use mentions::{FileKind, Mentions};
use modules::Modules;
use resources::NamedInResources;
pub use resources::Resource;
use rustc_hash::FxHashMap;

use crate::navigate::{self, landmarks};

/// Top-level files and folders that no test run reads, unless the code names them.
const TOOL_FILES: [&str; 12] = [
    ".lacuna",
    ".claude",
    ".mcp.json",
    ".pre-commit-config.yaml",
    ".github",
    ".gitignore",
    ".idea",
    ".vscode",
    ".editorconfig",
    ".golangci.yml",
    ".golangci.yaml",
    config::FILE_NAME,
];

/// A file that differs from the base revision.
pub struct ChangedFile {
    pub path: PathBuf,
    /// The parsed base version, if the file was a source file.
    pub before: Option<SourceFile>,
    /// The base version's text, if the file existed and [may be compiled](ChangedFile::may_be_compiled).
    pub old_text: Option<Arc<str>>,
    pub is_deleted: bool,
}

impl ChangedFile {
    /// Whether a compiler may read a file: a source, a build file, or JSON that a script imports.
    pub fn may_be_compiled(path: &Path) -> bool {
        lacuna_language::language_of(path).is_some()
            || lacuna_language::is_manifest(path)
            || path.extension() == Some("json".as_ref())
    }
}

/// The result of test selection.
pub struct Affected {
    /// The selected tests, with the most likely to fail first.
    pub choices: Vec<Choice>,
    /// The number of tests in the workspace, selected or not.
    pub total: usize,
    /// The changed functions that no test reaches.
    pub unreached: Vec<Landmark>,
    /// The names of the configured groups that should run but contain no test.
    pub empty_groups: Vec<String>,
    /// Whether any configured group selected a test.
    pub has_groups: bool,
    /// The test files with at least one test that was not selected.
    pub files_with_unselected_tests: Vec<PathBuf>,
    /// One source file from each module that the change may stop from compiling.
    pub to_compile: Vec<PathBuf>,
}

/// A selected test, or a test file that is selected as a whole.
pub struct Choice {
    pub is_whole_file: bool,
    pub landmark: Landmark,
    /// The ids to pass to the test runner.
    pub ids: Vec<TestId>,
    /// Those of `ids` that the runner must report a result for. Benchmarks and files whose tests cannot be listed are
    /// left out.
    pub expected: Vec<TestId>,
    /// The number of tests that this choice covers.
    pub count: usize,
    pub reason: Reason,
}

/// Why a test was selected. The variants are ordered from the most direct reason to the least.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// The test's own file changed.
    Changed,
    /// The test calls a changed function. `way` names the functions on the call chain, ending with the changed one.
    Calls { through_set_up: bool, distance: usize, way: Vec<String> },
    /// The test runs code of a file that changed outside its functions, or of a file that uses such a file.
    Runs { through_set_up: bool, distance: usize, changed: PathBuf },
    /// The test runs code that may use the changed file without calling it.
    Indirect { access: Access, changed: PathBuf },
    /// The test's whole module was selected because of a change to `cause`.
    Module { cause: PathBuf, doubt: ModuleSelectionCause },
    /// The test's file was not analysed, so what it depends on is unknown.
    Skipped,
    /// The test is in a configured group that a change to `cause` triggers.
    Triggered { group: String, cause: PathBuf },
    /// The test is in a configured group that always runs.
    Mandatory { group: String },
}

/// Why a change selects whole modules.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ModuleSelectionCause {
    BuildFile,
    Resource,
    Deleted,
    Unparsed,
    /// No code refers to the changed file, so it may be loaded in a way that is not seen.
    Unreferenced,
    /// A class that is named in a resource reaches the changed code.
    NamedInResource,
    /// The change affects process-wide state, such as an environment variable, that later tests may see.
    SharedState,
}

/// Selects the tests that the changed files need.
pub fn select(program: &Program, index: &Index, changed: &[ChangedFile], resources: &[Resource]) -> Affected {
    let impact = &Impact::new(program, index);
    let patterns = &PatternsByLanguage::new();
    let mut plan = Plan {
        program,
        impact,
        patterns,
        modules: Modules::new(program, impact),
        mentions: Mentions::new(program, patterns),
        named: NamedInResources::find(program, resources),
        touches: Vec::new(),
        files: FxHashMap::default(),
        whole: BTreeMap::new(),
        has_groups: false,
    };
    changed.iter().for_each(|change| plan.add(change));
    let sources = changed.iter().filter_map(|change| program.file_id(&change.path)).collect_vec();
    plan.add_classes_named_in_resources();
    plan.add_indirect_sites(&sources);
    let empty_groups = plan.add_groups(changed);

    let (mut hits, is_met) = impact.follow(&plan.touches.iter().map(|it| it.touch).collect_vec());
    plan.add_loading_tests(&mut hits, &is_met);
    let mut choices = Vec::new();
    let mut files_with_unselected_tests = Vec::new();
    let mut total = 0;
    for (file, hits) in &impact.entries.iter().zip(hits).chunk_by(|(entry, _)| entry.file) {
        let hits = hits.collect_vec();
        let all = count(&hits);
        let chosen = plan.choose(index, file, &hits);
        let is_partial = chosen.iter().map(|choice| choice.count).sum::<usize>() < all;
        files_with_unselected_tests.extend(is_partial.then(|| program.source(file).path.clone()));
        choices.extend(chosen);
        total += all;
    }
    choices.sort_by_key(|choice| choice.reason.rank());

    let missed = plan.touches.iter().zip(is_met).filter(|(goal, is_met)| !is_met && goal.access.is_none());
    let unreached = missed.filter_map(|(goal, _)| match goal.touch {
        Touch::Function(it) if program.role(it.file) == Role::Production && program[it].is_written() => Some(it),
        _ => None,
    });
    let unreached = unreached.map(|function| landmarks::function(program, function)).collect();
    let to_compile = plan.files_to_compile(&sources);
    Affected {
        choices,
        total,
        unreached,
        empty_groups,
        has_groups: plan.has_groups,
        files_with_unselected_tests,
        to_compile,
    }
}

/// The number of tests among one file's entries, selected or not. A file whose tests cannot be listed counts as one
/// test.
fn count(entries: &[(&Entry, Option<Hit>)]) -> usize {
    entries.iter().filter(|(entry, _)| entry.test.is_some()).count().max(1)
}

impl Reason {
    fn rank(&self) -> (u8, bool, usize) {
        match *self {
            Reason::Changed => (0, false, 0),
            Reason::Calls { through_set_up, distance, .. } => (1, through_set_up, distance),
            Reason::Runs { through_set_up, distance, .. } => (2, through_set_up, distance),
            _ => (3, false, 0),
        }
    }
}

/// A piece of code that a change affects. Every test that reaches `touch` is selected.
#[derive(Clone, Copy)]
struct Goal {
    touch: Touch,
    /// The changed file that made this code a goal.
    changed: FileId,
    /// How the code gets at the changed file without calling it, or `None` if the code is in that file or uses it in an
    /// ordinary way.
    access: Option<Access>,
}

/// The state of one selection: the goals to follow, and the files and modules that run as a whole.
struct Plan<'a> {
    program: &'a Program,
    impact: &'a Impact<'a>,
    modules: Modules<'a>,
    patterns: &'a PatternsByLanguage,
    mentions: Mentions<'a>,
    named: NamedInResources<'a>,
    touches: Vec<Goal>,
    /// The test files that run as a whole.
    files: FxHashMap<FileId, Reason>,
    /// The modules that run as a whole, by their root folder.
    whole: BTreeMap<&'a Path, Reason>,
    has_groups: bool,
}

impl<'a> Plan<'a> {
    fn add(&mut self, change: &ChangedFile) {
        let path = &*change.path;
        let is_tool_file = self.is_tool_file(path);
        if lacuna_language::is_manifest(path) && !is_tool_file {
            let modules = [self.modules.around(path), self.modules_reading(path, FileKind::Code)].concat();
            return self.select_modules(path, modules, ModuleSelectionCause::BuildFile);
        }
        if let Some(file) = self.program.file_id(path) {
            return self.add_source(file, change.before.as_ref());
        }
        let is_document =
            is_tool_file || (self.modules.is_document(path) && lacuna_language::language_of(path).is_none());
        let modules = match is_document {
            true => self.modules_reading(path, FileKind::Document),
            false => [self.modules.around(path), self.modules_reading(path, FileKind::Data)].concat(),
        };
        self.select_modules(
            path,
            modules,
            if change.is_deleted { ModuleSelectionCause::Deleted } else { ModuleSelectionCause::Resource },
        );
    }

    fn modules_reading(&self, path: &Path, kind: FileKind) -> Vec<&'a Path> {
        let readers = self.mentions.readers(path, kind, self.modules.top_of(path));
        readers.into_iter().map(|reader| self.program.module_root(reader.file)).unique().collect()
    }

    fn is_tool_file(&self, path: &Path) -> bool {
        let in_workspace = self.program.layout().roots.iter().filter_map(|root| path.strip_prefix(root).ok());
        let at_top = in_workspace.filter_map(|relative| relative.iter().next());
        self.program.file_id(path).is_none() && at_top.into_iter().any(|name| TOOL_FILES.iter().any(|it| name == *it))
    }

    fn add_source(&mut self, file: FileId, before: Option<&SourceFile>) {
        let program = self.program;
        let impact = self.impact;
        let source = self.program.source(file);
        let is_test_file = impact.entries.iter().any(|entry| entry.file == file) && program.role(file) == Role::Test;
        if is_test_file {
            self.files.insert(file, Reason::Changed);
        }
        let is_followed = program.role(file) == Role::Production && impact.is_reached(Touch::File(file));
        if impact.may_be_incomplete(file) {
            self.select_modules(&source.path, vec![program.module_root(file)], ModuleSelectionCause::Unparsed);
        } else if impact.users(file).is_empty() && !is_test_file && !is_followed {
            self.select_modules(&source.path, self.modules.around(&source.path), ModuleSelectionCause::Unreferenced);
        }

        self.select_modules(&source.path, self.modules.packaging(file), ModuleSelectionCause::Resource);
        if state::changes_process(before, source, &self.patterns.of(program, file).changes_process) {
            self.select_modules(&source.path, vec![program.module_root(file)], ModuleSelectionCause::SharedState);
        }

        let parsed_cleanly = |old: &&SourceFile| old.skipped.is_none() && !old.facts.code.has_syntax_error;
        let edited = before.filter(parsed_cleanly).and_then(|old| edits::changed_functions(old, source));
        let touches = match edited {
            Some(edited) => self.touches_of(file, &edited),
            None => {
                let files = [&file].into_iter().chain(impact.users(file)).map(|&file| Touch::File(file));
                // If a class lost its annotation, the index no longer shows that a dependency injection container
                // builds it.
                let was_annotated =
                    before.is_some_and(|old| old.facts.code.types.iter().any(|it| !it.annotations.is_empty()));
                files.chain((was_annotated && !is_test_file).then_some(Touch::Container)).collect()
            }
        };
        let loaders = self.modules.loaders(program.module_root(file)).filter(|_| !is_test_file).map(Touch::File);
        let goals = touches.into_iter().chain(loaders).map(|touch| Goal { touch, changed: file, access: None });
        self.touches.extend(goals);

        let readers = self.mentions.readers(&source.path, FileKind::Code, program.module_root(file));
        let access = Some(Access::ReadsFile);
        self.touches.extend(readers.into_iter().map(|it| Goal { touch: Touch::Function(it), changed: file, access }));
    }

    fn touches_of(&self, file: FileId, edited: &edits::Edited) -> Vec<Touch> {
        let code = self.program.code(file);
        let resolver = Resolver::new(self.program);
        let functions = edited.bodies.iter().chain(&edited.added).map(|&id| Touch::Function(file.at(id)));
        // Reflection and serializers can find a new method even though nothing calls it, so its whole type counts as
        // changed.
        let visible = edited.added.iter().filter(|&&id| code[id].visibility >= Visibility::Protected);
        let in_templates = edited.bodies.iter().filter(|&&id| {
            self.named.has_member(&code[id].name) && !self.impact.is_reached(Touch::Function(file.at(id)))
        });
        let types = visible.chain(in_templates).filter_map(|&id| resolver.owner(file.at(id))).map(Touch::Type);
        // A changed function may store a value in a shared variable during one test, and so break a later test. The
        // files that declare such variables therefore count as changed.
        let written = edited.bodies.iter().chain(&edited.added);
        let written = written.flat_map(|&id| state::files_written_by(self.program, file.at(id))).unique();
        functions.chain(types).chain(written.map(Touch::File)).collect()
    }

    /// One file for each module that must be compiled, given the `changed` source files. A production file is
    /// preferred, since a test file may belong to another build task.
    fn files_to_compile(&self, changed: &[FileId]) -> Vec<PathBuf> {
        let program = self.program;
        let edited = self.modules.with_dependents(changed.iter().map(|&file| program.module_root(file)).collect());
        let platforms: BTreeSet<_> = changed.iter().map(|&file| program.platform(file)).collect();
        let needs_compiling = |&file: &FileId| {
            let module = program.module_root(file);
            let is_edited = edited.contains(module) && platforms.contains(&program.platform(file));
            program.role(file) != Role::Background && (is_edited || self.whole.contains_key(module))
        };
        let files = program.file_ids().filter(needs_compiling).sorted_by_key(|&it| program.role(it).is_test_code());
        let files = files.unique_by(|&file| (program.module_root(file), program.platform(file)));
        files.map(|file| program.source(file).path.clone()).collect()
    }

    /// Selects all tests of `modules` and of the modules that depend on them. `cause` is the changed file, and `doubt`
    /// says why single tests cannot be selected for it.
    fn select_modules(&mut self, cause: &Path, mut modules: Vec<&'a Path>, doubt: ModuleSelectionCause) {
        modules.retain(|module| !self.whole.contains_key(module));
        for module in self.modules.with_dependents(modules) {
            self.whole.entry(module).or_insert_with(|| Reason::Module { cause: cause.into(), doubt });
        }
    }

    /// Selects the configured groups that are mandatory or triggered. Returns the names of those that contain no test.
    fn add_groups(&mut self, changed: &[ChangedFile]) -> Vec<String> {
        let program = self.program;
        let mut empty = Vec::new();
        for group in program.configuration().files.values().flat_map(|file| &file.groups) {
            let name = group.name.clone();
            let reason = match changed.iter().find(|change| group.is_triggered_by(&change.path)) {
                _ if group.is_mandatory => Reason::Mandatory { group: name },
                Some(change) => Reason::Triggered { group: name, cause: change.path.clone() },
                None => continue,
            };
            let files = self.impact.entries.iter().map(|entry| entry.file).dedup();
            let files = files.filter(|&file| group.has(&program.source(file).path)).collect_vec();
            empty.extend(files.is_empty().then(|| group.name.clone()));
            self.has_groups |= !files.is_empty();
            for file in files {
                self.files.entry(file).or_insert_with(|| reason.clone());
            }
        }
        empty
    }

    /// Decides what to run of one test file: each test that reaches a goal, or else the whole file. `hits` pairs each
    /// entry of the file with the nearest goal that it reaches, if any.
    fn choose(&self, index: &Index, file: FileId, hits: &[(&Entry, Option<Hit>)]) -> Vec<Choice> {
        let program = self.program;
        let ids = |test: Option<FuncId>| match test {
            Some(test) => vec![navigate::test_id(program, index, file.at(test))],
            None => navigate::unlisted_tests(program, file),
        };
        // Benchmarks and Go examples without output are entries too, but the runner does not report them.
        let is_test = |test: &FuncId| index.suite(file).test(*test).is_some();
        let expected = |test: Option<FuncId>| test.filter(is_test).map(|test| ids(Some(test))).unwrap_or_default();
        let found =
            hits.iter().filter_map(|(entry, hit)| Some((entry.test, self.explain(hit.as_ref()?)))).collect_vec();
        let own = self.files.get(&file).into_iter().chain(self.whole.get(program.module_root(file)));
        let for_all = own.chain(self.may_use_changes(file).then_some(&Reason::Skipped)).min();
        if for_all.is_some() || found.iter().any(|(test, _)| test.is_none()) {
            let expected = hits.iter().flat_map(|(entry, _)| expected(entry.test)).collect();
            let ids = hits.iter().flat_map(|(entry, _)| ids(entry.test)).collect();
            let (landmark, reason) =
                (landmarks::file(program, file), found.iter().map(|it| &it.1).chain(for_all).min());
            let choice = |reason| Choice { is_whole_file: true, landmark, ids, expected, count: count(hits), reason };
            return Vec::from_iter(reason.cloned().map(choice));
        }
        let one = |(test, reason): (Option<FuncId>, Reason)| {
            let landmark = landmarks::test(program, index, file.at(test?));
            Some(Choice { is_whole_file: false, landmark, ids: ids(test), expected: expected(test), count: 1, reason })
        };
        found.into_iter().filter_map(one).collect()
    }

    /// Whether a file was skipped by the analysis and may use the changed code. Its calls are unknown, so this is
    /// assumed whenever its module is a changed module or depends on one.
    fn may_use_changes(&self, file: FileId) -> bool {
        let program = self.program;
        let changed = || self.touches.iter().map(|it| program.module_root(it.changed)).unique().collect();
        program.source(file).skipped.is_some()
            && self.modules.with_dependents(changed()).contains(program.module_root(file))
    }

    fn explain(&self, hit: &Hit) -> Reason {
        let program = self.program;
        let Goal { touch, changed, access } = self.touches[hit.touch];
        if let Some(access) = access {
            return Reason::Indirect { access, changed: program.source(changed).path.clone() };
        }
        let named = hit.functions.iter().skip(1).filter(|&&step| program[step].is_written());
        let way = named.map(|step| program.code(step.file).qualified_name(step.id)).dedup().collect_vec();
        let through_set_up = hit.through_set_up;
        let distance = way.len();
        match touch {
            Touch::Function(function) if program[function].is_written() && !way.is_empty() => {
                Reason::Calls { through_set_up, distance, way }
            }
            _ => Reason::Runs { through_set_up, distance, changed: program.source(changed).path.clone() },
        }
    }
}
