//! Finds the assertions of a test, including those in the helpers that it calls.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{
    Binding, FileId, FuncId, FuncKey, FunctionKind, Literal, Mark, Node, NodeId, NodeKey, Parent, PrimitiveKind, Sym,
    VarKey, sym,
};
use lacuna_language::testing::{Check, Meaning, Operands};
use rustc_hash::FxHashMap;

use super::chains::Chain;
use super::claims::{self, Claim};
use super::name_hints::NameHints;
use super::promises::{is_dropped, is_floating, passed_to};
use super::{meaning, testing};
use crate::resolve::{Callee, Resolver, Symbol, Ty, simple_name};

#[derive(Clone, Debug)]
pub struct Assertion {
    /// The whole expression, or the `if` that fails the test.
    pub at: NodeKey,
    /// What the assertion claims. There is at least one claim, and all must hold.
    pub claims: Vec<Claim>,
    pub effect: Effect,
    /// The call of the helper that contains the assertion, if it is in one.
    pub through: Option<NodeKey>,
}

impl Assertion {
    /// Where the function that was asked about has the assertion: the assertion itself, or the call of its helper.
    pub fn written_at(&self) -> NodeId {
        self.through.unwrap_or(self.at).id
    }
}

/// Whether and how an assertion can fail its test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Complete,
    /// A call whose code is not visible, and that may assert.
    Possible,
    /// The assertion fails the test whenever it is reached, like `fail()`.
    Unconditional,
    /// The assertion fails the test unless other assertions run, like `expect.assertions(2)`.
    Counts,
    /// The chain ends without a matcher: `expect(a);`.
    NoMatcher,
    /// The matcher is not called: `expect(a).toBeTruthy;`.
    Uncalled,
    /// The assertion returns a promise that nothing awaits.
    NotAwaited,
    /// The assertion is soft, and its failures are never reported.
    NeverCollected,
    /// A verifier, a property or a rule is built, and nothing runs it.
    NotRun,
    /// The condition is a tuple or a generator, which counts as true whatever it holds.
    AlwaysTrue,
    /// A mock invents the method: `mock.called_once_with(1)`.
    Invented,
    /// A comparison stands alone, without `assert`.
    NotAsserted,
    /// The expected value stands where the message belongs: `assertTrue(a, 3)`.
    ExpectedAsMessage,
    /// An error is expected, but of no code: `pytest.raises(KeyError)` without `with`.
    EnclosesNothing,
}

/// Finds and caches the assertions of each function, because many tests share the same helpers.
pub struct Assertions<'a, 'p> {
    pub(super) resolver: &'a Resolver<'p>,
    known: RefCell<FxHashMap<FuncKey, Rc<[Assertion]>>>,
    pub(super) name_hints: RefCell<FxHashMap<Sym, NameHints>>,
}

impl<'a, 'p> Assertions<'a, 'p> {
    pub fn new(resolver: &'a Resolver<'p>) -> Self {
        Assertions { resolver, known: RefCell::default(), name_hints: RefCell::default() }
    }

    /// The assertions in a function, in its lambdas, and in the helpers that these use.
    pub fn of(&self, function: FuncKey) -> Rc<[Assertion]> {
        if let Some(known) = self.known.borrow().get(&function) {
            return known.clone();
        }
        self.known.borrow_mut().insert(function, Rc::default());
        let code = self.resolver.code(function.file);
        let mut found: Vec<Assertion> = Vec::new();
        for node in
            code[function.id].body.into_iter().flat_map(|body| code.deep_descendants(body)).map(|id| function.to(id))
        {
            if let Some(assertion) = self.at(node, function.id) {
                // Several ways to fail under one `if` are one assertion.
                if found.last().is_none_or(|last| last.at != assertion.at) {
                    found.push(assertion);
                }
                continue;
            }
            for helper in self.helpers(node, function) {
                let inner = self.of(helper);
                // Take a limited number, because nested helpers would multiply them and no rule needs more.
                let inner =
                    inner.iter().take(64).map(|assertion| Assertion { through: Some(node), ..assertion.clone() });
                found.extend(inner);
            }
        }
        let found: Rc<[Assertion]> = found.into();
        self.known.borrow_mut().insert(function, found.clone());
        found
    }

