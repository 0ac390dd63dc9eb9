//! Executes the list methods that find an element's position, and that remove elements by their positions.

use lacuna_ir::NodeKey;

use super::{Data, Flow, PathExecutor, Source, Value};

impl PathExecutor<'_> {
    /// The position of the first element that equals `wanted` or that this function accepts, or else -1.
    pub(super) fn find_position(&mut self, node: NodeKey, list: &Value, wanted: &[Value]) -> Flow {
        self.note_branch_input(list, Vec::new());
        let (Some(items), [wanted]) = (list.data.items(), wanted) else { return Ok(self.may_fail(node)) };
        for (position, item) in items.into_iter().enumerate() {
            let fits = match wanted.data.is_function() {
                true => self.call_back(node, wanted, vec![item, Data::Int(position as i128).computed()])?,
                false => {
                    self.note_comparison(wanted, &item);
                    Data::truth(item.equals(wanted)).computed()
                }
            };
            if self.holds(&fits) {
                return Ok(Data::Int(position as i128).from(Source::Computed(None)));
            }
        }
        Ok(Data::Int(-1).from(Source::Computed(None)))
    }

    /// Replaces a number of elements from a position on by the other operands, and returns those that it has removed.
    pub(super) fn splice(&mut self, node: NodeKey, list: &Value, operands: &[Value]) -> Value {
        let (
            Data::List(list),
            [Value { data: Data::Int(start @ 0..), .. }, Value { data: Data::Int(count @ 0..), .. }, added @ ..],
        ) = (&list.data, operands)
        else {
            return self.may_fail(node);
        };
        if list.is_frozen {
            self.changes_shared(node);
            return Value::default();
        }
        let mut items = list.items.borrow_mut();
        let [start, end] = [*start, start + count].map(|at| at.min(items.len() as i128) as usize);
        Data::list(items.splice(start..end, added.iter().cloned()).collect()).computed()
    }
}
