//! The lowered form of one file. Positions are stored apart from meaning.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{
    Anchor, Binding, Export, Fingerprint, FuncId, Function, FunctionKind, Import, Lazy, Mark, Modifiers, Node, NodeId,
    Parent, Sym, TypeDecl, TypeId, TypeParam, Var, VarId, trim,
};
use crate::text::Span;

macro_rules! trim_all {
    ($($table:expr),*) => { $(trim(&mut $table);)* };
}

/// Everything that a front end extracts from one file.
#[derive(Debug, Default)]
pub struct FileFacts {
    pub code: FileIr,
    pub spans: Lazy<Spans>,
}

/// The declarations and bodies of a file. No positions are stored here, so an edit to white space or comments results
/// in the same [`Fingerprint`]. The bodies and the fingerprint are serialized apart from the rest.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FileIr {
    pub package: Option<Sym>,
    /// The expression of a `//go:build` line.
    pub build_constraint: Option<Sym>,
    /// The class through which Java calls the file's top-level functions, as set by Kotlin's `@file:JvmName`.
    pub facade: Option<Sym>,
    /// The file has a comment or an annotation saying that a tool generated it.
    pub generated: bool,
    pub has_syntax_error: bool,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// The names of the file's outermost scope.
    pub globals: Vec<(Sym, Binding)>,
    pub functions: Vec<Function>,
    pub types: Vec<TypeDecl>,
    pub vars: Vec<Var>,
    #[serde(skip)]
    pub bodies: Lazy<Bodies>,
    /// Computed on first use, unless it comes from the cache.
    #[serde(skip)]
    pub fingerprint: OnceLock<Arc<Fingerprint>>,
}

/// The nodes of all functions of a file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Bodies {
    pub(super) nodes: Vec<Node>,
    /// The marks of all nodes, sorted.
    pub(super) marks: Vec<(NodeId, Mark)>,
    /// The function to which each node belongs.
    pub(super) owners: Vec<FuncId>,
    /// One entry for each run of consecutive nodes that belong to the same function: the run's first node, and how many
    /// nodes of that function come before the run. [`FileIr::anchor`] is computed from this table.
    #[serde(skip)]
    pub(super) stretches: Vec<(NodeId, u32)>,
    /// The parent of each node. A root is stored as its own parent.
    #[serde(skip)]
    pub(super) parents: Vec<NodeId>,
    /// For each function, the `Function` node at which it is written, or `None` if it has no such node.
    #[serde(skip)]
    pub(super) sites: Vec<Option<NodeId>>,
    /// Each `Name` node that is bound to a variable, paired with that variable and sorted by it.
    #[serde(skip)]
    pub(super) uses: Vec<(VarId, NodeId)>,
}

/// The source positions of a file's nodes and declarations, in tables parallel to those of [`FileIr`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Spans {
    pub nodes: Vec<Span>,
    pub functions: Vec<DeclSpan>,
    pub types: Vec<DeclSpan>,
    pub vars: Vec<DeclSpan>,
    /// The file's comments, in source order.
    pub comments: Vec<Span>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct DeclSpan {
    /// The span of the name, or of the first token if the declaration has no name.
    pub name: Span,
    pub whole: Span,
}

impl From<Span> for DeclSpan {
    fn from(span: Span) -> Self {
        DeclSpan { name: span, whole: span }
    }
}

impl Bodies {
    /// Computes the derived tables, which are not serialized, and releases spare memory.
    pub fn complete(&mut self, function_count: usize) {
        self.parents = (0..self.nodes.len()).map(NodeId::at).collect();
        self.sites = vec![None; function_count];
        for (id, node) in (0..).map(NodeId::at).zip(&self.nodes) {
            node.each_child(|child| self.parents[child.index()] = id);
            match *node {
                Node::Function(function) => self.sites[function.index()] = Some(id),
                Node::Name { binding: Some(Binding::Var(var)), .. } => self.uses.push((var, id)),
                _ => {}
            }
        }
        self.uses.sort_unstable();
        self.marks.sort_unstable();
        let mut counts = vec![0; function_count];
        let mut start = 0;
        for stretch in self.owners.chunk_by(PartialEq::eq) {
            self.stretches.push((NodeId::at(start), counts[stretch[0].index()]));
            counts[stretch[0].index()] += stretch.len() as u32;
            start += stretch.len();
        }
        trim_all!(self.nodes, self.marks, self.owners, self.uses, self.stretches);
    }
}

