//! Derives the request and the expected response of a handler that gets both as arguments.

use lacuna_ir::exchange::{ContextValue, Incoming, Reply, ReplyBody};
use lacuna_ir::{Literal, Term};

use super::checks::is_telling;
use super::expected::Observer;
use crate::executor::{ContextKey, StoredValue, usual_method};
use crate::inputs::Signature;

impl Observer<'_, '_> {
    /// The request that the function has read. `None` if a test cannot name one of its context values.
    pub fn incoming(&self, signature: &Signature) -> Option<Incoming> {
        let exchange = &self.trace.exchange;
        let mut incoming = exchange.request.clone();
        incoming.values = exchange.stored.iter().map(|stored| self.context_value(stored)).collect::<Option<_>>()?;
        if incoming.method.is_empty() {
            let has_body = incoming.body.is_some();
            let usual = usual_method(&signature.subject.name.last()).filter(|&method| !has_body || method != "GET");
            incoming.method = usual.unwrap_or(if has_body { "POST" } else { "GET" }).into();
        }
        Some(incoming)
    }

    fn context_value(&self, StoredValue { is_in_handler, key, slots }: &StoredValue) -> Option<ContextValue> {
        let (setter, key) = match key {
            ContextKey::Setter(function) => (Some(self.names.function(*function).ok()?), None),
            ContextKey::Library(path) => (Some(self.names.library(*path)?), None),
            ContextKey::Text(text) => (None, Some(Term::untyped(Literal::Text(text.as_str().into())))),
            ContextKey::Constant(var) => (None, Some(Term::Constant(self.names.variable(*var).ok()?))),
            ContextKey::Empty(ty) => {
                (None, Some(Term::Record { ty: self.names.spelled(ty).ok()?, fields: Vec::new() }))
            }
        };
        let args = key.map(Some).into_iter().chain(slots.iter().map(|slot| self.values.terms.get(slot).cloned()));
        Some(ContextValue { is_in_handler: *is_in_handler, setter, args: args.collect::<Option<_>>()? })
    }

    /// The response, if the function has one. A handler that succeeds without writing anything answers with status 200.
    pub fn reply(&mut self, signature: &Signature, has_failed: bool) -> Option<Reply> {
        let written = &self.trace.exchange.response;
        let can_respond = self
            .trace
            .inputs
            .values()
            .filter_map(|input| input.data.exchange_part())
            .any(|kind| !kind.ends_with("Request"));
        // A function that does nothing visible would also pass with that status.
        let has_effect = written.continues.is_some()
            || written.body.is_some()
            || !(written.headers.is_empty() && written.values.is_empty() && self.trace.calls.is_empty());
        let is_handler = can_respond && has_effect && !has_failed && signature.results.is_empty();
        let status = written.status.or(is_handler.then_some(200))?;
        let error = match &written.errors[..] {
            [only] => Some(self.failure(only)).filter(|it| is_telling(&lacuna_ir::scenario::Check::Fails(it.clone()))),
            _ => None,
        };
        let headers = written.headers.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?)));
        // A response with one of these statuses has no body, whatever was written.
        let body = written.body.clone().filter(|_| ![204, 304].contains(&status)).unwrap_or(ReplyBody::Unknown);
        let values = written.values.iter().map(|(key, value, ty)| (key.clone(), self.expected(value, ty)));
        let values = values.filter(|(_, value)| value.term().is_some()).collect();
        let (is_sent, continues) = (written.is_sent, written.continues);
        Some(Reply { status, is_sent, headers: headers.collect(), body, error, continues, values })
    }
}
