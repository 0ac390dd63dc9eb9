//! Executes each kind of expression.

use lacuna_ir::{FunctionKind, Mark, Node, NodeId, NodeKey, Shape, TypeKey, TypeKind, TypeRef, sym};
use lacuna_language::behaviour::CastSyntax;
use lacuna_language::library::Family;
use lacuna_language::rules::{MemberLookup, OutOfRange, Uninitialized};
use lacuna_semantic::resolve::{Symbol, Ty};

use super::operators::address_of;
use super::usage::Usage;
use super::value::{ITERABLE, TUPLE};
use super::{Data, Exit, Flow, ForeignOrigin, PathExecutor, Point, Source, Value};

impl PathExecutor<'_> {
    pub(super) fn evaluate(&mut self, node: NodeKey) -> Flow {
        self.step()?;
        if self.goal.is_start && node == self.goal.at {
            self.note_reached(node);
        }
        if matches!(self.node(node), Node::Block(_)) {
            self.note_point(Point::Entered(node));
        }
        self.note_surroundings(node);
        let value = self.expression(node)?;
        let value = self.observe_response(node, value)?;
        let value =
            if self.semantics.collections.several_sequence_types { self.with_marks(node, value)? } else { value };
        self.trace.last_node = Some(node);
        self.observe_usage(node, &value);
        self.note_scalar(node, &value);
        self.note_reached(node);
        if value.data.is_absent() && self.resolver.has_mark(node, Mark::AssertedNonNull) {
            return self.fail(node, &value);
        }
        Ok(value)
    }

    /// Applies what the marks of a node say about its value.
    fn with_marks(&mut self, node: NodeKey, value: Value) -> Flow {
        let has = |mark| self.resolver.has_mark(node, mark);
        Ok(match value.data.items() {
            Some(items) if has(Mark::Tuple) => Data::sequence(items, TUPLE).from(value.source),
            Some(items) if has(Mark::Generator) => Data::sequence(items, ITERABLE).from(value.source),
            _ if has(Mark::ContextManager) => return self.enter_context(node, value),
            _ => value,
        })
    }

    /// The value that entering `manager` gives. Leaving a mock or a harmless value, such as a lock, changes nothing.
    fn enter_context(&mut self, node: NodeKey, manager: Value) -> Flow {
        self.note_usage(&manager, Usage::Mock);
        let is_awaited = self.resolver.has_mark(node, Mark::AsyncContextManager);
        Ok(match self.is_statement(node) {
            _ if manager.data.client_part().is_some() => manager,
            true if manager.data.is_mock() || manager.data.family() == Some(Family::Harmless) => manager,
            false if manager.data.is_mock() && self.is_scenario() => {
                return self.call_stub(
                    node,
                    &manager,
                    sym(if is_awaited { "__aenter__" } else { "__enter__" }),
                    &[],
                    Vec::new(),
                );
            }
            _ => self.doubt(format!("what entering and leaving {} does is not known", self.quote(node))),
        })
    }

    fn is_statement(&self, node: NodeKey) -> bool {
        let code = self.resolver.code(node.file);
        code.parent(node.id).is_some_and(|parent| matches!(code[parent], Node::Block(_)))
    }

    /// Evaluates expressions in order and expands spreads. Returns `None` if a spread has unknown elements.
    pub(super) fn all(&mut self, at: NodeKey, nodes: &[NodeId]) -> Flow<Option<Vec<Value>>> {
        let mut values = Vec::new();
        let mut is_whole = true;
        for &node in nodes {
            let Node::Spread(inner) = self.node(at.to(node)) else {
                values.push(self.evaluate(at.to(node))?);
                continue;
            };
            match self.evaluate(at.to(*inner))?.data {
                data if let Some(items) = data.items() => values.extend(items),
                Data::Null if self.semantics.collections.null_is_empty => {}
                // A map that is spread into named arguments.
                Data::Map(table)
                    if self.semantics.collections.iterates_keys
                        && self.resolver.program.text(at.to(node)).starts_with("**") =>
                {
                    let entries = table.entries.borrow().clone();
                    is_whole &= entries.is_some_and(|entries| entries.is_empty());
                }
                Data::Opaque(Family::List) => is_whole = false,
                _ => {
                    self.may_fail(at.to(node));
                    is_whole = false;
                }
            }
        }
        Ok(is_whole.then_some(values))
    }

    fn expression(&mut self, node: NodeKey) -> Flow {
        Ok(match self.node(node) {
            Node::Literal(literal) => Data::of(literal).constant(),
            Node::This | Node::Super => self.this(),
            Node::Name { .. } => self.named(node)?.unwrap_or_default(),
            Node::Member { object, name } => match self.named(node)? {
                Some(value) => value,
                None => {
                    let holder = self.evaluate(node.to(*object))?;
                    self.note_optional_access(node, &holder);
                    if self.skips_absent(node, node.to(*object), &holder) {
                        return Ok(self.nothing().from(holder.source));
                    }
                    if let Some(property) = self.property_of_stub_error(node, &holder, *name) {
                        return property;
                    }
                    self.member(&holder, *name, node)?
                }
            },
            Node::Index { object, index } => {
                let holder = self.evaluate(node.to(*object))?;
                if let Some(kind) = holder.data.exchange_part() {
                    return self.on_exchange_part(node, kind, sym("[]"), &[*index]);
                }
                let index = self.evaluate(node.to(*index))?;
                if self.skips_absent(node, node.to(*object), &holder) {
                    return Ok(Data::Undefined.from(holder.source));
                }
                self.element(node, &holder, &index)?
            }
            Node::Call { callee, args } | Node::New { class: callee, args }
                if let Some(model) = self.parse_model(node, node.to(*callee), args) =>
            {
                model?
            }
            Node::Call { callee, args } => self.call(node, node.to(*callee), args)?,
            Node::New { class, args } if self.resolver.is_plain_call(node) => self.call(node, node.to(*class), args)?,
            Node::New { args, .. } => self.create(node, args)?,
            Node::Function(function) => Data::Closure(node.to(*function), Some(self.frame.clone())).computed(),
            Node::MethodReference { object, .. } => {
                let is_bound =
                    !self.is_static(node.to(*object)) && !matches!(self.node(node.to(*object)), Node::Type(_));
                let receiver = is_bound.then(|| self.evaluate(node.to(*object))).transpose()?;
                Data::Reference(node, receiver.map(Into::into)).computed()
            }
            Node::Type(_) if self.is_scenario() => {
                Data::foreign(Family::Other, ForeignOrigin::Class(self.resolver.named_ty(node))).constant()
            }
            Node::Type(_) | Node::Class(_) => Data::Opaque(Family::Other).computed(),
            // Awaiting anything but a coroutine fails, and only a call is known to give one.
            Node::Await(inner)
                if self.semantics.calls.awaits_only_coroutines
                    && !matches!(self.node(node.to(*inner)), Node::Call { .. }) =>
            {
                self.may_fail(node)
            }
            Node::Instantiate { generic: inner, .. } | Node::Await(inner) => self.evaluate(node.to(*inner))?,
            Node::Composite { items, .. } if let Some(results) = self.joined_promises(node, items) => results?,
            Node::Composite { shape, items, .. } => self.composite(node, *shape, items)?,
            Node::Tuple(items) => {
                self.all(node, items)?.map_or(Data::Unknown, |items| Data::Tuple(items.into())).computed()
            }
            Node::Template(parts) => {
                let values = self.all(node, parts)?.unwrap_or_else(|| vec![Value::default()]);
                self.joined(parts.iter().map(|&part| node.to(part)), &values)
            }
            Node::Unary { op, operand } => {
                let operand = self.evaluate(node.to(*operand))?;
                self.unary(node, *op, operand)?
            }
            Node::Binary { op, left, right } => self.binary(node, *op, node.to(*left), node.to(*right))?,
            Node::Cast { value, ty } => {
                let value = self.evaluate(node.to(*value))?;
                self.cast(node, value, &self.resolver.written(self.resolver.scope_of(node), ty))?
            }
            Node::Is { value, class } => {
                let value = self.subject(node.to(*value))?;
                self.note_branch_input(&value, Vec::new());
                Data::truth(self.is_instance(&value, &self.resolver.named_ty(node.to(*class)))).constant()
            }
            Node::Assign { target, op, value } => {
                let target = node.to(*target);
                let value = node.to(*value);
                let value = match op {
                    Some(op) => {
                        self.note_accumulation();
                        let new = self.binary(target, *op, target, value)?;
                        new.data.from(Source::Computed(new.source.slot()))
                    }
                    None => self.results(value, matches!(self.node(target), Node::Tuple(_)))?,
                };
                // `a++` results in the old value, and `++a` in the new one.
                let is_postfix = self.resolver.has_mark(node, Mark::Postfix);
                let before = is_postfix.then(|| self.evaluate(target)).transpose()?;
                self.assign(target, value.clone())?;
                before.unwrap_or(value)
            }
            Node::Other(only)
                if self.resolver.has_mark(node, Mark::Yield)
                    && node.to(self.resolver.code(node.file).owner(node.id)) == self.goal.function =>
            {
                let values = self.all(node, only)?.unwrap_or_else(|| vec![Value::default()]);
                self.frame.yielded.borrow_mut().extend(values);
                Data::Null.constant()
            }
            // A named argument of a call that is not followed, or whose result does not depend on it.
            Node::Entry { value, .. } if self.semantics.calls.named_arguments && !self.has_extensions(node) => {
                self.evaluate(node.to(*value))?
            }
            Node::Other(only) if self.resolver.has_mark(node, Mark::Delete) => {
                only.iter().try_for_each(|&place| self.delete(node.to(place)))?;
                Data::Bool(true).computed()
            }
            _ => self.statement(node)?,
        })
    }

    /// The value of a name, or of a member that needs no instance. Returns `None` for any other member.
    fn named(&mut self, node: NodeKey) -> Flow<Option<Value>> {
        let is_name = matches!(self.node(node), Node::Name { .. });
        Ok(Some(match self.resolver.symbol(node) {
            _ if let Some(name) = self.environment_variable(node) => self.read_environment(node, name)?,
            Some(Symbol::Var(var)) if let Some(export) = self.required(var) => self.required_value(export),
            // An instance or a subclass may have an attribute of its own in place of the declared one.
            Some(Symbol::Var(_))
                if self.semantics.objects.inherits_class_attributes
                    && let Node::Member { object, .. } = *self.node(node)
                    && !self.is_static(node.to(object))
                    && (*self.node(node.to(object)) != Node::This || self.this().data.object().is_some()) =>
            {
                return Ok(None);
            }
            Some(Symbol::Var(var)) if is_name || self.is_global(var) => self.variable(var, node)?,
            Some(Symbol::Function(getter))
                if self.resolver[getter].kind == FunctionKind::Getter
                    && self.semantics.objects.member_lookup != MemberLookup::ByName =>
            {
                return self.property(node, getter);
            }
            Some(Symbol::Type(ty)) if let Some(instance) = self.resolver.sole_instance(ty) => self.global(instance),
            None | Some(Symbol::Library(_)) if let Some((receiver, name)) = self.implied_receiver(node) => {
                self.member(&receiver, name, node)?
            }
            Some(Symbol::Function(function))
                if self.resolver.owner(function).is_none() && (is_name || self.is_of_package(node)) =>
            {
                Data::Closure(function, Some(self.frame.clone())).computed()
            }
            Some(Symbol::Function(method)) if self.is_detachable(method) => Data::Closure(method, None).computed(),
            Some(Symbol::Library(_)) if is_name && self.is_optional_import(node) => self.may_fail(node),
            Some(Symbol::Library(_)) if self.is_static(node) => self.library_constant(node),
            Some(Symbol::Type(class)) if self.observes_usage() && self.resolver[class].kind == TypeKind::Class => {
                Data::foreign(Family::Other, ForeignOrigin::Class(Ty::instance(class))).constant()
            }
            Some(Symbol::Type(_) | Symbol::Module(_) | Symbol::Package(_)) => Data::Opaque(Family::Other).computed(),
            _ => return Ok(None),
        }))
    }

    /// Whether a file also assigns to a name that it imports, as it does when the library may not be installed.
    fn is_optional_import(&self, name: NodeKey) -> bool {
        let code = self.resolver.code(name.file);
        let is_assigned = |node: &Node| matches!(*node, Node::Assign { target, .. } if code[target] == code[name.id]);
        self.semantics.modules.are_namespaces && code.nodes().iter().any(is_assigned)
    }

    fn is_of_package(&self, node: NodeKey) -> bool {
        matches!(self.node(node), Node::Member { object, .. }
            if matches!(self.resolver.symbol(node.to(*object)), Some(Symbol::Package(_))))
    }

    /// Whether a dotted name starts at a type, a package or a library, and not at a value of the workspace.
    pub(super) fn is_static(&self, node: NodeKey) -> bool {
        match (self.node(node), self.resolver.symbol(node)) {
            _ if self.environment_variable(node).is_some() => false,
            (_, Some(Symbol::Type(_) | Symbol::Module(_) | Symbol::Package(_))) => true,
            (Node::Name { .. }, Some(Symbol::Library(_))) => !self.is_member_of_part(node),
            (Node::Name { .. }, _) => self.is_required_statically(node),
            (Node::Member { object, .. }, Some(Symbol::Library(_))) => self.is_static(node.to(*object)),
            _ => false,
        }
    }

    /// The result of looking up a missing key, or of `a?.b` on null.
    pub(super) fn nothing(&self) -> Data {
        if self.semantics.objects.uninitialized == Uninitialized::Undefined { Data::Undefined } else { Data::Null }
    }

    /// Lets a scenario try `a?.b` with an `a` that is absent.
    pub(super) fn note_optional_access(&mut self, access: NodeKey, holder: &Value) {
        if self.is_scenario() && self.resolver.has_mark(access, Mark::OptionalAccess) {
            self.note_branch_input(holder, Vec::new());
        }
    }

    /// Whether `access`, an access on the expression `object` whose value is `holder`, is skipped. That happens if
    /// `holder` is absent and the access is optional (`a?.b`) or follows an optional one in its chain.
    pub(super) fn skips_absent(&self, access: NodeKey, object: NodeKey, holder: &Value) -> bool {
        if !holder.data.is_absent() {
            return false;
        }
        // An extension function may take the null of `a?.b`, so the rest of such a chain is not skipped.
        self.resolver.has_mark(access, Mark::OptionalAccess)
            || !self.has_extensions(access)
                && match *self.node(object) {
                    Node::Member { object: inner, .. }
                    | Node::Index { object: inner, .. }
                    | Node::Call { callee: inner, .. } => self.skips_absent(object, object.to(inner), holder),
                    _ => false,
                }
    }

    pub(super) fn element(&mut self, node: NodeKey, holder: &Value, index: &Value) -> Flow {
        let source = Source::Computed(holder.source.slot());
        let position = |length: usize| match index.data {
            Data::Int(at @ ..0) if self.semantics.collections.counts_from_end => {
                usize::try_from(at + length as i128).ok()
            }
            Data::Int(at) => usize::try_from(at).ok().filter(|&at| at < length),
            _ => None,
        };
        Ok(match (&holder.data, &index.data) {
            (Data::List(list), _) if let Some(at) = position(list.items.borrow().len()) => {
                list.items.borrow()[at].clone()
            }
            (Data::Text(text), _) if let Some(at) = position(text.len()).filter(|_| text.is_ascii()) => {
                self.character(text, at).from(source)
            }
            (Data::List(_), Data::Int(_)) if self.semantics.collections.out_of_range == OutOfRange::Undefined => {
                Data::Undefined.from(source)
            }
            (Data::Object(_), Data::Text(name)) if self.semantics.objects.index_reads_members => {
                self.member(holder, sym(name), node)?
            }
            (Data::Object(_), Data::Int(at)) if self.semantics.objects.index_reads_members => {
                self.member(holder, sym(&at.to_string()), node)?
            }
            (Data::Map(_) | Data::Opaque(Family::Map), _) => {
                let found = self.look_up(holder, index);
                if self.semantics.collections.missing_key_fails {
                    return match found {
                        Some(Some(value)) => Ok(value),
                        Some(None) => self.fail(node, holder),
                        None => Ok(self.may_fail(node)),
                    };
                }
                if let Some(found) = found.as_ref().filter(|_| self.has_extensions(node)) {
                    self.note_point(if found.is_some() { Point::Entered(node) } else { Point::Decision(node, false) });
                }
                self.found_or_zero(node, found)
            }
            (Data::Null, _)
                if let Node::Index { object, .. } = self.node(node)
                    && let Ty::Map(..) = self.resolver.ty(node.to(*object)) =>
            {
                self.note_branch_input(holder, Vec::new());
                self.found_or_zero(node, Some(None))
            }
            (Data::Null | Data::Undefined, _) => return self.fail(node, holder),
            (Data::Unknown, _) => self.may_fail(node),
            _ if self.semantics.collections.out_of_range == OutOfRange::Undefined => Value::default(),
            (Data::List(_) | Data::Text(_), Data::Int(at)) => {
                self.note_branch_input(index, Vec::new());
                self.note_comparison(&self.length(holder), &Data::Int(*at).constant());
                return self.fail(node, &Value::default());
            }
            _ => self.may_fail(node),
        })
    }

    /// The character at a position of an ASCII string.
    pub(super) fn character(&self, text: &str, at: usize) -> Data {
        if self.semantics.collections.characters_are_strings {
            Data::Text(text[at..=at].into())
        } else {
            Data::Int(text.as_bytes()[at].into())
        }
    }

    fn composite(&mut self, node: NodeKey, shape: Shape, items: &[NodeId]) -> Flow {
        let ty = self.resolver.ty(node);
        let is_keyed = items.iter().any(|&item| matches!(self.node(node.to(item)), Node::Entry { .. }));
        let declared = ty.declaration().filter(|&ty| self.resolver[ty].kind == TypeKind::Struct);
        if shape == Shape::Record || declared.is_some() {
            let record = self.record(node, declared, items)?;
            return Ok(if matches!(ty, Ty::Pointer(_)) { address_of(record) } else { record });
        }
        let plain = if ty.declaration().is_some() { self.resolver.underlying_of(&ty) } else { ty };
        let written = match self.node(node) {
            Node::Composite { ty: Some(ty), .. } => Some(self.node(node.to(*ty))),
            _ => None,
        };
        // An array may be longer than its literal shows.
        let is_sized = matches!(written, Some(Node::Type(ty))
            if matches!(**ty, TypeRef::Array { length, .. } if length != "..." && length.parse() != Ok(items.len())));
        if (shape == Shape::List || matches!(plain, Ty::List(_))) && !is_keyed && !is_sized {
            return Ok(match self.all(node, items)? {
                Some(items) => {
                    let source = Source::of(&items);
                    Data::list(items).from(source)
                }
                None => Data::Opaque(Family::List).computed(),
            });
        }
        let mut entries = Vec::new();
        for &item in items {
            match self.node(node.to(item)) {
                Node::Entry { key, value } => {
                    entries.push((self.evaluate(node.to(*key))?, self.evaluate(node.to(*value))?));
                }
                Node::Spread(other) => match &self.evaluate(node.to(*other))?.data {
                    Data::Map(table) if let Some(own) = table.entries.borrow().clone() => {
                        entries.retain(|(key, _): &(Value, Value)| own.iter().all(|it| it.0.equals(key) != Some(true)));
                        entries.extend(own);
                    }
                    _ => return Ok(self.may_fail(node)),
                },
                _ => drop(self.evaluate(node.to(item))?),
            }
        }
        // A library's type whose keys are quoted strings is a map, since a struct's keys are names.
        let is_quoted = |&item: &NodeId| self.resolver.program.text(node.to(item)).starts_with('"');
        let is_map = matches!(plain, Ty::Map(..)) || is_keyed && self.is_scenario() && items.iter().all(is_quoted);
        Ok(if is_map { Data::table(entries, false, false) } else { Data::Opaque(Family::Other) }.computed())
    }

    fn record(&mut self, node: NodeKey, ty: Option<TypeKey>, items: &[NodeId]) -> Flow {
        let data = ty.map_or(Data::record(None, []), |ty| self.zero(&Ty::instance(ty), 0).data);
        let object = data.object().ok_or_else(|| Exit::Lost(format!("{} cannot be followed", self.quote(node))))?;
        let mut parts = Vec::new();
        for (position, &item) in items.iter().enumerate() {
            let (name, value) = match self.node(node.to(item)) {
                Node::Entry { key, value } => match self.evaluate(node.to(*key))?.data {
                    Data::Text(name) => (Some(sym(&name)), *value),
                    Data::Int(whole) => (Some(sym(&whole.to_string())), *value),
                    _ => (None, *value),
                },
                Node::Spread(inner) => (None, *inner),
                _ => {
                    (ty.and_then(|ty| Some(self.resolver[ty.to(*self.resolver[ty].fields.get(position)?)].name)), item)
                }
            };
            let value = self.evaluate(node.to(value))?;
            let is_spread = matches!(self.node(node.to(item)), Node::Spread(_));
            if is_spread {
                self.note_branch_input(&value, Vec::new());
            }
            let is_getter = match value.data {
                Data::Closure(function, _) => self.resolver[function].kind == FunctionKind::Getter,
                _ => false,
            };
            match name.filter(|_| !is_getter) {
                Some(name) => object.set(name, value.clone()),
                None if is_spread && value.data.is_absent() => {}
                None if let Some(other) =
                    value.data.object().filter(|it| is_spread && !it.is_open.get() && !it.is_mock) =>
                {
                    self.blur_declared_fields(object, other);
                    // A field that the test omits is not in the spread object, so it overwrites nothing.
                    let is_left_out =
                        |field: &Value| matches!((&field.data, field.source), (Data::Undefined, Source::Input(_)));
                    for (name, field) in other.entries() {
                        let earlier = object.field(name).filter(|_| is_left_out(&field));
                        object.set(name, earlier.map_or(field.clone(), |earlier| earlier.data.from(field.source)));
                    }
                }
                None => {
                    object.forget();
                    parts.push(Value::default());
                }
            }
            parts.push(value);
        }
        Ok(data.from(Source::of(&parts)))
    }

    fn cast(&mut self, node: NodeKey, value: Value, ty: &Ty) -> Flow {
        if self.behaviour_at(node).cast_syntax == CastSyntax::CheckedOrSafe {
            return self.checked_cast(node, value, ty);
        }
        if self.semantics.typing.erased
            || (value.data.is_absent() && self.behaviour.cast_syntax != CastSyntax::ConversionOrAssertion)
        {
            return Ok(value);
        }
        let is_conversion = match self.behaviour.cast_syntax == CastSyntax::ConversionOrAssertion {
            true => !self.resolver.has_mark(node, Mark::TypeAssertion),
            false => value.data.family() == Some(Family::Scalar) && ty.kind().is_some(),
        };
        if is_conversion {
            return Ok(self.converted(value, ty));
        }
        match self.is_instance(&value, ty) {
            Some(false) => self.fail(node, &value),
            None if !matches!(ty, Ty::Param(..)) && value.data.family() != Some(Family::Harmless) => {
                Ok(self.may_fail(node))
            }
            _ => Ok(value),
        }
    }
}
