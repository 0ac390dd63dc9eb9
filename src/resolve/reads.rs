//! The resolver's ways to a file's code. Each notes how much of the file the work at hand depends on, so that an edit
//! in one body outdates only those who looked into it. Where in doubt, take the way that notes more.

use std::cell::{Cell, RefCell};
use std::ops::Index;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::program::Package;
use super::{Edits, Extent, Program, Resolver};
use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Part {
    Declarations,
    Body(FuncId),
    Everything,
}

/// What a piece of work has read.
#[derive(Debug, Default)]
pub struct Reads {
    /// Sorted.
    parts: Box<[(FileId, Part)]>,
    /// The names that were looked for in any package, found or not. Sorted by address, which is quick.
    names: Box<[Sym]>,
}

impl Reads {
    pub fn of_file(file: FileId) -> Self {
        Reads { parts: Box::new([(file, Part::Everything)]), names: Box::default() }
    }

    pub fn has_file(&self, file: FileId) -> bool {
        self.parts_of(file).next().is_some()
    }

    pub fn is_outdated(&self, edits: &Edits) -> bool {
        let is_hit = |(&file, extent): (&FileId, &Extent)| {
            self.parts_of(file).any(|part| match (part, extent) {
                (Part::Everything, _) | (_, Extent::Declarations) => true,
                (Part::Body(function), Extent::Bodies(edited)) => edited.binary_search(&function).is_ok(),
                (Part::Declarations, _) => false,
            })
        };
        let was_asked = |name: &Sym| self.names.binary_search_by_key(&address(name), address).is_ok();
        edits.files.iter().any(is_hit) || edits.names.iter().any(was_asked)
    }

    fn parts_of(&self, file: FileId) -> impl Iterator<Item = Part> {
        let first = self.parts.partition_point(|read| read.0 < file);
        self.parts[first..].iter().take_while(move |read| read.0 == file).map(|read| read.1)
    }
}

fn address(name: &Sym) -> *const u8 {
    name.as_str().as_ptr()
}

/// [`Reads`] in the making.
pub(super) struct Notes {
    /// All of it counts as read.
    home: FileId,
    last: Cell<(FileId, Part)>,
    parts: RefCell<FxHashSet<(FileId, Part)>>,
    names: RefCell<FxHashSet<Sym>>,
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
            names: names.into_inner().into_iter().sorted_unstable_by_key(address).collect(),
        }
    }

    /// For any use.
    pub fn code(&self, file: FileId) -> &'p Code {
        self.read(file, |_| Part::Everything)
    }

    /// For imports, exports, types and signatures, and no node.
    pub fn declarations(&self, file: FileId) -> &'p Code {
        self.read(file, |_| Part::Declarations)
    }

    /// For the nodes of one function.
    pub fn body(&self, function: FuncKey) -> &'p Code {
        self.read(function.file, |_| Part::Body(function.id))
    }

    /// For a node and the others of its function.
    pub fn code_at(&self, node: NodeKey) -> &'p Code {
        self.read(node.file, |code| Part::Body(code.owner(node.id)))
    }

    /// For where a variable's value comes from, and the assignments to it.
    pub fn code_of_var(&self, var: VarKey) -> &'p Code {
        self.read(var.file, |code| match code[var.id].parent {
            Parent::Function(function) => Part::Body(function),
            Parent::Type(_) => Part::Declarations,
        })
    }

    /// For finding what a package declares under a name.
    pub(super) fn package_for(&self, package: Sym, name: Sym) -> Option<&'p Package> {
        if let Some(notes) = &self.notes {
            notes.names.borrow_mut().insert(name);
        }
        self.program.package(package)
    }

    fn read(&self, file: FileId, part: impl FnOnce(&Code) -> Part) -> &'p Code {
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
