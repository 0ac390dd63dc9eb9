//! Fills a struct from the request. Each field gets an input, and the inputs make up the body or the query.

use lacuna_ir::{NodeKey, PrimitiveKind, Sym, TypeKind, VarKey, sym};
use lacuna_language::library::{Binding, Bound, Field};
use lacuna_semantic::resolve::{Ty, simple_name};

use super::json::{Json, Tagged};
use super::{REQUEST, field_slot};
use crate::executor::operators::address_of;
use crate::executor::{Data, Flow, ForeignOrigin, Object, PathExecutor, Value};
use crate::inputs::{Request, Slot};

/// How deeply the structs in a body nest.
const MAX_DEPTH: usize = 2;
const MALFORMED_JSON: &str = "{";

/// How the fields of one binding are named and checked.
#[derive(Clone, Copy)]
struct Tags {
    /// The key of the tags that name the fields.
    names: &'static str,
    rules: Option<&'static str>,
    /// Where the fields are, if they are strings of their own and not members of a body.
    field: Option<Field>,
    /// The library path of the binding call.
    reader: Sym,
}

impl PathExecutor<'_> {
    /// Executes a call that fills `target`, which is a struct, a pointer to one, or a variable that holds a nil pointer.
    pub(super) fn bind_request(
        &mut self,
        node: NodeKey,
        reader: Sym,
        binding: Binding,
        (place, target): &(NodeKey, Value),
        rest: &[(NodeKey, Value)],
    ) -> Flow {
        let mut target = target.clone();
        let ty = self.resolver.ty(*place);
        let is_address = self.resolver.code(node.file).parent(place.id) != Some(node.id);
        if is_address && target.data.is_absent() && matches!(ty, Ty::Pointer(_)) {
            target = address_of(self.zero(&ty.core(), 0));
            self.assign(*place, target.clone())?;
        }
        let is_writable = is_address || matches!(target.data, Data::Pointer(_));
        let Some(object) = target.data.object().filter(|it| is_writable && !it.is_shared.get() && !it.is_mock) else {
            return Ok(self.may_fail(node));
        };
        let class = object.ty.filter(|&class| !self.has_custom_codec(&Ty::instance(class)));
        let fields =
            class.map(|class| self.resolver[class].fields.iter().map(|&field| class.to(field)).collect::<Vec<_>>());
        let Some((field, names)) = fields.and_then(|fields| self.source_of(binding.source, &fields, rest)) else {
            return Ok(self.may_fail(node));
        };
        let tags = Tags { names, rules: binding.rules, field, reader };
        let request = &mut self.trace.exchange.request;
        let is_read = field.is_none() && request.body.is_some();
        let is_body_ignored = field.is_none() && request.method == "GET" && binding.source != Bound::Json;
        if is_read || is_body_ignored {
            return Ok(self.may_fail(node));
        }
        if field.is_some() && matches!(binding.source, Bound::JsonOrQuery(_)) {
            request.method = "GET".into();
        }
        let error = if field.is_none() && self.select(REQUEST.part(4), "body", &["valid", "malformed"]) == 1 {
            self.trace.exchange.request.body = Some(MALFORMED_JSON.into());
            match binding.truncated {
                Some((path, message)) => Data::error(sym(path), Some(message.into())).computed(),
                None => Data::error(reader, None).computed(),
            }
        } else {
            let members = self.fill(object, REQUEST.part(5), tags, 0)?;
            if field.is_none() {
                let Some(body) = Json::Object(members).text() else { return Ok(self.may_fail(node)) };
                self.trace.exchange.request.body = Some(body);
            }
            binding.rules.map_or(Data::Null.constant(), |key| self.validation_error(node, key, &target))
        };
        if binding.rejects && !error.data.is_absent() {
            self.trace.exchange.response.errors.push(error.clone());
            self.trace.exchange.response.note_continuation(false);
            self.set_status(Some(400), true);
        }
        Ok(error)
    }

    /// Where the strings for a struct with these fields are, or `None` for the body, and the key of their tags.
    fn source_of(
        &self,
        source: Bound,
        fields: &[VarKey],
        rest: &[(NodeKey, Value)],
    ) -> Option<(Option<Field>, &'static str)> {
        let has_tag = |key: &str| fields.iter().any(|&field| self.tag(field, key).is_some());
        Some(match source {
            Bound::Strings(field, key) => (Some(field), key),
            // Such a binding also takes fields from the path.
            Bound::JsonOrQuery(_) if has_tag("param") => return None,
            Bound::JsonOrQuery(key) if has_tag(key) && !has_tag("json") => (Some(Field::Query), key),
            Bound::Json | Bound::JsonOrQuery(_) => (None, "json"),
            Bound::Chosen(key) => {
                let Data::Foreign(choice) = &rest.first()?.1.data else { return None };
                let ForeignOrigin::Constant(path) = choice.origin else { return None };
                match simple_name(path) {
                    "JSON" => (None, "json"),
                    "Query" => (Some(Field::Query), key),
                    _ => return None,
                }
            }
        })
    }

    /// Gives each field of `object` that a request can set an input, and returns them as members of a body.
    fn fill(&mut self, object: &Object, slot: Slot, tags: Tags, depth: usize) -> Flow<Vec<(String, Json)>> {
        let mut members = Vec::new();
        let Some(class) = object.ty else { return Ok(members) };
        for (position, field) in self.resolver[class].fields.iter().map(|&field| class.to(field)).enumerate() {
            let Some(tagged) = self.tagged(field, tags.names) else { continue };
            let is_untagged = tags.field.is_some() && !tagged.is_inlined && self.tag(field, tags.names).is_none();
            let ty = self.resolver.var_ty(field);
            if is_untagged || self.has_custom_codec(&ty) || tagged.options.iter().any(|option| option == "string") {
                continue;
            }
            let slot = tags.field.map_or(slot.part(position), |place| field_slot(place, sym(&tagged.name)));
            let Some((value, json)) = self.bound_value(field, &ty, slot, tags, depth)? else { continue };
            match (json, tags.field) {
                (Json::Object(inner), _) if tagged.is_inlined => members.extend(inner),
                (_, Some(place)) => self.note_bound_string(place, tags.reader, &tagged, &value),
                _ if value.data.is_absent() => {}
                (json, None) => members.push((tagged.name, json)),
            }
            // A field that the request leaves out keeps its value.
            if !value.data.is_absent()
                || object.field(self.resolver[field].name).is_some_and(|old| old.data.is_absent())
            {
                object.set(self.resolver[field].name, value);
            }
        }
        Ok(members)
    }

    fn note_bound_string(&mut self, place: Field, reader: Sym, tagged: &Tagged, value: &Value) {
        let data = if let Data::Cell(inner) = &value.data { &inner.data } else { &value.data };
        let text = match data {
            Data::Text(text) => Some(text.to_string()),
            Data::Null => Some(String::new()),
            data => Json::plain(data).text(),
        };
        // An empty string is left out of the request, so the field would keep its default.
        let is_lost =
            |text: &String| text.is_empty() && (!tagged.options.is_empty() || matches!(value.data, Data::Cell(_)));
        match text.filter(|text| !is_lost(text)) {
            Some(text) => self.note_request_string(reader, place, &tagged.name, &text),
            None => drop(self.doubt(format!("`{}` cannot be put into a request", tagged.name))),
        }
    }

    /// The input for a field of the type `ty`, with its JSON. `None` if the request leaves such a field alone.
    fn bound_value(
        &mut self,
        field: VarKey,
        ty: &Ty,
        slot: Slot,
        tags: Tags,
        depth: usize,
    ) -> Flow<Option<(Value, Json)>> {
        let is_scalar = |ty: &Ty| {
            let kind = self.plain_type(ty).kind();
            !self.has_custom_codec(ty)
                && kind.is_some_and(|it| !matches!(it, PrimitiveKind::Any | PrimitiveKind::Error))
        };
        let is_bytes = |ty: &Ty| matches!(ty.kind(), Some(PrimitiveKind::Int { bits: 8, .. }));
        let is_input = match ty {
            Ty::Pointer(target) => is_scalar(target),
            Ty::List(element) => is_scalar(element) && !is_bytes(element) && tags.field.is_none(),
            Ty::Foreign(..) => tags.field.is_none() && self.is_instant_type(ty) && self.is_required(field, tags.rules),
            _ => is_scalar(ty),
        };
        if is_input {
            let request = Request::present(slot, self.resolver[field].name, ty);
            let mut value = self.input(&Request { is_optional: matches!(ty, Ty::Pointer(_)), ..request })?;
            let rules = tags.rules.into_iter().chain(self.validation_tags()).find_map(|key| self.tag(field, key));
            if let Some(usual) = rules.and_then(|rules| self.repair(&rules, &value)) {
                value = self
                    .input(&Request { usual: Some(usual), ..Request::present(slot, self.resolver[field].name, ty) })?;
            }
            let json = self.json(&value, ty, 0);
            return Ok(Some((value, json)));
        }
        let is_embedded = self.resolver[field].modifiers.contains(lacuna_ir::Modifiers::EMBEDDED);
        Ok(match ty {
            _ if depth == MAX_DEPTH || tags.field.is_some() && !is_embedded => None,
            Ty::Instance(class, _) if self.resolver[*class].kind == TypeKind::Struct && !self.has_custom_codec(ty) => {
                let value = self.zero(ty, 0).data.computed();
                let members = value.data.object().map(|object| self.fill(object, slot, tags, depth + 1)).transpose()?;
                members.map(|members| (value, Json::Object(members)))
            }
            Ty::Pointer(target) if !is_embedded => {
                self.bound_value(field, target, slot, tags, depth)?.map(|(value, json)| (address_of(value), json))
            }
            Ty::List(element) if element.declaration().is_some() => {
                let item = self.bound_value(field, element, slot.part(0), tags, depth)?;
                item.map(|(value, json)| (Data::list(vec![value]).computed(), Json::Array(vec![json])))
            }
            _ => None,
        })
    }

    fn is_required(&self, field: VarKey, rules: Option<&'static str>) -> bool {
        let mut keys = rules.into_iter().chain(self.validation_tags());
        keys.any(|key| self.tag(field, key).is_some_and(|rules| rules.contains("required")))
    }
}
