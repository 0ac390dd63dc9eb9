//! The tests that a change needs. Wherever there is doubt, more are chosen.
//!
//! [`edits`] tells how far a source file has changed, [`Impact`] finds the tests that lead there, and [`modules`] takes
//! over for what the code does not show. [`indirect`], [`mentions`], [`resources`] and [`state`] find the ways from a
//! test to a change that are not calls.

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

/// Lacuna's own folder, and files that no test run reads unless the code names them.
const INERT: [&str; 10] = [
    ".lacuna",
    ".claude",
    ".mcp.json",
    ".pre-commit-config.yaml",
    ".github",
    ".gitignore",
    ".idea",
    ".vscode",
    ".editorconfig",
    config::FILE_NAME,
];

/// A file that is not as it was at the base.
pub struct ChangedFile {
    pub path: PathBuf,
    /// If it was a source file.
    pub before: Option<SourceFile>,
    /// If it was there, and [may be compiled](ChangedFile::may_be_compiled).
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

pub struct Affected {
    /// The likeliest to fail first.
    pub choices: Vec<Choice>,
    /// How many tests there are to choose from.
    pub total: usize,
    /// The changed functions to which no test leads.
    pub unreached: Vec<Landmark>,
    /// The groups that should run and have no test.
    pub empty_groups: Vec<String>,
    pub has_groups: bool,
    /// The files with a test that was not chosen.
    pub spared: Vec<PathBuf>,
    /// One source file of each module that the change may keep from compiling.
    pub to_compile: Vec<PathBuf>,
}

/// A test, or all of a file.
pub struct Choice {
    pub is_whole_file: bool,
    pub landmark: Landmark,
    /// What to ask its runner for.
    pub ids: Vec<TestId>,
    /// Those among them that are known to be tests, so that a run must report them.
    pub expected: Vec<TestId>,
    /// How many tests it stands for.
    pub count: usize,
    pub reason: Reason,
}

/// The more direct comes first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Changed,
    /// The named functions on the way, of which the last has changed.
    Calls {
        through_set_up: bool,
        distance: usize,
        way: Vec<String>,
    },
    /// It runs code of a file that has changed outside its functions, or of one that uses that.
    Runs {
        through_set_up: bool,
        distance: usize,
        changed: PathBuf,
    },
    /// It runs code that may get at the changed file without a call.
    Indirect {
        access: Access,
        changed: PathBuf,
    },
    Module {
        cause: PathBuf,
        doubt: Doubt,
    },
    /// Its own file was not analysed.
    Skipped,
    Triggered {
        group: String,
        cause: PathBuf,
    },
    Mandatory {
        group: String,
    },
}

/// Why a change selects whole modules.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    BuildFile,
    Resource,
    Deleted,
    Unparsed,
    /// No code names it, so something else may load it.
    Unreferenced,
    /// A class that a resource names leads to it.
    NamedInResource,
    /// It changes something of the process that later tests may meet.
    SharedState,
}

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
    let (mut choices, mut spared, mut total) = (Vec::new(), Vec::new(), 0);
    for (file, hits) in &impact.entries.iter().zip(hits).chunk_by(|(entry, _)| entry.file) {
        let hits = hits.collect_vec();
        let (all, chosen) = (count(&hits), plan.choose(index, file, &hits));
        let is_partial = chosen.iter().map(|choice| choice.count).sum::<usize>() < all;
        spared.extend(is_partial.then(|| program.source(file).path.clone()));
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
    Affected { choices, total, unreached, empty_groups, has_groups: plan.has_groups, spared, to_compile }
}

/// A file whose tests cannot be listed counts as one.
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

/// Code that selects the tests which lead to it.
#[derive(Clone, Copy)]
struct Goal {
    touch: Touch,
    changed: FileId,
    /// How the code gets at the changed file, unless by ordinary use.
    access: Option<Access>,
}

struct Plan<'a> {
    program: &'a Program,
    impact: &'a Impact<'a>,
    modules: Modules<'a>,
    patterns: &'a PatternsByLanguage,
    mentions: Mentions<'a>,
    named: NamedInResources<'a>,
    touches: Vec<Goal>,
    /// The test files and the modules that run as a whole.
    files: FxHashMap<FileId, Reason>,
    whole: BTreeMap<&'a Path, Reason>,
    has_groups: bool,
}

impl<'a> Plan<'a> {
    fn add(&mut self, change: &ChangedFile) {
        let path = &*change.path;
        let is_inert = self.is_inert(path);
        if lacuna_language::is_manifest(path) && !is_inert {
            let modules = [self.modules.around(path), self.modules_reading(path, FileKind::Code)].concat();
            return self.widen(path, modules, Doubt::BuildFile);
        }
        if let Some(file) = self.program.file_id(path) {
            return self.add_source(file, change.before.as_ref());
        }
        let is_document = is_inert || (self.modules.is_document(path) && lacuna_language::language_of(path).is_none());
        let modules = match is_document {
            true => self.modules_reading(path, FileKind::Document),
            false => [self.modules.around(path), self.modules_reading(path, FileKind::Data)].concat(),
        };
        self.widen(path, modules, if change.is_deleted { Doubt::Deleted } else { Doubt::Resource });
    }

