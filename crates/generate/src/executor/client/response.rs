//! Makes up the response's body for the type that the code wants, and keeps of it only what the code uses.

use std::rc::Rc;

use lacuna_ir::techniques::Interaction;
use lacuna_ir::{
    FuncKey, Literal, Modifiers, Node, NodeKey, PlanType, PrimitiveKind, Sym, Term, TypeKey, TypeKind, UnaryOp, sym,
};
use lacuna_language::behaviour::{Nullability, Sample};
use lacuna_language::library::Family;
use lacuna_semantic::resolve::{Arguments, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::encoding::record;
use crate::executor::operators::address_of;
use crate::executor::{Data, Exit, Flow, ForeignOrigin, Object, PathExecutor, Source, Value};
use crate::inputs::{Addition, Choice, Request, Slot};

pub const STATUS: Slot = Slot::RECEIVER.part(1 << 22);
const BODY: Slot = STATUS.part(0);
/// How deeply the objects in a body nest.
const MAX_DEPTH: usize = 4;

/// What one execution has sent and received.
#[derive(Default)]
pub struct ClientTrace {
    pub interaction: Option<Interaction>,
    /// The input with which the URL starts, and what a test has to pass in its place.
    pub address: (String, String),
    pub(super) status: Value,
    pub(super) nodes: FxHashMap<Slot, JsonNode>,
    pub(super) used: FxHashSet<Slot>,
    /// A constructor that only stores its arguments is running, so reading them is no use.
    pub(super) is_storing: bool,
}

/// One value in the body.
pub struct JsonNode {
    pub name: Sym,
    pub value: Value,
    pub form: Form,
}

pub enum Form {
    /// Nothing has shown the value's type yet.
    Undecided,
    Scalar(Term),
    /// An object with these keys. One that is open has no type, and gets the keys that the code reads.
    Object {
        keys: Vec<Sym>,
        is_open: bool,
    },
    /// A list with one element.
    List,
}

pub fn field_slot(object: Slot, key: Sym) -> Slot {
    object.addition(&Addition::Set(key))
}

impl ClientTrace {
    /// The place in the body that a value has come from.
    pub(super) fn slot_of(&self, value: &Value) -> Option<Slot> {
        let is_it = |node: &JsonNode| match (&node.value.data, &value.data) {
            (Data::Object(a) | Data::Pointer(a), Data::Object(b) | Data::Pointer(b)) => {
                Rc::ptr_eq(a, b) && !a.is_variant()
            }
            (Data::List(a), Data::List(b)) => Rc::ptr_eq(a, b),
            (Data::Map(a), Data::Map(b)) => Rc::ptr_eq(a, b),
            _ => false,
        };
        match (&value.data, value.source) {
            (Data::Foreign(foreign), _) if let ForeignOrigin::Undecoded(slot) = foreign.origin => Some(slot),
            (_, Source::Input(slot)) if self.nodes.contains_key(&slot) => Some(slot),
            _ => self.nodes.iter().find(|(_, node)| is_it(node)).map(|(&slot, _)| slot),
        }
    }

    /// Counts all of the body that is in `value` as used, since the function hands it on.
    fn hand_on(&mut self, value: &Value, depth: usize) -> Result<(), Sym> {
        if let Some((slot, node)) = self.slot_of(value).and_then(|slot| Some((slot, self.nodes.get(&slot)?))) {
            if matches!(node.form, Form::Undecided | Form::Object { is_open: true, .. }) {
                return Err(node.name);
            }
            self.used.insert(slot);
        }
        let parts = match &value.data {
            _ if depth > 2 * MAX_DEPTH => Vec::new(),
            Data::Tuple(parts) | Data::Publisher(_, _, parts) => parts.to_vec(),
            Data::Object(object) | Data::Pointer(object) => object.entries().into_iter().map(|field| field.1).collect(),
            Data::Map(table) => table.entries.borrow().iter().flatten().map(|entry| entry.1.clone()).collect(),
            data if let Some((_, members)) = data.structure() => {
                members.iter().map(|member| member.1.clone()).collect()
            }
            data => data.items().unwrap_or_default(),
        };
        parts.iter().try_for_each(|part| self.hand_on(part, depth + 1))
    }

    /// The JSON of what is used at and below a slot. The error names a value whose type is not known.
    fn json(&self, slot: Slot) -> Result<Option<Term>, Sym> {
        let Some(node) = self.nodes.get(&slot) else { return Ok(None) };
        let is_used = self.used.contains(&slot);
        Ok(match &node.form {
            Form::Undecided if slot == BODY => Some(record(Vec::new())),
            Form::Undecided => return Err(node.name),
            Form::Scalar(example) => is_used.then(|| example.clone()),
            Form::Object { keys, .. } => {
                let fields = keys.iter().map(|&key| Ok(self.json(field_slot(slot, key))?.map(|json| (key, json))));
                let fields: Vec<_> = fields.filter_map(Result::transpose).collect::<Result<_, Sym>>()?;
                (is_used || !fields.is_empty()).then(|| record(fields))
            }
            Form::List => {
                let any_element = || match &self.nodes.get(&slot.part(0))?.form {
                    Form::Scalar(example) => Some(example.clone()),
                    _ => Some(record(Vec::new())),
                };
                let element = self.json(slot.part(0))?.or_else(|| is_used.then(any_element)?);
                element.map(|element| Term::List { ty: PlanType::Unnamed, items: vec![element] })
            }
        })
    }
}

impl PathExecutor<'_> {
    /// The response's body as a value of the type `ty`. Without a type, it takes its form from what the code does with it.
    pub(super) fn body(&mut self, ty: &Ty) -> Flow {
        let is_void = crate::names::Names { resolver: self.resolver, file: self.goal.at.file }.describe(ty) == "Void";
        if is_void {
            return Ok(Data::Null.constant());
        }
        if let Some(node) = self.trace.client.nodes.get(&BODY) {
            return Ok(node.value.clone());
        }
        self.trace.client.used.insert(BODY);
        match self.decoded(BODY, sym("body"), ty, 0)? {
            Some(body) if body.data.scalar().is_none() => Ok(body),
            None if self.observes_usage() => Ok(self.undecided(BODY, sym("body"))),
            _ => Err(Exit::Lost("its response is no JSON object or list of a known form".into())),
        }
    }

    pub(super) fn undecided(&mut self, slot: Slot, name: Sym) -> Value {
        let value = Data::foreign(Family::Other, ForeignOrigin::Undecoded(slot)).computed();
        self.note_node(slot, name, value, Form::Undecided)
    }

    pub(super) fn note_node(&mut self, slot: Slot, name: Sym, value: Value, form: Form) -> Value {
        self.trace.client.nodes.insert(slot, JsonNode { name, value: value.clone(), form });
        value
    }

    /// Decodes the body into what `target` points to, and returns the error, which is nil.
    pub(super) fn decode_into(&mut self, target: NodeKey) -> Flow {
        if let Node::Unary { op: UnaryOp::AddressOf, operand } = *self.node(target) {
            let body = self.body(&self.resolver.ty(target.to(operand)))?;
            self.assign(target.to(operand), body)?;
            return Ok(Data::Null.constant());
        }
        let pointer = self.evaluate(target)?;
        let Data::Pointer(object) = &pointer.data else { return Err(self.not_understood(target)) };
        let body = self.body(&object.ty.map(Ty::instance).unwrap_or_default())?;
        body.data.object().into_iter().flat_map(|it| it.entries()).for_each(|(name, value)| object.set(name, value));
        Ok(Data::Null.constant())
    }

    /// A value of the type `ty` for a place in the body. `None` if it is not known how JSON becomes such a value.
    pub(super) fn decoded(&mut self, slot: Slot, name: Sym, ty: &Ty, depth: usize) -> Flow<Option<Value>> {
        let ty = &if matches!(ty, Ty::Pointer(_)) { ty.clone() } else { ty.core() };
        let sample = if let Ty::Foreign(path, _) = ty { (self.behaviour.sample)(path) } else { None };
        let plain = self.plain_type(ty);
        let is_scalar = match plain.kind() {
            Some(kind) => {
                !matches!(kind, PrimitiveKind::Any | PrimitiveKind::Void | PrimitiveKind::Error | PrimitiveKind::Char)
            }
            None if self.semantics.typing.erased => self.resolver.variants(ty).is_some(),
            None => {
                matches!(sample, Some(Sample::Decimal | Sample::Parsed(..))) || self.resolver.variants(ty).is_some()
            }
        };
        let element = match (&plain, sample) {
            (Ty::List(element), _) => Some((**element).clone()),
            (Ty::Foreign(_, args), Some(Sample::List)) => args.first().cloned(),
            _ => None,
        };
        Ok(match (ty, element) {
            _ if depth > MAX_DEPTH || self.has_custom_codec(ty) => None,
            (Ty::Pointer(target), _) if target.declaration().is_some() && !is_scalar => {
                self.decoded(slot, name, target, depth)?.map(address_of)
            }
            _ if is_scalar => self.decoded_scalar(slot, name, ty)?,
            (_, Some(element)) => {
                let name = sym(&crate::words::singular(&name));
                let element = match self.decoded(slot.part(0), name, &element, depth + 1)? {
                    None if self.observes_usage() => Some(self.undecided(slot.part(0), name)),
                    element => element,
                };
                element.map(|element| self.note_node(slot, name, Data::list(vec![element]).computed(), Form::List))
            }
            _ if self.semantics.typing.interfaces_are_shapes => self.decoded_literal(slot, name, ty, depth)?,
            (Ty::Instance(class, args), _) => {
                let types = Arguments::of(&self.resolver[*class].type_params, args);
                self.decoded_instance(slot, name, *class, &types, depth)?
            }
            _ => None,
        })
    }

    fn decoded_scalar(&mut self, slot: Slot, name: Sym, ty: &Ty) -> Flow<Option<Value>> {
        let value =
            self.input(&Request { usual: self.asked_for(slot, name, ty), ..Request::present(slot, name, ty) })?;
        let parsed = value.data.parsed_text().filter(|_| !matches!(ty, Ty::Foreign(path, _) if path.contains("Zoned")));
        let example = self.json_scalar(&value.data).or(parsed.map(|text| Term::untyped(Literal::Text(text.into()))));
        Ok(example.map(|example| self.note_node(slot, name, value, Form::Scalar(example))))
    }

    /// The argument that a field of the body itself should repeat, as `id` does `orderId`.
    fn asked_for(&self, slot: Slot, name: Sym, ty: &Ty) -> Option<Choice> {
        let key = |name: Sym| name.to_lowercase().replace('_', "");
        let function = self.goal.function;
        let is_it = |&param: &lacuna_ir::VarId| {
            let own = key(self.resolver[function.to(param)].name);
            own == key(name) || key(name) == "id" && own.ends_with("id") && slot == field_slot(BODY, name)
        };
        let position = self.resolver[function].params.iter().position(is_it)?;
        match (&self.trace.inputs.get(&Slot::argument(position))?.data, ty.kind()?) {
            (Data::Text(text), PrimitiveKind::Text) => Some(Choice::Text(text.clone())),
            (&Data::Int(whole), PrimitiveKind::Int { .. } | PrimitiveKind::Number) => Some(Choice::Integer(whole)),
            _ => None,
        }
    }

    /// An object literal of a structural type. A field that JSON cannot hold stays unknown.
    fn decoded_literal(&mut self, slot: Slot, name: Sym, ty: &Ty, depth: usize) -> Flow<Option<Value>> {
        let Some(shape) = self.resolver.shape(ty).filter(|shape| !shape.fields.is_empty()) else { return Ok(None) };
        let mut fields = Vec::new();
        for field in shape.fields {
            let value = self.decoded(field_slot(slot, field.name), field.name, &field.ty, depth + 1)?;
            fields.push((field.name, value.unwrap_or_default()));
        }
        let form = Form::Object { keys: fields.iter().map(|field| field.0).collect(), is_open: false };
        Ok(Some(self.note_node(slot, name, Data::record(None, fields).computed(), form)))
    }

    fn decoded_instance(
        &mut self,
        slot: Slot,
        name: Sym,
        class: TypeKey,
        types: &Arguments,
        depth: usize,
    ) -> Flow<Option<Value>> {
        let resolver = self.resolver;
        let is_concrete = matches!(resolver[class].kind, TypeKind::Class | TypeKind::Record | TypeKind::Struct)
            && !resolver[class].modifiers.contains(Modifiers::ABSTRACT);
        let Some(fields) = self.json_fields(class).filter(|_| is_concrete) else { return Ok(None) };
        let mut values: Vec<(Sym, Slot, Option<Value>)> = Vec::new();
        for field in &fields {
            let (own, ty) = (resolver[field.var].name, types.apply(&resolver.var_ty(field.var)));
            values.push((
                own,
                field_slot(slot, field.key),
                self.decoded(field_slot(slot, field.key), own, &ty, depth + 1)?,
            ));
        }
        let constructors = resolver.constructors(class);
        let bare = constructors.iter().copied().find(|&it| resolver[it].params.is_empty());
        let value = match constructors[..] {
            _ if self.semantics.objects.struct_literals => self.zero(&Ty::instance(class), 0),
            [only]
                if bare.is_none()
                    && (resolver[class].kind == TypeKind::Record || self.semantics.calls.named_arguments) =>
            {
                let Some(value) = self.constructed(class, only, &values)? else { return Ok(None) };
                values.clear();
                value
            }
            _ if bare.is_some() || constructors.is_empty() => self.instantiate(class, bare, None, Vec::new())?,
            _ => return Ok(None),
        };
        let set = |object: &Rc<Object>| {
            values.into_iter().for_each(|(own, _, value)| object.set(own, value.unwrap_or_default()))
        };
        value.data.object().map(set);
        let form = Form::Object { keys: fields.iter().map(|field| field.key).collect(), is_open: false };
        Ok(Some(self.note_node(slot, name, value.data.computed(), form)))
    }

    /// Calls a constructor whose parameters are named like the fields. What it cannot do without counts as used.
    fn constructed(
        &mut self,
        class: TypeKey,
        constructor: FuncKey,
        fields: &[(Sym, Slot, Option<Value>)],
    ) -> Flow<Option<Value>> {
        let mut args = Vec::new();
        for param in self.resolver[constructor].params.iter().map(|&param| constructor.to(param)) {
            let Some((_, slot, value)) = fields.iter().find(|field| field.0 == self.resolver[param].name) else {
                return Ok(None);
            };
            let ty = self.resolver.var_ty(param);
            let may_be_missing = match self.behaviour_at(param.to(lacuna_ir::NodeId::at(0))).nullability {
                _ if self.resolver[param].default.is_some() => true,
                _ if self.semantics.typing.erased => false,
                Nullability::Enforced => ty.members().len() > 1,
                Nullability::Unchecked => !matches!(ty, Ty::Primitive(it) if it.name.starts_with(char::is_lowercase)),
            };
            match value {
                None if !may_be_missing => return Ok(None),
                Some(_) if !may_be_missing => _ = self.trace.client.used.insert(*slot),
                _ => {}
            }
            args.push(value.clone().unwrap_or_default());
        }
        let only_stores = self.resolver[constructor].modifiers.contains(Modifiers::SYNTHETIC);
        let was_storing = std::mem::replace(&mut self.trace.client.is_storing, only_stores);
        let instance = self.instantiate(class, Some(constructor), None, args);
        self.trace.client.is_storing = was_storing;
        instance.map(Some)
    }

    /// Completes the interaction once the function has returned `result`.
    pub(in crate::executor) fn settle_response(&mut self, result: Value) -> Flow {
        if self.trace.client.interaction.is_none() {
            return Ok(result);
        }
        let passed = self.trace.calls.iter().flat_map(|call| call.args.clone());
        let handed_on: Vec<_> =
            passed.chain(self.trace.inputs.get(&Slot::RECEIVER).cloned()).chain([result.clone()]).collect();
        let client = &mut self.trace.client;
        let response = handed_on.iter().try_for_each(|value| client.hand_on(value, 0)).and_then(|()| client.json(BODY));
        let response =
            response.map_err(|name| Exit::Lost(format!("nothing declares the type of the response's `{name}`")))?;
        if let Some(interaction) = &mut client.interaction {
            if interaction.status == 204 && response.is_some() {
                return Err(Exit::Lost("it reads the body of a response that has none".into()));
            }
            interaction.response = response;
        }
        Ok(result)
    }
}
