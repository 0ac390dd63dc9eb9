//! Which test files belong to which source files.

use std::cmp::Reverse;

use heck::ToSnakeCase;
use itertools::Itertools;

use super::Navigator;
use crate::lang::ImportTarget;
use crate::model::*;
use crate::resolve::Program;

/// What a test file's name adds to its source file's, in any language.
const TEST_WORDS: [&str; 9] = ["test", "tests", "spec", "it", "case", "unit", "integration", "internal", "e2e"];

/// Whether a test file is named after a source file, wherever the two are.
pub fn are_namesakes(program: &Program, source: FileId, test: FileId) -> bool {
    let [source, test] = [source, test].map(|file| {
        let stem = program.source(file).path.file_stem().unwrap_or_default();
        format!("_{}_", stem.to_string_lossy().to_snake_case())
    });
    test.split_once(&source).is_some_and(|(before, after)| {
        before.split('_').chain(after.split('_')).all(|word| word.is_empty() || TEST_WORDS.contains(&word))
    })
}

impl Navigator<'_> {
    /// A source file's test files, or a test file's source files. Namesakes come first, and the others by how many
    /// calls lead from the tests straight into the source.
    pub(super) fn counterparts(&self, file: FileId) -> Vec<FileId> {
        let program = self.program;
        let is_test = program.role(file).is_test_code();
        let wanted = if is_test { Role::Production } else { Role::Test };
        let own_calls = is_test.then(|| self.files_called_by(file));
        let rank = |other: FileId| {
            let (source, test) = if is_test { (other, file) } else { (file, other) };
            let count = |called: &Vec<FileId>| called.iter().filter(|&&called| called == source).count();
            let calls = own_calls.as_ref().map_or_else(|| count(&self.files_called_by(test)), count);
            let is_namesake = are_namesakes(program, source, test);
            let is_neighbour = is_namesake && self.are_neighbours(source, test);
            let is_match = is_neighbour || (is_namesake && self.imports(test, source));
            (is_match || calls > 0).then_some((Reverse((is_neighbour, is_namesake, calls)), other))
        };
        let language = program.source(file).language;
        let others =
            program.file_ids().filter(|&it| program.role(it) == wanted && program.source(it).language == language);
        others.filter_map(rank).sorted().map(|(_, other)| other).collect()
    }

    fn files_called_by(&self, file: FileId) -> Vec<FileId> {
        let tests = self.index.suite(file).tests.iter();
        tests.flat_map(|test| self.evidence.called_by(file.at(test.body))).map(|function| function.file).collect()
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
