//! Edges for classes that are used as values. Code that receives a class may instantiate it, unless all its uses show
//! otherwise.

use lacuna_ir::{FuncKey, Node, NodeId, NodeKey, Parent, Sym, TypeKey, VarKey, Visibility};

use super::{Linker, ends_with_any};
use crate::index::graph::Vertex;
use crate::resolve::{Callee, Symbol, Ty, simple_name};

/// Through how many parameters and fields a class is followed.
const MAX_PASSING_DEPTH: u32 = 6;

impl Linker<'_, '_> {
    /// Links a type that stands where a value is expected, such as `A.class`.
    pub(super) fn link_type_value(&mut self, node: NodeId) {
        if let (true, Ty::Class(ty)) = (self.runtime.injects_by_type, self.resolver.ty(self.file.at(node))) {
            self.link_class_value(node, ty);
        }
    }

    /// Links a class that is passed on, and that the recipient may instantiate.
    pub(super) fn link_class_value(&mut self, node: NodeId, ty: TypeKey) {
        let is_literal = matches!(self.code[node], Node::Type(_));
        if !self.runtime.instantiates_class_values {
            // The grammar may have taken a type argument for an index, as in `New[Order]`. Generic code may create a
            // value of that type.
            if self.code.parent(node).is_some_and(|parent| matches!(self.code[parent], Node::Index { .. })) {
                self.add(self.owner(node), Vertex::Made(ty));
            }
            return;
        }
        if !is_literal {
            self.add(self.owner(node), Vertex::Used(ty));
        }
        if (is_literal || self.resolver.semantics(self.file).typing.classes_are_values)
            && !self.only_names_class(self.file.at(node), 0)
        {
            let user = self.user_of_class(node);
            self.add(user, if is_literal { Vertex::Provided(ty) } else { Vertex::Built(ty) });
        }
    }

    /// Links an annotation. Using a workspace annotation also activates the annotations on its declaration.
    pub(super) fn link_annotation(&mut self, node: NodeId, target: NodeId, args: &[NodeId]) {
        let user = self.annotated_type(node).unwrap_or(self.owner(node));
        if let Some(Symbol::Type(annotation)) = self.resolver.symbol(self.file.at(target)) {
            self.add(user, Vertex::Annotated(annotation));
        }
        for &arg in args.iter().filter(|&&arg| matches!(self.code[arg], Node::New { .. })).collect::<Vec<_>>() {
            self.inspect(user, arg);
        }
    }

    /// The vertex that leads to a class value. A class in an annotation counts only once the annotated type is created.
    fn user_of_class(&mut self, node: NodeId) -> Vertex {
        let root = self.code.ancestors(node).last().filter(|&root| matches!(self.code[root], Node::Annotation { .. }));
        let root = root.filter(|_| !self.resolver.semantics(self.file).calls.decorates_functions);
        root.and_then(|root| self.annotated_type(root)).unwrap_or_else(|| self.user_of(node))
    }

    /// The vertex that activates an annotation on a type, or on a member or parameter of a type.
    fn annotated_type(&self, annotation: NodeId) -> Option<Vertex> {
        let holders = self.annotated_types.get_or_init(|| {
            let code = self.code;
            let types = code.type_ids().map(|ty| (&code[ty].annotations, Parent::Type(ty)));
            let functions = code.functions.iter().map(|function| (&function.annotations, function.parent));
            let vars = code.vars.iter().map(|var| (&var.annotations, var.parent));
            let annotated = types.chain(functions).chain(vars);
            let each = annotated.flat_map(|(annotations, scope)| annotations.iter().map(move |&node| (node, scope)));
            each.filter_map(|(node, scope)| Some((node, code.scopes(scope).find_map(Parent::as_type)?))).collect()
        });
        holders.get(&annotation).map(|&ty| Vertex::Annotated(self.file.at(ty)))
    }

