//! Caches what is looked up about types while inputs are built: subclasses, factories, test helpers and mutators.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use lacuna_ir::{FileId, FuncKey, Function, FunctionKind, Modifiers, Parent, Role, Sym, Term, TypeKey, TypeRef};
use lacuna_language::rules::ModuleUnit;
use lacuna_semantic::resolve::{Program, Resolver, Ty};
use rustc_hash::FxHashMap;

use super::{Addition, Choices, preparing};
use crate::executor::ExecutionCache;
use crate::explore::SearchHistory;
use crate::names::{Names, results_in};
use crate::scenarios::SetUp;
use crate::search;

/// The lookups that scan the whole workspace, which the planners of all files share.
#[derive(Default)]
pub struct Shared {
    /// Production types, by the names of what they extend or implement.
    subclasses: OnceLock<FxHashMap<Sym, Vec<TypeKey>>>,
    /// The production aliases without type parameters.
    aliases: OnceLock<Vec<TypeKey>>,
    /// The parameterless functions in test code, by the name of the type that they return.
    fixtures: OnceLock<FxHashMap<Sym, Vec<FuncKey>>>,
}

const MAX_FIXTURES: usize = 2;

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

/// The caches and settings for planning one source file.
#[derive(Default)]
pub struct Catalog {
    shared: Arc<Shared>,
    factories: Memo<TypeKey, Rc<[FuncKey]>>,
    mutators: Memo<(TypeKey, Sym), Rc<[Addition]>>,
    accepted: Memo<FuncKey, Option<Rc<Choices>>>,
    pub cache: ExecutionCache,
    pub history: SearchHistory,
    /// Every collaborator gets a mock, even where a real one could be made or none is needed.
    pub(super) mocks_collaborators: bool,
    /// Numbers and strings fit their names, and are not the simplest of their types.
    pub(super) is_typical: bool,
    /// The values are for scenarios: see [`super::scenario`].
    pub(super) is_for_scenarios: bool,
    /// The scenarios are going to be run, to learn what the executor cannot.
    pub is_recording: bool,
    /// The client libraries to follow, if the scenarios are contract tests.
    pub http_clients: Option<&'static lacuna_language::http_clients::HttpClients>,
    /// How the test file sets up the class whose scenarios are being planned.
    pub set_up: RefCell<Option<Rc<SetUp>>>,
    /// The imports that the scenarios of this file replace by mocks.
    pub mocked_modules: std::cell::OnceCell<crate::mocked_imports::MockedModules>,
    /// A type, and the term that must be used for every value of it, such as a test database.
    pub(super) provided: Option<(Ty, Term)>,
}

impl Catalog {
    pub fn new(shared: &Arc<Shared>) -> Self {
        Catalog { shared: shared.clone(), ..Catalog::default() }
    }

    pub fn with_mocks(shared: &Arc<Shared>) -> Self {
        Catalog { mocks_collaborators: true, ..Catalog::new(shared) }
    }

    pub fn for_scenarios(shared: &Arc<Shared>, is_recording: bool) -> Self {
        Catalog { is_typical: true, is_for_scenarios: true, is_recording, ..Catalog::with_mocks(shared) }
    }

    pub fn typical(shared: &Arc<Shared>) -> Self {
        Catalog { is_typical: true, ..Catalog::new(shared) }
    }

    pub fn providing(shared: &Arc<Shared>, ty: Ty, value: Term) -> Self {
        Catalog { provided: Some((ty, value)), ..Catalog::new(shared) }
    }

