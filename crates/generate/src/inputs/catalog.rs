//! What is looked up about a type once, and kept while one source file is planned.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use lacuna_ir::{FileId, FuncKey, Function, FunctionKind, Modifiers, Parent, Role, Sym, Term, TypeKey, TypeRef};
use lacuna_language::rules::ModuleUnit;
use lacuna_semantic::resolve::{Program, Resolver, Ty};
use rustc_hash::FxHashMap;

use super::{Addition, Choices, preparing};
use crate::explore::Findings;
use crate::names::{Names, results_in};
use crate::search;
use crate::walk::Memory;

/// What is looked up across the workspace, once for all files.
#[derive(Default)]
pub struct Shared {
    /// Production types, by the names of what they extend or implement.
    heirs: OnceLock<FxHashMap<Sym, Vec<TypeKey>>>,
    /// The functions of test code that take nothing, by the name of the type that they return.
    fixtures: OnceLock<FxHashMap<Sym, Vec<FuncKey>>>,
}

const MAX_FIXTURES: usize = 2;

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

#[derive(Default)]
pub struct Catalog {
    shared: Arc<Shared>,
    factories: Memo<TypeKey, Rc<[FuncKey]>>,
    changers: Memo<(TypeKey, Sym), Rc<[Addition]>>,
    accepted: Memo<FuncKey, Option<Rc<Choices>>>,
    pub memory: Memory,
    pub findings: Findings,
    /// Every collaborator gets a mock, even where a real one could be made or none is needed.
    pub(super) mocks_collaborators: bool,
    /// The one value that there is of a type.
    pub(super) provided: Option<(Ty, Term)>,
}

impl Catalog {
    pub fn new(shared: &Arc<Shared>) -> Self {
        Catalog { shared: shared.clone(), ..Catalog::default() }
    }

    pub fn with_mocks(shared: &Arc<Shared>) -> Self {
        Catalog { mocks_collaborators: true, ..Catalog::new(shared) }
    }

    pub fn providing(shared: &Arc<Shared>, ty: Ty, value: Term) -> Self {
        Catalog { provided: Some((ty, value)), ..Catalog::new(shared) }
    }

    pub(super) fn heirs(&self, program: &Program, name: Sym) -> &[TypeKey] {
        let heirs = self.shared.heirs.get_or_init(|| {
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

    /// The helpers of the project's own tests that make a value of a type, and that a new test can call.
    pub(super) fn fixtures(&self, names: Names, ty: TypeKey) -> Vec<FuncKey> {
        let (resolver, program) = (names.resolver, names.resolver.program);
        let all = self.shared.fixtures.get_or_init(|| {
            let files = program.file_ids().filter(|&file| program.role(file).is_test_code());
            let functions = files.flat_map(|file| program.code(file).function_ids().map(move |id| file.at(id)));
            let plain = functions.filter(|&key| program[key].params.is_empty() && program[key].receiver.is_none());
            let mut all: FxHashMap<Sym, Vec<FuncKey>> = FxHashMap::default();
            for (name, key) in plain.filter_map(|key| Some((program[key].returns.as_ref()?.last_name()?, key))) {
                all.entry(name).or_default().push(key);
            }
            all
        });
        let is_in_reach = |file: FileId| {
            let (code, own) = (program.code(file), program.code(names.file));
            let path = |file| &program.source(file).path;
            match program.role(file) {
                _ if program.module_root(file) != program.module_root(names.file) => false,
                // To load a file with tests is to run them.
                role if names.semantics().modules.runs_on_import => role == Role::TestSupport,
                _ if names.semantics().modules.unit == ModuleUnit::Directory => {
                    path(file).parent() == path(names.file).parent()
                        && code.package == own.package
                        && code.build_constraint.is_none()
                }
                _ => program.profile(names.file).test_roots.first().is_some_and(|root| path(file).starts_with(root)),
            }
        };
        let fits = |&key: &FuncKey| {
            let Function { parent, modifiers, kind, type_params, .. } = &resolver[key];
            (*parent == Parent::TOP_LEVEL || modifiers.contains(Modifiers::STATIC))
                && *kind == FunctionKind::Named
                && type_params.is_empty()
                && !modifiers.intersects(Modifiers::ASYNC | Modifiers::SUSPENDS)
                && is_in_reach(key.file)
                && resolver.result(key).declaration() == Some(ty)
                && names.function(key).is_ok()
        };
        all.get(&resolver[ty].name).into_iter().flatten().copied().filter(fits).take(MAX_FIXTURES).collect()
    }

    /// The static methods of the type, or of the one around it, that return it, or its file's functions named `New…` that do.
    pub(super) fn factories(&self, resolver: &Resolver, ty: TypeKey) -> Rc<[FuncKey]> {
        let is_factory = |&key: &FuncKey| {
            let function = &resolver[key];
            let is_free = match function.parent {
                Parent::Type(owner) => {
                    (owner == ty.id || resolver[ty].parent == function.parent)
                        && function.modifiers.contains(Modifiers::STATIC)
                }
                _ => function.receiver.is_none() && function.name.to_lowercase().starts_with("new"),
            };
            is_free
                && function.kind == FunctionKind::Named
                && !function.modifiers.intersects(Modifiers::ASYNC | Modifiers::SUSPENDS | Modifiers::EXTENSION)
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
