//! Turns a value of the executor into what a test can expect of it, by following where the value came from.
//!
//! ```text
//! the object that a stub returned        Same(member)
//! new View(name, member.getEmail())      Object { name() is "Grace", email() is "ada@example.com" }
//! the result of an unknown library call  Anything
//! ```

use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::scenario::{Access, Expected, ExpectedValue};
use lacuna_ir::{
    FuncKey, FunctionKind, Home, Literal, Modifiers, Named, Node, NodeId, PlanType, PrimitiveKind, Sym, Term, TypeKey,
    TypeKind, VarKey, Visibility, sym,
};
use lacuna_language::behaviour::Sample;
use lacuna_semantic::resolve::{Ty, Variant, simple_name};

use crate::executor::{Data, ForeignOrigin, Object, Reader, Source, Trace, Value};
use crate::inputs::{ScenarioValues, Slot};
use crate::library_calls::LibraryCall;
use crate::names::Names;
use crate::outcome::pin;

/// How deeply objects and collections are checked part by part.
const MAX_DEPTH: usize = 4;
/// Nested literals are compared in one assertion, so they may go deeper.
const MAX_LITERAL_DEPTH: usize = 8;
const MAX_MEMBERS: usize = 24;
const MAX_ITEMS: usize = 8;
const MAX_DECIMALS: usize = 8;
/// A longer string that the code computes is a template, and a test that repeats it would break with every edit.
const MAX_PINNED_TEXT: usize = 240;
const MAX_BYTES: usize = 80;

pub struct Observer<'o, 'a> {
    pub names: Names<'o>,
    pub trace: &'o Trace,
    pub reader: &'o mut Reader<'a>,
    pub values: &'o ScenarioValues,
    /// An expected value was computed, and is not simply an input or a constant.
    pub is_pinned: bool,
    /// The values that are being described, outermost first.
    pub open: Vec<Value>,
    /// The object that the call has returned, with its type, once its members have been described.
    pub result: Option<(Value, PlanType)>,
    /// Only what the call has changed is being described.
    pub wants_changes: bool,
}

/// How a test reads a field: through this getter, or directly if there is none.
struct Accessor {
    access: Access,
    getter: Option<FuncKey>,
    ty: Ty,
}

impl Observer<'_, '_> {
    pub fn expected(&mut self, value: &Value, ty: &Ty) -> Expected {
        let is_cyclic = value.data.object().is_some() && self.open.iter().any(|outer| outer.data.is_same(&value.data));
        let is_literal = self.names.semantics().typing.erased && value.data.object().is_none_or(|it| it.ty.is_none());
        let known = match self.exact(value, ty) {
            Some(exact) => Some(exact),
            None if is_cyclic || self.open.len() >= if is_literal { MAX_LITERAL_DEPTH } else { MAX_DEPTH } => None,
            None => {
                self.open.push(value.clone());
                let was_pinned = self.is_pinned;
                let whole = self.equal_object(value, ty).map(ExpectedValue::Equal);
                if whole.is_none() {
                    self.is_pinned = was_pinned;
                }
                let parts = whole.or_else(|| self.by_parts(value, ty));
                self.open.pop();
                parts
            }
        };
        let unknown = if value.data.family().is_some() { ExpectedValue::Present } else { ExpectedValue::Anything };
        let spelled = self.names.spelled(ty).or_else(|_| self.names.spelled(&ty.core()));
        let spelled = match &value.data {
            Data::List(list) if let Some(path) = list.library_type => {
                self.names.spelled(&Ty::Foreign(sym(path), [].into()))
            }
            // A type hint does not decide what kind of sequence a value is.
            Data::List(_)
                if self.names.semantics().collections.several_sequence_types && value.source.slot().is_none() =>
            {
                Ok(PlanType::Unnamed)
            }
            _ => spelled,
        };
        Expected { ty: spelled.unwrap_or(PlanType::Unnamed), value: known.unwrap_or(unknown) }
    }

