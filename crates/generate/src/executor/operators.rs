//! Executes operators and conversions, and records which inputs were compared with what. The arithmetic itself is in
//! [`lacuna_semantic::eval::scalar`].

use lacuna_ir::{BinaryOp, Mark, Node, NodeKey, PrimitiveKind, UnaryOp, sym};
use lacuna_language::library::{Family, Operation};
use lacuna_language::rules::{Equality, Numbers, Truthiness};
use lacuna_semantic::eval::scalar::{Arithmetic, Scalar, fits_single_precision};
use lacuna_semantic::resolve::{Callee, Ty};

use super::conversions::as_date;
use super::error_chains::named_value_choice;
use super::times::comparable_span;
use super::{Data, Fact, Flow, ForeignOrigin, PathExecutor, Source, Value};
use crate::inputs::Choice;

impl PathExecutor<'_> {
    pub(super) fn unary(&mut self, node: NodeKey, op: UnaryOp, operand: Value) -> Flow {
        let source = Source::of(std::slice::from_ref(&operand));
        Ok(match (op, &operand.data) {
            (UnaryOp::Not, _) => Data::Bool(!self.holds(&operand)).from(source),
            (UnaryOp::AddressOf, Data::Buffer(_)) => operand,
            (UnaryOp::AddressOf, Data::Foreign(_)) if self.may_change_later(node) => {
                Data::Opaque(Family::Other).computed()
            }
            (UnaryOp::AddressOf, Data::Object(_) | Data::Opaque(_) | Data::Foreign(_) | Data::Unknown) => {
                address_of(operand)
            }
            (UnaryOp::AddressOf, Data::Int(_) | Data::Float(_) | Data::Text(_) | Data::Bool(_))
                if self.is_scenario() && !self.may_change_later(node) =>
            {
                address_of(operand)
            }
            (UnaryOp::Dereference, Data::Opaque(_) | Data::Foreign(_)) => Value::default(),
            (UnaryOp::Dereference, Data::Cell(inner)) => (**inner).clone(),
            (UnaryOp::Dereference, Data::Pointer(object)) => Data::Object(object.clone()).from(operand.source),
            (UnaryOp::Dereference, Data::Null) => return self.fail(node, &operand),
            (UnaryOp::AddressOf | UnaryOp::Dereference | UnaryOp::Receive, _) => self.may_fail(node),
            (UnaryOp::TypeOf, data) => {
                self.note_branch_input(&operand, Vec::new());
                type_name(data).map_or(Data::Opaque(Family::Text), |name| Data::Text(name.into())).from(source)
            }
            (UnaryOp::Negate, Data::Int(0)) if self.semantics.operators.numbers == Numbers::Doubles => {
                Data::Float(-0.0).from(source)
            }
            (UnaryOp::Negate, Data::Int(value)) => self.unless_overflowing(node, Some(-value)).from(source),
            (UnaryOp::Negate, Data::Float(value)) => Data::Float(-value).from(source),
            (UnaryOp::Plus, Data::Int(_) | Data::Float(_)) => operand,
            _ => Data::Opaque(Family::Scalar).from(source),
        })
    }

    /// Whether the variable whose address `node` takes may change afterwards: the function assigns to it further down,
    /// or hands the pointer straight to a library.
    fn may_change_later(&self, node: NodeKey) -> bool {
        let code = self.resolver.code(node.file);
        let spans = self.resolver.program.spans(node.file);
        let Node::Unary { operand, .. } = code[node.id] else { return true };
        let is_assignment = |other: lacuna_ir::NodeId| {
            spans[other].start > spans[node.id].start
                && code[other].last_name() == code[operand].last_name()
                && code.assignment_to(other).is_some()
        };
        let is_for_library = code.parent(node.id).is_some_and(|call| {
            matches!(code[call], Node::Call { .. })
                && !matches!(self.resolver.callee(node.to(call)), Callee::Functions { .. })
        });
        is_for_library
            || code[code.owner(node.id)].body.into_iter().flat_map(|body| code.descendants(body)).any(is_assignment)
    }

    /// Executes a binary operator. `node` has the type of the result.
    pub(super) fn binary(&mut self, node: NodeKey, op: BinaryOp, left: NodeKey, right: NodeKey) -> Flow {
        let first = self.evaluate(left)?;
        let settles = match op {
            BinaryOp::And => Some(!self.holds(&first)),
            BinaryOp::Or => Some(self.holds(&first)),
            // A function without a result returns `Unit`, which is not null.
            BinaryOp::Coalesce
                if matches!((&first.data, self.node(left)), (Data::Undefined, Node::Call { .. }))
                    && self.has_extensions(node) =>
            {
                Some(true)
            }
            BinaryOp::Coalesce if matches!(first.data, Data::Unknown) => Some(self.guess()),
            BinaryOp::Coalesce if self.is_scenario() => {
                self.note_branch_input(&first, Vec::new());
                Some(self.note_decision(!first.data.is_absent()))
            }
            BinaryOp::Coalesce => Some(!first.data.is_absent()),
            _ => None,
        };
        match settles {
            Some(true)
                if op != BinaryOp::Coalesce
                    && first.data.is_truthy().is_none()
                    && self.semantics.operators.truthiness != Truthiness::AnyValue =>
            {
                return Ok(Data::Bool(op == BinaryOp::Or).from(first.source));
            }
            Some(true) => return Ok(first),
            Some(false) => {
                let second = self.evaluate(right)?;
                // In `limit ?? 10`, the fallback for an omitted input still counts as that input.
                let code = self.resolver.code(node.file);
                let is_result = code.parent(node.id).is_some_and(|parent| matches!(code[parent], Node::Return(_)))
                    && node.to(code.owner(node.id)) == self.goal.function;
                let is_input = |value: &Value| matches!(value.source, Source::Input(_));
                let replaces_input = first.data.is_absent() && is_input(&first) && !is_input(&second) && !is_result;
                return Ok(if replaces_input { second.data.from(first.source) } else { second });
            }
            None => {}
        }
        let second = self.evaluate(right)?;
        if let Some(result) = self.overloaded(node, op, &first, &second)? {
            return Ok(result);
        }
        if op.is_equality() || op.is_ordering() {
            return self.compare(node, op, [first, second]);
        }
        if self.resolver.has_mark(node, Mark::KeyTest) {
            return Ok(self.has_member(&second, &first));
        }
        let operands = [first, second];
        if self.semantics.operators.applies_to_sequences
            && let Some(result) = self.on_sequences(node, op, &operands)
        {
            return result;
        }
        if op == BinaryOp::Add && operands.iter().any(|operand| operand.data.family() == Some(Family::Text)) {
            return Ok(self.joined([left, right].into_iter(), &operands));
        }
        if let Some(absent) =
            operands.iter().find(|operand| operand.data.is_absent() && !self.semantics.operators.coerces_operands)
        {
            return self.fail(node, absent);
        }
        if op == BinaryOp::Remainder
            && let Some(remainder) = self.remainder(node, &operands)
        {
            return Ok(remainder.from(Source::of(&operands)));
        }
        let result = self.arithmetic(node, op, &operands)?;
        if let (BinaryOp::Divide, Data::Int(0), [dividend, Value { data: Data::Int(divisor @ 2..), .. }]) =
            (op, &result, &operands)
            && let (Source::Input(slot), Data::Int(1..)) = (dividend.source, &dividend.data)
        {
            self.trace.too_small.push((slot, 2 * divisor + divisor / 2));
        }
        Ok(result.from(Source::of(&operands)))
    }

    /// Executes an operator whose operands are not both numbers, in a language that converts neither. `None` leaves it to
    /// arithmetic and to the joining of strings.
    fn on_sequences(&mut self, node: NodeKey, op: BinaryOp, operands: &[Value; 2]) -> Option<Flow> {
        let source = Source::of(operands);
        let is_decimal = |value: &Value| matches!(value.data, Data::Decimal(..));
        Some(match (op, operands.each_ref().map(|operand| operand.data.family())) {
            _ if operands.iter().any(|operand| operand.data.is_absent()) => return None,
            // The digits of an exact decimal depend on those of its operands.
            _ if operands.iter().any(is_decimal) => Ok(Data::Opaque(Family::Scalar).from(source)),
            (_, [Some(Family::Scalar), Some(Family::Scalar)])
            | (BinaryOp::Add, [Some(Family::Text), Some(Family::Text)]) => return None,
            (BinaryOp::Add, [Some(Family::List), Some(Family::List)]) => {
                let joined = operands[0]
                    .data
                    .items()
                    .zip(operands[1].data.items())
                    .map(|(first, second)| [first, second].concat());
                let is_plain =
                    operands.iter().all(|it| matches!(&it.data, Data::List(list) if list.library_type.is_none()));
                Ok(joined.filter(|_| is_plain).map_or(Data::Opaque(Family::List), Data::list).from(source))
            }
            (BinaryOp::Multiply, [Some(Family::Text), Some(Family::Scalar)]) => {
                self.apply(node, Operation::Repeats, operands)
            }
            (BinaryOp::Remainder, [Some(Family::Text), _]) => Ok(Data::Opaque(Family::Text).from(source)),
            (
                _,
                [Some(Family::Text), Some(Family::Scalar)] | [Some(Family::Scalar | Family::Text), Some(Family::Text)],
            ) => {
                // Only an input can change its form, so what is added to any other string has to be a string too.
                let is_fixed_text = |it: &Value| it.data.text().is_some() && !matches!(it.source, Source::Input(_));
                let is_joined = op == BinaryOp::Add && operands.iter().any(is_fixed_text);
                let usage = if is_joined { super::Usage::Text } else { super::Usage::Number };
                operands.iter().for_each(|operand| self.note_usage(operand, usage));
                self.fail(node, &operands[0])
            }
            _ => Ok(self.may_fail(node)),
        })
    }

    /// Tells the search how to make an input a multiple of a whole number, or no multiple of it. Returns the remainder
    /// of a float that is a number of quarters, which every language computes alike.
    fn remainder(&mut self, node: NodeKey, [dividend, divisor]: &[Value; 2]) -> Option<Data> {
        let (&Data::Int(factor @ 2..), Source::Input(_)) = (&divisor.data, dividend.source) else { return None };
        let number =
            dividend.data.number().filter(|it| self.is_scenario() && *it >= 0.0 && (it * 4.0).fract() == 0.0)?;
        let remainder = number % factor as f64;
        self.trace.last_node = Some(node);
        self.note_branch_input(dividend, vec![Choice::Integer(2 * factor), Choice::Integer(2 * factor + 1)]);
        self.note_fact(dividend, Fact::IsMultiple(factor, remainder == 0.0));
        matches!(dividend.data, Data::Float(_)).then_some(Data::Float(remainder))
    }

    /// The result of an arithmetic operator. A result that overflows or may be rounded is unknown, so that no generated
    /// test relies on it.
    fn arithmetic(&mut self, node: NodeKey, op: BinaryOp, [left, right]: &[Value; 2]) -> Flow<Data> {
        let kind = self.plain_kind(&self.resolver.ty(node));
        let arithmetic = Arithmetic { rules: &self.semantics.operators, kind };
        if arithmetic.fails_on_zero(op) {
            if matches!(right.data, Data::Int(0)) {
                return self.fail(node, right);
            }
            if right.data.number().is_none() {
                return Ok(self.may_fail(node).data);
            }
        }
        let exact = left.data.scalar().zip(right.data.scalar()).and_then(|(left, right)| {
            arithmetic.exact(op, &left, &right).filter(|result| is_portable(op, &left, &right, result))
        });
        Ok(match exact {
            Some(Scalar::Int(result)) => self.unless_overflowing(node, Some(result)),
            // The languages round constant expressions and narrow types differently.
            Some(Scalar::Float(result))
                if arithmetic.rules.numbers != Numbers::FixedWidth
                    || fits_single_precision(result)
                    || kind == Some(PrimitiveKind::Float { bits: 64 }) && !self.library.exact_constants =>
            {
                Data::Float(result)
            }
            None if op == BinaryOp::Add && kind == Some(PrimitiveKind::Text) => Data::Opaque(Family::Text),
            _ => Data::Opaque(Family::Scalar),
        })
    }

    pub(super) fn compare(&mut self, node: NodeKey, op: BinaryOp, [a, b]: [Value; 2]) -> Flow {
        let has_date = [&a, &b].iter().any(|value| matches!(value.data, Data::Foreign(_)));
        if op.is_ordering()
            && has_date
            && !self.trace.has_changed_date
            && let Some((a, b)) = as_date(&a).zip(as_date(&b))
            && self.semantics.operators.coerces_operands
        {
            let order = self.compare_times(node, &a, &b).map(|order| Scalar::Int(order as i128));
            return Ok(Data::truth(order.and_then(|order| order.is_ordered(op, &Scalar::Int(0)))).constant());
        }
        if op.is_ordering() && has_date && self.has_extensions(node) {
            let order = self.compare_times(node, &a, &b).map(|order| Scalar::Int(order as i128));
            return Ok(Data::truth(order.and_then(|order| order.is_ordered(op, &Scalar::Int(0)))).constant());
        }
        let [a, b] =
            [(&a, &b), (&b, &a)].map(|(own, other)| comparable_span(own, other).unwrap_or_else(|| own.clone()));
        self.note_comparison(&a, &b);
        self.note_comparison(&b, &a);
        self.note_relation(node, op, &a, &b);
        let holds = match (&a.data, &b.data) {
            (Data::Null, Data::Undefined) | (Data::Undefined, Data::Null) if op.is_equality() => {
                let is_strict = self.resolver.has_mark(node, Mark::StrictEquality);
                Some(is_strict != (op == BinaryOp::Equal))
            }
            (Data::Object(a), Data::Object(b))
                if op.is_equality() && self.resolver.semantics(node.file).operators.equality == Equality::Identity =>
            {
                Some(std::rc::Rc::ptr_eq(a, b) == (op == BinaryOp::Equal))
            }
            (Data::Object(a), Data::Object(b))
                if op.is_equality() && self.resolver.has_mark(node, Mark::StrictEquality) =>
            {
                Some(std::rc::Rc::ptr_eq(a, b) == (op == BinaryOp::Equal))
            }
            // A constant of an enum that extends a plain type equals its value.
            (Data::Object(constant), plain) | (plain, Data::Object(constant))
                if self.semantics.typing.erased
                    && constant.is_variant()
                    && plain.scalar().is_some()
                    && !plain.is_absent() =>
            {
                None
            }
            (Data::Text(_), other) | (other, Data::Text(_))
                if op.is_ordering() && !self.semantics.operators.coerces_operands && other.number().is_some() =>
            {
                [&a, &b].into_iter().for_each(|operand| self.note_usage(operand, super::Usage::Number));
                return self.fail(node, &a);
            }
            _ if op.is_equality() => self
                .compare_objects(node, &a, &b)?
                .or_else(|| self.are_equal(&a, &b))
                .map(|is_equal| is_equal == (op == BinaryOp::Equal)),
            (Data::Null, _) if !self.semantics.operators.coerces_operands => return self.fail(node, &a),
            (_, Data::Null) if !self.semantics.operators.coerces_operands => return self.fail(node, &b),
            (a, b) => a.scalar().zip(b.scalar()).and_then(|(a, b)| a.is_ordered(op, &b)),
        };
        let with_constant = a.source.is_constant() || b.source.is_constant();
        Ok(Data::truth(holds).from(if with_constant { Source::Constant(None) } else { Source::of(&[a, b]) }))
    }

    fn has_member(&mut self, holder: &Value, name: &Value) -> Value {
        let object = holder.data.object().filter(|object| !object.is_mock);
        let field = object.zip(name.data.text()).and_then(|(object, name)| self.field(object, sym(name)));
        [name, holder].into_iter().chain(&field).for_each(|value| self.note_branch_input(value, Vec::new()));
        Data::truth(field.map(|field| !matches!(field.data, Data::Undefined))).constant()
    }

    /// Records `input` as a branch input, with values that would compare differently with `other`.
    pub(super) fn note_comparison(&mut self, input: &Value, other: &Value) {
        if input.data.object().is_some_and(|it| !it.is_mock) && other.data.text().is_some() {
            self.note_usage(input, super::Usage::Printed);
        }
        let around = |limit: i128| [limit, limit + 1, limit - 1].into_iter();
        let tries = match (input.source, &other.data) {
            _ if self.is_scenario()
                && let Some(choice) = named_value_choice(input, &other.data) =>
            {
                vec![choice]
            }
            (Source::LengthOf(_), &Data::Int(limit)) => {
                around(limit).filter_map(|length| usize::try_from(length).ok()).map(Choice::Length).collect()
            }
            (Source::Input(_), &Data::Int(limit)) => around(limit).map(Choice::Integer).collect(),
            (Source::Input(_), &(Data::Float(limit) | Data::Decimal(limit, _))) => {
                [limit, limit + 1.0, limit - 1.0].map(Choice::Float).into()
            }
            (Source::Input(_) | Source::Computed(_), Data::Text(text)) if input.data.text() == Some(text) => {
                vec![if self.is_scenario() {
                    Choice::Another
                } else {
                    Choice::Text(super::strings::another(text).into())
                }]
            }
            (Source::Input(_) | Source::Computed(_), Data::Text(text)) => vec![Choice::Text(text.clone())],
            (Source::Input(_), Data::Foreign(other)) => match &other.origin {
                ForeignOrigin::Call { operands, .. } if let [Value { data: Data::Text(text), .. }] = &operands[..] => {
                    vec![Choice::Text(text.clone()), Choice::Another]
                }
                _ => Vec::new(),
            },
            // A value that is computed from an input often grows or shrinks with it.
            (Source::Computed(Some(_)), &Data::Int(limit @ (..=-2 | 2..))) => {
                around(limit).map(Choice::Integer).collect()
            }
            _ => Vec::new(),
        };
        self.note_branch_input(input, tries);
    }

    /// Concatenates the values of the expressions `nodes`. Beyond strings, integers and booleans the result is unknown,
    /// as each language formats other values differently.
    pub(super) fn joined(&self, nodes: impl Iterator<Item = NodeKey>, parts: &[Value]) -> Value {
        let strings = nodes.zip(parts).map(|(node, part)| match (&part.data, self.resolver.ty(node).core().kind()) {
            (Data::Text(text), _) => Some(text.to_string()),
            (Data::Bool(value), _) => Some(self.semantics.keywords.boolean(*value).into()),
            // A character is held as its code, so only the static type tells it from a number.
            (Data::Int(whole), Some(PrimitiveKind::Int { .. } | PrimitiveKind::Number)) => Some(whole.to_string()),
            (Data::Int(whole), _) if self.semantics.operators.numbers != Numbers::FixedWidth => Some(whole.to_string()),
            (&Data::Int(code), Some(PrimitiveKind::Char)) => char::from_u32(code.try_into().ok()?).map(String::from),
            _ => None,
        });
        let text = strings.collect::<Option<String>>().filter(|text| text.len() < 1 << 16);
        text.map_or(Data::Opaque(Family::Text), |text| Data::Text(text.into())).from(Source::of(parts))
    }

    fn plain_kind(&self, ty: &Ty) -> Option<PrimitiveKind> {
        ty.kind().or_else(|| self.resolver.underlying_of(ty).kind())
    }

    /// An integer result, which becomes unknown if it overflows the expression's type.
    fn unless_overflowing(&self, node: NodeKey, value: Option<i128>) -> Data {
        let range = match self.plain_kind(&self.resolver.ty(node)) {
            _ if self.semantics.operators.numbers == Numbers::Doubles => i128::from(i32::MIN)..=(1 << 53),
            _ if self.semantics.operators.numbers == Numbers::Unbounded => i64::MIN.into()..=i64::MAX.into(),
            Some(kind) => kind.exact_integers().unwrap_or(0..=0),
            None if self.library.exact_constants => 0..=i128::from(i64::MAX),
            None => i128::from(i32::MIN)..=i128::from(i32::MAX),
        };
        value.filter(|value| range.contains(value)).map_or(Data::Opaque(Family::Scalar), Data::Int)
    }

    pub(super) fn converted(&self, mut value: Value, ty: &Ty) -> Value {
        // A request's JSON is the same as bytes and as a string.
        if value.data.client_part().is_some() {
            return value;
        }
        // A constant of another type cannot stand for the result.
        if matches!(value.source, Source::Constant(Some(var)) if self.semantics.objects.struct_literals && self.resolver.var_ty(var) != *ty)
        {
            value.source = Source::Constant(None);
        }
        let data =
            match (&value.data, self.plain_kind(ty)) {
                (&Data::Int(whole), Some(kind)) if let Some(range) = kind.exact_integers() => {
                    if range.contains(&whole) { Data::Int(whole) } else { Data::Opaque(Family::Scalar) }
                }
                (&Data::Float(real), Some(kind @ PrimitiveKind::Int { .. }))
                    if kind
                        .exact_integers()
                        .is_some_and(|range| real.is_finite() && range.contains(&(real as i128))) =>
                {
                    Data::Int(real as i128)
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
            Data::Text(text) => Some((self.library.text_length)(text)),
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
        Data::Foreign(ref foreign) if foreign.family == Family::Harmless => Data::Cell(value.into()).computed(),
        _ => Data::Opaque(Family::Other).computed(),
    }
}

fn type_name(data: &Data) -> Option<&'static str> {
    Some(match data {
        _ if let Some(scalar) = data.scalar() => scalar.type_name(),
        Data::Opaque(Family::Text) => "string",
        Data::Closure(..) | Data::Stub(_) => "function",
        Data::List(_)
        | Data::Map(_)
        | Data::Pattern(..)
        | Data::Object(_)
        | Data::Error { .. }
        | Data::Opaque(Family::List | Family::Map) => "object",
        _ => return None,
    })
}

/// Whether every platform computes this result. Shifts of negative numbers or by a whole word differ between languages,
/// and so do the last digits of a float's power or remainder.
fn is_portable(op: BinaryOp, left: &Scalar, right: &Scalar, result: &Scalar) -> bool {
    match (op, result) {
        (BinaryOp::Remainder | BinaryOp::Power, Scalar::Float(_)) => false,
        (_, Scalar::Float(result)) => result.is_finite(),
        (BinaryOp::Power | BinaryOp::ShiftLeft | BinaryOp::ShiftRight, _) => {
            matches!((left, right), (Scalar::Int(0..), Scalar::Int(..63)))
        }
        _ => true,
    }
}
