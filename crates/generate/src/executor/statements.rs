//! Executes statements: blocks, branches, loops and exception handlers.

use lacuna_ir::{Jump, Mark, Node, NodeId, NodeKey, Origin, PrimitiveKind, VarKey};
use lacuna_language::behaviour::{ErrorStyle, Nullability};
use lacuna_language::library::Family;
use lacuna_semantic::resolve::{Ty, simple_name};

use super::scopes::listed;
use super::{Data, Exit, Flow, PathExecutor, Point, Source, Value};

/// How many iterations of a loop are executed while its condition is unknown.
const MAX_GUESSED_ITERATIONS: u32 = 1;

impl PathExecutor<'_> {
    pub(super) fn statement(&mut self, node: NodeKey) -> Flow {
        match self.node(node) {
            Node::Block(statements) => {
                for &statement in statements {
                    let value = self.evaluate(node.to(statement))?;
                    if self.is_value_of_block(node.to(statement)) {
                        return Ok(value);
                    }
                }
            }
            Node::Let { vars, value } => self.declare(node, vars, *value)?,
            Node::If { condition, then, otherwise } => {
                let condition = self.evaluate(node.to(*condition))?;
                if let Some(branch) = if self.holds(&condition) { Some(*then) } else { *otherwise } {
                    return self.evaluate(node.to(branch));
                }
            }
            Node::Match { subject, arms } => return self.execute_match(node, *subject, arms),
            Node::Loop { condition, step, body } => self.repeat(node, *condition, *step, *body)?,
            Node::Each { over, body } => self.each(node.to(*over), node.to(*body))?,
            Node::Other(parts)
                if let [value @ .., _jump] = &parts[..]
                    && let Some(function) = self.left_past_lambda(node) =>
            {
                let value = value.first().map(|&value| self.evaluate(node.to(value))).transpose()?;
                return Err(Exit::ReturnFrom(function, value.unwrap_or(Data::Undefined.constant())));
            }
            Node::Return(Some(value)) => {
                let value = self.evaluate(node.to(*value))?;
                self.note_failure(node);
                self.note_result(node, &value);
                let function = node.to(self.resolver.code(node.file).owner(node.id));
                if self.observes_usage() && self.resolver[function].returns.is_some() {
                    self.note_wanted_type(&value, &super::settled(&self.resolver.result(function)));
                }
                if matches!(value.data, Data::Null) {
                    self.unbox(node, &self.resolver.result(function), &value)?;
                }
                return Err(Exit::Return(value));
            }
            Node::Return(None) => return Err(Exit::Return(self.named_results(node))),
            Node::Yield(value) => return Err(Exit::Yield(self.evaluate(node.to(*value))?)),
            Node::Throw(error) => {
                let is_new = matches!(self.node(node.to(*error)), Node::New { .. })
                    || self.behaviour.error_style == ErrorStyle::ReturnedValue;
                let error = self.as_message(is_new, |this| this.evaluate(node.to(*error)))?;
                self.note_failure(node);
                return Err(Exit::Throw(error));
            }
            Node::Jump(jump) => return Err(Exit::Jump(*jump)),
            Node::Try { body, handlers } => return self.execute_try(node, *body, handlers),
            Node::Assert { condition, .. } => {
                let condition = self.evaluate(node.to(*condition))?;
                // Assertions may be turned off when the tests run, so a test cannot expect this failure.
                if !self.holds(&condition) {
                    return self.fail(node, &condition);
                }
            }
            Node::Later { call, is_concurrent: true } if self.is_scenario() => {
                self.start_goroutine(node, node.to(*call))?
            }
            _ if let Some((channel, value)) = self.as_send(node) => self.send(node, channel, value)?,
            Node::Later { call, .. } => self.frame.deferred.borrow_mut().push(node.to(*call)),
            // `void call()` starts a call and drops its result.
            Node::Other(only)
                if let [call] = only[..]
                    && self.resolver.program.text(node).starts_with("void ") =>
            {
                self.evaluate(node.to(call))?;
                return Ok(Data::Undefined.constant());
            }
            _ => drop(self.doubt(format!("{} cannot be followed", self.quote(node)))),
        }
        Ok(Value::default())
    }

    /// Runs `work`. With `is_message` it builds an error's message, so it records no branch inputs. Its doubts
    /// count only if it calls a mock, which answers null wherever the test lacks a stub.
    pub(super) fn as_message<T>(&mut self, is_message: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.in_message;
        self.in_message |= is_message;
        let calls = self.trace.calls.len();
        let result = work(self);
        self.in_message = outer;
        if is_message && !outer {
            let has_called_mock = self.trace.calls.len() > calls && self.behaviour.mock_library.is_some();
            if let Some(reason) = self.doubt_in_message.take().filter(|_| has_called_mock) {
                self.doubt(reason);
            }
        }
        result
    }

    /// The result of a bare `return`. Lowering declares named results in the body's first statement.
    fn named_results(&mut self, node: NodeKey) -> Value {
        let code = self.resolver.code(node.file);
        let function = code.owner(node.id);
        let first = code.statements(function).first().map(|&first| &code[first]);
        match first {
            Some(Node::Let { vars, .. }) if self.behaviour.named_results && code[function].returns.is_some() => {
                let mut values: Vec<_> = vars.iter().map(|&var| self.local(node.to(var))).collect();
                if values.len() == 1 { values.remove(0) } else { Data::Tuple(values.into()).computed() }
            }
            _ => Data::Undefined.constant(),
        }
    }

    /// Executes a `switch` or a `when`.
    fn execute_match(&mut self, node: NodeKey, subject: Option<NodeId>, arms: &[NodeId]) -> Flow {
        let value = subject.map(|subject| self.subject(node.to(subject))).transpose()?;
        let arms: Vec<_> = arms
            .iter()
            .filter_map(|&arm| match self.node(node.to(arm)) {
                Node::Arm { labels, body } => Some((labels, node.to(*body))),
                _ => None,
            })
            .collect();
        let rejects_null = self.behaviour.enums_are_objects
            && !self.semantics.typing.erased
            && self.behaviour_at(node).nullability != Nullability::Enforced;
        if let Some(value) = value.as_ref().filter(|value| value.data.is_absent() && rejects_null) {
            return self.fail(node, value);
        }
        let earlier_visit = self.tracker.visit;
        let mut taken = None;
        let mut default = None;
        'arms: for (position, (labels, _)) in arms.iter().enumerate() {
            for &label in labels.iter() {
                if *self.node(node.to(label)) == Node::Default {
                    default = Some((position, label));
                } else if self.matches(value.as_ref(), node.to(label))? {
                    taken = Some((position, label));
                    break 'arms;
                }
            }
        }
        // A label that is only compared with has not been reached, if the goal is to take its arm.
        let is_goal = |label: &NodeId| self.goal.is_start && node.to(*label) == self.goal.at;
        if arms.iter().any(|(labels, _)| labels.iter().any(is_goal)) {
            self.tracker.visit = earlier_visit;
        }
        let Some((first, label)) = taken.or(default) else { return Ok(Value::default()) };
        self.note_reached(node.to(label));
        self.note_point(Point::Entered(node.to(label)));
        if let Node::Guarded { label, .. } = self.node(node.to(label)) {
            self.note_reached(node.to(*label));
        }
        for (_, body) in &arms[first..] {
            match self.evaluate(*body) {
                Err(Exit::Jump(Jump::FallThrough)) => {}
                Err(Exit::Yield(value)) => return Ok(value),
                Ok(_) | Err(Exit::Jump(Jump::Break)) => break,
                Err(exit) => return Err(exit),
            }
        }
        Ok(Value::default())
    }

    /// Evaluates the subject of a type test or a switch, and keeps its value for the pattern variables.
    pub(super) fn subject(&mut self, node: NodeKey) -> Flow {
        let value = self.evaluate(node)?;
        self.frame.subjects.borrow_mut().insert(node, (Value::default(), value.clone()));
        Ok(value)
    }

    fn matches(&mut self, subject: Option<&Value>, label: NodeKey) -> Flow<bool> {
        let fits = match (self.node(label), subject) {
            (Node::Guarded { label: inner, condition }, _) => {
                return Ok(self.matches(subject, label.to(*inner))? && self.matches(None, label.to(*condition))?);
            }
            (_, None) => self.evaluate(label)?,
            (Node::Type(_), Some(subject)) => {
                Data::truth(self.passes_type_test(label, subject, &self.resolver.named_ty(label))).computed()
            }
            (node, Some(subject)) => {
                let wanted = match self.variant_named(subject, node) {
                    Some(variant) => self.global(variant),
                    None => self.evaluate(label)?,
                };
                self.note_comparison(subject, &wanted);
                Data::truth(self.are_equal(subject, &wanted)).computed()
            }
        };
        Ok(self.holds(&fits))
    }

    /// The enum constant that a label names without its type, as in `case RED`.
    fn variant_named(&self, subject: &Value, label: &Node) -> Option<VarKey> {
        let Node::Name { name, .. } = label else { return None };
        let ty = subject.data.object().filter(|object| object.is_variant())?.ty?;
        let fields =
            self.resolver.ancestors(ty).flat_map(|ty| self.resolver[ty].fields.iter().map(move |&id| ty.to(id)));
        fields.into_iter().find(|&field| self.resolver[field].name == *name)
    }

    fn repeat(&mut self, node: NodeKey, condition: Option<NodeId>, step: Option<NodeId>, body: NodeId) -> Flow<()> {
        let spans = self.resolver.program.spans(node.file);
        let mut skips_test = condition.is_some_and(|condition| spans[body].start < spans[condition].start);
        let mut guessed_rounds = 0;
        loop {
            if let Some(condition) = condition.filter(|_| !std::mem::take(&mut skips_test)) {
                let condition = self.evaluate(node.to(condition))?;
                if condition.data.is_truthy().is_none() {
                    self.doubt("a loop's end is not known".into());
                    guessed_rounds += 1;
                }
                if guessed_rounds > MAX_GUESSED_ITERATIONS || !self.holds(&condition) {
                    return Ok(());
                }
            }
            if !self.round(node.to(body))? {
                return Ok(());
            }
            step.map(|step| self.evaluate(node.to(step))).transpose()?;
        }
    }

    /// Executes one iteration of a loop, and returns whether the loop continues.
    fn round(&mut self, body: NodeKey) -> Flow<bool> {
        match self.evaluate(body) {
            Ok(_) | Err(Exit::Jump(Jump::Continue)) => Ok(true),
            Err(Exit::Jump(Jump::Break)) => Ok(false),
            Err(exit) => Err(exit),
        }
    }

    fn each(&mut self, over: NodeKey, body: NodeKey) -> Flow<()> {
        let collection = self.evaluate(over).map(listed)?;
        self.note_branch_input(&collection, Vec::new());
        let mut keys = Vec::new();
        let is_channel = self.is_channel(over);
        let items = match &collection.data {
            // A loop's only variable is lowered as its key.
            _ if is_channel => {
                keys = self.drain(over, &collection);
                keys.clone()
            }
            data if let Some(items) = data.items() => items,
            Data::Map(table) if let Some(entries) = table.entries.borrow().clone() => {
                match self.semantics.collections.iterates_entries {
                    true if self.semantics.collections.iterates_keys => {
                        entries.into_iter().map(|entry| entry.0).collect()
                    }
                    true => entries.into_iter().map(|(key, value)| Data::list(vec![key, value]).computed()).collect(),
                    false => {
                        if entries.len() > 1 && self.is_scenario() {
                            self.lasting_doubt(format!("the order of {} differs from run to run", self.quote(over)));
                        }
                        let values;
                        (keys, values) = entries.into_iter().unzip();
                        values
                    }
                }
            }
            Data::Null if self.semantics.collections.null_is_empty => Vec::new(),
            Data::Null | Data::Undefined => return self.fail(over, &collection),
            Data::Text(text) if text.is_ascii() => (0..text.len())
                .map(|at| self.character(text, at).from(Source::Computed(collection.source.slot())))
                .collect(),
            _ => {
                self.doubt(format!("what {} holds is not known", self.quote(over)));
                if self.guess() { vec![Value::default()] } else { Vec::new() }
            }
        };
        for (position, item) in items.into_iter().enumerate() {
            let is_counted = !is_channel
                && !self.semantics.collections.iterates_entries
                && matches!(collection.data, Data::List(_) | Data::Text(_));
            let key =
                if is_counted { Some(Data::Int(position as i128).computed()) } else { keys.get(position).cloned() };
            self.frame.subjects.borrow_mut().insert(over, (key.unwrap_or_default(), item));
            let is_of_last_round = |var: VarKey| match self.resolver[var].origin {
                Origin::Element(of) | Origin::Key(of) => var.to(of) == over,
                _ => false,
            };
            self.frame.vars.borrow_mut().retain(|&var, _| !is_of_last_round(var));
            let depth = self.trace.iterating.len();
            self.trace.iterating.extend(collection.source.slot());
            let continues = self.round(body);
            self.trace.iterating.truncate(depth);
            if !continues? {
                break;
            }
        }
        Ok(())
    }

    /// Executes a `try` statement with its `catch` and `finally` blocks.
    fn execute_try(&mut self, node: NodeKey, body: NodeId, handlers: &[NodeId]) -> Flow {
        let is_class = |ty: &Ty| ty.kind() != Some(PrimitiveKind::Any);
        let depth = self.trace.catching.len();
        for &handler in handlers {
            if let Node::Catch { var, .. } = self.node(node.to(handler)) {
                let caught = var.and_then(|var| self.resolver.declared_ty(node.to(var)));
                let caught = caught.filter(is_class).unwrap_or_default();
                self.trace.catching.extend_from_slice(caught.members());
            }
        }
        let mut result = self.evaluate(node.to(body));
        self.trace.catching.truncate(depth);
        let mut is_handled = false;
        for &handler in handlers {
            match (self.node(node.to(handler)), &result) {
                (_, Err(Exit::Fail(_) | Exit::Lost(_))) => break,
                (Node::Catch { var, body }, Err(Exit::Throw(error))) if !is_handled => {
                    let error = error.clone();
                    let var = var.map(|var| node.to(var));
                    let caught = var.and_then(|var| self.resolver.declared_ty(var)).filter(is_class);
                    is_handled = caught.is_none_or(|caught| self.catches(&caught, &error));
                    if is_handled {
                        self.frame.vars.borrow_mut().extend(var.map(|var| (var, error)));
                        result = self.evaluate(node.to(*body));
                    }
                }
                (Node::Catch { .. }, _) => {}
                _ if self.resolver.has_mark(node.to(handler), Mark::OnSuccess) => {
                    if result.is_ok() && !is_handled {
                        result = self.evaluate(node.to(handler));
                    }
                }
                _ => drop(self.evaluate(node.to(handler))?),
            }
        }
        result
    }

    fn catches(&mut self, caught: &Ty, error: &Value) -> bool {
        let fits: Vec<_> = caught
            .members()
            .iter()
            .map(|ty| self.is_instance(error, ty).or_else(|| self.is_below(error, ty)))
            .collect();
        fits.contains(&Some(true)) || (fits.contains(&None) && self.holds(&Data::Opaque(Family::Scalar).computed()))
    }

    /// Whether a library's class is among the bases of an error, if all of those are known.
    fn is_below(&self, error: &Value, class: &Ty) -> Option<bool> {
        let Ty::Foreign(wanted, _) = class else { return None };
        let base = match &error.data {
            Data::Error { path, .. } => *path,
            data => *self.resolver.foreign_supertypes(data.object()?.ty?).first()?,
        };
        let collaborators = self.behaviour.collaborators;
        let (base, general) = (simple_name(base), simple_name(collaborators.general_error.into()));
        let is_known =
            collaborators.direct_errors.contains(&base) || base == general && !collaborators.direct_errors.is_empty();
        is_known.then(|| [base, general].contains(&simple_name(*wanted)))
    }
}
