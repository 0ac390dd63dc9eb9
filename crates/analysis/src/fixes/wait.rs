//! Awaits an assertion's promise.

use lacuna_ir::{Node, NodeId, NodeKey};
use lacuna_language::fixes::{Patch, Unawaited};
use lacuna_semantic::resolve::Ty;
use lacuna_semantic::test_model::Effect;

use super::Scene;

pub fn mend(scene: &Scene, patch: &mut Patch) -> Option<String> {
    let (code, assertion) = (scene.code, scene.marked_assertion(Effect::NotAwaited)?);
    let (statement, function) = (assertion.at.id, code.owner(assertion.at.id));
    let assertions = scene.assertions.of(scene.file.at(function));
    let own = || assertions.iter().filter(|assertion| assertion.through.is_none());

    let asserts = |later: NodeId| own().any(|it| it.at.id == later || code[later] == Node::Await(it.at.id));
    let mut later = scene.statements(code.parent(statement)?)?.iter().skip_while(|&&other| other != statement);
    let is_followed_by_code = later.any(|&later| !asserts(later));
    // That code may be what settles a promise that was made before, and then the test would wait for ever.
    let is_held = |subject: NodeKey| {
        !matches!(code[subject.id], Node::Call { .. } | Node::Function(_))
            && !matches!(scene.resolver.ty(subject), Ty::Library(_))
    };
    if is_followed_by_code && assertion.claims.iter().filter_map(|claim| claim.actual).any(is_held) {
        return None;
    }
    let is_hook = scene.suite.fixtures.iter().any(|fixture| fixture.function == function);
    let is_run_by_runner = is_hook || scene.suite.test(function).is_some();
    scene.fixes?.wait_for(patch, &Unawaited { statement, is_run_by_runner, is_followed_by_code })
}
