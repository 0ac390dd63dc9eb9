//! Builds inputs for tests with mocks: values that the test keeps in variables, and stubs that no execution asked for.

use heck::ToLowerCamelCase;
use lacuna_ir::{Column, PlanType, Sym, Term};
use lacuna_semantic::resolve::{Space, Ty};

use super::{Addition, BuildResult, Call, Catalog, Choices, InputBuilder, Optionality, Signature, Slot};
use crate::names::Names;

/// A value that the test stores in a variable before the call.
pub struct Given {
    pub column: Column,
    pub term: Term,
}

/// Builds a call in which the values of `slots` are kept in variables, so that the test can refer to them again.
pub fn keeping(
    names: Names,
    catalog: &Catalog,
    signature: &Signature,
    choices: &Choices,
    slots: &[Slot],
) -> BuildResult<Call> {
    InputBuilder { to_keep: slots, ..InputBuilder::new(names, catalog, choices, None) }.call(signature)
}

/// Builds the simplest call, with a stub for each of `methods` on every mock whose type has that method.
pub fn answering(names: Names, catalog: &Catalog, signature: &Signature, methods: &[Sym]) -> BuildResult<Term> {
    with_stubs(names, catalog, methods, |builder| Ok(builder.subject(signature)?.0))
}

/// Builds a real object of `ty`, with a stub for each of `methods` on every mock whose type has that method.
pub fn receiver(names: Names, catalog: &Catalog, ty: &Ty, methods: &[Sym]) -> BuildResult<Term> {
    with_stubs(names, catalog, methods, |builder| {
        Ok(builder.value(Slot::RECEIVER, ty, Optionality::Present)?.given()?.0)
    })
}

fn with_stubs(
    names: Names,
    catalog: &Catalog,
    methods: &[Sym],
    build: impl Fn(&mut InputBuilder) -> BuildResult<Term>,
) -> BuildResult<Term> {
    let mut choices = Choices::new();
    let mut plain = InputBuilder::new(names, catalog, &Choices::new(), None);
    let mut term = build(&mut plain)?;
    let mut mocks: Vec<_> =
        plain.slots.iter().filter_map(|(&slot, info)| Some((slot, Ty::instance(info.ty?)))).collect();
    mocks.retain(|(slot, ty)| plain.slots[slot].is_collaborator && plain.can_mock(ty));
    mocks.sort_by_key(|mock| mock.0);
    for ((slot, ty), &name) in itertools::iproduct!(&mocks, methods) {
        let mut more = choices.clone();
        more.extend([Addition::Stub { name, is_call: true }.to(*slot)]);
        if names.resolver.member(ty, name, Space::Callable).is_some()
            && let Ok(answered) = build(&mut InputBuilder::new(names, catalog, &more, None))
        {
            (choices, term) = (more, answered);
        }
    }
    Ok(term)
}

impl InputBuilder<'_> {
    /// Replaces `term` by a column that stands for a variable, if a variable of its type can be declared.
    pub(super) fn keep(&mut self, slot: Slot, ty: &Ty, term: &mut Term) {
        let spelled = self.names.spelled(&if ty.members().len() > 1 { ty.core() } else { ty.clone() });
        let ty = match (&*term, spelled) {
            (Term::Constant(_), _) => return drop(self.kept.insert(slot, term.clone())),
            (Term::Literal { .. } | Term::TextOfLength(_) | Term::Zero(_) | Term::Lambda { .. }, _) => return,
            (Term::Mock { ty, .. }, _) => ty.clone(),
            (_, Ok(ty)) => ty,
            _ => return,
        };
        let target = if let PlanType::Pointer(target) = &ty { target } else { &ty };
        let name = match target {
            PlanType::Named { name, kind: Some(_), .. } => name.last(),
            _ => self.name,
        };
        let column = Column { name: name.to_lower_camel_case(), ty };
        let term = std::mem::replace(term, Term::Column(self.givens.len()));
        self.kept.insert(slot, Term::Column(self.givens.len()));
        self.givens.push(Given { column, term });
    }
}