    /// The test-code functions that a node calls or passes on, except those declared inside `user`.
    fn helpers(&self, node: NodeKey, user: FuncKey) -> Vec<FuncKey> {
        let resolver = self.resolver;
        let names_constant = |var: VarKey| {
            resolver.fixed_value(var).is_some_and(|value| {
                matches!(resolver[value], Node::Function(_) | Node::Name { .. } | Node::Member { .. })
            })
        };
        let mut functions = match (&resolver[node], resolver.callee(node)) {
            // In a statically typed language, inferring the type of every local variable would find almost nothing.
            (&Node::Name { binding: Some(Binding::Var(var)), .. }, _)
                if !resolver.semantics(node.file).typing.erased && !names_constant(node.to(var)) =>
            {
                Vec::new()
            }
            (_, Callee::Functions { candidates, .. }) => candidates,
            (_, Callee::Construct { ty, constructors }) if resolver[ty].name.is_empty() => {
                [constructors, resolver.methods(ty).to_vec()].concat()
            }
            (_, Callee::Construct { constructors, .. }) => constructors,
            (_, Callee::Library(path)) if (testing(resolver, node.file).fixtures.is_untyped_fixture)(&path) => {
                self.methods_of_fixtures(node.file, path)
            }
            (Node::Name { .. } | Node::Member { .. }, _) if !resolver.code(node.file).is_callee(node.id) => {
                match resolver.ty(node) {
                    Ty::Function(function) => vec![function],
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        };
        let is_inside = |function: FuncKey| {
            let code = resolver.declarations(function.file);
            function.file == user.file
                && code.site(function.id).is_some()
                && code.scopes(code[function.id].parent).any(|scope| scope == Parent::Function(user.id))
        };
        functions.retain(|&function| resolver.program.role(function.file).is_test_code() && !is_inside(function));
        functions
    }

    /// The methods that a call on an untyped fixture may run, such as a page object that the runner passes to a test.
    /// They are found by the last name in `path`: in `file`, in the test code that it imports, and in the test code
    /// which that imports.
    fn methods_of_fixtures(&self, file: FileId, path: Sym) -> Vec<FuncKey> {
        let resolver = self.resolver;
        let imported = |file: FileId| {
            resolver.declarations(file).imports.iter().filter_map(move |import| {
                match resolver.module(file, import.from)? {
                    Symbol::Module(module) => {
                        Some(module).filter(|&module| resolver.program.role(module).is_test_code())
                    }
                    _ => None,
                }
            })
        };
        let files = imported(file).flat_map(|module| imported(module).chain([module])).chain([file]).unique();
        let functions = files.flat_map(|file| resolver.declarations(file).function_ids().map(move |id| file.at(id)));
        let name = sym(simple_name(path));
        resolver.note_method_name(name);
        let is_it = |&method: &FuncKey| resolver[method].name == name && resolver.owner(method).is_some();
        functions.filter(is_it).collect()
    }

    fn at(&self, node: NodeKey, function: FuncId) -> Option<Assertion> {
        let code = self.resolver.code(node.file);
        let whole = |claims, effect| Some(Assertion { at: node, claims, effect, through: None });
        match &code[node.id] {
            &Node::Call { callee, .. } if self.is_named_in_settings(node.to(callee)) => {
                whole(vec![Claim::bare(Check::Other)], Effect::Possible)
            }
            Node::Call { args, .. } | Node::New { args, .. } => match meaning(self.resolver, node) {
                Some(meaning) => self.of_library(node, meaning, args),
                None if self.may_assert(node, args) => whole(vec![Claim::bare(Check::Other)], Effect::Possible),
                None => None,
            },
            &Node::Assert { condition, .. } => {
                let is_container = code.has_mark(condition, Mark::Generator)
                    || code.has_mark(condition, Mark::Tuple) && code.descendants(condition).nth(1).is_some();
                match meaning(self.resolver, node.to(condition)) {
                    _ if is_container => whole(vec![Claim::bare(Check::Other)], Effect::AlwaysTrue),
                    Some(Meaning::Invented) => None,
                    _ => whole(claims::of_condition(self.resolver, node.to(condition), true), Effect::Complete),
                }
            }
            Node::Binary { op, .. } if (op.is_equality() || op.is_ordering()) && self.is_idle_statement(node) => {
                whole(vec![Claim::bare(Check::Other)], Effect::NotAsserted)
            }
            Node::Member { name, .. }
                if name.starts_with("assert")
                    && (testing(self.resolver, node.file).method_meaning)(name).is_some()
                    && code
                        .parent(node.id)
                        .is_some_and(|it| matches!(code[it], Node::Block(_) | Node::Assert { .. })) =>
            {
                whole(vec![Claim::bare(Check::Other)], Effect::Uncalled)
            }
            // A lambda that always throws is a stub for a failing collaborator.
            Node::Throw(_) => Some(self.failure(node)).filter(|found| {
                let visitors = testing(self.resolver, node.file).conditional_visitors;
                found.effect == Effect::Complete
                    || code.owner(node.id) == function
                    || passed_to(code, code.owner(node.id)).is_some_and(|(_, name)| visitors.contains(&name.as_str()))
            }),
            // This is Chai's `value.should.equal(1)`. The next arm finds an assertion or `done` that is passed as a
            // callback.
            Node::Member { name, .. } if name == "should" && !code.is_callee(node.id) => {
                whole(vec![Claim::bare(Check::Other)], Effect::Possible)
            }
            Node::Name { .. } | Node::Member { .. } | Node::MethodReference { .. }
                if self.is_assertion_as_value(node) =>
            {
                whole(vec![Claim::bare(Check::Other)], Effect::Possible)
            }
            _ => None,
        }
    }

    /// Whether an expression is a statement that is not there to raise an error or a warning. Where types are checked,
    /// the compiler or the language's rules for results take care of such a statement.
    fn is_idle_statement(&self, node: NodeKey) -> bool {
        let code = self.resolver.code(node.file);
        let Some(Node::Block(statements)) = code.parent(node.id).map(|block| &code[block]) else { return false };
        let spans = self.resolver.program.spans(node.file);
        let line = self.resolver.program.source(node.file).text[spans[node.id].end as usize..].lines().next();
        self.resolver.semantics(node.file).typing.erased
            && code[code.owner(node.id)].kind == FunctionKind::Named
            && !line.is_some_and(|rest| rest.contains("noqa") || rest.contains("ignore"))
            && !statements
                .iter()
                .any(|&other| code.descendants(other).any(|it| code.has_mark(it, Mark::ContextManager)))
            && !code.ancestors(node.id).any(|outer| matches!(code[outer], Node::Try { .. }))
    }

    fn is_named_in_settings(&self, callee: NodeKey) -> bool {
        let settings = self.resolver.program.settings(callee.file);
        settings.names_assertions()
            && (settings.is_assertion(self.resolver.program.text(callee))
                || matches!(self.resolver.symbol(callee), Some(Symbol::Library(path)) if settings.is_assertion(&path)))
    }

    fn is_assertion_as_value(&self, node: NodeKey) -> bool {
        let code = self.resolver.code(node.file);
        let is_argument = code
            .parent(node.id)
            .is_some_and(|call| matches!(&code[call], Node::Call { args, .. } if args.contains(&node.id)));
        if !is_argument {
            return false;
        }
        let meaning = match self.resolver.ty(node) {
            Ty::Library(path) if !path.ends_with("()") => (testing(self.resolver, node.file).meaning)(&path),
            _ if matches!(code[node.id], Node::MethodReference { .. }) => meaning(self.resolver, node),
            _ => None,
        };
        matches!(meaning, Some(Meaning::Asserts(..) | Meaning::Fails | Meaning::Finishes))
    }

    fn of_library(&self, call: NodeKey, meaning: Meaning, args: &[NodeId]) -> Option<Assertion> {
        let resolver = self.resolver;
        let code = resolver.code(call.file);
        let whole = |claims, effect| Some(Assertion { at: call, claims, effect, through: None });
        let operand = |operands: Operands, position: usize| {
            let needed = operands.actual.max(operands.expected.unwrap_or(0)) + 1;
            let has_message = operands.after_message
                && args.len() > needed
                && !matches!(
                    resolver.ty(call.to(args[0])).kind(),
                    Some(PrimitiveKind::Float { .. } | PrimitiveKind::Int { .. })
                );
            let name = if position == operands.actual && !operands.has_receiver { "actual" } else { "expected" };
            let by_position = match position.checked_sub(operands.has_receiver.into()) {
                Some(position) => args.get(position + usize::from(has_message)).copied(),
                None => return code.receiver(call.id).map(|receiver| call.to(receiver)),
            };
            let by_position = by_position.filter(|&arg| code.unnamed(arg) == arg);
            by_position.or_else(|| code.named_argument(call.id, name)).map(|arg| call.to(arg))
        };
        match meaning {
            Meaning::Asserts(check, operands) => {
                let actual = operand(operands, operands.actual);
                let expected = operands.expected.and_then(|at| operand(operands, at));
                let is_value = |&arg: &NodeId| {
                    matches!(code[arg], Node::Literal(Literal::Int { .. } | Literal::Float { .. } | Literal::Bool(_)))
                };
                let takes_message =
                    check == Check::True && operands.actual == 0 && resolver.semantics(call.file).typing.erased;
                // `assertTrue(a, True)` checks what was meant.
                let is_meant = |&arg: &NodeId| code[arg] == Node::Literal(Literal::Bool(true));
                if takes_message && args.get(1).is_some_and(|arg| is_value(arg) && !is_meant(arg)) {
                    return whole(vec![Claim::bare(Check::Other)], Effect::ExpectedAsMessage);
                }
                whole(claims::simplify(resolver, Claim { check, actual, expected }), Effect::Complete)
            }
            Meaning::ExpectsError => match args.get(1).filter(|&&block| matches!(code[block], Node::Function(_))) {
                Some(_) => self.of_library(call, Meaning::Asserts(Check::Fails, Operands::two(1, 0)), args),
                None if is_dropped(code, call.id) => whole(vec![Claim::bare(Check::Other)], Effect::EnclosesNothing),
                // The context manager is entered somewhere else.
                None => whole(vec![Claim::bare(Check::Fails)], Effect::Possible),
            },
            Meaning::Invented => whole(vec![Claim::bare(Check::Other)], Effect::Invented),
            Meaning::AssertsSoftly(check, operands) => {
                let assertion = self.of_library(call, Meaning::Asserts(check, operands), args)?;
                let effect = if self.is_never_collected(call) { Effect::NeverCollected } else { assertion.effect };
                Some(Assertion { effect, ..assertion })
            }
            Meaning::AssertsLater(check) => {
                let claim = Claim { check, actual: args.first().map(|&arg| call.to(arg)), expected: None };
                // supertest's last `expect` may be passed `done` instead of being awaited.
                let has_callback = check == Check::Other
                    && matches!(args, [_, .., last] if matches!(code[*last], Node::Name { .. } | Node::Function(_)));
                let is_lost = is_floating(resolver, call) && !has_callback;
                whole(vec![claim], if is_lost { Effect::NotAwaited } else { Effect::Complete })
            }
            Meaning::AssertsThat(operands) => {
                let at = |offset| operand(operands, operands.actual + offset);
                let claim = match at(1) {
                    // The form `assertThat("reason", condition)` has no matcher.
                    Some(condition) if resolver.ty(condition).kind().is_some() => {
                        Claim { check: Check::True, actual: Some(condition), expected: None }
                    }
                    Some(matcher) => claims::of_matcher(resolver, at(0), matcher, at(2)),
                    None => Claim::bare(Check::Other),
                };
                whole(claims::simplify(resolver, claim), Effect::Complete)
            }
            Meaning::Starts(link) => {
                // A lambda after the subject contains its own checks.
                let blocks = args.iter().skip(1).filter(|&&arg| matches!(code[arg], Node::Function(_)));
                Some(Chain::read(resolver, call, link, blocks.map(|_| Claim::bare(Check::Other)).collect()))
            }
            Meaning::StartsSoftly(link) => {
                let assertion = self.of_library(call, Meaning::Starts(link), args)?;
                let effect = if self.is_never_collected(call) { Effect::NeverCollected } else { assertion.effect };
                Some(Assertion { effect, ..assertion })
            }
            Meaning::Builds(link) => {
                let assertion = Chain::read(resolver, call, link, Vec::new());
                let effect = if assertion.effect == Effect::NoMatcher { Effect::NotRun } else { assertion.effect };
                Some(Assertion { effect, ..assertion })
            }
            Meaning::Finishes => {
                // At the end of a synchronous test the call always happens, and so checks nothing.
                let callee = code.callee(call.id).and_then(|callee| resolver.symbol(call.to(callee)));
                let owner = code.owner(call.id);
                let is_in_test =
                    matches!(callee, Some(Symbol::Var(done)) if resolver[done].parent == Parent::Function(owner));
                let is_certain = is_in_test && args.is_empty() && code.statements(owner).contains(&call.id);
                whole(vec![Claim::bare(Check::Other)], Effect::Complete).filter(|_| !is_certain)
            }
            Meaning::Verifies => {
                let described = match code[*args.last()?] {
                    Node::Function(lambda) if let &[only] = code.statements(lambda) => code.callee(only),
                    _ => None,
                };
                // With options, the verification may count the calls or forbid them.
                let actual = described.filter(|_| args.len() == 1).map(|callee| call.to(callee));
                let check = if actual.is_some() { Check::Called } else { Check::Other };
                whole(vec![Claim { check, actual, expected: None }], Effect::Complete)
            }
            Meaning::Fails => Some(self.failure(call)),
            Meaning::CountsAssertions => whole(vec![Claim::bare(Check::Other)], Effect::Counts),
            Meaning::Skips | Meaning::Catches | Meaning::Harmless => None,
        }
    }

    /// Whether a soft assertion is made on a local collector that is used for nothing else.
    fn is_never_collected(&self, call: NodeKey) -> bool {
        let code = self.resolver.code(call.file);
        let Some(Symbol::Var(collector)) =
            code.receiver(call.id).and_then(|object| self.resolver.symbol(call.to(object)))
        else {
            return false;
        };
        let only_asserts = |used: NodeId| {
            code.ancestors(used).nth(1).is_some_and(|outer| {
                matches!(
                    meaning(self.resolver, call.to(outer)),
                    Some(Meaning::StartsSoftly(_) | Meaning::AssertsSoftly(..))
                )
            })
        };
        self.resolver[collector].parent.as_type().is_none()
            && self
                .resolver
                .fixed_value(collector)
                .is_some_and(|value| matches!(self.resolver[value], Node::New { .. }))
            && code.uses(collector.id).all(only_asserts)
    }

    /// The assertion that a deliberate failure stands for: `if (a) fail()` asserts that `a` is false.
    fn failure(&self, node: NodeKey) -> Assertion {
        let code = self.resolver.code(node.file);
        let mut inner = node.id;
        for outer in code.ancestors(node.id) {
            match code[outer] {
                Node::If { condition, then, .. } if condition != inner => {
                    let claims = claims::of_condition(self.resolver, node.to(condition), then != inner);
                    return Assertion { at: node.to(outer), claims, effect: Effect::Complete, through: None };
                }
                Node::Block(_) | Node::Return(_) => inner = outer,
                // The failure is reached only if the code before it did not throw.
                Node::Try { body, .. } if body == inner || code.has_mark(inner, Mark::OnSuccess) => {
                    return Assertion {
                        at: node,
                        claims: vec![Claim::bare(Check::Fails)],
                        effect: Effect::Unconditional,
                        through: None,
                    };
                }
                Node::Catch { .. } => {
                    return Assertion {
                        at: node,
                        claims: vec![Claim::bare(Check::Succeeds)],
                        effect: Effect::Complete,
                        through: None,
                    };
                }
                _ => {
                    return Assertion {
                        at: node,
                        claims: vec![Claim::bare(Check::Other)],
                        effect: Effect::Complete,
                        through: None,
                    };
                }
            }
        }
        Assertion { at: node, claims: vec![Claim::bare(Check::Other)], effect: Effect::Unconditional, through: None }
    }
}
