//! Supplies the values that code looks up in its context, as a middleware would have.
//!
//! ```text
//! ctx.Get(authKey)              the test calls `auth.RegisterUser(ctx, user)`, which stores under that key
//! ctx.Value(userKey).(User)     without such a function, the test stores a `User` itself
//! ```

use heck::ToSnakeCase;
use lacuna_ir::{FuncKey, Node, NodeKey, Origin, Parent, PrimitiveKind, Sym, VarKey, Visibility, sym};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::{Exchange, Family};
use lacuna_semantic::resolve::{Symbol, Ty};

use super::REQUEST;
use crate::executor::{Data, Flow, ForeignOrigin, PathExecutor, Value};
use crate::inputs::{Addition, Request, Slot};
use crate::names::{Names, results_in};

/// A value that the test puts into the context.
pub struct StoredValue {
    pub is_in_handler: bool,
    pub key: ContextKey,
    /// The slots of the setter's arguments, or of the value.
    pub slots: Vec<Slot>,
}

/// How a test says under which key a value belongs.
#[derive(Clone)]
pub enum ContextKey {
    Setter(FuncKey),
    /// The library's setter at this path.
    Library(Sym),
    Text(Sym),
    Constant(VarKey),
    /// The empty struct of this type.
    Empty(Ty),
}