impl FileFacts {
    /// Computes the derived tables of a file that was just lowered, and releases spare memory.
    pub(super) fn complete(&mut self) {
        let FileFacts { code, spans } = self;
        code.bodies.complete(code.functions.len());
        trim_all!(code.functions, code.types, code.vars);
        trim_all!(spans.nodes, spans.functions, spans.types, spans.vars, spans.comments);
    }
}

macro_rules! tables {
    ($($holder:ident $(.$table:ident)+[$id:ident] -> $item:ident),* $(,)?) => {$(
        impl Index<$id> for $holder {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self $(.$table)+[id.index()]
            }
        }
    )*};
}

tables! {
    FileIr.bodies.nodes[NodeId] -> Node, FileIr.functions[FuncId] -> Function, FileIr.types[TypeId] -> TypeDecl,
    FileIr.vars[VarId] -> Var, Spans.nodes[NodeId] -> Span, Spans.functions[FuncId] -> DeclSpan,
    Spans.types[TypeId] -> DeclSpan, Spans.vars[VarId] -> DeclSpan,
}

impl FileIr {
    pub fn nodes(&self) -> &[Node] {
        &self.bodies.nodes
    }

    pub fn fingerprint(&self) -> &Arc<Fingerprint> {
        self.fingerprint.get_or_init(|| Arc::new(Fingerprint::of(self)))
    }

