//! Executes the functions on collections that take a selector or a predicate, such as `sortedBy` and `associateBy`.

use std::cmp::Ordering;

use itertools::Itertools;
use lacuna_ir::{BinaryOp, Node, NodeKey, sym};
use lacuna_language::library::{Family, Operation, Position, Sequence};

use super::collections::table;
use super::value::{ITERABLE, TUPLE};
use super::{Data, Exit, Flow, PathExecutor, Point, Source, Value};

pub fn pair(first: Value, second: Value) -> Value {
    let source = Source::Computed(first.source.slot().or(second.source.slot()));
    Data::list(vec![first, second]).from(source)
}

/// The elements of a list or a set, or the entries of a map as pairs.
pub fn elements(data: &Data) -> Option<Vec<Value>> {
    let Data::Map(map) = data else { return data.items() };
    let entries = || Some(map.entries.borrow().clone()?.into_iter().map(|(key, value)| pair(key, value)).collect());
    data.items().or_else(entries)
}

impl PathExecutor<'_> {
    /// Executes a function on the collection `whole`. `rest` holds the other operands.
    pub(super) fn on_sequence(&mut self, node: NodeKey, function: Sequence, whole: &Value, rest: &[Value]) -> Flow {
        self.note_branch_input(whole, Vec::new());
        let Some(items) = elements(&whole.data) else { return Ok(self.may_fail(node)) };
        let selector = rest.iter().find(|operand| operand.data.is_function());
        let source = Source::Computed(whole.source.slot());
        let data = match function {
            Sequence::Pick { which, must_exist } => {
                let found = self.pick(node, which, items, selector)?;
                return self.found_or_null(node, whole, found, must_exist);
            }
            Sequence::Value => {
                let Some(found) = rest.first().and_then(|key| self.look_up(whole, key)) else {
                    return Ok(self.may_fail(node));
                };
                return found.map_or_else(|| self.fail(node, whole), Ok);
            }
            Sequence::Next(error) => {
                return items.into_iter().next().ok_or_else(|| Exit::Throw(Data::error(sym(error), None).computed()));
            }
            Sequence::ToTuple => Some(Data::sequence(items, TUPLE)),
            Sequence::Pop => return self.pop(node, whole, rest),
            Sequence::Enumerate => {
                let numbered = |(at, item)| Data::sequence(vec![Data::Int(at).computed(), item], TUPLE).from(source);
                Some(Data::sequence((0..).zip(items).map(numbered).collect(), ITERABLE))
            }
            Sequence::InPlace(function) => {
                let changed = self.on_sequence(node, *function, whole, rest)?;
                return Ok(self.replace_elements(node, whole, &changed));
            }
            Sequence::Any => Some(Data::Bool(self.pick(node, Position::First, items, selector)?.is_some())),
            Sequence::AnyTrue => Some(Data::Bool(items.iter().any(|item| self.holds(item)))),
            Sequence::AllTrue => Some(Data::Bool(items.iter().all(|item| self.holds(item)))),
            Sequence::MapIndexed => {
                let Some(selector) = selector else { return Ok(self.may_fail(node)) };
                let apply = |(at, item)| self.call_back(node, selector, vec![Data::Int(at).computed(), item]);
                Some(Data::list((0..).zip(items).map(apply).try_collect()?))
            }
            Sequence::Reject | Sequence::Partition | Sequence::Count if let Some(predicate) = selector => {
                let (accepted, rejected) = self.split(node, items, predicate)?;
                Some(match function {
                    Sequence::Reject => Data::list(rejected),
                    Sequence::Count => Data::Int(accepted.len() as i128),
                    _ => pair(Data::list(accepted).from(source), Data::list(rejected).from(source)).data,
                })
            }
            Sequence::Count => return Ok(self.length(whole)),
            Sequence::Nothing => Some(Data::list(Vec::new())),
            Sequence::Reverse => Some(Data::list(items.into_iter().rev().collect())),
            Sequence::Take | Sequence::Drop => {
                self.note_paging(whole, rest);
                rest.first().and_then(|count| cut(function, &items, &count.data))
            }
            Sequence::Plus | Sequence::Minus => rest.first().and_then(|other| combined(function, whole, items, other)),
            Sequence::Reject | Sequence::Partition => None,
            _ => return self.on_keys(node, function, whole, items, rest),
        };
        Ok(data.map_or_else(|| self.may_fail(node), |data| data.from(source)))
    }

    /// Executes a function that looks at the key of each element.
    fn on_keys(&mut self, node: NodeKey, function: Sequence, whole: &Value, items: Vec<Value>, rest: &[Value]) -> Flow {
        let mut functions = rest.iter().filter(|operand| operand.data.is_function());
        let selector = functions.next();
        // A function of two parameters compares elements, and an operand that is no function is a comparator.
        let compares = |function: &Value| match function.data {
            Data::Closure(key, _) => self.resolver[key].params.len() > 1,
            _ => !function.data.is_function(),
        };
        if matches!(function, Sequence::SortBy { .. }) && rest.iter().any(compares) {
            return Ok(if items.len() < 2 { Data::list(items).from(whole.source) } else { self.may_fail(node) });
        }
        if matches!(function, Sequence::Sum | Sequence::Extreme { .. } | Sequence::Join) {
            self.trace.accumulated.extend(whole.source.slot());
        }
        let keys = self.keys(node, &items, selector)?;
        let source = Source::Computed(whole.source.slot());
        let data = match function {
            Sequence::OnEach => return Ok(whole.clone()),
            Sequence::PresentKeys => {
                let is_present = |key: &Value| {
                    let is_present = Data::truth((!matches!(key.data, Data::Unknown)).then(|| !key.data.is_absent()));
                    self.note_branch_input(key, Vec::new());
                    self.holds(&is_present.computed())
                };
                Some(Data::list(keys.into_iter().filter(is_present).collect()))
            }
            Sequence::Flatten => {
                let parts: Option<Vec<_>> = keys.iter().map(|key| key.data.items()).collect();
                parts.map(|parts| Data::list(parts.concat()))
            }
            Sequence::Distinct => grouped(keys, items)
                .map(|groups| Data::list(groups.into_iter().map(|(_, mut group)| group.remove(0)).collect())),
            Sequence::Sum => Some(sum(&keys)),
            Sequence::Join => Some(self.join_keys(node, &keys, rest)),
            Sequence::SortBy { is_descending } => Some(match sorted_positions(&keys, is_descending) {
                Some(order) => Data::list(order.into_iter().map(|at| items[at].clone()).collect()),
                None => Data::Opaque(Family::List),
            }),
            Sequence::Extreme { is_greatest, gives_key, must_exist } => {
                let Some(order) = sorted_positions(&keys, is_greatest) else { return Ok(self.may_fail(node)) };
                let found = order.first().map(|&at| if gives_key { &keys[at] } else { &items[at] }.clone());
                return self.found_or_null(node, whole, found, must_exist);
            }
            Sequence::ToSet => Some(table(Operation::MutableSetOf, &keys)),
            Sequence::ToMap => Some(table(Operation::MapOfPairs, &keys)),
            Sequence::KeysByElement => Some(map_of(items, keys)),
            Sequence::MapValues => {
                let own = items.iter().map(|entry| entry.data.items()?.into_iter().next());
                own.collect::<Option<_>>().map(|own| map_of(own, keys))
            }
            Sequence::IndexBy => Some(map_of(keys, self.keys(node, &items, functions.next())?)),
            Sequence::GroupBy => grouped(keys, self.keys(node, &items, functions.next())?).map(|groups| {
                let entries = groups.into_iter().map(|(key, group)| (key, Data::list(group).from(source)));
                Data::table(entries.collect(), false, false)
            }),
            _ => None,
        };
        Ok(data.map_or_else(|| self.may_fail(node), |data| data.from(source)))
    }

    fn keys(&mut self, node: NodeKey, items: &[Value], selector: Option<&Value>) -> Flow<Vec<Value>> {
        let Some(selector) = selector else { return Ok(items.to_vec()) };
        items.iter().map(|item| self.call_back(node, selector, vec![item.clone()])).collect()
    }

    fn accepts(&mut self, node: NodeKey, predicate: &Value, item: &Value) -> Flow<bool> {
        let result = self.call_back(node, predicate, vec![item.clone()])?;
        Ok(self.holds(&result))
    }

    /// The elements that a predicate accepts, and the others.
    fn split(&mut self, node: NodeKey, items: Vec<Value>, predicate: &Value) -> Flow<(Vec<Value>, Vec<Value>)> {
        let (mut accepted, mut rejected) = (Vec::new(), Vec::new());
        for item in items {
            if self.accepts(node, predicate, &item)? { &mut accepted } else { &mut rejected }.push(item);
        }
        Ok((accepted, rejected))
    }

    fn pick(
        &mut self,
        node: NodeKey,
        which: Position,
        mut items: Vec<Value>,
        predicate: Option<&Value>,
    ) -> Flow<Option<Value>> {
        if which == Position::Last {
            items.reverse();
        }
        let mut found = Vec::new();
        for item in items {
            if predicate.map_or(Ok(true), |predicate| self.accepts(node, predicate, &item))? {
                found.push(item);
            }
            if which != Position::Only && !found.is_empty() {
                break;
            }
        }
        Ok(found.into_iter().exactly_one().ok())
    }

    fn pop(&mut self, node: NodeKey, whole: &Value, rest: &[Value]) -> Flow {
        if let (Data::Map(table), [key, default @ ..]) = (&whole.data, rest)
            && !table.is_set
        {
            let Some(found) = self.look_up(whole, key) else { return Ok(self.may_fail(node)) };
            self.store(node, whole, key.clone(), None);
            return self.found_or_null(node, whole, found.or(default.first().cloned()), true);
        }
        let Some(mut items) = whole.data.items() else { return Ok(self.may_fail(node)) };
        let taken = match rest.first().map(|at| &at.data) {
            _ if items.is_empty() => return self.fail(node, whole),
            // Which element a set gives up depends on their hashes.
            None if items.len() == 1 || whole.data.family() == Some(Family::List) => items.remove(items.len() - 1),
            Some(Data::Int(0)) => items.remove(0),
            _ => return Ok(self.may_fail(node)),
        };
        self.replace_elements(node, whole, &Data::list(items).computed());
        Ok(taken)
    }

    fn found_or_null(&mut self, node: NodeKey, whole: &Value, found: Option<Value>, must_exist: bool) -> Flow {
        match found {
            Some(found) => Ok(found),
            None if must_exist => self.fail(node, whole),
            None => Ok(Data::Null.from(Source::Computed(whole.source.slot()))),
        }
    }

    /// Puts the elements of `changed` into the collection `whole`. Returns whether its size has changed.
    pub(super) fn replace_elements(&mut self, node: NodeKey, whole: &Value, changed: &Value) -> Value {
        let (Some(before), Some(after)) = (whole.data.items(), changed.data.items()) else {
            return self.may_fail(node);
        };
        let has_changed = before.len() != after.len();
        match &whole.data {
            Data::List(list) if !list.is_frozen => drop(list.items.replace(after)),
            Data::Map(set) if !set.is_frozen && (set.is_set || after.is_empty()) => {
                drop(set.entries.replace(Some(after.into_iter().map(|item| (item.clone(), item)).collect())))
            }
            _ => return self.may_fail(node),
        }
        self.note_point(Point::Decision(node, has_changed));
        Data::Bool(has_changed).computed()
    }

    /// Joins strings. The result is not known if the call has more than a separator and a function.
    fn join_keys(&self, node: NodeKey, keys: &[Value], rest: &[Value]) -> Data {
        let code = self.resolver.code(node.file);
        let names_other = code.arguments(node.id).iter().any(|&arg| match code[arg] {
            Node::Entry { key, .. } => !matches!(code[key].as_text(), Some("separator" | "transform")),
            _ => false,
        });
        let separator = match rest.iter().filter(|operand| !operand.data.is_function()).at_most_one() {
            Ok(separator) if !names_other => separator.map_or(Some(", "), |separator| separator.data.text()),
            _ => None,
        };
        let texts: Option<Vec<_>> = keys.iter().map(|key| key.data.text()).collect();
        let joined = texts.zip(separator).map(|(texts, separator)| texts.join(separator));
        joined.map_or(Data::Opaque(Family::Text), |text| Data::Text(text.into()))
    }
}

