//! Executes library calls on lists, maps, sets and optionals.

use std::rc::Rc;

use lacuna_ir::{Mark, NodeKey};
use lacuna_language::library::{Family, Operation, Visit};

use super::sequences::elements;
use super::structures::structure;
use super::{Data, Exit, Fact, Flow, PathExecutor, Point, Source, Value};
use crate::inputs::Choice;

/// How many of a map's keys are suggested as values for an input that is looked up in it.
const MAX_TRIED_KEYS: usize = 2;

impl PathExecutor<'_> {
    /// Looks up a key. Returns `None` if the result is unknown, and `Some(None)` if the key is missing.
    pub(super) fn look_up(&mut self, holder: &Value, key: &Value) -> Option<Option<Value>> {
        self.note_branch_input(holder, Vec::new());
        let entries = match &holder.data {
            Data::Map(table) => table.entries.borrow().clone()?,
            Data::Null => Vec::new(),
            data => data.items()?.into_iter().map(|item| (item.clone(), item)).collect(),
        };
        entries.iter().take(MAX_TRIED_KEYS).rev().for_each(|entry| self.note_comparison(key, &entry.0));
        let found = position(&entries, key)?;
        // A collection that the test fills, such as a user's roles, can be given what the code looks for.
        if let Some((element, _)) = entries.get(found.unwrap_or_default()).filter(|_| self.is_scenario()) {
            self.note_comparison(element, key);
            if let (Source::Input(_), Some(part)) =
                (element.source, key.data.text().filter(|_| key.source.is_constant()))
            {
                self.note_fact(element, Fact::HasPart(Operation::Lookup, part.into(), found.is_some()));
                let is_map = matches!(&holder.data, Data::Map(table) if !table.is_set);
                if let Some(slot) = element.source.slot().filter(|_| is_map && found.is_none() && self.in_subject) {
                    self.trace.missed_keys.push((slot, part.into()));
                }
            }
        }
        Some(found.map(|found| entries[found].1.clone()))
    }

    pub(super) fn found_or_zero(&self, lookup: NodeKey, found: Option<Option<Value>>) -> Value {
        found.map(|found| found.unwrap_or_else(|| self.zero(&self.resolver.ty(lookup), 0))).unwrap_or_default()
    }

    /// Stores `value` under `key`, or removes the key if `value` is `None`.
    pub(super) fn store(&mut self, node: NodeKey, holder: &Value, key: Value, value: Option<Value>) {
        match &holder.data {
            Data::Map(table) if !table.is_frozen => {
                let mut known = table.entries.borrow_mut();
                *known = known.take().and_then(|mut entries| {
                    position(&entries, &key)?.map(|found| entries.remove(found));
                    entries.extend(value.map(|value| (key, value)));
                    Some(entries)
                });
            }
            Data::Opaque(_) if !holder.source.is_constant() => {}
            _ => self.changes_shared(node),
        }
    }

    pub(super) fn on_map(&mut self, node: NodeKey, operation: Operation, first: &Value, rest: &[Value]) -> Value {
        let key = rest.first().cloned().unwrap_or_default();
        let nothing = self.nothing().constant();
        match operation {
            Operation::Lookup => {
                let fallback = rest.get(1).cloned().unwrap_or(nothing);
                self.look_up(first, &key).map(|found| found.unwrap_or(fallback)).unwrap_or_default()
            }
            Operation::Stores | Operation::Removes => {
                let is_set = matches!(&first.data, Data::Map(table) if table.is_set);
                let before = self.look_up(first, &key);
                self.store(node, first, key, rest.last().filter(|_| operation == Operation::Stores).cloned());
                match before {
                    _ if self.behaviour.mutators_return_receiver && operation == Operation::Stores => first.clone(),
                    Some(before) if is_set || self.behaviour.mutators_return_receiver => {
                        Data::Bool(before.is_some() == (operation == Operation::Removes)).computed()
                    }
                    before => before.map(|before| before.unwrap_or(nothing)).unwrap_or_default(),
                }
            }
            _ => {
                self.note_branch_input(first, Vec::new());
                let part = |(key, value): (Value, Value)| match operation {
                    Operation::Keys => Some(key),
                    Operation::Values => Some(value),
                    Operation::EntriesAs(class) => {
                        Some(structure(class, class.checked.iter().copied().zip([key, value]).collect()).computed())
                    }
                    _ => self.semantics.collections.iterates_entries.then(|| Data::list(vec![key, value]).computed()),
                };
                // Where iterating over a map does not yield entries, their order is that of their hashes.
                let is_ordered = |entries: &Vec<_>| {
                    entries.len() < 2 || self.semantics.collections.iterates_entries || !self.is_scenario()
                };
                let ordered = entries(&first.data).filter(is_ordered);
                let parts: Option<Vec<_>> = ordered.and_then(|entries| entries.into_iter().map(part).collect());
                if parts.is_none() && self.is_scenario() {
                    self.note_branch_input(first, vec![Choice::Length(1)]);
                }
                let is_view = self.semantics.collections.iterates_keys;
                let listed =
                    |parts| if is_view { Data::sequence(parts, super::value::ITERABLE) } else { Data::list(parts) };
                parts.map_or(Data::Opaque(Family::List), listed).from(Source::Computed(first.source.slot()))
            }
        }
    }

    pub(super) fn look_up_or_store(&mut self, node: NodeKey, holder: &Value, args: &[Value]) -> Flow {
        let [key, maker] = args else { return Ok(self.may_fail(node)) };
        let value = match self.look_up(holder, key) {
            None => return Ok(self.may_fail(node)),
            Some(Some(found)) => return Ok(found),
            Some(None) => self.call_back(node, maker, vec![key.clone()])?,
        };
        if !value.data.is_absent() {
            self.store(node, holder, key.clone(), Some(value.clone()));
        }
        Ok(value)
    }

    pub(super) fn on_list(&mut self, node: NodeKey, operation: Operation, first: &Value, rest: &[Value]) -> Flow {
        let data = match (operation, &first.data) {
            (Operation::Copy, data) if let Some(items) = data.items() => {
                return Ok(Data::list(items).from(first.source));
            }
            (Operation::Copy, Data::Text(text)) => return Ok(self.characters(text).from(first.source)),
            (Operation::Copy, Data::Int(..0)) => return self.fail(node, first),
            (Operation::Copy, Data::Undefined | Data::Int(_)) => Data::list(Vec::new()),
            (Operation::Append, Data::List(list)) => Data::list([&list.items.borrow()[..], rest].concat()),
            (Operation::Append, Data::Null) if !rest.is_empty() => Data::list(rest.to_vec()),
            (Operation::Copy | Operation::Append, _) => Data::Opaque(Family::List),
            (Operation::Push, Data::List(list))
                if !list.is_frozen && (self.semantics.collections.push_is_variadic || rest.len() == 1) =>
            {
                list.items.borrow_mut().extend_from_slice(rest);
                Data::Opaque(Family::Scalar)
            }
            (Operation::Push, Data::Opaque(_))
                if self.semantics.collections.push_is_variadic && !first.source.is_constant() =>
            {
                Data::Opaque(Family::Scalar)
            }
            (Operation::Rearranges, Data::List(list)) if !list.is_frozen => {
                let is_kept = list.items.borrow().len() < 2 && rest.iter().all(|other| other.data.is_function());
                for item in list.items.borrow_mut().iter_mut().filter(|_| !is_kept) {
                    *item = item.data.opaque().computed();
                }
                if self.behaviour.mutators_return_receiver { first.data.clone() } else { Data::Opaque(Family::Scalar) }
            }
            (Operation::Rearranges, Data::Opaque(_) | Data::Null) if !first.source.is_constant() => {
                Data::Opaque(Family::Harmless)
            }
            (Operation::Part | Operation::Slice, _) => {
                return self.part(node, operation == Operation::Slice, first, rest);
            }
            _ => {
                self.note_branch_input(first, Vec::new());
                self.may_fail(node).data
            }
        };
        Ok(data.computed())
    }

    /// Takes a slice of the list or string `whole`, between the positions `bounds`. With `is_lenient`, the bounds may
    /// be negative or out of range.
    fn part(&mut self, node: NodeKey, is_lenient: bool, whole: &Value, bounds: &[Value]) -> Flow {
        self.note_paging(whole, bounds);
        let mut numbers: Option<Vec<_>> = bounds.iter().map(|bound| bound.data.number()).collect();
        if self.resolver.has_mark(node, Mark::SliceFromStart) {
            numbers.iter_mut().for_each(|numbers| numbers.insert(0, 0.0));
        }
        let source = Source::Computed(whole.source.slot());
        let opaque = Data::Opaque(whole.data.family().unwrap_or(Family::List)).from(source);
        let Some((numbers, length)) = numbers.zip(self.length(whole).data.number()) else {
            if !is_lenient {
                self.may_fail(node);
            }
            return Ok(opaque);
        };
        let inside =
            |at: f64| if is_lenient { (if at < 0.0 { at + length } else { at }).clamp(0.0, length) } else { at };
        let start = numbers.first().map_or(0.0, |&at| inside(at));
        let end = numbers.get(1).map_or(length, |&at| inside(at));
        if !is_lenient && ![0.0, start, end, length].is_sorted() {
            bounds.iter().for_each(|bound| self.note_comparison(&self.length(whole), bound));
            return self.fail(node, bounds.last().unwrap_or(whole));
        }
        let range = start as usize..end.max(start) as usize;
        Ok(match &whole.data {
            Data::Text(text) if text.is_ascii() => Data::Text(text[range].into()).from(source),
            Data::List(list) => Data::list(list.items.borrow()[range].to_vec()).from(source),
            Data::Null => whole.clone(),
            _ => opaque,
        })
    }

    pub(super) fn on_optional(&mut self, node: NodeKey, operation: Operation, first: &Value, rest: &[Value]) -> Flow {
        if operation == Operation::Wraps {
            let inner = Some(first.clone()).filter(|inner| !inner.data.is_absent());
            let is_known = !matches!(first.data, Data::Unknown);
            self.note_branch_input(first, Vec::new());
            return Ok(
                if is_known { Data::Optional(inner.map(Rc::new)) } else { Data::Opaque(Family::Optional) }.computed()
            );
        }
        self.note_branch_input(first, Vec::new());
        let inner = match first.data.items() {
            Some(items) => items.into_iter().next(),
            None => (!self.guess()).then(|| Data::Opaque(Family::Other).computed()),
        };
        if operation != Operation::First {
            self.note_point(Point::Decision(node, inner.is_some()));
        }
        match (operation, inner, rest.first()) {
            (Operation::First, inner, _) => Ok(Data::Optional(inner.map(Rc::new)).computed()),
            (Operation::IsPresent, inner, _) => Ok(Data::Bool(inner.is_some()).constant()),
            (_, Some(inner), _) => Ok(inner),
            (Operation::OrElse, _, Some(other)) if !other.data.is_function() => Ok(other.clone()),
            (Operation::OrElse, _, Some(maker)) => self.call_back(node, maker, Vec::new()),
            (_, _, Some(maker)) if maker.data.is_function() => {
                let error = self.as_message(true, |this| this.call_back(node, maker, Vec::new()))?;
                self.note_failure(node);
                Err(Exit::Throw(error))
            }
            _ => self.fail(node, first),
        }
    }

    /// Executes a method that calls a function for each element of `whole`, such as `map` or `filter`. `rest` holds the
    /// method's arguments: the function, and for a fold the initial value.
    pub(super) fn visit(&mut self, node: NodeKey, how: Visit, whole: &Value, rest: &[Value]) -> Flow {
        self.note_branch_input(whole, Vec::new());
        let items = if self.has_extensions(node) { elements(&whole.data) } else { whole.data.items() };
        let items = items.or_else(|| whole.data.is_absent().then(Vec::new));
        let at = rest.iter().position(|operand| operand.data.is_function()).unwrap_or(0);
        let total = rest.get(usize::from(at == 0)).filter(|_| how == Visit::Fold).cloned();
        let (Some(items), Some(function), true) = (items, rest.get(at), total.is_some() == (how == Visit::Fold)) else {
            return Ok(self.may_fail(node));
        };
        if matches!(how, Visit::Fold | Visit::Filter) {
            self.trace.accumulated.extend(whole.source.slot());
        }
        let mut total = total;
        let mut kept = Vec::new();
        for (position, item) in items.into_iter().enumerate() {
            let index = self.semantics.collections.callbacks_get_index.then(|| Data::Int(position as i128).computed());
            let args = total.take().into_iter().chain([item.clone()]).chain(index).collect();
            let result = self.call_back(node, function, args)?;
            match how {
                Visit::Each => {}
                Visit::Map => kept.push(result),
                Visit::Fold => total = Some(result),
                _ => match (how, self.holds(&result)) {
                    (Visit::Filter, true) => kept.push(item),
                    (Visit::Find, true) => return Ok(item),
                    (Visit::Any, holds @ true) | (Visit::All, holds @ false) => return Ok(Data::Bool(holds).computed()),
                    _ => {}
                },
            }
        }
        Ok(match how {
            Visit::Map | Visit::Filter if matches!(whole.data, Data::Optional(_)) => {
                Data::Optional(kept.pop().filter(|inner| !inner.data.is_absent()).map(Rc::new))
            }
            Visit::Filter if matches!(&whole.data, Data::Map(map) if !map.is_set) => {
                table(Operation::MapOfPairs, &kept)
            }
            Visit::Map | Visit::Filter => Data::list(kept),
            Visit::Fold => total.unwrap_or_default().data,
            Visit::Each | Visit::Find => Data::Undefined,
            Visit::Any | Visit::All => Data::Bool(how == Visit::All),
        }
        .from(Source::Computed(whole.source.slot())))
    }
}

