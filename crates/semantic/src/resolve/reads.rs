//! Dependency tracking for incremental linking.
//!
//! The resolver gets at a file's code only through the accessors here. Each records how much of the file the current
//! work depends on, so that an edit in one function body invalidates only the readers of that body. When in doubt, use
//! the accessor that records more.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::ops::Index;

use itertools::Itertools;
use lacuna_ir::{
    FileId, FileIr, FuncId, FuncKey, Function, Mark, Node, NodeKey, Parent, Sym, TypeDecl, TypeKey, Var, VarKey,
};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::program::Package;
use super::{Edits, Extent, Program, Resolver};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Part {
    /// The declarations. Of the methods, this covers only those whose names were looked up.
    Declarations,
    Methods,
    Body(FuncId),
    Everything,
}

/// The parts of files and the names on which a result depends.
#[derive(Debug, Default)]
pub struct Reads {
    /// The parts that were read, sorted.
    parts: Box<[(FileId, Part)]>,
    /// The names that were looked up, whether or not they were found, sorted.
    names: Box<[NameHash]>,
}

impl Reads {
    pub fn of_file(file: FileId) -> Self {
        Reads { parts: Box::new([(file, Part::Everything)]), names: Box::default() }
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.parts.iter().map(|read| read.0).dedup()
    }

    pub fn has_file(&self, file: FileId) -> bool {
        self.parts_of(file).next().is_some()
    }

    pub fn is_outdated(&self, edits: &Edits) -> bool {
        let was_asked = |package, name| self.names.binary_search(&NameHash::new(package, name)).is_ok();
        let is_hit = |(&file, extent): (&FileId, &Extent)| {
            self.parts_of(file).any(|part| match (part, extent) {
                (Part::Everything, _) | (_, Extent::Declarations) => true,
                (Part::Body(function), Extent::Functions { edited, .. }) => edited.binary_search(&function).is_ok(),
                (Part::Methods, Extent::Functions { redeclared, .. }) => !redeclared.is_empty(),
                (Part::Declarations, Extent::Functions { redeclared, .. }) => {
                    redeclared.iter().any(|&name| was_asked(None, name))
                }
            })
        };
        edits.files.iter().any(is_hit) || edits.names.iter().any(|&(package, name)| was_asked(Some(package), name))
    }

    fn parts_of(&self, file: FileId) -> impl Iterator<Item = Part> {
        let first = self.parts.partition_point(|read| read.0 < file);
        self.parts[first..].iter().take_while(move |read| read.0 == file).map(|read| read.1)
    }
}

/// The hash of a name in a package, or of a method's name. A collision only causes unnecessary relinking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct NameHash(u32);

impl NameHash {
    fn new(package: Option<Sym>, name: Sym) -> Self {
        NameHash(FxBuildHasher.hash_one((package, name)) as u32)
    }
}

/// Collects [`Reads`] while a resolver works.
pub(super) struct ReadRecorder {
    /// The file being worked on, all of which counts as read.
    home: FileId,
    last: Cell<(FileId, Part)>,
    parts: RefCell<FxHashSet<(FileId, Part)>>,
    names: RefCell<FxHashSet<NameHash>>,
}

impl<'p> Resolver<'p> {
    /// A resolver that records its reads, for work on the file `home` whose result is cached.
    pub fn noting_reads(program: &'p Program, home: FileId) -> Self {
        let all = (home, Part::Everything);
        let parts = RefCell::new(FxHashSet::from_iter([all]));
        let notes = ReadRecorder { home, last: Cell::new(all), parts, names: RefCell::default() };
        Resolver { notes: Some(notes), ..Resolver::new(program) }
    }

    pub fn into_reads(self) -> Reads {
        let Some(ReadRecorder { parts, names, .. }) = self.notes else { return Reads::default() };
        Reads {
            parts: parts.into_inner().into_iter().sorted_unstable().collect(),
            names: names.into_inner().into_iter().sorted_unstable().collect(),
        }
    }

    /// A file's code, for any use. The caller then depends on the whole file.
    pub fn code(&self, file: FileId) -> &'p FileIr {
        self.read(file, |_| Part::Everything)
    }

    /// A file's code, for reading imports, exports, types and signatures, but no nodes. To search methods, also call
    /// `note_all_methods` or `note_method_name`.
    pub fn declarations(&self, file: FileId) -> &'p FileIr {
        self.read(file, |_| Part::Declarations)
    }

    /// Records that the caller lists a file's methods, whatever their names.
    pub(super) fn note_all_methods(&self, file: FileId) {
        self.read(file, |_| Part::Methods);
    }

    /// Records that the caller looks up methods of this name, in any file whose declarations it reads.
    pub fn note_method_name(&self, name: Sym) {
        self.note(None, name);
    }

    /// A file's code, for reading the nodes of one function.
    pub fn body(&self, function: FuncKey) -> &'p FileIr {
        self.read(function.file, |_| Part::Body(function.id))
    }

    /// A file's code, for reading a node and the other nodes of its function.
    pub fn code_at(&self, node: NodeKey) -> &'p FileIr {
        self.read(node.file, |code| Part::Body(code.owner(node.id)))
    }

    pub fn has_mark(&self, node: NodeKey, mark: Mark) -> bool {
        self.code_at(node).has_mark(node.id, mark)
    }

    /// A file's code, for reading a variable's initial value and the assignments to it.
    pub fn code_of_var(&self, var: VarKey) -> &'p FileIr {
        self.read(var.file, |code| match code[var.id].parent {
            Parent::Function(function) => Part::Body(function),
            Parent::Type(_) => Part::Declarations,
        })
    }

    /// A package, for looking up what it declares under one name.
    pub(super) fn package_for(&self, package: Sym, name: Sym) -> Option<&'p Package> {
        self.note(Some(package), name);
        self.program.package(package)
    }

    fn note(&self, package: Option<Sym>, name: Sym) {
        if let Some(notes) = &self.notes {
            notes.names.borrow_mut().insert(NameHash::new(package, name));
        }
    }

    fn read(&self, file: FileId, part: impl FnOnce(&FileIr) -> Part) -> &'p FileIr {
        let code = self.program.code(file);
        if let Some(notes) = self.notes.as_ref().filter(|notes| notes.home != file) {
            let read = (file, part(code));
            if notes.last.replace(read) != read {
                notes.parts.borrow_mut().insert(read);
            }
        }
        code
    }
}

impl Index<NodeKey> for Resolver<'_> {
    type Output = Node;

    fn index(&self, node: NodeKey) -> &Node {
        &self.code_at(node)[node.id]
    }
}

macro_rules! declarations {
    ($($key:ident -> $item:ident),*) => {$(
        impl Index<$key> for Resolver<'_> {
            type Output = $item;

            fn index(&self, key: $key) -> &$item {
                &self.declarations(key.file)[key.id]
            }
        }
    )*};
}

declarations!(FuncKey -> Function, TypeKey -> TypeDecl, VarKey -> Var);
