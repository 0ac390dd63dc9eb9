//! Checks whether a test exists already, for the cases that evaluating the tests' arguments cannot settle.

use std::cell::OnceCell;

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::scenario::{Answer, Arrangement, Scenario, Visitor};
use lacuna_ir::{
    FileId, FuncId, FuncKey, Literal, Node, NodeId, NodeKey, Parent, PlanType, PrimitiveKind, Sym, Term, UnaryOp,
};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::render::{MAX_SPELLED_ITEMS, round_duration, short_text, whole_units};
use lacuna_language::testing::Hook;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Resolver, Symbol};
use rustc_hash::FxHashSet;

use super::executor::{self, ExecutionCache, ExecutionContext, Goal};
use crate::names::results_in;

/// The names and literals in a test, or in a call.
type Words = FxHashSet<String>;

/// The tests of one source file.
pub struct Existing<'a> {
    resolver: &'a Resolver<'a>,
    index: &'a Index,
    file: FileId,
    cache: ExecutionCache,
    tests: OnceCell<Vec<Words>>,
}

impl<'a> Existing<'a> {
    pub fn new(resolver: &'a Resolver<'a>, index: &'a Index, file: FileId) -> Self {
        Existing { resolver, index, file, cache: ExecutionCache::default(), tests: OnceCell::new() }
    }

    /// Whether some test contains every name and literal of a call. This recognizes a generated test in any formatting.
    pub fn holds(&self, call: &Term) -> bool {
        let mut wanted = Words::default();
        add_term(&mut call.clone(), &mut wanted);
        self.tests().iter().any(|words| wanted.is_subset(words))
    }

    /// Whether some test contains every name and literal of a scenario's call and of its own set-up.
    pub fn holds_scenario(&self, scenario: &Scenario) -> bool {
        struct Collector(Words);
        impl Visitor for Collector {
            fn term(&mut self, term: &mut Term) {
                add_term(term, &mut self.0);
            }
        }
        let mut wanted = Collector(Words::default());
        wanted.term(&mut scenario.act.clone());
        let is_written = |step: &&Arrangement| !matches!(step, Arrangement::Stub(_, Answer::Default));
        scenario.arrange.iter().filter(is_written).for_each(|step| step.clone().visit(&mut wanted));
        let error = scenario.failure().and_then(|failure| failure.ty.as_ref());
        if let Some(PlanType::Named { name, .. }) = error {
            wanted.0.insert(name.last().to_string());
        }
        self.tests().iter().any(|words| wanted.0.is_subset(words))
    }

    /// The calls that tests make of a function, or of a method that it implements.
    pub fn calls_of(&self, function: FuncKey) -> Vec<NodeKey> {
        let calls = self.index.callers(function).into_iter().filter_map(|caller| caller.call);
        let calls = calls.filter(|call| self.resolver.program.role(call.file).is_test_code());
        calls.chain(self.index.draft_calls(function)).collect()
    }

    /// Whether a test calls the function and expects no failure.
    pub fn expects_success(&self, function: FuncKey) -> bool {
        self.calls_of(function).into_iter().any(|call| !self.expects_failure(call) || self.is_set_up(function, call))
    }

    /// Whether a helper or a hook calls a function that returns a value and no error, where errors are returned. The
    /// failures that its tests expect are those of other calls.
    fn is_set_up(&self, function: FuncKey, call: NodeKey) -> bool {
        let code = self.resolver.code(call.file);
        let is_test = |scope| matches!(scope, Parent::Function(id) if self.index.suite(call.file).test(id).is_some());
        let last = results_in(&self.resolver.result(function)).pop();
        self.resolver.program.language(function.file).behaviour.error_style == ErrorStyle::ReturnedValue
            && last.is_some_and(|last| last.kind() != Some(PrimitiveKind::Error))
            && !code.scopes(Parent::Function(code.owner(call.id))).any(is_test)
    }

