//! The kinds of test that are one file for a whole module. Such a file is written once, and then belongs to the user.

mod architecture;
mod pages;

use itertools::Itertools;
use lacuna_ir::text::{Insertion, Span};
use lacuna_ir::{
    FileId, Generated, GenerationRequest, LeftOut, Reason, Role, TestFileEdit, TestKind, TestSite, WrittenTest,
};
use lacuna_language::writer::NewTestFile;
use lacuna_semantic::resolve::Program;

/// Adds a file of each requested kind for each module that holds a target.
pub fn add(program: &Program, request: &GenerationRequest, generated: &mut Generated) {
    for &kind in request.kinds.iter().filter(|kind| kind.is_for_module()) {
        let add = if kind == TestKind::Page { pages::add } else { architecture::add };
        let files = request.targets.iter().filter_map(|target| program.file_id(&target.path));
        let files = files.filter(|&file| program.role(file) == Role::Production);
        for file in files.unique_by(|&file| (program.module_root(file), program.platform(file))) {
            if let Err(reason) = add(program, file, generated) {
                generated.left_out.push(left_out(program, file, kind, reason));
            }
        }
    }
}

/// Whether the module of these production files looks like one for a kind of test, and has none. Nothing is planned.
pub fn suits_module(program: &Program, sources: &[FileId], kind: TestKind) -> bool {
    let Some(&member) = sources.first() else { return false };
    let (has_subject, words) = match kind {
        TestKind::Page => {
            (sources.iter().any(|&file| pages::route(program, file).is_some()), &["@playwright/test"][..])
        }
        _ => (architecture::has_several_components(program, sources), &architecture::MARKS[..]),
    };
    let own = program.layout().sources_below(program.module_root(member)).filter_map(|path| program.file_id(path));
    let mut tests = own.filter(|&file| program.role(file).is_test_code()).map(|file| program.source(file));
    has_subject && !tests.any(|test| words.iter().any(|word| test.text.contains(word)))
}

/// Adds a file unless it exists. `tests` has the name of each of its tests, and of what that test is about.
fn add_file(
    program: &Program,
    file: NewTestFile,
    kind: TestKind,
    tests: impl Iterator<Item = (String, String)>,
    generated: &mut Generated,
) {
    let NewTestFile { path, text, format } = file;
    if program.file_id(&path).is_none() && generated.edits.iter().all(|edit| edit.path != path) {
        let text = text.replace('\t', &format.indent).replace('\n', format.line_end);
        let tests = tests.map(|(name, symbol)| WrittenTest { name, symbol, kind, is_draft: false, plan: 0 }).collect();
        generated.edits.push(TestFileEdit {
            path,
            before: None,
            insertions: vec![Insertion { at: 0, text }],
            reveal: 0,
            tests,
        });
    }
}

fn left_out(program: &Program, file: FileId, kind: TestKind, reason: Reason) -> LeftOut {
    let path = program.path(file).to_owned();
    let symbol = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    LeftOut { site: TestSite { path, span: Span::default(), symbol, kind }, reason, needs_draft: false }
}
