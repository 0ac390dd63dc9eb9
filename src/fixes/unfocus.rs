//! Lets the other tests run again.

use super::Scene;
use crate::lang::mends::Patch;
use crate::lang::testing::Mode;

pub fn mend(scene: &Scene, patch: &mut Patch) -> Option<String> {
    let markers = scene.suite.switches.iter().filter(|switch| switch.mode == Mode::Focused).map(|switch| switch.marker);
    let around = markers.filter(|&marker| scene.spans[marker].contains(scene.at));
    scene.mends.unfocus(patch, around.max_by_key(|&marker| scene.spans[marker].start)?)
}
