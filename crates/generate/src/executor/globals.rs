//! Evaluates global and static variables. They outlive a test, so only the parts that cannot have changed since their
//! initialization count as known.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{FunctionKind, Modifiers, Node, NodeId, NodeKey, VarKey, sym};
use lacuna_language::library::{Family, Operation};
use rustc_hash::FxHashMap;

use super::value::Object;
use super::{Data, ExecutionContext, Goal, List, PathExecutor, Source, Value};
use crate::patterns::Patterns;

/// Results that are computed once and then shared by all executions.
#[derive(Default)]
pub struct ExecutionCache {
    globals: RefCell<FxHashMap<VarKey, Value>>,
    pub(super) constants: RefCell<FxHashMap<NodeKey, Option<Data>>>,
    variable_fields: RefCell<FxHashMap<VarKey, bool>>,
    pub(super) mocked_modules: RefCell<FxHashMap<lacuna_ir::FileId, crate::mocked_imports::MockedModules>>,
    pub patterns: Patterns,
}

impl PathExecutor<'_> {
    pub(super) fn global(&mut self, var: VarKey) -> Value {
        if let Some(known) = self.globals.get(&var) {
            return known.clone();
        }
        let known = self.cache.globals.borrow().get(&var).cloned();
        let first = known.unwrap_or_else(|| {
            self.cache.globals.borrow_mut().insert(var, Value::default());
            // Initialization is not under test, so a separate executor runs it.
            let context = ExecutionContext { resolver: self.resolver, cache: self.cache };
            let mut loader = PathExecutor::new(context, Goal::new(self.goal.function, self.goal.at), Vec::new());
            loader.depth = self.depth;
            let first = loader.load(var);
            self.cache.globals.borrow_mut().insert(var, first.clone());
            first
        });
        if matches!(first.data, Data::Unknown | Data::Opaque(_)) {
            self.note_initializer(var);
        }
        let value = self.stored(var, first);
        self.globals.insert(var, value.clone());
        value
    }

    /// Whether a field's own file assigns to it outside constructors and initializers.
    pub(super) fn is_variable(&self, field: VarKey) -> bool {
        let code = self.resolver.code(field.file);
        let changes = |node: NodeId| {
            code[node].last_name() == Some(code[field.id].name)
                && code.assignment_to(node).is_some()
                && !matches!(code[code.owner(node)].kind, FunctionKind::Constructor | FunctionKind::Initializer)
        };
        let find = || !code[field.id].modifiers.contains(Modifiers::FINAL) && code.node_ids().any(changes);
        *self.cache.variable_fields.borrow_mut().entry(field).or_insert_with(find)
    }

    /// Whether a field's own file may add to the list in that field.
    pub(super) fn is_filled(&self, field: VarKey) -> bool {
        let code = self.resolver.code(field.file);
        code.nodes().iter().any(|node| {
            matches!(*node, Node::Member { object, name } if code[object].last_name() == Some(code[field.id].name)
                && matches!(self.library.method(Family::List, &name), None | Some(Operation::Push)))
        })
    }

    fn load(&mut self, var: VarKey) -> Value {
        let declared = &self.resolver[var];
        let is_sole = self.resolver.is_sole_instance(var);
        let is_variant = declared.modifiers.contains(Modifiers::VARIANT) || is_sole;
        let first = match self.resolver.fixed_value(var) {
            Some(node) => self.within(Default::default(), |this| this.evaluate(node)).unwrap_or_default(),
            None if is_variant && !is_sole => self.numbered(var),
            None => self.set_at_start(var).unwrap_or_default(),
        };
        let is_sure = self.doubt.is_none() && self.guessed == 0;
        let data = match first.data {
            Data::Error { path, details, .. } => Data::Error { path, sentinel: Some(var), details },
            data if is_variant && self.behaviour.enums_are_objects => {
                let known = data.object().filter(|_| is_sure).cloned();
                let object = known.unwrap_or_else(|| {
                    let ty = data.object().map_or(declared.parent.as_type().map(|ty| var.to(ty)), |object| object.ty);
                    Object { ty, is_open: true.into(), ..Object::default() }.into()
                });
                // A constant that is given a plain value has that and its name as members.
                if self.semantics.typing.erased {
                    object.set(sym("name"), Data::Text(declared.name.as_str().into()).constant());
                    data.scalar()
                        .into_iter()
                        .for_each(|value| object.set(sym("value"), Data::of_scalar(value).constant()));
                }
                object.set(sym(Object::VARIANT), Value::default());
                object.constant.set(Some(var));
                Data::Object(object).shared()
            }
            data @ (Data::List(_) | Data::Map(_) | Data::Object(_) | Data::Pointer(_)) if is_sure => {
                if let Some(object) = data.object().filter(|_| self.semantics.objects.copies_structs) {
                    object.constant.set(Some(var));
                }
                data.shared()
            }
            data @ (Data::Opaque(_) | Data::Closure(..) | Data::Pattern(..)) => data,
            data if is_sure
                && (declared.modifiers.contains(Modifiers::FINAL)
                    || is_variant
                    || self.semantics.modules.constants_by_convention) =>
            {
                data
            }
            data => data.opaque(),
        };
        let is_constant = is_variant || first.source.is_constant() || data.object().is_some();
        data.from(if is_constant { Source::Constant(Some(var)) } else { Source::default() })
    }

    /// The library's object, such as a validator, that the package's `init` function puts into a global variable.
    fn set_at_start(&mut self, var: VarKey) -> Option<Value> {
        let code = self.resolver.code(var.file);
        let assignment = code.assignments(var.id).exactly_one().ok()?;
        let Node::Assign { op: None, value, .. } = code[assignment] else { return None };
        let function = &code[code.owner(assignment)];
        if !self.behaviour.methods_by_path || function.name != "init" || function.body != code.parent(assignment) {
            return None;
        }
        let value = self.within(Default::default(), |this| this.evaluate(var.to(value))).ok()?;
        matches!(value.data, Data::Opaque(Family::Harmless | Family::Telemetry)).then_some(value)
    }

    /// The value of an enum constant without an initializer, which is one more than that of the constant before it.
    fn numbered(&mut self, var: VarKey) -> Value {
        let siblings = self.resolver[var].parent.as_type().map_or(&[][..], |ty| &self.resolver[var.to(ty)].fields);
        match siblings
            .iter()
            .take_while(|&&other| other != var.id)
            .last()
            .map(|&before| self.global(var.to(before)).data)
        {
            None => Data::Int(0).constant(),
            Some(Data::Int(before)) => Data::Int(before + 1).constant(),
            Some(_) => Value::default(),
        }
    }
}

impl Data {
    /// The value as other tests may have left it. A collection that starts with elements is assumed to be a fixed
    /// table, and one that starts empty is assumed to be filled elsewhere.
    pub(super) fn shared(&self) -> Data {
        let shared = |value: &Value| {
            value.data.object().inspect(|object| object.is_shared.set(true));
            value.clone()
        };
        match self {
            Data::List(list) if list.is_frozen => self.clone(),
            Data::List(list) if list.items.borrow().iter().any(|item| item.data.is_truthy() != Some(false)) => {
                let items = RefCell::new(list.items.borrow().iter().map(shared).collect());
                Data::List(Rc::new(List { items, is_frozen: true, library_type: list.library_type }))
            }
            Data::Map(table) => match &*table.entries.borrow() {
                Some(entries) if table.is_frozen || !entries.is_empty() => Data::table(
                    entries.iter().map(|(key, value)| (shared(key), shared(value))).collect(),
                    table.is_set,
                    true,
                ),
                _ => self.opaque(),
            },
            Data::List(_) | Data::Buffer(_) => self.opaque(),
            _ => shared(&self.clone().computed()).data,
        }
    }
}
