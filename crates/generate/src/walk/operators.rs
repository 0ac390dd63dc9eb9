//! Arithmetic, comparisons and conversions.

use std::cmp::Ordering;

use lacuna_ir::{BinaryOp, Mark, Node, NodeKey, PrimitiveKind, UnaryOp, sym};
use lacuna_language::behaviour::Family;
use lacuna_semantic::resolve::Ty;

use super::{Data, Flow, PathExecutor, Source, Value};
use crate::inputs::Choice;

impl PathExecutor<'_> {
    pub(super) fn unary(&mut self, node: NodeKey, op: UnaryOp, operand: Value) -> Flow {
        let source = Source::of(std::slice::from_ref(&operand));
        Ok(match (op, &operand.data) {
            (UnaryOp::Not, _) => Data::Bool(!self.holds(&operand)).from(source),
            (UnaryOp::AddressOf, Data::Object(_) | Data::Opaque(_) | Data::Unknown) => address_of(operand),
            (UnaryOp::Dereference, Data::Cell(inner)) => (**inner).clone(),
            (UnaryOp::Dereference, Data::Pointer(object)) => Data::Object(object.clone()).from(operand.source),
            (UnaryOp::Dereference, Data::Null) => return self.fail(node, &operand),
            (UnaryOp::AddressOf | UnaryOp::Dereference | UnaryOp::Receive, _) => self.may_fail(node),
            (UnaryOp::TypeOf, data) => {
                self.lead(&operand, Vec::new());
                type_name(data).map_or(Data::Opaque(Family::Text), |name| Data::Text(name.into())).from(source)
            }
            (UnaryOp::Negate, Data::Int(0)) if self.is_dynamic => Data::Float(-0.0).from(source),
            (UnaryOp::Negate, Data::Int(value)) => self.fitted(node, Some(-value)).from(source),
            (UnaryOp::Negate, Data::Float(value)) => Data::Float(-value).from(source),
            (UnaryOp::Plus, Data::Int(_) | Data::Float(_)) => operand,
            _ => Data::Opaque(Family::Scalar).from(source),
        })
    }

    /// `node` has the type of the result.
    pub(super) fn binary(&mut self, node: NodeKey, op: BinaryOp, left: NodeKey, right: NodeKey) -> Flow {
        let first = self.evaluate(left)?;
        let settles = match op {
            BinaryOp::And => Some(!self.holds(&first)),
            BinaryOp::Or => Some(self.holds(&first)),
            BinaryOp::Coalesce if matches!(first.data, Data::Unknown) => Some(self.guess()),
            BinaryOp::Coalesce => Some(!first.data.is_absent()),
            _ => None,
        };
        match settles {
            Some(true) if first.data.is_truthy().is_none() && !self.is_dynamic => {
                return Ok(Data::Bool(op == BinaryOp::Or).from(first.source));
            }
            Some(true) => return Ok(first),
            Some(false) => {
                let second = self.evaluate(right)?;
                // A fallback for an input that is left out still stands for that input.
                let code = self.resolver.code(node.file);
                let is_result = code.parent(node.id).is_some_and(|parent| matches!(code[parent], Node::Return(_)))
                    && node.to(code.owner(node.id)) == self.goal.function;
                let stands_in = first.data.is_absent() && matches!(first.source, Source::Input(_)) && !is_result;
                return Ok(if stands_in { second.data.from(first.source) } else { second });
            }
            None => {}
        }
        let second = self.evaluate(right)?;
        if let Some(result) = self.overloaded(node, op, &first, &second) {
            return Ok(result);
        }
        if op.is_equality() || op.is_ordering() {
            return self.compare(node, op, [first, second]);
        }
        if self.resolver.has_mark(node, Mark::KeyTest) {
            return Ok(self.has_member(&second, &first));
        }
        let operands = [first, second];
        if op == BinaryOp::Add && operands.iter().any(|operand| operand.data.family() == Some(Family::Text)) {
            return Ok(joined(&operands));
        }
        if let Some(absent) = operands.iter().find(|operand| operand.data.is_absent() && !self.is_dynamic) {
            return self.fail(node, absent);
        }
        let divides = matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
        let kind = self.plain_kind(&self.resolver.ty(node));
        let is_real = matches!(kind, Some(PrimitiveKind::Float { .. }));
        let data = match (&operands[0].data, &operands[1].data) {
            (_, Data::Int(0)) if divides && !self.is_dynamic && !is_real => return self.fail(node, &operands[1]),
            (&Data::Int(a), &Data::Int(b)) if !(is_real || (self.is_dynamic && op == BinaryOp::Divide)) => {
                self.fitted(node, whole_result(op, a, b))
            }
            (a, b) if let Some(result) = a.number().zip(b.number()).and_then(|(a, b)| real_result(op, a, b)) => {
                // The languages round constant expressions and narrow types differently.
                let is_exact = f64::from(result as f32) == result;
                if is_exact || self.is_dynamic { Data::Float(result) } else { Data::Opaque(Family::Scalar) }
            }
            (_, divisor) if divides && divisor.number().is_none() && !self.is_dynamic && !is_real => {
                self.may_fail(node).data
            }
            _ if op == BinaryOp::Add && kind == Some(PrimitiveKind::Text) => Data::Opaque(Family::Text),
            _ => Data::Opaque(Family::Scalar),
        };
        Ok(data.from(Source::of(&operands)))
    }

    fn compare(&mut self, node: NodeKey, op: BinaryOp, [a, b]: [Value; 2]) -> Flow {
        self.note_comparison(&a, &b);
        self.note_comparison(&b, &a);
        let holds = match (&a.data, &b.data) {
            (Data::Null, Data::Undefined) | (Data::Undefined, Data::Null) if op.is_equality() => {
                let is_strict = self.resolver.has_mark(node, Mark::StrictEquality);
                Some(is_strict != (op == BinaryOp::Equal))
            }
            (Data::Object(a), Data::Object(b))
                if op.is_equality() && !self.behaviour.has_zero_values && !self.has_extensions(node) =>
            {
                Some(std::rc::Rc::ptr_eq(a, b) == (op == BinaryOp::Equal))
            }
            _ if op.is_equality() => a.equals(&b).map(|is_equal| is_equal == (op == BinaryOp::Equal)),
            (Data::Null, _) if !self.is_dynamic => return self.fail(node, &a),
            (_, Data::Null) if !self.is_dynamic => return self.fail(node, &b),
            (Data::Int(a), Data::Int(b)) => Some(is_ordered(op, a.cmp(b))),
            (a, b) => {
                a.number().zip(b.number()).and_then(|(a, b)| a.partial_cmp(&b)).map(|order| is_ordered(op, order))
            }
        };
        let with_constant = a.source.is_constant() || b.source.is_constant();
        Ok(Data::truth(holds).from(if with_constant { Source::Constant(None) } else { Source::of(&[a, b]) }))
    }

    fn has_member(&mut self, holder: &Value, name: &Value) -> Value {
        let object = holder.data.object().filter(|object| !object.is_mock);
        let field = object.zip(name.data.text()).and_then(|(object, name)| self.field(object, sym(name)));
        [name, holder].into_iter().chain(&field).for_each(|value| self.lead(value, Vec::new()));
        Data::truth(field.map(|field| !matches!(field.data, Data::Undefined))).constant()
    }

    /// Notes the values of an input that would compare otherwise with `other`.
    pub(super) fn note_comparison(&mut self, input: &Value, other: &Value) {
        let around = |limit: i128| [limit, limit + 1, limit - 1].into_iter();
        let tries = match (input.source, &other.data) {
            (Source::LengthOf(_), &Data::Int(limit)) => {
                around(limit).filter_map(|length| usize::try_from(length).ok()).map(Choice::Length).collect()
            }
            (Source::Input(_), &Data::Int(limit)) => around(limit).map(Choice::Whole).collect(),
            (Source::Input(_), &(Data::Float(limit) | Data::Decimal(limit, _))) => {
                [limit, limit + 1.0, limit - 1.0].map(Choice::Real).into()
            }
            (Source::Input(_) | Source::Computed(_), Data::Text(text)) if input.data.text() == Some(text) => {
                vec![Choice::Text(super::texts::another(text).into())]
            }
            (Source::Input(_) | Source::Computed(_), Data::Text(text)) => vec![Choice::Text(text.clone())],
            // What is worked out from an input often grows or shrinks with it.
            (Source::Computed(Some(_)), &Data::Int(limit @ (..=-2 | 2..))) => {
                around(limit).map(Choice::Whole).collect()
            }
            _ => Vec::new(),
        };
        self.lead(input, tries);
    }

    fn plain_kind(&self, ty: &Ty) -> Option<PrimitiveKind> {
        ty.kind().or_else(|| self.resolver.underlying_of(ty).kind())
    }

    /// A whole number that is known only if the expression's type holds it.
    fn fitted(&self, node: NodeKey, value: Option<i128>) -> Data {
        let range = match self.plain_kind(&self.resolver.ty(node)) {
            _ if self.is_dynamic => i128::from(i32::MIN)..=(1 << 53),
            Some(kind) => kind.whole_range().unwrap_or(0..=0),
            None if self.behaviour.has_zero_values => 0..=i128::from(i64::MAX),
            None => i128::from(i32::MIN)..=i128::from(i32::MAX),
        };
        value.filter(|value| range.contains(value)).map_or(Data::Opaque(Family::Scalar), Data::Int)
    }

    pub(super) fn converted(&self, value: Value, ty: &Ty) -> Value {
        let data = match (&value.data, self.plain_kind(ty)) {
            (&Data::Int(whole), Some(kind)) if let Some(range) = kind.whole_range() => {
                if range.contains(&whole) {
                    Data::Int(whole)
                } else {
                    Data::Opaque(Family::Scalar)
                }
            }
            (data, Some(PrimitiveKind::Float { bits })) if let Some(real) = data.number() => {
                Data::Float(if bits == 32 { f64::from(real as f32) } else { real })
            }
            (Data::Text(_), Some(PrimitiveKind::Text)) | (Data::Bool(_), _) | (Data::Int(_) | Data::Null, None) => {
                return value;
            }
            (_, Some(PrimitiveKind::Text)) => Data::Opaque(Family::Text),
            (_, Some(PrimitiveKind::Any | PrimitiveKind::Error))
            | (Data::Closure(..) | Data::Stub(_) | Data::List(_) | Data::Map(_), _) => return value,
            (_, Some(_)) => Data::Opaque(Family::Scalar),
            (Data::Text(text), None) if matches!(ty, Ty::List(_)) => self.characters(text),
            (Data::Opaque(Family::Text), None) if matches!(ty, Ty::List(_)) => Data::Opaque(Family::List),
            _ => Data::Unknown,
        };
        data.from(value.source)
    }

    pub(super) fn length(&self, value: &Value) -> Value {
        let length = match &value.data {
            Data::Text(text) if self.behaviour.counts_bytes => Some(text.len()),
            Data::Text(text) => Some(text.encode_utf16().count()),
            Data::List(list) => Some(list.items.borrow().len()),
            Data::Buffer(text) => text.borrow().as_ref().map(|text| text.encode_utf16().count()),
            Data::Map(table) => table.entries.borrow().as_ref().map(Vec::len),
            Data::Optional(inner) => Some(usize::from(inner.is_some())),
            Data::Null => Some(0),
            _ => None,
        };
        let source = match value.source {
            Source::Input(slot) => Source::LengthOf(slot),
            other => Source::Computed(other.slot()),
        };
        length.map_or(Data::Opaque(Family::Scalar), |length| Data::Int(length as i128)).from(source)
    }
}

