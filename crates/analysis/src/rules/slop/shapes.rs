//! Helpers for comparing code by its structure.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use itertools::Itertools;
use lacuna_ir::{Binding, FuncId, FuncKey, Literal, Node, NodeId, Parent, Sym, TypeDecl, TypeId, UnaryOp, VarId};
use lacuna_language::testing::Hook;
use lacuna_semantic::resolve::Symbol;
use lacuna_semantic::test_model::TestCase;

use crate::rules::Context;

/// The part of a node that a structural comparison looks at: its kind, its operator or member name, and its number of
/// children. Literal values and the targets of names are left out.
#[derive(PartialEq, Eq, Hash)]
pub struct Label {
    kind: Discriminant<Node>,
    detail: String,
    children: usize,
}

pub fn label(node: &Node) -> Label {
    let detail = match node {
        Node::Member { name, .. } | Node::MethodReference { name, .. } => name.to_string(),
        Node::Load { specifier, .. } => specifier.to_string(),
        Node::Type(ty) | Node::Cast { ty, .. } => format!("{ty:?}"),
        Node::Instantiate { args, .. } => format!("{args:?}"),
        Node::Composite { shape, .. } => format!("{shape:?}"),
        Node::Unary { op, .. } => format!("{op:?}"),
        Node::Binary { op, .. } | Node::Assign { op: Some(op), .. } => format!("{op:?}"),
        Node::Jump(jump) => format!("{jump:?}"),
        _ => String::new(),
    };
    Label { kind: discriminant(node), detail, children: children(node).len() }
}

pub fn children(node: &Node) -> Vec<NodeId> {
    let mut all = Vec::new();
    node.each_child(|child| all.push(child));
    all
}

/// One element of a test's shape. Tests with equal sequences of tokens are copies of each other.
#[derive(PartialEq, Eq, Hash)]
pub enum Token {
    /// Any literal, whatever its value.
    Literal,
    /// The key of an entry in an object or map literal.
    Key(String),
    /// A local variable of the test, numbered in order of first use.
    Local(usize),
    /// A name that is declared outside the test, and what it resolves to.
    Outer(Sym, Option<Symbol>),
    /// A type that the test declares. Such types never compare equal across tests.
    Class(TypeId),
    /// The declared types of the variables in a declaration.
    Declared(String),
    /// A hook that runs before the test.
    SetUp(FuncKey),
    Node(Label),
}

pub struct TestShapes<'c, 'a> {
    context: &'c Context<'a>,
    /// Maps a function to a named type that is declared inside it.
    own_types: HashMap<FuncId, TypeId>,
}

impl<'c, 'a> TestShapes<'c, 'a> {
    pub fn new(context: &'c Context<'a>) -> Self {
        let declarer = |ty: TypeId| match context.code[ty] {
            TypeDecl { name, parent: Parent::Function(function), .. } if !name.is_empty() => Some((function, ty)),
            _ => None,
        };
        TestShapes { context, own_types: context.code.type_ids().filter_map(declarer).collect() }
    }

    /// Reduces a test to tokens that hide its literal values and local names.
    pub fn of(&self, test: &TestCase) -> Vec<Token> {
        let context = self.context;
        let code = context.code;
        let mut locals = Vec::new();
        let is_local = |var: VarId| code.scopes(code[var].parent).any(|scope| scope == Parent::Function(test.body));
        let is_key =
            |node| code.parent(node).is_some_and(|entry| matches!(code[entry], Node::Entry { key, .. } if key == node));
        let token = |node: NodeId| {
            Some(match &code[node] {
                Node::Literal(Literal::Text(key)) if is_key(node) => Token::Key(key.to_string()),
                Node::Literal(_) => Token::Literal,
                &Node::Unary { op: UnaryOp::Negate, operand } if matches!(code[operand], Node::Literal(_)) => {
                    return None;
                }
                &Node::Name { binding: Some(Binding::Var(var)), .. } if is_local(var) => {
                    let known = locals.iter().position(|&local| local == var);
                    locals.extend(known.is_none().then_some(var));
                    Token::Local(known.unwrap_or(locals.len() - 1))
                }
                &Node::Name { name, .. } => Token::Outer(name, context.resolver.symbol(context.file.at(node))),
                &Node::Class(ty) => Token::Class(ty),
                Node::Let { vars, .. } => {
                    Token::Declared(format!("{:?}", vars.iter().map(|&var| &code[var].ty).collect_vec()))
                }
                other => Token::Node(label(other)),
            })
        };
        let set_up = context.hooks(test, Hook::BeforeEach).into_iter().map(Token::SetUp);
        let own_type = self.own_types.get(&test.body).copied().map(Token::Class);
        context.nodes_of(test.body).filter_map(token).chain(set_up).chain(own_type).collect()
    }
}