    /// The fields of the input object in `slot` that the call has changed. `None` if no change can be checked.
    pub fn changes(&mut self, slot: Slot) -> Option<ExpectedValue> {
        let value = self.trace.inputs.get(&slot)?.clone();
        if let Some((now, ty)) = self.trace.collections.get(&slot).zip(self.values.collections.get(&slot)) {
            return self.by_parts(now, ty).filter(|_| !now.data.is_same(&value.data));
        }
        if let (Data::Buffer(content), true) = (&value.data, self.names.semantics().objects.struct_literals) {
            let text = content.borrow().clone().filter(|text| !text.is_empty())?;
            let ty = self.names.resolver.primitive(self.names.file, PrimitiveKind::Text);
            let members =
                vec![(Access::Getter(sym("String")), self.expected(&Data::Text(text.into()).computed(), &ty))];
            return Some(ExpectedValue::Object { class: None, members, is_complete: false });
        }
        // A mock that is an object literal keeps what the code assigns to it.
        let object = value.data.object().filter(|object| !object.is_mock || self.names.semantics().typing.erased)?;
        let changed =
            object.entries().into_iter().map(|(name, _)| name).filter(|&name| self.trace.has_changed(slot, name));
        let changed = changed.collect_vec();
        self.open.push(value.clone());
        self.wants_changes = true;
        let members = self.members(&value, object.ty, &Ty::Unknown, &changed, true).0;
        self.wants_changes = false;
        self.open.pop();
        (!members.is_empty()).then_some(ExpectedValue::Object { class: None, members, is_complete: false })
    }

    /// The fields of the input object in `slot` that the call has read, and left as they were.
    pub fn unchanged(&mut self, slot: Slot) -> Vec<(Access, Expected)> {
        let Some(value) = self.trace.inputs.get(&slot).cloned() else { return Vec::new() };
        let Some(object) = value.data.object().filter(|object| !object.is_mock) else { return Vec::new() };
        let was_read =
            |field: &Value| matches!(field.source, Source::Input(own) if self.trace.input_reads.contains(&own));
        let fields = object
            .entries()
            .into_iter()
            .filter(|(name, field)| was_read(field) && !self.trace.has_changed(slot, *name));
        let fields = fields.map(|(name, _)| name).collect_vec();
        let was_pinned = self.is_pinned;
        self.open.push(value.clone());
        let members = self.members(&value, object.ty, &Ty::Unknown, &fields, true).0;
        self.open.pop();
        self.is_pinned = was_pinned;
        members
    }

    /// The fields of a result that are null, zero or empty. Its checks leave those out.
    pub fn empty_members(&mut self, result: &Value, ty: &Ty) -> Vec<(Access, Expected)> {
        let Some(object) = result.data.object().filter(|it| !it.is_mock && it.ty.is_some()) else { return Vec::new() };
        let empty = object.entries().into_iter().filter(|(_, field)| field.data.is_absent() || field.data.is_empty());
        let was_pinned = self.is_pinned;
        let members = self.members(result, object.ty, ty, &empty.map(|(name, _)| name).collect_vec(), true).0;
        self.is_pinned = was_pinned;
        members
    }

    /// The variable that holds this very value.
    pub fn variable_of(&self, value: &Value) -> Option<usize> {
        let position = |slot: &Slot| match self.values.terms.get(slot) {
            Some(&Term::Variable(position)) => Some(position),
            _ => None,
        };
        match &value.data {
            Data::Object(object) | Data::Pointer(object) => {
                let slot = object.input.get()?;
                position(&slot)
                    .filter(|_| self.trace.inputs.get(&slot).is_some_and(|input| input.data.is_same(&value.data)))
            }
            Data::Foreign(_) | Data::Error { .. } => {
                let same = self.trace.inputs.iter().filter(|(_, input)| input.data.is_same(&value.data));
                same.filter_map(|(slot, _)| position(slot)).min()
            }
            _ => None,
        }
    }

