//! Reads how a suite sets up the class under test where mocks are object literals of mock functions.
//!
//! ```text
//! service = new TeamService(teams as unknown as Teams)
//!
//! providers: [TeamService, { provide: Teams, useValue: { save: jest.fn() } }]
//! service = module.get(TeamService);  teams = module.get(Teams)
//! ```

use itertools::Itertools;
use lacuna_ir::{FileId, FileIr, FuncId, Modifiers, Node, NodeId, Origin, Parent, Sym, TypeKey, VarId, VarKey};
use lacuna_language::testing::Hook;
use lacuna_semantic::resolve::{Callee, Resolver, Symbol};
use lacuna_semantic::test_model::Suite;

use super::set_up::{SetUp, Supplied};
use crate::names::Names;

/// The set-up of `class` in the file `test`, if new tests can reach all the mocks of one.
pub fn read(names: Names, suite: &Suite, test: FileId, class: TypeKey) -> Option<SetUp> {
    let reader = SuiteReader { names, resolver: names.resolver, code: names.resolver.code(test), suite, test };
    reader.shared_variables().into_iter().find_map(|subject| reader.set_up_of(subject, class))
}

struct SuiteReader<'a> {
    names: Names<'a>,
    resolver: &'a Resolver<'a>,
    code: &'a FileIr,
    suite: &'a Suite,
    test: FileId,
}

