//! The resolver's ways to a file's code. Each notes how much of the file the work at hand depends on, so that an edit
//! in one body outdates only those who looked into it. Where in doubt, take the way that notes more.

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
    /// Of the methods, only those whose names were asked for.
    Declarations,
    Methods,
    Body(FuncId),
    Everything,
}

/// What a piece of work has read.
#[derive(Debug, Default)]
pub struct Reads {
    /// Sorted.
    parts: Box<[(FileId, Part)]>,
    /// What was looked for, found or not. Sorted.
    names: Box<[Question]>,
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
        let was_asked = |package, name| self.names.binary_search(&Question::new(package, name)).is_ok();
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

/// The hash of a name in a package, or of a method's name. If two have the same, more is redone than need be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Question(u32);

impl Question {
    fn new(package: Option<Sym>, name: Sym) -> Self {
        Question(FxBuildHasher.hash_one((package, name)) as u32)
    }
}

/// [`Reads`] in the making.
pub(super) struct Notes {
    /// All of it counts as read.
    home: FileId,
    last: Cell<(FileId, Part)>,
    parts: RefCell<FxHashSet<(FileId, Part)>>,
    names: RefCell<FxHashSet<Question>>,
}

impl<'p> Resolver<'p> {
    /// For work on one file whose result is kept.
    pub fn noting_reads(program: &'p Program, home: FileId) -> Self {
        let all = (home, Part::Everything);
        let parts = RefCell::new(FxHashSet::from_iter([all]));
        let notes = Notes { home, last: Cell::new(all), parts, names: RefCell::default() };
        Resolver { notes: Some(notes), ..Resolver::new(program) }
    }

    pub fn into_reads(self) -> Reads {
        let Some(Notes { parts, names, .. }) = self.notes else { return Reads::default() };
        Reads {
            parts: parts.into_inner().into_iter().sorted_unstable().collect(),
            names: names.into_inner().into_iter().sorted_unstable().collect(),
        }
    }

    /// For any use.
    pub fn code(&self, file: FileId) -> &'p FileIr {
        self.read(file, |_| Part::Everything)
    }

    /// For imports, exports, types and signatures, and no node. To search its methods takes one of the next two.
    pub fn declarations(&self, file: FileId) -> &'p FileIr {
        self.read(file, |_| Part::Declarations)
    }

    /// For going through methods, whatever they are called.
    pub(super) fn note_all_methods(&self, file: FileId) {
        self.read(file, |_| Part::Methods);
    }

    /// For finding the methods of one name, in any file whose declarations are read.
    pub fn note_method_name(&self, name: Sym) {
        self.note(None, name);
    }

    /// For the nodes of one function.
    pub fn body(&self, function: FuncKey) -> &'p FileIr {
        self.read(function.file, |_| Part::Body(function.id))
    }

    /// For a node and the others of its function.
    pub fn code_at(&self, node: NodeKey) -> &'p FileIr {
        self.read(node.file, |code| Part::Body(code.owner(node.id)))
    }

    pub fn has_mark(&self, node: NodeKey, mark: Mark) -> bool {
        self.code_at(node).has_mark(node.id, mark)
    }

    /// For where a variable's value comes from, and the assignments to it.
    pub fn code_of_var(&self, var: VarKey) -> &'p FileIr {
        self.read(var.file, |code| match code[var.id].parent {
            Parent::Function(function) => Part::Body(function),
            Parent::Type(_) => Part::Declarations,
        })
    }

    /// For finding what a package declares under a name.
    pub(super) fn package_for(&self, package: Sym, name: Sym) -> Option<&'p Package> {
        self.note(Some(package), name);
        self.program.package(package)
    }

    fn note(&self, package: Option<Sym>, name: Sym) {
        if let Some(notes) = &self.notes {
            notes.names.borrow_mut().insert(Question::new(package, name));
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
