//! Tells apart the errors of a function, by the class, sentinel or message that a test names.

use itertools::Itertools;
use lacuna_ir::{FuncKey, Node, NodeKey, Origin, Sym, TypeRef, sym};
use lacuna_language::testing::{Check, Mode};
use lacuna_semantic::cases::errors;
use lacuna_semantic::resolve::{Callee, Resolver, Symbol, Ty, simple_name};
use lacuna_semantic::test_model::{Assertion, is_error_class};

use crate::rules::Context;

/// The shortest piece of a message that identifies it.
const MIN_TEXT: usize = 4;

/// The classes from which most errors inherit.
const GENERAL_CLASSES: &[&str] =
    &["Error", "Exception", "HttpException", "IOException", "RuntimeException", "Throwable"];

/// The names and the strings by which an error is known, or by which a test expects one.
#[derive(Default)]
struct Marks {
    names: Vec<Sym>,
    /// In lower case.
    texts: Vec<String>,
    /// One of the names is declared in the workspace.
    is_own: bool,
}

/// What a test says of the failures that it expects.
struct Expectation {
    marks: Marks,
    /// How many calls it expects to fail. Each needs a mark of its own, or else may end in any error.
    attempts: usize,
}

/// Those of a function's own `errors` that no test expects, as every test that expects a failure names another error.
pub fn unexpected(context: &Context, function: FuncKey, errors: Vec<NodeKey>) -> Vec<NodeKey> {
    let resolver = context.resolver;
    let called = context.nodes_of(function.id).filter_map(|call| context.production_callee(call)).unique();
    let others = called.flat_map(|callee| errors::own(resolver, callee));
    let all = errors.iter().copied().chain(errors::of_empty_optionals(resolver, function)).chain(others);
    let known = all.map(|error| Marks::of(resolver, parts(resolver, error), true)).collect_vec();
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
        let marks = Marks::of(resolver, checks.chain(annotations.filter(|_| is_annotated)), false);
        Some(Expectation { marks, attempts: attempts.max(1) })
    }

    /// Whether each expected failure is another than `error`: one of the `known` errors, or, if the test sees the error
    /// `as_raised`, of any class that cannot be its base class.
    fn rules_out(&self, error: &Marks, known: &[Marks], as_raised: bool) -> bool {
        let Marks { names, texts, is_own } = &self.marks;
        let is_of_another = |name: &&Sym| {
            let is_error = name.ends_with("Exception") || name.ends_with("Error") || name.starts_with("Err");
            (as_raised && is_error && (*is_own || error.is_own)) || known.iter().any(|other| other.names.contains(name))
        };
        // The class of a library's error may have any base class, such as `RuntimeException`.
        let is_general = |name: &Sym| GENERAL_CLASSES.contains(&name.as_str());
        let by_name = !error.names.is_empty()
            && !names.iter().any(is_general)
            && !names.iter().any(|name| error.names.contains(name))
            && names.iter().unique().filter(is_of_another).count() >= self.attempts;
        let by_text = !error.texts.is_empty()
            && !texts.iter().any(|text| error.has_text(text))
            && texts.iter().unique().filter(|text| known.iter().any(|other| other.has_text(text))).count()
                >= self.attempts;
        by_name || by_text
    }
}

fn parts<'r>(resolver: &'r Resolver, root: NodeKey) -> impl Iterator<Item = NodeKey> + 'r {
    resolver.code(root.file).deep_descendants(root.id).map(move |node| root.to(node))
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

impl Marks {
    /// Collects the marks in some nodes. An error that `is_raised` there also goes by the names of its base classes.
    fn of(resolver: &Resolver, nodes: impl Iterator<Item = NodeKey>, is_raised: bool) -> Marks {
        let mut marks = Marks::default();
        nodes.for_each(|node| marks.add(resolver, node, is_raised));
        marks
    }

    fn add(&mut self, resolver: &Resolver, node: NodeKey, is_raised: bool) {
        let source = resolver.follow_aliases(node);
        let is_pattern = matches!(resolver[source], Node::Literal(_)) && resolver.program.text(source).starts_with('/');
        let text = resolver[source].as_text().or(is_pattern.then(|| resolver.program.text(source)));
        // A verb of a format string stands for any text.
        let pieces = text.into_iter().flat_map(|text| text.split('%').enumerate());
        let pieces = pieces.map(|(at, piece)| piece.get(usize::from(at > 0)..).unwrap_or(piece));
        let pieces = pieces.map(|piece| piece.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase());
        self.texts.extend(pieces.filter(|piece| piece.len() >= MIN_TEXT));

        let is_sentinel = |name: &Sym| {
            name.to_lowercase().starts_with("err")
                && name.len() > "errors".len()
                && matches!(resolver.symbol(node), Some(Symbol::Var(_)))
        };
        let is_class = || is_error_class(resolver, node) || matches!(resolver.symbol(node), Some(Symbol::Type(_)));
        // `err.Error()` and `toThrowError` are methods.
        let code = resolver.code(node.file);
        let is_method = code.is_callee(node.id) && !is_raised;
        match &resolver[node] {
            Node::Type(ty) => self.names.extend(ty.last_name()),
            Node::Instantiate { args, .. } => self.names.extend(args.iter().filter_map(TypeRef::last_name)),
            other => {
                self.names.extend(other.last_name().filter(|name| (is_class() && !is_method) || is_sentinel(name)))
            }
        }
        let is_sentinel = resolver[node].last_name().is_some_and(|name| is_sentinel(&name));
        self.is_own |= is_sentinel || matches!(resolver.named_ty(node), Ty::Instance(..));
        if is_raised && let Callee::Construct { ty, .. } = resolver.callee(node) {
            self.names.extend(resolver.lineage(ty).iter().filter_map(|base| match base {
                Ty::Instance(base, _) => Some(resolver[*base].name),
                Ty::Foreign(path, _) => Some(sym(simple_name(*path))),
                _ => None,
            }));
        }
    }

    fn has_text(&self, text: &str) -> bool {
        self.texts.iter().any(|own| own.contains(text) || text.contains(own.as_str()))
    }
}