impl PathExecutor<'_> {
    /// Executes a lookup of `key`. With `is_in_handler` the context is the framework's.
    pub(super) fn context_value(
        &mut self,
        node: NodeKey,
        operation: Exchange,
        (key_node, key): &(NodeKey, Value),
        is_in_handler: bool,
    ) -> Flow {
        let declared = match operation {
            Exchange::ValueAs(name) => self.semantics.primitive(name).map(Ty::Primitive),
            _ => None,
        };
        if self.stored_under(key).is_none() {
            self.trace.exchange.values.push((key.clone(), Data::Null.computed()));
            let ty = declared.clone().or_else(|| self.asserted_type(node));
            self.supply(*key_node, key, ty, is_in_handler)?;
        }
        let Some(value) = self.stored_under(key) else { return Ok(self.may_fail(node)) };
        let is_there = !value.data.is_absent();
        let is_demanded =
            self.resolver.code(node.file).callee(node.id).and_then(|it| self.node(node.to(it)).last_name());
        Ok(match (operation, declared) {
            _ if !is_there && is_demanded.is_some_and(|name| name.starts_with("Must")) => {
                return self.fail(node, &value);
            }
            (Exchange::FindsValue, _) => Data::Tuple([value, Data::Bool(is_there).constant()].into()).computed(),
            (_, Some(ty)) if !is_there => self.zero(&ty, 0),
            _ => value,
        })
    }

    /// Executes the library's getter at `path`, whose value a test stores with `setter` of the same package.
    pub(super) fn stored_by_library(&mut self, node: NodeKey, path: Sym, setter: &str) -> Flow {
        let key = Data::Text(path.as_str().into()).constant();
        if let Some(value) = self.stored_under(&key) {
            return Ok(value);
        }
        let Some((ty, (package, _))) = self.asserted_type(node).zip(path.rsplit_once('.')) else {
            return Ok(self.may_fail(node));
        };
        let slot = REQUEST.part(6).addition(&Addition::Set(path));
        let value = self.input(&Request::present(slot, Sym::default(), &ty))?;
        self.trace.exchange.values.push((key, value.clone()));
        let key = ContextKey::Library(sym(&format!("{package}.{setter}")));
        self.trace.exchange.stored.push(StoredValue { is_in_handler: true, key, slots: vec![slot] });
        Ok(value)
    }

    fn stored_under(&mut self, key: &Value) -> Option<Value> {
        let values = self.trace.exchange.values.clone();
        values.into_iter().rev().find(|(own, _)| self.are_equal(own, key) == Some(true)).map(|(_, value)| value)
    }

    /// Stores a value under a key that has none, in the way that the search has chosen, or leaves it missing.
    fn supply(&mut self, key_node: NodeKey, key: &Value, ty: Option<Ty>, is_in_handler: bool) -> Flow<()> {
        let mut ways: Vec<_> = self.setters(key_node, is_in_handler).into_iter().map(ContextKey::Setter).collect();
        if ways.is_empty() && ty.is_some() {
            ways.extend(self.spelled_key(key_node, key));
        }
        let written = sym(self.resolver.program.text(key_node));
        let name = key.data.text().unwrap_or(&written).to_snake_case();
        let name =
            name.split('_').filter(|word| !["key", "ctx", "context"].contains(word)).collect::<Vec<_>>().join("_");
        let label = |way: &ContextKey| match way {
            ContextKey::Setter(setter) => {
                self.resolver[*setter].name.to_snake_case().rsplit('_').next().unwrap_or_default().to_owned()
            }
            _ => "set".to_owned(),
        };
        let labels: Vec<_> = ways.iter().map(label).chain([String::new()]).collect();
        let slot = REQUEST.part(6).addition(&Addition::Set(written));
        let position = self.select(slot, &name, &labels.iter().map(String::as_str).collect::<Vec<_>>());
        let Some(way) = ways.get(position).cloned() else { return Ok(()) };
        let params: Vec<_> = match way {
            ContextKey::Setter(setter) => {
                let params = self.resolver[setter].params[1..].iter().map(|&param| setter.to(param));
                params.map(|param| (self.resolver[param].name, self.resolver.var_ty(param))).collect()
            }
            _ => vec![(sym(&name), ty.unwrap_or_default())],
        };
        let slots: Vec<_> = (0..params.len()).map(|at| slot.part(position).part(at)).collect();
        let mut args = Vec::new();
        for (&slot, (name, ty)) in slots.iter().zip(&params) {
            args.push(self.input(&Request::present(slot, *name, ty))?);
        }
        if let ContextKey::Setter(setter) = way {
            let context = match self.context_sample(setter) {
                Some(Sample::Exchange(kind, _)) => Data::foreign(Family::Other, ForeignOrigin::Exchange(kind)),
                _ => Data::Opaque(Family::Context),
            };
            args.insert(0, context.computed());
            let in_subject = std::mem::replace(&mut self.in_subject, false);
            let result = self.invoke(setter, None, None, args);
            self.in_subject = in_subject;
            result?;
        } else {
            self.trace.exchange.values.push((key.clone(), args.remove(0)));
        }
        self.trace.exchange.stored.push(StoredValue { is_in_handler, key: way, slots });
        Ok(())
    }

    /// The functions beside a lookup that take a context and store something under the same key.
    fn setters(&self, key: NodeKey, is_in_handler: bool) -> Vec<FuncKey> {
        let program = self.resolver.program;
        let code = self.resolver.code(key.file);
        let names = Names { resolver: self.resolver, file: self.goal.function.file };
        let stores = |node: lacuna_ir::NodeId| {
            let name = code.callee(node).and_then(|callee| code[callee].last_name());
            name.is_some_and(|name| ["Set", "Locals", "WithValue"].contains(&name.as_str()))
                && code.arguments(node).iter().any(|&arg| program.text(key.to(arg)) == program.text(key))
        };
        let is_setter = |&function: &FuncKey| {
            let declared = &self.resolver[function];
            let results = results_in(&self.resolver.result(function));
            let fits = match self.context_sample(function) {
                Some(Sample::Exchange(..)) => is_in_handler && results.is_empty(),
                Some(Sample::Call(_, _, Family::Context)) => !is_in_handler && results.len() == 1,
                _ => false,
            };
            fits && declared.params.len() > 1
                && (declared.parent, declared.receiver) == (Parent::TOP_LEVEL, None)
                && function != self.goal.function
                && names.function(function).is_ok()
                && declared.body.into_iter().flat_map(|body| code.descendants(body)).any(stores)
        };
        code.function_ids().map(|id| key.to(id)).filter(is_setter).collect()
    }

    /// How a test would create the first argument of a function.
    fn context_sample(&self, function: FuncKey) -> Option<Sample> {
        match &self.resolver.var_ty(function.to(*self.resolver[function].params.first()?)) {
            Ty::Foreign(path, _) => (self.behaviour.sample)(path),
            Ty::Pointer(target) if let Ty::Foreign(path, _) = &**target => (self.behaviour.sample)(&format!("*{path}")),
            _ => None,
        }
    }

    /// How a test can spell a key, if it can.
    fn spelled_key(&self, node: NodeKey, key: &Value) -> Option<ContextKey> {
        let names = Names { resolver: self.resolver, file: self.goal.function.file };
        let ty = self.resolver.ty(node);
        match (self.resolver.symbol(node), key.data.text()) {
            (Some(Symbol::Var(var)), _)
                if self.is_global(var)
                    && names
                        .variable(var)
                        .is_ok_and(|it| it.visibility == Visibility::Public || ty.kind().is_none()) =>
            {
                Some(ContextKey::Constant(var))
            }
            (_, Some(text)) if ty.kind() == Some(PrimitiveKind::Text) => Some(ContextKey::Text(sym(text))),
            _ if matches!(self.node(node), Node::Composite { items, .. } if items.is_empty())
                && names.spelled(&ty).is_ok() =>
            {
                Some(ContextKey::Empty(ty))
            }
            _ => None,
        }
    }

    /// The type that the result of `call` is asserted to have, at once or through the variable that gets it.
    fn asserted_type(&self, call: NodeKey) -> Option<Ty> {
        let code = self.resolver.code(call.file);
        let is_result = |value: lacuna_ir::NodeId| {
            value == call.id
                || matches!(self.resolver.symbol(call.to(value)), Some(Symbol::Var(var)) if self.resolver[var].origin == Origin::Value(call.id))
        };
        code.descendants(code[code.owner(call.id)].body?).find_map(|node| match &code[node] {
            Node::Cast { value, ty } if is_result(*value) => {
                Some(self.resolver.written(self.resolver.scope_of(call.to(node)), ty))
            }
            _ => None,
        })
    }
}
