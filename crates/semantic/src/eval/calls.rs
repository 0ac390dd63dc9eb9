//! Evaluates calls of the workspace's own functions and constructors.

use std::rc::Rc;

use lacuna_ir::{
    FileId, FuncId, FuncKey, Function, FunctionKind, Modifiers, Node, NodeId, NodeKey, Origin, Parent, PrimitiveKind,
    Sym, TypeKey, Var, VarId, Visibility,
};
use lacuna_language::rules::{MissingArguments, Uninitialized};

use super::effects::with_unknown_fields;
use super::statements::Flow;
use super::{Env, Evaluator, Record, Value};
use crate::resolve::{Callee, Ty, same_signature};

/// How many functions may be running at once.
const MAX_CALL_DEPTH: usize = 8;

impl Evaluator<'_> {
    pub(super) fn call(&self, call: NodeKey, env: &Env) -> Value {
        let (Node::Call { args, .. } | Node::New { args, .. }) = &self.resolver[call] else { return Value::UNKNOWN };
        let value = match (self.resolver.callee(call), &args[..]) {
            (Callee::Convert(ty), &[value]) => self.converted(self.value(call.to(value), env), &ty, call.file),
            (Callee::Construct { ty, constructors }, _) => self.construct(call, ty, &constructors, env),
            (Callee::Functions { .. }, _) => {
                let receiver = self.receiver(call, env);
                match self.target(call, receiver.as_ref()) {
                    Some(function) => self.invoke(function, self.enter_call(call, function, receiver, env)).0,
                    None => Value::pending(&receiver),
                }
            }
            _ => self.library_call(call, env),
        };
        // The result is unknown, but its type may still decide which arm of a type switch is taken.
        match &value {
            Value::Unknown(_)
                if let ty = self.resolver.ty(call)
                    && (self.is_concrete(&ty, call.file) || ty.kind() == Some(PrimitiveKind::Error)) =>
            {
                Value::typed(ty, value)
            }
            _ => value,
        }
    }

    /// The value on which a method is called. Returns `None` if the callee is a plain function.
    pub(super) fn receiver(&self, call: NodeKey, env: &Env) -> Option<Value> {
        let callee = self.resolver.code(call.file).callee(call.id)?;
        let Callee::Functions { candidates, .. } = self.resolver.callee(call) else { return None };
        let function = &self.resolver[*candidates.first()?];
        let is_method = function.parent.as_type().is_some() && !function.modifiers.contains(Modifiers::STATIC);
        if !is_method && function.receiver.is_none() {
            return None;
        }
        Some(match self.resolver[call.to(callee)] {
            Node::Member { object, .. } => self.value(call.to(object), env),
            _ => self.this(call, env),
        })
    }

    /// The function that a call runs after dynamic dispatch, if exactly one is possible.
    pub(super) fn target(&self, call: NodeKey, receiver: Option<&Value>) -> Option<FuncKey> {
        let Callee::Functions { candidates, receiver: dispatches } = self.resolver.callee(call) else { return None };
        let [declared] = candidates[..] else { return None };
        let function = &self.resolver[declared];
        let is_fixed = function.visibility == Visibility::Private
            && self.resolver.semantics(call.file).objects.enforces_visibility
            || function.modifiers.contains(Modifiers::FINAL)
            || function.receiver.is_some()
            || (function.body.is_some() && self.resolver.program.role(declared.file).is_test_code());
        if dispatches.is_none() || is_fixed {
            return Some(declared);
        }
        let ty = match receiver?.plain() {
            Value::Record(record) => record.ty?,
            Value::Variant(constant, _) => self.resolver.ty(self.resolver.fixed_value(*constant)?).declaration()?,
            _ => return None,
        };
        let mut methods = self.resolver.ancestors(ty).flat_map(|ty| self.resolver.methods(ty).to_vec());
        methods.find(|&method| {
            self.resolver[method].name == function.name && same_signature(self.resolver.program, method, declared)
        })
    }

    /// The environment in which a function starts. `args` lists the arguments of a variadic parameter one by one.
    pub fn enter(&self, function: FuncKey, receiver: Option<Value>, args: &[Value]) -> Env {
        let value_at = |position| self.parameter_value(function, position, args);
        self.entered(function, receiver, value_at, Env::default())
    }

    pub(super) fn enter_call(&self, call: NodeKey, function: FuncKey, receiver: Option<Value>, env: &Env) -> Env {
        // A nested function sees the variables of the function around it.
        let is_nested = self.is_local_scope(self.resolver[function].parent);
        let outer = if is_nested { env.clone() } else { Env::default() };
        self.entered(function, receiver, |position| self.argument(call, function, position, env), outer)
    }

    pub(super) fn entered(
        &self,
        function: FuncKey,
        receiver: Option<Value>,
        value_at: impl Fn(usize) -> Value,
        mut env: Env,
    ) -> Env {
        match (self.resolver[function].receiver, receiver) {
            (Some(var), receiver) if self.resolver.is_extension(function) => {
                env.this = Some(receiver.unwrap_or(Value::UNKNOWN));
                env.vars.extend(env.this.clone().map(|this| (function.to(var), this)));
            }
            (Some(var), receiver) => env.bind(function.to(var), receiver.unwrap_or(Value::UNKNOWN)),
            (None, Some(receiver)) => env.this = Some(receiver),
            (None, None) => {}
        }
        for (position, &param) in self.resolver[function].params.iter().enumerate() {
            let value = self.received(function.to(param), value_at(position), &env);
            env.bind(function.to(param), value);
        }
        env
    }

    pub(super) fn is_local_scope(&self, scope: Parent) -> bool {
        matches!(scope, Parent::Function(function) if function != FuncId::TOP_LEVEL)
    }

    fn is_variadic(&self, function: FuncKey, position: usize) -> bool {
        let param = self.resolver[function].params.get(position);
        param.is_some_and(|&param| self.resolver[function.to(param)].modifiers.contains(Modifiers::VARIADIC))
    }

    fn has_default(&self, function: FuncKey, position: usize) -> bool {
        self.resolver[function].params.get(position).is_some_and(|&it| self.resolver[function.to(it)].default.is_some())
    }

    pub(super) fn parameter_value(&self, function: FuncKey, position: usize, args: &[Value]) -> Value {
        match args.get(position) {
            _ if self.is_variadic(function, position) => Value::list(args.iter().skip(position).cloned()),
            Some(value) => value.clone(),
            None if self.resolver.semantics(function.file).calls.missing_arguments == MissingArguments::Undefined
                || self.has_default(function, position) =>
            {
                Value::Undefined
            }
            None => Value::UNKNOWN,
        }
    }

    /// The value that a call passes to the parameter at `position`.
    pub(super) fn argument(&self, call: NodeKey, function: FuncKey, position: usize, env: &Env) -> Value {
        let (Node::Call { args, .. } | Node::New { args, .. }) = &self.resolver[call] else { return Value::UNKNOWN };
        if [function.file, call.file].iter().any(|&file| self.resolver.semantics(file).calls.named_arguments) {
            let has_spread = args.iter().any(|&arg| matches!(self.resolver[call.to(arg)], Node::Spread(_)));
            let takes_names = self.resolver[function].params.get(position).is_some_and(|&param| {
                self.resolver[function.to(param)].modifiers.contains(Modifiers::VARIADIC | Modifiers::NAMED)
            });
            if takes_names || has_spread && !self.is_variadic(function, position) {
                return Value::UNKNOWN;
            }
            let taken = self.resolver.parameters_for(function, call.file, args).zip(args);
            let own: Vec<_> = taken.filter(|it| it.0 == Some(position)).map(|it| *it.1).collect();
            return match own[..] {
                _ if self.is_variadic(function, position)
                    && own.iter().all(|&arg| self.resolver.code(call.file).unnamed(arg) == arg) =>
                {
                    self.listed(call.file, &own, env)
                }
                [only] => self.value(call.to(self.resolver.code(call.file).unnamed(only)), env),
                _ => self.parameter_value(function, position, &[]),
            };
        }
        let is_spread = |&arg: &NodeId| matches!(self.resolver[call.to(arg)], Node::Spread(_));
        let (before, rest) = args.split_at(position.min(args.len()));
        let is_variadic = self.is_variadic(function, position);
        if before.iter().any(is_spread) || (!is_variadic && rest.first().is_some_and(is_spread)) {
            let all = self.listed(call.file, args, env);
            return all.as_list().map_or(Value::pending([&all]), |all| self.parameter_value(function, position, all));
        }
        match rest {
            _ if is_variadic => self.varargs(call.file, rest, env),
            [arg, ..] => self.value(call.to(*arg), env),
            [] => self.parameter_value(function, position, &[]),
        }
    }

    /// The list that a variadic parameter receives. In Java, a single array argument is that list itself.
    pub(super) fn varargs(&self, file: FileId, args: &[NodeId], env: &Env) -> Value {
        match *args {
            [only] if self.resolver.semantics(file).overloads && self.is_array(file.at(only)) => {
                self.value(file.at(only), env)
            }
            _ => self.listed(file, args, env),
        }
    }

    /// Whether an expression is a real array. The lists and streams that library calls return have `Ty::List` too.
    fn is_array(&self, node: NodeKey) -> bool {
        matches!(self.resolver.ty(node), Ty::List(_)) && !matches!(self.resolver.callee(node), Callee::Library(_))
    }

    /// What a function returns for these arguments.
    pub fn result(&self, function: FuncKey, receiver: Option<Value>, args: &[Value]) -> Value {
        self.bounded(|| self.invoke(function, self.enter(function, receiver, args)).0)
    }

    /// Runs a function whose parameters are bound in `env`. Returns its result, and the state of its receiver
    /// afterwards if that is known.
    pub(super) fn invoke(&self, key: FuncKey, mut env: Env) -> (Value, Option<Value>) {
        let function = &self.resolver[key];
        if self.running.borrow().len() >= MAX_CALL_DEPTH || self.running.borrow().contains(&key) {
            self.note_influence();
            return (Value::UNKNOWN, None);
        }
        if function.modifiers.contains(Modifiers::GENERATOR) {
            return (Value::UNKNOWN, None);
        }
        self.running.borrow_mut().push(key);
        let flow = match function.body {
            Some(body) => self.run(key.to(body), &mut env),
            None => self.run_generated(key, &mut env),
        };
        if function.kind == FunctionKind::Constructor {
            self.store_parameter_fields(key, &mut env);
        }
        self.running.borrow_mut().pop();
        let receiver = function.receiver.map_or(env.this, |var| env.vars.remove(&key.to(var)));
        match flow {
            Flow::Return(value) => (value, receiver),
            Flow::Next if self.resolver.semantics(key.file).objects.uninitialized == Uninitialized::Undefined => {
                (Value::Undefined, receiver)
            }
            Flow::Next => (Value::UNKNOWN, receiver),
            Flow::Lost(unknown) => (unknown, None),
            _ => (Value::UNKNOWN, None),
        }
    }

    /// Runs a constructor or an accessor that has no body because a record or Lombok generates it. Such a member reads
    /// or writes the fields that it is named after.
    fn run_generated(&self, key: FuncKey, env: &mut Env) -> Flow {
        let function = &self.resolver[key];
        let Some(mut this) = env.this.clone().filter(|_| function.modifiers.contains(Modifiers::SYNTHETIC)) else {
            return Flow::Lost(Value::UNKNOWN);
        };
        let given = |param: VarId| env.vars.get(&key.to(param)).cloned().unwrap_or(Value::UNKNOWN);
        match (self.implied_field(key), &function.params[..]) {
            (_, params) if function.kind == FunctionKind::Constructor => {
                for &param in params {
                    this = this.with_field(self.resolver[key.to(param)].name, given(param));
                }
            }
            (Some(field), []) => return Flow::Return(self.field(&this, field)),
            (Some(field), &[param]) => this = this.with_field(field, given(param)),
            _ => return Flow::Lost(Value::UNKNOWN),
        }
        env.this = Some(this.clone());
        Flow::Return(this)
    }

    /// The field that a generated getter or setter reads or writes.
    pub fn implied_field(&self, method: FuncKey) -> Option<Sym> {
        let Function { name, modifiers, .. } = self.resolver[method];
        let owner = self.resolver.owner(method).filter(|_| modifiers.contains(Modifiers::SYNTHETIC))?;
        let is_for = |field: &Sym| {
            let stems = ["", "get", "set", "is"].into_iter().filter_map(|prefix| name.strip_prefix(prefix));
            stems.into_iter().any(|stem| stem.eq_ignore_ascii_case(field))
        };
        self.resolver[owner].fields.iter().map(|&field| self.resolver[owner.to(field)].name).find(is_for)
    }

    /// Sets the fields that constructor parameters declare, as in `class A(val x: Int)`, unless the body has set them.
    fn store_parameter_fields(&self, constructor: FuncKey, env: &mut Env) {
        let Some(owner) = self.resolver.owner(constructor) else { return };
        for field in self.resolver[owner].fields.iter().map(|&field| &self.resolver[owner.to(field)]) {
            if let Origin::Var(param) = field.origin
                && let Some(value) = env.vars.get(&owner.to(param))
                && let Some(this) = &mut env.this
                && this.as_record().is_some_and(|record| record.get(field.name).is_none())
            {
                *this = this.with_field(field.name, value.clone());
            }
        }
    }

    fn construct(&self, call: NodeKey, ty: TypeKey, constructors: &[FuncKey], env: &Env) -> Value {
        let blank = self.initialized(ty);
        match *constructors {
            [] => blank,
            [constructor] => {
                let (unknown, built) =
                    self.invoke(constructor, self.enter_call(call, constructor, Some(blank.clone()), env));
                built.unwrap_or_else(|| {
                    with_unknown_fields(&blank).with_record(|record| record.rest = Value::pending([&unknown]))
                })
            }
            _ => with_unknown_fields(&blank),
        }
    }

    /// A new instance whose fields have their initial values, before any constructor has run.
    fn initialized(&self, ty: TypeKey) -> Value {
        let mut record = Record { ty: Some(ty), fields: Vec::new(), rest: Value::UNKNOWN };
        for field in
            self.resolver.ancestors(ty).flat_map(|ty| self.resolver[ty].fields.iter().map(move |&field| ty.to(field)))
        {
            let Var { name, origin, modifiers, .. } = self.resolver[field];
            let value = match origin {
                _ if modifiers.intersects(Modifiers::STATIC | Modifiers::ABSTRACT) || record.get(name).is_some() => {
                    continue;
                }
                // An initializer sees only the fields that are declared before it.
                Origin::Value(value) => {
                    let env = Env { this: Some(Value::Record(Rc::new(record.clone()))), ..Env::default() };
                    self.declared(self.value(field.to(value), &env), field)
                }
                Origin::None => self.zero(&self.resolver.var_ty(field), field.file),
                _ => continue,
            };
            record.fields.push((name, value));
        }
        Value::Record(Rc::new(record))
    }
}
