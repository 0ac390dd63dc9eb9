//! The packages of the workspace: groups of files that share their top-level names.

use std::hash::BuildHasher;
use std::sync::Arc;

use itertools::Itertools;
use lacuna_ir::{Binding, FileId, FileIr, Sym, Visibility, sym};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Program;
use super::reads::{Lookup, LookupHash};

#[derive(Clone, Default)]
pub(super) struct Packages {
    by_name: FxHashMap<Sym, Arc<Package>>,
    /// Every prefix of every package name: `a`, `a.b` and `a.b.c` for a package `a.b.c`.
    prefixes: Arc<FxHashSet<Sym>>,
}

#[derive(Default)]
pub struct Package {
    pub files: Vec<FileId>,
    /// The name in the package clause of the first file.
    clause: Option<Sym>,
    /// The files that declare each top-level name.
    pub(super) declarers: FxHashMap<Sym, Vec<FileId>>,
    /// The facade classes through which Java calls the package's top-level functions.
    pub(super) facades: FxHashSet<Sym>,
    /// The files that declare methods apart from their type, by the type's name.
    pub(super) method_files: FxHashMap<Sym, Vec<FileId>>,
}

impl Packages {
    /// Groups a program's files. A package is taken over from `earlier` if `is_unchanged` holds for all its files.
    pub fn of(program: &Program, earlier: &Packages, is_unchanged: impl Fn(FileId) -> bool) -> Self {
        let members = program.file_ids().filter_map(|file| Some((program.package_of(file)?, file))).into_group_map();
        let mut prefixes = FxHashSet::default();
        for name in members.keys() {
            let ends = name.match_indices('.').map(|(dot, _)| dot).chain([name.len()]);
            prefixes.extend(ends.map(|end| sym(&name[..end])));
        }
        let package = |(name, files): (Sym, Vec<FileId>)| {
            let same =
                earlier.by_name.get(&name).filter(|it| it.files == files && files.iter().all(|&it| is_unchanged(it)));
            (name, same.cloned().unwrap_or_else(|| Arc::new(Package::of(program, files))))
        };
        Packages { by_name: members.into_iter().map(package).collect(), prefixes: Arc::new(prefixes) }
    }

    /// A copy of the packages in which the declarations of the package `name` are read again from its files.
    pub fn with_renewed(&self, program: &Program, name: Sym) -> Self {
        let mut packages = self.clone();
        packages.by_name.insert(name, Arc::new(Package::of(program, self.by_name[&name].files.clone())));
        packages
    }

    /// A hash of the answer to each lookup that finds a package, sorted.
    pub fn answers(&self, program: &Program) -> Vec<(LookupHash, u64)> {
        let mut answers = self.prefixes.iter().map(|&it| (LookupHash::of(Lookup::PackagePrefix(it)), 0)).collect_vec();
        for (&name, package) in &self.by_name {
            let head = FxBuildHasher.hash_one((package.files.first(), package.clause));
            let files = package.files.iter().map(|&file| (file, program.path(file).as_os_str(), program.role(file)));
            answers.push((LookupHash::of(Lookup::Package(name)), head));
            answers.push((LookupHash::of(Lookup::PackageFiles(name)), FxBuildHasher.hash_one(files.collect_vec())));
        }
        answers.sort_unstable();
        answers
    }
}

impl Package {
    fn of(program: &Program, files: Vec<FileId>) -> Self {
        let clause = files.first().and_then(|&first| program.code(first).package);
        let mut package = Package { clause, ..Package::default() };
        for &file in &files {
            let add_to = |list: &mut Vec<FileId>| list.extend((list.last() != Some(&file)).then_some(file));
            shared_names(program.code(file)).for_each(|name| add_to(package.declarers.entry(name).or_default()));
            receiver_types(program.code(file)).for_each(|ty| add_to(package.method_files.entry(ty).or_default()));
            package.facades.extend(program.place(file).facade);
        }
        Package { files, ..package }
    }
}

impl Program {
    /// Whether a dotted name is a package of the workspace, or the start of one.
    pub fn starts_package(&self, name: Sym) -> bool {
        self.note_lookup(Lookup::PackagePrefix(name));
        self.packages.prefixes.contains(&name)
    }

    /// A package, for listing its files.
    pub fn package(&self, name: Sym) -> Option<&Package> {
        self.look_up_package(name, Lookup::PackageFiles(name))
    }

    /// A package, for looking up what it declares under one name.
    pub(super) fn package_for(&self, package: Sym, name: Sym) -> Option<&Package> {
        self.look_up_package(package, Lookup::InPackage { package, name })
    }

    /// The first file of a package, or `None` if the package is not in the workspace.
    pub fn first_file(&self, package: Sym) -> Option<FileId> {
        self.look_up_package(package, Lookup::Package(package))?.files.first().copied()
    }

    /// The name in the package clause of a package's first file.
    pub(super) fn package_clause(&self, package: Sym) -> Option<Sym> {
        self.look_up_package(package, Lookup::Package(package))?.clause
    }

    fn look_up_package(&self, name: Sym, lookup: Lookup) -> Option<&Package> {
        self.note_lookup(lookup);
        self.packages.by_name.get(&name).map(Arc::as_ref)
    }
}

/// The names under which a package has a file's declarations. A name is listed once for the declarations that have it,
/// and twice more if the file has methods for a type of that name, so that the list changes when either does.
pub(super) fn declared_names(code: &FileIr) -> impl Iterator<Item = Sym> {
    shared_names(code).unique().chain(receiver_types(code).unique().flat_map(|name| [name, name]))
}

/// The top-level names that the other files of a package can use.
fn shared_names(code: &FileIr) -> impl Iterator<Item = Sym> {
    let visibility = |binding| match binding {
        Binding::Var(id) => code[id].visibility,
        Binding::Function(id) => code[id].visibility,
        Binding::Type(id) => code[id].visibility,
    };
    code.globals.iter().filter(move |global| visibility(global.1) != Visibility::Private).map(|global| global.0)
}

fn receiver_types(code: &FileIr) -> impl Iterator<Item = Sym> {
    code.function_ids().filter_map(|function| code.receiver_type(function))
}
