//! Encodes a value as JSON by its struct tags, as far as the value is known.

use itertools::Itertools;
use lacuna_ir::exchange::ReplyBody;
use lacuna_ir::{Literal, Modifiers, Node, PrimitiveKind, VarKey, Visibility, sym};
use lacuna_language::library::Family;
use lacuna_semantic::resolve::Ty;

use crate::executor::{Data, Object, PathExecutor, Value};

/// How many members of a body that is only partly known are checked.
const MAX_MEMBERS: usize = 5;
const MAX_DEPTH: usize = 6;

/// The methods by which a type takes over its own encoding or decoding.
const CUSTOM_CODECS: [&str; 4] = ["MarshalJSON", "MarshalText", "UnmarshalJSON", "UnmarshalText"];

pub enum Json {
    Unknown,
    /// The text of a number, a string, a boolean or null.
    Plain(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    /// The JSON of a number, a string, a boolean or null, if all encoders spell it alike.
    pub fn plain(data: &Data) -> Json {
        Json::Plain(match data {
            Data::Null => "null".into(),
            Data::Bool(value) => value.to_string(),
            Data::Int(whole) => whole.to_string(),
            Data::Float(real) if real.to_string().len() <= 7 && real.is_finite() => real.to_string(),
            Data::Text(text) if text.chars().all(|it| it.is_ascii_graphic() && !"<>&\\".contains(it) || it == ' ') => {
                format!("\"{}\"", text.replace('"', "\\\""))
            }
            _ => return Json::Unknown,
        })
    }

    /// The whole text, if every part is known.
    pub fn text(&self) -> Option<String> {
        match self {
            Json::Unknown => None,
            Json::Plain(text) => Some(text.clone()),
            Json::Array(items) => {
                Some(format!("[{}]", items.iter().map(Json::text).collect::<Option<Vec<_>>>()?.join(",")))
            }
            Json::Object(members) => {
                let members = members.iter().map(|(name, value)| Some(format!("\"{name}\":{}", value.text()?)));
                Some(format!("{{{}}}", members.collect::<Option<Vec<_>>>()?.join(",")))
            }
        }
    }

    /// The members at any depth whose values are known and not empty.
    fn telling_members(&self) -> Vec<String> {
        match self {
            Json::Unknown | Json::Plain(_) => Vec::new(),
            Json::Array(items) => items.iter().flat_map(Json::telling_members).collect(),
            Json::Object(members) => {
                let telling = |(name, value): &(String, Json)| match value {
                    Json::Plain(text) if ["null", "false", "0", "\"\""].contains(&text.as_str()) => Vec::new(),
                    Json::Plain(text) if text.starts_with("\"0001-") => Vec::new(),
                    Json::Plain(text) => vec![format!("\"{name}\":{text}")],
                    nested => nested.telling_members(),
                };
                members.iter().flat_map(telling).collect()
            }
        }
    }
}

/// A field as a struct tag describes it.
pub struct Tagged {
    pub name: String,
    pub options: Vec<String>,
    /// The field is an embedded struct, whose own fields take its place.
    pub is_inlined: bool,
}

impl PathExecutor<'_> {
    /// The value of a field's struct tag with this key.
    pub(super) fn tag(&self, field: VarKey, key: &str) -> Option<String> {
        let code = self.resolver.code(field.file);
        code[field.id].annotations.iter().find_map(|&annotation| match &code[annotation] {
            Node::Annotation { target, args } if code[*target].last_name().is_some_and(|name| name == key) => {
                if let Node::Literal(Literal::Text(text)) = &code[*args.first()?] {
                    Some(text.to_string())
                } else {
                    None
                }
            }
            _ => None,
        })
    }

    /// How a field is named by the tags with this key. `None` if encoders skip it.
    pub(in crate::executor) fn tagged(&self, field: VarKey, key: &str) -> Option<Tagged> {
        let declared = &self.resolver[field];
        let tag = self.tag(field, key).unwrap_or_default();
        let mut parts = tag.split(',').map(String::from);
        let name = parts.next().filter(|name| !name.is_empty());
        let is_inlined = name.is_none() && declared.modifiers.contains(Modifiers::EMBEDDED);
        let name = name.unwrap_or_else(|| declared.name.to_string());
        (tag != "-" && (is_inlined || declared.visibility == Visibility::Public)).then(|| Tagged {
            name,
            options: parts.collect(),
            is_inlined,
        })
    }