    /// Whether a test calls the function and expects a failure that may be the error with these names and message. An
    /// error without any is a stub's own, and any expected failure may be that.
    pub fn expects_error(&self, function: FuncKey, error: &[String]) -> bool {
        self.calls_of(function).into_iter().filter(|&call| self.expects_failure(call)).any(|call| {
            let code = self.resolver.code(call.file);
            let suite = self.index.suite(call.file);
            let mut scopes = code.scopes(Parent::Function(code.owner(call.id)));
            let test = scopes.find_map(|scope| if let Parent::Function(id) = scope { suite.test(id) } else { None });
            let words = test.map(|test| self.words_of(call.file, test.body, test.call)).unwrap_or_default();
            let names_an_error = |word: &String| {
                word.starts_with("Err") && word.len() > 6 && !word.starts_with("Error") || word.ends_with("Exception")
            };
            // The name may end a message, as in `fail("Expected IOException")`.
            let is_named =
                |name: &String| words.contains(name) || words.iter().any(|word| word.ends_with(&format!(" {name}")));
            error.is_empty() || error.iter().any(is_named) || !words.iter().any(names_an_error)
        })
    }

    /// Whether a test that calls the function compares something with a snapshot.
    pub fn has_snapshot(&self, function: FuncKey) -> bool {
        self.calls_of(function).into_iter().any(|call| {
            let words = self.words_of(call.file, self.resolver.code(call.file).owner(call.id), None);
            let mut words = words.iter().map(|word| word.to_lowercase());
            words.any(|word| ["snapshot", "golden", "approvals"].iter().any(|it| word.contains(it)))
        })
    }

    /// Whether a single existing property test mentions all of these names.
    pub fn has_property(&self, names: &[Sym]) -> bool {
        let marks = self.property_test_names();
        if marks.is_empty() {
            return false;
        }
        let mut properties = self.tests().iter().filter(|words| marks.iter().any(|&mark| words.contains(mark)));
        // A default export goes by whatever name a test gives it.
        properties.any(|words| names.iter().all(|name| name == "default" || words.contains(name.as_str())))
    }

    pub fn property_test_names(&self) -> &'static [&'static str] {
        let program = self.resolver.program;
        program
            .language(self.file)
            .test_writer()
            .map_or(&[], |writer| writer.property_test_names(&program.profile(self.file)))
    }

    fn tests(&self) -> &[Words] {
        self.tests.get_or_init(|| {
            let mut tests = Vec::new();
            for file in self.index.users(self.file).filter(|&file| self.resolver.program.role(file).is_test_code()) {
                let suite = self.index.suite(file);
                let cases = suite.tests.iter().filter(|test| !(test.is_group && test.call.is_some()));
                tests.extend(cases.map(|test| self.words_of(file, test.body, test.call)));
                let standalone = suite.fixtures.iter().filter(|fixture| fixture.hook == Hook::Standalone);
                tests.extend(standalone.map(|fixture| self.words_of(file, fixture.function, None)));
            }
            tests
        })
    }

    /// Whether a draft, or a test that expects a failure, calls `entry` in a way that may end in the goal's error.
    pub fn brings_about(&self, entry: FuncKey, goal: Goal) -> bool {
        let calls = self.index.callers(entry).into_iter().filter_map(|caller| caller.call);
        let mut calls = calls.filter(|&call| self.expects_failure(call)).chain(self.index.draft_calls(entry));
        calls.any(|call| {
            executor::may_arrive(ExecutionContext { resolver: self.resolver, cache: &self.cache }, call, entry, goal)
        })
    }

    fn expects_failure(&self, call: NodeKey) -> bool {
        if !self.resolver.program.role(call.file).is_test_code() {
            return false;
        }
        let code = self.resolver.code(call.file);
        let suite = self.index.suite(call.file);
        // Without an assertion for exceptions, a test calls `fail` after the call, inside a `try`.
        let ends_in_fail = |node: NodeId| match code[node] {
            Node::Try { body, .. } => {
                code.descendants(body).any(|inner| code[inner].last_name().is_some_and(|name| name == "fail"))
            }
            _ => false,
        };
        if code.ancestors(call.id).any(ends_in_fail) {
            return true;
        }
        // A suite around the test also holds the failures that its other tests expect.
        code.scopes(Parent::Function(code.owner(call.id)))
            .take_while_inclusive(|scope| !matches!(*scope, Parent::Function(id) if suite.test(id).is_some()))
            .any(|scope| matches!(scope, Parent::Function(test) if self.index.expects_failure(call.to(test))))
    }

    fn words_of(&self, file: FileId, body: FuncId, call: Option<NodeId>) -> Words {
        let code = self.resolver.code(file);
        let has_properties = self.resolver.program.language(file).semantics.properties;
        let mut words = Words::default();
        let roots = call.or(code[body].body).into_iter().chain(code[body].annotations.iter().copied());
        for node in roots.flat_map(|root| code.deep_descendants(root)) {
            let is_negated =
                matches!(code.parent(node).map(|parent| &code[parent]), Some(Node::Unary { op: UnaryOp::Negate, .. }));
            match &code[node] {
                Node::Literal(Literal::Text(text)) => {
                    words.insert(text.to_string());
                    // A row of a table may be one string, as in JUnit's `@CsvSource`.
                    for cell in text.split(',').map(|cell| cell.trim().trim_matches('\'')) {
                        words.insert(cell.parse::<f64>().map_or(cell.into(), |number| number.to_string()));
                    }
                }
                Node::Literal(literal) => {
                    _ = words.insert(format!("{}{}", if is_negated { "-" } else { "" }, word(literal)))
                }
                Node::Type(ty) => words.extend(ty.last_name().map(|name| name.to_string())),
                Node::Instantiate { args, .. } => {
                    words.extend(args.iter().filter_map(|ty| ty.last_name()).map(|name| name.to_string()))
                }
                Node::Name { name, .. } | Node::Member { name, .. } => {
                    // An import may rename a declaration, so record both names.
                    let declared = match self.resolver.symbol(file.at(node)) {
                        Some(Symbol::Function(function)) => self.resolver[function].name,
                        Some(Symbol::Type(ty)) => self.resolver[ty].name,
                        // A fixture stands for an object of its type.
                        Some(Symbol::Var(var))
                            if var.file == file
                                && let Some(ty) = self.resolver.var_ty(var).declaration() =>
                        {
                            self.resolver[ty].name
                        }
                        Some(Symbol::Var(var)) => self.resolver[var].name,
                        _ => *name,
                    };
                    words.extend([name.to_string(), declared.to_string()]);
                    // A scenario names the Java accessor that a test spells as a property.
                    if has_properties && matches!(code[node], Node::Member { .. }) {
                        words.extend(["get", "set"].map(|verb| format!("{verb}{}", name.to_upper_camel_case())));
                    }
                }
                Node::Call { args: items, .. } | Node::New { args: items, .. } | Node::Composite { items, .. } => {
                    let runs = items.iter().map(|&item| self.resolver.program.text(file.at(item))).dedup_with_count();
                    words.extend(runs.filter(|run| run.0 > 1).map(|run| run.0.to_string()));
                }
                _ => {}
            }
        }
        words
    }
}

