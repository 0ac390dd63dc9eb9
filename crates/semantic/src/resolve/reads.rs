//! Dependency tracking, by which an edit outdates only the links and findings that depend on it.
//!
//! A [`Program::recording`] notes each part of a file that is read through it, and each name that is looked up, whether
//! or not it is found. `Program::code` depends on a whole file. The resolver's accessors here depend on less, so that
//! an edit in one function body outdates only the readers of that body. When in doubt, use the one that records more.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use lacuna_ir::{
    FileId, FileIr, FuncId, FuncKey, Function, Mark, Node, NodeKey, Parent, Sym, TypeDecl, TypeKey, Var, VarKey,
};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Edits, Extent, Program, Resolver};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Part {
    /// The path, role, package and module.
    Place,
    /// The declarations. Of the methods, this covers only those whose names were looked up.
    Declarations,
    Methods,
    Body(FuncId),
    /// All of the lowered code.
    Code,
    /// The text, or positions in it.
    Text,
}

/// A question whose answer does not lie in one file.
#[derive(Clone, Copy, Hash)]
pub(super) enum Lookup {
    /// What a package declares under a name.
    InPackage {
        package: Sym,
        name: Sym,
    },
    /// Whether a package exists, and its first file.
    Package(Sym),
    /// Whether a dotted name is a package or the start of one.
    PackagePrefix(Sym),
    PackageFiles(Sym),
    Import(FileId, Sym),
    /// Which files there are.
    Layout,
}

/// The hash of a [`Lookup`] or of a method's name. A collision only causes unnecessary work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LookupHash(pub(super) u32);

impl LookupHash {
    pub(crate) fn of(lookup: impl Hash) -> Self {
        LookupHash(FxBuildHasher.hash_one(lookup) as u32)
    }
}

/// The parts of files and the lookups on which a result depends.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reads {
    /// Sorted.
    parts: Box<[(FileId, Part)]>,
    /// Sorted.
    lookups: Box<[LookupHash]>,
}

impl Reads {
    pub fn of_file(file: FileId) -> Self {
        Reads { parts: Box::new([(file, Part::Code)]), lookups: Box::default() }
    }

    /// The files whose contents were read.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.parts.iter().filter(|read| read.1 != Part::Place).map(|read| read.0).dedup()
    }

    pub fn has_file(&self, file: FileId) -> bool {
        self.parts_of(file).any(|part| part != Part::Place)
    }

    /// The reads of work that does not say which methods and bodies it uses, and so depends on all of them.
    pub fn widened(self, home: FileId) -> Self {
        let widen = |(file, part)| match part {
            _ if file == home => (file, Part::Text),
            Part::Declarations => (file, Part::Methods),
            Part::Body(_) => (file, Part::Code),
            _ => (file, part),
        };
        let widest = |earlier: (FileId, Part), later: (FileId, Part)| match earlier.0 == later.0 {
            true => Ok(earlier.max(later)),
            false => Err((earlier, later)),
        };
        Reads { parts: self.parts.into_iter().map(widen).coalesce(widest).collect(), lookups: self.lookups }
    }

    pub fn is_outdated(&self, edits: &Edits) -> bool {
        let was_asked = |lookup: &LookupHash| self.lookups.binary_search(lookup).is_ok();
        let is_hit = |part: Part, extent: &Extent| match (part, extent) {
            (_, Extent::Place) | (Part::Text, _) => true,
            (Part::Place, _) | (_, Extent::Text) => false,
            (Part::Code, _) | (_, Extent::Declarations) => true,
            (Part::Body(function), Extent::Functions { edited, .. }) => edited.binary_search(&function).is_ok(),
            (Part::Methods, Extent::Functions { redeclared, .. }) => !redeclared.is_empty(),
            (Part::Declarations, Extent::Functions { redeclared, .. }) => redeclared.iter().any(was_asked),
        };
        // Going through the shorter side keeps the cost linear both for a key and for a switch of branches.
        let has_edited_part = match edits.files.len() < self.parts.len() {
            true => edits.files.iter().any(|(&file, extent)| self.parts_of(file).any(|part| is_hit(part, extent))),
            false => self.parts.iter().any(|&(file, part)| edits.files.get(&file).is_some_and(|it| is_hit(part, it))),
        };
        has_edited_part
            || match edits.lookups.len() < self.lookups.len() {
                true => edits.lookups.iter().any(was_asked),
                false => self.lookups.iter().any(|lookup| edits.lookups.contains(lookup)),
            }
    }

    fn parts_of(&self, file: FileId) -> impl Iterator<Item = Part> {
        let first = self.parts.partition_point(|read| read.0 < file);
        self.parts[first..].iter().take_while(move |read| read.0 == file).map(|read| read.1)
    }
}

