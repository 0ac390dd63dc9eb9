//! Constructs objects, reads and writes their fields, and tests their types.

use std::rc::Rc;

use lacuna_ir::{
    FuncId, FuncKey, Function, FunctionKind, Modifiers, Node, NodeId, NodeKey, Origin, Parent, PrimitiveKind, Sym,
    TypeKey, TypeKind, TypeRef, VarKey, sym,
};
use lacuna_language::behaviour::{MockStyle, Sample};
use lacuna_language::library::{Family, Operation};
use lacuna_language::rules::{MemberLookup, Numbers, Uninitialized};
use lacuna_semantic::eval::scalar::Scalar;
use lacuna_semantic::resolve::{Space, Symbol, Ty, simple_name};

use super::errors::is_any_error;
use super::value::{Object, TUPLE};
use super::{Data, Flow, ForeignOrigin, Frame, PathExecutor, Source, Value};

/// How deeply the zero value of a struct is built. Fields that are nested more deeply are unknown.
const MAX_ZERO_DEPTH: u32 = 4;

impl PathExecutor<'_> {
    /// What a variable of this type holds before it is set. `depth` counts the structs around the value.
    pub(super) fn zero(&self, ty: &Ty, depth: u32) -> Value {
        let data: Data = match ty {
            _ if self.semantics.objects.uninitialized == Uninitialized::Undefined => Data::Undefined,
            _ if depth > MAX_ZERO_DEPTH => Data::Unknown,
            Ty::Primitive(primitive) if primitive.name.starts_with(char::is_uppercase) => Data::Null,
            Ty::Primitive(primitive) => Data::of_scalar(Scalar::zero(primitive.kind)),
            _ if self.semantics.objects.uninitialized != Uninitialized::ZeroValue => Data::Null,
            Ty::Instance(declared, _) => match self.resolver[*declared].kind {
                TypeKind::Struct => {
                    let fields = self.resolver[*declared].fields.iter().map(|&field| declared.to(field));
                    let zero = |field: VarKey| (self.resolver[field].name, self.zero_of(field, depth + 1));
                    Data::record(Some(*declared), fields.map(zero))
                }
                TypeKind::Interface => Data::Null,
                _ if matches!(self.resolver[*declared].underlying, Some(TypeRef::Array { .. })) => {
                    Data::Opaque(Family::List)
                }
                _ => return self.zero(&self.resolver.underlying_of(ty), depth + 1),
            },
            Ty::Foreign(path, _) if let Some(sample) = (self.behaviour.sample)(path) => match sample {
                Sample::Integer | Sample::Duration => Data::Int(0),
                Sample::Absent | Sample::Call(..) | Sample::Constant(_) => Data::Null,
                Sample::Exchange(..) | Sample::Handler(..) => Data::Null,
                Sample::Empty(Family::Buffer) => super::strings::buffer(Some("")),
                Sample::Parsed(..) if !self.is_scenario() => Data::Opaque(Family::Harmless),
                Sample::Parsed(..) if self.library.function(path) == Some(Operation::ValueObject) => {
                    let zero = ForeignOrigin::Call { path: *path, is_new: true, operands: Vec::new() };
                    Data::foreign(Family::Harmless, zero)
                }
                _ => Data::Unknown,
            },
            Ty::List(_) | Ty::Map(..) | Ty::Pointer(_) | Ty::Channel(_) | Ty::Signature(..) => Data::Null,
            _ => Data::Unknown,
        };
        data.constant()
    }

    pub(super) fn zero_of(&self, field: VarKey, depth: u32) -> Value {
        match self.resolver[field].ty {
            Some(TypeRef::Array { .. }) => Data::Opaque(Family::List).computed(),
            _ => self.zero(&self.resolver.var_ty(field), depth),
        }
    }

    pub(super) fn instantiate(
        &mut self,
        ty: TypeKey,
        constructor: Option<FuncKey>,
        outer: Option<Value>,
        args: Vec<Value>,
    ) -> Flow {
        let is_local = matches!(self.resolver[ty].parent, Parent::Function(function) if function != FuncId::TOP_LEVEL);
        let is_plain = |base: &Ty| match base {
            Ty::Foreign(path, _) => self.behaviour.collaborators.transparent_bases.contains(&simple_name(*path)),
            _ => base.declaration().is_some(),
        };
        let has_unseen_base = !self.resolver.lineage(ty).iter().all(is_plain);
        let scope = is_local.then(|| self.frame.clone());
        let object = Object { ty: Some(ty), outer, scope, comparison: self.comparison_of(ty), ..Object::default() };
        object.is_open.set(self.semantics.objects.member_lookup == MemberLookup::ByName && has_unseen_base);
        let this = Data::Object(Rc::new(object)).computed();
        self.construct(ty, constructor, &this, args)?;
        Ok(this)
    }

    /// Runs the part of the construction of the object `this` that belongs to the type `ty` and to its base types.
    pub(super) fn construct(
        &mut self,
        ty: TypeKey,
        constructor: Option<FuncKey>,
        this: &Value,
        args: Vec<Value>,
    ) -> Flow<()> {
        let outer = this.data.object().and_then(|object| object.scope.clone());
        self.within(Frame { this: Some(this.clone()), outer, ..Frame::default() }, |executor| {
            let Some(own) = constructor.filter(|&constructor| executor.resolver.owner(constructor) == Some(ty)) else {
                executor.construct_base(ty, constructor, this, args)?;
                return executor.initialize(ty, this);
            };
            executor.bind(own, args)?;
            let code = executor.resolver.code(own.file);
            let chains = |node: NodeId| match code[node] {
                Node::Call { callee, .. } => matches!(code[callee], Node::This | Node::Super),
                _ => false,
            };
            if !code.statements(own.id).iter().copied().any(chains) {
                if executor.semantics.calls.calls_base_constructor {
                    executor.construct_base(ty, None, this, Vec::new())?;
                }
                executor.initialize(ty, this)?;
            }
            executor.run_body(own)?;
            // A generated constructor sets the fields that are named like its parameters. A record's hand-written
            // constructor sets the record's fields after its body has run.
            let stores =
                code.statements(own.id).iter().any(|&statement| matches!(code[statement], Node::Assign { .. }));
            if code[own.id].body.is_none() || code[own.id].modifiers.contains(Modifiers::SYNTHETIC) && !stores {
                for &param in &code[own.id].params {
                    let value = executor.local(own.to(param));
                    this.data.object().inspect(|object| object.set(code[param].name, value));
                }
            } else if code[ty.id].kind == TypeKind::Record {
                executor.set_declared_fields(ty, this);
            }
            Ok(())
        })
    }

    pub(super) fn construct_base(
        &mut self,
        ty: TypeKey,
        constructor: Option<FuncKey>,
        this: &Value,
        args: Vec<Value>,
    ) -> Flow<()> {
        let base = self.resolver.supertypes(ty).first().and_then(Ty::declaration);
        let Some(base) = base.filter(|&base| self.resolver[base].kind != TypeKind::Interface) else { return Ok(()) };
        let fits =
            |other: &FuncKey| self.semantics.calls.inherits_constructors || self.resolver[*other].params.is_empty();
        self.construct(
            base,
            constructor.or_else(|| self.resolver.constructors(base).into_iter().find(fits)),
            this,
            args,
        )
    }

    /// Sets the fields that constructor parameters declare, and runs the field initializers.
    pub(super) fn initialize(&mut self, ty: TypeKey, this: &Value) -> Flow<()> {
        self.set_declared_fields(ty, this);
        for function in self.resolver[ty].functions.iter().map(|&id| ty.to(id)) {
            let Function { kind, modifiers, .. } = self.resolver[function];
            if kind == FunctionKind::Initializer && !modifiers.contains(Modifiers::STATIC) {
                self.run_body(function)?;
            }
        }
        Ok(())
    }

    fn set_declared_fields(&mut self, ty: TypeKey, this: &Value) {
        for field in self.resolver[ty].fields.iter().map(|&id| &self.resolver[ty.to(id)]) {
            if let (Origin::Var(param), Some(object)) = (field.origin, this.data.object())
                && let Some(value) = self.frame.vars.borrow().get(&ty.to(param))
            {
                object.set(field.name, value.clone());
            }
        }
    }

    /// The value of a field. Returns `None` if the name is a method, or if the object may have fields that are not
    /// known.
    pub(super) fn field(&self, object: &Object, name: Sym) -> Option<Value> {
        let declared = object.ty.and_then(|ty| self.resolver.declared_member(ty, name, Space::Value));
        let may_have_changed =
            object.is_shared.get() && matches!(declared, Some(Symbol::Var(field)) if self.is_variable(field));
        if may_have_changed {
            return Some(Value::default());
        }
        match (object.field(name), declared) {
            (Some(Value { data: Data::List(list), source }), Some(Symbol::Var(field)))
                if object.is_shared.get() && list.items.borrow().is_empty() && !self.is_filled(field) =>
            {
                Some(Data::frozen_list(Vec::new()).from(source))
            }
            (Some(value), _) if object.is_shared.get() => Some(match value.data.shared() {
                data @ Data::Opaque(Family::List | Family::Map) => data.constant(),
                data => data.from(value.source),
            }),
            (Some(value), _) => Some(value),
            _ if object.is_open.get() => None,
            // The value is its class's, or one that the language or a base class provides.
            (None, Some(Symbol::Var(field)))
                if self.semantics.objects.inherits_class_attributes && self.is_global(field) =>
            {
                None
            }
            (None, None) if self.semantics.objects.inherits_class_attributes && object.ty.is_some() => None,
            (None, Some(Symbol::Var(field))) => {
                match self.embedded(object, field.to(self.resolver[field].parent.as_type()?)) {
                    Some(inner) => self.field(inner.data.object()?, name),
                    None => Some(self.zero_of(field, 0)),
                }
            }
            (None, None) if self.semantics.objects.member_lookup == MemberLookup::ByName => {
                Some(Data::Undefined.constant())
            }
            _ => None,
        }
    }

    /// The embedded field through which an object has the members of `owner`.
    pub(super) fn embedded(&self, object: &Object, owner: TypeKey) -> Option<Value> {
        let ty = object.ty.filter(|&ty| ty != owner)?;
        let leads_there = |field: &VarKey| {
            self.resolver[*field].modifiers.contains(Modifiers::EMBEDDED)
                && self.resolver.var_ty(*field).declaration().is_some_and(|inner| self.resolver.inherits(inner, owner))
        };
        let field = self.resolver[ty].fields.iter().map(|&id| ty.to(id)).find(leads_there)?;
        Some(object.field(self.resolver[field].name).unwrap_or_else(|| self.zero_of(field, 0)))
    }

    /// The values of all the structs that an object embeds, at any depth.
    pub(super) fn embedded_in(&self, value: &Value) -> Vec<Value> {
        let Some((object, ty)) = value.data.object().and_then(|object| Some((object, object.ty?))) else {
            return Vec::new();
        };
        let fields = self.resolver[ty].fields.iter().map(|&id| &self.resolver[ty.to(id)]);
        let parts = fields
            .filter(|field| field.modifiers.contains(Modifiers::EMBEDDED))
            .filter_map(|field| object.field(field.name));
        // A pointer may lead back to the object.
        let inner =
            |part: &Value| if matches!(part.data, Data::Object(_)) { self.embedded_in(part) } else { Vec::new() };
        parts.flat_map(|part| [inner(&part), vec![part]].concat()).collect()
    }

    pub(super) fn member(&mut self, holder: &Value, name: Sym, node: NodeKey) -> Flow {
        match &holder.data {
            Data::Null | Data::Undefined => self.fail(node, holder),
            Data::Object(object) if object.is_mock && self.is_scenario() && self.has_extensions(node) => {
                self.read_mocked_property(node, holder, &object.mocked, name)
            }
            Data::Object(object) if object.is_mock => self.read_stub(holder, name, false),
            Data::Object(object) | Data::Pointer(object) => {
                if object.is_open.get() && object.field(name).is_none() && self.observes_usage() {
                    self.note_read(object, name, &Value::default());
                }
                if let Some(value) = self.field(object, name) {
                    self.note_read(object, name, &value);
                    if let (Source::Input(slot), Some(ty)) = (holder.source, object.ty)
                        && self.in_subject
                        && !object.is_shared.get()
                        && !matches!(value.source, Source::Input(_))
                    {
                        self.state.retain(|&field| field != (slot, ty, name));
                        self.state.push((slot, ty, name));
                    }
                    return Ok(value);
                }
                match object.ty.and_then(|ty| self.resolver.declared_member(ty, name, Space::Value)) {
                    Some(Symbol::Function(getter)) if self.resolver[getter].kind == FunctionKind::Getter => {
                        self.invoke(getter, Some(holder.clone()), None, Vec::new())
                    }
                    Some(Symbol::Function(method)) if let Some(bound) = self.bound_method(holder, method) => Ok(bound),
                    Some(Symbol::Function(method))
                        if self.observes_usage() && !self.uses_this(self.dispatch(method, holder)) =>
                    {
                        Ok(Data::Closure(self.dispatch(method, holder), None).computed())
                    }
                    // An instance reads the attributes of its class, as long as it has none of that name.
                    Some(Symbol::Var(var))
                        if self.semantics.objects.inherits_class_attributes
                            && self.is_global(var)
                            && !object.is_open.get() =>
                    {
                        match self.resolver[var].origin {
                            Origin::Value(value) if matches!(self.node(var.to(value)), Node::Literal(_)) => {
                                self.evaluate(var.to(value))
                            }
                            _ => self.variable(var, node),
                        }
                    }
                    Some(Symbol::Var(_)) if !object.is_open.get() => {
                        match self.embedded_in(holder).iter().find(|part| part.data.is_absent()) {
                            Some(part) => self.fail(node, part),
                            None => Ok(self.may_fail(node)),
                        }
                    }
                    _ => Ok(self.library_property(node, holder, name)?.unwrap_or_default()),
                }
            }
            Data::Unknown => Ok(self.use_unknown(node)),
            _ if let Some(result) = self.client_member(node, holder, name, &[]) => result,
            data if let Some(kind) = data.exchange_part() => self.on_exchange_part(node, kind, name, &[]),
            data if let Some(member) = data.structure_member(&name) => Ok(member.clone()),
            _ if name == "length" || name == "size" => Ok(self.length(holder)),
            _ => {
                self.note_branch_input(holder, Vec::new());
                Ok(self.library_property(node, holder, name)?.unwrap_or_default())
            }
        }
    }

    /// Whether a method may need its object, which it loses in JavaScript once it is passed on as a value.
    fn uses_this(&self, method: FuncKey) -> bool {
        let code = self.resolver.code(method.file);
        code[method.id].body.is_none_or(|body| code.deep_descendants(body).any(|node| code[node] == Node::This))
    }

    pub(super) fn set_field(&mut self, node: NodeKey, holder: &Value, name: Sym, value: Value) -> Flow<()> {
        let Some(object) = holder.data.object() else {
            if holder.data.is_absent() {
                return self.fail(node, holder);
            }
            if let Some(setter) = self.library_setter(node, holder, name) {
                return self.apply(node, setter, &[holder.clone(), value]).map(drop);
            }
            // Any field can be set on a library error. Reading it back results in an unknown value.
            let is_same_request = holder.data.exchange_part().is_some() && value.data.exchange_part().is_some();
            if !is_same_request && !matches!(holder.data, Data::Error { sentinel: None, .. }) {
                self.may_fail(node);
            }
            return Ok(());
        };
        match object.ty.and_then(|ty| self.resolver.declared_member(ty, name, Space::Value)) {
            _ if object.is_shared.get() => self.changes_shared(node),
            // The mock would need a stub for the setter, and would not keep the value.
            _ if object.is_mock && self.has_extensions(node) => drop(self.may_fail(node)),
            Some(Symbol::Function(accessor)) if self.semantics.typing.erased => {
                return self.set_through(node, holder, accessor, value);
            }
            Some(Symbol::Function(_) | Symbol::Var(_)) if let Some(setter) = self.setter_of(node, object.ty, name) => {
                self.invoke(setter, Some(holder.clone()), None, vec![value])?;
            }
            Some(Symbol::Function(_)) => drop(self.may_fail(node)),
            Some(Symbol::Var(field))
                if let Some(inner) =
                    self.resolver[field].parent.as_type().and_then(|ty| self.embedded(object, field.to(ty))) =>
            {
                return self.set_field(node, &inner, name, value);
            }
            _ => object.set(name, value),
        }
        Ok(())
    }

    /// Whether a value passes a type test for `ty`, if that is known.
    pub(super) fn is_instance(&self, value: &Value, ty: &Ty) -> Option<bool> {
        let own = value.data.object().and_then(|object| object.ty);
        Some(match (&value.data, ty) {
            (Data::Null | Data::Undefined, _) => false,
            (Data::Unknown, _) => return None,
            // A mock of a library's type has that type and its supertypes, and none of the workspace's.
            (Data::Object(mock), Ty::Foreign(..) | Ty::Instance(..))
                if let Ty::Foreign(mocked, _) = &mock.mocked
                    && self.behaviour.mock_library.is_some() =>
            {
                return match ty {
                    Ty::Foreign(path, _) if path == mocked => Some(true),
                    Ty::Foreign(path, _) if !(self.behaviour.collaborators.is_subtype)(path, mocked) => None,
                    _ => Some(false),
                };
            }
            (data, _) if data.is_mock() && (self.behaviour.mock_style == MockStyle::ObjectLiteral || own.is_none()) => {
                return None;
            }
            (_, Ty::Primitive(primitive)) if primitive.kind == PrimitiveKind::Any => true,
            _ if self.semantics.typing.exact_type_tests
                && let Some(verdict) = self.has_type_by_methods(value, ty) =>
            {
                verdict
            }
            (Data::Pointer(object), Ty::Pointer(target)) => object.ty? == target.declaration()?,
            (Data::Object(_), Ty::Pointer(_)) => false,
            // A library's error has none of the workspace's types.
            (Data::Error { .. } | Data::Foreign(_), _)
                if self.semantics.typing.exact_type_tests
                    && ty.declaration().is_some_and(|class| self.resolver[class].kind != TypeKind::Interface) =>
            {
                false
            }
            (Data::Object(_) | Data::Pointer(_), Ty::Instance(wanted, _)) if self.semantics.typing.exact_type_tests => {
                if self.resolver[*wanted].kind == TypeKind::Interface {
                    return None;
                }
                own? == *wanted && matches!(value.data, Data::Object(_))
            }
            (Data::Object(_), Ty::Instance(wanted, _)) => own.is_some_and(|own| self.resolver.inherits(own, *wanted)),
            (Data::Object(object), Ty::Foreign(path, _))
                if !self.semantics.typing.exact_type_tests && path != "Object" =>
            {
                let bases = own.map(|own| self.resolver.foreign_supertypes(own)).unwrap_or_default();
                let is_plain = bases.is_empty() && !object.is_variant() && !object.is_open.get();
                let is_error = object.field(sym(Object::BASE_ERROR)).is_some() && is_any_error(ty);
                return if bases.contains(path) || is_error { Some(true) } else { is_plain.then_some(false) };
            }
            (Data::Error { path, .. }, Ty::Foreign(wanted, _)) if path == wanted || is_any_error(ty) => true,
            (Data::Text(_), Ty::Primitive(primitive)) if !self.semantics.typing.exact_type_tests => {
                primitive.kind == PrimitiveKind::Text
            }
            (Data::Object(_), Ty::Primitive(primitive)) if primitive.kind != PrimitiveKind::Error => false,
            (Data::Int(_) | Data::Bool(_), Ty::Primitive(primitive))
                if self.semantics.operators.numbers == Numbers::Unbounded =>
            {
                matches!(
                    (&value.data, primitive.kind),
                    (_, PrimitiveKind::Int { .. }) | (Data::Bool(_), PrimitiveKind::Bool)
                )
            }
            (Data::Float(_), Ty::Primitive(primitive)) if self.semantics.operators.numbers == Numbers::Unbounded => {
                matches!(primitive.kind, PrimitiveKind::Float { .. })
            }
            (Data::List(_) | Data::Map(_), Ty::Primitive(_) | Ty::Instance(..))
                if self.semantics.collections.several_sequence_types =>
            {
                false
            }
            (Data::List(list), Ty::Foreign(path, _)) if ["list", TUPLE, "dict", "set"].contains(&path.as_str()) => {
                list.library_type.unwrap_or("list") == path.as_str()
            }
            (Data::Map(table), Ty::Foreign(path, _)) if ["list", TUPLE, "dict", "set"].contains(&path.as_str()) => {
                path == if table.is_set { "set" } else { "dict" }
            }
            // A string or a number may implement an abstract class of the library.
            (Data::Text(_) | Data::Int(_) | Data::Float(_) | Data::Bool(_), Ty::Foreign(path, _))
                if ["collections.", "typing.", "numbers."].iter().any(|start| path.starts_with(start)) =>
            {
                return None;
            }
            (Data::Text(_) | Data::Int(_) | Data::Float(_) | Data::Bool(_), Ty::Unknown)
                if self.semantics.collections.several_sequence_types =>
            {
                return None;
            }
            (Data::Text(_) | Data::Int(_) | Data::Float(_) | Data::Bool(_), _) if self.semantics.typing.erased => false,
            (Data::Text(_) | Data::Int(_) | Data::Error { .. }, Ty::Instance(..))
                if !self.semantics.typing.exact_type_tests =>
            {
                false
            }
            _ => return None,
        })
    }
}