impl SuiteReader<'_> {
    fn shared_variables(&self) -> Vec<VarId> {
        let code = self.code;
        let is_suite = |function: FuncId| {
            let call = code.site(function).and_then(|site| code.parent(site));
            function == FuncId::TOP_LEVEL
                || call.and_then(|call| self.callee_name(call)).is_some_and(|name| name == "describe")
        };
        let declared = code.node_ids().filter(|&node| is_suite(code.owner(node))).flat_map(|node| match &code[node] {
            Node::Let { vars, .. } => &vars[..],
            _ => &[],
        });
        declared.copied().collect()
    }

    /// The only expression that gives a variable its value, without its casts.
    fn value_of(&self, var: VarId) -> Option<NodeId> {
        let code = self.code;
        let assigned = code.uses(var).filter_map(|node| match code[code.assignment_to(node)?] {
            Node::Assign { value, .. } => Some(value),
            _ => None,
        });
        let initial = if let Origin::Value(value) = code[var].origin { Some(value) } else { None };
        let value = assigned.chain(initial).exactly_one().ok()?;
        let is_in_test = self.suite.test(code.owner(value)).is_some_and(|test| !test.is_group);
        (!is_in_test).then(|| self.bare(value))
    }

    fn bare(&self, node: NodeId) -> NodeId {
        match self.code[node] {
            Node::Cast { value: inner, .. } | Node::Await(inner) => self.bare(inner),
            _ => node,
        }
    }

    fn variable(&self, node: NodeId) -> Option<VarId> {
        match self.resolver.symbol(self.test.at(self.bare(node)))? {
            Symbol::Var(var) if var.file == self.test => Some(var.id),
            _ => None,
        }
    }

    fn text(&self, node: NodeId) -> &str {
        self.resolver.program.text(self.test.at(node))
    }

    /// The token that an expression such as `module.get(Token)` asks a container for.
    fn requested_token(&self, value: NodeId) -> Option<NodeId> {
        let name = self.callee_name(value)?;
        self.code.arguments(value).first().copied().filter(|_| name == "get" || name == "resolve")
    }

    fn callee_name(&self, call: NodeId) -> Option<Sym> {
        self.code[self.code.callee(call)?].last_name()
    }

    fn set_up_of(&self, subject: VarId, class: TypeKey) -> Option<SetUp> {
        let (resolver, code) = (self.resolver, self.code);
        let value = self.value_of(subject)?;
        let constructor = resolver.ancestors(class).find_map(|ty| resolver.constructors(ty).first().copied())?;
        let params = resolver[constructor].params.iter().map(|&param| constructor.to(param));
        let supplied: Vec<_> = match self.requested_token(value) {
            Some(token) if resolver.symbol(self.test.at(token)) == Some(Symbol::Type(class)) => params
                .map(|param| Some((resolver[param].name, self.provided(param, code.owner(value))?)))
                .collect::<Option<_>>()?,
            _ if matches!(resolver.callee(self.test.at(value)), Callee::Construct { ty, .. } if ty == class) => {
                let args = code.arguments(value);
                let supply = |(position, param): (usize, VarKey)| {
                    Some((resolver[param].name, self.supplied(*args.get(position)?)?))
                };
                params.enumerate().map(supply).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let fields = resolver.ancestors(class).flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
        let mut fields = fields.map(|field| &resolver[field]);
        let is_stateless = fields.all(|field| {
            matches!(field.origin, Origin::Var(_))
                || field.modifiers.contains(Modifiers::FINAL) && field.name.to_lowercase().contains("log")
        });
        let is_fresh = self.suite.hook(code.owner(value)) == Some(Hook::BeforeEach);
        // A hook that calls the object leaves it in a state that new tests would not know.
        let is_called_in_hook = code.uses(subject).any(|node| {
            self.suite.hook(code.owner(node)).is_some()
                && code.assignment_to(node).is_none()
                && code[code.owner(node)].parent == code[code.owner(value)].parent
        });
        let Parent::Function(scope) =
            (if code[subject].origin == Origin::None { code[code.owner(value)].parent } else { code[subject].parent })
        else {
            return None;
        };
        let scope = resolver.program.spans(self.test)[scope].whole;
        ((is_fresh || is_stateless) && !is_called_in_hook).then(|| SetUp {
            subject: code[subject].name,
            constructor: Some(constructor),
            supplied,
            scope,
        })
    }

    /// What a constructor gets as the argument `node`.
    fn supplied(&self, node: NodeId) -> Option<Supplied> {
        match self.variable(node).filter(|var| self.shared_variables().contains(var)) {
            Some(var) if self.is_mock(self.value_of(var)?) => Some(Supplied::Mock(self.code[var].name)),
            Some(var) => self.constant(self.value_of(var)?),
            None => self.constant(self.bare(node)),
        }
    }

    /// A value that is written out and holds no function, or a real object that is created without arguments.
    fn constant(&self, value: NodeId) -> Option<Supplied> {
        let is_data =
            |node: NodeId| matches!(self.code[node], Node::Literal(_) | Node::Composite { .. } | Node::Entry { .. });
        let is_new = matches!(&self.code[value], Node::New { args, .. } if args.is_empty());
        (is_new || self.code.deep_descendants(value).all(is_data)).then(|| Supplied::Value(self.test.at(value)))
    }

    /// Whether an expression creates a mock function, a library's mock, or an object that holds only such mocks.
    fn is_mock(&self, value: NodeId) -> bool {
        let makers = self.names.behaviour().collaborators.mock_makers;
        match &self.code[self.bare(value)] {
            Node::Composite { items, .. } => {
                items.iter().all(|&item| matches!(self.code[item], Node::Entry { value, .. } if self.is_mock(value)))
            }
            Node::Call { .. } => {
                let call = self.bare(value);
                self.callee_name(call).is_some_and(|name| makers.contains(&name.as_str()))
                    || self.code.receiver(call).is_some_and(|receiver| {
                        matches!(self.code[receiver], Node::Call { .. }) && self.is_mock(receiver)
                    })
            }
            _ => false,
        }
    }

    /// What the container that `hook` builds provides for a constructor's parameter.
    fn provided(&self, param: VarKey, hook: FuncId) -> Option<Supplied> {
        let code = self.code;
        let entry = |object: NodeId, name: &str| Some(self.resolver.entry(self.test.at(object), name.into())?.id);
        let provider = code[hook].body.into_iter().flat_map(|body| code.descendants(body)).find_map(|node| {
            Some((entry(node, "provide").filter(|&token| self.is_token_of(token, param))?, entry(node, "useValue")?))
        });
        let (token, value) = provider?;
        // No test has to reach a logger, so its mock goes by its token if no variable holds it.
        let is_logger = self.resolver[param].name.to_lowercase().contains("logger") && self.is_mock(value);
        let unnamed = is_logger.then(|| Supplied::Mock(self.text(token).into()));
        let holds_it = |&var: &VarId| {
            let requested = self.value_of(var).and_then(|value| self.requested_token(value));
            requested.is_some_and(|own| self.text(own) == self.text(token))
        };
        let created = self.variable(value).and_then(|var| self.value_of(var)).unwrap_or(value);
        let fetched = self.shared_variables().into_iter().find(holds_it).filter(|_| self.is_mock(created));
        self.supplied(value)
            .filter(|it| matches!(it, Supplied::Mock(_)) || fetched.is_none())
            .or(fetched.map(|var| Supplied::Mock(code[var].name)))
            .or(unnamed)
    }

    /// Whether a provider's token is that of a parameter: its class, or what its annotation names.
    fn is_token_of(&self, token: NodeId, param: VarKey) -> bool {
        let resolver = self.resolver;
        let own = resolver.code(param.file);
        let named = own[param.id].annotations.iter().find_map(|&annotation| match &own[annotation] {
            Node::Annotation { args, .. } => args.first().map(|&arg| resolver.program.text(param.to(arg))),
            _ => None,
        });
        // `getRepositoryToken(User)` is the token of `@InjectRepository(User)`.
        let inner = self.code.arguments(token).first().copied().unwrap_or(token);
        match named {
            Some(named) => self.text(inner) == named,
            None => {
                own[param.id].ty.as_ref().and_then(|ty| ty.last_name()).is_some_and(|name| name == self.text(token))
            }
        }
    }
}
