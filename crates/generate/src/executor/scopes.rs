//! Executes the library functions that work on any value or run a block, such as `takeIf`, `to` and `runCatching`.

use lacuna_ir::{BinaryOp, NodeKey, Parent, PrimitiveKind, sym};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::{Family, Operation, Scope, TextEdit};
use lacuna_semantic::resolve::Ty;

use super::sequences::pair;
use super::{Data, Exit, Flow, NOT_A_NUMBER, PathExecutor, Point, Source, Value};
use crate::inputs::Choice;

/// The names of the hidden fields of an outcome, a delegate and a range. No program can spell them.
const RESULT: &str = "<result>";
const FAILURE: &str = "<failure>";
const DEFERRED: &str = "<deferred>";
const RANGE: &str = "<range>";

const MAX_LISTED_RANGE: i128 = 200;

const WAITING_SCOPES: [&str; 3] = ["coroutineScope", "withContext", "runBlocking"];

/// The edited string, if it and the other operands are known.
fn edited(edit: TextEdit, text: &Data, rest: &[Value]) -> Option<String> {
    let text = text.text().filter(|text| text.is_ascii())?;
    let first = &rest.first()?.data;
    let count = || first.number().filter(|count| (0.0..1000.0).contains(count)).map(|count| count as usize);
    // A character is held as a number.
    let spelled = |data: &Data| match *data {
        Data::Int(code) => u8::try_from(code).ok().filter(u8::is_ascii).map(|code| char::from(code).to_string()),
        _ => data.text().map(String::from),
    };
    let split =
        |from_start: bool, count: usize| match text.split_at(if from_start { count } else { text.len() - count }) {
            (start, end) if from_start => (start, end),
            (start, end) => (end, start),
        };
    Some(match edit {
        TextEdit::Pad(at_start) => {
            let filler = rest.get(1).map_or(Some(" ".into()), |filler| spelled(&filler.data))?;
            let padding = filler.repeat(count()?.saturating_sub(text.len()));
            if at_start { padding + text } else { format!("{text}{padding}") }
        }
        TextEdit::Take(from_start) => split(from_start, count()?.min(text.len())).0.into(),
        TextEdit::Drop(from_start) => split(from_start, count()?.min(text.len())).1.into(),
        TextEdit::Strip(true) => text.strip_prefix(first.text()?).unwrap_or(text).into(),
        TextEdit::Strip(false) => text.strip_suffix(first.text()?).unwrap_or(text).into(),
        TextEdit::Side { is_start, is_last } => {
            let delimiter = spelled(first).filter(|_| rest.len() == 1)?;
            let sides = if is_last { text.rsplit_once(&delimiter) } else { text.split_once(&delimiter) };
            sides.map_or(text, |(start, end)| if is_start { start } else { end }).into()
        }
    })
}

/// An object of a library's class, of which only one hidden field is known.
fn holder(field: &str, value: Value) -> Value {
    let data = Data::record(None, [(sym(field), value)]);
    data.object().inspect(|object| object.is_open.set(true));
    data.computed()
}

fn held(holder: &Value, field: &str) -> Option<Value> {
    holder.data.object()?.field(sym(field))
}

/// The numbers of a short range of integers as a list. Any other value is returned as it is.
pub fn listed(value: Value) -> Value {
    let ends = held(&value, RANGE).and_then(|ends| ends.data.items()).unwrap_or_default();
    let [Value { data: Data::Int(start), .. }, Value { data: Data::Int(end), .. }] = ends[..] else { return value };
    if end - start > MAX_LISTED_RANGE {
        return value;
    }
    Data::list((start..=end).map(|number| Data::Int(number).computed()).collect()).computed()
}

/// The source of a value that is made from `original` and has another type, so a test cannot name it by the same constant.
pub fn converted_source(original: &Value) -> Source {
    if original.source.is_constant() { Source::Constant(None) } else { original.source }
}

/// A number as a float or, without its fraction, as an integer. It is known only in the range that all such types have.
fn converted(number: &Data, is_float: bool) -> Data {
    match number.number().filter(|number| number.abs() <= f64::from(i32::MAX)) {
        Some(number) if is_float => Data::Float(number),
        Some(number) => Data::Int(number as i128),
        None => Data::Opaque(Family::Scalar),
    }
}

