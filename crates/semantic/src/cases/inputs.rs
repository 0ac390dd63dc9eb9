//! Finds the expressions of a function that are inputs: values that the caller supplied and that have not changed
//! since.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{
    Binding, FileIr, FuncKey, FunctionKind, Modifiers, Node, NodeId, NodeKey, Origin, Parent, PrimitiveKind, Step, Sym,
    UnaryOp, VarId,
};
use lacuna_language::Callback;
use lacuna_language::library::Operation;
use lacuna_language::rules::MemberLookup;

use crate::eval::Evaluator;
use crate::resolve::{Callee, Resolver, Space, Symbol, Ty};

/// How many locals, fields and accessors may lie between an expression and its parameter.
const MAX_STEPS: usize = 12;

/// A parameter or the receiver, a field path below one, or the length of either.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub root: Root,
    /// The fields from the root to the value. A call of an accessor is recorded as the field that it returns.
    pub path: Vec<Sym>,
    pub is_length: bool,
    /// The code trims the string before using it.
    pub is_trimmed: bool,
    /// The type of the value at the path, even if `is_length` is set.
    pub ty: Ty,
    /// The default value that a destructuring pattern gives the input when it is left out.
    pub default: Option<NodeKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Parameter(usize),
    Receiver,
}

impl Input {
    /// The name for messages, such as `qty` or `order.note`. A length is named after what it measures.
    pub fn name(&self, resolver: &Resolver, function: FuncKey) -> String {
        let root = match self.root {
            Root::Parameter(position) => resolver[function].params.get(position).copied(),
            Root::Receiver => resolver[function].receiver.filter(|_| self.path.is_empty()),
        };
        let root = root.map(|var| resolver[function.to(var)].name).filter(|name| !name.is_empty());
        let name = root.iter().chain(&self.path).join(".");
        match self.root {
            Root::Receiver if name == "this" && resolver.is_extension(function) => "receiver".to_owned(),
            _ if !name.is_empty() => name,
            Root::Receiver => "this".to_owned(),
            Root::Parameter(_) => "options".to_owned(),
        }
    }

    /// Whether the two are the same value, or the same length.
    pub fn is_same(&self, other: &Input) -> bool {
        (self.root, &self.path, self.is_length) == (other.root, &other.path, other.is_length)
    }

    pub(super) fn whole(root: Root, ty: Ty) -> Input {
        Input { root, path: Vec::new(), is_length: false, is_trimmed: false, ty, default: None }
    }

    fn length(self) -> Option<Input> {
        (!self.is_length).then_some(Input { is_length: true, ..self })
    }
}

/// Reads the inputs of one function.
pub(super) struct Inputs<'e> {
    pub evaluator: &'e Evaluator<'e>,
    pub resolver: &'e Resolver<'e>,
    pub function: FuncKey,
    pub code: &'e FileIr,
    body: NodeId,
    changes: OnceCell<Vec<Change>>,
}

/// An assignment or a call that may change an input, or any field below it.
struct Change {
    at: NodeId,
    input: Input,
    /// The fields of the input that may change. `None` means that the whole input may.
    fields: Option<Rc<[Sym]>>,
}

impl<'e> Inputs<'e> {
    /// Prepares to read the inputs of `function`. Returns `None` if the function has no body.
    pub fn of(evaluator: &'e Evaluator<'e>, function: FuncKey) -> Option<Self> {
        let (resolver, code) = (evaluator.resolver, evaluator.resolver.code(function.file));
        let body = code[function.id].body?;
        Some(Inputs { evaluator, resolver, function, code, body, changes: OnceCell::new() })
    }

