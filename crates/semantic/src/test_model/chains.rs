//! Reads a fluent assertion such as `expect(a).not.toBe(b)` from its start to its end.

use lacuna_ir::{FileIr, Node, NodeId, NodeKey};
use lacuna_language::testing::{Check, Link};

use super::claims::{Claim, of_matcher, simplify};
use super::promises::{is_dropped, is_floating, is_unused};
use super::{Assertion, Effect, testing};
use crate::resolve::Resolver;

pub struct Chain<'a, 'p> {
    resolver: &'a Resolver<'p>,
    link: fn(&str, Option<usize>) -> Link,
    subject: Option<NodeKey>,
    claims: Vec<Claim>,
    negated: bool,
    rejects: bool,
    is_promise: bool,
    ends_uncalled: bool,
}

impl<'a, 'p> Chain<'a, 'p> {
    /// Reads the chain that starts at a call. `claims` are those that the call makes by itself.
    pub fn read(
        resolver: &'a Resolver<'p>,
        start: NodeKey,
        link: fn(&str, Option<usize>) -> Link,
        claims: Vec<Claim>,
    ) -> Assertion {
        let subject = match &resolver[start] {
            Node::Call { args, .. } => args.first().map(|&arg| start.to(arg)),
            _ => None,
        };
        let mut chain = Chain {
            resolver,
            link,
            subject,
            claims,
            negated: false,
            rejects: false,
            is_promise: false,
            ends_uncalled: false,
        };
        let end = chain.follow(start);
        let code = resolver.code(start.file);
        let is_discarded = is_unused(code, end.id) || is_awaited_only(code, end.id);
        let effect = if is_discarded && chain.ends_uncalled {
            Effect::Uncalled
        } else if is_discarded && chain.claims.is_empty() {
            Effect::NoMatcher
        } else if chain.is_promise && is_floating(resolver, end) {
            Effect::NotAwaited
        } else {
            Effect::Complete
        };
        // An unfinished chain that is passed on may be finished by its recipient.
        if chain.claims.is_empty() {
            chain.claims.push(Claim::bare(Check::Other));
        }
        Assertion { at: end, claims: chain.claims, effect, through: None }
    }

    /// Reads the links after `node`, and returns the last one.
    fn follow(&mut self, mut node: NodeKey) -> NodeKey {
        let code = self.resolver.code(node.file);
        while let Some(member) = code.parent(node.id)
            && let Node::Member { name, .. } = code[member]
        {
            let callee =
                code.parent(member).filter(|&outer| matches!(code[outer], Node::Instantiate { .. })).unwrap_or(member);
            let call = code.parent(callee).and_then(|call| match &code[call] {
                Node::Call { callee: called, args } if *called == callee => Some((call, &args[..])),
                _ => None,
            });
            node = node.to(call.map_or(member, |call| call.0));
            // Chai as Promised reports to `done` through `notify`.
            if name == "notify" || testing(self.resolver, node.file).promises.continuations.contains(&name.as_str()) {
                self.is_promise = false;
                break;
            }
            let argument = call.and_then(|(_, args)| args.first()).map(|&arg| node.to(arg));
            self.take((self.link)(&name, call.map(|call| call.1.len())), argument);
        }
        node
    }

    fn take(&mut self, link: Link, argument: Option<NodeKey>) {
        self.ends_uncalled = link == Link::Uncalled;
        self.is_promise |= matches!(link, Link::Resolves | Link::Rejects | Link::ChecksLater(_));
        let claim = match (link, argument) {
            (Link::Negates, _) => return self.negated = !self.negated,
            (Link::Narrows, _) => return self.subject = None,
            (Link::Rejects, _) => return self.rejects = true,
            (Link::Passive | Link::Resolves | Link::Uncalled, _) => return,
            (Link::Checks(check) | Link::ChecksLater(check), expected) => {
                Claim { check, actual: self.subject, expected }
            }
            (Link::Matches | Link::MatchesNot, Some(matcher)) => of_matcher(self.resolver, self.subject, matcher, None),
            (Link::Matches | Link::MatchesNot, None) => Claim::bare(Check::Other),
        };
        let signed = match self.negated != (link == Link::MatchesNot) {
            _ if self.rejects => Claim { check: Check::Fails, ..claim },
            true => claim.negated(self.resolver),
            false => claim,
        };
        self.claims.extend(simplify(self.resolver, signed));
        // After `property("a")`, the chain is about that property.
        if claim.check == Check::Present && argument.is_some() {
            self.subject = None;
        }
    }
}

/// Whether a node is awaited and then discarded, as in `await expect(promise).resolves;`.
fn is_awaited_only(code: &FileIr, node: NodeId) -> bool {
    code.parent(node).is_some_and(|parent| matches!(code[parent], Node::Await(_)) && is_dropped(code, parent))
}
