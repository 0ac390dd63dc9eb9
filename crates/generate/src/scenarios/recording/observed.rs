//! Writes the values that a run has observed over the executor's own, so that checks are derived from them as from any
//! other. An object keeps its identity, and a value that the run could not show stays as it was.

use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{CodePoints, ObservedFields, ObservedValue, Role, TypeKey, sym};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::Family;
use lacuna_semantic::resolve::Ty;

use crate::executor::{Data, ForeignOrigin, Object, PathRun, Source, TUPLE, Value};
use crate::inputs::Slot;
use crate::library_calls::LibraryCall;
use crate::names::Names;

/// How deeply a value is searched for unknown parts.
const MAX_DEPTH: usize = 3;
/// A recorded value counts as computed from the inputs.
const RECORDED: Source = Source::Computed(Some(Slot::RECEIVER));

pub struct Reconciler<'r, 'a> {
    names: Names<'r>,
    run: &'r mut PathRun<'a>,
    /// The slots of the variables that the probe has watched.
    watched: &'r [Slot],
    /// How many values the executor took to be known, and had wrong.
    pub mismatches: usize,
    pub has_changed: bool,
}

/// Whether a run may show more of a value than the executor knows. A library's own values, such as a random id, do not
/// count.
pub fn has_unknown_part(value: &Value, depth: usize) -> bool {
    let parts = match &value.data {
        _ if depth > MAX_DEPTH || matches!(value.source, Source::Input(_)) => return false,
        Data::Unknown => return true,
        Data::Opaque(family) => return !matches!(family, Family::Context),
        Data::Map(table) => match table.entries.borrow().clone() {
            Some(entries) => entries.into_iter().flat_map(|(key, value)| [key, value]).collect(),
            None => return true,
        },
        Data::Tuple(parts) => parts.to_vec(),
        Data::Object(object) | Data::Pointer(object) if object.is_mock || object.is_shared.get() => Vec::new(),
        Data::Object(object) | Data::Pointer(object) if object.is_open.get() => return true,
        Data::Object(object) | Data::Pointer(object) => object.entries().into_iter().map(|field| field.1).collect(),
        data if let Some((_, members)) = data.structure() => members.iter().map(|member| member.1.clone()).collect(),
        data => data.items().unwrap_or_default(),
    };
    parts.iter().any(|part| has_unknown_part(part, depth + 1))
}

/// The type of a collection's elements, a map's keys or values, or an optional's content.
fn part_type(ty: &Ty, position: usize) -> Ty {
    match ty.core() {
        Ty::List(element) => (*element).clone(),
        Ty::Map(key, value) => if position == 0 { &*key } else { &*value }.clone(),
        Ty::Foreign(_, args) => args.get(position).cloned().unwrap_or_default(),
        _ => Ty::Unknown,
    }
}

impl<'r, 'a> Reconciler<'r, 'a> {
    pub fn new(names: Names<'r>, run: &'r mut PathRun<'a>, watched: &'r [Slot]) -> Self {
        Reconciler { names, run, watched, mismatches: 0, has_changed: false }
    }

