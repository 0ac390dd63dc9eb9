//! Tells apart the errors of a function, by the class, sentinel or message that a test names.

use itertools::Itertools;
use lacuna_ir::{FuncKey, Node, NodeKey, Origin, Sym, TypeRef};
use lacuna_language::testing::{Check, Mode};
use lacuna_semantic::cases::errors;
use lacuna_semantic::resolve::{Resolver, Symbol, Ty};
use lacuna_semantic::test_model::{self, Assertion};

use super::raised_error::{RaisedError, class_name, parts, sentinel, texts_at};
use crate::rules::Context;

/// What a test says of the failures that it expects.
#[derive(Default)]
struct Expectation {
    /// The classes and sentinels that it names.
    names: Vec<Sym>,
    /// Those of the `names` that cannot be a hidden base class or wrapper of an error.
    distinct: Vec<Sym>,
    texts: Vec<String>,
    /// How many calls it expects to fail. Each needs a name or a text of its own, or else may end in any error.
    attempts: usize,
}

/// Those of a function's own `errors` that no test expects, as every test that expects a failure names another error.
pub fn unexpected(context: &Context, function: FuncKey, errors: Vec<NodeKey>) -> Vec<NodeKey> {
    let resolver = context.resolver;
    let called = context.nodes_of(function.id).filter_map(|call| context.production_callee(call)).unique();
    let others = called.flat_map(|callee| errors::own(resolver, callee));
    let all = errors.iter().copied().chain(errors::of_empty_optionals(resolver, function)).chain(others);
    let known = all.map(|error| RaisedError::at(resolver, error)).collect_vec();
    // Code in between may turn the function's error into one of its own, and so the test must name one that is known.
    let is_direct =
        context.index.callers(function).iter().all(|it| resolver.program.role(it.function.file).is_test_code());
    if known.len() < 2 && !is_direct {
        return Vec::new();
    }
    let mut open = errors.into_iter().zip(&known).collect_vec();
    for test in context.index.failing_tests(function) {
        let expected = test.and_then(|test| Expectation::of(context, test));
        open.retain(|(at, error)| {
            let is_wrapped = context.code.ancestors(at.id).any(|outer| matches!(context.code[outer], Node::Try { .. }));
            expected.as_ref().is_some_and(|it| it.rules_out(error, &known, is_direct && !is_wrapped))
        });
        if open.is_empty() {
            break;
        }
    }
    open.into_iter().map(|(error, _)| error).collect()
}

impl Expectation {
    /// Returns `None` for a hook, and for other code that only runs for such a test.
    fn of(context: &Context, test: FuncKey) -> Option<Expectation> {
        let resolver = context.resolver;
        let is_annotated = context.index.suite(test.file).test(test.id)?.mode == Mode::ExpectsFailure;
        let assertions = context.assertions.of(test);
        let failures = assertions.iter().flat_map(|it| &it.claims).filter(|claim| claim.check == Check::Fails);
        let (subjects, unknown): (Vec<_>, Vec<_>) = failures.map(|claim| claim.actual).partition(Option::is_some);
        // Checks that are written alike are about one call, unless their subject is a variable that is assigned again.
        let subjects = subjects.into_iter().flatten().unique_by(|&it| (resolver.program.text(it), resolver.symbol(it)));
        let calls_behind = |subject: NodeKey| match resolver.symbol(subject) {
            Some(Symbol::Var(var)) => {
                resolver.code(var.file).assignments(var.id).count() + usize::from(resolver[var].origin != Origin::None)
            }
            _ => 1,
        };
        let attempts = unknown.len() + subjects.map(calls_behind).sum::<usize>();
        let annotations = resolver[test].annotations.iter().flat_map(|&node| parts(resolver, test.to(node)));
        let checks = assertions.iter().flat_map(|assertion| expected_parts(resolver, assertion));
        let mut expectation = Expectation { attempts: attempts.max(1), ..Expectation::default() };
        checks.chain(annotations.filter(|_| is_annotated)).for_each(|node| expectation.add(resolver, node));
        // A test that expects the root of all errors expects any.
        let roots = test_model::testing(resolver, test.file).general_errors;
        if expectation.names.iter().any(|name| roots.contains(&name.as_str())) {
            expectation.names.clear();
        }
        Some(expectation)
    }

    fn add(&mut self, resolver: &Resolver, node: NodeKey) {
        self.texts.extend(texts_at(resolver, node));
        let is_class =
            matches!(resolver[node], Node::Type(_)) || matches!(resolver.symbol(node), Some(Symbol::Type(_)));
        if let Node::Instantiate { args, .. } = &resolver[node] {
            self.names.extend(args.iter().filter_map(TypeRef::last_name));
        } else if let Some((name, _)) = sentinel(resolver, node) {
            self.names.push(name);
            self.distinct.push(name);
        } else if test_model::is_error_class(resolver, node) && !resolver.code(node.file).is_callee(node.id) {
            // JavaScript's few built-in errors do not inherit from one another.
            let is_built_in = resolver.semantics(node.file).typing.erased
                && matches!(resolver.symbol(node), Some(Symbol::Library(path)) if !path.contains('.'));
            self.names.extend(class_name(resolver, node));
            self.distinct.extend(
                class_name(resolver, node)
                    .filter(|_| is_built_in || matches!(resolver.named_ty(node), Ty::Instance(..))),
            );
        } else if is_class {
            self.names.extend(class_name(resolver, node));
        }
    }

    /// Whether each expected failure is another than `error`: one of the `known` errors, or, if the test sees the error
    /// `as_raised`, any distinct one.
    fn rules_out(&self, error: &RaisedError, known: &[RaisedError], as_raised: bool) -> bool {
        let names_another = |name: &&Sym| {
            (as_raised && self.distinct.contains(name)) || known.iter().any(|other| other.names.first() == Some(name))
        };
        let quotes_another = |text: &&String| known.iter().any(|other| other.has_text(text));
        let by_name = !error.names.is_empty()
            && !self.names.iter().any(|name| error.names.contains(name))
            && self.names.iter().unique().filter(names_another).count() >= self.attempts;
        let by_text = !error.texts.is_empty()
            && !self.texts.iter().any(|text| error.has_text(text))
            && self.texts.iter().unique().filter(quotes_another).count() >= self.attempts;
        by_name || by_text
    }
}

/// The nodes of an assertion that say what it expects: not the code that it runs, nor the message of a hand-written
/// failure.
fn expected_parts(resolver: &Resolver, assertion: &Assertion) -> Vec<NodeKey> {
    let code = resolver.code(assertion.at.file);
    let root = if let Node::If { condition, .. } = code[assertion.at.id] { condition } else { assertion.at.id };
    let failing = assertion.claims.iter().filter(|claim| claim.check == Check::Fails).filter_map(|claim| claim.actual);
    let run = failing.flat_map(|subject| parts(resolver, subject)).collect_vec();
    code.descendants(root).map(|node| assertion.at.to(node)).filter(|node| !run.contains(node)).collect()
}
