//! Finds the stubs of a test file: the values that it tells its mocks to return.

use itertools::Itertools;
use lacuna_ir::{FileId, FileIr, Node, NodeId, NodeKey, Origin, Role, Sym, UnaryOp, VarKey, sym};
use lacuna_language::rules::MemberLookup;
use lacuna_language::testing::Stubbing;

use super::{Variables, testing};
use crate::resolve::{Callee, Resolver, Supplier, Symbol, alternatives, simple_name};

/// How many variables are followed to find the mock that a name refers to.
const MAX_DEPTH: usize = 16;

/// A function that can be stubbed: a variable or a declaration, and a path of members from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub root: Symbol,
    pub path: Vec<Sym>,
}

/// One chain of calls that stubs a function, or restores it.
#[derive(Clone, Debug)]
pub struct Stub {
    /// The chain's last call.
    pub at: NodeId,
    /// The stubbed function, or `None` if the mock is only passed on.
    pub place: Option<Place>,
    /// The call that says which arguments the stub applies to, such as `mock.f(1)` in `when(mock.f(1))`.
    pub described: Option<NodeId>,
    pub answers: Vec<Answer>,
    /// The chain restores the real function.
    pub restores: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Answer {
    pub value: Option<NodeId>,
    /// The value is a function that computes the result.
    pub is_computed: bool,
    pub is_once: bool,
}

/// One call in a chain.
struct Link {
    call: NodeId,
    name: Sym,
    role: Option<Stubbing>,
}

pub struct Stubs<'a, 'v> {
    resolver: &'a Resolver<'a>,
    variables: &'v Variables<'a>,
    file: FileId,
    code: &'a FileIr,
}

impl<'a, 'v> Stubs<'a, 'v> {
    pub fn new(resolver: &'a Resolver<'a>, variables: &'v Variables<'a>, file: FileId) -> Self {
        Stubs { resolver, variables, file, code: resolver.code(file) }
    }

    pub fn all(&self) -> Vec<Stub> {
        let is_last_call = |&node: &NodeId| {
            let goes_on = |outer: NodeId| matches!(self.code[outer], Node::Member { .. });
            matches!(self.code[node], Node::Call { .. }) && !self.code.parent(node).is_some_and(goes_on)
        };
        let chains = self.code.node_ids().filter(is_last_call).filter_map(|end| self.read(end));
        let has_properties = !testing(self.resolver, self.file).stub_properties.is_empty();
        let others = self.code.node_ids().filter(|_| has_properties);
        chains.chain(others.filter_map(|node| self.read_assignment(node).or_else(|| self.read_patch(node)))).collect()
    }

    fn answer(&self, property: &str, value: NodeId) -> Option<Answer> {
        let role = testing(self.resolver, self.file).stub_properties.iter().find(|known| known.0 == property)?.1;
        Some(Answer { value: Some(value), is_computed: role == Stubbing::Implements, is_once: false })
    }

    /// Reads `mock.f.return_value = 1`.
    fn read_assignment(&self, node: NodeId) -> Option<Stub> {
        let Node::Assign { target, op: None, value } = self.code[node] else { return None };
        let Node::Member { object, name } = self.code[target] else { return None };
        let answers = vec![self.answer(&name, value)?];
        Some(Stub { at: node, place: self.place(object), described: None, answers, restores: false })
    }

    /// Reads a patch that says what its replacement returns, as a call or a decorator.
    fn read_patch(&self, node: NodeId) -> Option<Stub> {
        self.is_patch(node).then_some(())?;
        let function =
            self.resolver.patch_parts(self.file.at(node)).1.filter(|it| matches!(self.code[it.id], Node::Function(_)));
        let option = |&(key, _): &(&str, Stubbing)| self.answer(key, self.code.named_argument(node, key)?);
        let options = testing(self.resolver, self.file).stub_properties.iter().filter_map(option);
        let answers =
            options.chain(function.map(|it| Answer { value: Some(it.id), is_computed: true, is_once: false }));
        let stub =
            Stub { at: node, place: self.place(node), described: None, answers: answers.collect(), restores: false };
        (!stub.answers.is_empty()).then_some(stub)
    }

