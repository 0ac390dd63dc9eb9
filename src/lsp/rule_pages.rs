//! Gives each rule's manual page an address that an editor can open without a network.

use std::collections::HashMap;
use std::sync::LazyLock;

use lacuna_analysis::rules;
use lacuna_engine::workspace::Cache;
use tower_lsp::lsp_types::Url;

static ADDRESSES: LazyLock<HashMap<&str, Url>> = LazyLock::new(|| {
    let cache = Cache::open();
    let publish = |code: &'static str, page: &str| {
        let path = cache.as_ref()?.publish(&format!("{code}.md"), &format!("# {code}\n\n{page}")).ok()?;
        Some((code, Url::from_file_path(path).ok()?))
    };
    rules::all().filter_map(|rule| publish(rule.code, rule.page)).collect()
});

/// The file with a rule's page. `None` for a code that is no rule's, or if the cache cannot be written.
pub fn address(code: &str) -> Option<&'static Url> {
    ADDRESSES.get(code)
}