    fn exact(&mut self, value: &Value, ty: &Ty) -> Option<ExpectedValue> {
        let class = value.data.object().and_then(|object| object.ty);
        let is_value = matches!(value.data, Data::Foreign(_))
            || class.is_some_and(|class| self.names.resolver[class].modifiers.contains(Modifiers::INLINE))
            || self.names.semantics().objects.copies_structs && matches!(value.data, Data::Object(_));
        match self.variable_of(value).or_else(|| self.copied_variable(value)) {
            Some(variable) if is_value => Some(ExpectedValue::Equal(Term::Variable(variable))),
            Some(variable) => Some(ExpectedValue::Same(variable)),
            None => self.term(value, ty).map(ExpectedValue::Equal),
        }
    }

    /// Whether the value is that of a struct's field which the test does not set.
    fn is_left_out(&self, value: &Value) -> bool {
        self.names.semantics().objects.struct_literals
            && matches!(value.source, Source::Input(slot) if self.values.picks.get(&slot).is_some_and(|it| it.is_left_out))
    }

    /// Whether a term names a constant that the code must have converted to give it the type `ty`.
    fn is_converted_constant(&self, term: &Term, ty: &Ty) -> bool {
        let Term::Constant(name) = term else { return false };
        let is_it = |variant: &Variant| matches!(*variant, Variant::Constant(var) if self.names.variable(var).as_ref() == Ok(name));
        self.names.semantics().objects.struct_literals
            && !self.names.resolver.variants(ty).is_some_and(|all| all.iter().any(is_it))
    }

    /// The variable of which a struct is a copy, if neither has changed.
    fn copied_variable(&self, value: &Value) -> Option<usize> {
        let input = self.trace.inputs.get(&value.data.object()?.input.get()?)?;
        value.data.is_copy(&input.data).then(|| self.variable_of(input))?
    }

    /// The term for a value that has no parts to check.
    pub fn term(&mut self, value: &Value, ty: &Ty) -> Option<Term> {
        let input = match value.source {
            Source::Input(slot)
                if self.trace.inputs.get(&slot).is_some_and(|input| input.data.is_same(&value.data)) =>
            {
                self.values.terms.get(&slot).cloned()
            }
            _ => None,
        };
        match &value.data {
            Data::Null if self.names.spelled(ty).is_err() => Some(Term::untyped(Literal::Null)),
            Data::Object(object) | Data::Pointer(object) if self.names.semantics().objects.copies_structs => {
                let var = object.constant.get()?;
                value
                    .data
                    .is_copy(&self.reader.global(var).data)
                    .then(|| self.names.variable(var).ok().map(Term::Constant))?
            }
            Data::Object(object) => self.names.variable(object.constant.get()?).ok().map(Term::Constant),
            Data::Error { sentinel: Some(var), details, .. } if details.cause.is_none() => {
                self.names.variable(*var).ok().map(Term::Constant)
            }
            Data::Foreign(foreign) => input.or_else(|| self.foreign(&foreign.origin)),
            // A reader cannot check a number such as 1.8800000000000001.
            Data::Float(real)
                if input.is_none()
                    && !is_short(*real)
                    && !self.names.semantics().typing.erased
                    && !value.source.is_constant() =>
            {
                None
            }
            Data::Text(text) if input.is_none() && text.len() > MAX_PINNED_TEXT && !value.source.is_constant() => None,
            data if data.scalar().is_some() => {
                let input = input.filter(|term| !self.is_converted_constant(term, ty));
                if matches!(input, Some(Term::Constant(_) | Term::TextOfLength(_))) {
                    return input;
                }
                let source = if value.source.is_constant() { value.source } else { Source::Constant(None) };
                let constant = data.clone().from(source);
                let term = pin(self.names, &constant, ty).or_else(|| pin(self.names, &constant, &ty.core()));
                let term = term.or_else(|| data.text().map(|text| Term::untyped(Literal::Text(text.into()))));
                let is_computed =
                    matches!(value.source, Source::Computed(Some(_))) && !matches!(data, Data::Bool(_) | Data::Null);
                let is_unchanged = |slot: Slot| self.trace.inputs.get(&slot).is_some_and(|it| it.data.is_same(data));
                let is_passed_through = data.text().is_some() && value.source.slot().is_some_and(is_unchanged);
                self.is_pinned |= term.is_some() && is_computed && !is_passed_through;
                term.or(input).or_else(|| match data {
                    Data::Bool(value) => Some(Term::untyped(Literal::Bool(*value))),
                    _ => None,
                })
            }
            _ => None,
        }
    }