    /// Takes over the state of the watched objects, and the arguments that the mocks among them have received. The error
    /// names a call in which the run differs from the executed path.
    pub fn variables(&mut self, seen: &[ObservedValue]) -> Result<(), String> {
        for (&slot, seen) in self.watched.iter().zip(seen) {
            match (self.run.trace.object(slot).cloned(), seen) {
                (Some(mock), ObservedValue::Mock(calls)) if mock.is_mock => self.calls(slot, calls)?,
                (Some(object), ObservedValue::Object(_, fields) | ObservedValue::Record(fields)) => {
                    self.fields(&object, fields, &Ty::Unknown);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn calls(&mut self, mock: Slot, seen: &ObservedFields) -> Result<(), String> {
        let executed = self.run.trace.calls.iter().positions(|call| call.mock == mock && !call.method.is_property);
        let mut executed = executed.collect_vec();
        for (method, args) in seen {
            let calls = &self.run.trace.calls;
            let Some(at) = executed.iter().position(|&call| calls[call].method.name == method.as_str()) else {
                // A mock's default answer is an accident of the test, and must not shape what it expects.
                return Err(format!("it calls a mock's `{}`, for which no stub was planned", method.as_str()));
            };
            let position = executed.remove(at);
            let call = calls[position].clone();
            if let ObservedValue::List(args) = args
                && args.len() == call.args.len()
            {
                let all = itertools::izip!(&call.args, args, &call.method.params);
                self.run.trace.calls[position].args =
                    all.map(|(arg, seen, param)| self.value(arg, seen, &param.ty)).collect();
            }
        }
        let unmade = executed.first().map(|&call| self.run.trace.calls[call].method.name);
        unmade.map_or(Ok(()), |method| Err(format!("the run did not get as far as a mock's `{method}`")))
    }

    /// The executor's `value` of the type `ty`, corrected by what a run has `seen` in its place.
    pub fn value(&mut self, value: &Value, seen: &ObservedValue, ty: &Ty) -> Value {
        let data = match (&value.data, seen) {
            // What the executor has found on a guessed path counts only if the run confirms it.
            (data, ObservedValue::Opaque)
                if !self.run.guesses.is_empty()
                    && (data.scalar().is_some() || data.object().is_some_and(|it| it.is_variant())) =>
            {
                return Value::default();
            }
            (_, ObservedValue::Opaque | ObservedValue::Mock(_)) => return value.clone(),
            (
                Data::Object(object) | Data::Pointer(object),
                ObservedValue::Object(_, fields) | ObservedValue::Record(fields),
            ) => {
                self.fields(object, fields, ty);
                return value.clone();
            }
            (Data::List(list), ObservedValue::List(items) | ObservedValue::Tuple(items))
                if list.items.borrow().len() == items.len()
                    && (list.library_type == Some(TUPLE)) == matches!(seen, ObservedValue::Tuple(_)) =>
            {
                let own = list.items.borrow().clone();
                let element = part_type(ty, 0);
                let own = own.iter().zip(items).map(|(item, seen)| self.value(item, seen, &element)).collect();
                list.items.replace(own);
                return value.clone();
            }
            (Data::Optional(Some(content)), ObservedValue::Optional(items)) if let [seen] = &items[..] => {
                Data::Optional(Some(Rc::new(self.value(content, seen, &part_type(ty, 0)))))
            }
            (data, ObservedValue::Object(_, fields)) if let Some((class, _)) = data.structure() => {
                data.with_members(|getter, member| {
                    let is_its_field =
                        |name: &CodePoints| getter.trim_start_matches("get").eq_ignore_ascii_case(name.as_str());
                    let returns = (self.names.behaviour().collaborators.result)(class.name, getter, 0);
                    let call = LibraryCall::without_arguments(ty);
                    let ty = returns.map_or(Ty::Unknown, |it| call.result(self.names.resolver, self.names.file, it));
                    let seen = fields.iter().find(|field| is_its_field(&field.0) && has_unknown_part(member, 0));
                    seen.map_or(member.clone(), |field| self.value(member, &field.1, &ty))
                })
            }
            _ => return self.replacement(value, seen, ty),
        };
        data.from(value.source)
    }

    /// The value that was seen, unless the executor's own says the same or more.
    fn replacement(&mut self, value: &Value, seen: &ObservedValue, ty: &Ty) -> Value {
        let recorded = self.recorded(seen, ty);
        let is_near = value.data.number().zip(recorded.data.number()).is_some_and(|(a, b)| a as f32 == b as f32);
        let is_wrong = match (&value.data, &recorded.data) {
            (_, Data::Unknown) => return value.clone(),
            (Data::Unknown | Data::Opaque(_), _) => false,
            (Data::Map(_), Data::Map(_)) if has_unknown_part(value, 0) => false,
            (Data::Float(_), _) if is_near => return value.clone(),
            // A nil slice is empty.
            (own, other) if own.is_empty() && other.is_empty() => return value.clone(),
            (Data::List(_), Data::List(_)) | (Data::Optional(_), Data::Optional(_)) => {
                !value.data.is_same(&recorded.data)
            }
            _ => match value.equals(&recorded) {
                Some(false) if value.data.scalar().is_some() || recorded.data.is_absent() => true,
                _ => return value.clone(),
            },
        };
        self.mismatches += usize::from(is_wrong);
        self.has_changed |= !matches!(recorded.source, Source::Input(_));
        recorded
    }

    fn fields(&mut self, object: &Rc<Object>, seen: &ObservedFields, ty: &Ty) {
        if object.is_mock || object.is_shared.get() {
            return;
        }
        let own_ty = object.ty.filter(|&own| ty.declaration() != Some(own)).map_or(ty.core(), Ty::instance);
        for (name, seen) in seen.iter().filter_map(|(name, seen)| Some((sym(name.0.as_deref()?), seen))) {
            let held = self.run.reader.field(object, name);
            // What an input held before the call says nothing about the call.
            let is_left_alone = object.input.get().is_some_and(|slot| {
                let before = self.run.trace.before.iter().find(|(own, _)| *own == slot).into_iter();
                let mut before = before.flat_map(|(_, fields)| fields).filter(|field| field.0 == name);
                before.any(|field| matches!(field.1.data, Data::Unknown | Data::Opaque(_)))
                    || (matches!(held.data, Data::Unknown) && !object.is_open.get() && object.field(name).is_none())
            });
            if !is_left_alone {
                let now = self.value(&held, seen, &self.names.resolver.member_ty(&own_ty, name));
                if object.field(name).is_some() || !now.data.is_same(&held.data) && !matches!(now.data, Data::Unknown) {
                    object.set(name, now);
                }
            }
        }
    }

    /// The executor's form of an observed value. It is unknown where a test could not spell it.
    fn recorded(&mut self, seen: &ObservedValue, ty: &Ty) -> Value {
        let mut each =
            |items: &[ObservedValue]| items.iter().map(|it| self.recorded(it, &part_type(ty, 0))).collect_vec();
        let data = match seen {
            ObservedValue::Null => Some(Data::Null),
            ObservedValue::Undefined => Some(Data::Undefined),
            ObservedValue::Bool(value) => Some(Data::Bool(*value)),
            ObservedValue::Int(digits) => digits.parse().ok().map(Data::Int),
            ObservedValue::Char(code) => Some(Data::Int((*code).into())),
            ObservedValue::Float(digits) => digits.parse().ok().filter(|it: &f64| it.is_finite()).map(Data::Float),
            ObservedValue::Decimal(digits) => digits.parse().ok().map(|it| Data::Decimal(it, digits.as_str().into())),
            ObservedValue::Text(text) => text.0.as_deref().map(|text| Data::Text(text.into())),
            ObservedValue::List(items) => Some(Data::list(each(items))),
            ObservedValue::Tuple(items) => Some(Data::sequence(each(items), TUPLE)),
            ObservedValue::Optional(items) => Some(Data::Optional(each(items).pop().map(Rc::new))),
            ObservedValue::Set(items) => {
                Some(Data::table(each(items).into_iter().map(|item| (item.clone(), item)).collect(), true, false))
            }
            ObservedValue::Map(entries) => {
                let entry = |(key, value): &(_, _)| {
                    (self.recorded(key, &part_type(ty, 0)), self.recorded(value, &part_type(ty, 1)))
                };
                Some(Data::table(entries.iter().map(entry).collect(), false, false))
            }
            ObservedValue::Record(fields) => Some(self.object(None, fields, ty)),
            ObservedValue::Object(class, fields) => match self.class_named(class.as_str(), ty) {
                Some(class) => Some(self.object(Some(class), fields, ty)),
                None if self.names.semantics().typing.erased => {
                    let data = self.object(None, fields, ty);
                    data.object().inspect(|object| object.is_open.set(true));
                    Some(data)
                }
                None => None,
            },
            ObservedValue::Constant(name) => return self.constant(name.as_str(), ty).unwrap_or_default(),
            ObservedValue::Printed(text) => self.parsed(text.as_str(), ty),
            &ObservedValue::Same(position) => {
                let input = self.watched.get(position).and_then(|slot| self.run.trace.inputs.get(slot));
                return input.cloned().unwrap_or_default();
            }
            ObservedValue::Opaque | ObservedValue::Big(_) | ObservedValue::Mock(_) => None,
        };
        data.map_or(Value::default(), |data| data.from(RECORDED))
    }

    fn object(&mut self, class: Option<TypeKey>, fields: &ObservedFields, ty: &Ty) -> Data {
        let own_ty = class.filter(|&own| ty.declaration() != Some(own)).map_or(ty.core(), Ty::instance);
        let field = |(name, seen): &(CodePoints, ObservedValue)| {
            let name = sym(name.as_str());
            (name, self.recorded(seen, &self.names.resolver.member_ty(&own_ty, name)))
        };
        match (Data::record(class, fields.iter().map(field).collect_vec()), ty.core()) {
            (Data::Object(object), Ty::Pointer(_)) => Data::Pointer(object),
            (data, _) => data,
        }
    }

    /// The workspace's class of this name: that of `ty`, or else the only one. Where structs are copied, a run does not
    /// show whether an interface holds a struct or a pointer.
    fn class_named(&self, name: &str, ty: &Ty) -> Option<TypeKey> {
        let program = self.names.resolver.program;
        let declared = ty.declaration().filter(|&class| program[class].name == name);
        if declared.is_some() || self.names.semantics().objects.copies_structs {
            return declared;
        }
        let files = program.file_ids().filter(|&file| program.role(file) == Role::Production);
        let classes = files.flat_map(|file| program.code(file).type_ids().map(move |id| file.at(id)));
        classes.filter(|&class| program[class].name == name).exactly_one().ok()
    }

    fn constant(&mut self, name: &str, ty: &Ty) -> Option<Value> {
        let resolver = self.names.resolver;
        if let Ty::Foreign(path, _) = ty.core() {
            let path = sym(&format!("{}.{name}", self.names.library_path(path)?));
            return Some(Data::foreign(Family::Other, ForeignOrigin::Constant(path)).from(RECORDED));
        }
        let constant = resolver.constants(ty.declaration()?).into_iter().find(|&it| resolver[it].name == name)?;
        Some(self.run.reader.global(constant))
    }

    /// A library's value such as a date, if its type has a function that parses it.
    fn parsed(&self, text: &str, ty: &Ty) -> Option<Data> {
        let Ty::Foreign(path, _) = ty.core() else { return None };
        let Sample::Parsed(parser, _) = (self.names.behaviour().sample)(&self.names.library_path(path)?)? else {
            return None;
        };
        let operands = vec![Data::Text(text.into()).from(RECORDED)];
        let origin = ForeignOrigin::Call { path: sym(parser), is_new: !parser.contains('.'), operands };
        Some(Data::foreign(Family::Harmless, origin))
    }
}
