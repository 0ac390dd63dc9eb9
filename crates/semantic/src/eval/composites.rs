//! Evaluates list, map and record literals, and takes them apart for destructuring patterns and loops.

use std::rc::Rc;

use lacuna_ir::{FileId, Node, NodeId, NodeKey, Shape, Step, TypeRef, sym};

use super::{Env, Evaluator, MAX_ITEMS, Record, Value};
use crate::resolve::Ty;

impl Evaluator<'_> {
    pub(super) fn composite(&self, node: NodeKey, shape: Shape, items: &[NodeId], env: &Env) -> Value {
        match shape {
            Shape::List => self.listed(node.file, items, env),
            Shape::Record => self.object(node.file, items, env),
            Shape::Typed => self.typed_literal(node, items, env),
        }
    }

    /// Evaluates expressions into a list, and expands any spread among them.
    pub(super) fn listed(&self, file: FileId, items: &[NodeId], env: &Env) -> Value {
        let mut known = Vec::with_capacity(items.len());
        let mut unknown = 0usize;
        for &item in items {
            let Node::Spread(spread) = self.resolver[file.at(item)] else {
                known.push(self.value(file.at(item), env));
                continue;
            };
            let spread = self.value(file.at(spread), env);
            match spread.plain() {
                Value::List(items) if known.len() + items.len() <= MAX_ITEMS => known.extend(items.iter().cloned()),
                Value::List(items) => unknown = unknown.saturating_add(items.len()),
                Value::ListOfLength(length) => unknown = unknown.saturating_add(*length),
                Value::Null => {}
                _ => return Value::pending([&spread]),
            }
        }
        if unknown == 0 { Value::list(known) } else { Value::ListOfLength(unknown.saturating_add(known.len())) }
    }

    fn object(&self, file: FileId, items: &[NodeId], env: &Env) -> Value {
        let mut record = Record { ty: None, fields: Vec::new(), rest: Value::Undefined };
        for &item in items {
            let hidden_by = match self.resolver[file.at(item)] {
                Node::Entry { key, value } => {
                    let key = self.value(file.at(key), env);
                    let name = key.as_text().map(sym).or_else(|| Some(sym(&key.as_int()?.to_string())));
                    name.map(|name| record.set(name, self.value(file.at(value), env))).is_none().then_some(key)
                }
                Node::Spread(spread) => {
                    let spread = self.value(file.at(spread), env);
                    match spread.as_record() {
                        Some(other) => {
                            if other.rest != Value::Undefined {
                                record = Record { ty: None, fields: Vec::new(), rest: other.rest.clone() };
                            }
                            other.fields.iter().for_each(|(name, value)| record.set(*name, value.clone()));
                            None
                        }
                        None => (!spread.is_absent()).then_some(spread),
                    }
                }
                _ => Some(Value::UNKNOWN),
            };
            // An unknown key or spread may have overwritten any of the fields before it.
            if let Some(cause) = hidden_by {
                record = Record { ty: None, fields: Vec::new(), rest: Value::pending([&cause]) };
            }
        }
        Value::Record(Rc::new(record))
    }

    fn typed_literal(&self, node: NodeKey, items: &[NodeId], env: &Env) -> Value {
        let ty = self.resolver.ty(node);
        let entry = |&item: &NodeId| match self.resolver[node.to(item)] {
            Node::Entry { key, value } => Some((node.to(key), node.to(value))),
            _ => None,
        };
        let value = match self.representation(&ty.core()) {
            Ty::List(_) if items.iter().any(|item| entry(item).is_some()) || self.is_padded(node, items) => {
                Value::UNKNOWN
            }
            Ty::List(_) => self.listed(node.file, items, env),
            Ty::Map(..) if items.iter().any(|item| entry(item).is_none()) => Value::UNKNOWN,
            Ty::Map(..) => {
                let entries = items.iter().filter_map(entry);
                Value::Map(entries.map(|(key, value)| (self.value(key, env), self.value(value, env))).collect())
            }
            Ty::Instance(declared, _) => self.zero(&Ty::instance(declared), node.file).with_record(|record| {
                let fields = self.resolver[declared].fields.iter().map(|&field| declared.to(field));
                for (item, positional) in items.iter().zip(fields.clone()) {
                    let (field, value) = match entry(item) {
                        Some((key, value)) => {
                            let name = self.resolver[key].as_text();
                            (fields.clone().find(|&field| Some(self.resolver[field].name.as_str()) == name), value)
                        }
                        None => (Some(positional), node.to(*item)),
                    };
                    if let Some(field) = field {
                        record.set(self.resolver[field].name, self.declared(self.value(value, env), field));
                    }
                }
            }),
            _ => Value::UNKNOWN,
        };
        let shows_type = value.as_record().is_some_and(|record| record.ty == ty.declaration() && ty == ty.core());
        if shows_type || ty == Ty::Unknown { value } else { Value::typed(ty, value) }
    }

    /// Whether an array may be longer than its literal, as `[5]int{1, 2}` is.
    fn is_padded(&self, node: NodeKey, items: &[NodeId]) -> bool {
        let Node::Composite { ty: Some(ty), .. } = self.resolver[node] else { return false };
        let Node::Type(written) = &self.resolver[node.to(ty)] else { return false };
        matches!(**written, TypeRef::Array { length, .. } if length != "..." && length.parse() != Ok(items.len()))
    }

    /// The part of a value that one step of a pattern takes.
    pub(super) fn part(&self, whole: &Value, step: Step, file: FileId) -> Value {
        let found = match (step, whole.plain()) {
            (Step::Field(name), _) => Some(self.property(whole, name, file)),
            (Step::Position(position), Value::List(items)) => {
                Some(items.get(usize::from(position)).cloned().unwrap_or(Value::Undefined))
            }
            (Step::Position(position), Value::Record(record)) => record.ty.and_then(|ty| {
                let field = self.resolver[ty].fields.get(usize::from(position))?;
                Some(self.field(whole, self.resolver[ty.to(*field)].name))
            }),
            _ => None,
        };
        found.unwrap_or_else(|| Value::pending([whole]))
    }

    /// The key and the element in the iteration that the current exploration has chosen, for a loop over the expression
    /// `over`, whose value is `collection`. Both are unknown until an iteration is chosen.
    pub(super) fn round(&self, over: NodeKey, collection: &Value) -> (Value, Value) {
        let count = match collection.plain() {
            Value::List(items) => items.len(),
            Value::Map(entries) => entries.len(),
            Value::Record(record) if record.rest == Value::Undefined => record.fields.len(),
            &Value::Int(count) if (0..=MAX_ITEMS as i128).contains(&count) => count as usize,
            _ => return (Value::pending([collection]), Value::pending([collection])),
        };
        let position = match self.given_round(over, count) {
            Ok(position) => position,
            Err(unknown) => return (unknown.clone(), unknown),
        };
        match collection.plain() {
            Value::List(items) => (Value::Int(position as i128), items[position].clone()),
            Value::Map(entries) if self.resolver.semantics(over.file).collections.iterates_keys => {
                (Value::UNKNOWN, entries[position].0.clone())
            }
            Value::Map(entries) => entries[position].clone(),
            Value::Record(record) => (Value::text(&record.fields[position].0), record.fields[position].1.clone()),
            _ => (Value::Int(position as i128), Value::UNKNOWN),
        }
    }
}
