//! Works out what has changed between two states of the workspace, so that only the readers of that are outdated.
//!
//! The comparison needs no more of the earlier state than its [`Summary`], so it is the same for a key in the editor and
//! for a start from the cache.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use lacuna_ir::{FileId, FileIr, Fingerprint, FuncId, Sym};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::arrangement::Place;
use super::packages::declared_names;
use super::reads::{Lookup, LookupHash};
use super::{Program, Symbol};

#[derive(Debug, Default)]
pub struct Edits {
    pub files: BTreeMap<FileId, Extent>,
    /// The lookups whose answers may have changed.
    pub lookups: FxHashSet<LookupHash>,
}

/// How much of a file has changed.
#[derive(Debug, PartialEq, Eq)]
pub enum Extent {
    /// Only white space or comments changed.
    Text,
    /// Only some functions changed. All functions and types keep their ids, and all other nodes keep their anchors.
    Functions {
        /// The functions whose contents changed, sorted.
        edited: Vec<FuncId>,
        /// The old and new names of the edited methods whose signatures changed.
        redeclared: Vec<LookupHash>,
    },
    /// Anything in the file may have changed.
    Declarations,
    /// The file was added or removed, or has another path, role, package or module.
    Place,
}

/// What is kept of a program to compare a later one with it.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    /// A hash of the roots, manifests and settings files. If those differ, everything is outdated.
    pub(super) context: u128,
    /// The number of file ids, used or not.
    pub(super) capacity: usize,
    /// The files, in the order of their paths.
    pub(super) files: Vec<(FileId, PathBuf, FileSummary)>,
    /// The hashes of the answers to the lookups about packages, sorted.
    pub(super) packages: Vec<(LookupHash, u64)>,
    /// The imports that were resolved, sorted.
    pub(super) imports: Vec<(FileId, Sym, Option<Symbol>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FileSummary {
    pub text: u64,
    pub place: Place,
    fingerprint: Arc<Fingerprint>,
    /// The lookups in its package to which the file contributes, sorted.
    declared: Vec<LookupHash>,
}

impl Program {
    pub fn summary(&self) -> Summary {
        let file = |id| (id, self.path(id).to_owned(), FileSummary::of(self, id));
        let imports = self.arrangement.import_targets.iter().map(|it| (it.key().0, it.key().1, *it.value()));
        Summary {
            context: self.arrangement.context,
            capacity: self.capacity(),
            files: self.file_ids().map(file).collect(),
            packages: self.packages.answers(self),
            imports: imports.sorted_unstable_by_key(|import| (import.0, import.1.precomputed_hash())).collect(),
        }
    }
}

impl FileSummary {
    pub fn of(program: &Program, file: FileId) -> Self {
        let source = program.source(file);
        let code = &source.facts.code;
        let place = program.place(file).clone();
        let in_package = |package| {
            let names = declared_names(code).chain(place.facade);
            names.map(move |name| LookupHash::of(Lookup::InPackage { package, name }))
        };
        let declared = place.package.into_iter().flat_map(in_package).sorted_unstable().collect();
        FileSummary { text: text_hash(&source.text), fingerprint: code.fingerprint().clone(), place, declared }
    }
}

pub(super) fn text_hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

impl Edits {
    /// The changes from an earlier state, whose files have kept their ids where possible, to a program.
    pub(super) fn between(earlier: &Summary, program: &Program) -> Edits {
        let mut edits = Edits::default();
        for pair in earlier.files.iter().merge_join_by(program.file_ids(), |old, new| old.0.cmp(new)) {
            let (old, new) = pair.left_and_right();
            if let (Some((file, path, old)), Some(_)) = (old, new)
                && path.as_os_str() == program.path(*file).as_os_str()
                && old.place == *program.place(*file)
            {
                if old.text != text_hash(&program.source(*file).text)
                    || old.fingerprint.whole != program.code(*file).fingerprint().whole
                {
                    edits.add(*file, old, &FileSummary::of(program, *file));
                }
                continue;
            }
            edits.files.extend(old.map(|old| old.0).or(new).map(|file| (file, Extent::Place)));
            edits.lookups.extend(old.iter().flat_map(|old| &old.2.declared));
            edits.lookups.extend(new.into_iter().flat_map(|file| FileSummary::of(program, file).declared));
            edits.lookups.insert(LookupHash::of(Lookup::Layout));
        }
        edits.lookups.extend(differences(&earlier.packages, &program.packages.answers(program)).map(|it| it.0));
        for &(file, specifier, target) in &earlier.imports {
            let is_gone = edits.files.get(&file) == Some(&Extent::Place);
            // The target's id may now be that of another file.
            let has_moved = matches!(target, Some(Symbol::Module(it)) if edits.files.get(&it) == Some(&Extent::Place));
            if is_gone || has_moved || program.import_target(file, specifier) != target {
                edits.lookups.insert(LookupHash::of(Lookup::Import(file, specifier)));
            }
        }
        edits
    }

    /// Adds the edit of a file that stays in its place. Returns whether it declares other names to its package now.
    pub(super) fn add(&mut self, file: FileId, old: &FileSummary, new: &FileSummary) -> bool {
        self.files.insert(file, Extent::between(&old.fingerprint, &new.fingerprint));
        self.lookups.extend(differences(&old.declared, &new.declared));
        old.declared != new.declared
    }
}

/// The items that are in only one of two sorted lists.
pub(crate) fn differences<'a, T: Ord>(old: &'a [T], new: &'a [T]) -> impl Iterator<Item = &'a T> {
    old.iter().merge_join_by(new, Ord::cmp).filter_map(|pair| match pair {
        EitherOrBoth::Left(item) | EitherOrBoth::Right(item) => Some(item),
        EitherOrBoth::Both(..) => None,
    })
}

impl Extent {
    fn between(old: &Fingerprint, new: &Fingerprint) -> Extent {
        if old.whole == new.whole {
            return Extent::Text;
        }
        if old.declarations != new.declarations {
            return Extent::Declarations;
        }
        let mut edited = Vec::new();
        let mut redeclared = Vec::new();
        for (id, (old, new)) in (0..).map(FuncId).zip(old.functions.iter().zip(&new.functions)) {
            if old != new {
                edited.push(id);
            }
            if old.signature != new.signature {
                redeclared.extend([old.method_names, new.method_names].into_iter().flatten().flatten().map(LookupHash));
            }
        }
        Extent::Functions { edited, redeclared }
    }
}

/// The sorted ids of the functions whose signatures differ between two versions of a file. Returns `None` if the file's
/// type declarations differ.
pub fn redeclared_functions(old: &FileIr, new: &FileIr) -> Option<Vec<FuncId>> {
    let (old, new) = (old.fingerprint(), new.fingerprint());
    let pairs = (0..).map(FuncId).zip(old.functions.iter().zip_longest(&new.functions));
    let differing = pairs.filter(|(_, pair)| pair.as_ref().both().is_none_or(|(a, b)| a.signature != b.signature));
    (old.types == new.types).then(|| differing.map(|(id, _)| id).collect())
}