pub fn address_of(value: Value) -> Value {
    match value.data {
        Data::Object(object) => Data::Pointer(object).from(value.source),
        Data::Int(_) | Data::Float(_) | Data::Text(_) | Data::Bool(_) => Data::Cell(value.into()).computed(),
        _ => Data::Opaque(Family::Other).computed(),
    }
}

/// Only texts are joined: each language spells other values in its own way.
pub fn joined(parts: &[Value]) -> Value {
    let texts = parts.iter().map(|part| match &part.data {
        Data::Text(text) => Some(&**text),
        _ => None,
    });
    let text = texts.collect::<Option<String>>().filter(|text| text.len() < 1 << 16);
    text.map_or(Data::Opaque(Family::Text), |text| Data::Text(text.into())).from(Source::of(parts))
}

fn type_name(data: &Data) -> Option<&'static str> {
    Some(match data {
        Data::Undefined => "undefined",
        Data::Bool(_) => "boolean",
        Data::Int(_) | Data::Float(_) => "number",
        Data::Text(_) | Data::Opaque(Family::Text) => "string",
        Data::Closure(..) | Data::Stub(_) => "function",
        Data::Null
        | Data::List(_)
        | Data::Map(_)
        | Data::Pattern(..)
        | Data::Object(_)
        | Data::Error { .. }
        | Data::Opaque(Family::List | Family::Map) => "object",
        _ => return None,
    })
}

fn is_ordered(op: BinaryOp, order: Ordering) -> bool {
    match op {
        BinaryOp::Less => order.is_lt(),
        BinaryOp::LessOrEqual => order.is_le(),
        BinaryOp::Greater => order.is_gt(),
        _ => order.is_ge(),
    }
}

fn whole_result(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    let shift = || u32::try_from(b).ok().filter(|&by| by < 63 && a >= 0);
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Subtract => a.checked_sub(b),
        BinaryOp::Multiply => a.checked_mul(b),
        BinaryOp::Divide => a.checked_div(b),
        BinaryOp::Remainder => a.checked_rem(b),
        BinaryOp::Power => a.checked_pow(shift()?),
        BinaryOp::ShiftLeft => a.checked_mul(1 << shift()?),
        BinaryOp::ShiftRight => Some(a >> shift()?),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        _ => None,
    }
}

fn real_result(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        _ => return None,
    };
    result.is_finite().then_some(result)
}
