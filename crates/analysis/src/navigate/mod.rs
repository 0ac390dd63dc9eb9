//! Navigation between production code and its tests.
//!
//! This module answers which tests reach a function and where "go to test" should jump. [`counterparts`] pairs whole
//! files, [`landmarks`] names the destinations, and [`runnable`] identifies tests for their runners.

mod counterparts;
pub mod explanation;
pub mod landmarks;
mod runnable;

use std::cmp::Reverse;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{
    Counterparts, FileId, FuncId, FuncKey, Function, FunctionKind, Landmark, NodeId, Parent, ReachingTest, Role,
    TestedFunction,
};
use lacuna_semantic::index::{CallPath, Evidence, Index, RefinedReach};
use lacuna_semantic::resolve::{Program, Resolver};
pub use runnable::{test_id, tests_in, unlisted_tests};

/// The named functions of a production file in source order, each with whether a test reaches it. This is cheap, since
/// it does not list the tests.
pub fn functions(program: &Program, index: &Index, file: FileId) -> Vec<(Landmark, bool)> {
    let resolver = Resolver::new(program);
    let reach = RefinedReach::new(&resolver, index);
    let describe = |function| (landmarks::function(program, function), reach.is_reached(function));
    named_functions(program, file).map(describe).sorted_by_key(|(function, _)| function.span).collect()
}

/// The tests that reach the function whose name has the span `name`. Returns `None` if the file has no such production
/// function.
pub fn tests_of(program: &Program, index: &Index, file: FileId, name: Span) -> Option<TestedFunction> {
    let function = named_functions(program, file).find(|function| program.spans(file)[function.id].name == name)?;
    Some(Navigator::new(program, index).tests_of(function))
}

/// Finds where to jump from a position: from a function to its tests, or from a test to the code that it tests.
pub fn jump(program: &Program, index: &Index, file: FileId, at: Span) -> Counterparts {
    let navigator = Navigator::new(program, index);
    if program.role(file).is_test_code() {
        navigator.jump_from_test(file, at)
    } else {
        navigator.jump_from_source(file, at)
    }
}

fn named_functions(program: &Program, file: FileId) -> impl Iterator<Item = FuncKey> {
    let code = program.code(file);
    let is_production = program.role(file) == Role::Production;
    code.function_ids().filter(move |&id| is_production && code[id].is_written()).map(move |id| file.at(id))
}

struct Navigator<'a> {
    program: &'a Program,
    index: &'a Index,
    evidence: Evidence<'a>,
}

impl<'a> Navigator<'a> {
    fn new(program: &'a Program, index: &'a Index) -> Self {
        Navigator { program, index, evidence: Evidence::new(program, index) }
    }

    fn tests_of(&self, function: FuncKey) -> TestedFunction {
        let program = self.program;
        let describe = |trail: CallPath| {
            let is_named = |&&step: &&FuncKey| step != trail.test && program[step].is_written();
            let calls = trail.functions.iter().filter(is_named);
            let test = ReachingTest {
                test: landmarks::test(program, self.index, trail.test),
                through_set_up: trail.functions[0] != trail.test,
                calls: calls.map(|step| program.code(step.file).qualified_name(step.id)).dedup().collect(),
            };
            let is_namesake = counterparts::have_matching_names(program, function.file, trail.test.file);
            let is_about_it = mentions(&test.test.name, &program[function].name);
            ((trail.length, Reverse(is_namesake), Reverse(is_about_it)), test)
        };
        let is_reached = RefinedReach::new(&Resolver::new(program), self.index).is_reached(function);
        let tests = self.evidence.tests_reaching(function).into_iter().filter(|_| is_reached).map(describe);
        TestedFunction {
            function: landmarks::function(program, function),
            is_reached,
            tests: tests.sorted_by_key(|(rank, _)| *rank).map(|(_, test)| test).collect(),
        }
    }

    fn jump_from_source(&self, file: FileId, at: Span) -> Counterparts {
        let spans = self.program.spans(file);
        let around = named_functions(self.program, file).map(|it| (spans[it.id].whole.cover(spans[it.id].name), it));
        let Some(tested) = innermost(around, at).map(|function| self.tests_of(function)) else {
            return self.jump_to_counterpart_file(file, "test file");
        };
        if tested.tests.is_empty() {
            let remark = Some(tested.summary(&format!("`{}`", tested.function.name)));
            return Counterparts { remark, ..self.jump_to_counterpart_file(file, "test file") };
        }
        Counterparts { destinations: tested.tests.into_iter().map(|it| it.test).collect(), remark: None }
    }

    fn jump_from_test(&self, file: FileId, at: Span) -> Counterparts {
        let spans = self.program.spans(file);
        let tests = &self.index.suite(file).tests;
        let extent = |body: FuncId, call: Option<NodeId>| call.map_or(spans[body].whole, |call| spans[call]);
        let test = innermost(tests.iter().map(|test| (extent(test.body, test.call), file.at(test.body))), at);
        let subjects = test.map(|test| self.subjects(test)).unwrap_or_default();
        if subjects.is_empty() {
            return self.jump_to_counterpart_file(file, "source file");
        }
        let destinations = subjects.into_iter().map(|function| landmarks::function(self.program, function));
        Counterparts { destinations: destinations.collect(), remark: None }
    }

    /// The functions that a test and its subtests call, with the most likely subject first.
    ///
    /// A function ranks higher if the test file is named after its file, then if the test is named after it, then if it
    /// is not a constructor, and then if its body is larger.
    fn subjects(&self, test: FuncKey) -> Vec<FuncKey> {
        let program = self.program;
        let code = self.program.code(test.file);
        let title = landmarks::test(program, self.index, test).name;
        let bodies = self.index.suite(test.file).tests.iter().map(|test| test.body);
        let bodies = bodies.filter(|&body| code.scopes(Parent::Function(body)).contains(&Parent::Function(test.id)));
        let called = bodies.flat_map(|body| self.evidence.called_by(test.to(body)));
        let rank = |&function: &FuncKey| {
            let Function { name, kind, body, .. } = &program[function];
            let is_named = *kind != FunctionKind::Constructor && mentions(&title, name);
            Reverse((
                counterparts::have_matching_names(program, function.file, test.file),
                if is_named { name.len() } else { 0 },
                *kind != FunctionKind::Constructor,
                body.map(|body| program.code(function.file).deep_descendants(body).count()),
            ))
        };
        called.unique().filter(|&function| program[function].is_written()).sorted_by_cached_key(rank).collect()
    }

    fn jump_to_counterpart_file(&self, file: FileId, wanted: &str) -> Counterparts {
        let destinations: Vec<_> =
            self.counterparts(file).into_iter().map(|other| landmarks::file(self.program, other)).collect();
        let name = landmarks::file(self.program, file).name;
        Counterparts {
            remark: destinations.is_empty().then(|| format!("No {wanted} was found for {name}.")),
            destinations,
        }
    }
}

fn innermost(functions: impl Iterator<Item = (Span, FuncKey)>, at: Span) -> Option<FuncKey> {
    functions.filter(|(extent, _)| extent.touches(at)).max_by_key(|(extent, _)| extent.start).map(|it| it.1)
}

/// Whether a title contains the words of a name, in any case style.
fn mentions(title: &str, name: &str) -> bool {
    format!("_{}_", title.to_snake_case()).contains(&format!("_{}_", name.to_snake_case()))
}
