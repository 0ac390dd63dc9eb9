//! Collects the facts of a file while a front end lowers it, and binds names to lexical scopes.

use rustc_hash::FxHashMap;

use super::{
    Binding, DeclSpan, FileFacts, FileIr, FuncId, Function, FunctionKind, Mark, Modifiers, Node, NodeId, Parent, Sym,
    TypeDecl, TypeId, TypeKind, Var, VarId,
};
use crate::text::Span;

/// Builds the [`FileFacts`] of one file. A front end opens and closes functions, types and scopes as it walks the
/// syntax tree, adds nodes to the innermost one, and ends with [`Builder::finish`].
pub struct Builder {
    facts: FileFacts,
    /// The open functions and types, innermost last.
    parents: Vec<Parent>,
    scopes: Vec<Scope>,
    hoists: bool,
    /// The initialiser functions of the types, keyed by the type and by whether the initialiser is static. Each comes
    /// with the statements that the type's members have added to it so far.
    initializers: FxHashMap<(TypeId, bool), (FuncId, Vec<NodeId>)>,
}

#[derive(Default)]
struct Scope {
    names: FxHashMap<Sym, Binding>,
    /// `Name` nodes that are bound when the scope closes, because only then are all its declarations known.
    waiting: Vec<NodeId>,
}

impl Builder {
    /// Starts a file, whose whole text is the span `file`. With `hoists`, a declaration binds its name in its whole
    /// scope, even before the declaration.
    pub fn new(hoists: bool, file: Span) -> Self {
        let mut facts = FileFacts::default();
        facts.code.functions.push(Function { kind: FunctionKind::Initializer, ..Function::default() });
        facts.spans.functions.push(file.into());
        let (parents, scopes) = (vec![Parent::TOP_LEVEL], vec![Scope::default()]);
        Builder { facts, parents, scopes, hoists, initializers: FxHashMap::default() }
    }

    /// The code built so far. A front end uses it to complete a declaration after lowering its parts.
    pub fn code(&mut self) -> &mut FileIr {
        &mut self.facts.code
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.facts.code[id]
    }

    pub fn span(&self, id: NodeId) -> Span {
        self.facts.spans[id]
    }

    /// Makes a node's span cover `span` too.
    pub fn widen(&mut self, id: NodeId, span: Span) {
        self.facts.spans.nodes[id.index()] = self.span(id).cover(span);
    }

    pub fn function(&mut self, id: FuncId) -> &mut Function {
        &mut self.facts.code.functions[id.index()]
    }

    pub fn type_decl(&mut self, id: TypeId) -> &mut TypeDecl {
        &mut self.facts.code.types[id.index()]
    }

    pub fn var(&mut self, id: VarId) -> &mut Var {
        &mut self.facts.code.vars[id.index()]
    }

    /// The innermost open function or type.
    pub fn parent(&self) -> Parent {
        self.parents.last().copied().unwrap_or_default()
    }

    /// Adds a node to the open function. A node directly inside a type goes to the type's static initialiser.
    pub fn add(&mut self, node: Node, span: Span) -> NodeId {
        let owner = match self.parent() {
            Parent::Function(function) => function,
            Parent::Type(ty) => self.initializer(ty, true).0,
        };
        self.facts.code.bodies.nodes.push(node);
        self.facts.code.bodies.owners.push(owner);
        self.facts.spans.nodes.push(span);
        NodeId::at(self.facts.code.bodies.nodes.len() - 1)
    }

    /// Attaches a mark to a node, if one is given, and returns the node.
    pub fn mark(&mut self, node: NodeId, mark: impl Into<Option<Mark>>) -> NodeId {
        self.facts.code.bodies.marks.extend(mark.into().map(|mark| (node, mark)));
        node
    }

    /// Adds an identifier, bound to the scope that declares it.
    pub fn name(&mut self, name: Sym, span: Span) -> NodeId {
        let binding = if self.hoists { None } else { self.lookup(name) };
        let node = self.add(Node::Name { name, binding }, span);
        if self.hoists {
            self.innermost().waiting.push(node);
        }
        node
    }

