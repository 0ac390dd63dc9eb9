//! Executes the operations of a stream that take a collector or a comparator, in terms of the functions on sequences.
//!
//! ```text
//! pets.stream().collect(groupingBy(Pet::getType, counting()))
//! pets.stream().sorted(comparing(Pet::getName).reversed())
//! ```

use std::rc::Rc;

use lacuna_ir::NodeKey;
use lacuna_language::library::{Aggregate, Family, Sequence};

use super::{Data, Flow, ForeignOrigin, PathExecutor, Source, Value};

/// The operation and the operands of a collector or a comparator.
fn collector(value: &Value) -> Option<(Aggregate, &[Value])> {
    let Data::Foreign(foreign) = &value.data else { return None };
    if let ForeignOrigin::Collector(how, operands) = &foreign.origin { Some((*how, operands)) } else { None }
}

impl PathExecutor<'_> {
    pub(super) fn aggregate(&mut self, node: NodeKey, how: Aggregate, whole: &Value, rest: &[Value]) -> Flow {
        match (how, collector(whole), rest) {
            (Aggregate::Collect, _, [only]) if let Some((how, operands)) = collector(only) => {
                return self.aggregate(node, how, whole, operands);
            }
            (Aggregate::Reversed, Some((Aggregate::Order { is_descending }, key)), _) => {
                let origin = ForeignOrigin::Collector(Aggregate::Order { is_descending: !is_descending }, key.to_vec());
                return Ok(Data::foreign(Family::Harmless, origin).computed());
            }
            _ => self.note_branch_input(whole, Vec::new()),
        }
        let known = whole.data.items().map(|items| self.aggregated(node, how, whole, items, rest)).transpose()?;
        if let Some(known) = known.flatten() {
            return Ok(known);
        }
        let runs_code = |it: &Value| matches!(it.data, Data::Closure(function, _) if !self.is_self_contained(function));
        let family = match how {
            _ if rest.iter().any(runs_code) => return Ok(self.may_fail(node)),
            Aggregate::ToMap | Aggregate::FlatMap => return Ok(self.may_fail(node)),
            Aggregate::Sort if whole.source.is_constant() => return Ok(self.may_fail(node)),
            Aggregate::ToList
            | Aggregate::Sorted
            | Aggregate::Applies(Sequence::Distinct | Sequence::Take | Sequence::Drop) => Family::List,
            Aggregate::Join => Family::Text,
            _ => Family::Harmless,
        };
        Ok(Data::Opaque(family).from(Source::Computed(whole.source.slot())))
    }

    /// The result for a collection whose elements are known. `None` if it is not known nonetheless.
    fn aggregated(
        &mut self,
        node: NodeKey,
        how: Aggregate,
        whole: &Value,
        items: Vec<Value>,
        rest: &[Value],
    ) -> Flow<Option<Value>> {
        let data = match (how, rest) {
            (Aggregate::ToList, []) => Some(Data::list(items)),
            (Aggregate::Applies(function), _) => return self.on_sequence(node, function, whole, rest).map(Some),
            (Aggregate::Join, _) => joined(&items, rest),
            (Aggregate::Sorted, _) => Some(self.sorted(node, whole, rest)?.data),
            (Aggregate::Sort, _) => {
                let sorted = self.sorted(node, whole, rest)?.data.items();
                let sorted = sorted.unwrap_or_else(|| items.iter().map(|item| item.data.opaque().computed()).collect());
                return Ok(Some(self.replace_elements(node, whole, &Data::list(sorted).computed())));
            }
            (Aggregate::Extreme { is_greatest }, _) => self.sorted(node, whole, rest)?.data.items().map(|sorted| {
                Data::Optional(if is_greatest { sorted.last() } else { sorted.first() }.cloned().map(Rc::new))
            }),
            (Aggregate::FlatMap, [function]) if matches!(whole.data, Data::Optional(_)) => {
                let result = items.first().map(|inner| self.call_back(node, function, vec![inner.clone()]));
                return result.unwrap_or_else(|| Ok(whole.clone())).map(Some);
            }
            (Aggregate::FlatMap, _) => return self.on_sequence(node, Sequence::Flatten, whole, rest).map(Some),
            // The collector rejects null values, and equal keys unless it is told how to merge them.
            (Aggregate::ToMap, [_, _, ..]) => {
                let map = self.on_sequence(node, Sequence::IndexBy, whole, &rest[..2])?;
                entries(&map)
                    .filter(|all| all.len() == items.len() && all.iter().all(|it| !it.1.data.is_absent()))
                    .map(|_| map.data)
            }
            (Aggregate::Group, [_, further @ ..]) if further.len() < 2 => {
                let groups = self.on_sequence(node, Sequence::GroupBy, whole, &rest[..1])?;
                let Some(mut groups) = entries(&groups) else { return Ok(None) };
                for (key, members) in &mut groups {
                    if key.data.is_absent() {
                        return self.fail(node, key);
                    }
                    if !further.is_empty() {
                        *members = self.aggregate(node, Aggregate::Collect, members, further)?;
                    }
                }
                Some(Data::table(groups, false, false))
            }
            _ => None,
        };
        Ok(data.map(|data| data.from(Source::Computed(whole.source.slot()))))
    }

    /// A list of the elements in the order of the comparator in `rest`, or else in their natural order.
    fn sorted(&mut self, node: NodeKey, whole: &Value, rest: &[Value]) -> Flow {
        let items = whole.data.items().unwrap_or_default();
        let (key, is_descending) = match rest {
            [] if items.iter().all(|item| item.data.object().is_none()) => (rest, false),
            [only] if let Some((Aggregate::Order { is_descending }, key @ ([] | [_]))) = collector(only) => {
                // With one element, a test cannot tell whether the code sorts.
                self.trace.accumulated.extend(whole.source.slot());
                (key, is_descending)
            }
            _ if items.len() < 2 => (&[][..], false),
            _ => return Ok(self.may_fail(node)),
        };
        self.on_sequence(node, Sequence::SortBy { is_descending }, whole, key)
    }
}

fn entries(map: &Value) -> Option<Vec<(Value, Value)>> {
    if let Data::Map(table) = &map.data { table.entries.borrow().clone() } else { None }
}

/// Joins strings. `rest` may hold a separator, a prefix and a suffix.
pub fn joined(items: &[Value], rest: &[Value]) -> Option<Data> {
    let texts = |values: &[Value]| values.iter().map(|it| it.data.text().map(String::from)).collect::<Option<Vec<_>>>();
    let (items, rest) = (texts(items)?, texts(rest)?);
    let [separator, prefix, suffix] = [0, 1, 2].map(|at| rest.get(at).map_or("", String::as_str));
    Some(Data::Text(format!("{prefix}{}{suffix}", items.join(separator)).into()))
}