fn word(literal: &Literal) -> String {
    match literal {
        Literal::Null => "null".into(),
        Literal::Undefined => "undefined".into(),
        Literal::Bool(value) => value.to_string(),
        Literal::Int { value, .. } => (*value as f64).to_string(),
        Literal::Float { value, .. } => value.to_string(),
        Literal::Char(value) => u32::from(*value).to_string(),
        Literal::Text(text) => text.to_string(),
    }
}

/// Collects the words of a term, but only those that every writer spells out in the test itself.
fn add_term(term: &mut Term, words: &mut Words) {
    match &*term {
        Term::Literal { value, .. } => _ = words.insert(word(value)),
        Term::Constant(name) if name.last() == "class" => {
            words.extend(name.path.iter().nth_back(1).map(Sym::to_string))
        }
        Term::Constant(name)
        | Term::Call { function: name, .. }
        | Term::New { ty: PlanType::Named { name, .. }, .. } => {
            words.insert(name.last().to_string());
        }
        Term::Method { name, .. } | Term::Property { name, .. } => _ = words.insert(name.to_string()),
        Term::Record { fields, .. } => words.extend(fields.iter().map(|field| field.0.to_string())),
        Term::TextOfLength(length) => _ = words.insert(short_text(*length).unwrap_or_else(|| length.to_string())),
        Term::Duration { nanoseconds } => {
            let (count, _) = whole_units(round_duration(*nanoseconds).0, [""; 5]);
            words.extend((count.abs() > 1).then(|| count.to_string()));
        }
        Term::Repeated { count, .. } => {
            words.insert(count.to_string());
            if *count > MAX_SPELLED_ITEMS {
                return;
            }
        }
        Term::Mock { .. } | Term::Fake { .. } => return,
        _ => {}
    }
    term.each_part_mut(&mut |part| add_term(part, words));
}
