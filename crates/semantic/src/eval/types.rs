//! Values and their types: conversions, zero values, variants, and tests of a value's type.

use std::rc::Rc;

use lacuna_ir::{FileId, Literal, Node, NodeKey, Parent, PrimitiveKind, Sym, TypeKind, TypeRef, VarKey};
use lacuna_language::library::Operation;
use lacuna_language::rules::Uninitialized;

use super::scalar::{Scalar, wrapped};
use super::{Env, Evaluator, Value};
use crate::resolve::{Space, Ty, Variant};

/// How far chains of defined types and nested structs are followed. In practice only a cycle reaches this limit.
const MAX_NESTING: usize = 6;

impl Evaluator<'_> {
    /// The underlying type of a defined type, such as `int` for `type Age int`. Any other type is returned unchanged.
    pub fn representation(&self, ty: &Ty) -> Ty {
        let below = |ty: &Ty| match ty {
            Ty::Instance(declared, _) if self.resolver[*declared].kind == TypeKind::Defined => {
                Some(self.resolver.underlying_of(ty))
            }
            _ => None,
        };
        std::iter::successors(Some(ty.clone()), below).take(MAX_NESTING).last().unwrap_or_default()
    }

    pub fn kind(&self, ty: &Ty) -> Option<PrimitiveKind> {
        self.representation(ty).kind()
    }

    /// A value after a cast or a conversion.
    pub(super) fn converted(&self, value: Value, ty: &Ty, file: FileId) -> Value {
        let target = self.representation(ty);
        let converted = match (target.kind(), value.plain()) {
            (kind @ Some(PrimitiveKind::Int { .. }), _) if let Some(whole) = value.as_int() => {
                Value::Int(wrapped(whole, kind))
            }
            (kind @ Some(PrimitiveKind::Int { .. }), &Value::Float(number)) => {
                let whole = number as i128;
                if wrapped(whole, kind) == whole { Value::Int(whole) } else { Value::UNKNOWN }
            }
            (Some(PrimitiveKind::Float { .. }), _) if let Some(number) = value.as_float() => Value::Float(number),
            (Some(PrimitiveKind::Char), &Value::Int(code)) => {
                char::from_u32(u32::from(code as u16)).map_or(Value::UNKNOWN, Value::Char)
            }
            (Some(PrimitiveKind::Text), Value::Int(_) | Value::Char(_) | Value::List(_) | Value::ListOfLength(_)) => {
                match self.length(&value, file).as_int() {
                    Some(length) => Value::TextOfLength(length as usize),
                    None => Value::UNKNOWN,
                }
            }
            (None, Value::Text(text)) if matches!(target, Ty::List(_)) && !text.is_ascii() => {
                let is_bytes = matches!(&target, Ty::List(item) if item.kind() == Some(lacuna_language::unsigned(8)));
                Value::ListOfLength(if is_bytes { text.len() } else { text.chars().count() })
            }
            (None, Value::Text(text)) if matches!(target, Ty::List(_)) => {
                Value::list(text.bytes().map(|byte| Value::Int(byte.into())))
            }
            (None, &Value::TextOfLength(length)) if matches!(target, Ty::List(_)) => Value::ListOfLength(length),
            _ => value,
        };
        // A value in an interface keeps the type that it was converted to.
        let shows_type = self.resolver.semantics(file).typing.exact_type_tests && self.is_concrete(ty, file);
        if shows_type { Value::typed(ty.clone(), converted) } else { converted }
    }

    /// Converts a number to the declared type of the variable that it is stored in, as in `double x = 1`.
    pub(super) fn declared(&self, value: Value, var: VarKey) -> Value {
        if !matches!(value, Value::Int(_) | Value::Float(_) | Value::Char(_))
            || self.resolver.semantics(var.file).typing.erased
        {
            return value;
        }
        match self.resolver.declared_ty(var).and_then(|ty| self.kind(&ty)) {
            Some(PrimitiveKind::Float { .. }) => value.as_float().map_or(value, Value::Float),
            Some(PrimitiveKind::Int { .. }) => value
                .as_float()
                .filter(|_| value.as_int().is_none())
                .map_or_else(|| value.as_int().map_or(Value::UNKNOWN, Value::Int), Value::number),
            _ => value,
        }
    }

    /// What a variable or field of a type holds before anything is assigned to it.
    pub fn zero(&self, ty: &Ty, file: FileId) -> Value {
        self.nested_zero(ty, file, 0)
    }

    fn nested_zero(&self, ty: &Ty, file: FileId, depth: usize) -> Value {
        if self.resolver.semantics(file).objects.uninitialized == Uninitialized::Undefined {
            return Value::Undefined;
        }
        let has_zeros = self.has_zero_for_every_type(file);
        match self.representation(ty) {
            // Java's boxed types and `String`, whose names start with a capital, are initially null.
            Ty::Primitive(primitive) if primitive.name.starts_with(char::is_uppercase) => Value::Null,
            Ty::Primitive(primitive) => Scalar::zero(primitive.kind).into(),
            Ty::Instance(ty, _) if self.resolver[ty].kind == TypeKind::Struct => {
                let fields = self.resolver[ty].fields.iter().map(|&field| ty.to(field)).filter(|_| depth < MAX_NESTING);
                let zero = |field: VarKey| match self.resolver[field].ty {
                    Some(TypeRef::Array { .. }) => Value::UNKNOWN,
                    _ => self.nested_zero(&self.resolver.var_ty(field), file, depth + 1),
                };
                Value::record(Some(ty), fields.map(|field| (self.resolver[field].name, zero(field))).collect())
            }
            Ty::Foreign(path, _) if has_zeros && self.is_numeric_library_type(path, file) => Value::Int(0),
            Ty::Foreign(..) | Ty::Param(..) if has_zeros => Value::UNKNOWN,
            Ty::Unknown => Value::UNKNOWN,
            _ => Value::Null,
        }
    }

    /// Whether a library type is a named integer, such as Go's `time.Duration`.
    pub fn is_numeric_library_type(&self, path: Sym, file: FileId) -> bool {
        self.has_zero_for_every_type(file) && self.library(file).folded_function(&path) == Some(Operation::Same)
    }

    /// The value of an enum's constant or of a typed constant.
    pub fn variant(&self, constant: VarKey) -> Value {
        let own = self.resolver.fixed_value(constant);
        let stands_for = match own {
            Some(value) if matches!(self.resolver[value], Node::New { .. }) => None,
            Some(value) => Some(self.constant(value)),
            None => Some(self.implied_number(constant)),
        };
        Value::Variant(constant, stands_for.filter(|value| !value.is_unknown()).map(Rc::new))
    }

    /// The number of an enum member that has no initializer, which is one more than that of the member before it.
    fn implied_number(&self, constant: VarKey) -> Value {
        let Parent::Type(ty) = self.resolver[constant].parent else { return Value::UNKNOWN };
        let earlier = self.resolver[constant.to(ty)].fields.iter().take_while(|&&field| field != constant.id);
        let mut next = Some(0);
        for &field in earlier {
            let own = self.resolver.fixed_value(constant.to(field)).map(|value| self.constant(value).as_int());
            next = own.unwrap_or(next).and_then(|number| number.checked_add(1));
        }
        next.map_or(Value::UNKNOWN, Value::Int)
    }

    pub fn variant_value(&self, variant: &Variant) -> Value {
        match variant {
            Variant::Constant(constant) => self.variant(*constant),
            Variant::Literal(literal) => Value::of(literal),
        }
    }

    /// Whether a value can have this type at run time, which is not the case for an interface.
    pub(super) fn is_concrete(&self, ty: &Ty, file: FileId) -> bool {
        match ty {
            Ty::Instance(ty, _) => self.resolver[*ty].kind != TypeKind::Interface,
            Ty::Primitive(primitive) => !matches!(primitive.kind, PrimitiveKind::Any | PrimitiveKind::Error),
            Ty::Foreign(path, _) => self.is_numeric_library_type(*path, file),
            Ty::Pointer(_) | Ty::List(_) | Ty::Map(..) => true,
            _ => false,
        }
    }

    /// The type that a value has at run time, and whether that is exact. If it is not, the value may be of a subtype.
    fn runtime_type(&self, value: &Value, file: FileId) -> Option<(Ty, bool)> {
        let primitive = |literal: Literal| {
            let semantics = self.resolver.semantics(file);
            semantics.primitive((semantics.literal_type)(&literal)).map(Ty::Primitive)
        };
        let ty = match value {
            Value::Typed(ty, inner) => {
                let has_no_subtypes = !self.resolver.semantics(file).overriding && self.is_concrete(ty, file);
                return Some((ty.clone(), has_no_subtypes || !inner.is_unknown()));
            }
            Value::Record(record) => Ty::instance(record.ty?),
            Value::Variant(constant, _) => self.resolver.var_ty(*constant),
            Value::Bool(_) => primitive(Literal::Bool(true))?,
            Value::Int(_) => primitive(Literal::int(0))?,
            Value::Float(value) => primitive(Literal::Float { value: *value, single: false })?,
            Value::Char(value) => primitive(Literal::Char(*value))?,
            Value::Text(_) | Value::TextOfLength(_) => primitive(Literal::Text("".into()))?,
            _ => return None,
        };
        Some((ty, true))
    }

    /// Whether a value passes a type test for `ty`, if that is known.
    pub fn is_instance(&self, value: &Value, ty: &Ty, file: FileId) -> Option<bool> {
        if matches!(value, Value::Null | Value::Undefined) {
            return Some(false);
        }
        if ty.kind() == Some(PrimitiveKind::Any) && !value.is_unknown() {
            return Some(true);
        }
        let Some((own, is_exact)) = self.runtime_type(value, file) else {
            // A literal list or object is an instance of no class of the workspace.
            let is_literal =
                value.as_list().is_some() || value.as_record().is_some_and(|own| own.rest == Value::Undefined);
            let is_class = ty.declaration().is_some_and(|ty| self.resolver[ty].kind == TypeKind::Class);
            return (is_literal && is_class).then_some(false);
        };
        let fits = self.is_subtype(&own, ty, file)?;
        (fits || is_exact || self.is_subtype(ty, &own, file) == Some(false)).then_some(fits)
    }

    /// Whether every value of the type `own` passes a type test for `ty`, if that is known.
    pub fn is_subtype(&self, own: &Ty, ty: &Ty, file: FileId) -> Option<bool> {
        let semantics = self.resolver.semantics(file);
        match (own, ty) {
            (Ty::Unknown | Ty::Param(..), _) | (_, Ty::Unknown | Ty::Param(..)) => None,
            _ if own == ty => Some(true),
            (_, Ty::Primitive(any)) if any.kind == PrimitiveKind::Any => Some(true),
            (Ty::Instance(own, _), Ty::Instance(ty, _)) if semantics.overriding => {
                Some(self.resolver.inherits(*own, *ty))
            }
            (Ty::Instance(own, _), Ty::Foreign(path, _)) if semantics.overriding => {
                let bases = self.resolver.foreign_supertypes(*own);
                (bases.is_empty() || bases.contains(path)).then_some(!bases.is_empty())
            }
            (_, Ty::Instance(interface, _)) if !semantics.overriding && !self.is_concrete(ty, file) => {
                let mut methods = self.resolver.ancestors(*interface).flat_map(|ty| self.resolver.methods(ty).to_vec());
                let has = |name| self.resolver.member(own, name, Space::Callable).is_some();
                own.declaration().map(|_| methods.all(|method| has(self.resolver[method].name)))
            }
            (Ty::Instance(own, _), Ty::Instance(ty, _)) => Some(own == ty),
            (Ty::Pointer(own), Ty::Pointer(ty)) if own.declaration().is_some() => {
                Some(own.declaration() == ty.declaration())
            }
            // Values do not record the width of a boxed number.
            (Ty::Primitive(own), Ty::Primitive(ty)) if semantics.overriding => {
                let family = std::mem::discriminant;
                let has_width = matches!(own.kind, PrimitiveKind::Int { .. } | PrimitiveKind::Float { .. });
                if family(&own.kind) == family(&ty.kind) { (!has_width).then_some(true) } else { Some(false) }
            }
            (Ty::Primitive(own), Ty::Primitive(ty)) if own.kind == ty.kind && own.name != ty.name => {
                // `byte` and `rune` are aliases, while `int` and `int64` are different types.
                matches!(own.kind, PrimitiveKind::Int { bits: 64, .. }).then_some(false).or(Some(true))
            }
            _ => self.is_concrete(ty, file).then_some(false),
        }
    }

    /// Whether a `Match` label matches the subject, or `None` if that is unknown. Without a subject, the label is a
    /// condition. `default` matches anything, so check it after the other labels.
    pub fn selects(&self, label: NodeKey, subject: Option<&Value>, env: &Env) -> Option<bool> {
        match (&self.resolver[label], subject) {
            (Node::Default, _) => Some(true),
            (&Node::Guarded { label: inner, condition }, _) => match self.selects(label.to(inner), subject, env)? {
                true => self.value(label.to(condition), env).truth(),
                false => Some(false),
            },
            (_, Some(subject)) if let Some(ty) = self.resolver.tested_type(label) => {
                self.is_instance(subject, &ty, label.file)
            }
            (_, Some(subject)) => subject.equals(&self.label(label, subject, env)),
            (_, None) => self.value(label, env).truth(),
        }
    }

    /// The value of a `Match` label. A switch on an enum may name the constants without their type.
    pub fn label(&self, label: NodeKey, subject: &Value, env: &Env) -> Value {
        match (&self.resolver[label], subject) {
            (Node::Name { name, .. }, Value::Variant(constant, None))
                if let Parent::Type(ty) = self.resolver[*constant].parent =>
            {
                self.field(&Value::Class(constant.to(ty)), *name)
            }
            _ => self.value(label, env),
        }
    }
}