fn cut(function: Sequence, items: &[Value], count: &Data) -> Option<Data> {
    let &Data::Int(count) = count else { return None };
    let (taken, left) = items.split_at(usize::try_from(count).ok()?.min(items.len()));
    Some(Data::list(if function == Sequence::Take { taken } else { left }.to_vec()))
}

/// The collection `whole`, whose elements are `items`, with or without `other` or the elements of `other`.
fn combined(function: Sequence, whole: &Value, mut items: Vec<Value>, other: &Value) -> Option<Data> {
    let is_set = match &whole.data {
        Data::Map(map) if !map.is_set => return None,
        data => matches!(data, Data::Map(_)),
    };
    let is_collection = matches!(other.data.family()?, Family::List | Family::Map);
    // In a list of lists, it depends on the static types whether a list is one element.
    if is_collection && items.iter().any(|item| item.data.items().is_some()) {
        return None;
    }
    let others = if is_collection { other.data.items()? } else { vec![other.clone()] };
    if function == Sequence::Plus {
        items.extend(others);
    } else {
        for other in &others {
            let are_equal: Vec<_> = items.iter().map(|item| item.equals(other)).collect::<Option<_>>()?;
            // A single element is removed once, and the elements of a collection wherever they are.
            let found =
                are_equal.into_iter().positions(|is_equal| is_equal).take(if is_collection { usize::MAX } else { 1 });
            found.collect_vec().into_iter().rev().for_each(|at| drop(items.remove(at)));
        }
    }
    Some(if is_set { table(Operation::MutableSetOf, &items) } else { Data::list(items) })
}

