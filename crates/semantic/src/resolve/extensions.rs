//! Resolves calls in a language with extensions, where a name is looked up level by level: among local functions, among
//! the members of each receiver, and then in the package and the imports.

use lacuna_ir::{
    BinaryOp, FileId, FuncId, FuncKey, FunctionKind, Key, Mark, Modifiers, Node, NodeId, NodeKey, Parent,
    PrimitiveKind, Sym, TypeKey, TypeKind, sym,
};

use super::library::{alternatives, one_of};
use super::{Callee, Resolver, Space, Symbol, Ty};

/// The functions of one name on one level, and the receiver's type if they are its members.
type Level = (Vec<FuncKey>, Option<TypeKey>);

impl Resolver<'_> {
    /// Resolves `name(…)`, or a reference if `args` is `None`. Returns `None` if nothing in the workspace matches.
    pub(super) fn called_by_name(&self, at: NodeKey, name: Sym, args: Option<&[NodeId]>) -> Option<Callee> {
        let scope = self.scope_of(at);
        let receivers = self.receivers(scope);
        let mut levels = self.levels(scope, name);
        for (functions, _) in &mut levels {
            functions
                .retain(|&it| !self.is_extension(it) || receivers.iter().any(|ty| self.may_accept_receiver(it, ty)));
        }
        let class = name.starts_with(char::is_uppercase).then(|| self.lookup(scope, name, Space::Type)).flatten();
        self.construction(at.file, class, args).or_else(|| self.chosen(levels, at.file, None, args))
    }

    /// Resolves `object.name(…)`, or a reference if `args` is `None`. A library's extension is recognised by its
    /// import.
    pub(super) fn called_on(&self, object: NodeKey, name: Sym, args: Option<&[NodeId]>) -> Option<Callee> {
        let file = object.file;
        let receiver = self.ty(object).core();
        if self[object] == Node::Super {
            let own = self.this_ty(object).declaration()?;
            let bases = self.supertypes(own).into_iter().filter_map(|base| base.declaration());
            let inherited = bases.flat_map(|base| self.members_named(base, name)).collect();
            return self.chosen(vec![(inherited, None)], file, None, args);
        }
        let class = name.starts_with(char::is_uppercase).then(|| self.member(&receiver, name, Space::Type)).flatten();
        let members = match receiver {
            Ty::Instance(ty, _) | Ty::Class(ty) => (self.members_named(ty, name), Some(ty)),
            Ty::Package(package) => (self.package_functions(package, name), None),
            _ => Level::default(),
        };
        let has_members = !members.0.is_empty();
        let library = self.library_extension(object, &receiver, name, args);
        let mut extensions = self.extensions(object, &receiver, name);
        extensions.retain(|&extension| library.is_none() || self.certainly_accepts_receiver(extension, &receiver));
        // An extension that is named like a library's static function, and calls that on its class, is not recursive.
        if matches!(receiver, Ty::Library(_))
            && self[object].last_name().is_some_and(|it| it.starts_with(char::is_uppercase))
        {
            extensions.retain(|&extension| extension != object.to(self.code_at(object).owner(object.id)));
        }
        let levels = vec![members, (extensions, None)];
        let own = self.construction(file, class, args).or_else(|| self.chosen(levels, file, Some(&receiver), args));
        own.or(library.filter(|_| !has_members).map(Callee::Library))
    }

    /// The extension functions and accessors of this name that are visible at a node and may accept the receiver.
    pub fn extensions(&self, at: NodeKey, receiver: &Ty, name: Sym) -> Vec<FuncKey> {
        let all = self.levels(self.scope_of(at), name).into_iter().flat_map(|level| level.0);
        all.filter(|&function| self.is_extension(function) && self.may_accept_receiver(function, receiver)).collect()
    }

    /// All functions and accessors that a bare name may mean at a node.
    pub fn namesakes(&self, at: NodeKey, name: Sym) -> Vec<FuncKey> {
        self.levels(self.scope_of(at), name).into_iter().flat_map(|level| level.0).collect()
    }

    pub fn is_extension(&self, function: FuncKey) -> bool {
        self[function].modifiers.contains(Modifiers::EXTENSION)
    }

    fn levels(&self, scope: Key<Parent>, name: Sym) -> Vec<Level> {
        let code = self.declarations(scope.file);
        let free = self.free_functions(scope.file, name);
        let is_local =
            |function: &FuncKey| matches!(self[*function].parent, Parent::Function(id) if id != FuncId::TOP_LEVEL);
        let mut levels = Vec::new();
        for parent in code.scopes(scope.id) {
            let receiver = match parent {
                Parent::Type(ty) => Some(scope.to(ty)),
                Parent::Function(function) => {
                    let own = free.iter().copied().filter(|it| is_local(it) && self[*it].parent == parent);
                    levels.push((own.collect(), None));
                    self.receiver_of(scope.to(function)).and_then(|ty| ty.declaration())
                }
            };
            levels.extend(receiver.map(|ty| (self.members_named(ty, name), Some(ty))));
        }
        levels.push((free.iter().copied().filter(|it| !is_local(it)).collect(), None));
        levels.retain(|level: &Level| !level.0.is_empty());
        levels
    }

    /// Chooses the functions that a call may run: those that may accept the arguments, from the innermost of `levels`
    /// up to the first that has a certain match. `args` is `None` for a reference. Returns `None` if no function fits.
    fn chosen(
        &self,
        mut levels: Vec<Level>,
        file: FileId,
        receiver: Option<&Ty>,
        args: Option<&[NodeId]>,
    ) -> Option<Callee> {
        for (functions, _) in &mut levels {
            functions.retain(|&it| {
                self[it].kind == FunctionKind::Named && args.is_none_or(|args| self.accepts(it, file, args))
            });
        }
        levels.retain(|level| !level.0.is_empty());
        let dispatches = levels.first()?.1;
        let mut candidates = Vec::new();
        if let Some(args) = args.filter(|_| levels.len() > 1 || levels[0].0.len() > 1) {
            for (functions, _) in &levels {
                let (best, is_sure) = self.fitting(functions, file, receiver, args);
                candidates.extend(best);
                if is_sure {
                    break;
                }
            }
        }
        if candidates.is_empty() {
            candidates = levels.into_iter().flat_map(|level| level.0).collect();
        }
        candidates.dedup();
        let is_static = |&function: &FuncKey| self[function].modifiers.contains(Modifiers::STATIC);
        Some(Callee::Functions { receiver: dispatches.filter(|_| !candidates.iter().all(is_static)), candidates })
    }

    /// Resolves a call of a class's name, if a constructor accepts the arguments or an interface is given a lambda.
    fn construction(&self, file: FileId, class: Option<Symbol>, args: Option<&[NodeId]>) -> Option<Callee> {
        let Ty::Class(ty) = self.symbol_ty(class?) else { return None };
        let constructors = self.constructors(ty);
        let is_possible = match args {
            None => true,
            Some(args) if self[ty].kind == TypeKind::Interface => {
                let [only] = *args else { return None };
                matches!(self[file.at(only)], Node::Function(_) | Node::MethodReference { .. })
            }
            Some(_) if self[ty].modifiers.contains(Modifiers::ABSTRACT) => false,
            Some(args) if constructors.is_empty() => args.is_empty(),
            Some(args) => constructors.iter().any(|&constructor| self.accepts(constructor, file, args)),
        };
        is_possible.then(|| self.constructed(file, &Ty::instance(ty), args))
    }

    fn library_extension(&self, object: NodeKey, receiver: &Ty, name: Sym, args: Option<&[NodeId]>) -> Option<Sym> {
        let semantics = self.semantics(object.file);
        let is_universal = semantics.extensions?.is_universal;
        if let Some(import) = self.import_of(object.file, name) {
            // A function that is imported from a class is most likely static.
            let is_static =
                super::simple_name(import.from).starts_with(char::is_uppercase) && !import.from.ends_with("Companion");
            let Some(Symbol::Library(path)) = self.imported(object.file, name, Space::Callable) else { return None };
            let is_qualified = matches!(receiver, Ty::Package(_) | Ty::Library(_))
                && self[object].last_name().is_some_and(|name| name.starts_with(char::is_uppercase));
            return (!is_static && (!is_qualified || is_universal(&path))).then_some(path);
        }
        let builtin =
            (semantics.builtin)(&name).filter(|path| is_universal(path) && args.is_some_and(|args| args.len() == 1));
        builtin.map(sym).or_else(|| {
            let stars = self.star_libraries(object.file, false);
            let offered = (!stars.is_empty()).then(|| alternatives(one_of(&stars, name)))?;
            offered.into_iter().find(|path| is_universal(path))
        })
    }

    /// Turns the list type that the library table gives for `call` into the language's own collection type, where an
    /// array is something else.
    pub(super) fn as_collection(&self, call: NodeKey, ty: Ty) -> Ty {
        let code = self.code_at(call);
        let name = code.callee(call.id).and_then(|callee| code[callee].last_name());
        let (Some(extensions), Ty::List(element), Some(name)) = (self.semantics(call.file).extensions, &ty, name)
        else {
            return ty;
        };
        let receiver = code.receiver(call.id).map(|receiver| self.ty(call.to(receiver)).core()).unwrap_or_default();
        match receiver {
            Ty::Foreign(_, ref args) if args.len() == 2 && name.starts_with("filter") => receiver,
            _ => {
                let owner = if let Ty::Foreign(path, _) = receiver { super::simple_name(path) } else { "" };
                let path = (extensions.collection_type)(&name, owner);
                path.map_or(ty.clone(), |path| Ty::Foreign(path.into(), [(**element).clone()].into()))
            }
        }
    }

    /// Adds null to `ty`, the type of the expression `value`, if a declaration that takes its type from that expression
    /// is nullable. The types of expressions themselves do not follow safe calls.
    pub(super) fn with_inferred_null(&self, value: NodeKey, ty: Ty) -> Ty {
        let is_nullable = !matches!(ty, Ty::Unknown | Ty::Library(_)) && self.may_be_null(value);
        if is_nullable { Ty::any_of([ty, self.primitive(value.file, PrimitiveKind::Null)]) } else { ty }
    }

    fn may_be_null(&self, value: NodeKey) -> bool {
        let Some(extensions) = self.semantics(value.file).extensions else { return false };
        let code = self.code_at(value);
        let has_null = || self.ty(value).members().iter().any(|ty| ty.kind() == Some(PrimitiveKind::Null));
        match code[value.id] {
            Node::Binary { op: BinaryOp::Coalesce, right, .. } => self.may_be_null(value.to(right)),
            _ if code.has_mark(value.id, Mark::AssertedNonNull) => false,
            Node::Index { object, .. } => {
                matches!(self.ty(value.to(object)).core(), Ty::Foreign(_, args) if args.len() == 2)
            }
            Node::Call { callee, .. } => {
                let is_library = !matches!(self.callee(value), Callee::Functions { .. });
                let name = code[callee].last_name().filter(|_| is_library).unwrap_or_default();
                code.has_mark(callee, Mark::OptionalAccess) || (extensions.may_return_null)(&name) || has_null()
            }
            _ => code.has_mark(value.id, Mark::OptionalAccess) || code.has_mark(value.id, Mark::SafeCast) || has_null(),
        }
    }
}