impl PathExecutor<'_> {
    pub(super) fn on_scope(&mut self, node: NodeKey, function: Scope, operands: &[Value]) -> Flow {
        match (function, operands) {
            (Scope::Runs, [.., block]) => self.call_back(node, block, Vec::new()),
            (Scope::KeepsIf(wanted), [value, predicate]) => {
                let result = self.call_back(node, predicate, vec![value.clone()])?;
                Ok(if self.holds(&result) == wanted { value.clone() } else { Data::Null.computed() })
            }
            (Scope::OrEmpty, [value]) => Ok(self.or_empty(node, value)),
            (Scope::ToInteger | Scope::ToFloat, [number]) => {
                Ok(converted(&number.data, function == Scope::ToFloat).from(converted_source(number)))
            }
            (Scope::IntegerOrNull, [text]) => Ok(self.integer_or_null(text)),
            (Scope::OrNull, [optional]) if let Some(mut inner) = optional.data.items() => {
                self.note_branch_input(optional, Vec::new());
                Ok(inner.pop().unwrap_or(Data::Null.from(optional.source)))
            }
            (Scope::Edits(edit), [text, rest @ ..]) => {
                let source = Source::Computed(operands.iter().find_map(|operand| operand.source.slot()));
                Ok(edited(edit, &text.data, rest)
                    .map_or(Data::Opaque(Family::Text), |it| Data::Text(it.into()))
                    .from(source))
            }
            (Scope::Defers, [.., block]) => Ok(holder(DEFERRED, block.clone())),
            // Only a logger is usually deferred in this way, so the block is not followed.
            (Scope::DeferredValue, [delegate, ..]) if held(delegate, DEFERRED).is_some() => Ok(Value::default()),
            (Scope::Joins, [result]) if self.is_in_waiting_scope(node) && !matches!(result.data, Data::Foreign(_)) => {
                Ok(result.clone())
            }
            (Scope::Launches, [.., block]) if self.is_in_waiting_scope(node) => self.call_back(node, block, Vec::new()),
            (Scope::Pair, [first, second]) => Ok(pair(first.clone(), second.clone())),
            (Scope::Part(at), [pair]) => {
                Ok(pair.data.items().and_then(|parts| parts.get(at).cloned()).unwrap_or_default())
            }
            (Scope::Range, [start, end]) => Ok(holder(RANGE, pair(start.clone(), end.clone()))),
            (Scope::OpenRange, [start, end]) if let Data::Int(after) = end.data => {
                let source =
                    if end.source.is_constant() { Source::Constant(None) } else { Source::Computed(end.source.slot()) };
                Ok(holder(RANGE, pair(start.clone(), Data::Int(after - 1).from(source))))
            }
            (Scope::Builds(start), [.., Value { data: Data::Closure(block, scope), .. }]) => {
                let built = self.apply(node, *start, &[])?;
                self.invoke(*block, Some(built.clone()), scope.clone(), Vec::new())?;
                if matches!(built.data, Data::Buffer(_)) {
                    self.apply(node, Operation::Copy, &[built])
                } else {
                    Ok(built)
                }
            }
            (Scope::Unless(test), [value, fallback]) => {
                let is_lacking = self.apply(node, *test, std::slice::from_ref(value))?;
                if self.holds(&is_lacking) { self.call_back(node, fallback, Vec::new()) } else { Ok(value.clone()) }
            }
            (Scope::UnwrapsCall(method), [mock, args @ ..]) if mock.data.is_mock() && self.is_scenario() => {
                let written = self.resolver.code(node.file).arguments(node.id);
                let optional = self.call_stub(node, mock, sym(method), written, args.to_vec())?;
                self.note_branch_input(&optional, Vec::new());
                let Some(mut inner) = optional.data.items() else { return Ok(self.may_fail(node)) };
                Ok(inner.pop().unwrap_or(Data::Null.from(optional.source)))
            }
            (Scope::Catches, [block]) => self.catching(|this| this.call_back(node, block, Vec::new())),
            (_, [outcome, rest @ ..]) if let Some(result) = held(outcome, RESULT) => {
                self.on_outcome(node, function, outcome, Ok(result), rest.first())
            }
            (_, [outcome, rest @ ..]) if let Some(error) = held(outcome, FAILURE) => {
                self.on_outcome(node, function, outcome, Err(error), rest.first())
            }
            _ => Ok(self.may_fail(node)),
        }
    }

    /// Whether `value` lies in `range`, or `None` if `range` is no range.
    pub(super) fn is_in_range(&mut self, node: NodeKey, range: &Value, value: &Value) -> Flow<Option<Value>> {
        let Some([start, end]) = held(range, RANGE).and_then(|ends| <[Value; 2]>::try_from(ends.data.items()?).ok())
        else {
            return Ok(None);
        };
        let is_from_start = self.compare(node, BinaryOp::GreaterOrEqual, [value.clone(), start])?;
        if !self.holds(&is_from_start) {
            return Ok(Some(Data::Bool(false).computed()));
        }
        self.compare(node, BinaryOp::LessOrEqual, [value.clone(), end]).map(Some)
    }

    /// Whether a call stands in a block that waits for the coroutines which it starts, and no error is being
    /// caught. The error of a coroutine does not reach a `catch` around its start.
    fn is_in_waiting_scope(&self, call: NodeKey) -> bool {
        let code = self.resolver.code(call.file);
        let waits = |scope| {
            let Parent::Function(block) = scope else { return false };
            let callee = self.resolver.passed_to(call.to(block)).and_then(|(outer, _)| code.callee(outer.id));
            callee.and_then(|it| code[it].last_name()).is_some_and(|name| WAITING_SCOPES.contains(&name.as_str()))
        };
        self.trace.catching.is_empty() && code.scopes(Parent::Function(code.owner(call.id))).any(waits)
    }

    fn integer_or_null(&mut self, text: &Value) -> Value {
        let Some(digits) = text.data.text() else { return Value::default() };
        let number = digits.parse::<i32>().ok();
        self.note_branch_input(text, vec![Choice::Text(if number.is_some() { NOT_A_NUMBER } else { "7" }.into())]);
        match number {
            Some(number) => Data::Int(number.into()).constant(),
            // The number may fit a wider type.
            None if digits.parse::<i64>().is_ok() => Value::default(),
            None => Data::Null.constant(),
        }
    }

    fn or_empty(&mut self, node: NodeKey, value: &Value) -> Value {
        self.note_branch_input(value, Vec::new());
        if !value.data.is_absent() {
            return value.clone();
        }
        let receiver = self.resolver.code(node.file).receiver(node.id);
        let ty = receiver.map(|receiver| self.resolver.ty(node.to(receiver)).core()).unwrap_or_default();
        let sample = if let Ty::Foreign(path, _) = &ty { (self.behaviour.sample)(path) } else { None };
        self.note_point(Point::Decision(node, false));
        match sample {
            _ if ty.kind() == Some(PrimitiveKind::Text) => Data::Text("".into()),
            Some(Sample::List) => Data::list(Vec::new()),
            Some(sample @ (Sample::Set | Sample::Map)) => Data::table(Vec::new(), sample == Sample::Set, true),
            _ => Data::Unknown,
        }
        .constant()
    }

    /// Runs `work`, and returns the outcome that holds its result or the error that it throws.
    fn catching(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.trace.catching.push(Ty::Unknown);
        let result = work(self);
        self.trace.catching.pop();
        match result {
            Ok(value) => Ok(holder(RESULT, value)),
            Err(Exit::Throw(error)) => Ok(holder(FAILURE, error)),
            Err(exit) => Err(exit),
        }
    }

    /// Executes a method of `outcome`, which holds `content`.
    fn on_outcome(
        &mut self,
        node: NodeKey,
        function: Scope,
        outcome: &Value,
        content: Result<Value, Value>,
        argument: Option<&Value>,
    ) -> Flow {
        let has_succeeded = content.is_ok();
        match (function, content, argument) {
            (Scope::Succeeded(wanted), ..) => Ok(Data::Bool(has_succeeded == wanted).computed()),
            (Scope::OnOutcome(wanted), Ok(content) | Err(content), Some(block)) => {
                if has_succeeded == wanted {
                    self.call_back(node, block, vec![content])?;
                }
                Ok(outcome.clone())
            }
            (Scope::ValueOrElse | Scope::ValueOrThrow, Ok(value), _) => Ok(value),
            (Scope::ValueOrThrow, Err(error), _) => Err(Exit::Throw(error)),
            (Scope::ValueOrElse, Err(error), Some(block)) if block.data.is_function() => {
                self.call_back(node, block, vec![error])
            }
            (Scope::ValueOrElse, _, fallback) => Ok(fallback.cloned().unwrap_or(Data::Null.constant())),
            _ => Ok(self.may_fail(node)),
        }
    }
}
