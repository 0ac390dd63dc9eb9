//! Finds the assertions of a test, including those in the helpers that it calls.

use std::cell::RefCell;
use std::rc::Rc;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::{
    Binding, FileId, FuncId, FuncKey, Node, NodeId, NodeKey, Origin, Parent, PrimitiveKind, Sym, VarKey, sym,
};
use lacuna_language::testing::{Check, Meaning, Operands};
use rustc_hash::FxHashMap;

use super::chains::{Chain, is_dropped};
use super::claims::{self, Claim};
use super::unread_helpers::{may_be_cut_off, may_be_hidden_in_own_file};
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
}

/// Words in a function's name that suggest that it checks something.
const CHECKING_WORDS: &[&str] = &[
    "assert",
    "asserts",
    "assertion",
    "expect",
    "expects",
    "expectations",
    "verify",
    "check",
    "should",
    "must",
    "ensure",
    "require",
    "fail",
    "snapshot",
    "approve",
    "golden",
];

/// Prefixes of functions that fail when they find nothing or time out, such as `getByText`.
const FAILING_QUERY_PREFIXES: &[&str] =
    &["get_by_", "get_all_by_", "find_by_", "find_all_by_", "wait_for", "wait_until", "until", "eventually"];

/// What the name of a call suggests.
#[derive(Clone, Copy)]
struct NameHints {
    /// The name in snake case.
    name: Sym,
    is_named_like_check: bool,
    fails_if_not_found: bool,
}

impl NameHints {
    fn of(written: Sym) -> Self {
        let name = written.to_snake_case();
        let is_named_like_check = name.split('_').any(|word| CHECKING_WORDS.contains(&word));
        NameHints {
            is_named_like_check,
            fails_if_not_found: FAILING_QUERY_PREFIXES.iter().any(|start| name.starts_with(start)),
            name: sym(&name),
        }
    }
}

/// Finds and caches the assertions of each function, because many tests share the same helpers.
pub struct Assertions<'a, 'p> {
    resolver: &'a Resolver<'p>,
    known: RefCell<FxHashMap<FuncKey, Rc<[Assertion]>>>,
    name_hints: RefCell<FxHashMap<Sym, NameHints>>,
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
                whole(claims::of_condition(self.resolver, node.to(condition), true), Effect::Complete)
            }
            // A lambda that always throws is a stub for a failing collaborator.
            Node::Throw(_) => Some(self.failure(node))
                .filter(|found| found.effect == Effect::Complete || code.owner(node.id) == function),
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

    fn is_named_in_settings(&self, callee: NodeKey) -> bool {
        let settings = self.resolver.program.settings(callee.file);
        settings.is_assertion(self.resolver.program.text(callee))
            || matches!(self.resolver.symbol(callee), Some(Symbol::Library(path)) if settings.is_assertion(&path))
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
        matches!(meaning, Some(Meaning::Asserts(..) | Meaning::Fails))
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
                whole(claims::simplify(resolver, Claim { check, actual, expected }), Effect::Complete)
            }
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
                let is_lost = is_dropped(code, call.id) && !has_callback;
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
            Meaning::Starts(link) => Some(Chain::read(resolver, call, link)),
            Meaning::StartsSoftly(link) => {
                let assertion = Chain::read(resolver, call, link);
                let effect = if self.is_never_collected(call) { Effect::NeverCollected } else { assertion.effect };
                Some(Assertion { effect, ..assertion })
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
            Meaning::Skips | Meaning::Harmless => None,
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
                Node::Try { body, .. } if body == inner => {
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

    /// Whether a call whose code is not visible may fail the test, for example because it gets the test's handle (such
    /// as Go's `t`) or is named like a check.
    fn may_assert(&self, call: NodeKey, args: &[NodeId]) -> bool {
        let resolver = self.resolver;
        let code = resolver.code(call.file);
        let (Node::Call { callee, .. } | Node::New { class: callee, .. }) = code[call.id] else { return false };
        let callee = match code[callee] {
            Node::Instantiate { generic, .. } => generic,
            _ => callee,
        };
        let written = code[callee].last_name().unwrap_or_default();
        let NameHints { name, is_named_like_check, fails_if_not_found } =
            *self.name_hints.borrow_mut().entry(written).or_insert_with(|| NameHints::of(written));
        let takes_handle =
            || args.iter().flat_map(|&arg| code.descendants(arg).take(32)).any(|node| self.is_handle(call.to(node)));
        match resolver.callee(call) {
            Callee::Functions { candidates, .. } => candidates.iter().any(|&function| {
                let is_test_code = resolver.program.role(function.file).is_test_code();
                // gomock's recorder sets expectations that its controller checks.
                name == "expect"
                    || (is_test_code && may_be_cut_off(resolver, call, function))
                    || (is_test_code && resolver[function].body.is_none() && (is_named_like_check || takes_handle()))
                    || (!is_test_code && (name.starts_with("assert") || name.starts_with("expect") || takes_handle()))
            }),
            Callee::Construct { .. } | Callee::Convert(_) => takes_handle(),
            Callee::Library(_)
                if super::look_up(resolver, call, testing(resolver, call.file).declaration).is_some() =>
            {
                !args.iter().any(|&arg| matches!(resolver.ty(call.to(arg)), Ty::Function(_)))
            }
            Callee::Library(_) | Callee::Unknown if may_be_hidden_in_own_file(resolver, call.to(callee)) => true,
            Callee::Library(_) => {
                is_named_like_check
                    || fails_if_not_found
                    || takes_handle()
                    || self.is_inherited_from_library(call.to(callee))
            }
            Callee::Unknown => {
                is_named_like_check || fails_if_not_found || takes_handle() || self.is_given_function(call.to(callee))
            }
        }
    }

    fn is_handle(&self, node: NodeKey) -> bool {
        let code = self.resolver.code(node.file);
        let is_receiver = code.parent(node.id).is_some_and(|parent| matches!(code[parent], Node::Member { .. }));
        let handles = testing(self.resolver, node.file).handles;
        !is_receiver
            && matches!(code[node.id], Node::Name { .. } | Node::Member { .. } | Node::Call { .. })
            && self.resolver.library_path(node).is_some_and(|path| {
                handles.contains(&path.as_str()) || path.ends_with(".T()") || path.ends_with("GinkgoT()")
            })
    }

    /// Whether a callee may be inherited from a library's test base class, whose checks can have any name.
    fn is_inherited_from_library(&self, callee: NodeKey) -> bool {
        let code = self.resolver.code(callee.file);
        let Node::Name { name, .. } = code[callee.id] else { return false };
        let class =
            code.enclosing_type(code.owner(callee.id)).filter(|_| self.resolver.semantics(callee.file).implicit_this);
        self.resolver.import_of(callee.file, name).is_none()
            && class.is_some_and(|class| !self.resolver.foreign_supertypes(callee.to(class)).is_empty())
    }

    /// Whether a callee comes from a parameter, a table's row or a module that was not found.
    fn is_given_function(&self, callee: NodeKey) -> bool {
        match (&self.resolver[callee], self.resolver.symbol(callee)) {
            (Node::Name { .. }, None) => true,
            (_, Some(Symbol::Var(var))) => {
                let variable = &self.resolver[var];
                self.resolver.program.role(var.file).is_test_code()
                    && (matches!(variable.origin, Origin::Argument(_) | Origin::Var(_) | Origin::Element(_))
                        || variable.parent.as_type().is_some())
            }
            _ => false,
        }
    }
}
