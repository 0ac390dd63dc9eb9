//! Folds calls of the standard library, using the operations in the language's library table.

use itertools::Itertools;
use lacuna_ir::{FileId, Node, NodeId, NodeKey, TypeKind, sym};
use lacuna_language::library::{Operation, Visit};
use lacuna_language::rules::Numbers;

use super::scalar::string_operation;
use super::{Env, Evaluator, MAX_ITEMS, Value};
use crate::resolve::{Callee, Ty, alternatives};

impl Evaluator<'_> {
    /// The operation that a library call folds to, if the table has one.
    pub fn operation(&self, call: NodeKey) -> Option<Operation> {
        self.library_use(call).map(|(operation, _)| operation)
    }

    /// The operation that a library call folds to, and its receiver if it calls a method.
    pub fn library_use(&self, call: NodeKey) -> Option<(Operation, Option<NodeKey>)> {
        let library = self.library(call.file);
        let function = match self.resolver.callee(call) {
            Callee::Library(path) => alternatives(path).iter().find_map(|path| library.folded_function(path)),
            Callee::Unknown => None,
            _ => return None,
        };
        match self.resolver[call] {
            _ if let Some(function) = function => Some((function, None)),
            Node::New { class, .. } => matches!(self.resolver.named_ty(call.to(class)), Ty::List(_))
                .then_some((Operation::NewListOfLength, None)),
            Node::Call { callee, .. } if let Node::Member { object, name } = self.resolver[call.to(callee)] => {
                Some((library.folded_method(&name)?, Some(call.to(object))))
            }
            _ => None,
        }
    }

    pub(super) fn library_call(&self, call: NodeKey, env: &Env) -> Value {
        let (Node::Call { args, .. } | Node::New { args, .. }) = &self.resolver[call] else { return Value::UNKNOWN };
        let Some((operation, receiver)) = self.library_use(call) else { return Value::UNKNOWN };
        let named = || args.first().map(|&ty| self.resolver.named_ty(call.to(ty))).unwrap_or_default();
        let given = match operation {
            Operation::ListOf => return self.varargs(call.file, args, env),
            Operation::ListOfOperands => return self.listed(call.file, args, env),
            Operation::LabelledRow => return self.listed(call.file, args.get(1..).unwrap_or_default(), env),
            Operation::PointerToZero => return Value::typed(self.resolver.ty(call), self.zero(&named(), call.file)),
            Operation::Join if let Some(length) = self.joined_copies(call, args, env) => {
                return Value::TextOfLength(length);
            }
            _ => self.listed(call.file, args, env),
        };
        let Some(given) = given.as_list() else { return Value::pending([&given]) };
        let operands: Vec<_> =
            receiver.map(|receiver| self.value(receiver, env)).into_iter().chain(given.iter().cloned()).collect();
        let result = match (operation, &operands[..]) {
            (Operation::Decimal, [digits]) => {
                digits.as_float().or_else(|| digits.as_text()?.parse().ok()).map(Value::number)
            }
            (Operation::DurationOf(unit), [count]) => {
                count.as_int().and_then(|count| count.checked_mul(unit.into())).map(Value::Int)
            }
            (Operation::Make, [_, sizes @ ..]) => {
                made(&self.representation(&named()), sizes).map(|made| Value::typed(named(), made))
            }
            (Operation::Visits(Visit::Map) | Operation::ListFrom, [source, rest @ ..]) => {
                self.mapped(source, args.last().filter(|_| !rest.is_empty()).map(|&callback| call.to(callback)), env)
            }
            _ => self
                .on_collections(operation, &operands, call.file)
                .or_else(|| self.on_strings(operation, &operands))
                .or_else(|| {
                    on_numbers(
                        operation,
                        &operands,
                        self.resolver.semantics(call.file).operators.numbers == Numbers::Doubles,
                    )
                }),
        };
        result.unwrap_or_else(|| Value::pending(&operands))
    }

    /// The length of `String.join(separator, nCopies(n, part))`, where `n` is too large for the list to be built.
    fn joined_copies(&self, call: NodeKey, args: &[NodeId], env: &Env) -> Option<usize> {
        let &[separator, list] = args else { return None };
        let Node::Call { args, .. } = &self.resolver[call.to(list)] else { return None };
        let (Operation::Copies, &[times, part]) = (self.operation(call.to(list))?, &args[..]) else { return None };
        let length = |text: NodeId| count(&self.length(&self.value(call.to(text), env), call.file));
        let times = count(&self.value(call.to(times), env)).filter(|&times| times > MAX_ITEMS)?;
        length(part)?.checked_mul(times)?.checked_add(length(separator)?.checked_mul(times - 1)?)
    }

    pub(super) fn on_collections(&self, operation: Operation, operands: &[Value], file: FileId) -> Option<Value> {
        let length = |value: &Value| count(&self.length(value, file));
        Some(match (operation, operands) {
            (Operation::Same, [first, ..]) => first.clone(),
            (Operation::Equals, [one, other]) if std::mem::discriminant(one) == std::mem::discriminant(other) => {
                Value::Bool(one.equals(other)?)
            }
            (Operation::Length, [value]) => self.length(value, file),
            (Operation::IsEmpty, [value]) => Value::Bool(length(value)? == 0),
            (Operation::Contains, [Value::List(items), wanted]) => {
                let answers = items.iter().map(|item| item.equals(wanted)).collect::<Option<Vec<_>>>()?;
                Value::Bool(answers.contains(&true))
            }
            (Operation::At, [collection @ (Value::List(_) | Value::Map(_)), key]) => self.item(collection, key, file),
            (Operation::Copy, [] | [Value::Int(_)]) => Value::list([]),
            (Operation::Copy, [list @ (Value::List(_) | Value::ListOfLength(_)), ..]) => list.clone(),
            (Operation::Copy, [text, ..]) if text.as_text().is_none_or(str::is_ascii) => {
                Value::ListOfLength(length(text)?)
            }
            (Operation::NewListOfLength, [Value::List(items)]) => Value::List(items.clone()),
            (Operation::NewListOfLength, [size] | [size, Value::Unknown(None)]) => Value::ListOfLength(count(size)?),
            (Operation::Copies, [times, item]) => repeated(std::slice::from_ref(item), count(times)?)?,
            (Operation::Fill, [list, item]) => repeated(std::slice::from_ref(item), length(list)?)?,
            (Operation::Repeats, [list, times]) if let Some(items) = list.as_list() => repeated(items, count(times)?)?,
            (Operation::Repeats, [text, times]) => match (text.plain(), length(text)?.checked_mul(count(times)?)?) {
                (Value::Text(text), ..=MAX_ITEMS) => Value::text(&text.repeat(count(times)?)),
                (Value::ListOfLength(_), total) => Value::ListOfLength(total),
                (_, total) => Value::TextOfLength(total),
            },
            (Operation::Join, [separator, Value::List(items)]) => {
                let parts = Itertools::intersperse(items.iter(), separator);
                parts.fold(Value::text(""), |text, part| self.concatenate(&text, part, file))
            }
            (Operation::Append, [list, added @ ..]) => match list.as_list() {
                Some(items) => Value::list(items.iter().chain(added).cloned()),
                None if list.is_absent() => Value::list(added.iter().cloned()),
                None => Value::ListOfLength(length(list)?.checked_add(added.len())?),
            },
            (Operation::MapOf, _) => {
                Value::Map(operands.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
            }
            (Operation::Values, [whole]) => Value::list(self.entries(whole)?.into_iter().map(|entry| entry.1)),
            (Operation::Keys, [whole]) => Value::list(self.entries(whole)?.into_iter().map(|entry| entry.0)),
            (Operation::Entries, [whole]) => {
                Value::list(self.entries(whole)?.into_iter().map(|(key, value)| Value::list([key, value])))
            }
            _ => return None,
        })
    }

    /// The keys and values of a map, of an object literal or of an enum.
    fn entries(&self, whole: &Value) -> Option<Vec<(Value, Value)>> {
        Some(match whole.plain() {
            Value::Class(ty) if self.resolver[*ty].kind == TypeKind::Enum => {
                let constants = self.resolver.constants(*ty).into_iter();
                constants.map(|constant| (Value::text(&self.resolver[constant].name), self.variant(constant))).collect()
            }
            Value::Map(entries) => entries.to_vec(),
            Value::Record(record) if record.rest == Value::Undefined => {
                record.fields.iter().map(|(name, value)| (Value::text(name), value.clone())).collect()
            }
            _ => return None,
        })
    }

    /// Maps the items of a list, or the indexes of an array-like object such as `{ length: 3 }`, through `callback`.
    /// Without a callback the items are unchanged.
    fn mapped(&self, source: &Value, callback: Option<NodeKey>, env: &Env) -> Option<Value> {
        let items = match source.plain() {
            Value::Record(record) => repeated(&[Value::Undefined], count(record.get(sym("length"))?)?)?,
            list @ (Value::List(_) | Value::ListOfLength(_)) => list.clone(),
            _ => return None,
        };
        let (Some(callback), Some(known)) = (callback, items.as_list()) else { return Some(items) };
        let Ty::Function(function) = self.resolver.ty(callback) else { return Some(Value::ListOfLength(known.len())) };
        Some(Value::list((0..).zip(known).map(|(position, item)| {
            let args = [item.clone(), Value::Int(position)];
            let entered =
                self.entered(function, None, |position| self.parameter_value(function, position, &args), env.clone());
            self.invoke(function, entered).0
        })))
    }

    fn on_strings(&self, operation: Operation, operands: &[Value]) -> Option<Value> {
        match (operation, operands) {
            (Operation::Name, [Value::Variant(constant, _)]) => {
                return Some(Value::text(&self.resolver[*constant].name));
            }
            (Operation::CharacterCount, [Value::TextOfLength(length)]) => return Some(Value::Int(*length as i128)),
            _ => {}
        }
        let texts = operands.iter().map(Value::as_text).collect::<Option<Vec<_>>>()?;
        string_operation(operation, &texts).map(Value::from)
    }
}

