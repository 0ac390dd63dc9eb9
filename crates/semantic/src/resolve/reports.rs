//! Matches the files in coverage and mutation reports to the workspace's files, and checks that they have not changed
//! since.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use lacuna_ir::{FileId, FileReport, FuncId, Report, Role, SourceFile, Stamp};
use lacuna_language::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Program;

/// The reports, with their matches to the current set of files.
#[derive(Default)]
pub(super) struct Reports {
    pub all: Vec<Arc<Report>>,
    bound: OnceLock<FxHashMap<FileId, Vec<Binding>>>,
}

/// The entry of one report for one file.
pub struct Binding {
    position: usize,
    own: MeasuredText,
    pub module: Arc<MeasuredModule>,
}

/// The state of a module at the time of one report.
pub struct MeasuredModule {
    pub report: Arc<Report>,
    members: Vec<MeasuredText>,
    has_lost_a_file: bool,
    /// Something that git did not track was removed from one of the module's folders since the report.
    pub may_have_lost_a_file: bool,
    /// Whether the report shows code as run that no test reaches now.
    pub has_orphaned_code: OnceLock<bool>,
    /// The tests and hooks that are known to have run, by their file.
    pub proven_tests: OnceLock<FxHashMap<FileId, FxHashSet<FuncId>>>,
    /// The module's test files that did not run, or `None` if so many are missing that the run was partial. This is
    /// only used while the module is unchanged.
    pub absent_tests: OnceLock<Option<FxHashSet<FileId>>>,
}

/// The contents that a file had when a report was written.
#[derive(Clone)]
struct MeasuredText {
    file: FileId,
    /// The hash of the text, or `None` if the file was written after the report.
    digest: Option<u64>,
    /// A text that is known to have that hash, so that a pointer comparison can replace hashing.
    known: Option<Arc<str>>,
}

impl Reports {
    pub fn new(all: Vec<Arc<Report>>) -> Arc<Self> {
        Arc::new(Reports { all, bound: OnceLock::new() })
    }

    pub fn none() -> Arc<Self> {
        Arc::new(Reports { all: Vec::new(), bound: FxHashMap::default().into() })
    }
}

impl Program {
    pub fn reports(&self) -> &[Arc<Report>] {
        &self.reports.all
    }

    /// The entries of all reports for a file, newest first.
    pub fn reports_on(&self, file: FileId) -> &[Binding] {
        self.reports.bound.get_or_init(|| bind(self)).get(&file).map_or(&[], Vec::as_slice)
    }
}

impl Binding {
    pub fn report(&self) -> &Report {
        &self.module.report
    }

    pub fn counts(&self) -> &FileReport {
        &self.report().measurement.files[self.position]
    }

    /// Whether the file is unchanged since the report, so that the report's line numbers still apply.
    pub fn is_current(&self, program: &Program) -> bool {
        self.own.holds(program)
    }
}

impl MeasuredModule {
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.members.iter().map(|member| member.file)
    }

    pub fn is_unchanged(&self, program: &Program) -> bool {
        !self.has_lost_a_file && self.members.iter().all(|member| member.holds(program))
    }

    fn new(program: &Program, report: &Arc<Report>, sample: FileId) -> Self {
        let root = program.module_root(sample);
        let platform = program.platform(sample);
        let is_member = |&file: &FileId| {
            program.platform(file) == platform
                && program.module_root(file) == root
                && program.role(file) != Role::Background
        };
        let mut earlier = report.sources.range(root.to_owned()..).map(|it| it.0).take_while(|it| it.starts_with(root));
        let is_own_source = |path: &PathBuf| {
            let language = lacuna_language::language_of(path).map(Language::get);
            path.starts_with(root) && language.is_some_and(|it| it.platform == program.language(sample).platform)
        };
        MeasuredModule {
            report: report.clone(),
            members: program
                .file_ids()
                .filter(is_member)
                .map(|file| MeasuredText::new(program, report, file))
                .collect(),
            has_lost_a_file: earlier.any(|path| program.file_id(path).is_none())
                || report.removals.files.iter().any(is_own_source),
            may_have_lost_a_file: report.removals.folders.iter().any(|folder| folder.starts_with(root)),
            has_orphaned_code: OnceLock::new(),
            proven_tests: OnceLock::new(),
            absent_tests: OnceLock::new(),
        }
    }
}

