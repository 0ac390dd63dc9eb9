//! Finds the value of a variable at a place in the code: its initial value, changed by the statements that ran before.

use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{FileId, FileIr, Modifiers, Node, NodeId, NodeKey, Origin, Parent, Step, TypeRef, UnaryOp, VarKey};
use lacuna_language::rules::ModuleUnit;

use super::{Env, Evaluator, Value};
use crate::resolve::Symbol;

/// When a statement that changes a variable runs, relative to a place that reads it. Changes are applied in the order
/// of these variants. `surely` says that the statement runs on every path to the place.
#[derive(Clone, Copy)]
enum Timing {
    /// In an enclosing function, before the function that contains the place was created.
    Outside { surely: bool },
    /// In another function, at any time.
    Elsewhere,
    /// Earlier in the same function.
    Before { surely: bool },
    /// In an earlier iteration of a loop around the place.
    Around,
}

impl Evaluator<'_> {
    pub(super) fn variable(&self, var: VarKey, at: NodeKey, env: &Env) -> Value {
        if let Some(value) = env.vars.get(&var) {
            return value.clone();
        }
        let declaration = &self.resolver[var];
        if declaration.modifiers.contains(Modifiers::VARIANT)
            || (self.resolver.constant_type(var).is_some() && !self.resolver.renames_constant(var))
        {
            return self.variant(var);
        }
        let is_local = self.is_local(var);
        let mut value = if is_local { self.first_value(var, env) } else { self.first_value(var, &Env::default()) };
        let is_final = declaration.modifiers.contains(Modifiers::FINAL);
        if is_final && declaration.origin != Origin::None && !value.can_change() {
            return value;
        }
        // Code in any file may assign to the variable, so its initial value is only one possibility.
        if !is_local
            && !is_final
            && self.is_shared(var)
            && let Err(unknown) = self.given_write(var, at.file)
        {
            return unknown;
        }

        let mutations = self.mutations_seen_from(var, at.file).into_iter();
        let timed = mutations.filter_map(|mutation| Some((self.timing(var, mutation, at)?, mutation)));
        for (timing, mutation) in timed.sorted_by_key(|(timing, _)| timing.rank()) {
            let mut after = env.clone();
            after.bind(var, value);
            if matches!(timing, Timing::Outside { surely: true } | Timing::Before { surely: true }) {
                self.execute(mutation, &mut after);
            } else if !self.replaces(mutation) {
                self.forget(mutation, &mut after);
            } else {
                match self.given_write(var, at.file) {
                    Err(unknown) => after.bind(var, unknown),
                    Ok(chosen) if chosen != Some(mutation) => {}
                    // An assignment like `n = n + 1` may have run any number of times.
                    Ok(_) if self.builds_on(mutation, var) => after.bind(var, Value::UNKNOWN),
                    Ok(_) => self.execute(mutation, &mut after),
                }
            }
            value = after.vars.remove(&var).unwrap_or(Value::UNKNOWN);
        }
        value
    }

    fn is_local(&self, var: VarKey) -> bool {
        self.is_local_scope(self.resolver[var].parent)
    }

    /// Whether other files may assign to a variable. They may for a production variable of a package or a class, but
    /// not for a top-level variable in a language where each file is a module.
    fn is_shared(&self, var: VarKey) -> bool {
        let is_of_module = self.resolver.semantics(var.file).modules.unit == ModuleUnit::File
            && self.resolver[var].parent == Parent::TOP_LEVEL;
        !is_of_module && !self.resolver.program.role(var.file).is_test_code()
    }

    pub(super) fn first_value(&self, key: VarKey, env: &Env) -> Value {
        let var = &self.resolver[key];
        let function = match var.parent {
            Parent::Function(function) => Some(key.to(function)),
            Parent::Type(_) => None,
        };
        let origin = match (var.origin, function) {
            (Origin::Value(value), _) if let Some(checked) = self.checked(key, key.to(value), env) => return checked,
            (Origin::Value(value) | Origin::Narrowed(value), _) => self.cached_value(key.to(value), env),
            (Origin::Argument(position), Some(function)) => self.given_argument(function, position.into()),
            (Origin::Var(whole), _) => {
                let given = env.vars.get(&key.to(whole)).cloned();
                given.unwrap_or_else(|| self.bounded(|| self.first_value(key.to(whole), env)))
            }
            (Origin::Key(over), _) => self.round(key.to(over), &self.cached_value(key.to(over), env)).0,
            (Origin::Element(over), _) => self.round(key.to(over), &self.cached_value(key.to(over), env)).1,
            (_, Some(method)) if self.resolver[method].receiver == Some(key.id) => self.given_receiver(method),
            _ if self.has_zero_for_every_type(key.file) && !matches!(var.ty, Some(TypeRef::Array { .. })) => {
                self.zero(&self.resolver.var_ty(key), key.file)
            }
            _ => Value::UNKNOWN,
        };
        self.received(key, var.path.iter().fold(origin, |whole, &step| self.part(&whole, step, key.file)), env)
    }

    /// The value that a variable holds after it is given `value`. Its default replaces `undefined`.
    pub(super) fn received(&self, var: VarKey, value: Value, env: &Env) -> Value {
        match self.resolver[var].default {
            Some(default) if value == Value::Undefined => self.value(var.to(default), env),
            _ => self.declared(value, var),
        }
    }

    /// The value of either variable in Go's `value, ok := x.(T)`.
    fn checked(&self, var: VarKey, assertion: NodeKey, env: &Env) -> Option<Value> {
        let (&Node::Cast { value, .. }, &[Step::Position(position)]) =
            (&self.resolver[assertion], &*self.resolver[var].path)
        else {
            return None;
        };
        if self.resolver.semantics(var.file).typing.erased {
            return None;
        }
        let value = self.value(var.to(value), env);
        let ty = self.resolver.ty(assertion);
        Some(match self.is_instance(&value, &ty, var.file) {
            Some(fits) if position == 1 => Value::Bool(fits),
            Some(true) => value,
            Some(false) => self.zero(&ty, var.file),
            None => Value::pending([&value]),
        })
    }

    /// The assignments and calls that may change a variable, in its own file and in the file `reader`.
    pub(super) fn mutations_seen_from(&self, var: VarKey, reader: FileId) -> Vec<NodeKey> {
        let in_file =
            |file: FileId| self.mutations_in(var, file).iter().map(|&mutation| file.at(mutation)).collect_vec();
        [var.file, reader].into_iter().dedup().flat_map(in_file).collect()
    }

    fn mutations_in(&self, var: VarKey, file: FileId) -> Rc<[NodeId]> {
        if let Some(known) = self.mutations.borrow().get(&(var, file)) {
            return known.clone();
        }
        let code = self.resolver.code(file);
        let uses = if self.is_local(var) {
            code.uses(var.id).collect_vec()
        } else {
            let named = code.node_ids().filter(|&node| code[node].last_name() == Some(self.resolver[var].name));
            named.filter(|&node| self.resolver.symbol(file.at(node)) == Some(Symbol::Var(var))).collect()
        };
        let mutations: Rc<[_]> =
            uses.into_iter().filter_map(|place| mutation_of(code, place)).sorted().dedup().collect();
        self.mutations.borrow_mut().insert((var, file), mutations.clone());
        mutations
    }

    /// Whether a statement assigns a new value to a variable, as opposed to changing the object in it.
    pub(super) fn replaces(&self, mutation: NodeKey) -> bool {
        let Node::Assign { target, .. } = self.resolver[mutation] else { return false };
        let is_pattern = matches!(self.resolver[mutation.to(target)], Node::Tuple(_) | Node::Composite { .. });
        is_pattern || self.named_variable(mutation.to(target)).is_some()
    }

    /// Whether an assignment computes the new value of `var` from its old one, as `n = n + 1` and `n += 1` do.
    fn builds_on(&self, assignment: NodeKey, var: VarKey) -> bool {
        let Node::Assign { op: None, value, .. } = self.resolver[assignment] else { return true };
        let mut parts = self.resolver.code(assignment.file).descendants(value);
        parts.any(|part| self.named_variable(assignment.to(part)) == Some(var))
    }

    /// When the statement `mutation` runs relative to `at`. Returns `None` if it cannot have run yet.
    fn timing(&self, var: VarKey, mutation: NodeKey, at: NodeKey) -> Option<Timing> {
        let code = self.resolver.code(at.file);
        let mut outwards = std::iter::successors(Some(at.id), |&node| code.site(code.owner(node)));
        let beside = outwards.find(|&node| mutation.file == at.file && code.owner(node) == code.owner(mutation.id));
        let Some(place) = beside else { return Some(Timing::Elsewhere) };
        let encloses = |outer: NodeId, inner: NodeId| code.ancestors(inner).any(|ancestor| ancestor == outer);
        // A node is numbered after its parts and after the statements before it.
        if mutation.id < place {
            let surely = code
                .parent(mutation.id)
                .is_some_and(|block| matches!(code[block], Node::Block(_)) && encloses(block, place));
            return Some(if place == at.id { Timing::Before { surely } } else { Timing::Outside { surely } });
        }
        let outlives = |enclosing_loop: NodeId| match self.resolver[var].origin {
            Origin::Value(first) | Origin::Element(first) | Origin::Key(first) => {
                var.file != at.file || !encloses(enclosing_loop, first)
            }
            _ => true,
        };
        let mut loops =
            code.ancestors(place).filter(|&node| matches!(code[node], Node::Loop { .. } | Node::Each { .. }));
        if loops.any(|enclosing_loop| encloses(enclosing_loop, mutation.id) && outlives(enclosing_loop)) {
            return Some(Timing::Around);
        }
        // The variable is read in a nested function, which may be called after this later assignment.
        (place != at.id && self.replaces(mutation)).then_some(Timing::Elsewhere)
    }
}

impl Timing {
    fn rank(self) -> u8 {
        match self {
            Timing::Outside { .. } => 0,
            Timing::Elsewhere => 1,
            Timing::Before { .. } => 2,
            Timing::Around => 3,
        }
    }
}

/// The assignment or call that may change what is at `place` or inside it.
fn mutation_of(code: &FileIr, place: NodeId) -> Option<NodeId> {
    if let Some(assignment) = code.assignment_to(place) {
        return Some(assignment);
    }
    let parent = code.parent(place)?;
    match code[parent] {
        Node::Member { object, .. } | Node::Index { object, .. } if object == place => mutation_of(code, parent),
        Node::Unary { op: UnaryOp::Dereference, .. } => mutation_of(code, parent),
        Node::Unary { op: UnaryOp::AddressOf, .. } => {
            code.parent(parent).filter(|&call| matches!(code[call], Node::Call { .. }))
        }
        Node::Call { callee, .. } if callee == place => matches!(code[place], Node::Member { .. }).then_some(parent),
        // A call whose result is dropped is made for its effect, which may be on an argument.
        Node::Call { .. } => code.parent(parent).filter(|&block| matches!(code[block], Node::Block(_))).map(|_| parent),
        _ => None,
    }
}