    /// Whether the class at `key` is only referred to, as in a type test or `assertThrows`, and never instantiated.
    /// `passing_depth` counts the parameters and fields through which the class was already followed.
    fn only_names_class(&self, key: NodeKey, passing_depth: u32) -> bool {
        let (code, node) = (self.resolver.code_at(key), key.id);
        let Some(parent) = code.parent(node) else { return false };
        let is_passive = |path: Sym| {
            (self.runtime.only_names_class)(simple_name(path)) || ends_with_any(path, self.runtime.mocks.makers)
        };
        let classes_are_values = self.resolver.semantics(key.file).typing.classes_are_values;
        match code[parent] {
            // What a class inherits from a library may create it, as `as_view` does.
            Node::Member { .. }
                if self.resolver.semantics(key.file).objects.classes_are_values
                    && !matches!(
                        self.resolver.symbol(key.to(parent)),
                        Some(Symbol::Function(_) | Symbol::Var(_) | Symbol::Type(_))
                    ) =>
            {
                self.resolver
                    .ty(key)
                    .members()
                    .iter()
                    .all(|class| !matches!(class, Ty::Class(ty) if self.resolver.lineage(*ty).len() > 1))
            }
            Node::Call { callee, .. } if callee == node => self.resolver.semantics(key.file).calls.constructs_by_call,
            Node::Member { name, .. } if classes_are_values => {
                name != "prototype" && !self.creates_this(key.to(parent))
            }
            Node::Member { name, .. } | Node::MethodReference { name, .. } => !leads_to_code(name),
            Node::New { class, .. } | Node::Is { class, .. } if class == node => true,
            Node::Instantiate { .. } => self.only_names_class(key.to(parent), passing_depth),
            Node::Composite { ty, .. } if ty == Some(node) => true,
            Node::Binary { op, .. } => op.is_equality(),
            Node::Arm { .. } | Node::Guarded { .. } | Node::Index { .. } => true,
            Node::Call { ref args, .. } | Node::New { ref args, .. } => match self.resolver.callee(key.to(parent)) {
                Callee::Library(path) => is_passive(path),
                Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. } => {
                    let position = args.iter().position(|&arg| arg == node);
                    let only_names = |&function: &FuncKey| {
                        let param = position.and_then(|position| self.resolver[function].params.get(position));
                        self.resolver[function].body.is_some()
                            && param.is_some_and(|&param| self.only_names_held_class(function.to(param), passing_depth))
                    };
                    !classes_are_values && !candidates.is_empty() && candidates.iter().all(only_names)
                }
                _ => false,
            },
            Node::Assign { target, .. } if !classes_are_values => {
                if target == node {
                    return true;
                }
                let Some(Symbol::Var(var)) = self.resolver.symbol(key.to(target)) else { return false };
                self.resolver[var].visibility == Visibility::Private && self.only_names_held_class(var, passing_depth)
            }
            Node::Annotation { target, .. } => {
                target == node
                    || matches!(self.resolver.symbol(key.to(target)), Some(Symbol::Library(path)) if is_passive(path))
            }
            Node::Entry { .. } if self.resolver.semantics(key.file).calls.named_arguments => {
                code.parent(parent).is_some_and(
                    |call| matches!(self.resolver.callee(key.to(call)), Callee::Library(path) if is_passive(path)),
                )
            }
            Node::Entry { .. } => key.file == self.file && self.is_replaced_provider(parent),
            _ => false,
        }
    }

    /// Whether a static method may create the class that it is called on, as `new this()` does.
    fn creates_this(&self, member: NodeKey) -> bool {
        let Ty::Function(method) = self.resolver.ty(member) else { return false };
        let code = self.resolver.body(method);
        let is_qualifier = |node| code.parent(node).is_some_and(|parent| matches!(code[parent], Node::Member { .. }));
        let mut inside = code[method.id].body.into_iter().flat_map(|body| code.deep_descendants(body));
        inside.any(|node| code[node] == Node::This && !is_qualifier(node))
    }

    /// Whether every use of a parameter or a private field only refers to the class that it holds.
    fn only_names_held_class(&self, var: VarKey, passing_depth: u32) -> bool {
        let code = self.resolver.code(var.file);
        let is_use = |&node: &NodeId| {
            code[node].last_name() == Some(code[var.id].name)
                && self.resolver.symbol(var.to(node)) == Some(Symbol::Var(var))
        };
        let uses: Vec<_> = match code[var.id].parent {
            Parent::Type(_) => code.node_ids().filter(is_use).collect(),
            Parent::Function(_) => code.uses(var.id).collect(),
        };
        passing_depth < MAX_PASSING_DEPTH
            && uses.iter().all(|&used| self.only_names_class(var.to(used), passing_depth + 1))
    }
}

/// Whether this member of a class object gives access to its constructors or methods.
fn leads_to_code(name: Sym) -> bool {
    name.contains("onstructor") || name.contains("Method") || name == "newInstance" || name == "asSubclass"
}
