//! Inputs for a test that has mocks: values that it keeps in variables, and answers that no walk asked for.

use heck::ToLowerCamelCase;
use lacuna_ir::{Column, PlanType, Sym, Term};
use lacuna_semantic::resolve::{Space, Ty};

use super::{Addition, Builder, Call, Catalog, Choices, Making, Need, Signature, Slot};
use crate::names::Names;

/// A value that is declared before the call.
pub struct Given {
    pub column: Column,
    pub term: Term,
}

/// A call in which the values of some slots are columns.
pub fn keeping(
    names: Names,
    catalog: &Catalog,
    signature: &Signature,
    choices: &Choices,
    slots: &[Slot],
) -> Making<Call> {
    Builder { to_keep: slots, ..Builder::new(names, catalog, choices, None) }.call(signature)
}

/// The usual call, whose mocks have each of these methods that their types have.
pub fn answering(names: Names, catalog: &Catalog, signature: &Signature, methods: &[Sym]) -> Making<Term> {
    with_answers(names, catalog, methods, |builder| Ok(builder.subject(signature)?.0))
}

/// A real object, with such mocks.
pub fn receiver(names: Names, catalog: &Catalog, ty: &Ty, methods: &[Sym]) -> Making<Term> {
    with_answers(names, catalog, methods, |builder| Ok(builder.value(Slot::RECEIVER, ty, Need::Present)?.given()?.0))
}

fn with_answers(
    names: Names,
    catalog: &Catalog,
    methods: &[Sym],
    build: impl Fn(&mut Builder) -> Making<Term>,
) -> Making<Term> {
    let (mut choices, mut plain) = (Choices::new(), Builder::new(names, catalog, &Choices::new(), None));
    let mut term = build(&mut plain)?;
    let mut mocks: Vec<_> =
        plain.slots.iter().filter_map(|(&slot, info)| Some((slot, Ty::instance(info.ty?)))).collect();
    mocks.retain(|(slot, ty)| plain.slots[slot].is_collaborator && plain.can_mock(ty));
    mocks.sort_by_key(|mock| mock.0);
    for ((slot, ty), &name) in itertools::iproduct!(&mocks, methods) {
        let mut more = choices.clone();
        more.extend([Addition::Answer { name, is_call: true }.to(*slot)]);
        if names.resolver.member(ty, name, Space::Callable).is_some()
            && let Ok(answered) = build(&mut Builder::new(names, catalog, &more, None))
        {
            (choices, term) = (more, answered);
        }
    }
    Ok(term)
}

impl Builder<'_> {
    /// Puts a column in the place of a term, if a variable of the slot's type can be declared for it.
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
