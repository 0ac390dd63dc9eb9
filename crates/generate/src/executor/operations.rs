//! Applies an operation of the library table to its operands, or hands it to the module for its kind of value.

use std::hash::BuildHasher;

use itertools::Itertools;
use lacuna_ir::{BinaryOp, Modifiers, Node, NodeKey, UnaryOp};
use lacuna_language::library::{Family, Operation, Publishing};
use lacuna_semantic::cases::errors;
use rustc_hash::FxBuildHasher;

use super::library::decimal;
use super::strings::buffer;
use super::{Data, Exit, Flow, ForeignOrigin, PathExecutor, Point, Source, Value};
use crate::inputs::Choice;

/// A string that is repeated more often than this, or a longer range, is not built.
const MAX_REPEATED: f64 = 256.0;

impl PathExecutor<'_> {
    pub(super) fn apply(&mut self, node: NodeKey, operation: Operation, operands: &[Value]) -> Flow {
        self.check_operands(node, operation, operands)?;
        let iterates = matches!(operation, Operation::Visits(_) | Operation::Sequence(_) | Operation::Copy);
        if let [whole, rest @ ..] = operands
            && iterates
            && self.semantics.collections.iterates_keys
            && matches!(&whole.data, Data::Map(table) if !table.is_set)
        {
            if operation == Operation::Sequence(lacuna_language::library::Sequence::ToMap) {
                return self.apply(node, Operation::NewMap, operands);
            }
            let keys = self.on_map(node, Operation::Keys, whole, &[]);
            return self.apply(node, operation, &[&[keys], rest].concat());
        }
        let first = &operands.first().cloned().unwrap_or(Data::Undefined.constant());
        let rest = operands.get(1..).unwrap_or_default();
        let zero = Data::Int(0).constant();
        let data = match operation {
            Operation::Push | Operation::Copy | Operation::At | Operation::Rearranges
                if first.data.family() == Some(Family::Buffer) =>
            {
                return self.on_buffer(node, operation, first, rest);
            }
            Operation::NewBuffer => {
                let is_empty = matches!(first.data, Data::Undefined | Data::Int(_));
                buffer(if is_empty { Some("") } else { first.data.text() })
            }
            Operation::Returns(family) | Operation::AlwaysReturns(family) => Data::Opaque(family),
            Operation::ValueObject | Operation::Validated { .. } | Operation::PageRequest => {
                Data::Opaque(Family::Harmless)
            }
            Operation::Operand(..)
            | Operation::ToText
            | Operation::Name
            | Operation::FirstPresent
            | Operation::EqualsIgnoringCase => {
                return self.on_value(node, operation, operands);
            }
            Operation::Derives(method) if matches!(first.data, Data::Foreign(_)) => {
                Data::foreign(Family::Harmless, ForeignOrigin::Derived(method, operands.to_vec()))
            }
            Operation::Derives(_) => Data::Opaque(Family::Harmless),
            Operation::InAmbient(context) => return self.on_ambient(node, context, operands),
            Operation::Truth(value) => return Ok(Data::Bool(value).constant()),
            Operation::Assembles(class, overloads) => super::structures::assemble(class, overloads, operands),
            Operation::Time(operation) => return self.on_time(node, operation, operands),
            Operation::Decimals(operation) => return Ok(self.on_decimals(node, operation, operands)),
            Operation::Aggregates(how) => return self.aggregate(node, how, first, rest),
            Operation::Collector(how) => {
                Data::foreign(Family::Harmless, ForeignOrigin::Collector(how, operands.to_vec()))
            }
            Operation::Join => {
                let items = if let [only] = rest
                    && let Some(items) = only.data.items()
                {
                    items
                } else {
                    rest.to_vec()
                };
                super::aggregates::joined(&items, &operands[..1]).unwrap_or(Data::Opaque(Family::Text))
            }
            Operation::Publishes(how @ (Publishing::Awaits(_) | Publishing::AwaitsAll)) => {
                return self.await_publisher(node, how, first);
            }
            Operation::Publishes(how) => Data::Publisher(node, how, operands.into()),
            Operation::Identity => Data::Identity,
            Operation::LookupOrStore => return self.look_up_or_store(node, first, rest),
            Operation::Format => return Ok(self.formatted(operands)),
            Operation::Message => {
                let message = first.data.error_details().and_then(|details| details.message.clone());
                message.map_or(Data::Opaque(Family::Text), Data::Text)
            }
            Operation::ReturnsNull => Data::Null,
            Operation::Rejects => return self.reject(node, first),
            Operation::NewRecord if first.data.is_absent() => Data::record(None, []),
            Operation::NewRecord => Data::Opaque(Family::Other),
            Operation::Succeeds(family) => Data::Tuple([Data::Opaque(family).computed(), Data::Null.constant()].into()),
            Operation::SucceedsUpTo(limit) => match operands.last() {
                Some(Value { data: Data::Int(cost), .. }) if *cost <= limit => {
                    return self.apply(node, Operation::Succeeds(Family::List), operands);
                }
                cost => {
                    cost.inspect(|cost| self.note_branch_input(cost, vec![Choice::Integer(limit)]));
                    return self.fail(node, &Value::default());
                }
            },
            Operation::Converts(how) => return self.convert(node, how, operands),
            Operation::FindsPosition => return self.find_position(node, first, rest),
            Operation::Splices => return Ok(self.splice(node, first, rest)),
            Operation::AssignsFields => return self.assign_fields(node, first, rest),
            Operation::CopiesProperties => return self.copy_properties(node, first, rest),
            Operation::Resolves if self.is_scenario() && self.waiting_at(node) != super::promises::Waiting::No => {
                return self.promised(node, |_| Ok(first.clone()));
            }
            Operation::Resolves | Operation::ConvertsToClass(_) => Data::Unknown,
            Operation::Exchange(_) | Operation::Continues { .. } => return Ok(self.may_fail(node)),
            Operation::Concurrency(operation) => return self.on_concurrency(node, operation, operands),
            Operation::Prints(print) => return Ok(self.print(node, print, operands)),
            Operation::ParsesSample(ty) => return Ok(self.parse_sample(node, ty, first)),
            Operation::Same => return Ok(first.clone()),
            Operation::Requires(path) | Operation::RequiresPresent(path) | Operation::RequiresFilled(path) => {
                return self.require(node, operation, path, first, rest);
            }
            Operation::Passes { as_this, gives_result } => {
                let result = match rest {
                    [Value { data: Data::Closure(block, scope), .. }] if as_this => {
                        self.invoke(*block, Some(first.clone()), scope.clone(), Vec::new())?
                    }
                    [function] => self.call_back(node, function, vec![first.clone()])?,
                    _ => self.may_fail(node),
                };
                return Ok(if gives_result { result } else { first.clone() });
            }
            Operation::Not(test) => {
                let opposite = self.apply(node, *test, operands)?;
                return self.unary(node, UnaryOp::Not, opposite);
            }
            Operation::AbsentOr(_) if first.data.is_absent() => {
                self.note_branch_input(first, Vec::new());
                return Ok(Data::Bool(true).constant());
            }
            Operation::AbsentOr(test) | Operation::OnPresent(test) => return self.apply(node, *test, operands),
            Operation::WithOperands(count, own, other) => {
                return self.apply(node, if operands.len() == count { *own } else { *other }, operands);
            }
            Operation::Concatenates => {
                let parts: Option<String> = operands.iter().map(|operand| operand.data.text()).collect();
                parts.map_or(Data::Opaque(Family::Text), |text| Data::Text(text.into()))
            }
            Operation::Length => return Ok(self.length(first)),
            Operation::IsEmpty => {
                let length = self.length(first);
                self.note_comparison(&length, &zero);
                return Ok(Data::truth(length.equals(&zero)).constant());
            }
            Operation::Equals => {
                let other = rest.first().cloned().unwrap_or_default();
                self.note_comparison(first, &other);
                self.note_comparison(&other, first);
                self.note_relation(node, BinaryOp::Equal, first, &other);
                // Boxed numbers of different types are never equal.
                let is_equal = match (&first.data, &other.data) {
                    // Decimals that differ in scale are not equal.
                    (Data::Decimal(_, ours), Data::Decimal(_, theirs)) => {
                        return Ok(compared(Some(ours == theirs), first, &other));
                    }
                    _ => first.equals(&other),
                };
                let is_equal = is_equal.filter(|&it| !it || first.data.number().is_none() || self.has_one_type(node));
                return Ok(compared(is_equal, first, &other));
            }
            Operation::Compares | Operation::IsNegative | Operation::IsZero => {
                let other = rest.first().unwrap_or(&zero);
                self.note_comparison(first, other);
                self.note_comparison(other, first);
                self.note_relation(node, BinaryOp::Less, first, other);
                let order = first.data.number().zip(other.data.number()).and_then(|(a, b)| a.partial_cmp(&b));
                return Ok(match operation {
                    Operation::IsNegative => compared(order.map(|order| order.is_lt()), first, other),
                    Operation::IsZero => compared(order.map(|order| order.is_eq()), first, other),
                    _ => order.map_or(Data::Opaque(Family::Scalar), |order| Data::Int(order as i128)).computed(),
                });
            }
            Operation::Decimal if let Some(made) = self.decimal_of(node, operands) => return Ok(made),
            Operation::Decimal | Operation::DurationOf(_) | Operation::DurationIn(_) => {
                return Ok(converted(operation, operands));
            }
            Operation::ClassOf => {
                match first.data.object().and_then(|object| object.ty).filter(|_| !first.data.is_mock()) {
                    Some(ty) => Data::Int(FxBuildHasher.hash_one(ty).into()),
                    None => Data::Opaque(Family::Harmless),
                }
            }
            Operation::IsList => {
                self.note_branch_input(first, Vec::new());
                let is_known = !matches!(first.data, Data::Unknown | Data::Opaque(Family::Other | Family::Harmless));
                Data::truth((is_known && !first.data.is_mock()).then(|| first.data.family() == Some(Family::List)))
            }
            Operation::ParsesFloat(error) => match &first.data {
                data if let Some(number) = data.number() => Data::Float(number),
                Data::Text(text) => match text.trim().parse() {
                    Ok(number) => Data::Float(number),
                    Err(_) if text.contains('_') => return Ok(self.may_fail(node)),
                    Err(_) => {
                        self.note_branch_input(first, vec![Choice::Text("1.5".into())]);
                        return Err(Exit::Throw(Data::error(lacuna_ir::sym(error), None).computed()));
                    }
                },
                _ => return Ok(self.may_fail(node)),
            },
            Operation::FieldsAsMap => {
                let Some(object) = first.data.object().filter(|it| !it.is_mock && !it.is_open.get()) else {
                    return Ok(self.may_fail(node));
                };
                let fields = object.entries();
                fields.iter().for_each(|(name, value)| self.note_read(object, *name, value));
                let is_flat =
                    fields.iter().all(|(_, it)| it.data.scalar().is_some() || matches!(it.data, Data::Foreign(_)));
                let entry =
                    |(name, value): (lacuna_ir::Sym, Value)| (Data::Text(name.as_str().into()).constant(), value);
                if is_flat {
                    Data::table(fields.into_iter().map(entry).collect(), false, false)
                } else {
                    Data::Opaque(Family::Map)
                }
            }
            Operation::IsCode => Data::truth(match first.data {
                Data::Null | Data::Bool(_) | Data::Int(_) | Data::Float(_) | Data::Text(_) | Data::Map(_) => {
                    Some(false)
                }
                Data::List(ref list) if list.library_type != Some(super::value::ITERABLE) => Some(false),
                _ => None,
            }),
            Operation::Range
                if let [bounds @ .., Value { data: Data::Int(end), .. }] = operands
                    && let Some(start) = match bounds {
                        [] => Some(0),
                        [Value { data: Data::Int(start), .. }] => Some(*start),
                        _ => None,
                    }
                    && end - start <= MAX_REPEATED as i128 =>
            {
                Data::sequence((start..*end).map(|at| Data::Int(at).computed()).collect(), super::value::ITERABLE)
            }
            Operation::At => return self.element(node, first, rest.first().unwrap_or(&Value::default())),
            Operation::ListOf if operands.iter().any(|operand| operand.data.family() == Some(Family::List)) => {
                Data::Opaque(Family::List)
            }
            Operation::ListOf => return Ok(Data::list(operands.to_vec()).from(Source::of(operands))),
            Operation::MapOf
            | Operation::SetOf
            | Operation::NewMap
            | Operation::NewSet
            | Operation::MapOfPairs
            | Operation::MutableSetOf => super::collections::table(operation, operands),
            Operation::Copy
            | Operation::Append
            | Operation::Push
            | Operation::Part
            | Operation::Slice
            | Operation::Rearranges => return self.on_list(node, operation, first, rest),
            Operation::Lookup
            | Operation::Stores
            | Operation::Removes
            | Operation::Keys
            | Operation::Values
            | Operation::EntriesAs(_)
            | Operation::Entries => return Ok(self.on_map(node, operation, first, rest)),
            Operation::Wraps | Operation::First | Operation::IsPresent | Operation::Unwraps | Operation::OrElse => {
                return self.on_optional(node, operation, first, rest);
            }
            Operation::Sequence(function) => return self.on_sequence(node, function, first, rest),
            Operation::Scope(function) => return self.on_scope(node, function, operands),
            Operation::Contains
                if let [value] = rest
                    && let Some(result) = self.is_in_range(node, first, value)? =>
            {
                return Ok(result);
            }
            Operation::Visits(how) => return self.visit(node, how, first, rest),
            Operation::Contains if first.data.family() != Some(Family::Text) => {
                let found = self.look_up(first, rest.first().unwrap_or(&Value::default()));
                return Ok(
                    Data::truth(found.map(|found| found.is_some())).from(Source::of(std::slice::from_ref(first)))
                );
            }
            Operation::Repeats => match rest.first().map(|count| (count, count.data.number())) {
                Some((count, Some(..0.0))) => return self.fail(node, count),
                Some((_, Some(count @ ..=MAX_REPEATED))) if let Some(text) = first.data.text() => {
                    Data::Text(text.repeat(count as usize).into())
                }
                Some((_, Some(_))) => first.data.opaque(),
                _ => return Ok(self.may_fail(node)),
            },
            Operation::ReplacesAll { is_pattern } => self.replace_all(first, rest, is_pattern),
            Operation::Parses(error) => return self.parse(node, error, first, rest),
            Operation::Compiles | Operation::Matcher | Operation::Matches { .. } => {
                self.on_pattern(operation, first, rest)
            }
            Operation::Min
            | Operation::Max
            | Operation::Abs
            | Operation::IsNaN
            | Operation::IsFinite
            | Operation::IsInteger => {
                if operation == Operation::IsInteger {
                    self.note_branch_input(first, vec![Choice::Float(1.5), Choice::Integer(1)]);
                }
                on_numbers(operation, operands)
            }
            Operation::ReturnsNullable
            | Operation::Error
            | Operation::OnErrors(_)
            | Operation::Make
            | Operation::PointerToZero
            | Operation::Digits(_) => Data::Unknown,
            // Only the constant evaluator computes these operations. The executor does not.
            Operation::Reads
            | Operation::Floor
            | Operation::Ceil
            | Operation::ToInteger
            | Operation::CharacterCount
            | Operation::ListOfOperands
            | Operation::LabelledRow
            | Operation::Copies
            | Operation::NewListOfLength
            | Operation::ListFrom
            | Operation::Range
            | Operation::RangeClosed
            | Operation::Fill => return Ok(self.may_fail(node)),
            Operation::IsBlank
            | Operation::Trim
            | Operation::LowerCase
            | Operation::UpperCase
            | Operation::Contains
            | Operation::StartsWith
            | Operation::EndsWith
            | Operation::IndexOf
            | Operation::Split
            | Operation::Replaces => {
                return Ok(self.on_text(operation, first, rest));
            }
        };
        Ok(data.from(Source::Computed(operands.iter().find_map(|operand| operand.source.slot()))))
    }

    /// Whether the operands of a call such as `a.equals(b)` or `Objects.equals(a, b)` are primitives of one kind.
    fn has_one_type(&self, call: NodeKey) -> bool {
        let code = self.resolver.code(call.file);
        let operands = code.receiver(call.id).into_iter().chain(code.arguments(call.id).iter().copied());
        let kinds = operands.map(|operand| self.resolver.ty(call.to(operand)).kind()).collect_vec();
        matches!(kinds[..], [.., Some(first), Some(second)] if first == second)
    }

    /// Executes `Promise.reject`. Returning its result counts as throwing if the caller awaits the function.
    fn reject(&mut self, node: NodeKey, error: &Value) -> Flow {
        let code = self.resolver.code(node.file);
        let function = node.to(code.owner(node.id));
        let is_awaited = code[function.id].modifiers.contains(Modifiers::ASYNC)
            || (self.depth == 1 && errors::only_rejects(self.resolver, function));
        match code.parent(node.id).filter(|&parent| is_awaited && matches!(code[parent], Node::Return(_))) {
            Some(statement) => {
                self.note_failure(node.to(statement));
                self.trace.has_rejected = true;
                Err(Exit::Throw(error.clone()))
            }
            None => Ok(self.may_fail(node)),
        }
    }

    /// Executes a precondition such as `requireNotNull`, which throws the exception `error` if it is not met.
    fn require(&mut self, node: NodeKey, operation: Operation, error: &str, value: &Value, message: &[Value]) -> Flow {
        let is_met = match operation {
            Operation::Requires(_) => self.holds(value),
            _ if matches!(value.data, Data::Unknown) => !self.guess(),
            Operation::RequiresFilled(_) if !value.data.is_absent() => self.holds(&self.length(value)),
            _ => {
                self.note_branch_input(value, Vec::new());
                self.note_point(Point::Decision(node, !value.data.is_absent()));
                !value.data.is_absent()
            }
        };
        if is_met {
            return Ok(value.clone());
        }
        self.note_failure(node);
        Err(Exit::Throw(self.precondition_error(node, error, message)))
    }
}

