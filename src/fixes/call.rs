//! Calls a matcher that is only named.

use super::Scene;
use crate::lang::mends::Patch;
use crate::suite::Effect;

pub fn mend(scene: &Scene, patch: &mut Patch) -> Option<String> {
    scene.mends.call_matcher(patch, scene.marked_assertion(Effect::Uncalled)?.at.id)
}