    pub fn subclasses(&self, program: &Program, name: Sym) -> &[TypeKey] {
        let subclasses = self.shared.subclasses.get_or_init(|| {
            let mut subclasses: FxHashMap<Sym, Vec<TypeKey>> = FxHashMap::default();
            for file in program.file_ids().filter(|&file| program.role(file) == Role::Production) {
                for ty in program.code(file).type_ids().map(|id| file.at(id)) {
                    let bases = program[ty].supertypes.iter().filter_map(TypeRef::last_name);
                    bases.for_each(|base| subclasses.entry(base).or_default().push(ty));
                }
            }
            subclasses
        });
        subclasses.get(&name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn aliases(&self, program: &Program) -> &[TypeKey] {
        self.shared.aliases.get_or_init(|| {
            let files = program.file_ids().filter(|&file| !program.role(file).is_test_code());
            let types = files.flat_map(|file| program.code(file).type_ids().map(move |id| file.at(id)));
            let is_alias = |&ty: &TypeKey| program[ty].kind == lacuna_ir::TypeKind::Alias;
            types.filter(is_alias).filter(|&ty| program[ty].type_params.is_empty()).collect()
        })
    }

    /// The helpers of the project's own tests that make a value of a type, and that a new test can call.
    pub(super) fn fixtures(&self, names: Names, ty: TypeKey) -> Vec<FuncKey> {
        let resolver = names.resolver;
        let program = names.resolver.program;
        let all = self.shared.fixtures.get_or_init(|| {
            let files = program.file_ids().filter(|&file| program.role(file).is_test_code());
            let functions = files.flat_map(|file| program.code(file).function_ids().map(move |id| file.at(id)));
            let has_defaults =
                |key: FuncKey| program[key].params.iter().all(|&it| program[key.to(it)].default.is_some());
            let plain = functions.filter(|&key| has_defaults(key) && program[key].receiver.is_none());
            let mut all: FxHashMap<Sym, Vec<FuncKey>> = FxHashMap::default();
            for (name, key) in plain.filter_map(|key| Some((program[key].returns.as_ref()?.last_name()?, key))) {
                all.entry(name).or_default().push(key);
            }
            all
        });
        let is_in_reach = |file: FileId| {
            let code = program.code(file);
            let own = program.code(names.file);
            let path = |file| &program.source(file).path;
            match program.role(file) {
                _ if program.module_root(file) != program.module_root(names.file) => false,
                // Importing a file with tests would run them.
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

    /// The factories of a type, fewest parameters first: static methods of it or of its enclosing type, and functions
    /// in its file whose names start with `New`.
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

    /// The set-up steps by which a test can change a field.
    pub fn mutators(&self, names: Names, ty: TypeKey, field: Sym) -> Rc<[Addition]> {
        remember(&self.mutators, (ty, field), Rc::default(), || preparing::mutators(names, ty, field).into())
    }

    /// Whether a scenario could write what `maker` returns as a struct literal, with any of its fields.
    fn has_literal_for(&self, names: Names, maker: FuncKey) -> bool {
        let resolver = names.resolver;
        let class = results_in(&resolver.result(maker)).first().and_then(Ty::declaration);
        self.is_for_scenarios
            && names.semantics().objects.struct_literals
            && class.is_some_and(|class| {
                resolver[class]
                    .fields
                    .iter()
                    .all(|&field| names.can_see(class.file, resolver[class.to(field)].visibility))
            })
    }

    /// The choices with which a constructor or a factory succeeds, or `None` if it rejects all that were tried.
    pub(super) fn accepted(&self, names: Names, maker: FuncKey) -> Option<Rc<Choices>> {
        remember(&self.accepted, maker, Some(Rc::default()), || {
            search::accepted(names, self, maker, self.has_literal_for(names, maker)).map(Rc::new)
        })
    }
}

/// Caches the result of `find`. A recursive lookup of the same key returns `meanwhile`.
fn remember<K: Copy + Eq + Hash, V: Clone>(memo: &Memo<K, V>, key: K, meanwhile: V, find: impl FnOnce() -> V) -> V {
    if let Some(known) = memo.borrow().get(&key) {
        return known.clone();
    }
    memo.borrow_mut().insert(key, meanwhile);
    let found = find();
    memo.borrow_mut().insert(key, found.clone());
    found
}
