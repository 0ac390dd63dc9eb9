//! What the writers of contract and snapshot tests have in common.

use std::path::Path;

use lacuna_ir::techniques::PROVIDER_URL;

use crate::toolchain::argument;

/// The body of a provider state's handler.
pub const STATE_COMMENT: &str = "Store the data that this state needs, unless the service starts with it.";

/// Puts the expression `url` in the place of each string in `code` that stands for the mock server. `text` spells a string.
pub fn with_server_url(code: &str, url: &str, text: impl Fn(&str) -> String) -> String {
    let with_slash = format!("{url} + {}", text("/"));
    code.replace(&text(&format!("{PROVIDER_URL}/")), &with_slash).replace(&text(PROVIDER_URL), url)
}

/// The paths of pact files, relative to the folder in which their test runs.
pub fn relative_pacts<'p>(pacts: &'p [std::path::PathBuf], folder: &'p Path) -> impl Iterator<Item = String> {
    pacts.iter().map(move |pact| argument(pact, folder))
}
