//! Gives a test what its runner needs to pick it up.

use lacuna_ir::{Modifiers, Parent, TypeId};
use lacuna_language::fixes::{LostTest, Patch};
use lacuna_language::testing::Marker;
use lacuna_semantic::test_model;

use super::Scene;

pub fn mend(scene: &Scene, patch: &mut Patch) -> Option<String> {
    let code = scene.code;
    let function = code.function_ids().find(|&id| scene.spans[id].name == scene.at)?;
    if scene.is_mentioned(function) {
        return None;
    }
    let is_unmarked = |&class: &TypeId| {
        let markers = test_model::markers(scene.resolver, scene.file, &code[class].annotations);
        code[class].parent != Parent::TOP_LEVEL
            && !code[class].modifiers.intersects(Modifiers::STATIC | Modifiers::ABSTRACT)
            && !markers.iter().any(|marker| marker.0 == Marker::Nested)
    };
    let own_marker = scene.marker_of(function);
    let test = LostTest {
        function,
        is_marked: own_marker.is_some(),
        unmarked_classes: code.scopes(code[function].parent).filter_map(Parent::as_type).filter(is_unmarked).collect(),
        marker: own_marker.or_else(|| scene.suite.tests.iter().find_map(|test| scene.marker_of(test.body))),
        is_taken: &|name| scene.is_declared(name),
    };
    scene.fixes?.make_discoverable(patch, &test)
}
