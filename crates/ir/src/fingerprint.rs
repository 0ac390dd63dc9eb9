//! Hashes of a file's parts, which tell what has changed between two versions without either being at hand.
//!
//! No hash but [`Fingerprint::whole`] includes the id of a node or a variable, since an edit in one function shifts those
//! in all later ones. They are numbered within their function instead.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};
use serde::{Deserialize, Serialize};

use super::{Binding, Export, FileIr, FuncId, Function, FunctionKind, Modifiers, Node, NodeId, Origin, Parent, VarId};

#[derive(Debug, Serialize, Deserialize)]
pub struct Fingerprint {
    /// All of the lowered code. White space and comments do not count.
    pub whole: u64,
    /// Everything but the signatures of methods and the bodies of functions. While it stays the same, so do the ids of
    /// all functions and types.
    pub declarations: u64,
    /// The types, without their methods.
    pub types: u64,
    pub functions: Box<[FunctionFingerprint]>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionFingerprint {
    pub signature: u64,
    /// The body of the outermost function around this one, with all that is nested in it.
    pub body: u64,
    /// For a method, the low bits of the hashes of the names by which other files find it.
    pub method_names: Option<[u32; 2]>,
}

impl Fingerprint {
    pub(super) fn of(code: &FileIr) -> Self {
        let numbering = Numbering::of(code);
        let own_bodies = numbering.own_bodies();
        let bodies = bodies(code, &own_bodies);
        let fingerprint = |id: FuncId| FunctionFingerprint {
            signature: numbering.signature(&code[id]),
            body: bodies[id.index()],
            method_names: is_method(&code[id]).then(|| {
                [code[id].name, code[id].other_name.unwrap_or(code[id].name)].map(|it| it.precomputed_hash() as u32)
            }),
        };
        let functions: Box<[_]> = code.function_ids().map(fingerprint).collect();
        let types = numbering.types();

        let mut hasher = FxHasher::default();
        (types, code.package, code.build_constraint, code.facade, code.generated, &code.imports).hash(&mut hasher);
        numbering.hash_top_level(&mut hasher);
        for ((function, fingerprint), own_body) in code.functions.iter().zip(&functions).zip(&own_bodies) {
            let is_declaration =
                function.kind == FunctionKind::Initializer || function.modifiers.contains(Modifiers::SYNTHETIC);
            let signature = (!is_method(function)).then_some(fingerprint.signature);
            (function.parent, signature, is_declaration.then_some(own_body)).hash(&mut hasher);
        }
        // A field's initial value counts as part of its declaration, even if a constructor evaluates it.
        for field in code.vars.iter().filter(|var| var.parent.as_type().is_some()) {
            if let Origin::Value(value) = field.origin {
                own_bodies[code.owner(value).index()].hash(&mut hasher);
            }
        }
        let declarations = hasher.finish();

        (&own_bodies, &code.bodies.owners, code.has_syntax_error).hash(&mut hasher);
        code.vars.iter().for_each(|var| var.parent.hash(&mut hasher));
        functions.iter().for_each(|function| function.signature.hash(&mut hasher));
        Fingerprint { whole: hasher.finish(), declarations, types, functions }
    }
}

/// Whether a function is a plain method, which other files find only by name or by listing all methods of its type.
fn is_method(function: &Function) -> bool {
    function.kind == FunctionKind::Named
        && function.parent.as_type().is_some()
        && !function.modifiers.contains(Modifiers::SYNTHETIC)
}

/// The values of [`FunctionFingerprint::body`], given the hash of each function's own nodes.
fn bodies(code: &FileIr, own_bodies: &[u64]) -> Vec<u64> {
    let outermost = |id: FuncId| {
        let functions = code.scopes(Parent::Function(id)).filter_map(|scope| match scope {
            Parent::Function(function) if code[function].kind != FunctionKind::Initializer => Some(function),
            _ => None,
        });
        functions.last().unwrap_or(id)
    };
    let outermost: Vec<FuncId> = code.function_ids().map(outermost).collect();
    let mut nested = vec![0; own_bodies.len()];
    for (outer, own) in outermost.iter().zip(own_bodies) {
        nested[outer.index()] = FxBuildHasher.hash_one((nested[outer.index()], own));
    }
    // An assignment affects the inferred type of its variable, so it changes the function that declares the variable.
    let mut bodies = nested.clone();
    for &(var, name) in &code.bodies.uses {
        let assigner = outermost[code.owner(name).index()];
        if let Parent::Function(declarer) = code[var].parent
            && outermost[declarer.index()] != assigner
            && code.assignment_to(name).is_some()
        {
            let body = &mut bodies[outermost[declarer.index()].index()];
            *body = FxBuildHasher.hash_one((*body, nested[assigner.index()]));
        }
    }
    outermost.iter().map(|outer| bodies[outer.index()]).collect()
}

/// The position of each node within its function, and of each variable within its function or type.
struct Numbering<'a> {
    code: &'a FileIr,
    nodes: Vec<u32>,
    vars: Vec<u32>,
}

