//! Models how a framework maps objects to JSON and back, for classes that follow the conventions of beans or records.

use itertools::Itertools;
use lacuna_ir::scenario::{Access, ExpectedValue};
use lacuna_ir::{
    FuncKey, FunctionKind, Literal, Modifiers, Node, Origin, PlanType, PrimitiveKind, Sym, Term, TypeKey, TypeKind,
    VarKey, Visibility,
};
use lacuna_language::library::Family;
use lacuna_semantic::resolve::{Arguments, Resolver, Ty};

use super::untyped;
use crate::executor::{Data, ForeignOrigin, Reader, Source, Trace, Value};
use crate::inputs::{Choice, Slot};
use crate::layered::serving;
use crate::limits::{is_valid, valid_choice};
use crate::names::Names;

/// How deeply the objects of a body may nest.
const MAX_DEPTH: usize = 6;
/// How deeply the objects of a request get all their fields.
const MAX_FILLED_DEPTH: usize = 3;
const MAX_SHOWN_FIELDS: usize = 3;

pub fn fields(resolver: &Resolver, class: TypeKey) -> Vec<VarKey> {
    let classes = resolver.ancestors(class).collect_vec();
    let all = classes.into_iter().rev().flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
    // A subclass may override a property.
    all.filter(|&field| !resolver[field].modifiers.contains(Modifiers::STATIC))
        .unique_by(|&it| resolver[it].name)
        .collect()
}

fn methods(resolver: &Resolver, class: TypeKey) -> Vec<FuncKey> {
    let all = resolver.ancestors(class).flat_map(|ty| resolver.methods(ty).to_vec());
    all.filter(|&it| {
        resolver[it].visibility == Visibility::Public && !resolver[it].modifiers.contains(Modifiers::STATIC)
    })
    .collect()
}

/// Whether a class has properties as a feature of its language, which a mapper reads and sets under their own names.
fn has_properties(resolver: &Resolver, class: TypeKey) -> bool {
    resolver.semantics(class.file).extensions.is_some() && !resolver[class].modifiers.contains(Modifiers::INLINE)
}

/// Whether mappers agree on a property's name. They differ for `isOpen` and for `xAxis`.
fn has_plain_name(name: &str) -> bool {
    name.chars().take(2).all(|letter| letter.is_ascii_lowercase()) && property_of(name, &["is"]).is_none()
}

/// Whether a class's only constructor declares all its properties and does nothing else, like that of a record.
fn only_stores_parameters(resolver: &Resolver, class: TypeKey) -> bool {
    let is_parameter = |&field: &VarKey| {
        matches!(resolver[field].origin, Origin::Var(_))
            && field.file == class.file
            && has_plain_name(&resolver[field].name)
    };
    has_properties(resolver, class)
        && resolver.ancestors(class).count() == 1
        && matches!(resolver.constructors(class)[..], [only] if resolver[only].modifiers.contains(Modifiers::SYNTHETIC))
        && fields(resolver, class).iter().all(is_parameter)
}

/// Whether no annotation in the files of a class changes its JSON, and no library's class adds members to it.
fn is_conventional(names: Names, class: TypeKey) -> bool {
    let (resolver, changes_json) = (names.resolver, serving(names).changes_json);
    let is_customized = |ty: TypeKey| {
        let code = resolver.code(ty.file);
        code.node_ids().any(|node| {
            matches!(code[node], Node::Annotation { target, .. } if code[target].last_name().is_some_and(|it| changes_json(&it)))
        })
    };
    !resolver.ancestors(class).any(is_customized)
        && resolver
            .foreign_supertypes(class)
            .iter()
            .all(|base| base.ends_with("able") && !base.ends_with("Throwable") && !base.ends_with("Iterable"))
}

fn scalar(names: Names, data: &Data) -> Option<Literal> {
    Some(match data {
        Data::Null => Literal::Null,
        Data::Bool(value) => Literal::Bool(*value),
        Data::Int(whole) => Literal::int(i64::try_from(*whole).ok()?),
        Data::Decimal(_, digits) if !digits.contains('.') => Literal::int(digits.parse().ok()?),
        Data::Float(value) | Data::Decimal(value, _) => Literal::Float { value: *value, single: false },
        Data::Text(text) => Literal::Text((**text).into()),
        Data::Object(object) if object.is_variant() && is_conventional(names, object.ty?) => {
            Literal::Text(names.resolver[object.constant.get()?].name.as_str().into())
        }
        _ => return None,
    })
}

