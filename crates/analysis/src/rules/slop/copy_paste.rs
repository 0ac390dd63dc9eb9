//! Reports a group of tests in one file that differ only in their literals.

use std::collections::HashMap;

use itertools::Itertools;
use lacuna_ir::{
    Binding, FuncId, FuncKey, Literal, Node, NodeId, Parent, Severity, Sym, TypeDecl, TypeId, UnaryOp, VarId,
};
use lacuna_language::testing::Hook;
use lacuna_semantic::resolve::Symbol;
use lacuna_semantic::test_model::TestCase;

use super::shapes::{Label, label};
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "copy-paste", severity: Severity::Info, page: include_str!("copy_paste.md"), check };

/// One element of a test's shape. Tests with equal sequences of tokens are copies of each other.
#[derive(PartialEq, Eq, Hash)]
enum Token {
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

fn check(context: &Context) -> Vec<Report> {
    let least = context.settings.thresholds.copy_paste;
    if context.suite.tests.len() < least {
        return Vec::new();
    }
    let declarer = |ty: TypeId| match context.code[ty] {
        TypeDecl { name, parent: Parent::Function(function), .. } if !name.is_empty() => Some((function, ty)),
        _ => None,
    };
    let own_types = context.code.type_ids().filter_map(declarer).collect();
    let groups =
        context.leaf_tests().filter_map(|test| Some((shape(context, test, &own_types)?, test))).into_group_map();
    let report = |tests: Vec<&TestCase>| {
        let first = tests.iter().min_by_key(|test| context.spans[test.body].whole.start)?;
        let message =
            format!("{} tests differ only in their literals. Fold them into one table of cases.", tests.len());
        Some(context.at_name(first, message))
    };
    groups.into_values().filter(|tests| tests.len() >= least).filter_map(report).collect()
}

/// Reduces a test to tokens that hide its literal values and local names. Returns `None` if the test has no literal.
/// `own_types` maps a function to a named type that is declared inside it.
fn shape(context: &Context, test: &TestCase, own_types: &HashMap<FuncId, TypeId>) -> Option<Vec<Token>> {
    let code = context.code;
    let mut locals = Vec::new();
    let is_local = |var: VarId| code.scopes(code[var].parent).any(|scope| scope == Parent::Function(test.body));
    let is_key =
        |node| code.parent(node).is_some_and(|entry| matches!(code[entry], Node::Entry { key, .. } if key == node));
    let token = |node: NodeId| {
        Some(match &code[node] {
            Node::Literal(Literal::Text(key)) if is_key(node) => Token::Key(key.to_string()),
            Node::Literal(_) => Token::Literal,
            &Node::Unary { op: UnaryOp::Negate, operand } if matches!(code[operand], Node::Literal(_)) => return None,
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
    let own_type = own_types.get(&test.body).copied().map(Token::Class);
    let tokens = context.nodes_of(test.body).filter_map(token).chain(set_up).chain(own_type).collect_vec();
    tokens.contains(&Token::Literal).then_some(tokens)
}
