//! Removes the checks that repeat an earlier one, as when a saved user is also a part of the saved token.

use lacuna_ir::scenario::{Argument, Check, Expected, ExpectedValue};

use crate::verbs::is_query;

/// How many assertions an argument from a request's body may take before they are shortened.
const MAX_BODY_CHECKS: usize = 12;

/// Leaves each object that is checked member by member only at its first place inside the checks.
/// A query that only gets such an object is not verified at all.
pub fn drop_repeated_objects(checks: &mut Vec<Check>) {
    let mut arguments = Vec::new();
    checks.retain(|check| {
        let Check::Called(call, _) = check else { return true };
        let is_known = |arg: &Argument| arg.expected.term().is_none() && arguments.contains(&arg.expected);
        let is_repeated = is_query(&call.method) && !call.args.is_empty() && call.args.iter().all(is_known);
        arguments.extend(call.args.iter().map(|arg| arg.expected.clone()).filter(|it| leaves(it) > 1));
        !is_repeated
    });
    let mut seen = Vec::new();
    for check in checks {
        match check {
            Check::Returns(results) => results.iter_mut().for_each(|result| visit(result, false, &mut seen)),
            Check::State(_, state) => visit(state, false, &mut seen),
            Check::Called(call, _) => call.args.iter_mut().for_each(|arg| visit(&mut arg.expected, false, &mut seen)),
            Check::Fails(_) | Check::Replies(_) | Check::NotCalled(_) | Check::Probe(_) => {}
        }
    }
}

/// Shortens the checks of a long argument that a handler has got from its request's body. A few members show that the
/// body has arrived, and the rest would only test the framework's binding.
pub fn shorten_bound_bodies(checks: &mut [Check]) {
    let args = checks.iter_mut().filter_map(|it| if let Check::Called(call, _) = it { Some(call) } else { None });
    for arg in args.flat_map(|call| &mut call.args).filter(|arg| leaves(&arg.expected) > MAX_BODY_CHECKS) {
        if let ExpectedValue::Object { members, is_complete, .. } = &mut arg.expected.value
            && members.iter().any(|member| leaves(&member.1) == 1)
        {
            members.retain(|member| leaves(&member.1) == 1);
            members.truncate(MAX_BODY_CHECKS / 2);
            *is_complete = false;
        }
    }
}

/// The number of assertions that a value takes.
pub fn leaves(expected: &Expected) -> usize {
    match &expected.value {
        ExpectedValue::Object { members, .. } => members.iter().map(|member| leaves(&member.1)).sum(),
        ExpectedValue::List { items, .. } if expected.term().is_none() => 1 + items.iter().map(leaves).sum::<usize>(),
        _ => 1,
    }
}

/// `is_member` says that the value is a member of an object whose other members are checked too.
fn visit(expected: &mut Expected, is_member: bool, seen: &mut Vec<Expected>) {
    let is_large = matches!(&expected.value, ExpectedValue::Object { members, .. } if members.len() > 1);
    if is_large && is_member && seen.contains(expected) {
        // One member still shows that the object is there, and that it is the right one.
        if let ExpectedValue::Object { members, is_complete, .. } = &mut expected.value {
            members.truncate(1);
            *is_complete = false;
        }
        return;
    }
    seen.extend(is_large.then(|| expected.clone()));
    match &mut expected.value {
        // A complete object is compared with a literal, which needs all its parts.
        ExpectedValue::Object { members, class, is_complete }
            if !*is_complete || class.is_none() && is_named(&expected.ty) =>
        {
            let before = members.clone();
            members.iter_mut().for_each(|member| visit(&mut member.1, true, seen));
            *is_complete &= *members == before;
        }
        ExpectedValue::Wrapped(Some(inner)) => visit(inner, false, seen),
        _ => {}
    }
}

fn is_named(ty: &lacuna_ir::PlanType) -> bool {
    matches!(ty, lacuna_ir::PlanType::Named { kind: Some(lacuna_ir::TypeKind::Class), .. })
}
