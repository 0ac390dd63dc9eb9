//! Adds generated members, with their bodies, to the open type.

use lacuna_ir::{
    Function, FunctionKind, Modifiers, Node, NodeId, Nodes, Sym, TypeDecl, TypeParam, TypeRef, Var, Visibility, sym,
};

use super::Generator;
use crate::java::lower::functions::declare_params;

/// A part of a generated body. IR nodes can only be added once their function is open and its parameters are declared,
/// so bodies are first described with these terms.
#[derive(Clone)]
pub enum Term {
    This,
    Super,
    Name(Sym),
    Param(Sym),
    Member(Box<Term>, Sym),
    Call(Box<Term>, Vec<Term>),
    New(TypeRef, Vec<Term>),
    Assign(Box<Term>, Box<Term>),
    Return(Box<Term>),
    /// An unknown value that is computed from these terms.
    Derived(Vec<Term>),
}

impl Term {
    pub fn member(self, name: Sym) -> Term {
        Term::Member(self.into(), name)
    }

    pub fn assign(self, value: Term) -> Term {
        Term::Assign(self.into(), value.into())
    }

    pub fn returned(self) -> Term {
        Term::Return(self.into())
    }
}

pub fn qualified(path: &str, args: impl IntoIterator<Item = TypeRef>) -> TypeRef {
    TypeRef::Named { path: path.split('.').map(sym).collect(), args: args.into_iter().collect() }
}

/// A generic type, with its own parameters as its arguments.
pub fn applied(name: &str, params: &[TypeParam]) -> TypeRef {
    qualified(name, params.iter().map(|param| TypeRef::named(param.name)))
}

pub fn signature(name: &str, visibility: Visibility, returns: TypeRef) -> Function {
    Function { name: sym(name), visibility, returns: Some(returns), ..Function::default() }
}

/// Joins a prefix and a name in camel case: `get` and `size` become `getSize`.
pub fn prefixed(prefix: &str, name: &str) -> String {
    if prefix.is_empty() { name.to_owned() } else { prefix.to_owned() + &capitalized(name) }
}

pub fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl Generator<'_> {
    pub(super) fn open_type(&mut self) -> &TypeDecl {
        let ty = self.builder.parent().as_type().unwrap_or(self.class);
        self.builder.type_decl(ty)
    }

    pub(super) fn class_type(&mut self) -> TypeRef {
        let class = self.builder.type_decl(self.class);
        applied(&class.name, &class.type_params)
    }

    /// Adds a method, unless one with the same arity and name, ignoring case, is written. Lombok skips such methods
    /// too.
    pub(super) fn method(&mut self, method: Function, params: Vec<Var>, body: Vec<Term>) {
        let members = self.open_type().functions.clone();
        let code = &*self.builder.code();
        let mut members = members.into_iter().map(|id| &code[id]).filter(|member| member.kind == FunctionKind::Named);
        if !members.any(|member| member.name.eq_ignore_ascii_case(&method.name) && member.params.len() == params.len())
        {
            self.function(method, params, body);
        }
    }

    pub(super) fn constructor(&mut self, visibility: Visibility, params: Vec<Var>, body: Vec<Term>) {
        let name = self.open_type().name;
        self.function(
            Function { name, visibility, kind: FunctionKind::Constructor, ..Function::default() },
            params,
            body,
        );
    }

    pub(super) fn field(&mut self, field: Var) {
        if !self.open_type().fields.clone().into_iter().any(|id| self.builder.var(id).name == field.name) {
            let modifiers = field.modifiers | Modifiers::SYNTHETIC;
            self.builder.declare(Var { visibility: Visibility::Private, modifiers, ..field }, self.span);
        }
    }

    fn function(&mut self, function: Function, params: Vec<Var>, body: Vec<Term>) {
        let modifiers = function.modifiers | Modifiers::SYNTHETIC;
        let id = self.builder.open_function(Function { modifiers, ..function }, self.span.into());
        declare_params(self.builder, id, params.into_iter().map(|param| (param, self.span.into())).collect());
        if !modifiers.contains(Modifiers::ABSTRACT) {
            let block = Node::Block(self.nodes(body));
            self.builder.function(id).body = Some(self.builder.add(block, self.span));
        }
        self.builder.close();
    }

    fn nodes(&mut self, terms: Vec<Term>) -> Nodes {
        terms.into_iter().map(|term| self.node(term)).collect()
    }

    pub(super) fn node(&mut self, term: Term) -> NodeId {
        let node = match term {
            Term::This => Node::This,
            Term::Super => Node::Super,
            Term::Name(name) => Node::Name { name, binding: None },
            Term::Param(name) => return self.builder.name(name, self.span),
            Term::Member(object, name) => Node::Member { object: self.node(*object), name },
            Term::Call(callee, args) => Node::Call { callee: self.node(*callee), args: self.nodes(args) },
            Term::New(ty, args) => {
                Node::New { class: self.builder.add(Node::Type(ty.into()), self.span), args: self.nodes(args) }
            }
            Term::Assign(target, value) => {
                Node::Assign { target: self.node(*target), op: None, value: self.node(*value) }
            }
            Term::Return(value) => Node::Return(Some(self.node(*value))),
            Term::Derived(parts) => Node::Other(self.nodes(parts)),
        };
        self.builder.add(node, self.span)
    }
}