/// The result of an operation that creates a map or a set.
pub fn table(operation: Operation, operands: &[Value]) -> Data {
    let doubled = |items: Vec<Value>| items.into_iter().map(|item| (item.clone(), item)).collect();
    let pair = |item: Value| item.data.items().and_then(|pair| Some((pair.first()?.clone(), pair.get(1)?.clone())));
    let given: Option<Vec<_>> = match (operation, operands.first().map(|first| &first.data)) {
        (Operation::MapOf, _) => {
            Some(operands.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
        }
        (Operation::SetOf, first) => {
            (first.and_then(Data::family) != Some(Family::List)).then(|| doubled(operands.to_vec()))
        }
        (Operation::MutableSetOf, _) => Some(doubled(operands.to_vec())),
        (Operation::MapOfPairs, _) => operands.iter().cloned().map(pair).collect(),
        // The operand is a capacity or the class of an enum, so the collection starts empty.
        (_, None | Some(Data::Int(_) | Data::Opaque(Family::Other))) => Some(Vec::new()),
        (Operation::NewSet, Some(other)) => other.items().map(doubled),
        (_, Some(other @ Data::List(_))) => other.items().and_then(|items| items.into_iter().map(pair).collect()),
        (_, Some(other)) => entries(other),
    };
    let distinct = given.and_then(|given| {
        given.into_iter().try_fold(Vec::new(), |mut entries, entry| {
            position(&entries, &entry.0)?.map(|twin| entries.remove(twin));
            entries.push(entry);
            Some(entries)
        })
    });
    let (is_set, is_frozen) = (
        matches!(operation, Operation::SetOf | Operation::NewSet | Operation::MutableSetOf),
        matches!(operation, Operation::MapOf | Operation::SetOf),
    );
    distinct.map_or(Data::Opaque(Family::Map), |entries| Data::table(entries, is_set, is_frozen))
}

/// The entries of a map, or the fields of a plain object sorted by name. Returns `None` if they are not all known.
fn entries(data: &Data) -> Option<Vec<(Value, Value)>> {
    match data {
        Data::Map(table) => table.entries.borrow().clone(),
        Data::Object(object) if object.ty.is_none() && !object.is_open.get() && !object.is_mock => {
            let mut fields = Vec::from_iter(object.fields.borrow().clone());
            fields.retain(|field| !matches!(field.1.data, Data::Undefined));
            fields.sort_by_key(|field| field.0.as_str());
            Some(fields.into_iter().map(|(name, value)| (Data::Text(name.as_str().into()).computed(), value)).collect())
        }
        _ => None,
    }
}

/// The position of a key. Returns `None` if that is unknown, and `Some(None)` if the key is missing.
fn position(entries: &[(Value, Value)], key: &Value) -> Option<Option<usize>> {
    let mut comparisons = entries.iter().map(|entry| entry.0.equals(key));
    match comparisons.clone().position(|is_equal| is_equal == Some(true)) {
        None if comparisons.any(|is_equal| is_equal.is_none()) => None,
        found => Some(found),
    }
}