    /// The nodes of the body, including those of a lambda that runs at once on the same receiver, like `= apply { … }`.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let block = move |node: NodeId| {
            let Node::Function(lambda) = self.code[node] else { return None };
            let (call, _) = self.resolver.passed_to(self.function.to(lambda))?;
            let is_run =
                self.code.receiver(call.id).is_none() && self.resolver.callback(call) == Some(Callback::OnReceiver);
            self.code[lambda].body.filter(|_| is_run)
        };
        self.code.descendants(self.body).flat_map(move |node| {
            std::iter::once(node).chain(block(node).into_iter().flat_map(|body| self.code.descendants(body)))
        })
    }

    pub fn key(&self, node: NodeId) -> NodeKey {
        self.function.to(node)
    }

    /// The input that an expression evaluates to, unless the function may have changed the input before that point.
    pub fn at(&self, node: NodeId) -> Option<Input> {
        let input = self.read(node, 0)?;
        let is_changed = |change: &Change| {
            change.input.root == input.root
                && input.path.strip_prefix(&change.input.path[..]).is_some_and(|below| {
                    change.fields.as_ref().is_none_or(|fields| below.first().is_some_and(|it| fields.contains(it)))
                })
                && self.may_precede(change.at, node)
        };
        let is_trimming = |change: &Change| {
            matches!(self.code[change.at], Node::Assign { value, op: None, .. }
                if self.read(value, 0).is_some_and(|new| new.is_trimmed && new.is_same(&change.input)))
        };
        let changes = self.changes().iter().filter(|change| is_changed(change)).collect_vec();
        let is_trimmed = input.is_trimmed || !changes.is_empty();
        changes.into_iter().all(is_trimming).then_some(Input { is_trimmed, ..input })
    }

    /// Splits the input `x.kind` into the input `x` and the name `kind`.
    pub fn holder(&self, field: &Input) -> Option<(Input, Sym)> {
        let (last, path) = field.path.split_last().filter(|_| !field.is_length)?;
        let holder = path.iter().try_fold(self.root(field.root)?, |holder, &name| self.field(holder, name))?;
        Some((holder, *last))
    }

    fn may_precede(&self, change: NodeId, node: NodeId) -> bool {
        let is_loop = |&outer: &NodeId| matches!(self.code[outer], Node::Loop { .. } | Node::Each { .. });
        // A node is numbered after its parts and after the statements before it.
        change < node || self.code.ancestors(node).filter(is_loop).any(|outer| change < outer)
    }

    fn changes(&self) -> &[Change] {
        self.changes.get_or_init(|| self.code.deep_descendants(self.body).flat_map(|at| self.changes_at(at)).collect())
    }

    fn changes_at(&self, node: NodeId) -> Vec<Change> {
        let read = |place: NodeId| self.read(place, 0);
        let change = |place: NodeId| Some(Change { at: node, input: read(place)?, fields: None });
        match &self.code[node] {
            Node::Assign { target, .. } => {
                let places =
                    self.code.descendants(*target).filter(|&place| self.code.assignment_to(place) == Some(node));
                places.filter_map(change).collect()
            }
            Node::Unary { op: UnaryOp::AddressOf, operand } => change(*operand).into_iter().collect(),
            Node::Call { callee, .. } => {
                let receiver = match (&self.code[*callee], self.resolver.callee(self.key(node))) {
                    (Node::Member { object, .. }, _) => read(*object),
                    (_, Callee::Functions { receiver: Some(_), .. }) => self.root(Root::Receiver),
                    _ => None,
                };
                receiver.and_then(|receiver| self.change_by_method(node, receiver)).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn change_by_method(&self, call: NodeId, receiver: Input) -> Option<Change> {
        match receiver.ty.declaration() {
            Some(_) if self.read(call, 0).is_some() => None,
            Some(ty) => {
                Some(Change { at: call, input: receiver, fields: Some(self.evaluator.fields_written_by_methods(ty)) })
            }
            None => {
                let is_reading =
                    self.evaluator.operation(self.key(call)).is_some_and(|operation| !operation.changes_receiver());
                let is_immutable = receiver.ty.core().kind().is_some()
                    || super::boundaries::sample(self.evaluator, &receiver.ty, self.function.file).is_some();
                (!is_reading && !is_immutable).then_some(Change { at: call, input: receiver, fields: None })
            }
        }
    }

    fn root(&self, root: Root) -> Option<Input> {
        let function = &self.code[self.function.id];
        let ty = match (root, function.receiver) {
            (Root::Parameter(position), _) => self.resolver.var_ty(self.function.to(*function.params.get(position)?)),
            (Root::Receiver, Some(receiver)) => self.resolver.var_ty(self.function.to(receiver)),
            _ if function.modifiers.contains(Modifiers::STATIC) => return None,
            _ if matches!(function.kind, FunctionKind::Constructor | FunctionKind::Initializer) => return None,
            _ => Ty::instance(self.function.to(function.parent.as_type()?)),
        };
        Some(Input::whole(root, ty))
    }

    fn read(&self, node: NodeId, steps: usize) -> Option<Input> {
        let inner = |node: NodeId| (steps < MAX_STEPS).then(|| self.read(node, steps + 1))?;
        let key = self.key(node);
        match &self.code[node] {
            Node::This => self.root(Root::Receiver),
            &Node::Name { binding: Some(Binding::Var(var)), .. } => self.variable(var, steps),
            &Node::Name { name, .. } => {
                let receiver = self.root(Root::Receiver).filter(|_| self.resolver.semantics(key.file).implicit_this)?;
                let own = self.resolver.member(&receiver.ty, name, Space::Value);
                let is_outside = |symbol| matches!(symbol, Some(Symbol::Library(_)));
                let symbol = self.resolver.symbol(key);
                let is_own = own == symbol
                    || (is_outside(own) && is_outside(symbol) && self.resolver.is_extension(self.function));
                is_own.then(|| self.member(receiver, name, steps))?
            }
            &Node::Member { object, name } => self.member(inner(object)?, name, steps),
            &Node::Unary { op: UnaryOp::Dereference, operand } => inner(operand),
            &Node::Cast { value, .. } => self.converted(inner(value)?, &self.resolver.ty(key)),
            Node::Call { callee, args } => match (self.resolver.callee(key), &args[..]) {
                (Callee::Convert(ty), &[value]) => self.converted(inner(value)?, &ty),
                (Callee::Functions { candidates, .. }, []) if let [accessor] = candidates[..] => {
                    let holder = match self.code[*callee] {
                        Node::Member { object, .. } => inner(object)?,
                        _ => self.root(Root::Receiver)?,
                    };
                    self.accessor(holder, accessor, steps)
                }
                _ => match (self.evaluator.library_use(key)?, &args[..]) {
                    ((Operation::Length, Some(receiver)), []) => inner(receiver.id)?.length(),
                    ((Operation::Trim, Some(NodeKey { id: text, .. })), []) | ((Operation::Trim, None), &[text]) => {
                        Some(Input { is_trimmed: true, ..inner(text)? })
                    }
                    ((Operation::Length | Operation::CharacterCount, None), &[value]) => inner(value)?.length(),
                    _ => None,
                },
            },
            _ => None,
        }
    }

    fn variable(&self, id: VarId, steps: usize) -> Option<Input> {
        let var = &self.code[id];
        if var.parent != Parent::Function(self.function.id) || steps >= MAX_STEPS {
            return None;
        }
        let source = match var.origin {
            Origin::Argument(position) => return self.root(Root::Parameter(position.into())),
            _ if self.code[self.function.id].receiver == Some(id) => return self.root(Root::Receiver),
            _ if self.code.assignments(id).next().is_some() => return None,
            Origin::Var(whole) => self.variable(whole, steps + 1)?,
            Origin::Value(value) => self.read(value, steps + 1)?,
            _ => return None,
        };
        let input = var.path.iter().try_fold(source, |holder, step| match step {
            Step::Field(name) => self.member(holder, *name, steps),
            _ => None,
        })?;
        Some(Input { default: var.default.map(|default| self.key(default)).or(input.default), ..input })
    }

    fn member(&self, holder: Input, name: Sym, steps: usize) -> Option<Input> {
        let is_length = self.evaluator.library(self.function.file).length_properties.contains(&name.as_str());
        match self.resolver.member(&holder.ty, name, Space::Value) {
            Some(Symbol::Function(getter)) if self.resolver[getter].kind == FunctionKind::Getter => {
                self.accessor(holder, getter, steps)
            }
            None | Some(Symbol::Library(_)) if is_length && self.has_length(&holder.ty) => holder.length(),
            _ => self.field(holder, name),
        }
    }

    /// Whether `size` or `length` on this type is a length. On a workspace object it would be an ordinary field.
    fn has_length(&self, ty: &Ty) -> bool {
        ty.core()
            .members()
            .iter()
            .all(|member| !matches!(member, Ty::Instance(..) | Ty::Object(_) | Ty::Intersection(_)))
    }

    fn field(&self, mut holder: Input, name: Sym) -> Option<Input> {
        let is_field = match self.resolver.member(&holder.ty, name, Space::Value) {
            Some(Symbol::Var(field)) => !self.resolver[field].modifiers.contains(Modifiers::STATIC),
            Some(Symbol::Value(_)) => true,
            // The field of a union does not resolve, because each member of the union declares its own.
            None => self.resolver.semantics(self.function.file).objects.member_lookup == MemberLookup::ByName,
            _ => false,
        };
        if holder.is_length || !is_field {
            return None;
        }
        holder.path.push(name);
        Some(Input { ty: self.resolver.member_ty(&holder.ty, name), default: None, ..holder })
    }

    /// The input that a call of `method` on the input `holder` returns, if the method only returns a field or the
    /// length of its receiver. `steps` counts towards [`MAX_STEPS`].
    fn accessor(&self, holder: Input, method: FuncKey, steps: usize) -> Option<Input> {
        if let Some(field) = self.evaluator.implied_field(method) {
            return self.field(holder, field);
        }
        let inside = Inputs::of(self.evaluator, method).filter(|_| steps < MAX_STEPS)?;
        let &[only] = inside.code.statements(method.id) else { return None };
        let Node::Return(Some(value)) = inside.code[only] else { return None };
        let part = inside.read(value, steps + 1).filter(|part| part.root == Root::Receiver)?;
        let input = part.path.iter().try_fold(holder, |holder, &name| self.field(holder, name))?;
        if part.is_length { input.length() } else { Some(input) }
    }

    /// The input after a cast, if the cast has no effect at run time or is a conversion that loses nothing.
    fn converted(&self, input: Input, ty: &Ty) -> Option<Input> {
        let is_kept = match (self.evaluator.kind(&input.ty.core()), self.evaluator.kind(ty)) {
            _ if self.resolver.semantics(self.function.file).typing.erased => true,
            (_, Some(PrimitiveKind::Int { bits, .. })) if input.is_length => bits >= 32,
            (
                Some(PrimitiveKind::Int { bits, signed }),
                Some(PrimitiveKind::Int { bits: wider, signed: takes_sign }),
            ) => (wider, takes_sign) == (bits, signed) || (wider > bits && (takes_sign || !signed)),
            (
                Some(PrimitiveKind::Int { .. } | PrimitiveKind::Float { .. }),
                Some(PrimitiveKind::Float { bits: 64 }),
            ) => true,
            (Some(PrimitiveKind::Text), Some(PrimitiveKind::Text)) => true,
            (Some(PrimitiveKind::Text), None) => matches!(ty, Ty::List(_)),
            _ => false,
        };
        is_kept.then_some(input)
    }
}
