//! Evaluates each kind of expression, and reads fields, elements and lengths.

use lacuna_ir::{
    BinaryOp, FileId, FuncKey, FunctionKind, Literal, Modifiers, Node, NodeId, NodeKey, Parent, Role, Sym, TypeKey,
    VarKey, sym,
};
use lacuna_language::library::Constant;
use lacuna_language::rules::Numbers;

use super::statements::Flow;
use super::{Env, Evaluator, Value};
use crate::resolve::{Space, Symbol, Ty, alternatives};

impl Evaluator<'_> {
    pub(super) fn expression(&self, node: NodeKey, env: &Env) -> Value {
        let of = |child: &NodeId| self.value(node.to(*child), env);
        match &self.resolver[node] {
            Node::Literal(Literal::Float { value, .. })
                if self.resolver.semantics(node.file).operators.numbers == Numbers::Doubles =>
            {
                Value::number(*value)
            }
            Node::Literal(literal) => Value::of(literal),
            Node::Name { name, .. } => match self.resolver.symbol(node) {
                Some(Symbol::Var(var)) if self.is_instance_state(var, node) => self.own_field(var, *name, node, env),
                Some(symbol) => self.symbol(symbol, node, env),
                None => Value::UNKNOWN,
            },
            Node::This | Node::Super => self.this(node, env),
            Node::Member { object, name } => self.member(node, node.to(*object), *name, env),
            Node::Index { object, index } => self.item(&of(object), &of(index), node.file),
            Node::Call { .. } | Node::New { .. } => self.call(node, env),
            Node::Type(_) | Node::Class(_) => match self.resolver.ty(node) {
                Ty::Class(ty) => Value::Class(ty),
                _ => Value::UNKNOWN,
            },
            Node::Composite { shape, items, .. } => self.composite(node, *shape, items, env),
            Node::Tuple(items) => Value::list(items.iter().map(of)),
            Node::Template(parts) => {
                parts.iter().fold(Value::text(""), |text, part| self.concatenate(&text, &of(part), node.file))
            }
            Node::Unary { op, operand } => self.unary(node, *op, of(operand)),
            Node::Binary { op: op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Coalesce), left, right } => {
                self.short_circuit(node.file, *op, of(left), || of(right))
            }
            Node::Binary { op, left, right } => self.binary(node, *op, [of(left), of(right)], env),
            Node::Cast { value, .. } if self.resolver.semantics(node.file).typing.erased => of(value),
            Node::Cast { value, .. } => self.converted(of(value), &self.resolver.ty(node), node.file),
            Node::Is { value, class } => {
                let value = of(value);
                let class = self.resolver.named_ty(node.to(*class));
                self.is_instance(&value, &class, node.file).map_or(Value::pending([&value]), Value::Bool)
            }
            Node::Await(promise) => of(promise),
            Node::If { condition, then, otherwise: Some(otherwise) } => {
                let condition = of(condition);
                match condition.truth() {
                    Some(holds) => of(if holds { then } else { otherwise }),
                    None => Value::pending([&condition]),
                }
            }
            Node::Match { .. } => match self.run(node, &mut env.clone()) {
                Flow::Yield(value) | Flow::Lost(value) => value,
                _ => Value::UNKNOWN,
            },
            _ => Value::UNKNOWN,
        }
    }

    fn symbol(&self, symbol: Symbol, at: NodeKey, env: &Env) -> Value {
        match symbol {
            Symbol::Var(var) => self.variable(var, at, env),
            Symbol::Value(node) => self.constant(node),
            Symbol::Type(ty) if self.resolver[ty].modifiers.contains(Modifiers::SINGLETON) => {
                Value::Record(super::Record { ty: Some(ty), fields: Vec::new(), rest: Value::UNKNOWN }.into())
            }
            Symbol::Type(ty) => Value::Class(ty),
            Symbol::Library(path) => {
                match alternatives(path).iter().find_map(|path| (self.library(at.file).constant)(path)) {
                    Some(Constant::Int(value)) => Value::Int(value),
                    Some(Constant::Float(value)) => Value::Float(value),
                    None => Value::UNKNOWN,
                }
            }
            _ => Value::UNKNOWN,
        }
    }

    fn member(&self, node: NodeKey, object: NodeKey, name: Sym, env: &Env) -> Value {
        let is_namespace = matches!(self.resolver[object], Node::Name { .. } | Node::Member { .. } | Node::This)
            && matches!(self.resolver.ty(object), Ty::Class(_) | Ty::Module(_) | Ty::Package(_) | Ty::Library(_));
        match self.resolver.symbol(node) {
            Some(Symbol::Var(var)) if self.resolver[object] == Node::This && self.is_instance_state(var, node) => {
                self.own_field(var, name, node, env)
            }
            Some(Symbol::Var(var)) if self.resolver[object] == Node::This => self.variable(var, node, env),
            Some(Symbol::Var(var))
                if self.resolver[var].modifiers.contains(Modifiers::STATIC)
                    && self.resolver.tested_type(object).is_some() =>
            {
                self.variable(var, node, env)
            }
            // A variable that holds a library's value is not a namespace, even though its type is a library path.
            Some(symbol) if is_namespace && !matches!(self.resolver.symbol(object), Some(Symbol::Var(_))) => {
                self.symbol(symbol, node, env)
            }
            _ => self.property(&self.value(object, env), name, node.file),
        }
    }

    /// The value of `object.name`, which is a field or a length property.
    pub(super) fn property(&self, object: &Value, name: Sym, file: FileId) -> Value {
        if object.as_record().is_none() && self.library(file).length_properties.contains(&name.as_str()) {
            return self.length(object, file);
        }
        self.field(object, name)
    }

    /// Whether a field is read from `this`. A field of a test class is instead treated as a variable that set-up code
    /// and tests assign to.
    pub(super) fn is_instance_state(&self, var: VarKey, at: NodeKey) -> bool {
        let Parent::Type(ty) = self.resolver[var].parent else { return false };
        if self.resolver[var].modifiers.contains(Modifiers::STATIC) {
            return false;
        }
        let is_being_run = |&function: &FuncKey| self.resolver.owner(function) == Some(var.to(ty));
        !self.resolver.program.role(at.file).is_test_code()
            || !self.resolver.constructors(var.to(ty)).is_empty()
            || self.running.borrow().iter().any(is_being_run) && !self.holds_tests(var.to(ty))
    }

    /// Whether a class contains tests, as opposed to being a helper class that tests instantiate.
    fn holds_tests(&self, ty: TypeKey) -> bool {
        self.resolver.program.role(ty.file) == Role::Test && !self.resolver[ty].modifiers.contains(Modifiers::STATIC)
    }

    fn own_field(&self, var: VarKey, name: Sym, at: NodeKey, env: &Env) -> Value {
        let fixed = self.resolver.fixed_value(var).map(|value| self.constant(value));
        match fixed {
            Some(value) if !value.is_unknown() && !value.can_change() => self.declared(value, var),
            _ => self.field(&self.this(at, env), name),
        }
    }

    pub(super) fn this(&self, at: NodeKey, env: &Env) -> Value {
        let code = self.resolver.code(at.file);
        // A lambda may have a receiver of its own.
        if code[code.owner(at.id)].kind == FunctionKind::Lambda && self.resolver.semantics(at.file).extensions.is_some()
        {
            return Value::UNKNOWN;
        }
        if let Some(this) = &env.this {
            return this.clone();
        }
        let method = code.scopes(Parent::Function(code.owner(at.id))).find_map(|scope| match scope {
            Parent::Function(function)
                if code[function].parent.as_type().is_some() || self.resolver.is_extension(at.to(function)) =>
            {
                Some(function)
            }
            _ => None,
        });
        method.map_or(Value::UNKNOWN, |method| self.given_receiver(at.to(method)))
    }

    /// The value of a field of a record or an enum constant, or the result of a getter with that name.
    pub fn field(&self, object: &Value, name: Sym) -> Value {
        let record = match object.plain() {
            Value::Record(record) => record,
            Value::Variant(constant, None) => return self.variant_field(*constant, name),
            Value::Class(ty) => {
                return match self.resolver.declared_member(*ty, name, Space::Value) {
                    Some(Symbol::Var(var)) if self.resolver[var].modifiers.contains(Modifiers::VARIANT) => {
                        self.variant(var)
                    }
                    _ => Value::UNKNOWN,
                };
            }
            _ => return Value::pending([object]),
        };
        if let Some(value) = record.get(name) {
            return value.clone();
        }
        match record.ty.map(|ty| (ty, self.resolver.declared_member(ty, name, Space::Value))) {
            Some((_, Some(Symbol::Function(getter)))) if self.resolver[getter].kind == FunctionKind::Getter => {
                self.result(getter, Some(object.clone()), &[])
            }
            Some((_, Some(Symbol::Function(_)))) => Value::UNKNOWN,
            Some((ty, Some(Symbol::Var(_)))) if let Some(embedded) = self.embedded_with(ty, name) => {
                self.field(&self.field(object, embedded), name)
            }
            _ => record.rest.clone(),
        }
    }

    /// The embedded field from which a Go struct gets the promoted field `name`.
    pub fn embedded_with(&self, ty: TypeKey, name: Sym) -> Option<Sym> {
        let fields = || self.resolver[ty].fields.iter().map(|&field| ty.to(field));
        if fields().any(|field| self.resolver[field].name == name) {
            return None;
        }
        let provides = |&field: &VarKey| {
            self.resolver[field].modifiers.contains(Modifiers::EMBEDDED)
                && self.resolver.member(&self.resolver.var_ty(field), name, Space::Value).is_some()
        };
        fields().find(provides).map(|field| self.resolver[field].name)
    }

    fn variant_field(&self, constant: VarKey, name: Sym) -> Value {
        let instance = self.resolver.fixed_value(constant).map(|value| self.constant(value));
        instance.map_or(Value::UNKNOWN, |instance| self.field(&self.after_any_method(&instance), name))
    }

    /// The value at a position or a key.
    pub(super) fn item(&self, collection: &Value, key: &Value, file: FileId) -> Value {
        let position = key.as_int().and_then(|position| usize::try_from(position).ok());
        let found = match (collection.plain(), key.as_text()) {
            (Value::List(items), _) => position.and_then(|position| items.get(position)).cloned(),
            (Value::Map(entries), _) => {
                entries.iter().find(|entry| entry.0.equals(key) == Some(true)).map(|entry| entry.1.clone())
            }
            (Value::Record(_) | Value::Class(_), Some(name)) => Some(self.property(collection, sym(name), file)),
            _ => None,
        };
        found.unwrap_or_else(|| Value::pending([collection, key]))
    }

    /// The length of a string or a collection, as the language of `file` counts it.
    pub fn length(&self, value: &Value, file: FileId) -> Value {
        let length = match value.plain() {
            Value::Text(text) => (self.library(file).text_length)(text),
            Value::TextOfLength(length) | Value::ListOfLength(length) => *length,
            Value::List(items) => items.len(),
            Value::Map(entries) => entries.len(),
            Value::Null if self.resolver.semantics(file).collections.null_is_empty => 0,
            _ => return Value::pending([value]),
        };
        Value::Int(length as i128)
    }
}