    /// Looks a name up among the declarations seen so far.
    pub fn lookup(&self, name: Sym) -> Option<Binding> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(&name).copied())
    }

    /// Makes a name visible in the innermost scope. Members of types are not bound here, because what a member's name
    /// refers to depends on inheritance, which only the resolver knows.
    pub fn bind(&mut self, name: Sym, binding: Binding) {
        self.bind_outside(0, name, binding);
    }

    /// Makes a name visible in the scope that is `levels` scopes outside the innermost one.
    pub fn bind_outside(&mut self, levels: usize, name: Sym, binding: Binding) {
        let depth = self.depth().saturating_sub(levels);
        if depth == 0 {
            self.facts.code.globals.push((name, binding));
        }
        // A type and a value may share a name. In an expression the name means the value, so the value wins.
        let has_no_value = matches!(binding, Binding::Type(ty)
            if matches!(self.facts.code[ty].kind, TypeKind::Interface | TypeKind::Alias | TypeKind::Namespace));
        if !(has_no_value && self.scopes[depth].names.contains_key(&name)) {
            self.scopes[depth].names.insert(name, binding);
        }
    }

    /// The number of open scopes, not counting the file's outermost scope.
    pub fn depth(&self) -> usize {
        self.scopes.len() - 1
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub fn close_scope(&mut self) {
        let Some(scope) = self.scopes.pop() else { return };
        for node in scope.waiting {
            let Node::Name { name, binding } = &mut self.facts.code.bodies.nodes[node.index()] else { continue };
            *binding = scope.names.get(name).copied();
            if let (None, Some(outer)) = (*binding, self.scopes.last_mut()) {
                outer.waiting.push(node);
            }
        }
    }

    fn innermost(&mut self) -> &mut Scope {
        let depth = self.depth();
        &mut self.scopes[depth]
    }

    /// Declares a variable of the open function, or a field of the open type, without binding its name.
    pub fn declare(&mut self, var: Var, span: impl Into<DeclSpan>) -> VarId {
        self.declare_in(self.parent(), var, span)
    }

    pub fn declare_in(&mut self, parent: Parent, var: Var, span: impl Into<DeclSpan>) -> VarId {
        let id = VarId(self.facts.code.vars.len() as u32);
        self.facts.code.vars.push(Var { parent, ..var });
        self.facts.spans.vars.push(span.into());
        if let Parent::Type(ty) = parent {
            self.type_decl(ty).fields.push(id);
        }
        id
    }

    /// Declares a variable and binds its name, if it has one.
    pub fn declare_bound(&mut self, var: Var, span: impl Into<DeclSpan>) -> VarId {
        let name = var.name;
        let id = self.declare(var, span);
        if !name.is_empty() {
            self.bind(name, Binding::Var(id));
        }
        id
    }

    /// Opens a function and its scope.
    pub fn open_function(&mut self, function: Function, span: DeclSpan) -> FuncId {
        let id = self.push_function(Function { parent: self.parent(), ..function }, span);
        self.enter(Parent::Function(id));
        id
    }

    /// Opens a type and its scope.
    pub fn open_type(&mut self, ty: TypeDecl, span: DeclSpan) -> TypeId {
        let (id, parent) = (TypeId(self.facts.code.types.len() as u32), self.parent());
        self.facts.code.types.push(TypeDecl { parent, ..ty });
        self.facts.spans.types.push(span);
        if let Parent::Type(outer) = parent {
            self.type_decl(outer).types.push(id);
        }
        self.enter(Parent::Type(id));
        id
    }

    /// Opens a closed type again, to add members.
    pub fn reopen_type(&mut self, ty: TypeId) {
        self.enter(Parent::Type(ty));
    }

    /// Opens the static or the instance initialiser of a type. End it with [`Self::close_initializer`].
    pub fn open_initializer(&mut self, ty: TypeId, is_static: bool) {
        let function = self.initializer(ty, is_static).0;
        self.enter(Parent::Function(function));
    }

    /// Closes the open initialiser, and adds a statement to it.
    pub fn close_initializer(&mut self, statement: NodeId) {
        self.close_initializer_with([statement]);
    }

    pub fn close_initializer_with(&mut self, statements: impl IntoIterator<Item = NodeId>) {
        if let Parent::Function(id) = self.parent()
            && let Function { parent: Parent::Type(ty), modifiers, .. } = self.facts.code[id]
        {
            self.initializer(ty, modifiers.contains(Modifiers::STATIC)).1.extend(statements);
        }
        self.close();
    }

    /// Closes the innermost function or type.
    pub fn close(&mut self) {
        self.close_scope();
        self.parents.pop();
    }

    fn enter(&mut self, parent: Parent) {
        self.parents.push(parent);
        self.open_scope();
    }

    fn push_function(&mut self, function: Function, span: DeclSpan) -> FuncId {
        let id = FuncId(self.facts.code.functions.len() as u32);
        if let Parent::Type(ty) = function.parent {
            self.type_decl(ty).functions.push(id);
        }
        self.facts.code.functions.push(function);
        self.facts.spans.functions.push(span);
        id
    }

    fn initializer(&mut self, ty: TypeId, is_static: bool) -> &mut (FuncId, Vec<NodeId>) {
        let id = self.initializers.get(&(ty, is_static)).map(|entry| entry.0).unwrap_or_else(|| {
            let modifiers = if is_static { Modifiers::STATIC } else { Modifiers::empty() };
            let kind = FunctionKind::Initializer;
            let function = Function { kind, parent: Parent::Type(ty), modifiers, ..Function::default() };
            self.push_function(function, self.facts.spans[ty])
        });
        self.initializers.entry((ty, is_static)).or_insert((id, Vec::new()))
    }

    /// Ends the file, whose top-level code is `statements`.
    pub fn finish(mut self, statements: Vec<NodeId>) -> FileFacts {
        let mut bodies: Vec<_> = std::mem::take(&mut self.initializers).into_values().collect();
        bodies.push((FuncId::TOP_LEVEL, statements));
        bodies.sort();
        for (function, statements) in bodies {
            self.parents = vec![Parent::Function(function)];
            let body = self.add(Node::Block(statements.into()), self.facts.spans[function].whole);
            self.function(function).body = Some(body);
        }
        while !self.scopes.is_empty() {
            self.close_scope();
        }

        self.facts.complete();
        self.facts
    }
}
