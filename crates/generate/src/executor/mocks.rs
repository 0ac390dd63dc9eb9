//! Executes calls of mocks. A scenario's calls go on to `stubs`, which builds each answer when it is needed. A row is
//! one expression, whose mocks need their stubs in advance, so there the search is told to add each that is missing.

use lacuna_ir::{NodeId, NodeKey, PrimitiveKind, Sym};
use lacuna_language::behaviour::{Nullability, Sample};
use lacuna_semantic::resolve::{Ty, alternatives};

use super::{Data, Exit, Flow, PathExecutor, Source, Value};
use crate::inputs::Addition;
use crate::names::inherited_result;

impl PathExecutor<'_> {
    pub(super) fn call_mock(&mut self, node: NodeKey, mock: &Value, name: Sym, args: &[NodeId]) -> Flow {
        if self.is_scenario() {
            let code = self.resolver.code(node.file);
            let values = self.arguments(node, &args.iter().map(|&arg| code.unnamed(arg)).collect::<Vec<_>>())?;
            return self.call_stub(node, mock, name, args, values);
        }
        self.has_called_mock = true;
        let is_stubbed = mock.data.object().is_some_and(|object| object.field(name).is_some());
        if is_stubbed || self.behaviour.mock_library.is_none() {
            let stub = self.read_stub(mock, name, true)?;
            let Data::Stub(result) = &stub.data else { return self.call_value(node, node, &stub, None, args) };
            self.all(node, args)?;
            return Ok((**result).clone());
        }
        self.all(node, args)?;
        let inherited = || inherited_result(self.resolver, mock.data.object()?.ty?, name).filter(|_| args.len() == 1);
        let ty = match self.resolver.ty(node) {
            Ty::Unknown | Ty::Library(_) if let Some(ty) = inherited() => {
                // The default that the mock library invents for a generic result may fail the caller's cast.
                if self.behaviour_at(node).nullability == Nullability::Enforced {
                    self.may_fail(node);
                }
                ty
            }
            ty => ty,
        };
        let data = match ty {
            Ty::Unknown | Ty::Library(_) => return Ok(Value::default()),
            ty => match ty.kind() {
                Some(PrimitiveKind::Void) => return Ok(Value::default()),
                Some(PrimitiveKind::Bool) => Data::Bool(false),
                Some(PrimitiveKind::Int { .. } | PrimitiveKind::Char) => Data::Int(0),
                Some(PrimitiveKind::Float { .. }) => Data::Float(0.0),
                // The type does not allow null, so the mock library invents a value.
                _ if self.behaviour_at(node).nullability == Nullability::Enforced => Data::Unknown,
                _ => self.empty(&ty),
            },
        };
        self.request_stub(mock, name, true);
        Ok(data.computed())
    }

    /// The default that a mock library returns for a type that is not primitive.
    fn empty(&self, ty: &Ty) -> Data {
        let Ty::Foreign(path, _) = ty else { return Data::Null };
        match alternatives(*path).iter().find_map(|path| (self.behaviour.sample)(path)) {
            Some(Sample::List) => Data::list(Vec::new()),
            Some(sample @ (Sample::Set | Sample::Map)) => Data::table(Vec::new(), sample == Sample::Set, false),
            Some(Sample::Optional(..)) => Data::Optional(None),
            Some(Sample::Duration) => Data::Int(0),
            _ => Data::Null,
        }
    }

    /// Reads the stub of a mock's member. `is_call` says whether the code calls the member or only reads it. If there
    /// is no stub, a library's mock returns an unknown value, and a hand-written mock fails.
    pub(super) fn read_stub(&mut self, mock: &Value, name: Sym, is_call: bool) -> Flow {
        self.trace.wired_mocks.extend(mock.source.slot().filter(|_| !self.in_subject));
        match mock.data.object().and_then(|object| object.field(name)) {
            Some(stub) => {
                self.used_stubs.extend(mock.source.slot().map(|slot| slot.addition(&Addition::Stub { name, is_call })));
                Ok(stub)
            }
            None if self.observes_usage()
                && let Some(slot) = mock.data.object().and_then(|object| object.input.get()) =>
            {
                self.trace.unset_reads.push((slot, name));
                Ok(Data::Undefined.constant())
            }
            None if self.is_scenario() => Ok(self.lasting_doubt(format!("it reads `{name}` from a mock"))),
            None if self.behaviour.mock_library.is_some() => Ok(Value::default()),
            None => {
                self.request_stub(mock, name, is_call);
                Err(Exit::Fail(format!("no mock could be given `{name}`")))
            }
        }
    }

    /// Suggests to the search that it add a stub for this member.
    fn request_stub(&mut self, mock: &Value, name: Sym, is_call: bool) {
        if let Source::Input(of) = mock.source {
            self.note_branch_input(mock, Vec::new());
            let (slot, choice) = Addition::Stub { name, is_call }.to(of);
            self.push_branch_input(slot, vec![choice], false);
        }
    }
}