    fn foreign(&mut self, origin: &ForeignOrigin) -> Option<Term> {
        match origin {
            ForeignOrigin::Exchange(_)
            | ForeignOrigin::Client(_)
            | ForeignOrigin::Undecoded(_)
            | ForeignOrigin::Span(_)
            | ForeignOrigin::Input
            | ForeignOrigin::Now(_)
            | ForeignOrigin::Collector(..)
            | ForeignOrigin::Structure(..) => None,
            ForeignOrigin::Constant(path) => self.names.library(*path).map(Term::Constant),
            ForeignOrigin::Class(ty) => {
                let mut name = match self.names.spelled(ty).ok()? {
                    PlanType::Named { name, .. } => name,
                    PlanType::Primitive(boxed) if boxed.name.starts_with(char::is_uppercase) => {
                        Named { home: Home::Global, path: vec![sym(boxed.name)], visibility: Visibility::Public }
                    }
                    _ => return None,
                };
                name.path.extend((!self.names.semantics().typing.classes_are_values).then(|| sym("class")));
                Some(Term::Constant(name))
            }
            ForeignOrigin::Derived(method, operands) => {
                let mut terms: Vec<_> = operands.iter().map(|it| self.term(it, &Ty::Unknown)).collect::<Option<_>>()?;
                Some(terms.remove(0).method(method, terms))
            }
            ForeignOrigin::Call { path, is_new, operands } => {
                let spell = |operand: &Value| match operand.data {
                    Data::Int(whole) => Some(Term::untyped(Literal::int(whole.try_into().ok()?))),
                    Data::List(_) if self.names.semantics().typing.erased => {
                        let items = operand.data.items()?;
                        let items = items.iter().map(|item| self.term(item, &Ty::Unknown)).collect::<Option<_>>()?;
                        Some(Term::List { ty: PlanType::Unnamed, items })
                    }
                    _ => self.term(operand, &Ty::Unknown),
                };
                let args = operands.iter().map(spell).collect::<Option<_>>()?;
                let name = self.names.library(*path)?;
                Some(match is_new {
                    true => Term::New { ty: PlanType::Named { name, kind: None, args: Vec::new() }, outer: None, args },
                    false => Term::Call { function: name, type_args: Vec::new(), args },
                })
            }
        }
    }

