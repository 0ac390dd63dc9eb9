//! Lists the tests that a runner can be asked to run, and the functions with which each starts.

use std::ffi::OsStr;
use std::path::Path;

use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, FuncKey, FunctionKind, Modifiers, NodeId, Parent, Role, TypeId, TypeKey, TypeKind};
use lacuna_language::testing::Hook;

use super::{Entry, Impact};
use crate::index::evidence::Runs;
use crate::index::graph::Vertex;

impl Impact<'_> {
    pub(super) fn find_entries(&self) -> Vec<Entry> {
        let program = self.program;
        let runs = Runs::find(program, self.index);
        let ambient = program.file_ids().filter(|&file| self.is_loaded_by_runner(file)).collect_vec();
        let mut entries = Vec::new();
        for file in program.file_ids() {
            let is_near = |&&other: &&FileId| program.path(file).starts_with(program.module_root(other));
            let ambient = || ambient.iter().filter(is_near).flat_map(|&other| self.functions(other));
            let tests = if program.role(file) == Role::Test { self.outermost_tests(file) } else { Vec::new() };
            for &id in &tests {
                // A draft does run, although it does not count as reaching anything.
                let draft = || self.index.suite(file).drafts.contains(&id).then(|| vec![file.at(FuncId::TOP_LEVEL)]);
                let Some(mut set_up) = runs.of(file.at(id)).map(|run| run.set_up.clone()).or_else(draft) else {
                    continue;
                };
                set_up.extend(ambient());
                entries.push(Entry { file, test: Some(id), own: vec![file.at(id)], set_up });
            }
            let base_files = self.bases_with_tests(file);
            if self.may_have_other_tests(file, &tests) || (program.role(file) == Role::Test && !base_files.is_empty()) {
                let own = [file].into_iter().chain(base_files).flat_map(|file| self.functions(file)).collect();
                entries.push(Entry { file, test: None, own, set_up: ambient().collect() });
            }
        }
        // A file without tests that the runner loads is only set-up, and not an entry, if its module has recognised
        // tests.
        let modules =
            entries.iter().filter(|it| it.test.is_some()).map(|it| program.module_root(it.file)).unique().collect_vec();
        entries.retain(|it| !(ambient.contains(&it.file) && modules.contains(&program.module_root(it.file))));
        entries
    }

    pub(super) fn functions(&self, file: FileId) -> impl Iterator<Item = FuncKey> + use<> {
        self.program.code(file).function_ids().map(move |id| file.at(id))
    }

    fn outermost_tests(&self, file: FileId) -> Vec<FuncId> {
        let (code, suite) = (self.program.code(file), self.index.suite(file));
        let tests = suite.tests.iter().filter(|test| test.defect.is_none() && self.declarer(file, test.call).is_none());
        let alone = suite.fixtures.iter().filter(|fixture| fixture.hook == Hook::Standalone).map(|it| it.function);
        // The tests of an abstract class run in its subclasses, and those of a Go suite in the test that starts the
        // suite.
        let is_abstract =
            |ty: TypeId| code[ty].kind == TypeKind::Interface || code[ty].modifiers.contains(Modifiers::ABSTRACT);
        let runs_here = |&id: &FuncId| {
            code[id].receiver.is_none() && !code.scopes(code[id].parent).filter_map(Parent::as_type).any(is_abstract)
        };
        tests.map(|test| test.body).chain(alone).filter(runs_here).sorted().dedup().collect()
    }

    /// The test or helper inside which `call` declares a subtest, and which therefore runs that subtest. Returns `None`
    /// for an outermost test, and for one that no call declares.
    fn declarer(&self, file: FileId, call: Option<NodeId>) -> Option<FuncId> {
        let (code, suite) = (self.program.code(file), self.index.suite(file));
        code.scopes(Parent::Function(code.owner(call?))).find_map(|scope| match scope {
            Parent::Function(id) if code[id].kind == FunctionKind::Named || suite.test(id).is_some() => Some(id),
            _ => None,
        })
    }

    /// Extra edges into subtests and suite methods. The call graph omits them, because there every test is a root.
    pub(super) fn steps_into_tests(&self) -> Vec<(Vertex, Vertex)> {
        let mut steps = Vec::new();
        for file in self.program.file_ids() {
            let (code, suite) = (self.program.code(file), self.index.suite(file));
            let function = |id| Vertex::Function(file.at(id));
            for test in &suite.tests {
                steps.extend(self.declarer(file, test.call).map(|declarer| (function(declarer), function(test.body))));
            }
            // The methods of a Go suite are run by the test that instantiates the suite.
            let parts = suite.tests.iter().map(|test| test.body).chain(suite.fixtures.iter().map(|it| it.function));
            for method in parts.filter(|&id| code[id].receiver.is_some()) {
                let holders = self.index.directory.holders.list(code[method].name).iter();
                let links = |ty: TypeKey| &self.index.links[ty.file.index()].types[ty.id.index()];
                let suites =
                    holders.filter(|&&ty| links(ty).methods_named(code[method].name).contains(&file.at(method)));
                steps.extend(suites.map(|&ty| (Vertex::Made(ty), function(method))));
            }
        }
        steps
    }

    /// The files of the classes whose tests a file's classes inherit.
    fn bases_with_tests(&self, file: FileId) -> Vec<FileId> {
        let (code, types) = (self.program.code(file), &self.index.links[file.index()].types);
        let concrete = code.type_ids().zip(types).filter(|&(id, _)| !code[id].modifiers.contains(Modifiers::ABSTRACT));
        let bases = concrete.flat_map(|(_, ty)| ty.ancestors.iter().skip(1)).collect_vec();
        let has_tests = |base: &&TypeKey| {
            let (code, tests) = (self.program.code(base.file), &self.index.suite(base.file).tests);
            tests.iter().any(|test| code.scopes(code[test.body].parent).contains(&Parent::Type(base.id)))
        };
        if bases.iter().any(has_tests) { bases.iter().map(|base| base.file).unique().collect() } else { Vec::new() }
    }

    /// Whether a file may contain unrecognised tests: it did not parse, its runner is unknown, or it is production code
    /// with in-source tests.
    fn may_have_other_tests(&self, file: FileId, known: &[FuncId]) -> bool {
        let suite = self.index.suite(file);
        match self.program.role(file) {
            Role::Test if self.may_be_incomplete(file) => true,
            Role::Test if known.is_empty() => {
                let is_in_suites = suite.tests.iter().any(|test| self.program.code(file)[test.body].receiver.is_some());
                let only_sets_up = suite.tests.is_empty() && !suite.fixtures.is_empty();
                let is_unused =
                    self.users(file).is_empty() && self.program.package_of(file).is_none_or(|_| !only_sets_up);
                is_unused && !is_in_suites
            }
            Role::Production => !self.index.links[file.index()].roots.is_empty(),
            _ => false,
        }
    }

    /// Whether the graph may lack some of what the file does.
    pub fn may_be_incomplete(&self, file: FileId) -> bool {
        let source = self.program.source(file);
        source.skipped.is_some() || source.facts.code.has_syntax_error || self.index.has_failed(file)
    }

    /// Whether a file is a set-up file that no test imports: its name says so, or a configuration refers to it.
    fn is_loaded_by_runner(&self, file: FileId) -> bool {
        let program = self.program;
        let path = program.path(file);
        if program.package_of(file).is_some() || !self.index.suite(file).tests.is_empty() {
            return false;
        }
        let stem = path.file_stem().and_then(OsStr::to_str).unwrap_or_default();
        let is_named_by = |manifest: &Path, text: &str| {
            let relative = manifest.parent().and_then(|folder| path.strip_prefix(folder).ok());
            relative.is_some_and(|it| {
                it.with_extension("").to_str().is_some_and(|it| text.contains(&it.replace('\\', "/")))
            })
        };
        let is_set_up = stem.to_lowercase().replace(['-', '_'], "").contains("setup");
        match program.role(file) {
            Role::Production | Role::Background if !is_set_up => false,
            _ => {
                let is_support = program.role(file).is_test_code();
                let mut manifests = program.layout().manifests.iter();
                (is_set_up && is_support && self.users(file).is_empty())
                    || manifests.any(|(manifest, text)| is_named_by(manifest, text))
            }
        }
    }
}
