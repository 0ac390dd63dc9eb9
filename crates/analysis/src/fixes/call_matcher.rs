//! Calls a matcher that is named but never called.
//!
//! ```text
//! expect(total).toBeDefined;
//! // becomes
//! expect(total).toBeDefined();
//! ```

use lacuna_language::fixes::Patch;
use lacuna_semantic::test_model::Effect;

use super::FixContext;

pub fn fix(context: &FixContext, patch: &mut Patch) -> Option<String> {
    context.fixes?.call_matcher(patch, context.marked_assertion(Effect::Uncalled)?.at.id)
}