/// Adds the fields of an input object and of the objects in it that hold no input.
pub fn collect_unset(names: Names, value: &Value, depth: usize, unset: &mut Vec<(Slot, Sym)>) {
    value.data.items().iter().flatten().for_each(|item| collect_unset(names, item, depth, unset));
    let Some(object) = value.data.object().filter(|_| depth < MAX_FILLED_DEPTH) else { return };
    let Some((class, slot)) = object.ty.zip(object.input.get()) else { return };
    for name in fields(names.resolver, class).into_iter().map(|field| names.resolver[field].name) {
        match object.field(name) {
            Some(held) if matches!(held.source, Source::Input(_)) => collect_unset(names, &held, depth + 1, unset),
            _ => unset.push((slot, name)),
        }
    }
}

/// Adds a valid choice for each input in an object's fields that breaks a constraint.
pub fn collect_corrections(names: Names, value: &Value, depth: usize, corrections: &mut Vec<(Slot, Choice)>) {
    value.data.items().iter().flatten().for_each(|item| collect_corrections(names, item, depth, corrections));
    let Some(object) = value.data.object().filter(|_| depth < MAX_FILLED_DEPTH) else { return };
    for field in object.ty.into_iter().flat_map(|class| fields(names.resolver, class)) {
        let Some(held) = object.field(names.resolver[field].name) else { continue };
        let Source::Input(slot) = held.source else { continue };
        corrections.extend(valid_choice(names.resolver, field, &held.data).map(|choice| (slot, choice)));
        collect_corrections(names, &held, depth + 1, corrections);
    }
}

/// Adds the first plain fields of the input objects in a result, if they hold no input.
pub fn collect_unset_in_response(names: Names, value: &Value, depth: usize, unset: &mut Vec<(Slot, Sym)>) {
    let resolver = names.resolver;
    let object = value.data.object().filter(|object| !object.is_mock && !object.is_variant());
    let parts = match (object, value.data.structure()) {
        _ if depth == MAX_DEPTH => return,
        (Some(object), _) if let Some((class, slot)) = object.ty.zip(object.input.get()) => {
            let plain = fields(resolver, class).into_iter().filter(|&field| resolver.var_ty(field).kind().is_some());
            let is_unset = |&name: &Sym| object.field(name).is_none_or(|held| held.source.is_constant());
            let names = plain.take(MAX_SHOWN_FIELDS).map(|field| resolver[field].name);
            return unset.extend(names.filter(is_unset).map(|name| (slot, name)));
        }
        (Some(object), _) => object.entries().into_iter().map(|entry| entry.1).collect(),
        (_, Some((_, members))) => members.iter().map(|member| member.1.clone()).collect(),
        _ => value.data.items().unwrap_or_default(),
    };
    parts.iter().for_each(|part| collect_unset_in_response(names, part, depth + 1, unset));
}

/// Writes the JSON from which the framework builds an input.
pub struct JsonWriter<'a> {
    pub names: Names<'a>,
    pub trace: &'a Trace,
    /// The slots of the objects that were written.
    pub objects: Vec<Slot>,
}