    pub fn node_ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.bodies.nodes.len()).map(NodeId::at)
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FuncId> + use<> {
        (0..self.functions.len() as u32).map(FuncId)
    }

    pub fn type_ids(&self) -> impl Iterator<Item = TypeId> + use<> {
        (0..self.types.len() as u32).map(TypeId)
    }

    pub fn var_ids(&self) -> impl Iterator<Item = VarId> + use<> {
        (0..self.vars.len() as u32).map(VarId)
    }

    /// The innermost function in which a node is evaluated.
    pub fn owner(&self, node: NodeId) -> FuncId {
        self.bodies.owners[node.index()]
    }

    pub fn has_mark(&self, node: NodeId, mark: Mark) -> bool {
        self.bodies.marks.binary_search(&(node, mark)).is_ok()
    }

    /// An identifier for a node that stays valid when other functions of the file are edited.
    pub fn anchor(&self, node: NodeId) -> Anchor {
        let (start, earlier) =
            self.bodies.stretches[self.bodies.stretches.partition_point(|stretch| stretch.0 <= node) - 1];
        Anchor(self.owner(node), earlier + (node.index() - start.index()) as u32)
    }

    /// The node that directly contains `node`. A function body, an annotation and a default value have no parent.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        Some(self.bodies.parents[node.index()]).filter(|&parent| parent != node)
    }

    /// The nodes that contain `node`, innermost first, up to the body of its function.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.parent(node), |&node| self.parent(node))
    }

    /// The `Function` node at which a function is written. Members of types have none.
    pub fn site(&self, function: FuncId) -> Option<NodeId> {
        self.bodies.sites[function.index()]
    }

    /// A node and all below it in source order, without the bodies of nested functions.
    pub fn descendants(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        self.walk(root, false)
    }

    /// A node and all below it in source order, including the bodies of nested functions.
    pub fn deep_descendants(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        self.walk(root, true)
    }

    fn walk(&self, root: NodeId, enter_functions: bool) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![root];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let siblings = pending.len();
            match self[node] {
                Node::Function(function) if enter_functions => pending.extend(self[function].body),
                _ => self[node].each_child(|child| pending.push(child)),
            }
            pending[siblings..].reverse();
            Some(node)
        })
    }

    /// The statements of a function's body.
    pub fn statements(&self, function: FuncId) -> &[NodeId] {
        match self[function].body.map(|body| &self[body]) {
            Some(Node::Block(statements)) => statements,
            _ => &[],
        }
    }

    /// Every `Name` node that is bound to a variable. Fields are not bound, so they have none.
    pub fn uses(&self, var: VarId) -> impl Iterator<Item = NodeId> {
        let first = self.bodies.uses.partition_point(|&(used, _)| used < var);
        self.bodies.uses[first..].iter().take_while(move |&&(used, _)| used == var).map(|&(_, node)| node)
    }

    /// The `Assign` nodes that write to a variable, including destructuring assignments.
    pub fn assignments(&self, var: VarId) -> impl Iterator<Item = NodeId> {
        self.uses(var).filter_map(|name| self.assignment_to(name))
    }

    /// The `Assign` node that writes to `place`, directly or by destructuring.
    pub fn assignment_to(&self, place: NodeId) -> Option<NodeId> {
        let parent = self.parent(place)?;
        match self[parent] {
            Node::Assign { target, .. } => (target == place).then_some(parent),
            Node::Tuple(_) | Node::Composite { .. } | Node::Entry { .. } | Node::Spread(_) => {
                self.assignment_to(parent)
            }
            _ => None,
        }
    }

    /// Whether a node is the callee of a call or the class of a `new`.
    pub fn is_callee(&self, node: NodeId) -> bool {
        self.parent(node).is_some_and(|parent| match self[parent] {
            Node::Call { callee, .. } | Node::New { class: callee, .. } => callee == node,
            Node::Instantiate { .. } => self.is_callee(parent),
            _ => false,
        })
    }

    /// The callee of a call or the class of a `new`, without its type arguments.
    pub fn callee(&self, call: NodeId) -> Option<NodeId> {
        let (Node::Call { callee, .. } | Node::New { class: callee, .. }) = self[call] else { return None };
        Some(if let Node::Instantiate { generic, .. } = self[callee] { generic } else { callee })
    }

    /// The value that an argument passes: the `1` of the named argument `a = 1`, and otherwise the argument itself.
    pub fn unnamed(&self, argument: NodeId) -> NodeId {
        if let Node::Entry { value, .. } = self[argument] { value } else { argument }
    }

    /// The object on which a method is called.
    pub fn receiver(&self, call: NodeId) -> Option<NodeId> {
        let callee = self.callee(call).filter(|_| matches!(self[call], Node::Call { .. }))?;
        if let Node::Member { object, .. } = self[callee] { Some(object) } else { None }
    }

    /// The arguments of a call, a `new` or an annotation.
    pub fn arguments(&self, call: NodeId) -> &[NodeId] {
        match &self[call] {
            Node::Call { args, .. } | Node::New { args, .. } | Node::Annotation { args, .. } => args,
            _ => &[],
        }
    }

    /// Finds an annotation's argument by name. An argument without a name counts as `value`.
    pub fn named_argument(&self, annotation: NodeId, name: &str) -> Option<NodeId> {
        self.arguments(annotation).iter().find_map(|&arg| match self[arg] {
            Node::Entry { key, value } => (self[key].as_text() == Some(name)).then_some(value),
            _ => (name == "value").then_some(arg),
        })
    }

    /// `start` and each declaration around it, from the inside out to the top level.
    pub fn scopes(&self, start: Parent) -> impl Iterator<Item = Parent> {
        std::iter::successors(Some(start), |&scope| match scope {
            Parent::TOP_LEVEL => None,
            Parent::Function(function) => Some(self[function].parent),
            Parent::Type(ty) => Some(self[ty].parent),
        })
    }

    /// The innermost function that contains a node and is written with a name and a body, so not a lambda or an
    /// initialiser.
    pub fn enclosing_written_function(&self, node: NodeId) -> Option<FuncId> {
        self.scopes(Parent::Function(self.owner(node))).find_map(|scope| match scope {
            Parent::Function(function) if self[function].is_written() => Some(function),
            _ => None,
        })
    }

    /// The innermost type around a function.
    pub fn enclosing_type(&self, function: FuncId) -> Option<TypeId> {
        self.scopes(Parent::Function(function)).find_map(Parent::as_type)
    }

    /// The name of the receiver's type for a method that is declared outside its type, as in Go.
    pub fn receiver_type(&self, function: FuncId) -> Option<Sym> {
        let is_method = !self[function].modifiers.contains(Modifiers::EXTENSION);
        self[self[function].receiver.filter(|_| is_method)?].ty.as_ref()?.last_name()
    }

    /// Finds the type parameter that `name` refers to in a scope, with the function or type that declares it.
    pub fn type_param(&self, scope: Parent, name: Sym) -> Option<(Parent, &TypeParam)> {
        self.scopes(scope).find_map(|declarer| {
            let params = match declarer {
                Parent::Function(function) => &self[function].type_params,
                Parent::Type(ty) => &self[ty].type_params,
            };
            Some((declarer, params.iter().find(|param| param.name == name)?))
        })
    }

    /// `Type.method`, or a function's plain name.
    pub fn qualified_name(&self, id: FuncId) -> String {
        let function = &self[id];
        match self.receiver_type(id).or_else(|| Some(self[function.parent.as_type()?].name)) {
            Some(ty) if !ty.is_empty() && function.kind != FunctionKind::Constructor => {
                format!("{ty}.{}", function.name)
            }
            _ => function.name.to_string(),
        }
    }
}
