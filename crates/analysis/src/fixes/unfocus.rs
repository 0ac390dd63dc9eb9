//! Lets the other tests run again.

use lacuna_language::fixes::Patch;
use lacuna_language::testing::Mode;

use super::Scene;

pub fn mend(scene: &Scene, patch: &mut Patch) -> Option<String> {
    let markers = scene.suite.switches.iter().filter(|switch| switch.mode == Mode::Focused).map(|switch| switch.marker);
    let around = markers.filter(|&marker| scene.spans[marker].contains(scene.at));
    scene.fixes?.unfocus(patch, around.max_by_key(|&marker| scene.spans[marker].start)?)
}