    fn by_parts(&mut self, value: &Value, ty: &Ty) -> Option<ExpectedValue> {
        let ty = match ty.members() {
            [_] => ty.clone(),
            _ => ty.core(),
        };
        let is_erased = self.names.semantics().typing.erased;
        let plain = if ty.declaration().is_some() { self.names.resolver.underlying_of(&ty) } else { ty.clone() };
        let (sample, args) = match &plain {
            Ty::Foreign(path, args) => {
                (self.names.library_path(*path).and_then(|it| (self.names.behaviour().sample)(&it)), args.to_vec())
            }
            Ty::List(element) => (Some(Sample::List), vec![(**element).clone()]),
            Ty::Pointer(target) => (None, vec![(**target).clone()]),
            Ty::Map(key, value) => (Some(Sample::Map), vec![(**key).clone(), (**value).clone()]),
            _ => (None, Vec::new()),
        };
        let arg = |position: usize| args.get(position).cloned().unwrap_or_default();
        match &value.data {
            Data::Object(object) | Data::Pointer(object) if !object.is_mock => self.object(value, object, &ty),
            data if data.structure().is_some() => self.structure(data, &ty),
            // That the code has stamped a field with the time is often the point, as in a soft delete.
            Data::Foreign(time) if is_erased && matches!(time.origin, ForeignOrigin::Now(_)) && self.open.len() > 1 => {
                let name = self.names.library(sym(self.names.behaviour().collaborators.time_type))?;
                let class = Some(PlanType::Named { name, kind: Some(TypeKind::Class), args: Vec::new() });
                Some(ExpectedValue::Object { class, members: Vec::new(), is_complete: false })
            }
            Data::Cell(inner) => Some(ExpectedValue::Wrapped(Some(Box::new(self.expected(inner, &arg(0)))))),
            Data::Optional(inner) if matches!(sample, Some(Sample::Optional(..))) => {
                Some(ExpectedValue::Wrapped(inner.as_ref().map(|inner| Box::new(self.expected(inner, &arg(0))))))
            }
            Data::Map(table) if !table.is_set && (is_erased || sample == Some(Sample::Map)) => {
                let entries = table.entries.borrow().clone().filter(|entries| entries.len() <= MAX_ITEMS)?;
                let entry = |(key, value): (Value, Value)| {
                    let key = self.expected(&key, &arg(0)).term()?;
                    Some((key, self.expected(&value, &arg(1))))
                };
                entries.into_iter().map(entry).collect::<Option<_>>().map(ExpectedValue::Map)
            }
            data @ (Data::List(_) | Data::Map(_))
                if is_erased || matches!(sample, Some(Sample::List | Sample::Set)) =>
            {
                // Where bytes can be written as a string, they take less room than other elements.
                let is_bytes = arg(0).kind() == Some(PrimitiveKind::Int { bits: 8, signed: false });
                let most =
                    if is_bytes && self.names.semantics().objects.struct_literals { MAX_BYTES } else { MAX_ITEMS };
                let items = data.items().filter(|items| items.len() <= most)?;
                let items = items.iter().map(|item| self.expected(item, &arg(0))).collect();
                Some(ExpectedValue::List {
                    items,
                    is_ordered: matches!(data, Data::List(_)) && sample != Some(Sample::Set),
                })
            }
            _ => None,
        }
    }

