//! Changes a test that its runner does not discover, so that the test runs.
//!
//! ```text
//! @Test private void addsTax() { … }
//! // becomes
//! @Test void addsTax() { … }
//! ```

use lacuna_ir::{Modifiers, Parent, TypeId};
use lacuna_language::fixes::{Patch, UndiscoveredTest};
use lacuna_language::testing::Marker;
use lacuna_semantic::test_model;

use super::FixContext;

pub fn fix(context: &FixContext, patch: &mut Patch) -> Option<String> {
    let code = context.code;
    let function = code.function_ids().find(|&id| context.spans[id].name == context.at)?;
    if context.is_mentioned(function) {
        return None;
    }
    let is_unmarked = |&class: &TypeId| {
        let markers = test_model::markers(context.resolver, context.file, &code[class].annotations);
        code[class].parent != Parent::TOP_LEVEL
            && !code[class].modifiers.intersects(Modifiers::STATIC | Modifiers::ABSTRACT)
            && !markers.iter().any(|marker| marker.0 == Marker::Nested)
    };
    let own_marker = context.marker_of(function);
    let test = UndiscoveredTest {
        function,
        is_marked: own_marker.is_some(),
        unmarked_classes: code.scopes(code[function].parent).filter_map(Parent::as_type).filter(is_unmarked).collect(),
        marker: own_marker.or_else(|| context.suite.tests.iter().find_map(|test| context.marker_of(test.body))),
        is_taken: &|name| context.is_declared(name),
    };
    context.fixes?.make_discoverable(patch, &test)
}