    fn modules_reading(&self, path: &Path, kind: FileKind) -> Vec<&'a Path> {
        let readers = self.mentions.readers(path, kind, self.modules.top_of(path));
        readers.into_iter().map(|reader| self.program.module_root(reader.file)).unique().collect()
    }

    fn is_inert(&self, path: &Path) -> bool {
        let in_workspace = self.program.layout().roots.iter().filter_map(|root| path.strip_prefix(root).ok());
        let at_top = in_workspace.filter_map(|relative| relative.iter().next());
        self.program.file_id(path).is_none() && at_top.into_iter().any(|name| INERT.iter().any(|it| name == *it))
    }

    fn add_source(&mut self, file: FileId, before: Option<&SourceFile>) {
        let (program, impact, source) = (self.program, self.impact, self.program.source(file));
        let is_test_file = impact.entries.iter().any(|entry| entry.file == file) && program.role(file) == Role::Test;
        if is_test_file {
            self.files.insert(file, Reason::Changed);
        }
        let is_followed = program.role(file) == Role::Production && impact.is_reached(Touch::File(file));
        if impact.is_obscure(file) {
            self.widen(&source.path, vec![program.module_root(file)], Doubt::Unparsed);
        } else if impact.users(file).is_empty() && !is_test_file && !is_followed {
            self.widen(&source.path, self.modules.around(&source.path), Doubt::Unreferenced);
        }

        self.widen(&source.path, self.modules.packaging(file), Doubt::Resource);
        if state::changes_process(before, source, &self.patterns.of(program, file).changes_process) {
            self.widen(&source.path, vec![program.module_root(file)], Doubt::SharedState);
        }

        let was_whole = |old: &&SourceFile| old.skipped.is_none() && !old.facts.code.has_syntax_error;
        let edited = before.filter(was_whole).and_then(|old| edits::functions_alone(old, source));
        let touches = match edited {
            Some(edited) => self.touches_of(file, &edited),
            None => {
                let files = [&file].into_iter().chain(impact.users(file)).map(|&file| Touch::File(file));
                // A class that has lost its annotation is no longer among those that a container is seen to build.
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
        let (code, resolver) = (self.program.code(file), Resolver::new(self.program));
        let functions = edited.bodies.iter().chain(&edited.added).map(|&id| Touch::Function(file.at(id)));
        // Reflection and serialisers find a new method although nothing calls it.
        let visible = edited.added.iter().filter(|&&id| code[id].visibility >= Visibility::Protected);
        let in_templates = edited.bodies.iter().filter(|&&id| {
            self.named.has_member(&code[id].name) && !self.impact.is_reached(Touch::Function(file.at(id)))
        });
        let types = visible.chain(in_templates).filter_map(|&id| resolver.owner(file.at(id))).map(Touch::Type);
        // A test may fail on what the function has left in a variable during an earlier test.
        let written = edited.bodies.iter().chain(&edited.added);
        let written = written.flat_map(|&id| state::files_written_by(self.program, file.at(id))).unique();
        functions.chain(types).chain(written.map(Touch::File)).collect()
    }

    /// A production file stands for its module if there is one, since a test file may belong to another task.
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

    fn widen(&mut self, cause: &Path, mut modules: Vec<&'a Path>, doubt: Doubt) {
        modules.retain(|module| !self.whole.contains_key(module));
        for module in self.modules.with_dependents(modules) {
            self.whole.entry(module).or_insert_with(|| Reason::Module { cause: cause.into(), doubt });
        }
    }

    /// Gives the names of those that have no test.
    fn add_groups(&mut self, changed: &[ChangedFile]) -> Vec<String> {
        let (program, mut empty) = (self.program, Vec::new());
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

    /// Among the entries of one file.
    fn choose(&self, index: &Index, file: FileId, hits: &[(&Entry, Option<Hit>)]) -> Vec<Choice> {
        let program = self.program;
        let ids = |test: Option<FuncId>| match test {
            Some(test) => vec![navigate::test_id(program, index, file.at(test))],
            None => navigate::unlisted_tests(program, file),
        };
        // An example without output and a benchmark are entries too, and the runner reports neither.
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

    /// A file that was not parsed has no edges, so its module must stand for it.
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
        let (through_set_up, distance) = (hit.through_set_up, way.len());
        match touch {
            Touch::Function(function) if program[function].is_written() && !way.is_empty() => {
                Reason::Calls { through_set_up, distance, way }
            }
            _ => Reason::Runs { through_set_up, distance, changed: program.source(changed).path.clone() },
        }
    }
}
