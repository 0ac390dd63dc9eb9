//! What a stand-in does. A member that it was not given is a lead to giving it one.

use lacuna_ir::{NodeId, NodeKey, PrimitiveKind, Sym};
use lacuna_language::behaviour::{Nullability, Sample};
use lacuna_semantic::resolve::{Ty, alternatives};

use super::{BranchInput, Data, Exit, Flow, PathExecutor, Source, Value};
use crate::inputs::{Addition, Slot};
use crate::names::inherited_result;

/// A call of a stand-in's method.
#[derive(Clone)]
pub struct MockCall {
    pub mock: Slot,
    pub name: Sym,
    pub at: NodeKey,
    /// None if they are spread from a list that is not known.
    pub args: Option<Vec<Value>>,
    /// As against what builds the subject's inputs.
    pub is_by_subject: bool,
}

impl PathExecutor<'_> {
    pub(super) fn call_mock(&mut self, node: NodeKey, mock: &Value, name: Sym, args: &[NodeId]) -> Flow {
        let is_answered = mock.data.object().is_some_and(|object| object.field(name).is_some());
        if is_answered || self.behaviour.mock_library.is_none() {
            let answer = self.ask_mock(mock, name, true)?;
            let Data::Stub(result) = &answer.data else { return self.call_value(node, node, &answer, None, args) };
            self.note_call(node, mock, name, args)?;
            return Ok((**result).clone());
        }
        self.note_call(node, mock, name, args)?;
        let inherited = || inherited_result(self.resolver, mock.data.object()?.ty?, name).filter(|_| args.len() == 1);
        let ty = match self.resolver.ty(node) {
            Ty::Unknown | Ty::Library(_) if let Some(ty) = inherited() => {
                // What the library makes up for a generic result is of no use to the caller.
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
                // Null is no answer there, so the library makes something up.
                _ if self.behaviour_at(node).nullability == Nullability::Enforced => Data::Unknown,
                _ => self.empty(&ty),
            },
        };
        self.want_answer(mock, name, true);
        Ok(data.computed())
    }

    fn note_call(&mut self, at: NodeKey, mock: &Value, name: Sym, args: &[NodeId]) -> Flow<()> {
        let args = self.all(at, args)?;
        if let Source::Input(mock) = mock.source {
            self.calls.push(MockCall { mock, name, at, args, is_by_subject: self.in_subject });
        }
        Ok(())
    }

    /// What a library's mock returns for a type that is no primitive.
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

    pub(super) fn ask_mock(&mut self, mock: &Value, name: Sym, is_call: bool) -> Flow {
        match mock.data.object().and_then(|object| object.field(name)) {
            Some(answer) => {
                self.answers.extend(mock.source.slot().map(|slot| slot.addition(&Addition::Answer { name, is_call })));
                Ok(answer)
            }
            None if self.behaviour.mock_library.is_some() => Ok(Value::default()),
            None => {
                self.want_answer(mock, name, is_call);
                Err(Exit::Fail(format!("no stand-in could be given `{name}`")))
            }
        }
    }

    fn want_answer(&mut self, mock: &Value, name: Sym, is_call: bool) {
        if let Source::Input(of) = mock.source {
            self.lead(mock, Vec::new());
            let (slot, choice) = Addition::Answer { name, is_call }.to(of);
            self.leads.push(BranchInput { slot, tries: vec![choice], is_derived: false });
        }
    }
}
