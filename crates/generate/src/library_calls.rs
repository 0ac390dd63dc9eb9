//! Works out the result type of a library's method from the table of collaborators and the call.

use lacuna_ir::{FileId, PrimitiveKind, sym};
use lacuna_language::collaborators::Returns;
use lacuna_semantic::resolve::{Resolver, Ty, simple_name};

use crate::names::primitive_named;

/// The types that a call of a library's method involves. Those that are not known are [`Ty::Unknown`].
#[derive(Clone)]
pub struct LibraryCall<'a> {
    pub receiver: &'a Ty,
    /// The library's type that declares the method: the receiver's type or one of its supertypes.
    pub owner: &'a Ty,
    pub params: Vec<Ty>,
    /// For each argument that is a class literal, the type that it names.
    pub classes: Vec<Ty>,
    /// The type that the code takes the result to be.
    pub wanted: Ty,
}

fn type_argument(ty: &Ty, position: usize) -> Ty {
    if let Ty::Foreign(_, args) = ty { args.get(position).cloned().unwrap_or_default() } else { Ty::Unknown }
}

impl<'a> LibraryCall<'a> {
    pub fn without_arguments(receiver: &'a Ty) -> Self {
        LibraryCall { receiver, owner: receiver, params: Vec::new(), classes: Vec::new(), wanted: Ty::Unknown }
    }

    /// `file` is any file in the language of the call.
    pub fn result(&self, resolver: &Resolver, file: FileId, returns: Returns) -> Ty {
        let library = |path: &str, args: &[Returns]| {
            Ty::Foreign(sym(path), args.iter().map(|&arg| self.result(resolver, file, arg)).collect())
        };
        match returns {
            Returns::Nothing => resolver.primitive(file, PrimitiveKind::Void),
            Returns::Primitive(name) => primitive_named(resolver.semantics(file), name),
            Returns::TypeArgument(position) => type_argument(self.owner, position),
            Returns::Argument(position) => {
                let known = self.params.get(position).filter(|ty| **ty != Ty::Unknown);
                known.cloned().unwrap_or_else(|| type_argument(self.owner, 0))
            }
            Returns::ClassArgument(position) => self.classes.get(position).cloned().unwrap_or_default(),
            Returns::Nullable(inner) => {
                let null = resolver.semantics(file).primitive("null").map(Ty::Primitive);
                Ty::any_of([self.result(resolver, file, *inner)].into_iter().chain(null))
            }
            Returns::Tuple(parts) => Ty::Tuple(parts.iter().map(|&part| self.result(resolver, file, part)).collect()),
            Returns::Receiver => self.receiver.clone(),
            Returns::Library(path, args) => library(path, args),
            Returns::Sibling(name, args) => match self.owner {
                Ty::Foreign(path, _) if let Some((package, _)) = path.rsplit_once('.') => {
                    library(&format!("{package}.{name}"), args)
                }
                _ => Ty::Unknown,
            },
            Returns::WantedElement => type_argument(&self.wanted, 0),
            Returns::Overloaded(overloads) => {
                let Some(Ty::Foreign(last, _)) = self.params.last() else { return Ty::Unknown };
                let found = overloads.iter().find(|(names, _)| names.split(' ').any(|name| name == simple_name(*last)));
                found.map_or(Ty::Unknown, |&(_, returns)| self.result(resolver, file, returns))
            }
        }
    }
}
