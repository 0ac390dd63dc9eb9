//! Adds the checks that show how a path differs from the main one: what the main path does, and this one does not.
//!
//! ```text
//! the main path saves the member      verify(members, never()).save(any())
//! the main path fills `content`       assertThat(result.getContent()).isEmpty()
//! ```

use itertools::Itertools;
use lacuna_ir::PlanType;
use lacuna_ir::scenario::{Access, Argument, Check, Expected, ExpectedValue, MockCall};

use super::planned_test::PlannedTest;
use crate::names::Names;
use crate::verbs::{Verb, is_query};

pub fn check_differences(names: Names, main: &PlannedTest, test: &mut PlannedTest) {
    let skipped = skipped_command(main, test, names.behaviour().boxed_primitives);
    test.checks.extend(skipped.map(Check::NotCalled));
    if let Some(kept) = skipped_change(main, test) {
        let at = test.checks.iter().position(|it| matches!(it, Check::Called(..) | Check::NotCalled(_)));
        test.checks.insert(at.unwrap_or(test.checks.len()), kept);
    }
    check_empty_members(main, test);
    super::ambient::expect_left_empty(main, test);
}

/// Checks the members of the result that the main path fills, and that `test` leaves null, zero or empty.
fn check_empty_members(main: &PlannedTest, test: &mut PlannedTest) {
    let Some(Check::Returns(usual)) = main.checks.first() else { return };
    let Some(Check::Returns(own)) = test.checks.first_mut() else { return };
    let [Expected { value: ExpectedValue::Object { members: filled, class: usual_class, .. }, .. }] = &usual[..] else {
        return;
    };
    let [Expected { value: ExpectedValue::Object { members, class, is_complete: false }, .. }] = &mut own[..] else {
        return;
    };
    let position = |access: Access| filled.iter().position(|member| member.0 == access);
    for empty in test.empty_members.iter().filter(|empty| class == usual_class && position(empty.0).is_some()) {
        if members.iter().all(|member| member.0 != empty.0) {
            let at = members.iter().position(|member| position(member.0) > position(empty.0));
            members.insert(at.unwrap_or(members.len()), empty.clone());
        }
    }
}

/// The check that a list which the main path changes has stayed as it was in `test`. An object that is changed in place
/// equals itself, so no other check would notice.
fn skipped_change(main: &PlannedTest, test: &PlannedTest) -> Option<Check> {
    test.unchanged_lists.iter().find_map(|(position, access, list)| {
        let changes_it = |check: &Check| {
            matches!(check, Check::State(variable, Expected { value: ExpectedValue::Object { members, .. }, .. })
                if main.givens[*variable].slot == test.givens[*position].slot && members.iter().any(|it| it.0 == *access))
        };
        let has_check = test.checks.iter().any(|check| matches!(check, Check::State(own, _) if own == position));
        let value = ExpectedValue::Object { class: None, members: vec![(*access, list.clone())], is_complete: false };
        let state = Check::State(*position, Expected { ty: test.givens[*position].ty.clone(), value });
        (!has_check && main.checks.iter().any(changes_it)).then_some(state)
    })
}

/// The first command that the main path gives a mock and that `test` does not.
fn skipped_command(main: &PlannedTest, test: &PlannedTest, boxes_primitives: bool) -> Option<MockCall> {
    let commands =
        main.checks.iter().filter_map(|check| if let Check::Called(call, _) = check { Some(call) } else { None });
    // A matcher for an argument of unknown type is null, which a primitive parameter cannot take.
    let can_match = |call: &&MockCall| {
        let is_typed = |arg: &Argument| arg.expected.ty != PlanType::Unnamed || !arg.name.is_empty();
        !boxes_primitives || call.args.iter().all(is_typed)
    };
    let commands = commands.filter(|call| !is_query(&call.method)).filter(can_match);
    commands.sorted_by_key(|call| !Verb::of(&call.method).has_effect()).find_map(|call| {
        let own = &main.givens[call.mock];
        let mock = test.givens.iter().position(|given| given.slot == own.slot && given.term == own.term)?;
        let mut call = MockCall { mock, ..call.clone() };
        call.args.iter_mut().for_each(|arg| arg.expected.value = ExpectedValue::Anything);
        test.stubs.iter().all(|(made, _)| (made.mock, made.method) != (mock, call.method)).then_some(call)
    })
}
