//! Reads how a test file sets up the class under test, so that new tests use the same object and mocks.
//!
//! ```text
//! @Mock Members members;  @InjectMocks MemberService service;
//! private final Members members = mock(Members.class);  service = new MemberService(members, 3);
//! ```

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{FileId, FuncId, FuncKey, Modifiers, Node, NodeId, NodeKey, Origin, Parent, Sym, TypeKey, VarKey};
use lacuna_language::collaborators::Mocking;
use lacuna_language::testing::Hook;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Callee, Resolver, Symbol};
use lacuna_semantic::test_model::Suite;

use crate::names::Names;

pub struct SetUp {
    /// The name of the variable that holds the object under test.
    pub subject: Sym,
    pub constructor: Option<FuncKey>,
    /// What the object gets, by the name of its constructor's parameter or of its field.
    pub(super) supplied: Vec<(Sym, Supplied)>,
    /// The class or suite in which the variables are visible.
    pub scope: Span,
}

#[derive(Clone, Copy)]
pub enum Supplied {
    /// The mock in the variable of this name.
    Mock(Sym),
    Value(NodeKey),
}

impl SetUp {
    pub fn supplied(&self, name: Sym) -> Option<Supplied> {
        self.supplied.iter().find(|(own, _)| *own == name).map(|(_, supplied)| *supplied)
    }

    /// The set-up of `class` in the file `test`, if it has one that new tests can rely on.
    pub fn read(names: Names, index: &Index, test: FileId, class: TypeKey, mocking: Mocking) -> Option<SetUp> {
        if names.behaviour().mock_style == lacuna_language::behaviour::MockStyle::ObjectLiteral {
            return super::suite_set_up::read(names, index.suite(test), test, class);
        }
        let reader = SetUpReader { names, resolver: names.resolver, suite: index.suite(test), test, mocking };
        reader.shared_variables().into_iter().find_map(|var| reader.set_up_of(var, class))
    }
}

/// The constructor that a set-up uses, and what it supplies by name.
type Wiring = (Option<FuncKey>, Vec<(Sym, Supplied)>);

struct SetUpReader<'a> {
    names: Names<'a>,
    resolver: &'a Resolver<'a>,
    suite: &'a Suite,
    test: FileId,
    mocking: Mocking,
}

