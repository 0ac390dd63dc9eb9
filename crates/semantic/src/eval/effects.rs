//! Applies the side effects of simple statements to variables and to `this`.

use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{BinaryOp, FunctionKind, Modifiers, Node, NodeId, NodeKey, Step, Sym, TypeKey, UnaryOp, VarKey};
use lacuna_language::Callback;
use lacuna_language::library::Operation;
use lacuna_language::rules::OutOfRange;

use super::{Env, Evaluator, Value};
use crate::resolve::{Callee, Symbol};

impl Value {
    /// Whether this value is a collection or an object, which code can change in place.
    pub(super) fn can_change(&self) -> bool {
        matches!(self.plain(), Value::List(_) | Value::ListOfLength(_) | Value::Map(_) | Value::Record(_))
    }
}

impl Evaluator<'_> {
    /// Applies a declaration, an assignment or an expression that stands as a statement.
    pub fn execute(&self, statement: NodeKey, env: &mut Env) {
        match &self.resolver[statement] {
            Node::Let { vars, value } => {
                value.iter().for_each(|&value| self.forget(statement.to(value), env));
                for var in vars.iter().map(|&var| statement.to(var)) {
                    let value = self.first_value(var, env);
                    match &mut env.this {
                        Some(this) if self.resolver[var].parent.as_type().is_some() => {
                            *this = this.with_field(self.resolver[var].name, value);
                        }
                        _ => env.bind(var, value),
                    }
                }
            }
            &Node::Assign { target, op, value } => {
                let mut assigned = self.value(statement.to(value), env);
                if let Some(op) = op {
                    let old = self.value(statement.to(target), env);
                    assigned = match op {
                        BinaryOp::And | BinaryOp::Or | BinaryOp::Coalesce => {
                            self.short_circuit(statement.file, op, old, || assigned.clone())
                        }
                        _ => self.binary(statement, op, [old, assigned], env),
                    };
                }
                self.forget(statement.to(value), env);
                self.store(statement.to(target), assigned, env);
            }
            Node::Call { .. } if self.execute_call(statement, env).is_some() => {}
            _ => self.forget(statement, env),
        }
    }

    /// Applies a method call to its receiver. Returns `None` if the effect cannot be computed.
    fn execute_call(&self, call: NodeKey, env: &mut Env) -> Option<()> {
        let Node::Call { callee, args } = &self.resolver[call] else { return None };
        let place = match self.resolver[call.to(*callee)] {
            Node::Member { object, .. } => Some(call.to(object)),
            _ => None,
        };
        let receiver = match place {
            Some(place) if self.is_bound(place, env) => self.value(place, env),
            Some(_) => return None,
            None => env.this.clone()?,
        };
        let changed = match (receiver.as_list(), self.operation(call)) {
            (Some(items), Some(Operation::Push))
                if args.len() == 1 || self.resolver.semantics(call.file).collections.push_is_variadic =>
            {
                let added = self.listed(call.file, args, env);
                Value::list(items.iter().chain(added.as_list()?).cloned())
            }
            _ => {
                receiver.as_record()?;
                let method = self.target(call, Some(&receiver))?;
                self.invoke(method, self.enter_call(call, method, Some(receiver), env)).1?
            }
        };
        match place {
            Some(place) => self.store(place, changed, env),
            None => env.this = Some(changed),
        }
        Some(())
    }

    /// Sets everything that a statement may change to unknown. This is for a statement that may run any number of
    /// times.
    pub fn forget(&self, statement: NodeKey, env: &mut Env) {
        let code = self.resolver.code(statement.file);
        for node in code.descendants(statement.id) {
            match &code[node] {
                Node::Assign { target, .. } => self.store(statement.to(*target), Value::UNKNOWN, env),
                Node::Call { callee, args } => self.forget_call(statement.to(node), *callee, args, env),
                _ => {}
            }
        }
    }

    fn forget_call(&self, call: NodeKey, callee: NodeId, args: &[NodeId], env: &mut Env) {
        if self.operation(call).is_some_and(|operation| !operation.changes_receiver()) {
            return;
        }
        let code = self.resolver.code(call.file);
        let disturb = |place: NodeId, env: &mut Env| {
            if self.is_bound(call.to(place), env) {
                let value = self.value(call.to(place), env);
                if value.can_change() {
                    self.store(call.to(place), self.after_any_method(&value), env);
                }
            }
        };
        // A lambda that is given an object may assign to any of its fields.
        let given = match self.resolver.callback(call) {
            Some(Callback::ReceiverAsArgument | Callback::OnReceiver) => code.receiver(call.id),
            Some(Callback::OnArgument) => args.first().copied(),
            _ => None,
        };
        if let Some(place) = given.map(|place| call.to(place)).filter(|&place| self.is_bound(place, env)) {
            let value = self.value(place, env);
            if value.can_change() {
                self.store(place, with_unknown_fields(&value), env);
            }
        }
        match (&code[callee], self.resolver.callee(call)) {
            (Node::Member { object, .. }, _) => disturb(*object, env),
            (Node::This | Node::Super, _) => env.this = env.this.as_ref().map(with_unknown_fields),
            (_, Callee::Functions { receiver: Some(_), .. }) => {
                env.this = env.this.as_ref().map(|this| self.after_any_method(this))
            }
            _ => {}
        }
        let is_statement = code.parent(call.id).is_some_and(|parent| matches!(code[parent], Node::Block(_)));
        for &arg in args {
            match code[arg] {
                Node::Unary { op: UnaryOp::AddressOf, operand } if self.is_bound(call.to(operand), env) => {
                    self.store(call.to(operand), with_unknown_fields(&self.value(call.to(operand), env)), env);
                }
                _ if is_statement => disturb(arg, env),
                _ => {}
            }
        }
    }

    /// The part of a value that is still known after any of its methods may have run.
    pub(super) fn after_any_method(&self, value: &Value) -> Value {
        let Some(record) = value.as_record() else {
            return if value.can_change() { Value::UNKNOWN } else { value.clone() };
        };
        let written = record.ty.map(|ty| self.fields_written_by_methods(ty)).unwrap_or_default();
        value.with_record(|record| {
            for (name, held) in &mut record.fields {
                *held = if written.contains(name) { Value::UNKNOWN } else { self.after_any_method(held) };
            }
        })
    }

    /// The names that a type's methods assign to. These include every field that can change after construction.
    pub fn fields_written_by_methods(&self, ty: TypeKey) -> Rc<[Sym]> {
        if let Some(known) = self.written_fields.borrow().get(&ty) {
            return known.clone();
        }
        let mut names = Vec::new();
        for method in self.resolver.ancestors(ty).flat_map(|ty| self.resolver.methods(ty).to_vec()) {
            let code = self.resolver.code(method.file);
            match (code[method.id].kind, code[method.id].body) {
                (FunctionKind::Constructor | FunctionKind::Initializer, _) => {}
                (_, None) => names.extend(self.implied_field(method).filter(|_| !code[method.id].params.is_empty())),
                (_, Some(body)) => {
                    let targets = code.deep_descendants(body).filter_map(|node| match code[node] {
                        Node::Assign { target, .. } => Some(target),
                        _ => None,
                    });
                    names.extend(
                        targets.flat_map(|target| code.descendants(target)).filter_map(|part| code[part].last_name()),
                    );
                }
            }
        }
        self.written_fields.borrow_mut().entry(ty).or_insert(names.into_iter().unique().collect()).clone()
    }

    /// The variable that an expression names. Returns `None` for a field of an instance.
    pub(super) fn named_variable(&self, place: NodeKey) -> Option<VarKey> {
        let Some(Symbol::Var(var)) = self.resolver.symbol(place) else { return None };
        let is_field =
            self.resolver[var].parent.as_type().is_some() && !self.resolver[var].modifiers.contains(Modifiers::STATIC);
        let is_of_another = match self.resolver[place] {
            Node::Member { object, .. } => self.resolver[place.to(object)] != Node::This,
            _ => false,
        };
        (!is_field || !(is_of_another || self.is_instance_state(var, place))).then_some(var)
    }

    /// Whether the target of an assignment is a value in `env`, or a part of one.
    fn is_bound(&self, place: NodeKey, env: &Env) -> bool {
        match (self.named_variable(place), &self.resolver[place]) {
            (Some(var), _) => env.vars.contains_key(&var),
            (_, &(Node::Member { object, .. } | Node::Index { object, .. } | Node::Unary { operand: object, .. })) => {
                self.is_bound(place.to(object), env)
            }
            (_, Node::Name { .. }) => env.this.is_some() && matches!(self.resolver.symbol(place), Some(Symbol::Var(_))),
            (_, Node::This | Node::Super) => env.this.is_some(),
            _ => false,
        }
    }

    fn store(&self, place: NodeKey, value: Value, env: &mut Env) {
        if let Some(var) = self.named_variable(place) {
            return env.bind(var, self.declared(value, var));
        }
        let with_field = |holder: Value, name: Sym| match self.resolver.symbol(place) {
            Some(Symbol::Var(field)) => holder.with_field(name, self.declared(value.clone(), field)),
            // A setter may store the value in any field.
            Some(Symbol::Function(_)) => self.after_any_method(&holder),
            _ => holder.with_field(name, value.clone()),
        };
        match &self.resolver[place] {
            Node::Tuple(targets) => {
                for (position, &target) in (0..).zip(targets) {
                    self.store(place.to(target), self.part(&value, Step::Position(position), place.file), env);
                }
            }
            Node::Composite { items, .. } => {
                items.iter().for_each(|&item| self.store(place.to(item), Value::UNKNOWN, env))
            }
            &(Node::Entry { value: target, .. } | Node::Spread(target) | Node::Assign { target, .. }) => {
                self.store(place.to(target), Value::UNKNOWN, env);
            }
            _ if !self.is_bound(place, env) => {}
            Node::This | Node::Super => env.this = Some(value),
            &Node::Name { name, .. } => env.this = env.this.take().map(|this| with_field(this, name)),
            &Node::Member { object, name } => {
                self.store(place.to(object), with_field(self.value(place.to(object), env), name), env);
            }
            &Node::Index { object, .. } => {
                let collection = self.value(place.to(object), env);
                let changed = match collection.as_list() {
                    Some(items)
                        if self.resolver.semantics(place.file).collections.out_of_range != OutOfRange::Undefined =>
                    {
                        Value::ListOfLength(items.len())
                    }
                    None if self.resolver.semantics(place.file).collections.out_of_range != OutOfRange::Undefined
                        && matches!(collection.plain(), Value::ListOfLength(_)) =>
                    {
                        collection
                    }
                    _ => Value::pending([&collection]),
                };
                self.store(place.to(object), changed, env);
            }
            &Node::Unary { operand, .. } => self.store(place.to(operand), Value::UNKNOWN, env),
            _ => {}
        }
    }
}

/// Keeps the type of a record and forgets all its fields.
pub(super) fn with_unknown_fields(value: &Value) -> Value {
    if value.as_record().is_none() {
        return Value::pending([value]);
    }
    value.with_record(|record| {
        record.fields.clear();
        record.rest = Value::UNKNOWN;
    })
}