    /// What is known about the members of a library's object that only holds values.
    fn structure(&mut self, data: &Data, ty: &Ty) -> Option<ExpectedValue> {
        let (class, _) = data.structure()?;
        let is_own_type = matches!(ty, Ty::Foreign(path, _) if simple_name(*path) == class.name);
        let member = |name: &&'static str| {
            let returns = (self.names.behaviour().collaborators.result)(class.name, name, 0);
            let call = LibraryCall::without_arguments(ty);
            let member_ty = returns.map_or(Ty::Unknown, |it| call.result(self.names.resolver, self.names.file, it));
            let value = data.structure_member(name)?;
            // The call has converted a number to the library's own type, as for a status.
            let is_converted = matches!((&value.data, &member_ty), (Data::Int(_), Ty::Foreign(..)));
            let expected = Some(self.expected(value, &member_ty)).filter(|it| it.is_known() && !is_converted)?;
            let access = if class.has_properties { Access::Field(sym(name)) } else { Access::Getter(sym(name)) };
            Some((access, expected)).filter(|_| !value.data.is_absent())
        };
        let members = class.checked.iter().filter(|_| is_own_type).filter_map(member).collect_vec();
        (!members.is_empty()).then_some(ExpectedValue::Object { class: None, members, is_complete: false })
    }

    fn object(&mut self, value: &Value, object: &Rc<Object>, ty: &Ty) -> Option<ExpectedValue> {
        let resolver = self.names.resolver;
        let mut class = None;
        if let Some(own) = object.ty.filter(|&own| ty.declaration() != Some(own)) {
            // An object does not know its type arguments, without which a struct cannot be named.
            if self.names.semantics().objects.struct_literals && !resolver[own].type_params.is_empty() {
                return None;
            }
            let own = Ty::instance(own);
            let own = if matches!(value.data, Data::Pointer(_)) { Ty::Pointer(Rc::new(own)) } else { own };
            class = Some(self.names.spelled(&own).ok()?);
        }
        let declared = object.ty.into_iter().flat_map(|ty| resolver.ancestors(ty)).collect_vec();
        let declared =
            declared.iter().rev().flat_map(|&ty| resolver[ty].fields.iter().map(move |&id| resolver[ty.to(id)].name));
        let set = object.entries().into_iter().map(|(name, _)| name).filter(|name| !name.starts_with('<'));
        let fields = declared.filter(|&name| object.field(name).is_some()).chain(set).unique().collect_vec();
        let is_news = |&name: &Sym| !(self.wants_changes && self.trace.is_unchanged_part(object, name));
        let news = fields.iter().copied().filter(is_news).collect_vec();
        let (members, is_whole) = self.members(value, object.ty, ty, &news, false);
        let is_complete = is_whole && !object.is_open.get() && news.len() == fields.len();
        let is_checkable =
            !members.is_empty() || class.is_some() || (is_complete && fields.is_empty() && object.ty.is_none());
        is_checkable.then_some(ExpectedValue::Object { class, members, is_complete })
    }

    /// What is known about these fields of an object whose class is `class` and whose static type is `ty`, and whether
    /// all of them are known. A field that is empty is left out unless `with_empty` is set.
    fn members(
        &mut self,
        value: &Value,
        class: Option<TypeKey>,
        ty: &Ty,
        fields: &[Sym],
        with_empty: bool,
    ) -> (Vec<(Access, Expected)>, bool) {
        let Some(object) = value.data.object() else { return (Vec::new(), false) };
        let mut members: Vec<(Access, Expected)> = Vec::new();
        let mut is_whole = true;
        let is_literal = class.is_none() && self.names.semantics().typing.erased;
        let declared = is_literal.then(|| self.names.resolver.shape(&ty.core())).flatten();
        let declared = declared.filter(|shape| !shape.fields.is_empty());
        for &name in fields {
            let held = self.reader.field(object, name);
            // A literal lists exactly the fields that it has, but a class or a struct also has those that nobody set.
            let is_default = class.is_some()
                && (held.data.is_absent()
                    || held.data.is_empty() && (held.source.is_constant() || self.is_left_out(&held)));
            // Where fields start out undefined, null, zero and false were set on purpose.
            let is_default =
                if self.names.semantics().typing.erased { matches!(held.data, Data::Undefined) } else { is_default };
            let was_cleared = object.input.get().is_some_and(|slot| self.trace.has_changed(slot, name));
            if is_default && !with_empty && !was_cleared {
                // A literal without the field would have a nil slice or map, which differs from an empty one.
                is_whole &= !(self.names.semantics().collections.null_is_empty && held.data.items().is_some());
                continue;
            }
            let accessors = match class {
                Some(class) => accessors(self.names, class, ty, name),
                // A spread may bring fields that the declared type lacks, and that a test cannot read.
                None if declared.as_ref().is_some_and(|it| it.fields.iter().all(|field| field.name != name)) => {
                    Vec::new()
                }
                None => vec![Accessor {
                    access: Access::Field(name),
                    getter: None,
                    ty: self.names.resolver.member_ty(ty, name),
                }],
            };
            let count = members.len();
            for Accessor { access, getter, ty } in accessors {
                let read = getter.map_or(Some(held.clone()), |getter| self.reader.call(getter, value));
                let expected = read.map(|read| self.expected(&read, &ty)).filter(Expected::is_known);
                if members.len() < MAX_MEMBERS && members.iter().all(|member| member.0 != access) {
                    members.extend(expected.map(|expected| (access, expected)));
                }
            }
            is_whole &= members.get(count).is_some_and(|member| member.0 == Access::Field(name));
        }
        (members, is_whole)
    }
}

fn is_short(number: f64) -> bool {
    number.to_string().split_once('.').is_none_or(|(_, decimals)| decimals.len() <= MAX_DECIMALS)
}

