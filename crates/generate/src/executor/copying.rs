//! Executes library calls that copy the fields of one object into another.
//!
//! ```text
//! Object.assign(member, changes)
//! BeanUtils.copyProperties(member, view, "password")
//! plainToInstance(MemberView, member, { excludeExtraneousValues: true })
//! ```

use heck::ToUpperCamelCase;
use lacuna_ir::{FuncKey, Node, NodeId, NodeKey, PrimitiveKind, Step, Sym, TypeKey, VarKey, Visibility};
use lacuna_language::library::Conversion;
use lacuna_semantic::resolve::{Symbol, Ty};

use super::{Data, Flow, Object, PathExecutor, Source, Usage, Value};

impl PathExecutor<'_> {
    /// Copies the fields of each of `sources` into `target`, and returns that.
    pub(super) fn assign_fields(&mut self, node: NodeKey, target: &Value, sources: &[Value]) -> Flow {
        self.note_usage(target, Usage::Object);
        let Some(object) = target.data.object().filter(|object| !object.is_mock) else {
            return Ok(self.may_fail(node));
        };
        for source in sources.iter().filter(|source| !source.data.is_absent()) {
            self.note_usage(source, Usage::Object);
            let Some(other) = source.data.object().filter(|other| !other.is_open.get() && !other.is_mock) else {
                object.forget();
                continue;
            };
            self.blur_declared_fields(object, other);
            for (name, value) in other.entries().into_iter().filter(|field| !is_left_out(&field.1)) {
                self.set_field(node, target, name, value)?;
            }
        }
        Ok(target.clone())
    }

    /// Copies the properties of `source` into the first of `operands`, except those that the others name.
    pub(super) fn copy_properties(&mut self, node: NodeKey, source: &Value, operands: &[Value]) -> Flow {
        let resolver = self.resolver;
        let class_of = |value: &Value| value.data.object().filter(|it| !it.is_mock && !it.is_open.get())?.ty;
        let Some((target, ignored)) = operands.split_first() else { return Ok(self.may_fail(node)) };
        let ignored: Option<Vec<_>> = ignored.iter().map(|name| name.data.text()).collect();
        let (Some(from), Some(to), Some(ignored)) = (class_of(source), class_of(target), ignored) else {
            target.data.object().inspect(|object| object.forget());
            return Ok(self.may_fail(node));
        };
        let accessor = |class: TypeKey, prefix: &str, field: Sym, arity: usize| {
            let name = format!("{prefix}{}", field.to_upper_camel_case());
            let is_it =
                |&it: &FuncKey| resolver[it].params.len() == arity && resolver[it].visibility == Visibility::Public;
            resolver.members_named(class, name.as_str().into()).into_iter().find(is_it)
        };
        let fields = self.declared_fields(to).into_iter().map(|field| resolver[field].name);
        for name in fields.filter(|name| !ignored.contains(&name.as_str())) {
            let getter = accessor(from, "get", name, 0).or_else(|| accessor(from, "is", name, 0));
            let Some((getter, setter)) = getter.zip(accessor(to, "set", name, 1)) else { continue };
            let (given, wanted) = (resolver.result(getter), resolver.var_ty(setter.to(resolver[setter].params[0])));
            let fits = given == wanted || given.kind().is_some() && given.kind() == wanted.kind();
            let is_unrelated = match (given.declaration(), wanted.declaration()) {
                (Some(given), Some(wanted)) => !resolver.inherits(given, wanted) && given != wanted,
                _ => given.kind().zip(wanted.kind()).is_some_and(|(_, wanted)| wanted != PrimitiveKind::Any),
            };
            if fits {
                let value = self.invoke(getter, Some(source.clone()), None, Vec::new())?;
                self.invoke(setter, Some(target.clone()), None, vec![value])?;
            } else if !is_unrelated {
                target.data.object().inspect(|object| object.set(name, Value::default()));
            }
        }
        Ok(Data::Undefined.constant())
    }

    /// The object that `var` gets in a pattern such as `{ id, ...var }`. `None` if its fields are not known.
    pub(super) fn rest_of(&self, var: VarKey, object: &Object) -> Option<Value> {
        let code = self.resolver.code(var.file);
        let own = &code[var.id];
        let (_, outer_steps) = own.path.split_last().filter(|(last, _)| **last == Step::Rest)?;
        let start = self.resolver.program.spans(var.file)[var.id].name.start as usize;
        let is_spread = self.resolver.program.source(var.file).text[..start].ends_with("...");
        if !is_spread || object.is_mock || object.is_open.get() {
            return None;
        }
        let siblings = code.vars.iter().filter(|other| {
            (other.parent, other.origin) == (own.parent, own.origin)
                && other.name != own.name
                && other.path.starts_with(outer_steps)
        });
        let mut fields = object.entries();
        for step in siblings.filter_map(|sibling| sibling.path.get(outer_steps.len())) {
            let Step::Field(taken) = step else { return None };
            fields.retain(|field| field.0 != *taken);
        }
        // A field that the code misses in the rest is one that the input should have.
        let rest = Data::record(None, fields);
        rest.object()?.input.set(object.input.get());
        Some(rest.computed())
    }

    /// Executes `delete place`. The field is then not copied, as one that holds `undefined` would be.
    pub(super) fn delete(&mut self, place: NodeKey) -> Flow<()> {
        let Node::Member { object, name } = *self.node(place) else {
            return self.assign(place, Data::Undefined.constant());
        };
        let holder = self.evaluate(place.to(object))?;
        self.set_field(place, &holder, name, Data::Undefined.constant())?;
        if let Some(object) = holder.data.object().filter(|object| !object.is_shared.get() && !object.is_open.get()) {
            object.fields.borrow_mut().remove(&name);
            object.order.borrow_mut().retain(|&own| own != name);
        }
        Ok(())
    }

    /// Makes those fields of `target` unknown that the class of `source` declares without setting them. Whether they
    /// exist, and so overwrite a value when they are copied, depends on the compiler's settings.
    pub(super) fn blur_declared_fields(&self, target: &Object, source: &Object) {
        for field in source.ty.into_iter().flat_map(|class| self.declared_fields(class)) {
            let name = self.resolver[field].name;
            if source.field(name).is_none() && target.field(name).is_some() {
                target.set(name, Value::default());
            }
        }
    }

    fn declared_fields(&self, class: TypeKey) -> Vec<VarKey> {
        let resolver = self.resolver;
        let fields = resolver.ancestors(class).flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
        fields.filter(|&field| !self.is_global(field)).collect()
    }

    /// Executes a call whose arguments are a class, an object or a list of objects, and perhaps options.
    pub(super) fn convert_to_class(&mut self, node: NodeKey, rules: &Conversion, args: &[NodeId]) -> Flow {
        let operands = self.arguments(node, args)?;
        let class = args.first().and_then(|&class| self.resolver.symbol(node.to(class)));
        let (Some(Symbol::Type(class)), [_, source, options @ ..]) = (class, &operands[..]) else {
            return Ok(self.may_fail(node));
        };
        let only_marked = match options.first().map(|options| options.data.object().map(|it| it.entries())) {
            None => false,
            Some(Some(ref entries))
                if let [(name, Value { data: Data::Bool(is_on), .. })] = entries[..]
                    && name == rules.only_marked_option =>
            {
                is_on
            }
            Some(_) => return Ok(Value::default()),
        };
        self.converted_to(node, rules, class, source, only_marked)
    }

    fn converted_to(
        &mut self,
        node: NodeKey,
        rules: &Conversion,
        class: TypeKey,
        source: &Value,
        only_marked: bool,
    ) -> Flow {
        let object = match &source.data {
            Data::Null | Data::Undefined => return Ok(source.clone()),
            Data::List(list) => {
                let items = list.items.borrow().clone();
                let items = items.iter().map(|item| self.converted_to(node, rules, class, item, only_marked));
                return Ok(Data::list(items.collect::<Flow<_>>()?).computed());
            }
            Data::Object(object) if !object.is_mock => object,
            _ => {
                self.note_usage(source, Usage::Object);
                return Ok(Value::default());
            }
        };
        let constructors = self.resolver.ancestors(class).flat_map(|ty| self.resolver.constructors(ty));
        if constructors.count() > 0
            || !self.resolver[class].annotations.iter().all(|&it| self.rule_name(rules, class.to(it)).is_none())
        {
            return Ok(Data::Opaque(lacuna_language::library::Family::Other).computed());
        }
        let instance = self.instantiate(class, None, None, Vec::new())?;
        let Some(target) = instance.data.object() else { return Ok(instance) };
        let fields = self.declared_fields(class);
        let marks_of = |this: &Self, name: Sym| -> Vec<(Sym, bool)> {
            let field = fields.iter().find(|&&field| this.resolver[field].name == name);
            let marks = field
                .into_iter()
                .flat_map(|&field| this.resolver[field].annotations.iter().map(move |&it| field.to(it)));
            marks.filter_map(|mark| this.rule_name(rules, mark)).collect()
        };
        let declared = fields.iter().map(|&field| self.resolver[field].name);
        let names: Vec<_> = match only_marked {
            true => declared.filter(|&name| !marks_of(self, name).is_empty()).collect(),
            false => object.entries().into_iter().filter(|field| !is_left_out(&field.1)).map(|field| field.0).collect(),
        };
        if only_marked {
            self.request_hidden_field(object, &names);
        }
        // A marked getter, or a source with unknown fields, may add more.
        target.is_open.set(target.is_open.get() || (object.is_open.get() && !only_marked));
        for name in names {
            let is_plain =
                marks_of(self, name).iter().all(|&(mark, has_arguments)| mark == rules.mark && !has_arguments);
            // The class of a nested object makes no difference where the source has none.
            let stays_unset = object.field(name).is_none()
                && !object.is_open.get()
                && marks_of(self, name)
                    .iter()
                    .all(|&(mark, has_arguments)| mark == rules.nesting_mark || mark == rules.mark && !has_arguments);
            let value = match (is_plain, stays_unset) {
                (true, _) => self.member(source, name, node)?,
                (false, true) => Data::Undefined.constant(),
                (false, false) => Value::default(),
            };
            target.set(name, if is_flat(&value.data) { value } else { Value::default() });
        }
        Ok(instance)
    }

    /// Asks for a stub's answer to have a field that is not `exposed`, so that a test sees whether it leaks.
    fn request_hidden_field(&mut self, object: &Object, exposed: &[Sym]) {
        let Some(slot) = object.input.get().filter(|_| self.observes_usage()) else { return };
        let mut calls = self.trace.calls.iter().rev();
        let Some(shape) = calls.find_map(|call| self.resolver.shape(&first_item_type(&call.method.result))) else {
            return;
        };
        let is_its_type = object.entries().iter().all(|(name, _)| shape.fields.iter().any(|field| field.name == *name));
        let hidden =
            shape.fields.iter().find(|field| !exposed.contains(&field.name) && field.ty.core().kind().is_some());
        if let Some(field) = hidden.filter(|field| is_its_type && object.field(field.name).is_none()) {
            self.trace.unset_reads.push((slot, field.name));
        }
    }

    /// The name of an annotation that affects conversions, and whether it has arguments.
    fn rule_name(&self, rules: &Conversion, annotation: NodeKey) -> Option<(Sym, bool)> {
        let Node::Annotation { target, args } = self.node(annotation) else { return None };
        let name = self.node(annotation.to(*target)).last_name()?;
        (name == rules.mark || name == rules.nesting_mark || rules.other_marks.contains(&name.as_str()))
            .then_some((name, !args.is_empty()))
    }
}

/// The type of the objects in a result, which may be a list of them or a pair of such a list and its count.
fn first_item_type(result: &Ty) -> Ty {
    match result.core() {
        Ty::Tuple(parts) | Ty::Foreign(_, parts) => parts.first().map(first_item_type).unwrap_or_default(),
        Ty::List(item) => item.core(),
        other => other,
    }
}

/// Whether the value stands for a field that the test does not write.
fn is_left_out(field: &Value) -> bool {
    matches!((&field.data, field.source), (Data::Undefined, Source::Input(_)))
}

/// Whether a conversion keeps a value equal. A nested object is converted by rules of its own.
fn is_flat(data: &Data) -> bool {
    match data {
        Data::List(list) => list.items.borrow().iter().all(|item| is_flat(&item.data)),
        Data::Object(_) | Data::Map(_) => false,
        _ => true,
    }
}
