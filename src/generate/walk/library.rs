//! Applies what the language's table says of a library's functions.

use super::operators::address_of;
use super::{Data, Exit, Flow, Source, Value, Walker};
use crate::generate::inputs::Choice;
use crate::lang::behaviour::{Effect, Family};
use crate::model::*;
use crate::resolve::{Callee, Ty, alternatives};
use crate::values::{Evaluator, Value as Folded};

/// A longer list is not laid out.
const MAX_FILLED: i128 = 4096;
/// A longer one may not fit in memory.
const MAX_ALLOCATED: i128 = 1 << 24;

impl Walker<'_> {
    pub(super) fn library_constant(&mut self, node: NodeKey) -> Value {
        match *Evaluator::new(self.resolver).constant(node).plain() {
            Folded::Int(whole) => Data::Int(whole).constant(),
            Folded::Float(real) if real.is_finite() => Data::Float(real).constant(),
            Folded::Text(ref text) => Data::Text(text.clone()).constant(),
            // A global may not exist where the tests run.
            _ if self.is_dynamic => self.may_fail(node),
            _ => Data::Opaque(Family::Other).computed(),
        }
    }

    fn effect_of(&self, path: Sym) -> Option<(Sym, Effect)> {
        alternatives(path).into_iter().find_map(|path| Some((path, (self.behaviour.function)(&path)?)))
    }

    pub(super) fn call_library(&mut self, node: NodeKey, path: Sym, args: &[NodeId]) -> Flow {
        match self.effect_of(path) {
            Some((_, Effect::Error)) => {
                let operands = self.as_message(true, |this| this.arguments(node, args))?;
                let wraps = matches!(operands.first(), Some(Value { data: Data::Text(format), .. }) if format.matches("%w").count() == 1);
                let mut errors = operands.iter().filter_map(|operand| match operand.data {
                    Data::Error { sentinel, .. } => Some(sentinel),
                    _ => None,
                });
                let sentinel = errors.next().filter(|_| wraps && errors.next().is_none()).flatten();
                Ok(Data::Error { path, sentinel }.computed())
            }
            Some((_, effect @ (Effect::Make | Effect::Allocate))) => self.allocate(node, effect, args),
            Some((_, effect)) => {
                let operands = self.arguments(node, args)?;
                self.apply(node, effect, &operands)
            }
            None => self.unknown_call(node, args),
        }
    }

    pub(super) fn call_library_method(
        &mut self,
        node: NodeKey,
        receiver: Value,
        name: Sym,
        target: &Callee,
        args: &[NodeId],
    ) -> Flow {
        let family =
            receiver.data.family().or_else(|| (name == "[:]" && receiver.data.is_absent()).then_some(Family::List));
        let by_path = || match target {
            Callee::Library(path) if self.behaviour.has_zero_values && !receiver.data.is_absent() => {
                Some(self.effect_of(*path)?.1)
            }
            _ => None,
        };
        let Some(effect) = family.and_then(|family| (self.behaviour.method)(family, &name)).or_else(by_path) else {
            return if receiver.data.is_absent() { self.fail(node, &receiver) } else { self.unknown_call(node, args) };
        };
        let operands = [vec![receiver], self.arguments(node, args)?].concat();
        self.apply(node, effect, &operands)
    }

    fn allocate(&mut self, node: NodeKey, effect: Effect, args: &[NodeId]) -> Flow {
        let ty = self.resolver.ty(node);
        if effect == Effect::Allocate {
            return Ok(address_of(self.zero(&ty.core(), 0)));
        }
        let sizes = self.arguments(node, args.get(1..).unwrap_or_default())?;
        let mut made = Data::Opaque(Family::Other);
        let plain = if ty.declaration().is_some() { self.resolver.underlying_of(&ty) } else { ty };
        for size in sizes.iter().rev() {
            made = self.filled(
                node,
                &if let Ty::List(element) = &plain { (**element).clone() } else { Ty::Unknown },
                size,
            )?;
        }
        Ok(match plain {
            Ty::List(_) => made,
            Ty::Map(..) => Data::Opaque(Family::Map),
            _ => Data::Opaque(Family::Other),
        }
        .computed())
    }

    /// A new list of zero values.
    pub(super) fn filled(&mut self, node: NodeKey, element: &Ty, length: &Value) -> Flow<Data> {
        Ok(match length.data {
            Data::Int(..0) => return self.fail(node, length),
            Data::Int(count @ ..=MAX_FILLED) => Data::list((0..count).map(|_| self.zero(element, 0)).collect()),
            Data::Int(..=MAX_ALLOCATED) => Data::Opaque(Family::List),
            _ => {
                self.may_fail(node);
                Data::Opaque(Family::List)
            }
        })
    }

    fn apply(&mut self, node: NodeKey, effect: Effect, operands: &[Value]) -> Flow {
        let first = operands.first().cloned().unwrap_or(Data::Undefined.constant());
        let takes_anything = self.behaviour.has_zero_values
            || matches!(
                effect,
                Effect::AlwaysGives(_)
                    | Effect::Equals
                    | Effect::Push
                    | Effect::Requires(_)
                    | Effect::RequiresPresent(_)
                    | Effect::IsList
            )
            || (self.is_dynamic && effect != Effect::Gives(Family::List));
        for operand in operands.iter().filter(|_| !takes_anything) {
            match operand.data {
                Data::Null | Data::Undefined => return self.fail(node, operand),
                Data::Unknown => drop(self.may_fail(node)),
                _ => {}
            }
        }
        if operands.iter().any(|operand| matches!(operand.data, Data::Closure(..))) && effect != Effect::Same {
            self.may_fail(node);
        }
        let source = Source::Computed(operands.iter().find_map(|operand| operand.source.slot()));
        let data = match effect {
            Effect::Gives(family) | Effect::AlwaysGives(family) => Data::Opaque(family),
            Effect::GivesNull => Data::Null,
            // What is absent cannot be unboxed.
            Effect::Looks
                if self.resolver.semantics(node.file).overloads && self.resolver.ty(node).kind().is_some() =>
            {
                return Ok(self.may_fail(node));
            }
            Effect::Same => return Ok(first),
            Effect::RequiresPresent(path) => {
                self.lead(&first, Vec::new());
                let is_present =
                    if matches!(first.data, Data::Unknown) { !self.guess() } else { !first.data.is_absent() };
                let error = Data::Error { path: sym(path), sentinel: None }.computed();
                return if is_present { Ok(first) } else { Err(Exit::Throw(error)) };
            }
            Effect::Length => return Ok(self.length(&first)),
            Effect::Requires(path) => {
                let error = Data::Error { path: sym(path), sentinel: None }.computed();
                if self.holds(&first) {
                    return Ok(Value::default());
                }
                self.depart(node);
                return Err(Exit::Throw(error));
            }
            Effect::IsEmpty => {
                let (length, zero) = (self.length(&first), Data::Int(0).constant());
                self.note_comparison(&length, &zero);
                return Ok(Data::truth(length.equals(&zero)).constant());
            }
            Effect::Equals => {
                let other = operands.get(1).cloned().unwrap_or_default();
                self.note_comparison(&first, &other);
                self.note_comparison(&other, &first);
                // Boxed numbers of different types are never equal.
                Data::truth(first.equals(&other).filter(|_| first.data.number().is_none()))
            }
            Effect::IsList => {
                self.lead(&first, Vec::new());
                let is_known = !matches!(first.data, Data::Unknown | Data::Opaque(Family::Other));
                Data::truth(is_known.then(|| first.data.family() == Some(Family::List)))
            }
            Effect::At => return self.element(node, &first, operands.get(1).unwrap_or(&Value::default())),
            Effect::ListOf if operands.iter().any(|operand| operand.data.family() == Some(Family::List)) => {
                Data::Opaque(Family::List)
            }
            Effect::ListOf => return Ok(Data::list(operands.to_vec()).from(Source::of(operands))),
            Effect::Copy | Effect::Append | Effect::Push | Effect::Part | Effect::Stores => {
                return self.apply_to_list(node, effect, &first, operands.get(1..).unwrap_or_default());
            }
            Effect::Min | Effect::Max | Effect::Abs | Effect::IsNaN | Effect::IsFinite | Effect::IsWhole => {
                on_numbers(effect, operands)
            }
            Effect::Looks | Effect::Error | Effect::Make | Effect::Allocate => Data::Unknown,
            _ => {
                if let Some(Value { data: Data::Text(part), .. }) = operands.get(1) {
                    self.lead(&first, vec![Choice::Text(part.clone())]);
                }
                let data = on_text(effect, operands);
                // A text that the call leaves as it is still stands for the input.
                if first.equals(&data.clone().computed()) == Some(true) {
                    return Ok(first);
                }
                data
            }
        };
        Ok(data.from(source))
    }

    fn apply_to_list(&mut self, node: NodeKey, effect: Effect, first: &Value, rest: &[Value]) -> Flow {
        let is_shared = matches!(first.data, Data::Opaque(_)) && first.source.is_constant();
        let data = match (effect, &first.data) {
            (Effect::Copy, Data::List(list)) => return Ok(Data::list(list.items.borrow().clone()).from(first.source)),
            (Effect::Copy, Data::Int(..0)) => return self.fail(node, first),
            (Effect::Copy, Data::Undefined | Data::Int(_)) => Data::list(Vec::new()),
            (Effect::Append, Data::List(list)) => Data::list([&list.items.borrow()[..], rest].concat()),
            (Effect::Append, Data::Null) if !rest.is_empty() => Data::list(rest.to_vec()),
            (Effect::Copy | Effect::Append, _) => Data::Opaque(Family::List),
            (Effect::Push, Data::List(list)) if !list.is_frozen && (self.is_dynamic || rest.len() == 1) => {
                list.items.borrow_mut().extend_from_slice(rest);
                Data::Opaque(Family::Scalar)
            }
            (Effect::Stores, _) if !is_shared && first.source.slot().is_none() => Data::Unknown,
            (Effect::Part, _) if let Some(length) = self.length(first).data.number() => {
                let bounds: Option<Vec<_>> = rest.iter().map(|bound| bound.data.number()).collect();
                match bounds.map(|bounds| [&[0.0], &bounds[..], &[length]].concat().is_sorted()) {
                    Some(true) => {}
                    Some(false) => {
                        rest.iter().for_each(|bound| self.note_comparison(&self.length(first), bound));
                        return self.fail(node, rest.last().unwrap_or(first));
                    }
                    None => drop(self.may_fail(node)),
                }
                Data::Opaque(first.data.family().unwrap_or(Family::List))
            }
            _ => self.may_fail(node).data,
        };
        Ok(data.computed())
    }
}

