//! Implicit receivers, in a language where extension functions and lambdas can have one as well as classes.

use std::rc::Rc;

use lacuna_ir::{
    Binding, FileId, FuncId, FuncKey, Function, FunctionKind, ImportKind, Key, Node, NodeId, NodeKey, Parent, Sym,
    TypeRef, sym,
};
use lacuna_language::Callback;

use super::library::{alternatives, one_of};
use super::{Callee, Resolver, Ty, Tys, simple_name};

impl Resolver<'_> {
    /// The types that `this` may have in a scope, innermost first. `Unknown` stands for a lambda that may have a
    /// receiver.
    pub fn receivers(&self, scope: Key<Parent>) -> Tys {
        let own = |parent| match parent {
            Parent::Type(ty) => Some(self.own_instance(scope.to(ty))),
            Parent::Function(function) => self.receiver_of(scope.to(function)),
        };
        self.declarations(scope.file).scopes(scope.id).filter_map(own).collect()
    }

    /// The receiver of an extension or of a lambda.
    pub(super) fn receiver_of(&self, function: FuncKey) -> Option<Ty> {
        self.semantics(function.file).extensions?;
        match self[function] {
            Function { receiver: Some(receiver), .. } => Some(self.var_ty(function.to(receiver)).core()),
            Function { kind: FunctionKind::Lambda, .. } => {
                self.remember(&self.lambda_receivers, function, || self.lambda_receiver(function).map(|ty| ty.core()))
            }
            _ => None,
        }
    }

    /// The call to which a lambda is passed, and the argument node: the lambda itself, or its `Entry` if it is named.
    pub fn passed_to(&self, lambda: FuncKey) -> Option<(NodeKey, NodeId)> {
        let code = self.body(lambda);
        let site = code.site(lambda.id)?;
        let argument = code.parent(site).filter(|&entry| matches!(code[entry], Node::Entry { .. })).unwrap_or(site);
        let call = code.parent(argument).filter(|&call| code.arguments(call).contains(&argument))?;
        Some((lambda.to(call), argument))
    }

    /// How a known library function calls the lambda that this call passes to it.
    pub fn callback(&self, call: NodeKey) -> Option<Callback> {
        let table = self.semantics(call.file).extensions?.callback;
        match self.callee(call) {
            Callee::Library(path) => table(simple_name(path)),
            Callee::Unknown => table(&self[call.to(self.code_at(call).callee(call.id)?)].last_name()?),
            _ => None,
        }
    }

    /// The type of a call's receiver, whether explicit or implicit.
    pub(super) fn receiver_ty(&self, call: NodeKey) -> Ty {
        let written = self.code_at(call).receiver(call.id);
        written.map_or_else(|| self.this_ty(call), |object| self.ty(call.to(object)))
    }

    fn lambda_receiver(&self, lambda: FuncKey) -> Option<Ty> {
        let code = self.body(lambda);
        let Some((call, argument)) = self.passed_to(lambda) else {
            return (!code.is_callee(code.site(lambda.id)?)).then_some(Ty::Unknown);
        };
        match (self.callback(call), self.callee(call)) {
            (Some(Callback::OnReceiver | Callback::Catches), _) => Some(self.ty(call.to(code.receiver(call.id)?))),
            (Some(Callback::OnArgument), _) => Some(self.ty(call.to(*code.arguments(call.id).first()?))),
            (Some(Callback::OnTypeArgument), _) => Some(self.ty(call)),
            (Some(_), _) => None,
            (_, Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. })
                if !candidates.is_empty() =>
            {
                let mut each = candidates.iter().map(|&function| self.declared_receiver(call, function, argument));
                let first = each.next()?;
                if each.all(|other| other == first) { first } else { Some(Ty::Unknown) }
            }
            // Nested lambdas would produce ever longer paths, so cut the path back to the first library function.
            (_, Callee::Library(path)) => {
                let starts: Vec<_> =
                    alternatives(path).iter().map(|path| sym(path.split('(').next().unwrap_or(path))).collect();
                let given = one_of(&starts, Sym::default());
                Some(Ty::Library(sym(&format!("{}(callback)", given.trim_end_matches('.')))))
            }
            _ => Some(Ty::Unknown),
        }
    }

    /// The receiver type that `function` declares for the lambda `argument`, such as `Html` for a parameter of the type
    /// `Html.() -> Unit`. Returns `None` if the lambda has no receiver, and `Unknown` if it may have one.
    fn declared_receiver(&self, call: NodeKey, function: FuncKey, argument: NodeId) -> Option<Ty> {
        let args = self.code_at(call).arguments(call.id);
        let position =
            self.parameters_for(function, call.file, args).nth(args.iter().position(|&arg| arg == argument)?);
        let written =
            position.flatten().and_then(|position| self[function.to(self[function].params[position])].ty.as_ref());
        let written = match written {
            Some(TypeRef::Union(members)) => members.first(),
            other => other,
        };
        match written {
            Some(TypeRef::Function { .. }) => None,
            Some(TypeRef::WithReceiver(parts)) => {
                match self.written(function.to(Parent::Function(function.id)), &parts[0]) {
                    // The argument may be of any subtype of the bound.
                    Ty::Param(..) => Some(Ty::Unknown),
                    receiver => Some(receiver),
                }
            }
            _ => Some(Ty::Unknown),
        }
    }

    /// The library paths of the receivers of the lambdas and extension functions around a scope.
    pub(super) fn library_receivers(&self, scope: Key<Parent>) -> Vec<Sym> {
        let paths = |receiver: Ty| match receiver {
            Ty::Instance(ty, _) => self.foreign_supertypes(ty),
            Ty::Library(path) | Ty::Foreign(path, _) => vec![path],
            Ty::Primitive(primitive) => vec![sym(primitive.name)],
            _ => vec![sym("?")],
        };
        let functions = self.declarations(scope.file).scopes(scope.id).filter_map(|parent| match parent {
            Parent::Function(function) => self.receiver_of(scope.to(function)),
            Parent::Type(_) => None,
        });
        functions.flat_map(paths).collect()
    }

    /// The functions and accessors of this name that are not members: a file's local ones, the top-level ones of its
    /// package, and those that it imports.
    pub(super) fn free_functions(&self, file: FileId, name: Sym) -> Rc<[FuncKey]> {
        self.remember(&self.free_functions, (file, name), || {
            let code = self.declarations(file);
            let is_own = |&id: &FuncId| code[id].name == name && code[id].parent.as_type().is_none();
            let mut found: Vec<_> = code.function_ids().filter(is_own).map(|id| file.at(id)).collect();
            found.extend(self.program.package_of(file).into_iter().flat_map(|own| self.package_functions(own, name)));
            for import in &code.imports {
                let original = match import.kind {
                    ImportKind::Name { name: original, local } if local == name => original,
                    ImportKind::All => name,
                    _ => continue,
                };
                match self.module(file, import.from).map(|module| self.symbol_ty(module)) {
                    Some(Ty::Package(package)) => found.extend(self.package_functions(package, original)),
                    Some(Ty::Class(ty) | Ty::Instance(ty, _)) => found.extend(self.members_named(ty, original)),
                    _ => {}
                }
            }
            found.sort_unstable();
            found.dedup();
            found.into()
        })
    }

    pub(super) fn package_functions(&self, package: Sym, name: Sym) -> Vec<FuncKey> {
        let files = self.program.package_for(package, name).and_then(|package| package.declarers.get(&name));
        let declared = |&file: &FileId| {
            self.declarations(file).globals.iter().filter_map(move |&(own, binding)| match binding {
                Binding::Function(id) if own == name => Some(file.at(id)),
                _ => None,
            })
        };
        files.into_iter().flatten().flat_map(declared).collect()
    }
}
