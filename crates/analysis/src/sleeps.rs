//! Finds every call in a file that may take real time, for `lacuna optimize`. The rule `sleep` reports only those that are
//! sure to block a test, and so none in a handler or another callback.

use lacuna_ir::FileId;
use lacuna_ir::text::Span;
use lacuna_language::testing::Ambient;
use lacuna_semantic::resolve::{Program, Resolver};
use lacuna_semantic::test_model;

pub fn all(program: &Program, file: FileId) -> Vec<Span> {
    let (resolver, code) = (Resolver::new(program), program.code(file));
    let calls = code.node_ids().filter(|&node| code.callee(node).is_some());
    let sleeps = calls.filter(|&call| test_model::ambient(&resolver, file.at(call)) == Some(Ambient::Sleeps));
    sleeps.map(|call| program.spans(file)[call]).collect()
}