impl<'a> Numbering<'a> {
    fn of(code: &'a FileIr) -> Self {
        let next = |count: &mut u32| std::mem::replace(count, *count + 1);
        let mut counts = vec![0; code.functions.len()];
        let nodes = code.bodies.owners.iter().map(|owner| next(&mut counts[owner.index()])).collect();
        let mut counts = FxHashMap::default();
        let vars = code.vars.iter().map(|var| next(counts.entry(var.parent).or_default())).collect();
        Numbering { code, nodes, vars }
    }

    fn node(&self, node: NodeId) -> (FuncId, u32) {
        (self.code.owner(node), self.nodes[node.index()])
    }

    fn var(&self, var: VarId) -> (Parent, u32) {
        (self.code[var].parent, self.vars[var.index()])
    }

    /// For each function, a hash of its nodes and variables, without those of nested functions.
    fn own_bodies(&self) -> Vec<u64> {
        let code = self.code;
        let mut hashers = vec![FxHasher::default(); code.functions.len()];
        for (node, owner) in code.nodes().iter().zip(&code.bodies.owners) {
            self.hash_node(node, &mut hashers[owner.index()]);
        }
        for &(node, mark) in &code.bodies.marks {
            (self.node(node), mark).hash(&mut hashers[code.owner(node).index()]);
        }
        for (id, var) in (0..).map(VarId).zip(&code.vars) {
            if let Parent::Function(function) = var.parent {
                self.hash_var(id, &mut hashers[function.index()]);
            }
        }
        for (function, hasher) in code.functions.iter().zip(&mut hashers) {
            function.annotations.iter().chain(&function.body).for_each(|&node| self.node(node).hash(hasher));
            (&function.type_params, &function.returns).hash(hasher);
        }
        hashers.iter().map(Hasher::finish).collect()
    }

    fn signature(&self, function: &Function) -> u64 {
        let Function { name, other_name, kind, parent, visibility, modifiers, .. } = function;
        let mut hasher = FxHasher::default();
        (name, other_name, kind, parent, visibility, modifiers, function.annotations.len()).hash(&mut hasher);
        // A lambda's parameters matter only to readers of the enclosing function's body.
        if *kind != FunctionKind::Lambda {
            (&function.type_params, &function.returns, &function.throws, function.body.is_some()).hash(&mut hasher);
            function.receiver.is_some().hash(&mut hasher);
            function.receiver.iter().chain(&function.params).for_each(|&var| self.hash_var_head(var, &mut hasher));
        }
        hasher.finish()
    }

    fn types(&self) -> u64 {
        let mut hasher = FxHasher::default();
        for ty in &self.code.types {
            (ty.name, ty.kind, ty.parent, ty.visibility, ty.modifiers, ty.annotations.len()).hash(&mut hasher);
            (&ty.type_params, &ty.supertypes, &ty.permits, &ty.underlying, ty.fields.len()).hash(&mut hasher);
            ty.fields.iter().for_each(|&field| self.hash_var_head(field, &mut hasher));
        }
        hasher.finish()
    }

