//! Pairs test files with source files.

use std::cmp::Reverse;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::{FileId, Role};
use lacuna_language::ImportTarget;
use lacuna_semantic::resolve::Program;

use super::Navigator;

/// The words that a test file's name adds to the name of its source file, in any language.
const TEST_WORDS: [&str; 9] = ["test", "tests", "spec", "it", "case", "unit", "integration", "internal", "e2e"];

/// Whether a test file is named after a source file, as `CartTest` is after `Cart`. Their folders are not compared.
pub fn have_matching_names(program: &Program, source: FileId, test: FileId) -> bool {
    let [source, test] = [source, test].map(|file| {
        let stem = program.source(file).path.file_stem().unwrap_or_default();
        format!("_{}_", stem.to_string_lossy().to_snake_case())
    });
    test.split_once(&source).is_some_and(|(before, after)| {
        before.split('_').chain(after.split('_')).all(|word| word.is_empty() || TEST_WORDS.contains(&word))
    })
}

impl Navigator<'_> {
    /// The test files of a source file, or the source files of a test file. Files with matching names are preferred.
    /// Without any, the files are ranked by the number of direct calls between the two.
    pub(super) fn counterparts(&self, file: FileId) -> Vec<FileId> {
        let program = self.program;
        let is_test = program.role(file).is_test_code();
        let wanted = (if is_test { Role::Production } else { Role::Test }, program.platform(file));
        let others = program.file_ids().filter(|&other| (program.role(other), program.platform(other)) == wanted);
        let others: Vec<_> = others.collect();
        let pair = |other| if is_test { (other, file) } else { (file, other) };

        let namesakes = others.iter().filter_map(|&other| {
            let (source, test) =
                Some(pair(other)).filter(|&(source, test)| have_matching_names(program, source, test))?;
            let is_neighbour = self.are_neighbours(source, test);
            (is_neighbour || self.imports(test, source)).then_some((is_neighbour, other))
        });
        let nearest = namesakes.max_set_by_key(|&(is_neighbour, _)| is_neighbour);
        if !nearest.is_empty() {
            return nearest.into_iter().map(|(_, other)| other).collect();
        }
        let calls = if is_test {
            self.files_called_by(file).counts()
        } else {
            let count = |test| (test, self.files_called_by(test).filter(|&called| called == file).count());
            others.into_iter().map(count).filter(|&(_, count)| count > 0).collect()
        };
        calls.into_iter().sorted_by_key(|&(other, count)| (Reverse(count), other)).map(|(other, _)| other).collect()
    }

    fn files_called_by(&self, file: FileId) -> impl Iterator<Item = FileId> {
        let tests = self.index.suite(file).tests.iter();
        tests.flat_map(move |test| self.evidence.called_by(file.at(test.body))).map(|function| function.file)
    }

    fn are_neighbours(&self, source: FileId, test: FileId) -> bool {
        let program = self.program;
        let is_same_package =
            program.package_of(source).is_some() && program.package_of(source) == program.package_of(test);
        program.source(source).path.parent() == program.source(test).path.parent()
            || (is_same_package && program.module_root(source) == program.module_root(test))
    }

    fn imports(&self, test: FileId, source: FileId) -> bool {
        let program = self.program;
        program.code(test).imports.iter().any(|import| {
            match program.project(test).resolve(&program.source(test).path, import.from) {
                ImportTarget::Module(path) => path == program.source(source).path,
                ImportTarget::Package(name) => program.package_of(source) == Some(name),
                ImportTarget::Library(_) | ImportTarget::Missing => false,
            }
        })
    }
}