/// Collects [`Reads`] for the work on one file.
pub(super) struct ReadRecorder {
    /// The file being worked on, all of whose code counts as read.
    pub home: FileId,
    /// The hashes of some recent reads. Most reads are repeats, which are thus recognised without taking the lock.
    recent: [AtomicU64; 64],
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    parts: FxHashSet<(FileId, Part)>,
    lookups: FxHashSet<LookupHash>,
}

impl ReadRecorder {
    pub fn new(home: FileId) -> Self {
        ReadRecorder { home, recent: std::array::from_fn(|_| AtomicU64::new(0)), seen: Mutex::default() }
    }

    pub fn note_part(&self, file: FileId, part: Part) {
        let hash = FxBuildHasher.hash_one((file, part)) | 1;
        let recent = &self.recent[(hash >> 8) as usize % self.recent.len()];
        if recent.load(Ordering::Relaxed) != hash {
            recent.store(hash, Ordering::Relaxed);
            self.seen().parts.insert((file, part));
        }
    }

    pub fn note_lookup(&self, lookup: LookupHash) {
        self.seen().lookups.insert(lookup);
    }

    pub fn finish(&self) -> Reads {
        let Seen { parts, lookups } = std::mem::take(&mut *self.seen());
        let mut parts = parts.into_iter().chain([(self.home, Part::Code)]).sorted_unstable().collect_vec();
        // Any other read of a file implies one of its place, and so does a look at the layout.
        parts.dedup_by(|later, earlier| {
            let is_implied = *earlier == (later.0, Part::Place);
            if is_implied {
                *earlier = *later;
            }
            is_implied
        });
        if lookups.contains(&LookupHash::of(Lookup::Layout)) {
            parts.retain(|read| read.1 != Part::Place);
        }
        Reads { parts: parts.as_slice().into(), lookups: lookups.into_iter().sorted_unstable().collect() }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'p> Resolver<'p> {
    /// A file's code, for any use. The caller then depends on the whole file.
    pub fn code(&self, file: FileId) -> &'p FileIr {
        self.program.code(file)
    }

    /// A file's code, for reading imports, exports, types and signatures, but no nodes. To search methods, also call
    /// `note_all_methods` or `note_method_name`.
    pub fn declarations(&self, file: FileId) -> &'p FileIr {
        self.program.declarations(file)
    }

    /// Records that the caller lists a file's methods, whatever their names.
    pub(super) fn note_all_methods(&self, file: FileId) {
        self.program.read(file, |_| Part::Methods);
    }

    /// Records that the caller looks up methods of this name, in any file whose declarations it reads.
    pub fn note_method_name(&self, name: Sym) {
        self.program.note_lookup_hash(LookupHash(name.precomputed_hash() as u32));
    }

    /// A file's code, for reading the nodes of one function.
    pub fn body(&self, function: FuncKey) -> &'p FileIr {
        self.program.read(function.file, |_| Part::Body(function.id))
    }

    /// A file's code, for reading a node and the other nodes of its function.
    pub fn code_at(&self, node: NodeKey) -> &'p FileIr {
        self.program.read(node.file, |code| Part::Body(code.owner(node.id)))
    }

    pub fn has_mark(&self, node: NodeKey, mark: Mark) -> bool {
        self.code_at(node).has_mark(node.id, mark)
    }

    /// A file's code, for reading a variable's initial value and the assignments to it.
    pub fn code_of_var(&self, var: VarKey) -> &'p FileIr {
        self.program.read(var.file, |code| match code[var.id].parent {
            Parent::Function(function) => Part::Body(function),
            Parent::Type(_) => Part::Declarations,
        })
    }
}

impl Index<NodeKey> for Program {
    type Output = Node;

    fn index(&self, node: NodeKey) -> &Node {
        &self.read(node.file, |code| Part::Body(code.owner(node.id)))[node.id]
    }
}

macro_rules! declarations {
    ($($key:ident -> $item:ident),*) => {$(
        impl Index<$key> for Program {
            type Output = $item;

            fn index(&self, key: $key) -> &$item {
                &self.declarations(key.file)[key.id]
            }
        }
    )*};
}

declarations!(FuncKey -> Function, TypeKey -> TypeDecl, VarKey -> Var);

impl<Key> Index<Key> for Resolver<'_>
where
    Program: Index<Key>,
{
    type Output = <Program as Index<Key>>::Output;

    fn index(&self, key: Key) -> &Self::Output {
        &self.program[key]
    }
}