impl SetUpReader<'_> {
    /// The variables that several tests can see: the fields of a class, and the variables of a suite or of the file.
    fn shared_variables(&self) -> Vec<VarKey> {
        let code = self.resolver.code(self.test);
        let of_types = code.type_ids().flat_map(|ty| code[ty].fields.iter().copied());
        let of_suites =
            code.node_ids().filter(|&node| self.is_suite(code.owner(node))).flat_map(|node| match &code[node] {
                Node::Let { vars, .. } => vars.to_vec(),
                _ => Vec::new(),
            });
        of_types.chain(of_suites).unique().map(|id| self.test.at(id)).collect()
    }

    fn is_suite(&self, function: FuncId) -> bool {
        function == FuncId::TOP_LEVEL
            || self.is_spec_body(function)
            || self.suite.test(function).is_some_and(|test| test.is_group)
    }

    /// Whether a function is the block that a test class passes to its base class, and that declares its tests.
    fn is_spec_body(&self, function: FuncId) -> bool {
        let code = self.resolver.code(self.test);
        let call = code.site(function).and_then(|site| code.parent(site));
        call.and_then(|call| code.callee(call)).is_some_and(|callee| code[callee] == Node::Super)
    }

    /// Whether a variable of a spec's body can serve one more test: it holds a mock, whose calls that test stubs anew,
    /// or an object that keeps nothing but its constructor's arguments.
    fn is_reusable(&self, var: VarKey, value: NodeKey) -> bool {
        let resolver = self.resolver;
        let is_stateless = |ty: TypeKey| {
            resolver[ty].fields.iter().map(|&id| &resolver[ty.to(id)]).all(|field| {
                field.modifiers.contains(Modifiers::STATIC)
                    || field.modifiers.contains(Modifiers::FINAL) && matches!(field.origin, Origin::Var(_))
            })
        };
        let is_fixed =
            matches!(resolver.callee(value), Callee::Construct { ty, .. } if resolver.ancestors(ty).all(is_stateless));
        matches!(resolver[var].parent, Parent::Function(owner) if self.is_spec_body(owner))
            && self.mocking.stubs_every_call
            && (is_fixed || self.makes_mock(value))
    }

    /// The places outside any test that name a variable.
    fn uses_in_set_up(&self, var: VarKey) -> Vec<NodeId> {
        let code = self.resolver.code(self.test);
        let is_it = |&node: &NodeId| {
            code[node].last_name() == Some(code[var.id].name)
                && self.resolver.symbol(var.to(node)) == Some(Symbol::Var(var))
        };
        let runs_before_tests = |&node: &NodeId| {
            let mut scopes = code.scopes(Parent::Function(code.owner(node)));
            scopes.any(|scope| matches!(scope, Parent::Function(id) if self.suite.hook(id) == Some(Hook::BeforeEach)))
        };
        code.node_ids().filter(is_it).filter(runs_before_tests).collect()
    }

    /// The expression that gives a variable its value before each test.
    fn value_of(&self, var: VarKey) -> Option<NodeKey> {
        let code = self.resolver.code(self.test);
        let assigned =
            self.uses_in_set_up(var).into_iter().filter_map(|node| match code[code.assignment_to(node)?] {
                Node::Assign { value, .. } if self.suite.hook(code.owner(node)) == Some(Hook::BeforeEach) => {
                    Some(value)
                }
                _ => None,
            });
        match (code[var.id].origin, assigned.at_most_one().ok()?) {
            (_, Some(value)) => Some(var.to(value)),
            (Origin::Value(value), None) if self.is_reusable(var, var.to(value)) => Some(var.to(value)),
            // Only a test class is created anew for each test.
            (Origin::Value(value), None)
                if code[var.id].parent.as_type().is_some() && !code[var.id].modifiers.contains(Modifiers::STATIC) =>
            {
                Some(var.to(value))
            }
            _ => None,
        }
    }

    fn is_mock(&self, var: VarKey) -> bool {
        self.names.is_marked(var, self.names.behaviour().collaborators.mock_makers)
            || self.value_of(var).is_some_and(|value| self.makes_mock(value))
    }

    fn makes_mock(&self, value: NodeKey) -> bool {
        let makers = self.names.behaviour().collaborators.mock_makers;
        let code = self.resolver.code(self.test);
        let callee = code.callee(value.id).map(|callee| match code[callee] {
            Node::Instantiate { generic, .. } => generic,
            _ => callee,
        });
        callee.and_then(|callee| code[callee].last_name()).is_some_and(|name| makers.contains(&name.as_str()))
    }

    /// Whether the set-up calls a method of the variable. A new test would not know the state or stub that results.
    fn is_prepared(&self, var: VarKey) -> bool {
        let code = self.resolver.code(self.test);
        // The test's own stubs replace those of the set-up.
        if self.mocking.stubs_every_call && self.is_mock(var) {
            return false;
        }
        self.uses_in_set_up(var).into_iter().any(|node| {
            let is_given_to_constructor =
                matches!(code.parent(node).map(|it| &code[it]), Some(Node::New { .. } | Node::Entry { .. }));
            code.assignment_to(node).is_none() && !is_given_to_constructor
        })
    }

    fn set_up_of(&self, subject: VarKey, class: TypeKey) -> Option<SetUp> {
        let resolver = self.resolver;
        let is_injected = self.names.is_marked(subject, self.names.behaviour().collaborators.subject_marks);
        if resolver.var_ty(subject).declaration() != Some(class) || self.is_prepared(subject) {
            return None;
        }
        let (constructor, supplied) =
            if is_injected { self.injected(class)? } else { self.constructed(subject, class)? };
        let spans = resolver.program.spans(self.test);
        let scope = match resolver[subject].parent {
            Parent::Type(ty) => spans[ty].whole,
            Parent::Function(function) => spans[function].whole,
        };
        Some(SetUp { subject: resolver[subject].name, constructor, supplied, scope })
    }

    /// Reads `subject = new Class(…)`.
    fn constructed(&self, subject: VarKey, class: TypeKey) -> Option<Wiring> {
        let resolver = self.resolver;
        let code = resolver.code(self.test);
        let value = self.value_of(subject)?;
        let Callee::Construct { ty, constructors } = resolver.callee(value) else { return None };
        let constructor = constructors.into_iter().at_most_one().ok().filter(|_| ty == class)?;
        let params = constructor.iter().flat_map(|&it| resolver[it].params.iter().map(move |&param| it.to(param)));
        let supply = |(position, param): (usize, VarKey)| {
            let arg = resolver.argument_for(constructor?, self.test, code.arguments(value.id), position)?;
            let arg = value.to(code.unnamed(arg));
            let supplied = match resolver.symbol(arg) {
                Some(Symbol::Var(var)) if var.file == self.test && self.is_prepared(var) => return None,
                Some(Symbol::Var(var)) if var.file == self.test && self.is_mock(var) => {
                    Supplied::Mock(resolver[var].name)
                }
                Some(Symbol::Var(var)) if var.file == self.test => Supplied::Value(self.value_of(var).unwrap_or(arg)),
                _ => Supplied::Value(arg),
            };
            Some((resolver[param].name, supplied))
        };
        Some((constructor, params.enumerate().map(supply).collect::<Option<_>>()?))
    }

    /// Reads a mock library's injection, which takes the constructor with the most parameters, and matches mocks by
    /// type and then by name.
    fn injected(&self, class: TypeKey) -> Option<Wiring> {
        let resolver = self.resolver;
        let collaborators = self.names.behaviour().collaborators;
        let mocks = self
            .shared_variables()
            .into_iter()
            .filter(|&var| self.names.is_marked(var, collaborators.mock_makers))
            .collect_vec();
        if mocks.iter().any(|&mock| self.is_prepared(mock)) {
            return None;
        }
        let constructor = resolver.constructors(class).into_iter().max_by_key(|&it| resolver[it].params.len());
        let params = constructor.iter().flat_map(|&it| resolver[it].params.iter().map(move |&param| it.to(param)));
        let fields = resolver.ancestors(class).flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
        let fields = fields.filter(|&field| self.names.is_marked(field, collaborators.injection_marks));
        let supply = |dependency: VarKey| {
            let wanted = resolver.var_ty(dependency);
            let fits = |&&mock: &&VarKey| {
                let own = resolver.var_ty(mock);
                own == wanted
                    || own
                        .declaration()
                        .zip(wanted.declaration())
                        .is_some_and(|(own, base)| resolver.inherits(own, base))
            };
            let mock =
                mocks.iter().filter(fits).min_by_key(|&&mock| resolver[mock].name != resolver[dependency].name)?;
            Some((resolver[dependency].name, Supplied::Mock(resolver[*mock].name)))
        };
        Some((constructor, params.chain(fields).filter_map(supply).collect()))
    }
}
