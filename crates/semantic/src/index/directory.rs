//! Workspace-wide lookup tables of declarations, by name and by base type.

use lacuna_ir::{FileId, FileIr, Sym, TypeId, TypeKey};

use super::graph::{FileLinks, Vertex};
use super::shared_map::SharedMap;

#[derive(Clone, Default)]
pub struct Directory {
    /// The subtypes of each type, including the type itself.
    pub subtypes: SharedMap<TypeKey, Vec<TypeKey>>,
    /// The types that have an instance method of each name.
    pub holders: SharedMap<Sym, Vec<TypeKey>>,
    /// Functions and types by name.
    pub named: SharedMap<Sym, Vec<Vertex>>,
    /// The files that construct each type in code that any test may run.
    constructors: SharedMap<TypeKey, Vec<FileId>>,
}

impl Directory {
    pub fn add_declarations(&mut self, file: FileId, code: &FileIr, links: &FileLinks) {
        bases(file, links).for_each(|(base, ty)| self.subtypes.push(base, ty));
        method_names(file, links).for_each(|(name, ty)| self.holders.push(name, ty));
        names(file, code).for_each(|(name, vertex)| self.named.push(name, vertex));
    }

    pub fn remove_declarations(&mut self, file: FileId, code: &FileIr, links: &FileLinks) {
        bases(file, links).for_each(|(base, _)| self.subtypes.remove_where(base, |ty| ty.file == file));
        method_names(file, links).for_each(|(name, _)| self.holders.remove_where(name, |ty| ty.file == file));
        names(file, code).for_each(|(name, _)| self.named.remove_where(name, |vertex| vertex.home() == Some(file)));
    }

    pub fn add_constructions(&mut self, file: FileId, links: &FileLinks) {
        links.constructs.iter().for_each(|&ty| self.constructors.push(ty, file));
    }

    pub fn remove_constructions(&mut self, file: FileId, links: &FileLinks) {
        links.constructs.iter().for_each(|&ty| self.constructors.remove_where(ty, |&other| other == file));
    }

    pub fn is_constructed(&self, ty: TypeKey) -> bool {
        self.constructors.get(ty).is_some()
    }
}

fn types(file: FileId, links: &FileLinks) -> impl Iterator<Item = (TypeKey, &super::graph::TypeLinks)> {
    (0..).map(move |id| file.at(TypeId(id))).zip(&links.types)
}

fn bases(file: FileId, links: &FileLinks) -> impl Iterator<Item = (TypeKey, TypeKey)> {
    types(file, links).flat_map(|(ty, own)| own.ancestors.iter().map(move |&base| (base, ty)))
}

fn method_names(file: FileId, links: &FileLinks) -> impl Iterator<Item = (Sym, TypeKey)> {
    types(file, links)
        .flat_map(|(ty, own)| own.methods.chunk_by(|a, b| a.0 == b.0).map(move |overloads| (overloads[0].0, ty)))
}

fn names(file: FileId, code: &FileIr) -> impl Iterator<Item = (Sym, Vertex)> {
    let types = code.type_ids().map(move |id| (code[id].name, Vertex::Built(file.at(id))));
    let functions = code.function_ids().map(move |id| (code[id].name, Vertex::Function(file.at(id))));
    types.chain(functions).filter(|(name, _)| !name.is_empty())
}
