//! Changes a test that its runner does not discover, so that the test runs.
//!
//! ```text
//! @Test private void addsTax() { … }
//! // becomes
//! @Test void addsTax() { … }
//! ```

use lacuna_ir::{FuncId, Modifiers, Parent, TypeId};
use lacuna_language::fixes::{Patch, UndiscoveredTest};
use lacuna_language::testing::Marker;
use lacuna_semantic::test_model;

use super::FixContext;

pub fn fix(context: &FixContext, patch: &mut Patch) -> Option<String> {
    let code = context.code;
    let function = code.function_ids().find(|&id| context.spans[id].name == context.at)?;
    if context.is_mentioned(function) || has_marker_in_comment(context, function) {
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
        // Case is ignored, since the fixes of `testBar` and `Testbar` would both choose `TestBar`.
        is_taken: &|name| {
            context.declared_names().any(|other| other != code[function].name && other.eq_ignore_ascii_case(name))
        },
    };
    context.fixes?.make_discoverable(patch, &test)
}

/// Whether someone has switched a test off on purpose, with `// @Test` on a line just above it.
fn has_marker_in_comment(context: &FixContext, function: FuncId) -> bool {
    let before = &context.resolver.program.source(context.file).text[..context.spans[function].name.start as usize];
    let mut above = before.lines().rev().skip(1).map(str::trim).take_while(|line| line.starts_with(['/', '*', '@']));
    above.any(|line| !line.starts_with('@') && line.contains('@') && line.contains("Test"))
}
