//! Notes what a real run needs to know about the parts of a path that the executor cannot follow: which inputs went into
//! them, and whether the run would show anything that holds on another day or machine.

use lacuna_ir::{Modifiers, Node, NodeKey, Origin, Sym, VarKey};
use lacuna_language::testing::Ambient;
use lacuna_semantic::resolve::{Callee, alternatives};
use lacuna_semantic::test_model;

use super::{Data, Flow, PathExecutor, Source, Value};
use crate::inputs::Slot;

/// How many fields of an object are filled because a library reads it.
const MAX_FIELDS: usize = 12;
const MAX_NESTING: usize = 2;

#[derive(Default)]
pub struct Unknowns {
    /// The inputs that went into a library's call or an unknown condition, in order.
    pub inputs: Vec<Slot>,
    /// The code reads the real time, if only to store it.
    pub reads_clock: bool,
    /// The code computes with the real time.
    pub uses_clock: bool,
    pub uses_random_numbers: bool,
    /// Why not even a run can tell whether a test of this path always passes.
    pub instability: Option<String>,
}

impl PathExecutor<'_> {
    fn is_recording(&self) -> bool {
        self.answers.is_some_and(|answers| answers.is_recording())
    }

    /// Records a doubt that a passing run does not remove.
    pub(super) fn lasting_doubt(&mut self, reason: String) -> Value {
        self.trace.unknowns.instability.get_or_insert(reason.clone());
        self.doubt(reason)
    }

    /// Notes whether an expression reads the clock, random numbers or the outside world.
    pub(super) fn note_surroundings(&mut self, node: NodeKey) {
        let is_call = matches!(self.node(node), Node::Call { .. } | Node::New { .. });
        if !self.is_recording() || !(is_call || matches!(self.node(node), Node::Member { .. })) {
            return;
        }
        let probing = self.resolver.program.language(node.file).probing();
        let outside = probing.map_or(&[][..], |it| it.outside_world);
        let is_outside = |path: &Sym| probing.is_some_and(|it| it.reads_outside_world(path));
        let used = match is_call.then(|| (test_model::ambient(self.resolver, node), self.resolver.callee(node))) {
            Some((Some(Ambient::Clock), _)) => {
                self.trace.unknowns.reads_clock = true;
                self.trace.unknowns.uses_clock |= !self.is_only_stored(node);
                None
            }
            Some((Some(Ambient::RandomNumber), _)) => {
                self.trace.unknowns.uses_random_numbers = true;
                None
            }
            Some((_, Callee::Library(path))) => alternatives(path).into_iter().find(is_outside).map(|it| it.as_str()),
            Some(_) => None,
            // Some state, such as `process.env`, is read without a call.
            None => outside.iter().copied().find(|&path| path == self.resolver.program.text(node)),
        };
        if let Some(path) = used {
            let reason = format!("its result may differ between runs, as it uses `{path}`");
            self.trace.unknowns.instability.get_or_insert(reason);
        }
    }

    /// Notes whether a global variable's initializer reads the clock, random numbers or the outside world.
    pub(super) fn note_initializer(&mut self, var: VarKey) {
        let Origin::Value(value) = self.resolver[var].origin else { return };
        if self.is_recording() {
            self.resolver.code(var.file).descendants(value).for_each(|node| self.note_surroundings(var.to(node)));
        }
    }

    /// Whether a reading of the clock goes straight into a field, where two runs tell it from the other fields.
    fn is_only_stored(&self, reading: NodeKey) -> bool {
        let code = self.resolver.code(reading.file);
        let Some(user) = code.parent(reading.id) else { return false };
        let method = code.callee(user).and_then(|callee| code[callee].last_name()).unwrap_or_default();
        let is_setter =
            method.starts_with("set") || ["At", "Date", "Time", "stamp"].iter().any(|it| method.ends_with(it));
        match code[user] {
            Node::Assign { target, .. } => !matches!(code[target], Node::Name { binding: Some(_), .. }),
            Node::Entry { .. } => true,
            Node::Call { .. } | Node::New { .. } => match self.resolver.callee(reading.to(user)) {
                Callee::Construct { .. } => true,
                Callee::Functions { .. } => is_setter,
                _ => false,
            },
            _ => false,
        }
    }

    /// Notes the input that an unknown condition comes from.
    pub(super) fn note_unknown_condition(&mut self, condition: &Value) {
        if self.is_recording() {
            self.trace.unknowns.inputs.extend(condition.source.slot());
        }
    }

    /// Prepares for a real run of the library's call at `node`. The library may read any field of its operands, and may
    /// call a function among them, whose mocks then need stubs. The run shows whether it does.
    pub(super) fn hand_to_library(&mut self, node: NodeKey, receiver: Option<&Value>, operands: &[Value]) -> Flow<()> {
        if !self.is_recording() || !self.in_subject {
            return Ok(());
        }
        for operand in receiver.into_iter().chain(operands) {
            self.trace.unknowns.inputs.extend(operand.source.slot());
            self.want_all_fields(operand, 0);
        }
        let elements = receiver.into_iter().chain(operands).find_map(|operand| operand.data.items());
        for operand in operands {
            let Data::Closure(function, _) = operand.data else { continue };
            if self.is_self_contained(function) || !self.guess() {
                continue;
            }
            for first in elements.clone().unwrap_or_else(|| vec![Value::default()]) {
                let args = std::iter::once(first).chain(std::iter::repeat(Value::default()));
                self.call_back(node, operand, args.take(self.resolver[function].params.len()).collect())?;
            }
        }
        Ok(())
    }

    pub(super) fn want_all_fields(&mut self, value: &Value, depth: usize) {
        if depth > MAX_NESTING {
            return;
        }
        let Some(object) = value.data.object() else {
            return value.data.items().iter().flatten().for_each(|item| self.want_all_fields(item, depth + 1));
        };
        let Some((slot, class)) = object.input.get().zip(object.ty).filter(|_| !object.is_mock) else { return };
        let resolver = self.resolver;
        let fields = resolver.ancestors(class).flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
        let is_plain = |&field: &lacuna_ir::VarKey| {
            !resolver[field].modifiers.contains(Modifiers::STATIC) && resolver.var_ty(field).core().kind().is_some()
        };
        for name in fields.filter(is_plain).take(MAX_FIELDS).map(|field| resolver[field].name) {
            match object.field(name).map(|field| field.source) {
                Some(Source::Input(own)) => self.trace.input_reads.push(own),
                _ if slot == Slot::RECEIVER || self.trace.has_changed(slot, name) => {}
                _ => self.trace.unset_reads.push((slot, name)),
            }
        }
    }
}
