//! Suites whose tests are meant to build on each other.

use lacuna_ir::{FileId, FileIr, Node, NodeId, NodeKey, Parent, Sym, sym};

use super::{look_up, testing};
use crate::resolve::{Resolver, Ty, alternatives};

/// Whether the runner is told to keep the tests in this class, suite or file in a fixed order.
pub fn is_ordered(resolver: &Resolver, scope: Parent, file: FileId) -> bool {
    let code = resolver.code(file);
    let fixes_order = |path: Sym| alternatives(path).iter().any(|path| (testing(resolver, file).fixes_order)(path));
    match scope {
        Parent::Type(class) => {
            let orders = |&annotation: &NodeId| {
                resolver.library_annotations(file.at(annotation)).into_iter().any(fixes_order)
                    && !names_random_order(code, annotation)
            };
            // In TestNG, a test can name the tests that must run before it.
            let waits = |&annotation: &NodeId| code.named_argument(annotation, "dependsOnMethods").is_some();
            let mut methods = code.function_ids().filter(|&function| code[function].parent == scope);
            code[class].annotations.iter().any(orders)
                || methods.any(|method| code[method].annotations.iter().any(waits))
        }
        Parent::Function(body) => {
            let is_decorator =
                |&arg: &NodeId| matches!(resolver.ty(file.at(arg)), Ty::Library(path) if fixes_order(path));
            let declares_order = |call: NodeId| {
                matches!(code[call], Node::Call { .. })
                    && (look_up(resolver, file.at(call), |path| fixes_order(sym(path)).then_some(())).is_some()
                        || code.arguments(call).iter().any(is_decorator))
            };
            code.site(body).and_then(|site| code.parent(site)).is_some_and(declares_order)
                || code.statements(body).iter().any(|&statement| configures_order(resolver, file.at(statement)))
        }
    }
}

/// Whether a statement is Playwright's `test.describe.configure({ mode: 'serial' })`.
fn configures_order(resolver: &Resolver, statement: NodeKey) -> bool {
    let Node::Call { callee, args } = &resolver[statement] else { return false };
    let mode = || resolver.entry(statement.to(*args.first()?), sym("mode"));
    resolver[statement.to(*callee)].last_name().is_some_and(|name| name == "configure")
        && mode().is_some_and(|mode| resolver[mode].as_text() == Some("serial"))
}

/// Whether an annotation asks for a random order, as `@TestMethodOrder(MethodOrderer.Random.class)` does.
fn names_random_order(code: &FileIr, annotation: NodeId) -> bool {
    let name = |node: NodeId| match &code[node] {
        Node::Type(ty) => ty.last_name(),
        other => other.last_name(),
    };
    code.descendants(annotation).filter_map(name).any(|name| name.contains("Random"))
}
