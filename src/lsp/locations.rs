//! Converts the engine's landmarks to the protocol's locations.

use std::collections::HashMap;
use std::path::Path;

use lacuna_ir::Landmark;
use serde::Serialize;
use tower_lsp::lsp_types::{Range, Url};

use super::positions::Positions;
use super::uris;
use super::view::View;

/// The protocol's `Location`, plus a name for plugins that show their own list.
#[derive(Clone, Serialize)]
pub struct Destination {
    pub uri: Url,
    pub range: Range,
    pub name: String,
    /// The file name and line for messages, such as `price_test.go:12`.
    #[serde(skip)]
    pub place: String,
}

/// Converts landmarks to destinations. `neighbour` is the URI of an open document, from which the URIs of files that
/// are not open are derived.
pub fn of<'a>(view: &View, landmarks: impl IntoIterator<Item = &'a Landmark>, neighbour: &Url) -> Vec<Destination> {
    let look_up = |path: &Path| match view.buffer_at(path).filter(|buffer| view.is_analysed(buffer)) {
        Some(buffer) => Some((buffer.uri.clone(), view.positions(&buffer.text))),
        None => Some((uris::spell_like(path, neighbour)?, view.positions(&view.snapshot.file(path)?.text))),
    };
    let mut files: HashMap<&Path, Option<(Url, Positions)>> = HashMap::new();
    let convert = |Landmark { path, span, name }: &'a Landmark| {
        let (uri, positions) = files.entry(path).or_insert_with(|| look_up(path)).as_ref()?;
        let range = positions.range(*span);
        let place = format!("{}:{}", path.file_name()?.display(), range.start.line + 1);
        Some(Destination { uri: uri.clone(), range, name: name.clone(), place })
    };
    landmarks.into_iter().filter_map(convert).collect()
}