fn on_numbers(operation: Operation, operands: &[Value], has_one_number_type: bool) -> Option<Value> {
    let decimal = |number: f64| if has_one_number_type { Value::number(number) } else { Value::Float(number) };
    Some(match (operation, operands) {
        (Operation::ToInteger, [number]) => Value::Int(number.as_int()?),
        (Operation::Abs, [number]) => match number.as_int() {
            Some(whole) => Value::Int(whole.checked_abs()?),
            None => decimal(number.as_float()?.abs()),
        },
        (Operation::Floor, [number]) => decimal(number.as_float()?.floor()),
        (Operation::Ceil, [number]) => decimal(number.as_float()?.ceil()),
        (Operation::Min | Operation::Max, [first, rest @ ..]) => {
            let better =
                |best: &Value, next: &Value| Some(next.compare(best)?.is_lt() == (operation == Operation::Min));
            let best = rest.iter().try_fold(first, |best, next| Some(if better(best, next)? { next } else { best }))?;
            if operands.iter().all(|number| number.as_int().is_some()) {
                best.clone()
            } else {
                decimal(best.as_float()?)
            }
        }
        (Operation::Range, [to]) => return on_numbers(operation, &[Value::Int(0), to.clone()], has_one_number_type),
        (Operation::Range | Operation::RangeClosed, [from, to]) => {
            let from = from.as_int()?;
            let to = to.as_int()?.checked_add((operation == Operation::RangeClosed).into())?;
            match usize::try_from(to.checked_sub(from)?).ok()? {
                ..=MAX_ITEMS => Value::list((from..to).map(Value::Int)),
                length => Value::ListOfLength(length),
            }
        }
        _ => return None,
    })
}

fn count(value: &Value) -> Option<usize> {
    usize::try_from(value.as_int()?).ok()
}

fn repeated(items: &[Value], times: usize) -> Option<Value> {
    Some(match items.len().checked_mul(times)? {
        total @ ..=MAX_ITEMS => Value::list(items.iter().cycle().take(total).cloned()),
        total => Value::ListOfLength(total),
    })
}

/// The result of Go's `make` for a type and its sizes.
fn made(ty: &Ty, sizes: &[Value]) -> Option<Value> {
    match (ty, sizes.first().and_then(count)) {
        (Ty::Map(..), _) => Some(Value::Map([].into())),
        (Ty::List(_), Some(0)) => Some(Value::list([])),
        (Ty::List(_), length) => length.map(Value::ListOfLength),
        _ => None,
    }
}
