//! The type of a variable: declared, or else inferred from where its value comes from.

use lacuna_ir::{FileId, FuncKey, FunctionKind, Mark, Modifiers, Node, NodeKey, Origin, Parent, Step, VarKey, sym};

use super::expressions::is_informative;
use super::{Callee, Resolver, Symbol, Ty, simple_name};

/// How many aliases are followed, because constants may refer to each other in a cycle.
const MAX_ALIASES: usize = 16;

impl Resolver<'_> {
    pub fn var_ty(&self, key: VarKey) -> Ty {
        self.remember(&self.variables, key, || {
            let var = &self[key];
            let types_are_erased = self.semantics(key.file).typing.erased;
            if let Some(function) = self.function_in(key) {
                return Ty::Function(function);
            }
            match self.declared_ty(key) {
                Some(declared) if !types_are_erased || is_informative(&declared) => return declared,
                // Any file may assign to a field, so its type cannot be inferred.
                _ if types_are_erased && var.parent.as_type().is_some() && var.origin == Origin::None => {
                    return Ty::Unknown;
                }
                _ => {}
            }
            // A subclass may give such a field an object of another class, so only the type of a library is trusted.
            if types_are_erased && var.modifiers.contains(Modifiers::ASSIGNABLE) {
                return Some(self.origin_ty(key))
                    .filter(|ty| matches!(ty, Ty::Foreign(..) | Ty::Library(_)))
                    .unwrap_or_default();
            }
            let code = self.code_of_var(key);
            let first = (var.origin != Origin::None).then(|| {
                let origin = self.origin_ty(key);
                var.path.iter().fold(origin, |ty, step| self.step(key.file, &ty, *step))
            });
            let first = first.map(|ty| match var.origin {
                Origin::Value(value) if var.parent.as_type().is_some() => self.with_inferred_null(key.to(value), ty),
                _ => ty,
            });
            let later =
                code.assignments(key.id).filter(|_| types_are_erased).map(|assignment| match code[assignment] {
                    Node::Assign { target, value, .. } if matches!(code[target], Node::Name { .. }) => {
                        self.ty(key.to(value))
                    }
                    _ => Ty::Unknown,
                });
            let default = var.default.map(|default| self.ty(key.to(default)));
            Ty::any_of(first.into_iter().chain(default).chain(later))
        })
    }

    /// The type that is written on a variable.
    pub fn declared_ty(&self, var: VarKey) -> Option<Ty> {
        Some(self.written(var.to(self[var].parent), self[var].ty.as_ref()?))
    }

    /// The initial value of a variable that is never reassigned. Returns `None` if the variable may be reassigned, has
    /// no initial value, or takes only a part of it by destructuring.
    pub fn fixed_value(&self, key: VarKey) -> Option<NodeKey> {
        let var = &self[key];
        let Origin::Value(value) = var.origin else { return None };
        let has_bound_uses = var.parent != Parent::TOP_LEVEL || !self.semantics(key.file).implicit_this;
        let code = self.code_of_var(key);
        let is_fixed = var.modifiers.contains(Modifiers::FINAL)
            || (var.parent.as_type().is_none() && has_bound_uses && code.assignments(key.id).next().is_none());
        (is_fixed && var.path.is_empty()).then_some(key.to(value))
    }

    /// Follows a name through variables that are never reassigned, and returns the expression that they hold.
    pub fn follow_aliases(&self, node: NodeKey) -> NodeKey {
        let step = |&node: &NodeKey| match self.symbol(node)? {
            Symbol::Var(var) => self.fixed_value(var),
            _ => None,
        };
        std::iter::successors(Some(node), step).take(MAX_ALIASES).last().unwrap_or(node)
    }

    /// The function that a variable merely names, as in `const f = () => …`.
    fn function_in(&self, var: VarKey) -> Option<FuncKey> {
        let Origin::Value(value) = self[var].origin else { return None };
        match self[var.to(value)] {
            Node::Function(function) if self[var.to(function)].kind == FunctionKind::Named => {
                self.fixed_value(var).map(|_| var.to(function))
            }
            _ => None,
        }
    }

    fn origin_ty(&self, key: VarKey) -> Ty {
        let contents = |collection| self.contents(key.file, &self.ty(key.to(collection))).unwrap_or_default();
        match (self[key].origin, self[key].parent) {
            (Origin::Value(value), _) if self.has_mark(key.to(value), Mark::ContextManager) => {
                self.entered(key.to(value))
            }
            (Origin::Value(value), _) => self.ty(key.to(value)),
            (Origin::Narrowed(value), _) if self[key].path.is_empty() => self.ty(key.to(value)),
            (Origin::Var(other), _) => self.var_ty(key.to(other)),
            (Origin::Element(collection), _) => match self.ty(key.to(collection)).core() {
                // Iterating over a library's map yields pairs.
                Ty::Foreign(_, args) if args.len() == 2 => Ty::Tuple(args),
                Ty::Map(key_ty, _) if self.semantics(key.file).collections.iterates_keys => (*key_ty).clone(),
                _ => contents(collection).1,
            },
            (Origin::Key(collection), _) => contents(collection).0,
            (Origin::Argument(position), Parent::Function(function)) => {
                let supplied = self.supplied_ty(key);
                supplied.or_else(|| self.callback_argument(key.to(function), position as usize)).unwrap_or_default()
            }
            _ => Ty::Unknown,
        }
    }

    /// The type of what a context manager gives to its block. That of a library is taken to give itself.
    fn entered(&self, manager: NodeKey) -> Ty {
        let ty = self.ty(manager);
        match ["__enter__", "__aenter__"].map(|name| self.member(&ty, sym(name), super::Space::Callable)) {
            [Some(Symbol::Function(enter)), _] | [_, Some(Symbol::Function(enter))] => {
                super::expressions::awaited(&self.result(enter))
            }
            _ if matches!(&ty, Ty::Foreign(path, _) if path == "iter") => {
                self.contents(manager.file, &ty).unwrap_or_default().1
            }
            _ => ty,
        }
    }

    fn step(&self, file: FileId, whole: &Ty, step: Step) -> Ty {
        match (step, whole) {
            (Step::Field(name), _) => self.member_ty(whole, name),
            (Step::Position(position), Ty::Tuple(items)) => items.get(position as usize).cloned().unwrap_or_default(),
            (Step::Position(_), _) if self.semantics(file).calls.destructures_by_iteration => {
                self.contents(file, whole).unwrap_or_default().1
            }
            // This is the first result of a lookup or a library call whose second result is an `ok` or an error.
            (Step::Position(0), _) => whole.clone(),
            _ => Ty::Unknown,
        }
    }

    /// The type of a lambda's parameter, inferred from the function that the lambda is passed to.
    fn callback_argument(&self, lambda: FuncKey, position: usize) -> Option<Ty> {
        let code = self.body(lambda);
        let (call, site) = self.passed_to(lambda)?;
        let (Node::Call { callee, args } | Node::New { class: callee, args }) = &code[call.id] else { return None };
        let slot = args.iter().position(|&arg| arg == site)?;
        let receiver = match code[*callee] {
            Node::Member { object, .. } => self.ty(call.to(object)).core(),
            _ => Ty::Unknown,
        };
        let function = match self.callee(call) {
            _ if self.callback(call) == Some(lacuna_language::Callback::ReceiverAsArgument) => return Some(receiver),
            Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. } => {
                <[FuncKey; 1]>::try_from(candidates).ok()?[0]
            }
            Callee::Library(path) => {
                let is_visitor = self.semantics(call.file).visitors.contains(&simple_name(path));
                let is_map =
                    matches!(&receiver, Ty::Foreign(_, args) if args.len() == 2) || matches!(receiver, Ty::Map(..));
                let element = self.contents(call.file, &receiver).filter(|_| is_visitor && !is_map && position == 0);
                let given = (position == 0).then(|| Ty::Library(sym(&format!("{path}(callback)"))));
                return element.filter(|_| slot == 0).map(|contents| contents.1).or(given);
            }
            _ => return None,
        };
        let param = function.to(self[function].params[self.parameters_for(function, call.file, args).nth(slot)??]);
        let callback = self.declared_ty(param)?.core();
        let given = match &callback {
            Ty::Signature(params, _) => params.get(position)?.clone(),
            Ty::Instance(ty, _) => {
                let methods = self.methods(*ty);
                let mut open = methods.iter().filter(|&&method| self[method].body.is_none());
                let method = *open.next().filter(|_| open.next().is_none())?;
                self.ty_in(&callback, Symbol::Var(method.to(*self[method].params.get(position)?)))
            }
            _ => return None,
        };
        Some(self.owner(function).map_or(given.clone(), |owner| self.arguments_of(&receiver, owner).apply(&given)))
    }
}
