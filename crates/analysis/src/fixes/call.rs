//! Calls a matcher that is only named.

use lacuna_language::fixes::Patch;
use lacuna_semantic::test_model::Effect;

use super::Scene;

pub fn mend(scene: &Scene, patch: &mut Patch) -> Option<String> {
    scene.fixes?.call_matcher(patch, scene.marked_assertion(Effect::Uncalled)?.at.id)
}