impl MeasuredText {
    fn new(program: &Program, report: &Report, file: FileId) -> Self {
        let SourceFile { path, text, .. } = &**program.source(file);
        let digest = report.sources.get(path).filter(|stamp| stamp.modified <= report.written).map(|it| it.digest);
        MeasuredText { file, digest, known: (digest == Some(Stamp::digest(text))).then(|| text.clone()) }
    }

    fn holds(&self, program: &Program) -> bool {
        let text = &program.source(self.file).text;
        self.known.as_ref().is_some_and(|known| Arc::ptr_eq(known, text))
            || self.digest.is_some_and(|digest| digest == Stamp::digest(text))
    }
}

fn bind(program: &Program) -> FxHashMap<FileId, Vec<Binding>> {
    let mut bound: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let files = program.file_ids().filter(|_| !program.reports().is_empty());
    let by_name = files.into_group_map_by(|&file| program.path(file).file_name());
    for report in program.reports().iter().sorted_by_key(|report| std::cmp::Reverse(report.written)) {
        let mut modules = FxHashMap::default();
        for (position, counts) in report.measurement.files.iter().enumerate() {
            let name = Path::new(&counts.name);
            let namesakes = by_name.get(&name.file_name()).map_or(&[][..], Vec::as_slice);
            let in_sources = report.measurement.source_folders.iter().map(|folder| Path::new(folder).join(name));
            let mut names = in_sources.chain([name.to_owned()]);
            let Some(file) = names.find_map(|name| file_named(program, report, &name, namesakes)) else { continue };
            let module = modules
                .entry((program.platform(file), program.module_root(file)))
                .or_insert_with(|| Arc::new(MeasuredModule::new(program, report, file)));
            let own = MeasuredText::new(program, report, file);
            bound.entry(file).or_default().push(Binding { position, own, module: module.clone() });
        }
    }
    bound
}

/// The workspace file that the path `name` in a report means, chosen among `namesakes`, the files with that file name.
/// Several interpretations of the path are tried in order. The first that matches any file decides, and it must match
/// exactly one.
fn file_named(program: &Program, report: &Report, name: &Path, namesakes: &[FileId]) -> Option<FileId> {
    let path = |file: FileId| program.path(file);
    let folder = name.parent()?.to_string_lossy().replace('.', "/");
    let is_in_package = |file: FileId| {
        program.role(file) == Role::Production
            && program.package_of(file).is_some_and(|package| package.replace('.', "/") == folder)
    };
    // The report may have been made in another checkout, such as on a CI server.
    let is_from_elsewhere = name.has_root() && !program.layout().roots.iter().any(|root| name.starts_with(root));
    let moved = |file: FileId| path(file).strip_prefix(&report.home).ok().filter(|it| name.ends_with(it));
    let longest = namesakes.iter().filter_map(|&file| moved(file)).max_by_key(|it| it.iter().count());
    let ways: [&dyn Fn(FileId) -> bool; 5] = [
        &|file| *path(file) == report.home.join(name),
        &|file| is_in_package(file) && path(file).starts_with(&report.home),
        &is_in_package,
        &|file| is_from_elsewhere && longest.is_some() && moved(file) == longest,
        &|file| *path(file) == program.module_root(file).join(name) && path(file).starts_with(&report.home),
    ];
    let fitting = |fits: &&dyn Fn(FileId) -> bool| namesakes.iter().copied().filter(|&file| fits(file)).collect_vec();
    ways.iter().map(fitting).find(|files| !files.is_empty())?.into_iter().exactly_one().ok()
}
