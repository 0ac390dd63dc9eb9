//! Reads and writes locals, fields and globals.

use lacuna_ir::{
    Modifiers, Node, NodeId, NodeKey, Origin, Parent, PrimitiveKind, Step, TypeKey, TypeKind, VarId, VarKey, sym,
};
use lacuna_language::library::Family;
use lacuna_language::rules::OutOfRange;
use lacuna_semantic::resolve::Symbol;

use super::{Data, Exit, Flow, Frame, PathExecutor, Value};

impl PathExecutor<'_> {
    fn frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(&*self.frame), |frame| frame.outer.as_deref())
    }

    pub(super) fn this(&self) -> Value {
        self.frames().find_map(|frame| frame.this.clone()).unwrap_or_default()
    }

    /// The innermost `this` or outer instance whose type is `owner` or inherits from it. The value is unknown if there
    /// is none.
    pub(super) fn instance_of(&self, owner: TypeKey) -> Value {
        let receivers = self.frames().filter_map(|frame| frame.this.clone());
        let mut around =
            receivers.flat_map(|this| std::iter::successors(Some(this), |inner| inner.data.object()?.outer.clone()));
        let has_them = |value: &Value| {
            value.data.object().and_then(|object| object.ty).is_some_and(|ty| self.resolver.inherits(ty, owner))
        };
        around.find(has_them).unwrap_or_default()
    }

    pub(super) fn is_global(&self, var: VarKey) -> bool {
        let declared = &self.resolver[var];
        match declared.parent {
            Parent::Type(ty) => {
                declared.modifiers.intersects(Modifiers::STATIC | Modifiers::VARIANT)
                    || self.resolver[var.to(ty)].kind == TypeKind::Namespace
            }
            parent => parent == Parent::TOP_LEVEL,
        }
    }

    pub(super) fn variable(&mut self, var: VarKey, node: NodeKey) -> Flow {
        match self.resolver[var].parent {
            _ if self.is_global(var) => Ok(self.global(var)),
            Parent::Type(owner) => self.member(&self.instance_of(var.to(owner)), self.resolver[var].name, node),
            Parent::Function(_) => Ok(self.local(var)),
        }
    }

    /// The variable that a declaration stands for. In `a, err := f()`, an `err` that the same block or the parameters
    /// have declared already is only assigned.
    fn first_declaration(&self, var: VarKey) -> VarKey {
        let code = self.resolver.code(var.file);
        let (Origin::Value(value), true) = (code[var.id].origin, self.behaviour.named_results) else { return var };
        let Some(block) = code.parent(value).and_then(|declaration| code.parent(declaration)) else { return var };
        let Node::Block(statements) = &code[block] else { return var };
        let function = &code[code.owner(block)];
        let params = function.params.iter().filter(|_| function.body == Some(block));
        let locals =
            statements.iter().flat_map(|&it| if let Node::Let { vars, .. } = &code[it] { &vars[..] } else { &[] });
        params.chain(locals).find(|&&other| code[other].name == code[var.id].name).map_or(var, |&first| var.to(first))
    }

    pub(super) fn local(&mut self, var: VarKey) -> Value {
        let var = self.first_declaration(var);
        if let Some(value) = self.frames().find_map(|frame| frame.vars.borrow().get(&var).cloned()) {
            return value;
        }
        let subject = |node| self.frames().find_map(|frame| frame.subjects.borrow().get(&var.to(node)).cloned());
        let whole = match self.resolver[var].origin {
            Origin::Narrowed(node) | Origin::Element(node) => subject(node).unwrap_or_default().1,
            Origin::Key(node) => subject(node).unwrap_or_default().0,
            Origin::Var(other) => self.local(var.to(other)),
            _ if self.is_replay => return self.test_variable(var),
            _ => return Value::default(),
        };
        self.part_for(var, whole).unwrap_or_else(|_| self.doubt("a value may not have the parts that are read".into()))
    }

    /// The value of a variable in an existing test. It is unknown if the test may have changed it before the call.
    fn test_variable(&mut self, var: VarKey) -> Value {
        let Some(first) = self.resolver.fixed_value(var) else { return Value::default() };
        let value = self.within(Frame::default(), |this| this.evaluate(first)).unwrap_or_default();
        let is_plain = matches!(value.data.family(), Some(Family::Scalar | Family::Text));
        if is_plain || self.resolver.code(var.file).uses(var.id).count() == 1 { value } else { Value::default() }
    }

    /// The part of `whole` that a variable receives through destructuring, or else the variable's default.
    pub(super) fn part_for(&mut self, var: VarKey, whole: Value) -> Flow {
        let declared = &self.resolver[var];
        let mut value = whole;
        for step in &declared.path {
            match step {
                Step::Field(_) => self.note_usage(&value, super::Usage::Object),
                Step::Position(_) => self.note_usage(&value, super::Usage::List),
                Step::Rest => {}
            }
            value = match (*step, &value.data) {
                (_, Data::Null | Data::Undefined) => {
                    self.note_branch_input(&value, Vec::new());
                    return Err(Exit::Fail(format!("`{}` would be read from nothing", declared.name)));
                }
                (Step::Field(name), Data::Object(object)) if object.is_mock => self.read_stub(&value, name, false)?,
                (Step::Field(name), Data::Object(object)) => {
                    let field = self.field(object, name).unwrap_or_default();
                    self.note_read(object, name, &field);
                    field
                }
                (Step::Field(name), data) if data.client_part().is_some() => self.member(&value, name, self.goal.at)?,
                (Step::Rest, Data::Object(object)) if let Some(rest) = self.rest_of(var, object) => rest,
                (Step::Position(at), Data::Tuple(items)) => items.get(at as usize).cloned().unwrap_or_default(),
                (Step::Position(at), Data::List(list))
                    if self.semantics.collections.unpacking_fails && list.items.borrow().len() <= at as usize =>
                {
                    return Err(Exit::Fail(format!("there would be no value for `{}`", declared.name)));
                }
                (Step::Position(at), Data::List(list)) => {
                    list.items.borrow().get(at as usize).cloned().unwrap_or(Data::Undefined.constant())
                }
                (Step::Position(at), Data::Object(object)) => {
                    let component = object.ty.and_then(|ty| Some(ty.to(*self.resolver[ty].fields.get(at as usize)?)));
                    component.and_then(|field| object.field(self.resolver[field].name)).unwrap_or_default()
                }
                (Step::Position(_), _) if self.semantics.collections.unpacking_fails => {
                    self.doubt(format!("there may be no value for `{}`", declared.name))
                }
                (_, Data::Unknown) if self.semantics.calls.destructures_by_iteration => {
                    self.doubt(format!("`{}` may be read from nothing", declared.name))
                }
                _ => Value::default(),
            };
        }
        declared.default.inspect(|&default| self.note_reached(var.to(default)));
        if let (Some(default), Data::Undefined) = (declared.default, &value.data) {
            let given = self.evaluate(var.to(default))?;
            value = if value.source.slot().is_some() { given.data.from(value.source) } else { given };
        }
        if let (Data::Null, Some(node)) = (&value.data, self.trace.last_node) {
            self.unbox(node, &self.resolver.var_ty(var), &value)?;
        }
        Ok(self.stored(var, value))
    }

    /// Converts a value for storing in `var`: a struct is copied, and an integer may become a float.
    pub(super) fn stored(&self, var: VarKey, value: Value) -> Value {
        match value.data {
            Data::Object(_) if self.semantics.objects.copies_structs => value.copied(),
            Data::Int(whole)
                if !self.semantics.typing.erased
                    && matches!(self.resolver.var_ty(var).kind(), Some(PrimitiveKind::Float { .. })) =>
            {
                Data::Float(whole as f64).from(value.source)
            }
            _ => value,
        }
    }

    pub(super) fn declare(&mut self, node: NodeKey, vars: &[VarId], value: Option<NodeId>) -> Flow<()> {
        let is_pair = vars.iter().any(|&var| !self.resolver[node.to(var)].path.is_empty());
        let whole = value.map(|value| self.results(node.to(value), is_pair)).transpose()?;
        for var in vars.iter().map(|&var| node.to(var)) {
            let declared = &self.resolver[var];
            let value = match (&whole, declared.origin) {
                (_, Origin::Var(_) | Origin::Element(_) | Origin::Key(_) | Origin::Narrowed(_)) => continue,
                (Some(whole), _) => self.part_for(var, whole.clone())?,
                (None, _) => self.zero_of(var, 0),
            };
            if declared.modifiers.contains(Modifiers::RESOURCE) {
                self.doubt(format!("closing `{}` may fail", declared.name));
            }
            match self.this().data.object() {
                Some(object) if declared.parent.as_type().is_some() => object.set(declared.name, value),
                _ => drop(self.frame.vars.borrow_mut().insert(self.first_declaration(var), value)),
            }
        }
        Ok(())
    }

    /// Evaluates an expression. With `is_pair`, a type assertion or a lookup also returns whether it succeeded, as in
    /// `value, ok := m[key]`.
    pub(super) fn results(&mut self, node: NodeKey, is_pair: bool) -> Flow {
        if let Node::Cast { value, ty } = self.node(node)
            && is_pair
            && !self.semantics.typing.erased
        {
            let value = self.evaluate(node.to(*value))?;
            let ty = self.resolver.written(self.resolver.scope_of(node), ty);
            let fits = self.passes_type_test(node, &value, &ty).unwrap_or_else(|| self.guess());
            let narrowed = if fits { value } else { self.zero(&ty, 0) };
            return Ok(Data::Tuple([narrowed, Data::Bool(fits).constant()].into()).computed());
        }
        if let Node::Index { object, index } = self.node(node)
            && is_pair
            && self.semantics.calls.multiple_results
        {
            let holder = self.evaluate(node.to(*object))?;
            let key = self.evaluate(node.to(*index))?;
            let found = self.look_up(&holder, &key);
            let is_there = Data::truth(found.as_ref().map(Option::is_some)).constant();
            return Ok(Data::Tuple([self.found_or_zero(node, found), is_there].into()).computed());
        }
        self.evaluate(node)
    }

    pub(super) fn assign(&mut self, target: NodeKey, value: Value) -> Flow<()> {
        let value = if self.semantics.objects.copies_structs { value.copied() } else { value };
        let var = match self.node(target) {
            Node::Name { .. } | Node::Member { .. } => match self.resolver.symbol(target) {
                Some(Symbol::Var(var)) => Some(var),
                _ => None,
            },
            _ => None,
        };
        match (self.node(target), var) {
            // An assignment through an instance gives that instance an attribute, and leaves its class's as it is.
            (&Node::Member { object, name }, Some(_))
                if self.semantics.objects.inherits_class_attributes && !self.is_static(target.to(object)) =>
            {
                let holder = self.evaluate(target.to(object))?;
                self.set_field(target, &holder, name, value)?;
            }
            (_, Some(var)) if self.is_global(var) => self.changes_shared(target),
            (Node::Name { name, .. }, Some(var)) => match self.resolver[var].parent {
                Parent::Type(owner) => self.set_field(target, &self.instance_of(var.to(owner)), *name, value)?,
                Parent::Function(_) => {
                    self.assign_declared_property(target, var, &value)?;
                    let var = self.first_declaration(var);
                    let value = self.stored(var, value);
                    let holder = self.frames().find(|frame| frame.vars.borrow().contains_key(&var));
                    holder.unwrap_or(&self.frame).vars.borrow_mut().insert(var, value);
                }
            },
            (Node::Name { name, .. }, None) if name == "_" => {}
            (Node::Member { object, name }, _) => {
                let object = self.evaluate(target.to(*object))?;
                self.set_field(target, &object, *name, value)?;
            }
            (Node::Index { object, index }, _) => {
                let holder = self.evaluate(target.to(*object))?;
                let index = self.evaluate(target.to(*index))?;
                match (&holder.data, &index.data) {
                    (Data::List(list), _) if list.is_frozen => self.changes_shared(target),
                    (Data::Map(_), _) => self.store(target, &holder, index, Some(value)),
                    (Data::List(list), &Data::Int(at)) if (0..list.items.borrow().len() as i128).contains(&at) => {
                        list.items.borrow_mut()[at as usize] = value;
                    }
                    (Data::Object(object), _) if self.has_extensions(target) => match object.is_mock {
                        true => self.set_on_mock(target, &holder, index, value)?,
                        false => drop(self.may_fail(target)),
                    },
                    (Data::Object(_), Data::Text(name)) if self.semantics.objects.index_reads_members => {
                        self.set_field(target, &holder, sym(name), value)?
                    }
                    (Data::Opaque(Family::Map), _) => self.store(target, &holder, index, Some(value)),
                    (Data::Null | Data::Undefined, _) => return self.fail(target, &holder),
                    (Data::List(_), Data::Int(_))
                        if self.semantics.collections.out_of_range != OutOfRange::Undefined =>
                    {
                        return self.fail(target, &holder);
                    }
                    _ => drop(self.may_fail(target)),
                }
            }
            (Node::Tuple(places), _) => {
                for (position, &place) in places.iter().enumerate() {
                    let part = match &value.data {
                        Data::Tuple(parts) => parts.get(position).cloned(),
                        _ => None,
                    };
                    self.assign(target.to(place), part.unwrap_or_default())?;
                }
            }
            (Node::Composite { items, .. }, _)
                if let Some(parts) = value.data.items().filter(|it| it.len() == items.len()) =>
            {
                items.iter().zip(parts).try_for_each(|(&place, part)| self.assign(target.to(place), part))?;
            }
            _ => return Err(Exit::Lost(format!("the assignment to {} cannot be followed", self.quote(target)))),
        }
        Ok(())
    }

    pub(super) fn changes_shared(&mut self, node: NodeKey) {
        self.lasting_doubt(format!("{} changes state that other tests share", self.quote(node)));
    }
}