    fn is_patch(&self, node: NodeId) -> bool {
        match self.code[node] {
            Node::Annotation { .. } => self.resolver.library_annotations(self.file.at(node)).iter().any(|&path| {
                (testing(self.resolver, self.file).stubbing)(simple_name(path), &path) == Some(Stubbing::Patches)
            }),
            _ => self.role(node) == Some(Stubbing::Patches),
        }
    }

    /// The binding that a patch replaces. A name that was imported from there earlier is another binding.
    fn patched(&self, patch: NodeId, depth: usize) -> Option<Place> {
        match self.resolver.patch_parts(self.file.at(patch)).0[..] {
            [object, name] => Some(self.place_within(object.id, depth)?.member(sym(self.code[name.id].as_text()?))),
            [path] => {
                let (module, name) = self.code[path.id].as_text()?.rsplit_once('.')?;
                Some(Place { root: self.resolver.module(self.file, sym(module))?, path: vec![sym(name)] })
            }
            _ => None,
        }
    }

    /// The role of a call in a stubbing chain.
    pub fn role(&self, call: NodeId) -> Option<Stubbing> {
        let name = self.name(call)?;
        let table = testing(self.resolver, self.file).stubbing;
        match self.resolver.callee(self.file.at(call)) {
            Callee::Library(path) => alternatives(path).iter().find_map(|path| table(&name, path)),
            Callee::Functions { candidates, .. }
                if candidates.iter().any(|function| self.resolver.program.role(function.file) == Role::Production) =>
            {
                table(&name, "").filter(|&role| role == Stubbing::Records)
            }
            _ => table(&name, ""),
        }
    }

    fn name(&self, call: NodeId) -> Option<Sym> {
        self.code[self.callee(call)?].last_name()
    }

    fn callee(&self, call: NodeId) -> Option<NodeId> {
        let Node::Call { callee, .. } = self.code[call] else { return None };
        Some(if let Node::Instantiate { generic, .. } = self.code[callee] { generic } else { callee })
    }

    /// The calls of a chain, first to last.
    fn links(&self, end: NodeId) -> Vec<Link> {
        let before = |&node: &NodeId| match self.code[node] {
            Node::Member { object, .. } => Some(object),
            _ => self.callee(node),
        };
        let link = |call| Some(Link { call, name: self.name(call)?, role: self.role(call) });
        let mut links: Vec<_> = std::iter::successors(Some(end), before).filter_map(link).collect();
        links.reverse();
        links
    }

    fn read(&self, end: NodeId) -> Option<Stub> {
        let links = self.links(end);
        let mut stub = Stub { at: end, place: None, described: None, answers: Vec::new(), restores: false };
        let mut has_subject = false;
        for (position, link) in links.iter().enumerate() {
            let Some(role) = link.role else { continue };
            let args = self.code.arguments(link.call);
            let next = links.get(position + 1);
            let receiver = || self.place(self.code.receiver(link.call)?);
            let mut answer = |value: Option<&NodeId>, is_computed| {
                stub.answers.push(Answer { value: value.copied(), is_computed, is_once: link.name.ends_with("Once") });
            };
            match role {
                Stubbing::Answers | Stubbing::Implements => {
                    answer(args.first(), role == Stubbing::Implements);
                    stub.place = stub.place.or_else(receiver);
                }
                Stubbing::Makes | Stubbing::Replaces => {
                    let implementation = args.iter().find(|&&arg| matches!(self.code[arg], Node::Function(_)));
                    implementation.into_iter().for_each(|function| answer(Some(function), true));
                    stub.place = self.place(link.call);
                }
                Stubbing::Describes if stub.answers.is_empty() => {
                    stub.described = args.first().and_then(|&described| self.call_in(described));
                    stub.place = stub.described.and_then(|call| self.called(call));
                }
                Stubbing::Describes | Stubbing::Records => {
                    let mock = if role == Stubbing::Records { receiver() } else { self.place(*args.first()?) };
                    stub.described = next.map(|next| next.call);
                    stub.place = mock.zip(next).map(|(mock, next)| mock.member(next.name));
                }
                Stubbing::Names => {
                    let method = args.first().and_then(|&name| self.code[name].as_text());
                    stub.place = receiver().zip(method).map(|(mock, method)| mock.member(sym(method)));
                }
                Stubbing::Retypes | Stubbing::ReplacesGlobal | Stubbing::Patches => {}
                Stubbing::Restores => stub.restores = true,
            }
            has_subject |= !matches!(role, Stubbing::Answers | Stubbing::Implements);
        }
        // `mock.f.mockReturnValue(1)` has no call like `when(…)` that names the mock. This form is possible only in a
        // language whose objects can have their members replaced.
        let is_stubbing =
            has_subject || self.resolver.semantics(self.file).objects.member_lookup == MemberLookup::ByName;
        (stub.restores || (is_stubbing && !stub.answers.is_empty())).then_some(stub)
    }