impl JsonWriter<'_> {
    /// `None` if the framework might reject the JSON, or build another value of the type `ty` from it.
    pub fn json(&mut self, value: &Value, ty: &Ty) -> Option<Term> {
        if matches!(ty.kind(), Some(PrimitiveKind::Any | PrimitiveKind::Char)) || matches!(ty, Ty::Param(..)) {
            return None;
        }
        let ty = &ty.core();
        match (&value.data, ty) {
            // A duration is held as a number, and a decimal's trailing zeros would be lost.
            (Data::Int(_), Ty::Foreign(..)) => None,
            (Data::Decimal(number, digits), _) if number.to_string() != **digits => None,
            (data, _) if let Some(literal) = scalar(self.names, data) => Some(Term::untyped(literal)),
            (Data::Foreign(made), _) => match &made.origin {
                // A time with a zone comes back in a zone of another name.
                ForeignOrigin::Call { path, operands, .. }
                    if let [text] = &operands[..]
                        && !path.contains("Zoned") =>
                {
                    Some(Term::untyped(Literal::Text(text.data.text()?.into())))
                }
                _ => None,
            },
            (Data::List(_) | Data::Map(_), Ty::Foreign(_, args)) if let [element] = &args[..] => {
                self.objects.extend(value.source.slot());
                let items = value.data.items()?.iter().map(|item| self.json(item, element)).collect::<Option<_>>()?;
                Some(Term::List { ty: PlanType::Unnamed, items })
            }
            (Data::Object(object), Ty::Instance(class, args)) if object.ty == Some(*class) && !object.is_mock => {
                self.object(*class, &Arguments::of(&self.names.resolver[*class].type_params, args), object.input.get()?)
            }
            _ => None,
        }
    }

    fn object(&mut self, class: TypeKey, types: &Arguments, slot: Slot) -> Option<Term> {
        let resolver = self.names.resolver;
        let constructors = resolver.constructors(class);
        let is_record = resolver[class].kind == TypeKind::Record || only_stores_parameters(resolver, class);
        let is_bean = constructors.is_empty() || constructors.iter().any(|&it| resolver[it].params.is_empty());
        let is_inner =
            resolver[class].parent.as_type().is_some() && !resolver[class].modifiers.contains(Modifiers::STATIC);
        if !(is_record || is_bean && !is_inner) || !is_conventional(self.names, class) {
            return None;
        }
        self.objects.push(slot);
        let before = &self.trace.before.iter().find(|object| object.0 == slot)?.1;
        let mut entries = Vec::new();
        for field in fields(resolver, class) {
            let name = resolver[field].name;
            let held = before.iter().find(|held| held.0 == name).map_or(Data::Null.constant(), |held| held.1.clone());
            let param = if let Origin::Var(param) = resolver[field].origin { field.to(param) } else { field };
            if !is_valid(resolver, field, &held.data) || !is_valid(resolver, param, &held.data) {
                return None;
            }
            if held.data.is_absent() && !matches!(held.source, Source::Input(_)) {
                continue;
            }
            if !is_record && !self.is_settable(class, field) {
                return None;
            }
            entries.push((name, self.json(&held, &types.apply(&resolver.var_ty(field)))?));
        }
        Some(Term::Record { ty: PlanType::Unnamed, fields: entries })
    }

    /// Whether a property that is named like the field goes straight into it.
    fn is_settable(&self, class: TypeKey, field: VarKey) -> bool {
        let resolver = self.names.resolver;
        let own = methods(resolver, class);
        let accessors = own.iter().filter(|&&it| {
            property_of(&resolver[it].name, &["get", "set", "is"]).is_some_and(|it| resolver[field].name == it)
        });
        let accessors = accessors.collect_vec();
        !resolver[field].modifiers.contains(Modifiers::FINAL)
            && (resolver[field].visibility == Visibility::Public || !accessors.is_empty())
            && accessors.iter().all(|it| resolver.code(it.file).statements(it.id).len() < 2)
    }
}

/// The property of an accessor with one of these prefixes. `None` also where mappers disagree, as for `getURL`.
fn property_of(method: &str, prefixes: &[&str]) -> Option<String> {
    let mut letters = prefixes.iter().find_map(|prefix| method.strip_prefix(prefix))?.chars();
    let first = letters.next().filter(char::is_ascii_uppercase)?;
    (!letters.as_str().starts_with(char::is_uppercase))
        .then(|| format!("{}{}", first.to_ascii_lowercase(), letters.as_str()))
}

/// Whether a value of the type `ty` is sure to appear in JSON as it is. A mapper may be told to leave empty values out,
/// and a number may stand for a character or a duration.
fn is_written_plainly(data: &Data, ty: &Ty) -> bool {
    let has_own_form = matches!(ty, Ty::Foreign(..)) || ty.kind() == Some(PrimitiveKind::Char);
    let is_encoded = matches!(ty, Ty::List(_)) || (matches!(data, Data::Int(_)) && has_own_form);
    let may_be_left_out = data.is_empty() && !matches!(data, Data::Bool(_));
    !is_encoded && !may_be_left_out
}

/// Works out the JSON into which the framework turns a result.
pub struct JsonReader<'r, 'a> {
    pub names: Names<'r>,
    pub reader: &'r mut Reader<'a>,
    /// The objects that are being read, outermost first.
    pub open: Vec<Data>,
}