fn on_numbers(effect: Effect, operands: &[Value]) -> Data {
    let Some(numbers) = operands.iter().map(|operand| operand.data.number()).collect::<Option<Vec<_>>>() else {
        return Data::Opaque(Family::Scalar);
    };
    match (effect, operands, &numbers[..]) {
        (Effect::Min | Effect::Max, [a, b], [x, y]) => {
            if (x < y) == (effect == Effect::Min) { a } else { b }.data.clone()
        }
        (Effect::Abs, [only], [number]) if *number >= 0.0 => only.data.clone(),
        (Effect::IsNaN, _, [number]) => Data::Bool(number.is_nan()),
        (Effect::IsFinite, _, [number]) => Data::Bool(number.is_finite()),
        (Effect::IsWhole, _, [number]) if number.abs() < 9e15 => Data::Bool(number.fract() == 0.0),
        _ => Data::Opaque(Family::Scalar),
    }
}

fn on_text(effect: Effect, operands: &[Value]) -> Data {
    // Beyond printable ASCII, the languages disagree on case and on what is blank.
    let texts: Vec<_> = operands
        .iter()
        .map(|operand| match &operand.data {
            Data::Text(text) if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) => Some(&**text),
            _ => None,
        })
        .collect();
    match (effect, &texts[..]) {
        (Effect::Trim, [Some(text)]) => Data::Text(text.trim().into()),
        (Effect::Lower, [Some(text), ..]) => Data::Text(text.to_ascii_lowercase().into()),
        (Effect::Upper, [Some(text), ..]) => Data::Text(text.to_ascii_uppercase().into()),
        (Effect::Trim | Effect::Lower | Effect::Upper, _) => Data::Opaque(Family::Text),
        (Effect::IsBlank, [Some(text)]) => Data::Bool(text.trim().is_empty()),
        (Effect::Contains, [Some(text), Some(part)]) => Data::Bool(text.contains(part)),
        (Effect::StartsWith, [Some(text), Some(part)]) => Data::Bool(text.starts_with(part)),
        (Effect::EndsWith, [Some(text), Some(part)]) => Data::Bool(text.ends_with(part)),
        _ => Data::Opaque(Family::Scalar),
    }
}
