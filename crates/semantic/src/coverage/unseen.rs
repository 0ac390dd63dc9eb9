//! Finds the tests that a report does not count: those that did not run, and those that its tool cannot see.
//!
//! Coverage formats do not list the tests that ran, so this is mostly inferred: a test did not run if a function that
//! it always calls did not.

use std::cell::{OnceCell, RefCell};

use itertools::Itertools;
use lacuna_ir::{BinaryOp, FileId, FuncId, FuncKey, Modifiers, Node, NodeId, Parent, Role, TypeDecl, TypeKind};
use lacuna_language::testing::Mode;
use rustc_hash::FxHashSet;

use super::{MeasuredFile, Reading};
use crate::index::{DeadEnds, Evidence, Index};
use crate::resolve::{Callee, MeasuredModule, Resolver};

/// A run is partial if at least one in every `PARTIAL_FROM` test files is absent from it. A full run may still leave
/// out a few files, such as integration tests.
const PARTIAL_FROM: usize = 3;

/// The cached search for uncounted tests, for one report and one file.
pub struct UnseenTestSearch<'a> {
    absent: Option<&'a FxHashSet<FileId>>,
    searched: RefCell<DeadEnds>,
}

/// The test files that were not part of a report's run, or `None` if so many are absent that the run was partial.
pub fn absent_tests<'m>(
    resolver: &Resolver,
    index: &Index,
    module: &'m MeasuredModule,
) -> Option<&'m FxHashSet<FileId>> {
    let find = || {
        if module.report.is_own {
            return Some(FxHashSet::default());
        }
        let check = AbsenceCheck { resolver, index, module, evidence: OnceCell::new() };
        let tests =
            module.files().filter(|&file| !index.suite(file).tests.is_empty() && check.is_visible_to_tool(file));
        let (absent, present): (Vec<_>, Vec<_>) = tests.partition(|&file| check.is_absent(file));
        let is_whole = absent.is_empty() || absent.len() * PARTIAL_FROM < absent.len() + present.len();
        is_whole.then(|| absent.into_iter().collect())
    };
    module.absent_tests.get_or_init(find).as_ref()
}

impl<'a> MeasuredFile<'a> {
    /// Whether a test that the report does not count reaches a function.
    pub(super) fn may_run_unseen(&self, reading: &Reading<'a>, function: FuncId) -> bool {
        let program = self.resolver.program;
        let report = reading.binding.report();
        let UnseenTestSearch { absent, searched } = reading.unseen.get_or_init(|| UnseenTestSearch {
            absent: absent_tests(self.resolver, self.index, &reading.binding.module),
            searched: RefCell::default(),
        });
        let folder = |file: FileId| program.path(file).parent();
        let is_unseen = |test: FileId| {
            absent.is_none_or(|absent| absent.contains(&test))
                || program.module_root(test) != program.module_root(self.file)
                || (report.measurement.quirks.sees_own_folder_only && folder(test) != folder(self.file))
        };
        self.index.is_reached_from(self.file.at(function), is_unseen, &mut searched.borrow_mut())
    }
}

/// Decides which test files were absent from one report's run.
struct AbsenceCheck<'a> {
    resolver: &'a Resolver<'a>,
    index: &'a Index,
    module: &'a MeasuredModule,
    evidence: OnceCell<Evidence<'a>>,
}

impl AbsenceCheck<'_> {
    /// Whether the tool could have recorded a test file's effects. By default, Go measures only the test's own package.
    fn is_visible_to_tool(&self, test: FileId) -> bool {
        let program = self.resolver.program;
        let folder = |file: FileId| program.path(file).parent();
        !self.module.report.measurement.quirks.sees_own_folder_only
            || self.module.files().any(|file| folder(file) == folder(test) && self.measured(file).is_some())
    }

    fn is_absent(&self, file: FileId) -> bool {
        let suite = self.index.suite(file);
        let mut live = suite.tests.iter().filter(|test| {
            matches!(test.mode, Mode::Runs | Mode::Focused)
                && test.defect.is_none()
                && !suite.dormant.contains(&test.body)
        });
        live.clone().next().is_some()
            && (self.is_unlisted(file) || live.any(|test| self.did_not_run(file.at(test.body))))
    }

    /// Whether the report lists the tests that ran, and a file is missing from that list.
    fn is_unlisted(&self, file: FileId) -> bool {
        let listed = &self.module.report.measurement.tests;
        let source = self.resolver.program.source(file);
        let code = &source.facts.code;
        let classes =
            code.types.iter().filter(|ty| ty.parent == Parent::TOP_LEVEL && !ty.name.is_empty()).collect_vec();
        let is_base = |ty: &&TypeDecl| ty.kind == TypeKind::Interface || ty.modifiers.contains(Modifiers::ABSTRACT);
        let names = |name: &String| {
            source.path.ends_with(name)
                || classes.iter().any(|class| name.split(['.', '$']).contains(&class.name.as_str()))
        };
        !listed.is_empty() && !listed.iter().any(names) && !classes.iter().any(is_base)
    }

    /// Whether a test unconditionally calls a production function that the report shows as never run.
    fn did_not_run(&self, test: FuncKey) -> bool {
        let program = self.resolver.program;
        let code = self.resolver.code(test.file);
        let is_fork = |node: NodeId| match code[node] {
            Node::Binary { op, .. } => matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Coalesce),
            Node::Match { .. } | Node::Loop { .. } | Node::Each { .. } | Node::Catch { .. } => true,
            _ => false,
        };
        let is_certain = |call: NodeId| {
            let is_branch = |node: NodeId| {
                code.parent(node).is_some_and(|it| matches!(code[it], Node::If { condition, .. } if condition != node))
            };
            !code.ancestors(call).chain([call]).any(|node| is_fork(node) || is_branch(node))
        };
        let nodes = code[test.id].body.into_iter().flat_map(|body| code.descendants(body));
        let calls =
            nodes.filter(|&node| matches!(code[node], Node::Call { .. } | Node::New { .. }) && is_certain(node));
        let callee = |call: NodeId| match self.resolver.callee(test.to(call)) {
            Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. } => {
                candidates.into_iter().exactly_one().ok()
            }
            _ => None,
        };
        let is_own = |callee: &FuncKey| {
            program.role(callee.file) == Role::Production
                && program.module_root(callee.file) == program.module_root(test.file)
        };
        let is_unmocked = |callee: &FuncKey| {
            self.evidence.get_or_init(|| Evidence::new(program, self.index)).called_by(test).contains(callee)
        };
        let quirks = self.module.report.measurement.quirks;
        let is_visible_to_tool = |callee: &FuncKey| {
            !quirks.sees_own_folder_only || program.path(callee.file).parent() == program.path(test.file).parent()
        };
        calls.filter_map(callee).unique().filter(is_own).filter(is_visible_to_tool).any(|callee| {
            let is_idle = match self.measured(callee.file) {
                Some(measured) => measured.shows_as_run(&measured.readings[0], callee.id) == Some(false),
                None => quirks.measures_scripts,
            };
            is_idle && is_unmocked(&callee)
        })
    }

    fn measured(&self, file: FileId) -> Option<MeasuredFile<'_>> {
        MeasuredFile::by_report(self.resolver, self.index, self.module, file)
    }
}
