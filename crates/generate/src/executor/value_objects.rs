//! Executes library calls that create and read value objects, which a test expects by repeating the call, and calls that
//! convert one plain value into another.

use lacuna_ir::{Node, NodeKey, PrimitiveKind, Sym};
use lacuna_language::library::{Family, Operation, TimeOperation};
use lacuna_semantic::resolve::simple_name;

use super::library::decimal;
use super::{Data, Flow, ForeignOrigin, PathExecutor, Source, Value};
use crate::inputs::Choice;

impl PathExecutor<'_> {
    /// Executes the library's function at `path`, which a value object remembers.
    pub(super) fn apply_function(
        &mut self,
        node: NodeKey,
        path: Sym,
        operation: Operation,
        operands: &[Value],
    ) -> Flow {
        if let Operation::WithOperands(count, own, other) = operation {
            return self.apply_function(node, path, if operands.len() == count { *own } else { *other }, operands);
        }
        let parses_time = matches!(operation, Operation::Time(TimeOperation::Parses(_)));
        if !parses_time
            && !matches!(operation, Operation::ValueObject | Operation::Validated { .. } | Operation::PageRequest)
        {
            return self.apply(node, operation, operands);
        }
        self.check_operands(node, operation, operands)?;
        match (operation, operands) {
            (Operation::Time(TimeOperation::Parses(form)), _) => return Ok(self.parse_time(node, path, form, operands)),
            // An id that is made from nothing is random.
            (Operation::Validated { .. }, []) => return Ok(Data::Opaque(Family::Harmless).computed()),
            (Operation::Validated { pattern, example }, [text, ..]) => {
                let is_valid =
                    text.data.text().and_then(|text| self.cache.patterns.is_match(&format!("^(?:{pattern})$"), text));
                if is_valid != Some(true) {
                    self.note_branch_input(text, vec![Choice::Text(example.into())]);
                    return Ok(self.may_fail(node));
                }
            }
            (Operation::PageRequest, _) => {
                let is_too_small =
                    |(operand, least): &(&Value, f64)| operand.data.number().is_some_and(|it| it < *least);
                if let Some((culprit, _)) = operands.iter().zip([0.0, 1.0]).find(is_too_small) {
                    return self.fail(node, culprit);
                }
            }
            _ => {}
        }
        let is_new = matches!(self.node(node), Node::New { .. });
        let origin = ForeignOrigin::Call { path, is_new, operands: operands.to_vec() };
        Ok(Data::foreign(Family::Harmless, origin).from(Source::of(operands)))
    }

    /// Executes a reference to a library's function or method, such as `BigDecimal::add`. `None` if the table has no
    /// operation for it.
    pub(super) fn apply_reference(
        &mut self,
        node: NodeKey,
        path: Sym,
        bound: Option<&Value>,
        args: &[Value],
    ) -> Option<Flow> {
        let operands: Vec<_> = bound.into_iter().chain(args).cloned().collect();
        let name = simple_name(path);
        if let Some((first, rest)) = operands.split_first()
            && first.data.structure_member(name).is_some()
        {
            return Some(self.on_structure(node, first, name.into(), rest.to_vec()));
        }
        let function = self.operation_of(path).filter(|_| bound.is_none());
        let (path, operation) =
            function.or_else(|| Some((path, self.library.method(operands.first()?.data.family()?, name)?)))?;
        Some(self.apply_function(node, path, operation, &operands))
    }

    /// Executes a parser for the library type at the path `ty`. It accepts the type's samples, and no shorter text.
    /// If the samples have no function to parse them with, a test cannot spell the result.
    pub(super) fn parse_sample(&mut self, node: NodeKey, ty: &str, text: &Value) -> Value {
        let Some(lacuna_language::behaviour::Sample::Parsed(path, samples)) = (self.behaviour.sample)(ty) else {
            return self.may_fail(node);
        };
        let is_valid = text.data.text().is_some_and(|own| samples.contains(&own));
        self.note_branch_input(text, vec![Choice::Text(if is_valid { "invalid" } else { samples[0] }.into())]);
        let origin = ForeignOrigin::Call { path: path.into(), is_new: false, operands: vec![text.clone()] };
        let parsed = Data::foreign(Family::Harmless, origin).from(text.source);
        let is_demanded =
            matches!(self.resolver.callee(node), lacuna_semantic::resolve::Callee::Library(own) if own == path);
        match text.data.text() {
            _ if is_valid && is_demanded => parsed,
            _ if is_valid => Data::Tuple([parsed, Data::Null.constant()].into()).computed(),
            Some(own) if own.len() < samples[0].len() / 2 && !is_demanded => {
                Data::Tuple([Value::default(), Data::error(path.into(), None).computed()].into()).computed()
            }
            _ => self.may_fail(node),
        }
    }

    pub(super) fn on_value(&mut self, node: NodeKey, operation: Operation, operands: &[Value]) -> Flow {
        let first = operands.first().cloned().unwrap_or_default();
        let data = match (operation, &first.data) {
            (Operation::Operand(wanted, position), Data::Foreign(made))
                if let ForeignOrigin::Call { path, operands, .. } = &made.origin
                    && *path == wanted
                    && let Some(operand) = operands.get(position) =>
            {
                operand.data.clone()
            }
            (Operation::Operand(..), _) => Data::Opaque(Family::Harmless),
            (Operation::FirstPresent, data) if data.is_absent() => {
                self.note_branch_input(&first, Vec::new());
                return Ok(operands.last().cloned().unwrap_or_default());
            }
            (Operation::FirstPresent, _) | (Operation::ToText, Data::Text(_)) => return Ok(first),
            (Operation::ToText, Data::Int(whole)) if self.takes_integer(node) => Data::Text(whole.to_string().into()),
            (Operation::ToText, Data::Bool(value)) => Data::Text(value.to_string().into()),
            (Operation::Name, Data::Object(object))
                if let Some(constant) = object.constant.get().filter(|_| object.is_variant()) =>
            {
                Data::Text(self.resolver[constant].name.as_str().into())
            }
            (Operation::Name, Data::Foreign(literal))
                if let ForeignOrigin::Class(ty) = &literal.origin
                    && let Some(class) = ty.declaration() =>
            {
                return Ok(Data::Text(self.resolver[class].name.as_str().into()).constant());
            }
            (Operation::EqualsIgnoringCase, _) => {
                let other = operands.last().cloned().unwrap_or_default();
                self.note_comparison(&first, &other);
                self.note_comparison(&other, &first);
                let texts = first.data.text().zip(other.data.text()).filter(|(a, b)| a.is_ascii() && b.is_ascii());
                let is_equal =
                    texts.map(|(a, b)| a.eq_ignore_ascii_case(b)).or(other.data.is_absent().then_some(false));
                return Ok(Data::truth(is_equal).constant());
            }
            _ => Data::Opaque(Family::Text),
        };
        Ok(data.from(Source::Computed(first.source.slot())))
    }

    /// Whether the only operand of a call is an integer by its type. A character or a duration is held as a number too.
    fn takes_integer(&self, call: NodeKey) -> bool {
        let code = self.resolver.code(call.file);
        let operand = if let &[only] = code.arguments(call.id) { Some(only) } else { code.receiver(call.id) };
        operand.is_some_and(|it| matches!(self.resolver.ty(call.to(it)).core().kind(), Some(PrimitiveKind::Int { .. })))
    }

    /// The decimal that a call makes of a float or of text that may be malformed. `None` for any other operand.
    pub(super) fn decimal_of(&mut self, node: NodeKey, operands: &[Value]) -> Option<Value> {
        let first = operands.first()?;
        let is_digits = |text: &str| text.parse::<f64>().is_ok() && !text.contains(char::is_alphabetic);
        match &first.data {
            // A constructor keeps all binary digits, and a factory those that Java prints.
            Data::Float(real) if !matches!(self.node(node), Node::New { .. }) && (1e-3..1e7).contains(&real.abs()) => {
                Some(decimal(&format!("{real:?}"))?.from(first.source))
            }
            data if data.family() == Some(Family::Text) && !data.text().is_some_and(is_digits) => {
                self.note_branch_input(first, vec![Choice::Text("12.5".into())]);
                Some(self.may_fail(node))
            }
            _ => None,
        }
    }
}