fn map_of(keys: Vec<Value>, values: Vec<Value>) -> Data {
    table(Operation::MapOfPairs, &keys.into_iter().zip(values).map(|(key, value)| pair(key, value)).collect_vec())
}

/// The values for each key, in the order in which the keys first appear. `None` if it is not known which keys are equal.
fn grouped(keys: Vec<Value>, values: Vec<Value>) -> Option<Vec<(Value, Vec<Value>)>> {
    let mut groups: Vec<(Value, Vec<Value>)> = Vec::new();
    for (key, value) in keys.into_iter().zip(values) {
        let are_equal: Vec<_> = groups.iter().map(|group| group.0.equals(&key)).collect::<Option<_>>()?;
        match are_equal.into_iter().position(|is_equal| is_equal) {
            Some(at) => groups[at].1.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    Some(groups)
}

/// The sum of integers that fit every integer type, or of fractions whose sum every float holds exactly.
fn sum(terms: &[Value]) -> Data {
    let add = |total: Data, term: &Value| match (total, &term.data) {
        (Data::Int(total), Data::Int(term)) => Some(Data::Int(i32::try_from(total + term).ok()?.into())),
        (total, &Data::Float(term)) => {
            Some(total.number()? + term).filter(|&sum| f64::from(sum as f32) == sum).map(Data::Float)
        }
        _ => None,
    };
    terms.iter().try_fold(Data::Int(0), add).unwrap_or(Data::Opaque(Family::Scalar))
}

/// The positions of the keys in a stable order. `None` if the order is not known.
fn sorted_positions(keys: &[Value], is_descending: bool) -> Option<Vec<usize>> {
    let by_scalars = |a: usize, b: usize| match (keys[a].data.scalar()?, keys[b].data.scalar()?) {
        (a, b) if a.is_ordered(BinaryOp::Less, &b)? => Some(Ordering::Less),
        (a, b) if a.is_ordered(BinaryOp::Greater, &b)? => Some(Ordering::Greater),
        _ => Some(Ordering::Equal),
    };
    let order = |a: usize, b: usize| by_scalars(a, b).or_else(|| super::times::order(&keys[a], &keys[b]));
    let is_known = (0..keys.len()).array_combinations().all(|[a, b]| order(a, b).is_some());
    let directed = |&a: &usize, &b: &usize| if is_descending { order(b, a) } else { order(a, b) };
    is_known.then(|| (0..keys.len()).sorted_by(|a, b| directed(a, b).unwrap_or(Ordering::Equal)).collect())
}
