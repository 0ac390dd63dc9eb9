//! What a type inherits from, and which functions are its own.

use std::rc::Rc;

use lacuna_ir::{FuncId, FuncKey, Function, FunctionKind, Modifiers, Parent, Sym, TypeKey, TypeParam, TypeRef};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::generics::Arguments;
use super::{Resolver, Space, Symbol, Ty, Tys};

/// From this many methods on, a type gets a table of them by name.
const MANY_METHODS: usize = 200;

pub(super) type MethodsByName = FxHashMap<Sym, Rc<[FuncKey]>>;

impl Resolver<'_> {
    /// The type of `this` inside a type, where each type argument is the type's own parameter.
    pub(super) fn own_instance(&self, ty: TypeKey) -> Ty {
        let param = |param: &TypeParam| self.written(ty.to(Parent::Type(ty.id)), &TypeRef::named(param.name));
        Ty::Instance(ty, self[ty].type_params.iter().map(param).collect())
    }

    /// What a type extends, implements or embeds directly.
    pub fn supertypes(&self, ty: TypeKey) -> Vec<Ty> {
        let code = self.declarations(ty.file);
        let declaration = &code[ty.id];
        let fields = declaration.fields.iter().map(|&field| &code[field]);
        let embedded = fields.filter(|field| field.modifiers.contains(Modifiers::EMBEDDED)).flat_map(|field| &field.ty);
        let inside = ty.to(Parent::Type(ty.id));
        let resolve = |written: &TypeRef| match written {
            TypeRef::Named { path, args }
                if let Some(schema) = self.inferred_schema(ty.to(declaration.parent), path, args) =>
            {
                Ty::Foreign(path[path.len() - 1], [Ty::Object(schema)].into())
            }
            // Look the name up outside the type, because a lookup inside would need these very supertypes.
            TypeRef::Named { path, args } => {
                let symbol = self.path(ty.to(declaration.parent), path, Space::Type);
                let args = args.iter().map(|arg| self.written(inside, arg)).collect();
                symbol.map(|symbol| self.type_named(ty.file, symbol, args)).unwrap_or_default()
            }
            _ => self.written(inside, written).core(),
        };
        let parts = |supertype: Ty| match supertype {
            Ty::Intersection(parts) => parts.to_vec(),
            _ => vec![supertype],
        };
        declaration.supertypes.iter().chain(embedded).map(resolve).flat_map(parts).collect()
    }

    /// The type and all that it inherits from, in the order in which members are looked up. A library's type is
    /// `Foreign`, and one that did not resolve is `Unknown`.
    pub fn lineage(&self, ty: TypeKey) -> Tys {
        if let Some(known) = self.lineages.borrow().get(&ty) {
            return known.clone();
        }
        // A supertype's type arguments may be members of the type itself, so store a provisional lineage for their
        // lookup.
        self.lineages.borrow_mut().insert(ty, Rc::new([Ty::instance(ty)]));
        let earlier_members = self.members.answers.borrow().len();
        let mut lineage = vec![self.own_instance(ty)];
        let supertypes = self.supertypes(ty);
        if !self.semantics(ty.file).overriding {
            lineage.extend(supertypes.iter().cloned());
        }
        let inherited: Vec<_> = supertypes.iter().flat_map(|supertype| self.lineage_of(supertype)).collect();
        let mut declared = FxHashSet::with_capacity_and_hasher(inherited.len() + lineage.len(), Default::default());
        declared.extend(lineage.iter().filter_map(Ty::declaration));
        for ancestor in inherited {
            if ancestor.declaration().map_or_else(|| !lineage.contains(&ancestor), |it| declared.insert(it)) {
                lineage.push(ancestor);
            }
        }
        let lineage: Tys = lineage.into();
        self.lineages.borrow_mut().insert(ty, lineage.clone());
        // Forget the failed member lookups that saw only the provisional lineage.
        let answers = self.members.answers.borrow();
        if answers[earlier_members..].contains(&None) {
            self.members.places.borrow_mut().retain(|key, place| key.0 != ty || answers[*place as usize].is_some());
        }
        lineage
    }

    /// The [`Self::lineage`] of an instance's type, with the instance's type arguments filled in.
    pub(super) fn lineage_of(&self, instance: &Ty) -> Vec<Ty> {
        let Ty::Instance(ty, args) = instance else { return vec![instance.clone()] };
        let arguments = Arguments::of(&self[*ty].type_params, args);
        self.lineage(*ty).iter().map(|ancestor| arguments.apply(ancestor)).collect()
    }

    /// The type itself and the workspace types that it inherits from, in the order in which members are looked up.
    pub fn ancestors(&self, ty: TypeKey) -> impl Iterator<Item = TypeKey> + use<> {
        let lineage = self.lineage(ty);
        (0..lineage.len()).filter_map(move |index| lineage[index].declaration())
    }

    pub fn foreign_supertypes(&self, ty: TypeKey) -> Vec<Sym> {
        let path = |ancestor: &Ty| match ancestor {
            Ty::Foreign(path, _) => Some(*path),
            _ => None,
        };
        self.lineage(ty).iter().filter_map(path).collect()
    }

    /// Whether `ty` is `other` or is declared to inherit from it.
    pub fn inherits(&self, ty: TypeKey, other: TypeKey) -> bool {
        self.ancestors(ty).any(|ancestor| ancestor == other)
    }

    /// A type's own functions, including constructors and initialisers, wherever in its package they are declared.
    pub fn methods(&self, ty: TypeKey) -> Rc<[FuncKey]> {
        self.note_all_methods(ty.file);
        self.unnoted_methods(ty)
    }

    /// A type's own methods and accessors of one name. Unlike `methods`, this makes the caller depend only on that
    /// name.
    pub fn own_methods_named(&self, ty: TypeKey, name: Sym) -> impl Iterator<Item = FuncKey> {
        self.note_method_name(name);
        let mut methods = self.unnoted_methods(ty);
        if methods.len() >= MANY_METHODS {
            methods = self.methods_by_name(ty).get(&name).cloned().unwrap_or_default();
        }
        let is_named = move |function: &Function| {
            (function.name == name || function.other_name == Some(name)) && function.kind != FunctionKind::Constructor
        };
        (0..methods.len()).map(move |index| methods[index]).filter(move |&method| is_named(&self.program[method]))
    }

    fn methods_by_name(&self, ty: TypeKey) -> Rc<MethodsByName> {
        self.remember(&self.methods_by_name, ty, || {
            let names = |&method: &FuncKey| {
                let Function { name, other_name, .. } = self.program[method];
                [Some(name), other_name].into_iter().flatten().dedup().map(move |name| (name, method))
            };
            let groups = self.unnoted_methods(ty).iter().flat_map(names).into_group_map();
            Rc::new(groups.into_iter().map(|(name, methods)| (name, methods.into())).collect())
        })
    }

    fn unnoted_methods(&self, ty: TypeKey) -> Rc<[FuncKey]> {
        self.remember(&self.methods, ty, || {
            let declaration = &self[ty];
            let mut methods: Vec<_> = declaration.functions.iter().map(|&id| ty.to(id)).collect();
            let package =
                self.program.package_of(ty.file).and_then(|name| self.program.package_for(name, declaration.name));
            let files = package.and_then(|package| package.method_files.get(&declaration.name));
            for &file in files.into_iter().flatten().filter(|_| declaration.parent == Parent::TOP_LEVEL) {
                let code = self.declarations(file);
                let is_its = |&id: &FuncId| code.receiver_type(id) == Some(declaration.name);
                methods.extend(code.function_ids().filter(is_its).map(|id| file.at(id)));
            }
            methods.into()
        })
    }

    pub fn constructors(&self, ty: TypeKey) -> Vec<FuncKey> {
        let own = self[ty].functions.iter().map(|&id| ty.to(id));
        own.filter(|&function| self[function].kind == FunctionKind::Constructor).collect()
    }

    /// The type of which a function is a member.
    pub fn owner(&self, function: FuncKey) -> Option<TypeKey> {
        match self.declarations(function.file).receiver_type(function.id) {
            Some(name) => match self.file_name(function.file, name, Space::Type)? {
                Symbol::Type(ty) => Some(ty),
                _ => None,
            },
            None => Some(function.to(self[function].parent.as_type()?)),
        }
    }

    /// The type arguments of `owner` in a value of type `receiver`.
    pub(super) fn arguments_of(&self, receiver: &Ty, owner: TypeKey) -> Arguments {
        let params = &self[owner].type_params;
        if params.is_empty() {
            return Arguments::default();
        }
        match self.lineage_of(&receiver.core()).iter().find(|ancestor| ancestor.declaration() == Some(owner)) {
            Some(Ty::Instance(_, args)) => Arguments::of(params, args),
            _ => Arguments::default(),
        }
    }
}
