//! Finds code that may run or inspect other code without naming it, so that the call graph has no edge for the use.

use lacuna_ir::{FileId, FuncId, Role};
use lacuna_language::profile::manifests_above;
use lacuna_language::{Indirect, languages};
use lacuna_semantic::index::Touch;
use lacuna_semantic::resolve::Program;
use regex::Regex;

/// How code gets at other code without calling it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Access {
    StartsProcess,
    LoadsByName,
    ScansCode,
    ReadsFile,
}

/// A place where code gets at other code without calling it. `touch` is the function around the place, or else its
/// whole file. A test that reaches `touch` may depend on any code in the module of `file`.
#[derive(Clone, Copy)]
pub struct Site {
    pub file: FileId,
    pub touch: Touch,
    pub access: Access,
}

/// The compiled form of one language's [`Indirect`].
pub struct Patterns {
    starts_process: Regex,
    names_own_program: Regex,
    loads_by_name: Regex,
    scans_code: Regex,
    pub lists_folder: Regex,
    pub changes_process: Regex,
    drives_browser: Option<(Regex, Regex)>,
}

pub struct PatternsByLanguage(Vec<Patterns>);

impl PatternsByLanguage {
    pub fn new() -> Self {
        let regex = |pattern: &str| Regex::new(pattern).expect("a valid pattern");
        let compile = |table: &Indirect| Patterns {
            starts_process: regex(table.starts_process),
            names_own_program: regex(table.names_own_program),
            loads_by_name: regex(table.loads_by_name),
            scans_code: regex(table.scans_code),
            lists_folder: regex(table.lists_folder),
            changes_process: regex(table.changes_process),
            drives_browser: table.drives_browser.map(|(test, task)| (regex(test), regex(task))),
        };
        Self(languages().iter().map(|language| compile(language.runtime.indirect)).collect())
    }

    pub fn of(&self, program: &Program, file: FileId) -> &Patterns {
        &self.0[usize::from(program.source(file).language.0)]
    }
}

/// Finds all indirect accesses in production and test code.
pub fn sites(program: &Program, patterns: &PatternsByLanguage) -> Vec<Site> {
    let mut sites = Vec::new();
    for file in program.file_ids().filter(|&file| program.role(file) != Role::Background) {
        let patterns = patterns.of(program, file);
        let source = program.source(file);
        let is_test_code = program.role(file).is_test_code();
        let mut add = |pattern: &Regex, access| {
            let offsets = pattern.find_iter(&source.text).map(|found| found.start() as u32);
            sites.extend(offsets.map(|offset| Site { file, touch: touch_at(program, file, offset), access }));
        };
        add(&patterns.loads_by_name, Access::LoadsByName);
        if is_test_code || patterns.names_own_program.is_match(&source.text) {
            add(&patterns.starts_process, Access::StartsProcess);
        }
        if !is_test_code {
            continue;
        }
        add(&patterns.scans_code, Access::ScansCode);
        let Some((test, task)) = &patterns.drives_browser else { continue };
        let is_usual_suite = || manifests_above(program.layout(), &source.path).iter().any(|it| task.is_match(it.1));
        if test.is_match(&source.text) && is_usual_suite() {
            sites.push(Site { file, touch: Touch::File(file), access: Access::StartsProcess });
        }
    }
    sites
}

/// The innermost function whose body contains an offset, or the whole file for an offset outside any body.
fn touch_at(program: &Program, file: FileId, offset: u32) -> Touch {
    let code = program.code(file);
    let spans = program.spans(file);
    let around = |id: FuncId| {
        let body = spans[code[id].body.filter(|_| id != FuncId::TOP_LEVEL && code[id].is_written())?];
        (body.start..body.end).contains(&offset).then_some((body.start, id))
    };
    match code.function_ids().filter_map(around).max() {
        Some((_, id)) => Touch::Function(file.at(id)),
        None => Touch::File(file),
    }
}