impl JsonReader<'_, '_> {
    /// `None` if writing the value may fail. Values with formats that an application configures are not checked.
    pub fn expected(&mut self, value: &Value) -> Option<ExpectedValue> {
        match &value.data {
            Data::Null | Data::Opaque(Family::Scalar | Family::Text | Family::Harmless) => {
                Some(ExpectedValue::Anything)
            }
            data if let Some(literal) = scalar(self.names, data) => Some(ExpectedValue::Equal(Term::untyped(literal))),
            Data::Map(table) if !table.is_set => {
                let mut members = Vec::new();
                for (key, held) in table.entries.borrow().clone()? {
                    let key = key.data.text().filter(|key| key.chars().all(char::is_alphanumeric))?;
                    members.push((Access::Field(key.into()), untyped(self.expected(&held)?)));
                }
                Some(ExpectedValue::Object { class: None, members, is_complete: false })
            }
            Data::Foreign(made) => {
                let is_plain = made.family == Family::Harmless || matches!(made.origin, ForeignOrigin::Constant(_));
                is_plain.then_some(ExpectedValue::Anything)
            }
            Data::List(_) | Data::Map(_) => {
                let items = value
                    .data
                    .items()
                    .filter(|items| !matches!(&value.data, Data::Map(it) if items.len() > 1 && it.is_set))?;
                let items = items.iter().map(|item| self.expected(item).map(untyped)).collect::<Option<_>>()?;
                Some(ExpectedValue::List { items, is_ordered: true })
            }
            Data::Object(object) if !object.is_mock && !object.is_open.get() && !object.is_variant() => {
                if self.open.len() == MAX_DEPTH || self.open.iter().any(|outer| outer.is_same(&value.data)) {
                    return None;
                }
                self.open.push(value.data.clone());
                let properties = self.properties(value, object.ty?);
                self.open.pop();
                properties
            }
            _ => None,
        }
    }

    /// The properties of a class whose public fields and getters are all properties.
    fn declared_properties(&mut self, value: &Value, class: TypeKey) -> Option<ExpectedValue> {
        let resolver = self.names.resolver;
        let is_read = |&method: &FuncKey| {
            let declared = &resolver[method];
            declared.kind == FunctionKind::Getter
                || declared.params.is_empty() && property_of(&declared.name, &["get", "is"]).is_some()
        };
        for getter in methods(resolver, class).into_iter().filter(is_read) {
            let held = self.reader.call(getter, value)?;
            self.expected(&held)?;
        }
        let public = fields(resolver, class).into_iter().filter(|&it| resolver[it].visibility == Visibility::Public);
        let public = public.collect_vec();
        if public.is_empty() || !is_conventional(self.names, class) {
            return None;
        }
        let mut members = Vec::new();
        for field in public {
            let (name, ty) = (resolver[field].name, resolver.var_ty(field));
            let held = self.reader.field(value.data.object()?, name);
            let expected = self.expected(&held)?;
            let is_checked = has_plain_name(&name) && !name.contains('$') && is_written_plainly(&held.data, &ty.core());
            members.extend(is_checked.then(|| (Access::Field(name), untyped(expected))));
        }
        Some(ExpectedValue::Object { class: None, members, is_complete: false })
    }

    fn properties(&mut self, value: &Value, class: TypeKey) -> Option<ExpectedValue> {
        let resolver = self.names.resolver;
        let own_fields = fields(resolver, class);
        if has_properties(resolver, class) {
            return self.declared_properties(value, class);
        }
        let is_component = |name: Sym| {
            resolver[class].kind == TypeKind::Record && own_fields.iter().any(|&it| resolver[it].name == name)
        };
        let is_getter = |&method: &FuncKey| {
            let declared = &resolver[method];
            let is_flag =
                declared.name.starts_with("is") && resolver.result(method).kind() == Some(PrimitiveKind::Bool);
            declared.kind == FunctionKind::Named
                && declared.params.is_empty()
                && (declared.name.starts_with("get") || is_flag || is_component(declared.name))
        };
        let getters =
            methods(resolver, class).into_iter().filter(is_getter).unique_by(|&it| resolver[it].name).collect_vec();
        let has_public_field = own_fields.iter().any(|&it| resolver[it].visibility == Visibility::Public);
        if getters.is_empty() || has_public_field || !is_conventional(self.names, class) {
            return None;
        }
        let mut members = Vec::new();
        for getter in getters {
            let (name, ty) = (resolver[getter].name, resolver.result(getter));
            let held = self.reader.call(getter, value)?;
            let expected = self.expected(&held)?;
            let property = if is_component(name) { Some(name.to_string()) } else { property_of(&name, &["get", "is"]) };
            let is_checked = is_written_plainly(&held.data, &ty);
            members.extend(
                property.filter(|_| is_checked).map(|name| (Access::Field(name.as_str().into()), untyped(expected))),
            );
        }
        Some(ExpectedValue::Object { class: None, members, is_complete: false })
    }
}
