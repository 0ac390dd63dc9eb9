//! How objects map to JSON: the names of a class's fields there, and the JSON of a value that is sent.

use itertools::Itertools;
use lacuna_ir::{Literal, Modifiers, Node, Origin, PlanType, Sym, Term, TypeKey, VarKey, sym};

use super::request::entries;
use crate::executor::{Data, PathExecutor, Value};

const MAX_DEPTH: usize = 5;

/// A field of a class that appears in JSON.
pub struct JsonField {
    pub var: VarKey,
    pub key: Sym,
    /// An empty value is left out.
    omits_empty: bool,
}

pub fn record(fields: Vec<(Sym, Term)>) -> Term {
    Term::Record { ty: PlanType::Unnamed, fields }
}

impl PathExecutor<'_> {
    /// `None` if the class has a JSON form of its own.
    pub(super) fn json_fields(&self, class: TypeKey) -> Option<Vec<JsonField>> {
        let (resolver, clients) = (self.resolver, self.http_clients()?);
        let is_customized = |ty: TypeKey| {
            let code = resolver.code(ty.file);
            code.nodes().iter().any(|node| match *node {
                Node::Annotation { target, .. } => {
                    code[target].last_name().is_some_and(|it| (clients.changes_json)(&it))
                }
                Node::Entry { key, .. } => code[key].as_text().is_some_and(clients.changes_json),
                _ => false,
            })
        };
        if resolver.ancestors(class).any(is_customized) || self.has_custom_codec(&crate::executor::Ty::instance(class))
        {
            return None;
        }
        let mut fields = Vec::new();
        for var in crate::scenarios::instance_fields(resolver, class) {
            if !self.semantics.objects.struct_literals {
                fields.push(JsonField { var, key: self.json_name(var, clients.name_mark)?, omits_empty: false });
            } else if let Some(tagged) = self.tagged(var, "json") {
                let is_plain = !tagged.is_inlined && tagged.options.iter().all(|option| option == "omitempty");
                let omits_empty = !tagged.options.is_empty();
                fields.push(is_plain.then(|| JsonField { var, key: sym(&tagged.name), omits_empty })?);
            }
        }
        Some(fields)
    }

    fn json_name(&self, field: VarKey, mark: &str) -> Option<Sym> {
        let code = self.resolver.code(field.file);
        let parameter = if let Origin::Var(parameter) = code[field.id].origin { parameter } else { field.id };
        let is_mark = |&annotation: &_| matches!(code[annotation], Node::Annotation { target, .. } if code[target].last_name().is_some_and(|it| it == mark));
        let mut annotations = code[field.id].annotations.iter().chain(&code[parameter].annotations).copied();
        match annotations.find(is_mark).and_then(|annotation| code.named_argument(annotation, "value")) {
            Some(name) => code[name].as_text().map(sym),
            None => Some(code[field.id].name),
        }
    }

    /// The JSON of a string, a number, a boolean, null or an enum's constant.
    pub(super) fn json_scalar(&self, data: &Data) -> Option<Term> {
        Some(Term::untyped(match data {
            Data::Null => Literal::Null,
            Data::Bool(value) => Literal::Bool(*value),
            Data::Int(whole) => Literal::int(i64::try_from(*whole).ok()?),
            Data::Float(value) | Data::Decimal(value, _) => Literal::Float { value: *value, single: false },
            Data::Text(text) => Literal::Text((**text).into()),
            Data::Cell(inner) => return self.json_scalar(&inner.data),
            Data::Object(object) if object.is_variant() && self.semantics.overloads => {
                self.json_fields(object.ty?)?;
                Literal::Text(self.resolver[object.constant.get()?].name.as_str().into())
            }
            _ => return None,
        }))
    }

    /// The JSON that a value is sent as. `None` if that depends on the encoder's settings, as for a time.
    pub(super) fn encoded_body(&mut self, value: &Value, depth: usize) -> Option<Term> {
        self.want_all_fields(value, 0);
        let fields = match &value.data {
            _ if depth > MAX_DEPTH => return None,
            data if let Some(scalar) = self.json_scalar(data) => return Some(scalar),
            data if let Some(id) = data.parsed_text().filter(|text| text.len() == 36) => {
                return Some(Term::untyped(Literal::Text(id.into())));
            }
            Data::List(_) => {
                let items =
                    value.data.items()?.iter().map(|item| self.encoded_body(item, depth + 1)).collect::<Option<_>>()?;
                return Some(Term::List { ty: PlanType::Unnamed, items });
            }
            _ if let Some(entries) = entries(value) => {
                entries.into_iter().map(|(key, value)| (sym(&key), value)).collect()
            }
            Data::Object(object) | Data::Pointer(object) if !object.is_mock && !object.is_open.get() => {
                let class = object.ty.filter(|&class| !self.has_computed_property(class))?;
                let member = |field: JsonField| {
                    let value = self.field(object, self.resolver[field.var].name).unwrap_or_default();
                    let is_left_out =
                        matches!(value.data, Data::Undefined) || field.omits_empty && value.data.is_empty();
                    (!is_left_out).then_some((field.key, value))
                };
                self.json_fields(class)?.into_iter().filter_map(member).collect_vec()
            }
            _ => return None,
        };
        let encoded = fields.into_iter().map(|(key, value)| Some((key, self.encoded_body(&value, depth + 1)?)));
        encoded.collect::<Option<_>>().map(record)
    }

    /// Whether a bean has a getter without a field, which a mapper writes too.
    fn has_computed_property(&self, class: TypeKey) -> bool {
        let fields = crate::scenarios::instance_fields(self.resolver, class);
        let is_computed = |&method: &lacuna_ir::FuncKey| {
            let declared = &self.resolver[method];
            let property = ["get", "is"].iter().find_map(|prefix| declared.name.strip_prefix(prefix));
            declared.params.is_empty()
                && !declared.modifiers.contains(Modifiers::STATIC)
                && property
                    .is_some_and(|it| fields.iter().all(|&field| !self.resolver[field].name.eq_ignore_ascii_case(it)))
        };
        self.semantics.overloads && self.resolver.methods(class).iter().any(is_computed)
    }
}