    /// The call that describes a stubbed function: the argument `described` itself, as in `when(mock.f())`, or the call
    /// that it makes as a lambda, as in `every { mock.f() }`.
    fn call_in(&self, described: NodeId) -> Option<NodeId> {
        let call = match self.code[described] {
            Node::Function(lambda) => match self.code[*self.code.statements(lambda).first()?] {
                Node::Return(value) => value?,
                _ => return None,
            },
            _ => described,
        };
        self.callee(call).map(|_| call)
    }

    /// The place of a call's callee.
    pub fn called(&self, call: NodeId) -> Option<Place> {
        self.place(self.callee(call)?)
    }

    pub fn place(&self, node: NodeId) -> Option<Place> {
        self.place_within(node, MAX_DEPTH)
    }

    fn place_within(&self, node: NodeId, depth: usize) -> Option<Place> {
        let behind = |inner: NodeId| self.place_within(inner, depth.checked_sub(1)?);
        let rooted = |root| Some(Place { root, path: Vec::new() });
        if let Some(var) = self.variables.at(node) {
            if let Some(Supplier::Patch(patch)) = self.resolver.supplier(var).filter(|_| var.file == self.file) {
                return Some(patch)
                    .filter(|it| it.file == self.file)
                    .and_then(|it| behind(it.id))
                    .or_else(|| rooted(Symbol::Var(var)));
            }
            return self.variables.held(node).and_then(behind).or_else(|| rooted(Symbol::Var(var)));
        }
        match self.code[node] {
            _ if let Some(name) = self.global_name(node) => match self.replacement_of_global(name, node) {
                Some(mock) => behind(mock),
                None => rooted(Symbol::Library(name)),
            },
            Node::Call { .. } | Node::Annotation { .. } if self.is_patch(node) => {
                self.patched(node, depth.checked_sub(1)?)
            }
            Node::Name { .. } => rooted(self.resolver.symbol(self.file.at(node))?),
            Node::Cast { value, .. } | Node::Unary { op: UnaryOp::AddressOf, operand: value } => behind(value),
            // Skip the `and` of Jasmine's `spy.and.returnValue(…)`.
            Node::Member { object, name } if name == "and" => behind(object),
            Node::Member { object, name } => {
                let literal = self.file.at(self.variables.source(object));
                let entry = self.resolver.entry(literal, name).and_then(|value| behind(value.id));
                entry.or_else(|| Some(behind(object)?.member(name)))
            }
            Node::Call { .. } => match (self.role(node)?, self.code.arguments(node)) {
                (Stubbing::Retypes, &[mock, ..]) => behind(mock),
                (Stubbing::Replaces, &[object, name, ..]) if self.is_global_object(object) => {
                    rooted(Symbol::Library(sym(self.code[name].as_text()?)))
                }
                (Stubbing::Replaces, &[object, name, ..]) => {
                    Some(behind(object)?.member(sym(self.code[name].as_text()?)))
                }
                (Stubbing::Makes, _) | (Stubbing::Replaces, []) => rooted(Symbol::Value(self.file.at(node))),
                (Stubbing::Answers | Stubbing::Implements, _) => behind(self.code.receiver(node)?),
                _ => None,
            },
            _ => None,
        }
    }

    fn is_global_object(&self, node: NodeId) -> bool {
        let names = testing(self.resolver, self.file).undeclared_globals.global_objects;
        match self.code[node] {
            Node::Cast { value, .. } => self.is_global_object(value),
            Node::Name { name, binding: None } => names.contains(&name.as_str()),
            _ => false,
        }
    }

