//! Observes how the code uses its inputs, where types are erased. An input whose type is not known takes its form from
//! that.
//!
//! ```text
//! rows.map(…)          a list
//! request.user         an object, which gets the field `user`
//! db(table).where(…)   a mock, whose result is a mock too
//! ```

use lacuna_ir::{BinaryOp, Literal, Node, NodeId, NodeKey, PrimitiveKind, Shape, Sym, TypeRef, UnaryOp};
use lacuna_language::library::{Family, Operation};
use lacuna_semantic::resolve::Ty;

use super::promises::{Waiting, settled};
use super::{PathExecutor, Source, Value};

/// What a value has to be. Once a value's usage is known, only a later variant replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// Anything that reads well in a string.
    Printed,
    /// A string or a list.
    Sized,
    Bool,
    Text,
    Number,
    Time,
    Error,
    Object,
    Map,
    List,
    Mock,
}

/// The starts of the names of methods that only dates have.
const TIME_METHODS: [&str; 7] = ["getTime", "toISO", "getFullYear", "getUTC", "toDateString", "isoformat", "strftime"];

impl PathExecutor<'_> {
    /// Whether the inputs of this execution may be shaped by their usage.
    pub(super) fn observes_usage(&self) -> bool {
        self.is_scenario() && self.semantics.typing.erased
    }

    /// Records what the code around `node` needs its value to be.
    pub(super) fn observe_usage(&mut self, node: NodeKey, value: &Value) {
        if !self.observes_usage() || !matches!(value.source, Source::Input(_)) {
            return;
        }
        match self.usage_at(node) {
            Some(Usage::List | Usage::Sized) if value.data.is_mock() && !self.is_callee_receiver(node) => {
                self.doubt(format!("{} is used both as a mock and as a list", self.quote(node)));
            }
            Some(usage) => self.note_usage(value, usage),
            None => {}
        }
    }

    pub(super) fn note_usage(&mut self, value: &Value, usage: Usage) {
        if let (Source::Input(slot), true) = (value.source, self.observes_usage()) {
            self.trace.usages.push((slot, usage));
        }
    }

    /// Records that a value goes into a parameter or a result of the type `ty`.
    pub(super) fn note_wanted_type(&mut self, value: &Value, ty: &Ty) {
        let usage = match ty.core() {
            Ty::List(_) => Usage::List,
            Ty::Foreign(path, _) if path == "Date" => Usage::Time,
            ty if ty.kind() == Some(PrimitiveKind::Text) => Usage::Text,
            ty if matches!(
                ty.kind(),
                Some(PrimitiveKind::Number | PrimitiveKind::Int { .. } | PrimitiveKind::Float { .. })
            ) =>
            {
                Usage::Number
            }
            _ => return,
        };
        if !value.data.is_mock() {
            self.note_usage(value, usage);
        }
    }

    /// Whether a method is called on the value of `node`, without a function among its arguments.
    fn is_callee_receiver(&self, node: NodeKey) -> bool {
        let code = self.resolver.code(node.file);
        let call = code
            .parent(node.id)
            .and_then(|member| code.parent(member).filter(|&call| code.callee(call) == Some(member)));
        call.is_some_and(|call| code.arguments(call).iter().all(|&arg| !matches!(code[arg], Node::Function(_))))
    }

    /// The expression that takes the value of `node`, and the part of it that holds that value.
    pub(super) fn user_of(&self, node: NodeKey) -> Option<(NodeId, NodeId)> {
        let code = self.resolver.code(node.file);
        let mut inner = node.id;
        loop {
            let outer = code.parent(inner)?;
            if !matches!(code[outer], Node::Await(_) | Node::Cast { .. } | Node::Instantiate { .. }) {
                return Some((outer, inner));
            }
            inner = outer;
        }
    }

    pub(super) fn usage_at(&self, node: NodeKey) -> Option<Usage> {
        let code = self.resolver.code(node.file);
        let (user, own) = self.user_of(node)?;
        let is_call = matches!(code[node.id], Node::Call { .. });
        Some(match code[user] {
            Node::Member { name, .. } => match self.user_of(node.to(user)) {
                Some((call, _)) if code.callee(call) == Some(user) => self.usage_by_method(node.to(call), name)?,
                _ if name == "length" && !self.library.length_properties.is_empty() => Usage::Sized,
                _ => Usage::Object,
            },
            Node::Index { object, index } if object == own => match code[index] {
                Node::Literal(Literal::Int { .. }) => Usage::List,
                _ if self.semantics.objects.index_reads_members => Usage::Object,
                _ => Usage::Map,
            },
            Node::Each { over, .. } if over == own => Usage::List,
            Node::Spread(_) => match code[code.parent(user)?] {
                Node::Composite { shape: Shape::Record, .. } => Usage::Object,
                _ if self.resolver.program.text(node.to(user)).starts_with("**") => Usage::Map,
                _ => Usage::List,
            },
            Node::Call { callee, .. } if callee == own => Usage::Mock,
            Node::Call { .. } if lacuna_semantic::test_model::measured(self.resolver, node.to(user)).is_some() => {
                Usage::Sized
            }
            // A result that is only tested is most likely a boolean.
            Node::If { condition, .. } if condition == own && is_call => Usage::Bool,
            Node::Unary { op: UnaryOp::Not, .. } if is_call => Usage::Bool,
            Node::Throw(_) => Usage::Error,
            Node::Template(_) => Usage::Printed,
            Node::Binary { op, left, right } => match &code[if left == own { right } else { left }] {
                _ if matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Coalesce) => return None,
                Node::Literal(Literal::Int { .. } | Literal::Float { .. }) => Usage::Number,
                Node::Literal(Literal::Text(_)) => Usage::Text,
                Node::Literal(Literal::Bool(_)) => Usage::Bool,
                _ if matches!(
                    op,
                    BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::FloorDivide
                ) =>
                {
                    Usage::Number
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn usage_by_method(&self, call: NodeKey, name: Sym) -> Option<Usage> {
        let first = self.resolver.code(call.file).arguments(call.id).first().map(|&first| self.node(call.to(first)));
        let takes_function = matches!(first, Some(Node::Function(_)));
        let of = |family| self.library.method(family, &name);
        // A query also has `find`, `sort` and `join`, but takes other arguments.
        let is_of_list = match of(Family::List) {
            Some(Operation::Visits(_) | Operation::FindsPosition) => {
                takes_function || name != "find" && name != "filter"
            }
            Some(Operation::Rearranges) => takes_function || first.is_none(),
            Some(_) => name != "join" || self.resolver.code(call.file).arguments(call.id).len() < 2,
            None => false,
        };
        Some(match (of(Family::Text).is_some(), is_of_list) {
            _ if ["toString", "then", "catch", "finally"].contains(&name.as_str()) => return None,
            _ if TIME_METHODS.iter().any(|start| name.starts_with(start)) => Usage::Time,
            (true, true) => Usage::Sized,
            (true, false) => Usage::Text,
            (false, true) => Usage::List,
            _ if of(Family::Scalar).is_some() => Usage::Number,
            // A collaborator has methods such as `add` too, so only those that read a map count.
            _ if !self.semantics.objects.index_reads_members
                && match of(Family::Map) {
                    Some(Operation::Lookup) => first.is_some_and(|key| key.as_text().is_some()),
                    operation => matches!(operation, Some(Operation::Keys | Operation::Values | Operation::Entries)),
                } =>
            {
                Usage::Map
            }
            _ => Usage::Mock,
        })
    }

    /// The type that the code around a call says that its result has.
    pub(super) fn contextual_type(&self, call: NodeKey) -> Option<Ty> {
        let resolver = self.resolver;
        let code = resolver.code(call.file);
        if let Node::Call { callee, .. } = code[call.id]
            && let Node::Instantiate { args, .. } = &code[callee]
            && let [only] = &args[..]
        {
            // The named type argument of a request may be that of a part of the result, such as a response's data.
            let ty = resolver.written(resolver.scope_of(call), only);
            let is_written_out = matches!(only, TypeRef::Inline(_))
                || matches!(only, TypeRef::List(item) if matches!(**item, TypeRef::Inline(_)));
            let receiver = code.receiver(call.id).and_then(|receiver| code[receiver].last_name()).unwrap_or_default();
            let is_from_cache = receiver.to_lowercase().contains("cache");
            if is_from_cache {
                let absent = self.semantics.primitive("undefined").map(Ty::Primitive);
                return Some(Ty::any_of([ty].into_iter().chain(absent)));
            }
            if ty.core().kind().is_some() || is_written_out || self.waiting_at(call) == Waiting::No {
                return Some(ty);
            }
        }
        let (user, own) = self.user_of(call)?;
        let function = call.to(code.owner(call.id));
        match &code[user] {
            _ if matches!(code[own], Node::Cast { .. }) => Some(resolver.ty(call.to(own))),
            Node::Return(_) if resolver[function].returns.is_some() => Some(settled(&resolver.result(function))),
            Node::Let { vars, .. }
                if let [only] = vars[..]
                    && code[only].path.is_empty() =>
            {
                resolver.declared_ty(call.to(only))
            }
            _ => None,
        }
    }
}