    pub(in crate::executor) fn has_custom_codec(&self, ty: &Ty) -> bool {
        let has = |class| CUSTOM_CODECS.iter().any(|name| !self.resolver.members_named(class, sym(name)).is_empty());
        ty.declaration().is_some_and(has)
    }

    pub(super) fn json_body(&mut self, value: &Value, ty: &Ty) -> ReplyBody {
        let json = self.json(value, ty, 0);
        let members = json.telling_members().into_iter().unique().take(MAX_MEMBERS).collect_vec();
        match json.text() {
            Some(text) => ReplyBody::Json(text),
            None if members.is_empty() => ReplyBody::Unknown,
            None => ReplyBody::JsonMembers(members),
        }
    }

    /// The results of encoding a value: the bytes of its JSON, and no error.
    pub(super) fn encoded(&self, value: &Value, ty: &Ty) -> Value {
        let text = self.json(value, ty, 0).text().filter(|_| self.is_scenario());
        let bytes = text.map_or(Data::Opaque(Family::List), |text| self.characters(&text));
        Data::Tuple([bytes.computed(), Data::Null.constant()].into()).computed()
    }

    pub(super) fn json(&self, value: &Value, ty: &Ty, depth: usize) -> Json {
        let own = value.data.object().and_then(|object| object.ty).map(Ty::instance);
        if depth > MAX_DEPTH || self.has_custom_codec(ty) || own.is_some_and(|own| self.has_custom_codec(&own)) {
            return Json::Unknown;
        }
        let inner = match self.plain_type(ty) {
            Ty::List(inner) | Ty::Pointer(inner) | Ty::Map(_, inner) => (*inner).clone(),
            _ => Ty::Unknown,
        };
        match &value.data {
            Data::Cell(content) => self.json(content, &inner, depth + 1),
            // Bytes are encoded as one string.
            Data::List(_) if matches!(inner.kind(), Some(PrimitiveKind::Int { bits: 8, .. })) => Json::Unknown,
            Data::List(list) => {
                Json::Array(list.items.borrow().iter().map(|item| self.json(item, &inner, depth + 1)).collect())
            }
            Data::Map(table) => {
                let member = |(key, value): (Value, Value)| {
                    Some((key.data.text()?.to_owned(), self.json(&value, &inner, depth + 1)))
                };
                let members = table
                    .entries
                    .borrow()
                    .clone()
                    .and_then(|all| all.into_iter().map(member).collect::<Option<Vec<_>>>());
                members.map_or(Json::Unknown, |all| {
                    Json::Object(all.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).collect())
                })
            }
            Data::Object(object) | Data::Pointer(object) if !object.is_mock => {
                let members = self.json_members(object, depth).filter(|all| all.iter().map(|it| &it.0).all_unique());
                members.map_or(Json::Unknown, Json::Object)
            }
            data if let Some(text) = self.instant_text(data) => Json::plain(&Data::Text(text.into())),
            data if let Some(text) = self.parsed_text(data) => Json::plain(&Data::Text(text)),
            // A library's type may encode itself in any way.
            _ if matches!(ty, Ty::Foreign(..)) => Json::Unknown,
            data => Json::plain(data),
        }
    }

    fn json_members(&self, object: &Object, depth: usize) -> Option<Vec<(String, Json)>> {
        let class = object.ty?;
        let mut members = Vec::new();
        for field in self.resolver[class].fields.iter().map(|&field| class.to(field)) {
            let Some(Tagged { name, options, is_inlined }) = self.tagged(field, "json") else { continue };
            let value = self.field(object, self.resolver[field].name).unwrap_or_default();
            let ty = self.resolver.var_ty(field);
            let is_empty = value.data.is_empty() && !matches!(ty, Ty::Foreign(..));
            match (options.first().map(String::as_str), self.json(&value, &ty, depth + 1)) {
                (_, Json::Object(inner)) if is_inlined => members.extend(inner),
                // What an unknown embedded type adds is not known, and it may even encode the whole struct.
                _ if is_inlined && matches!(ty, Ty::Foreign(path, _) if path == "time.Time") => return None,
                _ if is_inlined => members.push((name, Json::Unknown)),
                (Some("omitempty"), _) if is_empty && options.len() == 1 && ty.kind() != Some(PrimitiveKind::Any) => {}
                (None, json) => members.push((name, json)),
                (Some("omitempty"), json) if options.len() == 1 && !is_empty => members.push((name, json)),
                _ => members.push((name, Json::Unknown)),
            }
        }
        Some(members)
    }
}
