//! Resolves the functions that a call runs, and the type that it returns.

use lacuna_ir::{
    Binding, FileId, FuncKey, FunctionKind, Modifiers, Node, NodeId, NodeKey, Parent, Sym, TypeKey, TypeKind,
};

use super::expressions::{awaited, is_informative, promise};
use super::generics::Arguments;
use super::{Callee, Resolver, Space, Symbol, Ty};

impl Resolver<'_> {
    /// What a `Call`, `New` or `MethodReference` runs.
    pub fn callee(&self, call: NodeKey) -> Callee {
        if !matches!(self[call], Node::Call { .. } | Node::New { .. } | Node::MethodReference { .. }) {
            return Callee::Unknown;
        }
        self.remember(&self.callees, call, || match &self[call] {
            _ if let Some(found) = self.callee_by_levels(call) => found,
            Node::Call { callee, args } => self.called(call.to(*callee), args),
            Node::New { class, args } if self.is_plain_call(call) => self.called(call.to(*class), args),
            Node::New { class, args } => self.constructed(call.file, &self.named_ty(call.to(*class)), Some(args)),
            Node::MethodReference { object, name } if name == "new" => {
                self.constructed(call.file, &self.named_ty(call.to(*object)), None)
            }
            Node::MethodReference { object, name } => self.method(call.to(*object), *name, None),
            _ => Callee::Unknown,
        })
    }

    /// Whether a `New` turns out to call something other than a class.
    pub fn is_plain_call(&self, new: NodeKey) -> bool {
        self.semantics(new.file).calls.constructs_by_call
            && matches!(self[new], Node::New { class, .. } if !matches!(self.ty(new.to(class)), Ty::Class(_)) && self.named_ty(new.to(class)) == Ty::Unknown)
    }

    /// Resolves a call in a language with extensions, which looks a name up level by level (see `extensions.rs`).
    /// Returns `None` if the ordinary lookup should decide.
    fn callee_by_levels(&self, call: NodeKey) -> Option<Callee> {
        self.semantics(call.file).extensions?;
        let code = self.code_at(call);
        let (callee, args) = match code.callee(call.id) {
            Some(callee) => (call.to(callee), Some(code.arguments(call.id))),
            None => (call, None),
        };
        match code[callee.id] {
            Node::MethodReference { object, name } if code[object] == Node::This => {
                self.called_by_name(call, name, None)
            }
            Node::Member { object, name } if args.is_some() => self.called_on(call.to(object), name, args),
            Node::MethodReference { object, name } => self.called_on(call.to(object), name, None),
            Node::Name { binding: Some(Binding::Var(_)), .. }
                if matches!(self.ty(callee).core(), Ty::Function(_) | Ty::Signature(..)) =>
            {
                None
            }
            Node::Name { name, .. } if args.is_some() => self.called_by_name(call, name, args),
            _ => None,
        }
    }

    fn called(&self, callee: NodeKey, args: &[NodeId]) -> Callee {
        let code = self.code_at(callee);
        match code[callee.id] {
            Node::Instantiate { generic, .. } => self.called(callee.to(generic), args),
            Node::Member { object, name } => self.method(callee.to(object), name, Some(args)),
            Node::This | Node::Super if self[callee.to(code.owner(callee.id))].kind != FunctionKind::Named => {
                match self.constructed(callee.file, &self.ty(callee), Some(args)) {
                    Callee::Construct { constructors, .. } => {
                        Callee::Functions { candidates: constructors, receiver: None }
                    }
                    other => other,
                }
            }
            Node::Name { name, binding: None } if self.semantics(callee.file).implicit_this => {
                let Some(Symbol::Function(found)) = self.symbol(callee) else {
                    return self.value_called(callee.file, &self.ty(callee));
                };
                let mut around =
                    code.scopes(self.scope_of(callee).id).filter_map(Parent::as_type).map(|ty| callee.to(ty));
                let receiver = around.find(|&ty| self.declared_member(ty, name, Space::Callable).is_some());
                match receiver.or_else(|| self.owner(found)) {
                    Some(ty) => self.overloads(ty, name, callee.file, Some(args)),
                    None => self.value_called(callee.file, &Ty::Function(found)),
                }
            }
            _ => self.value_called(callee.file, &self.ty(callee)),
        }
    }

    fn value_called(&self, file: FileId, value: &Ty) -> Callee {
        match value.core() {
            Ty::Function(function) => Callee::Functions { candidates: self.twins(function), receiver: None },
            Ty::Class(ty) if self.semantics(file).calls.constructs_by_call => {
                self.constructed(file, &self.type_named(file, Symbol::Type(ty), Default::default()), None)
            }
            // Calling a class runs the `invoke` operator of its companion, which is linked separately.
            Ty::Class(_) if self.semantics(file).extensions.is_some() => Callee::Unknown,
            Ty::Class(ty) if !self.semantics(file).typing.classes_are_values => {
                Callee::Convert(self.type_named(file, Symbol::Type(ty), Default::default()))
            }
            Ty::Library(path) | Ty::Foreign(path, _) => match self.semantics(file).primitive(&path) {
                Some(primitive) if !self.semantics(file).typing.classes_are_values => {
                    Callee::Convert(Ty::Primitive(primitive))
                }
                _ => Callee::Library(path),
            },
            _ => Callee::Unknown,
        }
    }

    /// Resolves `object.name(args)`. `args` is `None` for a method reference, which may mean any overload.
    fn method(&self, object: NodeKey, name: Sym, args: Option<&[NodeId]>) -> Callee {
        let receiver = self.ty(object).core();
        if let Ty::Union(members) = &receiver
            && self.member(&receiver, name, Space::Callable).is_none_or(|shared| !matches!(shared, Symbol::Library(_)))
        {
            // Each type in the union has its own overrides. So the callee is unknown, and the linker matches the call
            // by name.
            let is_class = |member: &Ty| matches!(member, Ty::Instance(..) | Ty::Class(_));
            if members.iter().any(is_class) {
                return Callee::Unknown;
            }
        }
        match (self.member(&receiver, name, Space::Callable), &receiver) {
            (Some(Symbol::Function(found)), Ty::Instance(ty, _) | Ty::Class(ty))
                if self[found].kind == FunctionKind::Named =>
            {
                match self.overloads(*ty, name, object.file, args) {
                    Callee::Functions { candidates, .. } if candidates.is_empty() => {
                        Callee::Functions { candidates: vec![found], receiver: self.owner(found) }
                    }
                    Callee::Functions { candidates, .. } if self[object] == Node::Super => {
                        Callee::Functions { candidates, receiver: None }
                    }
                    chosen => chosen,
                }
            }
            (Some(Symbol::Function(found)), Ty::Intersection(_)) => {
                Callee::Functions { candidates: vec![found], receiver: self.owner(found) }
            }
            (Some(member), _) => self.value_called(object.file, &self.symbol_ty(member)),
            (None, _) => Callee::Unknown,
        }
    }

    /// The methods of this name that a call on `ty` may mean. `args` are the call's arguments in `file`, or `None` for
    /// a method reference, which may mean any overload.
    fn overloads(&self, ty: TypeKey, name: Sym, file: FileId, args: Option<&[NodeId]>) -> Callee {
        let visible = self.overloads_of(ty, name);
        let fitting = args.map_or_else(|| visible.all.clone(), |args| self.choose(&visible, file, args));
        if fitting.is_empty()
            && let Some(base) = self.foreign_supertypes(ty).first()
        {
            return Callee::Library(super::library::extend(*base, &name));
        }
        let candidates = if fitting.is_empty() { visible.all.clone() } else { fitting };
        let is_static = |&method: &FuncKey| self[method].modifiers.contains(Modifiers::STATIC);
        let receiver = (candidates.is_empty() || !candidates.iter().all(is_static)).then_some(ty);
        Callee::Functions { candidates, receiver }
    }

    pub(super) fn constructed(&self, file: FileId, class: &Ty, args: Option<&[NodeId]>) -> Callee {
        match *class {
            Ty::Instance(ty, _) => {
                // An anonymous class, or a class that inherits constructors, passes its arguments on to its base class.
                let inherits =
                    |ty: TypeKey| self[ty].name.is_empty() || self.semantics(ty.file).calls.inherits_constructors;
                let mut declared =
                    self.ancestors(ty).take(if inherits(ty) { usize::MAX } else { 1 }).map(|ty| self.constructors(ty));
                let all = declared.find(|constructors| !constructors.is_empty()).unwrap_or_default();
                let fitting =
                    args.map(|args| self.best_overloads(&all, file, args)).filter(|fitting| !fitting.is_empty());
                Callee::Construct { ty, constructors: fitting.unwrap_or(all) }
            }
            Ty::Foreign(path, _) => Callee::Library(path),
            _ => Callee::Unknown,
        }
    }

    pub(super) fn call_result(&self, call: NodeKey) -> Ty {
        let code = self.code_at(call);
        let (Node::Call { callee, args } | Node::New { class: callee, args }) = &code[call.id] else {
            return Ty::Unknown;
        };
        let (callee, explicit) = match &code[*callee] {
            Node::Instantiate { generic, args } => (call.to(*generic), &args[..]),
            _ => (call.to(*callee), &[][..]),
        };
        let receiver = match code[callee.id] {
            Node::Member { object, .. } => self.ty(call.to(object)),
            _ => self.this_ty(call),
        };
        match self.callee(call) {
            Callee::Functions { candidates, .. } => Ty::any_of(candidates.into_iter().map(|function| {
                // The receiver may have a member of this name that the resolver cannot see, and a member wins over an
                // extension.
                if self.is_extension(function) && !self.certainly_accepts_receiver(function, &receiver.core()) {
                    return Ty::Unknown;
                }
                let params = &self[function].type_params;
                let mut arguments = Arguments::default();
                if !params.is_empty() {
                    for (position, &param) in self[function].params.iter().enumerate() {
                        let Some(arg) = self.argument_for(function, call.file, args, position) else { continue };
                        let declared = self.declared_ty(function.to(param)).unwrap_or_default();
                        arguments.infer(params, &declared, &self.ty(call.to(arg)));
                    }
                    let explicit: Vec<_> = explicit.iter().map(|ty| self.written(self.scope_of(call), ty)).collect();
                    arguments.extend(Arguments::of(params, &explicit));
                }
                let result = arguments.apply(&self.result(function));
                self.owner(function).map_or(result.clone(), |owner| self.arguments_of(&receiver, owner).apply(&result))
            })),
            Callee::Convert(ty) => ty,
            Callee::Library(path) => self.library_result(call, path),
            Callee::Construct { ty, .. } => {
                Ty::Instance(ty, explicit.iter().map(|ty| self.written(self.scope_of(call), ty)).collect())
            }
            Callee::Unknown => match (receiver, code[callee.id].last_name().map(|name| name.as_str())) {
                (Ty::Class(ty), Some("values")) if self[ty].kind == TypeKind::Enum => Ty::list(Ty::instance(ty)),
                (Ty::Class(ty), Some("valueOf")) if self[ty].kind == TypeKind::Enum => Ty::instance(ty),
                (receiver, Some("[:]")) => receiver,
                _ => self.result_of_value(&self.ty(callee)),
            },
        }
    }

    /// The result type of calling a function value.
    pub(super) fn result_of_value(&self, value: &Ty) -> Ty {
        match value.core() {
            Ty::Function(function) => self.result(function),
            Ty::Signature(_, result) => (*result).clone(),
            defined @ Ty::Instance(..) => match self.underlying_of(&defined) {
                Ty::Signature(_, result) => (*result).clone(),
                _ => Ty::Unknown,
            },
            _ => Ty::Unknown,
        }
    }

    /// A function's result type: as declared, or else inferred from its `return` statements.
    pub fn result(&self, key: FuncKey) -> Ty {
        self.remember(&self.results, key, || {
            let function = &self[key];
            let declared =
                function.returns.as_ref().map(|written| self.written(key.to(Parent::Function(key.id)), written));
            match declared {
                Some(Ty::Foreign(path, _)) if path == "this" => {
                    return self.owner(key).map(Ty::instance).unwrap_or_default();
                }
                Some(declared) if is_informative(&declared) || !self.semantics(key.file).typing.erased => {
                    return declared;
                }
                _ if function.modifiers.contains(Modifiers::GENERATOR) => return Ty::Unknown,
                _ => {}
            }
            let code = self.body(key);
            let returned = function.body.into_iter().flat_map(|body| code.descendants(body));
            let result = Ty::any_of(returned.filter_map(|node| match code[node] {
                Node::Return(value) if function.kind == FunctionKind::Lambda => Some(self.ty(key.to(value?))),
                Node::Return(value) => Some(self.with_inferred_null(key.to(value?), self.ty(key.to(value?)))),
                _ => None,
            }));
            if function.modifiers.contains(Modifiers::ASYNC) { promise(awaited(&result)) } else { result }
        })
    }
}