    /// The name of the global that a node reads, as `fetch` and `globalThis.fetch` both do.
    fn global_name(&self, node: NodeId) -> Option<Sym> {
        match self.code[node] {
            Node::Member { object, name } if self.is_global_object(object) => Some(name),
            Node::Name { name, binding: None } if self.resolver.semantics(self.file).modules.open_globals => {
                (self.resolver.symbol(self.file.at(node)) == Some(Symbol::Library(name))).then_some(name)
            }
            _ => None,
        }
    }

    /// The value that has replaced a global where `used` reads it: the last one that the test has set before, or else
    /// the only one that is set outside all tests and before them.
    fn replacement_of_global(&self, name: Sym, used: NodeId) -> Option<NodeId> {
        let spans = self.resolver.program.spans(self.file);
        let test = self.variables.test_around(used)?;
        let values = || self.replacements_named(name).iter().copied();
        let own =
            values().filter(|&it| self.variables.test_around(it) == Some(test) && spans[it].end <= spans[used].start);
        let shared = values().filter(|&value| self.variables.is_set_up_for(value, test));
        own.last().or_else(|| shared.exactly_one().ok())
    }

    /// All values that the file gives to the global which a node reads.
    pub fn replacements(&self, global: NodeId) -> &'v [NodeId] {
        self.global_name(global).map_or(&[], |name| self.replacements_named(name))
    }

    fn replacements_named(&self, name: Sym) -> &'v [NodeId] {
        let replacement = |node: NodeId| match self.code[node] {
            Node::Assign { target, op: None, value } => Some((self.global_name(target)?, value)),
            Node::Call { ref args, .. }
                if let &[name, value] = &args[..]
                    && self.role(node) == Some(Stubbing::ReplacesGlobal) =>
            {
                Some((sym(self.code[name].as_text()?), value))
            }
            _ => None,
        };
        let all = self
            .variables
            .replaced_globals
            .get_or_init(|| self.code.node_ids().filter_map(replacement).into_group_map());
        all.get(&name).map_or(&[], Vec::as_slice)
    }

    /// Whether a place is a bare mock: one with no real code behind it, unlike a spy.
    pub fn is_bare(&self, place: &Place) -> bool {
        match place.root {
            Symbol::Value(maker) if maker.file == self.file => self.code.arguments(maker.id).is_empty(),
            Symbol::Var(var) => {
                *self.variables.bare_mocks.borrow_mut().entry(var).or_insert_with(|| self.holds_bare_mocks(var))
            }
            _ => false,
        }
    }

    fn holds_bare_mocks(&self, var: VarKey) -> bool {
        let mocks = &self.resolver.program.language(self.file).runtime.mocks;
        let ends_with = |path: Sym, ends: &[&str]| {
            alternatives(path)
                .iter()
                .any(|path| ends.iter().any(|end| path.ends_with(&format!(".{end}")) || path == end))
        };
        let is_made = |value: NodeKey| {
            matches!(self.resolver.callee(value), Callee::Library(path) if ends_with(path, mocks.makers))
                && self.resolver.code(value.file).arguments(value.id).len() <= 1
                && mocks
                    .call_through
                    .iter()
                    .all(|key| self.resolver.code(value.file).named_argument(value.id, key).is_none())
        };
        let is_marked = |&annotation: &NodeId| {
            let paths = self.resolver.library_annotations(var.to(annotation));
            self.resolver.code(var.file).arguments(annotation).is_empty()
                && paths.into_iter().any(|path| ends_with(path, mocks.annotations))
        };
        let assigned = self.variables.mentions(var).iter().filter_map(|&name| {
            let Node::Assign { value, .. } = self.code[self.code.assignment_to(name)?] else { return None };
            Some(self.file.at(value))
        });
        let first = if let Origin::Value(value) = self.resolver[var].origin { Some(var.to(value)) } else { None };
        let values: Vec<_> = assigned.chain(first).collect();
        self.resolver[var].annotations.iter().any(is_marked) || (!values.is_empty() && values.into_iter().all(is_made))
    }
}

impl Place {
    pub fn member(mut self, name: Sym) -> Place {
        self.path.push(name);
        self
    }
}
