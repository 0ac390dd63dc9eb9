//! What is looked up about a type once, and kept while one source file is planned.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Addition, Choices, preparing};
use crate::generate::names::{Names, results_in};
use crate::generate::search;
use crate::generate::walk::Memory;
use crate::model::*;
use crate::resolve::{Program, Resolver, Ty};

/// Production types, by the names of what they extend or implement. All files share it.
pub type Heirs = Arc<OnceLock<FxHashMap<Sym, Vec<TypeKey>>>>;

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

#[derive(Default)]
pub struct Catalog {
    heirs: Heirs,
    factories: Memo<TypeKey, Rc<[FuncKey]>>,
    changers: Memo<(TypeKey, Sym), Rc<[Addition]>>,
    accepted: Memo<FuncKey, Option<Rc<Choices>>>,
    pub memory: Memory,
}

impl Catalog {
    pub fn new(heirs: &Heirs) -> Self {
        Catalog { heirs: heirs.clone(), ..Catalog::default() }
    }

    pub(super) fn heirs(&self, program: &Program, name: Sym) -> &[TypeKey] {
        let heirs = self.heirs.get_or_init(|| {
            let mut heirs: FxHashMap<Sym, Vec<TypeKey>> = FxHashMap::default();
            for file in program.file_ids().filter(|&file| program.role(file) == Role::Production) {
                for ty in program.code(file).type_ids().map(|id| file.at(id)) {
                    let bases = program[ty].supertypes.iter().filter_map(TypeRef::last_name);
                    bases.for_each(|base| heirs.entry(base).or_default().push(ty));
                }
            }
            heirs
        });
        heirs.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The type's static methods that return it, or its file's functions named `New…` that do.
    pub(super) fn factories(&self, resolver: &Resolver, ty: TypeKey) -> Rc<[FuncKey]> {
        let is_factory = |&key: &FuncKey| {
            let function = &resolver[key];
            let is_free = match function.parent {
                Parent::Type(owner) => owner == ty.id && function.modifiers.contains(Modifiers::STATIC),
                _ => function.receiver.is_none() && function.name.to_lowercase().starts_with("new"),
            };
            is_free
                && function.kind == FunctionKind::Named
                && !function.modifiers.contains(Modifiers::ASYNC)
                && results_in(&resolver.result(key)).first().and_then(Ty::declaration) == Some(ty)
        };
        remember(&self.factories, ty, Rc::default(), || {
            let mut found: Vec<_> =
                resolver.code(ty.file).function_ids().map(|id| ty.to(id)).filter(is_factory).collect();
            found.sort_by_key(|&it| resolver[it].params.len());
            found.into()
        })
    }

    /// What a test can do to an object to change a field.
    pub fn changers(&self, names: Names, ty: TypeKey, field: Sym) -> Rc<[Addition]> {
        remember(&self.changers, (ty, field), Rc::default(), || preparing::changers(names, ty, field).into())
    }

    /// Choices with which a constructor or a factory succeeds. None if it rejects all that were tried.
    pub(super) fn accepted(&self, names: Names, maker: FuncKey) -> Option<Rc<Choices>> {
        remember(&self.accepted, maker, Some(Rc::default()), || search::accepted(names, self, maker).map(Rc::new))
    }
}

/// A question that leads back to itself gets `meanwhile` there.
fn remember<K: Copy + Eq + Hash, V: Clone>(memo: &Memo<K, V>, key: K, meanwhile: V, find: impl FnOnce() -> V) -> V {
    if let Some(known) = memo.borrow().get(&key) {
        return known.clone();
    }
    memo.borrow_mut().insert(key, meanwhile);
    let found = find();
    memo.borrow_mut().insert(key, found.clone());
    found
}
