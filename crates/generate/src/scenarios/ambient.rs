//! Gives a test the thread's context that its function uses: fills it before the call, checks what the call has put
//! there, and clears it afterwards so that no other test sees it.

use heck::ToLowerCamelCase;
use lacuna_ir::scenario::{Access, Check, Expected, ExpectedValue};
use lacuna_ir::{Literal, PlanType, Preparation, Term, sym};
use lacuna_semantic::resolve::{Ty, simple_name};

use super::expected::Observer;
use super::planned_test::PlannedTest;
use crate::executor::AmbientUse;
use crate::inputs::{Addition, Given, Slot};

pub struct AmbientSteps {
    /// The context, as the variable after all others.
    pub context: Given,
    pub check: Option<Check>,
    pub clean_up: Term,
}

impl Observer<'_, '_> {
    /// `None` if a test cannot name the context or its content.
    pub fn ambient(&mut self, used: &AmbientUse) -> Option<AmbientSteps> {
        let context = used.context;
        let names = self.names;
        let call = |path: &str| {
            Some(Term::Call { function: names.library(sym(path))?, type_args: Vec::new(), args: Vec::new() })
        };
        let library_type = |path: &str| Ty::Foreign(sym(path), Default::default());
        let ty = names.spelled(&library_type(context.ty)).ok()?;
        // An earlier test that is not ours may have left something in the context, so even null is set.
        let content =
            used.input.map(|slot| self.values.terms.get(&slot).cloned().unwrap_or(Term::untyped(Literal::Null)));
        let steps = Vec::from_iter(content.map(|it| Preparation::Call(sym(context.setter), vec![it])));
        let name = simple_name(sym(context.ty)).to_lower_camel_case();
        let left = Some(self.expected(&used.current, &library_type(context.content)));
        let check = left.filter(|left| used.is_changed && left.is_known()).map(|left| {
            let members = vec![(Access::Getter(sym(context.getter)), left)];
            let value = ExpectedValue::Object { class: None, members, is_complete: false };
            Check::State(self.values.givens.len(), Expected { ty: ty.clone(), value })
        });
        let given = Given {
            model: None,
            slot: Slot::RECEIVER.addition(&Addition::Inject(sym(context.ty))),
            role: sym(&name),
            is_named: true,
            mocked: None,
            import: None,
            injections: Vec::new(),
            term: Term::Local { name, ty: ty.clone(), value: Box::new(call(context.lookup)?), steps },
            ty,
        };
        Some(AmbientSteps { context: given, check, clean_up: call(context.clear)? })
    }
}

/// Where the main path puts something into the context, such as a signed-in user, makes `test` check that it does not.
pub fn expect_left_empty(main: &PlannedTest, test: &mut PlannedTest) {
    let (Some((clean_up, _)), None) = (&main.clean_up, &test.clean_up) else { return };
    let position = main.givens.len() - 1;
    let filled = main.checks.iter().find_map(|check| match check {
        Check::State(variable, Expected { value: ExpectedValue::Object { members, .. }, .. }) => {
            members.first().filter(|_| *variable == position)
        }
        _ => None,
    });
    let mut context = main.givens[position].clone();
    let (Some((getter, content)), Term::Local { steps, .. }) = (filled, &mut context.term) else { return };
    steps.clear();
    let null = ExpectedValue::Equal(Term::Literal { ty: PlanType::Unnamed, value: Literal::Null });
    let members = vec![(*getter, Expected { ty: content.ty.clone(), value: null })];
    let value = ExpectedValue::Object { class: None, members, is_complete: false };
    let first_call = test.checks.iter().position(|check| matches!(check, Check::Called(..) | Check::NotCalled(_)));
    let check = Check::State(test.givens.len(), Expected { ty: context.ty.clone(), value });
    test.checks.insert(first_call.unwrap_or(test.checks.len()), check);
    test.clean_up = Some((clean_up.clone(), None));
    test.givens.push(context);
}