/// The ways in which a test can see a field of `class`: its getter, the field itself, or else up to two queries that
/// read it. `ty` is the object's static type, which may have type arguments.
fn accessors(names: Names, class: TypeKey, ty: &Ty, name: Sym) -> Vec<Accessor> {
    let resolver = names.resolver;
    let own = if ty.declaration() == Some(class) { ty.core() } else { Ty::instance(class) };
    let types = match &own {
        Ty::Instance(_, args) => lacuna_semantic::resolve::Arguments::of(&resolver[class].type_params, args),
        _ => Default::default(),
    };
    let is_query = |&method: &FuncKey| {
        let declared = &resolver[method];
        let result = resolver.result(method);
        declared.params.is_empty()
            && declared.throws.is_empty()
            && matches!(declared.kind, FunctionKind::Named | FunctionKind::Getter)
            && !declared.modifiers.intersects(Modifiers::STATIC | Modifiers::ASYNC | Modifiers::SUSPENDS)
            && names.can_see(method.file, declared.visibility)
            && !matches!(result, Ty::Unknown | Ty::Tuple(_))
            && !matches!(result.kind(), Some(PrimitiveKind::Void | PrimitiveKind::Error))
    };
    let accessor = |method: FuncKey| {
        let declared = &resolver[method];
        let access = if declared.kind == FunctionKind::Getter {
            Access::Field(declared.name)
        } else {
            Access::Getter(declared.name)
        };
        Accessor { access, getter: Some(method), ty: types.apply(&resolver.result(method)) }
    };
    let queries = resolver.ancestors(class).flat_map(|ty| resolver.methods(ty).to_vec()).filter(is_query).collect_vec();
    let bare = name.trim_start_matches(['_', '#']).to_lowercase();
    let is_getter = |&&method: &&FuncKey| {
        let method = resolver[method].name.to_lowercase();
        ["get", "is", ""].iter().any(|prefix| method.strip_prefix(prefix) == Some(&bare))
    };
    let mut fields = resolver.ancestors(class).flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
    let field = fields.find(|&field| resolver[field].name == name);
    let is_visible = |field: VarKey| names.can_see(field.file, resolver[field].visibility) && !name.starts_with('#');
    let getter = queries.iter().find(is_getter).filter(|&&getter| {
        field.is_none_or(|field| !is_visible(field) || resolver[getter].visibility > resolver[field].visibility)
    });
    match getter {
        Some(&getter) => vec![accessor(getter)],
        None if field.is_none_or(is_visible) => {
            vec![Accessor { access: Access::Field(name), getter: None, ty: resolver.member_ty(&own, name) }]
        }
        None => {
            // A field that holds all of an object's data has a property for each part.
            let readers = queries.into_iter().filter(|&query| only_reads(names, query, name));
            let is_property =
                |query: FuncKey| resolver[query].kind == FunctionKind::Getter && names.semantics().typing.erased;
            readers.enumerate().filter(|&(at, query)| at < 2 || is_property(query)).map(|it| accessor(it.1)).collect()
        }
    }
}

/// Whether a method reads a field of this name, changes no field, and is not one that every object has.
fn only_reads(names: Names, method: FuncKey, field: Sym) -> bool {
    let code = names.resolver.code(method.file);
    let nodes = || code[method.id].body.into_iter().flat_map(|body| code.deep_descendants(body));
    let is_field = |node: NodeId| code[node].last_name() == Some(field);
    let changes_field = |node: NodeId| match code[node] {
        Node::Assign { target, .. } => !matches!(code[target], Node::Name { binding: Some(_), .. }) || is_field(target),
        Node::Member { object, name } if is_field(object) => {
            ["add", "put", "push", "pop", "poll", "remove", "shift", "clear", "next"]
                .iter()
                .any(|verb| name.starts_with(verb))
        }
        _ => false,
    };
    !["toString", "hashCode", "String", "iterator"].contains(&code[method.id].name.as_str())
        && nodes().any(is_field)
        && !nodes().any(changes_field)
}
