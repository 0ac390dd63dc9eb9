//! Removes a focus marker, so that the other tests run again.
//!
//! ```text
//! test.only("adds tax", …)
//! // becomes
//! test("adds tax", …)
//! ```

use lacuna_language::fixes::Patch;
use lacuna_language::testing::Mode;

use super::FixContext;

pub fn fix(context: &FixContext, patch: &mut Patch) -> Option<String> {
    let markers =
        context.suite.switches.iter().filter(|switch| switch.mode == Mode::Focused).map(|switch| switch.marker);
    let around = markers.filter(|&marker| context.spans[marker].contains(context.at));
    context.fixes?.unfocus(patch, around.max_by_key(|&marker| context.spans[marker].start)?)
}