/// The result of a comparison. If either side is a constant, so is the result, since the other side has already been
/// recorded as a branch input.
fn compared(holds: Option<bool>, one: &Value, other: &Value) -> Value {
    let is_constant = one.source.is_constant() || other.source.is_constant();
    Data::truth(holds).from(if is_constant { Source::Constant(None) } else { Source::Computed(one.source.slot()) })
}

fn converted(operation: Operation, operands: &[Value]) -> Value {
    let data = match (operation, operands.iter().map(|operand| &operand.data).exactly_one().ok()) {
        (Operation::Decimal, Some(Data::Text(digits))) => decimal(digits),
        (Operation::Decimal, Some(Data::Int(whole))) => decimal(&whole.to_string()),
        (Operation::Decimal, Some(&Data::Float(real))) => Some(Data::Float(real)),
        (Operation::DurationOf(unit), Some(Data::Int(count))) => count.checked_mul(unit.into()).map(Data::Int),
        (Operation::DurationIn(unit), Some(Data::Int(nanoseconds))) => Some(Data::Int(nanoseconds / i128::from(unit))),
        _ => None,
    };
    data.unwrap_or(Data::Opaque(Family::Scalar)).from(Source::of(operands))
}

fn on_numbers(operation: Operation, operands: &[Value]) -> Data {
    let Some(numbers) = operands.iter().map(|operand| operand.data.number()).collect::<Option<Vec<_>>>() else {
        return Data::Opaque(Family::Scalar);
    };
    match (operation, operands, &numbers[..]) {
        (Operation::Min | Operation::Max, [a, b], [x, y]) => {
            if (x < y) == (operation == Operation::Min) { a } else { b }.data.clone()
        }
        (Operation::Abs, [only], [number]) if *number >= 0.0 => only.data.clone(),
        (Operation::Abs, [Value { data: Data::Float(number), .. }], _) => Data::Float(number.abs()),
        (Operation::Abs, [Value { data: Data::Int(number @ -0x7fff..), .. }], _) => Data::Int(number.abs()),
        (Operation::IsNaN, _, [number]) => Data::Bool(number.is_nan()),
        (Operation::IsFinite, _, [number]) => Data::Bool(number.is_finite()),
        (Operation::IsInteger, _, [number]) if number.abs() < 9e15 => Data::Bool(number.fract() == 0.0),
        _ => Data::Opaque(Family::Scalar),
    }
}
