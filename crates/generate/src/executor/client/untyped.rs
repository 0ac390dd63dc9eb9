//! Watches the values of a response on their way through the code. A value without a type takes its form from the first
//! expression that shows one.
//!
//! ```text
//! body["count"]                  `body` is an object with the key `count`
//! return body["count"]  -> int   `count` is a number
//! ```

use lacuna_ir::{Literal, Node, NodeId, NodeKey, Step, Sym, sym};
use lacuna_semantic::resolve::{Callee, Symbol, Ty};

use super::response::{Form, field_slot};
use crate::executor::{Data, Flow, PathExecutor, Usage, Value, settled};
use crate::inputs::Slot;

impl PathExecutor<'_> {
    /// Notes that `node` has used `value`, if that is from the response. Returns the value in the form that it has now.
    pub(in crate::executor) fn observe_response(&mut self, node: NodeKey, value: Value) -> Flow {
        let client = &mut self.trace.client;
        let Some(slot) = (!client.nodes.is_empty() && !client.is_storing).then(|| client.slot_of(&value)).flatten()
        else {
            return Ok(value);
        };
        client.used.insert(slot);
        let is_undecided = matches!(client.nodes[&slot].form, Form::Undecided);
        let paths = self.keys_read(node);
        if is_undecided {
            self.decide(node, slot, !paths.is_empty())?;
        }
        paths.iter().for_each(|path| self.add_keys(slot, path));
        Ok(if matches!(value.data, Data::Foreign(_)) { self.trace.client.nodes[&slot].value.clone() } else { value })
    }

    fn decide(&mut self, node: NodeKey, slot: Slot, has_keys: bool) -> Flow<()> {
        let name = self.trace.client.nodes[&slot].name;
        let example = match self.usage_at(node) {
            Some(Usage::Number) => Some(Literal::int(0)),
            Some(Usage::Text) => Some(Literal::Text("".into())),
            Some(Usage::Bool) => Some(Literal::Bool(true)),
            _ => None,
        };
        let by_usage =
            example.and_then(|it| self.semantics.primitive((self.semantics.literal_type)(&it))).map(Ty::Primitive);
        if let Some(ty) = self.expected_type(node).or(by_usage)
            && self.decoded(slot, name, &ty, 0)?.is_some()
        {
            return Ok(());
        }
        if has_keys {
            self.open_object(slot);
        } else if self.usage_at(node) == Some(Usage::List) {
            self.decoded(slot, name, &Ty::list(Ty::Unknown), 0)?;
        }
        Ok(())
    }

    /// The type that the place of `node` declares, also as a named argument or as the field of a literal.
    fn expected_type(&self, node: NodeKey) -> Option<Ty> {
        let (resolver, code) = (self.resolver, self.resolver.code(node.file));
        let (user, own) = self.user_of(node)?;
        let Node::Entry { key, .. } = code[user] else {
            return self.contextual_type(node).or_else(|| self.wanted_type(node.to(own))).map(|ty| settled(&ty));
        };
        let (name, holder) = (sym(code[key].as_text()?), node.to(code.parent(user)?));
        if matches!(code[holder.id], Node::Composite { .. }) {
            return Some(resolver.member_ty(&self.expected_type(holder)?.core(), name));
        }
        let (Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. }) =
            resolver.callee(holder)
        else {
            return None;
        };
        let function = *candidates.first()?;
        let mut params = resolver[function].params.iter().map(|&param| function.to(param));
        params.find(|&param| resolver[param].name == name).map(|param| resolver.var_ty(param))
    }

    /// The keys that the expression around `node` reads from its value, each with the keys that lead to it.
    fn keys_read(&self, node: NodeKey) -> Vec<Vec<Sym>> {
        let code = self.resolver.code(node.file);
        let Some((user, own)) = self.user_of(node) else { return Vec::new() };
        let text = |key: NodeId| code[key].as_text().map(sym);
        let key = match code[user] {
            Node::Member { name, .. } if !code.is_callee(user) => Some(name).filter(|&name| name != "length"),
            Node::Member { name, .. } if name == "get" => {
                code.parent(user).and_then(|call| text(*code.arguments(call).first()?))
            }
            Node::Index { object, index } if object == own => text(index),
            Node::Let { ref vars, .. } => {
                let key = |step: &Step| if let Step::Field(name) = *step { Some(name) } else { None };
                let paths = vars.iter().filter_map(|&var| code[var].path.iter().map(key).collect::<Option<Vec<_>>>());
                return paths.filter(|path| !path.is_empty()).collect();
            }
            _ => None,
        };
        key.into_iter().map(|key| vec![key]).collect()
    }

    fn open_object(&mut self, slot: Slot) {
        let is_literal = self.semantics.objects.index_reads_members;
        let data = if is_literal { Data::record(None, []) } else { Data::table(Vec::new(), false, false) };
        let name = self.trace.client.nodes[&slot].name;
        self.note_node(slot, name, data.computed(), Form::Object { keys: Vec::new(), is_open: true });
    }

    /// Gives an object without a type the key at the end of `path`.
    fn add_keys(&mut self, slot: Slot, path: &[Sym]) {
        let Some((&key, rest)) = path.split_first() else { return };
        if matches!(self.trace.client.nodes[&slot].form, Form::Undecided) {
            self.open_object(slot);
        }
        let Some(node) = self.trace.client.nodes.get_mut(&slot) else { return };
        let Form::Object { keys, is_open: true } = &mut node.form else { return };
        let (holder, field) = (node.value.data.clone(), field_slot(slot, key));
        if keys.contains(&key) {
            return self.add_keys(field, rest);
        }
        keys.push(key);
        self.undecided(field, key);
        self.add_keys(field, rest);
        let value = self.trace.client.nodes[&field].value.clone();
        match holder {
            Data::Map(table) => table
                .entries
                .borrow_mut()
                .get_or_insert_default()
                .push((Data::Text(key.as_str().into()).constant(), value)),
            holder => holder.object().into_iter().for_each(|object| object.set(key, value.clone())),
        }
    }

    /// Executes `Model(**json)` or a call such as `Model.model_validate(json)`, which give the JSON a type.
    pub(in crate::executor) fn parse_model(&mut self, node: NodeKey, callee: NodeKey, args: &[NodeId]) -> Option<Flow> {
        let parsers = self.http_clients()?.model_parsers;
        let &[arg] = args else { return None };
        let (class, json) = match (self.node(callee), self.node(node.to(arg))) {
            (Node::Member { object, name }, _) if parsers.contains(&name.as_str()) => (node.to(*object), arg),
            (_, Node::Spread(json)) if !parsers.is_empty() => (callee, *json),
            _ => return None,
        };
        let Some(Symbol::Type(class)) = self.resolver.symbol(class) else { return None };
        Some(self.evaluate(node.to(json)).and_then(|json| {
            let client = &self.trace.client;
            let slot = client.slot_of(&json).filter(|slot| matches!(client.nodes[slot].form, Form::Undecided));
            let model =
                slot.map(|slot| self.decoded(slot, self.resolver[class].name, &Ty::instance(class), 0)).transpose()?;
            model.flatten().ok_or_else(|| self.not_understood(node))
        }))
    }
}
