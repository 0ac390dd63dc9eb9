//! Decides whether a syntax error may hide a test helper that asserts.
//!
//! A syntax error can cut off a helper's body, or swallow its declaration or the class that inherits it. A test that
//! calls such a helper must not be reported as checking nothing. There are three cases, by where the error is.

use lacuna_ir::{FileId, FuncKey, Node, NodeId, NodeKey, Role, Sym};

use crate::resolve::{Callee, Resolver, Symbol};

/// Whether a call resolves to a function in another file that has a syntax error, so that its body may be incomplete.
pub(super) fn may_be_cut_off(resolver: &Resolver, call: NodeKey, helper: FuncKey) -> bool {
    helper.file != call.file && resolver.code(helper.file).has_syntax_error
}

/// Whether a callee is an undeclared name in a file that has a syntax error itself.
pub(super) fn may_be_hidden_in_own_file(resolver: &Resolver, callee: NodeKey) -> bool {
    resolver.code(callee.file).has_syntax_error && is_undeclared(resolver, callee)
}

/// Whether a test has an unresolved call, while other test code in its package or imports has a syntax error.
///
/// This is weaker evidence than the other two cases, so the call is not counted as a possible assertion. It only stops
/// `no-assertion` from reporting the test.
pub fn may_call_helper_in_broken_file(resolver: &Resolver, test: FuncKey) -> bool {
    may_call_into_broken_file(resolver, test, Role::is_test_code)
}

/// Whether a test has an unresolved call, while another file of a wanted role in its package or imports has a syntax
/// error, and so may declare the callee.
pub fn may_call_into_broken_file(resolver: &Resolver, test: FuncKey, is_wanted: fn(Role) -> bool) -> bool {
    let program = resolver.program;
    let code = resolver.code(test.file);
    let is_unresolved = |call: NodeId| match resolver.callee(test.to(call)) {
        Callee::Unknown => matches!(code[call], Node::Call { .. }),
        Callee::Library(_) => code.callee(call).is_some_and(|callee| is_undeclared(resolver, test.to(callee))),
        _ => false,
    };
    if !code[test.id].body.into_iter().flat_map(|body| code.deep_descendants(body)).any(is_unresolved) {
        return false;
    }
    let files_of = |package: Sym| program.package(package).map_or(Vec::new(), |package| package.files.to_vec());
    let imported = code.imports.iter().flat_map(|import| match resolver.module(test.file, import.from) {
        Some(Symbol::Module(file)) => vec![file],
        Some(Symbol::Package(name)) => files_of(name),
        _ => Vec::new(),
    });
    let is_broken =
        |file: FileId| file != test.file && is_wanted(program.role(file)) && program.code(file).has_syntax_error;
    program.package_of(test.file).into_iter().flat_map(files_of).chain(imported).any(is_broken)
}

/// Whether a node is a name that its file neither declares nor imports.
fn is_undeclared(resolver: &Resolver, node: NodeKey) -> bool {
    let Node::Name { name, binding: None } = resolver[node] else { return false };
    resolver.import_of(node.file, name).is_none()
}
