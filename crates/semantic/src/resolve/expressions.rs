//! The static type of an expression.

use std::rc::Rc;

use lacuna_ir::{
    BinaryOp, Binding, FileId, Literal, Mark, Node, NodeId, NodeKey, PrimitiveKind, Shape, Sym, UnaryOp, sym,
};
use lacuna_language::rules::{Division, Truthiness};

use super::{Callee, Resolver, Symbol, Ty, simple_name};

/// The longest list literal whose element type is inferred from its items.
const MAX_INFERRED_ITEMS: usize = 16;

impl Resolver<'_> {
    pub fn ty(&self, node: NodeKey) -> Ty {
        match &self[node] {
            Node::Literal(literal) => {
                let semantics = self.semantics(node.file);
                semantics.primitive((semantics.literal_type)(literal)).map(Ty::Primitive).unwrap_or_default()
            }
            Node::Name { binding: Some(Binding::Var(var)), .. } => self.var_ty(node.to(*var)),
            _ => self.remember(&self.expressions, node, || self.infer(node)),
        }
    }

    fn infer(&self, node: NodeKey) -> Ty {
        let of = |child: &NodeId| self.ty(node.to(*child));
        let is_spread = |item: &NodeId| matches!(self[node.to(*item)], Node::Spread(_));
        match &self.code_at(node)[node.id] {
            Node::Name { .. } if self.semantics(node.file).implicit_this => {
                self.symbol(node).map(|symbol| self.ty_in(&self.this_ty(node), symbol)).unwrap_or_default()
            }
            Node::Name { .. } => self.symbol(node).map(|symbol| self.symbol_ty(symbol)).unwrap_or_default(),
            Node::This => self.this_ty(node),
            Node::Super => match self.this_ty(node) {
                Ty::Instance(ty, _) => self.supertypes(ty).into_iter().next().unwrap_or_default(),
                Ty::Class(ty) => self.ancestors(ty).nth(1).map(Ty::Class).unwrap_or_default(),
                _ => Ty::Unknown,
            },
            Node::Member { object, name } => match (of(object), self.symbol(node)) {
                (Ty::Class(outer), None) if name == "this" => self.own_instance(outer),
                (Ty::List(_), _) if name == "length" => self.primitive(node.file, lacuna_language::signed(32)),
                (receiver, Some(Symbol::Library(_))) if self.is_length(node.file, &receiver, *name) => {
                    self.primitive(node.file, lacuna_language::signed(32))
                }
                (receiver, Some(member)) => self.ty_in(&receiver, member),
                (receiver, None) => self.member_ty(&receiver, *name),
            },
            Node::Index { object, index } => match (of(object), &self[node.to(*index)]) {
                (generic @ (Ty::Function(_) | Ty::Class(_)), _)
                    if !self.semantics(node.file).typing.classes_are_values =>
                {
                    generic
                }
                (Ty::Tuple(items), &Node::Literal(Literal::Int { value, .. })) => {
                    items.get(value as usize).cloned().unwrap_or_default()
                }
                (container, _) => self.contents(node.file, &container).unwrap_or_default().1,
            },
            Node::Call { .. } => self.call_result(node),
            Node::New { .. } if self.is_plain_call(node) => self.call_result(node),
            Node::New { .. }
                if self.semantics(node.file).extensions.is_some()
                    && matches!(self.callee(node), Callee::Functions { .. }) =>
            {
                self.call_result(node)
            }
            Node::New { class, .. } => match self.named_ty(node.to(*class)) {
                // The class may have an `invoke` operator that returns another type.
                Ty::Instance(..) if self.callee(node) == Callee::Unknown => Ty::Unknown,
                made => made,
            },

            Node::MethodReference { .. } => Ty::Signature(Rc::default(), Rc::default()),
            Node::Function(function) => Ty::Function(node.to(*function)),
            Node::Class(ty) => Ty::Class(node.to(*ty)),
            Node::Type(written) => match self.written(self.scope_of(node), written) {
                Ty::Instance(ty, _) => Ty::Class(ty),
                _ => Ty::Unknown,
            },
            Node::Instantiate { generic, .. } => of(generic),
            Node::Composite { ty: Some(ty), .. } => self.named_ty(node.to(*ty)),
            Node::Composite { shape: Shape::Record, .. } => Ty::Object(node),
            Node::Composite { shape: Shape::Typed, .. } => self.elided_ty(node),
            Node::Composite { items, .. } if items.len() > MAX_INFERRED_ITEMS => Ty::list(Ty::Unknown),
            Node::Composite { items, .. } if self.has_mark(node, Mark::Tuple) && !items.iter().any(is_spread) => {
                Ty::Tuple(items.iter().map(of).collect())
            }
            Node::Composite { items, .. } => Ty::list(Ty::any_of(items.iter().map(of))),
            Node::Tuple(items) => Ty::Tuple(items.iter().map(of).collect()),
            Node::Template(_) => self.primitive(node.file, PrimitiveKind::Text),
            Node::Unary { op, operand } => match (op, of(operand)) {
                (UnaryOp::Not, _) => self.primitive(node.file, PrimitiveKind::Bool),
                (UnaryOp::TypeOf, _) => self.primitive(node.file, PrimitiveKind::Text),
                (UnaryOp::AddressOf, target) => Ty::Pointer(Rc::new(target)),
                (UnaryOp::Dereference, Ty::Pointer(target)) => (*target).clone(),
                (UnaryOp::Receive, channel) => self.contents(node.file, &channel).unwrap_or_default().1,
                (_, operand) => self.promoted(node.file, operand),
            },
            // An untyped constant takes the type of the other operand.
            &Node::Binary { op, left, right }
                if self.program.language(node.file).library.exact_constants
                    && matches!(self[node.to(right)], Node::Literal(Literal::Int { .. })) =>
            {
                self.binary(node.file, op, || of(&left), || of(&left))
            }
            &Node::Binary { op: BinaryOp::Coalesce, left, right } if !self.semantics(node.file).typing.erased => {
                self.one_of_results(node, [left, right]).core()
            }
            Node::Binary { op, left, right } => self.binary(node.file, *op, || of(left), || of(right)),
            Node::Cast { value, ty } => match self.written(self.scope_of(node), ty) {
                // A cast to `any` only silences the compiler, so the value keeps its type.
                cast if self.semantics(node.file).typing.erased && !is_informative(&cast) => of(value),
                cast => cast,
            },
            Node::Is { .. } => self.primitive(node.file, PrimitiveKind::Bool),
            Node::Await(promise) => awaited(&of(promise)),
            Node::Assign { target, op: Some(_), .. } => of(target),
            Node::Assign { value, .. } => of(value),
            Node::Load { specifier, deferred } => {
                let module =
                    self.module(node.file, *specifier).map(|module| self.symbol_ty(module)).unwrap_or_default();
                if *deferred { promise(module) } else { module }
            }
            Node::If { then, otherwise: Some(otherwise), .. } => self.one_of_results(node, [*then, *otherwise]),
            Node::Match { arms, .. } => {
                let code = self.code_at(node);
                let last = |&arm: &NodeId| match code[arm] {
                    Node::Arm { body, .. } if let Node::Block(statements) = &code[body] => statements.last().copied(),
                    _ => None,
                };
                self.one_of_results(node, arms.iter().filter_map(last))
            }
            Node::Yield(value) => of(value),
            _ => Ty::Unknown,
        }
    }

    fn is_length(&self, file: FileId, receiver: &Ty, property: Sym) -> bool {
        self.semantics(file).properties
            && self.program.language(file).library.length_properties.contains(&property.as_str())
            && (receiver.core().kind() == Some(PrimitiveKind::Text) || self.contents(file, receiver).is_some())
    }

    /// The type of `choice`, an `if`, switch or `??` whose value is one of `results`. Results that throw or jump are
    /// ignored.
    fn one_of_results(&self, choice: NodeKey, results: impl IntoIterator<Item = NodeId>) -> Ty {
        let leaves = |result: &NodeKey| matches!(self[*result], Node::Throw(_) | Node::Return(_) | Node::Jump(_));
        Ty::any_of(results.into_iter().map(|id| choice.to(id)).filter(|it| !leaves(it)).map(|result| self.ty(result)))
    }

    fn binary(&self, file: FileId, op: BinaryOp, left: impl Fn() -> Ty, right: impl Fn() -> Ty) -> Ty {
        match op {
            BinaryOp::And | BinaryOp::Or | BinaryOp::Coalesce
                if self.semantics(file).operators.truthiness == Truthiness::AnyValue =>
            {
                if op == BinaryOp::And {
                    right()
                } else {
                    Ty::any_of([left().core(), right()])
                }
            }
            BinaryOp::And | BinaryOp::Or => self.primitive(file, PrimitiveKind::Bool),
            _ if op.is_equality() || op.is_ordering() => self.primitive(file, PrimitiveKind::Bool),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::Other => self.promoted(file, left()),
            _ => {
                // The operand with the higher rank decides the type: a defined type, a string, an unknown type, the
                // wider number.
                let rank = |ty: &Ty| match (ty, ty.kind()) {
                    (_, Some(PrimitiveKind::Text)) => 400,
                    (Ty::Instance(..) | Ty::Foreign(..), _) if self.semantics(file).overriding => 300,
                    (Ty::Instance(..) | Ty::Foreign(..), _) => 500,
                    (_, Some(PrimitiveKind::Float { bits })) => 100 + u16::from(bits),
                    (_, Some(PrimitiveKind::Int { bits, .. })) => u16::from(bits),
                    (_, Some(_)) => 0,
                    (_, None) => 300,
                };
                let (left, right) = (left(), right());
                if self.semantics(file).operators.applies_to_sequences {
                    let is_number =
                        |ty: &Ty| matches!(ty.kind(), Some(PrimitiveKind::Int { .. } | PrimitiveKind::Float { .. }));
                    match &left {
                        Ty::List(_) if op == BinaryOp::Add && left != right => return Ty::list(Ty::Unknown),
                        Ty::List(_) => return left,
                        _ if left.kind() == Some(PrimitiveKind::Text) => return left,
                        // A class may define any operator, with any result.
                        _ if !is_number(&left) || !is_number(&right) => return Ty::Unknown,
                        _ if op == BinaryOp::Divide && self.semantics(file).operators.division == Division::Real => {
                            return self.primitive(file, PrimitiveKind::Float { bits: 64 });
                        }
                        _ => {}
                    }
                }
                let is_overloaded =
                    left.kind().is_none() || (right.kind().is_none() && left.kind() != Some(PrimitiveKind::Text));
                if is_overloaded && self.semantics(file).extensions.is_some() {
                    return Ty::Unknown;
                }
                self.promoted(file, if rank(&right) > rank(&left) { right } else { left })
            }
        }
    }

    /// Promotes a small integer to `int`, as arithmetic does. This matters only where overloads are chosen by type.
    fn promoted(&self, file: FileId, operand: Ty) -> Ty {
        match operand.kind() {
            Some(PrimitiveKind::Char | PrimitiveKind::Int { bits: ..32, .. }) if self.semantics(file).overloads => {
                self.primitive(file, lacuna_language::signed(32))
            }
            _ => operand,
        }
    }

    /// The type of a composite literal that omits it, as the inner one in `[]Point{{1, 2}}` does.
    fn elided_ty(&self, node: NodeKey) -> Ty {
        let code = self.code_at(node);
        let Some(outer) = code.ancestors(node.id).find(|&outer| !matches!(code[outer], Node::Entry { .. })) else {
            return Ty::Unknown;
        };
        let is_key =
            code.parent(node.id).is_some_and(|entry| matches!(code[entry], Node::Entry { key, .. } if key == node.id));
        let (key, element) = self.contents(node.file, &self.ty(node.to(outer))).unwrap_or_default();
        if is_key { key } else { element }
    }
}

/// Whether a declared type tells which members a value has, unlike `any` or an unknown type.
pub(super) fn is_informative(ty: &Ty) -> bool {
    *ty != Ty::Unknown && ty.kind() != Some(PrimitiveKind::Any)
}

pub(super) fn promise(of: Ty) -> Ty {
    Ty::Foreign(sym("Promise"), Rc::new([of]))
}

pub(super) fn awaited(ty: &Ty) -> Ty {
    Ty::any_of(ty.members().iter().map(|member| match member {
        Ty::Foreign(path, args) if simple_name(*path) == "Promise" => args.first().cloned().unwrap_or_default(),
        _ => member.clone(),
    }))
}
