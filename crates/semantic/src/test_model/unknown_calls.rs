//! Decides whether a call that no table describes may fail a test.

use lacuna_ir::{Node, NodeId, NodeKey, Origin, Sym, sym};

use super::name_hints::NameHints;
use super::unread_helpers::{may_be_cut_off, may_be_hidden_in_own_file};
use super::{Assertions, meaning, testing};
use crate::resolve::{Callee, Symbol, Ty, alternatives};

impl Assertions<'_, '_> {
    /// Whether a call whose code is not visible may fail the test, for example because it gets the test's handle (such
    /// as Go's `t`) or is named like a check.
    pub(super) fn may_assert(&self, call: NodeKey, args: &[NodeId]) -> bool {
        let resolver = self.resolver;
        let code = resolver.code(call.file);
        let (Node::Call { callee, .. } | Node::New { class: callee, .. }) = code[call.id] else { return false };
        let callee = match code[callee] {
            Node::Instantiate { generic, .. } => generic,
            _ => callee,
        };
        let written = code[callee].last_name().unwrap_or_default();
        let NameHints { name, is_named_like_check, fails_if_not_found, .. } = self.hints(written);
        let takes_handle =
            || args.iter().flat_map(|&arg| code.descendants(arg).take(32)).any(|node| self.is_handle(call.to(node)));
        match resolver.callee(call) {
            Callee::Functions { candidates, .. } => candidates.iter().any(|&function| {
                let is_test_code = resolver.program.role(function.file).is_test_code();
                // gomock's recorder sets expectations that its controller checks.
                name == "expect"
                    || (is_test_code && may_be_cut_off(resolver, call, function))
                    || (is_test_code && resolver[function].body.is_none() && (is_named_like_check || takes_handle()))
                    || (!is_test_code && (name.starts_with("assert") || name.starts_with("expect") || takes_handle()))
            }),
            Callee::Construct { .. } | Callee::Convert(_) => takes_handle(),
            Callee::Library(_)
                if super::look_up(resolver, call, testing(resolver, call.file).declaration).is_some() =>
            {
                !args.iter().any(|&arg| matches!(resolver.ty(call.to(arg)), Ty::Function(_)))
            }
            Callee::Library(_) | Callee::Unknown if may_be_hidden_in_own_file(resolver, call.to(callee)) => true,
            Callee::Library(_) => {
                is_named_like_check
                    || fails_if_not_found
                    || takes_handle()
                    || self.is_inherited_from_library(call.to(callee))
                    || self.is_member_of_checker(call)
            }
            Callee::Unknown => {
                is_named_like_check
                    || fails_if_not_found
                    || takes_handle()
                    || self.is_given_function(call.to(callee))
                    || self.is_member_of_checker(call)
            }
        }
    }

    fn hints(&self, name: Sym) -> NameHints {
        *self.name_hints.borrow_mut().entry(name).or_insert_with(|| NameHints::of(name))
    }

    /// Whether a call is a statement whose module or receiver is named for assertions, as in `assert.is(a, b)` or a
    /// method of a class from `aws-cdk-lib/assertions`. A link in a known assertion's chain does not count.
    fn is_member_of_checker(&self, call: NodeKey) -> bool {
        let code = self.resolver.code(call.file);
        let user = code.ancestors(call.id).find(|&outer| !matches!(code[outer], Node::Await(_)));
        if !user.is_some_and(|user| matches!(code[user], Node::Block(_) | Node::Return(_))) {
            return false;
        }
        let before = |&node: &NodeId| match code[node] {
            Node::Member { object, .. } => Some(object),
            _ => code.callee(node),
        };
        let chain = || std::iter::successors(code.callee(call.id), before);
        let is_checker = |name: Sym| self.hints(name).is_named_like_checker;
        let is_in_checker = |path: Sym| is_checker(sym(path.split('(').next().unwrap_or_default()));
        let is_named_so = chain().skip(1).filter_map(|node| code[node].last_name()).any(is_checker)
            || matches!(self.resolver.callee(call), Callee::Library(path) if alternatives(path).into_iter().all(is_in_checker));
        is_named_so
            && chain().all(|node| meaning(self.resolver, call.to(node)).is_none_or(|known| !known.starts_chain()))
    }

    fn is_handle(&self, node: NodeKey) -> bool {
        let code = self.resolver.code(node.file);
        let is_receiver = code.parent(node.id).is_some_and(|parent| matches!(code[parent], Node::Member { .. }));
        let handles = testing(self.resolver, node.file).handles;
        !is_receiver
            && matches!(code[node.id], Node::Name { .. } | Node::Member { .. } | Node::Call { .. })
            && self.resolver.library_path(node).is_some_and(|path| {
                handles.contains(&path.as_str()) || path.ends_with(".T()") || path.ends_with("GinkgoT()")
            })
    }

    /// Whether a callee may be inherited from a library's test base class, whose checks can have any name.
    fn is_inherited_from_library(&self, callee: NodeKey) -> bool {
        let code = self.resolver.code(callee.file);
        let Node::Name { name, .. } = code[callee.id] else { return false };
        let class =
            code.enclosing_type(code.owner(callee.id)).filter(|_| self.resolver.semantics(callee.file).implicit_this);
        self.resolver.import_of(callee.file, name).is_none()
            && class.is_some_and(|class| !self.resolver.foreign_supertypes(callee.to(class)).is_empty())
    }

    /// Whether a callee comes from a parameter, a table's row or a module that was not found.
    fn is_given_function(&self, callee: NodeKey) -> bool {
        match (&self.resolver[callee], self.resolver.symbol(callee)) {
            (Node::Name { .. }, None) => true,
            (_, Some(Symbol::Var(var))) => {
                let variable = &self.resolver[var];
                self.resolver.program.role(var.file).is_test_code()
                    && (matches!(variable.origin, Origin::Argument(_) | Origin::Var(_) | Origin::Element(_))
                        || variable.parent.as_type().is_some())
            }
            _ => false,
        }
    }
}