    /// Hashes the exports and the globals, and where the fields get their values.
    fn hash_top_level(&self, hasher: &mut FxHasher) {
        for export in &self.code.exports {
            match *export {
                Export::Value { name, value } => (name, self.node(value)).hash(hasher),
                Export::Whole(value) => self.node(value).hash(hasher),
                _ => export.hash(hasher),
            }
        }
        for &(name, binding) in &self.code.globals {
            name.hash(hasher);
            self.hash_binding(binding, hasher);
        }
        for ty in &self.code.types {
            ty.annotations.iter().for_each(|&annotation| self.node(annotation).hash(hasher));
            ty.fields.iter().for_each(|&field| self.hash_var(field, hasher));
        }
    }

    fn hash_var_head(&self, id: VarId, hasher: &mut FxHasher) {
        let var = &self.code[id];
        (var.name, var.visibility, var.modifiers, &var.ty, var.annotations.len(), var.default.is_some()).hash(hasher);
    }

    fn hash_var(&self, id: VarId, hasher: &mut FxHasher) {
        self.hash_var_head(id, hasher);
        let var = &self.code[id];
        (&var.path, discriminant(&var.origin)).hash(hasher);
        var.annotations.iter().chain(&var.default).for_each(|&node| self.node(node).hash(hasher));
        match var.origin {
            Origin::None => {}
            Origin::Argument(position) => position.hash(hasher),
            Origin::Var(other) => self.var(other).hash(hasher),
            Origin::Value(node) | Origin::Element(node) | Origin::Key(node) | Origin::Narrowed(node) => {
                self.node(node).hash(hasher);
            }
        }
    }

    fn hash_binding(&self, binding: Binding, hasher: &mut FxHasher) {
        match binding {
            Binding::Var(var) => self.var(var).hash(hasher),
            _ => binding.hash(hasher),
        }
    }

    fn hash_node(&self, node: &Node, hasher: &mut FxHasher) {
        discriminant(node).hash(hasher);
        node.each_child(|child| self.nodes[child.index()].hash(hasher));
        match node {
            Node::Literal(literal) => literal.hash(hasher),
            Node::Name { name, binding } => {
                name.hash(hasher);
                binding.iter().for_each(|&binding| self.hash_binding(binding, hasher));
            }
            Node::Member { name, .. } | Node::MethodReference { name, .. } => name.hash(hasher),
            Node::Function(function) => function.hash(hasher),
            Node::Class(ty) => ty.hash(hasher),
            Node::Type(ty) | Node::Cast { ty, .. } => ty.hash(hasher),
            Node::Instantiate { args, .. } => args.hash(hasher),
            Node::Composite { shape, ty, .. } => (discriminant(shape), ty.is_some()).hash(hasher),
            Node::Unary { op, .. } => op.hash(hasher),
            Node::Binary { op, .. } => op.hash(hasher),
            Node::Assign { op, .. } => op.hash(hasher),
            Node::Load { specifier, deferred } => (specifier, deferred).hash(hasher),
            Node::Let { vars, .. } => vars.iter().for_each(|&var| self.var(var).hash(hasher)),
            Node::Catch { var, .. } => var.map(|var| self.var(var)).hash(hasher),
            Node::Match { subject: first, .. } | Node::Loop { condition: first, .. } => first.is_some().hash(hasher),
            Node::Jump(jump) => discriminant(jump).hash(hasher),
            Node::Later { is_concurrent, .. } => is_concurrent.hash(hasher),
            Node::Unparsed(names) => names.hash(hasher),
            // These consist of their children alone. They are listed so that a new kind of node cannot be forgotten.
            Node::This
            | Node::Super
            | Node::Index { .. }
            | Node::Call { .. }
            | Node::New { .. }
            | Node::Entry { .. }
            | Node::Tuple(_)
            | Node::Spread(_)
            | Node::Template(_)
            | Node::Is { .. }
            | Node::Await(_)
            | Node::Annotation { .. }
            | Node::Block(_)
            | Node::If { .. }
            | Node::Arm { .. }
            | Node::Default
            | Node::Guarded { .. }
            | Node::Each { .. }
            | Node::Return(_)
            | Node::Throw(_)
            | Node::Try { .. }
            | Node::Yield(_)
            | Node::Assert { .. }
            | Node::Other(_) => {}
        }
    }
}
